/* Reads the JSON values and XML documents in a file that holds any number of them: one to a line, spread over
 * lines, or among the lines of a log. */
#pragma once

#include "base/jw.h"
#include "base/node.h"

enum { SERIES_MAX_BYTES = 1 << 30 };

/* `value` is borrowed. An XML document comes as {ROOT: ...}, with all its values as text, repeated elements
 * as arrays, and xsi:nil as null. */
typedef bool series_reader(json_t *value, bool from_xml, const struct node *at, void *data, GError **error);

/* Other text is passed over, but whatever begins like a value must be well formed. */
bool series_read(const char *path, series_reader *reader, void *data, GError **error);

/* The same for text in memory, which ends in NUL. `name` stands for the file in messages. */
bool series_parse(const char *name, const char *text, series_reader *reader, void *data, GError **error);
