/* Turns captured messages into a scenario that makes the sender give them again. */
#pragma once

#include "conformance/import/capture.h"

struct import_options {
    const char *name;    /* the scenario's; or NULL */
    const char *org;     /* a bundled name or a path: the org that it extends; NULL is the default one */
    const char *channel; /* for messages that name no topic; or NULL */
    bool masked;
};

/* A new scenario document. The captures are put in order, and repeats of one event are removed. */
struct node *import_scenario(GPtrArray *captures, const struct import_options *options,
                             struct remarks *remarks, GError **error);
