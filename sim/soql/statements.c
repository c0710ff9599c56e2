#include "sim/soql/statements.h"

#include "sim/soql/functions.h"

#include "sim/errors.h"

#include <string.h>

enum { MAX_KEPT_SQL_BYTES = 128 * 1024 };

struct soql_statements {
    sqlite3 *db;
    GHashTable *by_sql;
    size_t sql_bytes;
};

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

struct soql_statements *soql_statements_new(struct database *database)
{
    sqlite3 *db = database->sql;
    soql_functions_install(db);
    struct soql_statements *statements = g_new0(struct soql_statements, 1);
    statements->db = db;
    statements->by_sql = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalize);
    return statements;
}

void soql_statements_free(struct soql_statements *statements)
{
    g_hash_table_unref(statements->by_sql);
    g_free(statements);
}

sqlite3_stmt *soql_statement(struct soql_statements *statements, const char *sql, GError **error)
{
    sqlite3_stmt *statement = g_hash_table_lookup(statements->by_sql, sql);
    if (statement)
        return statement;
    if (sqlite3_prepare_v3(statements->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL) !=
        SQLITE_OK) {
        sf_refuse(error, SF_QUERY_TOO_COMPLICATED);
        return NULL;
    }
    g_hash_table_insert(statements->by_sql, g_strdup(sql), statement);
    statements->sql_bytes += strlen(sql);
    return statement;
}

void soql_statements_trim(struct soql_statements *statements)
{
    if (statements->sql_bytes <= MAX_KEPT_SQL_BYTES)
        return;
    g_hash_table_remove_all(statements->by_sql);
    statements->sql_bytes = 0;
}
