/* Reading a record whose lookups may name their parent by one of its fields: `Account: {Ext__c: A-1}`. */
#include "base/node.h"
#include "sim/records/store.h"

bool records_link(struct records *records, struct record *record, const struct field *lookup,
                  const struct record *parent, const struct field *key, GError **error)
{
    const struct value *value = &parent->values[key->index];
    if (value_is_empty(value)) {
        record_set(record, lookup, NULL_VALUE);
        return true;
    }
    g_autoptr(GPtrArray) matches = table_find(records, parent->object, key, value, ROW_LIVE, 2);
    if (matches->len == 1) {
        record_set(record, lookup, TEXT_VALUE(record_id(matches->pdata[0])));
        return true;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    value_write_text(text, key->type, value);
    if (matches->len)
        return sf_fail(error, SF_INVALID_FIELD, "More than 1 record found for %s: %s in entity %s", key->name,
                       text->str, parent->object->name);
    return sf_fail(error, SF_INVALID_FIELD, "Foreign key external ID: %s not found for field %s in entity %s",
                   text->str, key->name, parent->object->name);
}

static const struct object *typed_parent(const struct records *records, const struct field *lookup,
                                         const char *type)
{
    const struct object *parent =
        lookup ? meta_object(records->meta, type ? type : lookup->reference_to[0]) : NULL;
    return parent && field_refers_to(lookup, parent) ? parent : NULL;
}

const struct object *records_parent(const struct records *records, const struct object *object,
                                    const char *name, const struct field **lookup)
{
    g_auto(GStrv) parts = g_strsplit(name, ":", 2);
    bool has_type = parts[0] && parts[1];
    bool is_type_first = has_type && !object_relationship(object, parts[0]);
    *lookup = object_field(object, name)
                  ? NULL
                  : object_relationship(object, has_type ? parts[is_type_first] : name);
    return typed_parent(records, *lookup, has_type ? parts[!is_type_first] : NULL);
}

static bool link_json(struct records *records, struct record *child, const struct field *lookup,
                      const struct object *object, const json_t *json, GError **error)
{
    g_autoptr(Record) parent = record_new(object);
    if (!record_read_json(parent, json, error))
        return false;
    const struct field *key = NULL;
    size_t given = 0;
    for (size_t i = 0; i < object->field_count; i++) {
        if (parent->values[i].kind != VALUE_UNSET) {
            key = object->fields[i];
            given++;
        }
    }
    if (given != 1)
        return sf_fail(error, SF_INVALID_FIELD,
                       "%s field provided in an external foreign key reference in entity: %s",
                       given ? "More than 1" : "No", object->name);
    if (!(key->flags & FIELD_ID_LOOKUP))
        return sf_fail(error, SF_INVALID_FIELD,
                       "Field name provided, %s is not an External ID or indexed field for %s", key->name,
                       object->name);
    return records_link(records, child, lookup, parent, key, error);
}

bool records_read_member(struct records *records, struct record *record, const char *name, const json_t *json,
                         GError **error)
{
    const struct field *lookup = NULL;
    const struct object *parent =
        json_is_object(json) ? records_parent(records, record->object, name, &lookup) : NULL;
    const char *type = json_string_value(json_object_get(json_object_get(json, "attributes"), "type"));
    if (parent && type && field_is_polymorphic(lookup)) {
        parent = typed_parent(records, lookup, type);
        if (!parent)
            return sf_fail(error, SF_INVALID_FIELD, "%s cannot point to a record of type %s", lookup->name,
                           type);
    }
    return parent ? link_json(records, record, lookup, parent, json, error)
                  : record_read_member(record, name, json, error);
}

bool records_blame(const struct node *at, GError **error)
{
    g_autoptr(GError) refusal = error ? g_steal_pointer(error) : NULL;
    return refusal && node_fail(at, error, "%s: %s", sf_row_of(refusal)->code, refusal->message);
}

static bool link_node(struct records *records, struct record *child, const struct field *lookup,
                      const struct object *object, const struct node *map, bool checking, GError **error)
{
    if (node_count(map) != 1)
        return node_fail(map, error, "name the %s by exactly one of its fields", object->name);
    g_autoptr(Record) parent = record_new(object);
    if (!record_read_node(parent, map, checking, error))
        return false;
    const struct field *key = object_field(object, node_begin(map)->key->text);
    return checking || records_link(records, child, lookup, parent, key, error) || records_blame(map, error);
}

bool records_read_entry(struct records *records, struct record *record, const struct node_entry *entry,
                        bool checking, GError **error)
{
    const struct field *lookup = NULL;
    const struct object *parent = node_is(entry->value, NODE_MAP)
                                      ? records_parent(records, record->object, entry->key->text, &lookup)
                                      : NULL;
    return parent ? link_node(records, record, lookup, parent, entry->value, checking, error)
                  : record_read_entry(record, entry, checking, error);
}
