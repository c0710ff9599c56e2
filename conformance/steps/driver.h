/* Performs steps that have been rehearsed. Under `run`, `conform` and `serve` alike, step_start() begins one
 * and step_look() decides how it goes on. Only the waiting between two looks differs: step_perform() runs the
 * loop, and the control API, which is inside the loop, sets a timer. */
#pragma once

#include "conformance/step.h"
#include "conformance/steps/patience.h"

/* Borrows `world`. Whoever sets `subject` closes it before step_context_free(). */
struct step_context *step_context_new(struct world *world);
void step_context_free(struct step_context *context);

/* Does what a step does at once, and fills in `act` with what it waits for. Appends the step's result, an
 * object, to `results` unless that is NULL. `act` starts zeroed, and is to be cleared whatever happens. */
bool step_begin(struct step_context *context, const struct node *step, GString *results, struct act *act,
                GError **error);

typedef struct act Act;
void act_clear(struct act *act);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Act, act_clear)

/* A step from its start to its end. Start from zeros, and clear `act` whatever happens. */
struct step_progress {
    const struct node *step;
    struct act act;
    struct patience patience; /* of the wait in hand */
    bool has_looked;          /* during that wait */
    int64_t left_ms;          /* of that wait, in timer time */
    int64_t pause_ms;         /* until a live step wants the next look */
};

enum step_state { STEP_WAITING, STEP_PASSED, STEP_FAILED };

/* As step_begin(), and starts the wait. */
bool step_start(struct step_context *context, const struct node *step, GString *results,
                struct step_progress *progress, GError **error);
enum step_state step_look(struct step_progress *progress, GError **error);

/* In virtual time, lets time pass until nothing is on its way to or from the org. */
bool step_await_transit(struct step_context *context, GError **error);

/* Does the whole step, running the loop for as long as it waits and until all is quiet. With a latency, it
 * first lets what is in transit arrive, unless it is a `wait` or follows one: then the script sets the time.
 */
bool step_perform(struct step_context *context, const struct node *step, GError **error);
