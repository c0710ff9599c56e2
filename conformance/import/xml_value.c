#include "conformance/import/xml_value.h"

#include "base/xml_stream.h"

#define BLANKS " \t\r\n"

enum { MOST_DEPTH = 256 };

static void put_member(json_t *object, const char *name, json_t *value)
{
    json_t *known = json_object_get(object, name);
    if (json_is_array(known))
        json_array_append_new(known, value);
    else
        json_object_set_new(object, name, known ? json_pack("[Oo]", known, value) : value);
}

/* libxml2 bounds the depth. */
static json_t *convert(xmlNode *element)
{
    if (xml_is_nil(element))
        return json_null();
    if (!xmlFirstElementChild(element)) {
        g_autofree char *text = xml_element_text(element);
        return json_string(text);
    }
    json_t *object = json_object();
    for (xmlNode *child = xmlFirstElementChild(element); child; child = xmlNextElementSibling(child))
        put_member(object, (const char *)child->name, convert(child));
    return object;
}

/* Just past the markup that opens at `at`, or NULL if it never closes. */
static const char *skip_markup(const char *at)
{
    static const char *const sections[][2] = {{"<!--", "-->"}, {"<![CDATA[", "]]>"}};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (strncmp(at, sections[i][0], strlen(sections[i][0])) == 0) {
            const char *close = strstr(at, sections[i][1]);
            return close ? close + strlen(sections[i][1]) : NULL;
        }
    char quote = 0;
    for (at++; *at && *at != '<'; at++)
        if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else if (!quote && *at == '>')
            return at + 1;
    return NULL;
}

bool xml_value_begins(const char *text)
{
    if (strncmp(text, "<?xml", strlen("<?xml")) == 0 || strncmp(text, "<!DOCTYPE", strlen("<!DOCTYPE")) == 0)
        return true;
    const char *content = text[0] == '<' && g_ascii_isalpha(text[1]) ? skip_markup(text) : NULL;
    return content && (content[-2] == '/' || content[strspn(content, BLANKS)] == '<');
}

/* Just past the first element, or past the last whole tag if that element does not end. */
static const char *find_end(const char *text)
{
    const char *end = text + 1;
    int depth = 0;
    for (const char *tag = text, *next; tag && depth <= MOST_DEPTH; tag = strchr(end, '<')) {
        next = skip_markup(tag);
        if (!next && tag[1] != '!')
            break;
        end = next ? next : tag + 1;
        if (tag[1] == '?' || tag[1] == '!')
            continue;
        depth += tag[1] == '/' ? -1 : end[-2] != '/';
        if (depth <= 0)
            break;
    }
    return end;
}

json_t *xml_value_read(const char *text, const char **end, struct place place, GError **error)
{
    *end = find_end(text);
    struct xml_options options = {.start = place, .is_utf8 = true};
    g_autoptr(xmlDoc) document = xml_read_tree(text, (size_t)(*end - text), options, error);
    xmlNode *root = document ? xmlDocGetRootElement(document) : NULL;
    return root ? json_pack("{so}", (const char *)root->name, convert(root)) : NULL;
}
