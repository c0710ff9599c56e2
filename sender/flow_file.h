/* Reads a flow as users give it: by name, as a file or in place, perhaps extending another or an iFlow. */
#pragma once

#include "sender/flow/flow.h"

/* `value` is the `flow` key of a scenario or send file: a bundled name, a path relative to that file, a
 * mapping, or NULL for `forward`. */
struct flow_plan *flow_file_load(const struct node *value, GError **error);

/* A new reference to the flow as it is written, with `extends` resolved. */
struct node *flow_file_read(const struct node *value, GError **error);

/* A new reference to the `sender` of a scenario with this `flow`: `own`, over the settings of the iFlow if
 * the flow is one. A NULL without an error is no sender. */
struct node *flow_file_merge_sender(const struct node *flow, const struct node *own,
                                    const struct node *credentials, GError **error);

/* Adds a key to `warnings` for each part of its iFlow that was not understood. */
void flow_file_warn(const struct flow_plan *plan, json_t *warnings);
