#include "sim/records/database.h"

#include "base/fail.h"

#include <stdlib.h>

static void check(sqlite3 *db, int result)
{
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return;
    g_printerr("orgsim: the org's database failed: %s\n", sqlite3_errmsg(db));
    exit(FAIL_HARNESS);
}

static sqlite3_stmt *prepare(sqlite3 *db, const char *format, va_list arguments)
{
    char *sql = sqlite3_vmprintf(format, arguments);
    sqlite3_stmt *statement = NULL;
    check(db, sqlite3_prepare_v3(db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL));
    sqlite3_free(sql);
    return statement;
}

sqlite3_stmt *database_prepare(sqlite3 *db, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sqlite3_stmt *statement = prepare(db, format, arguments);
    va_end(arguments);
    return statement;
}

void database_run(sqlite3 *db, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(sqlite3_stmt) statement = prepare(db, format, arguments);
    va_end(arguments);
    database_step(statement);
}

bool database_step(sqlite3_stmt *statement)
{
    int result = sqlite3_step(statement);
    check(sqlite3_db_handle(statement), result);
    if (result == SQLITE_DONE)
        sqlite3_reset(statement);
    return result == SQLITE_ROW;
}

const char *database_text(sqlite3_stmt *statement, int column)
{
    return (const char *)sqlite3_column_text(statement, column);
}
