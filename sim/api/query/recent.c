#include "sim/api/query/recent.h"

#include "base/jw.h"
#include "sim/auth/auth.h"

enum { MAX_RECORDS = 200 };

struct recent {
    GHashTable *by_user; /* of arrays of IDs, newest first */
};

struct recent *recent_new(void)
{
    struct recent *recent = g_new(struct recent, 1);
    recent->by_user = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    return recent;
}

void recent_free(struct recent *recent)
{
    g_hash_table_unref(recent->by_user);
    g_free(recent);
}

bool recent_note_viewed(struct recent *recent, const struct api_request *request,
                        const struct soql_plan *plan, GError **error)
{
    struct soql_cursor cursor;
    if (!query_open(request->org->query, plan, &cursor, error))
        return false;
    GPtrArray *ids = g_ptr_array_new_with_free_func(g_free);
    while (plan->record.object && ids->len < MAX_RECORDS && soql_cursor_next(&cursor))
        g_ptr_array_add(ids, g_strdup(soql_cursor_id(&cursor, &plan->record)));
    const GPtrArray *earlier = g_hash_table_lookup(recent->by_user, request->user);
    for (guint i = 0; earlier && i < earlier->len && ids->len < MAX_RECORDS; i++)
        if (!g_ptr_array_find_with_equal_func(ids, earlier->pdata[i], g_str_equal, NULL))
            g_ptr_array_add(ids, g_strdup(earlier->pdata[i]));
    g_hash_table_insert(recent->by_user, (void *)request->user, ids);
    return soql_cursor_close(&cursor, true, error);
}

static void write_record(GString *out, const struct api_request *request, const struct record *record)
{
    const struct object *object = record->object;
    g_autofree char *url = g_strdup_printf("/services/data/v%d.0/sobjects/%s/%s", request->version,
                                           object->name, record_id(record));
    jw_object(out);
    jw_put_object(out, "attributes");
    jw_put_string(out, "type", object->name);
    jw_put_string(out, "url", url);
    jw_object_end(out);
    jw_put_string(out, "Id", record_id(record));
    if (object->name_field) {
        jw_key(out, object->name_field->name);
        record_write_field(out, record, object->name_field);
    }
    jw_object_end(out);
}

void recent_write(const struct recent *recent, const struct api_request *request, const struct object *object,
                  size_t most, GString *out)
{
    const GPtrArray *ids = g_hash_table_lookup(recent->by_user, request->user);
    jw_array(out);
    for (guint i = 0; ids && i < ids->len && most > 0; i++) {
        g_autoptr(Record) record = records_get(request->org->records, ids->pdata[i]);
        bool is_asked_for = record && (!object || record->object == object);
        if (!is_asked_for || !auth_can(request->user, record->object->name, AUTH_READ))
            continue;
        write_record(out, request, record);
        most--;
    }
    jw_array_end(out);
}
