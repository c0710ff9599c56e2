/* Platform events over REST: publishing, and the schemas of platform and change events. */
#pragma once

#include "sim/api/router.h"

struct object;

extern const struct route event_routes[];

/* A generic channel's `push` resource. */
extern const struct route push_routes[];

/* Publishes the event with the fields of `body`, and appends its whole save result to `out`. */
bool events_publish_json(struct api_request *request, const struct object *event, const json_t *body,
                         GString *out, GError **error);
