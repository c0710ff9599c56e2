#include "sim/bus/post.h"

#include "base/journal.h"
#include "base/rng.h"
#include "sim/bus/archive.h"
#include "sim/bus/channels.h"
#include "sim/bus/frame.h"
#include "sim/bus/topic.h"
#include "sim/errors.h"
#include "wire/entry.h"
#include "wire/event_json.h"
#include "wire/replay_id.h"

static void number_event(struct bus *bus, struct event *head, int64_t replay_id)
{
    head->time_ms = bus_now_ms(bus);
    head->number = ++bus->last_event;
    head->replay_id = positions_issue(&bus->positions, replay_id, head->time_ms);
}

/* Keeps the event whose bytes are in `bus->frame`, and opens its journal entry. */
static GString *keep_event(struct bus *bus, struct event *head, GPtrArray *topics,
                           struct bus_receipt *receipt)
{
    enum event_kind kind = ((const struct topic *)topics->pdata[0])->kind;
    topic_purge_kind(bus, kind, head->time_ms - bus->retention_ms[kind]);
    head->size = (uint32_t)bus->frame->len;
    const struct event *event = store_add(&bus->stores[kind], head, bus->frame->str);

    bus_begin(bus);
    archive_event(bus, event, topics);
    bus_save_positions(bus);
    bus_end(bus);
    if (receipt)
        *receipt = (struct bus_receipt){.event = event->number, .replay_id = event->replay_id};

    GString *entry = journal_begin(bus->env.journal, ENTRY_PUBLISHED);
    jw_put_integer(entry, "event", event->number);
    bus_put_replay_id(entry, "replayId", event->replay_id);
    jw_put_string(entry, "type", event_kind_names[kind]);
    jw_put_array(entry, "topics");
    for (guint i = 0; i < topics->len; i++) {
        struct topic *topic = topics->pdata[i];
        /* A topic is searched by time, and holds only events that expire with its kind's store. */
        g_assert(topic->first == topic_end(topic) ||
                 topic_at(topic, topic_end(topic) - 1)->time_ms <= event->time_ms);
        g_assert(topic->kind == kind);
        g_ptr_array_add(topic->events, (void *)event);
        topic_wake(topic);
        jw_string(entry, topic->name);
    }
    jw_array_end(entry);
    jw_put_integer(entry, "expiresAt", event->time_ms + bus->retention_ms[kind]);
    return entry;
}

static void journal_change(GString *entry, const char *const *record_ids, size_t count, const char *type)
{
    jw_put_array(entry, "recordIds");
    for (size_t i = 0; i < count; i++)
        jw_string(entry, record_ids[i]);
    jw_array_end(entry);
    jw_put_string(entry, "changeType", type);
}

static void journal_payload(GString *entry, const void *schema, const void *payload, size_t size)
{
    size_t start = entry->len;
    jw_key(entry, "payload");
    if (!event_json_write(entry, schema, payload, size, EVENT_JSON_ADAPTER, NULL))
        g_string_truncate(entry, start);
}

static void *ref_schema(const void *schema)
{
    return event_schema_ref(schema);
}

static const struct journal_tail payload_tail = {
    .write = journal_payload, .ref = ref_schema, .unref = (GDestroyNotify)event_schema_free};

void bus_post(struct bus *bus, const struct new_event *new_event, GPtrArray *topics,
              struct bus_receipt *receipt)
{
    char uuid[RNG_UUID_SIZE];
    if (!new_event->id)
        rng_uuid(bus->env.rng, uuid);
    const char *id = new_event->id ? new_event->id : uuid;

    struct event head = {.schema = new_event->schema->index};
    number_event(bus, &head, new_event->replay_id);
    uint8_t replay_id[REPLAY_ID_LONG];
    size_t width = bus_encode_replay_id(bus, head.replay_id, replay_id);
    frame_put(g_string_truncate(bus->frame, 0),
              &(struct event_frame){
                  span_of_text(id),
                  span_of_text(new_event->schema_id ? new_event->schema_id : new_event->schema->avro->id),
                  new_event->payload,
                  {(const char *)replay_id, width}});

