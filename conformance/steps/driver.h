/* Performs steps that have been rehearsed. */
#pragma once

#include "conformance/step.h"

enum { STEP_POLL_MS = 5 }; /* how often a live step that waits looks again */

/* Borrows `world`. Whoever sets `subject` closes it before step_context_free(). */
struct step_context *step_context_new(struct world *world);
void step_context_free(struct step_context *context);

/* Does what a step does at once, and fills in `act` with what it waits for. Appends the step's result, an
 * object, to `results` unless that is NULL. `act` starts zeroed, and is to be cleared whatever happens. */
bool step_begin(struct step_context *context, const struct node *step, GString *results, struct act *act,
                GError **error);

/* Once an act with `then` has waited, does what follows. */
bool act_continue(struct act *act, GError **error);

typedef struct act Act;
void act_clear(struct act *act);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Act, act_clear)

/* In virtual time, lets time pass until nothing is on its way to or from the org. */
bool step_await_transit(struct step_context *context, GError **error);

/* Does the whole step, running the loop for as long as it waits and until all is quiet. With a latency, it
 * first lets what is in transit arrive, unless it is a `wait` or follows one: then the script sets the time.
 */
bool step_perform(struct step_context *context, const struct node *step, GError **error);
