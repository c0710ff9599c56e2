#include "sender/source/pubsub_call.h"

#include "sender/url.h"

#define DEFAULT_ENDPOINT "api.pubsub.salesforce.com:7443"

void pubsub_caller_authorise(struct pubsub_caller *caller)
{
    const struct login_session *session = login_session(caller->channel->env.login);
    if (!session)
        return;
    char *metadata[] = {"accesstoken", session->token,  "instanceurl",         session->instance_url,
                        "tenantid",    session->org_id, "sforce-call-options", caller->channel->call_options,
                        NULL};
    g_strfreev(caller->metadata);
    caller->metadata = g_strdupv(metadata);
    caller->session_number = session->number;
}

void pubsub_caller_clear(struct pubsub_caller *caller)
{
    g_clear_pointer(&caller->metadata, g_strfreev);
}

static struct rpc_endpoint endpoint_of(const struct channel *channel)
{
    const struct sender_env *env = channel->env.sender;
    const char *address = channel->settings->pubsub_endpoint;
    if (env->pinned || !address)
        address = env->pubsub_endpoint ? env->pubsub_endpoint : DEFAULT_ENDPOINT;
    bool plain = g_str_has_prefix(address, URL_PLAIN);
    return (struct rpc_endpoint){address + (plain ? strlen(URL_PLAIN) : 0), !plain, env->ca_file};
}

struct rpc_call *pubsub_call_open(const struct pubsub_caller *caller, const char *method,
                                  const ProtobufCMessage *request, const struct rpc_call_callbacks *callbacks,
                                  void *data)
{
    g_autofree char *path = g_strconcat("/eventbus.v1.PubSub/", method, NULL);
    struct rpc_endpoint endpoint = endpoint_of(caller->channel);
    struct rpc_call *call = rpc_call_open(caller->channel->loop, &endpoint, path,
                                          (const char *const *)caller->metadata, callbacks, data);
    pubsub_call_send(call, request);
    return call;
}

struct rpc_call *pubsub_call_unary(const struct pubsub_caller *caller, const char *method,
                                   const ProtobufCMessage *request,
                                   const struct rpc_call_callbacks *callbacks, void *data)
{
    struct rpc_call *call = pubsub_call_open(caller, method, request, callbacks, data);
    rpc_call_half_close(call);
    return call;
}

void pubsub_call_send(struct rpc_call *call, const ProtobufCMessage *request)
{
    g_autofree uint8_t *bytes = g_malloc(protobuf_c_message_get_packed_size(request) + 1);
    rpc_call_send(call, bytes, protobuf_c_message_pack(request, bytes));
}

static const char *status_name(enum rpc_code code)
{
    static const char *const names[] = {
        "OK",        "CANCELLED",      "UNKNOWN",           "INVALID_ARGUMENT",   "DEADLINE_EXCEEDED",
        "NOT_FOUND", "ALREADY_EXISTS", "PERMISSION_DENIED", "RESOURCE_EXHAUSTED", "FAILED_PRECONDITION",
        "ABORTED",   "OUT_OF_RANGE",   "UNIMPLEMENTED",     "INTERNAL",           "UNAVAILABLE",
        "DATA_LOSS", "UNAUTHENTICATED"};
    return names[(size_t)code < G_N_ELEMENTS(names) ? code : RPC_UNKNOWN];
}

struct feed_trouble pubsub_call_trouble(const struct pubsub_caller *caller, const struct rpc_status *status)
{
    const char *code = rpc_status_trailer(status, "error-code");
    struct feed_trouble trouble = {REMEDY_WAIT, ERROR_CONNECTION, code ? code : status_name(status->code),
                                   status->message && *status->message ? status->message
                                                                       : "The org ended the stream"};
    if (status->code == RPC_UNAUTHENTICATED) {
        login_reject(caller->channel->env.login, caller->session_number);
        trouble.remedy = REMEDY_SIGN_IN;
    } else if (code && g_str_has_prefix(code, PUBSUB_ERROR_PREFIX "subscription.fetch.replayid.")) {
        trouble.type = ERROR_REPLAY;
    } else if (code && strcmp(code, PUBSUB_ERROR_PREFIX "service.unavailable") != 0) {
        trouble.type = ERROR_SUBSCRIPTION;
    }
    return trouble;
}
