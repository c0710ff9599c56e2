/* What the sender keeps across restarts: one SQLite database, in which each module makes its own tables.
 *
 * Invariants:
 * 1. One process at a time holds a state file. Others may read it.
 * 2. A transaction is stored whole or not at all, also under SIGKILL.
 * 3. After the first failure to read or write, every commit fails: nothing may build on what was not stored.
 */
#pragma once

#include "base/sqlite_file.h"

#include <stdbool.h>
#include <stdint.h>

#define STATE_ERROR state_error_quark()
GQuark state_error_quark(void);

struct state;

/* Opens or creates the file at `path`, or a database in memory if that is NULL. A file that is not a sender's
 * state is refused untouched. */
struct state *state_open(const char *path, GError **error);
void state_close(struct state *state);

/* Opens the file as it is at this moment, without holding it. One that does not exist is empty. */
struct state *state_open_to_read(const char *path, GError **error);
bool state_is_held_elsewhere(const struct state *state);

/* Calls `on_failure` at the first failure, from inside the call that failed. */
void state_on_failure(struct state *state, void (*on_failure)(void *data), void *data);

/* Borrowed, for sqlite3_changes() and the like. */
sqlite3 *state_db(const struct state *state);

/* Runs statements that take no parameters, such as "CREATE TABLE IF NOT EXISTS ...". */
bool state_define(struct state *state, const char *sql, GError **error);

/* The prepared form of `sql`, reset and without bindings. The state owns it and finds it again by the address
 * of `sql`, which must be a literal. Reset it after reading rows. */
sqlite3_stmt *state_statement(struct state *state, const char *sql);

bool state_has_table(struct state *state, const char *name);

/* False after the last row, or on a failure, which the state remembers. */
bool state_next_row(struct state *state, sqlite3_stmt *statement);

/* The same for a row that must be there. */
bool state_need_row(struct state *state, sqlite3_stmt *statement, GError **error);

/* The first column of the first row of the literal `sql`, or 0. */
int64_t state_number(struct state *state, const char *sql);

/* Runs a statement that writes, and resets it. A failure also fails the transaction, so `error` may be NULL
 * in one. */
bool state_write(struct state *state, sqlite3_stmt *statement, GError **error);

/* The same, and its transaction also survives a power cut. */
bool state_write_durably(struct state *state, sqlite3_stmt *statement, GError **error);

/* Fills a blob that the open transaction has inserted as zeros, without holding it in memory. */
void state_fill_blob(struct state *state, const char *table, const char *column, int64_t row, GBytes *bytes);

/* Transactions nest, and the outermost commit stores. One in which nothing is written costs nothing. */
void state_begin(struct state *state);
bool state_commit(struct state *state, GError **error);

/* The first failure, or NULL. Borrowed. */
const GError *state_failure(const struct state *state);
