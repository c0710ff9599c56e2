#include "conformance/import/fields.h"

#include "base/instant.h"
#include "base/json_text.h"
#include "conformance/import/field_lists.h"
#include "conformance/import/values.h"
#include "wire/change_header.h"
#include "wire/record_id.h"

enum { MOST_DIGITS = 18, LONGEST_TEXT = 255 };

/* These say when and by whom, which a reproduction needs, and every object or event has them. */
static const char *const audit_dates[] = {"CreatedDate", "LastModifiedDate", "SystemModstamp", NULL};

/* What the values of a field have shown so far. */
struct guess {
    bool typed; /* false while they have all been null */
    enum field_type type;
    int scale;
};

struct field_book {
    const struct meta *meta;
    struct mask *mask;
    GHashTable *guesses; /* "Object.Field" */
    json_t *unknown;     /* {Object: {Field: true}}, in the order met */
};

struct field_book *field_book_new(const struct meta *meta, struct mask *mask)
{
    struct field_book *book = g_new(struct field_book, 1);
    *book = (struct field_book){meta, mask, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                                json_object()};
    return book;
}

void field_book_free(struct field_book *book)
{
    g_hash_table_unref(book->guesses);
    json_decref(book->unknown);
    g_free(book);
}

/* An object that the org lacks will get the usual fields, which Account or any event has too. */
static const struct field *known_field(const struct field_book *book, const char *object_name,
                                       const char *name)
{
    const struct object *object = meta_object(book->meta, object_name);
    if (!object)
        object = meta_event(book->meta, object_name);
    if (object)
        return object_field(object, name);
    const struct object *model = meta_object(book->meta, "Account");
    const struct field *field = object_field(model, name);
    if (!field)
        return NULL;
    bool is_usual = field->flags & FIELD_SYSTEM || field == model->owner || field == model->name_field;
    return is_usual ? field : NULL;
}

static enum field_type guess_text(const char *text, bool all_text)
{
    char id[RECORD_ID_SIZE];
    int64_t ms;
    if (strlen(text) == RECORD_ID_LENGTH && record_id_parse(id, text) && strcmp(id, text) == 0 &&
        strstr(text, "00"))
        return FIELD_ID;
    if (instant_parse_date(text, &ms))
        return FIELD_DATE;
    if (strlen(text) == INSTANT_SIZE - 1 && instant_parse(text, &ms))
        return FIELD_DATE_TIME;
    if (g_regex_match_simple("^\\d\\d:\\d\\d:\\d\\d\\.\\d{3}Z$", text, 0, 0))
        return FIELD_TIME;
    if (all_text && (strcmp(text, "true") == 0 || strcmp(text, "false") == 0))
        return FIELD_CHECKBOX;
    if (all_text && g_regex_match_simple("^-?(0|[1-9]\\d*)\\.(0|\\d*[1-9])$", text, 0, 0))
        return FIELD_NUMBER;
    return g_utf8_strlen(text, -1) > LONGEST_TEXT ? FIELD_LONG_TEXT : FIELD_TEXT;
}

static enum field_type guess_type(const json_t *value, bool all_text)
{
    if (json_is_string(value))
        return guess_text(json_string_value(value), all_text);
    if (json_is_object(value))
        return json_object_get(value, "diff") ? FIELD_LONG_TEXT : FIELD_GEOLOCATION;
    return json_is_boolean(value) ? FIELD_CHECKBOX : FIELD_NUMBER;
}

static struct guess *find_guess(const struct field_book *book, const char *object, const char *name)
{
    g_autofree char *key = g_strjoin(".", object, name, NULL);
    return g_hash_table_lookup(book->guesses, key);
}

static struct guess *add_guess(struct field_book *book, const char *object, const char *name)
{
    struct guess *guess = g_new(struct guess, 1);
    *guess = (struct guess){false, FIELD_TEXT};
    g_hash_table_insert(book->guesses, g_strjoin(".", object, name, NULL), guess);
    if (!json_object_get(book->unknown, object))
        json_object_set_new(book->unknown, object, json_object());
    json_object_set_new(json_object_get(book->unknown, object), name, json_true());
    return guess;
}

