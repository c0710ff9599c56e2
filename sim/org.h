/* The simulated org: a table of its parts, built from a definition (an org file with `extends`
 * resolved). It owns no socket. Whoever owns the listeners hands it requests, and may replace it while they
 * stay open. */
#pragma once

#include "sim/api/api_org.h"
#include "sim/faults/faults.h"

struct http_exchange;
struct rpc_stream;

/* Everything is borrowed and outlives the org. */
struct org_options {
    struct loop *loop;
    struct journal *journal;
    struct rng *rng;
    const char *data_dir; /* NULL keeps everything in memory */
    bool fresh;           /* empties the data folder's database first */
    bool
        keeps_definition; /* the definition is in no file, so the data folder keeps it for the next process */
    bool is_rehearsal;    /* the org lacks the records that steps and clients write, so it refuses no
                           * definition on account of other records */
    int64_t replay_floor; /* the highest replay ID that an earlier org on these listeners gave out */
    int64_t event_floor;  /* likewise the highest event number */
    struct fault_listeners listeners;
    /* Set where other machines can reach the org. It replaces the published default password and client
     * secret, and closes the ways of signing in that prove nothing. */
    const char *private_secret;
};

struct org {
    struct loop *loop;
    struct journal *journal;
    struct rng *rng;
    struct database *db;
    struct org_options options;
    char id[19];
    struct node *first_definition; /* what a reset restores */
    struct node *written;          /* that, with every `define` so far merged in */
    struct node *definition;       /* and that, laid over what its SFDX folder says */
    struct org_timeouts timeouts;
    struct org_limits limits;
    struct org_latency latency; /* which the owner of the listeners applies */

    GArray *parts; /* those below, those in `api` and the loader, from the lowest up */
    struct meta *meta;
    struct records *records;
    struct auth *auth;
    struct faults *faults;
    struct bus *bus;
    struct api_org api;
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
