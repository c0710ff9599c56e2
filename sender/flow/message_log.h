/* The message log in the sender's state. It holds the messages that are under way, and keeps those that
 * failed, were cut short or ran out of retries until they are sent again or discarded. */
#pragma once

#include "sender/flow/run.h"

#define LOG_RUNNING "running"
#define LOG_FAILED "failed"
#define LOG_HANDLED "handled" /* by an `onError`, which neither delivered nor queued it */
#define LOG_CUT_SHORT "cut-short"
#define LOG_DEAD_LETTERED "dead-lettered"

/* Makes the table, starts a generation of message IDs, and reports what the log holds from earlier ones. */
bool message_log_open(struct flow *flow, GError **error);

/* Stores the run as it began, or updates its status and error. `process` is where a dead letter starts again.
 */
bool message_log_write(struct flow_run *run, const char *status, const char *process, GError **error);

/* An `on_end`: keeps a run that failed or was swallowed, forgets any other, and concludes it. */
void message_log_finish(struct flow_run *run);

/* Keeps and reports a run that is being cut short. */
void message_log_cut_short(struct flow_run *run);

struct kept_message {
    int64_t row;
    char *id, *channel, *status;
    char *error; /* NULL for one that was cut short */
    int64_t at_ms;
};

/* The `struct kept_message *` that are not under way, oldest first, in a new array that owns them. */
GPtrArray *message_log_list(struct state *state);

/* The body of a kept message, as a new reference. */
GBytes *message_log_body(struct state *state, const struct kept_message *message, GError **error);

/* Runs a kept message again, under its old ID, and calls `done` as flow_start() does. It leaves the log only
 * if it completes. A dead letter gets one more try at its queue's process. */
bool message_log_resend(struct flow *flow, const struct kept_message *message, flow_done_fn *done, void *user,
                        GError **error);

bool message_log_discard(struct flow *flow, const struct kept_message *message, GError **error);
