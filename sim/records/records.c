/* The store as a whole, and reading from it. */
#include "sim/load/load.h"
#include "sim/records/store.h"

static int collate(void *data, int a_length, const void *a, int b_length, const void *b)
{
    return text_compare(a, (size_t)a_length, b, (size_t)b_length);
}

struct records *records_new(struct org *org)
{
    struct records *records = g_new0(struct records, 1);
    records->org = org;
    records->tables = g_ptr_array_new_with_free_func(table_free);
    records->converted = g_ptr_array_new();
    records->listeners = g_array_new(false, false, sizeof(struct listener));
    records->guards = g_array_new(false, false, sizeof(struct guard));
    records->marks = g_array_new(false, false, sizeof(guint));
    records->writes = transaction_new_log();
    records->late = g_ptr_array_new_with_free_func(late_free);
    records->locks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    record_id_make(records->first_user, "005", 1);
    sqlite3_create_collation(org->db, RECORDS_COLLATION, SQLITE_UTF8, NULL, collate);
    database_run(org->db,
                 "PRAGMA temp_store = MEMORY"); /* or sorting for an index needs a folder to write in */
    records->begin = database_prepare(org->db, "SAVEPOINT records");
    records->release = database_prepare(org->db, "RELEASE records");
    records->undo = database_prepare(org->db, "ROLLBACK TO records");
    return records;
}

void records_free(struct records *records)
{
    if (!records)
        return;
    sqlite3_finalize(records->remember);
    sqlite3_finalize(records->begin);
    sqlite3_finalize(records->release);
    sqlite3_finalize(records->undo);
    g_clear_pointer(&records->loaded, g_hash_table_unref);
    g_hash_table_unref(records->locks);
    g_ptr_array_unref(records->late);
    g_array_unref(records->writes);
    g_array_unref(records->marks);
    g_array_unref(records->guards);
    g_array_unref(records->listeners);
    g_ptr_array_unref(records->converted);
    g_ptr_array_unref(records->tables);
    g_free(records);
}

void records_listen(struct records *records, records_listener *listener, void *data)
{
    g_array_append_vals(records->listeners, &(struct listener){listener, data}, 1);
}

void records_on_end(struct records *records, void (*callback)(void *data), void *data)
{
    records->on_end = callback;
    records->on_end_data = data;
}

void records_set_guard(struct records *records, const char *object, records_guard *guard, void *data)
{
    g_array_append_vals(records->guards, &(struct guard){object, guard, data}, 1);
}

bool records_load(struct records *records, const struct node *definition, GError **error)
{
    bool there_already = !records->loaded && records->org->restored;
    if (!records->loaded)
        records->loaded = g_hash_table_new_full(NULL, NULL, (GDestroyNotify)node_unref, NULL);

    /* A definition shares the lists that a `define` left alone with the one before it. */
    g_autoptr(Node) lists = node_new(NODE_MAP, NULL);
    node_foreach (node_get(definition, "records"), entry)
        if (!g_hash_table_contains(records->loaded, entry->value))
            node_add(lists, node_ref(entry->key), node_ref(entry->value));
    const struct node *files = node_get(definition, "recordFiles");
    if (g_hash_table_contains(records->loaded, files))
        files = NULL;

    if (!there_already && (lists->count || files) && !load_records(records->org, lists, files, error))
        return false;
    node_foreach (lists, entry)
        g_hash_table_add(records->loaded, node_ref(entry->value));
    if (files)
        g_hash_table_add(records->loaded, node_ref(files));
    return true;
}

struct record *records_get(struct records *records, const char *id)
{
    g_autoptr(Record) found = table_load(records, id, NULL);
    return found && !record_is_deleted(found) ? g_steal_pointer(&found) : NULL;
}

bool records_exists(struct records *records, const char *id)
{
    char whole[RECORD_ID_SIZE];
    const struct object *object =
        record_id_parse(whole, id) ? meta_object_of_id(records->org->meta, whole) : NULL;
    return object && table_state(table_of(records, object), whole) == ROW_LIVE;
}

GPtrArray *records_find(struct records *records, const struct object *object, const struct field *field,
                        struct value value)
{
    return table_find(records, object, field, &value, ROW_LIVE, G_MAXUINT);
}

int64_t records_count(struct records *records, const struct object *object)
{
    if (!table_known(records, object))
        return 0;
    g_autoptr(sqlite3_stmt) count = database_prepare(
        table_of(records, object)->db, "SELECT count(*) FROM \"%w\" WHERE NOT IsDeleted", object->name);
    database_step(count);
    return sqlite3_column_int64(count, 0);
}
