/* The `emit` step: an event that no write or publish would make, or one that was captured elsewhere. Each
 * function here only checks while `receipt` is NULL. */
#include "base/jw.h"
#include "sim/auth/auth.h"
#include "sim/bus/channels.h"
#include "sim/bus/emit_change.h"
#include "sim/bus/step_args.h"
#include "sim/bus/steps.h"

static const struct shape change_type_shape = {SHAPE_WORD, .words = change_type_names};

/* The keys that only a change event takes. */
static const struct shape header_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS(
        {"changeType", &change_type_shape, "A change event's type; by default UPDATE."},
        {"recordIds", &shape_text_list,
         "The records that it names, as they should appear; `001*` stands for all Accounts."},
        {"changedFields", &shape_text_list, "By default the `fields` of an UPDATE."},
        {"nulledFields", &shape_text_list, "By default the `fields` of an UPDATE that are null."},
        {"diffFields", &shape_text_list, "By default the `fields` that are given as `{diff: TEXT}`."},
        {"changeOrigin", &shape_text, "By default empty."},
        {"transactionKey", &shape_text, "By default a new one."},
        {"sequenceNumber", SHAPE_RANGE(0, INT32_MAX), "By default 1."},
        {"commitTimestamp", SHAPE_EITHER_OF(&shape_count, &shape_instant),
         "Milliseconds since 1970, or an instant; by default now."},
        {"commitNumber", &shape_count, "By default the next one."},
        {"commitUser", &shape_text, "By default the first user's ID."})};

const struct shape bus_emit_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS(
        {"channel", &shape_text,
         "The topic. A platform or change event also reaches every channel that carries its kind."},
        {"object", &shape_text,
         "The object of a change event, or a platform event, where `channel` does not say."},
        {"fields", &shape_any_map,
         "The values. Null clears a field, and a compound may be given as a mapping of its members."},
        {"payload", &shape_text, "The text of a generic event."},
        {"userIds", &shape_text_list, "The users who get a generic event; by default all."},
        {"type", SHAPE_WORDS("created", "updated", "deleted", "undeleted"),
         "A PushTopic event's type; by default updated."},
        {"replayId", &shape_text,
         "In decimal or as `base64:` text, and not below the topic's last; by default the next one."},
        {"eventId", &shape_text, "The ID of a platform or change event; by default a new UUID."},
        {"schemaId", &shape_text, "The schema ID that it claims; by default the true one."},
        {"bytes", &shape_text,
         "The Avro payload in base64, in place of the one that the other keys describe."},
        {"truncate", &shape_count,
         "Keeps only this many bytes of the Avro payload, so that it cannot be decoded."}),
    .parts = SHAPE_PARTS(&header_shape)};

struct emit_step {
    struct bus *bus;
    const struct node *args;
    struct bus_receipt *receipt;
    int64_t replay_id;
};

static bool forbid_header(const struct node *args, const char *what, GError **error)
{
    for (const struct shape_key *key = header_shape.keys; key->name; key++)
        if (!step_forbid(args, STEP_KEYS(key->name), what, error))
            return false;
    return true;
}

static bool read_replay_id(struct emit_step *step, GError **error)
{
    const struct node *given = node_get(step->args, "replayId");
    if (node_is(given, NODE_NULL) || (!step->receipt && step_is_template(given)))
        return true;
    g_autoptr(GBytes) bytes = replay_id_parse(given->text);
    if (bytes && replay_id_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), &step->replay_id) &&
        step->replay_id > 0 && step->replay_id <= INT64_MAX / 2)
        return true;
    return node_fail(given, error,
                     "\"%s\" is not a replay ID: give a number above 0, or `base64:` and its bytes",
                     given->text);
}

static bool check_order(const struct emit_step *step, const struct topic *topic, GError **error)
{
    int64_t last = topic_before(topic, topic_end(topic)).replay_id;
    if (!step->replay_id || step->replay_id >= last)
        return true;
    return node_fail(node_get(step->args, "replayId"), error,
                     "%s is already at replay ID %" G_GINT64_FORMAT ", and only a `move` can take it lower",
                     topic->name, last);
}

static bool check_plan_order(const struct emit_step *step, const struct route_plan *plan, GError **error)
{
    for (guint i = 0; i < plan->topics->len; i++)
        if (!check_order(step, plan->topics->pdata[i], error))
            return false;
    for (guint i = 0; i < plan->tailored->len; i++)
        if (!check_order(step, ((const struct member *)plan->tailored->pdata[i])->channel->topic, error))
            return false;
    return true;
}

static bool emit_notification(const struct emit_step *step, const struct topic *topic, GError **error)
{
    const struct node *args = step->args;
    const char *what = topic->kind == EVENT_GENERIC ? "a generic event" : "a PushTopic event";
    if (!forbid_header(args, what, error) || !check_order(step, topic, error) ||
        !step_forbid(args, STEP_KEYS("object", "eventId", "schemaId", "bytes", "truncate"), what, error))
        return false;
    if (topic->kind == EVENT_GENERIC)
        return step_forbid(args, STEP_KEYS("type"), what, error) &&
               step_push(step->bus, args, step->replay_id, step->receipt, error);
    if (!step_forbid(args, STEP_KEYS("payload", "userIds"), what, error))
        return false;
    if (!step->receipt)
        return true;

    const struct node *fields = node_get(args, "fields");
    g_autoptr(json_t) sobject = node_count(fields) ? node_to_json(fields) : json_object();
    g_autofree char *body = jw_dump(sobject);
    bus_notify(step->bus,
               &(struct new_json_event){topic->name, body, node_text(args, "type", "updated"),
                                        node_text(fields, "Id", NULL), .replay_id = step->replay_id},
               step->receipt);
    return true;
}

