/* What one comparison means. The predicate and the SQL compiler both build on this, so that they agree.
 *
 * Logic has two values. A negative operator is the plain opposite of its positive twin, so != and NOT IN hold
 * for a null column, while <, > and LIKE never do. (Assumption.) */
#pragma once

#include "sim/soql/period.h"
#include "sim/soql/predicate.h"
#include "wire/record_id.h"

/* The values that a literal stands for, both ends included. They differ only for a date literal. */
struct soql_range {
    struct soql_value low, high;
};

/* Checks the operator and the literals against the kind of column. `text` is the statement. */
bool soql_comparison_check(const struct soql_condition *comparison, enum soql_kind kind, const char *text,
                           GError **error);

/* For a literal that has passed the check. The range borrows from `literal`, or from `id`. */
struct soql_range soql_range_of(const struct soql_literal *literal, enum soql_kind kind,
                                struct soql_clock clock, char id[RECORD_ID_SIZE]);

static inline bool soql_is_negative(enum soql_operator op)
{
    return op == SOQL_NOT_EQUAL || op == SOQL_NOT_IN || op == SOQL_EXCLUDES;
}

static inline bool soql_is_ordering(enum soql_operator op)
{
    return op >= SOQL_LESS && op <= SOQL_GREATER_EQUAL;
}

static inline bool soql_is_textual(enum soql_kind kind)
{
    return kind <= SOQL_MULTI_PICKLIST;
}

/* Matches without letter case. Takes time in proportion to the product of the lengths at worst. */
bool soql_like(const char *text, const char *pattern);

/* Whether `selection` has every one of `wanted`. Both are separated by semicolons. */
bool soql_includes(const char *selection, const char *wanted);
