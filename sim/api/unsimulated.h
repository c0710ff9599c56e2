/* What a real org has and this one lacks: requests for it get an error that says so, or a canned reply. */
#pragma once

#include "sim/api/router.h"

struct node;

/* These come before the tables whose `*` would take the same paths. */
extern const struct route unsimulated_routes[];

/* The handler of a route that has a `feature`. */
api_handler unsimulated_refuse;

/* The org key `stubs`. */
extern const struct shape stubs_shape;
bool stubs_check(const struct node *definition, GError **error);

/* For a request that has been refused as not simulated or not found. If a stub fits, its reply replaces the
 * error, or the error becomes why it cannot be filled in. Returns whether there is now a reply. */
bool stubs_answer(struct api_request *request, struct api_response *response, GError **error);

/* Refuses a request to the REST API with a header that a real org heeds, and that it would be wrong to
 * ignore. */
bool unsimulated_check_headers(const struct api_request *request, GError **error);
