/* gRPC framing over nghttp2. Output is gathered and written when the current callback has returned, so a
 * handler is never called back from inside one of its own calls. */
#include "base/rpc_connection.h"

#include "base/conduit.h"
#include "base/instant.h"
#include "base/jw.h"

enum {
    WINDOW_BYTES = 1 << 20,
    WRITE_BYTES = 48 << 10,
    MAX_METADATA_BYTES = 64 << 10,
    MAX_OUTBOX_BYTES = 64 << 20,  /* a client that asks and never reads is cut off */
    MAX_TRANSIT_BYTES = 64 << 20, /* so is one that sends this much within the inbound delay */
    GREETING_SECONDS = 30,        /* for the handshake and the first frame */
};

static void message_free(void *message)
{
    g_string_free(message, true);
}

static void call_clear(void *data)
{
    struct served_call *call = data;
    g_ptr_array_unref(call->metadata);
    g_string_free(call->inbox, true);
    g_queue_clear_full(&call->outbox, message_free);
    g_strfreev(call->trailers);
}

void served_call_unref(void *call)
{
    g_rc_box_release_full(call, call_clear);
}

static bool is_heard(const struct served_call *call)
{
    return !call->released && call->callbacks;
}

/* Lets `arrive` see the call once the server's distance has been covered. */
static void pass_inbound(struct served_call *call, loop_callback *arrive)
{
    struct delay_line *line = call->public.server->distance.inbound;
    if (delay_line_holds(line))
        delay_line_pass(line, arrive, served_call_unref, g_rc_box_acquire(call));
    else
        arrive(call);
}

static void tell_gone(void *data)
{
    struct served_call *call = data;
    bool tell = is_heard(call) && call->callbacks->on_gone;
    call->released = true;
    if (tell)
        call->callbacks->on_gone(call->data);
}

static void close_call(struct served_call *call)
{
    struct rpc_connection *connection = g_steal_pointer(&call->connection);

    g_queue_unlink(&connection->calls, &call->link);
    if (!call->ended)
        loop_observed(connection->server->loop);
    if (!call->released)
        pass_inbound(call, tell_gone);
    served_call_unref(call);
}

void rpc_connection_free(struct rpc_connection *connection)
{
    connection->closing = true;
    while (connection->calls.head)
        close_call(connection->calls.head->data);
    g_queue_unlink(&connection->server->connections, &connection->link);
    timer_stop(&connection->flush);
    timer_stop(&connection->greeting);
    nghttp2_session_del(connection->session);
    /* A reset leaves no TIME_WAIT. */
    if (loop_is_virtual(connection->server->loop) && connection->cut != CUT_GOAWAY)
        listener_cut_connection(conduit_fd(connection->conduit), CUT_RESET);
    conduit_free(connection->conduit);
    g_free(connection);
}

static void on_closed(void *connection)
{
    rpc_connection_free(connection);
}

static void tell_drained(struct rpc_connection *connection)
{
    for (GList *link = connection->calls.head; link; link = link->next) {
        struct served_call *call = link->data;
        if (!call->was_congested || call->outbox_bytes >= RPC_CONGESTED_BYTES)
            continue;
        call->was_congested = false;
        if (is_heard(call) && call->callbacks->on_drained)
            call->callbacks->on_drained(call->data);
    }
}

/* False if the session has failed. */
static bool write_frames(struct rpc_connection *connection)
{
    ssize_t length = 1;
    do {
        const uint8_t *bytes;
        while (conduit_backlog(connection->conduit) < WRITE_BYTES &&
               (length = nghttp2_session_mem_send(connection->session, &bytes)) > 0)
            conduit_write(connection->conduit, bytes, (size_t)length);
    } while (conduit_flush(connection->conduit) && length > 0);
    return length >= 0;
}

static void flush(void *data)
{
    struct rpc_connection *connection = data;
    nghttp2_session *session = connection->session;

    timer_stop(&connection->flush);
    bool alive = write_frames(connection) &&
                 (nghttp2_session_want_read(session) || nghttp2_session_want_write(session));
    if (connection->closing)
        listener_cut_connection(conduit_fd(connection->conduit), connection->cut);
    if (alive && !connection->closing)
        tell_drained(connection);
    else
        rpc_connection_free(connection);
}

static void flush_soon(struct rpc_connection *connection)
{
    if (!timer_running(&connection->flush))
        timer_start_real(connection->server->loop, &connection->flush, 0, flush, connection);
}

