/* Makes a failing list of steps small: no step, key or field can be left out of the result without losing the
 * failure. */
#pragma once

#include "base/node.h"

struct shrinker {
    bool (*still_fails)(const struct node *steps, void *data);
    /* A step to try in place of this one, so that others may go; or NULL. Borrowed. */
    const struct node *(*plainer)(const struct node *step, void *data);
    void *data;
};

/* Returns a new reference. `still_fails` holds for `steps`. */
struct node *shrink_steps(const struct shrinker *shrinker, const struct node *steps);
