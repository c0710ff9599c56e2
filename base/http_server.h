/* An HTTP/1.1 server, plain or over TLS. The handler gets each request whole. */
#pragma once

#include "base/delay_line.h"
#include "base/listener.h"
#include "base/tls.h"

enum {
    HTTP_MAX_BODY_BYTES = 64 << 20, /* the default; past it the server answers 413 */
    HTTP_MAX_CONNECTIONS = 8192,
    HTTP_IDLE_SECONDS = 120, /* for a connection that sends or reads nothing, unless its request is held */
};

struct http_server;

/* One request. It is the handler's until http_exchange_reply or http_exchange_cut is called, or `on_gone`
 * is; after that it must not be touched. The handler may return first, to answer later or never. */
struct http_exchange {
    const char *method;
    const char *path;   /* decoded, without the query */
    const char *target; /* as it was sent, with the query */
    const char *body;   /* never NULL; a NUL follows it */
    size_t body_length;
    bool tls;
    int port; /* of the listener it came to */
};

typedef void http_handler(struct http_exchange *exchange, void *data);

struct http_server *http_server_new(struct loop *loop, http_handler *handler, void *data);
void http_server_free(struct http_server *server); /* calls `on_gone` for what is still held */

/* Adds a listener, and returns its port or 0. `tls` is borrowed; NULL is plain HTTP. */
int http_server_listen(struct http_server *server, const char *address, int port,
                       const struct tls_authority *tls, GError **error);
void http_server_limit_body(struct http_server *server, size_t max_bytes);

/* Keeps large bodies in temporary files (base/large_text.h). If one fails, the server answers 507. */
void http_server_spool_bodies(struct http_server *server);

/* Delays requests, answers and the news that a client has left. The lines must outlive the server. */
void http_server_set_distance(struct http_server *server, struct distance distance);

/* Closes or reopens every listener. Closing also drops idle connections, but leaves held requests. */
void http_server_refuse(struct http_server *server, bool refuse);

/* NULL when absent. Header names ignore case. Borrowed from the exchange. */
const char *http_exchange_header(const struct http_exchange *exchange, const char *name);

/* Takes `body`, such as the inflated form of what came. */
void http_exchange_replace_body(struct http_exchange *exchange, GString *body);

const char *http_exchange_parameter(const struct http_exchange *exchange, const char *name);
const char *http_exchange_cookie(const struct http_exchange *exchange, const char *name);
void http_exchange_each_header(const struct http_exchange *exchange,
                               void (*visit)(const char *name, const char *value, void *data), void *data);

/* `on_gone` is called if the client leaves, or the server stops, before the answer. It replaces an
 * earlier one, and may be NULL. */
void http_exchange_on_gone(struct http_exchange *exchange, loop_callback *on_gone, void *data);

/* Copies both. A value with a line break is left out. */
void http_exchange_add_header(struct http_exchange *exchange, const char *name, const char *value);

/* Makes the reply leave in writes of at most this many bytes. */
void http_exchange_set_chunk(struct http_exchange *exchange, size_t bytes);

/* Takes `body`. Both it and `content_type` may be NULL. */
void http_exchange_reply(struct http_exchange *exchange, unsigned status, const char *content_type,
                         GString *body);
void http_exchange_cut(struct http_exchange *exchange, enum cut how);
