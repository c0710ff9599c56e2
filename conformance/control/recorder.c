#include "conformance/control/recorder.h"

#include "base/instant.h"
#include "base/json_text.h"
#include "conformance/anchor.h"
#include "conformance/step.h"
#include "sim/faults/faults.h"
#include "sim/org.h"
#include "sim/org_file.h"
#include "sim/records/records.h"
#include "wire/entry.h"

enum { MAX_NAMED_RECORDS = 1000 }; /* of one step */

struct recorder {
    struct world *world;
    int64_t began_ms, began_seq;
    json_t *adopted; /* a `create` for each record that steps changed but a client had made */
    json_t *steps;
    json_t *names;         /* by record ID */
    json_t *subscribed;    /* the first such entry, or NULL */
    json_t *live_sender;   /* the arguments of the first `start`, or NULL */
    json_t *in_force;      /* the source and the flow as the latest `start` left them */
    json_t *switched;      /* the settings and flow of the latest `start` that changed the source, or NULL */
    size_t switch_index;   /* how many steps came before that one */
    json_t *published;     /* the first such entry, or NULL */
    size_t start_index;    /* how many steps came before `subscribed` */
    int64_t read;          /* the last entry looked at */
    int64_t idle_since_ms; /* when the last step ended, in timer time */
    bool troubled;         /* something may be tried again, so the time between steps matters */
    bool stopped;          /* the sender is */
    bool expects;
};

struct recorder *recorder_new(struct world *world)
{
    struct recorder *recorder = g_new(struct recorder, 1);
    *recorder = (struct recorder){.world = world,
                                  .began_ms = loop_calendar_ms(world->loop),
                                  .began_seq = journal_last(world->journal),
                                  .adopted = json_array(),
                                  .steps = json_array(),
                                  .names = json_object(),
                                  .in_force = json_object()};
    return recorder;
}

void recorder_free(struct recorder *recorder)
{
    json_decref(recorder->adopted);
    json_decref(recorder->steps);
    json_decref(recorder->names);
    json_decref(recorder->subscribed);
    json_decref(recorder->published);
    json_decref(recorder->in_force);
    json_decref(recorder->switched);
    json_decref(recorder->live_sender);
    g_free(recorder);
}

static void read_journal(struct recorder *recorder)
{
    const struct journal *journal = recorder->world->journal;
    for (int64_t seq = MAX(recorder->read + 1, journal_first(journal));
         !recorder->subscribed && seq <= journal_last(journal); seq++) {
        const char *kind = journal_kind(journal, seq);
        if (!recorder->published && g_str_equal(kind, ENTRY_PUBLISHED))
            recorder->published = journal_parse(journal, seq);
        if (g_str_equal(kind, ENTRY_SUBSCRIBED)) {
            recorder->subscribed = journal_parse(journal, seq);
            recorder->start_index = json_array_size(recorder->steps);
        }
    }
    recorder->read = journal_last(journal);
}

/* Gives the arguments of a `create` an `as` unless they have one, and notes the name of each ID. */
static void name_records(struct recorder *recorder, json_t *args, const json_t *ids)
{
    if (!json_text(args, "as")) {
        g_autofree char *stem = g_ascii_strdown(json_text(args, "object"), -1);
        size_t serial = json_array_size(recorder->steps) + json_array_size(recorder->adopted) + 1;
        json_object_set_new(args, "as", json_sprintf("%s-%zu", stem, serial));
    }
    const char *name = json_text(args, "as");
    for (size_t i = 0; i < MIN(json_array_size(ids), MAX_NAMED_RECORDS); i++)
        json_object_set_new(recorder->names, json_string_value(json_array_get(ids, i)),
                            json_array_size(ids) == 1 ? json_string(name)
                                                      : json_sprintf("%s[%zu]", name, i + 1));
}

/* Keeps a step from reading `${` in the tree's texts as a placeholder. */
static json_t *escape_placeholders(json_t *tree)
{
    const char *key;
    json_t *child;
    size_t i;
    if (json_is_string(tree)) {
        g_autoptr(GString) text = g_string_new(json_string_value(tree));
        g_string_replace(text, "${", "$${", 0);
        json_string_set(tree, text->str);
    }
    json_array_foreach (tree, i, child)
        escape_placeholders(child);
    json_object_foreach (tree, key, child)
        escape_placeholders(child);
    return tree;
}

