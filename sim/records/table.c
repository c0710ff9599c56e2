/* Records as rows. Parameter and column N of every statement belong to the Nth stored field. */
#include "base/instant.h"
#include "base/loop.h"
#include "sim/records/store.h"

enum { ROWS_WORTH_AN_INDEX = 32 };

void value_bind(sqlite3_stmt *statement, int parameter, const struct value *value)
{
    if (value->kind == VALUE_TEXT)
        sqlite3_bind_text(statement, parameter, value->text, -1, SQLITE_STATIC);
    else if (value->kind == VALUE_NUMBER)
        sqlite3_bind_double(statement, parameter, value->number);
    else if (value->kind == VALUE_INTEGER)
        sqlite3_bind_int64(statement, parameter, value->integer);
    else
        sqlite3_bind_null(statement, parameter);
}

struct value value_of_column(sqlite3_stmt *statement, int column)
{
    sqlite3_value *cell = sqlite3_column_value(statement, column);
    switch (sqlite3_value_type(cell)) {
    case SQLITE_TEXT:
        return TEXT_VALUE((const char *)sqlite3_value_text(cell));
    case SQLITE_FLOAT:
        return NUMBER_VALUE(sqlite3_value_double(cell));
    case SQLITE_INTEGER:
        return INTEGER_VALUE(sqlite3_value_int64(cell));
    default:
        return NULL_VALUE;
    }
}

void table_bind_object(struct table *table, const struct object *object)
{
    for (size_t i = 0; table->object && i < table->object->field_count; i++)
        sqlite3_finalize(table->find[i]);
    g_clear_pointer(&table->insert, sqlite3_finalize);
    g_clear_pointer(&table->update, sqlite3_finalize);
    g_clear_pointer(&table->state, sqlite3_finalize);
    g_free((void *)table->find);
    g_free(table->indexed);
    table->object = object;
    table->known_live[0] = '\0';
    table->find = object ? g_new0(sqlite3_stmt *, object->field_count) : NULL;
    table->indexed = object ? g_new0(bool, object->field_count) : NULL;
}

void table_free(void *table)
{
    if (table)
        table_bind_object(table, NULL);
    g_free(table);
}

void table_forget(struct records *records)
{
    if (records->schema_changed)
        records->has_bin_tables = false;
    for (guint i = 0; i < records->tables->len; i++) {
        struct table *table = records->tables->pdata[i];
        if (!table || !table->object)
            continue;
        table->known_live[0] = '\0';
        if (!records->schema_changed)
            continue;
        table->exists = false;
        memset(table->indexed, 0, table->object->field_count * sizeof *table->indexed);
    }
}

/* The declared type names the field's own, so that a table says what it was made for. */
void table_write_column_type(GString *sql, const struct field *field)
{
    static const char *const affinities[] = {
        [VALUE_TEXT] = "TEXT_", [VALUE_NUMBER] = "REAL_", [VALUE_INTEGER] = "INT_"};
    g_string_append(g_string_append(sql, affinities[field_kind(field)]), field_types[field->type].name);
    if (field->type == FIELD_CHECKBOX)
        g_string_append(sql, " DEFAULT 0");
    else if (field->flags & FIELD_CASE_SENSITIVE)
        g_string_append(sql, "_exact");
    else if (field_kind(field) == VALUE_TEXT && field->type != FIELD_ID && field->type != FIELD_LOOKUP)
        g_string_append(sql, " COLLATE " RECORDS_COLLATION);
}

enum listing { LIST_NAMES, LIST_DEFINITIONS, LIST_PARAMETERS, LIST_ASSIGNMENTS };

static char *list_columns(const struct object *object, enum listing listing)
{
    GString *sql = g_string_sized_new(2048);
    for (size_t i = 0; i < object->field_count; i++) {
        const struct field *field = object->fields[i];
        if (!field_is_stored(field) || (listing == LIST_ASSIGNMENTS && field == object->id))
            continue;
        if (sql->len)
            g_string_append_c(sql, ',');
        if (listing == LIST_PARAMETERS) {
            g_string_append_c(sql, '?');
            continue;
        }
        g_string_append_c(g_string_append(g_string_append_c(sql, '"'), field->name), '"');
        if (listing == LIST_DEFINITIONS)
            table_write_column_type(g_string_append_c(sql, ' '), field);
        else if (listing == LIST_ASSIGNMENTS)
            g_string_append(sql, "=?");
    }
    return g_string_free(sql, false);
}

