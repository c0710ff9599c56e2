#include "sim/bus/schemas.h"

#include "base/jw.h"
#include "sim/bus/archive.h"
#include "sim/bus/payload.h"
#include "sim/bus/state.h"

struct schemas {
    GPtrArray *all;
    GHashTable *by_id; /* the newest with each ID: a `doc` may change while the ID does not */
    GHashTable *by_object;
};

static void free_schema(void *data)
{
    struct bus_schema *schema = data;
    event_schema_free(schema->avro);
    g_free(schema->entity);
    g_free(schema);
}

struct schemas *schemas_new(void)
{
    struct schemas *schemas = g_new(struct schemas, 1);
    *schemas = (struct schemas){g_ptr_array_new_with_free_func(free_schema),
                                g_hash_table_new(g_str_hash, g_str_equal), g_hash_table_new(NULL, NULL)};
    return schemas;
}

void schemas_free(struct schemas *schemas)
{
    g_hash_table_unref(schemas->by_object);
    g_hash_table_unref(schemas->by_id);
    g_ptr_array_unref(schemas->all);
    g_free(schemas);
}

const struct bus_schema *schemas_add(struct schemas *schemas, const char *entity, struct event_schema *avro)
{
    struct bus_schema *schema = g_new(struct bus_schema, 1);
    *schema = (struct bus_schema){.index = schemas->all->len, .entity = g_strdup(entity), .avro = avro};
    g_ptr_array_add(schemas->all, schema);
    g_hash_table_insert(schemas->by_id, avro->id, schema);
    return schema;
}

uint32_t schemas_count(const struct schemas *schemas)
{
    return schemas->all->len;
}

const struct bus_schema *schemas_at(const struct schemas *schemas, uint32_t index)
{
    return schemas->all->pdata[index];
}

static void open_named(GString *out, const char *type, const char *name)
{
    jw_object(out);
    jw_put_string(out, "type", type);
    jw_put_string(out, "name", name);
}

static void close_list(GString *out)
{
    jw_array_end(out);
    jw_object_end(out);
}

static void open_field(GString *out, const char *name)
{
    jw_object(out);
    jw_put_string(out, "name", name);
    jw_key(out, "type");
}

static void write_change_type(GString *out)
{
    open_named(out, "enum", "ChangeType");
    jw_put_array(out, "symbols");
    for (const char *const *symbol = change_type_names; *symbol; symbol++)
        jw_string(out, *symbol);
    close_list(out);
}

static void write_header(GString *out)
{
    static const char text[] = "\"string\"";
    static const char texts[] = "{\"type\":\"array\",\"items\":\"string\"}";
    static const char *const types[HEADER_FIELD_COUNT] = {
        text, texts, NULL, text, text, "\"int\"", "\"long\"", "\"long\"", text, texts, texts, texts};

    open_field(out, "ChangeEventHeader");
    open_named(out, "record", "ChangeEventHeader");
    jw_put_array(out, "fields");
    for (size_t i = 0; i < HEADER_FIELD_COUNT; i++) {
        open_field(out, header_field_names[i]);
        if (types[i])
            jw_raw(out, types[i], strlen(types[i]));
        else
            write_change_type(out);
        jw_object_end(out);
    }
    close_list(out);
    jw_put_string(out, "doc", "Data:ComplexValueType");
    jw_object_end(out);
}

static const char *type_name(const struct field *field)
{
    switch (field->type) {
    case FIELD_ADDRESS:
        return "Address";
    case FIELD_GEOLOCATION:
        return "Location";
    case FIELD_PERSON_NAME:
        return "PersonName";
    case FIELD_CHECKBOX:
        return "boolean";
    case FIELD_INTEGER:
        return "int";
    default:
        return field_kind(field) == VALUE_TEXT     ? "string"
               : field_kind(field) == VALUE_NUMBER ? "double"
                                                   : "long";
    }
}

static void write_field(GString *out, const struct field *field, bool nullable, unsigned *defined);

/* A compound's record is written out where it is first used; `defined` has a bit for each such type. */
static void write_type(GString *out, const struct field *field, unsigned *defined)
{
    if (!field->member_count || *defined & 1U << field->type) {
        jw_string(out, type_name(field));
        return;
    }
    *defined |= 1U << field->type;
    open_named(out, "record", type_name(field));
    jw_put_array(out, "fields");
    for (size_t i = 0; i < field->member_count; i++)
        write_field(out, field->members[i], true, defined);
    close_list(out);
}

static void write_field(GString *out, const struct field *field, bool nullable, unsigned *defined)
{
    open_field(out, field->compound ? field->member_name : field->name);
    if (nullable) {
        jw_array(out);
        jw_string(out, "null");
    }
    write_type(out, field, defined);
    if (nullable)
        jw_array_end(out);
    if (!field->compound)
        jw_put_string(out, "doc", field->avro_doc);
    if (nullable)
        jw_put_json(out, "default", NULL);
    jw_object_end(out);
}

static void write_schema(GString *out, const struct object *object)
{
    bool is_change = !(object->flags & OBJECT_EVENT);
    unsigned defined = 0;
    open_named(out, "record", is_change ? object->change_event_name : object->name);
    jw_put_string(out, "namespace", "com.sforce.eventbus");
    jw_put_array(out, "fields");
    if (is_change)
        write_header(out);
    for (size_t i = 0; i < object->event_field_count; i++)
        write_field(out, object->event_fields[i], payload_is_nullable(object, object->event_fields[i]),
                    &defined);
    close_list(out);
}

static const struct bus_schema *make_schema(struct bus *bus, const struct object *object)
{
    g_autoptr(GString) json = g_string_sized_new(8192);
    write_schema(json, object);
    g_autoptr(GError) error = NULL;
    g_autoptr(EventSchema) avro = event_schema_parse(json->str, &error);
    g_assert_no_error(error);

    const struct bus_schema *known = g_hash_table_lookup(bus->schemas->by_id, avro->id);
    if (known && g_str_equal(known->avro->json, avro->json))
        return known;
    const struct bus_schema *schema = schemas_add(bus->schemas, object->name, g_steal_pointer(&avro));
    archive_schemas(bus);
    return schema;
}

const struct bus_schema *bus_schema_of(struct bus *bus, const struct object *object)
{
    const struct bus_schema *schema = g_hash_table_lookup(bus->schemas->by_object, object);
    if (!schema) {
        schema = make_schema(bus, object);
        g_hash_table_insert(bus->schemas->by_object, (void *)object, (void *)schema);
    }
    return schema;
}

const struct bus_schema *bus_schema_by_id(struct bus *bus, const char *id)
{
    /* A client may remember an ID from before a restart, for a schema that nothing has needed yet. */
    const struct meta *meta = bus->meta;
    for (size_t i = 0; !g_hash_table_contains(bus->schemas->by_id, id) && i < meta_count(meta); i++) {
        const struct object *object = meta_at(meta, i);
        if (object->flags & (OBJECT_EVENT | OBJECT_CHANGE_EVENTS))
            bus_schema_of(bus, object);
    }
    return g_hash_table_lookup(bus->schemas->by_id, id);
}
