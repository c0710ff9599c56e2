/* Everything that a subject meets: the loop, the journal, the listeners, the org and the mock target.
 * The listeners outlive the org and the target, which can be replaced while they stay open. */
#pragma once

#include "base/delay_line.h"
#include "base/journal.h"
#include "base/node.h"
#include "base/rng.h"

#define WORLD_LOOPBACK "127.0.0.1"
#define WORLD_DEFAULT_CLOCK_MS INT64_C(1767607200000) /* Monday 2026-01-05T10:00:00Z */

enum world_port {
    WORLD_LOGIN,
    WORLD_LOGIN_TLS,
    WORLD_PUBSUB,
    WORLD_PUBSUB_TLS,
    WORLD_TARGET,
    WORLD_PORT_COUNT
};

/* Everything is borrowed and must outlive the world. Zeros give a virtual world on free loopback ports. */
struct world_options {
    bool live;        /* real time */
    int64_t clock_ms; /* where the calendar starts; 0 is the wall clock when live, else a fixed date */
    uint64_t seed;
    const struct tls_authority *tls; /* NULL opens no TLS listener */
    const char *ca_file;             /* where `tls`'s certificate has been saved */
    const char *bind;                /* a numeric address; NULL is 127.0.0.1 */
    const char *hostname;            /* in the addresses given out; NULL is localhost */
    const char *private_secret;      /* as in org_options */
    int ports[WORLD_PORT_COUNT];
    const char *data_dir;
    size_t journal_bytes; /* 0 keeps every entry */
};

struct world {
    struct world_options options; /* with the ports that were picked */
    struct loop *loop;
    struct journal *journal;
    struct rng rng;
    struct org *org;
    struct target *target;
    struct node *definition; /* what a reset restores */
    struct http_server *http, *target_http;
    struct rpc_server *rpc;
    struct distance distance; /* between the org and its clients; the target has none */
    struct rng latency_rng;   /* its own, so that a latency changes no ID */
};

struct world *world_new(const struct world_options *options, const struct node *definition, GError **error);
void world_free(struct world *world);

/* Whether something is on its way to or from the org, because of its `latency`. */
bool world_has_transit(const struct world *world);

/* For a live world. Replaces the org with a new one, and empties the target, the journal and the data folder.
 * Streams are cut, and the calendar returns to the present. `definition` has passed rehearse_org(). */
bool world_reset(struct world *world, const struct node *definition, GError **error);

/* `SCHEME://HOST:PORT` as clients should write it, which the caller frees. */
char *world_url(const struct world *world, const char *scheme, int port);

/* A new object of texts that say how to connect: loginUrl, pubsubEndpoint, targetUrl, orgId, username,
 * password, clientId, clientSecret and, with TLS, tlsLoginUrl, pubsubTlsEndpoint and caFile. */
json_t *world_connection(const struct world *world);
