/* Turns saved replies of `sobjects/NAME/describe` into an org file. */
#pragma once

#include "conformance/import/remarks.h"

/* Appends to the list `describes` the replies in a document: one, a list of them, or any inside what the sf
 * CLI or a composite request wraps round them. Returns how many there were. */
unsigned describe_collect(struct node *describes, const struct node *document);

/* A new org file that extends `base`, a bundled name or a path, by whatever the replies have and it lacks. */
struct node *describe_import(const struct node *describes, const char *base, struct remarks *remarks,
                             GError **error);
