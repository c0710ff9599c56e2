#include "sim/api/pubsub/call.h"

#include "sim/api/pubsub/pubsub.h"
#include "sim/auth/auth.h"
#include "wire/record_id.h"

enum { STATUS_UNIMPLEMENTED = 12, STATUS_INTERNAL = 13 };

static const char service_path[] = "/eventbus.v1.PubSub/";

struct pubsub {
    struct api_org *org;
    GQueue calls;
    int64_t clients; /* open streams that have authenticated */
};

static const struct method methods[] = {
    {"Subscribe", &eventbus__v1__fetch_request__descriptor, pubsub_subscribe, POINT_PUBSUB_SUBSCRIBE, true},
    {"ManagedSubscribe", &eventbus__v1__managed_fetch_request__descriptor, pubsub_managed_subscribe,
     POINT_PUBSUB_SUBSCRIBE, true},
    {"GetTopic", &eventbus__v1__topic_request__descriptor, pubsub_get_topic, POINT_PUBSUB_GET_TOPIC},
    {"GetSchema", &eventbus__v1__schema_request__descriptor, pubsub_get_schema, POINT_PUBSUB_GET_SCHEMA},
    {"Publish", &eventbus__v1__publish_request__descriptor, pubsub_publish, POINT_PUBSUB_PUBLISH},
    {"PublishStream", &eventbus__v1__publish_request__descriptor, pubsub_publish, POINT_PUBSUB_PUBLISH, true},
};

static void free_message(ProtobufCMessage *message)
{
    protobuf_c_message_free_unpacked(message, NULL);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ProtobufCMessage, free_message)

static void release(struct pubsub_rpc *call, const char *reason)
{
    struct pubsub *pubsub = call->pubsub;
    if (call->subscription)
        subscription_close(call->subscription, reason);
    timer_stop(&call->idle);
    timer_stop(&call->commit_deadline);
    pubsub->clients -= call->counted;
    g_queue_unlink(&pubsub->calls, &call->link);
    if (call->offered)
        g_string_free(call->offered, true);
    g_free(call->topic);
    g_free(call);
}

void call_send(struct pubsub_rpc *call, GString *start, const ProtobufCMessage *response)
{
    size_t length = start->len;
    g_string_set_size(start, length + protobuf_c_message_get_packed_size(response));
    protobuf_c_message_pack(response, (uint8_t *)start->str + length);
    rpc_gate_send(call->gate, start);
}

void call_reply(struct pubsub_rpc *call, const ProtobufCMessage *response)
{
    call_send(call, g_string_new(NULL), response);
    if (!call->method->streams)
        call_finish(call, 0, NULL, NULL);
}

void call_finish(struct pubsub_rpc *call, int status, const char *message, const char *reason)
{
    rpc_gate_finish(call->gate, status, message);
    release(call, reason);
}

void call_fail(struct pubsub_rpc *call, const GError *error)
{
    rpc_gate_fail(call->gate, error, call->offered && !call->subscription ? call->offered->str : NULL);
    release(call, sf_row_of(error)->name);
}

void call_cut(struct pubsub_rpc *call, enum cut how, const char *reason)
{
    rpc_gate_cut(call->gate, how);
    release(call, reason);
}

bool call_refuse(const struct pubsub_rpc *call, enum bus_refusal refusal, const char *topic, GError **error)
{
    static const enum sf_code codes[] = {[BUS_FORBIDDEN] = SF_GRPC_CANNOT_SUBSCRIBE,
                                         [BUS_INVALID_REPLAY_ID] = SF_GRPC_REPLAY_CORRUPTED,
                                         [BUS_OVER_ALLOCATION] = SF_GRPC_DELIVERY_LIMIT_EXCEEDED,
                                         [BUS_MOVED] = SF_GRPC_UNAVAILABLE,
                                         [BUS_MANAGED_STOPPED] = SF_GRPC_MANAGED_STOPPED,
                                         [BUS_MANAGED_DELETED] = SF_GRPC_MANAGED_DELETED,
                                         [BUS_MANAGED_ACTIVE] = SF_GRPC_MANAGED_ACTIVE};
    if (codes[refusal])
        return sf_refuse(error, codes[refusal]);
    if (refusal == BUS_UNKNOWN_CHANNEL || refusal == BUS_NOT_SELECTED)
        return sf_fail(
            error, SF_GRPC_TOPIC_NOT_FOUND,
            "The topic information for org " TENANT_PREFIX
            "%s and topic %.255s not found. Ensure the topic name is correct and that the topic exists.",
            call->org->env.org_id, topic);
    return sf_fail(error, SF_GRPC_TOPIC_PERMISSION,
                   "An error occurred while getting the metadata for org " TENANT_PREFIX
                   "%s and topic %.255s. Ensure the credentials and topic name are correct.",
                   call->org->env.org_id, topic);
}

