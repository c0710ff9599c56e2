/* Baskets: uploads that wait, in Init, until the step `reprocess` works them off. */
#pragma once

#include "sim/api/skyvva/posting.h"

/* `mode` is Batch or Bulk. `posting` says whose it is; `id` receives the basket's ID. */
bool baskets_add(const struct posting *posting, const struct record *interface, const char *mode,
                 const struct upload *upload, char id[RECORD_ID_SIZE], GError **error);
