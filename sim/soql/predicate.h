/* A SOQL condition evaluated in memory, over values that the caller looks up: for PushTopics, channel filters
 * and Tooling queries. It follows the same rules for types, null and letter case as a query does. */
#pragma once

#include "sim/records/record.h"
#include "sim/soql/parser.h"

/* How the values of a column compare. */
enum soql_kind {
    SOQL_TEXT,
    SOQL_EXACT_TEXT, /* letter case counts */
    SOQL_ID,
    SOQL_MULTI_PICKLIST,
    SOQL_NUMBER,
    SOQL_BOOLEAN,
    SOQL_DATE,
    SOQL_DATETIME,
    SOQL_TIME,
};

struct soql_value {
    bool null;
    const char *text; /* borrowed, for the first four kinds; an ID has 18 characters */
    double number;    /* for the rest: 0 or 1 for a boolean, and milliseconds since the epoch or midnight */
};

struct soql_column {
    enum soql_kind kind;
    const void *handle; /* the caller's own, given back to its soql_fetch_fn */
};

/* Fills `column` for a path as it was written, or returns false if there is none. It may set `error` to say
 * something better than "No such column". */
typedef bool soql_describe_fn(const char *path, struct soql_column *column, void *data, GError **error);

/* Returns the value of a column in the caller's current row. Its text must last until the next call. */
typedef struct soql_value soql_fetch_fn(const void *handle, void *row);

struct soql_predicate;

/* Checks `condition` against the columns of `entity`, calling `describe` once for each comparison. A NULL
 * condition matches everything. Sub-selects and functions are refused. Borrows `tree`, which holds
 * `condition`. */
struct soql_predicate *soql_predicate_new(const struct soql_tree *tree,
                                          const struct soql_condition *condition, const char *entity,
                                          soql_describe_fn *describe, void *data, GError **error);
void soql_predicate_free(struct soql_predicate *predicate);

/* `now_ms` is the calendar, for TODAY and the like. */
bool soql_predicate_matches(const struct soql_predicate *predicate, soql_fetch_fn *fetch, void *row,
                            int64_t now_ms);

/* Orders two values as an ascending ORDER BY does, with null first. */
int soql_compare(enum soql_kind kind, struct soql_value a, struct soql_value b);

/* For callers whose columns are the stored fields of records. */
enum soql_kind soql_kind_of(const struct field *field);
struct soql_value soql_value_of(const struct value *value);
