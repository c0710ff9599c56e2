/* /meta/connect. It is held only if it came alone, is not the client's first, and finds no event waiting. */
#include "sim/api/cometd/internal.h"

enum { CROWDED_INTERVAL_MS = 2000 };

static void write_connected(GString *out, const json_t *message, struct client *client, bool crowded)
{
    reply_begin(out, message, client);
    if (crowded || !client->has_connected) {
        jw_put_object(out, "advice");
        jw_put_integer(out, "interval", crowded ? CROWDED_INTERVAL_MS : 0);
        if (crowded)
            jw_put_boolean(out, "multiple-clients", true);
        jw_put_integer(out, "timeout", client->cometd->org->env.timeouts->poll_ms);
        jw_put_string(out, "reconnect", "retry");
        jw_object_end(out);
    }
    reply_end(out, true);
    /* Advice stands until it is replaced, so the connect after a crowded one must say so again. */
    client->has_connected = !crowded;
}

void poll_forget(struct client *client)
{
    struct bayeux_request *poll = g_steal_pointer(&client->poll);
    if (!poll)
        return;
    poll->client = NULL;
    timer_stop(&poll->hold);
    faults_count_last_response(client->cometd->org->faults, &poll->watch);
    g_hash_table_remove(client->cometd->polling, client->browser);
    client_await_return(client);
}

void poll_release(struct client *client, const char *advice)
{
    struct bayeux_request *poll = client->poll;
    if (!poll)
        return;
    poll_forget(client);
    reply_begin(poll->out, poll->messages[0].json, client);
    reply_advise(poll->out, advice);
    reply_end(poll->out, true);
    request_finish(poll);
}

void poll_refuse(struct client *client, const GError *error)
{
    struct bayeux_request *poll = client->poll;
    if (!poll)
        return;
    poll_forget(client);
    reply_refuse(poll, &poll->messages[0], error);
    request_finish(poll);
}

void poll_wake(struct client *client)
{
    if (!client->poll || client->poll->watch.struck)
        return;
    g_autoptr(GError) error = NULL;
    if (feeds_write_events(client, client->poll->out))
        poll_release(client, NULL);
    else if (!feeds_check(client, &error))
        client_expel(client, error);
}

static void on_hold_over(void *data)
{
    struct bayeux_request *poll = data;
    if (poll->verdict)
        client_expel(poll->client, poll->verdict);
    else
        poll_release(poll->client, NULL);
}

/* A delay or chunks leave the poll as it is, and meet whatever reply it gets. */
static void strike(const struct effect *effect, void *data)
{
    struct bayeux_request *poll = data;
    if (effect->error && sf_row_of(effect->error)->family == SF_FAMILY_BAYEUX) {
        poll->verdict = effect->error;
        timer_start(poll->cometd->org->env.loop, &poll->hold, effect->delay_ms, on_hold_over, poll);
    } else {
        http_gate_strike(poll->gate, effect);
        poll->watch.struck = effect->kind != EFFECT_PASS;
    }
}

static void hold(struct bayeux_request *request, struct client *client, int64_t hold_ms)
{
    struct api_org *org = request->cometd->org;
    g_assert(!client->poll); /* a new connect has released the last */
    client->poll = request;
    request->client = client;
    timer_stop(&client->reconnect);
    g_hash_table_insert(request->cometd->polling, client->browser, client);
    timer_start(org->env.loop, &request->hold, hold_ms, on_hold_over, request);
    request->watch.context = (struct fault_context){POINT_COMETD_POLL, request->caller, request->exchange,
                                                    request->messages[0].json};
    request->watch.strike = strike;
    request->watch.data = request;
    faults_watch(org->faults, &request->watch);
}

/* The client may ask for less than the org's timeout. */
static int64_t hold_time_ms(const struct bayeux_request *request, const json_t *message,
                            const struct client *client)
{
    const json_t *asked = json_object_get(json_object_get(message, "advice"), "timeout");
    int64_t usual_ms =
        request->count == 1 && client->has_connected ? request->cometd->org->env.timeouts->poll_ms : 0;
    return json_is_integer(asked) ? CLAMP(json_integer_value(asked), 0, usual_ms) : usual_ms;
}

bool meta_connect(struct bayeux_request *request, const json_t *message, struct client *client,
                  GError **error)
{
    const char *type = json_text(message, "connectionType");
    if (type && !g_str_equal(type, "long-polling"))
        return sf_fail_about(error, SF_BAYEUX_BAD_CONNECTION_TYPE, type);
    poll_release(client, NULL);

    bool has_events = feeds_write_events(client, request->out);
    g_autoptr(GError) ended = NULL;
    if (!has_events && !feeds_check(client, &ended)) {
        client_expel(client, ended);
        g_propagate_error(error, g_steal_pointer(&ended));
        return false;
    }
    bool crowded = g_hash_table_contains(request->cometd->polling, client->browser);
    int64_t hold_ms = has_events || crowded ? 0 : hold_time_ms(request, message, client);
    if (hold_ms > 0)
        hold(request, client, hold_ms);
    else
        write_connected(request->out, message, client, crowded);
    return true;
}
