#include "sender/flow/message_log.h"

#include "base/large_text.h"
#include "sender/state.h"
#include "wire/entry.h"

#include <inttypes.h>

static const char schema[] =
    "CREATE TABLE IF NOT EXISTS flow_generation (number INTEGER NOT NULL);"
    "CREATE TABLE IF NOT EXISTS flow_messages (id TEXT NOT NULL, channel TEXT NOT NULL, key TEXT,"
    " status TEXT NOT NULL, error TEXT, at INTEGER NOT NULL, queue TEXT, process TEXT,"
    " type TEXT NOT NULL, headers TEXT NOT NULL, body BLOB NOT NULL);"
    "CREATE INDEX IF NOT EXISTS flow_kept ON flow_messages (channel, key) WHERE status <> '" LOG_RUNNING "';"
    "INSERT INTO flow_generation SELECT 0 WHERE NOT EXISTS (SELECT * FROM flow_generation);"
    "UPDATE flow_generation SET number = number + 1;";

static char *copy_column(sqlite3_stmt *row, int column)
{
    return g_strdup(sqlite_text(row, column));
}

static void warn(const struct flow *flow, const char *channel, const char *text)
{
    GString *out = journal_begin(flow->env.journal, ENTRY_LOG);
    jw_put_optional(out, "channel", channel);
    jw_put_string(out, "level", "warning");
    jw_put_string(out, "text", text);
    journal_end(flow->env.journal);
}

static void report_cut_short(const struct flow *flow, const char *channel, const char *id)
{
    g_autofree char *text = g_strdup_printf("Message %s was cut short, and stays in the message log", id);
    warn(flow, channel, text);
}

bool message_log_open(struct flow *flow, GError **error)
{
    struct state *state = flow->env.state;
    if (!state_define(state, schema, error))
        return false;
    flow->generation = state_number(state, "SELECT number FROM flow_generation");
    int64_t kept = state_number(state, "SELECT count(*) FROM flow_messages");
    if (kept == 0)
        return true;

    sqlite3_stmt *running = state_statement(
        state, "SELECT channel, id FROM flow_messages WHERE status = '" LOG_RUNNING "' ORDER BY rowid");
    while (state_next_row(state, running))
        report_cut_short(flow, sqlite_text(running, 0), sqlite_text(running, 1));
    sqlite3_reset(running);

    g_autofree char *text =
        g_strdup_printf("The message log holds %" PRId64 " undelivered message%s: see `orgsim resend`", kept,
                        kept == 1 ? "" : "s");
    warn(flow, NULL, text);
    flow->keeps_keys = true;
    return state_write(state,
                       state_statement(state, "UPDATE flow_messages SET status = '" LOG_CUT_SHORT
                                              "' WHERE status = '" LOG_RUNNING "'"),
                       error);
}

static bool update_row(const struct flow_run *run, const char *status, const char *text, GError **error)
{
    struct state *state = run->flow->env.state;
    sqlite3_stmt *update =
        state_statement(state, "UPDATE flow_messages SET status = ?, error = ? WHERE rowid = ?");
    sqlite3_bind_text(update, 1, status, -1, SQLITE_STATIC);
    sqlite3_bind_text(update, 2, text, -1, SQLITE_STATIC);
    sqlite3_bind_int64(update, 3, run->log_row);
    return state_write(state, update, error);
}

/* SQLite would build the whole row in memory, except for zeros at its end. */
static bool insert_large(struct state *state, sqlite3_stmt *insert, GBytes *body, GError **error)
{
    sqlite3_bind_zeroblob64(insert, sqlite3_bind_parameter_count(insert), g_bytes_get_size(body));
    state_begin(state);
    state_write(state, insert, NULL);
    state_fill_blob(state, "flow_messages", "body", sqlite3_last_insert_rowid(state_db(state)), body);
    return state_commit(state, error);
}

bool message_log_write(struct flow_run *run, const char *status, const char *process, GError **error)
{
    if (run->log_row)
        return update_row(run, status, run->error.text, error);

    struct state *state = run->flow->env.state;
    sqlite3_stmt *insert = state_statement(state, "INSERT INTO flow_messages VALUES (?,?,?,?,?,?,?,?,?,?,?)");
    sqlite3_bind_text(insert, 1, run->id, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, 2, run->channel, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, 3, run->key, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, 4, status, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, 5, run->error.text, -1, SQLITE_STATIC);
    sqlite3_bind_int64(insert, 6, loop_calendar_ms(run->flow->env.loop));
    sqlite3_bind_text(insert, 7, run->queue, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, 8, process, -1, SQLITE_STATIC);
    content_bind(&run->original, insert, 9);
    bool is_large = g_bytes_get_size(run->original.body) >= LARGE_TEXT_BYTES;
    if (!(is_large ? insert_large(state, insert, run->original.body, error)
                   : state_write(state, insert, error)))
        return false;
    run->log_row = sqlite3_last_insert_rowid(state_db(state));
    return true;
}

