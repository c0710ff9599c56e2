/* The reply to `columns=true`, which is undocumented and which the sf CLI depends on. */
#pragma once

#include "sim/soql/plan.h"

void columns_write(GString *out, const struct soql_plan *plan);