static void restore_serial(struct records *records, struct table *table)
{
    char last[RECORD_ID_SIZE];
    record_id_make(last, table->object->prefix, UINT64_C(1) << 52);
    bin_need_tables(records);
    g_autoptr(sqlite3_stmt) highest = database_prepare(
        table->db,
        "SELECT max(Id) FROM \"%w\" WHERE Id <= %Q UNION ALL SELECT id FROM _last_ids WHERE object = %Q",
        table->object->name, last, table->object->name);
    while (database_step(highest))
        if (database_text(highest, 0))
            table->last_serial = MAX(table->last_serial, record_id_serial(database_text(highest, 0)));
}

static void create(struct records *records, struct table *table)
{
    const struct object *object = table->object;
    g_autofree char *columns = list_columns(object, LIST_DEFINITIONS);
    database_run(table->db, "CREATE TABLE IF NOT EXISTS \"%w\" (%s%s, UNIQUE (Id))", object->name, columns,
                 object->is_deleted ? "" : ", IsDeleted INT_checkbox DEFAULT 0");
    table->exists = true;
    records->schema_changed = true;
    if (records->org->restored)
        restore_serial(records, table);
}

struct table *table_known(const struct records *records, const struct object *object)
{
    struct table *table = object->slot < records->tables->len ? records->tables->pdata[object->slot] : NULL;
    return table && table->object ? table : NULL;
}

struct table *table_of(struct records *records, const struct object *object)
{
    if (object->slot >= records->tables->len)
        g_ptr_array_set_size(records->tables, (gint)object->slot + 1);
    struct table *table = records->tables->pdata[object->slot];
    if (!table) {
        table = records->tables->pdata[object->slot] = g_new0(struct table, 1);
        table->db = records->org->db;
        table->next_purge_ms = records->org->restored ? 0 : INT64_MAX;
    }
    if (!table->object)
        table_bind_object(table, object);
    if (!table->exists)
        create(records, table);
    /* Only outside a write, which may be holding what would go and may yet be rolled back. */
    if (table->next_purge_ms != INT64_MAX && !records->marks->len &&
        table->next_purge_ms <= loop_calendar_ms(records->org->loop))
        bin_purge(records, table);
    return table;
}

void records_need_table(struct records *records, const struct object *object)
{
    table_of(records, object);
}

void records_need_index(struct records *records, const struct object *object, const struct field *field)
{
    struct table *table = table_of(records, object);
    if (table->object != object || field == object->id || !field_is_stored(field) ||
        table->indexed[field->index])
        return;
    database_run(table->db, "CREATE INDEX IF NOT EXISTS \"%w.%w\" ON \"%w\" (\"%w\")", object->name,
                 field->name, object->name, field->name);
    table->indexed[field->index] = true;
    records->schema_changed = true;
}

/* Binds the fields from `first` on and returns the next parameter. Empty ones are null already. */
static int bind_fields(sqlite3_stmt *statement, const struct record *record, size_t first)
{
    int parameter = 1;
    for (size_t i = first; i < record->object->field_count; i++) {
        if (!value_is_empty(&record->values[i]))
            value_bind(statement, parameter++, &record->values[i]);
        else
            parameter += field_is_stored(record->object->fields[i]);
    }
    return parameter;
}

static void note_written(struct table *table, const struct record *record)
{
    g_strlcpy(table->known_live, record_is_deleted(record) ? "" : record_id(record),
              sizeof table->known_live);
}

void table_insert(struct table *table, const struct record *record)
{
    if (!table->insert) {
        g_autofree char *names = list_columns(table->object, LIST_NAMES);
        g_autofree char *parameters = list_columns(table->object, LIST_PARAMETERS);
        table->insert = database_prepare(table->db, "INSERT OR FAIL INTO \"%w\" (%s) VALUES (%s)",
                                         table->object->name, names, parameters);
    }
    bind_fields(table->insert, record, 0);
    database_step(table->insert);
    sqlite3_clear_bindings(table->insert);
    note_written(table, record);
}

