/* The steps that write records and publish events. The org does one at a time; counting, names and
 * transactions are done here. Outside a `transaction`, each record is a commit of its own. */
#include "conformance/steps/driver.h"
#include "conformance/steps/kinds.h"
#include "conformance/steps/rehearse.h"
#include "conformance/steps/sample.h"
#include "sim/bus/steps.h"
#include "sim/org.h"
#include "sim/records/steps.h"

static const struct shape named_shape = {
    SHAPE_RECORD,
    .keys =
        SHAPE_KEYS({"as", &shape_text,
                    "A name for later steps: `a`, or `a[1]` for the first of many. `${a}` is the record's ID "
                    "after `create`, and otherwise the event's replay ID."})};

static const struct shape counted_shape = {
    SHAPE_RECORD, .parts = SHAPE_PARTS(&named_shape),
    .keys = SHAPE_KEYS(
        {"count", SHAPE_RANGE(1, STEP_MAX_COUNT), "How many. `${n}` in a value counts from 1. Default: 1."})};

const struct shape create_shape = {
    SHAPE_RECORD, "create", .parts = SHAPE_PARTS(&counted_shape, &sample_shape),
    .keys = SHAPE_KEYS({"object", &shape_text, "The object, such as `Account`.", true},
                       {"fields", &shape_any_map, "The values of its fields."})};

const struct shape delete_shape = {SHAPE_RECORD, "delete and undelete", .parts = SHAPE_PARTS(&named_shape),
                                   .keys =
                                       SHAPE_KEYS({"record", SHAPE_EITHER_OF(&shape_text, &shape_text_list),
                                                   "A name from `as`, an ID, or a list of them.", true})};

const struct shape update_shape = {
    SHAPE_RECORD, "update", .parts = SHAPE_PARTS(&delete_shape),
    .keys = SHAPE_KEYS({"fields", &shape_any_map, "The new values; null clears a field.", true})};

const struct shape publish_shape = {SHAPE_RECORD, "publish",
                                    .parts = SHAPE_PARTS(&bus_publish_shape, &counted_shape, &sample_shape)};

const struct shape emit_shape = {SHAPE_RECORD, "emit", .parts = SHAPE_PARTS(&bus_emit_shape, &counted_shape)};

static const struct shape late_transaction_shape = {
    SHAPE_RECORD, "transaction",
    .keys = SHAPE_KEYS({"steps", &step_list_shape, "The writes.", true},
                       {"commitAfter", &shape_duration,
                        "Keeps the writes unseen until the calendar has moved on by this much; their "
                        "timestamps stay those of now."},
                       {"silent", &shape_boolean,
                        "Its changes raise no event, like those that Salesforce makes in its database. "
                        "`emit` can add the gap event."})};

const struct shape transaction_shape = {SHAPE_EITHER,
                                        .parts = SHAPE_PARTS(&step_list_shape, &late_transaction_shape)};

static size_t count_of(const struct node *args)
{
    return (size_t)node_integer(args, "count", 1);
}

/* Gives the step's name, if it has one, the facts of `like`. */
static struct name *declare(struct names *names, const struct node *args, struct name like)
{
    const char *text = node_text(args, "as", NULL);
    if (!text)
        return NULL;
    struct name *name = names_add(names, text);
    name->count = like.count;
    name->object = g_strdup(like.object);
    name->records = like.records;
    name->created = like.created;
    name->late = like.late;
    return name;
}

/* The last `${n}` is the one that may run past the end of another name. */
static bool rehearse_name(struct rehearsal *rehearsal, const struct node *args, struct name like,
                          GError **error)
{
    g_autoptr(Node) filled = names_expand(rehearsal->names, args, like.count, error);
    if (!filled || !names_check_new(rehearsal->names, node_get(args, "as"), error))
        return false;
    declare(rehearsal->names, args, like);
    return true;
}

bool create_check(struct rehearsal *rehearsal, const struct node *given, GError **error)
{
    g_autoptr(Node) args = sample_fill(rehearsal->org->meta, given);
    struct name like = {count_of(args), (char *)node_text(args, "object", NULL), true, true};
    return record_step_check_create(rehearsal->org->records, args, error) &&
           rehearse_name(rehearsal, args, like, error);
}

/* Reads one reference of `record`: `${a}` is taken as `a`. For an ID, `pick->name` is NULL. */
static bool pick_records(struct names *names, const struct node *reference, struct pick *pick, GError **error)
{
    const char *text = reference->text;
    bool braced = g_str_has_prefix(text, "${") && g_str_has_suffix(text, "}");
    g_autofree char *bare = braced ? g_strndup(text + 2, strcspn(text + 2, ".}")) : g_strdup(text);
    char id[RECORD_ID_SIZE];
    bool looks_like_id = !braced && g_ascii_isalnum(*text) && strpbrk(text, "0123456789");
    if (!names_pick(names, bare, reference, pick, NULL) && looks_like_id && record_id_parse(id, text)) {
        *pick = (struct pick){.name = NULL, .first = 0, .count = 1};
        return true;
    }
    return names_pick(names, bare, reference, pick, error) &&
           (pick->name->records || node_fail(reference, error, "\"%s\" names an event, not a record", bare));
}

