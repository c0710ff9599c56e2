#include "conformance/import/printed.h"

#include "base/instant.h"
#include "base/json_text.h"

#include <string.h>

#define BLANKS " \t\r\n"
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$.-"
#define GO_MAP "map["

enum { MOST_DEPTH = 64, MOST_BRACES_IN_TEXT = 16 };

/* The sign after a map's key tells its notation, and a list has that of the map around it. */
enum notation { LITERAL, JAVA, GO };

struct printed_reader {
    const char *at;
    unsigned depth, values;
    bool untyped;
};

static const char *after_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

static bool take(struct printed_reader *reader, const char *sign)
{
    bool found = strncmp(reader->at, sign, strlen(sign)) == 0;
    reader->at += found ? strlen(sign) : 0;
    return found;
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'' || c == '`';
}

static bool is_one_of(char c, const char *characters)
{
    return c && strchr(characters, c);
}

static bool begins_key(const char *text, char sign)
{
    size_t length = strspn(text, NAME_CHARACTERS);
    return (g_ascii_isalpha(*text) || *text == '_') && text[length] == sign;
}

bool printed_begins(const char *text)
{
    if (strncmp(text, GO_MAP, strlen(GO_MAP)) == 0)
        return begins_key(text + strlen(GO_MAP), ':');
    if (*text == '[')
        text = after_blanks(text + 1);
    if (*text != '{')
        return false;
    text = after_blanks(text + 1);
    return is_quote(*text) || *text == ':' || begins_key(text, '=') || begins_key(text, ':');
}

static void read_escape(struct printed_reader *reader, GString *text)
{
    static const char letters[] = "nrtbf", controls[] = "\n\r\t\b\f";
    char letter = *reader->at++;
    size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    g_autofree char *hex = g_strndup(reader->at, digits);
    guint64 code;
    if (g_ascii_string_to_unsigned(hex, 16, 0, G_MAXINT32, &code, NULL)) {
        g_string_append_unichar(text, g_unichar_validate((gunichar)code) ? (gunichar)code : 0xFFFD);
        reader->at += strlen(hex);
    } else {
        g_string_append_c(text,
                          is_one_of(letter, letters) ? controls[strchr(letters, letter) - letters] : letter);
    }
}

/* Node.js breaks long text into pieces that a plus sign joins. */
static json_t *read_quoted(struct printed_reader *reader)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (;;) {
        char quote = *reader->at++;
        while (*reader->at != quote) {
            if (!*reader->at || *reader->at == '\n')
                return NULL;
            char c = *reader->at++;
            if (c == '\\' && *reader->at)
                read_escape(reader, text);
            else
                g_string_append_c(text, c);
        }
        const char *next = after_blanks(++reader->at);
        if (*next != '+' || !is_quote(*after_blanks(next + 1)))
            return json_stringn(text->str, text->len);
        reader->at = after_blanks(next + 1);
    }
}

/* Python's b'...', as base64. */
static json_t *read_bytes(struct printed_reader *reader)
{
    g_autoptr(json_t) text = read_quoted(reader);
    if (!text)
        return NULL;
    g_autoptr(GString) bytes = g_string_new(NULL);
    const char *start = json_string_value(text);
    for (const char *at = start; at < start + json_string_length(text); at = g_utf8_next_char(at))
        g_string_append_c(bytes, (char)g_utf8_get_char(at));
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes->str, bytes->len);
    return json_string(encoded);
}

/* Text without quotes ends only where the map does, or where the next key begins. */
static bool ends_bare_text(const char *at, enum notation notation, bool in_list)
{
    if (notation == GO)
        return *at == ']' || (*at == ' ' && (in_list || begins_key(at + 1, ':')));
    if (in_list)
        return *at == ']' || *at == ',';
    return *at == '}' || (*at == ',' && begins_key(after_blanks(at + 1), '='));
}

