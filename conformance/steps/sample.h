/* The `sample` key of `create` and `publish`, which fills a record or an event with values of one kind. The
 * values follow from each field's type and size, so they suit any object. */
#pragma once

#include "base/shape.h"

/* In a text under `fields`, this stands for the field's sample, cut to fit. */
#define SAMPLE_PLACEHOLDER "${sample}"

struct meta;

extern const struct shape sample_shape;

/* A new reference to the step's arguments, with `sample` turned into `fields`. */
struct node *sample_fill(const struct meta *meta, const struct node *args);
