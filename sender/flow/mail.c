#include "sender/flow/mail.h"

#include "base/http_client.h"
#include "base/instant.h"
#include "sender/credentials.h"
#include "sender/flow/scope.h"
#include "wire/entry.h"

#include <inttypes.h>

enum {
    MAX_PLAIN_SUBJECT = 900,
    WORD_CHARACTERS = 10, /* so that an encoded word of RFC 2047 fits its line */
    LINE_BYTES = 57,      /* 76 characters of base64 */
};

const struct shape mail_shape = {
    SHAPE_RECORD, .keys = SHAPE_KEYS(
                      {"to", SHAPE_EITHER_OF(&shape_text, &shape_text_list, &scope_expression_shape),
                       "One address, a list, or an expression that gives them with commas between.", true},
                      {"subject", &scope_text_shape, "By default it names the message and the error's code."},
                      {"body", &scope_text_shape,
                       "Plain text. By default it gives the channel, step, retries and error."})};

const struct shape mail_server_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS({"url", &shape_text, "smtp://HOST:PORT or smtps://HOST:PORT.", true},
                       {"from", &shape_text, "The sender's address.", true},
                       {"credential", &shape_text, "The alias of a credential to sign in with."})};

struct mail {
    struct flow_run *run;
    GStrv to;
    char *subject, *body;
    struct http_call *call;
};

static bool is_address(const char *text)
{
    return g_str_is_ascii(text) &&
           g_regex_match_simple("^[A-Za-z0-9.!#%&'*+/=?^_~-]+@[A-Za-z0-9.-]+\\z", text, 0, 0);
}

static bool check_address(const struct node *address, GError **error)
{
    return (node_is(address, NODE_SCALAR) && is_address(address->text)) ||
           node_fail(address, error, "expected one bare mail address, such as support@example.com");
}

bool mail_check(struct flow_plan *plan, const struct node *arguments, GError **error)
{
    const struct node *to = node_get(arguments, "to");
    if (node_count(to) == 0 && !check_address(to, error))
        return false;
    node_foreach (to->kind == NODE_LIST ? to : NULL, entry)
        if (!check_address(entry->value, error))
            return false;
    plan->mail = plan->mail ? plan->mail : arguments;
    return scope_check_templates(arguments, error);
}

bool mail_check_server(const struct node *server, GError **error)
{
    if (node_is(server, NODE_NULL))
        return true;
    const struct node *url = node_get(server, "url");
    if (!g_str_has_prefix(url->text, "smtp://") && !g_str_has_prefix(url->text, "smtps://"))
        return node_fail(url, error, "`url` must begin with smtp:// or smtps://");
    return check_address(node_get(server, "from"), error);
}

static GStrv computed_recipients(struct flow_run *run, const struct node *to)
{
    g_autofree char *text = scope_text(run, to);
    GStrv addresses = g_strsplit_set(text ? text : "", ",;", 0);
    bool are_valid = addresses[0] != NULL;
    for (char **address = addresses; *address; address++)
        are_valid &= is_address(g_strstrip(*address));
    if (text && !are_valid)
        run_raise(run, "MAIL_FAILED", "\"%s\" is not a list of bare mail addresses", text);
    return addresses;
}

static GStrv recipients(struct flow_run *run, const struct node *to)
{
    if (scope_is_expression(to))
        return computed_recipients(run, to);
    g_autoptr(GStrvBuilder) addresses = g_strv_builder_new();
    if (node_is(to, NODE_SCALAR))
        g_strv_builder_add(addresses, to->text);
    node_foreach (to, entry)
        g_strv_builder_add(addresses, entry->value->text);
    return g_strv_builder_end(addresses);
}

static char *default_subject(const struct flow_run *run)
{
    return run->error.code ? g_strdup_printf("Message %s failed: %s", run->id, run->error.code)
                           : g_strdup_printf("Message %s", run->id);
}

/* It leaves the payload out, since mail travels further than business data should. */
static char *default_body(const struct flow_run *run)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "Message: %s\nChannel: %s\n", run->id, run->channel);
    if (run->queue)
        g_string_append_printf(out, "Queue: %s\nRetries: %" PRId64 "\n", run->queue, run->retries);
    if (run->error.step)
        g_string_append_printf(out, "Step: %s\n", run->error.step);
    if (run->error.text)
        g_string_append_printf(out, "Error: %s\n", run->error.text);
    return g_string_free(out, false);
}

static void append_base64(GString *out, const char *before, const char *text, size_t length,
                          const char *after)
{
    g_autofree char *encoded = g_base64_encode((const guchar *)text, length);
    g_string_append_printf(out, "%s%s%s", before, encoded, after);
}

