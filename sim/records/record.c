#include "sim/records/record.h"

#include <string.h>

static size_t size_of(const struct object *object)
{
    return sizeof(struct record) + object->field_count * sizeof(struct value);
}

struct record *record_new(const struct object *object)
{
    struct record *created = g_malloc0(size_of(object));
    created->object = object;
    return created;
}

struct record *record_copy(const struct record *original)
{
    struct record *copy = g_memdup2(original, size_of(original->object));
    for (size_t i = 0; i < copy->object->field_count; i++)
        if (copy->values[i].kind == VALUE_TEXT)
            copy->values[i].text = g_strdup(copy->values[i].text);
    return copy;
}

void record_free(struct record *record)
{
    if (!record)
        return;
    for (size_t i = 0; i < record->object->field_count; i++)
        if (record->values[i].kind == VALUE_TEXT)
            g_free((char *)record->values[i].text);
    g_free(record);
}

static const char *text_of(const struct value *value)
{
    return value->kind == VALUE_TEXT ? value->text : NULL;
}

const char *record_id(const struct record *record)
{
    return record->object->id ? text_of(&record->values[record->object->id->index]) : NULL;
}

static const struct field *known_field(const struct record *record, const char *name)
{
    const struct field *field = object_field(record->object, name);
    if (!field)
        g_error("%s has no field %s", record->object->name, name);
    return field;
}

const struct value *record_value(const struct record *record, const char *name)
{
    return &record->values[known_field(record, name)->index];
}

const char *record_text(const struct record *record, const char *name)
{
    return text_of(record_value(record, name));
}

double record_number(const struct record *record, const char *name)
{
    const struct value *value = record_value(record, name);
    if (value->kind == VALUE_INTEGER)
        return (double)value->integer;
    return value->kind == VALUE_NUMBER ? value->number : 0;
}

bool record_flag(const struct record *record, const char *name)
{
    return record_number(record, name) != 0;
}

void record_take(struct record *record, const struct field *field, struct value value)
{
    struct value *held = &record->values[field->index];
    if (held->kind == VALUE_TEXT)
        g_free((char *)held->text);
    *held = value;
}

void record_set(struct record *record, const struct field *field, struct value value)
{
    if (value.kind == VALUE_TEXT)
        value.text = g_strdup(value.text);
    record_take(record, field, value);
}

void record_put(struct record *record, const char *name, const char *text)
{
    g_autoptr(GError) error = NULL;
    if (!record_parse(record, known_field(record, name), text, &error))
        g_error("%s.%s: %s", record->object->name, name, error->message);
}
