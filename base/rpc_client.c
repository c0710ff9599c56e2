/* The only file that knows the gRPC core.
 *
 * The core offers no descriptor, so one helper thread waits on its queue. For each completion it sets a bit
 * in the call, wakes the loop and drops the operation's reference; all else happens on the loop's thread.
 * A call has at most one operation of each kind outstanding, and a receive is always armed.
 *
 * A scenario's calls are local: their peer is in this process, so connecting never waits. They are also
 * short, and a channel's resolver and balancer, and each change of thread, would cost more than the work. So
 * the core is handed their socket, and the loop's thread watches that and empties their queue itself. */
#include "base/rpc_client.h"

#include "base/address.h"
#include "base/tls.h"

#include <fcntl.h>
#include <grpc/byte_buffer.h>
#include <grpc/byte_buffer_reader.h>
#include <grpc/grpc.h>
#include <grpc/grpc_posix.h>
#include <grpc/grpc_security.h>
#include <grpc/support/alloc.h>
#include <grpc/support/string_util.h>
#if __has_include(<grpc/credentials.h>)
#include <grpc/credentials.h>
#endif
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    MAX_RECEIVED_BYTES = 16 << 20,
    LOOK_AGAIN_MS = 20, /* for a local call, in case one of the core's own threads has completed something */
};

enum rpc_operation { OP_SEND, OP_HEADERS, OP_RECEIVE, OP_STATUS, OPERATIONS };

struct tag {
    struct rpc_call *call;
    enum rpc_operation operation;
};

struct rpc_call {
    struct loop *loop;
    const struct rpc_call_callbacks *callbacks; /* NULL once cancelled or ended */
    void *data;
    const char *refusal; /* why the call cannot be made; it then has no channel, core or descriptor */
    struct timer timer;  /* for the refusal, or for a local call's next look at its queue */
    char *path;
    uint16_t local_port; /* 0 unless it is local */
    grpc_channel *channel;
    grpc_call *core;
    int wake_fd;         /* an eventfd, or a local call's socket */
    struct watch *watch; /* set from the open to the end; it holds a reference */
    struct tag tags[OPERATIONS];
    atomic_uint completed; /* a bit for each operation */
    GArray *metadata;      /* grpc_metadata */
    GQueue outbox;         /* grpc_byte_buffer; NULL stands for the half-close */
    bool sending, drained, has_status;
    grpc_byte_buffer *sent, *received;
    grpc_metadata_array headers, trailers;
    grpc_status_code code;
    grpc_slice details;
};

struct outgoing {
    struct rpc_call *call;
    grpc_byte_buffer *message;
};

/* Runs on either thread. */
static void call_clear(void *data)
{
    struct rpc_call *call = data;
    if (call->refusal)
        return;

    g_clear_pointer(&call->core, grpc_call_unref);
    g_clear_pointer(&call->channel, grpc_channel_destroy);
    g_free(call->path);
    for (unsigned i = 0; i < call->metadata->len; i++) {
        grpc_slice_unref(g_array_index(call->metadata, grpc_metadata, i).key);
        grpc_slice_unref(g_array_index(call->metadata, grpc_metadata, i).value);
    }
    g_array_unref(call->metadata);
    g_queue_clear_full(&call->outbox, (GDestroyNotify)grpc_byte_buffer_destroy);
    grpc_byte_buffer_destroy(call->sent);
    grpc_byte_buffer_destroy(call->received);
    grpc_metadata_array_destroy(&call->headers);
    grpc_metadata_array_destroy(&call->trailers);
    grpc_slice_unref(call->details);
    close(call->wake_fd);
}

static void call_unref(void *call)
{
    g_atomic_rc_box_release_full(call, call_clear);
}

static void *forward_completions(void *queue)
{
    for (;;) {
        grpc_event event = grpc_completion_queue_next(queue, gpr_inf_future(GPR_CLOCK_MONOTONIC), NULL);
        if (event.type != GRPC_OP_COMPLETE)
            return NULL;
        const struct tag *tag = event.tag;
        if (!atomic_fetch_or(&tag->call->completed, 1U << tag->operation))
            eventfd_write(tag->call->wake_fd, 1);
        call_unref(tag->call);
    }
}

