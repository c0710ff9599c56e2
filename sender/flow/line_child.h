/* A child process that answers each line with a line. It starts at the first question, and again after
 * trouble.
 *
 * Questions are asked one at a time and in order. Each is a send of the lockstep queue, so no virtual time
 * passes while the child thinks. */
#pragma once

#include "base/loop.h"

enum {
    LINE_CHILD_ANSWER_SECONDS = 10,
    LINE_CHILD_MAX_LINE_BYTES = 256 << 20,
};

struct line_child;

/* Either `line`, without its newline, or `trouble` is NULL. Both are valid during the call. */
typedef void line_child_answer(struct line_child *child, const char *line, const char *trouble, void *user);

/* Takes `command`, and `folder`, in which it runs. */
struct line_child *line_child_new(struct loop *loop, char **command, char *folder);

/* A process that waits between two owners. Start from zeros. */
struct line_process {
    GPid pid, parent;
    int socket;
};

/* Makes the child take over the process in `spare`, if there is one, and leave its own there when it is
 * freed. Takes `greeting`, a line that each process gets before its first question from this child. */
void line_child_keep_warm(struct line_child *child, struct line_process *spare, GString *greeting,
                          int answer_seconds);

/* Kills the process, unless it is kept warm. Cancel the open questions first. */
void line_child_free(struct line_child *child);

/* Takes `line`, which ends with a newline. `answer` runs once, later, unless the result is cancelled. */
void *line_child_ask(struct line_child *child, GString *line, line_child_answer *answer, void *user);
void line_child_cancel(void *asked);

/* From an `answer`: the process is out of step, so the next question goes to a new one. */
void line_child_restart(struct line_child *child);
