#include "sim/bus/filter.h"

#include "sim/bus/payload.h"
#include "sim/soql/predicate.h"

static const char header_prefix[] = "ChangeEventHeader.";

struct filter {
    const struct object *object;
    struct soql_tree *tree;
    struct soql_predicate *predicate;
    GPtrArray *operands;
    GPtrArray *fields;
};

/* By name, since an event may have been written with an older schema. */
struct operand {
    const char *field;
    const char *member; /* or NULL */
};

struct row {
    const struct event_schema *schema;
    struct avro_span payload;
    GString *text;
};

static const void *add_operand(struct filter *filter, const char *field, const char *member)
{
    struct operand *operand = g_new(struct operand, 1);
    *operand = (struct operand){field, member};
    g_ptr_array_add(filter->operands, operand);
    return operand;
}

static bool describe_header(struct filter *filter, const char *name, struct soql_column *column)
{
    for (enum header_field i = 0; i < HEADER_NULLED_FIELDS; i++) {
        if (i != HEADER_RECORD_IDS && g_ascii_strcasecmp(name, header_field_names[i]) == 0) {
            column->kind = i >= HEADER_SEQUENCE_NUMBER && i <= HEADER_COMMIT_NUMBER ? SOQL_NUMBER : SOQL_TEXT;
            column->handle = add_operand(filter, "ChangeEventHeader", header_field_names[i]);
            return true;
        }
    }
    return false;
}

static bool describe(const char *path, struct soql_column *column, void *data, GError **error)
{
    struct filter *filter = data;
    if (filter->object->change_event_name &&
        g_ascii_strncasecmp(path, header_prefix, strlen(header_prefix)) == 0)
        return describe_header(filter, path + strlen(header_prefix), column);

    const struct field *field = payload_field(filter->object, path);
    if (!field || field->member_count || field->flags & FIELD_NOT_IN_EVENTS)
        return false;
    const struct field *top = field->compound ? field->compound : field;
    if (!g_ptr_array_find(filter->fields, top, NULL))
        g_ptr_array_add(filter->fields, (void *)top);
    if (filter->fields->len > FILTER_MAX_FIELDS)
        return sf_fail(error, SF_INVALID_INPUT, "A filter expression can have at most %d fields",
                       FILTER_MAX_FIELDS);
    column->kind = soql_kind_of(field);
    column->handle = add_operand(filter, top->name, field->compound ? field->member_name : NULL);
    return true;
}

static bool has_relative_date(const struct soql_condition *condition, void *data)
{
    for (const struct soql_literal *literal = condition->literals; literal; literal = literal->next)
        if (literal->type == SOQL_LITERAL_PERIOD)
            return true;
    return false;
}

static bool compile(struct filter *filter, const char *expression, GError **error)
{
    if (strlen(expression) > FILTER_MAX_LENGTH)
        return sf_fail(error, SF_INVALID_INPUT, "A filter expression can have at most %d characters",
                       FILTER_MAX_LENGTH);
    filter->tree = soql_parse_condition(expression, error);
    if (!filter->tree)
        return false;
    if (soql_condition_any(filter->tree->condition, has_relative_date, NULL))
        return sf_fail(error, SF_INVALID_INPUT,
                       "A filter expression needs literal dates, not TODAY and the like");
    filter->predicate = soql_predicate_new(filter->tree, filter->tree->condition, filter->object->name,
                                           describe, filter, error);
    return filter->predicate;
}

struct filter *filter_new(const struct object *object, const char *expression, GError **error)
{
    struct filter *filter = g_new(struct filter, 1);
    *filter = (struct filter){
        .object = object, .operands = g_ptr_array_new_with_free_func(g_free), .fields = g_ptr_array_new()};
    if (!compile(filter, expression, error))
        g_clear_pointer(&filter, filter_free);
    return filter;
}

void filter_free(struct filter *filter)
{
    g_clear_pointer(&filter->predicate, soql_predicate_free);
    g_clear_pointer(&filter->tree, soql_tree_free);
    g_ptr_array_unref(filter->operands);
    g_ptr_array_unref(filter->fields);
    g_free(filter);
}

const GPtrArray *filter_fields(const struct filter *filter)
{
    return filter->fields;
}

/* Moves to the value of a record's field, and gives its type; NULL if there is no such field. */
static const struct avro_type *enter(struct avro_input *in, const struct avro_type *record, const char *name)
{
    int index = record && record->kind == AVRO_KIND_RECORD ? avro_type_find(record, name) : -1;
    if (index < 0)
        return NULL;
    for (int i = 0; i < index; i++)
        avro_pass(in, record->members[i].type);
    const struct avro_type *type = record->members[index].type;
    return type->kind == AVRO_KIND_UNION ? avro_take_member(in, type)->type : type;
}

static struct soql_value fetch(const void *handle, void *data)
{
    const struct operand *operand = handle;
    const struct row *row = data;
    struct avro_input in = avro_input_of(row->payload.data, row->payload.size);
    const struct avro_type *type = enter(&in, row->schema->root, operand->field);
    if (operand->member)
        type = enter(&in, type, operand->member);

    switch (type ? type->kind : AVRO_KIND_NULL) {
    case AVRO_KIND_BOOLEAN:
        return (struct soql_value){.text = "", .number = avro_take_boolean(&in)};
    case AVRO_KIND_INT:
    case AVRO_KIND_LONG:
        return (struct soql_value){.text = "", .number = (double)avro_take_long(&in)};
    case AVRO_KIND_DOUBLE:
        return (struct soql_value){.text = "", .number = avro_take_double(&in)};
    case AVRO_KIND_ENUM:
        return (struct soql_value){.text = avro_take_member(&in, type)->name};
    case AVRO_KIND_STRING: {
        struct avro_span text = avro_take_string(&in);
        g_string_append_len(g_string_truncate(row->text, 0), text.data, (gssize)text.size);
        return (struct soql_value){.null = text.size == 0, .text = row->text->str};
    }
    default:
        return (struct soql_value){.null = true};
    }
}

bool filter_matches(const struct filter *filter, const struct event_schema *schema, struct avro_span payload)
{
    g_autoptr(GString) text = g_string_new(NULL);
    return soql_predicate_matches(filter->predicate, fetch, &(struct row){schema, payload, text}, 0);
}
