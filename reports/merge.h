/* Merges the reports of several runs, such as the shards of one suite. */
#pragma once

#include "base/fail.h"
#include "base/jw.h"

/* `paths` are report folders or their results.json, and end with NULL. Returns the merged results. With a
 * `folder`, the journals are copied there, ready for results_write(). Warns on standard error of shards that
 * are missing or repeated. */
json_t *merge_results(char **paths, const char *folder, GError **error);
