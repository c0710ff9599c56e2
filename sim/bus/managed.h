/* Managed event subscriptions: a name under which the org keeps one subscriber's position. They come from the
 * org key `managedSubscriptions`, and keep their commit from one definition to the next. */
#pragma once

#include "sim/bus/subscription.h"
#include "wire/record_id.h"

struct channels;

enum { MANAGED_MAX_COUNT = 200, MANAGED_LOST_POSITION = -1 };

/* Lives until a definition leaves it out. */
struct managed {
    char id[RECORD_ID_SIZE];
    char *name;
    char *label;
    char *topic;
    enum bus_start default_replay, recovery_replay;
    bool stopped;
    int64_t committed; /* a replay ID; 0 for none, and MANAGED_LOST_POSITION after a move */
    struct subscription *subscriber;
};

/* "LATEST" and "EARLIEST" by `enum bus_start`, and "RUN" and "STOP" by `stopped`. Both end with NULL. */
extern const char *const managed_presets[];
extern const char *const managed_states[];

/* The check has no effect. Applying ends the subscribers of those that are stopped or gone. */
bool managed_check(struct bus *bus, const struct channels *channels, const struct node *all, GError **error);
void managed_apply(struct bus *bus, const struct node *all);
void managed_free(void *managed);

/* Of struct managed, in the order defined. Borrowed. */
const GPtrArray *managed_list(const struct bus *bus);

/* By developer name without case, and by either form of ID. NULL if there is none. */
struct managed *managed_named(const struct bus *bus, const char *name);
struct managed *managed_with_id(const struct bus *bus, const char *id);

/* As subscription_open(), with the channel and the start of `request` taken from `managed`. */
struct subscription *managed_subscribe(struct bus *bus, struct managed *managed,
                                       struct subscription_request request, enum bus_refusal *refusal);

/* Returns NULL, or why the replay ID cannot be committed. */
const char *managed_commit(struct subscription *subscription, int64_t replay_id);

/* The ID of a setup record. It follows from the name, and so needs no keeping. */
void setup_id_make(char id[RECORD_ID_SIZE], const char *prefix, const char *name);
