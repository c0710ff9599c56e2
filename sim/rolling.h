/* A count over a rolling window of the calendar, as Salesforce keeps its daily and hourly allocations. It
 * holds at most one entry for each second of the window. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Set `window_ms` and leave the rest zero. */
struct rolling {
    int64_t window_ms;
    int64_t total;
    GQueue seconds;
};

void rolling_add(struct rolling *rolling, int64_t now_ms, int64_t count);
int64_t rolling_total(struct rolling *rolling, int64_t now_ms);
void rolling_clear(struct rolling *rolling);
