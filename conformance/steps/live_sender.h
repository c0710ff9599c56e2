/* The built-in sender as `serve` runs it, in real time. It is made by the first `start` step, from that
 * step's settings and `flow`; a later `start` changes them as in a scenario. */
#pragma once

#include "conformance/subject.h"

/* Borrows `world`. Close it through its type. */
struct subject *live_sender_new(struct world *world);

/* Adds `senderRunning` to an open JSON object and, once there is one, `sender` (builtin_write_status). */
void live_sender_put_status(const struct subject *subject, GString *out);

/* `{sender, flow, steps}`: how it was made and each start that changed it, or NULL if it has not been made.
 * Borrowed. */
const struct node *live_sender_setup(const struct subject *live_sender);

/* Checks a subject step for a live sender with `*setup`, which it replaces by one that has the step. */
bool live_sender_check(struct node **setup, const struct node *step, GError **error);