static bool damage(const struct emit_step *step, GString *payload, GError **error)
{
    const struct node *given = node_get(step->args, "bytes");
    if (node_is(given, NODE_SCALAR) && (step->receipt || !step_is_template(given))) {
        g_autoptr(GBytes) bytes = avro_bytes_from_base64(given->text);
        if (!bytes)
            return node_fail(given, error, "`bytes` is not base64 text");
        g_string_append_len(g_string_truncate(payload, 0), g_bytes_get_data(bytes, NULL),
                            (gssize)g_bytes_get_size(bytes));
    }
    g_string_truncate(payload, (gsize)node_integer(step->args, "truncate", (int64_t)payload->len));
    return payload->len <= EVENT_MAX_BYTES || node_fail(step->args, error, "an event holds at most 1 MB");
}

static bool post_payload(const struct emit_step *step, const struct object *object, GString *payload,
                         const struct change_header *header, GError **error)
{
    if (!damage(step, payload, error))
        return false;
    struct bus *bus = step->bus;
    if (step->receipt)
        bus_route(bus,
                  &(struct new_event){.schema = bus_schema_of(bus, object),
                                      .payload = span_of_string(payload),
                                      .header = header,
                                      .id = node_text(step->args, "eventId", NULL),
                                      .schema_id = node_text(step->args, "schemaId", NULL),
                                      .replay_id = step->replay_id},
                  step->receipt);
    return true;
}

static bool emit_avro(const struct emit_step *step, const struct object *object, GError **error)
{
    struct bus *bus = step->bus;
    const struct node *args = step->args;
    const struct route_plan *plan = channels_plan(bus, object->name);
    if (!plan)
        return node_fail(args, error, "%s has no change events until it is listed under `changeDataCapture`",
                         object->name);
    if (!step_forbid(args, STEP_KEYS("payload", "userIds", "type"), "a platform or change event", error) ||
        !check_plan_order(step, plan, error))
        return false;

    g_autoptr(GString) payload = g_string_new(NULL);
    if (!(object->flags & OBJECT_EVENT)) {
        g_auto(EmittedHeader) emitted = {.header.object = object};
        return emit_change(bus, args, !step->receipt, &emitted, payload, error) &&
               post_payload(step, object, payload, &emitted.header, error);
    }
    g_autoptr(Record) values = record_new(object);
    if (!forbid_header(args, "a platform event", error) ||
        !record_read_node(values, node_get(args, "fields"), !step->receipt, error))
        return false;
    payload_put_event(payload, values, bus_now_ms(bus), auth_user_at(bus->auth, 0)->id);
    return post_payload(step, object, payload, NULL, error);
}

static bool carries(const struct route_plan *plan, const struct topic *topic)
{
    for (guint i = 0; plan && i < plan->tailored->len; i++)
        if (((const struct member *)plan->tailored->pdata[i])->channel->topic == topic)
            return true;
    return plan && g_ptr_array_find(plan->topics, topic, NULL);
}

static const struct object *read_object(const struct emit_step *step, const struct topic *topic,
                                        GError **error)
{
    const struct meta *meta = step->bus->meta;
    const struct node *name = node_get(step->args, "object");
    if (node_is(name, NODE_NULL)) {
        if (topic && topic->entity)
            return channels_entity(meta, topic->entity);
        node_fail(step->args, error, "`emit` needs an `object`, or a `channel` that carries just one");
        return NULL;
    }
    const struct object *object = channels_need_entity(meta, name, error);
    if (!object || !topic || carries(channels_plan(step->bus, object->name), topic))
        return object;
    node_fail(name, error, "%s does not carry the events of %s", topic->name, object->name);
    return NULL;
}

static bool emit(struct emit_step *step, GError **error)
{
    const struct node *channel = node_get(step->args, "channel");
    if (!step->receipt && (step_is_template(channel) || step_is_template(node_get(step->args, "object"))))
        return true;
    const struct topic *topic = NULL;
    if (node_is(channel, NODE_SCALAR)) {
        topic = step_need_topic(step->bus, channel, error);
        if (!topic)
            return false;
    }
    if (!read_replay_id(step, error))
        return false;
    if (topic && (topic->kind == EVENT_PUSH_TOPIC || topic->kind == EVENT_GENERIC))
        return emit_notification(step, topic, error);
    const struct object *object = read_object(step, topic, error);
    return object && emit_avro(step, object, error);
}

bool bus_emit_check(struct bus *bus, const struct node *args, GError **error)
{
    return emit(&(struct emit_step){bus, args}, error);
}

bool bus_emit_run(struct bus *bus, const struct node *args, struct bus_receipt *receipt, GError **error)
{
    return emit(&(struct emit_step){.bus = bus, .args = args, .receipt = receipt}, error);
}
