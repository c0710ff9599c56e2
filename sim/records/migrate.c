/* Keeps tables in step with objects: after a `define`, and when a data folder meets a changed org file.
 *
 * As in Salesforce, a `define` that removes a field or changes its type loses the values that no longer have
 * a place; each such loss is journalled. Opening a data folder never loses one. */
#include "base/node.h"
#include "sim/records/store.h"
#include "sim/warning.h"

#define OLD_COLUMN "_old"

bool migrate_value(struct record *record, const struct field *field, enum field_type from,
                   const struct value *value)
{
    bool fits = true;
    if (from == field->type || value_is_empty(value)) {
        record_set(record, field, *value);
    } else {
        g_autoptr(GString) text = g_string_new(NULL);
        value_write_text(text, from, value);
        if (value->kind == VALUE_NUMBER && g_str_has_suffix(text->str, ".0"))
            g_string_truncate(text, text->len - strlen(".0"));
        fits = record_parse(record, field, text->str, NULL) &&
               validate_value(field, &record->values[field->index], NULL);
    }
    if (!fits || value_is_empty(value))
        record_set(record, field, field->type == FIELD_CHECKBOX ? INTEGER_VALUE(0) : NULL_VALUE);
    return fits;
}

/* A declared type is AFFINITY_type, perhaps with a suffix. */
static enum field_type type_declared(const char *declared)
{
    g_auto(GStrv) parts = g_strsplit(declared, "_", -1);
    for (enum field_type type = FIELD_ID; parts[0] && type < FIELD_TYPE_COUNT; type++)
        if (g_strcmp0(parts[1], field_types[type].name) == 0)
            return type;
    return FIELD_TEXT;
}

/* Returns how many values did not fit. */
static int64_t convert_column(const struct table *table, const struct field *field, enum field_type from)
{
    const char *name = table->object->name;
    g_autoptr(sqlite3_stmt) rows = database_prepare(
        table->db, "SELECT rowid, " OLD_COLUMN " FROM \"%w\" WHERE " OLD_COLUMN " NOT NULL", name);
    g_autoptr(sqlite3_stmt) set =
        database_prepare(table->db, "UPDATE \"%w\" SET \"%w\" = ? WHERE rowid = ?", name, field->name);
    g_autoptr(Record) scratch = record_new(table->object);
    int64_t lost = 0;
    while (database_step(rows)) {
        struct value old = value_of_column(rows, 1);
        lost += !migrate_value(scratch, field, from, &old);
        value_bind(set, 1, &scratch->values[field->index]);
        sqlite3_bind_int64(set, 2, sqlite3_column_int64(rows, 0));
        database_step(set);
    }
    return lost;
}

static void drop_index(const struct table *table, const char *column)
{
    database_run(table->db, "DROP INDEX IF EXISTS \"%w.%w\"", table->object->name, column);
}

/* `declared` is the type of the column that is there now, or NULL. */
static int64_t fit_column(const struct table *table, const struct field *field, const char *declared)
{
    const char *name = table->object->name;
    g_autoptr(GString) type = g_string_new(NULL);
    table_write_column_type(type, field);
    if (declared && strlen(declared) == strcspn(type->str, " ") && g_str_has_prefix(type->str, declared))
        return 0;
    if (declared) {
        drop_index(table, field->name);
        database_run(table->db, "ALTER TABLE \"%w\" RENAME \"%w\" TO " OLD_COLUMN, name, field->name);
    }
    database_run(table->db, "ALTER TABLE \"%w\" ADD \"%w\" %s", name, field->name, type->str);
    if (!declared)
        return 0;
    int64_t lost = convert_column(table, field, type_declared(declared));
    database_run(table->db, "ALTER TABLE \"%w\" DROP " OLD_COLUMN, name);
    return lost;
}

/* Each column's name followed by its declared type. */
static GPtrArray *read_columns(const struct table *table)
{
    GPtrArray *columns = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(sqlite3_stmt) rows =
        database_prepare(table->db, "SELECT name, type FROM pragma_table_info(%Q)", table->object->name);
    while (database_step(rows)) {
        g_ptr_array_add(columns, g_strdup(sqlite_text(rows, 0)));
        g_ptr_array_add(columns, g_strdup(sqlite_text(rows, 1)));
    }
    return columns;
}

/* `was` is the object that a `define` has replaced, or NULL for a table from an earlier process. */
static bool migrate_table(struct records *records, const struct table *table, const struct object *was,
                          GError **error)
{
    const struct object *object = table->object;
    g_autoptr(GPtrArray) columns = read_columns(table);
    g_autofree const char **declared = g_new0(const char *, object->field_count);
    for (guint i = 0; i < columns->len; i += 2) {
        const char *column = columns->pdata[i];
        const struct field *field = object_field(object, column);
        if (field) {
            declared[field->index] = columns->pdata[i + 1];
        } else if (was && object_field(was, column)) {
            drop_index(table, column);
            database_run(table->db, "ALTER TABLE \"%w\" DROP \"%w\"", object->name, column);
        }
    }
    for (size_t i = 0; i < object->field_count; i++) {
        const struct field *field = object->fields[i];
        long long lost = field_is_stored(field) ? fit_column(table, field, declared[i]) : 0;
        if (field->formula || field->roll_up)
            continue;
        if (lost && !was)
            return fail(
                error, FAIL_INPUT,
                "%s.%s is now of type %s, which %lld of its values in the data folder do not fit; change the "
                "type back, or use another folder",
                object->name, field->name, field_types[field->type].name, lost);
        if (lost)
            g_array_append_vals(records->losses,
                                &(struct value_loss){.object = object, .field = field, .count = lost}, 1);
    }
    return true;
}

