#include "sim/load/metadata_xml.h"

#include "base/text.h"

#include <libxml/parser.h>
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
    struct node *root = NULL;
    xmlParserCtxt *parser = xmlNewParserCtxt();
    xmlDoc *document =
        xmlCtxtReadMemory(parser, text, (int)length, name, "UTF-8",
                          XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING | XML_PARSE_IGNORE_ENC);
    const xmlError *fault = xmlCtxtGetLastError(parser);
    if (!document) {
        g_autofree char *why =
            g_utf8_make_valid(fault && fault->message ? fault->message : "it is empty", -1);
        fail(error, FAIL_INPUT, "%s:%d:%d: not well-formed XML: %s", name, fault ? fault->line : 1,
             fault ? fault->int2 : 1, g_strchomp(why));
    } else if (document->intSubset) {
        fail(error, FAIL_INPUT, "%s:1:1: a metadata file cannot have a DOCTYPE", name);
    } else {
        root = convert(g_intern_string(name), xmlDocGetRootElement(document), true);
    }
    xmlFreeDoc(document);
    xmlFreeParserCtxt(parser);
    return root;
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
