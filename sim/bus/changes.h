/* Change Data Capture: turns each commit of records into change events. */
#pragma once

#include "base/rng.h"
#include "sim/records/records.h"

struct bus;

/* A records_listener; `bus` is a struct bus. */
void changes_capture(void *bus, const struct commit *commit);

void changes_make_transaction_key(struct bus *bus, char key[RNG_UUID_SIZE]);

/* A commit number above all before it, close to the calendar in nanoseconds. */
int64_t changes_next_commit_number(struct bus *bus);

/* Says that a change of type has lost values in any of the object's records, if it is captured. */
void changes_announce_conversion(struct bus *bus, const struct object *object);
