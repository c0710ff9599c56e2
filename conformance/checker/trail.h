/* Which entries of the journal tell each delivery's story, for the pages. For the checker's own files only.
 *
 * A story has the step and the save that raised the item, the entries that speak of the delivery itself, and
 * what befell its channel meanwhile: stops, subscriptions, errors, faults and jumps in time. */
#pragma once

#include "conformance/checker/model.h"

struct trail *trail_new(void);
void trail_free(struct trail *trail);

/* Call it with every entry in order, read or not, before the entry is read. */
void trail_pass(struct trail *trail, const char *kind, int64_t seq);

/* Call it with each entry that is read, before its reader. */
void trail_read(const struct checker *checker, const char *kind, const json_t *entry);

/* The entry being read has published the item. */
void trail_note_origin(const struct checker *checker, struct item *item);

/* The entry being read speaks of the delivery. The second is for a call to the target, and notes its fault
 * too. */
void trail_note(const struct checker *checker, struct delivery *delivery);
void trail_note_call(const struct checker *checker, struct delivery *delivery);

/* Adds `entries`, their numbers in rising order, to an open JSON object, and `abridged` if they leave out the
 * middle of much trouble. If time mattered to the outcome it adds `spans` too: [{kind (outage, position or
 * retention), text, from, to}]. */
void trail_put(const struct outcome *outcome, GString *out);