bool call_find_topic(const struct pubsub_rpc *call, const char *topic, struct topic_summary *summary,
                     GError **error)
{
    enum bus_refusal refusal = bus_summarize(call->org->bus, topic, call->user, summary);
    if (!*topic)
        return sf_refuse(error, SF_GRPC_TOPIC_EMPTY);
    if (summary->kind == EVENT_PUSH_TOPIC || summary->kind == EVENT_GENERIC)
        refusal = BUS_MALFORMED_CHANNEL;
    return !refusal || call_refuse(call, refusal, topic, error);
}

bool call_refresh_auth(struct pubsub_rpc *call, const char *token, GError **error)
{
    return !*token || auth_check_token(call->org->auth, token) == call->user ||
           sf_refuse(error, SF_GRPC_AUTH_REFRESH_INVALID);
}

static bool is_this_tenant(const struct api_org *org, const char *tenant)
{
    const char *slash = strrchr(tenant, '/');
    char id[RECORD_ID_SIZE];
    return record_id_parse(id, slash ? slash + 1 : tenant) && g_str_equal(id, org->env.org_id);
}

/* Assumption: a value that is no URL is refused like another org's. Any host passes, since the org answers to
 * every name that reaches it. */
static bool is_instance_url(const char *url)
{
    g_autoptr(GUri) uri = g_uri_parse(url, G_URI_FLAGS_NONE, NULL);
    return uri && g_str_has_prefix(g_uri_get_scheme(uri), "http") && g_uri_get_host(uri) &&
           *g_uri_get_host(uri);
}

/* Only the first request is checked: a stream outlives its token. */
static bool authenticate(struct pubsub_rpc *call, GError **error)
{
    static const char *const keys[] = {"accesstoken", "instanceurl", "tenantid"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const char *value = rpc_stream_metadata(call->stream, keys[i]);
        if (!value || !*value)
            return sf_fail(error, SF_GRPC_AUTH_HEADERS_INVALID,
                           "The auth headers value for key %s is invalid. Provide valid auth headers. The "
                           "auth headers can't be blank.",
                           keys[i]);
    }
    struct api_org *org = call->org;
    call->user = auth_check_token(org->auth, rpc_stream_metadata(call->stream, "accesstoken"));
    if (!call->user || !call->user->api_enabled ||
        !is_this_tenant(org, rpc_stream_metadata(call->stream, "tenantid")) ||
        !is_instance_url(rpc_stream_metadata(call->stream, "instanceurl")))
        return sf_refuse(error, SF_GRPC_AUTH_ERROR);
    if (call->method->streams && call->pubsub->clients >= org->env.limits->pubsub_clients)
        return sf_refuse(error, SF_GRPC_CLIENT_LIMIT_EXCEEDED);
    call->counted = call->method->streams;
    call->pubsub->clients += call->counted;
    return true;
}

