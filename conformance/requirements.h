/* The catalogue of requirements: the YAML files in conformance/requirements. */
#pragma once

#include "base/shape.h"

/* What a consumer can do, and so which scenarios can judge it. */
enum feature {
    FEATURE_PUBSUB,
    FEATURE_COMETD,
    FEATURE_CDC,
    FEATURE_MANAGED,
    FEATURE_QUERY,
    FEATURE_NIGHTLY,
    FEATURE_RECONCILES,
    FEATURE_COUNT
};

extern const char *const feature_names[FEATURE_COUNT + 1]; /* ends with NULL */

extern const struct shape feature_list_shape;

/* A new array of {id, text, level, standards, features, why, fix}, by file name and then as written. */
json_t *requirements_load(GError **error);

/* The requirement with this ID, or NULL. Borrowed. */
json_t *requirements_find(const json_t *catalogue, const char *id);

/* Whether it belongs to the standard of this name. */
bool requirement_has_standard(const json_t *requirement, const char *standard);
