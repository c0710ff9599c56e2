/* Tells the user of something that the org could not keep or simulate, as a `log` entry of level "warning".
 */
#pragma once

#include "base/node.h"

struct journal;

/* `at` is where it was written, or NULL. */
void warn_user(struct journal *journal, const struct node *at, const char *format, ...) G_GNUC_PRINTF(3, 4);