static json_t *writable_fields(const struct record *record)
{
    g_autoptr(GString) fields = g_string_new("{");
    for (size_t i = 0; i < record->object->field_count; i++) {
        const struct field *field = record->object->fields[i];
        if (field->flags & FIELD_READ_ONLY || field->type == FIELD_LOOKUP ||
            value_is_empty(&record->values[i]))
            continue;
        jw_key(fields, field->name);
        record_write_field(fields, record, field);
    }
    jw_object_end(fields);
    return escape_placeholders(json_loadb(fields->str, fields->len, 0, NULL));
}

/* A record of the org file has the same ID in every run, and needs no step. */
static bool came_with_org(const struct recorder *recorder, const struct record *record)
{
    const struct node *definition = recorder->world->definition;
    const struct field *created = record->object->created_date;
    if (!created || (record->object->flags & OBJECT_NO_CREATE))
        return true;
    bool org_has_records = node_get(definition, "records") || node_get(definition, "recordFiles");
    return org_has_records && record->values[created->index].integer <= recorder->began_ms;
}

static bool is_full(const struct recorder *recorder)
{
    return json_array_size(recorder->steps) > RECORDER_MAX_STEPS;
}

/* Appends a `wait` for the whole seconds since the last step, if they matter. */
static void append_pause(const struct recorder *recorder, json_t *steps)
{
    int64_t seconds = (loop_elapsed_ms(recorder->world->loop) - recorder->idle_since_ms + 500) / 1000;
    g_autofree char *pause = instant_format_duration(SECONDS(seconds));
    if (recorder->troubled && seconds > 0)
        json_array_append_new(steps, json_pack("{ss}", "wait", pause));
}

void recorder_before(struct recorder *recorder, const struct node *step)
{
    char id[RECORD_ID_SIZE];
    if (is_full(recorder))
        return;
    read_journal(recorder);
    append_pause(recorder, recorder->steps);
    recorder->idle_since_ms = loop_elapsed_ms(recorder->world->loop);
    const struct node *reference = node_get(step_args(step), "record");
    if (!node_is(reference, NODE_SCALAR) || !record_id_parse(id, reference->text) ||
        json_text(recorder->names, id))
        return;
    g_autoptr(Record) record = records_get(recorder->world->org->records, id);
    if (!record || came_with_org(recorder, record))
        return;
    json_t *args = json_pack("{ssso}", "object", record->object->name, "fields", writable_fields(record));
    g_autoptr(json_t) ids = json_pack("[s]", id);
    name_records(recorder, args, ids);
    json_array_append_new(recorder->adopted, json_pack("{so}", "create", args));
}

/* Puts names in place of the record IDs in a tree. */
static void use_names(const struct recorder *recorder, json_t *tree)
{
    const char *key,
        *name = json_is_string(tree) ? json_text(recorder->names, json_string_value(tree)) : NULL;
    json_t *child;
    size_t i;
    g_autofree char *placeholder = name ? g_strdup_printf("${%s}", name) : NULL;
    if (placeholder)
        json_string_set(tree, placeholder);
    json_array_foreach (tree, i, child)
        use_names(recorder, child);
    json_object_foreach (tree, key, child) {
        name = g_str_equal(key, "record") ? json_text(recorder->names, json_string_value(child)) : NULL;
        if (name)
            json_string_set(child, name);
        else
            use_names(recorder, child);
    }
}

static bool changes(const struct recorder *recorder, const json_t *args, const char *key)
{
    return json_object_get(args, key) &&
           !json_equal(json_object_get(args, key), json_object_get(recorder->in_force, key));
}

/* The console names the source and the flow at each start. The scenario keeps only what that changes, so that
 * a remedy laid over its set-up is not undone by the next start. */
static void note_start(struct recorder *recorder, json_t *args)
{
    static const char *const source_keys[] = {"eventType", "subscriptionModel", "channelName",
                                              "managedSubscriptionName"};
    bool switches =
        changes(recorder, args, "channelName") || changes(recorder, args, "managedSubscriptionName");
    if (!changes(recorder, args, "flow"))
        json_object_del(args, "flow");
    for (size_t i = 0; i < G_N_ELEMENTS(source_keys); i++)
        if (switches)
            json_object_del(recorder->in_force, source_keys[i]);
        else if (!changes(recorder, args, source_keys[i]))
            json_object_del(args, source_keys[i]);
    json_object_update(recorder->in_force, args);
    if (!switches)
        return;
    json_decref(recorder->switched);
    recorder->switched = json_copy(args);
    json_object_set(recorder->switched, "flow", json_object_get(recorder->in_force, "flow"));
    recorder->switch_index = json_array_size(recorder->steps);
}