static json_t *read_bare_text(struct printed_reader *reader, enum notation notation, bool in_list)
{
    const char *brackets = notation == GO ? "[]" : "{}", *start = reader->at, *at = start;
    for (unsigned open = 0; open > 0 || !ends_bare_text(at, notation, in_list); at++) {
        bool leaves_list = in_list && open == 0 && is_one_of(*at, "}=\n");
        if (!*at || open > MOST_BRACES_IN_TEXT || leaves_list)
            return NULL;
        open += *at == brackets[0];
        open -= *at == brackets[1];
    }
    reader->at = at;
    g_autofree char *text = g_strndup(start, (size_t)(at - start));
    return strcmp(text, notation == GO ? "<nil>" : "null") == 0 ? json_null() : json_string(text);
}

/* Python's datetime.datetime(2026, 1, 5, 10, 0, tzinfo=...), which Avro's decoders give in UTC. */
static json_t *read_date_time(const char *arguments)
{
    enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, MICROSECOND, PART_COUNT };
    int part[PART_COUNT] = {0};
    char *end, text[INSTANT_SIZE];
    for (int i = 0; i < PART_COUNT && g_ascii_isdigit(*arguments); i++) {
        part[i] = (int)g_ascii_strtoll(arguments, &end, 10);
        arguments = end + strspn(end, ", ");
    }
    g_autoptr(GDateTime) time =
        g_date_time_new_utc(part[YEAR], part[MONTH], part[DAY], part[HOUR], part[MINUTE], part[SECOND]);
    if (!time)
        return NULL;
    return json_string(instant_format(SECONDS(g_date_time_to_unix(time)) + part[MICROSECOND] / 1000, text));
}

static json_t *read_value(struct printed_reader *reader, enum notation notation, bool in_list);

/* Decimal('1.5') or OrderedDict({...}) stands for its argument. */
static json_t *read_call(struct printed_reader *reader, const char *name)
{
    const char *arguments = reader->at;
    bool is_time = g_str_has_prefix(name, "datetime.");
    g_autoptr(json_t) value = is_time ? read_date_time(arguments) : read_value(reader, LITERAL, false);
    for (unsigned open = 1; value && open > 0; reader->at++) {
        if (!*reader->at || *reader->at == '\n')
            return NULL;
        open += *reader->at == '(';
        open -= *reader->at == ')';
    }
    return g_steal_pointer(&value);
}

static json_t *read_word(struct printed_reader *reader)
{
    static const char *const nulls[] = {"null", "None", "nil", "undefined", NULL};
    size_t length = strspn(reader->at, NAME_CHARACTERS "+:");
    g_autofree char *word = g_strndup(reader->at, length);
    if (length == 0 || word[0] == '.')
        return NULL;
    reader->at += length;
    if (strcmp(word, "b") == 0 && is_quote(*reader->at))
        return read_bytes(reader);
    if (take(reader, "("))
        return read_call(reader, word);
    if (g_ascii_isalpha(word[0]) && *after_blanks(reader->at) == '{') /* The word is the name of a class. */
        return read_value(reader, LITERAL, false);
    if (g_strv_contains(nulls, word))
        return json_null();
    if (g_ascii_strcasecmp(word, "true") == 0 || g_ascii_strcasecmp(word, "false") == 0)
        return json_boolean(g_ascii_tolower(word[0]) == 't');
    json_t *number = json_read(word, length - (word[length - 1] == 'n'), 1, JSON_DECODE_ANY, NULL);
    return number ? number : json_string(word);
}

/* Node.js's <Buffer 00 01> as base64. Any other such form has no content. */
static json_t *read_angled(struct printed_reader *reader)
{
    const char *end = reader->at + strcspn(reader->at, "<>\n");
    if (*end != '>')
        return NULL;
    g_autoptr(GString) bytes = g_string_new(NULL);
    if (take(reader, "Buffer"))
        for (; reader->at[0] == ' ' && g_ascii_isxdigit(reader->at[1]) && g_ascii_isxdigit(reader->at[2]);
             reader->at += 3)
            g_string_append_c(bytes, (char)(g_ascii_xdigit_value(reader->at[1]) * 16 +
                                            g_ascii_xdigit_value(reader->at[2])));
    g_autofree char *encoded = g_base64_encode((const guchar *)bytes->str, bytes->len);
    bool whole = reader->at == end;
    reader->at = end + 1;
    return json_string(whole ? encoded : PRINTED_OMITTED);
}

