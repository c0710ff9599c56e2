/* Reading values into a record from text, JSON and users' files. */
#include "base/instant.h"
#include "base/jw.h"
#include "base/node.h"
#include "sim/errors.h"
#include "sim/meta/picklist.h"
#include "sim/records/record.h"

#include <math.h>

/* Longer than any number, date or ID. */
enum { SCALAR_SIZE = 400 };

enum { MAX_SELECTION_BYTES = 1 << 16 };

static bool read_number(const char *text, struct value *value)
{
    char *end = NULL;
    value->number = g_ascii_strtod(text, &end);
    return !text[strspn(text, "0123456789+-.eE")] && !*end && isfinite(value->number);
}

static bool read_integer(const char *text, struct value *value)
{
    if (!read_number(text, value) || value->number != trunc(value->number) || fabs(value->number) > INT32_MAX)
        return false;
    value->integer = (int64_t)value->number;
    return true;
}

static bool read_checkbox(const char *text, struct value *value)
{
    value->integer = g_ascii_strcasecmp(text, "true") == 0 || g_str_equal(text, "1");
    return value->integer || g_ascii_strcasecmp(text, "false") == 0 || g_str_equal(text, "0");
}

static bool read_date_time(const char *text, struct value *value)
{
    return instant_parse_date(text, &value->integer) || instant_parse(text, &value->integer);
}

/* Clients often send a whole timestamp for a date, whose day is taken as written. */
static bool read_date(const char *text, struct value *value)
{
    char day[INSTANT_DATE_LENGTH + 1];
    g_strlcpy(day, text, sizeof day);
    return read_date_time(text, value) && instant_parse_date(day, &value->integer);
}

static bool read_time(const char *text, struct value *value)
{
    bool has_seconds = strlen(text) != strlen("10:00");
    g_autofree char *instant = g_strconcat("1970-01-02T", text, has_seconds ? "" : ":00", NULL);
    bool ok = instant_parse(instant, &value->integer);
    value->integer %= DAYS(1);
    return ok;
}

static const struct {
    bool (*read)(const char *text, struct value *value);
    const char *expected;
} readers[FIELD_TYPE_COUNT] = {
    [FIELD_NUMBER] = {read_number, "a number such as 1234.5"},
    [FIELD_CURRENCY] = {read_number, "a number such as 1234.5"},
    [FIELD_PERCENT] = {read_number, "a number such as 12.5"},
    [FIELD_INTEGER] = {read_integer, "a whole number such as 1234"},
    [FIELD_CHECKBOX] = {read_checkbox, "true or false"},
    [FIELD_DATE] = {read_date, "a date such as 2026-01-31"},
    [FIELD_DATE_TIME] = {read_date_time, "a date and time such as 2026-01-31T10:00:00Z"},
    [FIELD_TIME] = {read_time, "a time such as 10:00:00"},
    [FIELD_ID] = {NULL, "a record ID"},
    [FIELD_LOOKUP] = {NULL, "a record ID"},
};

static bool fail_to_read(const struct field *field, const char *token, const char *text, GError **error)
{
    g_autofree char *shown = g_utf8_make_valid(text, -1);
    sf_fail(error, SF_JSON_PARSER_ERROR,
            "Cannot deserialize instance of %s from %s value %s or request may be missing a required field",
            field_types[field->type].describe, token, shown);
    sf_blame(error, field->name);
    return false;
}

bool record_refuse_write(const char *field_names, GError **error)
{
    sf_fail(error, SF_INVALID_FIELD_FOR_INSERT_UPDATE,
            "Unable to create/update fields: %s. Please check the security settings of this field and verify "
            "that it is read/write for your profile or permission set.",
            field_names);
    g_auto(GStrv) names = g_strsplit(field_names, ", ", -1);
    for (char **name = names; *name; name++)
        sf_blame(error, *name);
    return false;
}

bool record_refuse_id(const struct field *field, const char *text, GError **error)
{
    sf_fail(error, SF_MALFORMED_ID, "%s: id value of incorrect type: %s", field->label, text);
    sf_blame(error, field->name);
    return false;
}

static bool parse_scalar(struct record *record, const struct field *field, const char *text, GError **error)
{
    struct value value = {field_kind(field)};
    char id[RECORD_ID_SIZE];
    if (value.kind == VALUE_TEXT) {
        if (!record_id_parse(id, text))
            return record_refuse_id(field, text, error);
        value.text = id;
    } else if (!readers[field->type].read(text, &value)) {
        return fail_to_read(field, "VALUE_STRING", text, error);
    }
    record_set(record, field, value);
    return true;
}

static bool is_utf8(const char *text, size_t length)
{
    unsigned char all = 0;
    for (size_t i = 0; i < length; i++)
        all |= (unsigned char)text[i];
    return all < 0x80 || g_utf8_validate_len(text, length, NULL);
}

