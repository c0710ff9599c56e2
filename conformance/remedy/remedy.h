/* Finds remedies by experiment: runs a failed scenario again with other settings, and keeps those that make
 * it pass. The cost is counted in journal entries and not in time, so the result is repeatable. */
#pragma once

#include "conformance/runner.h"

/* About a second's worth. */
enum { REMEDY_WORK = 25000 };

#define REMEDIES_HELP                                                                                        \
    "Rerun a failure with other settings: auto (the default), all (without a limit, and flows with "         \
    "commands too) or none"

/* Reads the value of `--remedies`; NULL gives the default. */
bool remedy_mode_parse(const char *text, enum remedy_mode *mode, GError **error);

/* What the search needs to know of the flow. */
struct remedy_flow {
    bool runs_commands, has_queues;
};

/* If the scenario has failed with anything lost, pending or duplicated, gives `result` the details `remedies`
 * and `advice`, and journals them in `world`, the one that it ran in. */
void remedy_search(const struct builtin_config *config, struct remedy_flow flow, struct world *world,
                   struct result *result);
