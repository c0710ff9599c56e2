/* The containers round the roots are walked here, and jansson reads one root at a time. */
#include "wire/upload_roots.h"

#include "base/json_text.h"
#include "base/jw.h"
#include "base/large_text.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { MAX_DEPTH = 64, MAX_ROOTS = 5000000 };

struct roots_reader {
    const char *text, *at, *end;
    const char *last_value_end;
    const char *object;
    GError **error;
    upload_root_fn *take_root;
    void *data;
    size_t roots;
};

/* What a value is, by where it stands. */
enum value_place { AT_TOP, IN_WRAPPER, UNDER_OBJECT_NAME, IN_ROOT_LIST };

static struct roots_reader reader_at_start(const char *text, size_t size)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    const char *start = size >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0 ? text + mark : text;
    return (struct roots_reader){.text = start, .at = start, .end = text + size, .last_value_end = start};
}

/* Passes over white space; NUL stands for the end. */
static char peek(struct roots_reader *reader)
{
    while (reader->at < reader->end && g_ascii_isspace(*reader->at))
        reader->at++;
    return reader->at < reader->end ? *reader->at : (char)0;
}

static bool take(struct roots_reader *reader, char expected)
{
    bool found = peek(reader) == expected;
    reader->at += found;
    return found;
}

struct line_count {
    size_t line, column;
};

static void count_lines(const char *piece, size_t size, void *data)
{
    struct line_count *count = data;
    for (const char *at = piece; at < piece + size; at++) {
        count->line += *at == '\n';
        count->column = *at == '\n' ? 1 : count->column + ((*at & 0xC0) != 0x80);
    }
}

static bool refuse(const struct roots_reader *reader, const char *why)
{
    struct line_count count = {.line = 1, .column = 1};
    large_text_each_piece(reader->text, (size_t)(reader->at - reader->text), count_lines, &count);
    return fail(reader->error, FAIL_INPUT, "JSON line %zu, column %zu: %s", count.line, count.column, why);
}

static json_t *read_whole(struct roots_reader *reader)
{
    json_error_t outcome;
    json_t *value = json_read(reader->at, (size_t)(reader->end - reader->at), JSON_MAX_VALUES,
                              JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &outcome);
    reader->at += MAX(outcome.position - (value ? 0 : 1), 0);
    large_text_passed(reader->last_value_end, reader->at);
    reader->last_value_end = reader->at;
    if (!value)
        refuse(reader, outcome.text);
    return value;
}

static bool walk(struct roots_reader *reader, enum value_place position, unsigned depth);

/* Accounts, Addresses or Opportunities; and Mirrors for Mirror__c. */
static bool is_plural(const char *name, const char *object)
{
    size_t stem = strlen(object) - (g_str_has_suffix(object, "__c") ? strlen("__c") : 0);
    if (stem == 0 || g_ascii_strncasecmp(name, object, stem - 1) != 0)
        return false;
    const char *ending = name + stem - 1;
    char last = g_ascii_tolower(object[stem - 1]);
    if (g_ascii_tolower(*ending) != last)
        return last == 'y' && g_ascii_strcasecmp(ending, "ies") == 0;
    return g_ascii_strcasecmp(ending + 1, "s") == 0 || g_ascii_strcasecmp(ending + 1, "es") == 0;
}

static bool walk_member(struct roots_reader *reader, unsigned depth)
{
    if (peek(reader) != '"')
        return refuse(reader, "a name in quotes expected");
    g_autoptr(json_t) name = read_whole(reader);
    if (!name)
        return false;
    if (!take(reader, ':'))
        return refuse(reader, "':' expected");
    bool names_object = g_ascii_strcasecmp(json_string_value(name), reader->object) == 0 ||
                        (peek(reader) == '[' && is_plural(json_string_value(name), reader->object));
    return walk(reader, names_object ? UNDER_OBJECT_NAME : IN_WRAPPER, depth);
}

static bool walk_container(struct roots_reader *reader, enum value_place of_elements, unsigned depth)
{
    if (depth > MAX_DEPTH)
        return refuse(reader, "values are nested more than 64 deep");
    bool is_object = *reader->at++ == '{';
    char closer = is_object ? '}' : ']';
    if (take(reader, closer))
        return true;
    do {
        if (!(is_object ? walk_member(reader, depth) : walk(reader, of_elements, depth)))
            return false;
    } while (take(reader, ','));
    return take(reader, closer) || refuse(reader, is_object ? "',' or '}' expected" : "',' or ']' expected");
}

static bool walk(struct roots_reader *reader, enum value_place position, unsigned depth)
{
    char first = peek(reader);
    bool holds_roots =
        position == IN_ROOT_LIST || (position == UNDER_OBJECT_NAME && first != 'n'); /* null is none */
    if (first == '[' && position != IN_ROOT_LIST)
        return walk_container(reader, position == IN_WRAPPER ? IN_WRAPPER : IN_ROOT_LIST, depth + 1);
    if (first == '{' && !holds_roots)
        return walk_container(reader, IN_WRAPPER, depth + 1);
    if (first != '{' && holds_roots)
        return refuse(reader, "a record expected");
    reader->roots += holds_roots;
    if (reader->roots > MAX_ROOTS)
        return refuse(reader, "more than the limit of 5000000 roots");

    const char *start = reader->at;
    g_autoptr(json_t) value = read_whole(reader);
    if (value && holds_roots)
        reader->take_root(value, start, (size_t)(reader->at - start), reader->data);
    return value != NULL;
}

bool upload_roots_each(const char *text, size_t size, const char *object, upload_root_fn *take_root,
                       void *data, GError **error)
{
    struct roots_reader reader = reader_at_start(text, size);
    reader.object = object;
    reader.error = error;
    reader.take_root = take_root;
    reader.data = data;
    if (!walk(&reader, AT_TOP, 0))
        return false;
    peek(&reader);
    return reader.at == reader.end || refuse(&reader, "the end of the text expected");
}

bool upload_is_json(const char *text, size_t size)
{
    struct roots_reader reader = reader_at_start(text, size);
    char first = peek(&reader);
    return first == '{' || first == '[';
}
