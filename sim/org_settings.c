/* One row for each timeout and limit: its key, its meaning, its member and its default. */
#include "sim/org_settings.h"

#include "base/instant.h"

struct number_key {
    struct shape_key key;
    size_t offset;
    int64_t fallback;
};

/* clang-format off */
#define TIMEOUT(key, member, fallback, doc) {{key, &shape_duration, doc}, offsetof(struct org_timeouts, member), fallback}
#define LIMIT(key, member, doc) {{key, &shape_count, doc}, offsetof(struct org_limits, member), ORG_UNLIMITED}
/* clang-format on */

static const struct number_key timeouts[] = {
    TIMEOUT("session", session_ms, HOURS(2), "How long a login may be idle, by the calendar. Default 2h."),
    TIMEOUT("queryLocator", query_locator_ms, DAYS(2),
            "How long a query's later pages stay available, by the calendar. Default 2d."),
    TIMEOUT("bulkBatch", bulk_batch_ms, 100,
            "How long a Bulk job waits in the queue, and how long each of its batches then takes, by the "
            "calendar. Default 100ms."),
    TIMEOUT("poll", poll_ms, SECONDS(110), "How long an idle CometD connect is held. Default 110s."),
    TIMEOUT("reconnect", reconnect_ms, SECONDS(40),
            "How long a CometD client may stay away before it is forgotten. Default 40s."),
    TIMEOUT("keepAlive", keep_alive_ms, SECONDS(120),
            "The time between empty responses on an idle Pub/Sub stream. Default 120s."),
    TIMEOUT("fetch", fetch_ms, SECONDS(60),
            "How long a Pub/Sub stream may go without asking for events. Default 60s."),
    TIMEOUT("commit", commit_ms, MINUTES(30),
            "How long a managed subscription may go without a commit. Default 30m."),
    TIMEOUT("publishStream", publish_stream_ms, MINUTES(30),
            "How long a PublishStream may be idle. Default 30m."),
    {{0}},
};

static const struct number_key limits[] = {
    LIMIT("dailyApiRequests", daily_api_requests, "REST calls in 24 hours."),
    LIMIT("dailyBulkBatches", daily_bulk_batches, "Batches of both Bulk APIs in 24 hours."),
    LIMIT("dailyBulkQueryJobs", daily_bulk_query_jobs, "Query jobs of Bulk API 2.0 in 24 hours."),
    LIMIT("dailyDeliveredEvents", daily_delivered_events,
          "Deliveries of platform and change events in 24 hours, on both transports."),
    LIMIT("dailyPushTopicEvents", daily_push_topic_events, "Deliveries of PushTopic events in 24 hours."),
    LIMIT("dailyGenericEvents", daily_generic_events, "Deliveries of generic events in 24 hours."),
    LIMIT("hourlyPublishedEvents", hourly_published_events, "Platform events published in an hour."),
    LIMIT("hourlyLogins", hourly_logins, "Logins of one user in an hour."),
    LIMIT("cometdClients", cometd_clients, "CometD clients at one time, abandoned ones included."),
    LIMIT("pubsubClients", pubsub_clients, "Pub/Sub streams at one time."),
    LIMIT("topicSubscribers", topic_subscribers, "Subscribers of one PushTopic or generic channel."),
    {{"cometdBatch", &shape_positive, "Events in one CometD reply."},
     offsetof(struct org_limits, cometd_batch),
     ORG_UNLIMITED},
    {{0}},
};

const struct shape org_timeouts_shape = {SHAPE_RECORD, "timeouts", .keys = &timeouts[0].key,
                                         .stride = sizeof timeouts[0]};
const struct shape org_limits_shape = {SHAPE_RECORD, "limits", .keys = &limits[0].key,
                                       .stride = sizeof limits[0]};

struct org_timeouts org_timeouts_read(const struct node *definition)
{
    struct org_timeouts read = {0};
    for (const struct number_key *row = timeouts; row->key.name; row++) {
        /* A timeout of nothing would make a timer fire for ever without time passing. */
        int64_t ms = node_duration_ms(node_get(definition, "timeouts"), row->key.name, row->fallback);
        G_STRUCT_MEMBER(int64_t, &read, row->offset) = MAX(ms, 1);
    }
    return read;
}

struct org_limits org_limits_read(const struct node *definition)
{
    struct org_limits read = {0};
    for (const struct number_key *row = limits; row->key.name; row++)
        G_STRUCT_MEMBER(int64_t, &read, row->offset) =
            node_integer(node_get(definition, "limits"), row->key.name, row->fallback);
    return read;
}

static const struct shape latency_range_shape = {
    SHAPE_RECORD, "latency",
    .keys = SHAPE_KEYS({"min", &shape_duration, "The shortest delay.", true},
                       {"max", &shape_duration, "The longest. Each delay is drawn by the seed.", true})};

const struct shape org_latency_shape = {SHAPE_EITHER,
                                        .parts = SHAPE_PARTS(&shape_duration, &latency_range_shape)};

bool org_latency_read(const struct node *definition, struct org_latency *latency, GError **error)
{
    const struct node *given = node_get(definition, "latency");
    if (node_is(given, NODE_MAP))
        *latency = (struct org_latency){node_duration_ms(given, "min", 0), node_duration_ms(given, "max", 0)};
    else
        latency->min_ms = latency->max_ms = node_duration_ms(definition, "latency", 0);
    return latency->min_ms <= latency->max_ms ||
           node_fail(node_get(given, "max"), error, "the latency's \"max\" is below its \"min\"");
}
