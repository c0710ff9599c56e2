#include "conformance/import/values.h"

#include "base/instant.h"
#include "base/json_text.h"
#include "wire/avro.h"
#include "wire/replay_id.h"

#include <math.h>

#define LEAST_MILLISECONDS 1e11
#define MOST_MILLISECONDS 1e14
#define MOST_EXACT_DOUBLE 9e15

static const char *const text_wrappers[] = {"string", "bytes", "array", "map", "Switchable_PersonName",
                                            "S",      "M",     "L",     NULL};
static const char *const bare_wrappers[] = {"long", "int", "double", "float", "boolean", "N", "BOOL", NULL};

bool values_key_is(const char *key, const char *name)
{
    for (;; key++, name++) {
        while (*key == '_' || *key == '-')
            key++;
        name += *name == '-';
        if (g_ascii_tolower(*key) != g_ascii_tolower(*name))
            return false;
        if (!*key)
            return true;
    }
}

bool values_key_in(const char *key, const char *const *names)
{
    while (*names && !values_key_is(key, *names))
        names++;
    return *names != NULL;
}

json_t *values_get(json_t *object, const char *name)
{
    const char *key;
    json_t *value = json_object_get(object, name);
    if (value)
        return value;
    json_object_foreach (object, key, value)
        if (values_key_is(key, name))
            return value;
    return NULL;
}

json_t *values_parse(const json_t *text)
{
    return json_is_string(text) ? json_read(json_string_value(text), json_string_length(text),
                                            JSON_MAX_VALUES, JSON_DECODE_ANY, NULL)
                                : NULL;
}

static json_t *unwrap_one(json_t *object)
{
    const char *key = json_object_iter_key(json_object_iter(object));
    json_t *inner = json_object_get(object, key);
    if (strcmp(key, "NULL") == 0 || strcmp(key, "null") == 0)
        return json_null();
    if (g_strv_contains(text_wrappers, key) || strchr(key, '.'))
        return json_incref(inner);
    if (!g_strv_contains(bare_wrappers, key))
        return json_incref(object);
    json_t *parsed = values_parse(inner);
    return parsed ? parsed : json_incref(inner);
}

json_t *values_unwrap(json_t *value)
{
    size_t i;
    json_t *member;
    json_array_foreach (value, i, member)
        json_array_set_new(value, i, values_unwrap(member));
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        json_object_iter_set_new(value, at, values_unwrap(json_object_iter_value(at)));
    return json_object_size(value) == 1 ? unwrap_one(value) : json_incref(value);
}

static bool read_number(const json_t *value, double *number)
{
    char *end = NULL;
    const char *text = json_string_value(value);
    *number = text && g_ascii_isdigit(*text) ? g_ascii_strtod(text, &end) : json_number_value(value);
    bool is_numeral = end && !*end;
    return (json_is_number(value) || is_numeral) && *number >= 0 && isfinite(*number);
}

bool values_integer(const json_t *value, int64_t *integer)
{
    gint64 parsed = json_integer_value(value);
    double number;
    const char *text = json_string_value(value);
    bool is_digits = text && g_ascii_string_to_signed(text, 10, 0, G_MAXINT64, &parsed, NULL);
    if (json_is_integer(value) || is_digits)
        *integer = parsed;
    else if (read_number(value, &number) && number < MOST_EXACT_DOUBLE && number == floor(number))
        *integer = (int64_t)number;
    else
        return false;
    return *integer >= 0;
}

bool values_time(const json_t *value, int64_t *time_ms)
{
    double number;
    if (!read_number(value, &number))
        return json_is_string(value) && instant_parse(json_string_value(value), time_ms) && *time_ms >= 0;
    if (number < LEAST_MILLISECONDS)
        number *= 1000;
    while (number > MOST_MILLISECONDS)
        number /= 1000;
    *time_ms = llround(number);
    return true;
}

GBytes *values_bytes(const json_t *value)
{
    const char *text = json_string_value(value);
    if (text)
        return g_str_has_prefix(text, "base64:") ? replay_id_parse(text) : avro_bytes_from_base64(text);
    const json_t *list = json_is_array(value) ? value : json_object_get(value, "data");
    GString *bytes = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(list); i++)
        g_string_append_c(bytes, (char)json_integer_value(json_array_get(list, i)));
    return g_string_free_to_bytes(bytes);
}

bool values_replay_id(const json_t *value, int64_t *position)
{
    if (!values_integer(value, position)) {
        g_autoptr(GBytes) bytes = values_bytes(value);
        if (!bytes || !replay_id_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), position))
            return false;
    }
    return *position > 0 && *position < INT64_MAX / 4;
}
