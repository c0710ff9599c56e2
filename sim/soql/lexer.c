#include "sim/soql/lexer.h"

#include <math.h>
#include <string.h>

static const char *end_of_word(const char *p)
{
    while (g_ascii_isalnum(*p) || *p == '_' || (*p == '.' && g_ascii_isalpha(p[1])))
        p++;
    return p;
}

static const char *end_of_numeral(const char *p)
{
    while (g_ascii_isdigit(*p) || (*p && strchr(".:+-TZ", *p)))
        p++;
    return p;
}

/* Returns the closing quote, or the end of the text. */
static const char *end_of_string(const char *p)
{
    while (*p && *p != '\'')
        p += *p == '\\' && p[1] ? 2 : 1;
    return p;
}

static const char *end_of_symbol(const char *p)
{
    bool pair = (strchr("<>!", p[0]) && p[1] == '=') || (p[0] == '<' && p[1] == '>');
    return pair ? p + 2 : g_utf8_next_char(p);
}

struct soql_token soql_scan(const char *text)
{
    while (g_ascii_isspace(*text))
        text++;
    enum soql_token_type type = SOQL_TOKEN_END;
    const char *end = text;
    if (g_ascii_isalpha(*text)) {
        type = SOQL_TOKEN_WORD;
        end = end_of_word(text);
    } else if (*text == '\'') {
        end = end_of_string(text + 1);
        type = *end ? SOQL_TOKEN_STRING : SOQL_TOKEN_UNCLOSED;
        end += type == SOQL_TOKEN_STRING;
    } else if (g_ascii_isdigit(*text) || (*text && strchr("+-.", *text) && g_ascii_isdigit(text[1]))) {
        type = SOQL_TOKEN_NUMERAL;
        end = end_of_numeral(text);
    } else if (*text) {
        type = SOQL_TOKEN_SYMBOL;
        end = end_of_symbol(text);
    }
    return (struct soql_token){.type = type, .start = text, .length = (size_t)(end - text)};
}

bool soql_token_is(struct soql_token token, const char *spelling)
{
    for (size_t i = 0; i < token.length; i++)
        if (token.start[i] != spelling[i] &&
            !(g_ascii_islower(token.start[i]) && token.start[i] - spelling[i] == 'a' - 'A'))
            return false;
    return spelling[token.length] == '\0';
}

/* Whether `text` starts with `form`, in which 9 stands for any digit. */
static bool starts_like(const char *text, const char *form)
{
    for (; *form; form++, text++)
        if (*form == '9' ? !g_ascii_isdigit(*text) : *text != *form)
            return false;
    return true;
}

/* With no default zone, GLib insists on Z or an offset, as SOQL does. */
static bool read_instant(const char *before, const char *text, const char *after, double *ms)
{
    g_autofree char *whole = g_strconcat(before, text, after, NULL);
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(whole, NULL);
    if (!time)
        return false;
    *ms = (double)g_date_time_to_unix(time) * 1000 + round(g_date_time_get_microsecond(time) / 1000.0);
    return true;
}

bool soql_read_numeral(struct soql_token token, struct soql_literal *literal)
{
    g_autofree char *text = g_strndup(token.start, token.length);
    if (starts_like(text, "9999-99-99T99:99:99")) {
        literal->type = SOQL_LITERAL_DATETIME;
        return read_instant("", text, "", &literal->number);
    }
    if (starts_like(text, "9999-99-99")) {
        literal->type = SOQL_LITERAL_DATE;
        return read_instant("", text, "T00:00:00Z", &literal->number);
    }
    if (starts_like(text, "99:99:99")) {
        literal->type = SOQL_LITERAL_TIME;
        return read_instant("1970-01-01T", text, "", &literal->number);
    }
    char *end = NULL;
    literal->type = SOQL_LITERAL_NUMBER;
    literal->number = g_ascii_strtod(text, &end);
    return *end == '\0' && isfinite(literal->number);
}

/* The UTF-16 unit of a \uXXXX at `p`, or 0. */
static gunichar2 read_unit(const char *p)
{
    if (p[0] != '\\' || p[1] != 'u')
        return 0;
    int unit = 0;
    for (int i = 2; i < 6; i++) {
        if (!g_ascii_isxdigit(p[i]))
            return 0;
        unit = unit * 16 + g_ascii_xdigit_value(p[i]);
    }
    return (gunichar2)unit;
}

/* Reads the escape at `p` into `character`. Returns its length, or 0 if SOQL has no such escape. */
static size_t read_escape(const char *p, bool pattern, gunichar *character)
{
    static const char letters[] = "nNrRtTbBfF\"'\\";
    static const char meanings[] = "\n\n\r\r\t\t\b\b\f\f\"'\\";
    const char *letter = strchr(letters, p[1]);
    if (letter || (pattern && strchr("%_", p[1]))) {
        *character = (gunichar)(letter ? meanings[letter - letters] : p[1]);
        return 2;
    }
    gunichar2 units[2] = {read_unit(p)};
    if (!units[0])
        return 0;
    long count = g_unichar_validate(units[0]) ? 1 : 2;
    units[1] = read_unit(p + 6);
    g_autofree gunichar *decoded = g_utf16_to_ucs4(units, count, NULL, NULL, NULL);
    if (!decoded)
        return 0;
    *character = decoded[0];
    return 6 * (size_t)count;
}

const char *soql_read_string(struct soql_token token, bool pattern, char *out)
{
    const char *end = token.start + token.length - 1;
    for (const char *p = token.start + 1; p < end;) {
        if (*p != '\\') {
            *out++ = *p++;
            continue;
        }
        gunichar character = 0;
        size_t length = read_escape(p, pattern, &character);
        if (length == 0)
            return p;
        if (pattern && (character == '%' || character == '_' || character == '\\'))
            *out++ = '\\';
        out += g_unichar_to_utf8(character, out);
        p += length;
    }
    *out = '\0';
    return NULL;
}
