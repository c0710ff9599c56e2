/* results.json, from which every other report is made. docs/reference/reports.md lists its keys. */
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