static void start_core(void)
{
    /* The core stops and starts its threads whenever it has been without a channel. */
    static grpc_channel *keeps_threads;
    if (keeps_threads)
        return;
    g_setenv("GRPC_VERBOSITY", "NONE", false);
    grpc_init();
    keeps_threads = grpc_lame_client_channel_create("localhost", GRPC_STATUS_UNAVAILABLE, "unused");
}

static grpc_completion_queue *completion_queue(bool is_local)
{
    static grpc_completion_queue *queues[2];
    if (!queues[is_local]) {
        queues[is_local] = grpc_completion_queue_create_for_next(NULL);
        if (!is_local)
            g_thread_unref(g_thread_new("grpc", forward_completions, queues[is_local]));
    }
    return queues[is_local];
}

static void look_at_queue(void *data);

static void look_soon(struct rpc_call *call)
{
    if (call->local_port && call->watch)
        timer_start_real(call->loop, &call->timer, 0, look_at_queue, call);
}

/* Notes the completions of all local calls. The caller handles those of `looking`. */
static void collect_completions(const struct rpc_call *looking)
{
    for (;;) {
        grpc_event event =
            grpc_completion_queue_next(completion_queue(true), gpr_inf_past(GPR_CLOCK_MONOTONIC), NULL);
        if (event.type != GRPC_OP_COMPLETE)
            return;
        const struct tag *tag = event.tag;
        tag->call->completed |= 1U << tag->operation;
        if (tag->call != looking)
            look_soon(tag->call);
        call_unref(tag->call);
    }
}

static bool start(struct rpc_call *call, enum rpc_operation operation, grpc_op op)
{
    call->tags[operation] = (struct tag){g_atomic_rc_box_acquire(call), operation};
    if (grpc_call_start_batch(call->core, &op, 1, &call->tags[operation], NULL) == GRPC_CALL_OK)
        return true;
    call_unref(call);
    return false;
}

static void receive(struct rpc_call *call)
{
    start(call, OP_RECEIVE,
          (grpc_op){GRPC_OP_RECV_MESSAGE, .data.recv_message.recv_message = &call->received});
}

static void send_next(struct rpc_call *call)
{
    while (!call->sending && call->outbox.length) {
        grpc_byte_buffer_destroy(call->sent);
        call->sent = g_queue_pop_head(&call->outbox);
        grpc_op_type type = call->sent ? GRPC_OP_SEND_MESSAGE : GRPC_OP_SEND_CLOSE_FROM_CLIENT;
        call->sending = start(call, OP_SEND, (grpc_op){type, .data.send_message.send_message = call->sent});
    }
    if (call->outbox.length)
        look_soon(call);
}

static void stop_watching(struct rpc_call *call)
{
    g_clear_pointer(&call->watch, watch_free);
    timer_stop(&call->timer);
    if (call->local_port)
        collect_completions(call);
    call_unref(call);
}

static void take_message(struct rpc_call *call)
{
    grpc_byte_buffer *buffer = g_steal_pointer(&call->received);
    grpc_byte_buffer_reader reader;

    if (!buffer) {
        call->drained = true;
        return;
    }
    receive(call);
    loop_observed(call->loop);
    if (call->callbacks && call->callbacks->on_message && grpc_byte_buffer_reader_init(&reader, buffer)) {
        grpc_slice message = grpc_byte_buffer_reader_readall(&reader);
        call->callbacks->on_message(GRPC_SLICE_START_PTR(message), GRPC_SLICE_LENGTH(message), call->data);
        grpc_slice_unref(message);
        grpc_byte_buffer_reader_destroy(&reader);
    }
    grpc_byte_buffer_destroy(buffer);
}

static char *text_of(grpc_slice slice)
{
    return g_utf8_make_valid((const char *)GRPC_SLICE_START_PTR(slice), (gssize)GRPC_SLICE_LENGTH(slice));
}

