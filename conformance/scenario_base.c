#include "conformance/scenario_base.h"

#include "base/extends.h"
#include "base/path.h"
#include "base/yaml.h"
#include "conformance/scenario.h"
#include "sender/flow/flow.h"
#include "sim/org_file.h"

/* The values are checked later, once cases and variables have had their say. */
static bool check_keys(const struct node *document, GError **error)
{
    if (!node_is(document, NODE_MAP))
        return node_fail(document, error,
                         "a scenario is a mapping with keys such as `name`, `sender` and `steps`");
    g_autoptr(Node) keys = node_new(NODE_MAP, document);
    node_foreach (document, entry)
        if (!shape_find(&scenario_shape, entry->key->text) || g_str_equal(entry->key->text, "extends"))
            node_add(keys, node_ref(entry->key), node_ref(entry->value));
    node_put(keys, "steps", node_new(NODE_LIST, document));
    return shape_check(&scenario_shape, keys, error);
}

static struct node *read_file(const struct node *name, GError **error)
{
    g_autofree char *path = node_path(name, error);
    if (!path)
        return NULL;
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return yaml_load(path, error);
    node_fail(name, error, "there is no scenario file \"%s\"%s", path,
              strpbrk(name->text, "./") ? ""
                                        : "; here `extends` takes a path, and an org's goes under `org`");
    return NULL;
}

static struct node *read_base(const struct node *name, void *bases, GError **error)
{
    g_autoptr(Node) base = read_file(name, error);
    if (base && node_is(base, NODE_NULL)) {
        node_fail(name, error, "the file \"%s\" is empty", name->text);
        return NULL;
    }
    if (!base || !check_keys(base, error))
        return NULL;
    if (bases)
        g_hash_table_add(bases, path_real(base->place.file));
    return g_steal_pointer(&base);
}

/* As node_merge, for values that will be merged over something in their turn: a null that finds nothing to
 * remove here is meant for that. */
static struct node *merge_changes(const struct node *base, const struct node *over)
{
    if (!node_is(base, NODE_MAP) || !node_is(over, NODE_MAP))
        return node_ref(over);
    struct node *merged = node_merge(base, over);
    node_foreach (over, entry) {
        const struct node *under = node_get(base, entry->key->text);
        if (node_is(entry->value, NODE_MAP) ||
            (node_is(entry->value, NODE_NULL) && node_is(under, NODE_NULL)))
            node_put(merged, entry->key->text, merge_changes(under, entry->value));
    }
    return merged;
}

/* An org or a flow takes changes in the same way whether the base spells it out or names it. */
static void merge_part(struct node *merged, const char *key, const struct node *base, const struct node *own)
{
    const struct node *under = node_get(base, key), *changes = node_get(own, key);
    if (!node_is(changes, NODE_MAP))
        return;
    bool has_own_start = node_get(changes, "extends") || node_get(changes, "iflow");
    if (node_is(under, NODE_SCALAR) && !has_own_start) {
        struct node *part = node_without(changes, "extends");
        node_put(part, "extends", node_ref(under));
        node_put(merged, key, part);
    } else if (node_get(under, "extends") || node_get(changes, "extends")) {
        node_put(merged, key, merge_changes(under, changes));
    }
}

static struct node *merge(const struct node *base, const struct node *own)
{
    /* These two tell of one file, and would be untrue of another. */
    g_autoptr(Node) nameless = node_without(base, "name");
    g_autoptr(Node) shared = node_without(nameless, "description");
    struct node *merged = node_merge(shared, own);
    merge_part(merged, "org", base, own);
    merge_part(merged, "flow", base, own);
    if (node_is(node_get(own, "cases"), NODE_MAP))
        node_put(merged, "cases", merge_changes(node_get(base, "cases"), node_get(own, "cases")));
    return merged;
}

struct node *scenario_base_resolve(const struct node *document, GHashTable *bases, GError **error)
{
    const struct extends_format format = {
        .files = "scenario files", .read = read_base, .merge = merge, .data = bases};
    return check_keys(document, error) ? extends_resolve(&format, document, error) : NULL;
}

static bool has_key_of_scenarios(const struct node *document)
{
    node_foreach (node_is(document, NODE_MAP) ? document : NULL, entry) {
        const char *key = entry->key->text;
        if (shape_find(&scenario_shape, key) && !shape_find(&org_shape, key) && !shape_find(&flow_shape, key))
            return true;
    }
    return false;
}

static struct node *read_and_look(const struct node *name, void *found, GError **error)
{
    struct node *base = read_file(name, error);
    *(bool *)found |= has_key_of_scenarios(base) || (base && !scenario_is_other_file(base));
    return base;
}

bool scenario_base_is_named(const struct node *document)
{
    /* A file that misspells the key must be refused, and not passed over. */
    const struct node *name = node_get(document, node_get(document, "extends") ? "extends" : "extend");
    if (node_is(name, NODE_NULL) || node_is(name, NODE_MAP))
        return false;
    bool found = has_key_of_scenarios(document);
    const struct extends_format format = {
        .files = "", .read = read_and_look, .merge = node_merge, .data = &found};
    g_autoptr(Node) start = node_new(NODE_MAP, document);
    node_put(start, "extends", node_ref(name));
    if (!found)
        node_unref(extends_resolve(&format, start, NULL));
    return found;
}
