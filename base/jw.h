/* The streaming JSON writer. It appends compact JSON to a GString and keeps no state: the last byte written
 * tells whether a comma is due. So the string must be empty, or end in a newline or inside the document. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* Appends bytes as they are: g_string_append_len, but inline. */
static inline void jw_append(GString *out, const void *bytes, size_t length)
{
    size_t used = out->len;
    if (G_UNLIKELY(used + length >= out->allocated_len)) {
        g_string_append_len(out, bytes, (gssize)length);
        return;
    }
    char *to = out->str + used;
    out->len = used + length;
    to[length] = '\0';
    memcpy(to, bytes, length);
}

static inline bool jw_comma_due(const GString *out)
{
    int last = out->len ? out->str[out->len - 1] : '\n';
    return last != ':' && last != '{' && last != '[' && last != '\n';
}

/* Writes the comma before a value or key, if one is due. */
static inline void jw_separate(GString *out)
{
    if (jw_comma_due(out))
        jw_append(out, ",", 1);
}

/* A value, or a `"key":`, that is JSON already. */
static inline void jw_raw(GString *out, const char *json, size_t length)
{
    jw_separate(out);
    jw_append(out, json, length);
}

static inline void jw_object(GString *out)
{
    jw_raw(out, "{", 1);
}

static inline void jw_object_end(GString *out)
{
    jw_append(out, "}", 1);
}

static inline void jw_array(GString *out)
{
    jw_raw(out, "[", 1);
}

static inline void jw_array_end(GString *out)
{
    jw_append(out, "]", 1);
}

/* NULL writes null. Bytes that are not UTF-8 become U+FFFD. */
void jw_string(GString *out, const char *text);
void jw_string_len(GString *out, const char *text, size_t length);
void jw_integer(GString *out, int64_t value);
/* The shortest text that reads back the same, always with a fraction or exponent: 19.99, 300.0.
 * NaN and the infinities write null. */
void jw_double(GString *out, double value);
void jw_boolean(GString *out, bool value);
void jw_null(GString *out);
void jw_instant(GString *out, int64_t epoch_ms); /* "2026-01-05T10:00:00.000Z" */
void jw_json(GString *out, const json_t *value); /* NULL writes null */

/* A `"key":` whose name is known to need no escapes. */
void jw_plain_key(GString *out, const char *key, size_t length);

/* What takes a key is always inline, so that a literal is seen to be one. A literal must need no escapes. */
#define JW_INLINE static inline __attribute__((always_inline))

JW_INLINE void jw_key(GString *out, const char *key)
{
    if (__builtin_constant_p(strlen(key))) {
        jw_plain_key(out, key, strlen(key));
    } else {
        jw_string(out, key);
        jw_append(out, ":", 1);
    }
}

/* A key with its value. */

JW_INLINE void jw_put_string(GString *out, const char *key, const char *text)
{
    jw_key(out, key);
    jw_string(out, text);
}

/* Nothing at all for NULL. */
JW_INLINE void jw_put_optional(GString *out, const char *key, const char *text)
{
    if (text)
        jw_put_string(out, key, text);
}

JW_INLINE void jw_put_integer(GString *out, const char *key, int64_t value)
{
    jw_key(out, key);
    jw_integer(out, value);
}

JW_INLINE void jw_put_boolean(GString *out, const char *key, bool value)
{
    jw_key(out, key);
    jw_boolean(out, value);
}

JW_INLINE void jw_put_instant(GString *out, const char *key, int64_t epoch_ms)
{
    jw_key(out, key);
    jw_instant(out, epoch_ms);
}

JW_INLINE void jw_put_json(GString *out, const char *key, const json_t *value)
{
    jw_key(out, key);
    jw_json(out, value);
}

JW_INLINE void jw_put_raw(GString *out, const char *key, const char *json, size_t length)
{
    jw_key(out, key);
    jw_append(out, json, length);
}

/* These two open the value. */

JW_INLINE void jw_put_object(GString *out, const char *key)
{
    jw_key(out, key);
    jw_object(out);
}

JW_INLINE void jw_put_array(GString *out, const char *key)
{
    jw_key(out, key);
    jw_array(out);
}

/* Bare digits, with no comma: for XML, CSV and messages. */
void jw_append_integer(GString *out, int64_t value);
void jw_append_double(GString *out, double value);

/* Appends valid JSON again, indented by two spaces. `colon` is ": ", or " : " as Salesforce has it. */
void jw_pretty(GString *out, const char *json, size_t length, const char *colon);

/* The value as compact text, which the caller frees. */
char *jw_dump(const json_t *value);
