/* Reading text out of JSON that jansson has parsed. */
#pragma once

#include <jansson.h>

/* The string under `key`; NULL if there is none, or `object` is no object. Borrowed. */
static inline const char *json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}
