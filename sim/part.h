/* What a part of the org is given, and how it takes a definition.
 *
 * A definition is applied in two phases, inside one transaction of records. First every part prepares, from
 * the lowest up, and may refuse. Then either every part commits, or every part abandons and the transaction
 * is rolled back. So a definition changes all or nothing. */
#pragma once

#include <glib.h>
#include <stdbool.h>

struct node;

/* What lies beneath every part. All of it is borrowed, and outlives the parts. */
struct part_env {
    struct loop *loop;
    struct journal *journal;
    struct rng *rng;
    struct database *db;
    const struct org_limits *limits;
    const struct org_timeouts *timeouts;
    const char *org_id;
    const char *private_secret; /* as in struct org_options, as is the next */
    bool is_rehearsal;
};

/* Any member but the last may be NULL. */
struct part {
    /* May write to the database, and change in memory only what `abandon` puts back. */
    bool (*prepare)(void *self, const struct node *definition, GError **error);
    /* Does what cannot be undone, such as ending a session or raising an event. */
    void (*commit)(void *self, const struct node *definition);
    /* Called just before the rollback if `prepare` was called, whether or not that succeeded. */
    void (*abandon)(void *self);
    GDestroyNotify free;
};
