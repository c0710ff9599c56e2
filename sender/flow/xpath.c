#include "sender/flow/xpath.h"

#include "sender/flow/plan.h"
#include "sender/flow/simple.h"

#include <libxml/xpathInternals.h>

#define LITERAL "'[^']*'|\"[^\"]*\""

enum { MAX_OPERATIONS = 200000000 };

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathContext, xmlXPathFreeContext)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathCompExpr, xmlXPathFreeCompExpr)

static char *take_string(xmlChar *text)
{
    char *copy = g_strdup(text ? (const char *)text : "");
    xmlFree(text);
    return copy;
}

static bool is_named(const xmlXPathParserContext *parser, const char *name)
{
    return g_str_equal(parser->context->function, name);
}

/* libxml2's macros expect these names of the parameters. */
static void call_on_sequence(xmlXPathParserContext *ctxt, int nargs)
{
    CHECK_ARITY(1);
    g_autoptr(xmlXPathObject) value = valuePop(ctxt);
    bool exists = value->type != XPATH_NODESET || xpath_count(value) > 0;
    xmlXPathReturnBoolean(ctxt, exists == is_named(ctxt, "exists"));
}

static void call_on_text(xmlXPathParserContext *ctxt, int nargs)
{
    CHECK_ARITY(1);
    g_autofree char *text = take_string(xmlXPathPopString(ctxt));
    g_autofree char *changed =
        is_named(ctxt, "upper-case") ? g_utf8_strup(text, -1) : g_utf8_strdown(text, -1);
    valuePush(ctxt, xmlXPathNewCString(changed));
}

static void call_on_texts(xmlXPathParserContext *ctxt, int nargs)
{
    CHECK_ARITY(2);
    g_autofree char *part = take_string(xmlXPathPopString(ctxt));
    g_autofree char *text = take_string(xmlXPathPopString(ctxt));
    xmlXPathReturnBoolean(ctxt, is_named(ctxt, "matches") ? g_regex_match_simple(part, text, 0, 0)
                                                          : g_str_has_suffix(text, part));
}

static void call_join(xmlXPathParserContext *ctxt, int nargs)
{
    CHECK_ARITY(2);
    g_autofree char *separator = take_string(xmlXPathPopString(ctxt));
    CHECK_TYPE(XPATH_NODESET);
    g_autoptr(xmlXPathObject) nodes = valuePop(ctxt);
    g_autoptr(GString) joined = g_string_new(NULL);
    xmlXPathNodeSetSort(nodes->nodesetval);
    for (int i = 0; i < xpath_count(nodes); i++) {
        g_autofree char *text = take_string(xmlNodeGetContent(xpath_node(nodes, i)));
        g_string_append_printf(joined, "%s%s", i > 0 ? separator : "", text);
    }
    valuePush(ctxt, xmlXPathNewCString(joined->str));
}

static const struct {
    const char *name;
    xmlXPathFunction call;
} later_functions[] = {
    {"exists", call_on_sequence}, {"empty", call_on_sequence}, {"upper-case", call_on_text},
    {"lower-case", call_on_text}, {"matches", call_on_texts},  {"ends-with", call_on_texts},
    {"string-join", call_join},
};

static xmlXPathObject *read_variable(void *data, const xmlChar *name, const xmlChar *space)
{
    struct flow_run *run = data;
    const json_t *header = content_header(&run->content, (const char *)name);
    g_autofree char *text =
        simple_text_of(header ? header : json_object_get(run->properties, (const char *)name));
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return xmlXPathNewCString(valid);
}

static xmlXPathContext *new_context(xmlDoc *document)
{
    xml_quiet();
    xmlXPathContext *context = xmlXPathNewContext(document);
    context->node = (xmlNode *)document;
    context->opLimit = MAX_OPERATIONS;
    for (size_t i = 0; i < G_N_ELEMENTS(later_functions); i++)
        xmlXPathRegisterFunc(context, BAD_CAST later_functions[i].name, later_functions[i].call);
    return context;
}

static gboolean spell_older(const GMatchInfo *found, GString *out, void *data)
{
    g_autofree char *all = g_match_info_fetch(found, 0);
    if (*all == '*')
        g_string_append_printf(out, "*[local-name()='%s']", all + strlen("*:"));
    else if (*all == ' ')
        g_string_append(out, g_str_equal(all, " eq ") ? " = " : " != ");
    else
        g_string_append(out, all);
    return false;
}

static xmlXPathCompExpr *compile(xmlXPathContext *context, const char *expression)
{
    bool may_be_later = strstr(expression, "*:") || strstr(expression, " eq ") || strstr(expression, " ne ");
    g_autoptr(GRegex) later =
        may_be_later ? g_regex_new(LITERAL "|\\*:[\\w.-]+| eq | ne ", 0, 0, NULL) : NULL;
    g_autofree char *spelt =
        later ? g_regex_replace_eval(later, expression, -1, 0, 0, spell_older, NULL, NULL) : NULL;
    return xmlXPathCtxtCompile(context, BAD_CAST(spelt ? spelt : expression));
}

