/* The steps that run other steps several times: `split`, `multicast` and `repeat`. Parts are taken one after
 * the other, and each begins with the headers and properties that the whole message had. */
#include "base/json_text.h"
#include "base/template.h"
#include "sender/flow/scope.h"
#include "sender/flow/steps.h"
#include "sender/flow/unsent.h"
#include "sender/flow/xpath.h"

#define MULTIMAP "http://sap.com/xi/XI/SplitAndMerge"

enum { DEFAULT_MAX_ROUNDS = 100 };

static const struct shape gather_shape = {
    SHAPE_RECORD, "flow gather",
    .keys = SHAPE_KEYS(
        {"as", SHAPE_WORDS("text", "json", "xml", "multimap", "multimap-each"),
         "One text after the other; a JSON list; elements under one parent; or SAP's multi-mapping message, "
         "with "
         "all parts in Message1 or each in its own.",
         true},
        {"from", &shape_text, "For `xml`: the XPath of what to take from each part. By default its root."},
        {"into", &shape_text,
         "For `xml`: the path of the parent to make, such as /orders. By default that of the first node "
         "taken, or /root."})};

static const struct shape split_options_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS(
        {"steps", &flow_steps_shape, "What happens to each part. `end: completed` ends that part.", true},
        {"group", &shape_positive, "How many items make a part; 1 by default."},
        {"envelope", &shape_boolean,
         "With `xpath`: a part keeps the elements around its items, and what comes before the first item in "
         "them."},
        {"stopOnError", &shape_boolean,
         "True by default. If false, the other parts are still taken, and the step fails after the last."},
        {"gather", &gather_shape,
         "Makes the body from the parts as they ended. Without it the message goes on as it was."})};

const struct shape split_shape = {
    SHAPE_ONE_OF, "flow split", .parts = SHAPE_PARTS(&split_options_shape),
    .keys = SHAPE_KEYS(
        {"json", &shape_text, "The path of a list in the body, such as `items`; empty for the body itself."},
        {"xpath", &shape_text, "The elements of an XML body."},
        {"separator", &shape_text, "The text between items, such as a line break."})};

const struct shape multicast_shape = {
    SHAPE_RECORD, .keys = SHAPE_KEYS({"branches", SHAPE_LIST_OF(&flow_steps_shape),
                                      "Lists of steps, each of which gets the message.", true},
                                     {"gather", &gather_shape, "As for `split`."})};

const struct shape repeat_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS({"steps", &flow_steps_shape, "They run at least once.", true},
                       {"while", &scope_condition_shape, "Asked after each round.", true},
                       {"max", &shape_positive, "The most rounds; 100 by default."},
                       {"failAtMax", &shape_boolean,
                        "Whether the step fails if it would go on after those. True by default."})};

struct split {
    struct enclosure base;
    const struct node *arguments;
    GPtrArray *parts, *results; /* of GBytes */
    unsigned begun;
    struct content whole;
    json_t *properties;
    bool owed_before;       /* the run had an error to make up for when the split began */
    struct run_error error; /* of the first part that failed */
};

static bool check_gather(const struct node *gather, GError **error)
{
    const char *into = node_text(gather, "into", NULL);
    if (into && !g_regex_match_simple("^(/[\\pL_][\\w.-]*)+\\z", into, 0, 0))
        return node_fail(node_get(gather, "into"), error,
                         "expected a path of names without prefixes, such as /orders");
    return scope_check_xpath(node_get(gather, "from"), error);
}

bool split_check(struct flow_plan *plan, const struct node *arguments, GError **error)
{
    const char *way = shape_chosen(&split_shape, arguments)->name;
    const char *value = node_text(arguments, way, NULL);
    if (!value || (!*value && !g_str_equal(way, "json")))
        return node_fail(arguments, error, "`%s` needs a value", way);
    return scope_check_xpath(node_get(arguments, "xpath"), error) &&
           check_gather(node_get(arguments, "gather"), error) &&
           plan_check_steps(plan, node_get(arguments, "steps"), error);
}

bool multicast_check(struct flow_plan *plan, const struct node *arguments, GError **error)
{
    node_foreach (node_get(arguments, "branches"), entry)
        if (!plan_check_steps(plan, entry->value, error))
            return false;
    return check_gather(node_get(arguments, "gather"), error);
}

/* Cutting. */

static size_t group_of(const struct node *arguments)
{
    return (size_t)MIN(node_integer(arguments, "group", 1), INT_MAX);
}

