/* The shapes of Bayeux replies, and the cookies that go with them. */
#include "base/rng.h"
#include "sim/api/cometd/internal.h"

enum { AFFINITY_LENGTH = 40 };

static void echo(GString *out, const json_t *message, const char *key)
{
    const json_t *value = json_object_get(message, key);
    if (value)
        jw_put_json(out, key, value);
}

void reply_begin(GString *out, const json_t *message, const struct client *client)
{
    jw_object(out);
    jw_put_optional(out, "clientId", client ? client->id : NULL);
    echo(out, message, "channel");
    echo(out, message, "id");
    echo(out, message, "subscription");
}

void reply_advise(GString *out, const char *reconnect)
{
    if (!reconnect)
        return;
    jw_put_object(out, "advice");
    jw_put_string(out, "reconnect", reconnect);
    jw_put_integer(out, "interval", 0);
    jw_object_end(out);
}

void reply_end(GString *out, bool successful)
{
    jw_put_boolean(out, "successful", successful);
    jw_object_end(out);
}

void reply_farewell(GString *out)
{
    jw_object(out);
    jw_put_string(out, "channel", "/meta/disconnect");
    reply_end(out, true);
}

void reply_set_cookie(const struct bayeux_request *request, const char *name, const char *value,
                      const char *path)
{
    g_autofree char *cookie =
        g_strconcat(name, "=", value, "; Path=", path, request->exchange->tls ? "; Secure" : "", NULL);
    http_exchange_add_header(request->exchange, "Set-Cookie", cookie);
}

void reply_set_affinity(const struct bayeux_request *request)
{
    char value[AFFINITY_LENGTH + 2] = "!";
    rng_text(request->cometd->org->env.rng, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS, value + 1,
             AFFINITY_LENGTH);
    reply_set_cookie(request, "sfdc-stream", value, "/");
}

/* Salesforce hides the true reason under `ext`, behind an `error` that says little or misleads. */
static void write_hidden_reason(GString *out, const char *shown, const GError *error)
{
    jw_put_string(out, "error", shown);
    jw_put_object(out, "ext");
    jw_put_object(out, "sfdc");
    jw_put_string(out, "failureReason", error->message);
    jw_object_end(out);
    jw_object_end(out);
}

static void write_denied_handshake(GString *out, const GError *error)
{
    write_hidden_reason(out, "403::Handshake denied", error);
    jw_put_object(out, "advice");
    jw_put_string(out, "reconnect", "none");
    jw_object_end(out);
}

/* A refused subscribe leaves the session alone, so it carries advice only if the session itself is at fault.
 */
static void write_reason(GString *out, bool connects, const GError *error)
{
    const char *advice = sf_row_of(error)->advice;
    bool busy = error->code == SF_BAYEUX_BUSY;
    if (busy) /* Assumption: what `error` says on a subscribe. */
        write_hidden_reason(out, connects ? sf_row(SF_BAYEUX_BAD_TOKEN)->text : "403::Subscribe denied",
                            error);
    else
        jw_put_string(out, "error", error->message);
    if (connects)
        reply_advise(out, advice ? advice : "none");
    else if (!busy && error->code != SF_BAYEUX_DAILY_LIMIT)
        reply_advise(out, advice);
}

/* The replay ID that a subscribe asks to start after, as new text; or NULL. */
static char *offered_replay_id(const json_t *message)
{
    const char *name = json_text(message, "subscription");
    g_autofree char *channel = name ? g_strndup(name, strcspn(name, "?")) : NULL;
    const json_t *offered =
        json_object_get(json_object_get(json_object_get(message, "ext"), "replay"), channel);
    return json_integer_value(offered) > 0 ? jw_dump(offered) : NULL;
}

/* A scripted error has its row's text, with empty braces where the request's own values belong. */
static GError *fill_blank(const GError *error, const json_t *message, const char *replay_id)
{
    const char *value = json_text(message, "subscription");
    if (error->code == SF_BAYEUX_BAD_REPLAY_ID)
        value = replay_id ? replay_id : "-1";
    else if (error->code == SF_BAYEUX_NO_COOKIE)
        value = json_text(message, "clientId");
    if (!value || !g_str_equal(error->message, sf_row_of(error)->text))
        return g_error_copy(error);
    GError *filled = NULL;
    sf_fail_about(&filled, (enum sf_code)error->code, value);
    return filled;
}

void reply_refuse(struct bayeux_request *request, const struct message *message, const GError *reason)
{
    GString *out = request->out;
    g_autofree char *replay_id = offered_replay_id(message->json);
    g_autoptr(GError) error = fill_blank(reason, message->json, replay_id);
    operation_handler *handler = message->operation ? message->operation->handle : NULL;
    if (handler)
        faults_journal_refusal(request->cometd->org->faults,
                               &(struct fault_context){message->operation->point, request->caller}, error,
                               replay_id);
    if (error->code == SF_BAYEUX_DISCONNECT && handler == meta_connect) {
        reply_farewell(out);
        reply_begin(out, message->json, NULL);
        reply_advise(out, "none");
        reply_end(out, true);
        return;
    }
    reply_begin(out, message->json, NULL);
    if (error->code != SF_BAYEUX_UNKNOWN_CLIENT)
        echo(out, message->json, "clientId");
    else if (message == request->messages)
        reply_set_affinity(request);
    if (handler == meta_handshake)
        write_denied_handshake(out, error);
    else
        write_reason(out, handler == meta_connect, error);
    reply_end(out, false);
}
