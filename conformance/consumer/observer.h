/* Runs a consumer's `observe` command again and again, and journals the markers that are new in its output.
 */
#pragma once

#include "conformance/consumer/transcript.h"
#include "conformance/consumer/variables.h"

struct observer;

/* Borrows everything. What the command prints as errors goes to `transcript`. With
 * `journals_lines`, the lines that change from one run to the next are journalled too. */
struct observer *observer_new(const struct consumer *consumer, const json_t *variables, struct world *world,
                              struct transcript *transcript, bool journals_lines);
void observer_free(struct observer *observer);

/* In virtual time the command runs less and less often while nothing happens. These say that something has:
 * the second if the journal's new entries tell of it. */
void observer_stir(struct observer *observer);
void observer_heed_journal(struct observer *observer);

/* How many runs of the command have ended. */
unsigned observer_rounds(const struct observer *observer);

/* How the last of them failed, or NULL. Borrowed. A consumer may make its tables late, so one failure is no
 * reason to stop. */
const char *observer_failure(const struct observer *observer);
