/* Why a scenario failed, in words that stay the same as long as the cause does. They hold nothing that a
 * seed, a port, a path or the machine's load could change.
 *
 * A reason is a list of parts with "; " between them: the step that failed and how, and then each kind of
 * breach that the checker found, with its cause. */
#pragma once

#include "conformance/runner.h"

/* `message` is the failure as the step gave it. The caller frees it. */
char *reason_describe(const struct result *result, const char *message, struct step_context *context);
