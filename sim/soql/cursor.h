/* Runs a plan, a row at a time. A row is typed values, which the plan's outputs name; JSON and CSV are
 * writers over it. A cursor reads the live tables, so it is closed before anything is written. A PushTopic
 * tells of values that the tables may no longer hold, so it uses predicate.h instead. */
#pragma once

#include "sim/records/records.h"
#include "sim/soql/plan.h"
#include "sim/soql/statements.h"

struct soql_cursor {
    struct soql_statements *statements;
    sqlite3_stmt *statement;
};

/* After a success, close it. */
bool soql_cursor_open(struct soql_cursor *cursor, struct records *records, struct soql_statements *statements,
                      const struct soql_plan *plan, GError **error);

/* The same for a child sub-query of the row in hand, whose record has the ID `parent_id`. */
bool soql_cursor_open_children(struct soql_cursor *cursor, const struct soql_cursor *parent,
                               const struct soql_plan *children, const char *parent_id, GError **error);

/* Returns `ok`, unless the reading itself has failed. */
bool soql_cursor_close(struct soql_cursor *cursor, bool ok, GError **error);

/* Moves to the first row, or to the next. */
static inline bool soql_cursor_next(struct soql_cursor *cursor)
{
    return sqlite3_step(cursor->statement) == SQLITE_ROW;
}

/* Texts are borrowed until the cursor moves. */
static inline struct value soql_cursor_value(const struct soql_cursor *cursor, int column)
{
    return value_of_column(cursor->statement, column);
}

/* NULL for a parent that is missing, and for an AggregateResult. */
static inline const char *soql_cursor_id(const struct soql_cursor *cursor, const struct soql_record *record)
{
    return record->object ? (const char *)sqlite3_column_text(cursor->statement, record->id_column) : NULL;
}
