/* SQLite calls for the org's database. A failure there (a full disk, a damaged file) ends the process
 * with status 3, so that no write is ever acknowledged without being stored. */
#pragma once

#include <glib.h>
#include <sqlite3.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

/* `format` is as for sqlite3_mprintf: "%w" quotes a name and %Q a text. */
sqlite3_stmt *database_prepare(sqlite3 *db, const char *format, ...);
void database_run(sqlite3 *db, const char *format, ...);

/* Returns whether there is a row. After the last one the statement is reset. */
bool database_step(sqlite3_stmt *statement);

const char *database_text(sqlite3_stmt *statement, int column);
