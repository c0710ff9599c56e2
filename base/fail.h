/* The failures a user can be told about. A GError's code in this domain is the program's exit status. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define FAIL_DOMAIN fail_domain()

enum fail_kind {
    FAIL_CHECK = 1,   /* a scenario or requirement failed */
    FAIL_INPUT = 2,   /* the call or an input file is wrong */
    FAIL_HARNESS = 3, /* orgsim could not run */
};

GQuark fail_domain(void);

/* Sets `error` and returns false, so that a function can end with `return fail(...)`. */
bool fail(GError **error, enum fail_kind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* An error from another domain counts as FAIL_HARNESS. */
enum fail_kind fail_kind_of(const GError *error);

/* Levenshtein's distance, ignoring case, with a swap of neighbours counted as one edit. */
size_t fail_distance(const char *a, const char *b);

/* The candidate that is the fewest edits from `name`, ignoring case; NULL only if there is none.
 * `candidates` ends with NULL. Borrowed. */
const char *fail_nearest(const char *name, const char *const *candidates);

/* The same, but NULL unless `name` could be a slip for it. */
const char *fail_likeliest(const char *name, const char *const *candidates);