void rpc_connection_cut(struct rpc_connection *connection, enum cut how)
{
    if (connection->closing)
        return;
    connection->closing = true;
    connection->cut = how;
    if (how == CUT_GOAWAY)
        nghttp2_submit_goaway(connection->session, NGHTTP2_FLAG_NONE,
                              nghttp2_session_get_last_proc_stream_id(connection->session), NGHTTP2_NO_ERROR,
                              NULL, 0);
    flush_soon(connection);
}

/* The headers that open every response, if `opening`, and then the trailers, if any. */
static GArray *header_block(bool opening, char *const *trailers)
{
    static char *const response[] = {":status", "200", "content-type", "application/grpc", NULL};
    char *const *lists[] = {opening ? response : NULL, trailers};
    GArray *block = g_array_new(false, false, sizeof(nghttp2_nv));

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (char *const *pair = lists[i]; pair && *pair; pair += 2) {
            nghttp2_nv header = {(uint8_t *)pair[0], (uint8_t *)pair[1], strlen(pair[0]), strlen(pair[1])};
            g_array_append_val(block, header);
        }
    return block;
}

/* Copies the next bytes of the first message, its prefix included. */
static size_t copy_out(struct served_call *call, uint8_t *buffer, size_t room)
{
    const GString *message = g_queue_peek_head(&call->outbox);
    size_t total = RPC_PREFIX_BYTES + message->len, length = MIN(room, total - call->head_sent), copied = 0;

    for (; copied < length && call->head_sent < RPC_PREFIX_BYTES; copied++, call->head_sent++)
        buffer[copied] = call->head_sent ? (uint8_t)(message->len >> 8 * (4 - call->head_sent)) : 0;
    if (copied < length)
        memcpy(buffer + copied, message->str + call->head_sent - RPC_PREFIX_BYTES, length - copied);
    call->head_sent += length - copied;
    if (call->head_sent == total) {
        call->head_sent = 0;
        call->outbox_bytes -= message->len;
        message_free(g_queue_pop_head(&call->outbox));
    }
    return length;
}

static ssize_t on_data_wanted(nghttp2_session *session, int32_t id, uint8_t *buffer, size_t room,
                              uint32_t *flags, nghttp2_data_source *source, void *connection)
{
    struct served_call *call = source->ptr;
    size_t length = 0;

    room = call->chunk_bytes ? MIN(room, call->chunk_bytes) : room;
    while (length < room && call->outbox.length)
        length += copy_out(call, buffer + length, room - length);
    if (!call->outbox.length && call->trailers) {
        g_autoptr(GArray) block = header_block(false, call->trailers);
        *flags |= NGHTTP2_DATA_FLAG_EOF | NGHTTP2_DATA_FLAG_NO_END_STREAM;
        nghttp2_submit_trailer(session, id, (const void *)block->data, block->len);
        return (ssize_t)length;
    }
    return length ? (ssize_t)length : NGHTTP2_ERR_DEFERRED;
}

/* With no message to send first, the trailers go in the response's only HEADERS frame. */
static void respond(struct served_call *call)
{
    nghttp2_session *session = call->connection->session;

    if (call->responded) {
        nghttp2_session_resume_data(session, call->id);
    } else {
        g_autoptr(GArray) block = header_block(true, call->trailers);
        nghttp2_data_provider provider = {{.ptr = call}, on_data_wanted};
        nghttp2_submit_response(session, call->id, (const void *)block->data, block->len,
                                call->trailers ? NULL : &provider);
        call->responded = true;
    }
    flush_soon(call->connection);
}

static void reset(struct served_call *call, uint32_t code)
{
    call->ended = true;
    nghttp2_submit_rst_stream(call->connection->session, NGHTTP2_FLAG_NONE, call->id, code);
    flush_soon(call->connection);
}

void served_call_send(struct served_call *call, GString *message)
{
    bool flooded = call->outbox_bytes > MAX_OUTBOX_BYTES;
    call->outbox_bytes += message->len;
    call->was_congested |= call->outbox_bytes >= RPC_CONGESTED_BYTES;
    g_queue_push_tail(&call->outbox, message);
    if (flooded)
        reset(call, NGHTTP2_ENHANCE_YOUR_CALM);
    else
        respond(call);
}

void served_call_finish(struct served_call *call, char **trailers)
{
    call->ended = true;
    call->trailers = trailers;
    respond(call);
}

