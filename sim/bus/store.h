/* The memory of one kind of event: blocks that are filled in order of time, and freed whole once their newest
 * event has expired. An event costs its bytes and a head, and no allocation of its own. */
#pragma once

#include "sim/bus/event.h"

#include <glib.h>
#include <stdbool.h>

/* Zeroed at first. */
struct store {
    GQueue blocks; /* oldest first */
    struct block *open;
};

/* Copies the head and `head->size` bytes. The copy stays where it is until store_trim() passes its time. */
const struct event *store_add(struct store *store, const struct event *head, const void *bytes);

/* Whether store_trim() would free anything. */
bool store_has_expired(const struct store *store, int64_t horizon_ms);
void store_trim(struct store *store, int64_t horizon_ms);
