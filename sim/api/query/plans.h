/* Clients send the same few queries again and again, so their plans are kept. Rows never are. */
#pragma once

#include "sim/api/api_org.h"
#include "sim/soql/plan.h"

struct plans;

struct plans *plans_new(struct api_org *org);
void plans_free(struct plans *plans);

/* Call when objects, users or permissions may have changed. */
void plans_forget(struct plans *plans);

/* Parses and compiles, unless it has done so before. Borrowed until the next call of this header. */
const struct soql_plan *plans_get(struct plans *plans, const char *text, const struct soql_caller *caller,
                                  GError **error);
