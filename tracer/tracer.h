/* Runs a tree of processes, unchanged, on clocks that somebody else sets.
 *
 *     owner  <-- link -->  tracer  -- ptrace -->  the command and all that it starts
 *
 * The tree's clocks are the machine's plus an offset. The tracer notes the deadline of each wait and timer,
 * and ends it when those clocks reach it. The owner asks when the tree is quiet, and may then move the clocks
 * on to the next deadline, so that idle time takes no time. The tree is quiet when:
 *  1. every thread sleeps;
 *  2. no bytes are on their way between its processes, or between them and the owner;
 *  3. it awaits no answer from anybody else, since their time is real.
 *
 * This header is the tracer's side, which needs a process of its own. The owner's side is in link.h. */
#pragma once

#include "tracer/link.h"

#include <poll.h>
#include <sys/types.h>

struct tracer;

/* Why nothing can be traced here, as in "the system denies ptrace"; or NULL. It tries, in a child process. */
const char *tracer_why_unavailable(void);

/* The caller's parent is the owner. `fd` is the link's far end, which the caller may have moved. */
struct tracer *tracer_new(const struct tracer_link *link, int fd);

/* As fork, but the child and its descendants are traced, and die with the caller. The child is to exec. */
pid_t tracer_fork(struct tracer *tracer);

/* Takes each status that waitpid gives for any child, with __WALL. */
void tracer_notice(struct tracer *tracer, pid_t tid, int status);

/* As poll without a timeout, but it serves the owner and the deadlines, and may return with nothing ready.
 * One of `fds` must become ready on SIGCHLD. */
void tracer_poll(struct tracer *tracer, struct pollfd *fds, size_t count);
