/* Copies of a managed subscription's events that are in the flow or have failed, so that a failed one can be
 * tried again from memory. Asking the org for it would bring every event behind it too, and each of those
 * counts against the org's delivery allocation.
 *
 * An event that fails for long while later ones succeed is set aside: commits may pass it, and it is safe in
 * the message log. Otherwise every restart would bring the later ones again, and the commit would expire. */
#pragma once

#include "sender/source/duplicates.h"
#include "sender/source/event.h"

enum {
    RETRIES_MAX_BYTES = 64 << 20,   /* of the messages that are kept after a failure */
    RETRIES_SET_ASIDE_MINUTES = 15, /* the org ends a stream after 30 without a commit */
};

struct retries {
    struct channel *channel;
    GQueue flying, failed;
    unsigned due;          /* how many of the first failed events are to be tried now */
    unsigned blocking;     /* events, flying or not, that have failed and are neither done nor set aside */
    size_t bytes;          /* of the events that have failed */
    uint64_t followed;     /* how many events have entered the flow for the first time */
    uint64_t last_success; /* the highest `number` of one that has succeeded */
};

struct retry {
    struct received_event event;
    const char *key;
    GStringChunk *texts; /* holds the key, and all of the event but its JSON */
    uint64_t number;     /* in the order of the stream, from 1 */
    bool has_failed, is_set_aside;
    int64_t failing_since_ms; /* by the calendar */
};

/* Free with retries_clear() even on failure. */
bool retries_init(struct retries *retries, struct channel *channel, GError **error);
void retries_clear(struct retries *retries);

/* Copies a message's event as it enters the flow. */
void retries_follow(struct retries *retries, const struct received_event *event, const char *key);

/* Notes how the message with this key ended. False if it failed and no copy of it is kept. */
bool retries_finish(struct retries *retries, const char *key, bool completed);

/* The next event that is due, or NULL. It now counts as in the flow, and is borrowed until it ends. */
const struct retry *retries_next(struct retries *retries);

/* Gives up the failed events that the org will send again, and lets them through `duplicates`. */
void retries_drop_blocking(struct retries *retries, struct duplicates *duplicates);
