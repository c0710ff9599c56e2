/* libcurl's multi interface on our loop. A call holds a reference to its client, so that a cancel still in
 * the lockstep queue can be performed after its owner has gone. */
#include "base/http_client.h"

#include "base/address.h"
#include "base/instant.h"
#include "base/jw.h"
#include "base/large_text.h"
#include "base/tls.h"

#include <curl/curl.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <unistd.h>

#define LONGEST_PAUSE_MS HOURS(1)

enum {
    DEFAULT_MAX_REPLY_BYTES = 256 << 20,
    /* Below the idle limit of common servers, so that a request seldom meets a connection just closing. */
    MAX_IDLE_SECONDS = 2,
};

struct http_client {
    struct loop *loop;
    char *ca_file;
    int trusted_fd;  /* a file in memory with the authorities to trust; -1 until it is needed */
    bool has_joined; /* that file is whole */
    CURLM *multi;
    struct timer timer;
    GHashTable *sockets; /* descriptor -> struct socket */
    GQueue calls;        /* those whose callback is still due */

    GHashTable *pauses;            /* server -> the timer time, an int64_t, before which it gets no request */
    http_pause_callback *on_pause; /* NULL unless Retry-After is honoured */
    void *pause_data;
};

struct socket {
    struct http_client *client;
    int fd;
    struct watch *watch;
};

struct http_call {
    GList link;
    struct http_client *client;
    http_callback *callback; /* NULL once it has run or been cancelled */
    void *data;
    CURL *easy;
    char *server; /* HOST:PORT */
    bool under_way, sent, too_large, invalid, lacks_descriptor;
    struct curl_slist *headers, *recipients;
    GBytes *upload;
    GString *body;
    size_t uploaded, max_reply_bytes;
    GPtrArray *reply_headers;
    int64_t timeout_ms;
    struct timer timeout; /* or, before it leaves, the end of its server's pause */
};

static void client_clear(void *data)
{
    struct http_client *client = data;
    curl_multi_cleanup(client->multi);
    timer_stop(&client->timer);
    g_hash_table_unref(client->sockets);
    g_hash_table_unref(client->pauses);
    if (client->trusted_fd >= 0)
        close(client->trusted_fd);
    g_free(client->ca_file);
}

static void client_unref(struct http_client *client)
{
    g_rc_box_release_full(client, client_clear);
}

static void leave_multi(struct http_call *call)
{
    if (call->under_way)
        curl_multi_remove_handle(call->client->multi, call->easy);
    call->under_way = false;
}

static void call_clear(void *data)
{
    struct http_call *call = data;
    leave_multi(call);
    curl_easy_cleanup(call->easy);
    curl_slist_free_all(call->headers);
    curl_slist_free_all(call->recipients);
    g_bytes_unref(call->upload);
    g_string_free(call->body, true);
    g_ptr_array_unref(call->reply_headers);
    g_free(call->server);
    client_unref(call->client);
}

static void call_unref(void *call)
{
    g_rc_box_release_full(call, call_clear);
}

static http_callback *detach(struct http_call *call)
{
    http_callback *callback = call->callback;
    call->callback = NULL;
    timer_stop(&call->timeout);
    g_queue_unlink(&call->client->calls, &call->link);
    return callback;
}

/* Retry-After is a number of seconds, or a date by the server's own clock. */
static int64_t retry_after_ms(const struct http_reply *reply, int64_t now_ms)
{
    const char *value = http_reply_header(reply, "Retry-After", 0);
    const char *date = http_reply_header(reply, "Date", 0);
    if (!value || (reply->status != 429 && reply->status != 503))
        return 0;
    if (!value[strspn(value, G_CSET_DIGITS)])
        return SECONDS((int64_t)MIN(g_ascii_strtoull(value, NULL, 10), LONGEST_PAUSE_MS / 1000));
    int64_t sent_s = date ? curl_getdate(date, NULL) : -1;
    int64_t pause_ms = SECONDS(curl_getdate(value, NULL)) - (sent_s < 0 ? now_ms : SECONDS(sent_s));
    return CLAMP(pause_ms, 0, LONGEST_PAUSE_MS);
}

