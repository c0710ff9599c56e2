#include "conformance/consumer/adapt.h"

#include "base/instant.h"
#include "conformance/checker/marker.h"
#include "conformance/steps/sample.h"
#include "sim/meta/meta.h"

/* The kinds of channel, and how the suite makes an event on each. */
static const struct channel_kind {
    const char *prefix;
    const char *event_type;
    const char *marker_field; /* by default; NULL puts the marker in the payload */
    bool creates;             /* records, rather than publishing */
} channel_kinds[] = {
    {"/event/", "platform-event", SUITE_MARKER_FIELD},
    {"/data/", "change-data-capture", "Name", true},
    {"/topic/", "push-topic", "Name", true},
    {"/u/", "generic"},
};

/* A consumer has its time anew for each so many events of a backlog, so that a slow one is not taken for
 * stalled. */
enum { MILESTONE_EVENTS = 25 };

struct adaptation {
    const struct consumer *consumer;
    const char *channel;
    const struct channel_kind *kind;
    char *object; /* the event or object behind the channel */
    bool queries, in_transaction, takes_own_object;
    unsigned number, steps; /* of the scenario, and of those with markers so far */
    int64_t backlog;        /* the events made since the last `expect` */
};

static void put_text(struct node *map, const char *key, const char *text)
{
    node_put(map, key, node_new_scalar(text, true, map));
}

/* A mapping that can be changed, with the entries of `map` whose keys are not in `omitted`. */
static struct node *copy_without(const struct node *map, const char *const *omitted)
{
    struct node *copy = node_new(NODE_MAP, map);
    node_foreach (map, entry)
        if (!omitted || !g_strv_contains(omitted, entry->key->text))
            node_add(copy, node_ref(entry->key), node_ref(entry->value));
    return copy;
}

#define COPY_WITHOUT(map, ...) copy_without(map, (const char *const[]){__VA_ARGS__, NULL})

static const struct channel_kind *find_kind(const char *channel)
{
    for (size_t i = 0; i < G_N_ELEMENTS(channel_kinds); i++)
        if (g_str_has_prefix(channel, channel_kinds[i].prefix))
            return &channel_kinds[i];
    return NULL;
}

/* NULL if the file has to say. */
static char *find_object(const struct node *file, const char *channel)
{
    const char *name = strrchr(channel, '/') + 1;
    if (node_text(file, "object", NULL))
        return g_strdup(node_text(file, "object", NULL));
    if (g_str_has_suffix(name, "__e") || g_str_has_prefix(channel, "/u/"))
        return g_strdup(name);
    if (!g_str_has_suffix(name, "ChangeEvent"))
        return NULL;
    g_autofree char *stem = g_strndup(name, strlen(name) - strlen("ChangeEvent"));
    return g_strconcat(stem, g_str_has_suffix(stem, "__") ? "c" : "", NULL);
}

bool adapt_check(const struct consumer *consumer, GError **error)
{
    const char *channel = node_text(consumer->file, "channel", SUITE_CHANNEL);
    const struct node *at = node_get(consumer->file, "channel");
    if (!find_kind(channel))
        return node_fail(at, error, "a channel begins with /event/, /data/, /topic/ or /u/");
    g_autofree char *object = find_object(consumer->file, channel);
    return object || node_fail(at, error, "add `object`, to say what makes events on %s", channel);
}

static bool check_handed_on(const struct object *object, const struct node *name, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; i < object->field_count; i++) {
        const struct field *field = object->fields[i];
        g_autofree char *path = field->compound
                                    ? g_strconcat(field->compound->name, ".", field->member_name, NULL)
                                    : g_strdup(field->name);
        g_strv_builder_add(builder, path);
    }
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    return g_strv_contains((const char *const *)paths, name->text) ||
           node_fail_unknown(name, error, "field", name->text, (const char *const *)paths);
}

bool consumer_check_fields(const struct consumer *consumer, const struct meta *meta, GError **error)
{
    const char *channel = node_text(consumer->file, "channel", NULL);
    g_autofree char *own = channel ? find_object(consumer->file, channel) : g_strdup("Account");
    const struct object *object = meta_event(meta, own) ? meta_event(meta, own) : meta_object(meta, own);
    node_foreach (object ? node_get(consumer->file, "handsOn") : NULL, name) {
        /* Scenarios add custom fields to the suite's own event and to Account. */
        bool may_be_added = !channel && g_str_has_suffix(name->value->text, "__c");
        if (!may_be_added && !check_handed_on(object, name->value, error))
            return false;
    }
    return true;
}