static void report_end(struct rpc_call *call)
{
    const struct rpc_call_callbacks *callbacks = g_steal_pointer(&call->callbacks);
    g_auto(GStrv) trailers = g_new0(char *, 2 * call->trailers.count + 1);
    g_autofree char *details = text_of(call->details);
    struct rpc_status status = {(enum rpc_code)call->code, details, (const char *const *)trailers};

    for (size_t i = 0; i < call->trailers.count; i++) {
        trailers[2 * i] = text_of(call->trailers.metadata[i].key);
        trailers[2 * i + 1] = text_of(call->trailers.metadata[i].value);
    }
    /* The core's own texts hold addresses, and differ with the moment at which it noticed. */
    if (loop_is_virtual(call->loop) && status.code != RPC_OK && !trailers[0])
        status.message = status.code == RPC_UNAVAILABLE ? "the connection was refused or lost"
                                                        : "the stream was reset with no status";
    callbacks->on_end(&status, call->data);
    call_unref(call); /* the caller's reference */
}

static void on_completions(uint32_t events, void *data)
{
    struct rpc_call *call = g_atomic_rc_box_acquire(data);
    if (call->local_port)
        collect_completions(call);
    else
        eventfd_read(call->wake_fd, &(eventfd_t){0});
    unsigned completed = atomic_exchange(&call->completed, 0);
    call->has_status |= completed >> OP_STATUS & 1;
    if (completed >> OP_SEND & 1) {
        call->sending = false;
        send_next(call);
    }
    if (completed >> OP_RECEIVE & 1)
        take_message(call);
    if (call->watch && call->has_status && call->drained) {
        stop_watching(call);
        loop_observed(call->loop);
        if (call->callbacks)
            report_end(call);
    }
    call_unref(call);
}

static void look_at_queue(void *data)
{
    struct rpc_call *call = data;
    timer_start_real(call->loop, &call->timer, LOOK_AGAIN_MS, look_at_queue, call);
    on_completions(0, call);
}

static char *default_roots;

static grpc_ssl_roots_override_result give_default_roots(char **pem)
{
    *pem = gpr_strdup(default_roots);
    return GRPC_SSL_ROOTS_OVERRIDE_OK;
}

/* The core parses a channel's authorities anew, which for the system's takes 40 ms, but its default ones only
 * once. So the first that are used become those, unless the environment names others. */
static grpc_channel_credentials *credentials_for(const struct rpc_endpoint *endpoint)
{
    if (!endpoint->tls)
        return grpc_insecure_credentials_create();
    g_autofree char *roots = tls_trusted_pem(endpoint->ca_file);
    if (!default_roots && *roots && !g_getenv(GRPC_DEFAULT_SSL_ROOTS_FILE_PATH_ENV_VAR)) {
        default_roots = g_strdup(roots);
        grpc_set_ssl_roots_override_callback(give_default_roots);
    }
    return grpc_ssl_credentials_create(g_strcmp0(roots, default_roots) == 0 ? NULL : roots, NULL, NULL, NULL);
}

#define INTEGER_ARGUMENT(key, number)                                                                        \
    {                                                                                                        \
        GRPC_ARG_INTEGER, (char *)(key), .value.integer = (number)                                           \
    }

#define TRANSPORT_ARGUMENTS                                                                                  \
    INTEGER_ARGUMENT(GRPC_ARG_HTTP2_BDP_PROBE, 0), INTEGER_ARGUMENT(GRPC_ARG_ENABLE_CHANNELZ, 0),            \
        INTEGER_ARGUMENT(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 4 << 20),                                    \
        INTEGER_ARGUMENT(GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, MAX_RECEIVED_BYTES)

