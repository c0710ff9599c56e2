#include "sender/flow/scope.h"

#include "base/json_text.h"
#include "base/match.h"
#include "base/template.h"
#include "sender/flow/simple.h"
#include "sender/flow/variables.h"
#include "sender/flow/xpath.h"

/* Returns a new reference, or NULL if the run has no such value. */
typedef json_t *scope_reader(struct flow_run *run);

json_t *scope_body(struct flow_run *run, struct content *content)
{
    json_t *value = content_value(content);
    if (!value && !run->failing)
        run_raise(run, "TOO_LARGE",
                  "the body has more than the limit of %d values, so a step cannot look into it",
                  JSON_MAX_VALUES);
    return value;
}

static json_t *read_body(struct flow_run *run)
{
    return json_incref(scope_body(run, &run->content));
}

static json_t *read_original(struct flow_run *run)
{
    return json_incref(scope_body(run, &run->original));
}

static json_t *read_headers(struct flow_run *run)
{
    return json_incref(content_headers(&run->content));
}

static json_t *read_properties(struct flow_run *run)
{
    return run->properties ? json_incref(run->properties) : json_object();
}

static json_t *read_status(struct flow_run *run)
{
    return json_incref(json_object_get(content_headers(&run->content), HEADER_HTTP_STATUS));
}

/* No answer came, or only that of something in front of a server that is away. */
static bool is_connectivity(const struct run_error *error)
{
    static const char *const codes[] = {"UNREACHABLE", "CONNECTION_BROKEN",  "TIMED_OUT", "HTTP_UNREACHABLE",
                                        "HTTP_BROKEN", "HTTP_TIMED_OUT",     "HTTP_502",  "HTTP_503",
                                        "HTTP_504",    "SERVER_UNAVAILABLE", NULL};
    return g_strv_contains(codes, error->code);
}

json_t *scope_error(struct flow_run *run)
{
    const struct run_error *error = &run->error;
    if (!error->code)
        return NULL;
    return json_pack("{s:o, s:o, s:s*, s:o*, s:o*, s:b}", "code", json_string_nocheck(error->code), "text",
                     json_string_nocheck(error->text), "step", error->step, "status",
                     error->status ? json_integer(error->status) : NULL, "reply",
                     error->reply ? json_string_nocheck(error->reply) : NULL, "connectivity",
                     is_connectivity(error));
}

static json_t *read_channel(struct flow_run *run)
{
    return json_string(run->channel);
}

static json_t *read_message(struct flow_run *run)
{
    return json_string(run->id);
}

static const struct scope_name {
    struct shape_key key;
    scope_reader *read;
} names[] = {
    {{"body", &shape_any, "The body: JSON as its value, anything else as text."}, read_body},
    {{"original", &shape_any, "The body as it arrived."}, read_original},
    {{"headers", &shape_any, "The message's headers."}, read_headers},
    {{"properties", &shape_any, "The exchange properties, which no receiver gets."}, read_properties},
    {{"variables", &shape_any, "The values that `set` has stored for later messages."}, variables_load},
    {{"status", &shape_any, "The HTTP status of the last `http` step."}, read_status},
    {{"error", &shape_any,
      "The latest error: its `code`, `text`, `step`, HTTP `status` and `reply`, and `connectivity`."},
     scope_error},
    {{"channel", &shape_any, "The name of the channel that received the message."}, read_channel},
    {{"message", &shape_any, "The message's ID."}, read_message},
    {{0}},
};

static const struct shape names_shape = {SHAPE_RECORD, .keys = &names[0].key, .stride = sizeof names[0]};

const struct shape scope_condition_shape = {
    SHAPE_RECORD, "flow condition", .parts = SHAPE_PARTS(&names_shape),
    .keys = SHAPE_KEYS({"$simple", &shape_text, "A condition in Camel's Simple language."},
                       {"$xpath", &shape_text, "An XPath that must be true of the body."})};

const struct shape scope_expression_shape = {
    SHAPE_ONE_OF, "flow expression",
    .keys = SHAPE_KEYS({"$simple", &shape_text, "Text in Camel's Simple language."},
                       {"$xpath", &shape_text, "The string value of an XPath on the body."},
                       {"$nodes", &shape_text, "What an XPath finds in the body, as XML."})};

const struct shape scope_text_shape = {SHAPE_EITHER,
                                       .parts = SHAPE_PARTS(&shape_text, &scope_expression_shape)};

bool scope_is_expression(const struct node *node)
{
    return node_is(node, NODE_MAP) && node->count == 1 && node_is(node_at(node, 0), NODE_SCALAR) &&
           shape_find(&scope_expression_shape, node->entries[0].key->text);
}

static const struct scope_name *find_name(const char *name)
{
    return (const struct scope_name *)shape_find(&names_shape, name);
}