static int64_t pause_left_ms(const struct http_call *call)
{
    const int64_t *end_ms = g_hash_table_lookup(call->client->pauses, call->server);
    return end_ms ? *end_ms - loop_elapsed_ms(call->client->loop) : 0;
}

static void note_pause(const struct http_call *call, const struct http_reply *reply)
{
    struct http_client *client = call->client;
    int64_t pause_ms = client->on_pause ? retry_after_ms(reply, loop_calendar_ms(client->loop)) : 0;
    if (pause_ms == 0 || pause_ms <= pause_left_ms(call))
        return;
    int64_t end_ms = loop_elapsed_ms(client->loop) + pause_ms;
    g_hash_table_insert(client->pauses, g_strdup(call->server), g_memdup2(&end_ms, sizeof end_ms));
    client->on_pause(reply->status, pause_ms, client->pause_data);
}

static void report(struct http_call *call, http_callback *callback, enum http_failure failure)
{
    static const char *const texts[] = {
        [HTTP_UNREACHABLE] = "the server could not be reached",
        [HTTP_BROKEN] = "the connection ended before the reply did",
        [HTTP_TIMED_OUT] = "no reply came in time",
        [HTTP_TOO_LARGE] = "the reply is larger than the buffer",
        [HTTP_UNTRUSTED] = "TLS failed: the server's certificate is not trusted, or it does not speak TLS",
        [HTTP_INVALID] = "the URL or a header is not valid",
    };
    long status = 0;

    if (failure == HTTP_ANSWERED)
        curl_easy_getinfo(call->easy, CURLINFO_RESPONSE_CODE, &status);
    else
        g_string_truncate(call->body, 0);
    g_ptr_array_add(call->reply_headers, NULL);
    struct http_reply reply = {
        .failure = failure,
        .failure_text =
            call->lacks_descriptor && failure != HTTP_ANSWERED ? LOOP_NO_DESCRIPTORS : texts[failure],
        .status = (unsigned)status,
        .body = call->body->str,
        .body_length = call->body->len,
        .headers = (const char *const *)call->reply_headers->pdata,
    };
    note_pause(call, &reply);
    callback(&reply, call->data);
}

static enum http_failure failure_of(const struct http_call *call, CURLcode code)
{
    long status = 0;
    curl_easy_getinfo(call->easy, CURLINFO_RESPONSE_CODE, &status);
    /* A mail server's refusal is an answer too. */
    if (code == CURLE_OK || (call->recipients && status >= 400))
        return HTTP_ANSWERED;
    if (call->too_large)
        return HTTP_TOO_LARGE;

    switch (code) {
    case CURLE_COULDNT_CONNECT:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
        /* In virtual time it must not matter whether curl saw in time that an idle connection had been cut.
         */
        return call->sent && !loop_is_virtual(call->client->loop) ? HTTP_BROKEN : HTTP_UNREACHABLE;
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_USE_SSL_FAILED:
        return HTTP_UNTRUSTED;
    case CURLE_URL_MALFORMAT:
    case CURLE_UNSUPPORTED_PROTOCOL:
        return HTTP_INVALID;
    default:
        return HTTP_BROKEN;
    }
}

static void drive(struct http_client *client, curl_socket_t fd, int events)
{
    int count;
    g_rc_box_acquire(client);
    curl_multi_socket_action(client->multi, fd, events, &count);

    for (CURLMsg *message; (message = curl_multi_info_read(client->multi, &count));) {
        struct http_call *call;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &call);
        enum http_failure failure = failure_of(call, message->data.result);
        leave_multi(call);
        loop_observed(client->loop);
        if (call->callback) {
            report(call, detach(call), failure);
            call_unref(call);
        }
    }
    client_unref(client);
}

static void on_socket_ready(uint32_t events, void *data)
{
    const struct socket *socket = data;
    drive(socket->client, socket->fd,
          (events & (EPOLLIN | EPOLLHUP | EPOLLERR) ? CURL_CSELECT_IN : 0) |
              (events & EPOLLOUT ? CURL_CSELECT_OUT : 0));
}

static void socket_free(void *data)
{
    watch_free(((struct socket *)data)->watch);
    g_free(data);
}

