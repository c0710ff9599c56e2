/* Shares numbered tasks out among forked workers, each of which takes the next one when it is free. A worker
 * that dies is replaced, and none outlives the caller. */
#pragma once

#include "base/fail.h"
#include "base/jw.h"

struct pool {
    size_t task_count;
    int jobs; /* 0 is one for each processor; with 1, or one task, nothing is forked */

    /* Runs in a worker. Returns a new reference. */
    json_t *(*work)(size_t task, void *data);

    /* Runs in the caller, as tasks end. Borrows `result`, which is NULL if the task killed its worker.
     * Returns whether further tasks should be begun. */
    bool (*collect)(size_t task, json_t *result, void *data);
    void *data;
};

/* Returns when every task that was begun has ended. After a signal (loop_interrupted) no more are begun, and
 * the results of those under way are dropped. Call it before anything has used gRPC. */
bool pool_run(const struct pool *pool, GError **error);
