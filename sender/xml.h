/* The XML form of a message, made from its JSON.
 *
 * A member is an element, and an array repeats its element. A null is an empty element with xsi:nil, so that
 * a cleared field differs from an empty one. What XML 1.0 cannot hold becomes U+FFFD in text, and an
 * underscore in a name. */
#pragma once

#include "base/span.h"

/* Appends `value` as the element `root`. */
void xml_write(GString *out, const char *root, struct span value, bool pretty);
