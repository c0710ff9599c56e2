#include "base/instant.h"
#include "base/large_text.h"
#include "base/span.h"
#include "sender/login_advice.h"
#include "sender/session.h"
#include "sender/url.h"

#include <string.h>

enum { TOKEN_TIMEOUT_MS = 60000, CALL_TIMEOUT_MS = 180000, MAX_TOKEN_REPLY_BYTES = 1 << 20 };

/* Each refusal counts towards locking the user out, so they are kept far apart. */
#define FIRST_REFUSAL_PAUSE_MS MINUTES(15)
#define LONGEST_REFUSAL_PAUSE_MS HOURS(4)

struct login_failure {
    char *code;
    char *line;
};

struct login {
    struct login_options options; /* with its own copies of the texts */
    GStringChunk *texts;
    struct login_session session; /* without a token when there is none */
    struct http_call *token_call;
    GQueue waiting; /* for the token */
    GQueue sent;
    struct timer resume; /* serves the waiting when there is a session already, or a standing refusal */

    bool has_signed_in;
    bool has_given_up;
    struct login_failure refusal; /* the latest definite one */
    int64_t refusal_pause_ms;     /* after it; 0 once a sign-in has succeeded */
    int64_t refused_until_ms;     /* timer time */
};

struct login_call {
    GList link;
    GQueue *queue; /* the one that it is in */
    struct login *login;
    login_done_fn *done;
    void *user;
    char *method, *path; /* no path: it only signs in */
    GPtrArray *headers;
    GBytes *body;
    int64_t timeout_ms;
    struct http_call *http;
    unsigned session_number;
    bool repeated;
};

static void clear_failure(struct login_failure *failure)
{
    g_free(failure->code);
    g_free(failure->line);
}

static const char *keep(struct login *login, const char *text)
{
    return text ? g_string_chunk_insert(login->texts, text) : NULL;
}

struct login *login_new(const struct login_options *options)
{
    struct login *login = g_new0(struct login, 1);
    login->texts = g_string_chunk_new(256);
    login->options = *options;
    login->options.url = keep(login, options->url);
    login->options.pinned_url = keep(login, options->pinned_url);
    login->options.api_version = keep(login, options->api_version);
    login->options.user_alias = keep(login, options->user_alias);
    login->options.client_alias = keep(login, options->client_alias);
    return login;
}

void login_free(struct login *login)
{
    while (login->waiting.head)
        login_call_cancel(login->waiting.head->data);
    while (login->sent.head)
        login_call_cancel(login->sent.head->data);
    http_call_cancel(login->token_call);
    timer_stop(&login->resume);
    login_reject(login, login->session.number);
    clear_failure(&login->refusal);
    g_string_chunk_free(login->texts);
    g_free(login);
}

const char *login_api_version(const struct login *login)
{
    return login->options.api_version;
}

const struct login_session *login_session(const struct login *login)
{
    return login->session.token ? &login->session : NULL;
}

int64_t login_pause_ms(const struct login *login)
{
    return MAX(login->refused_until_ms - loop_elapsed_ms(login->options.loop), 0);
}

bool login_has_given_up(const struct login *login)
{
    return login->has_given_up;
}

void login_reject(struct login *login, unsigned number)
{
    if (number != login->session.number)
        return;
    g_clear_pointer(&login->session.token, g_free);
    g_clear_pointer(&login->session.instance_url, g_free);
    g_clear_pointer(&login->session.org_id, g_free);
}

/* Requests. */

