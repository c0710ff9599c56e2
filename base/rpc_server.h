/* A gRPC server on nghttp2, plain or over TLS. Messages are bytes: it knows no protobuf. */
#pragma once

#include "base/delay_line.h"
#include "base/listener.h"
#include "base/tls.h"

enum {
    RPC_MAX_MESSAGE_BYTES = 4 << 20, /* a larger request ends its call with status 14 and no trailers */
    RPC_MAX_STREAMS = 1000,          /* on one connection */
    RPC_MAX_CONNECTIONS = 8192,
};

struct rpc_server;

/* One call. It is the handler's until rpc_stream_finish or rpc_stream_cut is called, or `on_gone` is; after
 * that it must not be touched, and no callback runs. */
struct rpc_stream {
    struct rpc_server *server;
    const char *path; /* such as "/eventbus.v1.PubSub/Subscribe" */
};

/* Any of them may be NULL. */
struct rpc_stream_callbacks {
    void (*on_message)(const uint8_t *bytes, size_t length, void *data); /* borrows `bytes` */
    loop_callback *on_half_close;
    loop_callback *on_drained; /* the stream is no longer congested */
    loop_callback *on_gone;    /* cancelled, disconnected, or cut with its connection or server */
};

/* Called once a call's metadata has arrived. */
typedef void rpc_handler(struct rpc_stream *stream, void *data);

struct rpc_server *rpc_server_new(struct loop *loop, rpc_handler *handler, void *data);
void rpc_server_free(struct rpc_server *server); /* calls `on_gone` for what is still open */

/* As their namesakes in http_server.h. */
int rpc_server_listen(struct rpc_server *server, const char *address, int port,
                      const struct tls_authority *tls, GError **error);
void rpc_server_set_distance(struct rpc_server *server, struct distance distance);
void rpc_server_refuse(struct rpc_server *server, bool refuse);

/* Borrows `callbacks`, and replaces earlier ones. */
void rpc_stream_listen(struct rpc_stream *stream, const struct rpc_stream_callbacks *callbacks, void *data);

/* `key` is lower case. NULL when absent. Borrowed from the stream. */
const char *rpc_stream_metadata(const struct rpc_stream *stream, const char *key);

/* Takes `message`. */
void rpc_stream_send(struct rpc_stream *stream, GString *message);

/* Whether the client has left so much unread that the handler should wait for `on_drained`. Never on a
 * virtual loop. */
bool rpc_stream_congested(const struct rpc_stream *stream);

/* Makes later messages leave in DATA frames of at most this many bytes. */
void rpc_stream_set_chunk(struct rpc_stream *stream, size_t bytes);

/* Ends the call after the messages already sent. `trailers` is key, value, ..., NULL; it and `message` may be
 * NULL, and are copied. */
void rpc_stream_finish(struct rpc_stream *stream, int status, const char *message,
                       const char *const *trailers);

/* Ends it with no status. All but CUT_RST_STREAM take the connection's other calls along. */
void rpc_stream_cut(struct rpc_stream *stream, enum cut how);
