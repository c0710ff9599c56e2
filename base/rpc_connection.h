/* The inside of the gRPC server: one HTTP/2 connection and its calls. rpc_server.c holds the listeners and
 * what a handler may do with a call. */
#pragma once

#include "base/rpc_server.h"

#include <nghttp2/nghttp2.h>

enum { RPC_PREFIX_BYTES = 5, RPC_CONGESTED_BYTES = 1 << 20 };

struct rpc_server {
    struct loop *loop;
    rpc_handler *handler;
    void *data;
    GPtrArray *server_ports;
    GQueue connections;
    struct distance distance;
};

struct rpc_connection {
    GList link;
    struct rpc_server *server;
    struct conduit *conduit;
    nghttp2_session *session;
    GQueue calls;
    struct timer flush, greeting;
    bool closing;
    enum cut cut; /* how, when closing */
};

/* Counted, since queued sends may outlive the stream. */
struct served_call {
    struct rpc_stream public;
    GList link;
    struct rpc_connection *connection; /* NULL once closed */
    int32_t id;
    GPtrArray *metadata; /* key, value, ... */
    size_t metadata_bytes;
    const struct rpc_stream_callbacks *callbacks;
    void *data;
    bool released; /* the handler has let go of it */
    bool ended;    /* we have ended it on the wire, so its close is no news */
    bool responded, was_congested;
    GString *inbox;
    size_t transit_bytes; /* of the requests that have yet to reach the handler */
    GQueue outbox;        /* GString */
    size_t outbox_bytes, head_sent, chunk_bytes;
    char **trailers; /* key, value, ...: set once they are due after the outbox */
};

void rpc_connection_new(struct rpc_server *server, int fd, const struct tls_authority *tls);
void rpc_connection_free(struct rpc_connection *connection);
void rpc_connection_cut(struct rpc_connection *connection, enum cut how);

/* These act on the wire, and need a call that is neither closed nor ended. They run no callback. */
void served_call_send(struct served_call *call, GString *message);  /* takes `message` */
void served_call_finish(struct served_call *call, char **trailers); /* takes `trailers` */
void served_call_cut(struct served_call *call, enum cut how);

void served_call_unref(void *call);
