/* Which scenarios of a list are run, and which of them are known to fail. */
#pragma once

#include "base/jw.h"
#include "conformance/scenario.h"

/* A new array that borrows the scenarios which match any of `filters` (NULL matches all) and fall to `shard`
 * ("I/N", or NULL). A filter is part of a name, ID or file, or a whole tag or requirement ID, in any case. */
GPtrArray *selection_pick(const GPtrArray *scenarios, char **filters, const char *shard, GError **error);

/* Reads a known-failures file: on each line the name, ID or file of some of `scenarios`, or a `#` comment.
 * Returns a new table from each scenario listed to the "FILE:LINE" that lists it. */
GHashTable *selection_load_known(const GPtrArray *scenarios, const char *path, GError **error);

/* Makes the result of a listed scenario skipped if it failed its checks, and failed if it passed. */
void selection_apply_known(json_t *result, const char *listed_at);
