/* The `http` step: a request and its reply. */
#include "base/http_client.h"
#include "base/instant.h"
#include "sender/credentials.h"
#include "sender/flow/scope.h"
#include "sender/flow/steps.h"
#include "sender/url.h"

#define MESSAGE_ID_HEADER "SAP_MessageProcessingLogID"

enum { MAX_REPLY_BYTES = 64 << 20, QUOTED_REPLY_BYTES = 200, KEPT_REPLY_BYTES = 1 << 20 };

const struct shape http_step_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS(
        {"url", &scope_text_shape,
         "A whole address, or a path on the target. The default is the target's own address. Of an "
         "expression's value only the path and query count."},
        {"method", SHAPE_WORDS("POST", "PUT", "PATCH", "DELETE", "GET", "HEAD"),
         "POST by default. GET and HEAD send no body."},
        {"headers", SHAPE_MAP_OF(&scope_text_shape),
         "Sent before the message's own headers, of which those that begin with Camel stay behind."},
        {"passHeaders", &shape_text_list,
         "If given, only these of the message's headers go along. `*` stands for any text."},
        {"replyHeaders", &shape_text_list, "The reply's headers that become the message's; none by default."},
        {"keepBody", &shape_boolean, "Whether the body stays, instead of the reply's. False by default."},
        {"lookup", &shape_boolean,
         "Whether the call only asks for something, and so delivers nothing. False by default."},
        {"credential", &shape_text, "The alias of a credential to sign in with."},
        {"authentication", SHAPE_WORDS("basic", "bearer"),
         "basic by default; bearer sends the password as a token."},
        {"timeout", &shape_duration, "60s by default."},
        {"retry",
         SHAPE_RECORD_OF({"times", SHAPE_RANGE(1, 100), "How often at most.", true},
                         {"interval", &shape_duration, "The wait before each; 5s by default."},
                         {"statuses", SHAPE_LIST_OF(SHAPE_RANGE(100, 599)),
                          "The replies that cause one, besides a connection that fails."}),
         "Tries again before the step fails. The message waits meanwhile."},
        {"failOnStatus", &shape_boolean,
         "Whether a status outside 2xx fails the step, as HTTP_503 and so on. True by default."})};

static const char *const failure_codes[] = {
    [HTTP_UNREACHABLE] = "HTTP_UNREACHABLE", [HTTP_BROKEN] = "HTTP_BROKEN",
    [HTTP_TIMED_OUT] = "HTTP_TIMED_OUT",     [HTTP_TOO_LARGE] = "HTTP_TOO_LARGE",
    [HTTP_UNTRUSTED] = "HTTP_UNTRUSTED",     [HTTP_INVALID] = "HTTP_INVALID",
};

struct step_request {
    struct flow_run *run;
    const struct node *arguments;
    int64_t retries;
    struct http_call *call; /* NULL during the pause */
    struct timer pause;
};

static bool is_read(const struct node *arguments)
{
    const char *method = node_text(arguments, "method", "POST");
    return g_str_equal(method, "GET") || g_str_equal(method, "HEAD");
}

static bool is_lookup(const struct node *arguments)
{
    return node_boolean(arguments, "lookup", false);
}

bool http_step_sends(const struct node *arguments)
{
    return !is_read(arguments) && !is_lookup(arguments);
}

static bool is_header_name(const char *name)
{
    return *name && name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_.")] == '\0';
}

bool http_step_check(struct flow_plan *plan, const struct node *arguments, GError **error)
{
    const struct node *at = node_get(arguments, "url");
    const char *url = node_is(at, NODE_SCALAR) ? at->text : "/";
    if (*url == '/')
        plan->needs_target = plan->needs_target ? plan->needs_target : arguments;
    else if (g_str_has_prefix(url, "http://") || g_str_has_prefix(url, "https://"))
        plan->own_url = plan->own_url ? plan->own_url : at;
    else
        return node_fail(at, error, "`url` must begin with https://, http:// or /");
    bool signs = node_text(arguments, "credential", NULL) != NULL;
    if (signs && *url == '/' && !plan->signs_target)
        plan->signs_target = arguments;
    if (signs && *url != '/' && !url_is_confidential(url))
        return node_fail(at, error, "a credential is sent only over https, or to this machine");
    node_foreach (node_get(arguments, "headers"), entry)
        if (!is_header_name(entry->key->text))
            return node_fail(entry->key, error, "a header's name has only letters, digits, dots, - and _");
    plan_note_alias(plan, node_get(arguments, "credential"));
    return scope_check_templates(arguments, error);
}

