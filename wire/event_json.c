#include "wire/event_json.h"

#include "base/instant.h"
#include "base/jw.h"
#include "wire/change_header.h"

struct transcoder {
    GString *out;
    struct avro_input in;
    const struct avro_type *root;
    enum event_json_style style;
    field_marks lists[LIST_COUNT][EVENT_SCHEMA_MAX_FIELDS];
};

#define APPEND(out, literal) jw_append(out, literal, sizeof(literal) - 1)

static void write_value(struct transcoder *t, const struct avro_type *type, enum avro_meaning meaning);

/* A schema's names never need escaping. */
static void open_name(GString *out, const struct avro_member *member)
{
    jw_raw(out, "\"", 1);
    jw_append(out, member->name, member->name_size);
}

static void write_key(GString *out, const struct avro_member *member)
{
    jw_plain_key(out, member->name, member->name_size);
}

static void write_long(GString *out, int64_t value, enum avro_meaning meaning)
{
    char text[INSTANT_SIZE];
    if (meaning == AVRO_MEANS_ITSELF)
        jw_integer(out, value);
    else if (meaning == AVRO_MEANS_DATE_TIME)
        jw_instant(out, value);
    else if (meaning == AVRO_MEANS_DATE)
        jw_string_len(out, instant_format(value, text), INSTANT_DATE_LENGTH);
    else
        jw_string(out, instant_format(value, text) + INSTANT_DATE_LENGTH + 1);
}

static void write_text(struct transcoder *t, const struct avro_type *type)
{
    if (type->kind == AVRO_KIND_STRING) {
        struct avro_span text = avro_take_string(&t->in);
        jw_string_len(t->out, text.data, text.size);
    } else if (type->kind == AVRO_KIND_BYTES) {
        struct avro_span bytes = avro_take_bytes(&t->in);
        g_autofree char *encoded = g_base64_encode((const guchar *)bytes.data, bytes.size);
        jw_string(t->out, encoded);
    } else {
        open_name(t->out, avro_take_member(&t->in, type));
        APPEND(t->out, "\"");
    }
}

static const struct avro_type *take_branch(struct transcoder *t, const struct avro_type *type)
{
    return type->kind == AVRO_KIND_UNION ? avro_take_member(&t->in, type)->type : type;
}

static void write_members(struct transcoder *t, const struct avro_type *record, size_t count)
{
    for (const struct avro_member *field = record->members; field < record->members + count; field++) {
        write_key(t->out, field);
        write_value(t, field->type, field->meaning);
    }
}

static void write_value(struct transcoder *t, const struct avro_type *type, enum avro_meaning meaning)
{
    type = take_branch(t, type);
    switch (type->kind) {
    case AVRO_KIND_NULL:
        jw_null(t->out);
        break;
    case AVRO_KIND_BOOLEAN:
        jw_boolean(t->out, avro_take_boolean(&t->in));
        break;
    case AVRO_KIND_INT:
        jw_integer(t->out, avro_take_int(&t->in));
        break;
    case AVRO_KIND_LONG:
        write_long(t->out, avro_take_long(&t->in), meaning);
        break;
    case AVRO_KIND_FLOAT:
        jw_double(t->out, avro_take_float(&t->in));
        break;
    case AVRO_KIND_DOUBLE:
        jw_double(t->out, avro_take_double(&t->in));
        break;
    case AVRO_KIND_RECORD:
        jw_raw(t->out, "{", 1);
        write_members(t, type, type->count);
        APPEND(t->out, "}");
        break;
    case AVRO_KIND_ARRAY:
        jw_raw(t->out, "[", 1);
        for (uint64_t left = 0; avro_take_item(&t->in, &left);)
            write_value(t, type->members[0].type, meaning);
        APPEND(t->out, "]");
        break;
    default:
        write_text(t, type);
    }
}

static void write_member_names(GString *out, const struct avro_member *field, field_marks marks)
{
    const struct avro_type *compound = avro_type_record(field->type);
    for (size_t i = 0; i < compound->count; i++) {
        if (marks & mark_member(i)) {
            open_name(out, field);
            APPEND(out, ".");
            jw_append(out, compound->members[i].name, compound->members[i].name_size);
            APPEND(out, "\"");
        }
    }
}

