/* A client's subscriptions: opening them on the bus with the replay extension, and reading their events. */
#include "sim/api/cometd/internal.h"
#include "sim/bus/subscription.h"
#include "sim/streaming/view.h"

enum { REPLAY_NEW = -1, REPLAY_ALL = -2, MAX_FEEDS = 1000 };

/* A reply takes no more events once it is this long. Clients are told to buffer 10 MB; `limits.cometdBatch`
 * is there to go beyond what they can take. */
enum { USUAL_REPLY_BYTES = 4 << 20, MAX_REPLY_BYTES = 64 << 20 };

static unsigned crowd_of(const struct cometd *cometd, const char *channel)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(cometd->crowds, channel));
}

static void change_crowd(struct cometd *cometd, const char *channel, int change)
{
    unsigned crowd = crowd_of(cometd, channel) + (unsigned)change;
    if (crowd > 0)
        g_hash_table_insert(cometd->crowds, g_strdup(channel), GUINT_TO_POINTER(crowd));
    else
        g_hash_table_remove(cometd->crowds, channel);
}

static struct client_feed *feed_new(struct client *client, const char *name)
{
    struct client_feed *feed = g_new(struct client_feed, 1);
    *feed = (struct client_feed){client, g_strdup(name), g_strndup(name, strcspn(name, "?")),
                                 g_string_new(",\"channel\":")};
    jw_string(feed->tail, name);
    jw_object_end(feed->tail);
    return feed;
}

static void feed_free(struct client_feed *feed)
{
    topic_view_free(feed->view);
    g_string_free(feed->tail, true);
    g_free(feed->channel);
    g_free(feed->name);
    g_free(feed);
}

void feed_close(struct client_feed *feed, const char *reason)
{
    subscription_close(feed->subscription, reason);
    change_crowd(feed->client->cometd, feed->channel, -1);
    g_queue_remove(&feed->client->feeds, feed);
    feed_free(feed);
}

static struct client_feed *find_feed(const struct client *client, const char *name)
{
    for (GList *link = client->feeds.head; name && link; link = link->next) {
        if (g_str_equal(((struct client_feed *)link->data)->name, name))
            return link->data;
    }
    return NULL;
}

GPtrArray *cometd_subscribers(const struct cometd *cometd, const char *channel)
{
    GPtrArray *users = g_ptr_array_new();
    for (GList *link = crowd_of(cometd, channel) ? cometd->clients.head : NULL; link; link = link->next) {
        const struct client *client = link->data;
        if (find_feed(client, channel))
            g_ptr_array_add(users, (void *)client->user);
    }
    return users;
}

static bool fail_replay_id(const json_t *offered, GError **error)
{
    g_autofree char *text = json_is_string(offered) ? g_strdup(json_string_value(offered)) : jw_dump(offered);
    return sf_fail_about(error, SF_BAYEUX_BAD_REPLAY_ID, text);
}

static bool fail_replay_map(const char *channel, json_t *map, GError **error)
{
    g_autoptr(GString) pairs = g_string_new(NULL);
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach (map, key, value) {
        g_autofree char *text = jw_dump(value);
        g_string_append_printf(pairs, "%s%s=%s", pairs->len ? ", " : "", key, text);
    }
    g_autoptr(GString) text = g_string_new(sf_row(SF_BAYEUX_BAD_REPLAY_MAP)->text);
    g_string_insert(text, strstr(text->str, "}}") - text->str, pairs->str);
    g_string_insert(text, strchr(text->str, '}') - text->str, channel);
    return sf_fail(error, SF_BAYEUX_BAD_REPLAY_MAP, "%s", text->str);
}

/* The map is keyed by the channel without its filter. Only a subscribe with no map may leave it out. */
static bool read_start(const struct client_feed *feed, const json_t *message,
                       struct subscription_request *wanted, const json_t **offered, GError **error)
{
    json_t *map = json_object_get(json_object_get(message, "ext"), "replay");
    *offered = json_object_get(map, feed->channel);
    if (!*offered && json_is_object(map))
        return fail_replay_map(feed->channel, map, error);
    if (!*offered || json_is_null(*offered))
        return true;
    wanted->replay_id = json_integer_value(*offered);
    if (wanted->replay_id == REPLAY_ALL)
        wanted->start = BUS_EARLIEST;
    else if (wanted->replay_id > 0)
        wanted->start = BUS_AFTER;
    else if (wanted->replay_id != REPLAY_NEW)
        return fail_replay_id(*offered, error);
    return true;
}

static bool fail_refusal(enum bus_refusal refusal, const char *channel, const json_t *offered, GError **error)
{
    static const enum sf_code forbidden[EVENT_KIND_COUNT] = {
        [EVENT_PLATFORM] = SF_BAYEUX_RESTRICTED,
        [EVENT_CHANGE] = SF_BAYEUX_NO_VIEW_ALL,
        [EVENT_PUSH_TOPIC] = SF_BAYEUX_NO_ENTITY_ACCESS,
        [EVENT_GENERIC] = SF_BAYEUX_NO_CHANNEL_ACCESS,
    };
    enum event_kind kind = EVENT_PLATFORM;
    bus_channel_kind(channel, &kind);
    if (refusal == BUS_INVALID_REPLAY_ID)
        return fail_replay_id(offered, error);
    if (refusal == BUS_OVER_ALLOCATION)
        return sf_refuse(error, SF_BAYEUX_DAILY_LIMIT);
    if (refusal == BUS_FORBIDDEN)
        return sf_refuse(error, forbidden[kind]);
    if (kind == EVENT_GENERIC)
        return sf_refuse(error, SF_BAYEUX_UNKNOWN_CHANNEL);
    return sf_fail_about(error, SF_BAYEUX_NO_SUCH_CHANNEL, channel);
}