bool adapt_takes_own_object(const struct consumer *consumer, const struct scenario *scenario)
{
    const char *channel = node_text(consumer->file, "channel", SUITE_CHANGE_CHANNEL);
    return scenario_lists(scenario, "features", "reconciles") && g_str_has_prefix(channel, "/data/") &&
           strcmp(channel, SUITE_CHANGE_CHANNEL) != 0;
}

static const char *own_name(const struct adaptation *adaptation, const char *name)
{
    const struct node *file = adaptation->consumer->file;
    if (strcmp(name, SUITE_CHANNEL) == 0)
        return adaptation->channel;
    if (strcmp(name, SUITE_EVENT) == 0)
        return adaptation->object;
    if (adaptation->takes_own_object && strcmp(name, SUITE_CHANGE_CHANNEL) == 0)
        return adaptation->channel;
    if (adaptation->takes_own_object && strcmp(name, SUITE_OBJECT) == 0)
        return adaptation->object;
    if (strcmp(name, SUITE_SUBSCRIPTION) == 0)
        return node_text(file, "managedSubscription", name);
    if (strcmp(name, SUITE_MARKER_FIELD) == 0 && adaptation->kind->marker_field)
        return node_text(file, "markerField", adaptation->kind->marker_field);
    return name;
}

static struct node *rename_all(const struct adaptation *adaptation, const struct node *node)
{
    if (node->kind == NODE_SCALAR)
        return node_new_scalar(own_name(adaptation, node->text), node->quoted, node);
    struct node *copy = node_new(node->kind, node);
    node_foreach (node, entry)
        if (entry->key)
            node_put(copy, own_name(adaptation, entry->key->text), rename_all(adaptation, entry->value));
        else
            node_append(copy, rename_all(adaptation, entry->value));
    return copy;
}

const char *adapt_name_field(const struct node *arguments)
{
    const struct node *fields = node_get(arguments, "fields");
    if (node_is(node_get(fields, "Name"), NODE_SCALAR))
        return "Name";
    return node_is(node_get(fields, "LastName"), NODE_SCALAR) ? "LastName" : NULL;
}

/* Puts a new marker into a field of `arguments`, or with no `field` into its payload. */
static void mark(struct adaptation *adaptation, struct node *arguments, const char *field,
                 const struct node *more)
{
    bool is_sample = node_get(arguments, "sample") != NULL;
    g_autofree char *marker =
        g_strdup_printf(MARKER_FORMAT "%s", adaptation->number, ++adaptation->steps,
                        node_get(arguments, "count") ? "${n}" : "1", is_sample ? " " SAMPLE_PLACEHOLDER : "");
    if (!field) {
        put_text(arguments, "payload", marker);
        return;
    }
    struct node *fields = copy_without(node_get(arguments, "fields"), NULL);
    /* The consumer may depend on the texts that its file gives, but a sample has to vary the numbers. */
    node_foreach (more, entry) {
        bool is_number = node_is(entry->value, NODE_SCALAR) && !entry->value->quoted &&
                         node_as_number(entry->value, &(double){0});
        if (!is_sample || !is_number)
            node_put(fields, entry->key->text, node_ref(entry->value));
    }
    put_text(fields, field, marker);
    node_put(arguments, "fields", fields);
}

static struct node *adapt_publish(struct adaptation *adaptation, const struct node *original,
                                  const char **step)
{
    const struct channel_kind *kind = adaptation->kind;
    const struct node *more = node_get(adaptation->consumer->file, "fields");
    if (strcmp(node_text(original, "channel", ""), adaptation->channel) != 0)
        return node_ref(original);
    if (!kind->marker_field) {
        struct node *arguments = COPY_WITHOUT(original, "fields");
        mark(adaptation, arguments, NULL, NULL);
        return arguments;
    }
    struct node *arguments = COPY_WITHOUT(original, "channel");
    g_autofree char *event_channel = g_strconcat(kind->prefix, adaptation->object, NULL);
    if (kind->creates)
        *step = "create";
    put_text(arguments, kind->creates ? "object" : "channel",
             kind->creates ? adaptation->object : event_channel);
    mark(adaptation, arguments, own_name(adaptation, SUITE_MARKER_FIELD), more);
    return arguments;
}

static struct node *adapt_write(struct adaptation *adaptation, const struct node *original)
{
    if (adaptation->takes_own_object) {
        struct node *own = COPY_WITHOUT(original, "fields");
        const struct node *more =
            node_get(original, "object") ? node_get(adaptation->consumer->file, "fields") : NULL;
        mark(adaptation, own, own_name(adaptation, SUITE_MARKER_FIELD), more);
        return own;
    }
    struct node *arguments = copy_without(original, NULL);
    if (adapt_name_field(original))
        mark(adaptation, arguments, adapt_name_field(original), NULL);
    return arguments;
}

