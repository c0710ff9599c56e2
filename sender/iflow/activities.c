/* The steps of an iFlow that work on the message, each under its `activityType`. */
#include "sender/iflow/translation.h"

#define RESOURCES "src/main/resources/"

/* Content Modifier. */

static const char *cell(const json_t *row, const char *name)
{
    return json_text(row, name) ? json_text(row, name) : "";
}

/* The first versions have a property for each row, such as "Name:=:a:;Type:=:constant:;Value:=:1". */
static void add_old_rows(const struct element *element, const char *prefix, json_t *rows)
{
    for (unsigned i = 0;; i++) {
        g_autofree char *key = g_strdup_printf("%s_%u", prefix, i);
        if (!*element_get(element, key))
            return;
        g_auto(GStrv) cells = g_strsplit(element_get(element, key), ":;", 0);
        json_t *row = json_object();
        for (char **each = cells; *each; each++) {
            const char *equals = strstr(*each, ":=:");
            if (equals)
                json_object_setn_new(row, *each, (size_t)(equals - *each),
                                     json_string(equals + strlen(":=:")));
        }
        json_array_append_new(rows, row);
    }
}

/* A local variable belongs to its iFlow. The name is one that a placeholder can hold. */
static char *variable_name(const struct step_draft *draft, const char *name, bool is_global)
{
    g_autofree char *whole =
        is_global ? g_strdup(name) : g_strdup_printf("%s/%s", draft->element->model->artifact->id, name);
    return g_strdelimit(g_uri_escape_string(whole, "/", false), ".", ':');
}

static bool reads_variable(const json_t *row)
{
    return g_str_has_suffix(cell(row, "Type"), "persisted variables");
}

/* The type Node takes only the first that is found. */
static json_t *nodes_expression(const char *path, const char *type)
{
    g_autofree char *first = g_str_has_suffix(type, "Node") ? g_strdup_printf("(%s)[1]", path) : NULL;
    return xpath_expression("$nodes", first ? first : path);
}

static json_t *row_value(struct step_draft *draft, const json_t *row)
{
    const char *type = cell(row, "Type"), *value = cell(row, "Value");
    if (g_str_equal(cell(row, "Action"), "Delete"))
        return json_null();
    if (g_str_equal(type, "constant"))
        return literal_value(value);
    if (g_str_equal(type, "expression"))
        return simple_expression(value);
    if (g_str_equal(type, "xpath"))
        return g_str_has_prefix(cell(row, "Datatype"), "org.w3c.dom")
                   ? nodes_expression(value, cell(row, "Datatype"))
                   : xpath_expression("$xpath", value);
    if (g_str_equal(type, "header") || g_str_equal(type, "property"))
        return json_pack("{so}", "$simple", json_sprintf("${%s.%s}", type, value));
    if (reads_variable(row)) {
        g_autofree char *name = variable_name(draft, value, g_str_has_prefix(type, "global"));
        return json_sprintf("${variables.%s?}", name);
    }
    if (g_str_equal(type, "external parameter"))
        return literal_value(json_text(draft->element->model->parameters, value)
                                 ? json_text(draft->element->model->parameters, value)
                                 : value);
    draft_refuse(draft, "\"%s\" is of the type \"%s\", which orgsim does not have", cell(row, "Name"), type);
    return json_null();
}

static bool mentions_any(const char *text, json_t *changes)
{
    const char *name;
    json_t *value;
    json_object_foreach (changes, name, value)
        if (strchr(name, '*') || strcasestr(text, name))
            return true;
    return false;
}

/* One `set` reads everything before it changes anything, so a value that may use an earlier row needs the
 * next. */
static void flush_before(struct step_draft *draft, json_t *set, const char *text)
{
    if (!mentions_any(text, json_object_get(set, "properties")) &&
        !mentions_any(text, json_object_get(set, "headers")))
        return;
    draft_add(draft, "{sO}", "set", set);
    json_object_clear(set);
}

static void add_rows(struct step_draft *draft, json_t *set, const char *part, const char *table,
                     const char *old_prefix)
{
    g_autoptr(json_t) rows = element_table(draft->element, table);
    if (!rows)
        draft_refuse(draft, "its table of %s is not well-formed", part);
    else
        add_old_rows(draft->element, old_prefix, rows);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        /* A variable that is not there leaves the default standing. */
        if (reads_variable(row) && *cell(row, "Default")) {
            flush_before(draft, set, cell(row, "Name"));
            draft_add(draft, "{s{s{so}}}", "set", part, cell(row, "Name"),
                      literal_value(cell(row, "Default")));
        }
        if (!g_str_equal(cell(row, "Type"), "constant"))
            flush_before(draft, set, cell(row, "Value"));
        if (!json_object_get(set, part))
            json_object_set_new(set, part, json_object());
        json_object_set_new(json_object_get(set, part), cell(row, "Name"), row_value(draft, row));
    }
}

