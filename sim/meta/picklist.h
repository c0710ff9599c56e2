/* The values of picklists, and their labels. A selection is one value, or for a multi-select picklist several
 * with semicolons between them. */
#pragma once

#include "sim/meta/meta.h"

/* The listed value that differs from the text at most in the case of ASCII letters, or NULL. Borrowed. */
const char *picklist_find(const struct field *field, const char *text, size_t length);

/* The label of one value, which is the value itself unless `value_labels` has another. Borrowed. */
const char *picklist_label(const char *const *value_labels, const char *value);

/* These return a new text: the selection in labels, and the selection that a person meant by labels or
 * values. */
char *picklist_to_labels(const char *const *value_labels, const char *selection, bool is_multiple);
char *picklist_from_labels(const struct field *field, const char *text);

/* A multi-select picklist holds a set. Returns it as a new text: each value once and trimmed, in the spelling
 * and order of the field's list, and then those that are not listed. */
char *picklist_sort_selection(const struct field *field, const char *selection);
