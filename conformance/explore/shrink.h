/* Makes a failing list of steps small: no step, key or field can be left out of the result without losing the
 * failure. */
#pragma once

#include "base/node.h"

typedef bool shrink_test(const struct node *steps, void *data);

/* Returns a new reference. `still_fails` holds for `steps`. `plain_write`, which may be NULL, is tried in
 * place of each update, so that the record's `create` can go too. */
struct node *shrink_steps(const struct node *steps, const struct node *plain_write, shrink_test *still_fails,
                          void *data);
