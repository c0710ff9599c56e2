/* Remembers the steps done under `serve`, to give them back as a scenario that `run` accepts. The first
 * `start`, or else the first subscriber becomes the scenario's sender, record IDs become names, and what the
 * target got becomes the final `expect`. What clients wrote through the API is not a step, and is not
 * repeated. */
#pragma once

#include "conformance/world.h"

enum { RECORDER_MAX_STEPS = 1000 };

/* Borrows `world`, and must not outlive its org. */
struct recorder *recorder_new(struct world *world);
void recorder_free(struct recorder *recorder);

/* Call before a step begins, and after it has passed, with its result as JSON. */
void recorder_before(struct recorder *recorder, const struct node *step);
void recorder_after(struct recorder *recorder, const struct node *step, const char *result);

/* Whether a step has started the built-in sender. */
bool recorder_has_sender(const struct recorder *recorder);

/* How many entries the journal has taken in this session, as a measure of what running it again would cost.
 */
int64_t recorder_entry_count(const struct recorder *recorder);

enum recording {
    RECORDING_EXACT,         /* the faults that fired must fire again, and the target must get the same */
    RECORDING_LOOSE,         /* no fault has to fire, and nothing is expected of the target */
    RECORDING_LATEST_SOURCE, /* loose, with no expectation, and the sender only on its latest channel or
                                subscription */
};

/* The scenario as a new object. Its last step is an `expect`, which the caller completes. Fails past
 * RECORDER_MAX_STEPS. */
json_t *recorder_describe(struct recorder *recorder, enum recording recording, GError **error);
