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
