#include "base/jw.h"

#include "base/instant.h"

#include <math.h>

/* Makes room for `length` more bytes and a NUL, and returns where they go. Finish with `commit`. */
static inline char *reserve(GString *out, size_t length)
{
    size_t used = out->len;
    if (G_UNLIKELY(used + length >= out->allocated_len)) {
        g_string_set_size(out, used + length);
        out->len = used;
    }
    return out->str + used;
}

/* The same for a value or key, with the comma before it if one is due. */
static inline char *reserve_value(GString *out, size_t length)
{
    char *to = reserve(out, length + 1);
    *to = ',';
    return to + jw_comma_due(out);
}

static inline void commit(GString *out, char *end)
{
    *end = '\0';
    out->len = (size_t)(end - out->str);
}

/* Whether any of eight bytes is a control, a quote, a backslash or beyond ASCII. */
static inline bool needs_care(uint64_t bytes)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t below_space = bytes - ones * ' ';
    uint64_t quote = (bytes ^ ones * '"') - ones, backslash = (bytes ^ ones * '\\') - ones;
    return (bytes | below_space | quote | backslash) & ones * 0x80;
}

static inline bool copy_word(char *to, const char *text)
{
    uint64_t bytes;
    memcpy(&bytes, text, sizeof bytes);
    memcpy(to, &bytes, sizeof bytes);
    return !needs_care(bytes);
}

/* Copies the bytes that stand for themselves, and returns how many they are. A last word may overlap the one
 * before it. */
static inline size_t copy_plain(char *to, const char *text, size_t length)
{
    enum { WORD = sizeof(uint64_t) };
    size_t i = 0;
    if (length >= WORD) {
        size_t last = length - WORD;
        while (i < last && copy_word(to + i, text + i))
            i += WORD;
        if (i >= last && copy_word(to + last, text + last))
            return length;
    }
    for (; i < length && (signed char)text[i] >= ' ' && text[i] != '"' && text[i] != '\\'; i++)
        to[i] = text[i];
    return i;
}

/* Writes the character at `text`, in at most six bytes, and returns how many bytes it has there. */
static size_t write_special(char **to, const char *text, size_t length)
{
    static const char short_escapes[128] = {
        ['"'] = '"', ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    unsigned char byte = (unsigned char)*text;

    if (byte < 128 && short_escapes[byte]) {
        *(*to)++ = '\\';
        *(*to)++ = short_escapes[byte];
        return 1;
    }
    if (byte < 128) {
        *to += g_snprintf(*to, sizeof "\\u0000", "\\u%04x", byte);
        return 1;
    }
    gunichar letter = g_utf8_get_char_validated(text, (gssize)MIN(length, 4));
    bool valid = letter <= 0x10FFFF;
    size_t size = (size_t)g_unichar_to_utf8(valid ? letter : 0xFFFD, *to);
    *to += size;
    return valid ? size : 1;
}

/* Goes on from a character that needs care, and returns the end, after which there is room for a quote. */
G_GNUC_NO_INLINE static char *write_rest(GString *out, char *to, const char *text, size_t length)
{
    enum { SLACK = 8 }; /* one escape, and the quote */
    for (size_t done = 0; done < length;) {
        commit(out, to);
        to = reserve(out, length - done + SLACK);
        done += write_special(&to, text + done, length - done);
        size_t plain = copy_plain(to, text + done, length - done);
        to += plain;
        done += plain;
    }
    return to;
}

void jw_string_len(GString *out, const char *text, size_t length)
{
    char *to = reserve_value(out, length + 2);
    *to++ = '"';
    size_t plain = copy_plain(to, text, length);
    to = plain == length ? to + plain : write_rest(out, to + plain, text + plain, length - plain);
    *to++ = '"';
    commit(out, to);
}

void jw_string(GString *out, const char *text)
{
    if (text)
        jw_string_len(out, text, strlen(text));
    else
        jw_null(out);
}

void jw_plain_key(GString *out, const char *key, size_t length)
{
    char *to = reserve_value(out, length + 3);
    to[0] = to[length + 1] = '"';
    to[length + 2] = ':';
    commit(out, to + length + 3);
    memcpy(to + 1, key, length);
}

/* Writes from the last digit back, two at a time. */
static inline void put_digits_before(char *end, uint64_t value)
{
    static const char pairs[] =
        "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
        "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
        "8081828384858687888990919293949596979899";
    for (; value >= 100; value /= 100)
        memcpy(end -= 2, &pairs[2 * (value % 100)], 2);
    if (value < 10)
        end[-1] = (char)('0' + value);
    else
        memcpy(end - 2, &pairs[2 * value], 2);
}

static inline size_t count_digits(uint64_t value)
{
    size_t count = 1;
    for (; value >= 10000; value /= 10000)
        count += 4;
    return count + (value >= 10) + (value >= 100) + (value >= 1000);
}

/* The digits go straight to their place, since a copy of bytes that were just written stalls the processor.
 */
void jw_append_integer(GString *out, int64_t value)
{
    uint64_t magnitude = value < 0 ? -(uint64_t)value : (uint64_t)value;
    size_t length = (value < 0) + count_digits(magnitude);
    char *to = reserve(out, length);
    *to = '-';
    put_digits_before(to + length, magnitude);
    commit(out, to + length);
}

/* Amounts have at most two decimals, and need no printf. */
static bool append_cents(GString *out, double value)
{
    if (!(fabs(value) < 1e13))
        return false;
    int64_t cents = (int64_t)(fabs(value) * 100 + 0.5);
    if ((double)cents / 100 != fabs(value))
        return false;
    if (signbit(value))
        jw_append(out, "-", 1);
    jw_append_integer(out, cents / 100);
    char *to = reserve(out, strlen(".00"));
    to[0] = '.';
    to[1] = (char)('0' + cents / 10 % 10);
    to[2] = (char)('0' + cents % 10);
    commit(out, to + (cents % 10 ? 3 : 2));
    return true;
}

void jw_append_double(GString *out, double value)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];

    if (append_cents(out, value))
        return;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], value), NULL) == value)
            break;
    g_string_append(out, text);
    if (!strpbrk(text, ".en"))
        g_string_append(out, ".0");
}

