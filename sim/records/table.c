/* Tables and their indexes, each made when it is first needed. */
#include "base/instant.h"
#include "base/loop.h"
#include "sim/records/store.h"

/* Rows may come from an earlier process, or from an earlier version of the object. */
void table_bind_object(struct table *table, const struct object *object)
{
    bool has_rows = table->last_serial || table->records->env.db->restored;
    if (table->object)
        table_drop_statements(table);
    keys_clear(table);
    g_clear_pointer(&table->blank, record_free);
    g_free(table->columns);
    table->object = object;
    table->exists = table->exists && object;
    table->known.id[0] = '\0';
    table->columns = object ? g_new0(struct column, object->field_count) : NULL;
    table->has_auto_numbers = false;
    for (size_t i = 0; object && i < object->field_count; i++) {
        table->columns[i].filled = has_rows ? field_is_stored(object->fields[i]) : i == 0;
        table->has_auto_numbers |= object->fields[i]->auto_number != NULL;
    }
}

void table_free(void *table)
{
    if (!table)
        return;
    table_bind_object(table, NULL);
    g_ptr_array_unref(((struct table *)table)->waiting.rows);
    g_free(table);
}

bool table_ignores_case(const struct field *field)
{
    bool is_id = field->type == FIELD_ID || field->type == FIELD_LOOKUP;
    return field_kind(field) == VALUE_TEXT && !is_id && !(field->flags & FIELD_CASE_SENSITIVE);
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
    else if (table_ignores_case(field))
        g_string_append(sql, " COLLATE " RECORDS_COLLATION);
}

static void list_some_definitions(GString *sql, const struct table *table, bool filled)
{
    for (size_t i = 0; i < table->object->field_count; i++) {
        const struct field *field = table->object->fields[i];
        if (!field_is_stored(field) ||
            (table->columns[i].filled || field == table->object->is_deleted) != filled)
            continue;
        g_string_append(g_string_append(g_string_append(sql, sql->len ? ",\"" : "\""), field->name), "\" ");
        table_write_column_type(sql, field);
    }
}

/* To read a column, SQLite walks all that stand before it in the row. So those that are in use come first. */
static char *list_definitions(const struct table *table)
{
    GString *sql = g_string_sized_new(2048);
    list_some_definitions(sql, table, true);
    list_some_definitions(sql, table, false);
    return g_string_free(sql, false);
}

static void restore_serial(struct records *records, struct table *table)
{
    char last[RECORD_ID_SIZE];
    record_id_make(last, table->object->prefix, UINT64_C(1) << 52);
    recycle_bin_need_tables(records);
    g_autoptr(sqlite3_stmt) highest = database_prepare(
        table->db,
        "SELECT max(Id) FROM \"%w\" WHERE Id <= %Q UNION ALL SELECT id FROM _last_ids WHERE object = %Q",
        table->object->name, last, table->object->name);
    while (database_step(highest))
        if (sqlite_text(highest, 0))
            table->last_serial = MAX(table->last_serial, record_id_serial(sqlite_text(highest, 0)));
}

bool table_is_stored(const struct records *records, const char *name)
{
    return sqlite3_table_column_metadata(records->env.db->sql, NULL, name, NULL, NULL, NULL, NULL, NULL,
                                         NULL) == SQLITE_OK;
}

/* Seeds are no writes, so they join no transaction's log. They come and go with their table. */
static void sow(struct records *records, struct table *table)
{
    const struct object *object = table->object;
    const struct value now = INTEGER_VALUE(loop_calendar_ms(records->env.loop) / SECONDS(1) * SECONDS(1));
    for (const char *const *const *seed = object->seeds; *seed; seed++) {
        g_autoptr(Record) record = derive_blank(object);
        for (const char *const *pair = *seed; *pair; pair += 2)
            record_parse(record, object_field(object, pair[0]), pair[1], NULL);
        record_set(record, object->created_by, TEXT_VALUE(records->first_user));
        record_set(record, object->modified_by, TEXT_VALUE(records->first_user));
        record_set(record, object->created_date, now);
        record_set(record, object->modified_date, now);
        record_set(record, object->modstamp, now);
        derive_numbers(record, 1, now.integer);
        table_store_record(table, record);
    }
    table->last_serial = MAX(table->last_serial, 1);
}

