#include "conformance/checker/arrival.h"

#include "base/json_text.h"
#include "conformance/checker/marker.h"
#include "wire/entry.h"

#include <stdlib.h>

/* What an observed sink is taken to have said when it lost rows. */
#define ROWS_GONE "(rows_gone)\n"

/* The org sets these, and some of them repeat values of the header. */
static const char *const system_fields[] = {"Id",      "CreatedDate",      "CreatedById", "LastModifiedDate",
                                            "OwnerId", "LastModifiedById", NULL};

/* Reads exactly `count` hexadecimal digits. */
static bool read_hex(const char *text, int count, gunichar *value)
{
    *value = 0;
    for (int i = 0; i < count; i++) {
        if (!g_ascii_isxdigit(text[i]))
            return false;
        *value = *value << 4 | (gunichar)g_ascii_xdigit_value(text[i]);
    }
    return true;
}

/* `text` follows a backslash. Returns where the escape ends. */
static const char *undo_escape(const char *text, GString *out)
{
    int digits = *text == 'u' ? 4 : *text == 'U' ? 8 : *text == 'x' ? 2 : 0;
    gunichar code, low;
    if (digits == 0 || !read_hex(text + 1, digits, &code)) {
        g_string_append_c(out, *text == 'n' ? '\n' : *text == 't' ? '\t' : *text == 'r' ? '\r' : *text);
        return text + 1;
    }
    text += 1 + digits;
    if (code >> 10 == 0xD800 >> 10 && g_str_has_prefix(text, "\\u") && read_hex(text + 2, 4, &low)) {
        code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
        text += strlen("\\uDC00");
    }
    g_string_append_unichar(out, code && g_unichar_validate(code) ? code : 0xFFFD);
    return text;
}

char *arrival_unescape(const char *text)
{
    GString *out = g_string_new(NULL);
    while (*text)
        if (*text == '\\' && text[1])
            text = undo_escape(text + 1, out);
        else
            g_string_append_c(out, *text++);
    return g_string_free(out, false);
}

/* Returns 0 unless a character reference or one of XML's five entities follows the ampersand. */
static gunichar read_entity(const char *text)
{
    static const char *const entities[] = {"&amp;", "<lt;", ">gt;", "\"quot;", "'apos;"};
    for (size_t i = 0; i < G_N_ELEMENTS(entities); i++)
        if (g_str_has_prefix(text, entities[i] + 1))
            return (gunichar)entities[i][0];
    if (*text != '#')
        return 0;
    char *end;
    gunichar code = (gunichar)(text[1] == 'x' ? strtoul(text + 2, &end, 16) : strtoul(text + 1, &end, 10));
    return *end == ';' && g_unichar_validate(code) ? code : 0;
}

static char *undo_entities(const char *text)
{
    GString *out = g_string_new(NULL);
    for (; *text; text++) {
        gunichar code = *text == '&' ? read_entity(text + 1) : 0;
        if (code) {
            g_string_append_unichar(out, code);
            text = strchr(text, ';');
        } else {
            g_string_append_c(out, *text);
        }
    }
    return g_string_free(out, false);
}

static char *undo_form_encoding(const char *text)
{
    GString *out = g_string_new(NULL);
    for (gunichar byte; *text; text++)
        if (*text == '%' && read_hex(text + 1, 2, &byte) && byte) {
            g_string_append_c(out, (char)byte);
            text += 2;
        } else {
            g_string_append_c(out, *text == '+' ? ' ' : *text);
        }
    return g_string_free(out, false);
}

static char *undo_doubling(const char *text, char quote)
{
    GString *out = g_string_new(NULL);
    for (; *text; text += text[0] == quote && text[1] == quote ? 2 : 1)
        g_string_append_c(out, *text);
    return g_string_free(out, false);
}

static char *undo_csv_quotes(const char *text)
{
    return undo_doubling(text, '"');
}

static char *undo_sql_quotes(const char *text)
{
    return undo_doubling(text, '\'');
}

/* Takes `text`. */
static void add_plain(GPtrArray *plains, char *text)
{
    if (g_ptr_array_find_with_equal_func(plains, text, g_str_equal, NULL))
        g_free(text);
    else
        g_ptr_array_add(plains, text);
}

static void undo_a_layer(GPtrArray *plains)
{
    static char *(*const undoers[])(const char *) = {arrival_unescape, undo_entities, undo_form_encoding,
                                                     undo_csv_quotes, undo_sql_quotes};
    for (unsigned i = plains->len; i-- > 0;)
        for (size_t j = 0; j < G_N_ELEMENTS(undoers); j++)
            add_plain(plains, undoers[j](plains->pdata[i]));
}

static bool add_leaves_of_text(json_t *leaves, const char *text);

static void add_leaves(json_t *leaves, json_t *value)
{
    const char *key;
    size_t index;
    json_t *member;
    json_object_foreach (value, key, member)
        add_leaves(leaves, member);
    json_array_foreach (value, index, member)
        add_leaves(leaves, member);
    if (!json_is_string(value) || add_leaves_of_text(leaves, json_string_value(value)))
        return;
    g_autofree char *decoded = marker_undo_base64(json_string_value(value));
    if (g_str_equal(decoded, json_string_value(value)) || !add_leaves_of_text(leaves, decoded))
        json_array_append(leaves, value);
}

