/* What became of each owed item, and why. A fate can still change: a lost event that is replayed and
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

enum item_kind { ITEM_EVENT, ITEM_ROW, ITEM_POST, ITEM_RECORD };

/* One item's fate on one channel. Its pointers are borrowed from the checker. */
struct outcome {
    enum fate fate;
    enum item_kind kind;
    bool is_known; /* it came with a POST whose caller was not told that all went well */
    unsigned item; /* a number that no other item has */
    const char *channel;
    const char *topic;               /* a row's object, a POST's address, or a record's interface */
    int64_t event;                   /* 0 unless it is an event */
    int64_t seq;                     /* of the entry that first tells of it */
    int64_t now_ms;                  /* when it was worked out */
    const char *replay_id;           /* or NULL */
    const char *const *record_ids;   /* ends with NULL; empty unless it is about records */
    const struct delivery *delivery; /* the checker's own */
    const struct cause *cause;       /* likewise */
};

/* An array of `struct outcome`, by channel in the order they first started and then by item. `now_ms` is the
 * calendar. Ask the functions below before the checker reads on. */
GArray *checker_outcomes(const struct checker *checker, int64_t now_ms);

/* The same without those that are delivered and done with, whose number goes to `delivered`. It takes time in
 * proportion to the rest, and to what has changed since it was last asked. */
GArray *checker_troubles(const struct checker *checker, int64_t now_ms, size_t *delivered);

/* Why it has that fate, in plain sentences with this run's figures. The caller frees it. */
char *outcome_cause(const struct outcome *outcome);

/* Names the cause: two losses with one key came about in the same way. Static. */
const char *outcome_key(const struct outcome *outcome);

/* What an outside consumer would have to do to save it. NULL if all is well, and for the built-in sender,
 * whose remedies are found by experiment. */
const char *outcome_remedy(const struct outcome *outcome);

/* "event", "row", "POST" or "record" if all of `outcomes` are of that kind, and otherwise "item". */
const char *outcomes_noun(const GArray *outcomes);

/* Appends an indented line for each run of `outcomes` that have one fate and cause, up to a few. */
void outcomes_tell(const GArray *outcomes, GString *out);

/* {"channel","topic","kind","name","seq","event"?,"replayId"?,"recordId"?,"fate","cause","remedy"?}, and the
 * "entries" and "spans" of its story (trail.h). */
void outcome_write_json(const struct outcome *outcome, GString *out);