static struct http_call *send_to(struct login *login, const char *base, const char *token,
                                 struct http_request request, http_callback *callback, void *data)
{
    g_autoptr(GPtrArray) headers = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *header = request.headers; header && *header; header++)
        g_ptr_array_add(headers, g_strdup(*header));
    if (token)
        g_ptr_array_add(headers, g_strconcat("Authorization: Bearer ", token, NULL));
    if (login->options.pinned_url) {
        g_autofree char *host = url_authority(base);
        g_ptr_array_add(headers, g_strconcat("Host: ", host, NULL));
        base = login->options.pinned_url;
    }
    g_ptr_array_add(headers, NULL);
    /* Exactly one slash, so that no path can become part of the host. */
    g_autofree char *url =
        g_strconcat(base, g_str_has_suffix(base, "/") ? "" : "/", request.url + (*request.url == '/'), NULL);
    request.url = url;
    request.headers = (const char *const *)headers->pdata;
    return http_client_call(login->options.http, &request, callback, data);
}

struct http_call *login_send(struct login *login, const struct http_request *request, http_callback *callback,
                             void *data)
{
    return send_to(login, login->session.instance_url, login->session.token, *request, callback, data);
}

/* Replies. */

char *login_failure_code(const struct http_reply *reply)
{
    static const char *const codes[] = {
        [HTTP_UNREACHABLE] = "UNREACHABLE", [HTTP_BROKEN] = "CONNECTION_BROKEN",
        [HTTP_TIMED_OUT] = "TIMED_OUT",     [HTTP_TOO_LARGE] = "REPLY_TOO_LARGE",
        [HTTP_UNTRUSTED] = "TLS_FAILED",    [HTTP_INVALID] = "INVALID_REQUEST",
    };
    return reply->failure == HTTP_ANSWERED ? g_strdup_printf("HTTP_%u", reply->status)
                                           : g_strdup(codes[reply->failure]);
}

static bool is_success(const struct http_reply *reply)
{
    return reply->status / 100 == 2;
}

/* REST errors are an array of objects, and OAuth errors one object. */
static struct login_failure read_failure(const struct http_reply *reply)
{
    struct span body = span_parse(reply->body, reply->body_length);
    struct span_walk first = span_walk(body);
    bool is_rest = !first.keyed && span_next(&first);
    char *code = span_text(is_rest ? span_get(first.value, "errorCode") : span_get(body, "error"));
    g_autofree char *text =
        span_text(is_rest ? span_get(first.value, "message") : span_get(body, "error_description"));
    if (!code)
        code = login_failure_code(reply);
    if (!text && reply->failure_text)
        text = g_strdup(reply->failure_text);
    if (!text)
        text =
            g_strdup(reply->status >= 500 ? "the org is unavailable" : "the org did not answer as expected");
    return (struct login_failure){code,
                                  g_strconcat(code, ": ", g_strstrip(g_strdelimit(text, "\r\n", ' ')), NULL)};
}

static void enqueue(struct login_call *call, GQueue *queue)
{
    if (call->queue)
        g_queue_unlink(call->queue, &call->link);
    call->queue = queue;
    g_queue_push_tail_link(queue, &call->link);
}

void login_call_cancel(struct login_call *call)
{
    if (!call)
        return;
    g_queue_unlink(call->queue, &call->link);
    http_call_cancel(call->http);
    g_clear_pointer(&call->headers, g_ptr_array_unref);
    g_clear_pointer(&call->body, g_bytes_unref);
    g_free(call->method);
    g_free(call->path);
    g_free(call);
}

static void finish(struct login_call *call, const struct login_reply *reply)
{
    login_done_fn *done = call->done;
    void *user = call->user;
    login_call_cancel(call);
    done(reply, user);
}

/* Authorised calls. */

static void await_session(struct login_call *call);

static void on_reply(const struct http_reply *reply, void *data)
{
    struct login_call *call = data;
    call->http = NULL;
    if (reply->status == 401) {
        login_reject(call->login, call->session_number);
        if (!call->repeated) {
            call->repeated = true;
            await_session(call);
            return;
        }
    }
    struct login_failure failure = is_success(reply) ? (struct login_failure){0} : read_failure(reply);
    const char *type = http_reply_header(reply, "Content-Type", 0);
    finish(call, &(struct login_reply){.status = (int)reply->status,
                                       .code = failure.code,
                                       .error = failure.line,
                                       .content_type = type ? type : "",
                                       .body = reply->body,
                                       .body_size = reply->body_length});
    clear_failure(&failure);
}

