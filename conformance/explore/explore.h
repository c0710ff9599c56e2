/* Runs many variants of some scenarios, and shrinks one variant of each kind of failure to a file. */
#pragma once

#include "conformance/explore/trial.h"

/* All borrowed. */
struct explore_options {
    const GPtrArray *scenarios; /* the seeds go round them in turn */
    enum standard standard;
    enum remedy_mode remedies; /* for each failure, once it has been shrunk */
    struct builtin_config sender;
    const struct outside *outside; /* or NULL */
    int64_t first_seed, runs;
    int jobs;
    const char *out_dir;
};

/* Prints what it finds, and sets `status` to the exit status. Call it before anything has used gRPC. */
bool explore(const struct explore_options *options, int *status, GError **error);
