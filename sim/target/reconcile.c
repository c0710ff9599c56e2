#include "sim/target/reconcile.h"

#include "sim/records/records.h"

static bool is_customer_of(const struct customer *customer, const struct object *object)
{
    return !customer->deleted && g_str_has_prefix(customer->reference, object->prefix);
}

/* Whether the field holds something that somebody gave it, rather than the org. */
static bool was_given(const struct record *record, const struct field *field)
{
    const struct value *value = &record->values[field->index];
    if (value_is_empty(value) || field == record->object->owner ||
        (field->flags & (FIELD_READ_ONLY | FIELD_SYSTEM)))
        return false;
    g_autoptr(Record) fresh = record_new(record->object);
    const char *default_text =
        field->type == FIELD_CHECKBOX && !field->default_text ? "false" : field->default_text;
    return !default_text || !record_parse(fresh, field, default_text, NULL) ||
           !value_equal(value, &fresh->values[field->index]);
}

/* The names of the fields that any customer of the object holds, as a set. */
static GHashTable *sent_fields(const GPtrArray *customers, const struct object *object)
{
    GHashTable *fields = g_hash_table_new(g_str_hash, g_str_equal);
    for (unsigned i = 0; i < customers->len; i++) {
        const struct customer *customer = customers->pdata[i];
        const char *name;
        json_t *value;
        if (is_customer_of(customer, object))
            json_object_foreach (customer->fields, name, value)
                g_hash_table_add(fields, (void *)name);
    }
    return fields;
}

/* Reads what is held as the org would read it, so that 5 equals 5.0 and two spellings of an instant agree. */
static bool agrees(const struct record *ours, const struct field *field, const json_t *held)
{
    const struct value *value = &ours->values[field->index];
    if (!held || json_is_null(held))
        return value_is_empty(value);
    g_autoptr(Record) theirs = record_new(ours->object);
    return record_parse_json(theirs, field, held, NULL) && value_equal(value, &theirs->values[field->index]);
}

static void compare_record(const struct record *ours, const struct customer *customer, GHashTable *sent,
                           const GPtrArray *ignored, GPtrArray *differences)
{
    const char *object = ours->object->name;
    if (!customer || customer->deleted) {
        g_ptr_array_add(differences, g_strdup_printf("%s %s is missing from the customer master", object,
                                                     record_id(ours)));
        return;
    }
    for (size_t i = 0; i < ours->object->field_count; i++) {
        const struct field *field = ours->object->fields[i];
        const json_t *held = json_object_get(customer->fields, field->name);
        bool was_sent = g_hash_table_contains(sent, field->name);
        bool is_ignored = g_ptr_array_find((GPtrArray *)ignored, field, NULL) ||
                          g_ptr_array_find((GPtrArray *)ignored, field->compound, NULL);
        bool counts = field_is_stored(field) && !is_ignored && (was_sent || was_given(ours, field));
        if (!counts || agrees(ours, field, held))
            continue;
        g_autoptr(GString) value = g_string_new(NULL);
        record_write_field(value, ours, field);
        g_autofree char *theirs = jw_dump(held ? held : json_null());
        g_ptr_array_add(differences,
                        g_strdup_printf("%s %s: %s is %s in the org, but %s %s the customer master", object,
                                        record_id(ours), field->name, value->str,
                                        was_sent ? theirs : "was never sent", was_sent ? "in" : "to"));
    }
}

GPtrArray *reconcile(const struct customer_master *master, struct records *records,
                     const struct object *object, const GPtrArray *ignored)
{
    const GPtrArray *customers = customer_master_all(master);
    g_autoptr(GHashTable) sent = sent_fields(customers, object);
    g_autoptr(GPtrArray) found = records_find(records, object, NULL, (struct value){0});
    g_autoptr(GHashTable) live = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *differences = g_ptr_array_new_with_free_func(g_free);

    for (unsigned i = 0; i < found->len; i++) {
        const char *id = record_id(found->pdata[i]);
        g_hash_table_add(live, (void *)id);
        compare_record(found->pdata[i], customer_master_find(master, id), sent, ignored, differences);
    }
    bool has_compared = found->len > 0;
    for (unsigned i = 0; i < customers->len; i++) {
        const struct customer *customer = customers->pdata[i];
        has_compared |= g_str_has_prefix(customer->reference, object->prefix);
        if (is_customer_of(customer, object) && !g_hash_table_contains(live, customer->reference))
            g_ptr_array_add(differences,
                            g_strdup_printf("%s %s is in the customer master, but not in the org",
                                            object->name, customer->reference));
    }
    if (!has_compared)
        g_clear_pointer(&differences, g_ptr_array_unref);
    return differences;
}
