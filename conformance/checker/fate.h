/* What became of each owed event, and why. A fate can still change: a lost event that is replayed and
 * accepted after all is delivered. */
#pragma once

#include "conformance/checker/checker.h"

/* The first that fits applies. */
enum fate {
    FATE_DUPLICATED,
    FATE_DELIVERED,
    FATE_DEAD_LETTERED,
    FATE_FILTERED,
    FATE_PENDING,
    FATE_DROPPED,
    FATE_SKIPPED,
    FATE_EXPIRED,
    FATE_COUNT,
};

extern const char *const fate_names[FATE_COUNT + 1]; /* ends with NULL */

static inline bool fate_is_loss(enum fate fate)
{
    return fate >= FATE_DROPPED;
}

/* One event's fate on one channel. Its pointers are borrowed from the checker. */
struct outcome {
    enum fate fate;
    const char *channel;
    const char *topic;
    int64_t event;
    int64_t seq; /* of its `published` entry */
    const char *replay_id;
    const char *const *record_ids;   /* ends with NULL; empty unless it is about records */
    const struct delivery *delivery; /* the checker's own */
    const struct cause *cause;       /* likewise */
};

/* An array of `struct outcome`, by channel in the order they first subscribed and then by event. `now_ms` is
 * the calendar. Ask the functions below before the checker reads on. */
GArray *checker_outcomes(const struct checker *checker, int64_t now_ms);

/* Why it has that fate, in plain sentences. The caller frees it. */
char *outcome_cause(const struct outcome *outcome);

/* The setting, or for an outside consumer the behaviour, that would have saved it; NULL if all is well. */
const char *outcome_remedy(const struct outcome *outcome);

/* {"channel","topic","event","replayId","fate","cause","remedy"?} */
void outcome_write_json(const struct outcome *outcome, GString *out);
