/* Compiles the list after SELECT into the columns of the SQL and the keys of the records. */
#pragma once

#include "sim/soql/scope.h"

struct soql_selection {
    struct soql_scope *scope;
    GString *sql; /* receives the columns */
    int column_count;
    int expression_count; /* of the expr0, expr1, ... given out */
};

/* Makes `record` that of the scope's own table: an AggregateResult if `aggregated`. */
void soql_selection_begin(struct soql_selection *selection, struct soql_record *record, bool aggregated);

/* Adds an item that is no sub-query. */
bool soql_select_term(struct soql_selection *selection, const struct soql_item *item);

bool soql_select_children(struct soql_selection *selection, const struct soql_item *item,
                          const struct field *lookup, struct soql_plan *children);

/* Adds the parent that a TYPEOF names, with the fields of its ELSE. The caller adds the branches. */
struct soql_output *soql_select_typeof(struct soql_selection *selection, const struct soql_item *item);
