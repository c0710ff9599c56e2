/* Reads the source folder of an SFDX project, or one in the older metadata format. */
#pragma once

#include "base/shape.h"

struct journal;

/* Returns a new definition in which the key `sfdx` has given way to what that folder says, with the other
 * keys laid over it; or NULL. `shape` is that of an org file. Whatever cannot be simulated is journalled as a
 * warning. */
struct node *sfdx_underlay(struct journal *journal, const struct node *definition, const struct shape *shape,
                           GError **error);