/* Assumption: text is trimmed, and blank text is null. */
bool record_parse(struct record *record, const struct field *field, const char *text, GError **error)
{
    if (!field_is_stored(field))
        return record_refuse_write(field->name, error);
    while (text && g_ascii_isspace(*text))
        text++;
    if (!text || !*text) {
        bool is_empty_file = text && field->type == FIELD_BLOB;
        if (is_empty_file)
            record_set_text(record, field, "", 0);
        else
            record_set(record, field, (struct value){VALUE_NULL});
        return true;
    }
    size_t length = strlen(text);
    while (g_ascii_isspace(text[length - 1]))
        length--;
    bool is_scalar = readers[field->type].expected;
    if (!is_utf8(text, length) || (is_scalar && length >= SCALAR_SIZE))
        return fail_to_read(field, "VALUE_STRING", text, error);
    /* A selection far past its field's length is left as it is, for validation to refuse. */
    if (field->type == FIELD_MULTI_PICKLIST && length < MAX_SELECTION_BYTES) {
        g_autofree char *sorted = picklist_sort_selection(field, text);
        record_set(record, field, (struct value){*sorted ? VALUE_TEXT : VALUE_NULL, .text = sorted});
        return true;
    }
    if (!is_scalar) {
        /* Salesforce keeps an e-mail address in lower case, and a picklist's value as it is listed. */
        g_autofree char *lowered = field->type == FIELD_EMAIL ? g_ascii_strdown(text, (gssize)length) : NULL;
        const char *respelled = field->values ? picklist_find(field, text, length) : lowered;
        record_set_text(record, field, respelled ? respelled : text, length);
        return true;
    }
    char trimmed[SCALAR_SIZE];
    g_strlcpy(trimmed, text, length + 1);
    return parse_scalar(record, field, trimmed, error);
}

static const char *token_of(const json_t *json)
{
    static const char *const tokens[] = {
        [JSON_OBJECT] = "START_OBJECT",     [JSON_ARRAY] = "START_ARRAY", [JSON_INTEGER] = "VALUE_NUMBER_INT",
        [JSON_REAL] = "VALUE_NUMBER_FLOAT", [JSON_TRUE] = "VALUE_TRUE",   [JSON_FALSE] = "VALUE_FALSE",
    };
    return tokens[json_typeof(json)];
}

bool record_parse_json(struct record *record, const struct field *field, const json_t *json, GError **error)
{
    /* A file may part a date from its time by a space, but a client may not. */
    bool has_time = field->type == FIELD_DATE_TIME && json_string_length(json) > INSTANT_DATE_LENGTH;
    if (has_time && json_string_value(json)[INSTANT_DATE_LENGTH] == ' ')
        return fail_to_read(field, "VALUE_STRING", json_string_value(json), error);
    if (json_is_string(json) || json_is_null(json) || !field_is_stored(field))
        return record_parse(record, field, json_string_value(json), error);
    if (json_is_number(json) && field_kind(field) == VALUE_NUMBER) {
        record_set(record, field, (struct value){VALUE_NUMBER, .number = json_number_value(json)});
        return true;
    }
    if (json_is_object(json) || json_is_array(json))
        return fail_to_read(field, token_of(json), json_is_object(json) ? "{" : "[", error);

    /* Assumption: a number for a date counts milliseconds since 1970, as Java clients send it. */
    char instant[INSTANT_SIZE];
    g_autofree char *text = jw_dump(json);
    bool is_epoch = json_is_integer(json) && (field->type == FIELD_DATE || field->type == FIELD_DATE_TIME);
    return record_parse(record, field, is_epoch ? instant_format(json_integer_value(json), instant) : text,
                        NULL) ||
           fail_to_read(field, token_of(json), text, error);
}

bool record_read_member(struct record *record, const char *name, const json_t *json, GError **error)
{
    const struct field *field = object_field(record->object, name);
    if (field)
        return record_parse_json(record, field, json, error);
    return g_str_equal(name, "attributes") ||
           sf_fail(error, SF_INVALID_FIELD, "No such column '%s' on sobject of type %s", name,
                   record->object->name);
}

bool record_check_body(const json_t *body, GError **error)
{
    return json_is_object(body) ||
           sf_fail(error, SF_JSON_PARSER_ERROR,
                   "Json Deserialization failed: expected an object with the record's fields");
}

bool record_read_json(struct record *record, const json_t *body, GError **error)
{
    const char *name = NULL;
    json_t *json = NULL;
    json_object_foreach ((json_t *)body, name, json)
        if (!record_read_member(record, name, json, error))
            return false;
    return record_check_body(body, error);
}

bool record_parse_node(struct record *record, const struct field *field, const struct node *value,
                       GError **error)
{
    if (!field_is_stored(field))
        return node_fail(value, error, "%s is set through its parts, such as %s", field->name,
                         field->members[0]->name);
    const char *expected = readers[field->type].expected;
    if (node_is(value, NODE_LIST) || node_is(value, NODE_MAP))
        return node_fail(value, error, "%s takes %s", field->name, expected ? expected : "text");
    return record_parse(record, field, node_text(value, NULL, NULL), NULL) ||
           node_fail(value, error, "%s takes %s, not \"%s\"", field->name, expected, value->text);
}

bool record_read_entry(struct record *record, const struct node_entry *entry, bool templates, GError **error)
{
    const struct field *field = object_need_field(record->object, entry->key->text, entry->key, error);
    if (!field)
        return false;
    if (templates && node_is(entry->value, NODE_SCALAR) && strstr(entry->value->text, "${"))
        return true;
    if (record->values[field->index].kind != VALUE_UNSET)
        return node_fail(entry->key, error, "%s is given twice", field->name);
    return record_parse_node(record, field, entry->value, error);
}

bool record_read_node(struct record *record, const struct node *fields, bool templates, GError **error)
{
    node_foreach (fields, entry)
        if (!record_read_entry(record, entry, templates, error))
            return false;
    return true;
}
