/* JSON uploads. The containers round the roots are walked here, and jansson reads one root at a time. */
#include "base/json_text.h"
#include "base/jw.h"
#include "sender/receiver/upload.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

enum { MAX_DEPTH = 64, MAX_ROOTS = 5000000 };

struct root {
    const char *text;
    size_t length;
};

struct reader {
    const char *text, *at, *end;
    const char *object;
    GError **error;
    GArray *roots;
    size_t taken;
};

/* What a value is, by where it stands. */
enum position { AT_TOP, IN_WRAPPER, UNDER_OBJECT_NAME, IN_ROOT_LIST };

static struct reader reader_at_start(const char *text, size_t size)
{
    size_t mark = strlen(BYTE_ORDER_MARK);
    const char *start = size >= mark && memcmp(text, BYTE_ORDER_MARK, mark) == 0 ? text + mark : text;
    return (struct reader){start, start, text + size};
}

/* Passes over white space; NUL stands for the end. */
static char peek(struct reader *reader)
{
    while (reader->at < reader->end && g_ascii_isspace(*reader->at))
        reader->at++;
    return reader->at < reader->end ? *reader->at : (char)0;
}

static bool take(struct reader *reader, char expected)
{
    bool found = peek(reader) == expected;
    reader->at += found;
    return found;
}

static bool refuse(const struct reader *reader, const char *why)
{
    size_t line = 1;
    size_t column = 1;
    for (const char *at = reader->text; at < reader->at; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & 0xC0) != 0x80);
    }
    return fail(reader->error, FAIL_INPUT, "JSON line %zu, column %zu: %s", line, column, why);
}

static json_t *read_whole(struct reader *reader)
{
    json_error_t outcome;
    json_t *value = json_read(reader->at, (size_t)(reader->end - reader->at), JSON_MAX_VALUES,
                              JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &outcome);
    reader->at += MAX(outcome.position - (value ? 0 : 1), 0);
    if (!value)
        refuse(reader, outcome.text);
    return value;
}

static bool walk(struct reader *reader, enum position position, unsigned depth);

static bool walk_member(struct reader *reader, unsigned depth)
{
    if (peek(reader) != '"')
        return refuse(reader, "a name in quotes expected");
    g_autoptr(json_t) name = read_whole(reader);
    if (!name)
        return false;
    if (!take(reader, ':'))
        return refuse(reader, "':' expected");
    bool names_object = g_ascii_strcasecmp(json_string_value(name), reader->object) == 0;
    return walk(reader, names_object ? UNDER_OBJECT_NAME : IN_WRAPPER, depth);
}

static bool walk_container(struct reader *reader, enum position of_elements, unsigned depth)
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

static bool walk(struct reader *reader, enum position position, unsigned depth)
{
    char first = peek(reader);
    bool holds_roots = position == UNDER_OBJECT_NAME || position == IN_ROOT_LIST;
    if (first == '[' && position != IN_ROOT_LIST)
        return walk_container(reader, position == IN_WRAPPER ? IN_WRAPPER : IN_ROOT_LIST, depth + 1);
    if (first == '{' && !holds_roots)
        return walk_container(reader, IN_WRAPPER, depth + 1);
    if (first != '{' && holds_roots)
        return refuse(reader, "a record expected");
    if (holds_roots && reader->roots->len == MAX_ROOTS)
        return refuse(reader, "more than the limit of 5000000 roots");

    const char *start = reader->at;
    g_autoptr(json_t) value = read_whole(reader);
    if (value && holds_roots)
        g_array_append_vals(reader->roots, &(struct root){start, (size_t)(reader->at - start)}, 1);
    return value != NULL;
}

static void *json_open(const char *text, size_t size, const char *object, size_t *roots, GError **error)
{
    struct reader reader = reader_at_start(text, size);
    reader.object = object;
    reader.error = error;
    reader.roots = g_array_new(false, false, sizeof(struct root));
    bool whole = walk(&reader, AT_TOP, 0);
    peek(&reader);
    if (whole && (reader.at == reader.end || refuse(&reader, "the end of the text expected"))) {
        *roots = reader.roots->len;
        return g_memdup2(&reader, sizeof reader);
    }
    g_array_unref(reader.roots);
    return NULL;
}

static void json_next(void *data, size_t count, GString *out)
{
    struct reader *reader = data;
    jw_array(out);
    for (; count > 0; count--) {
        const struct root *root = &g_array_index(reader->roots, struct root, reader->taken++);
        jw_raw(out, root->text, root->length);
    }
    jw_array_end(out);
}

static void json_close(void *data)
{
    struct reader *reader = data;
    g_array_unref(reader->roots);
    g_free(reader);
}

const struct upload_format upload_json = {"JSON", "application/json", json_open, json_next, json_close};

const struct upload_format *upload_format_of(const char *text, size_t size)
{
    struct reader reader = reader_at_start(text, size);
    char first = peek(&reader);
    return first == '{' || first == '[' ? &upload_json : &upload_xml;
}
