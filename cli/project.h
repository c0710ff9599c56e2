/* Writes the files that `init` makes. It never replaces one. */
#pragma once

#include "base/fail.h"

#include <jansson.h>

struct project {
    const char *folder;
    json_t *files;     /* an object from each name to its text: org.yaml, flow.yaml or scenarios/NAME.yaml */
    bool runs_scripts; /* its flow needs --allow-exec and Java */
};

/* Writes those files, each with the line that gives an editor its schema, then the schemas and a workflow. If
 * one of `files` is there already, nothing is written. */
bool project_write(const struct project *project, GError **error);

/* Fails if anything is at this path, even a link that leads nowhere. */
bool project_check_free(const char *path, GError **error);