void table_update(struct table *table, const struct record *record)
{
    if (!table->update) {
        g_autofree char *assignments = list_columns(table->object, LIST_ASSIGNMENTS);
        table->update = database_prepare(table->db, "UPDATE OR FAIL \"%w\" SET %s WHERE Id = ?",
                                         table->object->name, assignments);
    }
    value_bind(table->update, bind_fields(table->update, record, 1), &record->values[0]);
    database_step(table->update);
    sqlite3_clear_bindings(table->update);
    note_written(table, record);
}

enum row_state table_state(struct table *table, const char *id)
{
    if (g_str_equal(id, table->known_live))
        return ROW_LIVE;
    if (!table->state)
        table->state =
            database_prepare(table->db, "SELECT IsDeleted FROM \"%w\" WHERE Id = ?", table->object->name);
    value_bind(table->state, 1, &TEXT_VALUE(id));
    if (!database_step(table->state))
        return ROW_MISSING;
    bool deleted = sqlite3_column_int(table->state, 0);
    sqlite3_reset(table->state);
    if (!deleted)
        g_strlcpy(table->known_live, id, sizeof table->known_live);
    return deleted ? ROW_DELETED : ROW_LIVE;
}

static struct record *read_row(sqlite3_stmt *statement, const struct object *object)
{
    struct record *row = record_new(object);
    int column = 0;
    for (size_t i = 0; i < object->field_count; i++) {
        struct value *value = &row->values[i];
        *value = field_is_stored(object->fields[i]) ? value_of_column(statement, column++) : NULL_VALUE;
        if (value->kind == VALUE_TEXT)
            value->text = g_strdup(value->text);
    }
    return row;
}

static sqlite3_stmt *prepare_select(const struct table *table, const struct field *field)
{
    g_autofree char *names = list_columns(table->object, LIST_NAMES);
    if (!field)
        return database_prepare(table->db, "SELECT %s FROM \"%w\" ORDER BY rowid", names,
                                table->object->name);
    return database_prepare(table->db, "SELECT %s FROM \"%w\" WHERE \"%w\" IS ? ORDER BY rowid", names,
                            table->object->name, field->name);
}

/* Making a table, statement or index costs as much as a hundred writes, and most orgs stay tiny. */
static uint64_t most_rows(const struct records *records, const struct object *object)
{
    const struct table *table = table_known(records, object);
    if (!table)
        return 0;
    return records->org->restored ? UINT64_MAX : table->last_serial;
}

static sqlite3_stmt *select_by(struct records *records, const struct object *object,
                               const struct field *field, const struct value *value)
{
    struct table *table = table_of(records, object);
    g_assert(table->object == object);
    if (most_rows(records, object) > ROWS_WORTH_AN_INDEX)
        records_need_index(records, object, field);
    if (!table->find[field->index])
        table->find[field->index] = prepare_select(table, field);
    value_bind(table->find[field->index], 1, value);
    return table->find[field->index];
}

GPtrArray *table_find(struct records *records, const struct object *object, const struct field *field,
                      const struct value *value, enum row_state state, guint most)
{
    GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
    if (!most_rows(records, object))
        return found;
    g_autoptr(sqlite3_stmt) everything = field ? NULL : prepare_select(table_of(records, object), NULL);
    sqlite3_stmt *rows = field ? select_by(records, object, field, value) : everything;
    while (found->len < most && database_step(rows)) {
        struct record *row = read_row(rows, object);
        if (record_is_deleted(row) == (state == ROW_DELETED))
            g_ptr_array_add(found, row);
        else
            record_free(row);
    }
    sqlite3_reset(rows);
    return found;
}

struct record *table_load(struct records *records, const char *id, GError **error)
{
    char whole[RECORD_ID_SIZE];
    if (!record_id_parse(whole, id)) {
        sf_fail(error, SF_MALFORMED_ID, "malformed id %s", id);
        return NULL;
    }
    const struct object *object = meta_object_of_id(records->org->meta, whole);
    sqlite3_stmt *row = object && most_rows(records, object)
                            ? select_by(records, object, object->id, &TEXT_VALUE(whole))
                            : NULL;
    if (!row || !database_step(row)) {
        sf_refuse(error, SF_INVALID_CROSS_REFERENCE_KEY);
        return NULL;
    }
    struct record *found = read_row(row, object);
    sqlite3_reset(row);
    return found;
}
