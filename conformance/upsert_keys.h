/* A scenario need not say twice that a field is a key: a custom field that its flow upserts by is an external
 * ID, unless the org says `externalId: false`. */
#pragma once

#include "base/node.h"

/* A new reference to the org's definition with those fields marked. `flow` is the scenario's key. */
struct node *upsert_keys_mark(const struct node *org, const struct node *flow);
