#include "sender/iflow/model.h"

#include "base/json_text.h"
#include "base/jw.h"
#include "base/xml_stream.h"

#define PARAMETERS "src/main/resources/parameters.prop"

enum { MAX_ELEMENTS = 20000, MAX_FILLED_BYTES = 16 << 20 };

/* Parameters. */

/* Reads a key or a value of a Java properties file, up to one of `stops`. */
static char *read_escaped(const char **at, const char *stops)
{
    static const char escapes[] = "ntrf", escaped[] = "\n\t\r\f";
    g_autoptr(GArray) units = g_array_new(true, false, sizeof(gunichar2));
    while (**at && !strchr(stops, **at)) {
        bool is_escaped = **at == '\\' && (*at)[1];
        *at += is_escaped;
        gunichar next = g_utf8_get_char(*at);
        *at = g_utf8_next_char(*at);
        if (is_escaped && (next == '\n' || next == '\r')) {
            *at += next == '\r' && **at == '\n';
            *at += strspn(*at, " \t");
            continue;
        }
        if (is_escaped && next == 'u' && strspn(*at, "0123456789abcdefABCDEF") >= 4) {
            next =
                (gunichar)g_ascii_strtoull((char[]){(*at)[0], (*at)[1], (*at)[2], (*at)[3], '\0'}, NULL, 16);
            *at += 4;
        } else if (is_escaped && next < 128 && strchr(escapes, (int)next)) {
            next = (gunichar)escaped[strchr(escapes, (int)next) - escapes];
        }
        gunichar2 pair[] = {0xD7C0 + (next >> 10), 0xDC00 + (next & 0x3FF)}, one = (gunichar2)next;
        g_array_append_vals(units, next > 0xFFFF ? pair : &one, next > 0xFFFF ? 2 : 1);
    }
    char *text = g_utf16_to_utf8((gunichar2 *)units->data, -1, NULL, NULL, NULL);
    return text ? text : g_strdup("");
}

static json_t *read_parameters(const struct artifact *artifact, const struct node *overrides)
{
    json_t *parameters = json_object();
    g_autofree char *text = artifact_text(artifact, PARAMETERS);
    for (const char *at = text ? text : ""; *(at += strspn(at, " \t\r\n"));) {
        if (*at == '#' || *at == '!') {
            at += strcspn(at, "\r\n");
            continue;
        }
        g_autofree char *key = read_escaped(&at, "=: \t\r\n");
        at += strspn(at, " \t");
        at += *at == '=' || *at == ':';
        at += strspn(at, " \t");
        g_autofree char *value = read_escaped(&at, "\r\n");
        json_object_set_new(parameters, key, json_string(value));
    }
    node_foreach (overrides, entry)
        if (json_object_get(parameters, entry->key->text))
            json_object_set_new(parameters, entry->key->text, json_string(node_text(entry->value, NULL, "")));
    return parameters;
}

/* Braces around anything but a parameter's name are text, as in JSON. */
static json_t *fill(const json_t *parameters, const char *text, size_t *budget)
{
    g_autoptr(GString) out = g_string_new(NULL);
    for (const char *open; (open = strstr(text, "{{"));) {
        size_t length = strcspn(open + 2, "{}");
        const char *value = g_str_has_prefix(open + 2 + length, "}}")
                                ? json_string_value(json_object_getn(parameters, open + 2, length))
                                : NULL;
        if (value && strlen(value) > *budget)
            return NULL;
        *budget -= value ? strlen(value) : 0;
        g_string_append_len(out, text, open - text);
        g_string_append(out, value ? value : "{");
        text = open + (value ? length + 4 : 1);
    }
    return json_string(g_string_append(out, text)->str);
}

/* The diagram. */

static bool is_tag(const xmlNode *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE && g_str_equal(node->name, name);
}

static json_t *text_of(const xmlNode *node)
{
    xmlChar *text = xmlNodeGetContent(node);
    json_t *value = json_string(text ? (const char *)text : "");
    xmlFree(text);
    return value;
}

static const xmlNode *child_named(const xmlNode *parent, const char *name)
{
    const xmlNode *child = parent->children;
    while (child && !is_tag(child, name))
        child = child->next;
    return child;
}

