/* The changes that a user could make to a scenario's set-up, and the scenario with some of them made. */
#pragma once

#include "conformance/scenario.h"

enum change_place { CHANGE_SENDER, CHANGE_FLOW, CHANGE_ORG };

/* In place of a channel's number: each channel that has such a setting. */
#define EVERY_CHANNEL UINT_MAX

struct setup_change {
    enum change_place place;
    const char *key;     /* two changes with one key exclude each other */
    const char *helps;   /* the keys of the causes that it is likely to cure, each between spaces */
    unsigned channel;    /* which of the sender's channels it is for */
    bool alone;          /* it is not tried in pairs */
    struct node *values; /* settings, where null removes one; a whole flow; or keys to lay over the org */
    char *text;          /* such as `set "Commit Strategy" to After each event (...)` */
};

/* A new array that owns every change which would make a difference to this scenario. A flow that
 * has queues already is left as it is. */
GPtrArray *changes_list(const struct scenario *scenario, bool has_queues);

/* Fills in `variant`, which borrows all but its `root` and `org` from `scenario`. `second` may be NULL.
 * Returns a new object with what `remedies` tells of it: `sender`, and `flow` and `channel` or `channels`
 * where they apply. It is NULL, and `variant` untouched, if the two do not go together. */
json_t *changes_make(const struct scenario *scenario, const struct setup_change *first,
                     const struct setup_change *second, struct scenario *variant);
