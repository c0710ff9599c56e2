/* The org keys `timeouts`, `limits` and `latency`. */
#pragma once

#include "base/shape.h"

/* The `timeouts` key, in milliseconds. */
struct org_timeouts {
    int64_t session_ms;        /* calendar: how long a login may be idle */
    int64_t query_locator_ms;  /* calendar */
    int64_t bulk_batch_ms;     /* calendar */
    int64_t poll_ms;           /* timers from here on: how long a CometD connect is held */
    int64_t reconnect_ms;      /* how long a CometD client may stay away */
    int64_t keep_alive_ms;     /* between empty Pub/Sub responses */
    int64_t fetch_ms;          /* how long a Pub/Sub stream may stay without demand */
    int64_t commit_ms;         /* how long a managed subscription may go without a commit */
    int64_t publish_stream_ms; /* how long a PublishStream may be idle */
};

#define ORG_UNLIMITED INT64_MAX

/* The `limits` key; ORG_UNLIMITED where none is set. */
struct org_limits {
    int64_t daily_api_requests;
    int64_t daily_bulk_batches;
    int64_t daily_bulk_query_jobs;
    int64_t daily_delivered_events; /* platform and change events, on both transports */
    int64_t daily_push_topic_events;
    int64_t daily_generic_events;
    int64_t hourly_published_events;
    int64_t hourly_logins;  /* per user */
    int64_t cometd_clients; /* at one time, as are the next two */
    int64_t pubsub_clients;
    int64_t topic_subscribers;
    int64_t cometd_batch; /* events in one connect reply */
};

/* The `latency` key: the bounds of the time that anything takes between the org and a client, each way. */
struct org_latency {
    int64_t min_ms, max_ms;
};

extern const struct shape org_timeouts_shape, org_limits_shape, org_latency_shape;

struct org_timeouts org_timeouts_read(const struct node *definition);
struct org_limits org_limits_read(const struct node *definition);
bool org_latency_read(const struct node *definition, struct org_latency *latency, GError **error);
