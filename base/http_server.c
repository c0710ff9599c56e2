/* libmicrohttpd on our loop: a daemon for each listener, started by its first connection.
 *
 * A request that is not answered inside the handler is suspended. libmicrohttpd does not notice a client that
 * leaves meanwhile, so the socket is watched here. On a virtual loop a request is also suspended while its
 * reply waits behind other sends in the lockstep queue. */
#include "base/http_server.h"

#include "base/jw.h"
#include "base/large_text.h"

#include <microhttpd.h>
#include <sys/epoll.h>
#include <unistd.h>

struct http_server {
    struct loop *loop;
    http_handler *handler;
    void *data;
    size_t max_body_bytes;
    bool spools_bodies;
    bool refusing;
    struct distance distance;
    GPtrArray *server_ports;
    GQueue held; /* the suspended exchanges, oldest first */
};

struct http_port {
    struct http_server *server;
    struct listener *listener;
    const struct tls_authority *tls;
    struct MHD_Daemon *daemon;
    struct watch *watch;
    struct timer run_soon, run_later;
    GQueue connections;
};

struct http_connection {
    GList link;
    int fd;
    bool busy;
};

enum exchange_stage {
    STAGE_NEW,
    STAGE_READING,
    STAGE_WAITING, /* for the answer to be sent */
    STAGE_REPLYING,
    STAGE_CLOSING,
};

struct exchange {
    struct http_exchange public;
    struct http_port *server_port;
    struct MHD_Connection *mhd;
    struct http_connection *connection;
    enum exchange_stage stage;
    bool released; /* the handler has let go of it */
    bool too_large;
    struct large_text request_body;
    GBytes *spooled_body;
    GList held_link;
    bool suspended;
    struct watch *watch; /* set while it is suspended and its client is there */
    loop_callback *on_gone;
    void *gone_data;
    unsigned status;
    GString *reply_headers; /* name, NUL, value, NUL, ... */
    struct MHD_Response *response;
    size_t chunk_bytes;
    enum cut cut;
    char target[];
};

static void exchange_clear(void *data)
{
    struct exchange *exchange = data;
    large_text_clear(&exchange->request_body);
    g_bytes_unref(exchange->spooled_body);
    if (exchange->reply_headers)
        g_string_free(exchange->reply_headers, true);
    if (exchange->response)
        MHD_destroy_response(exchange->response);
}

static void exchange_unref(void *exchange)
{
    g_rc_box_release_full(exchange, exchange_clear);
}

static void run_daemon(void *data)
{
    struct http_port *server_port = data;
    MHD_UNSIGNED_LONG_LONG timeout_ms;

    timer_stop(&server_port->run_soon);
    MHD_run(server_port->daemon);
    if (MHD_get_timeout(server_port->daemon, &timeout_ms) != MHD_YES)
        return;
    struct timer *timer = timeout_ms ? &server_port->run_later : &server_port->run_soon;
    if (!timer_running(timer))
        timer_start_real(server_port->server->loop, timer, (int64_t)timeout_ms, run_daemon, server_port);
}

static void on_daemon_ready(uint32_t events, void *server_port)
{
    run_daemon(server_port);
}

/* Ends the wait. The daemon then calls on_request again, which acts on the stage. */
static void move_on(struct exchange *exchange, enum exchange_stage stage)
{
    struct http_port *server_port = exchange->server_port;
    exchange->stage = stage;
    if (!exchange->suspended)
        return;
    exchange->suspended = false;
    g_clear_pointer(&exchange->watch, watch_free);
    g_queue_unlink(&server_port->server->held, &exchange->held_link);
    MHD_resume_connection(exchange->mhd);
    timer_start_real(server_port->server->loop, &server_port->run_soon, 0, run_daemon, server_port);
}

static void tell_gone(struct exchange *exchange)
{
    bool tell = !exchange->released && exchange->on_gone;
    exchange->released = true;
    if (tell)
        exchange->on_gone(exchange->gone_data);
}

static void close_exchange(void *exchange)
{
    move_on(exchange, STAGE_CLOSING);
    tell_gone(exchange);
}

