/* Org files: their shape, and how a reference to one becomes a definition for org_new(). */
#pragma once

#include "base/shape.h"

/* A whole org file; also the argument of the `define` step. */
extern const struct shape org_shape;

/* `reference` is a bundled name, a path (relative to the file that it was written in) or a mapping; NULL is
 * the default org. Returns a new reference with `extends` resolved and the shape checked. */
struct node *org_file_resolve(const struct node *reference, GError **error);

/* The same for a bundled name or a path from the command line. */
struct node *org_file_load(const char *name_or_path, GError **error);