/* Returns whether the text is a JSON object or array. */
static bool add_leaves_of_text(json_t *leaves, const char *text)
{
    g_autoptr(json_t) value =
        json_read(text, strlen(text), JSON_MAX_FILE_VALUES, JSON_DECODE_INT_AS_REAL, NULL);
    add_leaves(leaves, value);
    return value != NULL;
}

static void add_fields(json_t *fields, const char *prefix, json_t *values)
{
    const char *name;
    json_t *value;
    json_object_foreach (values, name, value) {
        g_autofree char *path = g_strconcat(prefix, *prefix ? "." : "", name, NULL);
        if (json_is_object(value))
            add_fields(fields, path, value);
        else if (!g_strv_contains(system_fields, path))
            json_object_set(fields, path, value);
    }
}

/* A call that is repeated counts once. */
static void add_text(struct arrival *arrival, const json_t *entry)
{
    bool accepted = json_integer_value(json_object_get(entry, "status")) / 100 == 2;
    const char *body = json_text(entry, accepted ? "body" : "lines");
    if (json_integer_value(json_object_get(entry, "growth")) < 0)
        g_string_append(arrival->text, ROWS_GONE);
    if (!body)
        return;
    arrival->is_observed |= !accepted;
    g_autofree char *decoded = accepted ? marker_undo_base64(body) : NULL;
    g_autofree char *text = accepted ? g_strdup_printf("%s %s\n%s\n", json_text(entry, "method"),
                                                       json_text(entry, "path"), decoded)
                                     : g_strconcat(body, "\n", NULL);
    if (strstr(arrival->text->str, text))
        return;
    g_string_append(arrival->text, text);
    g_auto(GStrv) lines = add_leaves_of_text(arrival->leaves, body) ? NULL : g_strsplit(body, "\n", -1);
    for (char **line = lines; line && *line; line++)
        add_leaves_of_text(arrival->leaves, *line);
}

/* One write can raise several events, so only those of a later step end the text. */
static void read_text(struct arrival *arrival, const struct journal *journal, int64_t seq)
{
    for (bool later = false; seq >= journal_first(journal) && seq <= journal_last(journal); seq++) {
        const char *kind = journal_kind(journal, seq);
        later |= g_str_equal(kind, ENTRY_STEP);
        if (later && g_str_equal(kind, ENTRY_PUBLISHED))
            return;
        if (g_str_equal(kind, ENTRY_CALL) || g_str_equal(kind, ENTRY_OBSERVED)) {
            g_autoptr(json_t) entry = journal_parse(journal, seq);
            add_text(arrival, entry);
        }
    }
}

static bool was_published(const struct journal *journal, const char *marker)
{
    for (int64_t seq = journal_first(journal); seq <= journal_last(journal); seq++) {
        size_t length;
        const char *line = g_str_equal(journal_kind(journal, seq), ENTRY_PUBLISHED)
                               ? journal_line(journal, seq, &length)
                               : NULL;
        if (line && g_strstr_len(line, (gssize)length, marker))
            return true;
    }
    return false;
}

static bool has_news(const struct journal *journal, const char *text)
{
    for (size_t length; (text = marker_find(text, &length)); text += length) {
        g_autofree char *marker = g_ascii_strdown(text, (gssize)length);
        if (!was_published(journal, marker))
            return true;
    }
    return false;
}

struct arrival *arrival_read(const struct journal *journal, int64_t seq, const char *name)
{
    g_autoptr(json_t) published = journal_parse(journal, seq);
    struct arrival *arrival = g_new(struct arrival, 1);
    *arrival = (struct arrival){.name = name,
                                .payload = json_incref(json_object_get(published, "payload")),
                                .fields = json_object(),
                                .leaves = json_array(),
                                .text = g_string_new(NULL),
                                .plains = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(json_t) values = json_copy(arrival->payload);
    json_object_del(values, "ChangeEventHeader");
    add_fields(arrival->fields, "", values);
    read_text(arrival, journal, seq);
    arrival->has_news = has_news(journal, arrival->text->str);
    add_plain(arrival->plains, g_strdup(arrival->text->str));
    undo_a_layer(arrival->plains);
    undo_a_layer(arrival->plains);
    return arrival;
}

void arrival_free(struct arrival *arrival)
{
    json_decref(arrival->payload);
    json_decref(arrival->fields);
    json_decref(arrival->leaves);
    g_string_free(arrival->text, true);
    g_ptr_array_unref(arrival->plains);
    g_free(arrival);
}

const char *arrival_change_type(const struct arrival *arrival)
{
    const char *type = json_text(json_object_get(arrival->payload, "ChangeEventHeader"), "changeType");
    return type ? type : "";
}

bool arrival_has_diff(const struct arrival *arrival, const char *path)
{
    return json_lists(json_object_get(json_object_get(arrival->payload, "ChangeEventHeader"), "diffFields"),
                      path);
}