/* An event's definition and a loop's characteristics count as part of their element. */
static void read_values(json_t *values, const xmlNode *node)
{
    for (const xmlAttr *attribute = node->properties; attribute; attribute = attribute->next) {
        g_autofree char *key = g_strconcat("@", attribute->name, NULL);
        if (!json_object_get(values, key))
            json_object_set_new(values, key, text_of((const xmlNode *)attribute));
    }
    for (const xmlNode *child = node->children; child; child = child->next) {
        const char *tag = child->type == XML_ELEMENT_NODE ? (const char *)child->name : "";
        bool is_definition = g_str_has_suffix(tag, "EventDefinition");
        if (is_definition)
            json_object_set_new(values, "@event", json_stringn(tag, strlen(tag) - strlen("EventDefinition")));
        if (is_definition || is_tag(child, "extensionElements") ||
            is_tag(child, "standardLoopCharacteristics"))
            read_values(values, child);
        if (is_tag(child, "conditionExpression") || is_tag(child, "loopCondition"))
            json_object_set_new(values, "@condition", text_of(child));
        g_autoptr(json_t) key = is_tag(child, "property") ? text_of(child_named(child, "key")) : NULL;
        if (key)
            json_object_set_new(values, json_string_value(key), text_of(child_named(child, "value")));
    }
}

static void element_free(void *data)
{
    struct element *element = data;
    node_unref(element->at);
    g_free(element->tag);
    g_free(element->id);
    g_free(element->name);
    json_decref(element->written);
    json_decref(element->values);
    g_ptr_array_unref(element->out);
    g_free(element);
}

static void read_elements(struct model *model, const xmlNode *node, const struct element *parent,
                          const char *file)
{
    for (const xmlNode *child = node->children; child; child = child->next) {
        if (child->type != XML_ELEMENT_NODE || !xmlHasProp(child, BAD_CAST "id") ||
            is_tag(child, "BPMNDiagram"))
            continue;
        struct element *element = g_new(struct element, 1);
        *element = (struct element){.model = model,
                                    .parent = parent,
                                    .at = node_new(NODE_NULL, NULL),
                                    .tag = g_strdup((const char *)child->name),
                                    .written = json_object(),
                                    .values = json_object(),
                                    .out = g_ptr_array_new()};
        element->at->place =
            (struct place){.file = file, .line = (unsigned)MAX(xmlGetLineNo(child), 1), .column = 1};
        read_values(element->written, child);
        const char *name = json_text(element->written, "@name");
        element->id = g_strdup(json_text(element->written, "@id"));
        element->name = g_strstrip(g_strdelimit(g_strdup(name && *name ? name : element->id), "\r\n", ' '));
        g_ptr_array_add(model->elements, element);
        g_hash_table_insert(model->by_id, element->id, element);
        if (is_tag(child, "collaboration") || is_tag(child, "process") || is_tag(child, "subProcess"))
            read_elements(model, child, element, file);
    }
}

static bool link_element(struct model *model, struct element *element, size_t *budget, GError **error)
{
    const char *key;
    json_t *value;
    json_object_foreach (element->written, key, value)
        if (json_object_set_new(element->values, key,
                                fill(model->parameters, json_string_value(value), budget)) != 0)
            return node_fail(element->at, error, "parameters stand for more than %d MiB",
                             MAX_FILLED_BYTES >> 20);
    struct element *source = g_hash_table_lookup(model->by_id, element_get(element, "@sourceRef"));
    element->source = source;
    element->target = g_hash_table_lookup(model->by_id, element_get(element, "@targetRef"));
    if (!element_is(element, "sequenceFlow") && !element_is(element, "messageFlow"))
        return true;
    if (!source || !element->target)
        return node_fail(element->at, error, "the connection %s has a loose end", element->id);
    if (element_is(element, "sequenceFlow"))
        g_ptr_array_add(source->out, element);
    return true;
}