static struct node *references_of(const struct node *args)
{
    const struct node *record = node_get(args, "record");
    if (node_is(record, NODE_LIST))
        return node_ref(record);
    struct node *list = node_new(NODE_LIST, record);
    node_append(list, node_ref(record));
    return list;
}

static bool check_records(struct rehearsal *rehearsal, const struct node *args, bool with_fields,
                          GError **error)
{
    g_autoptr(Node) references = references_of(args);
    g_autoptr(Node) rest = node_without(args, "record");
    const struct meta *meta = rehearsal->org->meta;
    struct name like = {.records = true};
    if (references->count == 0)
        return node_fail(references, error, "`record` lists no record");

    node_foreach (references, reference) {
        struct pick pick;
        if (!node_is(reference->value, NODE_SCALAR))
            return node_fail(reference->value, error, "expected the name or ID of a record");
        if (!pick_records(rehearsal->names, reference->value, &pick, error))
            return false;
        const struct object *object = !pick.name          ? meta_object_of_id(meta, reference->value->text)
                                      : pick.name->object ? meta_object(meta, pick.name->object)
                                                          : NULL;
        if (with_fields && object && !record_step_check_update(object, args, error))
            return false;
        like.object = object ? (char *)object->name : NULL;
        like.count += pick.count;
    }

    return rehearse_name(rehearsal, rest, like, error);
}

bool update_check(struct rehearsal *rehearsal, const struct node *args, GError **error)
{
    return check_records(rehearsal, args, true, error);
}

bool delete_check(struct rehearsal *rehearsal, const struct node *args, GError **error)
{
    return check_records(rehearsal, args, false, error);
}

bool publish_check(struct rehearsal *rehearsal, const struct node *given, GError **error)
{
    g_autoptr(Node) args = sample_fill(rehearsal->org->meta, given);
    return bus_publish_check(rehearsal->org->bus, args, error) &&
           rehearse_name(rehearsal, args, (struct name){count_of(args)}, error);
}

bool emit_check(struct rehearsal *rehearsal, const struct node *args, GError **error)
{
    struct pick pick;
    node_foreach (node_get(args, "recordIds"), id)
        if (names_pick(rehearsal->names, id->value->text, id->value, &pick, NULL))
            return node_fail(id->value, error,
                             "`emit` sends this as it is; for the record's ID write \"${%s}\"",
                             id->value->text);
    return bus_emit_check(rehearsal->org->bus, args, error) &&
           rehearse_name(rehearsal, args, (struct name){count_of(args)}, error);
}

const struct node *transaction_steps(const struct node *args)
{
    return node_is(args, NODE_MAP) ? node_get(args, "steps") : args;
}

bool transaction_check(struct rehearsal *rehearsal, const struct node *args, GError **error)
{
    if (node_is(args, NODE_MAP) && node_boolean(args, "silent", false) && node_get(args, "commitAfter"))
        return node_fail(node_key(args, "silent"), error, "a transaction cannot be both silent and late");
    node_foreach (transaction_steps(args), entry) {
        const struct step *step = step_of(entry->value);
        if (!(step->flags & STEP_WRITES))
            return node_fail(entry->value, error,
                             "`%s` cannot be part of a transaction, which only writes and publishes",
                             step->key.name);
        if (!rehearse_step(rehearsal, entry->value, error))
            return false;
    }
    return true;
}

/* Keeps what a step has made so far under its name, and lists it in its result. */
static void keep_things(struct act *act, struct name like, GArray *things, int64_t from)
{
    like.count = things->len;
    like.late = act->context->transaction == STEP_LATE_TRANSACTION;
    struct name *name = things->len ? declare(act->context->names, act->args, like) : NULL;
    if (name) {
        name->from = from;
        g_array_append_vals(name->things, things->data, things->len);
    }
    if (!act->result)
        return;
    jw_put_array(act->result, like.records ? "ids" : "replayIds");
    for (guint i = 0; i < things->len; i++) {
        const struct thing *thing = &g_array_index(things, struct thing, i);
        char digits[24];
        if (!like.records)
            g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, thing->replay_id);
        jw_string(act->result, like.records ? thing->id : digits);
    }
    jw_array_end(act->result);
}

typedef bool record_writer(struct records *records, const struct node *step, char id[RECORD_ID_SIZE],
                           GError **error);

/* Does a step for one record, the `things->len + 1`th. */
static bool write_one(struct act *act, record_writer *write, const struct node *args, GArray *things,
                      GError **error)
{
    struct org *org = act->context->world->org;
    struct thing thing = {0};
    g_autoptr(Node) filled = names_expand(act->context->names, args, things->len + 1, error);
    if (!filled)
        return false;
    records_begin(org->records, NULL);
    if (!records_end(org->records, write(org->records, filled, thing.id, error)))
        return false;
    g_array_append_val(things, thing);
    return true;
}

