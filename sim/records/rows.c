/* Records as rows. A statement's parameters or columns are those of `struct column` that it needs, in the
 * order of the fields, and then the rowid. */
#include "sim/records/store.h"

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

static void drop_selects(struct selects *selects)
{
    g_clear_pointer(&selects->in_any_row, sqlite3_finalize);
    g_clear_pointer(&selects->in_one_row, sqlite3_finalize);
}

void table_drop_statements(struct table *table)
{
    for (size_t i = 0; i < table->object->field_count; i++)
        drop_selects(&table->columns[i].find);
    drop_selects(&table->state);
    g_clear_pointer(&table->insert, sqlite3_finalize);
    g_clear_pointer(&table->update, sqlite3_finalize);
}

enum listing { LIST_NAMES, LIST_PARAMETERS, LIST_ASSIGNMENTS };

static char *list_columns(const struct table *table, enum listing listing)
{
    GString *sql = g_string_sized_new(1000);
    for (size_t i = 0; i < table->object->field_count; i++) {
        if (!(listing == LIST_ASSIGNMENTS ? table->columns[i].updated : table->columns[i].filled))
            continue;
        if (sql->len)
            g_string_append_c(sql, ',');
        if (listing != LIST_PARAMETERS)
            g_string_append_c(g_string_append(g_string_append_c(sql, '"'), table->object->fields[i]->name),
                              '"');
        if (listing != LIST_NAMES)
            g_string_append(sql, listing == LIST_ASSIGNMENTS ? "=?" : "?");
    }
    return g_string_free(sql, false);
}

static void note_row(struct table *table, const struct value *values, int64_t rowid)
{
    const struct field *is_deleted = table->object->is_deleted;
    memcpy(table->known.id, values[0].text, RECORD_ID_SIZE);
    table->known.rowid = rowid;
    table->known.deleted = is_deleted && values[is_deleted->index].integer;
}

void table_fill_column(struct table *table, size_t index)
{
    table->columns[index].filled = true;
    table_drop_statements(table);
}

static void note_filled(struct table *table, const struct record *record)
{
    const struct column *columns = table->columns;
    for (size_t i = 0, count = table->object->field_count; i < count; i++)
        if (!columns[i].filled && !is_column_default(table->object->fields[i], &record->values[i]))
            table_fill_column(table, i);
}

void table_store_record(struct table *table, const struct record *record)
{
    note_filled(table, record);
    table_store_row(table, record->values);
}

void table_insert(struct table *table, const struct record *record)
{
    if (table->db->folder) {
        table_store_record(table, record);
        return;
    }
    waiting_add(table, record);
    note_row(table, record->values, 0);
    keys_note(table, record->values, 0);
}

void table_store_row(struct table *table, const struct value *values)
{
    if (!table->insert) {
        g_autofree char *names = list_columns(table, LIST_NAMES);
        g_autofree char *parameters = list_columns(table, LIST_PARAMETERS);
        table->insert = database_prepare(table->db, "INSERT OR FAIL INTO \"%w\" (%s) VALUES (%s)",
                                         table->object->name, names, parameters);
    }
    int parameter = 1;
    const struct column *columns = table->columns;
    for (size_t i = 0, count = table->object->field_count; i < count; i++)
        if (columns[i].filled)
            value_bind(table->insert, parameter++, &values[i]);
    database_step(table->insert);
    note_row(table, values, sqlite3_last_insert_rowid(table->db->sql));
    keys_note(table, values, table->known.rowid);
}

/* The modstamp always counts as changed, so that there is something to set. */
static void note_updated(struct table *table, const struct record *record, const struct record *stored)
{
    for (size_t i = 1, count = table->object->field_count; i < count; i++) {
        struct column *column = &table->columns[i];
        if (!column->filled || column->updated)
            continue;
        bool is_unchanged = stored && value_equal(&record->values[i], &stored->values[i]);
        if (is_unchanged && i != table->object->modstamp->index)
            continue;
        column->updated = true;
        g_clear_pointer(&table->update, sqlite3_finalize);
    }
}

void table_update(struct table *table, const struct record *record, const struct record *stored)
{
    if (table_state(table_of(table->records, table->object), record_id(record)) == ROW_MISSING)
        return;
    note_filled(table, record);
    note_updated(table, record, stored);
    if (!table->update) {
        g_autofree char *assignments = list_columns(table, LIST_ASSIGNMENTS);
        table->update = database_prepare(table->db, "UPDATE OR FAIL \"%w\" SET %s WHERE rowid = ?",
                                         table->object->name, assignments);
    }
    int parameter = 1;
    for (size_t i = 1, count = table->object->field_count; i < count; i++)
        if (table->columns[i].updated)
            value_bind(table->update, parameter++, &record->values[i]);
    sqlite3_bind_int64(table->update, parameter, table->known.rowid);
    database_step(table->update);
    table->known.deleted = record_is_deleted(record);
    keys_note(table, record->values, table->known.rowid);
}

