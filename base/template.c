#include "base/template.h"

#include <string.h>

bool template_charge(struct template_growth *growth, size_t bytes, const struct node *at, GError **error)
{
    growth->bytes += bytes;
    growth->largest = MAX(growth->largest, bytes);
    return growth->bytes - growth->largest <= NODE_MAX_ADDED_BYTES ||
           node_fail(at, error, "placeholders stand for more than %d MiB", NODE_MAX_ADDED_BYTES >> 20);
}

bool template_expand(const struct node *scalar, template_lookup *lookup, void *data, GString *out,
                     GError **error)
{
    const char *rest = node_text(scalar, NULL, "");
    struct template_growth growth = {0};

    for (const char *open; (open = strstr(rest, "${"));) {
        g_string_append_len(out, rest, open - rest);
        if (open > rest && open[-1] == '$') {
            g_string_append_c(out, '{');
            rest = open + 2;
            continue;
        }
        const char *close = strchr(open, '}');
        if (!close)
            return node_fail(scalar, error, "\"${\" has no closing brace; write \"$${\" for the text itself");
        g_autofree char *name = g_strndup(open + 2, (size_t)(close - open - 2));
        size_t before = out->len;
        if (!lookup(g_strstrip(name), scalar, out, data, error) ||
            !template_charge(&growth, out->len - before, scalar, error))
            return false;
        rest = close + 1;
    }
    g_string_append(out, rest);
    return true;
}

static struct node *expand_scalar(const struct node *scalar, template_lookup *lookup, void *data,
                                  struct template_growth *growth, GError **error)
{
    if (!strstr(scalar->text, "${"))
        return node_ref(scalar);

    g_autoptr(GString) text = g_string_new(NULL);
    if (!template_expand(scalar, lookup, data, text, error) ||
        !template_charge(growth, text->len, scalar, error))
        return NULL;
    bool alone = g_str_has_prefix(scalar->text, "${") && strchr(scalar->text, '}')[1] == '\0';
    return node_new_scalar(text->str, !alone, scalar);
}

static struct node *expand_tree(const struct node *tree, template_lookup *lookup, void *data,
                                struct template_growth *growth, GError **error)
{
    if (node_is(tree, NODE_NULL))
        return node_new(NODE_NULL, tree);
    if (tree->kind == NODE_SCALAR)
        return expand_scalar(tree, lookup, data, growth, error);

    g_autoptr(Node) copy = node_new(tree->kind, tree);
    node_foreach (tree, entry) {
        struct node *value = expand_tree(entry->value, lookup, data, growth, error);
        if (!value)
            return NULL;
        node_add(copy, node_ref(entry->key), value);
    }
    return g_steal_pointer(&copy);
}

struct node *template_expand_tree(const struct node *tree, template_lookup *lookup, void *data,
                                  GError **error)
{
    return expand_tree(tree, lookup, data, &(struct template_growth){0}, error);
}

json_t *template_path(const json_t *root, const char *path)
{
    json_t *value = (json_t *)root;

    while (value && *path) {
        if (*path == '[') {
            char *end;
            size_t index = g_ascii_strtoull(path + 1, &end, 10);
            if (end == path + 1 || *end != ']')
                return NULL;
            value = json_array_get(value, index);
            path = end + 1;
        } else {
            path += *path == '.';
            size_t length = strcspn(path, ".[");
            value = json_object_getn(value, path, length);
            path += length;
        }
    }
    return value;
}
