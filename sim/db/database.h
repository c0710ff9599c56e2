/* The org's SQLite database: in memory, or one file in a data folder that only this process may have open.
 *
 * Once it is open, a failure (a full disk, a damaged file) ends the process with status 3, so that no write
 * is ever acknowledged without being stored. */
#pragma once

#include "base/sqlite_file.h"

#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

struct database {
    sqlite3 *sql;
    const char *folder; /* borrowed; NULL for a database in memory */
    bool restored;      /* an earlier process has filled it, so the definition's records are there already */
    bool is_outdated;   /* it has an earlier format */
};

/* `folder` may be NULL. With `fresh`, what it holds is emptied first. */
struct database *database_open(const char *folder, bool fresh, GError **error);
void database_close(struct database *db);

/* Marks a new file as whole. One that lacks the mark is emptied when it is next opened. */
void database_seal(struct database *db);

/* Brings a file of an earlier format up to date. Call inside a transaction, once the collations are there. */
void database_upgrade(struct database *db);

/* `format` is as for sqlite3_mprintf: "%w" quotes a name and %Q a text. */
sqlite3_stmt *database_prepare(struct database *db, const char *format, ...);
void database_run(struct database *db, const char *format, ...);

/* Returns whether there is a row. After the last one the statement is reset. */
bool database_step(sqlite3_stmt *statement);
