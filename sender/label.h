/* Names as people type them from a screen, where case, spacing, punctuation and remarks in brackets do not
 * count. */
#pragma once

#include <stdbool.h>

/* "Poll Wait Time (in ms)" and "pollWaitTime" both give "pollwaittime". The caller frees it. */
char *label_fold(const char *label);

/* Whether `label` folds to the same as one of `choices`, which are separated by '|'. NULL offers none. */
bool label_is(const char *label, const char *choices);

/* A regular expression, in the dialect of JSON Schema, for the labels that are one of `choices`. The caller
 * frees it. */
char *label_pattern(const char *choices);
