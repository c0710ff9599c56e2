/* Timers that run while their process does something else. We keep those that send a signal ourselves. A
 * timerfd stays the kernel's, and is set again whenever the clocks jump. */
#pragma once

#include "tracer/tree.h"

/* Handlers for the calls of those names. */
void timers_on_alarm(struct thread *thread);
void timers_on_setitimer(struct thread *thread);
void timers_on_getitimer(struct thread *thread);
void timers_on_timer_create(struct thread *thread);
void timers_on_timer_settime(struct thread *thread);
void timers_on_timer_gettime(struct thread *thread);
void timers_on_timer_delete(struct thread *thread);
void timers_on_timerfd_settime(struct thread *thread);

/* Forgets the timers that do not outlive an exec. */
void timers_on_exec(struct tracee *process);

/* Sends the signals that are due. Lowers `next_ns` to the next one's time on the tree's monotonic clock. */
void timers_expire(struct tree *tree, int64_t *next_ns);

/* Lowers `next_ns` in the same way for each timerfd. Returns false if one is running that we cannot move. */
bool timers_next_descriptor(struct tree *tree, int64_t *next_ns);
void timers_jump(struct tree *tree, int64_t ns);