void served_call_cut(struct served_call *call, enum cut how)
{
    if (how == CUT_RST_STREAM) {
        reset(call, NGHTTP2_NO_ERROR);
    } else {
        call->ended = true;
        rpc_connection_cut(call->connection, how);
    }
}

static void refuse(struct served_call *call, const char *status, const char *message)
{
    served_call_finish(
        call, g_strdupv((char *[]){"grpc-status", (char *)status, "grpc-message", (char *)message, NULL}));
    pass_inbound(call, tell_gone);
}

static void tell_message(struct served_call *call, const uint8_t *bytes, size_t size)
{
    if (is_heard(call) && call->callbacks->on_message)
        call->callbacks->on_message(bytes, size, call->data);
}

/* A request in transit. */
struct delayed_request {
    struct served_call *call;
    size_t size;
    uint8_t bytes[];
};

static void request_arrive(void *data)
{
    const struct delayed_request *request = data;
    tell_message(request->call, request->bytes, request->size);
}

static void request_free(void *data)
{
    struct delayed_request *request = data;
    request->call->transit_bytes -= sizeof *request + request->size;
    served_call_unref(request->call);
    g_free(request);
}

static void pass_message(struct served_call *call, const uint8_t *bytes, size_t size)
{
    struct delay_line *line = call->public.server->distance.inbound;
    if (call->transit_bytes > MAX_TRANSIT_BYTES) {
        refuse(call, "8", "Too many requests are in transit.");
    } else if (delay_line_holds(line)) {
        struct delayed_request *request = g_malloc(sizeof *request + size);
        *request = (struct delayed_request){g_rc_box_acquire(call), size};
        memcpy(request->bytes, bytes, size);
        call->transit_bytes += sizeof *request + size;
        delay_line_pass(line, request_arrive, request_free, request);
    } else {
        tell_message(call, bytes, size);
    }
}

/* Hands over each whole message, and returns how many bytes they took. */
static size_t deliver_messages(struct served_call *call, const uint8_t *bytes, size_t length)
{
    size_t used = 0;

    while (!call->ended && length - used >= RPC_PREFIX_BYTES) {
        const uint8_t *prefix = bytes + used;
        size_t size = (size_t)prefix[1] << 24 | (size_t)prefix[2] << 16 | (size_t)prefix[3] << 8 | prefix[4];
        if (prefix[0]) {
            refuse(call, "12", "Compressed messages are not supported.");
        } else if (size > RPC_MAX_MESSAGE_BYTES) {
            refuse(call, "14",
                   "upstream connect error or disconnect/reset before headers. reset reason: remote reset");
        } else if (length - used - RPC_PREFIX_BYTES < size) {
            break;
        } else {
            used += RPC_PREFIX_BYTES + size;
            loop_observed(call->connection->server->loop);
            pass_message(call, prefix + RPC_PREFIX_BYTES, size);
        }
    }
    return call->ended ? length : used;
}

static int on_data(nghttp2_session *session, uint8_t flags, int32_t id, const uint8_t *bytes, size_t length,
                   void *data)
{
    struct served_call *call = nghttp2_session_get_stream_user_data(session, id);
    if (call) {
        GString *inbox = call->inbox;
        jw_append(inbox, bytes, length);
        g_string_erase(inbox, 0, (gssize)deliver_messages(call, (const uint8_t *)inbox->str, inbox->len));
    }
    return 0;
}

static int on_headers_begin(nghttp2_session *session, const nghttp2_frame *frame, void *data)
{
    struct rpc_connection *connection = data;
    if (frame->hd.type != NGHTTP2_HEADERS || frame->headers.cat != NGHTTP2_HCAT_REQUEST)
        return 0;

    struct served_call *call = g_rc_box_new0(struct served_call);
    call->public.server = connection->server;
    call->connection = connection;
    call->link.data = call;
    call->id = frame->hd.stream_id;
    call->metadata = g_ptr_array_new_with_free_func(g_free);
    call->inbox = g_string_new(NULL);
    g_queue_push_tail_link(&connection->calls, &call->link);
    return nghttp2_session_set_stream_user_data(session, call->id, call);
}

static int on_header(nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name,
                     size_t name_length, const uint8_t *value, size_t value_length, uint8_t flags, void *data)
{
    struct served_call *call = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);
    if (!call)
        return 0;
    call->metadata_bytes += name_length + value_length + 32;
    if (call->metadata_bytes > MAX_METADATA_BYTES)
        return NGHTTP2_ERR_TEMPORAL_CALLBACK_FAILURE;
    g_ptr_array_add(call->metadata, g_strndup((const char *)name, name_length));
    g_ptr_array_add(call->metadata, g_strndup((const char *)value, value_length));
    return 0;
}

