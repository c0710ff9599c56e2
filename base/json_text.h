/* Reading JSON text into jansson's trees, and text out of them.
 *
 * A tree takes up to 230 bytes a value, and a value as little as two bytes of text. So JSON from outside the
 * program is parsed only through json_read(), which counts before it builds. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum {
    JSON_MAX_VALUES = 1000000,       /* in a request, a reply or a message */
    JSON_MAX_FILE_VALUES = 10000000, /* in a capture or a file of results */
};

/* Whether the object or array that `text` begins with holds more than `max_values`. It allocates nothing. */
bool json_exceeds(const char *text, size_t length, size_t max_values);

/* As json_loadb(), but refuses more than `max_values`. `why` may be NULL. */
json_t *json_read(const char *text, size_t length, size_t max_values, size_t flags, json_error_t *why);

/* Whether that limit is why json_read() failed. */
static inline bool json_was_too_large(const json_error_t *why)
{
    return json_error_code(why) == json_error_out_of_memory;
}

/* The string under `key`; NULL if there is none, or `object` is no object. Borrowed. */
static inline const char *json_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* The same, but `fallback` where that is NULL. */
static inline const char *json_text_or(const json_t *object, const char *key, const char *fallback)
{
    const char *text = json_text(object, key);
    return text ? text : fallback;
}

/* Whether an array has this string among its items. Either may be NULL. */
bool json_lists(const json_t *array, const char *text);
