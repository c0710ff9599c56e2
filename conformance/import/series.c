#include "conformance/import/series.h"

#include "base/json_text.h"
#include "base/text.h"
#include "conformance/import/plain_text.h"
#include "conformance/import/printed.h"
#include "conformance/import/xml_value.h"

#define BLANKS " \t\r\n"
#define BASE64 G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+/="
#define TOPIC_NAME G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* Each damaged value is read again from just inside it, so their nesting needs a bound. */
enum { MOST_NESTED_DAMAGE = 16, SHORTEST_BASE64_LINE = 40 };

struct cursor {
    const char *at, *end;
    struct place place;
    const char *damage_end;      /* whatever begins before it is a fragment */
    const char *undecodable_end; /* decoding has been tried up to here */
    unsigned nested_damage;
    char *topic; /* the last that the line's other text has named, or NULL */
    series_reader *reader;
    void *data;
};

static void move_to(struct cursor *cursor, const char *to)
{
    for (const char *line; (line = memchr(cursor->at, '\n', (size_t)(to - cursor->at)));
         cursor->at = line + 1)
        cursor->place.line++;
    cursor->at = to;
}

/* Takes the item's value, and moves to `end`. */
static void give(struct cursor *cursor, struct series_item item, const char *end)
{
    item.place = cursor->place;
    item.topic = cursor->topic;
    item.fragment = cursor->at < cursor->damage_end;
    if (!item.fragment)
        cursor->nested_damage = 0;
    cursor->reader(&item, cursor->data);
    json_decref(item.value);
    move_to(cursor, end);
}

/* A damaged value, which could be read up to `reach`, may have whole ones inside it. */
static void give_damage(struct cursor *cursor, const GError *damage, bool is_json, const char *reach)
{
    give(cursor, (struct series_item){.kind = SERIES_DAMAGE, .damage = damage, .untyped = !is_json},
         cursor->at + 1);
    if (reach >= cursor->damage_end)
        cursor->damage_end = reach + strcspn(reach, "\n");
    if (++cursor->nested_damage > MOST_NESTED_DAMAGE)
        move_to(cursor, MAX(reach, cursor->at));
}

static void take_xml(struct cursor *cursor)
{
    g_autoptr(GError) damage = NULL;
    const char *end;
    json_t *value = xml_value_read(cursor->at, &end, cursor->place, &damage);
    struct series_item item = {.kind = value ? SERIES_VALUE : SERIES_DAMAGE,
                               .value = value,
                               .damage = damage,
                               .xml = true,
                               .untyped = true};
    give(cursor, item, end);
}

/* Past the bracket of a list, if there is one, and the brace of a map. NULL if no map begins here. */
static const char *inside_map(const char *text)
{
    if (*text == '[')
        text += 1 + strspn(text + 1, BLANKS);
    return *text == '{' ? text + 1 : NULL;
}

static void take_map(struct cursor *cursor)
{
    const char *inside = inside_map(cursor->at), *end;
    bool may_be_json = inside && inside[strspn(inside, BLANKS)] == '"';
    json_error_t cause = {0};
    struct series_item item = {.kind = SERIES_VALUE};
    if (may_be_json)
        item.value = json_read(cursor->at, (size_t)(cursor->end - cursor->at), JSON_MAX_FILE_VALUES,
                               JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &cause);
    end = cursor->at + cause.position;
    if (!item.value && !json_was_too_large(&cause))
        item.value = printed_read(cursor->at, &end, &item.untyped);
    if (item.value) {
        give(cursor, item, end);
        return;
    }

    g_autoptr(GError) damage = NULL;
    struct node at = {.place = cursor->place};
    at.place.line += (unsigned)MAX(cause.line, 1) - 1;
    at.place.column = (unsigned)MAX(cause.column, 1);
    if (!may_be_json)
        node_fail(&at, &damage, "this printed map is cut short or damaged");
    else
        node_fail(&at, &damage, "%s%s",
                  json_was_too_large(&cause) ? "" : "not well-formed JSON: ", cause.text);
    give_damage(cursor, damage, may_be_json, MAX(end, cursor->at + cause.position));
}

/* The character that escapes the quotes of the JSON which begins here: a log's backslash, CSV's second quote,
 * or NUL if there is no such JSON. */
static char escape_of(const char *text)
{
    const char *inside = inside_map(text);
    if (!inside)
        return '\0';
    if (inside[0] == '\\' && inside[1] && strchr("\\\"nr", inside[1]))
        return '\\';
    inside += strspn(inside, BLANKS);
    return inside[0] == '"' && inside[1] == '"' && g_ascii_isalpha(inside[2]) ? '"' : '\0';
}