/* An expression gives a receiver's real address, which must never be reached. */
static char *path_of_expression(struct flow_run *run, const struct node *url)
{
    g_autofree char *address = scope_text(run, url);
    if (!address)
        return NULL;
    size_t scheme = strcspn(address, ":/?");
    const char *path = address;
    if (g_str_has_prefix(address + scheme, "://"))
        path += scheme + strlen("://");
    path += strcspn(path, "/?");
    GString *out = g_string_new(*path == '/' ? "" : "/");
    g_string_append_uri_escaped(out, path, "!$&'()*+,;=:/?@%", false);
    return g_string_free(out, false);
}

static char *request_url(struct flow_run *run, const struct node *url)
{
    const char *target = run->flow->env.target_url;
    if (node_is(url, NODE_NULL))
        return g_strdup(target);
    g_autofree char *filled = scope_is_expression(url) ? path_of_expression(run, url) : scope_url(run, url);
    if (!filled || *filled != '/')
        return g_steal_pointer(&filled);
    const char *host = strstr(target, "//");
    host = host ? host + 2 : target;
    return g_strdup_printf("%.*s%s", (int)(host + strcspn(host, "/?#") - target), target, filled);
}

static bool has_header(const GPtrArray *lines, const char *name)
{
    for (unsigned i = 0; i < lines->len; i++) {
        const char *line = lines->pdata[i];
        if (g_ascii_strncasecmp(line, name, strlen(name)) == 0 && line[strlen(name)] == ':')
            return true;
    }
    return false;
}

/* The first value for a name stands. What frames the request is the HTTP client's to say. */
static void add_header(GPtrArray *lines, const char *name, const char *value)
{
    static const char *const framing[] = {"Host", "Content-Length", "Transfer-Encoding", "Connection"};

    for (size_t i = 0; i < G_N_ELEMENTS(framing); i++)
        if (g_ascii_strcasecmp(name, framing[i]) == 0)
            return;
    if (!has_header(lines, name))
        g_ptr_array_add(lines, g_strdelimit(g_strconcat(name, ": ", value, NULL), "\r\n", ' '));
}

static bool is_listed(const struct node *patterns, const char *name)
{
    node_foreach (patterns, entry)
        if (content_name_fits(node_text(entry->value, NULL, ""), name))
            return true;
    return false;
}

/* As in Camel, a message's headers go along, apart from Camel's own and those that HTTP cannot name. */
static void add_message_headers(GPtrArray *lines, json_t *headers, const struct node *passed)
{
    const char *name;
    json_t *value;
    json_object_foreach (headers, name, value) {
        bool is_passed = (!node_is(passed, NODE_LIST) || is_listed(passed, name)) &&
                         g_ascii_strcasecmp(name, MESSAGE_ID_HEADER) != 0;
        if (!is_passed || g_str_has_prefix(name, "Camel") || !is_header_name(name))
            continue;
        g_autofree char *dumped = json_is_string(value) ? NULL : jw_dump(value);
        add_header(lines, name, dumped ? dumped : json_string_value(value));
    }
}

/* Returns false if the run has failed. */
static bool add_headers(GPtrArray *lines, struct flow_run *run, const struct node *arguments)
{
    /* This header is how a call is credited to its message. */
    if (!is_lookup(arguments))
        add_header(lines, MESSAGE_ID_HEADER, run->id);
    node_foreach (node_get(arguments, "headers"), entry) {
        if (node_is(entry->value, NODE_NULL))
            continue;
        g_autofree char *value = scope_text(run, entry->value);
        if (!value)
            return false;
        add_header(lines, entry->key->text, value);
    }
    add_message_headers(lines, content_headers(&run->content), node_get(arguments, "passHeaders"));
    add_header(lines, "Content-Type", run->content.type);
    return true;
}

static void sign(const struct flow_run *run, const struct node *arguments, struct http_request *request,
                 GPtrArray *headers)
{
    const char *alias = node_text(arguments, "credential", NULL);
    if (!alias)
        return;
    const struct credential *credential = credentials_find(run->flow->env.credentials, alias);
    if (g_str_equal(node_text(arguments, "authentication", "basic"), "bearer")) {
        g_ptr_array_add(headers, g_strconcat("Authorization: Bearer ", credential->password, NULL));
        return;
    }
    request->username = credential->user;
    request->password = credential->password;
}

static void raise_status(struct flow_run *run, const struct http_reply *reply)
{
    g_autofree char *code = g_strdup_printf("HTTP_%u", reply->status);
    g_autofree char *quote =
        g_utf8_make_valid(reply->body, (gssize)MIN(reply->body_length, QUOTED_REPLY_BYTES));
    run_raise(run, code, "the receiver answered %u%s%s", reply->status, *quote ? " " : "",
              g_strdelimit(quote, "\r\n", ' '));
    run->error.status = reply->status;
    run->error.reply = g_utf8_make_valid(reply->body, (gssize)MIN(reply->body_length, KEPT_REPLY_BYTES));
}

