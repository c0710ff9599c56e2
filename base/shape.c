#include "base/shape.h"

#include "base/instant.h"

#include <inttypes.h>
#include <string.h>

const struct shape shape_any = {SHAPE_ANY}, shape_text = {SHAPE_TEXT}, shape_number = {SHAPE_NUMBER},
                   shape_boolean = {SHAPE_BOOLEAN}, shape_duration = {SHAPE_DURATION},
                   shape_instant = {SHAPE_INSTANT};
const struct shape shape_integer = {SHAPE_INTEGER, .min = INT64_MIN};
const struct shape shape_count = {SHAPE_INTEGER};
const struct shape shape_positive = {SHAPE_INTEGER, .min = 1};
const struct shape shape_text_list = {SHAPE_LIST, .item = &shape_text};
const struct shape shape_any_map = {SHAPE_MAP, .item = &shape_any};
const struct shape shape_empty = {SHAPE_RECORD};

static const struct shape_key *key_at(const struct shape *shape, size_t index)
{
    if (!shape->keys)
        return NULL;
    size_t stride = shape->stride ? shape->stride : sizeof *shape->keys;
    const struct shape_key *key = (const void *)((const char *)shape->keys + index * stride);
    return key->name ? key : NULL;
}

const struct shape_key *shape_find(const struct shape *shape, const char *name)
{
    const struct shape_key *key;
    for (size_t i = 0; (key = key_at(shape, i)); i++)
        if (strcmp(key->name, name) == 0)
            return key;
    return NULL;
}

const struct shape_key *shape_chosen(const struct shape *shape, const struct node *node)
{
    node_foreach (node, entry) {
        const struct shape_key *key = entry->key ? shape_find(shape, entry->key->text) : NULL;
        if (key)
            return key;
    }
    return NULL;
}

static void collect_keys(const struct shape *shape, GPtrArray *keys)
{
    const struct shape_key *key;
    for (size_t i = 0; (key = key_at(shape, i)); i++)
        g_ptr_array_add(keys, (void *)key);
    for (const struct shape *const *part = shape->parts; part && *part; part++)
        collect_keys(*part, keys);
}

GPtrArray *shape_all_keys(const struct shape *shape)
{
    GPtrArray *keys = g_ptr_array_new();
    collect_keys(shape, keys);
    return keys;
}

static enum node_kind node_kind_of(const struct shape *shape)
{
    if (shape->kind == SHAPE_LIST)
        return NODE_LIST;
    return shape->kind >= SHAPE_MAP ? NODE_MAP : NODE_SCALAR;
}

static bool takes_kind(const struct shape *shape, enum node_kind kind)
{
    for (size_t i = 0; shape->kind == SHAPE_EITHER && shape->parts[i]; i++)
        if (takes_kind(shape->parts[i], kind))
            return true;
    return shape->kind == SHAPE_ANY || (shape->kind != SHAPE_EITHER && node_kind_of(shape) == kind);
}

static void append_wanted(GString *out, const struct shape *shape)
{
    static const char *const wanted[] = {
        [SHAPE_ANY] = "anything",
        [SHAPE_TEXT] = "text",
        [SHAPE_INTEGER] = "a whole number",
        [SHAPE_NUMBER] = "a number",
        [SHAPE_BOOLEAN] = "true or false",
        [SHAPE_DURATION] = "a duration such as 500ms, 30s, 5m or 73h",
        [SHAPE_INSTANT] = "a time such as 2026-01-05T10:00:00Z",
        [SHAPE_WORD] = "one of",
        [SHAPE_LIST] = "a list",
        [SHAPE_MAP] = "a mapping",
        [SHAPE_RECORD] = "a mapping",
        [SHAPE_ONE_OF] = "a mapping",
        [SHAPE_EITHER] = "",
    };

    g_string_append(out, wanted[shape->kind]);
    if (shape->kind == SHAPE_INTEGER && shape->min != INT64_MIN)
        g_string_append_printf(out, " from %" PRId64, shape->min);
    if (shape->kind == SHAPE_INTEGER && shape->max)
        g_string_append_printf(out, " to %" PRId64, shape->max);
    if (shape->kind == SHAPE_DURATION && shape->max)
        g_string_append_printf(out, ", of at most %" PRId64 "d", shape->max / DAYS(1));
    for (size_t i = 0; shape->kind == SHAPE_WORD && shape->words[i]; i++)
        g_string_append_printf(out, "%s %s", i ? "," : "", shape->words[i]);
    for (size_t i = 0; shape->kind == SHAPE_EITHER && shape->parts[i]; i++) {
        g_string_append(out, i ? ", or " : "");
        append_wanted(out, shape->parts[i]);
    }
}

