/* A gRPC client on the gRPC core, with a connection for each call and no retry or deadline of its own.
 * Messages are bytes. The core starts at the first call, and the process must not fork workers after that. */
#pragma once

#include "base/loop.h"

enum rpc_code {
    RPC_OK = 0,
    RPC_CANCELLED = 1,
    RPC_UNKNOWN = 2,
    RPC_INVALID_ARGUMENT = 3,
    RPC_DEADLINE_EXCEEDED = 4,
    RPC_NOT_FOUND = 5,
    RPC_ALREADY_EXISTS = 6,
    RPC_PERMISSION_DENIED = 7,
    RPC_RESOURCE_EXHAUSTED = 8,
    RPC_FAILED_PRECONDITION = 9,
    RPC_UNIMPLEMENTED = 12,
    RPC_INTERNAL = 13,
    RPC_UNAVAILABLE = 14,
    RPC_UNAUTHENTICATED = 16,
};

struct rpc_call;

struct rpc_endpoint {
    const char *address; /* HOST:PORT */
    bool tls;
    const char *ca_file; /* adds to the system's authorities; may be NULL */
};

/* Valid during the callback. */
struct rpc_status {
    enum rpc_code code;
    /* The server's text. For a failure with no trailers on a virtual loop, a fixed text for the code. */
    const char *message;
    const char *const *trailers; /* key, value, ..., NULL */
};

struct rpc_call_callbacks {
    void (*on_message)(const uint8_t *bytes, size_t length, void *data); /* borrows `bytes` */
    void (*on_end)(const struct rpc_status *status,
                   void *data); /* after the last message; the call is gone */
};

/* `metadata` is key, value, ..., NULL. Borrows `callbacks` and copies the rest. No callback runs before this
 * returns. Every call must have ended or been cancelled before its loop is freed. */
struct rpc_call *rpc_call_open(struct loop *loop, const struct rpc_endpoint *endpoint, const char *path,
                               const char *const *metadata, const struct rpc_call_callbacks *callbacks,
                               void *data);

/* Copies the message. Sends leave in order. */
void rpc_call_send(struct rpc_call *call, const uint8_t *bytes, size_t length);
void rpc_call_half_close(struct rpc_call *call);

/* No callback runs afterwards. On a real loop, sends still waiting are dropped. Takes NULL, and may be called
 * from a callback. */
void rpc_call_cancel(struct rpc_call *call);

/* The value of a trailer, or NULL. */
const char *rpc_status_trailer(const struct rpc_status *status, const char *key);