static void take_reply_headers(struct flow_run *run, const struct http_reply *reply,
                               const struct node *wanted)
{
    for (const char *const *line = reply->headers; node_count(wanted) > 0 && *line; line++) {
        g_autofree char *name = g_strndup(*line, strcspn(*line, ":"));
        /* A date would make two runs of a scenario differ. */
        bool is_wanted =
            is_header_name(name) && is_listed(wanted, name) && g_ascii_strcasecmp(name, "Date") != 0;
        if (is_wanted)
            content_set_header(&run->content, name, json_string(http_reply_header(reply, name, 0)));
    }
}

static bool is_retried(const struct step_request *request, const struct http_reply *reply)
{
    const struct node *retry = node_get(request->arguments, "retry");
    bool is_listed = reply->failure == HTTP_UNREACHABLE || reply->failure == HTTP_BROKEN ||
                     reply->failure == HTTP_TIMED_OUT;
    node_foreach (node_get(retry, "statuses"), entry)
        is_listed |= reply->failure == HTTP_ANSWERED && node_integer(entry->value, NULL, 0) == reply->status;
    return is_listed && request->retries < node_integer(retry, "times", 0);
}

static void send_request(struct flow_run *run, const struct node *arguments, int64_t retries);

static void send_again(void *data)
{
    g_autofree struct step_request *request = data;
    send_request(request->run, request->arguments, request->retries + 1);
    if (request->run->failing)
        run_resume(request->run);
}

static void take_reply(struct step_request *request, const struct http_reply *reply)
{
    struct flow_run *run = request->run;
    if (reply->failure != HTTP_ANSWERED) {
        run_raise(run, failure_codes[reply->failure], "%s", reply->failure_text);
    } else if (reply->status / 100 != 2 && node_boolean(request->arguments, "failOnStatus", true)) {
        content_set_header(&run->content, HEADER_HTTP_STATUS, json_integer(reply->status));
        raise_status(run, reply);
    } else {
        const char *type = http_reply_header(reply, "Content-Type", 0);
        if (reply->status / 100 == 2 && http_step_sends(request->arguments))
            run_note_sent(run);
        content_set_header(&run->content, HEADER_HTTP_STATUS, json_integer(reply->status));
        take_reply_headers(run, reply, node_get(request->arguments, "replyHeaders"));
        if (!node_boolean(request->arguments, "keepBody", false))
            content_set_body(&run->content, type ? type : "text/plain",
                             g_bytes_new(reply->body, reply->body_length));
    }
}

static void on_reply(const struct http_reply *reply, void *data)
{
    struct step_request *request = data;
    struct flow_run *run = request->run;
    request->call = NULL;
    if (is_retried(request, reply)) {
        int64_t pause_ms = node_duration_ms(node_get(request->arguments, "retry"), "interval", SECONDS(5));
        timer_start(run->flow->env.loop, &request->pause, pause_ms, send_again, request);
        return;
    }
    take_reply(request, reply);
    g_free(request);
    run_resume(run);
}

static void cancel(void *data)
{
    struct step_request *request = data;
    http_call_cancel(request->call);
    timer_stop(&request->pause);
    g_free(request);
}

static void send_request(struct flow_run *run, const struct node *arguments, int64_t retries)
{
    g_autofree char *url = request_url(run, node_get(arguments, "url"));
    if (!url)
        return;
    struct http_request wire = {
        .method = node_text(arguments, "method", "POST"),
        .url = url,
        .timeout_ms = node_duration_ms(arguments, "timeout", SECONDS(60)),
        .max_reply_bytes = MAX_REPLY_BYTES,
    };
    if (!is_read(arguments))
        wire.body = content_bytes(&run->content, &wire.body_length);
    g_autoptr(GPtrArray) headers = g_ptr_array_new_null_terminated(4, g_free, true);
    sign(run, arguments, &wire, headers);
    if (!add_headers(headers, run, arguments))
        return;
    wire.headers = (const char *const *)headers->pdata;

    struct step_request *request = g_new(struct step_request, 1);
    *request = (struct step_request){.run = run, .arguments = arguments, .retries = retries};
    request->call = http_client_call(run->flow->env.http, &wire, on_reply, request);
    run_await(run, cancel, request);
}

void http_step_take(struct flow_run *run, const struct node *arguments)
{
    send_request(run, arguments, 0);
}
