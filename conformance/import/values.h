/* Keys, numbers and times, in the many spellings that clients and connectors give them. */
#pragma once

#include "base/jw.h"

/* Keys are compared without regard to case, underscores and hyphens. `names` ends with NULL. */
bool values_key_is(const char *key, const char *name);
bool values_key_in(const char *key, const char *const *names);

/* The member under such a key, or NULL. Borrowed. */
json_t *values_get(json_t *object, const char *name);

/* Removes the wrappers that name a value's type, such as Avro's {"string": "a"} and DynamoDB's {"S": "a"}, at
 * any depth. It changes `value`, and returns a new reference to what stands for it. */
json_t *values_unwrap(json_t *value);

/* The value that a string holds as JSON, as a new reference. NULL if it holds none, or is no string. */
json_t *values_parse(const json_t *text);

/* A whole number that is not negative, also as text or in a float's notation. */
bool values_integer(const json_t *value, int64_t *integer);

/* An instant as ISO 8601, or in seconds, milliseconds, microseconds or nanoseconds since 1970. Its size tells
 * the unit, so a number of milliseconds must be after March 1973. */
bool values_time(const json_t *value, int64_t *time_ms);

/* A number, or the bytes of Pub/Sub in base64 or as Node.js's Buffer. */
bool values_replay_id(const json_t *value, int64_t *position);

/* Bytes that were written as base64, as a list of numbers, or as Node.js's Buffer. NULL for other text. */
GBytes *values_bytes(const json_t *value);