static void call_handler(void *data)
{
    struct exchange *exchange = data;
    const struct http_server *server = exchange->server_port->server;
    server->handler(&exchange->public, server->data);
}

/* Lets `arrive` see the exchange once the server's distance has been covered. */
static void pass_inbound(struct exchange *exchange, loop_callback *arrive)
{
    struct delay_line *line = exchange->server_port->server->distance.inbound;
    if (delay_line_holds(line))
        delay_line_pass(line, arrive, exchange_unref, g_rc_box_acquire(exchange));
    else
        arrive(exchange);
}

/* A request that is still in transit arrives before this news does, and so takes effect. */
static void on_client_left(uint32_t events, void *data)
{
    struct exchange *exchange = data;
    loop_observed(exchange->server_port->server->loop);
    g_clear_pointer(&exchange->watch, watch_free);
    pass_inbound(exchange, close_exchange);
}

static void hold(struct exchange *exchange)
{
    struct http_server *server = exchange->server_port->server;
    MHD_suspend_connection(exchange->mhd);
    exchange->suspended = true;
    exchange->watch = watch_new(server->loop, exchange->connection->fd, EPOLLRDHUP, on_client_left, exchange);
    exchange->held_link.data = exchange;
    g_queue_push_tail_link(&server->held, &exchange->held_link);
}

/* Takes `text`. */
static enum MHD_Result refuse(struct exchange *exchange, unsigned status, char *text)
{
    exchange->response = MHD_create_response_from_buffer_with_free_callback(strlen(text), text, g_free);
    MHD_add_response_header(exchange->response, "Content-Type", "text/plain");
    return MHD_queue_response(exchange->mhd, status, exchange->response);
}

static enum MHD_Result refuse_too_large(struct exchange *exchange)
{
    return refuse(exchange, 413,
                  g_strdup_printf("The request is larger than the limit of %zu MiB.\n",
                                  exchange->server_port->server->max_body_bytes >> 20));
}

static enum MHD_Result begin(struct exchange *exchange, const char *path, const char *method)
{
    struct http_port *server_port = exchange->server_port;
    exchange->public = (struct http_exchange){method,
                                              path,
                                              exchange->target,
                                              "",
                                              0,
                                              server_port->tls != NULL,
                                              listener_port(server_port->listener)};
    exchange->stage = STAGE_READING;
    if (server_port->server->refusing) {
        listener_cut_connection(exchange->connection->fd, CUT_RESET);
        return MHD_NO;
    }
    const char *length = http_exchange_header(&exchange->public, "Content-Length");
    if (length && g_ascii_strtoull(length, NULL, 10) > server_port->server->max_body_bytes)
        return refuse_too_large(exchange);
    return MHD_YES;
}

/* A reply cannot be queued in mid-upload, so the rest of a body that is too large is thrown away. */
static void read_body(struct exchange *exchange, const char *bytes, size_t length)
{
    const struct http_server *server = exchange->server_port->server;
    struct large_text *body = &exchange->request_body;
    exchange->too_large |= exchange->public.body_length + length > server->max_body_bytes;
    if (exchange->too_large)
        return;
    if (!body->end)
        body->end = g_string_sized_new(length);
    jw_append(body->end, bytes, length);
    if (server->spools_bodies)
        large_text_spill(body);
    exchange->public.body = body->end->str;
    exchange->public.body_length += length;
}

static bool map_body(struct exchange *exchange, GError **error)
{
    exchange->spooled_body = large_text_finish(&exchange->request_body, error);
    if (exchange->spooled_body)
        exchange->public.body = g_bytes_get_data(exchange->spooled_body, NULL);
    return exchange->spooled_body != NULL;
}

static enum MHD_Result on_request(void *data, struct MHD_Connection *mhd, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_length, void **state)
{
    struct exchange *exchange = *state;
    struct http_server *server = exchange->server_port->server;

