/* Writes XML: text as the content of an element, and JSON as elements. */
#pragma once

#include <glib.h>
#include <jansson.h>

/* Appends `text`, which is valid UTF-8. A character that XML 1.0 cannot hold, even escaped, becomes U+FFFD.
 */
void xml_text_append(GString *out, const char *text);

/* Appends `value` as the element `name`, which an array repeats. An object's keys must be fit to be names.
 * `attributes` is empty, or starts with a space. */
void xml_append_json(GString *out, const char *name, const char *attributes, json_t *value);
