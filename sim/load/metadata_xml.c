#include "sim/load/metadata_xml.h"

#include "base/text.h"
#include "base/xml_stream.h"

#include <string.h>

enum { MAX_BYTES = 8 << 20, MAX_CHILD_NAMES = 200 };

static struct node *convert(const char *file, xmlNode *element, bool is_root) /* NOLINT(misc-no-recursion) */
{
    const struct node at = {.place = {file, (unsigned)xmlGetLineNo(element), 1}};
    if (!is_root && !xmlFirstElementChild(element)) {
        xmlChar *content = xmlNodeGetContent(element);
        struct node *scalar = node_new_scalar(content ? g_strstrip((char *)content) : "", false, &at);
        xmlFree(content);
        return scalar;
    }
    struct node *map = node_new(NODE_MAP, &at);
    for (xmlNode *child = xmlFirstElementChild(element); child; child = xmlNextElementSibling(child)) {
        const char *name = (const char *)child->name;
        if (!node_get(map, name) && map->count < MAX_CHILD_NAMES)
            node_put(map, name, node_new(NODE_LIST, &at));
        if (node_get(map, name))
            node_append((struct node *)node_get(map, name), convert(file, child, false));
    }
    return map;
}

struct node *metadata_xml_parse(const char *name, const char *text, size_t length, GError **error)
{
    struct xml_options options = {.start = {.file = g_intern_string(name), .line = 1}, .is_utf8 = true};
    g_autoptr(xmlDoc) document = xml_read_tree(text, length, options, error);
    return document ? convert(options.start.file, xmlDocGetRootElement(document), true) : NULL;
}

struct node *metadata_xml_load(const char *path, GError **error)
{
    size_t length = 0;
    g_autofree char *text = text_load(path, MAX_BYTES, &length, error);
    return text ? metadata_xml_parse(path, text, length, error) : NULL;
}

const struct node *metadata_child(const struct node *element, const char *name)
{
    return node_at(node_get(element, name), 0);
}

const char *metadata_text(const struct node *element, const char *name, const char *fallback)
{
    const struct node *child = metadata_child(element, name);
    return node_is(child, NODE_SCALAR) && *child->text ? child->text : fallback;
}

bool metadata_flag(const struct node *element, const char *name)
{
    return g_ascii_strcasecmp(metadata_text(element, name, ""), "true") == 0;
}
