/* A consumer during one scenario, for the files of this folder. subject.c starts, supervises and stops it,
 * drive.c takes it through the steps, and verdict.c has the last word. clock.c and crash.c add what
 * only virtual time has. */
#pragma once

#include "conformance/consumer/observer.h"
#include "conformance/runner.h"
#include "conformance/steps/patience.h"

enum phase { PHASE_DOWN, PHASE_STARTING, PHASE_UP, PHASE_STOPPING };

/* What starts a consumer again when it exits by itself. */
struct supervisor {
    struct timer pause;
    int64_t started_seq; /* the journal's last entry when the consumer was last started */
    unsigned restarts;   /* in this scenario */
    unsigned exits;      /* since it last handed on an event */
    unsigned crashes;    /* those of them that no scripted trouble explains */
    bool gave_up;
};

/* How long the consumer's processes have waited for a processor. A process's own count ends with it, so it is
 * read from time to time. */
struct delay {
    int64_t total_us;
    int64_t counted_us; /* of the present process */
    int64_t read_ms;    /* when, in timer time that was not skipped */
};

/* What watches a long step, so that it does not take as long in real time. */
struct pace {
    struct timer timer;
    struct patience step;
    int64_t passed_ms, effort_ms; /* of the step, when the last stride ended */
    bool is_wait, too_slow;
};

#define CLOCK_TOO_SLOW                                                                                       \
    "the consumer is too seldom idle for virtual time to pass quickly; add --slow to wait for it"

struct outsider {
    struct subject subject;
    const struct consumer *consumer;
    const struct scenario *scenario;
    struct world *world;
    json_t *variables;
    struct transcript transcript;
    struct process *process;   /* NULL while it is down or waits for a restart, and if it is attached */
    struct observer *observer; /* or NULL */
    struct supervisor supervisor;
    struct delay delay;
    GError *failure; /* why it can do no more, or NULL */

    enum phase phase;
    struct timer deadline;    /* of a start or a stop; it has passed once it no longer runs */
    int64_t allowed_ms;       /* what that was set to */
    int64_t excused_ms;       /* the wait for a processor that has been added to it */
    struct patience patience; /* with a start that has been refused */
    int64_t read_seq;
    char *elsewhere; /* tells of a subscription that it was not asked for; or NULL */
    char *refusal;   /* tells of the org's first refusal during this start; or NULL */
    enum feature transport;

    const struct node *last_step; /* or NULL */
    char *last_seen;              /* verdict_last_seen() at the moment that a step failed; or NULL */
    json_t *fields;       /* for each field, whether it is handed on; NULL unless contents were checked */
    GString *losses;      /* what those checks have found its mapping to lose */
    bool judged_contents; /* some such check had something to judge */
    int64_t waited_ms;    /* by that step */
    bool sink_broken;
    bool sink_tried;    /* an event has been sent since the sink was broken */
    const char *missed; /* static: why the trouble that drive.c makes did not happen; or NULL */

    struct pace pace;
    struct tracer_notes traced; /* the counts of all its processes that have ended */
    unsigned crash_point;       /* that this run tries, from 1; or 0 */
    char *crashed_before;       /* what that point was, if it was reached */
};

/* Runs the consumer's `breakSink` or `mendSink`, unless the sink is in that state already. */
bool outsider_set_sink(struct outsider *outsider, bool broken, GError **error);

/* Waits until the `observe` command, if there is one, has run once more from its beginning. */
bool outsider_observe(struct outsider *outsider, GError **error);

/* The consumer's activity, which is all zeros while it has no process. */
struct activity outsider_activity(const struct outsider *outsider);

/* How long it has waited for a processor in this scenario. */
int64_t outsider_delay_ms(struct outsider *outsider);

/* Waits until the consumer has done what it has to do for now. */
bool drive_rest(struct outsider *outsider, GError **error);

/* A sentence about the last sign of the consumer in the journal. The caller frees it. */
char *verdict_last_seen(const struct outsider *outsider);

/* Ends its process, if it has one, without a word in the journal. */
void outsider_drop_process(struct outsider *outsider);

/* Why the consumer's clock cannot run the scenario; or NULL. */
const char *clock_skip_reason(const struct consumer *consumer, const struct scenario *scenario);
/* Fails the outsider, and sets `too_slow`, if the step turns out to need minutes of real time. */
void clock_begin_step(struct outsider *outsider, const struct node *step);
/* Gives the rest of the step its budget anew. */
void clock_note_restart(struct outsider *outsider);

bool crash_is_step(const struct node *step);
bool crash_is_in(const struct scenario *scenario);
/* Sets the crash point if the step after this one asks for it. */
void crash_prepare(struct outsider *outsider, const struct node *step);
/* Whether its process, which must be there, has been killed at the crash point. */
bool crash_has_struck(struct outsider *outsider);
bool crash_await(struct outsider *outsider, GError **error);
void crash_judge(const struct outsider *outsider, struct result *result);

/* These fit `perform` and `judge` of a subject type. */
bool drive_step(struct subject *subject, struct step_context *context, const struct node *step,
                GError **error);
void verdict_give(struct subject *subject, struct result *result);
