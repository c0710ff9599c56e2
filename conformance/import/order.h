/* Brings captures into the order in which the org must have published them. */
#pragma once

#include "conformance/import/capture.h"

/* Removes repeats, finds a place for messages without a replay ID, and sorts by time, except that replay IDs
 * never fall on a topic. Each capture must have its `object`. */
void order_captures(GPtrArray *captures, struct remarks *remarks);
