/* The `exec` step: the user's own transformation, as one long-lived child for each such step.
 *
 * The child reads a line `{"id", "channel", "contentType", "headers", "body"}` and answers with one line,
 * before it gets the next. The answer may have `body`, `contentType` and `headers` to change, or `error`. A
 * JSON body travels as its value, and any other as text. A child that ends, stalls or answers otherwise fails
 * its message, and is started anew for the next. */
#pragma once

#include "sender/flow/steps.h"

step_check exec_check;
step_take exec_take;

/* For the flow's `children`, once its runs are gone. */
void exec_child_free(void *data);
