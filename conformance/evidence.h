/* Looks through a journal for what explains a failure. */
#pragma once

#include "base/journal.h"

/* A new array of the entries that matter, oldest first: the latest signs of trouble, and the latest entries
 * of `kind`, which may be NULL. Each has `seq`, `at`, `kind` and `text`, and events that nobody subscribed to
 * are left out. */
json_t *evidence_entries(const struct journal *journal, const char *kind);

/* Whether the text is in an entry, other than those that merely repeat a step's arguments. */
bool evidence_has_text(const struct journal *journal, const char *text);

/* Makes the text of each warning in the journal a key of the object `warnings`, which may be NULL. */
void evidence_gather_warnings(const struct journal *journal, json_t *warnings);

/* Prints such an object on standard error. */
void evidence_print_warnings(json_t *warnings);
