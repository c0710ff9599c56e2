#include "sim/soql/cursor.h"

static bool start(struct soql_cursor *cursor, struct soql_statements *statements,
                  const struct soql_plan *plan, GError **error)
{
    *cursor = (struct soql_cursor){statements, soql_statement(statements, plan->sql, error)};
    g_assert(!sqlite3_stmt_busy(cursor->statement)); /* the last cursor on this SQL has been closed */
    for (size_t i = 0; cursor->statement && i < plan->parameter_count; i++)
        value_bind(cursor->statement, (int)i + 1, &plan->parameters[i]);
    return cursor->statement != NULL;
}

bool soql_cursor_open(struct soql_cursor *cursor, struct records *records, struct soql_statements *statements,
                      const struct soql_plan *plan, GError **error)
{
    for (const struct soql_need *need = plan->needs; need; need = need->next) {
        if (need->field)
            records_need_index(records, need->object, need->field);
        else
            records_need_table(records, need->object);
    }
    soql_statements_trim(statements);
    return start(cursor, statements, plan, error);
}

bool soql_cursor_open_children(struct soql_cursor *cursor, const struct soql_cursor *parent,
                               const struct soql_plan *children, const char *parent_id, GError **error)
{
    if (!start(cursor, parent->statements, children, error))
        return false;
    value_bind(cursor->statement, 1, &(struct value){VALUE_TEXT, .text = parent_id});
    return true;
}

bool soql_cursor_close(struct soql_cursor *cursor, bool ok, GError **error)
{
    bool has_read = sqlite3_reset(g_steal_pointer(&cursor->statement)) == SQLITE_OK;
    return ok && (has_read || sf_refuse(error, SF_UNKNOWN_EXCEPTION));
}
