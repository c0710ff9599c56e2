/* System calls that wait with a timeout. The kernel's own timer is late once the clocks have jumped, so at
 * the deadline we interrupt the call and give it the result of a timeout. */
#pragma once

#include "tracer/tree.h"

/* How a call is given its timeout. */
struct timeout {
    enum { TIMEOUT_MS, TIMEOUT_TIMESPEC, TIMEOUT_TIMEVAL } form;
    int arg;
    int result;   /* when it has timed out */
    int left_arg; /* points to where the time left is written; 0 if it is not */

    /* Optional. Says whether the timeout is a time on a clock, and not a length. */
    bool (*is_absolute)(const struct system_call *call, clockid_t *clock);
};

bool waits_futex_clock(const struct system_call *call, clockid_t *clock);
bool waits_sleep_clock(const struct system_call *call, clockid_t *clock);
bool waits_calendar_clock(const struct system_call *call, clockid_t *clock);

/* The thread has stopped at the start of a call with such a timeout. */
void waits_begin(struct thread *thread, const struct timeout *timeout);
/* The same for a call on a socket that has a timeout of its own. */
void waits_begin_on_socket(struct thread *thread, int64_t timeout_ns);
/* The thread has stopped at restart_syscall, with which the kernel takes up a wait after a signal. */
void waits_on_restart(struct thread *thread);

/* Whether the thread is in such a call, and so must be stopped at its end, for `waits_end`. */
bool waits_is_under_way(const struct thread *thread);
void waits_end(struct thread *thread, int64_t result);

/* Ends the waits that are due. Gives the next deadline, and the next that a jump must not pass, on the tree's
 * monotonic clock, where those are earlier than what the two hold already. */
void waits_expire(struct tree *tree, int64_t *next_ns, int64_t *binding_ns);
