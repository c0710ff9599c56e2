/* Takes a channel's events in stream order, and either hands each to the flow or passes over it for a stated
 * reason.
 *
 * Invariants:
 * 1. A client-managed position never passes an event that was not taken, and is stored with that event's
 * message.
 * 2. `done` never passes an event that is in flight or has failed. */
#pragma once

#include "sender/source/duplicates.h"
#include "sender/source/position.h"

/* How far a managed subscription's current stream has got. */
struct progress {
    GString *taken;  /* replay IDs, as bytes */
    GString *done;   /* what may be committed; empty when there is nothing new */
    unsigned count;  /* events taken since the last commit */
    bool kept_alive; /* a keep-alive has been taken since then */
    bool blocked;    /* an event has failed, so `done` moves no more */
};

struct intake {
    struct channel *channel;
    struct position position;
    struct duplicates *duplicates;
    struct progress progress;
    int64_t clock_offset_ms; /* of the last session */
    unsigned in_flight;      /* events, not counting error events */
    bool advanced;           /* something new has been taken, which shows that the subscription works */
    struct run_tally tally;
    GString *replay_text, *key; /* of the event in hand */
};

/* Free with intake_clear() even on failure. */
bool intake_init(struct intake *intake, struct channel *channel, GError **error);
void intake_clear(struct intake *intake);

int64_t intake_org_ms(const struct intake *intake); /* the time on the org's clock */

/* Takes events for as long as `next` has one and the flow has room, in one transaction. */
void intake_drain(struct intake *intake, bool (*next)(void *transport, struct event *event), void *transport);

void intake_finish(struct intake *intake, const char *key, bool completed);

/* Forgets the progress of the last stream; none of its events may be in flight. */
void intake_restart(struct intake *intake);