/* The events have been waited for by then, so what is wrong will stay wrong. */
static struct node *adapt_contents(const struct consumer *consumer, const struct node *original)
{
    struct node *arguments = copy_without(original, NULL);
    struct node *contents = copy_without(node_get(original, "contents"), NULL);
    if (node_get(consumer->file, "handsOn"))
        node_put(contents, "required", node_ref(node_get(consumer->file, "handsOn")));
    node_put(arguments, "contents", contents);
    put_text(arguments, "within", "0");
    return arguments;
}

bool adapt_is_delete_or_gap(const struct node *step)
{
    const struct node *transaction = node_get(step, "transaction");
    if (node_is(transaction, NODE_LIST) && node_count(transaction) == 1)
        step = node_at(transaction, 0);
    return node_get(step, "delete") || node_get(step, "undelete") ||
           g_str_has_prefix(node_text(node_get(step, "emit"), "changeType", ""), "GAP_");
}

bool adapt_reads_lines(const struct scenario *scenario)
{
    node_foreach (node_get(scenario->root, "steps"), step)
        if (node_get(node_get(step->value, "expect"), "contents") || adapt_is_delete_or_gap(step->value))
            return true;
    return false;
}

static struct node *adapt_check_step(const struct adaptation *adaptation, const struct node *original)
{
    const struct consumer *consumer = adaptation->consumer;
    if (node_get(original, "contents") && node_count(original) == 1)
        return adapt_contents(consumer, original);
    bool exact = consumer->standard == STANDARD_SKYVVA && !adaptation->queries;
    struct node *arguments = exact ? copy_without(original, NULL)
                                   : COPY_WITHOUT(original, "fates", "target", "messages", "errors", "runs",
                                                  "queues", "mail", "positions");
    if (node_get(original, "fates") || node_get(original, "target") ||
        node_count(arguments) < node_count(original))
        put_text(arguments, "standard", standard_names[consumer->standard]);
    /* The scenario says what the built-in sender misses, which a consumer that reconciles must fetch. */
    if (node_get(original, "missingRecords") && consumer->features & 1U << FEATURE_RECONCILES) {
        struct node *none = node_new(NODE_MAP, original);
        node_foreach (node_get(original, "missingRecords"), object)
            node_put(none, object->key->text, node_new_scalar("0", false, original));
        node_put(arguments, "missingRecords", none);
    }
    if (node_duration_ms(original, "within", 0) < consumer->within_ms) {
        g_autofree char *within = instant_format_duration(consumer->within_ms);
        put_text(arguments, "within", within);
    }
    return arguments;
}

bool adapt_is_check_step(const struct node *step)
{
    return node_get(step, "expect") || node_get(step, "until");
}

bool adapt_is_target_fault(const struct node *step)
{
    return strcmp(node_text(node_get(step, "fault"), "at", ""), "target") == 0;
}

/* Whether a step is of no use with this consumer. */
static bool is_left_out(const struct consumer *consumer, const struct node *step, const struct node *next)
{
    const struct node *expect = node_get(step, "expect");
    bool counts_calls = node_count(expect) == 1 && node_get(node_get(expect, "requests"), "target");
    bool waits_for_check = node_get(step, "wait") && adapt_is_check_step(next);
    return node_get(step, "trigger") || waits_for_check || (counts_calls && consumer_is_observed(consumer));
}

/* A sink may keep only the latest state of a record, so each state has to be seen before the next. */
static void await_arrivals(struct adaptation *adaptation, struct node *steps, const struct node *at)
{
    g_autoptr(json_t) json = json_pack("{s{}}", "fates");
    g_autoptr(Node) fates = node_from_json(json, at);
    struct node *step = node_new(NODE_MAP, at);
    node_put(step, "expect", adapt_check_step(adaptation, fates));
    node_append(steps, step);
}

static void add_milestones(struct adaptation *adaptation, struct node *steps, const struct node *expect)
{
    const struct node *pending = node_get(node_get(expect, "fates"), "pending");
    bool drains = node_get(expect, "target") ||
                  (node_get(expect, "fates") && g_strcmp0(pending ? pending->text : "0", "0") == 0);
    g_autofree char *within = instant_format_duration(adaptation->consumer->within_ms);
    while (drains && (adaptation->backlog -= MILESTONE_EVENTS) > 0) {
        g_autoptr(json_t) step = json_pack("{s{s{s{sI}}ss}}", "expect", "fates", "pending", "$lte",
                                           (json_int_t)adaptation->backlog, "within", within);
        node_append(steps, node_from_json(step, expect));
    }
    adaptation->backlog = MAX(adaptation->backlog, 0);
}

static struct node *adapt_steps(struct adaptation *adaptation, const struct node *steps);

