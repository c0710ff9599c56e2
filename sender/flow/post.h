/* The `post` step: calls an `https` flow over loopback, as an ERP system would. */
#pragma once

#include "base/journal.h"
#include "base/shape.h"
#include "sender/flow/endpoint.h"

extern const struct shape post_shape;

/* Checks what the shape cannot, such as that the file is there. Has no effect. */
bool post_check(const struct node *arguments, GError **error);

/* Posts to `endpoint`, which is NULL if no running channel has the step's `path`, and runs the loop until it
 * answers. Journals the reply. A refusal is an answer like any other, unless the step's `reply` says
 * otherwise. */
bool post_run(struct loop *loop, struct journal *journal, const struct endpoint *endpoint,
              const struct node *arguments, GError **error);
