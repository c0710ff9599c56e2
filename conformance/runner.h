/* Runs one scenario in a world of its own. */
#pragma once

#include "conformance/subject.h"
#include "reports/results.h"

/* All borrowed. */
struct runner {
    const struct subject_type *subject;
    const void *config;
    struct world_options world; /* a scenario's `clock` overrides `clock_ms` */
    struct world *shared_world; /* a live one to reset for each scenario, in place of a new one; or NULL */
    const char *report_dir;     /* where journals/ goes; or NULL */
    bool gives_reasons;         /* failed checks get a `reason`, as in conformance/reason.h */
};

struct result {
    const struct scenario *scenario;
    enum result_status status;
    unsigned attempt; /* from 0 */
    char *reason;     /* why it was skipped */
    GError *failure;  /* why it failed: a line that begins with the place, then any lines of detail */
    const struct node *failed_step; /* borrowed from the scenario; NULL if it was no step that failed */
    /* If the failure is only that the trouble did not happen: the fault, or the key under `mustHappen`. */
    const struct node *missed_trouble;
    bool try_again;          /* set by the subject's `judge`, to have the scenario run once more instead */
    struct checker *checker; /* has read the whole journal; borrowed, and NULL outside `judge` */
    json_t *details;         /* an object: further keys of the scenario in results.json */
};

/* Returns the scenario's element of results.json. `scenario` has passed rehearse_scenarios(). */
json_t *runner_run(const struct runner *runner, const struct scenario *scenario);

/* The element for a scenario that did not run to an end; `text` says why. */
json_t *runner_unfinished(const struct scenario *scenario, enum result_status status, const char *text);