static void content_modifier(struct step_draft *draft)
{
    g_autoptr(json_t) set = json_object();
    add_rows(draft, set, "properties", "propertyTable", "property");
    add_rows(draft, set, "headers", "headerTable", "HEADER");
    const char *body = element_get(
        draft->element, *element_get(draft->element, "bodyContent") ? "bodyContent" : "wrapContent");
    if (*body) {
        flush_before(draft, set, body);
        json_object_set_new(set, "body",
                            element_says(draft->element, "bodyType", "constant") ? literal_value(body)
                                                                                 : simple_expression(body));
    }
    draft_add(draft, "{sO}", "set", set);
}

/* Its table's columns are the name, the data type, the kind of value, the value and the scope. */
static void write_variables(struct step_draft *draft)
{
    g_autoptr(json_t) rows = element_table(draft->element, "variable");
    json_t *variables = json_object();
    if (!rows)
        draft_refuse(draft, "its table is not well-formed");
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        g_autofree char *name = variable_name(draft, cell(row, "0"), g_str_equal(cell(row, "4"), "global"));
        g_autoptr(json_t) named =
            json_pack("{ssssss}", "Name", cell(row, "0"), "Type", cell(row, "2"), "Value", cell(row, "3"));
        json_object_set_new(variables, name, row_value(draft, named));
    }
    draft_add(draft, "{s{so}}", "set", "variables", variables);
}

/* Scripts and mappings. */

static const struct artifact *find_collection(struct step_draft *draft, const char *id)
{
    const GPtrArray *artifacts = draft->translation->artifacts;
    for (unsigned i = 0; i < artifacts->len; i++)
        if (g_str_equal(((const struct artifact *)artifacts->pdata[i])->id, id))
            return artifacts->pdata[i];
    translation_tell(draft->translation, "missing", "%s", id);
    return NULL;
}

static void script(struct step_draft *draft)
{
    const struct element *element = draft->element;
    const char *name = element_get(element, "script"), *collection = element_get(element, "scriptBundleId");
    const char *function = element_get(element, "scriptFunction");
    if (element_says(element, "subActivityType", "JavaScript") || g_str_has_suffix(name, ".js")) {
        draft->type = "JavaScript";
        draft_refuse(draft, "orgsim runs only Groovy");
        return;
    }
    draft->runs = *collection ? g_strdup_printf("%s of %s", name, collection) : g_strdup(name);
    const struct artifact *artifact =
        *collection ? find_collection(draft, collection) : element->model->artifact;
    g_autofree char *path = g_strconcat(RESOURCES "script/", name, NULL);
    g_autofree char *source = artifact ? artifact_text(artifact, path) : NULL;
    if (source)
        draft_add(draft, "{s{ssss}ss}", "groovy", "name", name, "source", source, "function",
                  *function ? function : "processData");
    else if (artifact)
        draft_refuse(draft, "the export has no script \"%s\"", name);
}

static void mapping(struct step_draft *draft)
{
    const struct element *element = draft->element;
    if (!element_says(element, "subActivityType", "XSLTMapping") &&
        !element_says(element, "mappingType", "XSLTMapping")) {
        draft_refuse(draft, "orgsim cannot run a graphical mapping");
        return;
    }
    draft->type = "XSLT Mapping";
    const char *path = strstr(element_get(element, "mappinguri"), RESOURCES);
    g_autofree char *source = path ? artifact_text(element->model->artifact, path) : NULL;
    if (element_says(element, "mappingSource", "mappingSrcHeader")) {
        draft_refuse(draft, "its stylesheet comes from a header");
    } else if (!source) {
        draft_refuse(draft, "the export has no stylesheet \"%s\"", element_get(element, "mappingname"));
    } else if (g_regex_match_simple("<xsl:(include|import)\\s|xmlns:\\w+=.java:", source, 0, 0)) {
        draft_refuse(draft, "its stylesheet includes another, or calls Java, which Saxon-HE cannot");
    } else {
        draft->runs = g_path_get_basename(path);
        draft_add(draft, "{s{sssssb}}", "xslt", "name", draft->runs, "source", source, "asText",
                  element_says(element, "mappingoutputformat", "String"));
    }
}

/* The rest. */

