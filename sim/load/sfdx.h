/* Reads objects, fields and platform events from the source folder of an SFDX project. */
#pragma once

#include "base/node.h"

struct org;

/* Returns a new mapping with the org keys `objects` and `events`, or NULL. `path` names the folder. Whatever
 * cannot be simulated is journalled as a warning. */
struct node *sfdx_load(struct org *org, const struct node *path, GError **error);