void recorder_after(struct recorder *recorder, const struct node *step, const char *result)
{
    const char *kind = step_of(step)->key.name;
    if (is_full(recorder) || g_str_equal(kind, "query") || g_str_equal(kind, "until"))
        return;
    json_t *copy = node_to_json(step);
    use_names(recorder, copy);
    if (g_str_equal(kind, "create")) {
        g_autoptr(json_t) made = json_loads(result + (*result == ','), 0, NULL);
        name_records(recorder, json_object_get(copy, kind), json_object_get(made, "ids"));
    }
    if (g_str_equal(kind, "start") || g_str_equal(kind, "restart"))
        note_start(recorder, json_object_get(copy, kind));
    if (g_str_equal(kind, "start") && !recorder->live_sender) {
        recorder->live_sender = json_incref(json_object_get(copy, kind));
        json_object_set_new(copy, kind, json_object());
    }
    recorder->idle_since_ms = loop_elapsed_ms(recorder->world->loop);
    recorder->troubled |= g_strv_contains((const char *const[]){"fault", "expire", "move", NULL}, kind) ||
                          (g_str_equal(kind, "advance") && !recorder->stopped);
    if (step_of(step)->flags & STEP_SUBJECT)
        recorder->stopped = g_str_equal(kind, "stop") || g_str_equal(kind, "kill");
    recorder->expects |= g_str_equal(kind, "expect");
    json_array_append_new(recorder->steps, copy);
}

static const char *event_type_of(const char *topic)
{
    return g_str_has_prefix(topic, "/data/")    ? "change-data-capture"
           : g_str_has_prefix(topic, "/event/") ? "platform-event"
           : g_str_has_prefix(topic, "/topic/") ? "push-topic"
                                                : "generic";
}

/* Like the first subscriber; without one, on the topic of the first event. NULL if there is neither. */
static json_t *describe_sender(const struct recorder *recorder)
{
    const json_t *subscribed = recorder->subscribed;
    const char *topic =
        subscribed ? json_text(subscribed, "topic")
                   : json_string_value(json_array_get(json_object_get(recorder->published, "topics"), 0));
    if (!topic)
        return NULL;
    const char *type = event_type_of(topic);
    if (json_text(subscribed, "managed"))
        return json_pack("{ssssss}", "eventType", type, "subscriptionModel", "salesforce-managed",
                         "managedSubscriptionName", json_text(subscribed, "managed"));
    bool on_cometd = g_strcmp0(json_text(subscribed, "transport"), "cometd") == 0 &&
                     (g_str_has_prefix(topic, "/data/") || g_str_has_prefix(topic, "/event/"));
    bool earliest = g_strcmp0(json_text(subscribed, "from"), "earliest") == 0;
    return json_pack("{ssssss*ss*}", "eventType", type, "channelName", topic, "transport",
                     on_cometd ? "cometd" : NULL, "replayIdApproach", earliest ? "earliest" : NULL);
}

/* The part of a customer-master body that is the same in every run; NULL for any other body. */
static json_t *lasting_items(const json_t *call)
{
    g_autoptr(json_t) body = json_loads(json_text(call, "body"), 0, NULL);
    json_t *items = json_object_get(body, "items"), *item;
    size_t i;
    json_array_foreach (items, i, item) {
        json_object_del(item, "sourceVersion");
        json_object_del(item, "commitNumber");
        json_object_del(item, "sequenceNumber");
        json_object_del(item, "transactionKey");
    }
    return json_is_array(items) ? json_pack("{sO}", "items", items) : NULL;
}

/* The bodies that the target accepted if they are all the customer master's, or else their number. NULL if a
 * client has raised events that the steps would not. */