/* `names` are the columns before the rowid; NULL stands for all that are filled. */
static sqlite3_stmt *prepare_select(const struct table *table, const char *names, const struct field *field,
                                    bool in_one_row)
{
    g_autofree char *filled = names ? NULL : list_columns(table, LIST_NAMES);
    if (!field)
        return database_prepare(table->db, "SELECT %s, rowid FROM \"%w\" ORDER BY rowid", filled,
                                table->object->name);
    return database_prepare(table->db, "SELECT %s, rowid FROM \"%w\" WHERE \"%w\" IS ? %s",
                            names ? names : filled, table->object->name, field->name,
                            in_one_row ? "AND rowid = ?" : "ORDER BY rowid");
}

/* Returns NULL if it is known that no row has the value. */
static sqlite3_stmt *select_by(struct table *table, struct selects *selects, const char *names,
                               const struct field *field, const struct value *value)
{
    int64_t rowid = keys_find(table, field, value);
    if (rowid == KEY_IN_NO_ROW)
        return NULL;
    bool in_one_row = rowid != KEY_IN_ANY_ROW;
    if (!in_one_row)
        records_need_index(table->records, table->object, field);
    sqlite3_stmt **select = in_one_row ? &selects->in_one_row : &selects->in_any_row;
    if (!*select)
        *select = prepare_select(table, names, field, in_one_row);
    value_bind(*select, 1, value);
    if (in_one_row)
        sqlite3_bind_int64(*select, 2, rowid);
    return *select;
}

enum row_state table_state(struct table *table, const char *id)
{
    struct known_row *known = &table->known;
    if (strcmp(id, known->id) != 0) {
        sqlite3_stmt *row =
            table_most_rows(table->records, table->object)
                ? select_by(table, &table->state, "IsDeleted", table->object->id, &TEXT_VALUE(id))
                : NULL;
        if (!row || !database_step(row))
            return ROW_MISSING;
        g_strlcpy(known->id, id, sizeof known->id);
        known->deleted = sqlite3_column_int(row, 0);
        known->rowid = sqlite3_column_int64(row, 1);
        sqlite3_reset(row);
    }
    return known->deleted ? ROW_DELETED : ROW_LIVE;
}

static struct record *read_row(struct table *table, sqlite3_stmt *statement)
{
    const struct object *object = table->object;
    struct record *row = record_new(object);
    int column = 0;
    for (size_t i = 0, count = object->field_count; i < count; i++) {
        if (table->columns[i].filled)
            record_set(row, object->fields[i], value_of_column(statement, column++));
        else
            row->values[i] = column_default(object->fields[i]);
    }
    note_row(table, row->values, sqlite3_column_int64(statement, column));
    return row;
}

static sqlite3_stmt *select_records(struct records *records, const struct object *object,
                                    const struct field *field, const struct value *value)
{
    struct table *table = table_known(records, object);
    g_assert(table->object == object);
    return select_by(table, &table->columns[field->index].find, NULL, field, value);
}

/* Every start looks through a few PushTopics and SKYVVA interfaces, which is no reason to make their tables.
 */
static bool is_easier_without_table(const struct table *table, const struct field *field,
                                    const struct value *value)
{
    enum { FEW_ROWS = 8 };
    return !table->exists && table->waiting.rows->len <= FEW_ROWS &&
           (!field || (value->kind == VALUE_TEXT && field_kind(field) == VALUE_TEXT)) &&
           !table_is_stored(table->records, table->object->name);
}

static bool holds_text(const struct record *row, const struct field *field, const char *text)
{
    const struct value *held = &row->values[field->index];
    return held->kind == VALUE_TEXT &&
           (table_ignores_case(field) ? text_compare(held->text, strlen(held->text), text, strlen(text)) == 0
                                      : g_str_equal(held->text, text));
}

static void find_waiting(const struct table *table, const struct field *field, const struct value *value,
                         GPtrArray *found, guint most)
{
    for (guint i = 0; i < table->waiting.rows->len && found->len < most; i++) {
        g_autoptr(Record) row = waiting_record(table, i);
        if (!field || holds_text(row, field, value->text))
            g_ptr_array_add(found, g_steal_pointer(&row));
    }
}

GPtrArray *table_find(struct records *records, const struct object *object, const struct field *field,
                      const struct value *value, enum row_state state, guint most)
{
    GPtrArray *found = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
    if (!table_most_rows(records, object))
        return found;
    bool is_in_no_row = field && !table_known(records, object)->columns[field->index].filled &&
                        !is_column_default(field, value);
    if (is_in_no_row)
        return found;
    const struct table *table = table_known(records, object);
    if (state == ROW_LIVE && is_easier_without_table(table, field, value)) {
        find_waiting(table, field, value, found, most);
        return found;
    }
    g_autoptr(sqlite3_stmt) everything =
        field ? NULL : prepare_select(table_of(records, object), NULL, NULL, false);
    sqlite3_stmt *rows = field ? select_records(records, object, field, value) : everything;
    while (rows && found->len < most && database_step(rows)) {
        struct record *row = read_row(table_known(records, object), rows);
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
    const struct object *object = meta_object_of_id(records->meta, whole);
    sqlite3_stmt *row = object && table_most_rows(records, object)
                            ? select_records(records, object, object->id, &TEXT_VALUE(whole))
                            : NULL;
    if (!row || !database_step(row)) {
        sf_refuse(error, SF_INVALID_CROSS_REFERENCE_KEY);
        return NULL;
    }
    struct record *found = read_row(table_known(records, object), row);
    sqlite3_reset(row);
    return found;
}