static json_t *read_list(struct printed_reader *reader, enum notation notation)
{
    g_autoptr(json_t) list = json_array();
    for (;;) {
        reader->at += strspn(reader->at, BLANKS ",");
        if (take(reader, "]"))
            return g_steal_pointer(&list);
        if (json_array_append_new(list, read_value(reader, notation, true)) != 0)
            return NULL;
    }
}

static json_t *read_key(struct printed_reader *reader)
{
    take(reader, ":");
    if (is_quote(*reader->at))
        return read_quoted(reader);
    size_t length = strspn(reader->at, NAME_CHARACTERS);
    reader->at += length;
    return length > 0 ? json_stringn(reader->at - length, length) : NULL;
}

/* A custom field's text may well be JSON or begin with a bracket, which Java prints as it is. */
static bool is_bracketed_text(const char *key, const char *value)
{
    return g_str_has_suffix(key, "__c") && (*value == '[' || (*value == '{' && !begins_key(value + 1, '=')));
}

static json_t *read_map(struct printed_reader *reader, bool is_go)
{
    g_autoptr(json_t) map = json_object();
    for (;;) {
        reader->at += strspn(reader->at, BLANKS ",");
        if (take(reader, is_go ? "]" : "}"))
            return g_steal_pointer(&map);
        g_autoptr(json_t) key = read_key(reader);
        reader->at += strspn(reader->at, " ");
        enum notation notation = is_go ? GO : LITERAL;
        if (!key)
            return NULL;
        if (!take(reader, "=>") && !take(reader, ":")) {
            if (!take(reader, "="))
                return NULL;
            notation = JAVA;
        }
        reader->untyped |= notation != LITERAL;
        const char *name = json_string_value(key);
        json_t *value = notation == JAVA && is_bracketed_text(name, reader->at)
                            ? read_bare_text(reader, JAVA, false)
                            : read_value(reader, notation, false);
        if (json_object_set_new(map, name, value) != 0)
            return NULL;
    }
}

static json_t *read_container(struct printed_reader *reader, enum notation notation)
{
    if (take(reader, GO_MAP))
        return read_map(reader, true);
    if (take(reader, "{") || take(reader, "Struct{"))
        return read_map(reader, false);
    return take(reader, "[") ? read_list(reader, notation) : NULL;
}

static json_t *read_unquoted(struct printed_reader *reader, enum notation notation, bool in_list)
{
    const char *start = reader->at;
    if (take(reader, "[Ljava.")) {
        reader->at += strspn(reader->at, NAME_CHARACTERS ";@");
        return json_string(PRINTED_OMITTED);
    }
    json_t *value = read_container(reader, notation);
    bool ends_line = *reader->at == '\n' || *reader->at == '\r';
    if (value && (ends_line || ends_bare_text(reader->at, notation, in_list)))
        return value;
    json_decref(value);
    reader->at = start;
    return read_bare_text(reader, notation, in_list);
}

static json_t *read_literal(struct printed_reader *reader)
{
    reader->at = after_blanks(reader->at);
    if (take(reader, "[Object]") || take(reader, "[Array]"))
        return json_string(PRINTED_OMITTED);
    if (take(reader, "[Object: null prototype] {"))
        return read_map(reader, false);
    if (is_quote(*reader->at))
        return read_quoted(reader);
    if (take(reader, "<"))
        return read_angled(reader);
    bool is_container = is_one_of(*reader->at, "{[") || strncmp(reader->at, GO_MAP, strlen(GO_MAP)) == 0;
    return is_container ? read_container(reader, LITERAL) : read_word(reader);
}

static json_t *read_value(struct printed_reader *reader, enum notation notation, bool in_list)
{
    if (reader->depth == MOST_DEPTH || ++reader->values > JSON_MAX_FILE_VALUES)
        return NULL;
    reader->depth++;
    json_t *value = notation == LITERAL ? read_literal(reader) : read_unquoted(reader, notation, in_list);
    reader->depth--;
    return value;
}

json_t *printed_read(const char *text, const char **end, bool *untyped)
{
    struct printed_reader reader = {.at = text};
    json_t *value = read_value(&reader, LITERAL, false);
    *end = reader.at;
    *untyped = reader.untyped;
    return value;
}
