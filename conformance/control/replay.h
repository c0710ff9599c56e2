/* Runs the recorded session again, in a virtual world of its own. The served org stands still meanwhile, so a
 * session of more than REPLAY_MAX_ENTRIES entries is not run. */
#pragma once

#include "conformance/control/recorder.h"

enum { REPLAY_MAX_ENTRIES = 20000 };

/* Appends the session as a scenario in YAML that expects the fates `seen`, which is NULL if they are not
 * known. Where the steps alone give other fates, it expects those, and its description says so. */
bool replay_write_scenario(struct recorder *recorder, const json_t *seen, GString *out, GError **error);

/* A new object with `remedies` and `advice`, as a failed scenario has them in results.json, for the losses
 * among the fates `seen`. Without a loss it has no remedy and no advice. */
json_t *replay_find_remedies(struct recorder *recorder, const json_t *seen);
