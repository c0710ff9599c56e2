/* Finds the root records of a JSON upload, for the sender's receiver and for the org alike.
 *
 * The roots are the elements of a top-level array; or else the records of the outermost members that are
 * named after the root object, inside any wrappers. A list of them may also have the plural of that name. */
#pragma once

#include "base/fail.h"

#include <jansson.h>

/* `text` is the root as it was written. Everything is borrowed for the call. */
typedef void upload_root_fn(json_t *root, const char *text, size_t length, void *data);

/* Calls `take_root` for each root in turn, building no tree of the whole. Says where the text is broken. */
bool upload_roots_each(const char *text, size_t size, const char *object, upload_root_fn *take_root,
                       void *data, GError **error);

/* Whether the text begins as JSON does. */
bool upload_is_json(const char *text, size_t size);
