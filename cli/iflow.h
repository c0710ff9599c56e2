/* What `check` and `init --from` do with an exported iFlow. */
#pragma once

#include "base/fail.h"

/* Prints what will run and what will not. Only an export that cannot be read is an error. */
bool iflow_describe(const char *path, bool as_json, GError **error);

/* Writes a flow file, an org and three scenarios into `folder`. It never replaces a file. */
bool iflow_start_suite(const char *path, const char *folder, GError **error);
