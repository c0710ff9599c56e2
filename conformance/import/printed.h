/* Reads a value as a language prints it when nobody asked for JSON: Java's {key=value}, Go's map[key:value],
 * and the literals of Python, Ruby and Node.js. */
#pragma once

#include "base/jw.h"

/* Whether `text` opens a map with a first key, or a list of such maps, in any of these notations or in JSON.
 */
bool printed_begins(const char *text);

/* A new value, or NULL. `end` is set to where it ended or went wrong. `untyped` is set if its notation has no
 * quotes, so that numbers and booleans come as text. What the printer left out, as in [Object], is the text
 * PRINTED_OMITTED. */
json_t *printed_read(const char *text, const char **end, bool *untyped);

#define PRINTED_OMITTED "[omitted by the printer]"
