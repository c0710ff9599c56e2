/* The file is in WAL mode, so a commit survives the process being killed, and under an exclusive lock, so a
 * second process is turned away. Its `user_version` is the format of everything in it. */
#include "sim/org_store.h"

#include "base/loop.h"
#include "base/sqlite_file.h"
#include "base/yaml.h"
#include "sim/org.h"
#include "sim/records/database.h"

#include <errno.h>

#define FORMAT_VERSION 1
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

static int64_t calendar_offset_ms(const struct org *org)
{
    return loop_calendar_ms(org->loop) - g_get_real_time() / 1000;
}

static int64_t select_integer(sqlite3 *db, const char *sql)
{
    g_autoptr(sqlite3_stmt) statement = database_prepare(db, "%s", sql);
    return database_step(statement) ? sqlite3_column_int64(statement, 0) : 0;
}

static bool fail_database(const struct org *org, GError **error)
{
    const char *folder = org->options.data_dir;
    if (sqlite3_errcode(org->db) == SQLITE_BUSY)
        return fail(error, FAIL_HARNESS, "the data folder %s is in use by another process", folder);
    return fail(error, FAIL_HARNESS, "cannot use %s/" FILE_NAME ": %s", folder, sqlite3_errmsg(org->db));
}

static bool execute(const struct org *org, const char *sql, GError **error)
{
    return sqlite3_exec(org->db, sql, NULL, NULL, NULL) == SQLITE_OK || fail_database(org, error);
}

static bool start_afresh(struct org *org, GError **error)
{
    sqlite3_db_config(org->db, SQLITE_DBCONFIG_RESET_DATABASE, 1, NULL);
    bool emptied = execute(org, "VACUUM", error);
    sqlite3_db_config(org->db, SQLITE_DBCONFIG_RESET_DATABASE, 0, NULL);
    return emptied && execute(org,
                              "PRAGMA application_id = " G_STRINGIFY(
                                  APPLICATION_ID) ";"
                                                  "PRAGMA journal_mode = WAL;"
                                                  "CREATE TABLE _defines (changes TEXT NOT NULL);"
                                                  "CREATE TABLE _calendar (offset_ms INTEGER NOT NULL);"
                                                  "INSERT INTO _calendar VALUES (0)",
                              error);
}

static bool open_file(struct org *org, GError **error)
{
    const char *folder = org->options.data_dir;
    if (g_mkdir_with_parents(folder, 0700) != 0)
        return fail(error, FAIL_HARNESS, "cannot make the data folder %s: %s", folder, g_strerror(errno));
    g_autofree char *path = g_build_filename(folder, FILE_NAME, NULL);
    int version = 0;
    org->db =
        sqlite_file_open(path, &org_database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, &version, error);
    if (!org->db || !execute(org, "PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE; COMMIT", error))
        return false;
    org->persistent = true;
    org->restored = version != 0 && !org->options.fresh;
    if (!org->restored)
        return start_afresh(org, error);
    loop_advance(org->loop,
                 select_integer(org->db, "SELECT offset_ms FROM _calendar") - calendar_offset_ms(org));
    return true;
}

bool org_store_open(struct org *org, GError **error)
{
    if (org->options.data_dir)
        return open_file(org, error);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    return sqlite3_open_v2(":memory:", &org->db, flags, NULL) == SQLITE_OK ||
           fail(error, FAIL_HARNESS, "cannot open a database: %s", sqlite3_errmsg(org->db));
}

void org_keep_calendar(struct org *org)
{
    if (org->persistent)
        database_run(org->db, "UPDATE _calendar SET offset_ms = %lld", (long long)calendar_offset_ms(org));
}

void org_store_seal(struct org *org)
{
    if (!org->persistent || org->restored)
        return;
    org_keep_calendar(org);
    database_run(org->db, "PRAGMA user_version = %d", FORMAT_VERSION);
}

struct node *org_store_recall(struct org *org, const struct node *definition, GError **error)
{
    struct node *merged = node_ref(definition);
    if (!org->restored)
        return merged;
    g_autoptr(sqlite3_stmt) statement =
        database_prepare(org->db, "SELECT changes FROM _defines ORDER BY rowid");
    while (merged && database_step(statement)) {
        const char *text = database_text(statement, 0);
        g_autoptr(Node) changes = yaml_parse("a define kept in " FILE_NAME, text, strlen(text), error);
        g_autoptr(Node) earlier = merged;
        merged = changes ? node_merge(earlier, changes) : NULL;
    }
    return merged;
}

void org_store_keep(struct org *org, const struct node *changes)
{
    if (!org->persistent)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    yaml_write(text, changes);
    database_run(org->db, "INSERT INTO _defines VALUES (%Q)", text->str);
}
