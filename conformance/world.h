/* Everything that a subject meets: the loop, the journal, the listeners, the org and the mock target.
 * The listeners outlive the org and the target, which can be replaced while they stay open. */
#pragma once

#include "base/journal.h"
#include "base/node.h"
#include "base/rng.h"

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
    int64_t advanced_ms; /* how far `advance` has moved the calendar */
};

struct world *world_new(const struct world_options *options, const struct node *definition, GError **error);
void world_free(struct world *world);

/* Replaces the org with a new one, and empties the target, the journal and the data folder. Streams are cut,
 * and the calendar returns to the present. After FAIL_INPUT the world is as it was. */
bool world_reset(struct world *world, const struct node *definition, GError **error);

/* Moves the calendar alone, and keeps that in the data folder if there is one. */
bool world_advance(struct world *world, int64_t ms, GError **error);

/* A new object of texts that say how to connect: loginUrl, pubsubEndpoint, targetUrl, orgId, username,
 * password, clientId, clientSecret and, with TLS, tlsLoginUrl, pubsubTlsEndpoint and caFile. */
json_t *world_connection(const struct world *world);
