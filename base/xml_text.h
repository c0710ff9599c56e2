/* Writes text as the content of an XML element. */
#pragma once

#include <glib.h>

/* Appends `text`, which is valid UTF-8. A character that XML 1.0 cannot hold, even escaped, becomes U+FFFD.
 */
void xml_text_append(GString *out, const char *text);