static void cut_json(struct flow_run *run, const struct node *arguments, GPtrArray *parts)
{
    const char *path = node_text(arguments, "json", "");
    const json_t *body = scope_body(run, &run->content);
    const json_t *list = *path ? template_path(body, path) : body;
    if (body && !json_is_array(list))
        run_raise(run, "MISSING_VALUE", "the body has no list at \"%s\"", path);
    bool is_grouped = node_integer(arguments, "group", 0) > 0;
    for (size_t first = 0; first < json_array_size(list); first += group_of(arguments)) {
        GString *part = g_string_new(is_grouped ? "[" : "");
        for (size_t i = first; i < MIN(first + group_of(arguments), json_array_size(list)); i++)
            jw_json(part, json_array_get(list, i));
        g_ptr_array_add(parts, g_string_free_to_bytes(g_string_append(part, is_grouped ? "]" : "")));
    }
}

static void cut_text(struct flow_run *run, const struct node *arguments, GPtrArray *parts)
{
    const char *separator = node_text(arguments, "separator", NULL);
    size_t size, count = 0, length = strlen(separator);
    const char *body = content_bytes(&run->content, &size);
    for (size_t start = 0, at = 0; at < size;) {
        const char *found = memmem(body + at, size - at, separator, length);
        size_t end = found ? (size_t)(found - body) : size;
        at = end + length;
        if (++count % group_of(arguments) != 0 && at < size)
            continue;
        end -= g_str_equal(separator, "\n") && end > start && body[end - 1] == '\r';
        g_ptr_array_add(parts, g_bytes_new_from_bytes(run->content.body, start, end - start));
        start = at;
    }
}

/* Copies `element` and its ancestors into `part`, and gives the copy. Each keeps the children that come
 * before its first one with the name of the next in the line. */
static xmlNode *copy_envelope(xmlDoc *part, xmlNode *element, const xmlNode *inner)
{
    xmlNode *copy = xmlDocCopyNode(element, part, 2);
    for (xmlNode *child = element->children; !xmlStrEqual(child->name, inner->name); child = child->next)
        if (child->type == XML_ELEMENT_NODE)
            xmlAddChild(copy, xmlDocCopyNode(child, part, 1));
    if (element->parent->type == XML_ELEMENT_NODE)
        xmlAddChild(copy_envelope(part, element->parent, element), copy);
    else
        xmlDocSetRootElement(part, copy);
    return copy;
}

static bool has_envelope(const xmlNode *item)
{
    return item->type == XML_ELEMENT_NODE && item->parent->type == XML_ELEMENT_NODE;
}

/* Takes a group of items from `*next` on. Those in an envelope are siblings. */
static void append_group(GString *out, const xmlXPathObject *items, int *next, const struct node *arguments)
{
    const xmlNode *first = xpath_node(items, *next);
    bool is_wrapped = node_boolean(arguments, "envelope", false) && has_envelope(first);
    g_autoptr(xmlDoc) part = is_wrapped ? xmlNewDoc(BAD_CAST "1.0") : NULL;
    xmlNode *parent =
        is_wrapped
            ? copy_envelope(part, first->parent,
                            xpath_node(items, 0)->parent == first->parent ? xpath_node(items, 0) : first)
            : NULL;
    for (size_t taken = 0; taken < group_of(arguments) && *next < xpath_count(items); taken++, (*next)++) {
        xmlNode *item = xpath_node(items, *next);
        if (is_wrapped && (!has_envelope(item) || item->parent != first->parent))
            break;
        if (is_wrapped)
            xmlAddChild(parent, xmlDocCopyNode(item, part, 1));
        else
            xpath_append_node(out, item);
    }
    if (is_wrapped)
        xpath_append_node(out, xmlDocGetRootElement(part));
}

static void cut_xml(struct flow_run *run, const struct node *arguments, GPtrArray *parts)
{
    g_autoptr(xmlDoc) document = xpath_read(run, run->content.body);
    g_autoptr(xmlXPathObject) items =
        document ? xpath_evaluate(run, document, node_text(arguments, "xpath", NULL)) : NULL;
    struct template_growth growth = {0};
    for (int next = 0; next < xpath_count(items) && !run->failing;) {
        GString *part = g_string_new(NULL);
        append_group(part, items, &next, arguments);
        if (!template_charge(&growth, part->len / 8, NULL, NULL))
            run_raise(run, "TOO_LARGE", "the parts come to more than %d MiB",
                      8 * (NODE_MAX_ADDED_BYTES >> 20));
        g_ptr_array_add(parts, g_string_free_to_bytes(part));
    }
}

/* Gathering. */

static void append_bytes(GString *out, GBytes *bytes)
{
    g_string_append_len(out, g_bytes_get_data(bytes, NULL), (gssize)g_bytes_get_size(bytes));
}

