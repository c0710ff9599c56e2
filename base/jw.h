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
    if (G_UNLIKELY(out->len + length >= out->allocated_len)) {
        g_string_append_len(out, bytes, (gssize)length);
        return;
    }
    memcpy(out->str + out->len, bytes, length);
    out->len += length;
    out->str[out->len] = '\0';
}

/* Writes the comma before a value or key, if one is due. */
static inline void jw_separate(GString *out)
{
    int last = out->len ? out->str[out->len - 1] : '\n';
    if (last != '{' && last != '[' && last != ':' && last != '\n')
        jw_append(out, ",", 1);
}

/* A value, or a `"key":`, that is JSON already. */
static inline void jw_raw(GString *out, const char *json, size_t length)
{
    jw_separate(out);
    jw_append(out, json, length);
}

void jw_object(GString *out);
void jw_object_end(GString *out);
void jw_array(GString *out);
void jw_array_end(GString *out);
void jw_key(GString *out, const char *key);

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

/* A key with its value. */
void jw_put_string(GString *out, const char *key, const char *text);
void jw_put_optional(GString *out, const char *key, const char *text); /* nothing at all for NULL */
void jw_put_integer(GString *out, const char *key, int64_t value);
void jw_put_double(GString *out, const char *key, double value);
void jw_put_boolean(GString *out, const char *key, bool value);
void jw_put_instant(GString *out, const char *key, int64_t epoch_ms);
void jw_put_json(GString *out, const char *key, const json_t *value);
void jw_put_raw(GString *out, const char *key, const char *json, size_t length);
void jw_put_object(GString *out, const char *key); /* opens it */
void jw_put_array(GString *out, const char *key);  /* opens it */

/* Bare digits, with no comma: for XML, CSV and messages. */
void jw_append_integer(GString *out, int64_t value);
void jw_append_double(GString *out, double value);

/* Appends valid JSON again, indented by two spaces. `colon` is ": ", or " : " as Salesforce has it. */
void jw_pretty(GString *out, const char *json, size_t length, const char *colon);

/* The value as compact text, which the caller frees. */
char *jw_dump(const json_t *value);
