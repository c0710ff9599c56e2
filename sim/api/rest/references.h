/* The `@{name.path}` by which a part of a composite request uses the reply to an earlier one. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

/* What references may add to one URL or body. */
enum { REFERENCES_MAX_BYTES = 16 << 20 };

/* `replies` maps a referenceId to its body. These append a URL, or a body as JSON, with references filled in.
 * They fail with PROCESSING_HALTED on one that has no value. */
bool references_fill_url(GString *out, const char *url, const json_t *replies, GError **error);
bool references_fill_body(GString *out, const json_t *body, const json_t *replies, GError **error);
