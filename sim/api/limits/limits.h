/* The resources `limits` and `limits/recordCount`, which ask every other API what it has used. */
#pragma once

#include "sim/api/router.h"

extern const struct route limits_routes[];
