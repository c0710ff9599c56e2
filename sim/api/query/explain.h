/* The reply to `query?explain=SOQL`. */
#pragma once

#include "sim/api/router.h"

bool explain_write(const struct api_request *request, const char *soql, GString *out, GError **error);