static const char *text_field(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
{
    return field && field->type == PROTOBUF_C_TYPE_STRING
               ? G_STRUCT_MEMBER(const char *, message, field->offset)
               : NULL;
}

/* Protocol buffers require it, but protobuf-c does not check. */
static bool has_valid_texts(const ProtobufCMessage *message)
{
    for (unsigned i = 0; i < message->descriptor->n_fields; i++) {
        const char *text = text_field(message, &message->descriptor->fields[i]);
        if (text && !g_utf8_validate(text, -1, NULL))
            return false;
    }
    return true;
}

/* NULL if the bytes are not the method's request. */
static ProtobufCMessage *unpack(const struct pubsub_rpc *call, const uint8_t *bytes, size_t length)
{
    g_autoptr(ProtobufCMessage) request =
        protobuf_c_message_unpack(call->method->request, NULL, length, bytes);
    return request && has_valid_texts(request) ? g_steal_pointer(&request) : NULL;
}

static void on_message(const uint8_t *bytes, size_t length, void *data)
{
    struct pubsub_rpc *call = data;
    g_autoptr(ProtobufCMessage) request = unpack(call, bytes, length);
    g_autoptr(GError) error = NULL;
    if (!request)
        call_finish(call, STATUS_INTERNAL, "Invalid protobuf byte sequence", "malformed request");
    else if ((!call->user && !authenticate(call, &error)) || !call->method->handle(call, request, &error))
        call_fail(call, error);
}

static const Eventbus__V1__CommitReplayRequest *commit_in(const ProtobufCMessage *request)
{
    if (!request || request->descriptor != &eventbus__v1__managed_fetch_request__descriptor)
        return NULL;
    return ((const Eventbus__V1__ManagedFetchRequest *)request)->commit_replay_id_request;
}

static void describe_text(json_t *fields, const char *key, const ProtobufCMessage *request, const char *name)
{
    const char *text =
        text_field(request, protobuf_c_message_descriptor_get_field_by_name(request->descriptor, name));
    if (text && *text)
        json_object_set_new(fields, key, json_string(text));
}

static void describe_request(const struct pubsub_rpc *call, const ProtobufCMessage *request, json_t *fields)
{
    json_object_set_new(fields, "rpc", json_string(call->method->name));
    if (call->topic)
        json_object_set_new(fields, "topic", json_string(call->topic));
    describe_text(fields, "topic", request, "topic_name");
    describe_text(fields, "schemaId", request, "schema_id");
    describe_text(fields, "managed", request, "developer_name");
}

static enum fault_point point_of(const uint8_t *bytes, size_t length, json_t *fields, void *data)
{
    const struct pubsub_rpc *call = data;
    bool may_commit = call->subscription && call->method->handle == pubsub_managed_subscribe;
    g_autoptr(ProtobufCMessage) request = fields || may_commit ? unpack(call, bytes, length) : NULL;
    if (fields && request)
        describe_request(call, request, fields);
    if (!call->subscription)
        return call->method->point;
    return commit_in(request) ? POINT_PUBSUB_COMMIT : POINT_PUBSUB_FETCH;
}

/* A commit fails inside its stream, and any demand that came with it still counts. */
static bool on_fault(const GError *error, const uint8_t *bytes, size_t length, void *data)
{
    struct pubsub_rpc *call = data;
    g_autoptr(ProtobufCMessage) request = call->subscription ? unpack(call, bytes, length) : NULL;
    if (!commit_in(request))
        return false;
    subscribe_fail_commit(call, (const Eventbus__V1__ManagedFetchRequest *)request, error->message);
    return true;
}

/* The demand that is left goes unserved. */
static void on_half_close(void *data)
{
    struct pubsub_rpc *call = data;
    if (call->method->streams)
        call_finish(call, 0, NULL, "closed");
    else
        call_finish(call, STATUS_INTERNAL, "Half-closed without a request", NULL);
}

static void on_ready(void *data)
{
    const struct pubsub_rpc *call = data;
    if (call->subscription)
        subscribe_pump(data);
}

static void on_gone(void *data)
{
    release(data, "disconnected");
}

static const struct method *find_method(const char *path)
{
    for (size_t i = 0; g_str_has_prefix(path, service_path) && i < G_N_ELEMENTS(methods); i++)
        if (g_str_equal(path + strlen(service_path), methods[i].name))
            return &methods[i];
    return NULL;
}

void pubsub_serve(struct pubsub *pubsub, struct rpc_stream *stream)
{
    static const struct rpc_gate_callbacks callbacks = {.point_of = point_of,
                                                        .on_message = on_message,
                                                        .on_half_close = on_half_close,
                                                        .on_ready = on_ready,
                                                        .on_gone = on_gone,
                                                        .on_fault = on_fault};
    const struct method *method = find_method(stream->path);
    if (!method) {
        rpc_stream_finish(stream, STATUS_UNIMPLEMENTED, "Method not found", NULL);
        return;
    }
    struct pubsub_rpc *call = g_new(struct pubsub_rpc, 1);
    *call = (struct pubsub_rpc){pubsub, pubsub->org, method, stream, .link.data = call};
    g_queue_push_tail_link(&pubsub->calls, &call->link);
    call->gate = rpc_gate_new(pubsub->org->faults, stream, &callbacks, call);
}

struct pubsub *pubsub_new(struct api_org *org)
{
    struct pubsub *pubsub = g_new(struct pubsub, 1);
    *pubsub = (struct pubsub){org};
    return pubsub;
}

void pubsub_free(struct pubsub *pubsub)
{
    while (pubsub && pubsub->calls.head)
        call_cut(pubsub->calls.head->data, CUT_RST_STREAM, "org replaced");
    g_free(pubsub);
}
