#include "base/match.h"

#include "base/instant.h"
#include "base/json_text.h"
#include "base/jw.h"
#include "base/shape.h"
#include "base/xml_stream.h"

#include <libxml/xpath.h>

enum { SHOWN_CHARACTERS = 300 };

struct matcher {
    GString *why;  /* NULL while only trying */
    GString *path; /* from the root to the value in hand */
    bool exact;
    bool lists_all;   /* a mismatch goes into `why`, and the members after it are tried too */
    GError **refusal; /* set once a value is too large to look into */
    bool *senseless;  /* set once a pattern has met a value that it cannot be compared with */
};

static bool match_value(struct matcher *matcher, const struct node *pattern, const json_t *actual);

static void append_brief(GString *out, const json_t *value)
{
    g_autofree char *text = value ? jw_dump(value) : g_strdup("nothing");
    bool long_text = g_utf8_strlen(text, -1) > SHOWN_CHARACTERS;
    g_string_append_len(out, text, long_text ? g_utf8_offset_to_pointer(text, SHOWN_CHARACTERS) - text : -1);
    g_string_append(out, long_text ? "..." : "");
}

/* Says "expected WANTED PATTERN, got ACTUAL" and returns false. */
static bool mismatch(struct matcher *matcher, const char *wanted, const struct node *pattern,
                     const json_t *actual)
{
    GString *why = matcher->why;
    if (!why)
        return false;
    g_string_append_printf(why, "%s%sexpected %s", matcher->path->str, matcher->path->len ? ": " : "",
                           wanted);
    if (pattern) {
        g_autoptr(json_t) expected = node_to_json(pattern);
        append_brief(why, expected);
    }
    g_string_append(why, ", got ");
    if (json_is_array(actual))
        g_string_append_printf(why, "a list of %zu: ", json_array_size(actual));
    append_brief(why, actual);
    g_string_append_c(why, '\n');
    return false;
}

