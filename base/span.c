#include "base/span.h"

#include "base/jw.h"

/* Checking. Each function returns where what it checked ends, or NULL. */

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static const char *check_space(const char *at, const char *end)
{
    while (at && at < end && is_space(*at))
        at++;
    return at;
}

static bool starts(const char *at, const char *end, char c)
{
    return at && at < end && *at == c;
}

static const char *check_digits(const char *at, const char *end)
{
    const char *first = at;
    while (at < end && g_ascii_isdigit(*at))
        at++;
    return at > first ? at : NULL;
}

static const char *check_number(const char *at, const char *end)
{
    at += starts(at, end, '-');
    at = starts(at, end, '0') ? at + 1 : check_digits(at, end);
    if (starts(at, end, '.'))
        at = check_digits(at + 1, end);
    if (starts(at, end, 'e') || starts(at, end, 'E'))
        at = check_digits(at + 1 + (starts(at + 1, end, '+') || starts(at + 1, end, '-')), end);
    return at;
}

static const char *check_escape(const char *at, const char *end)
{
    if (!starts(at, end, 'u'))
        return at < end && *at && strchr("\"\\/bfnrt", *at) ? at + 1 : NULL;
    for (int i = 1; i <= 4; i++)
        if (end - at <= i || !g_ascii_isxdigit(at[i]))
            return NULL;
    return at + 5;
}

static const char *check_string(const char *at, const char *end)
{
    if (!starts(at, end, '"'))
        return NULL;
    for (at++; at && at < end && (unsigned char)*at >= ' ';) {
        if (*at == '"')
            return at + 1;
        at = *at == '\\' ? check_escape(at + 1, end) : at + 1;
    }
    return NULL;
}

static const char *check_word(const char *at, const char *end, const char *word)
{
    size_t size = strlen(word);
    return (size_t)(end - at) >= size && memcmp(at, word, size) == 0 ? at + size : NULL;
}

static const char *check_value(const char *at, const char *end, int depth);

static const char *check_members(const char *at, const char *end, char closer, int depth)
{
    at = check_space(at, end);
    if (starts(at, end, closer))
        return at + 1;
    for (;;) {
        if (closer == '}') {
            at = check_space(check_string(at, end), end);
            at = starts(at, end, ':') ? check_space(at + 1, end) : NULL;
        }
        at = check_space(check_value(at, end, depth), end);
        if (!starts(at, end, ','))
            return starts(at, end, closer) ? at + 1 : NULL;
        at = check_space(at + 1, end);
    }
}

static const char *check_value(const char *at, const char *end, int depth)
{
    if (!at || at == end)
        return NULL;
    switch (*at) {
    case '{':
    case '[':
        return depth < SPAN_MAX_DEPTH ? check_members(at + 1, end, *at == '{' ? '}' : ']', depth + 1) : NULL;
    case '"':
        return check_string(at, end);
    case 't':
        return check_word(at, end, "true");
    case 'f':
        return check_word(at, end, "false");
    case 'n':
        return check_word(at, end, "null");
    default:
        return check_number(at, end);
    }
}

struct span span_parse_first(const char *text, size_t size)
{
    const char *first = check_space(text, text + size), *last = check_value(first, text + size, 0);
    if (!last || !g_utf8_validate_len(first, (size_t)(last - first), NULL))
        return (struct span){0};
    return (struct span){first, (size_t)(last - first)};
}

struct span span_parse(const char *text, size_t size)
{
    struct span value = span_parse_first(text, size);
    return value.at && check_space(value.at + value.size, text + size) == text + size ? value
                                                                                      : (struct span){0};
}

/* Skipping. Inside a valid object or array every value is followed by something, so these need no end. */

static const char *skip_space(const char *at)
{
    while (is_space(*at))
        at++;
    return at;
}

static const char *skip_string(const char *at)
{
    for (;;) {
        at = rawmemchr(at + 1, '"');
        const char *escapes = at;
        while (escapes[-1] == '\\')
            escapes--;
        if ((at - escapes) % 2 == 0)
            return at + 1;
    }
}

static const char *skip_value(const char *at)
{
    if (*at == '"')
        return skip_string(at);
    if (*at != '{' && *at != '[') {
        while (*at != ',' && *at != '}' && *at != ']' && !is_space(*at))
            at++;
        return at;
    }
    for (int depth = 0;;) {
        char c = *at;
        at = c == '"' ? skip_string(at) : at + 1;
        if (c == '{' || c == '[')
            depth++;
        else if ((c == '}' || c == ']') && --depth == 0)
            return at;
    }
}

struct span_walk span_walk(struct span parent)
{
    char kind = span_kind(parent);
    return (struct span_walk){.at = kind == '{' || kind == '[' ? parent.at + 1 : NULL, .keyed = kind == '{'};
}

static struct span take_value(const char **at)
{
    const char *first = skip_space(*at), *last = skip_value(first);
    *at = skip_space(last);
    return (struct span){first, (size_t)(last - first)};
}

bool span_next(struct span_walk *walk)
{
    const char *at = walk->at ? skip_space(walk->at) : "]";
    if (*at == '}' || *at == ']')
        return false;
    if (walk->keyed) {
        walk->key = take_value(&at);
        at++;
    }
    walk->value = take_value(&at);
    walk->at = *at == ',' ? at + 1 : NULL;
    return true;
}

