/* Finds the route of a request among the tables of all API modules. */
#pragma once

#include "sim/api/router.h"

/* Fills in the request's `path`, `query`, `version`, `args` and `route` from `url`, and returns the family. A
 * request that nothing serves gets a route whose handler says so. */
const struct api_family *routes_find(const struct route_table *tables, struct api_request *request,
                                     const char *url);

/* Whether it is the route of a path that no table has. */
bool routes_is_unknown(const struct route *route);