static bool refuse_value(const struct shape *shape, const struct node *node, const char *name, GError **error)
{
    static const char *const found[] = {
        [NODE_NULL] = "nothing", [NODE_LIST] = "a list", [NODE_MAP] = "a mapping"};
    if (!error)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "%s must be ", name);
    append_wanted(text, shape);
    if (!node || node->kind != NODE_SCALAR)
        return node_fail(node, error, "%s, not %s", text->str, found[node ? node->kind : NODE_NULL]);
    const char *word = shape->kind == SHAPE_WORD ? fail_likeliest(node->text, shape->words) : NULL;
    if (word)
        return node_fail(node, error, "%s, not \"%s\"; did you mean \"%s\"?", text->str, node->text, word);
    const struct shape_key *key = shape->kind == SHAPE_ONE_OF ? shape_find(shape, node->text) : NULL;
    if (key)
        return node_fail(node, error, "%s, not \"%s\"; write `%s: %s`", text->str, node->text, key->name,
                         takes_kind(key->shape, NODE_MAP) ? "{}" : "VALUE");
    return node_fail(node, error, "%s, not \"%s\"", text->str, node->text);
}

static bool scalar_fits(const struct shape *shape, const struct node *node)
{
    int64_t integer;
    double number;
    bool truth;

    switch (shape->kind) {
    case SHAPE_INTEGER:
        return node_as_integer(node, &integer) && integer >= shape->min &&
               (!shape->max || integer <= shape->max);
    case SHAPE_NUMBER:
        return node_as_number(node, &number);
    case SHAPE_BOOLEAN:
        return node_as_boolean(node, &truth);
    case SHAPE_DURATION:
        return instant_parse_duration(node->text, &integer) && (!shape->max || integer <= shape->max);
    case SHAPE_INSTANT:
        return instant_parse(node->text, &integer);
    case SHAPE_WORD:
        return g_strv_contains(shape->words, node->text);
    default:
        return true;
    }
}

static bool check(const struct shape *shape, const struct node *node, const char *name, GError **error);

static const struct shape_key *find_in(const GPtrArray *keys, const char *name)
{
    for (unsigned i = 0; i < keys->len; i++)
        if (strcmp(((const struct shape_key *)keys->pdata[i])->name, name) == 0)
            return keys->pdata[i];
    return NULL;
}

static const char **names_of(const GPtrArray *keys)
{
    const char **names = g_new0(const char *, keys->len + 1);
    for (unsigned i = 0; i < keys->len; i++)
        names[i] = ((const struct shape_key *)keys->pdata[i])->name;
    return names;
}

static bool check_one_chosen(const struct shape *shape, const struct node *node, const char *name,
                             GError **error)
{
    const struct shape_key *chosen = shape_chosen(shape, node), *key;
    if (!chosen) {
        g_autoptr(GString) names = g_string_new(NULL);
        for (size_t i = 0; (key = key_at(shape, i)); i++)
            g_string_append_printf(names, "%s%s", i ? ", " : "", key->name);
        return node_fail(node, error, "%s needs one of: %s", name, names->str);
    }
    node_foreach (node, entry)
        if ((key = shape_find(shape, entry->key->text)) && key != chosen)
            return node_fail(entry->key, error, "\"%s\" cannot stand beside \"%s\"; give each its own entry",
                             key->name, chosen->name);
    const struct node *value = node_get(node, chosen->name);
    return !node_is(value, NODE_NULL) || check(chosen->shape, value, chosen->name, error);
}

/* The one of `keys` whose value could hold the key `name`. Among several, it is one that `node` leaves empty.
 */
