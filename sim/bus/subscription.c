#include "sim/bus/subscription.h"

#include "base/journal.h"
#include "sim/bus/frame.h"
#include "sim/bus/managed.h"
#include "sim/bus/schemas.h"
#include "sim/bus/subscriber.h"
#include "wire/entry.h"
#include "wire/event_json.h"

static void leave_queue(struct subscription *subscription)
{
    if (subscription->queue)
        g_queue_unlink(subscription->queue, &subscription->in_queue);
    subscription->queue = NULL;
}

static void join_queue(struct subscription *subscription, GQueue *queue)
{
    leave_queue(subscription);
    subscription->queue = queue;
    g_queue_push_tail_link(queue, &subscription->in_queue);
}

static void wake_all(void *data)
{
    struct bus *bus = data;
    struct subscription *subscription;
    while ((subscription = g_queue_peek_head(&bus->waking))) {
        /* It waits again from here, in case its transport is not ready to pull. */
        if (subscription->topic)
            join_queue(subscription, &subscription->topic->waiting);
        else
            leave_queue(subscription);
        subscription->request.wake(subscription->request.data);
    }
}

static void wake_later(struct subscription *subscription)
{
    struct bus *bus = subscription->bus;
    join_queue(subscription, &bus->waking);
    if (!timer_running(&bus->wake_timer))
        timer_start(bus->env.loop, &bus->wake_timer, 0, wake_all, bus);
}

void topic_wake(struct topic *topic)
{
    while (topic->waiting.head)
        wake_later(topic->waiting.head->data);
}

static void detach(struct subscription *subscription)
{
    subscription_flush(subscription);
    leave_queue(subscription);
    if (subscription->topic)
        g_queue_unlink(&subscription->topic->subscriptions, &subscription->in_topic);
    if (subscription->managed)
        subscription->managed->subscriber = NULL;
    subscription->topic = NULL;
    subscription->managed = NULL;
}

void subscription_end(struct subscription *subscription, enum bus_refusal why)
{
    detach(subscription);
    subscription->failure = why;
    wake_later(subscription);
}

void topic_end_subscriptions(struct topic *topic, enum bus_refusal why)
{
    while (topic->subscriptions.head)
        subscription_end(topic->subscriptions.head->data, why);
}

static bool is_over_allocation(struct bus *bus, enum event_kind kind, int64_t uncounted)
{
    const struct org_limits *limits = bus->env.limits;
    int64_t limit = kind == EVENT_PUSH_TOPIC ? limits->daily_push_topic_events
                    : kind == EVENT_GENERIC  ? limits->daily_generic_events
                                             : limits->daily_delivered_events;
    return limit != ORG_UNLIMITED && bus_deliveries(bus, kind) + uncounted >= limit;
}

static enum bus_refusal check_topic(struct bus *bus, const struct subscription_request *request)
{
    struct topic_summary summary;
    enum bus_refusal refusal = bus_summarize(bus, request->channel, request->user, &summary);
    if (refusal)
        return refusal;
    if (!summary.can_subscribe)
        return BUS_FORBIDDEN;
    return is_over_allocation(bus, summary.kind, 0) ? BUS_OVER_ALLOCATION : BUS_OK;
}

void bus_slow_down(struct bus *bus, const char *channel, int64_t delay_ms)
{
    struct topic *topic = topic_find(bus, channel);
    if (!topic || topic->subscriptions.length > 0 || bus_now_ms(bus) < topic->on_the_way_until_ms)
        return;
    topic->on_the_way_from = topic_end(topic);
    topic->on_the_way_until_ms = bus_now_ms(bus) + delay_ms;
}

/* Where a subscription to new events starts. */
static uint64_t latest_place(struct bus *bus, const struct topic *topic)
{
    bool has_events_on_the_way = bus_now_ms(bus) < topic->on_the_way_until_ms;
    return has_events_on_the_way ? MAX(topic->on_the_way_from, topic->first) : topic_end(topic);
}