static int on_socket_change(CURL *easy, curl_socket_t fd, int what, void *data, void *unused)
{
    struct http_client *client = data;
    struct socket *socket = g_hash_table_lookup(client->sockets, &fd);
    uint32_t events = (what & CURL_POLL_IN ? EPOLLIN : 0) | (what & CURL_POLL_OUT ? EPOLLOUT : 0);

    if (what == CURL_POLL_REMOVE) {
        g_hash_table_remove(client->sockets, &fd);
    } else if (socket) {
        watch_change(socket->watch, events);
    } else {
        socket = g_new(struct socket, 1);
        *socket = (struct socket){client, fd, watch_new(client->loop, fd, events, on_socket_ready, socket)};
        g_hash_table_insert(client->sockets, &socket->fd, socket);
    }
    return 0;
}

static void on_timer(void *client)
{
    drive(client, CURL_SOCKET_TIMEOUT, 0);
}

static int on_timer_change(CURLM *multi, long timeout_ms, void *data)
{
    struct http_client *client = data;
    if (timeout_ms < 0)
        timer_stop(&client->timer);
    else
        timer_start_real(client->loop, &client->timer, timeout_ms, on_timer, client);
    return 0;
}

struct http_client *http_client_new(struct loop *loop, const char *ca_file)
{
    struct http_client *client = g_rc_box_new0(struct http_client);

    curl_global_init(CURL_GLOBAL_DEFAULT);
    client->loop = loop;
    client->ca_file = g_strdup(ca_file);
    client->trusted_fd = -1;
    client->pauses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    client->sockets = g_hash_table_new_full(g_int_hash, g_int_equal, NULL, socket_free);
    client->multi = curl_multi_init();
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETFUNCTION, on_socket_change);
    curl_multi_setopt(client->multi, CURLMOPT_SOCKETDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERFUNCTION, on_timer_change);
    curl_multi_setopt(client->multi, CURLMOPT_TIMERDATA, client);
    curl_multi_setopt(client->multi, CURLMOPT_MAXCONNECTS, 128L);
    return client;
}

void http_client_honour_retry_after(struct http_client *client, http_pause_callback *on_pause, void *data)
{
    client->on_pause = on_pause;
    client->pause_data = data;
}

void http_client_free(struct http_client *client)
{
    if (!client)
        return;
    while (client->calls.head)
        http_call_cancel(client->calls.head->data);
    client_unref(client);
}

static size_t on_body(const char *bytes, size_t size, size_t length, void *data)
{
    struct http_call *call = data;
    call->too_large = call->body->len + length > call->max_reply_bytes;
    if (call->too_large)
        return 0;
    jw_append(call->body, bytes, length);
    return length;
}

static size_t on_header(const char *line, size_t size, size_t length, void *data)
{
    struct http_call *call = data;
    if (memchr(line, ':', length))
        g_ptr_array_add(call->reply_headers, g_strchomp(g_strndup(line, length)));
    return length;
}

static const char *upload_text(const struct http_call *call)
{
    return g_bytes_get_size(call->upload) ? g_bytes_get_data(call->upload, NULL) : "";
}

static size_t on_upload(char *buffer, size_t size, size_t room, void *data)
{
    struct http_call *call = data;
    size_t length = MIN(room, g_bytes_get_size(call->upload) - call->uploaded);
    memcpy(buffer, upload_text(call) + call->uploaded, length);
    call->uploaded += length;
    return length;
}

/* curl asks again when a reused connection has died and it means to repeat the request. */
static int on_about_to_send(void *data, char *address, char *local_address, int port, int local_port)
{
    struct http_call *call = data;
    bool repeated = call->sent;
    call->sent = true;
    return repeated ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
}

static curl_socket_t open_socket(void *data, curlsocktype purpose, struct curl_sockaddr *address)
{
    struct http_call *call = data;
    call->lacks_descriptor = !loop_may_connect(call->client->loop);
    if (call->lacks_descriptor)
        return CURL_SOCKET_BAD;
    int fd = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    /* Closing then resets the connection, which leaves no TIME_WAIT. */
    if (fd >= 0 && loop_is_virtual(call->client->loop))
        setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    return fd;
}

static bool has_line_break(const char *text)
{
    return text && strpbrk(text, "\r\n");
}