static void call_handler(void *call)
{
    struct rpc_stream *stream = call;
    stream->server->handler(stream, stream->server->data);
}

static void open_call(struct served_call *call)
{
    const char *path = rpc_stream_metadata(&call->public, ":path");

    call->public.path = path ? path : "";
    loop_observed(call->connection->server->loop);
    pass_inbound(call, call_handler);
}

static void tell_half_close(void *data)
{
    const struct served_call *call = data;
    if (is_heard(call) && call->callbacks->on_half_close)
        call->callbacks->on_half_close(call->data);
}

static void half_close_call(struct served_call *call)
{
    loop_observed(call->connection->server->loop);
    if (call->inbox->len)
        refuse(call, "13", "The request ended in the middle of a message.");
    else
        pass_inbound(call, tell_half_close);
}

static int on_frame(nghttp2_session *session, const nghttp2_frame *frame, void *data)
{
    struct rpc_connection *connection = data;
    struct served_call *call = nghttp2_session_get_stream_user_data(session, frame->hd.stream_id);

    timer_stop(&connection->greeting);
    if (!call || (frame->hd.type != NGHTTP2_HEADERS && frame->hd.type != NGHTTP2_DATA))
        return 0;
    if (!call->public.path)
        open_call(call);
    if (frame->hd.flags & NGHTTP2_FLAG_END_STREAM && !call->ended)
        half_close_call(call);
    return 0;
}

/* Once the status has left, the client is told that it may stop sending. */
static int on_frame_sent(nghttp2_session *session, const nghttp2_frame *frame, void *data)
{
    if (frame->hd.type == NGHTTP2_HEADERS && frame->hd.flags & NGHTTP2_FLAG_END_STREAM &&
        nghttp2_session_get_stream_remote_close(session, frame->hd.stream_id) == 0)
        nghttp2_submit_rst_stream(session, NGHTTP2_FLAG_NONE, frame->hd.stream_id, NGHTTP2_NO_ERROR);
    return 0;
}

static int on_stream_closed(nghttp2_session *session, int32_t id, uint32_t code, void *data)
{
    struct served_call *call = nghttp2_session_get_stream_user_data(session, id);
    if (call)
        close_call(call);
    return 0;
}

static bool on_bytes(const uint8_t *bytes, size_t length, void *data)
{
    struct rpc_connection *connection = data;
    return connection->closing || nghttp2_session_mem_recv(connection->session, bytes, length) >= 0;
}

static nghttp2_session *session_new(struct rpc_connection *connection)
{
    static const nghttp2_settings_entry settings[] = {
        {NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS, RPC_MAX_STREAMS},
        {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, WINDOW_BYTES},
    };
    nghttp2_session_callbacks *callbacks;
    nghttp2_option *options;
    nghttp2_session *session;

    nghttp2_session_callbacks_new(&callbacks);
    nghttp2_session_callbacks_set_on_begin_headers_callback(callbacks, on_headers_begin);
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_header);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    nghttp2_session_callbacks_set_on_frame_send_callback(callbacks, on_frame_sent);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_stream_closed);
    nghttp2_option_new(&options);
    nghttp2_option_set_no_closed_streams(options, true);
    nghttp2_session_server_new2(&session, callbacks, connection, options);
    nghttp2_option_del(options);
    nghttp2_session_callbacks_del(callbacks);

    nghttp2_submit_settings(session, NGHTTP2_FLAG_NONE, settings, G_N_ELEMENTS(settings));
    nghttp2_session_set_local_window_size(session, NGHTTP2_FLAG_NONE, 0, WINDOW_BYTES);
    return session;
}

void rpc_connection_new(struct rpc_server *server, int fd, const struct tls_authority *tls)
{
    static const struct conduit_callbacks callbacks = {on_bytes, flush, on_closed};
    struct rpc_connection *connection = g_new0(struct rpc_connection, 1);

    connection->link.data = connection;
    connection->server = server;
    connection->session = session_new(connection);
    connection->conduit = conduit_new(server->loop, fd, tls, &callbacks, connection);
    g_queue_push_tail_link(&server->connections, &connection->link);
    timer_start_real(server->loop, &connection->greeting, SECONDS(GREETING_SECONDS), on_closed, connection);
    flush_soon(connection);
}