static void keep_records(struct act *act, GArray *things, bool created, int64_t from)
{
    const struct meta *meta = act->context->world->org->meta;
    const struct object *object =
        things->len ? meta_object_of_id(meta, g_array_index(things, struct thing, 0).id) : NULL;
    keep_things(act, (struct name){0, object ? (char *)object->name : NULL, true, created}, things, from);
}

bool create_run(struct act *act, GError **error)
{
    g_autoptr(GArray) things = g_array_new(FALSE, FALSE, sizeof(struct thing));
    int64_t from = journal_last(act->context->world->journal);
    g_autoptr(Node) args = sample_fill(act->context->world->org->meta, act->args);
    bool ok = true;
    for (size_t left = count_of(args); ok && left > 0; left--)
        ok = write_one(act, record_step_create, args, things, error);
    keep_records(act, things, true, from);
    return ok;
}

static bool write_picked(struct act *act, record_writer *write, const struct node *reference, GArray *things,
                         GError **error)
{
    struct pick pick;
    if (!pick_records(act->context->names, reference, &pick, error))
        return false;
    for (size_t i = pick.first; i < pick.first + pick.count; i++) {
        const char *id = pick.name ? g_array_index(pick.name->things, struct thing, i).id : reference->text;
        g_autoptr(Node) one = node_new(NODE_MAP, act->args);
        node_put(one, "record", node_new_scalar(id, true, reference));
        if (node_get(act->args, "fields"))
            node_put(one, "fields", node_ref(node_get(act->args, "fields")));
        if (!write_one(act, write, one, things, error))
            return false;
    }
    return true;
}

static bool write_records(struct act *act, record_writer *write, GError **error)
{
    g_autoptr(Node) references = references_of(act->args);
    g_autoptr(GArray) things = g_array_new(FALSE, FALSE, sizeof(struct thing));
    int64_t from = journal_last(act->context->world->journal);
    bool ok = true;
    node_foreach (references, reference)
        ok = ok && write_picked(act, write, reference->value, things, error);
    keep_records(act, things, false, from);
    return ok;
}

bool update_run(struct act *act, GError **error)
{
    return write_records(act, record_step_update, error);
}

bool delete_run(struct act *act, GError **error)
{
    return write_records(act, record_step_delete, error);
}

bool undelete_run(struct act *act, GError **error)
{
    return write_records(act, record_step_undelete, error);
}

typedef bool event_publisher(struct bus *bus, const struct node *args, struct bus_receipt *receipt,
                             GError **error);

static bool publish_events(struct act *act, event_publisher *publish, GError **error)
{
    struct org *org = act->context->world->org;
    g_autoptr(GArray) things = g_array_new(FALSE, FALSE, sizeof(struct thing));
    int64_t from = journal_last(org->journal);
    g_autoptr(Node) args = sample_fill(org->meta, act->args);
    size_t count = count_of(args);

    bus_begin(org->bus);
    while (things->len < count) {
        struct bus_receipt receipt;
        g_autoptr(Node) filled = names_expand(act->context->names, args, things->len + 1, error);
        if (!filled || !publish(org->bus, filled, &receipt, error))
            break;
        struct thing thing = {.event = receipt.event, .replay_id = receipt.replay_id};
        g_array_append_val(things, thing);
    }
    bus_end(org->bus);
    keep_things(act, (struct name){0}, things, from);
    return things->len == count;
}

bool publish_run(struct act *act, GError **error)
{
    return publish_events(act, bus_publish_run, error);
}

bool emit_run(struct act *act, GError **error)
{
    return publish_events(act, bus_emit_run, error);
}

bool transaction_run(struct act *act, GError **error)
{
    struct step_context *context = act->context;
    struct records *records = context->world->org->records;
    int64_t delay_ms = node_is(act->args, NODE_MAP) ? node_duration_ms(act->args, "commitAfter", 0) : 0;
    bool ok = true;

    context->transaction = delay_ms > 0 ? STEP_LATE_TRANSACTION : STEP_TRANSACTION;
    records_begin(records, &(struct writer){.quiet = node_is(act->args, NODE_MAP) &&
                                                     node_boolean(act->args, "silent", false)});
    if (act->result)
        jw_put_array(act->result, "results");
    node_foreach (transaction_steps(act->args), entry) {
        g_auto(Act) inner = {0};
        ok = ok && step_begin(context, entry->value, act->result, &inner, error);
    }
    if (act->result)
        jw_array_end(act->result);
    if (ok && delay_ms > 0)
        records_commit_late(records, delay_ms);
    else
        records_end(records, ok);
    context->transaction = STEP_NO_TRANSACTION;
    return ok;
}
