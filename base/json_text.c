#include "base/json_text.h"

#include "base/jw.h"
#include "base/span.h"

#include <glib.h>

/* Returns the closing quote, or else the last character. */
static const char *skip_string(const char *quote, const char *end)
{
    const char *at = quote + 1;
    while (at < end && *at != '"')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return MIN(at, end - 1);
}

/* Broken text may be miscounted, but only after the place where a parser stops. */
bool json_exceeds(const char *text, size_t length, size_t max_values)
{
    if (length / 2 < max_values)
        return false;
    size_t values = 1, depth = 0;
    bool just_opened = false;
    for (const char *at = text, *end = text + length; at < end && values <= max_values; at++) {
        if (g_ascii_isspace(*at))
            continue;
        bool opens = *at == '[' || *at == '{', closes = *at == ']' || *at == '}';
        values += *at == ',' || (just_opened && !closes);
        just_opened = opens;
        depth += opens;
        depth -= closes && depth > 0;
        if (depth == 0 || depth > JSON_PARSER_MAX_DEPTH)
            return false;
        if (*at == '"')
            at = skip_string(at, end);
    }
    return values > max_values;
}

/* Spans read valid text several times faster, but jansson knows the options, and what is wrong where. */
static json_t *load(const char *text, size_t length, size_t flags, json_error_t *why)
{
    struct span value = {0};
    if (length > 0 && !(flags & JSON_DECODE_INT_AS_REAL))
        value = (flags & JSON_DISABLE_EOF_CHECK ? span_parse_first : span_parse)(text, length);
    bool is_plain = value.at && span_walk(value).at && !memmem(value.at, value.size, "\\u", 2);
    bool repeats_key = false;
    g_autoptr(json_t) tree =
        is_plain ? span_to_tree(value, flags & JSON_REJECT_DUPLICATES ? &repeats_key : NULL) : NULL;
    if (!tree || repeats_key)
        return json_loadb(text, length, flags, why);
    if (why)
        why->position = (int)(value.at + value.size - text);
    return g_steal_pointer(&tree);
}

bool json_lists(const json_t *array, const char *text)
{
    for (size_t i = 0; text && i < json_array_size(array); i++)
        if (g_strcmp0(json_string_value(json_array_get(array, i)), text) == 0)
            return true;
    return false;
}

json_t *json_read(const char *text, size_t length, size_t max_values, size_t flags, json_error_t *why)
{
    if (!json_exceeds(text, length, max_values))
        return load(text, length, flags, why);
    if (why) {
        *why = (json_error_t){.line = 1, .column = 1};
        g_snprintf(why->text, sizeof why->text, "more than the limit of %zu values", max_values);
        why->text[sizeof why->text - 1] = json_error_out_of_memory; /* where jansson keeps the code */
    }
    return NULL;
}