static void on_wake(void *feed)
{
    poll_wake(((struct client_feed *)feed)->client);
}

static bool accept_event(void *feed, const char *json)
{
    return topic_view_accepts(((struct client_feed *)feed)->view, json);
}

static bool check_crowd(const struct client_feed *feed, GError **error)
{
    const struct cometd *cometd = feed->client->cometd;
    enum event_kind kind = EVENT_PLATFORM;
    bus_channel_kind(feed->channel, &kind);
    bool limited = kind == EVENT_PUSH_TOPIC || kind == EVENT_GENERIC;
    if (feed->client->feeds.length == MAX_FEEDS ||
        (limited && crowd_of(cometd, feed->channel) >= cometd->org->env.limits->topic_subscribers))
        return sf_refuse(error, SF_BAYEUX_TOPIC_LIMIT);
    return true;
}

static bool feed_open(struct client_feed *feed, const struct bayeux_request *request, const json_t *message,
                      GError **error)
{
    struct client *client = feed->client;
    struct api_org *org = client->cometd->org;
    struct subscription_request wanted = {feed->channel,        "cometd",        request->caller,
                                          .user = client->user, .wake = on_wake, .data = feed};
    const json_t *offered = NULL;
    if (!topic_view_open(org->streaming, feed->name, client->user, &feed->view, error) ||
        !check_crowd(feed, error) || !read_start(feed, message, &wanted, &offered, error))
        return false;
    wanted.accept = feed->view ? accept_event : NULL;
    enum bus_refusal refusal = BUS_OK;
    feed->subscription = subscription_open(org->bus, &wanted, &refusal);
    if (!feed->subscription)
        return fail_refusal(refusal, feed->channel, offered, error);
    g_queue_push_tail(&client->feeds, feed);
    change_crowd(client->cometd, feed->channel, +1);
    return true;
}

static bool read_name(const json_t *message, const char **name, GError **error)
{
    *name = json_text(message, "subscription");
    if (!*name || !**name)
        return sf_refuse(error, SF_BAYEUX_NO_CHANNEL_NAME);
    return **name == '/' || sf_refuse(error, SF_BAYEUX_NO_SLASH);
}

static void on_subscribed(void *client)
{
    poll_wake(client);
}

/* Assumption: subscribing again to the same channel succeeds and changes nothing. */
bool meta_subscribe(struct bayeux_request *request, const json_t *message, struct client *client,
                    GError **error)
{
    const char *name = NULL;
    if (!read_name(message, &name, error))
        return false;
    struct client_feed *feed = find_feed(client, name) ? NULL : feed_new(client, name);
    if (feed && !feed_open(feed, request, message, error)) {
        feed_free(feed);
        return false;
    }
    reply_begin(request->out, message, client);
    reply_end(request->out, true);
    /* Replayed events must not overtake this reply: a client drops those of a channel it has yet to hear of.
     */
    timer_start(client->cometd->org->env.loop, &client->catch_up, 0, on_subscribed, client);
    return true;
}

bool meta_unsubscribe(struct bayeux_request *request, const json_t *message, struct client *client,
                      GError **error)
{
    const char *name = NULL;
    if (!read_name(message, &name, error))
        return false;
    struct client_feed *feed = find_feed(client, name);
    if (feed)
        feed_close(feed, "unsubscribe");
    reply_begin(request->out, message, client);
    reply_end(request->out, true);
    return true;
}

static void write_event(const struct client_feed *feed, const struct event *event, GString *out)
{
    static const char head[] = "{\"data\":";
    jw_raw(out, head, sizeof head - 1);
    size_t start = out->len;
    subscription_write_json(feed->subscription, event, out);
    if (feed->view)
        topic_view_trim(feed->view, out, start);
    jw_append(out, feed->tail->str, feed->tail->len);
}

bool feeds_write_events(struct client *client, GString *out)
{
    int64_t most = client->cometd->org->env.limits->cometd_batch;
    size_t most_bytes = most == ORG_UNLIMITED ? USUAL_REPLY_BYTES : MAX_REPLY_BYTES;
    int64_t count = 0;
    for (guint i = 0; i < client->feeds.length && count < most && out->len < most_bytes; i++) {
        /* Feeds take turns, so that a long backlog on one starves no other. */
        g_queue_push_tail_link(&client->feeds, g_queue_pop_head_link(&client->feeds));
        const struct client_feed *feed = client->feeds.tail->data;
        for (; count < most && out->len < most_bytes; count++) {
            const struct event *event = subscription_next(feed->subscription);
            if (!event)
                break;
            write_event(feed, event, out);
        }
        subscription_flush(feed->subscription);
    }
    return count > 0;
}

/* Assumption: a client whose channel is deleted or forbidden is forgotten, and learns why on subscribing
 * again. */
bool feeds_check(const struct client *client, GError **error)
{
    for (GList *link = client->feeds.head; link; link = link->next) {
        enum bus_refusal failure = subscription_failure(((struct client_feed *)link->data)->subscription);
        if (failure != BUS_OK)
            return sf_refuse(error, failure == BUS_OVER_ALLOCATION ? SF_BAYEUX_DAILY_LIMIT
                                                                   : SF_BAYEUX_UNKNOWN_CLIENT);
    }
    return true;
}