static int count_decimals(const json_t *value)
{
    g_autofree char *text = json_is_string(value) ? g_strdup(json_string_value(value)) : jw_dump(value);
    const char *point = strchr(text, '.');
    return point && strcmp(point, ".0") != 0 ? (int)MIN(strlen(point + 1), MOST_DIGITS / 2) : 0;
}

static bool is_compound(const json_t *value)
{
    size_t coordinates =
        !!values_get((json_t *)value, "latitude") + !!values_get((json_t *)value, "longitude");
    return json_object_get(value, "diff") || (coordinates > 0 && coordinates == json_object_size(value));
}

static void fit_members(const struct field *compound, json_t *members, const struct capture *capture,
                        struct remarks *remarks)
{
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe (members, next, name, value) {
        if (compound_member(compound, name))
            continue;
        remarks_add(remarks, capture->place, "Left out %s.%s, which the org lacks", compound->name, name);
        json_object_del(members, name);
    }
}

static void fit_values(const struct field_book *book, const struct capture *capture, struct remarks *remarks)
{
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe (capture->values, next, name, value) {
        const struct field *field = known_field(book, capture->object, name);
        bool is_nested = json_is_array(value) || (json_is_object(value) && !is_compound(value));
        /* Java and Go print no quotes, so "a, b=c" in a text reads as a field b. */
        bool may_be_text = capture->untyped && !capture->xml && !field && !g_str_has_suffix(name, "__c");
        if (may_be_text && book->mask)
            remarks_add(remarks, capture->place,
                        "Left %s unmasked as a field's name, though it may be part of the text before it",
                        name);
        if (field && capture->kind == CAPTURE_CHANGE && field->flags & FIELD_NOT_IN_EVENTS) {
            remarks_add(remarks, capture->place, "Left out %s, which change events do not carry", name);
            json_object_del(capture->values, name);
        } else if (field && field->member_count > 0 && json_is_object(value)) {
            fit_members(field, value, capture, remarks);
        } else if (is_nested) {
            g_autofree char *text = jw_dump(value);
            remarks_add(remarks, capture->place,
                        "Wrote %s as JSON text, as the org has no such compound field", name);
            json_object_set_new(capture->values, name, json_string(text));
        }
    }
}

/* A header may list fields that have no value in the payload, and members of what is now text. */
static json_t *fit_list(struct field_book *book, const struct capture *capture, const json_t *paths)
{
    json_t *fitted = json_array();
    for (size_t i = 0; i < json_array_size(paths); i++) {
        const char *path = json_string_value(json_array_get(paths, i));
        g_auto(GStrv) parts = g_strsplit(path, ".", 2);
        const struct field *field = known_field(book, capture->object, parts[0]);
        bool has_members =
            field ? field->member_count > 0 : is_compound(json_object_get(capture->values, parts[0]));
        bool lacks_member = field && has_members && parts[1] && !compound_member(field, parts[1]);
        if (lacks_member || (field && field->flags & FIELD_NOT_IN_EVENTS))
            continue;
        if (!field && !find_guess(book, capture->object, parts[0]))
            add_guess(book, capture->object, parts[0]);
        if (!json_lists(fitted, has_members ? path : parts[0]))
            json_array_append_new(fitted, json_string(has_members ? path : parts[0]));
    }
    return fitted;
}

void field_book_fit(struct field_book *book, const struct capture *capture, struct remarks *remarks)
{
    fit_values(book, capture, remarks);
    field_book_learn(book, capture->object, capture->values, capture->untyped);
    for (size_t list = 0; list < LIST_COUNT; list++) {
        const char *key = header_field_names[HEADER_NULLED_FIELDS + list];
        const json_t *paths = json_object_get(capture->header, key);
        if (paths)
            json_object_set_new(capture->header, key, fit_list(book, capture, paths));
    }
}

void field_book_learn(struct field_book *book, const char *object, json_t *values, bool all_text)
{
    const char *name;
    json_t *value;
    json_object_foreach (values, name, value) {
        if (known_field(book, object, name))
            continue;
        struct guess *guess = find_guess(book, object, name);
        guess = guess ? guess : add_guess(book, object, name);
        if (json_is_null(value))
            continue;
        enum field_type type = guess_type(value, all_text);
        if (type == FIELD_NUMBER)
            guess->scale = MAX(guess->scale, count_decimals(value));
        bool is_long = type == FIELD_LONG_TEXT || guess->type == FIELD_LONG_TEXT;
        if (guess->typed && type != guess->type)
            type = is_long ? FIELD_LONG_TEXT : FIELD_TEXT;
        guess->type = type;
        guess->typed = true;
    }
}

