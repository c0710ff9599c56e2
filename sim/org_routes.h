/* Every HTTP API of the org, apart from CometD. */
#pragma once

#include "sim/api/router.h"

extern const struct route_table org_routes[];