struct span span_get(struct span object, const char *key)
{
    for (struct span_walk member = span_walk(object); member.keyed && span_next(&member);)
        if (span_is(member.key, key))
            return member.value;
    return (struct span){0};
}

/* Text. */

static gunichar read_hex(const char *at)
{
    gunichar code = 0;
    for (int i = 0; i < 4; i++)
        code = code << 4 | (gunichar)g_ascii_xdigit_value(at[i]);
    return code;
}

/* `at` is just after the backslash. A NUL or half a surrogate pair becomes U+FFFD. */
static const char *append_escape(GString *out, const char *at)
{
    static const char letters[] = "bfnrt", controls[] = "\b\f\n\r\t";
    if (*at != 'u') {
        const char *letter = strchr(letters, *at);
        jw_append(out, letter ? &controls[letter - letters] : at, 1);
        return at + 1;
    }
    gunichar code = read_hex(at + 1);
    at += 5;
    if ((code & 0xFC00) == 0xD800 && at[0] == '\\' && at[1] == 'u' && (read_hex(at + 2) & 0xFC00) == 0xDC00) {
        code = 0x10000 + ((code & 0x3FF) << 10 | (read_hex(at + 2) & 0x3FF));
        at += 6;
    }
    g_string_append_unichar(out, code && g_unichar_validate(code) ? code : 0xFFFD);
    return at;
}

void span_append(GString *out, struct span value)
{
    if (span_kind(value) != '"') {
        g_string_append_len(out, value.at, (gssize)value.size);
        return;
    }
    const char *at = value.at + 1, *end = value.at + value.size - 1;
    for (const char *escape; (escape = memchr(at, '\\', (size_t)(end - at)));) {
        jw_append(out, at, (size_t)(escape - at));
        at = append_escape(out, escape + 1);
    }
    jw_append(out, at, (size_t)(end - at));
}

char *span_text(struct span value)
{
    if (span_kind(value) != '"')
        return NULL;
    GString *text = g_string_sized_new(value.size);
    span_append(text, value);
    return g_string_free(text, false);
}

bool span_is(struct span value, const char *text)
{
    size_t size = strlen(text);
    if (span_kind(value) != '"' || value.size < size + 2)
        return false;
    if (value.size == size + 2)
        return memcmp(value.at + 1, text, size) == 0;
    g_autofree char *unescaped = memchr(value.at, '\\', value.size) ? span_text(value) : NULL;
    return unescaped && strcmp(unescaped, text) == 0;
}

bool span_integer(struct span value, int64_t *integer)
{
    char digits[24] = "";
    if (value.size == 0 || value.size >= sizeof digits)
        return false;
    memcpy(digits, value.at, value.size);
    return g_ascii_string_to_signed(digits, 10, INT64_MIN, INT64_MAX, integer, NULL);
}

/* Trees. */

/* The text of a string, which is in `scratch` only if it has escapes. */
static struct span unquote(struct span string, GString *scratch)
{
    if (!memchr(string.at, '\\', string.size))
        return (struct span){string.at + 1, string.size - 2};
    span_append(g_string_truncate(scratch, 0), string);
    return (struct span){scratch->str, scratch->len};
}

/* Jansson reads the rare cases, since it keeps a NUL and knows the range of numbers. */
static json_t *scalar_to_tree(struct span value, GString *scratch)
{
    enum { SAFE_DIGITS = 18 };
    char kind = span_kind(value);
    if (kind == '"') {
        struct span text = unquote(value, scratch);
        if (text.at != scratch->str || !memmem(value.at, value.size, "\\u", 2))
            return json_stringn_nocheck(text.at, text.size);
    }
    if (kind == 't' || kind == 'f' || kind == 'n')
        return kind == 'n' ? json_null() : json_boolean(kind == 't');
    if (value.size <= SAFE_DIGITS && strspn(value.at, G_CSET_DIGITS) == value.size)
        return json_integer(strtoll(value.at, NULL, 10));
    return json_loadb(value.at, value.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

static json_t *to_tree(struct span value, GString *scratch, bool *repeats_key)
{
    struct span_walk member = span_walk(value);
    if (!member.at)
        return scalar_to_tree(value, scratch);
    json_t *parent = member.keyed ? json_object() : json_array();
    while (span_next(&member)) {
        json_t *child = to_tree(member.value, scratch, repeats_key);
        if (!child) {
            json_decref(parent);
            return NULL;
        }
        if (!member.keyed) {
            json_array_append_new(parent, child);
            continue;
        }
        struct span key = unquote(member.key, scratch);
        size_t size_before = json_object_size(parent);
        json_object_setn_new_nocheck(parent, key.at, key.size, child);
        if (repeats_key && json_object_size(parent) == size_before)
            *repeats_key = true;
    }
    return parent;
}

json_t *span_to_tree(struct span parent, bool *repeats_key)
{
    g_autoptr(GString) scratch = g_string_sized_new(MIN(parent.size, 500));
    return to_tree(parent, scratch, repeats_key);
}
