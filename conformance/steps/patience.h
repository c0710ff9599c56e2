/* Waiting for longer than a step asks, for as long as that costs next to no real time. */
#pragma once

#include "base/loop.h"

struct patience {
    const struct loop *loop;
    int64_t most_ms; /* of timer time in all; 0 adds nothing */
    int64_t began_ms, effort_ms;
};

struct patience patience_begin(const struct loop *loop, int64_t most_ms);

/* Call it when `allowed_ms` since the beginning have run out. Returns how much more to allow, or 0. */
int64_t patience_more_ms(const struct patience *patience, int64_t allowed_ms);

/* The loop's effort since the beginning. */
int64_t patience_effort_ms(const struct patience *patience);
