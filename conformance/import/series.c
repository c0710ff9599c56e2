#include "conformance/import/series.h"

#include "base/json_text.h"
#include "base/text.h"
#include "base/xml_stream.h"

#define SCHEMA_INSTANCE "http://www.w3.org/2001/XMLSchema-instance"
#define BLANKS " \t\r\n"

struct cursor {
    const char *at, *end;
    struct node place;
};

static void move_to(struct cursor *cursor, const char *to)
{
    for (const char *line; (line = memchr(cursor->at, '\n', (size_t)(to - cursor->at)));
         cursor->at = line + 1)
        cursor->place.place.line++;
    cursor->at = to;
}

static void put_member(json_t *object, const char *name, json_t *value)
{
    json_t *known = json_object_get(object, name);
    if (json_is_array(known))
        json_array_append_new(known, value);
    else
        json_object_set_new(object, name, known ? json_pack("[Oo]", known, value) : value);
}

static bool is_nil(const xmlNode *element)
{
    xmlChar *value = xmlGetNsProp(element, BAD_CAST "nil", BAD_CAST SCHEMA_INSTANCE);
    bool nil = xmlStrEqual(value, BAD_CAST "true") || xmlStrEqual(value, BAD_CAST "1");
    xmlFree(value);
    return nil;
}

/* The reader bounds the depth. */
static json_t *convert(xmlNode *element)
{
    if (is_nil(element))
        return json_null();
    if (!xmlFirstElementChild(element)) {
        xmlChar *content = xmlNodeGetContent(element);
        json_t *text = json_string((const char *)content);
        xmlFree(content);
        return text;
    }
    json_t *object = json_object();
    for (xmlNode *child = xmlFirstElementChild(element); child; child = xmlNextElementSibling(child))
        put_member(object, (const char *)child->name, convert(child));
    return object;
}

/* Just past the end tag of the first element, or else the end of the text. No message nests its root. */
static const char *find_document_end(const struct cursor *cursor)
{
    const char *root = cursor->at;
    while (root && (root[1] == '?' || root[1] == '!'))
        root = strchr(root + 1, '<');
    if (!root)
        return cursor->end;
    g_autofree char *tag = g_strdup_printf("</%.*s>", (int)strcspn(root + 1, BLANKS "/>"), root + 1);
    const char *found = memmem(root, (size_t)(cursor->end - root), tag, strlen(tag));
    return found ? found + strlen(tag) : cursor->end;
}

static json_t *take_xml(struct cursor *cursor, GError **error)
{
    const char *end = find_document_end(cursor);
    struct xml_options options = {.start = cursor->place.place, .is_utf8 = true};
    g_autoptr(xmlDoc) document = xml_read_tree(cursor->at, (size_t)(end - cursor->at), options, error);
    if (!document)
        return NULL;
    move_to(cursor, end);
    xmlNode *root = xmlDocGetRootElement(document);
    return json_pack("{so}", (const char *)root->name, convert(root));
}

static json_t *take_json(struct cursor *cursor, GError **error)
{
    json_error_t cause;
    json_t *value = json_read(cursor->at, (size_t)(cursor->end - cursor->at), JSON_MAX_FILE_VALUES,
                              JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, &cause);
    if (value) {
        move_to(cursor, cursor->at + cause.position);
        return value;
    }
    struct node place = cursor->place;
    place.place.line += (unsigned)MAX(cause.line, 1) - 1;
    place.place.column = (unsigned)MAX(cause.column, 1);
    node_fail(&place, error, "%s%s", json_was_too_large(&cause) ? "" : "not well-formed JSON: ", cause.text);
    return NULL;
}

/* "[INFO]" begins a line of a log, and not an array. */
static bool begins_json(const char *text)
{
    return *text == '{' || (*text == '[' && text[1 + strspn(text + 1, BLANKS)] == '{');
}

/* Moves to an object with a quoted key that follows the prefix of a log's line, or else past the line. */
static bool skip_prefix(struct cursor *cursor)
{
    const char *at = cursor->at + strcspn(cursor->at, "{\n");
    while (*at == '{' && at[1 + strspn(at + 1, BLANKS)] != '"')
        at += 1 + strcspn(at + 1, "{\n");
    bool found = *at == '{';
    move_to(cursor, found && at[-1] == '[' ? at - 1 : at);
    return found;
}

bool series_parse(const char *name, const char *text, series_reader *reader, void *data, GError **error)
{
    struct cursor cursor = {text, text + strlen(text), {.place = {g_intern_string(name), 1, 1}}};
    for (;;) {
        move_to(&cursor, cursor.at + strspn(cursor.at, BLANKS ","));
        if (cursor.at == cursor.end)
            return true;
        bool xml = *cursor.at == '<';
        if (!xml && !begins_json(cursor.at) && !skip_prefix(&cursor))
            continue;
        const struct node at = cursor.place;
        g_autoptr(json_t) value = xml ? take_xml(&cursor, error) : take_json(&cursor, error);
        if (!value || !reader(value, xml, &at, data, error))
            return false;
    }
}

bool series_read(const char *path, series_reader *reader, void *data, GError **error)
{
    g_autofree char *text = text_load(path, SERIES_MAX_BYTES, NULL, error);
    return text && series_parse(path, text, reader, data, error);
}
