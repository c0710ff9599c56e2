/* A query compiled for SQLite: its SQL, the values to bind, and how a row of the result becomes a record.
 *
 * The SQL holds names from the org's metadata and never a text of the query, so queries that differ only in
 * their values share one statement. A plan lives in the tree that it was compiled from. */
#pragma once

#include "sim/soql/predicate.h"

struct auth;
struct auth_user;

enum soql_output_type {
    SOQL_OUTPUT_VALUE,
    SOQL_OUTPUT_COMPOUND, /* a column for each member */
    SOQL_OUTPUT_PARENT,
    SOQL_OUTPUT_CHILDREN,
};

/* A key of a record in the result. */
struct soql_output {
    struct soql_output *next;
    enum soql_output_type type;
    const char *name;
    const char *key; /* the name as JSON, between a comma and a colon */
    size_t key_length;
    int column;
    enum field_type value_type;
    enum soql_function function;
    const struct field *field; /* for a relationship, its lookup */
    struct soql_record *parent;
    struct soql_plan
        *branches; /* of TYPEOF: each reads one type of parent, whose ID is its first parameter */
    bool has_else; /* then any other type is written as `parent`, and otherwise as null */
    struct soql_plan *children; /* its first parameter is left for the ID of the parent */
};

struct soql_record {
    const struct object *object; /* NULL in an AggregateResult */
    int id_column;
    const char *opening; /* the JSON up to the ID in `attributes` */
    size_t opening_length;
    struct soql_output *outputs;
};

/* A table that the SQL reads, or with `field` an index. */
struct soql_need {
    struct soql_need *next;
    const struct object *object;
    const struct field *field;
};

struct soql_plan {
    struct soql_plan *next; /* among the branches of a TYPEOF */
    const char *sql;
    const struct value *parameters;
    size_t parameter_count;
    const struct object *object;
    struct soql_record record;
    bool is_viewing;  /* FOR VIEW */
    bool counts_only; /* COUNT(): one row of one column, and no records */

    /* Of the whole query, so only in the outermost plan. */
    const struct soql_need *needs;
    bool dated; /* it has a date literal such as TODAY */
};

/* Whether GROUP BY takes a field that can be compared. */
static inline bool field_is_groupable(const struct field *field)
{
    bool is_formula_field = field->formula && field->flags & FIELD_CUSTOM;
    return field_kind(field) != VALUE_NUMBER && field->type != FIELD_DATE_TIME && field->type != FIELD_TIME &&
           field->type != FIELD_MULTI_PICKLIST && !is_formula_field;
}

/* Who asks, and how. */
struct soql_caller {
    const struct auth_user *user; /* NULL may read everything */
    int version;                  /* of the API, for the URLs of records */
    bool with_deleted;
};

/* Checks the query against the org and the caller's permissions. Date literals are fixed at `now_ms`
 * of the calendar. */
const struct soql_plan *soql_compile(const struct meta *meta, const struct auth *auth, int64_t now_ms,
                                     struct soql_tree *tree, const struct soql_caller *caller,
                                     GError **error);
