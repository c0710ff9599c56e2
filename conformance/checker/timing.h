/* How well a date or a time has arrived. Consumers write one instant in many ways, so the text is searched
 * for whatever stands for an instant, and those are compared with the one that was sent. */
#pragma once

#include "conformance/checker/arrival.h"

/* From the best. */
enum timing {
    TIMING_EXACT,
    TIMING_SECONDS,        /* in a form that has no place for its milliseconds */
    TIMING_LOCAL,          /* as the clock of another zone shows it, and without naming a zone */
    TIMING_WRONG_FRACTION, /* with other milliseconds than it had */
    TIMING_SHIFTED,        /* as another instant or day, which is a zone's offset away */
    TIMING_DAY,            /* as a day, whose time is missing or in a form that is not known here */
    TIMING_ABSENT,
};

bool timing_applies(const json_t *value);

/* `value` is one of the arrival's fields. `written`, which may be NULL, is set to what the consumer wrote for
 * it, unless that is absent. */
enum timing timing_of(const struct arrival *arrival, const json_t *value, GString *written);
