/* The `exec` step: the user's own transformation, as one long-lived child for each such step.
 *
 * The child reads a line `{"id", "channel", "contentType", "headers", "properties", "caught", "body"}` and
 * answers with one line, before it gets the next. The answer may have `body`, `contentType`, `headers` and
 * `properties` to change, or `error`, and `logs`. A JSON body travels as its value, and any other as text. A
 * child that ends, stalls or answers otherwise fails its message, and is started anew for the next. */
#pragma once

#include "sender/flow/line_child.h"
#include "sender/flow/steps.h"

step_check exec_check;
step_take exec_take;

/* Opens a line with all but the body. */
GString *exec_begin_question(struct flow_run *run);

/* Takes `line` and closes it. The run waits for the answer, and goes on with it. */
void exec_ask(struct flow_run *run, struct line_child *child, GString *line);

/* For the flow's `children`, once its runs are gone. */
void exec_child_free(void *data);
