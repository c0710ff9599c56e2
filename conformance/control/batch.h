/* The steps of one POST /steps. They are performed one a turn of the loop, and a step that waits holds up
 * only its own request. If the client leaves, the steps that are left are not performed. */
#pragma once

#include "base/http_server.h"
#include "conformance/control/recorder.h"
#include "conformance/steps/driver.h"

/* Where batches run. Start from zeros, and set the first two. */
struct batches {
    struct step_context *context;
    struct recorder *recorder;
    GQueue under_way;
};

/* Performs rehearsed steps, and answers `exchange` when they have ended. */
void batch_start(struct batches *batches, struct http_exchange *exchange, const struct node *steps);

/* Fails every batch that is under way. */
void batches_abort(struct batches *batches, const char *why);
