/* The index of `orgsim find`: a SQLite file that the build writes from the bundled scenarios, the org's
 * errors and fixtures/find/. Reading those at each search would take several times as long as the search.
 *
 *   entries   an error of the org, or a scenario file with one of its symptoms
 *   words     their texts, for FTS5, under the same row IDs
 *   links     the scenarios whose symptom is an error of the org
 *   alike     words that mean much the same, a set to a row; the first row has the words to ignore */
#pragma once

#include "base/fail.h"
#include "sim/db/database.h"

#define FIND_INDEX_NAME "find.db"

enum { FIND_IGNORED_ROW = 1 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)

bool find_index_write(const char *path, GError **error);

/* A new read-only connection, or NULL. */
sqlite3 *find_index_open(const char *path, GError **error);

/* A new statement. The index is the program's own, so `sql` cannot fail. */
sqlite3_stmt *find_index_prepare(sqlite3 *index, const char *sql);
