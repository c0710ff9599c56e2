/* Names as people type them from a screen, where case, spacing, punctuation and remarks in brackets do not
 * count. */
#pragma once

#include "base/shape.h"

#include <jansson.h>

/* "Poll Wait Time (in ms)" and "pollWaitTime" both give "pollwaittime". The caller frees it. */
char *label_fold(const char *label);

/* Whether `label` folds to the same as one of `choices`, which are separated by '|'. NULL offers none. */
bool label_is(const char *label, const char *choices);

/* A record whose keys and words, at any depth, may be typed as one of the adapter's screens shows them. */
struct screen {
    const struct shape *shape;
    /* The labels of a key or a word that do not fold to it, separated by '|'; or NULL. */
    const char *(*labels_of)(const char *name);
};

/* A new reference to `node`, of `shape`, with our own keys and words wherever it holds the screen's record.
 * What is not recognised stays, for shape_check() to refuse. Fails if a key is given in two spellings. */
struct node *label_spell(const struct screen *screen, const struct shape *shape, const struct node *node,
                         GError **error);

/* Adds the labels to `schema`, the JSON Schema of the screen's record. */
void label_describe(const struct screen *screen, json_t *schema);