static void send_call(struct login_call *call)
{
    struct http_request request = {.method = call->method,
                                   .url = call->path,
                                   .headers = (const char *const *)call->headers->pdata,
                                   .timeout_ms = call->timeout_ms};
    if (call->body)
        request.body = g_bytes_get_data(call->body, &request.body_length);
    enqueue(call, &call->login->sent);
    call->session_number = call->login->session.number;
    call->http = login_send(call->login, &request, on_reply, call);
}

/* Signing in. */

static void request_token(struct login *login);

static void serve_waiting(void *data)
{
    struct login *login = data;
    while (login->waiting.head && login_session(login)) {
        struct login_call *call = login->waiting.head->data;
        if (call->path)
            send_call(call);
        else
            finish(call, &(struct login_reply){.status = 200, .content_type = "", .body = ""});
    }
    if (login->waiting.head)
        request_token(login);
}

/* Those who ask again from their callback wait for the next attempt. */
static void fail_waiting(struct login *login, const struct login_failure *failure)
{
    GQueue failed = G_QUEUE_INIT;
    while (login->waiting.head)
        enqueue(login->waiting.head->data, &failed);
    while (failed.head)
        finish(failed.head->data,
               &(struct login_reply){
                   .code = failure->code, .error = failure->line, .content_type = "", .body = ""});
}

/* The identity URL ends in /ORG/USER. */
static char *org_id_of(struct span identity)
{
    g_autofree char *url = span_text(identity);
    g_auto(GStrv) parts = g_strsplit(url ? url : "", "/", 0);
    unsigned count = g_strv_length(parts);
    return count >= 2 ? g_strdup(parts[count - 2]) : NULL;
}

static bool is_header_safe(const char *text)
{
    const char *at = text;
    while (at && g_ascii_isgraph(*at))
        at++;
    return at != text && !*at;
}

static bool may_call(const struct login *login, const char *url)
{
    return is_header_safe(url) &&
           (login->options.pinned_url ? strstr(url, "://") != NULL : url_is_private(url));
}

static bool read_session(struct login *login, const struct http_reply *reply)
{
    struct span body = span_parse(reply->body, reply->body_length);
    struct login_session *session = &login->session;
    *session =
        (struct login_session){session->number + 1, span_text(span_get(body, "access_token")),
                               span_text(span_get(body, "instance_url")), org_id_of(span_get(body, "id"))};
    g_autofree char *issued_at = span_text(span_get(body, "issued_at"));
    gint64 issued_ms;
    if (issued_at && g_ascii_string_to_signed(issued_at, 10, 0, DAYS(365) * 9000, &issued_ms, NULL))
        session->clock_offset_ms = issued_ms - loop_calendar_ms(login->options.loop);
    if (is_header_safe(session->token) && is_header_safe(session->org_id) &&
        may_call(login, session->instance_url))
        return true;
    login_reject(login, session->number);
    return false;
}

static void repeat_refusal(void *data)
{
    struct login *login = data;
    fail_waiting(login, &login->refusal);
}

static void note_refusal(struct login *login, const struct login_failure *failure)
{
    const struct login_options *options = &login->options;
    if (options->pauses_after_refusal) {
        clear_failure(&login->refusal);
        login->refusal = (struct login_failure){g_strdup(failure->code), g_strdup(failure->line)};
        login->refusal_pause_ms =
            CLAMP(2 * login->refusal_pause_ms, FIRST_REFUSAL_PAUSE_MS, LONGEST_REFUSAL_PAUSE_MS);
        login->refused_until_ms = loop_elapsed_ms(options->loop) + login->refusal_pause_ms;
    }
    login->has_given_up = !login->has_signed_in && options->on_first_refused;
    if (login->has_given_up)
        options->on_first_refused(failure->line, options->data);
}

