/* Results as a summary for a pull request: the counts, and what needs attention. */
#pragma once

#include "base/jw.h"

void markdown_write(GString *out, const json_t *results);
