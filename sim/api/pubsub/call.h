/* One Pub/Sub call, for the files that implement the methods. Requests reach a method authenticated, unpacked
 * and past the faults. Each function that ends a call frees it. */
#pragma once

#include "sim/api/api_org.h"
#include "sim/bus/subscription.h"
#include "sim/faults/rpc_gate.h"
#include "wire/pubsub.pb-c.h"

#define TENANT_PREFIX "core/prod/"

struct pubsub_rpc {
    struct pubsub *pubsub;
    struct api_org *org;
    const struct method *method;
    struct rpc_stream *stream; /* for its metadata only */
    struct rpc_gate *gate;
    const struct auth_user *user; /* NULL until the first request */
    bool counted;                 /* against the limit on concurrent clients */
    GList link;

    /* Of a stream, from its first request on. */
    char *topic;
    struct timer
        idle; /* until a keep-alive or the end of the fetch window; or the end of an idle PublishStream */

    /* Of Subscribe and ManagedSubscribe. */
    struct subscription *subscription;
    GString *offered; /* the replay ID that the client wants to start after, for the journal; or NULL */
    int32_t demand;
    int64_t latest_replay_id; /* in the last response; 0 before the first */
    size_t response_bytes;    /* of the last response: a good guess at the next */
    struct timer commit_deadline;
};

/* On failure the error ends the call. A handler that succeeds may have ended it too. */
typedef bool method_handler(struct pubsub_rpc *call, const void *request, GError **error);

struct method {
    const char *name;
    const ProtobufCMessageDescriptor *request;
    method_handler *handle;
    enum fault_point point; /* of its first request */
    bool streams;
};

method_handler pubsub_get_topic, pubsub_get_schema, pubsub_publish, pubsub_subscribe,
    pubsub_managed_subscribe;

/* Sends `start`, which it takes, with `response` packed after it. */
void call_send(struct pubsub_rpc *call, GString *start, const ProtobufCMessage *response);

/* Sends the response, and ends a call that is not a stream. */
void call_reply(struct pubsub_rpc *call, const ProtobufCMessage *response);

/* `reason` is the journal's, if a subscription ends with it. */
void call_finish(struct pubsub_rpc *call, int status, const char *message, const char *reason);
void call_fail(struct pubsub_rpc *call, const GError *error);
void call_cut(struct pubsub_rpc *call, enum cut how, const char *reason);

/* Sets `error` to the Pub/Sub API's words for `refusal`, and returns false. */
bool call_refuse(const struct pubsub_rpc *call, enum bus_refusal refusal, const char *topic, GError **error);

/* Looks a topic up as GetTopic does. Only platform and change events have topics here. */
bool call_find_topic(const struct pubsub_rpc *call, const char *topic, struct topic_summary *summary,
                     GError **error);

/* Checks an `auth_refresh`, unless it is empty. */
bool call_refresh_auth(struct pubsub_rpc *call, const char *token, GError **error);

/* In subscribe.c. Sends what is due, as far as the demand goes; `data` is a struct pubsub_rpc, and may end.
 */
void subscribe_pump(void *data);

/* In subscribe.c. Answers a commit with a failure that a fault chose. */
void subscribe_fail_commit(struct pubsub_rpc *call, const Eventbus__V1__ManagedFetchRequest *request,
                           const char *problem);
