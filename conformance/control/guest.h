/* The built-in sender as a guest of `serve`, in real time. It is made by the first `start` step, from that
 * step's settings and `flow`; a later `start` changes settings as in a scenario, or with another flow makes
 * it anew. */
#pragma once

#include "conformance/subject.h"

/* Borrows `world`. Close it through its type. */
struct subject *guest_new(struct world *world);

bool guest_is_running(const struct subject *guest);

/* `{sender, flow}` as it was made, or NULL if it has not been. Borrowed. */
const struct node *guest_setup(const struct subject *guest);

/* Checks a subject step for a guest with `*setup`, which it replaces if the step would make the guest anew.
 */
bool guest_check(struct node **setup, const struct node *step, GError **error);
