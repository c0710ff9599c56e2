#include "conformance/import/rows.h"

#include "sim/org.h"
#include "sim/records/records.h"
#include "wire/record_id.h"

void rows_flatten(struct draft *draft, const struct capture *capture)
{
    size_t i;
    json_t *row, *value;
    const char *name;
    void *next;
    const struct object *object = meta_object(draft->meta, capture->object);
    json_array_foreach (capture->values, i, row)
        json_object_foreach_safe (row, next, name, value) {
            const struct field *field = object ? object_field(object, name) : NULL;
            bool nested = field ? !field_is_stored(field) : object && object_relationship(object, name);
            if (!nested && !json_is_object(value) && !json_is_array(value))
                continue;
            json_object_set_new(draft->left_out, name, json_true());
            remarks_add(draft->remarks, capture->place, "Left out the nested value %s of a row", name);
            json_object_del(row, name);
        }
}

static char *write_query(const struct capture *capture)
{
    GString *query = g_string_new("SELECT");
    const char *name, *separator = "";
    json_t *value;
    json_object_foreach (json_array_get(capture->values, 0), name, value) {
        g_string_append_printf(query, "%s %s", separator, name);
        separator = ",";
    }
    g_string_append_printf(query, " FROM %s", capture->object);
    return g_string_free(query, false);
}

static json_t *make_up(struct draft *draft, const struct field *field)
{
    if (field->values && field->values[0])
        return json_string(field->values[0]);
    if (field->type != FIELD_LOOKUP)
        return mask_make(field->type, ++draft->made_up);
    char id[RECORD_ID_SIZE];
    const struct object *parent =
        field->reference_to ? meta_object(draft->meta, field->reference_to[0]) : NULL;
    record_id_make(id, parent ? parent->prefix : "000", 1);
    return json_string(id);
}

/* The query may not have selected what every record must have. */
static void complete_row(struct draft *draft, const char *object_name, json_t *row)
{
    const struct object *object = meta_object(draft->meta, object_name);
    for (size_t i = 0; object && i < object->field_count; i++) {
        const struct field *field = object->fields[i];
        bool needed = (field->flags & (FIELD_REQUIRED | FIELD_READ_ONLY)) == FIELD_REQUIRED;
        if (needed && field != object->owner && !field->default_text && field->type != FIELD_CHECKBOX)
            draft_member(row, field->name, make_up(draft, field));
    }
}

void rows_add(struct draft *draft, const struct capture *capture)
{
    g_autofree char *query = write_query(capture);
    json_t *records = draft_member(draft_section(draft->org, "records"), capture->object, json_array());
    json_t *interfaces =
        draft_section(draft_section(draft_section(draft->org, "skyvva"), UNNAMED), "interfaces");
    draft_member(interfaces, capture->object, json_pack("{ss}", "query", query));
    draft_add_channel(draft, capture->object,
                      json_pack("{ss ss ss ss sI s{ss}}", "processingMode", "schedule", "integration",
                                UNNAMED, "interface", capture->object, "processingPackageSize", "custom",
                                "customPackageSize", (json_int_t)MAX(json_array_size(capture->values), 1),
                                "scheduler", "every", "24h"),
                      capture->xml);
    size_t i;
    json_t *row;
    json_array_foreach (capture->values, i, row) {
        const char *id = json_string_value(json_object_get(row, "Id"));
        if (id && !draft_is_new(draft, g_strconcat("row ", id, NULL)))
            continue;
        json_t *record = field_book_write(draft->book, capture->object, row);
        complete_row(draft, capture->object, record);
        json_array_append_new(records, record);
    }
    draft->row_messages++;
}

static void add_parent(struct draft *draft, json_t *parents, const char *id)
{
    const struct object *object = id ? meta_object_of_id(draft->meta, id) : NULL;
    if (!object || records_exists(draft->base_org->records, id) ||
        !draft_is_new(draft, g_strconcat("row ", id, NULL)))
        return;
    json_t *parent = json_pack("{ss}", "Id", id);
    complete_row(draft, object->name, parent);
    json_array_append_new(draft_member(parents, object->name, json_array()), parent);
}

void rows_add_parents(struct draft *draft)
{
    json_t *records = json_object_get(draft->org, "records"), *rows, *row;
    g_autoptr(json_t) parents = json_object();
    const char *name;
    size_t i;
    json_object_foreach (records, name, rows) {
        const struct object *object = meta_object(draft->meta, name);
        json_array_foreach (rows, i, row)
            for (size_t f = 0; object && f < object->field_count; f++)
                if (object->fields[f]->type == FIELD_LOOKUP)
                    add_parent(draft, parents,
                               json_string_value(json_object_get(row, object->fields[f]->name)));
    }
    /* A parent must be loaded before its children. */
    json_object_foreach (records, name, rows)
        json_array_extend(draft_member(parents, name, json_array()), rows);
    if (records)
        json_object_set(draft->org, "records", parents);
}
