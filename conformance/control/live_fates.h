/* GET /fates: what has become of each event so far under `serve`. The journal is read only when somebody
 * asks, so an org that nobody watches pays nothing. */
#pragma once

#include "conformance/world.h"

/* Borrows `world`, and must not outlive a reset. */
struct live_fates *live_fates_new(struct world *world);
void live_fates_free(struct live_fates *fates);

/* A new object {FATE: COUNT} without zeros; NULL if the fates of the whole session are not known. */
json_t *live_fates_count(struct live_fates *fates);

/* Appends {fates: {FATE: COUNT}, findings, outcomes, note?}. `outcomes` has at most `limit`, the worst fates
 * first and of those the newest. `note` says what the fates leave out. */
void live_fates_write(struct live_fates *fates, size_t limit, GString *out);