static bool delete_row(struct state *state, int64_t row, GError **error)
{
    sqlite3_stmt *delete = state_statement(state, "DELETE FROM flow_messages WHERE rowid = ?");
    sqlite3_bind_int64(delete, 1, row);
    return state_write(state, delete, error);
}

/* A repeat of an event stands for its earlier deliveries, whichever way it ends. */
static void forget_earlier_deliveries(const struct flow_run *run)
{
    struct state *state = run->flow->env.state;
    sqlite3_stmt *delete = state_statement(
        state, "DELETE FROM flow_messages WHERE channel = ? AND key = ? AND status <> '" LOG_RUNNING "'");
    sqlite3_bind_text(delete, 1, run->channel, -1, SQLITE_STATIC);
    sqlite3_bind_text(delete, 2, run->key, -1, SQLITE_STATIC);
    state_write(state, delete, NULL);
}

/* A write that fails is remembered by the state, and stops the sender. */
void message_log_finish(struct flow_run *run)
{
    struct flow *flow = run->flow;
    state_begin(flow->env.state);
    if (run->key && flow->keeps_keys)
        forget_earlier_deliveries(run);
    if (run->failing)
        message_log_write(run, run->queue ? LOG_DEAD_LETTERED : LOG_FAILED, NULL, NULL);
    else if (run_is_swallowed(run))
        message_log_write(run, LOG_HANDLED, NULL, NULL);
    else if (run->log_row)
        delete_row(flow->env.state, run->log_row, NULL);
    flow->keeps_keys |= run->failing || run_is_swallowed(run);
    state_commit(flow->env.state, NULL);
    run_conclude(run);
}

void message_log_cut_short(struct flow_run *run)
{
    if (!run->log_row)
        return;
    update_row(run, LOG_CUT_SHORT, NULL, NULL);
    run->flow->keeps_keys = true;
    report_cut_short(run->flow, run->channel, run->id);
}

static void kept_message_free(void *data)
{
    struct kept_message *message = data;
    g_free(message->id);
    g_free(message->channel);
    g_free(message->status);
    g_free(message->error);
    g_free(message);
}

GPtrArray *message_log_list(struct state *state)
{
    GPtrArray *messages = g_ptr_array_new_with_free_func(kept_message_free);
    if (!state_has_table(state, "flow_messages"))
        return messages;
    /* What is under way while no sender runs was cut short. */
    sqlite3_stmt *row = state_statement(
        state, "SELECT rowid, id, channel, replace(status, '" LOG_RUNNING "', '" LOG_CUT_SHORT "'), error, at"
               " FROM flow_messages WHERE status <> '" LOG_RUNNING "' OR NOT ? ORDER BY rowid");
    sqlite3_bind_int(row, 1, state_is_held_elsewhere(state));
    while (state_next_row(state, row)) {
        struct kept_message message = {.row = sqlite3_column_int64(row, 0),
                                       .id = copy_column(row, 1),
                                       .channel = copy_column(row, 2),
                                       .status = copy_column(row, 3),
                                       .error = copy_column(row, 4),
                                       .at_ms = sqlite3_column_int64(row, 5)};
        g_ptr_array_add(messages, g_memdup2(&message, sizeof message));
    }
    sqlite3_reset(row);
    return messages;
}

/* The caller resets the row. */
static sqlite3_stmt *read_row(struct state *state, const struct kept_message *message, GError **error)
{
    sqlite3_stmt *row = state_statement(
        state, "SELECT queue, process, type, headers, body FROM flow_messages WHERE rowid = ?");
    sqlite3_bind_int64(row, 1, message->row);
    return state_need_row(state, row, error) ? row : NULL;
}

GBytes *message_log_body(struct state *state, const struct kept_message *message, GError **error)
{
    sqlite3_stmt *row = read_row(state, message, error);
    if (!row)
        return NULL;
    const void *bytes = sqlite3_column_blob(row, 4);
    GBytes *body = g_bytes_new(bytes, (size_t)sqlite3_column_bytes(row, 4));
    sqlite3_reset(row);
    return body;
}

/* The run has no `key`, so it settles its own row alone. */
bool message_log_resend(struct flow *flow, const struct kept_message *message, flow_done_fn *done, void *user,
                        GError **error)
{
    sqlite3_stmt *row = read_row(flow->env.state, message, error);
    if (!row)
        return false;
    struct content content;
    content_of_row(&content, row, 2);
    struct flow_run *run = run_new(flow, message->id, message->channel, &content);
    run->log_row = message->row;
    run->queue = copy_column(row, 0);
    g_autofree char *process = copy_column(row, 1);
    sqlite3_reset(row);

    run->on_end = message_log_finish;
    run->done = done;
    run->user = user;
    if (run->queue)
        run_enter_process(run, process);
    else
        run_enter_flow(run);
    run_resume(run);
    return true;
}

bool message_log_discard(struct flow *flow, const struct kept_message *message, GError **error)
{
    return delete_row(flow->env.state, message->row, error);
}