static char *first_name(const char *placeholder)
{
    return g_strndup(placeholder, strcspn(placeholder, ".[?"));
}

static bool check_placeholder(const char *placeholder, const struct node *at, GString *out, void *data,
                              GError **error)
{
    g_autofree char *name = first_name(placeholder);
    if (find_name(name))
        return true;
    const char *known[G_N_ELEMENTS(names)];
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        known[i] = names[i].key.name;
    return node_fail_unknown(at, error, "placeholder", name, known);
}

bool scope_check_xpath(const struct node *path, GError **error)
{
    g_autoptr(GError) why = NULL;
    return !node_is(path, NODE_SCALAR) || xpath_check(path->text, &why) ||
           node_fail(path, error, "%s", why->message);
}

static bool check_expression(const struct node *expression, GError **error)
{
    const struct node *text = node_at(expression, 0);
    if (!node_get(expression, "$simple"))
        return scope_check_xpath(text, error);
    g_autoptr(GError) why = NULL;
    g_autoptr(json_t) value = simple_value(NULL, text->text, &why);
    return value || node_fail(text, error, "%s", why->message);
}

bool scope_check_templates(const struct node *tree, GError **error)
{
    if (scope_is_expression(tree))
        return check_expression(tree, error);
    node_foreach (tree, entry)
        if (!scope_check_templates(entry->value, error))
            return false;
    g_autoptr(GString) unused = g_string_new(NULL);
    return !node_is(tree, NODE_SCALAR) || template_expand(tree, check_placeholder, NULL, unused, error);
}

/* A new reference to what is left of a condition for the matcher. */
static struct node *pattern_of(const struct node *condition)
{
    if (!node_get(condition, "$simple") && !node_get(condition, "$xpath"))
        return node_ref(condition);
    g_autoptr(Node) rest = node_without(condition, "$simple");
    return node_without(rest, "$xpath");
}

bool scope_check_condition(const struct node *condition, GError **error)
{
    const struct node *simple = node_get(condition, "$simple");
    g_autoptr(GError) why = NULL;
    if (node_is(simple, NODE_SCALAR))
        simple_holds(NULL, simple->text, &why);
    if (why)
        return node_fail(simple, error, "%s", why->message);
    g_autoptr(Node) pattern = pattern_of(condition);
    return scope_check_xpath(node_get(condition, "$xpath"), error) &&
           (node_count(pattern) == 0 || match_check(pattern, error));
}

static void add_value(struct flow_run *run, json_t *scope, const char *name)
{
    json_t *value = find_name(name)->read(run);
    if (value)
        json_object_set_new(scope, name, value);
}

static struct node *without_secrets(const struct node *pattern)
{
    if (!node_is(pattern, NODE_MAP))
        return node_ref(pattern);
    struct node *copy = node_new(NODE_MAP, pattern);
    node_foreach (pattern, entry)
        if (!content_is_secret(entry->key->text))
            node_add(copy, node_ref(entry->key), without_secrets(entry->value));
    return copy;
}

/* Says why a condition does not hold, quoting neither a secret header nor what it was compared with. */
static void explain(struct flow_run *run, const struct node *condition, json_t *scope, GString *why)
{
    g_autoptr(Node) public = node_without(condition, "");
    const struct node *headers = node_get(condition, "headers");
    if (headers) {
        node_put(public, "headers", without_secrets(headers));
        json_object_set_new(scope, "headers", content_masked_headers(&run->content));
    }
    if (match(public, scope, why))
        g_string_append(why, "headers: a secret header is not as expected");
}

static bool expressions_hold(struct flow_run *run, const struct node *condition, GString *why)
{
    const char *simple = node_text(condition, "$simple", NULL), *xpath = node_text(condition, "$xpath", NULL);
    g_autoptr(GError) error = NULL;
    const char *untrue = NULL;
    if (simple && !simple_holds(run, simple, &error))
        untrue = simple;
    else if (xpath && !xpath_holds(run, xpath))
        untrue = xpath;
    if (error)
        run_raise(run, "SIMPLE_FAILED", "%s", error->message);
    if (untrue && why)
        g_string_append_printf(why, "%s does not hold", untrue);
    return !untrue;
}

bool scope_matches(struct flow_run *run, const struct node *given, GString *why)
{
    if (node_is(given, NODE_NULL))
        return true;
    if (!expressions_hold(run, given, why))
        return false;
    g_autoptr(Node) condition = pattern_of(given);
    g_autoptr(json_t) scope = json_object();
    node_foreach (condition, entry)
        add_value(run, scope, entry->key->text);
    g_autoptr(GError) error = NULL;
    bool matched = !run->failing && match_or_refuse(condition, scope, NULL, &error);
    if (error)
        run_raise(run, "TOO_LARGE", "%s", error->message);
    if (!matched && !run->failing && why)
        explain(run, condition, scope, why);
    return matched;
}

