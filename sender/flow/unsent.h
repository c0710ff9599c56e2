/* What a message has yet to send. A receiver that accepts something may have only one part of the message, or
 * have been asked only for a token, so the journal says before each send whether more must follow. The
 * checker then counts nothing as delivered that a failure or a kill has cut short. */
#pragma once

#include "sender/flow/run.h"

/* Before a step that sends. */
void unsent_note_send(struct flow_run *run);

/* Its receiver has accepted it. While a route may still lead to another send, that may have been a lookup. */
void unsent_note_accepted(struct flow_run *run);

/* A route has chosen a branch, or none. */
void unsent_note_routed(struct flow_run *run);

/* The current step has failed. */
void unsent_note_error(struct flow_run *run);

/* A part of a split has failed or will not be taken, and nothing has made up for it. */
void unsent_lose_part(struct flow_run *run);

/* After the last part of a split. */
void unsent_note_parts_done(struct flow_run *run);