/* Plain fields come first, as their bitmap does. */
static void write_list(struct transcoder *t, const struct avro_type *header, enum field_list list)
{
    const field_marks *marks = t->lists[list];
    field_marks seen = 0;
    write_key(t->out, &header->members[HEADER_NULLED_FIELDS + list]);
    APPEND(t->out, "[");
    size_t count = t->root->count;
    for (size_t i = field_marks_next(marks, count, 0); i < count; i = field_marks_next(marks, count, i + 1)) {
        seen |= marks[i];
        if (marks[i] & MARK_FIELD) {
            open_name(t->out, &t->root->members[i]);
            APPEND(t->out, "\"");
        }
    }
    for (size_t i = 0; seen > MARK_FIELD && i < count; i++)
        if (marks[i] > MARK_FIELD)
            write_member_names(t->out, &t->root->members[i], marks[i]);
    APPEND(t->out, "]");
}

static void write_header(struct transcoder *t)
{
    const struct avro_type *header = t->root->members[0].type;
    write_key(t->out, &t->root->members[0]);
    APPEND(t->out, "{");
    write_members(t, header, HEADER_NULLED_FIELDS);
    for (enum field_list list = 0; list < LIST_COUNT; list++) {
        field_marks_take(&t->in, t->root, t->lists[list]);
        if (list == LIST_CHANGED || t->style == EVENT_JSON_ADAPTER)
            write_list(t, header, list);
    }
    APPEND(t->out, "}");
}

/* When a member's clearing is its only change, the compound itself is null and not `present`. */
static void write_compound(struct transcoder *t, const struct avro_type *compound, bool present,
                           field_marks nulled)
{
    APPEND(t->out, "{");
    for (size_t i = 0; i < compound->count; i++) {
        const struct avro_member *member = &compound->members[i];
        const struct avro_type *type = present ? take_branch(t, member->type) : NULL;
        if (type && type->kind != AVRO_KIND_NULL) {
            write_key(t->out, member);
            write_value(t, type, member->meaning);
        } else if (nulled & mark_member(i)) {
            write_key(t->out, member);
            jw_null(t->out);
        }
    }
    APPEND(t->out, "}");
}

static void write_changed_field(struct transcoder *t, size_t index, const struct avro_type *type)
{
    const struct avro_member *field = &t->root->members[index];
    field_marks nulled = t->lists[LIST_NULLED][index];
    write_key(t->out, field);
    if (type->kind == AVRO_KIND_RECORD) {
        write_compound(t, type, true, nulled);
    } else if (type->kind == AVRO_KIND_NULL && nulled > MARK_FIELD) {
        write_compound(t, avro_type_record(field->type), false, nulled);
    } else if (t->lists[LIST_DIFF][index] && t->style == EVENT_JSON_COMETD) {
        APPEND(t->out, "{\"diff\":");
        write_value(t, type, field->meaning);
        APPEND(t->out, "}");
    } else {
        write_value(t, type, field->meaning);
    }
}

/* Passes the fields from `first` on that are null and were not nulled, as most are. Returns the next. */
static size_t pass_absent(struct transcoder *t, size_t first)
{
    size_t most = MIN(t->root->count - first, (size_t)(t->in.end - t->in.at));
    size_t run = 0;
    while (run < most && t->in.at[run] == 0 && t->root->members[first + run].type->nullable &&
           !t->lists[LIST_NULLED][first + run])
        run++;
    t->in.at += run;
    return first + run;
}

static void write_change(struct transcoder *t)
{
    jw_raw(t->out, "{", 1);
    write_header(t);
    for (size_t i = pass_absent(t, 1); i < t->root->count; i = pass_absent(t, i + 1)) {
        const struct avro_type *type = take_branch(t, t->root->members[i].type);
        if (type->kind != AVRO_KIND_NULL || t->lists[LIST_NULLED][i])
            write_changed_field(t, i, type);
    }
    APPEND(t->out, "}");
}

bool event_json_write(GString *out, const struct event_schema *schema, const uint8_t *payload, size_t size,
                      enum event_json_style style, GError **error)
{
    struct transcoder t; /* the lists are large, and are cleared only as far as the schema needs */
    t.out = out;
    t.in = avro_input_of(payload, size);
    t.root = schema->root;
    t.style = style;

    size_t start = out->len;
    if (schema->is_change)
        write_change(&t);
    else
        write_value(&t, schema->root, AVRO_MEANS_ITSELF);
    if (avro_input_finish(&t.in, schema, error))
        return true;
    g_string_truncate(out, start);
    return false;
}