static bool read_diagram(struct model *model, GError **error)
{
    const struct artifact *artifact = model->artifact;
    g_autofree char *path = g_build_filename(artifact->label, artifact->model, NULL);
    struct xml_options options = {.start = {.file = g_intern_string(path), .line = 1, .column = 1}};
    size_t size, budget = MAX_FILLED_BYTES;
    const char *bytes = g_bytes_get_data(g_hash_table_lookup(artifact->files, artifact->model), &size);
    g_autoptr(xmlDoc) document = xml_read_tree(bytes ? bytes : "", size, options, error);
    if (!document)
        return false;
    read_elements(model, xmlDocGetRootElement(document), NULL, options.start.file);
    if (model->elements->len > MAX_ELEMENTS)
        return fail(error, FAIL_INPUT, "%s has more than %d elements", path, MAX_ELEMENTS);
    for (unsigned i = 0; i < model->elements->len; i++)
        if (!link_element(model, model->elements->pdata[i], &budget, error))
            return false;
    return true;
}

struct model *model_read(const struct artifact *artifact, const struct node *overrides, GError **error)
{
    struct model *model = g_new(struct model, 1);
    *model = (struct model){.artifact = artifact,
                            .parameters = read_parameters(artifact, overrides),
                            .elements = g_ptr_array_new_with_free_func(element_free),
                            .by_id = g_hash_table_new(g_str_hash, g_str_equal)};
    if (!read_diagram(model, error))
        g_clear_pointer(&model, model_free);
    return model;
}

void model_free(struct model *model)
{
    g_hash_table_unref(model->by_id);
    g_ptr_array_unref(model->elements);
    json_decref(model->parameters);
    g_free(model);
}

const char *element_get(const struct element *element, const char *key)
{
    const char *value = element ? json_text(element->values, key) : NULL;
    return value ? value : "";
}

bool element_is(const struct element *element, const char *tag)
{
    return element && g_str_equal(element->tag, tag);
}

bool element_says(const struct element *element, const char *key, const char *value)
{
    return g_ascii_strcasecmp(element_get(element, key), value) == 0;
}

bool element_flag(const struct element *element, const char *key, bool fallback)
{
    return *element_get(element, key) ? element_says(element, key, "true") || element_says(element, key, "1")
                                      : fallback;
}

int element_number(const struct element *element, const char *key, int fallback)
{
    gint64 number;
    return g_ascii_string_to_signed(element_get(element, key), 10, 1, INT_MAX, &number, NULL) ? (int)number
                                                                                              : fallback;
}

static json_t *read_row(const struct element *element, const xmlNode *row, size_t *budget)
{
    json_t *cells = json_object();
    for (const xmlNode *cell = row->children; cell; cell = cell->next) {
        if (!is_tag(cell, "cell"))
            continue;
        const xmlAttr *id = xmlHasProp(cell, BAD_CAST "id");
        g_autoptr(json_t) key =
            id ? text_of((const xmlNode *)id) : json_sprintf("%zu", json_object_size(cells));
        g_autoptr(json_t) text = text_of(cell);
        json_object_set_new(cells, json_string_value(key),
                            fill(element->model->parameters, json_string_value(text), budget));
    }
    return cells;
}

json_t *element_table(const struct element *element, const char *key)
{
    /* Cells are filled in one by one, since a parameter's value is not markup. */
    const char *written = json_text(element->written, key);
    g_autofree char *text = g_strconcat(
        "<table>", written && *written == '<' ? written : element_get(element, key), "</table>", NULL);
    g_autoptr(xmlDoc) document = xml_read_tree(text, strlen(text), (struct xml_options){0}, NULL);
    if (!document)
        return NULL;
    json_t *rows = json_array();
    size_t budget = MAX_FILLED_BYTES;
    for (const xmlNode *row = xmlDocGetRootElement(document)->children; row; row = row->next)
        if (is_tag(row, "row"))
            json_array_append_new(rows, read_row(element, row, &budget));
    return rows;
}

const struct element *element_channel(const struct element *element)
{
    const GPtrArray *all = element->model->elements;
    for (unsigned i = 0; i < all->len; i++) {
        const struct element *flow = all->pdata[i];
        if (element_is(flow, "messageFlow") && (flow->source == element || flow->target == element))
            return flow;
    }
    return NULL;
}
