/* The gRPC server's listeners, and a handler's actions on their way through the lockstep queue. */
#include "base/rpc_connection.h"

#include <string.h>
#include <unistd.h>

struct rpc_port {
    struct rpc_server *server;
    struct listener *listener;
    const struct tls_authority *tls;
};

/* A message, trailers or, with neither, a cut. */
struct action {
    struct served_call *call;
    GString *message;
    char **trailers;
    enum cut cut;
};

static void server_port_free(void *data)
{
    listener_free(((struct rpc_port *)data)->listener);
    g_free(data);
}

struct rpc_server *rpc_server_new(struct loop *loop, rpc_handler *handler, void *data)
{
    struct rpc_server *server = g_new(struct rpc_server, 1);
    *server = (struct rpc_server){loop, handler, data, g_ptr_array_new_with_free_func(server_port_free)};
    return server;
}

void rpc_server_free(struct rpc_server *server)
{
    if (!server)
        return;
    while (server->connections.head)
        rpc_connection_free(server->connections.head->data);
    g_ptr_array_unref(server->server_ports);
    g_free(server);
}

static void on_accepted(int fd, const struct sockaddr *peer, socklen_t peer_length, void *data)
{
    const struct rpc_port *server_port = data;
    if (server_port->server->connections.length < RPC_MAX_CONNECTIONS)
        rpc_connection_new(server_port->server, fd, server_port->tls);
    else
        close(fd);
}

int rpc_server_listen(struct rpc_server *server, const char *address, int port,
                      const struct tls_authority *tls, GError **error)
{
    struct rpc_port *server_port = g_new(struct rpc_port, 1);
    *server_port = (struct rpc_port){
        server, listener_new(server->loop, address, port, on_accepted, server_port, error), tls};
    if (!server_port->listener) {
        g_free(server_port);
        return 0;
    }
    g_ptr_array_add(server->server_ports, server_port);
    return listener_port(server_port->listener);
}

void rpc_server_set_distance(struct rpc_server *server, struct distance distance)
{
    server->distance = distance;
}

void rpc_server_refuse(struct rpc_server *server, bool refuse)
{
    for (unsigned i = 0; i < server->server_ports->len; i++)
        listener_refuse(((struct rpc_port *)server->server_ports->pdata[i])->listener, refuse);
    for (GList *link = server->connections.head; refuse && link; link = link->next)
        if (!((struct rpc_connection *)link->data)->calls.length)
            rpc_connection_cut(link->data, CUT_RESET);
}

static enum send_outcome perform(void *data)
{
    struct action *action = data;
    struct served_call *call = action->call;

    if (!call->connection || call->ended)
        return action->message ? SEND_LOST : SEND_DONE;
    if (action->message)
        served_call_send(call, g_steal_pointer(&action->message));
    else if (action->trailers)
        served_call_finish(call, g_steal_pointer(&action->trailers));
    else
        served_call_cut(call, action->cut);
    return SEND_AWAITED;
}

static void action_free(void *data)
{
    struct action *action = data;
    if (action->message)
        g_string_free(action->message, true);
    g_strfreev(action->trailers);
    served_call_unref(action->call);
    g_free(action);
}

static void act(struct rpc_stream *stream, struct action action)
{
    static const struct send_kind kind = {"gRPC response", perform, action_free};
    action.call = g_rc_box_acquire((struct served_call *)stream);
    action.call->released |= !action.message;
    delay_line_send(stream->server->distance.outbound, stream->server->loop, &kind,
                    g_memdup2(&action, sizeof action));
}

void rpc_stream_listen(struct rpc_stream *stream, const struct rpc_stream_callbacks *callbacks, void *data)
{
    ((struct served_call *)stream)->callbacks = callbacks;
    ((struct served_call *)stream)->data = data;
}

const char *rpc_stream_metadata(const struct rpc_stream *stream, const char *key)
{
    const GPtrArray *metadata = ((const struct served_call *)stream)->metadata;
    for (unsigned i = 0; i < metadata->len; i += 2)
        if (strcmp(metadata->pdata[i], key) == 0)
            return metadata->pdata[i + 1];
    return NULL;
}

void rpc_stream_send(struct rpc_stream *stream, GString *message)
{
    act(stream, (struct action){.message = message});
}

bool rpc_stream_congested(const struct rpc_stream *stream)
{
    return !loop_is_virtual(stream->server->loop) &&
           ((const struct served_call *)stream)->outbox_bytes >= RPC_CONGESTED_BYTES;
}

void rpc_stream_set_chunk(struct rpc_stream *stream, size_t bytes)
{
    ((struct served_call *)stream)->chunk_bytes = bytes;
}

void rpc_stream_finish(struct rpc_stream *stream, int status, const char *message,
                       const char *const *trailers)
{
    /* Clients refuse large trailers, and a message may quote what the client sent. */
    g_autofree char *brief = g_strndup(message ? message : "", 2048);
    g_autofree char *escaped =
        g_uri_escape_string(g_strstrip(brief), " !\"#$&'()*+,/:;<=>?@[\\]^`{|}", false);
    g_autofree char *code = g_strdup_printf("%d", status);
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();

    g_strv_builder_add_many(all, "grpc-status", code, *escaped ? "grpc-message" : NULL, escaped, NULL);
    if (trailers)
        g_strv_builder_addv(all, (const char **)trailers);
    act(stream, (struct action){.trailers = g_strv_builder_end(all)});
}

void rpc_stream_cut(struct rpc_stream *stream, enum cut how)
{
    act(stream, (struct action){.cut = how});
}
