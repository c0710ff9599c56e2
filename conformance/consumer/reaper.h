/* The forked half of process.h. */
#pragma once

#include "conformance/consumer/process.h"

/* Runs the command with its output on the two descriptors. A byte from `control` sends it SIGTERM, and the
 * end of `control` kills all its descendants. Writes the command's wait status to `control` as an int, and
 * exits when no descendant is left. With a `link`, it is also their tracer. */
_Noreturn void reaper_run(const struct process_plan *plan, const struct tracer_link *link, int control,
                          int output, int errors);
