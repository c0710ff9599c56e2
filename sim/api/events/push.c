/* A generic channel's `push` resource: publishing to it, and asking who listens. */
#include "base/jw.h"
#include "sim/api/cometd/cometd.h"
#include "sim/api/events/events.h"
#include "sim/auth/auth.h"
#include "sim/bus/bus.h"
#include "sim/records/records.h"
#include "sim/streaming/streaming.h"

enum { FANOUT_BROADCAST = -1 };

static struct record *find_channel(const struct api_request *request, unsigned access, GError **error)
{
    g_autoptr(Record) found = records_get(request->org->records, request->args[0]);
    if (!found || !g_str_equal(found->object->name, STREAMING_CHANNEL))
        sf_refuse(error, SF_NOT_FOUND);
    else if (!auth_can(request->user, record_text(found, "Name"), access))
        sf_refuse(error, SF_INSUFFICIENT_ACCESS);
    else
        return g_steal_pointer(&found);
    return NULL;
}

/* The IDs of the users who are subscribed, each once. */
static GPtrArray *online_users(const struct api_org *org, const char *channel)
{
    g_autoptr(GPtrArray) subscribers = cometd_subscribers(org->cometd, channel);
    GPtrArray *ids = g_ptr_array_new();
    for (guint i = 0; i < subscribers->len; i++) {
        struct auth_user *user = subscribers->pdata[i];
        if (!g_ptr_array_find(ids, user->id, NULL))
            g_ptr_array_add(ids, user->id);
    }
    return ids;
}

static bool get_listeners(struct api_request *request, struct api_response *response, GError **error)
{
    g_autoptr(Record) channel = find_channel(request, AUTH_READ, error);
    if (!channel)
        return false;
    g_autoptr(GPtrArray) online = online_users(request->org, record_text(channel, "Name"));
    GString *out = response->body;
    jw_object(out);
    jw_put_array(out, "OnlineUserIds");
    for (guint i = 0; i < online->len; i++)
        jw_string(out, online->pdata[i]);
    jw_array_end(out);
    jw_put_string(out, "ChannelName", record_text(channel, "Name"));
    jw_object_end(out);
    return true;
}

/* Assumption: the codes and texts of these refusals. */
static bool check_event(const json_t *event, GError **error)
{
    const json_t *payload = json_object_get(event, "payload");
    const json_t *users = json_object_get(event, "userIds");
    bool is_for_all = !users || json_is_null(users);
    if (!json_is_string(payload) || !(is_for_all || json_is_array(users)))
        return sf_fail(error, SF_JSON_PARSER_ERROR,
                       "Each push event needs a payload string and a userIds array");
    if (json_string_length(payload) > GENERIC_MAX_BYTES)
        return sf_fail(error, SF_STRING_TOO_LONG, "payload: data value too large (max length=%d)",
                       GENERIC_MAX_BYTES);
    for (size_t i = 0; i < json_array_size(users); i++) {
        const char *text = json_string_value(json_array_get(users, i));
        char id[RECORD_ID_SIZE];
        if (!text || !record_id_parse(id, text))
            return sf_fail(error, SF_MALFORMED_ID, "malformed id %s", text ? text : "in userIds");
    }
    return true;
}

static void push_event(struct api_org *org, const char *channel, const json_t *event, GPtrArray *online,
                       GString *out)
{
    const json_t *users = json_object_get(event, "userIds");
    size_t count = json_array_size(users);
    g_auto(GStrv) ids = g_new0(char *, count + 1);
    int64_t fanout = count == 0 && online->len > 0 ? FANOUT_BROADCAST : 0;
    jw_object(out);
    jw_put_object(out, "userOnlineStatus");
    for (size_t i = 0; i < count; i++) {
        const char *given = json_string_value(json_array_get(users, i));
        ids[i] = g_malloc(RECORD_ID_SIZE);
        record_id_parse(ids[i], given);
        bool is_online = g_ptr_array_find_with_equal_func(online, ids[i], g_str_equal, NULL);
        jw_put_boolean(out, given, is_online);
        fanout += is_online;
    }
    jw_object_end(out);
    jw_put_integer(out, "fanoutCount", fanout);
    jw_object_end(out);

    g_autofree char *payload = jw_dump(json_object_get(event, "payload"));
    bus_notify(org->bus,
               &(struct new_json_event){channel, payload, .user_ids = count ? (const char **)ids : NULL},
               NULL);
}

static bool push(struct api_request *request, struct api_response *response, GError **error)
{
    g_autoptr(Record) channel = find_channel(request, AUTH_CREATE, error);
    g_autoptr(json_t) body = channel ? api_json_body(request, error) : NULL;
    if (!body)
        return false;
    const json_t *events = json_object_get(body, "pushEvents");
    if (!json_is_array(events))
        return sf_fail(error, SF_JSON_PARSER_ERROR, "The request needs a pushEvents array");
    for (size_t i = 0; i < json_array_size(events); i++) {
        if (!check_event(json_array_get(events, i), error))
            return false;
    }
    struct api_org *org = request->org;
    const char *name = record_text(channel, "Name");
    g_autoptr(GPtrArray) online = online_users(org, name);
    jw_array(response->body);
    bus_begin(org->bus);
    for (size_t i = 0; i < json_array_size(events); i++)
        push_event(org, name, json_array_get(events, i), online, response->body);
    bus_end(org->bus);
    jw_array_end(response->body);
    return true;
}

/* A push cannot be rolled back, so it cannot be part of a composite request. */
const struct route push_routes[] = {
    {"POST", "$V/sobjects/" STREAMING_CHANNEL "/*/push", POINT_REST_PUBLISH, push, ROUTE_NO_NESTING},
    {"GET", "$V/sobjects/" STREAMING_CHANNEL "/*/push", POINT_REST_READ, get_listeners},
    {0},
};
