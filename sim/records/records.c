/* The store as a whole, and reading from it. */
#include "base/node.h"
#include "sim/records/store.h"

static int collate(void *data, int a_length, const void *a, int b_length, const void *b)
{
    return text_compare(a, (size_t)a_length, b, (size_t)b_length);
}

struct records *records_new(const struct part_env *env, const struct meta *meta)
{
    struct records *records = g_new0(struct records, 1);
    records->env = *env;
    records->meta = meta;
    records->packed_row = g_string_new(NULL);
    records->tables = g_ptr_array_new_with_free_func(table_free);
    records->automations = automation_table_new();
    records->formula_text = g_string_new(NULL);
    records->warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    compute_add_sql_functions(records);
    records->losses = g_array_new(false, false, sizeof(struct value_loss));
    records->listeners = g_array_new(false, false, sizeof(struct commit_listener));
    records->guards = g_array_new(false, false, sizeof(struct save_guard));
    records->savepoints = g_array_new(false, false, sizeof(struct savepoint));
    records->writes = transaction_new_log();
    records->late = g_ptr_array_new_with_free_func(late_free);
    records->locks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    record_id_make(records->first_user, "005", 1);
    sqlite3_create_collation(env->db->sql, RECORDS_COLLATION, SQLITE_UTF8, NULL, collate);
    records->begin = database_prepare(env->db, "SAVEPOINT records");
    records->release = database_prepare(env->db, "RELEASE records");
    records->undo = database_prepare(env->db, "ROLLBACK TO records");
    return records;
}

static void records_free(void *self)
{
    struct records *records = self;
    sqlite3_finalize(records->remember);
    sqlite3_finalize(records->begin);
    sqlite3_finalize(records->release);
    sqlite3_finalize(records->undo);
    g_hash_table_unref(records->locks);
    g_ptr_array_unref(records->late);
    g_array_unref(records->writes);
    g_array_unref(records->savepoints);
    g_array_unref(records->guards);
    g_array_unref(records->listeners);
    g_hash_table_unref(records->automations);
    g_string_free(records->formula_text, true);
    g_string_free(records->packed_row, true);
    g_hash_table_unref(records->warned);
    node_unref(records->labels);
    node_unref(records->earlier_labels);
    g_array_unref(records->losses);
    g_ptr_array_unref(records->tables);
    g_free(records);
}

const struct part records_part = {
    .prepare = migrate_prepare, .commit = migrate_commit, .abandon = migrate_abandon, .free = records_free};

void records_listen(struct records *records, records_listener *listener, void *data)
{
    g_array_append_vals(records->listeners, &(struct commit_listener){listener, data}, 1);
}

void records_on_end(struct records *records, void (*callback)(void *data), void *data)
{
    records->on_end = callback;
    records->on_end_data = data;
}

void records_set_guard(struct records *records, const char *object, records_guard *guard, void *data)
{
    g_array_append_vals(records->guards, &(struct save_guard){object, guard, data}, 1);
}

struct record *records_get(struct records *records, const char *id)
{
    return records_get_as(records, id, "");
}

struct record *records_get_as(struct records *records, const char *id, const char *reader_id)
{
    g_autoptr(Record) found = table_load(records, id, NULL);
    if (!found || record_is_deleted(found))
        return NULL;
    records_compute(records, found, reader_id);
    return g_steal_pointer(&found);
}

bool records_exists(struct records *records, const char *id)
{
    char whole[RECORD_ID_SIZE];
    const struct object *object = record_id_parse(whole, id) ? meta_object_of_id(records->meta, whole) : NULL;
    return object && table_state(table_of(records, object), whole) == ROW_LIVE;
}

GPtrArray *records_find(struct records *records, const struct object *object, const struct field *field,
                        struct value value)
{
    return records_find_as(records, object, field, value, "");
}

GPtrArray *records_find_as(struct records *records, const struct object *object, const struct field *field,
                           struct value value, const char *reader_id)
{
    GPtrArray *found = table_find(records, object, field, &value, ROW_LIVE, G_MAXUINT);
    for (guint i = 0; i < found->len; i++)
        records_compute(records, found->pdata[i], reader_id);
    return found;
}

int64_t records_count(struct records *records, const struct object *object)
{
    if (!table_most_rows(records, object))
        return 0;
    g_autoptr(sqlite3_stmt) count = database_prepare(
        table_of(records, object)->db, "SELECT count(*) FROM \"%w\" WHERE NOT IsDeleted", object->name);
    database_step(count);
    return sqlite3_column_int64(count, 0);
}
