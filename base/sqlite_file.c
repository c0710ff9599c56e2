#include "base/sqlite_file.h"

#include "base/fail.h"

#include <sys/stat.h>

struct header {
    int application_id;
    int format;
    int entries; /* tables, indexes, views and triggers */
};

static int select_integer(sqlite3 *db, const char *sql, int *value)
{
    sqlite3_stmt *statement = NULL;
    int result = sqlite3_prepare_v2(db, sql, -1, &statement, NULL);
    if (result != SQLITE_OK)
        return result;
    *value = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
    return sqlite3_finalize(statement);
}

static bool read_header(sqlite3 *db, struct header *header)
{
    return select_integer(db, "PRAGMA application_id", &header->application_id) == SQLITE_OK &&
           select_integer(db, "PRAGMA user_version", &header->format) == SQLITE_OK &&
           select_integer(db, "SELECT count(*) FROM sqlite_master", &header->entries) == SQLITE_OK;
}

static bool is_ours(sqlite3 *db, const struct sqlite_file_kind *kind, const struct header *header)
{
    if (header->application_id != 0)
        return header->application_id == kind->application_id;
    if (header->format == 0 && header->entries == 0)
        return true;
    int recognised = 0;
    select_integer(db, kind->is_unmarked_format_1, &recognised);
    return recognised;
}

static bool fail_foreign(const char *path, const struct sqlite_file_kind *kind, GError **error)
{
    return fail(error, FAIL_INPUT, "%s: this is not %s, so it was left as it is", path, kind->name);
}

static bool fail_sqlite(sqlite3 *db, const char *path, const struct sqlite_file_kind *kind, GError **error)
{
    if (sqlite3_errcode(db) == SQLITE_NOTADB)
        return fail_foreign(path, kind, error);
    if (sqlite3_errcode(db) == SQLITE_BUSY)
        return fail(error, FAIL_HARNESS, "%s is in use by another process", path);
    return fail(error, FAIL_HARNESS, "cannot use %s: %s", path, sqlite3_errmsg(db));
}

static bool claim(sqlite3 *db, const char *path, const struct sqlite_file_kind *kind, int *format,
                  GError **error)
{
    struct header header;
    if (sqlite3_exec(db, kind->pragmas, NULL, NULL, NULL) != SQLITE_OK || !read_header(db, &header))
        return fail_sqlite(db, path, kind, error);
    if (!is_ours(db, kind, &header))
        return fail_foreign(path, kind, error);
    if (header.format < 0 || header.format > kind->format)
        return fail(error, FAIL_INPUT, "%s has format %d, but this orgsim reads up to format %d", path,
                    header.format, kind->format);
    *format = header.format;
    if (header.application_id != 0 || sqlite3_db_readonly(db, "main"))
        return true;
    g_autofree char *mark = g_strdup_printf("PRAGMA application_id = %d", kind->application_id);
    return sqlite3_exec(db, mark, NULL, NULL, NULL) == SQLITE_OK || fail_sqlite(db, path, kind, error);
}

sqlite3 *sqlite_file_open(const char *path, const struct sqlite_file_kind *kind, int flags, int *format,
                          GError **error)
{
    /* SQLite would take a file of one byte for an empty database. */
    struct stat status;
    if (stat(path, &status) == 0 && status.st_size == 1) {
        fail_foreign(path, kind, error);
        return NULL;
    }
    g_autofree char *log = g_strconcat(path, "-wal", NULL);
    bool had_log = g_file_test(log, G_FILE_TEST_EXISTS);
    sqlite3 *db = NULL;
    if (sqlite3_open_v2(path, &db, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        fail_sqlite(db, path, kind, error);
    else if (claim(db, path, kind, format, error))
        return db;
    /* Closing would otherwise move the owner's write-ahead log into the file. */
    if (had_log)
        sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_close(db);
    return NULL;
}
