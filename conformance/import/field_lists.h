/* The lists in a change event's header. Clients print them as arrays or as one text, and the lists of fields
 * as names or as the bitmaps that Pub/Sub sends. */
#pragma once

#include "conformance/import/capture.h"

/* Puts the lists of `header` into the capture's own as arrays of names, and removes the nulls that stand for
 * fields which did not change from its values. `payload` is the message as it came. */
void field_lists_read(struct capture *capture, json_t *header, json_t *payload, struct remarks *remarks);