static const char *find_parent(const GPtrArray *keys, const struct node *node, const char *name)
{
    const char *parent = NULL;
    unsigned count = 0;
    for (unsigned i = 0; i < keys->len; i++) {
        const struct shape_key *key = keys->pdata[i];
        g_autoptr(GPtrArray) inner = shape_all_keys(key->shape);
        if (!find_in(inner, name))
            continue;
        const struct node *value = node_get(node, key->name);
        if (value && value->kind == NODE_NULL)
            return key->name;
        parent = key->name;
        count++;
    }
    return count == 1 ? parent : NULL;
}

static bool refuse_key(const GPtrArray *keys, const struct node *node, const struct node *key, GError **error)
{
    if (!error)
        return false;
    g_autofree const char **names = names_of(keys);
    const char *nearest = fail_nearest(key->text, names);
    bool is_typo = nearest && fail_distance(key->text, nearest) <= 1;
    const char *parent = is_typo ? NULL : find_parent(keys, node, key->text);
    if (parent)
        return node_fail(key, error, "unknown key \"%s\"; did you mean to put it under \"%s\"?", key->text,
                         parent);
    return node_fail_unknown(key, error, "key", key->text, names);
}

static bool check_record(const struct shape *shape, const struct node *node, const char *name, GError **error)
{
    g_autoptr(GPtrArray) keys = shape_all_keys(shape);

    node_foreach (node, entry) {
        const struct shape_key *key = find_in(keys, entry->key->text);
        if (!key)
            return refuse_key(keys, node, entry->key, error);
        if (!node_is(entry->value, NODE_NULL) && !check(key->shape, entry->value, key->name, error))
            return false;
    }
    for (unsigned i = 0; i < keys->len; i++) {
        const struct shape_key *key = keys->pdata[i];
        if (key->required && node_is(node_get(node, key->name), NODE_NULL))
            return node_fail(node, error, "%s needs the key \"%s\"", name, key->name);
    }
    return shape->kind != SHAPE_ONE_OF || check_one_chosen(shape, node, name, error);
}

static bool resembles(const struct node *node, const struct shape *shape)
{
    if (!node || !takes_kind(shape, node->kind))
        return false;
    return node->kind != NODE_SCALAR || (shape->kind == SHAPE_WORD && g_ascii_isalpha(*node->text));
}

/* When no alternative fits, the first that the node resembles says what is wrong inside it. */
static bool check_either(const struct shape *shape, const struct node *node, const char *name, GError **error)
{
    const struct shape *likeliest = NULL;
    for (const struct shape *const *part = shape->parts; *part; part++) {
        if (check(*part, node, name, NULL))
            return true;
        if (!likeliest && resembles(node, *part))
            likeliest = *part;
    }
    if (!error)
        return false;
    return likeliest ? check(likeliest, node, name, error) : refuse_value(shape, node, name, error);
}

static bool check_items(const struct shape *shape, const struct node *node, const char *name, GError **error)
{
    g_autofree char *item_name = g_strdup_printf("an entry of %s", name);
    node_foreach (node, entry) {
        if (entry->key && node_is(entry->value, NODE_NULL))
            continue;
        if (!check(shape->item, entry->value, entry->key ? entry->key->text : item_name, error))
            return false;
    }
    return true;
}

static bool check(const struct shape *shape, const struct node *node, const char *name, GError **error)
{
    if (shape->kind == SHAPE_ANY)
        return true;
    if (shape->kind == SHAPE_EITHER)
        return check_either(shape, node, name, error);

    enum node_kind kind = node_kind_of(shape);
    if (kind == NODE_SCALAR)
        return (node && node->kind == kind && scalar_fits(shape, node)) ||
               refuse_value(shape, node, name, error);
    if (!node_is(node, kind) && !node_is(node, NODE_NULL))
        return refuse_value(shape, node, name, error);
    return shape->item ? check_items(shape, node, name, error) : check_record(shape, node, name, error);
}

bool shape_check(const struct shape *shape, const struct node *node, GError **error)
{
    return check(shape, node, shape->name ? shape->name : "this", error);
}
