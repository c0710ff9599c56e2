/* The REST API apart from queries and events: records, describe, composite and versions. */
#pragma once

#include "sim/api/router.h"

extern const struct route rest_routes[], rest_open_routes[];
