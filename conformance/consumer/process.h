/* A command in a process group of its own, of which nothing outlives us.
 *
 * A reaper process starts the command and adopts whatever it leaves behind, daemons included. It holds one
 * end of a socket to us, and kills all of them when that closes: so also when we are killed outright. */
#pragma once

#include "base/loop.h"
#include "conformance/consumer/activity.h"
#include "tracer/link.h"

struct process;

struct process_plan {
    char **argv, **envp;
    const char *folder;     /* NULL stays in ours */
    bool split_errors;      /* standard error is told apart from standard output */
    bool may_leave_daemons; /* what it leaves running when it ends is not ours to kill */

    /* It runs on the loop's clocks, which needs tracer_why_unavailable() to be NULL. Any other process lives
     * in real time, and the loop skips none while it runs. */
    bool traced;
    bool wary; /* see tracer/link.h */

    /* Each line that it prints, without the newline. A long one comes in pieces. */
    void (*on_line)(const char *line, bool is_error, void *data);
    void *data;
};

/* Call it only while this process has one thread. The plan is copied, and its lists are not kept. */
struct process *process_start(struct loop *loop, const struct process_plan *plan, GError **error);

/* Kills what is left and waits for that. Not from `on_line`, which may still be called. */
void process_free(struct process *process);

/* Sends SIGTERM to its group. */
void process_terminate(struct process *process);

struct activity process_activity(const struct process *process);

/* Whether the command has ended, and whether all that it started has too. */
bool process_ended(const struct process *process);
bool process_gone(const struct process *process);

/* Once it has ended: whether with status 0, and how, as in "exited with status 3". The caller frees that. */
bool process_succeeded(const struct process *process);
char *process_ending(const struct process *process);

/* These are for a process that is traced. The notes are borrowed, and change as it runs. */
const struct tracer_notes *process_notes(const struct process *process);
void process_set_crash_point(struct process *process, unsigned point);
