#include "sim/bus/payload.h"

#include <string.h>

enum { BRANCH_NULL, BRANCH_VALUE };

const char *const change_type_names[] = {"CREATE",       "UPDATE",     "DELETE",     "UNDELETE",
                                         "GAP_CREATE",   "GAP_UPDATE", "GAP_DELETE", "GAP_UNDELETE",
                                         "GAP_OVERFLOW", "SNAPSHOT",   NULL};

struct change_marks change_marks_new(const struct object *object)
{
    struct change_marks marks = {.count = object->event_field_count + 1};
    marks.shown = g_new0(field_marks, marks.count * (LIST_COUNT + 1));
    for (size_t list = 0; list < LIST_COUNT; list++)
        marks.lists[list] = marks.shown + marks.count * (list + 1);
    return marks;
}

void change_marks_clear(struct change_marks *marks)
{
    g_free(marks->shown);
}

static size_t index_in(const struct field **fields, size_t count, const struct field *field)
{
    size_t index = 0;
    while (index < count && fields[index] != field)
        index++;
    return index;
}

void payload_mark(field_marks *marks, const struct object *object, const struct field *field)
{
    const struct field *compound = field ? field->compound : NULL;
    size_t index = index_in(object->event_fields, object->event_field_count, compound ? compound : field);
    if (index == object->event_field_count)
        return;
    marks[index + 1] |=
        compound ? mark_member(index_in(compound->members, compound->member_count, field)) : MARK_FIELD;
}

const struct field *payload_field(const struct object *object, const char *path)
{
    const char *dot = strchr(path, '.');
    if (!dot)
        return object_field(object, path);
    g_autofree char *name = g_strndup(path, (size_t)(dot - path));
    const struct field *compound = object_field(object, name);
    for (size_t i = 0; compound && i < compound->member_count; i++)
        if (g_ascii_strcasecmp(compound->members[i]->member_name, dot + 1) == 0)
            return compound->members[i];
    return NULL;
}

bool payload_is_nullable(const struct object *object, const struct field *field)
{
    return !(object->flags & OBJECT_EVENT) || (field != object->created_date && field != object->created_by);
}

void payload_put_header(GString *out, const struct change_header *header)
{
    avro_put_string(out, header->object->name);
    if (header->record_count)
        avro_put_long(out, (int64_t)header->record_count);
    for (size_t i = 0; i < header->record_count; i++)
        avro_put_string(out, header->record_ids[i]);
    avro_put_long(out, 0);
    avro_put_long(out, header->type);
    avro_put_string(out, header->origin);
    avro_put_string(out, header->transaction_key);
    avro_put_long(out, header->sequence_number);
    avro_put_long(out, header->commit_ms);
    avro_put_long(out, header->commit_number);
    avro_put_string(out, header->commit_user);
}

static inline bool shows_member(const struct record *record, const struct field *compound, field_marks shown,
                                size_t member)
{
    return shown & (MARK_FIELD | mark_member(member)) &&
           !value_is_empty(&record->values[compound->members[member]->index]);
}

static inline bool has_value(const struct record *record, const struct field *field, field_marks shown)
{
    for (size_t i = 0; i < field->member_count; i++)
        if (shows_member(record, field, shown, i))
            return true;
    return !field->member_count && !value_is_empty(&record->values[field->index]);
}

static void put_value(GString *out, const struct record *record, const struct field *field,
                      field_marks shown);

/* Inline, since most fields are null. */
static inline void put_field(GString *out, const struct record *record, const struct field *field,
                             field_marks shown)
{
    if (shown && has_value(record, field, shown))
        put_value(out, record, field, shown);
    else
        g_string_append_c(out, BRANCH_NULL);
}

static void put_value(GString *out, const struct record *record, const struct field *field, field_marks shown)
{
    avro_put_long(out, BRANCH_VALUE);
    const struct value *value = &record->values[field->index];
    if (field->member_count)
        for (size_t i = 0; i < field->member_count; i++)
            put_field(out, record, field->members[i], shows_member(record, field, shown, i) ? MARK_FIELD : 0);
    else if (field->type == FIELD_CHECKBOX)
        avro_put_boolean(out, value->integer);
    else if (value->kind == VALUE_TEXT)
        avro_put_string(out, value->text);
    else if (value->kind == VALUE_NUMBER)
        avro_put_double(out, value->number);
    else
        avro_put_long(out, value->integer);
}

void payload_put_change(GString *out, const struct record *record, const struct change_marks *marks)
{
    for (size_t list = 0; list < LIST_COUNT; list++)
        field_marks_put(out, marks->lists[list], marks->count);
    const struct field **fields = record ? record->object->event_fields : NULL;
    for (size_t i = 1, count = marks->count; i < count; i++)
        put_field(out, record, fields ? fields[i - 1] : NULL, fields ? marks->shown[i] : 0);
}

void payload_put_event(GString *out, const struct record *record, int64_t now_ms, const char *user_id)
{
    const struct object *object = record->object;
    for (size_t i = 0; i < object->event_field_count; i++) {
        const struct field *field = object->event_fields[i];
        const struct value *value = &record->values[field->index];
        if (field == object->created_date)
            avro_put_long(out, value_is_empty(value) ? now_ms : value->integer);
        else if (field == object->created_by)
            avro_put_string(out, value_is_empty(value) ? user_id : value->text);
        else
            put_field(out, record, field, MARK_FIELD);
    }
}