json_t *field_literal(json_t *value)
{
    if (!json_is_string(value))
        return json_incref(value);
    g_autoptr(GString) text = g_string_new(json_string_value(value));
    g_string_replace(text, "${", "$${", 0);
    return json_string(text->str);
}

/* Avro's clients have dates and times as milliseconds, and some connectors have instants in other units. */
static json_t *retype_time(enum field_type type, json_t *value)
{
    char text[INSTANT_SIZE];
    g_autoptr(json_t) parsed = values_parse(value);
    const json_t *number = parsed ? parsed : value;
    int64_t ms = json_integer_value(number);
    if (!json_is_number(number))
        return json_incref(value);
    if (type == FIELD_DATE_TIME && !values_time(number, &ms))
        ms = json_integer_value(number);
    instant_format(ms, text);
    if (type == FIELD_DATE)
        return json_stringn(text, INSTANT_DATE_LENGTH);
    return json_string(type == FIELD_TIME ? text + INSTANT_DATE_LENGTH + 1 : text);
}

/* XML and printed maps have numbers and booleans as text. */
static json_t *retype(enum field_type type, json_t *value)
{
    if (type == FIELD_DATE || type == FIELD_DATE_TIME || type == FIELD_TIME)
        return retype_time(type, value);
    json_t *parsed = field_types[type].kind != VALUE_TEXT ? values_parse(value) : NULL;
    return parsed ? parsed : json_incref(value);
}

static json_t *write_scalar(const struct field_book *book, enum field_type type, const char *name,
                            json_t *value)
{
    g_autoptr(json_t) typed = retype(type, value);
    int64_t ms;
    bool is_audit_date = g_strv_contains(audit_dates, name) && json_is_string(typed) &&
                         instant_parse(json_string_value(typed), &ms);
    bool is_harmless = is_audit_date || (type == FIELD_CHECKBOX && strcmp(name, "IsDeleted") == 0);
    return book->mask && !is_harmless ? mask_value(book->mask, type, name, typed) : field_literal(typed);
}

static enum field_type type_of_member(const struct field *compound, const char *name)
{
    if (g_ascii_strcasecmp(name, "Latitude") == 0 || g_ascii_strcasecmp(name, "Longitude") == 0)
        return FIELD_GEOLOCATION;
    const struct field *member = compound_member(compound, name);
    return member ? member->type : FIELD_TEXT;
}

static json_t *write_field(const struct field_book *book, const char *object, const char *name, json_t *value)
{
    const struct field *field = known_field(book, object, name);
    enum field_type type = field ? field->type : find_guess(book, object, name)->type;
    if (!json_is_object(value))
        return write_scalar(book, type, name, value);
    json_t *members = json_object(), *member;
    const char *member_name;
    json_object_foreach (value, member_name, member)
        json_object_set_new(members, member_name,
                            write_scalar(book, type_of_member(field, member_name), member_name, member));
    return members;
}

json_t *field_book_write(struct field_book *book, const char *object, json_t *values)
{
    json_t *written = json_object(), *value;
    const char *name;
    json_object_foreach (values, name, value)
        json_object_set_new(written, name, write_field(book, object, name, value));
    return written;
}

static json_t *define_field(const char *name, const struct guess *guess)
{
    const char *type = field_types[guess->type == FIELD_ID ? FIELD_TEXT : guess->type].name;
    json_t *options = json_pack("{ss}", "type", type);
    if (guess->type == FIELD_NUMBER && guess->scale > 0)
        json_object_update_new(options, json_pack("{sisi}", "precision", MOST_DIGITS, "scale", guess->scale));
    if (!g_str_has_suffix(name, "__c"))
        json_object_set_new(options, "standard", json_true());
    if (json_object_size(options) > 1)
        return options;
    json_decref(options);
    return json_string(type);
}

json_t *field_book_define(const struct field_book *book, const char *object)
{
    json_t *fields = json_object(), *ignored;
    const char *name;
    json_object_foreach (json_object_get(book->unknown, object), name, ignored)
        json_object_set_new(fields, name, define_field(name, find_guess(book, object, name)));
    return fields;
}
