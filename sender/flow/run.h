/* One message on its way through a flow, and the interpreter that moves it.
 *
 * A step that returns has succeeded, unless it called run_raise() or run_await(). After run_await() the run
 * rests until the step calls run_resume(), or until it is freed, which cancels what it waited for. */
#pragma once

#include "base/journal.h"
#include "base/node.h"
#include "sender/flow/content.h"
#include "sender/flow/flow.h"

enum { MESSAGE_ID_SIZE = 48 };

struct flow {
    const struct flow_plan *plan;
    struct flow_env env;
    int64_t generation; /* how many flows have started on this state; it keeps message IDs apart */
    int64_t accepted;
    int64_t trace_until_ms; /* timer time */
    bool keeps_keys;        /* the log may hold a failed delivery that a repeat should clear */
    GQueue runs;
    GPtrArray *queues;
    GPtrArray *children; /* those of the `exec` steps */
};

struct run_error {
    char *code;
    char *text;
    unsigned status;  /* of the HTTP reply behind it, or 0 */
    const char *step; /* the name of the step that raised it, or its kind */
};

struct flow_run {
    GList link; /* in the flow's `runs` */
    struct flow *flow;
    char id[MESSAGE_ID_SIZE];
    char *channel;
    char *key;
    char *queue;     /* the queue that this run is a retry from, or NULL */
    int64_t retries; /* with this one */
    int64_t log_row; /* 0 while it is not in the message log */

    struct content original; /* as the run began */
    struct content content;
    GArray *frames; /* the lists of steps that it is inside, outermost first */
    GArray *inputs; /* what each process was last called with */
    const char *step;
    const char *writes; /* the object or interface of the last step that wrote to the org */

    struct run_error error; /* the latest, kept after it is handled; `code` is NULL if there was none */
    bool failing;           /* `error` is looking for a handler, or has found none */
    bool was_handling;      /* its last step was in a handler */

    /* What a failed step was to deliver, until a later step has delivered or queued it. */
    struct {
        GBytes *body; /* NULL if nothing is owed */
        const char *object;
    } owed;
    bool delivered;     /* some step has delivered or queued the message */
    const char *object; /* the one that the current step writes, as the flow names it; or NULL */

    GDestroyNotify cancel; /* set while it waits */
    void *awaited;

    void (*on_end)(struct flow_run *run); /* when no step is left; it frees the run or gives it more */
    flow_done_fn *done;
    void *user;
};

/* Takes `content`. */
struct flow_run *run_new(struct flow *flow, const char *id, const char *channel, struct content *content);
void run_free(struct flow_run *run);

/* Each of these gives the run steps to take before those it has. A NULL `process` is the flow's own steps. */
void run_enter_flow(struct flow_run *run);
void run_enter_process(struct flow_run *run, const char *process);
void run_enter_branch(struct flow_run *run, const struct node *steps);
void run_enter_handler(struct flow_run *run, const struct node *steps); /* the run then stops failing */

/* Leaves the innermost process or handler as if it had reached its end. */
void run_leave(struct flow_run *run);

bool run_is_handling(const struct flow_run *run);

/* What `process` was last called with in this run, or NULL. Borrowed. */
struct content *run_input_of(const struct flow_run *run, const char *process);

/* Fails the step. The text of the error is "CODE: ...". */
void run_raise(struct flow_run *run, const char *code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Notes that a receiver has accepted what the current step sent, or that a queue has the message. */
void run_note_sent(struct flow_run *run);
void run_note_delivered(struct flow_run *run);

/* Whether a handler has ended an error, and the message was neither delivered nor queued after it. */
bool run_is_swallowed(const struct flow_run *run);

void run_await(struct flow_run *run, GDestroyNotify cancel, void *awaited);

/* Takes steps until one waits or none is left. The run may be gone afterwards, and so may the flow. */
void run_resume(struct flow_run *run);

/* Opens a journal entry about the run's message; run_journal_end() closes it. */
GString *run_journal(const struct flow_run *run, const char *kind);
void run_journal_end(const struct flow_run *run);
void run_journal_finished(const struct flow_run *run, const char *status);

/* Journals that the current step has written the message to Salesforce or, if the run is failing, has not. */
void run_journal_write(const struct flow_run *run);

/* Journals how the run ended, frees it, and calls its `done`. */
void run_conclude(struct flow_run *run);
