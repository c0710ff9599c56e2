/* What passes over a link. Each request has one reply, but a new request cancels an unanswered one. */
#pragma once

#include "tracer/link.h"

struct tracer_request {
    uint64_t number;
    enum { REQUEST_QUIET, REQUEST_CLOCKS, REQUEST_CRASH_POINT } kind;
    unsigned crash_point;
    struct tracer_offsets offsets;
};

struct reply {
    uint64_t number;
    int64_t deadline_ns; /* on the tree's monotonic clock, or TRACER_NEVER */
};