void jw_integer(GString *out, int64_t value)
{
    jw_separate(out);
    jw_append_integer(out, value);
}

void jw_double(GString *out, double value)
{
    if (!isfinite(value)) {
        jw_null(out);
        return;
    }
    jw_separate(out);
    jw_append_double(out, value);
}

void jw_boolean(GString *out, bool value)
{
    jw_raw(out, value ? "true" : "false", value ? 4 : 5);
}

void jw_null(GString *out)
{
    jw_raw(out, "null", 4);
}

void jw_instant(GString *out, int64_t epoch_ms)
{
    char text[INSTANT_SIZE + 1] = "\"";
    instant_format(epoch_ms, text + 1);
    text[INSTANT_SIZE] = '"';
    jw_raw(out, text, sizeof text);
}

void jw_json(GString *out, const json_t *value)
{
    const char *key;
    size_t index;
    json_t *child;

    if (json_is_object(value)) {
        jw_object(out);
        json_object_foreach ((json_t *)value, key, child)
            jw_put_json(out, key, child);
        jw_object_end(out);
    } else if (json_is_array(value)) {
        jw_array(out);
        json_array_foreach (value, index, child)
            jw_json(out, child);
        jw_array_end(out);
    } else if (json_is_string(value)) {
        jw_string_len(out, json_string_value(value), json_string_length(value));
    } else if (json_is_integer(value)) {
        jw_integer(out, json_integer_value(value));
    } else if (json_is_real(value)) {
        jw_double(out, json_real_value(value));
    } else if (json_is_boolean(value)) {
        jw_boolean(out, json_is_true(value));
    } else {
        jw_null(out);
    }
}

static void break_line(GString *out, size_t depth)
{
    char *to = reserve(out, 1 + 2 * depth);
    *to++ = '\n';
    commit(out, (char *)memset(to, ' ', 2 * depth) + 2 * depth);
}

void jw_pretty(GString *out, const char *json, size_t length, const char *colon)
{
    const char *end = json + length;
    size_t depth = 0;

    for (const char *c = json; c < end; c++) {
        const char *start = c;
        bool opens = *c == '{' || *c == '[';
        if (*c == '"') {
            for (c++; c + 1 < end && *c != '"'; c++)
                c += *c == '\\';
            jw_append(out, start, (size_t)(MIN(c + 1, end) - start));
        } else if (opens && c + 1 < end && (c[1] == '}' || c[1] == ']')) {
            jw_append(out, c++, 2);
        } else if (opens || *c == ',') {
            depth += *c != ',';
            jw_append(out, c, 1);
            break_line(out, depth);
        } else if ((*c == '}' || *c == ']') && depth > 0) {
            break_line(out, --depth);
            jw_append(out, c, 1);
        } else if (*c == ':') {
            g_string_append(out, colon);
        } else if (!g_ascii_isspace(*c)) {
            jw_append(out, c, 1);
        }
    }
}

char *jw_dump(const json_t *value)
{
    GString *out = g_string_new(NULL);
    jw_json(out, value);
    return g_string_free(out, false);
}
