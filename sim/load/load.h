/* Fills the org with the records that its definition lists or names in files. */
#pragma once

#include "base/node.h"

struct org;

/* Loads `lists` (as under `records`) and then `files` (as under `recordFiles`), all or nothing. They stand
 * for what the org held all along, so they raise no event and may set read-only fields. */
bool load_records(struct org *org, const struct node *lists, const struct node *files, GError **error);