static struct node *adapt_transaction(struct adaptation *adaptation, const struct node *original)
{
    bool is_list = !node_is(original, NODE_MAP);
    adaptation->in_transaction = true;
    struct node *steps = adapt_steps(adaptation, is_list ? original : node_get(original, "steps"));
    adaptation->in_transaction = false;
    if (is_list)
        return steps;
    struct node *arguments = copy_without(original, NULL);
    node_put(arguments, "steps", steps);
    return arguments;
}

/* Returns the new arguments, and may change which step it is. */
static struct node *adapt_step(struct adaptation *adaptation, const struct node *step, const char **name)
{
    const struct node *arguments = node_at(step, 0);
    if (adapt_is_check_step(step))
        return adapt_check_step(adaptation, arguments);
    if (strcmp(*name, "publish") == 0)
        return adapt_publish(adaptation, arguments, name);
    if (strcmp(*name, "create") == 0 || strcmp(*name, "update") == 0)
        return adapt_write(adaptation, arguments);
    if (strcmp(*name, "transaction") == 0)
        return adapt_transaction(adaptation, arguments);
    return node_ref(arguments);
}

static struct node *adapt_steps(struct adaptation *adaptation, const struct node *steps)
{
    struct node *adapted = node_new(NODE_LIST, steps);
    for (unsigned i = 0; i < node_count(steps); i++) {
        const struct node *step = node_at(steps, i);
        const struct node *key = node_begin(step)->key;
        const char *name = key->text;
        if (is_left_out(adaptation->consumer, step, node_at(steps, i + 1)))
            continue;
        bool overwrites = node_get(step, "update") && consumer_is_observed(adaptation->consumer);
        if (overwrites && !adaptation->in_transaction && !adapt_is_check_step(node_at(steps, i - 1)))
            await_arrivals(adaptation, adapted, step);
        if (node_get(step, "publish") || node_get(step, "create"))
            adaptation->backlog += node_integer(node_at(step, 0), "count", 1);
        add_milestones(adaptation, adapted, node_get(step, "expect"));
        struct node *arguments = adapt_step(adaptation, step, &name);
        struct node *copy = node_new(NODE_MAP, step);
        node_add(copy, node_new_scalar(name, false, key), arguments);
        node_append(adapted, copy);
    }
    return adapted;
}

static bool adapt_org(const struct adaptation *adaptation, struct scenario *scenario, GError **error)
{
    const struct node *reference = node_get(scenario->root, "org");
    if (reference) {
        /* The suite's event is no part of a consumer's own, whose fields the samples then fill. */
        bool is_own = strcmp(adaptation->channel, SUITE_CHANNEL) != 0 && node_is(reference, NODE_MAP);
        g_autoptr(Node) kept = is_own ? node_without(reference, "events") : node_ref(reference);
        g_autoptr(Node) renamed = rename_all(adaptation, kept);
        if (!scenario_replace(scenario, "org", renamed, error))
            return false;
    }
    if (!adaptation->consumer->org)
        return true;
    g_autoptr(Node) merged = node_merge(scenario->org, adaptation->consumer->org);
    return scenario_replace(scenario, "org", merged, error);
}

static bool adapt_scenario(struct adaptation *adaptation, struct scenario *scenario, GError **error)
{
    g_autoptr(Node) sender = rename_all(adaptation, node_get(scenario->root, "sender"));
    g_autoptr(Node) renamed = rename_all(adaptation, node_get(scenario->root, "steps"));
    g_autoptr(Node) steps = adapt_steps(adaptation, renamed);
    if (strcmp(node_text(sender, "channelName", ""), adaptation->channel) == 0)
        put_text(sender, "eventType", adaptation->kind->event_type);
    return adapt_org(adaptation, scenario, error) && scenario_replace(scenario, "sender", sender, error) &&
           scenario_replace(scenario, "steps", steps, error);
}

bool consumer_adapt(struct consumer *consumer, struct scenario *scenario, unsigned number, GError **error)
{
    char *reason = adapt_skip_reason(consumer, scenario);
    if (reason) {
        g_hash_table_insert(consumer->skips, scenario, reason);
        return true;
    }
    const char *channel = node_text(consumer->file, "channel", SUITE_CHANNEL);
    g_autofree char *object = find_object(consumer->file, channel);
    struct adaptation adaptation = {.consumer = consumer,
                                    .channel = channel,
                                    .kind = find_kind(channel),
                                    .object = object,
                                    .queries = scenario_lists(scenario, "features", "query"),
                                    .takes_own_object = adapt_takes_own_object(consumer, scenario),
                                    .number = number};
    return adapt_scenario(&adaptation, scenario, error);
}
