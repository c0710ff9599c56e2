/* The `publish` step. */
#include "base/jw.h"
#include "sim/auth/auth.h"
#include "sim/bus/post.h"
#include "sim/bus/step_args.h"
#include "sim/bus/steps.h"

const struct shape bus_publish_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS(
        {"channel", &shape_text, "Such as `/event/Order__e`, or `/u/notes` for a generic event.", true},
        {"fields", &shape_any_map, "The fields of a platform event."},
        {"verbatim", &shape_boolean,
         "Keeps the spaces around their texts, as a publisher on the Pub/Sub API can."},
        {"payload", &shape_text, "The text of a generic event."},
        {"userIds", &shape_text_list, "The users who get a generic event, by name or ID; by default all."})};

bool step_is_template(const struct node *value)
{
    return node_is(value, NODE_SCALAR) && strstr(value->text, "${");
}

struct topic *step_need_topic(struct bus *bus, const struct node *name, GError **error)
{
    struct topic *found = topic_find(bus, name->text);
    if (found && found->open)
        return found;
    g_autoptr(GPtrArray) topics = topic_list(bus);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < topics->len; i++) {
        const struct topic *topic = topics->pdata[i];
        if (topic->open)
            g_ptr_array_add(names, topic->name);
    }
    g_ptr_array_add(names, NULL);
    node_fail_unknown(name, error, "channel", name->text, (const char *const *)names->pdata);
    return NULL;
}

bool step_forbid(const struct node *args, const char *const *keys, const char *what, GError **error)
{
    for (; *keys; keys++)
        if (!node_is(node_get(args, *keys), NODE_NULL))
            return node_fail(node_key(args, *keys), error, "`%s` does not apply to %s", *keys, what);
    return true;
}

static bool read_audience(struct bus *bus, const struct node *users, GPtrArray *ids, GError **error)
{
    node_foreach (users, entry) {
        const char *name = node_text(entry->value, NULL, "");
        const struct auth_user *user = auth_find_user(bus->auth, name);
        if (user)
            g_ptr_array_add(ids, (void *)user->id);
        else if (!step_is_template(entry->value))
            return node_fail(entry->value, error, "the org has no user \"%s\"", name);
    }
    g_ptr_array_add(ids, NULL);
    return true;
}

bool step_push(struct bus *bus, const struct node *args, int64_t replay_id, struct bus_receipt *receipt,
               GError **error)
{
    const char *payload = node_text(args, "payload", NULL);
    g_autoptr(GPtrArray) audience = g_ptr_array_new();
    if (!step_forbid(args, STEP_KEYS("fields"), "a generic event, which has a `payload`", error) ||
        !read_audience(bus, node_get(args, "userIds"), audience, error))
        return false;
    if (!payload)
        return node_fail(args, error, "a generic event needs a `payload`");
    if (!receipt)
        return true;

    g_autoptr(GString) body = g_string_new(NULL);
    jw_string(body, payload);
    bus_notify(bus,
               &(struct new_json_event){node_text(args, "channel", NULL), body->str,
                                        .user_ids = (const char *const *)audience->pdata,
                                        .replay_id = replay_id},
               receipt);
    return true;
}

static void restore_spaces(struct record *values, const struct node *fields)
{
    node_foreach (fields, entry) {
        const struct field *field = object_field(values->object, entry->key->text);
        bool is_free_text =
            field->type == FIELD_TEXT || field->type == FIELD_TEXT_AREA || field->type == FIELD_LONG_TEXT;
        if (is_free_text && node_is(entry->value, NODE_SCALAR) && *entry->value->text)
            record_set_text(values, field, entry->value->text, strlen(entry->value->text));
    }
}

static bool publish_event(struct bus *bus, const struct object *event, const struct node *args,
                          struct bus_receipt *receipt, GError **error)
{
    g_autoptr(Record) values = record_new(event);
    if (!step_forbid(args, STEP_KEYS("payload", "userIds"), "a platform event, which has `fields`", error) ||
        !record_read_node(values, node_get(args, "fields"), !receipt, error))
        return false;
    if (!receipt)
        return true;
    if (node_boolean(args, "verbatim", false))
        restore_spaces(values, node_get(args, "fields"));
    g_autoptr(GError) refusal = NULL;
    return bus_publish_record(bus, values, auth_user_at(bus->auth, 0)->id, receipt, &refusal) ||
           node_fail(args, error, "the org refused the event: %s", refusal->message);
}

/* Only checks if `receipt` is NULL. */
static bool publish(struct bus *bus, const struct node *args, struct bus_receipt *receipt, GError **error)
{
    const struct node *channel = node_get(args, "channel");
    if (!receipt && step_is_template(channel))
        return true;
    const struct topic *topic = step_need_topic(bus, channel, error);
    if (!topic)
        return false;
    if (topic->kind == EVENT_PLATFORM && topic->entity)
        return publish_event(bus, meta_event(bus->meta, topic->entity), args, receipt, error);
    if (topic->kind != EVENT_GENERIC)
        return node_fail(
            channel, error,
            "only platform and generic events can be published; for %s, write a record or use `emit`",
            topic->name);
    if (strlen(node_text(args, "payload", "")) > GENERIC_MAX_BYTES)
        return node_fail(node_get(args, "payload"), error, "a generic event holds at most %d bytes",
                         GENERIC_MAX_BYTES);
    return step_push(bus, args, 0, receipt, error);
}

bool bus_publish_check(struct bus *bus, const struct node *args, GError **error)
{
    return publish(bus, args, NULL, error);
}

bool bus_publish_run(struct bus *bus, const struct node *args, struct bus_receipt *receipt, GError **error)
{
    return publish(bus, args, receipt, error);
}
