#include "sender/flow/variables.h"

#include "sender/state.h"

json_t *variables_load(struct flow_run *run)
{
    struct state *state = run->flow->env.state;
    json_t *variables = json_object();
    if (!state_has_table(state, "flow_variables"))
        return variables;
    sqlite3_stmt *row = state_statement(state, "SELECT name, value FROM flow_variables ORDER BY name");
    while (state_next_row(state, row))
        json_object_set_new(variables, sqlite_text(row, 0),
                            json_loads(sqlite_text(row, 1), JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL));
    sqlite3_reset(row);
    return variables;
}

static void write_one(struct state *state, const char *name, const json_t *value)
{
    g_autofree char *text = json_is_null(value) ? NULL : jw_dump(value);
    sqlite3_stmt *write = text ? state_statement(state, "REPLACE INTO flow_variables VALUES (?, ?)")
                               : state_statement(state, "DELETE FROM flow_variables WHERE name = ?");
    sqlite3_bind_text(write, 1, name, -1, SQLITE_STATIC);
    if (text)
        sqlite3_bind_text(write, 2, text, -1, SQLITE_STATIC);
    state_write(state, write, NULL);
}

void variables_store(struct flow_run *run, json_t *changes)
{
    struct state *state = run->flow->env.state;
    g_autoptr(GError) error = NULL;
    if (json_object_size(changes) == 0)
        return;
    if (state_define(state,
                     "CREATE TABLE IF NOT EXISTS flow_variables (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
                     &error)) {
        const char *name;
        json_t *value;
        state_begin(state);
        json_object_foreach (changes, name, value)
            write_one(state, name, value);
        state_commit(state, &error);
    }
    if (error)
        run_raise(run, "VARIABLE_UNWRITABLE", "%s", error->message);
}
