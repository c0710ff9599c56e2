/* Tells what happened to chosen events, step by step and in plain sentences. */
#pragma once

#include "conformance/checker/checker.h"

enum { STORY_MOST_EVENTS = 20 };

/* Call it before reading. `key` is a record ID of either length, a replay ID in decimal or as `base64:` text,
 * an event ID, a transaction key, or the external ID of an uploaded record. */
void checker_follow(struct checker *checker, const char *key);

/* Appends the story of each event followed, with its fate on each channel as of the last entry read. Past
 * STORY_MOST_EVENTS, those that met trouble come first and the rest are counted. Events on topics that nobody
 * subscribed to are told only if there are no others. False if there is none. */
bool checker_tell(const struct checker *checker, GString *out);
