/* The command of this process, as a report may show it. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* A new string, or NULL without /proc. A consumer's commands may hold its secrets, and reports are passed
 * around, so with `has_foreign_commands` an ellipsis stands for every word of theirs that does not name a
 * file or a program.
 */
json_t *command_line_describe(bool has_foreign_commands);
