#include "sim/target/reconcile.h"

#include "sim/org.h"
#include "sim/records/records.h"

static void add_field(GPtrArray *fields, const struct object *object, const char *name)
{
    const struct field *field = object_field(object, name);
    if (field && field_is_stored(field) && !g_ptr_array_find(fields, field, NULL))
        g_ptr_array_add(fields, (void *)field);
}

static bool is_customer_of(const struct customer *customer, const struct object *object)
{
    return !customer->deleted && g_str_has_prefix(customer->reference, object->prefix);
}

static GPtrArray *compared_fields(const GPtrArray *customers, const struct object *object)
{
    GPtrArray *fields = g_ptr_array_new();
    add_field(fields, object, "Name");
    add_field(fields, object, "Phone");
    add_field(fields, object, "Website");
    for (unsigned i = 0; i < customers->len; i++) {
        const struct customer *customer = customers->pdata[i];
        const char *name;
        json_t *value;
        if (is_customer_of(customer, object))
            json_object_foreach (customer->fields, name, value)
                add_field(fields, object, name);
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

static void compare_record(const struct record *ours, const struct customer *customer,
                           const GPtrArray *fields, GPtrArray *differences)
{
    const char *object = ours->object->name;
    if (!customer || customer->deleted) {
        g_ptr_array_add(differences, g_strdup_printf("%s %s is missing from the customer master", object,
                                                     record_id(ours)));
        return;
    }
    for (unsigned i = 0; i < fields->len; i++) {
        const struct field *field = fields->pdata[i];
        const json_t *held = json_object_get(customer->fields, field->name);
        if (agrees(ours, field, held))
            continue;
        g_autoptr(GString) value = g_string_new(NULL);
        record_write_field(value, ours, field);
        g_autofree char *theirs = jw_dump(held ? held : json_null());
        g_ptr_array_add(differences,
                        g_strdup_printf("%s %s: %s is %s in the org, but %s in the customer master", object,
                                        record_id(ours), field->name, value->str, theirs));
    }
}

GPtrArray *reconcile(const struct customer_master *master, struct org *org, const struct object *object)
{
    const GPtrArray *customers = customer_master_all(master);
    g_autoptr(GPtrArray) fields = compared_fields(customers, object);
    g_autoptr(GPtrArray) records = records_find(org->records, object, NULL, (struct value){0});
    g_autoptr(GHashTable) live = g_hash_table_new(g_str_hash, g_str_equal);
    GPtrArray *differences = g_ptr_array_new_with_free_func(g_free);

    for (unsigned i = 0; i < records->len; i++) {
        const char *id = record_id(records->pdata[i]);
        g_hash_table_add(live, (void *)id);
        compare_record(records->pdata[i], customer_master_find(master, id), fields, differences);
    }
    for (unsigned i = 0; i < customers->len; i++) {
        const struct customer *customer = customers->pdata[i];
        if (is_customer_of(customer, object) && !g_hash_table_contains(live, customer->reference))
            g_ptr_array_add(differences,
                            g_strdup_printf("%s %s is in the customer master, but not in the org",
                                            object->name, customer->reference));
    }
    return differences;
}
