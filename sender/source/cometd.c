/* A subscription over the Streaming API: handshake, subscribe, and then one long poll after another.
 *
 * Any failure ends the Bayeux session, since a reply that went missing may have held events. The next session
 * subscribes from the position, and so gets them again. */
#include "base/instant.h"
#include "sender/source/bayeux.h"
#include "wire/replay_id.h"

enum {
    DEFAULT_HOLD_MS = 110000,
    NETWORK_ALLOWANCE_MS = 30000,
    FAREWELL_TIMEOUT_MS = 10000,
    SHORTEST_IDLE_POLL_MS = 100, /* an org that holds no poll must not make us spin */
    POLL_BELOW_EVENTS = 100,     /* with more waiting, the next poll waits too */
    MAX_COOKIES = 50,
};

struct cometd_source {
    struct feed *feed;
    struct intake *intake;
    struct channel *channel;
    struct bayeux_inbox inbox;

    char *client_id;    /* NULL without a Bayeux session */
    GPtrArray *cookies; /* "name=value" */
    unsigned session_number, message_number, polls;
    bool offered_position;
    int64_t hold_ms, interval_ms;

    struct http_call *call;
    const char *asked; /* the meta channel of `call` */
    int64_t asked_ms;
    struct timer interval;
    bool poll_is_due;
    struct http_call *farewell;
    bool closing;
};

/* Requests. */

static void keep_cookies(struct cometd_source *cometd, const struct http_reply *reply)
{
    const char *header;
    for (unsigned i = 0; i < MAX_COOKIES && (header = http_reply_header(reply, "Set-Cookie", i)); i++) {
        size_t name_size = strcspn(header, "=;");
        for (unsigned old = cometd->cookies->len; old-- > 0;)
            if (strncmp(cometd->cookies->pdata[old], header, name_size + 1) == 0)
                g_ptr_array_remove_index(cometd->cookies, old);
        if (header[name_size] == '=' && cometd->cookies->len < MAX_COOKIES)
            g_ptr_array_add(cometd->cookies, g_strndup(header, strcspn(header, ";")));
    }
}

static GString *begin_message(struct cometd_source *cometd, const char *meta_channel)
{
    GString *message = g_string_new("[{");
    jw_put_string(message, "channel", meta_channel);
    g_string_append_printf(message, ",\"id\":\"%u\"", ++cometd->message_number);
    jw_put_optional(message, "clientId", cometd->client_id);
    return message;
}

static struct http_call *post(struct cometd_source *cometd, GString *message, int64_t timeout_ms,
                              http_callback *callback)
{
    const struct channel *channel = cometd->channel;
    g_autoptr(GString) cookies = g_string_new("Cookie: ");
    for (unsigned i = 0; i < cometd->cookies->len; i++)
        g_string_append(g_string_append(cookies, i ? "; " : ""), cometd->cookies->pdata[i]);
    g_autofree char *options = g_strconcat("Sforce-Call-Options: ", channel->call_options, NULL);
    g_autofree char *path = g_strconcat("/cometd/", channel->settings->api_version, NULL);
    const char *headers[] = {"Content-Type: application/json", options,
                             cometd->cookies->len ? cookies->str : NULL, NULL};
    g_string_append(message, "}]");
    struct http_request request = {.method = "POST",
                                   .url = path,
                                   .headers = headers,
                                   .body = message->str,
                                   .body_length = message->len,
                                   .timeout_ms = timeout_ms,
                                   .max_reply_bytes = channel->settings->max_buffer_bytes};
    cometd->session_number = login_session(channel->env.login)->number;
    return login_send(channel->env.login, &request, callback, cometd);
}

static void on_farewell(const struct http_reply *reply, void *data)
{
    struct cometd_source *cometd = data;
    cometd->farewell = NULL;
    if (cometd->closing)
        feed_ended(cometd->feed, NULL);
}

/* Disconnects, so that the session does not count against the org's limit until it times out. */
static void leave(struct cometd_source *cometd)
{
    g_clear_pointer(&cometd->call, http_call_cancel);
    timer_stop(&cometd->interval);
    cometd->poll_is_due = false;
    if (cometd->client_id && login_session(cometd->channel->env.login)) {
        g_autoptr(GString) message = begin_message(cometd, "/meta/disconnect");
        http_call_cancel(cometd->farewell);
        cometd->farewell = post(cometd, message, FAREWELL_TIMEOUT_MS, on_farewell);
    }
    g_clear_pointer(&cometd->client_id, g_free);
}