    if (exchange->stage == STAGE_NEW)
        return begin(exchange, path, method);
    if (*upload_length) {
        read_body(exchange, upload, *upload_length);
        *upload_length = 0;
        return MHD_YES;
    }
    if (exchange->too_large)
        return refuse_too_large(exchange);
    g_autoptr(GError) error = NULL;
    if (large_text_has_spilled(&exchange->request_body) && !map_body(exchange, &error))
        return refuse(exchange, 507, g_strdup_printf("The request cannot be kept: %s.\n", error->message));
    if (exchange->stage == STAGE_READING) {
        exchange->stage = STAGE_WAITING;
        loop_observed(server->loop);
        pass_inbound(exchange, call_handler);
        loop_send_now_if_next(server->loop, exchange);
    }
    if (exchange->stage == STAGE_WAITING) {
        hold(exchange);
        return MHD_YES;
    }
    return exchange->stage == STAGE_REPLYING ? MHD_queue_response(mhd, exchange->status, exchange->response)
                                             : MHD_NO;
}

static void *on_request_line(void *server_port, const char *target, struct MHD_Connection *mhd)
{
    size_t size = strlen(target ? target : "") + 1;
    struct exchange *exchange = g_rc_box_alloc0(sizeof *exchange + size);

    memcpy(exchange->target, target ? target : "", size);
    exchange->server_port = server_port;
    exchange->mhd = mhd;
    exchange->connection = MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    exchange->connection->busy = true;
    return exchange;
}

static void on_request_over(void *data, struct MHD_Connection *mhd, void **state,
                            enum MHD_RequestTerminationCode code)
{
    struct exchange *exchange = g_steal_pointer(state);
    if (!exchange)
        return;
    exchange->connection->busy = false;
    exchange->stage = STAGE_CLOSING;
    exchange_unref(exchange);
}

static void on_connection_event(void *data, struct MHD_Connection *mhd, void **state,
                                enum MHD_ConnectionNotificationCode code)
{
    struct http_port *server_port = data;
    struct http_connection *connection = *state;