static json_t *describe_target(const struct recorder *recorder, bool *customer_master)
{
    static const char *const writes[] = {"rest.write",     "rest.composite",   "rest.publish",
                                         "pubsub.publish", "skyvva.integrate", NULL};
    const struct journal *journal = recorder->world->journal;
    g_autoptr(json_t) bodies = json_array();
    size_t accepted = 0;
    bool subscribed = false, outside_writes = false;
    for (int64_t seq = journal_first(journal); seq <= journal_last(journal); seq++) {
        const char *kind = journal_kind(journal, seq);
        bool call = g_str_equal(kind, ENTRY_CALL);
        g_autoptr(json_t) entry =
            call || g_str_equal(kind, ENTRY_REQUEST) ? journal_parse(journal, seq) : NULL;
        subscribed |= g_str_equal(kind, ENTRY_SUBSCRIBED);
        outside_writes |= subscribed && entry && !call && g_strv_contains(writes, json_text(entry, "point"));
        if (call && json_integer_value(json_object_get(entry, "status")) / 100 == 2 &&
            accepted++ < RECORDER_MAX_STEPS)
            json_array_append_new(bodies, lasting_items(entry));
    }
    *customer_master = json_array_size(bodies) > 0;
    if (outside_writes || accepted == 0 || recorder->expects)
        return NULL;
    use_names(recorder, escape_placeholders(bodies));
    return json_array_size(bodies) == accepted ? g_steal_pointer(&bodies)
                                               : json_integer((json_int_t)accepted);
}

/* NULL for the default org. */
static json_t *describe_org(const struct recorder *recorder)
{
    g_autoptr(Node) usual = org_file_resolve(NULL, NULL);
    g_autoptr(json_t) usual_json = node_to_json(usual);
    g_autoptr(Node) anchored = anchor_files(recorder->world->definition);
    g_autoptr(json_t) org = node_to_json(anchored);
    return json_equal(org, usual_json) ? NULL : g_steal_pointer(&org);
}

/* A copy of the steps in which no fault has to fire that did not. With `none_must`, none has to. */
static json_t *steps_with_optional_faults(const struct recorder *recorder, bool none_must)
{
    json_t *steps = json_deep_copy(recorder->steps), *step;
    unsigned number = 0;
    size_t i;
    json_array_foreach (steps, i, step) {
        json_t *fault = json_object_get(step, "fault");
        number += fault != NULL;
        if (fault && (none_must || !faults_has_fired(recorder->world->org->faults, number)))
            json_object_set_new(fault, "optional", json_true());
    }
    return steps;
}

/* Leaves out what the sender did before it came to its latest source, and every expectation. */
static void keep_latest_source(const struct recorder *recorder, json_t *steps)
{
    static const char *const commands[] = {"start", "restart", "stop", "kill", "trigger", NULL};
    if (recorder->switched)
        json_array_set_new(steps, recorder->switch_index, json_pack("{s{}}", "start"));
    for (size_t i = json_array_size(steps); i-- > 0;) {
        const char *kind = json_object_iter_key(json_object_iter(json_array_get(steps, i)));
        bool is_earlier_command = i < recorder->switch_index && g_strv_contains(commands, kind);
        if (is_earlier_command || g_str_equal(kind, "expect"))
            json_array_remove(steps, i);
    }
}

bool recorder_has_sender(const struct recorder *recorder)
{
    return recorder->live_sender != NULL;
}

int64_t recorder_entry_count(const struct recorder *recorder)
{
    return journal_last(recorder->world->journal) - recorder->began_seq;
}

json_t *recorder_describe(struct recorder *recorder, enum recording recording, GError **error)
{
    if (is_full(recorder)) {
        fail(error, FAIL_CHECK, "more than %d steps have been done since the last reset", RECORDER_MAX_STEPS);
        return NULL;
    }
    read_journal(recorder);
    bool customer_master, exact = recording == RECORDING_EXACT;
    g_autoptr(json_t) target = describe_target(recorder, &customer_master);
    json_t *first = recording == RECORDING_LATEST_SOURCE && recorder->switched ? recorder->switched
                                                                               : recorder->live_sender;
    json_t *sender = first ? json_copy(first) : describe_sender(recorder);
    json_t *flow = recorder->live_sender ? json_incref(json_object_get(sender, "flow"))
                   : customer_master     ? json_string("customer-master")
                                         : NULL;
    json_object_del(sender, "flow");
    json_t *steps = json_copy(recorder->adopted);
    g_autoptr(json_t) done = steps_with_optional_faults(recorder, !exact);
    if (recording == RECORDING_LATEST_SOURCE && recorder->live_sender)
        keep_latest_source(recorder, done);
    json_array_extend(steps, done);
    if (sender && !recorder->live_sender)
        json_array_insert_new(steps, json_array_size(recorder->adopted) + recorder->start_index,
                              json_pack("{s{}}", "start"));
    append_pause(recorder, steps);
    json_array_append_new(steps, json_pack("{s{sO*}}", "expect", "target", exact ? target : NULL));
    return json_pack("{ssso*so*so*so}", "name", "Saved from the console", "org", describe_org(recorder),
                     "sender", sender, "flow", flow, "steps", steps);
}
