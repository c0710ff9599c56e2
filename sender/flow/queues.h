/* Durable retry queues, after SAP's JMS adapter.
 *
 * Invariants:
 * 1. A message is in the state from `enqueue` until a retry has succeeded, or it is in the message log as a
 * dead letter. A retry that a kill cuts short is made again.
 * 2. A queue makes one retry at a time, in the order that they fall due.
 * 3. The waits are timer time. Across a restart the calendar stands in, and can only shorten them. */
#pragma once

#include "sender/flow/steps.h"

extern const struct shape queue_shape;

bool queue_check(struct flow_plan *plan, const struct node *definition, GError **error);

/* Sets `flow->queues`, and schedules what is stored. Fails if that is for a queue which the flow lacks. */
bool queues_open(struct flow *flow, GError **error);

/* The `enqueue` step. After an error it stores what the queue's process was called with, or else the message
 * as it arrived; otherwise the message as it is now. In a retry from the same queue it fails that retry
 * instead. */
step_take queue_enqueue;

/* Borrowed for the call. */
struct queued_message {
    const char *id, *queue;
    const char *error; /* the latest, or NULL */

    int64_t due_ms;
};

/* Visits every waiting message, oldest first. */
void queues_each(struct state *state, void (*visit)(const struct queued_message *message, void *data),
                 void *data);
