/* The part of the Tooling API that sets up events: managed subscriptions, channels and their members. */
#pragma once

#include "sim/api/router.h"

extern const struct route tooling_routes[];
