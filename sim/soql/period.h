/* Date literals such as TODAY and LAST_N_WEEKS:3: their names, and the time that they cover. */
#pragma once

#include "sim/soql/lexer.h"

/* The moment and the place from which a date literal is seen. */
struct soql_clock {
    int64_t now_ms;
    const char *time_zone; /* NULL, or one that is unknown, is UTC */
};

/* Whether a colon and a number must follow `word`, if it is a date literal. */
bool soql_period_is_counted(struct soql_token word);

/* Reads a date literal with its number `n`. False if `word` is none. */
bool soql_period_read(struct soql_token word, int n, struct soql_period *period);

/* When the unit at `offset` from the current one starts, in epoch milliseconds. With `as_date`, that is the
 * local day as a date field holds it: midnight in UTC. */
double soql_period_start(enum soql_unit unit, int offset, struct soql_clock clock, bool as_date);
