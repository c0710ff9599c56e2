#include "sim/records/record.h"

#include <string.h>

static size_t head_size(const struct object *object)
{
    return sizeof(struct record) + object->field_count * sizeof(struct value);
}

struct record *record_new(const struct object *object)
{
    struct record *created = memset(g_malloc(head_size(object) + RECORD_ROOM_BYTES), 0, head_size(object));
    created->object = object;
    return created;
}

struct record *record_copy(const struct record *original)
{
    const struct object *object = original->object;
    struct record *copy = memcpy(g_malloc(head_size(object) + RECORD_ROOM_BYTES), original,
                                 head_size(object) + original->room_used);
    for (size_t i = 0; (original->room_used || original->spilled) && i < object->field_count; i++) {
        struct value *value = &copy->values[i];
        if (value->kind == VALUE_TEXT)
            value->text = record_has_spilled(original, value)
                              ? g_strdup(value->text)
                              : record_room(copy) + (value->text - record_room(original));
    }
    return copy;
}

void record_free(struct record *record)
{
    for (size_t i = 0; record && record->spilled && i < record->object->field_count; i++)
        if (record_has_spilled(record, &record->values[i]))
            g_free((char *)record->values[i].text);
    g_free(record);
}

static const char *text_of(const struct value *value)
{
    return value->kind == VALUE_TEXT ? value->text : NULL;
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

static void replace(struct record *record, const struct field *field, struct value value)
{
    struct value *held = &record->values[field->index];
    if (record_has_spilled(record, held))
        g_free((char *)held->text);
    *held = value;
}

void record_set_text(struct record *record, const struct field *field, const char *text, size_t length)
{
    char *copy = record_room(record) + record->room_used;
    if (length < RECORD_ROOM_BYTES - record->room_used) {
        record->room_used += (uint32_t)length + 1;
    } else {
        copy = g_malloc(length + 1);
        record->spilled = true;
    }
    copy[length] = '\0';
    replace(record, field, (struct value){VALUE_TEXT, .text = memcpy(copy, text, length)});
}

void record_set(struct record *record, const struct field *field, struct value value)
{
    if (value.kind == VALUE_TEXT)
        record_set_text(record, field, value.text, strlen(value.text));
    else
        replace(record, field, value);
}

void record_put(struct record *record, const char *name, const char *text)
{
    g_autoptr(GError) error = NULL;
    if (!record_parse(record, known_field(record, name), text, &error))
        g_error("%s.%s: %s", record->object->name, name, error->message);
}
