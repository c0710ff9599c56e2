/* The file is in WAL mode, so a commit survives the process being killed, and under an exclusive lock, so a
 * second process is turned away. Its `user_version` is the format of everything in it. */
#include "sim/db/database.h"

#include "base/fail.h"

#include <errno.h>
#include <stdlib.h>

/* Format 2 has Bulk jobs, and its indexes order text by capital letters, where format 1 used small ones. */
#define FORMAT_VERSION 2
#define FILE_NAME "org.db"
#define APPLICATION_ID 0x6F72676F /* "orgo" */

static const struct sqlite_file_kind org_database = {
    .name = "an org's database",
    .application_id = APPLICATION_ID,
    .format = FORMAT_VERSION,
    .pragmas = "PRAGMA locking_mode = EXCLUSIVE",
    .is_unmarked_format_1 = "SELECT count(*) = 2 FROM sqlite_master WHERE sql IN ("
                            "'CREATE TABLE _defines (changes TEXT NOT NULL)',"
                            "'CREATE TABLE _calendar (offset_ms INTEGER NOT NULL)')",
};

static bool execute(const struct database *db, const char *sql, GError **error)
{
    if (sqlite3_exec(db->sql, sql, NULL, NULL, NULL) == SQLITE_OK)
        return true;
    if (sqlite3_errcode(db->sql) == SQLITE_BUSY)
        return fail(error, FAIL_HARNESS, "the data folder %s is in use by another process", db->folder);
    return fail(error, FAIL_HARNESS, "cannot use %s/" FILE_NAME ": %s", db->folder, sqlite3_errmsg(db->sql));
}

static bool start_afresh(const struct database *db, GError **error)
{
    sqlite3_db_config(db->sql, SQLITE_DBCONFIG_RESET_DATABASE, 1, NULL);
    bool emptied = execute(db, "VACUUM", error);
    sqlite3_db_config(db->sql, SQLITE_DBCONFIG_RESET_DATABASE, 0, NULL);
    return emptied && execute(db, "PRAGMA application_id = " G_STRINGIFY(APPLICATION_ID), error) &&
           execute(db, "PRAGMA journal_mode = WAL", error);
}

static bool open_file(struct database *db, bool fresh, GError **error)
{
    if (g_mkdir_with_parents(db->folder, 0700) != 0)
        return fail(error, FAIL_HARNESS, "cannot make the data folder %s: %s", db->folder, g_strerror(errno));
    g_autofree char *path = g_build_filename(db->folder, FILE_NAME, NULL);
    int format = 0;
    db->sql =
        sqlite_file_open(path, &org_database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &format, error);
    if (!db->sql || !execute(db, "PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE; COMMIT", error))
        return false;
    db->restored = format != 0 && !fresh;
    db->is_outdated = db->restored && format < FORMAT_VERSION;
    return db->restored || start_afresh(db, error);
}

static bool open_memory(struct database *db, GError **error)
{
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    return sqlite3_open_v2(":memory:", &db->sql, flags, NULL) == SQLITE_OK ||
           fail(error, FAIL_HARNESS, "cannot open a database: %s", sqlite3_errmsg(db->sql));
}

struct database *database_open(const char *folder, bool fresh, GError **error)
{
    struct database *db = g_new(struct database, 1);
    *db = (struct database){.folder = folder};
    if (!(folder ? open_file(db, fresh, error) : open_memory(db, error))) {
        database_close(db);
        return NULL;
    }
    /* Otherwise sorting for an index needs a folder to write in. */
    database_run(db, "PRAGMA temp_store = MEMORY");
    return db;
}

void database_close(struct database *db)
{
    sqlite3_close(db->sql);
    g_free(db);
}

void database_seal(struct database *db)
{
    database_run(db, "PRAGMA user_version = %d", FORMAT_VERSION);
}

void database_upgrade(struct database *db)
{
    if (!db->is_outdated)
        return;
    database_run(db, "REINDEX");
    database_seal(db);
    db->is_outdated = false;
}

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

sqlite3_stmt *database_prepare(struct database *db, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sqlite3_stmt *statement = prepare(db->sql, format, arguments);
    va_end(arguments);
    return statement;
}

void database_run(struct database *db, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autoptr(sqlite3_stmt) statement = prepare(db->sql, format, arguments);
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
