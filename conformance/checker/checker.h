/* The checker reads a journal, entry by entry, and knows at any moment what has become of each item: an
 * event, a row of a scheduled query, a POST to a flow, or a record of an upload.
 *
 * Events are owed to the built-in sender's channel from where it was set to begin when it was first started,
 * and to any other consumer from the start position of its first subscription to their topic.
 * The built-in sender's events are followed by message ID. Any other consumer is known only by what the org
 * and the target saw, so its events are found by their content (marker.h).
 *
 * Reading takes time in proportion to the entries and the deliveries that they record. Each question
 * (fate.h, finding.h) takes one pass over the owed events and changes nothing. */
#pragma once

#include "base/journal.h"

/* The channel of a subscriber that gives no name. */
#define CHECKER_UNNAMED_CHANNEL "consumer"

struct checker;
typedef struct checker Checker;

struct checker *checker_new(void);
void checker_free(struct checker *checker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Checker, checker_free)

/* Entries must come in order. Those of other kinds, or that speak of something unknown, are passed over. */
void checker_read(struct checker *checker, const json_t *entry);

/* Reads the entries that are new since the last call. */
void checker_catch_up(struct checker *checker, const struct journal *journal);