static void journal_start(const struct subscription *subscription, int64_t after)
{
    static const char *const starts[] = {
        [BUS_LATEST] = "latest", [BUS_EARLIEST] = "earliest", [BUS_AFTER] = "custom"};
    const struct subscription_request *request = &subscription->request;
    const struct managed *managed = subscription->managed;
    GString *entry = journal_begin(subscription->bus->env.journal, ENTRY_SUBSCRIBED);
    jw_put_integer(entry, "subscription", subscription->number);
    jw_put_string(entry, "topic", subscription->topic->name);
    jw_put_string(entry, "transport", request->transport);
    jw_put_string(entry, "from",
                  managed && request->start == BUS_AFTER ? "committed" : starts[request->start]);
    jw_put_integer(entry, "after", after);
    if (request->start == BUS_AFTER)
        bus_put_replay_id(entry, "replayId", request->replay_id);
    jw_put_optional(entry, "managed", managed ? managed->name : NULL);
    if (managed && managed->committed && request->start != BUS_AFTER)
        jw_put_boolean(entry, "recovered", true);
    jw_put_optional(entry, "client", request->client);
    journal_end(subscription->bus->env.journal);
}

static void take_place(struct subscription *subscription)
{
    struct bus *bus = subscription->bus;
    struct topic *topic = subscription->topic;
    const struct subscription_request *request = &subscription->request;
    topic_trim(topic, bus_horizon_ms(bus, topic->kind));
    subscription->place = request->start == BUS_LATEST     ? latest_place(bus, topic)
                          : request->start == BUS_EARLIEST ? topic->first
                                                           : topic_seek(topic, request->replay_id);
    struct bus_numbering before = topic_before(topic, subscription->place);
    subscription->position = request->start == BUS_AFTER ? request->replay_id : before.replay_id;
    bool starts_now = request->start == BUS_LATEST && subscription->place == topic_end(topic);
    journal_start(subscription, starts_now ? bus->last_event : before.event);
    topic->on_the_way_until_ms = 0;

    g_queue_push_tail_link(&topic->subscriptions, &subscription->in_topic);
    join_queue(subscription, &topic->waiting);
}

struct subscription *subscription_start(struct bus *bus, const struct subscription_request *request,
                                        struct managed *managed, enum bus_refusal *refusal)
{
    *refusal = check_topic(bus, request);
    if (*refusal)
        return NULL;
    struct topic *topic = topic_find(bus, request->channel);
    enum bus_start start = request->start;
    if (start == BUS_AFTER &&
        !topic_resumes_from(bus, topic, request->replay_id, g_str_equal(request->transport, "cometd"))) {
        if (!managed) {
            *refusal = BUS_INVALID_REPLAY_ID;
            return NULL;
        }
        start = managed->recovery_replay;
    }

    struct subscription *subscription = g_new(struct subscription, 1);
    *subscription = (struct subscription){bus,
                                          topic,
                                          managed,
                                          ++bus->last_subscription,
                                          *request,
                                          .in_topic.data = subscription,
                                          .in_queue.data = subscription};
    subscription->request.channel = NULL;
    subscription->request.client = g_strdup(request->client);
    subscription->request.start = start;
    take_place(subscription);
    return subscription;
}

struct subscription *subscription_open(struct bus *bus, const struct subscription_request *request,
                                       enum bus_refusal *refusal)
{
    return subscription_start(bus, request, NULL, refusal);
}

void subscription_close(struct subscription *subscription, const char *reason)
{
    detach(subscription);
    struct journal *journal = subscription->bus->env.journal;
    GString *entry = journal_begin(journal, ENTRY_UNSUBSCRIBED);
    jw_put_integer(entry, "subscription", subscription->number);
    jw_put_string(entry, "reason", reason);
    journal_end(journal);

    if (subscription->masked)
        g_string_free(subscription->masked, true);
    g_free((char *)subscription->request.client);
    g_free(subscription);
}

static void withhold(struct subscription *subscription, const struct event *event, const char *reason)
{
    struct journal *journal = subscription->bus->env.journal;
    GString *entry = journal_begin(journal, ENTRY_WITHHELD);
    jw_put_integer(entry, "subscription", subscription->number);
    jw_put_integer(entry, "event", event->number);
    jw_put_string(entry, "reason", reason);
    journal_end(journal);
    subscription->position = event->replay_id;
    subscription->place++;
}

/* The next event that is for this subscriber. One that lags passes over what has expired meanwhile. */
static const struct event *peek(struct subscription *subscription)
{
    struct topic *topic = subscription->topic;
    if (!topic)
        return NULL;
    if (!subscription->taken)
        topic_trim(topic, bus_horizon_ms(subscription->bus, topic->kind));
    subscription->place = MAX(subscription->place, topic->first);
    while (subscription->place < topic_end(topic)) {
        const struct event *event = topic_at(topic, subscription->place);
        const char *reason = access_withholds(subscription, event);
        if (!reason)
            return event;
        withhold(subscription, event, reason);
    }
    return NULL;
}

