/* A scenario's `extends`. The file that it names is its base, which need not have steps. */
#pragma once

#include "base/node.h"

/* A new reference to a scenario file's document, merged over its bases. Its top-level keys and theirs are
 * known ones. `bases`, which may be NULL, is a set that gains the path_real() of each. */
struct node *scenario_base_resolve(const struct node *document, GHashTable *bases, GError **error);

/* Whether a document extends a file, and it or one of its bases has a key that no org or flow has. */
bool scenario_base_is_named(const struct node *document);
