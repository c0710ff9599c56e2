/* Takes one gRPC call past the faults. It stands in for the stream: it journals each request, keeps requests
 * in order behind a delay, and ends calls with the Pub/Sub API's trailers. */
#pragma once

#include "base/rpc_server.h"
#include "sim/faults/faults.h"

struct rpc_gate;

/* A gate ends for its owner in exactly one way: the owner calls rpc_gate_finish(), rpc_gate_fail() or
 * rpc_gate_cut(), or the gate calls `on_gone`. No callback runs inside a function of this header. */
struct rpc_gate_callbacks {
    /* The point of a request. `fields` is NULL unless some fault has a `when`: then add what it may match on,
     * such as `topic`. */
    enum fault_point (*point_of)(const uint8_t *bytes, size_t length, json_t *fields, void *data);
    void (*on_message)(const uint8_t *bytes, size_t length, void *data);

    /* The rest may be NULL. */
    loop_callback *on_half_close;
    loop_callback *on_ready; /* rpc_gate_ready() has become true again */
    loop_callback *on_gone;  /* the client left, or a fault or the org ended the call */

    /* Offered an `error` fault in place of the request. True if it was answered inside the stream, as a
     * failed commit is; otherwise the error ends the call. */
    bool (*on_fault)(const GError *error, const uint8_t *bytes, size_t length, void *data);
};

/* Borrows `callbacks`. Use `stream` afterwards for its metadata only. */
struct rpc_gate *rpc_gate_new(struct faults *faults, struct rpc_stream *stream,
                              const struct rpc_gate_callbacks *callbacks, void *data);

const char *rpc_gate_id(const struct rpc_gate *gate);     /* the call's `rpc_id` */
const char *rpc_gate_client(const struct rpc_gate *gate); /* from sforce-call-options, or NULL */

/* Says that a subscription to `topic` is now open, so that faults at pubsub.stream strike it. */
void rpc_gate_opened(struct rpc_gate *gate, const char *topic);

/* False while the stream is congested, or a fault delays, silences or is ending it. Ask before taking events
 * for a response: what is sent anyway waits out a delay, and is otherwise dropped. */
bool rpc_gate_ready(const struct rpc_gate *gate);

void rpc_gate_send(struct rpc_gate *gate, GString *message); /* takes `message` */

/* Ends the call with a bare status; `message` may be NULL. Any status but 0 is journalled as a refusal. */
void rpc_gate_finish(struct rpc_gate *gate, int status, const char *message);

/* Ends it with a Salesforce error and journals that. `replay_id` is the one that was offered, or NULL. */
void rpc_gate_fail(struct rpc_gate *gate, const GError *error, const char *replay_id);

void rpc_gate_cut(struct rpc_gate *gate, enum cut how);
