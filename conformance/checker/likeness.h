/* Whether an event that differs from others in one thing that matters, such as a clear, can be told from them
 * in what a consumer hands on.
 *
 * Any two events differ in IDs, times and counters, the consumer's own included. So the event is sent between
 * two ordinary ones that are alike. What differs between those two is noise, and the event has to differ from
 * them by more than that. */
#pragma once

#include "conformance/checker/arrival.h"

struct comparison {
    const struct arrival *plain; /* shows which fields the consumer hands on */
    const struct arrival *before, *event, *after;
};

/* Whether the event differs in its change type, or in a field that the consumer hands on. */
bool likeness_matters(const struct comparison *comparison);

/* Whether the difference has arrived. If not `why`, which may be NULL, gains a line. */
bool likeness_differs(const struct comparison *comparison, GString *why);