static void give_up(struct cometd_source *cometd, const struct feed_trouble *trouble)
{
    if (trouble->remedy == REMEDY_SIGN_IN)
        login_reject(cometd->channel->env.login, cometd->session_number);
    leave(cometd);
    feed_ended(cometd->feed, trouble);
}

static void on_reply(const struct http_reply *http, void *data);

static void ask(struct cometd_source *cometd, const char *meta_channel, GString *message, int64_t hold_ms)
{
    if (!login_session(cometd->channel->env.login)) {
        give_up(cometd, &(struct feed_trouble){REMEDY_SUBSCRIBE,
                                               .text = "The org has rejected the token on another call"});
        return;
    }
    cometd->asked = meta_channel;
    cometd->asked_ms = loop_elapsed_ms(cometd->channel->loop);
    cometd->call = post(cometd, message, hold_ms + NETWORK_ALLOWANCE_MS, on_reply);
}

static const char handshake_channel[] = "/meta/handshake", subscribe_channel[] = "/meta/subscribe",
                  connect_channel[] = "/meta/connect";

static void handshake(struct cometd_source *cometd)
{
    g_autoptr(GString) message = begin_message(cometd, handshake_channel);
    g_string_append(
        message,
        ",\"version\":\"1.0\",\"supportedConnectionTypes\":[\"long-polling\"],\"ext\":{\"replay\":true}");
    ask(cometd, handshake_channel, message, 0);
}

static void subscribe(struct cometd_source *cometd)
{
    const char *subscription = cometd->channel->settings->subscription;
    struct start start = position_start(&cometd->intake->position, intake_org_ms(cometd->intake));
    int64_t from = start.preset == REPLAY_FROM_LATEST ? -1 : -2;
    cometd->offered_position =
        start.preset == REPLAY_FROM_CUSTOM && replay_id_decode(start.replay, start.replay_size, &from);
    g_autofree char *unfiltered = g_strndup(subscription, strcspn(subscription, "?"));
    g_autoptr(GString) message = begin_message(cometd, subscribe_channel);
    jw_put_string(message, "subscription", subscription);
    jw_put_object(message, "ext");
    jw_put_object(message, "replay");
    jw_put_integer(message, unfiltered, from);
    g_string_append(message, "}}");
    ask(cometd, subscribe_channel, message, 0);
}

static void poll_now(void *data)
{
    struct cometd_source *cometd = data;
    cometd->poll_is_due = cometd->inbox.messages.length >= POLL_BELOW_EVENTS;
    if (cometd->poll_is_due)
        return;
    g_autoptr(GString) message = begin_message(cometd, connect_channel);
    jw_put_string(message, "connectionType", "long-polling");
    cometd->polls++;
    ask(cometd, connect_channel, message, cometd->hold_ms);
}

static void poll_next(struct cometd_source *cometd, const struct bayeux_reply *reply)
{
    int64_t pause_ms = cometd->interval_ms;
    if (cometd->polls > 1 && reply->events == 0)
        pause_ms =
            MAX(pause_ms, cometd->asked_ms + SHORTEST_IDLE_POLL_MS - loop_elapsed_ms(cometd->channel->loop));
    if (pause_ms > 0)
        timer_start(cometd->channel->loop, &cometd->interval, pause_ms, poll_now, cometd);
    else
        poll_now(cometd);
}

/* Replies. */

static void fail_on_http(struct cometd_source *cometd, const struct http_reply *reply)
{
    g_autofree char *code = login_failure_code(reply);
    g_autofree char *text = reply->failure == HTTP_TOO_LARGE
                                ? g_strdup_printf("The reply to %s is over Max Buffer Size (%zu bytes). Its "
                                                  "events come again once that is raised",
                                                  cometd->asked, cometd->channel->settings->max_buffer_bytes)
                                : g_strdup_printf("%s failed with %s: %s", cometd->asked, code,
                                                  reply->failure_text ? reply->failure_text
                                                                      : "the org did not answer as expected");
    give_up(cometd, &(struct feed_trouble){reply->status == 401 ? REMEDY_SIGN_IN : REMEDY_WAIT,
                                           ERROR_CONNECTION, code, text});
}

