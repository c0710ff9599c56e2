/* Variables: values that outlive their message, in the sender's state. */
#pragma once

#include "sender/flow/run.h"

/* A new object with all of them. */
json_t *variables_load(struct flow_run *run);

/* Stores each member of a JSON object, where null removes one; or fails the run. Takes NULL. */
void variables_store(struct flow_run *run, json_t *changes);
