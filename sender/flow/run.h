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
    GPtrArray *children;             /* those of the `exec` steps */
    struct script_host *script_host; /* NULL until a script runs */
};

struct run_error {
    char *code;
    char *text;
    unsigned status;  /* of the HTTP reply behind it, or 0 */
    char *reply;      /* the body of that reply, or NULL */
    const char *step; /* the name of the step that raised it, or its kind */
};

void run_error_copy(struct run_error *to, const struct run_error *from); /* frees what `to` had */
void run_error_clear(struct run_error *error);

/* A list of lists of steps, from the one at `first` on. */
struct branches {
    const struct node *list;
    unsigned first;
};

/* A step that has steps inside it, and decides what follows each time that they end. */
struct enclosure {
    /* Runs at first, and whenever the steps have ended or an error has left them. It gives the steps to take
     * next, or NULL when it is done, and may raise or end an error. */
    const struct node *(*next)(struct flow_run *run, struct enclosure *enclosure);
    void (*free)(struct enclosure *enclosure);
    bool has_more_parts;            /* of a split */
    struct branches later_branches; /* of a multicast */
};

enum frame_kind { FRAME_BRANCH, FRAME_PROCESS, FRAME_HANDLER, FRAME_ENCLOSURE };

/* A list of steps that a run is inside. */
struct frame {
    enum frame_kind kind;
    const struct node *steps;
    unsigned next;
    const struct node *on_error;
    const struct node *process;  /* the named process that these steps, or this handler, belong to */
    struct enclosure *enclosure; /* owned */
    unsigned refusals;           /* of a branch: how many sends had been turned down when it was chosen */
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
    json_t *properties; /* shared, and never changed in place; NULL until one is set */
    int64_t exchange;   /* its number with the script host, or 0 */
    GArray *frames;     /* outermost first */
    const struct node *step_node;
    GArray *inputs; /* what each process was last called with */
    const char *step;
    const char *writes; /* the object or interface of the last step that wrote to the org */
    guint written;      /* a hash of what that step sent */

    struct run_error error; /* the latest, kept after it is handled; `code` is NULL if there was none */
    bool failing;           /* `error` is looking for a handler, or has found none */
    bool was_handling;      /* its last step was in a handler */

    /* What a failed step was to deliver, until a later step has delivered or queued it. */
    struct {
        GBytes *body; /* NULL if nothing is owed */
        const char *object;
        bool by_send; /* the step that failed was itself a send */
    } owed;
    bool delivered;     /* some step has delivered or queued the message */
    const char *object; /* the one that the current step writes, as the flow names it; or NULL */

    /* See unsent.h. */
    struct {
        const char *step; /* as last journalled */
        bool parts;       /* as last journalled */
        bool perhaps;     /* as last journalled */
        bool fallback;    /* as last journalled */
        bool lost_part;
        const struct node
            *skipped;         /* a send that an error has jumped over, until something makes up for it */
        bool skipped_in_part; /* so that the next part will not make up for it */
        unsigned refusals;    /* sends outside handlers that have not been accepted */
    } unsent;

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
void run_enclose(struct flow_run *run, struct enclosure *enclosure);    /* takes it */

/* Sets each property of a JSON object, as content_set_headers() does. */
void run_set_properties(struct flow_run *run, json_t *changes);

/* Leaves the innermost process, handler, part or round as if it had reached its end. */
void run_leave(struct flow_run *run);

bool run_is_handling(const struct flow_run *run);

/* What `process` was last called with in this run, or NULL. Borrowed. */
struct content *run_input_of(const struct flow_run *run, const char *process);

/* Fails the step. The text of the error is "CODE: ...". */
void run_raise(struct flow_run *run, const char *code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Notes that a receiver has accepted what the current step sent, or that a queue has the message. */
void run_note_sent(struct flow_run *run);
void run_note_delivered(struct flow_run *run, const struct content *content);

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
