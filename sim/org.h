/* The simulated org: a plain struct of its parts, built from a definition (an org file with `extends`
 * resolved). It owns no socket. Whoever owns the listeners hands it requests, and may replace it while they
 * stay open. */
#pragma once

#include <glib.h>
#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

struct http_exchange;
struct http_server;
struct node;
struct rpc_server;
struct rpc_stream;

/* The `timeouts` key, in milliseconds. */
struct org_timeouts {
    int64_t session_ms;        /* calendar: how long a login may be idle */
    int64_t query_locator_ms;  /* calendar */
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

/* What `cut: refuse` closes. Borrowed; any may be NULL. */
struct org_listeners {
    struct http_server *http;
    struct rpc_server *rpc;
    struct http_server *target;
};

/* Everything is borrowed and outlives the org. */
struct org_options {
    struct loop *loop;
    struct journal *journal;
    struct rng *rng;
    const char *data_dir; /* NULL keeps everything in memory */
    bool fresh;           /* empties the data folder's database first */
    int64_t replay_floor; /* the highest replay ID that an earlier org on these listeners gave out */
    int64_t event_floor;  /* likewise the highest event number */
    struct org_listeners listeners;
    /* Set where other machines can reach the org. It replaces the published default password and client
     * secret, and closes the ways of signing in that prove nothing. */
    const char *private_secret;
};

struct org {
    struct loop *loop;
    struct journal *journal;
    struct rng *rng;
    sqlite3 *db;
    bool persistent; /* `db` is a file */
    bool restored;   /* and an earlier process has filled it, so the definition's records are there already */
    struct org_options options;
    char id[19];
    char *moved_to;                /* the host name that a `move` gave, or NULL */
    const struct node *definition; /* with every `define` so far merged in */
    struct org_timeouts timeouts;
    struct org_limits limits;

    struct meta *meta;
    struct records *records;
    struct auth *auth;
    struct faults *faults;
    struct bus *bus;
    struct streaming *streaming;
    struct skyvva *skyvva;
    struct query_api *query;
    struct pubsub *pubsub;
    struct cometd *cometd;
    struct router *router;
};

/* Returns NULL and says why if the definition is wrong or the data folder cannot be used. */
struct org *org_new(const struct org_options *options, const struct node *definition, GError **error);

/* Cuts the streams and polls that are still open. */
void org_free(struct org *org);

/* The `define` step: merges `changes` into the definition. After a failure the org is as it was. */
bool org_define(struct org *org, const struct node *changes, GError **error);

/* The handlers for the listeners; `org` is a struct org. */
void org_serve_http(struct http_exchange *exchange, void *org);
void org_serve_rpc(struct rpc_stream *stream, void *org);

/* The `expire` step. */
extern const struct shape org_expire_shape;
void org_expire(struct org *org, const struct node *args);

/* The `move` step, whose shape is bus_move_shape. The check has no effect. */
bool org_move_check(struct org *org, const struct node *args, GError **error);
bool org_move(struct org *org, const struct node *args, GError **error);

/* Call after moving the calendar, so that a data folder keeps it for the next process. */
void org_keep_calendar(struct org *org);
