/* The change event that an `emit` step describes. */
#pragma once

#include "base/rng.h"
#include "sim/bus/payload.h"

struct bus;

/* A header with the memory behind it. */
typedef struct emitted_header {
    struct change_header header;
    GPtrArray *record_ids;
    char transaction_key[RNG_UUID_SIZE];
} EmittedHeader;

void emitted_header_clear(struct emitted_header *emitted);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EmittedHeader, emitted_header_clear)

/* Fills in `emitted`, whose object is set, and appends the payload. While `checking` it has no effect on the
 * org, and passes over values that hold `${`. */
bool emit_change(struct bus *bus, const struct node *args, bool checking, struct emitted_header *emitted,
                 GString *payload, GError **error);