/* Returns a new reference. NULL fails the run unless the placeholder is optional. */
static json_t *look_up(struct flow_run *run, const char *placeholder)
{
    bool optional = g_str_has_suffix(placeholder, "?");
    g_autofree char *path = g_strndup(placeholder, strlen(placeholder) - optional);
    g_autofree char *name = first_name(path);
    g_autoptr(json_t) scope = json_object();
    add_value(run, scope, name);
    json_t *value = template_path(scope, path);
    if (!value && !optional && !run->failing)
        run_raise(run, "MISSING_VALUE", "the message has nothing at ${%s}", path);
    return json_incref(value);
}

static bool fill_text(const char *placeholder, const struct node *at, GString *out, void *data,
                      GError **error)
{
    struct flow_run *run = data;
    g_autoptr(json_t) value = look_up(run, placeholder);
    if (json_is_string(value)) {
        g_string_append(out, json_string_value(value));
    } else if (value && !json_is_null(value)) {
        g_autofree char *text = jw_dump(value);
        g_string_append(out, text);
    }
    return !run->failing;
}

static bool fill_url(const char *placeholder, const struct node *at, GString *out, void *data, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool filled = fill_text(placeholder, at, text, data, error);
    g_string_append_uri_escaped(out, text->str, NULL, false);
    return filled;
}

static char *expand(struct flow_run *run, const struct node *scalar, template_lookup *fill)
{
    GString *out = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    bool filled = template_expand(scalar, fill, run, out, &error);
    if (error)
        run_raise(run, "TOO_LARGE", "%s", error->message);
    return g_string_free(out, !filled);
}

/* Returns a new reference; or NULL, having failed the run. */
static json_t *evaluate(struct flow_run *run, const struct node *expression)
{
    const char *text = node_at(expression, 0)->text;
    if (!node_get(expression, "$simple")) {
        g_autofree char *found =
            node_get(expression, "$xpath") ? xpath_text(run, text) : xpath_markup(run, text);
        return found ? json_string_nocheck(found) : NULL;
    }
    g_autoptr(GError) error = NULL;
    json_t *value = simple_value(run, text, &error);
    if (!value)
        run_raise(run, "SIMPLE_FAILED", "%s", error->message);
    return value;
}

char *scope_text(struct flow_run *run, const struct node *scalar)
{
    if (!scope_is_expression(scalar))
        return expand(run, scalar, fill_text);
    g_autoptr(json_t) value = evaluate(run, scalar);
    return value ? simple_text_of(value) : NULL;
}

char *scope_url(struct flow_run *run, const struct node *scalar)
{
    return expand(run, scalar, fill_url);
}

static json_t *scalar_json(struct flow_run *run, const struct node *scalar)
{
    const char *text = scalar->text;
    if (!strstr(text, "${"))
        return node_to_json(scalar);
    if (g_str_has_prefix(text, "${") && strchr(text, '}')[1] == '\0') {
        g_autofree char *placeholder = g_strndup(text + 2, strlen(text) - 3);
        return look_up(run, placeholder);
    }
    g_autofree char *filled = scope_text(run, scalar);
    return filled ? json_string_nocheck(filled) : NULL;
}

/* About the length that it has when written. */
static size_t weigh(json_t *value)
{
    size_t bytes = 2 + json_string_length(value), index;
    const char *key;
    json_t *member;
    json_object_foreach (value, key, member)
        bytes += strlen(key) + weigh(member);
    json_array_foreach (value, index, member)
        bytes += weigh(member);
    return bytes;
}

/* NULL without a failure is an optional value that is missing. */
static json_t *tree_json(struct flow_run *run, const struct node *tree, struct template_growth *growth)
{
    if (node_is(tree, NODE_SCALAR) || scope_is_expression(tree)) {
        g_autoptr(json_t) value = tree->kind == NODE_MAP ? evaluate(run, tree) : scalar_json(run, tree);
        g_autoptr(GError) error = NULL;
        if (!value || template_charge(growth, weigh(value), tree, &error))
            return g_steal_pointer(&value);
        run_raise(run, "TOO_LARGE", "%s", error->message);
        return NULL;
    }
    if (node_is(tree, NODE_NULL))
        return json_null();
    g_autoptr(json_t) result = tree->kind == NODE_MAP ? json_object() : json_array();
    node_foreach (tree, entry) {
        json_t *value = tree_json(run, entry->value, growth);
        if (run->failing)
            return NULL;
        if (value && entry->key)
            json_object_set_new(result, entry->key->text, value);
        else if (value)
            json_array_append_new(result, value);
    }
    return g_steal_pointer(&result);
}

json_t *scope_json(struct flow_run *run, const struct node *tree)
{
    json_t *value = tree_json(run, tree, &(struct template_growth){0});
    return value || run->failing ? value : json_null();
}