static void process_call(struct step_draft *draft)
{
    const struct element *element = draft->element;
    const struct element *process =
        g_hash_table_lookup(element->model->by_id, element_get(element, "processId"));
    if (!element_is(process, "process")) {
        draft_refuse(draft, "it calls no process");
        return;
    }
    g_autofree char *name = name_of_process(draft->translation, process);
    draft->runs = g_strdup(process->name);
    if (!element_says(element, "subActivityType", "LoopingProcess")) {
        draft_add(draft, "{ss}", "call", name);
        return;
    }
    draft->type = "Looping Process Call";
    struct node *step = draft_add(draft, "{s{s[]sosisb}}", "repeat", "steps", "while", condition_of(element),
                                  "max", element_number(element, "@loopMaximum", 1), "failAtMax",
                                  element_says(element, "postProcessing", "throwException"));
    g_autoptr(json_t) steps = json_pack("[{ss}]", "call", name);
    node_put((struct node *)node_get(step, "repeat"), "steps", node_from_json(steps, element->at));
}

static void filter(struct step_draft *draft)
{
    const char *path = element_get(draft->element, "wrapContent"),
               *type = element_get(draft->element, "xpathType");
    draft_add(draft, "{s{so}}", "set", "body",
              g_str_has_prefix(type, "Node") ? nodes_expression(path, type)
                                             : xpath_expression("$xpath", path));
}

static void refuse_namespaces(struct step_draft *draft)
{
    bool maps_prefixes = element_flag(draft->element, "useNamespaces", false) &&
                         strstr(element_get(draft->element, "jsonNamespaceMapping"), "<cell");
    if (maps_prefixes || *element_get(draft->element, "additionalRootElementNamespace"))
        draft_refuse(draft, "orgsim's converters do not map namespaces");
}

static void json_to_xml(struct step_draft *draft)
{
    const char *root = element_get(draft->element, "additionalRootElementName");
    refuse_namespaces(draft);
    draft_add(draft, "{s{ss*}}", "jsonToXml", "root",
              element_flag(draft->element, "addXMLRootElement", false) ? root : NULL);
}

static void xml_to_json(struct step_draft *draft)
{
    const struct element *element = draft->element;
    g_autoptr(json_t) rows = element_flag(element, "xmlJsonUseStreaming", false)
                                 ? element_table(element, "xmlJsonPathTable")
                                 : NULL;
    json_t *arrays = rows && element_says(element, "xmlJsonConvertAllElements", "all") ? json_pack("[s]", "*")
                                                                                       : json_array();
    g_autoptr(GRegex) prefix = g_regex_new("[^/:]+:", 0, 0, NULL);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        g_autofree char *path =
            g_regex_replace_literal(prefix, cell(json_array_get(rows, i), "0"), -1, 0, "", 0, NULL);
        json_array_append_new(arrays, json_string(path));
    }
    refuse_namespaces(draft);
    draft_add(draft, "{s{sbso}}", "xmlToJson", "dropRoot",
              element_flag(element, "xmlJsonSuppressRootElement", false), "arrays", arrays);
}

static void encoder(struct step_draft *draft)
{
    const char *kind = element_get(draft->element, "encoderType");
    if (g_str_has_prefix(kind, "Base64"))
        draft_add(draft, "{ss}", "base64", strstr(kind, "Decode") ? "decode" : "encode");
    else
        draft_refuse(draft, "orgsim has no %s", kind);
}

static const struct activity_kind {
    const char *key, *type;
    element_translator *translate; /* NULL for one that we can only name */
} activities[] = {
    {"Enricher", "Content Modifier", content_modifier},
    {"Script", "Groovy Script", script},
    {"Mapping", "Message Mapping", mapping},
    {"ProcessCallElement", "Process Call", process_call},
    {"Filter", "Filter", filter},
    {"JsonToXmlConverter", "JSON to XML Converter", json_to_xml},
    {"XmlToJsonConverter", "XML to JSON Converter", xml_to_json},
    {"Encoder", "Encoder", encoder},
    {"Decoder", "Decoder", encoder},
    {"ExternalCall", "Request Reply", translate_call},
    {"Send", "Send", translate_call},
    {"DBstorage", "Data Store Operation"},
    {"Variables", "Write Variables", write_variables},
    {"contentEnricherWithLookup", "Content Enricher"},
};

void translate_activity(struct step_draft *draft)
{
    const struct element *element = draft->element;
    const char *key = element_get(element, "activityType");
    if (!*key && element_is(element, "serviceTask"))
        key = "ExternalCall";
    struct activity_kind activity = {.type = *key ? key : element->tag};
    for (size_t i = 0; i < G_N_ELEMENTS(activities); i++)
        if (g_str_equal(key, activities[i].key))
            activity = activities[i];
    draft->type = activity.type;
    if (activity.translate)
        activity.translate(draft);
    else
        draft_refuse(draft, "orgsim does not have this kind of step");
}
