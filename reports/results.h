/* results.json, from which every other report is made. `?` marks a key that may be missing.
 *
 *   summary        {passed, failed, skipped}
 *   subject        "sender" or "consumer"
 *   seed, durationMs, standard?, shard? ("I/N"), interrupted?
 *   command, startedAt   in a consumer's command, "…" stands for words that might be secret
 *   missingShards[]?, shards[]?   what a merge lacks, and then what it has
 *   scenarios[]    name, id, file, status (a word of the summary), fates {FATE: COUNT}, durationMs,
 *                  tags[], covers[], description?, symptom?,
 *                  reason?    why it was skipped
 *                  known?     true for a listed known failure, which counts as skipped and keeps `failure`
 *                  warning?   true if it failed only a SHOULD, which counts as passed and keeps `failure`
 *                  failure?   {message, exit (1, 2 or 3), detail?, file?, line?, reason?, entries[]}, where
 * an entry of the journal has seq, at, kind and, as text, its sentence remedies[] of a failed one: {text,
 * sender, flow?, channel? or channels?}, each proved by a rerun advice?    lines on what else was tried, and
 * on what would help where no setting does findings[] what the checker found output?    what an outside
 * consumer printed journal?   "journals/ID.jsonl", below the report's folder events?
 * "journals/ID.fates.json": an array with each event's fate and its cause requirements[] id, text, level
 * (MUST or SHOULD), why, fix, ... as in the catalogue, and verdict    pass, fail, warning or skipped
 *                  scenarios[] the ids of those that cover it */
#pragma once

#include "base/fail.h"
#include "base/jw.h"

enum result_status { RESULT_PASSED, RESULT_FAILED, RESULT_SKIPPED };

/* "passed", "failed", "skipped", NULL. */
extern const char *const result_status_names[];

enum result_status result_status_of(const json_t *scenario);

/* Whether it passed, but only because what it failed is a SHOULD. */
bool result_warns(const json_t *scenario);

/* Appends a line for each of the `remedies` of an object, and then its `advice`. */
void result_append_remedies(GString *out, const json_t *holder);

/* Appends all that is known of its failure as lines of plain text. */
void result_append_failure(GString *out, const json_t *scenario);

/* The text made fit to be an `id`, and so a file name. The caller frees it. */
char *result_safe_id(const char *text);

/* Fills in `summary`, and each requirement's `verdict` and `scenarios`, from the scenarios of `results`. */
void results_tally(json_t *results);

json_int_t results_count(const json_t *results, enum result_status status);

/* 0 if no scenario failed, else the highest `exit` among the failures; 3 for an interrupted run or a
 * merge that lacks a shard. */
int results_exit_status(const json_t *results);

/* Gives `results` its `command` and `startedAt`, and writes results.json, junit.xml, summary.md and
 * index.html into a folder that has the journals already. */
bool results_write(json_t *results, const char *folder, GError **error);