static struct curl_slist *list_of(struct http_call *call, const char *const *lines)
{
    struct curl_slist *list = NULL;
    for (; lines && *lines; lines++) {
        call->invalid |= has_line_break(*lines);
        /* curl drops a header without a value, unless it is written "Name;". */
        const char *colon = strchr(*lines, ':');
        bool empty = colon && !colon[1 + strspn(colon + 1, " ")];
        g_autofree char *bare = empty ? g_strdup_printf("%.*s;", (int)(colon - *lines), *lines) : NULL;
        list = curl_slist_append(list, empty ? bare : *lines);
    }
    return list;
}

static void set_mail_options(struct http_call *call, const struct http_request *request, bool loopback)
{
    call->invalid |= has_line_break(request->mail_from);
    call->recipients = list_of(call, request->mail_to);
    curl_easy_setopt(call->easy, CURLOPT_MAIL_FROM, request->mail_from);
    curl_easy_setopt(call->easy, CURLOPT_MAIL_RCPT, call->recipients);
    curl_easy_setopt(call->easy, CURLOPT_USE_SSL,
                     (long)(request->username && !loopback ? CURLUSESSL_ALL : CURLUSESSL_TRY));
    curl_easy_setopt(call->easy, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(call->easy, CURLOPT_READFUNCTION, on_upload);
    curl_easy_setopt(call->easy, CURLOPT_READDATA, call);
    curl_easy_setopt(call->easy, CURLOPT_FORBID_REUSE, 1L);
}

static void set_http_options(struct http_call *call, const struct http_request *request)
{
    const char *method = request->method ? request->method : "GET";

    call->invalid |= method[strspn(method, G_CSET_A_2_Z)] != '\0';
    call->headers = curl_slist_append(list_of(call, request->headers), "Expect:");
    curl_easy_setopt(call->easy, CURLOPT_HTTPHEADER, call->headers);
    curl_easy_setopt(call->easy, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(call->easy, CURLOPT_USERAGENT, "orgsim/" ORGSIM_VERSION);
    curl_easy_setopt(call->easy, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(call->easy, CURLOPT_NOBODY, (long)g_str_equal(method, "HEAD"));
    if (request->body || g_str_equal(method, "POST")) {
        curl_easy_setopt(call->easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)g_bytes_get_size(call->upload));
        curl_easy_setopt(call->easy, CURLOPT_POSTFIELDS, upload_text(call));
    }
}

/* libcurl on GnuTLS takes one file of authorities, beside the system's folder. Two are joined in memory. */
static char *join_authorities(struct http_client *client)
{
    if (client->trusted_fd < 0) {
        g_autofree char *pem = tls_trusted_pem(client->ca_file);
        client->trusted_fd = memfd_create("authorities", MFD_CLOEXEC);
        client->has_joined = write(client->trusted_fd, pem, strlen(pem)) == (ssize_t)strlen(pem);
    }
    /* A limit on the size of files binds that one too, and then fewer are trusted. */
    return client->has_joined ? g_strdup_printf("/proc/self/fd/%d", client->trusted_fd)
                              : g_strdup(client->ca_file);
}

static void set_authorities(struct http_call *call)
{
    const char *own = call->client->ca_file, *system = tls_system_ca_file();
    g_autofree char *file = own && system ? join_authorities(call->client) : g_strdup(own ? own : system);
    if (file)
        curl_easy_setopt(call->easy, CURLOPT_CAINFO, file);
    if (system)
        curl_easy_setopt(call->easy, CURLOPT_CAPATH, NULL);
}

static void set_options(struct http_call *call, const struct http_request *request)
{
    static const char *const mail_schemes[] = {"smtp", "smtps", NULL}, *const http_schemes[] = {
                                                                           "http", "https", NULL};
    g_autofree char *scheme = NULL, *host = NULL;
    CURL *easy = call->easy;
    bool is_virtual = loop_is_virtual(call->client->loop);

    /* The host is decoded, as libcurl will decode it. */
    GUriFlags flags = G_URI_FLAGS_ENCODED_PATH | G_URI_FLAGS_ENCODED_QUERY | G_URI_FLAGS_ENCODED_FRAGMENT;
    int port = -1;
    g_uri_split(request->url, flags | G_URI_FLAGS_PARSE_RELAXED, &scheme, NULL, &host, &port, NULL, NULL,
                NULL, NULL);
    call->server = g_strdup_printf("%s:%d", host ? host : "", port);
    bool loopback = host && address_is_loopback(host);
    bool has_scheme = scheme && g_strv_contains(request->mail_to ? mail_schemes : http_schemes, scheme);
    bool may_reach = host && (loopback || !is_virtual); /* a virtual loop never leaves this machine */
    call->invalid = !has_scheme || !may_reach;

    curl_easy_setopt(easy, CURLOPT_URL, request->url);
    curl_easy_setopt(easy, CURLOPT_PRIVATE, call);
    curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, call);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, call);
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_about_to_send);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, call);
    curl_easy_setopt(easy, CURLOPT_MAXAGE_CONN, is_virtual ? (long)INT_MAX : (long)MAX_IDLE_SECONDS);
    curl_easy_setopt(easy, CURLOPT_USERNAME, request->username);
    curl_easy_setopt(easy, CURLOPT_PASSWORD, request->password);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETFUNCTION, open_socket);
    curl_easy_setopt(easy, CURLOPT_OPENSOCKETDATA, call);
    curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    if (loopback)
        curl_easy_setopt(easy, CURLOPT_PROXY, "");
    else
        curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "gzip");
    if (g_strcmp0(scheme, "http") != 0)
        set_authorities(call);
    if (request->mail_to)
        set_mail_options(call, request, loopback);
    else
        set_http_options(call, request);
}

