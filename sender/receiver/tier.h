/* Auto-Switch: which tier an upload gets, and into parts of what size it is cut. */
#pragma once

#include <jansson.h>

enum tier { TIER_NORMAL, TIER_BATCH, TIER_BULK, TIER_AUTO_SWITCH };

/* Indexed by `enum tier`, and ending with NULL. */
extern const char *const tier_names[];

/* The SOQL select list of what the functions below read from an Interface record. */
extern const char tier_fields[];

/* Never TIER_AUTO_SWITCH. Both thresholds are inclusive. */
enum tier tier_choose(enum tier mode, const json_t *interface, size_t roots);

/* How many roots go into one call; SIZE_MAX for the Normal tier. */
size_t tier_part_size(enum tier tier, const json_t *interface);
