#include "base/xml_text.h"

#include "base/jw.h"

#define REPLACEMENT "\xEF\xBF\xBD"

/* What stands for the character at `at`, and how many bytes that has; NULL if it stands for itself. */
static const char *escape_of(const char *at, size_t *size)
{
    *size = 1;
    switch (*at) {
    case '&':
        return "&amp;";
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '\r':
        return "&#13;";
    case '\n':
    case '\t':
        return NULL;
    case '\xEF':
        *size = 3;
        return at[1] == '\xBF' && (at[2] == '\xBE' || at[2] == '\xBF') ? REPLACEMENT : NULL;
    default:
        return (unsigned char)*at < ' ' ? REPLACEMENT : NULL;
    }
}

void xml_text_append(GString *out, const char *text)
{
    const char *plain = text, *at = text;
    for (size_t size; *at; at += size) {
        const char *escape = escape_of(at, &size);
        if (escape) {
            jw_append(out, plain, (size_t)(at - plain));
            g_string_append(out, escape);
            plain = at + size;
        }
    }
    jw_append(out, plain, (size_t)(at - plain));
}

void xml_append_json(GString *out, const char *name, const char *attributes, json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        xml_append_json(out, name, attributes, json_array_get(value, i));
    if (json_is_array(value))
        return;
    g_string_append_printf(out, "<%s%s>", name, attributes);
    const char *key = NULL;
    json_t *member = NULL;
    json_object_foreach (value, key, member)
        xml_append_json(out, key, "", member);
    g_autofree char *bare = json_is_number(value) || json_is_boolean(value) ? jw_dump(value) : NULL;
    if (bare || json_is_string(value))
        xml_text_append(out, bare ? bare : json_string_value(value));
    g_string_append_printf(out, "</%s>", name);
}
