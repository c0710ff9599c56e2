/* Reads objects, fields and platform events from the source folder of an SFDX project. */
#pragma once

#include "base/node.h"

struct journal;

/* Returns a new definition in which the key `sfdx` has given way to what that folder says, with the other
 * keys laid over it; or NULL. Whatever cannot be simulated is journalled as a warning. */
struct node *sfdx_underlay(struct journal *journal, const struct node *definition, GError **error);
