/* Somebody's consumer in place of the built-in sender. Its runs are not the same every time, so a failure
 * counts only if it comes twice in a row. */
#pragma once

#include "conformance/consumer/consumer.h"

/* All borrowed. */
struct outside {
    struct consumer *consumer; /* in virtual time */
    struct world_options world;
    const char *words; /* that name it on a command line, as in " -- node consumer.js" */
};

/* Starts the consumer once, and gives the scenarios the transport that it has used. */
bool outside_prepare(const struct outside *outside, const GPtrArray *scenarios, GError **error);

/* As trial_run(). A failure that did not come again gives `unrepeated`. */
json_t *outside_run(const struct outside *outside, const struct scenario *variant);