static void on_token(const struct http_reply *reply, void *data)
{
    struct login *login = data;
    login->token_call = NULL;
    if (is_success(reply) && read_session(login, reply)) {
        login->has_signed_in = true;
        login->refusal_pause_ms = 0;
        serve_waiting(login);
        return;
    }
    struct login_failure failure = read_failure(reply);
    g_autofree char *said = failure.line;
    bool is_clients_fault = reply->status == 400 || reply->status == 401;
    const char *advice = is_clients_fault ? login_advice(said, login->options.user_alias != NULL) : NULL;
    failure.line = g_strconcat(said, " (while signing in)", advice ? ". " : NULL, advice, NULL);
    if (advice)
        note_refusal(login, &failure);
    fail_waiting(login, &failure);
    clear_failure(&failure);
}

static void add_pair(GString *form, const struct login *login, const char *alias, const char *user_key,
                     const char *password_key)
{
    const struct credential *entry = credentials_find(login->options.credentials, alias);
    g_string_append_printf(form, "&%s=", user_key);
    g_string_append_uri_escaped(form, entry ? entry->user : "", NULL, false);
    g_string_append_printf(form, "&%s=", password_key);
    g_string_append_uri_escaped(form, entry ? entry->password : "", NULL, false);
}

static void request_token(struct login *login)
{
    static const char *const headers[] = {"Content-Type: application/x-www-form-urlencoded",
                                          "Accept: application/json", NULL};
    const struct login_options *options = &login->options;
    if (login->token_call)
        return;
    if (login_pause_ms(login) > 0) {
        timer_start(options->loop, &login->resume, 0, repeat_refusal, login);
        return;
    }
    g_autoptr(GString) form =
        g_string_new(options->user_alias ? "grant_type=password" : "grant_type=client_credentials");
    add_pair(form, login, options->client_alias, "client_id", "client_secret");
    if (options->user_alias)
        add_pair(form, login, options->user_alias, "username", "password");
    struct http_request request = {.method = "POST",
                                   .url = "/services/oauth2/token",
                                   .headers = headers,
                                   .body = form->str,
                                   .body_length = form->len,
                                   .timeout_ms = TOKEN_TIMEOUT_MS,
                                   .max_reply_bytes = MAX_TOKEN_REPLY_BYTES};
    login->token_call = send_to(login, options->url, NULL, request, on_token, login);
}

static void await_session(struct login_call *call)
{
    struct login *login = call->login;
    enqueue(call, &login->waiting);
    if (!login_session(login))
        request_token(login);
    else if (call->path)
        send_call(call);
    else
        timer_start(login->options.loop, &login->resume, 0, serve_waiting, login);
}

static struct login_call *new_call(struct login *login, login_done_fn *done, void *user)
{
    struct login_call *call = g_new(struct login_call, 1);
    *call = (struct login_call){.link.data = call, .login = login, .done = done, .user = user};
    return call;
}

struct login_call *login_sign_in(struct login *login, login_done_fn *done, void *user)
{
    struct login_call *call = new_call(login, done, user);
    await_session(call);
    return call;
}

struct login_call *login_call(struct login *login, const struct login_request *request, login_done_fn *done,
                              void *user)
{
    struct login_call *call = new_call(login, done, user);
    call->method = g_strdup(request->method);
    call->path = g_strdup(request->path);
    call->body = request->body ? large_text_keep(request->body, request->body_size) : NULL;
    call->timeout_ms = request->timeout_ms ? request->timeout_ms : CALL_TIMEOUT_MS;
    call->headers = g_ptr_array_new_with_free_func(g_free);
    for (const char *const *header = request->headers; header && *header; header += 2)
        g_ptr_array_add(call->headers, g_strconcat(header[0], ": ", header[1], NULL));
    g_ptr_array_add(call->headers, NULL);
    await_session(call);
    return call;
}
