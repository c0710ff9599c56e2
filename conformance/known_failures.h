/* The file of `--known-failures`. Each line is a `#` comment, or `SCENARIO => REASON`, or just `SCENARIO`.
 *
 * SCENARIO is a path from the file's own folder, perhaps with a case in brackets, so that neither the working
 * folder nor the other scenarios of a run change its meaning. A name, an ID or the end of a path also serves,
 * unless it could mean two files. REASON is as in conformance/reason.h. */
#pragma once

#include "conformance/scenario.h"

struct known_failures;

/* Borrows `scenarios`, which are all that were loaded. For an update, a missing file is an empty one, and a
 * line whose file or case is gone is no error. */
struct known_failures *known_failures_load(const char *path, const GPtrArray *scenarios, bool is_update,
                                           GError **error);
void known_failures_free(struct known_failures *known);

/* Adds a key to `warnings` if a line has no reason. */
void known_failures_warn(const struct known_failures *known, json_t *warnings);

/* Makes the result of a listed scenario skipped if it failed for a listed reason, and failed if it passed. */
void known_failures_judge(struct known_failures *known, const struct scenario *scenario, json_t *result);

/* Rewrites the file to agree with the results that were judged. Comments stay, and so do the lines of other
 * scenarios. */
bool known_failures_update(struct known_failures *known, GError **error);
