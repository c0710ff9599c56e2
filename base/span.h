/* Reads JSON where it lies. The sender passes on most of what it receives, so it cuts documents into spans of
 * their own text and builds no tree: numbers keep their digits, and a page costs no more memory than its
 * bytes.
 *
 * span_parse() takes any bytes. All else takes only spans of valid JSON, or the empty span that stands for no
 * value. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

enum { SPAN_MAX_DEPTH = 64 };

struct span {
    const char *at;
    size_t size;
};

/* The document's one value; the empty span if it is not JSON in UTF-8, or is nested too deep. */
struct span span_parse(const char *text, size_t size);

/* The same, but anything may follow the value. */
struct span span_parse_first(const char *text, size_t size);

/* The first byte, which tells the type: one of { [ " t f n, a digit or a minus; NUL for the empty span. */
static inline char span_kind(struct span value)
{
    return (char)(value.size ? *value.at : '\0');
}

/* A walk over the members of an object or the items of an array; anything else has none. */
struct span_walk {
    const char *at; /* NULL at the end */
    bool keyed;
    struct span key; /* with its quotes; empty in an array */
    struct span value;
};

struct span_walk span_walk(struct span parent);
bool span_next(struct span_walk *walk);

/* The member called `key`, or the empty span. */
struct span span_get(struct span object, const char *key);

/* Whether `value` is the string `text`, which has nothing that JSON escapes. */
bool span_is(struct span value, const char *text);

/* Appends a string without its quotes and escapes, or any other value as it is written. */
void span_append(GString *out, struct span value);

/* A string's text, which the caller frees; NULL for any other value. */
char *span_text(struct span value);

bool span_integer(struct span value, int64_t *integer);

/* The object or array as a new tree. For text that is known to be valid it is several times faster than
 * jansson's own reader. NULL if it holds a value that jansson refuses, such as a number out of range.
 * `repeats_key` is NULL, or is set if an object has a key twice, of which the last counts. */
json_t *span_to_tree(struct span parent, bool *repeats_key);
