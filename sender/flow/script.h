/* The steps `groovy` and `xslt`, which speak the protocol of `exec` to the script host (scripthost/).
 *
 * A flow has one JVM for all such steps. It starts at the first message that needs it, and when the flow ends
 * it waits for the next flow of this process. */
#pragma once

#include "sender/flow/steps.h"

extern const struct shape script_shape;

step_check groovy_check, xslt_check;
step_take script_take;

/* Fails, saying what to install, if the plan has such a step and this machine cannot run it. */
bool script_check_machine(const struct flow_plan *plan, GError **error);

/* Lets the JVM forget the objects that scripts have left in a run's headers and properties. */
void script_forget_run(const struct flow_run *run);

/* Once the flow's runs are gone. */
void script_host_free(struct script_host *host);