    GString *entry = keep_event(bus, &head, topics, receipt);
    jw_put_string(entry, "eventId", id);
    const struct change_header *header = new_event->header;
    if (header) {
        journal_change(entry, header->record_ids, header->record_count, change_type_names[header->type]);
        jw_put_string(entry, "transactionKey", header->transaction_key);
    }
    journal_end_with(bus->env.journal, &payload_tail, new_event->schema->avro, new_event->payload.data,
                     new_event->payload.size);
    if (receipt)
        g_strlcpy(receipt->uuid, id, sizeof receipt->uuid);
}

void bus_route(struct bus *bus, const struct new_event *new_event, struct bus_receipt *receipt)
{
    const struct route_plan *plan = channels_plan(bus, new_event->schema->entity);
    bool unfiltered = new_event->unfiltered || (new_event->header && new_event->header->type >= TYPE_GAP);
    if (!plan->tailored->len) {
        bus_post(bus, new_event, plan->topics, receipt);
        return;
    }
    g_autoptr(GPtrArray) topics = g_ptr_array_copy(plan->topics, NULL, NULL);
    for (guint i = 0; i < plan->tailored->len; i++) {
        const struct member *member = plan->tailored->pdata[i];
        if (unfiltered || member_admits(member, new_event))
            g_ptr_array_add(topics, member->channel->topic);
    }
    bus_post(bus, new_event, topics, receipt);
}

void bus_publish_payload(struct bus *bus, const struct bus_schema *schema, const char *id,
                         const void *payload, size_t size, struct bus_receipt *receipt)
{
    bus_route(bus, &(struct new_event){.schema = schema, .payload = {payload, size}, .id = id}, receipt);
    usage_counter_add(&bus->published, bus->clock_ms, 1);
}

static bool check_record(const struct record *record, GError **error)
{
    const struct object *object = record->object;
    for (size_t i = 0; i < object->field_count; i++) {
        const struct field *field = object->fields[i];
        const struct value *value = &record->values[i];
        if (!value_is_empty(value)) {
            if (!validate_value(field, value, error))
                return false;
        } else if (field->flags & FIELD_REQUIRED && field->flags & FIELD_CUSTOM) {
            sf_fail(error, SF_REQUIRED_FIELD_MISSING, "Required fields are missing: [%s]", field->name);
            sf_blame(error, field->name);
            return false;
        }
    }
    return true;
}

bool bus_publish_record(struct bus *bus, const struct record *record, const char *user_id,
                        struct bus_receipt *receipt, GError **error)
{
    if (!check_record(record, error))
        return false;
    if (!bus_may_publish(bus))
        return sf_fail(error, SF_LIMIT_EXCEEDED, BUS_OVER_PUBLISH_LIMIT);
    payload_put_event(g_string_truncate(bus->payload, 0), record, bus_now_ms(bus), user_id);
    if (bus->payload->len > EVENT_MAX_BYTES)
        return sf_fail(error, SF_LIMIT_EXCEEDED, BUS_EVENT_TOO_LARGE);
    bus_publish_payload(bus, bus_schema_of(bus, record->object), NULL, bus->payload->str, bus->payload->len,
                        receipt);
    return true;
}

static void write_notification(GString *out, const struct new_json_event *new_event, const struct event *head)
{
    jw_object(out);
    jw_put_object(out, "event");
    jw_put_instant(out, "createdDate", head->time_ms);
    jw_put_integer(out, "replayId", head->replay_id);
    jw_put_optional(out, "type", new_event->type);
    jw_object_end(out);
    jw_put_raw(out, new_event->type ? "sobject" : "payload", new_event->body, strlen(new_event->body));
    jw_object_end(out);

    g_string_append_c(out, '\0');
    for (const char *const *user = new_event->user_ids; user && *user; user++)
        g_string_append_len(out, *user, (gssize)strlen(*user) + 1);
}

void bus_notify(struct bus *bus, const struct new_json_event *new_event, struct bus_receipt *receipt)
{
    g_autoptr(GPtrArray) topics = g_ptr_array_new();
    g_ptr_array_add(topics, topic_open(bus, new_event->channel, NULL));
    struct event head = {0};
    number_event(bus, &head, new_event->replay_id);
    write_notification(g_string_truncate(bus->frame, 0), new_event, &head);

    GString *entry = keep_event(bus, &head, topics, receipt);
    if (new_event->type)
        journal_change(entry, &new_event->record_id, new_event->record_id ? 1 : 0, new_event->type);
    jw_put_raw(entry, "payload", new_event->body, strlen(new_event->body));
    journal_end(bus->env.journal);
}
