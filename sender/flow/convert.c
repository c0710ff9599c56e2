/* The steps that change the form of the body: `xmlToJson`, `jsonToXml`, `base64` and `filter`.
 *
 * As in SAP's converters, an attribute is a member whose name begins with `@`, the text beside attributes or
 * elements is the member `$`, and every value that comes from XML is text. */
#include "base/xml_text.h"
#include "sender/flow/scope.h"
#include "sender/flow/simple.h"
#include "sender/flow/steps.h"
#include "sender/flow/xpath.h"

const struct shape xml_to_json_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS(
        {"dropRoot", &shape_boolean, "Gives what the root element holds, without its name."},
        {"arrays", &shape_text_list,
         "Paths such as /order/item, or `*` for all, of elements that make a list even when there is one."})};

const struct shape json_to_xml_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS(
        {"root", &shape_text, "An element to put around it all. Without it the JSON needs one member."})};

static void set_text(struct flow_run *run, const char *type, char *text)
{
    content_set_body(&run->content, type, g_bytes_new_take(text, strlen(text)));
}

static bool is_listed(const struct node *arrays, const char *path)
{
    node_foreach (arrays, entry) {
        const char *listed = node_text(entry->value, NULL, "");
        if (g_str_equal(listed, "*") || g_str_equal(listed + (*listed == '/'), path + 1))
            return true;
    }
    return false;
}

static json_t *element_json(const xmlNode *element, GString *path, const struct node *arrays);

static void add_element(json_t *parent, const xmlNode *element, GString *path, const struct node *arrays)
{
    const char *name = (const char *)element->name;
    size_t length = path->len;
    g_string_append_printf(path, "/%s", name);
    json_t *value = element_json(element, path, arrays), *earlier = json_object_get(parent, name);
    if (json_is_array(earlier))
        json_array_append_new(earlier, value);
    else if (earlier)
        json_object_set_new(parent, name, json_pack("[Oo]", earlier, value));
    else
        json_object_set_new(parent, name,
                            length > 0 && is_listed(arrays, path->str) ? json_pack("[o]", value) : value);
    g_string_truncate(path, length);
}

static json_t *element_json(const xmlNode *element, GString *path, const struct node *arrays)
{
    g_autoptr(json_t) members = json_object();
    g_autoptr(GString) text = g_string_new(NULL);
    for (const xmlAttr *attribute = element->properties; attribute; attribute = attribute->next) {
        g_autofree char *name = g_strconcat("@", attribute->name, NULL);
        xmlChar *value = xmlNodeGetContent((const xmlNode *)attribute);
        json_object_set_new(members, name, json_string((const char *)value));
        xmlFree(value);
    }
    for (const xmlNode *child = element->children; child; child = child->next) {
        if (child->type == XML_ELEMENT_NODE)
            add_element(members, child, path, arrays);
        else if (child->type == XML_TEXT_NODE || child->type == XML_CDATA_SECTION_NODE)
            g_string_append(text, (const char *)child->content);
    }
    if (json_object_size(members) == 0)
        return json_string(text->str);
    if (text->str[strspn(text->str, " \t\r\n")])
        json_object_set_new(members, "$", json_string(text->str));
    return g_steal_pointer(&members);
}

void xml_to_json_take(struct flow_run *run, const struct node *arguments)
{
    g_autoptr(xmlDoc) document = xpath_read(run, run->content.body);
    if (!document)
        return;
    const xmlNode *root = xmlDocGetRootElement(document);
    g_autoptr(json_t) whole = json_object();
    g_autoptr(GString) path = g_string_new(NULL);
    add_element(whole, root, path, node_get(arguments, "arrays"));
    bool drops_root = node_boolean(arguments, "dropRoot", false);
    set_text(run, "application/json",
             jw_dump(drops_root ? json_object_get(whole, (const char *)root->name) : whole));
}

static bool check_name(struct flow_run *run, const char *name)
{
    if (!run->failing && xmlValidateNCName(BAD_CAST name, 0) != 0)
        run_raise(run, "CONVERSION_FAILED", "\"%s\" cannot be a name in XML", name);
    return !run->failing;
}

static void append_value(GString *out, const json_t *value)
{
    g_autofree char *text = simple_text_of(value);
    xml_text_append(out, text);
}

static void append_attribute(GString *out, const char *name, const json_t *value)
{
    g_autoptr(GString) text = g_string_new(NULL);
    append_value(text, value);
    g_string_replace(text, "\"", "&quot;", 0);
    g_string_replace(text, "\n", "&#10;", 0);
    g_string_replace(text, "\t", "&#9;", 0);
    g_string_append_printf(out, " %s=\"%s\"", name, text->str);
}

static void append_element(struct flow_run *run, GString *out, const char *name, json_t *value)
{
    const char *key;
    size_t index;
    json_t *member;
    json_array_foreach (value, index, member)
        append_element(run, out, name, member);
    if (json_is_array(value) || !check_name(run, name))
        return;
    g_string_append_printf(out, "<%s", name);
    json_object_foreach (value, key, member)
        if (*key == '@' && check_name(run, key + 1))
            append_attribute(out, key + 1, member);
    g_string_append_c(out, '>');
    if (!json_is_object(value))
        append_value(out, value);
    json_object_foreach (value, key, member) {
        if (g_str_equal(key, "$"))
            append_value(out, member);
        else if (*key != '@')
            append_element(run, out, key, member);
    }
    g_string_append_printf(out, "</%s>", name);
}

void json_to_xml_take(struct flow_run *run, const struct node *arguments)
{
    json_t *body = scope_body(run, &run->content);
    const char *root = node_text(arguments, "root", NULL);
    json_t *first = json_object_iter_value(json_object_iter(body));
    bool has_one_root = json_object_size(body) == 1 && (!json_is_array(first) || json_array_size(first) == 1);
    if (!body)
        return;
    if (!json_is_object(body) || (!root && !has_one_root)) {
        run_raise(run, "CONVERSION_FAILED", "the body is not a JSON object%s",
                  root ? "" : " with one member");
        return;
    }
    g_autoptr(GString) out = g_string_new(XML_DECLARATION);
    append_element(run, out, root ? root : json_object_iter_key(json_object_iter(body)), root ? body : first);
    if (!run->failing)
        content_set_body(&run->content, "application/xml", g_string_free_to_bytes(g_steal_pointer(&out)));
}

void base64_take(struct flow_run *run, const struct node *direction)
{
    size_t size;
    const char *bytes = content_bytes(&run->content, &size);
    if (g_str_equal(direction->text, "encode")) {
        set_text(run, run->content.type, g_base64_encode((const guchar *)bytes, size));
        return;
    }
    g_autofree char *text = g_strndup(bytes, size);
    if (strspn(text, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/= \t\r\n") != size) {
        run_raise(run, "CONVERSION_FAILED", "the body is not base64");
        return;
    }
    guchar *decoded = g_base64_decode(text, &size);
    content_set_body(&run->content, run->content.type, g_bytes_new_take(decoded, size));
}

bool filter_check(struct flow_plan *plan, const struct node *path, GError **error)
{
    return scope_check_xpath(path, error);
}

void filter_take(struct flow_run *run, const struct node *path)
{
    char *kept = xpath_markup(run, path->text);
    if (kept)
        set_text(run, run->content.type, kept);
}
