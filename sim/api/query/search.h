/* The resources `search` and `parameterizedSearch`. */
#pragma once

#include "sim/api/router.h"

api_handler search_by_sosl, search_by_parameters;
