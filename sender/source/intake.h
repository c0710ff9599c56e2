/* Takes a channel's events in stream order, and either hands each to the flow or passes over it for a stated
 * reason.
 *
 * Invariants:
 * 1. A client-managed position never passes an event that was not taken, and is stored with that event's
 * message.
 * 2. `done` never passes an event that is in flight or has failed, unless that has been set aside. */
#pragma once

#include "sender/source/duplicates.h"
#include "sender/source/position.h"
#include "sender/source/retries.h"

/* How far a managed subscription has got beyond its last commit. */
struct progress {
    GString *taken;    /* replay IDs, as bytes */
    GString *done;     /* what may be committed; empty when there is nothing new */
    unsigned count;    /* events taken since the last commit */
    bool kept_alive;   /* a keep-alive has been taken since then */
    bool blocked;      /* a failed event is neither done nor set aside, so `done` does not move */
    bool needs_replay; /* no copy of such an event is kept, so the org must send it again */
};

struct intake {
    struct channel *channel;
    struct position position;
    struct duplicates *duplicates;
    struct progress progress;
    struct retries retries;  /* empty without safeguards */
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
void intake_drain(struct intake *intake, bool (*next)(void *transport, struct received_event *event),
                  void *transport);

void intake_finish(struct intake *intake, const char *key, bool completed);

/* Lets the failed events that are kept enter the flow again, before any new one. */
void intake_retry(struct intake *intake);

/* Whether the next stream may go on after `progress.taken`, since every failed event is kept. */
bool intake_can_go_on(const struct intake *intake);

/* Forgets the progress of the last stream and its failed events; none of its events may be in flight. */
void intake_restart(struct intake *intake);

/* Before a new stream: restarts, or if it can go on, holds the failed events back until intake_retry(). */
void intake_suspend(struct intake *intake);
