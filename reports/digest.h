/* What the scenarios of a `conform` run have in common, said once: why some were skipped, a failure that they
 * share, and which fields were judged. */
#pragma once

#include "base/jw.h"

/* Whether this element of `scenarios` is left to the digest, and needs no lines of its own. */
bool digest_folds(const json_t *scenarios, size_t index);

/* A new copy of a scenario with only the last lines of the consumer's output. */
json_t *digest_shorten_output(const json_t *scenario);

void digest_write(GString *out, const json_t *results);
