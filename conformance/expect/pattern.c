/* What is asked of a pattern under `expect` beyond the matcher's rules: that it could fail, and that quoting
 * a count or a duration changes nothing. */
#include "base/instant.h"
#include "conformance/expect/probe.h"

bool pattern_has_keys(const struct node *pattern)
{
    node_foreach (pattern, entry)
        if (entry->key && !pattern_is_operator(entry->key))
            return true;
    return false;
}

bool pattern_is_operator(const struct node *key)
{
    return key && key->text[0] == '$' && key->text[1] != '{';
}

bool pattern_holds_data(const char *key)
{
    return g_strv_contains((const char *const[]){"body", "headers", "payload", "arguments", NULL}, key);
}

static bool is_count(const struct node *scalar, int64_t least)
{
    int64_t count;
    return node_is(scalar, NODE_SCALAR) &&
           (strstr(scalar->text, "${") || (node_as_integer(scalar, &count) && count >= least));
}

static bool check_amount_operator(const struct node_entry *entry, bool is_list, GError **error)
{
    const char *name = entry->key->text;
    bool is_lower = g_str_equal(name, "$gte");
    if (is_lower || g_str_equal(name, "$lte"))
        return is_count(entry->value, is_lower) ||
               node_fail(entry->key, error,
                         is_count(entry->value, 0) ? "`%s: 0` holds for any count, so it could not fail"
                                                   : "`%s` needs a count here",
                         name);
    if (g_str_equal(name, "$not") || g_str_equal(name, "$exact"))
        return pattern_check_amount(entry->value, is_list, error);
    return (is_list && g_str_equal(name, "$contains")) ||
           node_fail(entry->key, error, "`%s` says nothing about %s", name,
                     is_list ? "this list" : "a count");
}

bool pattern_check_amount(const struct node *pattern, bool is_list, GError **error)
{
    if (node_is(pattern, NODE_LIST) ? is_list : is_count(pattern, 0))
        return true;
    if (!node_is(pattern, NODE_MAP) || pattern->count == 0 || pattern_has_keys(pattern))
        return node_fail(pattern, error, "expected %sa number, or operators such as %s",
                         is_list ? "a list, " : "", is_list ? "$contains" : "$gte");
    node_foreach (pattern, entry)
        if (!check_amount_operator(entry, is_list, error))
            return false;
    return true;
}

static bool is_empty(const struct node *operand)
{
    return operand->kind == NODE_SCALAR ? !*operand->text : operand->kind != NODE_NULL && operand->count == 0;
}

bool pattern_check_operands(const struct node *pattern, GError **error)
{
    node_foreach (pattern, entry) {
        const char *key = entry->key ? entry->key->text : "";
        bool searches = g_str_equal(key, "$contains") || g_str_equal(key, "$xpath");
        bool is_idle = searches && is_empty(entry->value);
        node_foreach (searches &&node_is(entry->value, NODE_LIST) ? entry->value : NULL, part)
            is_idle |= node_is(part->value, NODE_SCALAR) && is_empty(part->value);
        if (is_idle)
            return node_fail(entry->key, error, "`%s` looks for nothing, so it could not fail", key);
        if (!pattern_check_operands(entry->value, error))
            return false;
    }
    return true;
}

struct node *pattern_unquote(const struct node *pattern, bool lists_data)
{
    int64_t amount;
    bool is_quoted = node_is(pattern, NODE_SCALAR) && pattern->quoted;
    if (is_quoted && (node_as_integer(pattern, &amount) || instant_parse_duration(pattern->text, &amount)))
        return node_new_scalar(pattern->text, false, pattern);
    if (node_count(pattern) == 0 || (lists_data && pattern->kind == NODE_LIST))
        return node_ref(pattern);
    struct node *copy = node_new(pattern->kind, pattern);
    node_foreach (pattern, entry) {
        const char *key = entry->key ? entry->key->text : "";
        bool is_data = pattern_holds_data(key) || (lists_data && g_str_equal(key, "$contains"));
        node_add(copy, entry->key ? node_ref(entry->key) : NULL,
                 is_data ? node_ref(entry->value) : pattern_unquote(entry->value, lists_data));
    }
    return copy;
}
