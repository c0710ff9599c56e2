#include "sim/org_routes.h"

#include "sim/api/bulk/bulk.h"
#include "sim/api/events/events.h"
#include "sim/api/limits/limits.h"
#include "sim/api/oauth/oauth.h"
#include "sim/api/query/query.h"
#include "sim/api/rest/rest.h"
#include "sim/api/skyvva/skyvva.h"
#include "sim/api/tooling/tooling.h"
#include "sim/api/unsimulated.h"

/* Tables with fixed names come before those with a `*` in the same place. */
const struct route_table org_routes[] = {
    {oauth_routes, &api_open_family},
    {skyvva_routes, &api_rest_family},
    {query_routes, &api_rest_family},
    {event_routes, &api_rest_family},
    {push_routes, &api_rest_family},
    {unsimulated_routes, &api_rest_family},
    {tooling_routes, &api_rest_family},
    {rest_routes, &api_rest_family},
    {limits_routes, &api_rest_family},
    {bulk2_routes, &api_rest_family},
    {bulk1_routes, &bulk1_family},
    {rest_open_routes, &api_open_family},
    {oauth_browser_routes, &oauth_browser_family},
    {soap_routes, &soap_family},
    {0},
};
