/* The org keys `timeouts` and `limits`. */
#pragma once

#include "base/shape.h"

struct org;

extern const struct shape org_timeouts_shape, org_limits_shape;

void org_settings_define(struct org *org, const struct node *definition);
