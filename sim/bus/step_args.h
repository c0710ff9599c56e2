/* What the `publish` and `emit` steps read alike. */
#pragma once

#include "base/shape.h"
#include "sim/bus/topic.h"

/* Whether a value waits for the runner to fill in a `${...}`, so that it cannot be checked yet. */
bool step_is_template(const struct node *value);

/* The open topic that `name` names, or an error with the nearest one. */
struct topic *step_need_topic(struct bus *bus, const struct node *name, GError **error);

/* Fails at the first of `keys`, which ends with NULL, that `args` has: it does not apply to `what`. */
bool step_forbid(const struct node *args, const char *const *keys, const char *what, GError **error);

/* Publishes `payload` for `userIds` on a generic channel. Only checks if `receipt` is NULL. */
bool step_push(struct bus *bus, const struct node *args, int64_t replay_id, struct bus_receipt *receipt,
               GError **error);

#define STEP_KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})