static void gather_json(struct flow_run *run, const GPtrArray *results, GString *out)
{
    jw_array(out);
    for (unsigned i = 0; i < results->len; i++) {
        size_t size;
        const char *bytes = g_bytes_get_data(results->pdata[i], &size);
        g_autoptr(json_t) value = json_read(bytes ? bytes : "", size, JSON_MAX_VALUES, JSON_DECODE_ANY, NULL);
        if (!value && !run->failing)
            run_raise(run, "CONVERSION_FAILED", "part %u is not JSON, so it cannot be gathered", i + 1);
        jw_json(out, value);
    }
    jw_array_end(out);
}

/* Appends what `from` finds in one part. `*parents` is set, once, to the path of the elements around it. */
static void append_found(struct flow_run *run, GBytes *part, const char *from, GString *out, GString *parents)
{
    g_autoptr(xmlDoc) document = xpath_read(run, part);
    g_autoptr(xmlXPathObject) found = document ? xpath_evaluate(run, document, from) : NULL;
    for (int i = 0; i < xpath_count(found); i++)
        xpath_append_node(out, xpath_node(found, i));
    if (!parents || parents->len > 0 || xpath_count(found) == 0)
        return;
    for (const xmlNode *node = xpath_node(found, 0); has_envelope(node); node = node->parent)
        g_string_prepend_c(g_string_prepend(parents, (const char *)node->parent->name), '/');
}

static void gather_xml(struct flow_run *run, const GPtrArray *results, const struct node *gather,
                       GString *out)
{
    g_autoptr(GString) path = g_string_new(node_text(gather, "into", NULL));
    g_autoptr(GString) inner = g_string_new(NULL);
    for (unsigned i = 0; i < results->len && !run->failing; i++)
        append_found(run, results->pdata[i], node_text(gather, "from", "/*"), inner, path);
    g_auto(GStrv) names = g_strsplit(path->len > 0 ? path->str + 1 : "root", "/", 0);
    g_string_append(out, XML_DECLARATION);
    for (char **name = names; *name; name++)
        g_string_append_printf(out, "<%s>", *name);
    g_string_append(out, inner->str);
    for (unsigned i = g_strv_length(names); i > 0; i--)
        g_string_append_printf(out, "</%s>", names[i - 1]);
}

static void gather_multimap(struct flow_run *run, const GPtrArray *results, bool is_each, GString *out)
{
    g_string_append(out,
                    XML_DECLARATION "<multimap:Messages xmlns:multimap=\"" MULTIMAP "\"><multimap:Message1>");
    for (unsigned i = 0; i < results->len && !run->failing; i++) {
        if (is_each && i > 0)
            g_string_append_printf(out, "</multimap:Message%u><multimap:Message%u>", i, i + 1);
        append_found(run, results->pdata[i], "/*", out, NULL);
    }
    g_string_append_printf(out, "</multimap:Message%u></multimap:Messages>",
                           is_each ? MAX(results->len, 1) : 1);
}

static void gather(struct flow_run *run, const struct split *split, const struct node *how)
{
    const char *as = node_text(how, "as", NULL), *type = "application/xml";
    g_autoptr(GString) out = g_string_new(NULL);
    if (g_str_equal(as, "text")) {
        type = run->content.type;
        for (unsigned i = 0; i < split->results->len; i++)
            append_bytes(out, split->results->pdata[i]);
    } else if (g_str_equal(as, "json")) {
        type = "application/json";
        gather_json(run, split->results, out);
    } else if (g_str_equal(as, "xml")) {
        gather_xml(run, split->results, how, out);
    } else {
        gather_multimap(run, split->results, g_str_equal(as, "multimap-each"), out);
    }
    if (!run->failing)
        content_set_body(&run->content, type, g_string_free_to_bytes(g_steal_pointer(&out)));
}

/* Taking the parts. */

static void restore_whole(struct flow_run *run, const struct split *split)
{
    content_clear(&run->content);
    content_copy(&run->content, &split->whole);
    json_decref(run->properties);
    run->properties = json_incref(split->properties);
}

static const struct node *begin_part(struct flow_run *run, struct split *split)
{
    const struct node *branches = node_get(split->arguments, "branches");
    unsigned index = split->begun++;
    bool is_last = split->begun == split->parts->len;
    split->base.has_more_parts = !is_last && !branches;
    split->base.later_branches = branches ? (struct branches){branches, split->begun} : (struct branches){0};
    restore_whole(run, split);
    content_set_body(&run->content, split->whole.type, g_bytes_ref(split->parts->pdata[index]));
    if (branches)
        return node_at(branches, index);
    g_autoptr(json_t) position = json_pack("{s:i, s:i, s:b}", "CamelSplitIndex", index, "CamelSplitSize",
                                           split->parts->len, "CamelSplitComplete", is_last);
    run_set_properties(run, position);
    return node_get(split->arguments, "steps");
}

