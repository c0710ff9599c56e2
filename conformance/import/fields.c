#include "conformance/import/fields.h"

#include "base/instant.h"
#include "base/json_text.h"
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
    return field && (field->flags & FIELD_SYSTEM || field == model->owner || field == model->name_field)
               ? field
               : NULL;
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

/* XML has numbers as text, and the npm client has dates as numbers. */
static json_t *retype(enum field_type type, json_t *value)
{
    char text[INSTANT_SIZE];
    bool is_time = type == FIELD_DATE || type == FIELD_DATE_TIME || type == FIELD_TIME;
    if (is_time && json_is_integer(value)) {
        instant_format(json_integer_value(value), text);
        if (type == FIELD_DATE)
            return json_stringn(text, INSTANT_DATE_LENGTH);
        return json_string(type == FIELD_TIME ? text + INSTANT_DATE_LENGTH + 1 : text);
    }
    bool is_bare = !is_time && field_types[type].kind != VALUE_TEXT;
    json_t *parsed = is_bare && json_is_string(value)
                         ? json_read(json_string_value(value), json_string_length(value), JSON_MAX_VALUES,
                                     JSON_DECODE_ANY, NULL)
                         : NULL;
    return parsed ? parsed : json_incref(value);
}

static json_t *write_scalar(const struct field_book *book, enum field_type type, json_t *value, bool kept)
{
    g_autoptr(json_t) typed = retype(type, value);
    return book->mask && !kept ? mask_value(book->mask, type, typed) : field_literal(typed);
}

static enum field_type type_of_member(const struct field *compound, const char *name)
{
    if (g_ascii_strcasecmp(name, "Latitude") == 0 || g_ascii_strcasecmp(name, "Longitude") == 0)
        return FIELD_GEOLOCATION;
    for (size_t i = 0; compound && i < compound->member_count; i++)
        if (strcmp(compound->members[i]->member_name, name) == 0)
            return compound->members[i]->type;
    return FIELD_TEXT;
}

static json_t *write_field(const struct field_book *book, const char *object, const char *name, json_t *value)
{
    const struct field *field = known_field(book, object, name);
    enum field_type type = field ? field->type : find_guess(book, object, name)->type;
    if (!json_is_object(value))
        return write_scalar(book, type, value, g_strv_contains(audit_dates, name));
    json_t *members = json_object(), *member;
    const char *member_name;
    json_object_foreach (value, member_name, member)
        json_object_set_new(members, member_name,
                            write_scalar(book, type_of_member(field, member_name), member, false));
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