/* Gives the text up to the quote that closes it, with one layer of escapes removed. */
static void take_escaped(struct cursor *cursor, char escape)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *at = cursor->at;
    for (; *at && (*at != '\n' || escape == '"'); at++) {
        bool is_escape = *at == escape && at[1] && (escape == '\\' || at[1] == '"');
        if (!is_escape && *at == '"')
            break;
        /* JSON's own reader will read \uXXXX. */
        if (is_escape && at[1] != 'u')
            at++;
        const char *control = is_escape ? strchr("n\nr\rt\t", *at) : NULL;
        g_string_append_c(text, control && g_ascii_isalpha(*at) ? control[1] : *at);
    }
    give(cursor, (struct series_item){.kind = SERIES_VALUE, .value = json_stringn(text->str, text->len)}, at);
}

/* Clients often name the topic before an event that does not name it. */
static void note_topic(struct cursor *cursor)
{
    static const char *const prefixes[] = {"/event/", "/data/", "/topic/"};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++) {
        size_t length = strlen(prefixes[i]);
        if (strncmp(cursor->at, prefixes[i], length) != 0)
            continue;
        length += strspn(cursor->at + length, TOPIC_NAME);
        bool is_name = g_ascii_isalpha(cursor->at[strlen(prefixes[i])]) && cursor->at[length] != '/';
        if (is_name) {
            g_free(cursor->topic);
            cursor->topic = g_strndup(cursor->at, length);
        }
    }
}

/* Takes the value that begins here, if one does. */
static bool take_value(struct cursor *cursor)
{
    char escape = escape_of(cursor->at);
    size_t length = 0;
    g_autofree char *decoded =
        cursor->at < cursor->undecodable_end ? NULL : plain_text_decode(cursor->at, &length);
    cursor->undecodable_end = MAX(cursor->undecodable_end, cursor->at + length);
    if (decoded)
        give(cursor, (struct series_item){.kind = SERIES_VALUE, .value = json_string(decoded)},
             cursor->at + length);
    else if (escape)
        take_escaped(cursor, escape);
    else if (printed_begins(cursor->at))
        take_map(cursor);
    else if (xml_value_begins(cursor->at))
        take_xml(cursor);
    else
        return false;
    return true;
}

/* Reads to the end of the line on which the last of its values ends. */
static void take_line(struct cursor *cursor)
{
    const char *start = cursor->at;
    size_t encoded = strspn(start, BASE64);
    bool is_hex = strspn(start, PLAIN_TEXT_HEX_DIGITS) == encoded;
    if (encoded >= SHORTEST_BASE64_LINE && !is_hex && strchr("\r\n", start[encoded])) {
        give(cursor, (struct series_item){.kind = SERIES_VALUE, .value = json_stringn(start, encoded)},
             start + encoded);
        return;
    }
    bool has_value = false;
    while (*(cursor->at += strcspn(cursor->at, PLAIN_TEXT_STARTS "[<m/\n")) && *cursor->at != '\n') {
        if (*cursor->at == '/' && (cursor->at == start || !g_ascii_isalnum(cursor->at[-1])))
            note_topic(cursor);
        if (take_value(cursor))
            has_value = true;
        else
            cursor->at++;
    }
    bool has_words = start + strspn(start, BLANKS "[]{},\"") < cursor->at;
    if (!has_value && has_words && start >= cursor->damage_end)
        give(cursor, (struct series_item){.kind = SERIES_OTHER_LINE}, cursor->at);
    g_clear_pointer(&cursor->topic, g_free);
}

void series_parse(const char *text, struct place start, series_reader *reader, void *data)
{
    struct cursor cursor = {.at = text,
                            .end = text + strlen(text),
                            .place = start,
                            .damage_end = text,
                            .undecodable_end = text,
                            .reader = reader,
                            .data = data};
    for (move_to(&cursor, text + strspn(text, BLANKS)); cursor.at < cursor.end;
         move_to(&cursor, cursor.at + strspn(cursor.at, BLANKS)))
        take_line(&cursor);
}

struct whole_reading {
    void (*reader)(json_t *value, void *data);
    void *data;
    GError *damage;
};

static void read_until_damage(const struct series_item *item, void *data)
{
    struct whole_reading *reading = data;
    if (!reading->damage && item->kind == SERIES_VALUE)
        reading->reader(item->value, reading->data);
    else if (!reading->damage && item->kind == SERIES_DAMAGE && !item->untyped)
        reading->damage = g_error_copy(item->damage);
}

bool series_read(const char *path, void (*reader)(json_t *value, void *data), void *data, GError **error)
{
    g_autofree char *text = text_load(path, SERIES_MAX_BYTES, NULL, error);
    struct whole_reading reading = {.reader = reader, .data = data};
    if (!text)
        return false;
    series_parse(text, (struct place){.file = g_intern_string(path), .line = 1, .column = 1},
                 read_until_damage, &reading);
    if (reading.damage)
        g_propagate_error(error, reading.damage);
    return !reading.damage;
}