static bool fits(const struct matcher *matcher, const struct node *pattern, const json_t *actual)
{
    struct matcher quiet = *matcher;
    quiet.why = NULL;
    return match_value(&quiet, pattern, actual);
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static bool read_instant(const char *text, int64_t *ms)
{
    return instant_parse(text, ms) || instant_parse_date(text, ms);
}

/* The bound says what the text must be: a number, an instant, or else any text. */
static bool compare_text(const struct node *bound, const char *text, int *order)
{
    struct node held = {NODE_SCALAR, .text = (char *)text};
    int64_t bound_whole, held_whole;
    double bound_number, held_number;
    if (node_as_integer(bound, &bound_whole) && node_as_integer(&held, &held_whole)) {
        *order = ORDER(held_whole, bound_whole);
    } else if (node_as_number(bound, &bound_number)) {
        if (!node_as_number(&held, &held_number))
            return false;
        *order = ORDER(held_number, bound_number);
    } else if (read_instant(bound->text, &bound_whole)) {
        if (!read_instant(text, &held_whole))
            return false;
        *order = ORDER(held_whole, bound_whole);
    } else {
        *order = strcmp(text, bound->text);
        return !node_as_number(&held, &held_number) && !instant_parse_duration(bound->text, &bound_whole);
    }
    return true;
}

/* Sets `order` as strcmp(actual, bound) would; false if they cannot be compared. */
static bool compare(const struct node *bound, const json_t *actual, int *order)
{
    int64_t whole;
    double number;
    if (json_is_string(actual))
        return compare_text(bound, json_string_value(actual), order);
    if (json_is_array(actual) && node_as_integer(bound, &whole))
        *order = ORDER((int64_t)json_array_size(actual), whole);
    else if (json_is_integer(actual) &&
             (node_as_integer(bound, &whole) || instant_parse_duration(bound->text, &whole)))
        *order = ORDER(json_integer_value(actual), whole);
    else if (json_is_number(actual) && node_as_number(bound, &number))
        *order = ORDER(json_number_value(actual), number);
    else
        return false;
    return true;
}

static bool scalar_equals(const struct node *pattern, const json_t *actual)
{
    bool truth;
    int order;

    if (json_is_string(actual))
        return strcmp(pattern->text, json_string_value(actual)) == 0;
    if (pattern->quoted)
        return false;
    if (json_is_boolean(actual))
        return node_as_boolean(pattern, &truth) && truth == json_is_true(actual);
    return compare(pattern, actual, &order) && order == 0;
}

static bool match_exact(struct matcher *matcher, const struct node *operand, const json_t *actual)
{
    struct matcher exact = *matcher;
    exact.exact = true;
    return match_value(&exact, operand, actual);
}

static bool has_element(const struct matcher *matcher, const struct node *pattern, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (fits(matcher, pattern, json_array_get(list, i)))
            return true;
    return false;
}

static bool match_contains(struct matcher *matcher, const struct node *operand, const json_t *actual)
{
    if (node_is(operand, NODE_LIST)) {
        node_foreach (operand, entry)
            if (!match_contains(matcher, entry->value, actual))
                return false;
        return true;
    }
    if (json_is_array(actual))
        return has_element(matcher, operand, actual) || mismatch(matcher, "a list with ", operand, actual);
    /* A body that happens to be JSON is searched as its text. */
    g_autofree char *dumped = json_is_object(actual) ? jw_dump(actual) : NULL;
    const char *text = dumped ? dumped : json_string_value(actual);
    if (dumped && node_is(operand, NODE_MAP))
        return match_value(matcher, operand, actual);
    return (text && operand->text && strstr(text, operand->text)) ||
           mismatch(matcher, "text that contains ", operand, actual);
}

static bool match_absent(struct matcher *matcher, const struct node *operand, const json_t *actual)
{
    bool absent = node_boolean(operand, NULL, true);
    return absent == !actual || mismatch(matcher, absent ? "nothing" : "a value", NULL, actual);
}

/* `beyond` is the order of a value that is out of bounds. Null is within no bounds, but may meet any. */
static bool match_bound(struct matcher *matcher, const struct node *bound, const json_t *actual, int beyond)
{
    int order;
    if (compare(bound, actual, &order))
        return ORDER(order, 0) != beyond ||
               mismatch(matcher, beyond < 0 ? "at least " : "at most ", bound, actual);
    *matcher->senseless |= !json_is_null(actual);
    return mismatch(matcher, "something that can be compared with ", bound, actual);
}

static bool match_gte(struct matcher *matcher, const struct node *operand, const json_t *actual)
{
    return match_bound(matcher, operand, actual, -1);
}

static bool match_lte(struct matcher *matcher, const struct node *operand, const json_t *actual)
{
    return match_bound(matcher, operand, actual, 1);
}

static bool match_type(struct matcher *matcher, const struct node *operand, const json_t *actual)
{
    static const char *const types[] = {
        [JSON_OBJECT] = "object",  [JSON_ARRAY] = "array", [JSON_STRING] = "string",
        [JSON_INTEGER] = "number", [JSON_REAL] = "number", [JSON_TRUE] = "boolean",
        [JSON_FALSE] = "boolean",  [JSON_NULL] = "null",
    };
    return (actual && strcmp(types[json_typeof(actual)], node_text(operand, NULL, "null")) == 0) ||
           mismatch(matcher, "a value of type ", operand, actual);
}

/* The opposite of a comparison that makes no sense makes none either. */
static bool match_not(struct matcher *matcher, const struct node *operand, const json_t *actual)
{
    bool senseless = false;
    struct matcher inner = *matcher;
    inner.senseless = &senseless;
    if (fits(&inner, operand, actual))
        return mismatch(matcher, "anything but ", operand, actual);
    *matcher->senseless |= senseless;
    return !senseless || match_value(matcher, operand, actual);
}

static xmlXPathObject *evaluate(xmlDoc *document, const char *expression)
{
    xmlXPathContext *context = xmlXPathNewContext(document);
    xml_quiet();
    context->node = (xmlNode *)document;
    xmlXPathObject *result = xmlXPathEvalExpression((const xmlChar *)expression, context);
    xmlXPathFreeContext(context);
    return result;
}

/* With no `expected`, the expression must be true. A set with no nodes is a missing value. */
static bool match_expression(struct matcher *matcher, xmlDoc *document, const struct node *expression,
                             const struct node *expected, const json_t *xml)
{
    xmlXPathObject *result = evaluate(document, expression->text);
    bool truth = result && xmlXPathCastToBoolean(result);
    xmlChar *text = result && (truth || result->type != XPATH_NODESET) ? xmlXPathCastToString(result) : NULL;
    g_autoptr(json_t) value = text ? json_string((const char *)text) : NULL;
    xmlFree(text);
    xmlXPathFreeObject(result);
    if (!expected)
        return truth || mismatch(matcher, "XML with ", expression, xml);

    size_t length = matcher->path->len;
    g_string_append_printf(matcher->path, "%s%s", length ? " " : "", expression->text);
    bool matched = match_value(matcher, expected, value);
    g_string_truncate(matcher->path, length);
    return matched;
}

static bool match_xpath(struct matcher *matcher, const struct node *operand, const json_t *actual)
{
    bool is_past_limit = false;
    struct xml_options options = {.is_utf8 = true, .skips_doctype = true, .is_past_limit = &is_past_limit};
    const char *xml = json_string_value(actual);
    g_autoptr(GError) cause = NULL;
    g_autoptr(xmlDoc) document = xml ? xml_read_tree(xml, json_string_length(actual), options, &cause) : NULL;
    if (is_past_limit && !*matcher->refusal)
        fail(matcher->refusal, FAIL_CHECK, "the XML is too large to look into: %s", cause->message);
    *matcher->senseless |= !document;
    if (!document)
        return mismatch(matcher, "XML", NULL, actual);

    bool matched = operand->kind != NODE_SCALAR || match_expression(matcher, document, operand, NULL, actual);
    node_foreach (operand, entry)
        matched =
            matched && (entry->key ? match_expression(matcher, document, entry->key, entry->value, actual)
                                   : match_expression(matcher, document, entry->value, NULL, actual));
    return matched;
}

static const struct match_operator {
    struct shape_key key;
    bool (*match)(struct matcher *matcher, const struct node *operand, const json_t *actual);
    bool takes_null;
} operators[] = {
    {{"$exact", &shape_any}, match_exact, true},
    {{"$contains", &shape_any}, match_contains, true},
    {{"$absent", &shape_boolean}, match_absent},
    {{"$gte", &shape_text}, match_gte},
    {{"$lte", &shape_text}, match_lte},
    {{"$xpath", SHAPE_EITHER_OF(&shape_text, &shape_text_list, &shape_any_map)}, match_xpath},
    {{"$type", SHAPE_WORDS("string", "number", "boolean", "null", "array", "object")}, match_type, true},
    {{"$not", &shape_any}, match_not, true},
    {{0}},
};
static const struct shape operators_shape = {SHAPE_RECORD, .keys = &operators[0].key,
                                             .stride = sizeof *operators};

static bool is_operator(const struct node *key)
{
    return key && key->text[0] == '$' && key->text[1] != '{';
}

static const struct match_operator *operator_of(const struct node *key)
{
    return is_operator(key) ? (const void *)shape_find(&operators_shape, key->text) : NULL;
}

static bool match_child(struct matcher *matcher, const char *key, size_t index, const struct node *pattern,
                        const json_t *actual)
{
    size_t length = matcher->path->len;
    if (matcher->why && key)
        g_string_append_printf(matcher->path, "%s%s", length ? "." : "", key);
    else if (matcher->why)
        g_string_append_printf(matcher->path, "[%zu]", index);
    bool matched = match_value(matcher, pattern, actual);
    g_string_truncate(matcher->path, length);
    return matched || (matcher->lists_all && matcher->why);
}

/* JSON that was too large to parse arrives as text, where a pattern would find none of its members. */
static bool lacks_members(struct matcher *matcher, const char *wanted, const struct node *pattern,
                          const json_t *actual)
{
    bool is_unread = json_exceeds(json_string_value(actual), json_string_length(actual), JSON_MAX_VALUES);
    if (is_unread && !*matcher->refusal)
        fail(matcher->refusal, FAIL_CHECK,
             "the JSON is too large to look into: more than the limit of %d values", JSON_MAX_VALUES);
    return mismatch(matcher, wanted, pattern, actual);
}

static bool match_mapping(struct matcher *matcher, const struct node *pattern, const json_t *actual)
{
    bool has_operator = false, has_key = false;
    node_foreach (pattern, entry) {
        const struct match_operator *row = operator_of(entry->key);
        has_operator |= row != NULL;
        has_key |= row == NULL;
        if (!row && !json_is_object(actual)) {
            /* XML has no keys, whatever it holds; `$xpath` looks into it. */
            *matcher->senseless |= json_is_string(actual) && json_string_value(actual)[0] == '<';
            return lacks_members(matcher, "", pattern, actual);
        }
        if (!(row ? row->match(matcher, entry->value, actual)
                  : match_child(matcher, entry->key->text, 0, entry->value,
                                json_object_get(actual, entry->key->text))))
            return false;
    }
    if (has_operator && !has_key)
        return true;
    if (!json_is_object(actual))
        return mismatch(matcher, "", pattern, actual);

    const char *key;
    json_t *value;
    json_object_foreach (matcher->exact ? (json_t *)actual : NULL, key, value)
        if (!node_get(pattern, key))
            return mismatch(matcher, "exactly ", pattern, actual);
    return true;
}

/* In a list of the wrong length no item has its place, but each can still be one of those expected. */
static void count_strays(struct matcher *matcher, const struct node *pattern, const json_t *list)
{
    size_t strays = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        bool is_expected = false;
        for (unsigned j = 0; !is_expected && j < pattern->count; j++)
            is_expected = fits(matcher, node_at(pattern, j), json_array_get(list, i));
        strays += !is_expected;
    }
    if (strays > 0)
        g_string_append_printf(matcher->why, "%s%s%zu unlike any that was expected\n", matcher->path->str,
                               matcher->path->len ? ": " : "", strays);
}

