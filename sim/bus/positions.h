/* The replay IDs that the org has given out, to events and to keep-alives, and when. One that is not an event
 * of the subscribed topic is still a valid place to resume from, for as long as an event would be kept. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The IDs from `first` up to the next run's were given out within one second, the last at `time_ms`. */
struct position_run {
    int64_t first;
    int64_t time_ms;
};

struct positions {
    int64_t head;    /* the next ID is above this */
    int64_t highest; /* the head at its highest: a move may lower it */
    GArray *runs;    /* of struct position_run, rising */
};

void positions_init(struct positions *positions, int64_t floor);
void positions_clear(struct positions *positions);

/* Makes later IDs higher than `base`. */
void positions_raise(struct positions *positions, int64_t base);

/* Forgets every ID, and goes on from `base`. */
void positions_restart(struct positions *positions, int64_t base);

/* Gives out `wanted`, or the next ID if that is 0. */
int64_t positions_issue(struct positions *positions, int64_t wanted, int64_t now_ms);

/* Whether the head was given out in this very second. */
bool positions_are_fresh(const struct positions *positions, int64_t now_ms);

/* Whether `position` was given out after `horizon_ms`. */
bool positions_cover(const struct positions *positions, int64_t position, int64_t horizon_ms);

/* Returns whether it forgot any. */
bool positions_trim(struct positions *positions, int64_t horizon_ms);