    if (code == MHD_CONNECTION_NOTIFY_STARTED) {
        *state = connection = g_new0(struct http_connection, 1);
        connection->link.data = connection;
        connection->fd = MHD_get_connection_info(mhd, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        g_queue_push_tail_link(&server_port->connections, &connection->link);
    } else {
        g_queue_unlink(&server_port->connections, &connection->link);
        g_free(connection);
    }
}

static bool start_daemon(struct http_port *server_port)
{
    struct loop *loop = server_port->server->loop;
    const struct tls_authority *tls = server_port->tls;
    unsigned flags = MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_TURBO;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_CONNECTION_LIMIT, HTTP_MAX_CONNECTIONS},
        {MHD_OPTION_CONNECTION_TIMEOUT, loop_is_virtual(loop) ? 0 : HTTP_IDLE_SECONDS},
        {MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1},
        {tls ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, tls ? tls->key_pem : NULL},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, tls ? tls->certificate_pem : NULL},
        {MHD_OPTION_END},
    };

    server_port->daemon =
        MHD_start_daemon(flags | (tls ? MHD_USE_TLS : 0), 0, NULL, NULL, on_request, NULL,
                         MHD_OPTION_URI_LOG_CALLBACK, on_request_line, server_port,
                         MHD_OPTION_NOTIFY_COMPLETED, on_request_over, NULL, MHD_OPTION_NOTIFY_CONNECTION,
                         on_connection_event, server_port, MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (!server_port->daemon)
        return false;
    int fd = MHD_get_daemon_info(server_port->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    server_port->watch = watch_new(loop, fd, EPOLLIN, on_daemon_ready, server_port);
    return true;
}

static void on_accepted(int fd, const struct sockaddr *peer, socklen_t peer_length, void *data)
{
    struct http_port *server_port = data;
    if (!server_port->daemon && !start_daemon(server_port)) {
        close(fd);
        return;
    }
    MHD_add_connection(server_port->daemon, fd, peer, peer_length); /* closes `fd` if it refuses */
    timer_start_real(server_port->server->loop, &server_port->run_soon, 0, run_daemon, server_port);
}

static void server_port_free(void *data)
{
    struct http_port *server_port = data;

    if (server_port->daemon) {
        /* Resumed connections must finish first: stopping with one suspended aborts. */
        MHD_run(server_port->daemon);
        /* A reset leaves no TIME_WAIT, of which thousands of runs in a row would pile up too many. */
        for (GList *link = server_port->connections.head; link && loop_is_virtual(server_port->server->loop);
             link = link->next)
            listener_cut_connection(((struct http_connection *)link->data)->fd, CUT_RESET);
        watch_free(server_port->watch);
        MHD_stop_daemon(server_port->daemon);
    }
    /* That last run may begin a request that was waiting, so the listener goes only now. */
    listener_free(server_port->listener);
    timer_stop(&server_port->run_soon);
    timer_stop(&server_port->run_later);
    g_free(server_port);
}

struct http_server *http_server_new(struct loop *loop, http_handler *handler, void *data)
{
    struct http_server *server = g_new(struct http_server, 1);
    *server = (struct http_server){loop, handler, data, HTTP_MAX_BODY_BYTES,
                                   .server_ports = g_ptr_array_new_with_free_func(server_port_free)};
    return server;
}

void http_server_free(struct http_server *server)
{
    if (!server)
        return;
    server->refusing = true;
    for (struct exchange *exchange; (exchange = g_queue_peek_head(&server->held));)
        close_exchange(exchange);
    g_ptr_array_unref(server->server_ports);
    g_free(server);
}

int http_server_listen(struct http_server *server, const char *address, int port,
                       const struct tls_authority *tls, GError **error)
{
    g_autofree struct http_port *server_port = g_new0(struct http_port, 1);
    server_port->server = server;
    server_port->tls = tls;
    server_port->listener = listener_new(server->loop, address, port, on_accepted, server_port, error);
    if (!server_port->listener)
        return 0;
    port = listener_port(server_port->listener);
    g_ptr_array_add(server->server_ports, g_steal_pointer(&server_port));
    return port;
}

void http_server_limit_body(struct http_server *server, size_t max_bytes)
{
    server->max_body_bytes = max_bytes;
}

void http_server_spool_bodies(struct http_server *server)
{
    server->spools_bodies = true;
}

void http_server_set_distance(struct http_server *server, struct distance distance)
{
    server->distance = distance;
}

void http_server_refuse(struct http_server *server, bool refuse)
{
    server->refusing = refuse;
    for (unsigned i = 0; i < server->server_ports->len; i++) {
        struct http_port *server_port = server->server_ports->pdata[i];
        listener_refuse(server_port->listener, refuse);
        for (GList *link = server_port->connections.head; refuse && link; link = link->next) {
            const struct http_connection *connection = link->data;
            if (!connection->busy)
                listener_cut_connection(connection->fd, CUT_RESET);
        }
    }
}

static enum send_outcome perform_answer(void *data)
{
    struct exchange *exchange = data;
    bool client_has_left = exchange->suspended && !exchange->watch;
    if (exchange->stage != STAGE_WAITING || client_has_left)
        return SEND_LOST;
    if (!exchange->response)
        listener_cut_connection(exchange->connection->fd, exchange->cut);
    move_on(exchange, exchange->response ? STAGE_REPLYING : STAGE_CLOSING);
    return SEND_AWAITED;
}

static void answer(struct exchange *exchange)
{
    static const struct send_kind kind = {"HTTP reply", perform_answer, exchange_unref};
    const struct http_server *server = exchange->server_port->server;
    exchange->released = true;
    delay_line_send(server->distance.outbound, server->loop, &kind, g_rc_box_acquire(exchange));
}

void http_exchange_cut(struct http_exchange *exchange, enum cut how)
{
    ((struct exchange *)exchange)->cut = how;
    answer((struct exchange *)exchange);
}

static const char *look_up(const struct http_exchange *exchange, enum MHD_ValueKind kind, const char *name)
{
    return MHD_lookup_connection_value(((const struct exchange *)exchange)->mhd, kind, name);
}

const char *http_exchange_header(const struct http_exchange *exchange, const char *name)
{
    return look_up(exchange, MHD_HEADER_KIND, name);
}

const char *http_exchange_parameter(const struct http_exchange *exchange, const char *name)
{
    return look_up(exchange, MHD_GET_ARGUMENT_KIND, name);
}

const char *http_exchange_cookie(const struct http_exchange *exchange, const char *name)
{
    return look_up(exchange, MHD_COOKIE_KIND, name);
}

void http_exchange_replace_body(struct http_exchange *exchange, GString *body)
{
    struct exchange *whole = (struct exchange *)exchange;
    exchange->body = body->str;
    exchange->body_length = body->len;
    g_bytes_unref(whole->spooled_body);
    whole->spooled_body = g_string_free_to_bytes(body);
}

struct header_visit {
    void (*visit)(const char *name, const char *value, void *data);
    void *data;
};

static enum MHD_Result visit_header(void *data, enum MHD_ValueKind kind, const char *name, const char *value)
{
    const struct header_visit *visit = data;
    visit->visit(name, value, visit->data);
    return MHD_YES;
}

void http_exchange_each_header(const struct http_exchange *exchange,
                               void (*visit)(const char *name, const char *value, void *data), void *data)
{
    MHD_get_connection_values(((const struct exchange *)exchange)->mhd, MHD_HEADER_KIND, visit_header,
                              &(struct header_visit){visit, data});
}

void http_exchange_on_gone(struct http_exchange *exchange, loop_callback *on_gone, void *data)
{
    ((struct exchange *)exchange)->on_gone = on_gone;
    ((struct exchange *)exchange)->gone_data = data;
}

void http_exchange_add_header(struct http_exchange *exchange, const char *name, const char *value)
{
    GString **headers = &((struct exchange *)exchange)->reply_headers;
    if (!*headers)
        *headers = g_string_sized_new(255);
    jw_append(*headers, name, strlen(name) + 1);
    jw_append(*headers, value, strlen(value) + 1);
}

void http_exchange_set_chunk(struct http_exchange *exchange, size_t bytes)
{
    ((struct exchange *)exchange)->chunk_bytes = bytes;
}

struct drip {
    GString *body;
    size_t chunk_bytes;
};

static ssize_t read_drip(void *data, uint64_t offset, char *buffer, size_t room)
{
    const struct drip *drip = data;
    size_t length = MIN(MIN(room, drip->chunk_bytes), drip->body->len - offset);
    memcpy(buffer, drip->body->str + offset, length);
    return length ? (ssize_t)length : (ssize_t)MHD_CONTENT_READER_END_OF_STREAM;
}

static void drip_free(void *data)
{
    g_string_free(((struct drip *)data)->body, true);
    g_free(data);
}

static struct MHD_Response *response_new(GString *body, size_t chunk_bytes)
{
    size_t length = body ? body->len : 0;
    if (length && chunk_bytes)
        return MHD_create_response_from_callback(
            MHD_SIZE_UNKNOWN, 4096, read_drip,
            g_memdup2(&(struct drip){body, chunk_bytes}, sizeof(struct drip)), drip_free);
    return MHD_create_response_from_buffer_with_free_callback(
        length, body ? g_string_free(body, false) : NULL, g_free);
}

void http_exchange_reply(struct http_exchange *exchange, unsigned status, const char *content_type,
                         GString *body)
{
    struct exchange *whole = (struct exchange *)exchange;
    const GString *headers = whole->reply_headers;
    g_assert(!whole->response);

    whole->status = status;
    whole->response = response_new(body, whole->chunk_bytes);
    if (content_type)
        MHD_add_response_header(whole->response, "Content-Type", content_type);
    for (size_t offset = 0; headers && offset < headers->len;) {
        const char *name = headers->str + offset, *value = name + strlen(name) + 1;
        MHD_add_response_header(whole->response, name, value); /* refuses line breaks */
        offset = (size_t)(value - headers->str) + strlen(value) + 1;
    }
    answer(whole);
}