static void append_subject(GString *out, const char *subject)
{
    g_string_append(out, "Subject:");
    if (g_str_is_ascii(subject) && strlen(subject) <= MAX_PLAIN_SUBJECT && !strstr(subject, "=?")) {
        g_string_append_printf(out, " %s\r\n", subject);
        return;
    }
    g_autofree char *valid = g_utf8_make_valid(subject, -1);
    for (const char *start = valid, *end = valid; *start; start = end) {
        for (int i = 0; i < WORD_CHARACTERS && *end; i++)
            end = g_utf8_next_char(end);
        append_base64(out, " =?UTF-8?B?", start, (size_t)(end - start), "?=\r\n");
    }
}

/* The program never sets a locale, so the names of days and months are English. */
static GString *compose(const struct mail *mail, const char *from)
{
    g_autoptr(GDateTime) now =
        g_date_time_new_from_unix_utc(loop_calendar_ms(mail->run->flow->env.loop) / 1000);
    g_autofree char *date = g_date_time_format(now, "%a, %d %b %Y %H:%M:%S +0000");
    g_autofree char *to = g_strjoinv(",\r\n ", mail->to);
    GString *out = g_string_new(NULL);
    g_string_printf(out, "Date: %s\r\nFrom: %s\r\nTo: %s\r\n", date, from, to);
    g_autofree char *id = g_uuid_string_random();
    g_string_append_printf(out, "Message-ID: <%s%s>\r\n", id, strchr(from, '@'));
    append_subject(out, mail->subject);
    g_string_append(out,
                    "Auto-Submitted: auto-generated\r\nMIME-Version: 1.0\r\n"
                    "Content-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: base64\r\n\r\n");
    size_t length = strlen(mail->body);
    for (size_t at = 0; at < length; at += LINE_BYTES)
        append_base64(out, "", mail->body + at, MIN(LINE_BYTES, length - at), "\r\n");
    return out;
}

static void mail_free(void *data)
{
    struct mail *mail = data;
    http_call_cancel(mail->call);
    g_strfreev(mail->to);
    g_free(mail->subject);
    g_free(mail->body);
    g_free(mail);
}

static void journal_mail(const struct mail *mail)
{
    g_autofree char *to = g_strjoinv(", ", mail->to);
    GString *out = run_journal(mail->run, ENTRY_MAIL);
    jw_put_string(out, "to", to);
    jw_put_string(out, "subject", mail->subject);
    jw_put_string(out, "body", mail->body);
    run_journal_end(mail->run);
}

static void on_sent(const struct http_reply *reply, void *data)
{
    struct mail *mail = data;
    struct flow_run *run = mail->run;
    mail->call = NULL;
    if (reply->failure == HTTP_ANSWERED && reply->status / 100 == 2)
        journal_mail(mail);
    else if (reply->failure == HTTP_ANSWERED)
        run_raise(run, "MAIL_FAILED", "the mail server answered %u", reply->status);
    else
        run_raise(run, "MAIL_FAILED", "%s", reply->failure_text);
    mail_free(mail);
    run_resume(run);
}

static void send_mail(struct mail *mail)
{
    const struct flow *flow = mail->run->flow;
    const struct node *server = node_get(flow->plan->root, "smtp");
    const char *from = node_text(server, "from", NULL);
    const char *alias = node_text(server, "credential", NULL);
    const struct credential *credential = alias ? credentials_find(flow->env.credentials, alias) : NULL;
    g_autoptr(GString) text = compose(mail, from);
    struct http_request request = {
        .url = node_text(server, "url", NULL),
        .body = text->str,
        .body_length = text->len,
        .timeout_ms = SECONDS(60),
        .username = credential ? credential->user : NULL,
        .password = credential ? credential->password : NULL,
        .mail_from = from,
        .mail_to = (const char *const *)mail->to,
    };
    mail->call = http_client_call(flow->env.http, &request, on_sent, mail);
    run_await(mail->run, mail_free, mail);
}

void mail_take(struct flow_run *run, const struct node *arguments)
{
    const struct node *subject = node_get(arguments, "subject");
    const struct node *body = node_get(arguments, "body");
    struct mail *mail = g_new0(struct mail, 1);
    mail->run = run;
    mail->to = recipients(run, node_get(arguments, "to"));
    if (!run->failing)
        mail->subject = node_is(subject, NODE_NULL) ? default_subject(run) : scope_text(run, subject);
    if (mail->subject)
        mail->body = node_is(body, NODE_NULL) ? default_body(run) : scope_text(run, body);
    if (!mail->body) {
        mail_free(mail);
        return;
    }
    g_strdelimit(mail->subject, "\r\n", ' ');
    if (!run->flow->env.simulated) {
        send_mail(mail);
        return;
    }
    journal_mail(mail);
    mail_free(mail);
}
