#include "sender/state.h"

#include "base/large_text.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define APPLICATION_ID 0x6F726773 /* "orgs" */
#define STATE_FORMAT 1

/* Version 0.1.0 made its tables as it needed them, so its file has any number of them, and no others. */
static const struct sqlite_file_kind state_file = {
    .name = "a sender's state",
    .application_id = APPLICATION_ID,
    .format = STATE_FORMAT,
    .pragmas = "PRAGMA busy_timeout = 5000",
    .is_unmarked_format_1 =
        "SELECT user_version = 1 AND NOT EXISTS (SELECT * FROM sqlite_master WHERE NOT ("
        " type = 'index' OR"
        " sql GLOB 'CREATE TABLE positions (channel TEXT, subscription TEXT, replay_id BLOB,*' OR"
        " sql GLOB 'CREATE TABLE seen (channel TEXT, event TEXT, seen_ms INTEGER,*' OR"
        " name IN ('flow_generation', 'flow_messages', 'flow_queued'))) FROM pragma_user_version",
};

struct state {
    sqlite3 *db;
    char *name;             /* for errors */
    GHashTable *statements; /* by the address of their text */
    unsigned depth;         /* of state_begin() */
    GError *failure;
    int claim_fd; /* or -1. Closing it would drop SQLite's own locks, so it outlives `db` */
    bool wants_sync;
    void (*on_failure)(void *data);
    void *data;
};

/* The holder locks the file's first byte, which SQLite never does. */
static const struct flock claim = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};

G_DEFINE_QUARK(orgsim - state - error, state_error)

static bool succeeded(const struct state *state, GError **error)
{
    if (state->failure)
        g_propagate_error(error, g_error_copy(state->failure));
    return !state->failure;
}

static void record(struct state *state, int code, const char *why)
{
    if (state->failure)
        return;
    state->failure =
        g_error_new(STATE_ERROR, code, "%s: cannot keep the sender's state: %s", state->name, why);
    if (state->on_failure)
        state->on_failure(state->data);
}

static void record_failure(struct state *state)
{
    record(state, sqlite3_errcode(state->db), sqlite3_errmsg(state->db));
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

int64_t state_number(struct state *state, const char *sql)
{
    sqlite3_stmt *statement = state_statement(state, sql);
    int64_t value = state_next_row(state, statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    return value;
}

static struct state *state_new(const char *name)
{
    struct state *state = g_new(struct state, 1);
    *state = (struct state){.name = g_strdup(name),
                            .statements = g_hash_table_new_full(NULL, NULL, NULL, finalize),
                            .claim_fd = -1};
    return state;
}

static bool connect_to(struct state *state, int flags, GError **error)
{
    int format;
    state->db = sqlite_file_open(state->name, &state_file, flags, &format, error);
    return state->db != NULL;
}

/* The state holds the bodies of messages, so it is the user's alone. */
static bool claim_file(struct state *state, GError **error)
{
    state->claim_fd = open(state->name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (state->claim_fd < 0)
        record(state, SQLITE_CANTOPEN, g_strerror(errno));
    else if (fcntl(state->claim_fd, F_OFD_SETLK, &claim) != 0)
        record(state, SQLITE_BUSY, errno == EAGAIN ? "another process is using it" : g_strerror(errno));
    return succeeded(state, error);
}

/* With a write-ahead log, `NORMAL` survives any end of the process; a power cut can undo the last
 * transactions, but never half of one. */
static bool open_file(struct state *state, GError **error)
{
    static const char sql[] =
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA user_version = " G_STRINGIFY(
            STATE_FORMAT);
    return claim_file(state, error) && connect_to(state, SQLITE_OPEN_READWRITE, error) &&
           state_define(state, sql, error);
}

static bool open_memory(struct state *state, GError **error)
{
    if (sqlite3_open_v2(state->name, &state->db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) !=
        SQLITE_OK)
        record_failure(state);
    return succeeded(state, error);
}

struct state *state_open(const char *path, GError **error)
{
    struct state *state = state_new(path ? path : ":memory:");
    if (!(path ? open_file(state, error) : open_memory(state, error)))
        g_clear_pointer(&state, state_close);
    return state;
}

struct state *state_open_to_read(const char *path, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        return state_open(NULL, error);
    struct state *state = state_new(path);
    state->claim_fd = fd;
    /* The transaction's first read fixes the moment. */
    if (!connect_to(state, SQLITE_OPEN_READONLY, error) ||
        !state_define(state, "BEGIN; PRAGMA user_version", error))
        g_clear_pointer(&state, state_close);
    return state;
}

bool state_is_held_elsewhere(const struct state *state)
{
    struct flock holder = claim;
    return fcntl(state->claim_fd, F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
}

void state_on_failure(struct state *state, void (*on_failure)(void *data), void *data)
{
    state->on_failure = on_failure;
    state->data = data;
}

void state_close(struct state *state)
{
    g_hash_table_unref(state->statements);
    sqlite3_close(state->db);
    if (state->claim_fd >= 0)
        close(state->claim_fd);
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

bool state_has_table(struct state *state, const char *name)
{
    return sqlite3_table_column_metadata(state->db, NULL, name, NULL, NULL, NULL, NULL, NULL, NULL) ==
           SQLITE_OK;
}

bool state_next_row(struct state *state, sqlite3_stmt *statement)
{
    int result = sqlite3_step(statement);
    if (result != SQLITE_ROW && result != SQLITE_DONE)
        record_failure(state);
    return result == SQLITE_ROW;
}

bool state_need_row(struct state *state, sqlite3_stmt *statement, GError **error)
{
    if (state_next_row(state, statement))
        return true;
    record(state, SQLITE_CORRUPT, "a stored message is missing");
    return succeeded(state, error);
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

bool state_write_durably(struct state *state, sqlite3_stmt *statement, GError **error)
{
    state_begin(state);
    state->wants_sync = state->claim_fd >= 0;
    state_write(state, statement, NULL);
    return state_commit(state, error);
}

struct filling {
    struct state *state;
    sqlite3_blob *blob;
    int offset;
};

static void fill_piece(const char *piece, size_t size, void *data)
{
    struct filling *filling = data;
    if (!filling->state->failure &&
        sqlite3_blob_write(filling->blob, piece, (int)size, filling->offset) != SQLITE_OK)
        record_failure(filling->state);
    filling->offset += (int)size;
}

void state_fill_blob(struct state *state, const char *table, const char *column, int64_t row, GBytes *bytes)
{
    g_assert(state->depth > 0);
    struct filling filling = {.state = state};
    if (!state->failure &&
        sqlite3_blob_open(state->db, "main", table, column, row, true, &filling.blob) != SQLITE_OK)
        record_failure(state);
    large_text_each_piece(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), fill_piece, &filling);
    sqlite3_blob_close(filling.blob);
}

/* `PRAGMA synchronous` cannot change inside a transaction, so the write-ahead log is synced directly. */
static void sync_log(struct state *state)
{
    sqlite3_file *log = NULL;
    int result = sqlite3_file_control(state->db, NULL, SQLITE_FCNTL_JOURNAL_POINTER, (void *)&log);
    if (result == SQLITE_OK && log->pMethods)
        result = log->pMethods->xSync(log, SQLITE_SYNC_NORMAL);
    if (result != SQLITE_OK)
        record(state, result, sqlite3_errstr(result));
    state->wants_sync = false;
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
        else if (state->wants_sync)
            sync_log(state);
    }
    return succeeded(state, error);
}

const GError *state_failure(const struct state *state)
{
    return state->failure;
}
