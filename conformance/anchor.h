/* Makes the names of files in a scenario or an org absolute, for a copy that is saved elsewhere. */
#pragma once

#include "base/node.h"

/* The absolute path for a name, which is relative to the file that it was written in. The caller frees it. */
char *anchor_path(const struct node *name);

/* A new reference to the tree with that done to the name of each data file, and to the folder of each
 * command. */
struct node *anchor_files(const struct node *tree);
