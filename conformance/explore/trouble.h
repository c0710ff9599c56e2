/* Makes variants of a scenario: its own steps without their checks, with random writes, faults, restarts and
 * outages put in after the first `start`, and sometimes a latency. Only trouble that a consumer can recover
 * from is used: no org move, and no broken event. One seed always gives the same variant. */
#pragma once

#include "conformance/scenario.h"

/* Borrows a rehearsed scenario. Fails if it never starts its sender, or never writes or publishes. */
struct trouble *trouble_new(const struct scenario *scenario, GError **error);
void trouble_free(struct trouble *trouble);

/* A new list of steps. */
struct node *trouble_steps(const struct trouble *trouble, uint64_t seed);

/* For a fault, the plainest fault; for a write, one of the scenario's that needs no earlier step. Otherwise
 * NULL. Borrowed. */
const struct node *trouble_plainer(const struct trouble *trouble, const struct node *step);

/* A new list: `steps`, then those that heal what they broke, let the sender catch up and expect `standard`.
 */
struct node *trouble_close(const struct trouble *trouble, const struct node *steps, const char *standard);
