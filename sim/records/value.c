/* Comparing and measuring values, and writing them out. */
#include "base/instant.h"
#include "base/jw.h"
#include "sim/records/record.h"

/* The members of a compound as the REST API lists them. */
static const char *const address_keys[] = {"city",      "country",   "countryCode", "geocodeAccuracy",
                                           "latitude",  "longitude", "postalCode",  "state",
                                           "stateCode", "street"};

/* Salesforce sorts by the capital letter, which puts an underscore after Z. */
static inline gunichar next_folded(const char **text)
{
    unsigned char byte = (unsigned char)**text;
    if (byte < 0x80) {
        ++*text;
        return byte >= 'a' && byte <= 'z' ? byte - ('a' - 'A') : byte;
    }
    gunichar letter = g_utf8_get_char(*text);
    *text = g_utf8_next_char(*text);
    return g_unichar_toupper(g_unichar_tolower(g_unichar_toupper(letter)));
}

int text_compare(const char *a, size_t a_length, const char *b, size_t b_length)
{
    const char *a_end = a + a_length;
    const char *b_end = b + b_length;
    /* The keys of an index mostly begin alike. */
    for (uint32_t x, y; MIN(a_end - a, b_end - b) >= (ptrdiff_t)sizeof x; a += sizeof x, b += sizeof y) {
        memcpy(&x, a, sizeof x);
        memcpy(&y, b, sizeof y);
        if (x != y || x & 0x80808080)
            break;
    }
    while (a < a_end && b < b_end) {
        if (*a == *b && (unsigned char)*a < 0x80) {
            a++;
            b++;
            continue;
        }
        gunichar x = next_folded(&a);
        gunichar y = next_folded(&b);
        if (x != y)
            return x < y ? -1 : 1;
    }
    return (a < a_end) - (b < b_end);
}

/* This is FNV-1a over the folded letters. */
uint64_t text_hash(const char *text)
{
    uint64_t hash = 0xCBF29CE484222325;
    while (*text)
        hash = (hash ^ next_folded(&text)) * 0x100000001B3;
    return hash;
}

size_t text_fitting_bytes(const char *text, size_t most)
{
    size_t length = strlen(text);
    if (length <= most)
        return length;
    const char *end = text;
    for (size_t units = 0; *end; end = g_utf8_next_char(end)) {
        units += (unsigned char)*end >= 0xF0 ? 2 : 1;
        if (units > most)
            break;
    }
    return (size_t)(end - text);
}

static bool is_moment(enum field_type type)
{
    return type == FIELD_DATE || type == FIELD_DATE_TIME || type == FIELD_TIME;
}

static void write_moment(GString *out, enum field_type type, int64_t ms)
{
    enum { TIME_START = INSTANT_DATE_LENGTH + 1 };
    char text[INSTANT_SIZE];
    instant_format(ms, text);
    if (type == FIELD_DATE) {
        jw_append(out, text, INSTANT_DATE_LENGTH);
    } else if (type == FIELD_TIME) {
        jw_append(out, text + TIME_START, INSTANT_SIZE - 1 - TIME_START);
    } else {
        jw_append(out, text, INSTANT_LOCAL_LENGTH);
        jw_append(out, "+0000", strlen("+0000"));
    }
}

void value_write_text(GString *out, enum field_type type, const struct value *value)
{
    if (value_is_empty(value))
        return;
    if (value->kind == VALUE_TEXT)
        g_string_append(out, value->text);
    else if (value->kind == VALUE_NUMBER)
        jw_append_double(out, value->number);
    else if (type == FIELD_CHECKBOX)
        g_string_append(out, value->integer ? "true" : "false");
    else if (is_moment(type))
        write_moment(out, type, value->integer);
    else
        jw_append_integer(out, value->integer);
}

void value_write_json(GString *out, enum field_type type, const struct value *value)
{
    if (value->kind == VALUE_TEXT) {
        jw_string(out, value->text);
    } else if (value_is_empty(value)) {
        jw_null(out);
    } else if (is_moment(type)) {
        jw_raw(out, "\"", 1);
        write_moment(out, type, value->integer);
        jw_append(out, "\"", 1);
    } else {
        jw_separate(out);
        value_write_text(out, type, value);
    }
}

void compound_write_json(GString *out, const struct field *field, const struct value *members)
{
    bool empty = true;
    for (size_t i = 0; i < field->member_count; i++)
        empty = empty && value_is_empty(&members[i]);
    if (empty) {
        jw_null(out);
        return;
    }
    jw_object(out);
    for (size_t k = 0; k < G_N_ELEMENTS(address_keys); k++) {
        for (size_t i = 0; i < field->member_count; i++) {
            if (g_ascii_strcasecmp(address_keys[k], field->members[i]->member_name) != 0)
                continue;
            jw_key(out, address_keys[k]);
            value_write_json(out, field->members[i]->type, &members[i]);
        }
    }
    jw_object_end(out);
}

char *record_blob_path(const struct record *record, const struct field *field)
{
    return g_strdup_printf("/services/data/v66.0/sobjects/%s/%s/%s", record->object->name, record_id(record),
                           field->name);
}

void record_write_field(GString *out, const struct record *record, const struct field *field)
{
    bool has_blob = field->type == FIELD_BLOB && !value_is_empty(&record->values[field->index]);
    g_autofree char *path = has_blob ? record_blob_path(record, field) : NULL;
    if (path)
        jw_string(out, path);
    else if (field_is_stored(field))
        value_write_json(out, field->type, &record->values[field->index]);
    else
        compound_write_json(out, field, &record->values[field->members[0]->index]);
}
