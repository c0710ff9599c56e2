#include "sender/state.h"

#include "base/fail.h"

enum { STATE_FORMAT = 1 };

struct state {
    sqlite3 *db;
    char *name;             /* for errors */
    GHashTable *statements; /* by the address of their text */
    unsigned depth;         /* of state_begin() */
    GError *failure;
};

G_DEFINE_QUARK(orgsim - state - error, state_error)

static bool succeeded(const struct state *state, GError **error)
{
    if (state->failure)
        g_propagate_error(error, g_error_copy(state->failure));
    return !state->failure;
}

static void record_failure(struct state *state)
{
    int code = sqlite3_errcode(state->db);
    if (!state->failure)
        state->failure =
            g_error_new(STATE_ERROR, code, "%s: cannot keep the sender's state: %s", state->name,
                        code == SQLITE_BUSY ? "another process is using it" : sqlite3_errmsg(state->db));
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

static int first_integer(struct state *state, const char *sql)
{
    sqlite3_stmt *statement = state_statement(state, sql);
    int value = sqlite3_step(statement) == SQLITE_ROW ? sqlite3_column_int(statement, 0) : 0;
    sqlite3_reset(statement);
    return value;
}

/* The exclusive lock lasts until the connection closes. With a write-ahead log, `NORMAL` survives any end of
 * the process; a power cut can undo the last transactions, but never half of one. */
static bool claim_file(struct state *state, GError **error)
{
    if (!state_define(state, "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT", error))
        return false;
    int format = first_integer(state, "PRAGMA user_version");
    bool is_new = format == 0 && first_integer(state, "SELECT count(*) FROM sqlite_master") == 0;
    if (!is_new && format != STATE_FORMAT)
        return fail(error, FAIL_INPUT, "%s: this is not a sender's state in format %d", state->name,
                    STATE_FORMAT);
    g_autofree char *sql = g_strdup_printf(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA user_version = %d", STATE_FORMAT);
    return state_define(state, sql, error);
}

struct state *state_open(const char *path, GError **error)
{
    struct state *state = g_new0(struct state, 1);
    state->name = g_strdup(path ? path : ":memory:");
    state->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(state->name, &state->db, flags, NULL) != SQLITE_OK)
        record_failure(state);
    if (!succeeded(state, error) || (path && !claim_file(state, error)))
        g_clear_pointer(&state, state_close);
    return state;
}

void state_close(struct state *state)
{
    g_hash_table_unref(state->statements);
    sqlite3_close(state->db);
    g_clear_error(&state->failure);
    g_free(state->name);
    g_free(state);
}

sqlite3 *state_db(const struct state *state)
{
    return state->db;
}

bool state_define(struct state *state, const char *sql, GError **error)
{
    if (sqlite3_exec(state->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        record_failure(state);
    return succeeded(state, error);
}

sqlite3_stmt *state_statement(struct state *state, const char *sql)
{
    sqlite3_stmt *statement = g_hash_table_lookup(state->statements, sql);
    if (statement) {
        sqlite3_reset(statement);
        sqlite3_clear_bindings(statement);
    } else if (sqlite3_prepare_v3(state->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL) ==
               SQLITE_OK) {
        g_hash_table_insert(state->statements, (char *)sql, statement);
    } else {
        record_failure(state); /* SQLite's calls take the NULL, and do nothing */
    }
    return statement;
}

static void step(struct state *state, sqlite3_stmt *statement)
{
    if (!state->failure && sqlite3_step(statement) != SQLITE_DONE)
        record_failure(state);
    sqlite3_reset(statement);
}

bool state_write(struct state *state, sqlite3_stmt *statement, GError **error)
{
    if (state->depth > 0 && sqlite3_get_autocommit(state->db))
        step(state, state_statement(state, "BEGIN"));
    step(state, statement);
    return succeeded(state, error);
}

void state_begin(struct state *state)
{
    state->depth++;
}

bool state_commit(struct state *state, GError **error)
{
    g_assert(state->depth > 0);
    if (--state->depth == 0 && !sqlite3_get_autocommit(state->db)) {
        step(state, state_statement(state, "COMMIT"));
        if (state->failure)
            sqlite3_exec(state->db, "ROLLBACK", NULL, NULL, NULL);
    }
    return succeeded(state, error);
}

const GError *state_failure(const struct state *state)
{
    return state->failure;
}
