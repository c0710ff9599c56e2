/* The built-in sender as a guest of `serve`, in real time. It is made by the first `start` step, from that
 * step's settings and `flow`; a later `start` changes them as in a scenario. */
#pragma once

#include "conformance/subject.h"

/* Borrows `world`. Close it through its type. */
struct subject *guest_new(struct world *world);

/* Adds `senderRunning` to an open JSON object and, once there is one, `sender` (builtin_write_status). */
void guest_put_status(const struct subject *guest, GString *out);

/* `{sender, flow, steps}`: how it was made and each start that changed it, or NULL if it has not been made.
 * Borrowed. */
const struct node *guest_setup(const struct subject *guest);

/* Checks a subject step for a guest with `*setup`, which it replaces by one that has the step. */
bool guest_check(struct node **setup, const struct node *step, GError **error);