static void end_part(struct flow_run *run, struct split *split)
{
    bool is_lost = run->failing || (run->owed.body && !split->owed_before);
    if (is_lost && (!run->failing || !node_boolean(split->arguments, "stopOnError", true)))
        unsent_lose_part(run);
    if (!run->failing) {
        g_ptr_array_add(split->results, g_bytes_ref(run->content.body));
    } else if (!node_boolean(split->arguments, "stopOnError", true)) {
        if (!split->error.code)
            run_error_copy(&split->error, &run->error);
        run->failing = false;
    }
}

static const struct node *next_part(struct flow_run *run, struct enclosure *enclosure)
{
    struct split *split = (struct split *)enclosure;
    const struct node *how = node_get(split->arguments, "gather");
    if (split->begun > 0)
        end_part(run, split);
    if (run->failing) {
        if (split->base.has_more_parts)
            unsent_lose_part(run);
        return NULL;
    }
    if (split->begun < split->parts->len)
        return begin_part(run, split);
    if (split->error.code) {
        restore_whole(run, split);
        run_error_copy(&run->error, &split->error);
        run->failing = true;
        return NULL;
    }
    unsent_note_parts_done(run);
    if (node_is(how, NODE_MAP))
        gather(run, split, how);
    else
        restore_whole(run, split);
    return NULL;
}

static void split_free(struct enclosure *enclosure)
{
    struct split *split = (struct split *)enclosure;
    g_ptr_array_unref(split->parts);
    g_ptr_array_unref(split->results);
    content_clear(&split->whole);
    json_decref(split->properties);
    run_error_clear(&split->error);
    g_free(split);
}

static void begin_split(struct flow_run *run, const struct node *arguments,
                        void (*cut)(struct flow_run *, const struct node *, GPtrArray *))
{
    struct split *split = g_new(struct split, 1);
    *split = (struct split){
        .base = {.next = next_part, .free = split_free},
        .arguments = arguments,
        .parts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .results = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref),
        .properties = json_incref(run->properties),
        .owed_before = run->owed.body != NULL,
    };
    content_copy(&split->whole, &run->content);
    cut(run, arguments, split->parts);
    if (run->failing)
        split_free(&split->base);
    else
        run_enclose(run, &split->base);
}

void split_take(struct flow_run *run, const struct node *arguments)
{
    begin_split(run, arguments,
                node_get(arguments, "json")    ? cut_json
                : node_get(arguments, "xpath") ? cut_xml
                                               : cut_text);
}

static void copy_for_branches(struct flow_run *run, const struct node *arguments, GPtrArray *parts)
{
    for (unsigned i = 0; i < node_count(node_get(arguments, "branches")); i++)
        g_ptr_array_add(parts, g_bytes_ref(run->content.body));
}

void multicast_take(struct flow_run *run, const struct node *arguments)
{
    begin_split(run, arguments, copy_for_branches);
}

/* Repeating. */

struct repeat {
    struct enclosure base;
    const struct node *arguments;
    int64_t rounds;
};

bool repeat_check(struct flow_plan *plan, const struct node *arguments, GError **error)
{
    return scope_check_condition(node_get(arguments, "while"), error) &&
           plan_check_steps(plan, node_get(arguments, "steps"), error);
}

static const struct node *next_round(struct flow_run *run, struct enclosure *enclosure)
{
    struct repeat *repeat = (struct repeat *)enclosure;
    if (run->failing ||
        (repeat->rounds > 0 && !scope_matches(run, node_get(repeat->arguments, "while"), NULL)))
        return NULL;
    if (repeat->rounds == node_integer(repeat->arguments, "max", DEFAULT_MAX_ROUNDS)) {
        if (node_boolean(repeat->arguments, "failAtMax", true))
            run_raise(run, "TOO_MANY_ROUNDS", "the condition still holds after %" G_GINT64_FORMAT " rounds",
                      repeat->rounds);
        return NULL;
    }
    g_autoptr(json_t) position = json_pack("{s:I}", "CamelLoopIndex", (json_int_t)repeat->rounds++);
    run_set_properties(run, position);
    return node_get(repeat->arguments, "steps");
}

static void repeat_free(struct enclosure *enclosure)
{
    g_free(enclosure);
}

void repeat_take(struct flow_run *run, const struct node *arguments)
{
    struct repeat repeat = {.base = {.next = next_round, .free = repeat_free}, .arguments = arguments};
    run_enclose(run, g_memdup2(&repeat, sizeof repeat));
}
