/* The org as its APIs see it: the parts below them, and each other. The org fills it in, and owns all that it
 * points to. An API cannot reach the org's options, its listeners or what a data folder keeps of it. */
#pragma once

#include "sim/org_settings.h"
#include "sim/part.h"

struct api_org {
    struct part_env env;
    struct meta *meta;
    struct records *records;
    struct auth *auth;
    struct faults *faults;
    struct bus *bus;
    struct streaming *streaming;

    /* The APIs that keep something between requests. */

    struct query_api *query;
    struct bulk *bulk;
    struct pubsub *pubsub;
    struct cometd *cometd;
    struct router *router;

    const struct node *definition; /* the last that was accepted */
    char *moved_to;                /* the host name that a `move` gave, or NULL */

    /* The one way up: a write to the Tooling API is a `define`, which concerns every part. */
    bool (*define)(void *owner, const struct node *changes, GError **error);
    void *owner;
};
