/* What a subscriber may see: topics, single events, and the fields of change events. */
#include "sim/auth/auth.h"
#include "sim/bus/frame.h"
#include "sim/bus/post.h"
#include "sim/bus/subscriber.h"

static bool may_read(const struct auth_user *user, enum event_kind kind, const char *entity)
{
    return auth_can(user, entity, kind == EVENT_CHANGE ? AUTH_READ | AUTH_VIEW_ALL : AUTH_READ);
}

static bool is_restricted(const struct auth_user *user)
{
    return user && user->restrictions;
}

enum bus_refusal bus_summarize(struct bus *bus, const char *channel, const struct auth_user *user,
                               struct topic_summary *summary)
{
    *summary = (struct topic_summary){0};
    if (!bus_channel_kind(channel, &summary->kind))
        return BUS_MALFORMED_CHANNEL;
    const struct topic *topic = topic_find(bus, channel);
    if (!topic || !topic->open) {
        const char *name = strrchr(channel, '/') + 1;
        const struct object *object =
            summary->kind == EVENT_CHANGE ? meta_object_of_change_event(bus->meta, name) : NULL;
        return object && g_str_equal(object->change_event_name, name) ? BUS_NOT_SELECTED
                                                                      : BUS_UNKNOWN_CHANNEL;
    }
    summary->entity = topic->entity;
    summary->can_subscribe = !topic->entity || may_read(user, topic->kind, topic->entity);
    summary->can_publish =
        topic->kind == EVENT_PLATFORM && topic->entity && auth_can(user, topic->entity, AUTH_CREATE);
    return BUS_OK;
}

static bool is_in_audience(const struct event *event, const struct auth_user *user)
{
    const char *end = (const char *)event->bytes + event->size;
    const char *id = (const char *)event->bytes + strlen((const char *)event->bytes) + 1;
    if (id == end || !user)
        return true;
    for (; id < end; id += strlen(id) + 1)
        if (strncmp(id, user->id, RECORD_ID_SHORT_LENGTH) == 0)
            return true;
    return false;
}

const char *access_withholds(const struct subscription *subscription, const struct event *event)
{
    const struct subscription_request *request = &subscription->request;
    enum event_kind kind = subscription->topic->kind;
    if (kind == EVENT_GENERIC && !is_in_audience(event, request->user))
        return "audience";
    if (kind == EVENT_GENERIC || kind == EVENT_PUSH_TOPIC)
        return request->accept && !request->accept(request->data, (const char *)event->bytes) ? "filter"
                                                                                              : NULL;
    if (is_restricted(request->user) &&
        !may_read(request->user, kind, schemas_at(subscription->bus->schemas, event->schema)->entity))
        return "permission";
    return NULL;
}

static void copy_value(GString *out, struct avro_input *in, const struct avro_type *type)
{
    const uint8_t *start = in->at;
    avro_pass(in, type);
    g_string_append_len(out, (const char *)start, in->at - start);
}

/* Assumption: a hidden field is null, and is in none of the header's lists. */
static bool mask_payload(GString *out, const struct avro_type *root, struct avro_span payload,
                         const bool *hidden)
{
    struct avro_input in = avro_input_of(payload.data, payload.size);
    for (size_t i = 0; i < HEADER_NULLED_FIELDS; i++)
        copy_value(out, &in, root->members[0].type->members[i].type);

    g_autofree field_marks *marks = g_new(field_marks, root->count);
    for (size_t list = 0; list < LIST_COUNT; list++) {
        field_marks_take(&in, root, marks);
        for (size_t i = 0; i < root->count; i++)
            marks[i] = hidden[i] ? 0 : marks[i];
        field_marks_put(out, marks, root->count);
    }

    for (size_t i = 1; i < root->count; i++) {
        size_t start = out->len;
        copy_value(out, &in, root->members[i].type);
        if (hidden[i])
            avro_put_long(g_string_truncate(out, start), 0);
    }
    return !in.problem && in.at == in.end;
}

static const struct event *make_masked(struct subscription *subscription, const struct event *event,
                                       const struct bus_schema *schema)
{
    const struct avro_type *root = schema->avro->root;
    g_autofree bool *hidden = g_new0(bool, root->count);
    for (size_t i = 1; i < root->count; i++)
        hidden[i] =
            !auth_can_field(subscription->request.user, schema->entity, root->members[i].name, AUTH_READ);

    struct event_frame frame = frame_of(event);
    g_autoptr(GString) payload = g_string_sized_new(frame.payload.size);
    if (!mask_payload(payload, root, frame.payload, hidden))
        return event; /* a scenario broke it on purpose */
    frame.payload = span_of_string(payload);

    if (!subscription->masked)
        subscription->masked = g_string_new(NULL);
    g_string_append_len(g_string_truncate(subscription->masked, 0), (const char *)event, sizeof *event);
    frame_put(subscription->masked, &frame);
    struct event *masked = (struct event *)subscription->masked->str;
    masked->size = (uint32_t)(subscription->masked->len - sizeof *event);
    return masked;
}

const struct event *access_mask(struct subscription *subscription, const struct event *event)
{
    if (subscription->topic->kind != EVENT_CHANGE || !is_restricted(subscription->request.user))
        return event;
    return make_masked(subscription, event, schemas_at(subscription->bus->schemas, event->schema));
}
