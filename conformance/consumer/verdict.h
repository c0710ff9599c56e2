/* The last word on a scenario that a consumer has run. */
#pragma once

#include "conformance/consumer/consumer.h"
#include "conformance/runner.h"

/* Fails a consumer that handed on nothing, skips a scenario whose trouble it never met, and turns a broken
 * SHOULD or a doubtful finding into a warning. */
void verdict_give(const struct consumer *consumer, struct result *result, int64_t now_ms);