static enum send_outcome perform_request(void *data)
{
    struct http_call *call = data;
    if (!call->callback)
        return SEND_DONE;
    call->under_way = true;
    curl_multi_add_handle(call->client->multi, call->easy);
    return SEND_AWAITED;
}

static enum send_outcome perform_cancel(void *data)
{
    struct http_call *call = data;
    bool open = call->under_way;
    leave_multi(call);
    return open ? SEND_AWAITED : SEND_DONE;
}

static const struct send_kind request_send = {"HTTP request", perform_request, call_unref},
                              cancel_send = {"HTTP cancel", perform_cancel, call_unref};

static void on_give_up(void *data)
{
    struct http_call *call = data;
    http_callback *callback = detach(call);

    loop_send(call->client->loop, &cancel_send, g_rc_box_acquire(call));
    report(call, callback, call->invalid ? HTTP_INVALID : HTTP_TIMED_OUT);
    call_unref(call);
}

static void depart(void *data)
{
    struct http_call *call = data;
    struct loop *loop = call->client->loop;
    int64_t pause_ms = pause_left_ms(call);
    if (pause_ms > 0) {
        timer_start(loop, &call->timeout, pause_ms, depart, call);
        return;
    }
    if (call->timeout_ms)
        timer_start(loop, &call->timeout, call->timeout_ms, on_give_up, call);
    loop_send(loop, &request_send, g_rc_box_acquire(call));
}

struct http_call *http_client_call(struct http_client *client, const struct http_request *request,
                                   http_callback *callback, void *data)
{
    struct http_call *call = g_rc_box_new0(struct http_call);

    call->link.data = call;
    call->client = g_rc_box_acquire(client);
    call->callback = callback;
    call->data = data;
    call->easy = curl_easy_init();
    call->upload = large_text_keep(request->body, request->body_length);
    call->body = g_string_new(NULL);
    call->reply_headers = g_ptr_array_new_with_free_func(g_free);
    call->max_reply_bytes = request->max_reply_bytes ? request->max_reply_bytes : DEFAULT_MAX_REPLY_BYTES;
    call->timeout_ms = request->timeout_ms;
    set_options(call, request);
    g_queue_push_tail_link(&client->calls, &call->link);

    if (call->invalid)
        timer_start(client->loop, &call->timeout, 0, on_give_up, call);
    else
        depart(call);
    return call;
}

void http_call_cancel(struct http_call *call)
{
    if (call && call->callback) {
        detach(call);
        loop_send(call->client->loop, &cancel_send, call);
    }
}

const char *http_reply_header(const struct http_reply *reply, const char *name, unsigned index)
{
    size_t length = strlen(name);
    for (const char *const *line = reply->headers; *line; line++)
        if (g_ascii_strncasecmp(*line, name, length) == 0 && (*line)[length] == ':' && index-- == 0)
            return *line + length + 1 + strspn(*line + length + 1, " \t");
    return NULL;
}
