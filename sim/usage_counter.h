/* A count over a rolling window of the calendar, as Salesforce keeps its daily and hourly allocations. It
 * holds at most one entry for each second of the window. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* Set `window_ms` and leave the rest zero. */
struct usage_counter {
    int64_t window_ms;
    int64_t total;
    GQueue seconds;
};

void usage_counter_add(struct usage_counter *counter, int64_t now_ms, int64_t count);
int64_t usage_counter_total(struct usage_counter *counter, int64_t now_ms);
void usage_counter_clear(struct usage_counter *counter);
