#include "conformance/anchor.h"

char *anchor_path(const struct node *name)
{
    g_autofree char *folder = g_path_get_dirname(name->place.file ? name->place.file : ".");
    g_autofree char *base = g_canonicalize_filename(folder, NULL);
    return g_canonicalize_filename(name->text, base);
}

static struct node *anchor(const struct node *tree, bool is_file)
{
    static const char *const file_keys[] = {"sfdx",   "recordFiles", "file", "iflow",
                                            "groovy", "xslt",        "jars", NULL};
    if (tree->kind == NODE_SCALAR && is_file) {
        g_autofree char *path = anchor_path(tree);
        return node_new_scalar(path, true, tree);
    }
    if (tree->count == 0)
        return node_ref(tree);
    struct node *copy = node_new(tree->kind, tree);
    node_foreach (tree, entry)
        node_add(copy, entry->key ? node_ref(entry->key) : NULL,
                 anchor(entry->value, entry->key ? g_strv_contains(file_keys, entry->key->text) : is_file));
    return copy;
}

struct node *anchor_files(const struct node *tree)
{
    return anchor(tree, false);
}