static bool match_value(struct matcher *matcher, const struct node *pattern, const json_t *actual)
{
    if (node_is(pattern, NODE_NULL))
        return json_is_null(actual) || mismatch(matcher, "null", NULL, actual);
    if (pattern->kind == NODE_SCALAR)
        return scalar_equals(pattern, actual) || mismatch(matcher, "", pattern, actual);
    if (pattern->kind == NODE_MAP)
        return match_mapping(matcher, pattern, actual);

    if (!json_is_array(actual) || json_array_size(actual) != pattern->count) {
        g_autofree char *wanted = g_strdup_printf("a list of %u: ", pattern->count);
        if (matcher->lists_all && matcher->why && pattern->count > 0)
            count_strays(matcher, pattern, actual);
        return lacks_members(matcher, wanted, pattern, actual);
    }
    for (unsigned i = 0; i < pattern->count; i++)
        if (!match_child(matcher, NULL, i, node_at(pattern, i), json_array_get(actual, i)))
            return false;
    return true;
}

bool match_or_refuse(const struct node *pattern, const json_t *actual, GString *why, GError **error)
{
    g_autoptr(GString) path = g_string_new(NULL);
    GError *refusal = NULL;
    size_t why_length = why ? why->len : 0;
    bool senseless = false;
    struct matcher matcher = {.why = why, .path = path, .refusal = &refusal, .senseless = &senseless};
    bool matched = match_value(&matcher, pattern, actual);
    if (!refusal)
        return matched;
    if (why)
        g_string_append_printf(g_string_truncate(why, why_length), "%s\n", refusal->message);
    g_propagate_error(error, refusal);
    return false;
}

