/* Results as JUnit XML, with a suite for each folder of scenarios. */
#pragma once

#include "base/jw.h"

void junit_write(GString *out, const json_t *results);