static void follow_object(struct records *records, struct table *table)
{
    const struct object *was = table->object;
    const char *name = was->name;
    const struct object *object = meta_object(records->meta, name);
    if (object == was)
        return;
    table_bind_object(table, object);
    records->schema_changed = true;
    if (object && table_is_stored(records, name)) {
        migrate_table(records, table, was, NULL);
    } else {
        database_run(table->db, "DROP TABLE IF EXISTS \"%w\"", name);
        table->exists = false;
    }
}

/* Tables from an earlier process. */
static bool adopt_tables(struct records *records, GError **error)
{
    const struct meta *meta = records->meta;
    for (size_t i = 0; i < meta_count(meta); i++) {
        const struct object *object = meta_at(meta, i);
        if (!table_known(records, object) && object->id && table_is_stored(records, object->name) &&
            !migrate_table(records, table_of(records, object), NULL, error))
            return false;
    }
    return true;
}

const GArray *records_losses(const struct records *records)
{
    return records->losses;
}

static bool becomes_unique(const struct field *was, const struct field *field)
{
    const unsigned rules = FIELD_UNIQUE | FIELD_CASE_SENSITIVE;
    return was && was->type == field->type && field_is_stored(field) && field->flags & FIELD_UNIQUE &&
           (was->flags & rules) != (field->flags & rules);
}

/* As in Salesforce, a field cannot be made unique while records share a value. */
static bool check_new_uniqueness(const struct records *records, const struct table *table, GError **error)
{
    const struct object *object = meta_object(records->meta, table->object->name);
    if (records->env.is_rehearsal || !object || object == table->object ||
        !table_is_stored(records, object->name))
        return true;
    for (size_t i = 0; i < object->field_count; i++) {
        const struct field *field = object->fields[i];
        if (!becomes_unique(object_field(table->object, field->name), field))
            continue;
        g_autoptr(sqlite3_stmt) shared =
            database_prepare(table->db,
                             "SELECT min(Id), max(Id) FROM \"%w\" WHERE \"%w\" NOT NULL %s GROUP BY \"%w\" "
                             "COLLATE %s HAVING count(*) > 1",
                             object->name, field->name, object->is_deleted ? "AND NOT IsDeleted" : "",
                             field->name, field->flags & FIELD_CASE_SENSITIVE ? "BINARY" : RECORDS_COLLATION);
        if (database_step(shared))
            return fail(error, FAIL_INPUT, "%s.%s cannot become unique while %s and %s have the same value",
                        object->name, field->name, sqlite_text(shared, 0), sqlite_text(shared, 1));
    }
    return true;
}

static bool check_defaults(const struct records *records, const struct node *section, GError **error)
{
    node_foreach (section, entry) {
        const struct object *object = meta_find(records->meta, entry->key->text);
        g_autoptr(Record) sample = object ? record_new(object) : NULL;
        node_foreach (node_get(entry->value, "fields"), field) {
            const struct node *given = node_get(field->value, "default");
            if (!node_is(given, NODE_NULL) &&
                !record_parse_node(sample, object_field(object, field->key->text), given, error))
                return false;
        }
    }
    return true;
}

bool migrate_prepare(void *self, const struct node *definition, GError **error)
{
    struct records *records = self;
    g_array_set_size(records->losses, 0);
    if (!automation_prepare(records, definition, error) ||
        !check_defaults(records, node_get(definition, "objects"), error) ||
        !check_defaults(records, node_get(definition, "events"), error))
        return false;
    for (guint i = 0; i < records->tables->len; i++) {
        struct table *table = records->tables->pdata[i];
        if (!table || !table->object)
            continue;
        if (table->waiting.rows->len && meta_object(records->meta, table->object->name) != table->object)
            table_of(records, table->object);
        if (!check_new_uniqueness(records, table, error))
            return false;
        follow_object(records, table);
    }
    if (records->env.db->restored && !adopt_tables(records, error))
        return false;
    roll_up_refresh_all(records);
    return true;
}

void migrate_commit(void *self, const struct node *definition)
{
    struct records *records = self;
    late_follow_objects(records);
    for (guint i = 0; i < records->losses->len; i++) {
        const struct value_loss *loss = &g_array_index(records->losses, struct value_loss, i);
        warn_user(records->env.journal, NULL, "%s.%s became %s and lost %lld of its values",
                  loss->object->name, loss->field->name, field_types[loss->field->type].name,
                  (long long)loss->count);
    }
}

/* The metadata has gone back already, and the rollback will see to the rows and columns. */
void migrate_abandon(void *self)
{
    struct records *records = self;
    automation_forget(records);
    node_unref(records->labels);
    records->labels = g_steal_pointer(&records->earlier_labels);
    for (guint i = 0; i < records->tables->len; i++)
        if (records->tables->pdata[i])
            table_bind_object(records->tables->pdata[i], NULL);
    for (size_t i = 0; i < meta_count(records->meta); i++) {
        const struct object *object = meta_at(records->meta, i);
        if (object->slot < records->tables->len && records->tables->pdata[object->slot])
            table_bind_object(records->tables->pdata[object->slot], object);
    }
}