bool match(const struct node *pattern, const json_t *actual, GString *why)
{
    return match_or_refuse(pattern, actual, why, NULL);
}

void match_list_mismatches(const struct node *pattern, const json_t *actual, GString *why)
{
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GError) refusal = NULL;
    bool senseless = false;
    struct matcher matcher = {
        .why = why, .path = path, .lists_all = true, .refusal = &refusal, .senseless = &senseless};
    match_value(&matcher, pattern, actual);
}

static bool check_expression(const struct node *expression, GError **error)
{
    xmlDoc *empty = xmlNewDoc(NULL);
    xmlXPathObject *result = evaluate(empty, expression->text);
    bool valid = result || strstr(expression->text, "${");
    xmlXPathFreeObject(result);
    xmlFreeDoc(empty);
    return valid || node_fail(expression, error, "\"%s\" is not an XPath 1.0 expression", expression->text);
}

static bool check_operator(const struct node_entry *entry, GError **error)
{
    g_autoptr(Node) alone = node_new(NODE_MAP, entry->key);
    node_add(alone, node_ref(entry->key), node_ref(entry->value));
    if (!shape_check(&operators_shape, alone, error))
        return false;

    const struct match_operator *row = operator_of(entry->key);
    if (node_is(entry->value, NODE_NULL))
        return row->takes_null || node_fail(entry->key, error, "%s needs a value", row->key.name);
    if (row->match != match_xpath)
        return true;
    node_foreach (entry->value, part)
        if (!check_expression(part->key ? part->key : part->value, error))
            return false;
    return entry->value->kind != NODE_SCALAR || check_expression(entry->value, error);
}

bool match_check(const struct node *pattern, GError **error)
{
    node_foreach (pattern, entry)
        if ((is_operator(entry->key) && !check_operator(entry, error)) || !match_check(entry->value, error))
            return false;
    return true;
}
