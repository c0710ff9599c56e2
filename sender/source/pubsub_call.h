/* What every Pub/Sub call of a channel has in common: where it goes, who it is, and what its failure means.
 */
#pragma once

#include "base/rpc_client.h"
#include "sender/source/feed.h"
#include "wire/pubsub.pb-c.h"

#define PUBSUB_ERROR_PREFIX "sfdc.platform.eventbus.grpc."

/* How long the org may take over an answer, the connection included. Running out of it is always a failure.
 */
enum { PUBSUB_ANSWER_MS = 30000 };

struct pubsub_caller {
    struct channel *channel;
    char **metadata;
    unsigned session_number;
};

/* Takes the login's current session, if it has one, for the calls from now on. */
void pubsub_caller_authorise(struct pubsub_caller *caller);
void pubsub_caller_clear(struct pubsub_caller *caller);

/* Opens `method` and sends its first request. */
struct rpc_call *pubsub_call_open(const struct pubsub_caller *caller, const char *method,
                                  const ProtobufCMessage *request, const struct rpc_call_callbacks *callbacks,
                                  void *data);
/* The same for a method with one request, which a server answers only once the client has finished. */
struct rpc_call *pubsub_call_unary(const struct pubsub_caller *caller, const char *method,
                                   const ProtobufCMessage *request,
                                   const struct rpc_call_callbacks *callbacks, void *data);
void pubsub_call_send(struct rpc_call *call, const ProtobufCMessage *request);

/* What to do about a call that ended. Rejects the session if the org did. Borrows from `status`. */
struct feed_trouble pubsub_call_trouble(const struct pubsub_caller *caller, const struct rpc_status *status);
