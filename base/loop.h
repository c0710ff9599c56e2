/* The event loop, its two clocks, and the lockstep queue.
 *
 * The calendar says what day it is; timer time says how long something has waited. loop_advance moves only
 * the calendar, and the passing of time moves both.
 *
 * A real loop follows the wall clock and sends at once. A virtual loop keeps these invariants:
 *  1. At most one send is under way. The next begins when the peer has observed it and handled it.
 *  2. Timers fire only when no send is queued, and time moves only inside loop_wait and loop_advance.
 *  3. Timers due together fire in the order they were started.
 * So what the cores see does not depend on the kernel's scheduling. */
#pragma once

#include "base/fail.h"

#include <stdint.h>

struct loop;
typedef void loop_callback(void *data);

struct loop *loop_new_virtual(int64_t calendar_ms);
struct loop *loop_new_real(void);  /* the calendar starts at the wall clock */
void loop_free(struct loop *loop); /* after everything that uses it */

bool loop_is_virtual(const struct loop *loop);
int64_t loop_calendar_ms(const struct loop *loop); /* since 1970 */
int64_t loop_elapsed_ms(const struct loop *loop);  /* timer time since the loop began */

/* Moves the calendar alone; a negative `ms` moves it back. Alarms that it passes fire at the next turn. */
void loop_advance(struct loop *loop, int64_t ms);

/* Running. None may be called from a callback. Each fails with FAIL_HARNESS when a send is never observed
 * (the watchdog) and, apart from loop_run, after loop_quit. */
bool loop_settle(struct loop *loop, GError **error); /* does all that is due now */
bool loop_wait(struct loop *loop, int64_t ms, GError **error);
/* As loop_wait, but returns early once `done` holds, which is asked after each turn. */
bool loop_wait_until(struct loop *loop, int64_t ms, bool (*done)(void *data), void *data, GError **error);
void loop_run(struct loop *loop); /* a real loop, until loop_quit; it can then be run again */
void loop_quit(struct loop *loop);

/* Ends a virtual loop for good: whatever runs it then fails with the first such `error`, which is taken. */
void loop_fail(struct loop *loop, GError *error);

/* A one-shot timer, embedded in its owner and zeroed at first. Starting a running timer restarts it. Stop it
 * before its owner is freed. A delay of 0 runs the callback after the current one has returned. */
struct timer {
    GSequenceIter *slot; /* NULL when stopped */
    int64_t due_ms;
    uint64_t order;
    loop_callback *callback;
    void *data;
};

void timer_start(struct loop *loop, struct timer *timer, int64_t delay_ms, loop_callback *callback,
                 void *data);
/* An alarm: fires once when the calendar reaches or jumps past `calendar_ms`. */
void timer_start_at(struct loop *loop, struct timer *timer, int64_t calendar_ms, loop_callback *callback,
                    void *data);
/* Counts wall-clock time even on a virtual loop: for the insides of transports, never for cores. */
void timer_start_real(struct loop *loop, struct timer *timer, int64_t delay_ms, loop_callback *callback,
                      void *data);
void timer_stop(struct timer *timer);
bool timer_running(const struct timer *timer);

/* Skipping. A real loop may skip the time in which neither it nor any of its companions has anything to do:
 * inside loop_wait, both of its clocks then jump to the first deadline of any of them. */
void loop_skip_idle_time(struct loop *loop, bool skip);
bool loop_skips_idle_time(const struct loop *loop);
int64_t loop_skipped_ms(const struct loop *loop);
int64_t loop_calendar_ahead_ms(const struct loop *loop); /* of the wall clock, on a real loop */

/* About how much real time a skipping loop has needed so far, had the machine nothing else to do. */
int64_t loop_effort_ms(const struct loop *loop);

/* Holds only while `done` of loop_wait_until is asked for the last time before a jump. */
bool loop_is_about_to_skip(const struct loop *loop);

/* Another process that the loop deals with, embedded in its owner. */
struct companion {
    /* Waits until it has nothing to do, and gives the time to its next deadline. Returns false if `abort_fd`
     * becomes readable or `timeout_ms` passes first. NULL for one that lives in real time. */
    bool (*await_idle)(void *data, int abort_fd, int timeout_ms, int64_t *left_ms);
    void (*on_clocks_moved)(void *data); /* by a jump or by loop_advance; may be NULL */
    int64_t (*effort_ms)(void *data);    /* its share of loop_effort_ms */
    void *data;
};

void loop_add_companion(struct loop *loop, struct companion *companion);
void loop_remove_companion(struct loop *loop, struct companion *companion); /* if it is one */

/* Descriptors. `events` are EPOLLIN and the like. A watch may be freed from any callback, and must be freed
 * before its descriptor is closed. */
struct watch;
typedef void watch_callback(uint32_t events, void *data);
struct watch *watch_new(struct loop *loop, int fd, uint32_t events, watch_callback *callback, void *data);
void watch_change(struct watch *watch, uint32_t events);
void watch_free(struct watch *watch);

/* From now on SIGINT, SIGTERM and SIGHUP make this loop quit, instead of ending the process. */
void loop_quit_on_signals(struct loop *loop);
/* Whether such a signal has reached this process. */
bool loop_interrupted(void);

/* For transports: the lockstep queue. */
enum send_outcome {
    SEND_AWAITED, /* on its way: whoever receives it calls loop_observed */
    SEND_DONE,    /* there is nothing for the peer to observe */
    SEND_LOST,    /* its call had already ended */
};

struct send_kind {
    const char *name; /* such as "HTTP reply" */
    enum send_outcome (*perform)(void *data);
    GDestroyNotify release; /* called once, performed or not; may be NULL */
};

/* Ask before opening a connection, since libraries abort or mislead when they get no descriptor. If too few
 * are left, fail the call with LOOP_NO_DESCRIPTORS. A virtual loop has then failed too, because its outcome
 * would depend on the machine. */
bool loop_may_connect(struct loop *loop);
#define LOOP_NO_DESCRIPTORS "orgsim has run out of file descriptors; raise the limit with `ulimit -n`"

/* Queues a send; a real loop performs it before returning. */
void loop_send(struct loop *loop, const struct send_kind *kind, void *data);
void loop_observed(struct loop *loop);

/* For a receiver that has just handled a send: begins the queued send of `data` now, if it would be next. */
void loop_send_now_if_next(struct loop *loop, const void *data);

/* Tells the journal's owner of each send that a virtual loop found lost. */
void loop_on_lost(struct loop *loop, void (*callback)(const char *send_name, void *data), void *data);
