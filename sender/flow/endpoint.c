#include "sender/flow/endpoint.h"

#include "base/http_server.h"
#include "base/text.h"
#include "sender/flow/run.h"
#include "sender/receiver/receiver.h"
#include "wire/entry.h"

#include <gnutls/gnutls.h>

struct endpoint {
    struct flow *flow;
    struct http_server *server;
    struct endpoint_options options;
    char *path; /* the one in `options` */
    GQueue callers;
    bool draining;
};

struct caller {
    GList link;
    struct endpoint *endpoint;
    struct http_exchange *exchange; /* NULL once the caller has left; the message goes on */
};

static char *full_path(const char *path)
{
    path += strspn(path, "/");
    return g_strconcat(g_str_has_prefix(path, "http/") ? "/" : "/http/", path, NULL);
}

static void refuse(struct http_exchange *exchange, unsigned status, const char *code, const char *text)
{
    GString *out = g_string_new(NULL);
    jw_object(out);
    jw_put_string(out, "code", code);
    jw_put_string(out, "error", text);
    jw_object_end(out);
    http_exchange_reply(exchange, status, "application/json", out);
}

static void answer(struct http_exchange *exchange, const struct flow_outcome *outcome)
{
    http_exchange_add_header(exchange, "SAP_MessageProcessingLogID", outcome->message_id);
    if (outcome->completed)
        http_exchange_reply(exchange, 200, outcome->content_type,
                            g_string_new_len(outcome->body, (gssize)outcome->body_size));
    else
        refuse(exchange, g_str_equal(outcome->code, RECEIVER_BAD_UPLOAD) ? 400 : 500, outcome->code,
               outcome->error);
}

static void on_done(const struct flow_outcome *outcome, void *user)
{
    g_autofree struct caller *caller = user;
    g_queue_unlink(&caller->endpoint->callers, &caller->link);
    if (caller->exchange)
        answer(caller->exchange, outcome);
}

static void on_gone(void *data)
{
    ((struct caller *)data)->exchange = NULL;
}

static void start_message(struct endpoint *endpoint, struct http_exchange *exchange)
{
    const char *type = http_exchange_header(exchange, "Content-Type");
    struct flow_message message = {
        .channel = endpoint->options.channel,
        .content_type = type ? type : "application/octet-stream",
        .body = exchange->body,
        .body_size = exchange->body_length,
        .headers = (const char *const[]){"CamelHttpMethod", "POST", "CamelHttpUri", exchange->path, NULL},
        .redelivered = true, /* a caller who gets no answer knows that it must try again */
    };
    struct caller *caller = g_new(struct caller, 1);
    *caller = (struct caller){.link = {caller}, .endpoint = endpoint, .exchange = exchange};
    g_queue_push_tail_link(&endpoint->callers, &caller->link);
    http_exchange_on_gone(exchange, on_gone, caller);

    /* A redelivered message is not written yet, so accepting it cannot fail. */
    struct flow_run *run = flow_accept(endpoint->flow, &message, caller, NULL);
    GString *out = run_journal(run, ENTRY_RECEIVED);
    jw_put_string(out, "channel", message.channel);
    content_journal(&run->content, out);
    char digest[TEXT_DIGEST_SIZE];
    jw_put_string(out, "digest", text_digest(message.body, message.body_size, digest));
    run_journal_end(run);
    flow_start(run, on_done);
}

static bool holds_role(const struct endpoint_options *options, const char *authorization)
{
    g_autofree char *pair = g_strconcat(options->user, ":", options->password, NULL);
    g_autofree char *expected = g_base64_encode((const guchar *)pair, strlen(pair));
    size_t scheme = strlen("Basic ");
    return g_ascii_strncasecmp(authorization, "Basic ", scheme) == 0 &&
           strlen(authorization + scheme) == strlen(expected) &&
           gnutls_memcmp(authorization + scheme, expected, strlen(expected)) == 0;
}

static void serve(struct http_exchange *exchange, void *data)
{
    struct endpoint *endpoint = data;
    const struct endpoint_options *options = &endpoint->options;
    const char *authorization = http_exchange_header(exchange, "Authorization");
    if (!g_str_equal(exchange->path, options->path)) {
        refuse(exchange, 404, "NOT_FOUND", "No flow has this address");
    } else if (options->user && !authorization) {
        http_exchange_add_header(exchange, "WWW-Authenticate", "Basic realm=\"orgsim\"");
        refuse(exchange, 401, "UNAUTHORIZED", "Sign in with the flow's credential");
    } else if (options->user && !holds_role(options, authorization)) {
        refuse(exchange, 403, "FORBIDDEN", "The caller does not have the role that this flow needs");
    } else if (http_exchange_header(exchange, "Origin")) {
        refuse(exchange, 403, "FORBIDDEN", "A web page may not start a flow");
    } else if (!g_str_equal(exchange->method, "POST")) {
        http_exchange_add_header(exchange, "Allow", "POST");
        refuse(exchange, 405, "METHOD_NOT_ALLOWED", "A flow is started by a POST");
    } else if (endpoint->draining) {
        refuse(exchange, 503, "STOPPING", "The flow is stopping, and takes no new message");
    } else {
        start_message(endpoint, exchange);
    }
}

struct endpoint *endpoint_new(struct flow *flow, struct loop *loop, const struct endpoint_options *options,
                              GError **error)
{
    struct endpoint *endpoint = g_new0(struct endpoint, 1);
    endpoint->flow = flow;
    endpoint->path = full_path(options->path);
    endpoint->server = http_server_new(loop, serve, endpoint);
    http_server_limit_body(endpoint->server, ENDPOINT_MAX_BODY_BYTES);
    http_server_spool_bodies(endpoint->server);
    endpoint->options = *options;
    endpoint->options.path = endpoint->path;
    endpoint->options.port =
        http_server_listen(endpoint->server, ENDPOINT_ADDRESS, options->port, options->certificate, error);
    if (endpoint->options.port)
        return endpoint;
    endpoint_free(endpoint);
    return NULL;
}

void endpoint_free(struct endpoint *endpoint)
{
    if (!endpoint)
        return;
    http_server_free(endpoint->server);
    while (endpoint->callers.head) {
        struct caller *caller = g_queue_pop_head_link(&endpoint->callers)->data;
        flow_abandon(endpoint->flow, caller);
        g_free(caller);
    }
    g_free(endpoint->path);
    g_free(endpoint);
}

const struct endpoint_options *endpoint_options(const struct endpoint *endpoint)
{
    return &endpoint->options;
}

bool endpoint_serves(const struct endpoint *endpoint, const char *path)
{
    g_autofree char *full = full_path(path);
    return g_str_equal(full, endpoint->options.path);
}

void endpoint_drain(struct endpoint *endpoint)
{
    endpoint->draining = true;
}

bool endpoint_is_busy(const struct endpoint *endpoint)
{
    return endpoint->callers.length > 0;
}
