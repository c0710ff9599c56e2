/* The prepared statements of compiled queries, kept by their SQL. */
#pragma once

#include "sim/db/database.h"
#include <glib.h>
#include <sqlite3.h>

struct soql_statements;

/* Borrows `db`, and must be freed before it is closed. */
struct soql_statements *soql_statements_new(struct database *database);
void soql_statements_free(struct soql_statements *statements);

/* Borrowed until the next trim; reset it after use. SQL past one of SQLite's limits is QUERY_TOO_COMPLICATED.
 */
sqlite3_stmt *soql_statement(struct soql_statements *statements, const char *sql, GError **error);

/* Forgets the statements if there are too many. Call it between queries. */
void soql_statements_trim(struct soql_statements *statements);
