/* Notices a flow that feeds on its own writes. In virtual time such a run would never come to rest. */
#pragma once

#include "base/journal.h"

struct feedback;

/* Listens to `journal`, and fails the virtual `loop` with FAIL_CHECK if the flow goes round in a circle. Both
 * are borrowed. */
struct feedback *feedback_new(struct loop *loop, struct journal *journal);
void feedback_free(struct feedback *self);

bool feedback_has_looped(const struct feedback *self);
