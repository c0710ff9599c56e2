/* Fills the org with the records that its definition lists or names in files. They stand for what the org
 * held all along, so they raise no event and may set read-only fields. */
#pragma once

#include "base/shape.h"
#include "sim/records/records.h"

/* The org keys `records` and `recordFiles`. */
extern const struct shape load_records_shape, load_files_shape;

/* A definition loads those of its lists and files that are not loaded yet. The users must exist by then. */
extern const struct part load_part;
struct load *load_new(const struct part_env *env, const struct meta *meta, struct records *records);