/* libxml2 would miss an unknown function until a message reaches it. */
static bool check_functions(xmlXPathContext *context, const char *expression, GError **error)
{
    static const char *const syntax[] = {
        "and", "or", "div", "mod", "text", "node", "comment", "processing-instruction", NULL};
    g_autoptr(GRegex) call = g_regex_new(LITERAL "|([A-Za-z][\\w-]*(?::[\\w-]+)?)\\s*\\(", 0, 0, NULL);
    g_autoptr(GMatchInfo) found = NULL;
    for (g_regex_match(call, expression, 0, &found); g_match_info_matches(found);
         g_match_info_next(found, NULL)) {
        g_autofree char *name = g_match_info_fetch(found, 1);
        if (name && *name && !g_strv_contains(syntax, name) &&
            !xmlXPathFunctionLookup(context, BAD_CAST name))
            return fail(error, FAIL_INPUT, "orgsim does not have the XPath function %s()", name);
    }
    return true;
}

bool xpath_check(const char *expression, GError **error)
{
    g_autoptr(xmlXPathContext) context = new_context(NULL);
    g_autoptr(xmlXPathCompExpr) compiled = compile(context, expression);
    return compiled ? check_functions(context, expression, error)
                    : fail(error, FAIL_INPUT, "\"%s\" is not an expression of XPath 1.0", expression);
}

xmlDoc *xpath_read(struct flow_run *run, GBytes *body)
{
    size_t size;
    const char *bytes = g_bytes_get_data(body, &size);
    g_autoptr(GError) error = NULL;
    struct xml_options options = {.is_utf8 = size > 0 && g_utf8_validate_len(bytes, size, NULL)};
    xmlDoc *document = xml_read_tree(bytes ? bytes : "", size, options, &error);
    if (!document)
        run_raise(run, "NOT_XML", "the body cannot be read as XML: %s", error->message);
    return document;
}

xmlXPathObject *xpath_evaluate(struct flow_run *run, xmlDoc *document, const char *expression)
{
    g_autoptr(xmlXPathContext) context = new_context(document);
    node_foreach (node_get(run->flow->plan->root, "namespaces"), entry)
        xmlXPathRegisterNs(context, BAD_CAST entry->key->text, BAD_CAST node_text(entry->value, NULL, ""));
    xmlXPathRegisterVariableLookup(context, read_variable, run);
    g_autoptr(xmlXPathCompExpr) compiled = compile(context, expression);
    xmlXPathObject *result = xmlXPathCompiledEval(compiled, context);
    if (!result)
        run_raise(run, "XPATH_FAILED",
                  "%s cannot be evaluated; check its arguments, and that `namespaces` has its prefixes",
                  expression);
    return result;
}

int xpath_count(const xmlXPathObject *result)
{
    return result && result->type == XPATH_NODESET && result->nodesetval ? result->nodesetval->nodeNr : 0;
}

xmlNode *xpath_node(const xmlXPathObject *result, int index)
{
    return result->nodesetval->nodeTab[index];
}

void xpath_append_node(GString *out, xmlNode *node)
{
    if (node->type == XML_DOCUMENT_NODE)
        node = xmlDocGetRootElement((xmlDoc *)node);
    if (node->type != XML_ELEMENT_NODE) {
        g_autofree char *text = take_string(xmlNodeGetContent(node));
        g_string_append(out, text);
        return;
    }
    /* A copy declares what the original had from its ancestors. */
    g_autoptr(xmlDoc) alone = xmlNewDoc(BAD_CAST "1.0");
    alone->encoding = xmlStrdup(BAD_CAST "UTF-8");
    xmlDocSetRootElement(alone, xmlDocCopyNode(node, alone, 1));
    xmlOutputBuffer *buffer = xmlAllocOutputBuffer(NULL);
    xmlNodeDumpOutput(buffer, alone, xmlDocGetRootElement(alone), 0, 0, "UTF-8");
    g_string_append_len(out, (const char *)xmlOutputBufferGetContent(buffer),
                        (gssize)xmlOutputBufferGetSize(buffer));
    xmlOutputBufferClose(buffer);
}

static char *text_of(xmlXPathObject *result)
{
    return take_string(xmlXPathCastToString(result));
}

static char *markup_of(xmlXPathObject *result)
{
    if (result->type != XPATH_NODESET)
        return text_of(result);
    GString *out = g_string_new(NULL);
    for (int i = 0; i < xpath_count(result); i++)
        xpath_append_node(out, xpath_node(result, i));
    return g_string_free(out, false);
}

static char *truth_of(xmlXPathObject *result)
{
    return xmlXPathCastToBoolean(result) ? g_strdup("true") : NULL;
}

static char *on_body(struct flow_run *run, const char *expression, char *(*render)(xmlXPathObject *))
{
    g_autoptr(xmlDoc) document = xpath_read(run, run->content.body);
    g_autoptr(xmlXPathObject) result = document ? xpath_evaluate(run, document, expression) : NULL;
    return result ? render(result) : NULL;
}

char *xpath_text(struct flow_run *run, const char *expression)
{
    return on_body(run, expression, text_of);
}

char *xpath_markup(struct flow_run *run, const char *expression)
{
    return on_body(run, expression, markup_of);
}

bool xpath_holds(struct flow_run *run, const char *expression)
{
    g_autofree char *truth = on_body(run, expression, truth_of);
    return truth != NULL;
}
