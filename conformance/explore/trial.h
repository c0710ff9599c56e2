/* One run of a variant, and the file that repeats it. */
#pragma once

#include "conformance/checker/finding.h"
#include "conformance/explore/outside.h"
#include "conformance/explore/trouble.h"
#include "conformance/subject.h"

/* All borrowed. */
struct trial {
    const struct scenario *scenario;
    const struct trouble *trouble;
    enum standard standard;
    const struct builtin_config *sender;
    const struct outside *outside; /* runs in place of that sender; or NULL */
};

/* Whether `steps` pass their rehearsal, as those of trouble_steps() always do. */
bool trial_is_valid(const struct trial *trial, const struct node *steps);

/* Runs valid `steps` and their closing, and returns a new object. With `key` the run failed: equal keys are
 * the same failure, `text` tells of it, and `remedies` has lines on what helps, of which `remedy` is the
 * best. With `failedStep` a step could not be done, so nothing was learnt. `events` is the number that were
 * judged. */
json_t *trial_run(const struct trial *trial, const struct node *steps);

/* A scenario file of `steps` and their closing, with the org and the flow written out unless they are
 * bundled. The caller frees it. `verdict` is from trial_run(), and `origin` goes into a comment. */
char *trial_write(const struct trial *trial, const struct node *steps, const json_t *verdict,
                  const char *origin);