static void fail_on_refusal(struct cometd_source *cometd, const struct bayeux_reply *reply)
{
    const char *error = reply->error;
    size_t digits = strspn(error, G_CSET_DIGITS);
    g_autofree char *code = digits ? g_strndup(error, digits) : g_strdup("REFUSED");
    g_autofree char *text =
        reply->outer_error ? g_strdup_printf("%s (%s)", error, reply->outer_error) : g_strdup(error);
    struct feed_trouble trouble = {
        REMEDY_WAIT, reply->failed_to_subscribe ? ERROR_SUBSCRIPTION : ERROR_CONNECTION, code, text};
    if (g_str_has_prefix(error, "401:")) {
        trouble = (struct feed_trouble){REMEDY_SIGN_IN, ERROR_CONNECTION, code, text};
    } else if (reply->advises_handshake || strstr(error, "::Unknown client")) {
        trouble = (struct feed_trouble){REMEDY_SUBSCRIBE, ERROR_CONNECTION, code, text};
        g_clear_pointer(&cometd->client_id, g_free);
    } else if (g_str_has_prefix(error, "400::The replayId") && strstr(error, "was invalid")) {
        trouble = (struct feed_trouble){cometd->offered_position ? REMEDY_FALL_BACK : REMEDY_WAIT,
                                        ERROR_REPLAY, code, text};
    }
    give_up(cometd, &trouble);
}

static void go_on(struct cometd_source *cometd, struct bayeux_reply *reply)
{
    if (reply->timeout_ms >= 0)
        cometd->hold_ms = MIN(reply->timeout_ms, HOURS(1));
    if (reply->interval_ms >= 0)
        cometd->interval_ms = MIN(reply->interval_ms, MINUTES(1));
    if (cometd->asked == handshake_channel) {
        cometd->client_id = g_steal_pointer(&reply->client_id);
        subscribe(cometd);
        return;
    }
    feed_subscribed(cometd->feed);
    feed_confirmed(cometd->feed);
    poll_next(cometd, reply);
    feed_wake(cometd->feed);
}

static void on_reply(const struct http_reply *http, void *data)
{
    struct cometd_source *cometd = data;
    struct bayeux_reply reply;
    cometd->call = NULL;
    keep_cookies(cometd, http);
    bayeux_read(&reply, http->body, http->body_length, cometd->asked, &cometd->inbox);
    if (reply.error) {
        fail_on_refusal(cometd, &reply);
    } else if (reply.disconnected) {
        g_clear_pointer(&cometd->client_id, g_free);
        give_up(cometd, &(struct feed_trouble){REMEDY_SUBSCRIBE, ERROR_CONNECTION, "DISCONNECTED",
                                               "The org ended the session with /meta/disconnect"});
    } else if (!reply.succeeded || (!cometd->client_id && !reply.client_id)) {
        fail_on_http(cometd, http);
    } else {
        go_on(cometd, &reply);
    }
    bayeux_reply_clear(&reply);
}

/* As a transport. */

static void *cometd_create(struct feed *feed, struct intake *intake)
{
    struct cometd_source *cometd = g_new(struct cometd_source, 1);
    *cometd = (struct cometd_source){feed, intake, intake->channel,
                                     .cookies = g_ptr_array_new_with_free_func(g_free)};
    return cometd;
}

static void cometd_destroy(void *transport)
{
    struct cometd_source *cometd = transport;
    http_call_cancel(cometd->call);
    http_call_cancel(cometd->farewell);
    timer_stop(&cometd->interval);
    bayeux_inbox_clear(&cometd->inbox);
    g_ptr_array_unref(cometd->cookies);
    g_free(cometd->client_id);
    g_free(cometd);
}

static void cometd_open(void *transport)
{
    struct cometd_source *cometd = transport;
    g_ptr_array_set_size(cometd->cookies, 0);
    cometd->closing = false;
    cometd->polls = 0;
    cometd->hold_ms = DEFAULT_HOLD_MS;
    cometd->interval_ms = 0;
    handshake(cometd);
}

static void cometd_close(void *transport)
{
    struct cometd_source *cometd = transport;
    cometd->closing = true;
    leave(cometd);
    if (!cometd->farewell)
        feed_ended(cometd->feed, NULL);
}

static bool cometd_next(void *transport, struct received_event *event)
{
    struct cometd_source *cometd = transport;
    if (cometd->poll_is_due)
        poll_now(cometd);
    return bayeux_inbox_next(&cometd->inbox, event);
}

static bool cometd_is_empty(void *transport)
{
    return ((struct cometd_source *)transport)->inbox.messages.length == 0;
}

const struct transport_kind cometd_transport = {.create = cometd_create,
                                                .destroy = cometd_destroy,
                                                .open = cometd_open,
                                                .close = cometd_close,
                                                .next = cometd_next,
                                                .is_empty = cometd_is_empty};