/* The core's reconnect back-off runs in real time, so no connection state is shared between calls. */
static grpc_channel *channel_new(const struct rpc_endpoint *endpoint, const char *host, char *proxy)
{
    const char *colon = strrchr(endpoint->address, ':');
    grpc_arg arguments[] = {
        TRANSPORT_ARGUMENTS,
        INTEGER_ARGUMENT(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1),
        INTEGER_ARGUMENT(GRPC_ARG_ENABLE_RETRIES, 0),
        INTEGER_ARGUMENT(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1),
        INTEGER_ARGUMENT(GRPC_ARG_ENABLE_HTTP_PROXY, proxy != NULL),
        {GRPC_ARG_STRING, (char *)GRPC_ARG_HTTP_PROXY, .value.string = proxy ? proxy : (char *)""},
        {GRPC_ARG_STRING, (char *)GRPC_ARG_DEFAULT_AUTHORITY, .value.string = (char *)endpoint->address},
    };
    /* Neither localhost nor a loopback address is worth a trip through the resolver. */
    bool numeric = colon && address_is_loopback(host) && host[0] != '[';
    g_autofree char *target =
        numeric ? g_strconcat("ipv4:", g_hostname_is_ip_address(host) ? host : "127.0.0.1", colon, NULL)
                : g_strconcat("dns:///", endpoint->address, NULL);

    grpc_channel_credentials *credentials = credentials_for(endpoint);
    grpc_channel *channel =
        grpc_channel_create(target, credentials, &(grpc_channel_args){G_N_ELEMENTS(arguments), arguments});
    grpc_channel_credentials_release(credentials);
    return channel;
}

static grpc_channel *local_channel_new(const struct rpc_call *call)
{
    const struct sockaddr_in peer = {AF_INET, htons(call->local_port), {htonl(INADDR_LOOPBACK)}};
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    /* If this is refused, the core finds the socket dead, and ends the call as unavailable. */
    (void)connect(fd, (const struct sockaddr *)&peer, sizeof peer);
    dup3(fd, call->wake_fd, O_CLOEXEC);
    grpc_arg arguments[] = {TRANSPORT_ARGUMENTS};
    grpc_channel_credentials *credentials = grpc_insecure_credentials_create();
    grpc_channel *channel = grpc_channel_create_from_fd(
        "localhost", fd, credentials, &(grpc_channel_args){G_N_ELEMENTS(arguments), arguments});
    grpc_channel_credentials_release(credentials);
    return channel;
}

static void create_core(struct rpc_call *call)
{
    if (call->local_port)
        call->channel = local_channel_new(call);
    grpc_slice method = grpc_slice_from_copied_string(call->path);
    call->core = grpc_channel_create_call(call->channel, NULL, GRPC_PROPAGATE_DEFAULTS,
                                          completion_queue(call->local_port != 0), method, NULL,
                                          gpr_inf_future(GPR_CLOCK_MONOTONIC), NULL);
    grpc_slice_unref(method);
}

static enum send_outcome perform_open(void *data)
{
    struct rpc_call *call = data;
    grpc_op headers = {GRPC_OP_SEND_INITIAL_METADATA,
                       .data.send_initial_metadata = {call->metadata->len, (void *)call->metadata->data}};
    grpc_op status = {GRPC_OP_RECV_STATUS_ON_CLIENT,
                      .data.recv_status_on_client = {&call->trailers, &call->code, &call->details}};

    create_core(call);
    call->watch =
        watch_new(call->loop, call->wake_fd, EPOLLIN, on_completions, g_atomic_rc_box_acquire(call));
    look_soon(call);
    start(call, OP_STATUS, status);
    call->sending = start(call, OP_SEND, headers);
    if (!call->sending) {
        grpc_call_cancel_with_status(call->core, GRPC_STATUS_INVALID_ARGUMENT, "the metadata cannot be sent",
                                     NULL);
        call->drained = true;
        return SEND_AWAITED;
    }
    start(call, OP_HEADERS,
          (grpc_op){GRPC_OP_RECV_INITIAL_METADATA, .data.recv_initial_metadata = {&call->headers}});
    receive(call);
    return SEND_AWAITED;
}

static void on_refused(void *data)
{
    struct rpc_call *call = data;
    const struct rpc_call_callbacks *callbacks = g_steal_pointer(&call->callbacks);
    callbacks->on_end(&(struct rpc_status){RPC_UNAVAILABLE, call->refusal, (const char *const[]){NULL}},
                      call->data);
    call_unref(call); /* the caller's reference */
}

/* The core would abort for want of a descriptor, and go round a proxy that it cannot use. */
static const char *refusal_of(struct loop *loop, const char *proxy)
{
    if (proxy && !g_str_has_prefix(proxy, "http://"))
        return "gRPC can use only an http:// proxy; change https_proxy, or name the host in no_proxy";
    return loop_may_connect(loop) ? NULL : LOOP_NO_DESCRIPTORS;
}

