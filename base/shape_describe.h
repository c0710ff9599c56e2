/* Describes a shape to editors and to people. */
#pragma once

#include "base/shape.h"

/* A new JSON Schema (draft 7) document. With `placeholders`, `${NAME}` may stand for any key or value. */
json_t *shape_describe_schema(const struct shape *root, const char *title, bool placeholders);

/* Appends a "## NAME" section with a table of keys for `root` and for each named record it reaches. */
void shape_describe_markdown(const struct shape *root, GString *out);
