/* The owner's side of a tracer: see tracer.h. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TRACER_NEVER INT64_MAX

/* How far the tree's clocks are ahead of the machine's. `monotonic_ms` never falls. */
struct tracer_offsets {
    int64_t monotonic_ms, calendar_ms;
};

/* What the tracer has seen so far. */
struct tracer_notes {
    unsigned owner_connections;   /* that the tree has made to the owner's listeners */
    unsigned outside_connections; /* to anybody but the owner and itself */
    _Atomic int64_t effort_ns; /* the processor time of tree and tracer, and the real time for which the tree
                                  has held the clocks */
    char crashed_before[256];  /* as in "a write to position.json", once a crash point is reached */
};

struct tracer_link {
    int fd, far_fd;
    bool wary; /* an answer from outside may have a sequel after seconds, and not only after milliseconds */
    struct tracer_offsets offsets;
    struct tracer_notes *notes; /* in memory that both sides share */
    uint64_t requests;
};

/* Takes an environment, and returns it as a traced command needs it. */
char **tracer_environment(char **environment);

/* Call it before forking the tracer, and close `far_fd` afterwards. Returns false with errno set. */
bool tracer_link_open(struct tracer_link *link, struct tracer_offsets offsets, bool wary);
void tracer_link_close(struct tracer_link *link);

/* Waits until the tree is quiet, and gives the time to its next deadline, or TRACER_NEVER. Returns false if
 * `abort_fd` becomes readable or `timeout_ms` passes first. */
bool tracer_link_await_quiet(struct tracer_link *link, int abort_fd, int timeout_ms, int64_t *left_ms);

/* Returns once the tree's clocks show the new time. */
void tracer_link_set_clocks(struct tracer_link *link, struct tracer_offsets offsets);

/* Kills the tree just before one of its writes, sends and renames: the `point`th, counted from 1, after it
 * has next received something from the owner. A `point` of 0 calls that off. */
void tracer_link_set_crash_point(struct tracer_link *link, unsigned point);
