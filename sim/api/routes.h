/* Finds the route of a request among the tables of all API modules. */
#pragma once

#include "sim/api/router.h"

/* Fills in the request's `path`, `query`, `version` and `args` from `url`. Never NULL: a request that nothing
 * serves gets a route whose handler says so. */
const struct route *routes_find(struct api_request *request, const char *url);
