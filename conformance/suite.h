/* Runs a list of scenarios: picks them, checks them all, shares them out among processes, and reports. */
#pragma once

#include "conformance/runner.h"

/* The options that `run` and `conform` share. Start from zeros. */
struct suite_options {
    char *report_dir;
    char **filters;
    gint64 seed;
    int jobs; /* 0 is one for each processor */
    char *shard;
    char *known_failures;
    gboolean updates_known;
    gboolean slow; /* a live world skips scenarios tagged `slow` without it */
};

/* The shared options, filling in `options`, followed by those of `more` (which may be NULL) and {0}. Free it
 * with g_free. */
GOptionEntry *suite_option_entries(struct suite_options *options, const GOptionEntry *more);
void suite_options_clear(struct suite_options *options);

/* All borrowed. */
struct suite {
    const struct suite_options *options;
    struct runner runner; /* the suite fills in its seed and report_dir */
    GPtrArray *scenarios; /* from scenario_load() */
    json_t *requirements; /* the catalogue for the matrix, as in reports/results.h; or NULL */
    json_t *about; /* an object of further top-level keys for results.json, such as `standard`; or NULL */
    const char *rerun_head, *rerun_tail; /* as in reports/terminal.h; or NULL */
};

/* Returns the exit status, having printed everything. Call it before anything has used gRPC. */
int suite_run(const struct suite *suite);
