/* Reads an XML document that other text may follow, as JSON. */
#pragma once

#include "base/jw.h"
#include "base/node.h"

/* Whether `text` opens a document that has a declaration, or an element that is empty or holds another. */
bool xml_value_begins(const char *text);

/* A new {ROOT: ...} with all values as text, repeated elements as arrays, and xsi:nil as null. A damaged
 * document gives NULL and an error below `place`. Either way, `end` is set to how far it reaches. */
json_t *xml_value_read(const char *text, const char **end, struct place place, GError **error);