static void create(struct records *records, struct table *table)
{
    const struct object *object = table->object;
    g_autofree char *columns = list_definitions(table);
    bool needs_seeds = object->seeds && !table_is_stored(records, object->name);
    database_run(table->db, "CREATE TABLE IF NOT EXISTS \"%w\" (%s%s)", object->name, columns,
                 object->is_deleted ? "" : ", IsDeleted INT_checkbox DEFAULT 0");
    table->exists = true;
    records->schema_changed = true;
    if (needs_seeds)
        sow(records, table);
    if (records->env.db->restored)
        restore_serial(records, table);
}

struct table *table_known(const struct records *records, const struct object *object)
{
    struct table *table = object->slot < records->tables->len ? records->tables->pdata[object->slot] : NULL;
    return table && table->object ? table : NULL;
}

struct table *table_named(struct records *records, const struct object *object)
{
    if (object->slot >= records->tables->len)
        g_ptr_array_set_size(records->tables, (gint)object->slot + 1);
    struct table *table = records->tables->pdata[object->slot];
    if (!table) {
        table = records->tables->pdata[object->slot] = g_new0(struct table, 1);
        table->records = records;
        table->db = records->env.db;
        table->waiting.rows = g_ptr_array_new_with_free_func(g_free);
        table->next_purge_ms = records->env.db->restored ? 0 : INT64_MAX;
    }
    if (!table->object)
        table_bind_object(table, object);
    return table;
}

struct table *table_of(struct records *records, const struct object *object)
{
    struct table *table = table_named(records, object);
    if (!table->exists)
        create(records, table);
    if (table->waiting.stored < table->waiting.rows->len)
        waiting_store(table);
    /* Only outside a write, which may be holding what would go and may yet be rolled back. */
    if (table->next_purge_ms != INT64_MAX && !records->savepoints->len &&
        table->next_purge_ms <= loop_calendar_ms(records->env.loop))
        recycle_bin_purge(records, table);
    return table;
}

void records_need_table(struct records *records, const struct object *object)
{
    if (object != meta_name_object())
        table_of(records, object);
}

uint64_t table_most_rows(struct records *records, const struct object *object)
{
    const struct table *table = object->seeds ? table_of(records, object) : table_known(records, object);
    if (!table)
        return 0;
    return records->env.db->restored ? UINT64_MAX : table->last_serial;
}

static void create_index(struct table *table, const struct field *field)
{
    const struct object *object = table->object;
    database_run(table->db, "CREATE %s INDEX IF NOT EXISTS \"%w.%w\" ON \"%w\" (\"%w\")",
                 field == object->id ? "UNIQUE" : "", object->name, field->name, object->name, field->name);
    table->columns[field->index].indexed = true;
    table->records->schema_changed = true;
}

void records_need_index(struct records *records, const struct object *object, const struct field *field)
{
    if (object == meta_name_object())
        return;
    struct table *table = table_of(records, object);
    bool is_column = table->object == object && field_is_stored(field) && !field->formula;
    if (is_column && !table->columns[field->index].indexed &&
        table_most_rows(records, object) > ROWS_WORTH_AN_INDEX)
        create_index(table, field);
}

/* Rows, indexes and key maps are made again at once, or each of a run of refused writes would make them only
 * to lose them. */
static void roll_back(struct table *table, uint64_t savepoint, bool schema_changed)
{
    bool lacks_rows = waiting_roll_back(table, savepoint);
    const struct object *object = table->object;
    if (!object)
        return;
    table->known.id[0] = '\0';
    table->exists = table->exists && !schema_changed;
    if (lacks_rows)
        table_of(table->records, object);
    for (size_t i = 0; schema_changed && i < object->field_count; i++)
        if (table->columns[i].indexed)
            create_index(table_of(table->records, object), object->fields[i]);
    keys_roll_back(table, savepoint);
}

void table_forget(struct records *records, uint64_t savepoint)
{
    bool schema_changed = records->schema_changed;
    if (schema_changed)
        records->has_recycle_bin_tables = false;
    for (guint i = 0; i < records->tables->len; i++)
        if (records->tables->pdata[i])
            roll_back(records->tables->pdata[i], savepoint, schema_changed);
}
