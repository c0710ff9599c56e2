/* Which scenarios of a list are run. */
#pragma once

#include "conformance/scenario.h"

/* A new array that borrows the scenarios which match any of `filters` (NULL matches all) and fall to `shard`
 * ("I/N", or NULL). A filter is part of a name, ID or file, or a whole tag or requirement ID, in any case. */
GPtrArray *selection_pick(const GPtrArray *scenarios, char **filters, const char *shard, GError **error);
