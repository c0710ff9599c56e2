/* Finds the route of a request among the tables of all API modules. */
#pragma once

#include "sim/api/router.h"

struct route_match {
    const struct route *route;
    const struct api_family *family;
};

/* Fills in the request's `path`, `query`, `version` and `args` from `url`. A request that nothing
 * serves gets a route whose handler says so. */
struct route_match routes_find(const struct route_table *tables, struct api_request *request,
                               const char *url);