static const struct event *peek_allowed(struct subscription *subscription)
{
    const struct event *event = peek(subscription);
    if (!event || !is_over_allocation(subscription->bus, subscription->topic->kind, subscription->taken))
        return event;
    subscription_end(subscription, BUS_OVER_ALLOCATION);
    return NULL;
}

bool subscription_has_next(struct subscription *subscription)
{
    return peek_allowed(subscription);
}

const struct event *subscription_next(struct subscription *subscription)
{
    const struct event *event = peek_allowed(subscription);
    if (!event)
        return NULL;
    if (!subscription->taken++)
        subscription->first_taken = event->number;
    subscription->last_taken = event->number;
    subscription->position = event->replay_id;
    subscription->place++;
    return access_mask(subscription, event);
}

void subscription_flush(struct subscription *subscription)
{
    if (!subscription->taken)
        return;
    struct bus *bus = subscription->bus;
    GString *entry = journal_begin(bus->env.journal, ENTRY_DELIVERED);
    jw_put_integer(entry, "subscription", subscription->number);
    jw_put_integer(entry, "first", subscription->first_taken);
    jw_put_integer(entry, "last", subscription->last_taken);
    jw_put_integer(entry, "count", subscription->taken);
    journal_end(bus->env.journal);

    usage_counter_add(bus_delivered(bus, subscription->topic->kind), bus->clock_ms, subscription->taken);
    subscription->delivered += subscription->taken;
    subscription->taken = 0;
}

enum bus_refusal subscription_failure(const struct subscription *subscription)
{
    return subscription->failure;
}

/* A payload that does not decode goes out as base64 text, which no consumer will take for an event. */
static void write_payload(GString *out, const struct event_schema *schema, struct avro_span payload)
{
    if (event_json_write(out, schema, (const uint8_t *)payload.data, payload.size, EVENT_JSON_COMETD, NULL))
        return;
    g_autofree char *encoded = g_base64_encode((const guchar *)payload.data, payload.size);
    jw_string(out, encoded);
}

#define RAW(out, literal) jw_raw(out, literal, sizeof(literal) - 1)

void event_write_json(const struct bus *bus, enum event_kind kind, const struct event *event, GString *out)
{
    if (kind == EVENT_PUSH_TOPIC || kind == EVENT_GENERIC) {
        jw_raw(out, (const char *)event->bytes, strlen((const char *)event->bytes));
        return;
    }
    struct event_frame frame = frame_of(event);
    RAW(out, "{\"schema\":");
    jw_string_len(out, frame.schema_id.data, frame.schema_id.size);
    RAW(out, "\"payload\":");
    write_payload(out, schemas_at(bus->schemas, event->schema)->avro, frame.payload);
    RAW(out, "\"event\":{");
    if (kind == EVENT_PLATFORM) {
        RAW(out, "\"EventUuid\":");
        jw_string_len(out, frame.id.data, frame.id.size);
    }
    RAW(out, "\"replayId\":");
    jw_integer(out, event->replay_id);
    jw_append(out, "}}", 2);
}

void subscription_write_json(struct subscription *subscription, const struct event *event, GString *out)
{
    event_write_json(subscription->bus, subscription->topic->kind, event, out);
}

/* The real bus is shared with other orgs, so its present position moves even while this org is idle. */
int64_t subscription_position(struct subscription *subscription)
{
    struct bus *bus = subscription->bus;
    if (peek(subscription) || !subscription->topic)
        return subscription->position;
    int64_t now_ms = bus_now_ms(bus);
    if (!positions_are_fresh(&bus->positions, now_ms)) {
        positions_issue(&bus->positions, 0, now_ms);
        bus_save_positions(bus);
    }
    subscription->position = bus->positions.head;
    return subscription->position;
}

int64_t subscription_keep_alive(struct subscription *subscription)
{
    int64_t position = subscription_position(subscription);
    struct journal *journal = subscription->bus->env.journal;
    GString *entry = journal_begin(journal, ENTRY_KEEPALIVE);
    jw_put_integer(entry, "subscription", subscription->number);
    bus_put_replay_id(entry, "replayId", position);
    journal_end(journal);
    return position;
}
