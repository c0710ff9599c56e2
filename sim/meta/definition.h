/* Reads the keys `objects` and `events` into builders. Private to sim/meta. */
#pragma once

#include "sim/meta/builder.h"

enum { META_MAX_OBJECTS = 3000, META_MAX_FIELDS = 900, META_MAX_NAME_LENGTH = 120 };

/* Returns the finished builders of every object and event that the definition gives the org, or NULL.
 * The array frees them. A custom object's prefix has only its first letter as yet. */
GPtrArray *definition_build(const struct node *definition, const GPtrArray *packages, GError **error);
