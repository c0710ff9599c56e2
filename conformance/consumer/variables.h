/* What a consumer is told. Each value has a name such as `loginUrl`, for `${loginUrl}` in a consumer file and
 * for the settings file, and a variable such as ORGSIM_LOGIN_URL. */
#pragma once

#include "conformance/consumer/consumer.h"
#include "conformance/consumer/process.h"

/* Refuses a `${name}` in the consumer's file that no scenario would fill, and a variable that cannot be set.
 */
bool variables_check(const struct consumer *consumer, GError **error);

/* A new object of texts for one scenario. Makes the state folder, and writes the settings file. */
json_t *variables_prepare(const struct consumer *consumer, const struct scenario *scenario,
                          const struct world *world, GError **error);

/* Starts the command under `key` in the consumer's file, with the callbacks of `plan`. */
struct process *variables_start(const struct consumer *consumer, const json_t *variables, const char *key,
                                struct loop *loop, struct process_plan plan, GError **error);

/* Appends a line NAME=VALUE for each that an attached consumer needs. */
void variables_write(const json_t *variables, GString *out);