struct rpc_call *rpc_call_open(struct loop *loop, const struct rpc_endpoint *endpoint, const char *path,
                               const char *const *metadata, const struct rpc_call_callbacks *callbacks,
                               void *data)
{
    static const struct send_kind kind = {"gRPC open", perform_open, call_unref};
    struct rpc_call *call = g_atomic_rc_box_new0(struct rpc_call);
    const char *colon = strrchr(endpoint->address, ':');
    g_autofree char *host = g_strndup(endpoint->address, colon ? (size_t)(colon - endpoint->address) : 0);
    g_autofree char *proxy = address_proxy(host);

    call->loop = loop;
    call->callbacks = callbacks;
    call->data = data;
    call->refusal = refusal_of(loop, proxy);
    if (call->refusal) {
        timer_start(loop, &call->timer, 0, on_refused, call);
        return call;
    }
    start_core();
    call->path = g_strdup(path);
    call->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    call->details = grpc_empty_slice();
    call->metadata = g_array_new(false, false, sizeof(grpc_metadata));
    for (; metadata && *metadata; metadata += 2) {
        grpc_metadata entry = {grpc_slice_from_copied_string(metadata[0]),
                               grpc_slice_from_copied_string(metadata[1])};
        g_array_append_val(call->metadata, entry);
    }
    if (loop_is_virtual(loop) && !endpoint->tls && g_str_equal(host, "localhost"))
        call->local_port = (uint16_t)g_ascii_strtoull(colon + 1, NULL, 10);
    if (!call->local_port)
        call->channel = channel_new(endpoint, host, proxy);
    loop_send(loop, &kind, g_atomic_rc_box_acquire(call));
    return call;
}

static enum send_outcome perform_outgoing(void *data)
{
    struct outgoing *outgoing = data;
    if (!outgoing->call->watch)
        return outgoing->message ? SEND_LOST : SEND_DONE;
    g_queue_push_tail(&outgoing->call->outbox, g_steal_pointer(&outgoing->message));
    send_next(outgoing->call);
    return SEND_AWAITED;
}

static void outgoing_free(void *data)
{
    struct outgoing *outgoing = data;
    grpc_byte_buffer_destroy(outgoing->message);
    call_unref(outgoing->call);
    g_free(outgoing);
}

static void send_outgoing(struct rpc_call *call, grpc_byte_buffer *message)
{
    static const struct send_kind kind = {"gRPC request", perform_outgoing, outgoing_free};
    struct outgoing outgoing = {g_atomic_rc_box_acquire(call), message};
    loop_send(call->loop, &kind, g_memdup2(&outgoing, sizeof outgoing));
}

void rpc_call_send(struct rpc_call *call, const uint8_t *bytes, size_t length)
{
    grpc_slice slice = grpc_slice_from_copied_buffer((const char *)bytes, length);
    send_outgoing(call, grpc_raw_byte_buffer_create(&slice, 1));
    grpc_slice_unref(slice);
}

void rpc_call_half_close(struct rpc_call *call)
{
    send_outgoing(call, NULL);
}

static enum send_outcome perform_cancel(void *data)
{
    struct rpc_call *call = data;
    if (!call->watch)
        return SEND_DONE;
    grpc_call_cancel(call->core, NULL);
    stop_watching(call);
    return SEND_AWAITED;
}

/* A loop that is freed with the cancel still queued must not leave the call open. */
static void release_cancel(void *call)
{
    perform_cancel(call);
    call_unref(call);
}

void rpc_call_cancel(struct rpc_call *call)
{
    static const struct send_kind kind = {"gRPC cancel", perform_cancel, release_cancel};
    if (!call || !g_steal_pointer(&call->callbacks))
        return;
    if (call->refusal)
        timer_stop(&call->timer);
    loop_send(call->loop, &kind, call);
}

const char *rpc_status_trailer(const struct rpc_status *status, const char *key)
{
    for (const char *const *trailer = status->trailers; *trailer; trailer += 2)
        if (strcmp(trailer[0], key) == 0)
            return trailer[1];
    return NULL;
}
