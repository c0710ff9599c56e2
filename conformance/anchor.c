#include "conformance/anchor.h"

char *anchor_path(const struct node *name)
{
    g_autofree char *folder = g_path_get_dirname(name->place.file ? name->place.file : ".");
    g_autofree char *base = g_canonicalize_filename(folder, NULL);
    return g_canonicalize_filename(name->text, base);
}

/* A command runs in the folder of the file that names it, and any of its words may be a path from there. */
static struct node *anchor_command(const struct node *command)
{
    g_autoptr(Node) here = node_new_scalar(".", true, command);
    g_autofree char *folder = anchor_path(here);
    struct node *wrapped = node_new(NODE_LIST, command);
    for (const char *const *word = (const char *const[]){"env", "-C", folder, NULL}; *word; word++)
        node_append(wrapped, node_new_scalar(*word, true, command));
    node_foreach (command, word)
        node_append(wrapped, node_ref(word->value));
    return wrapped;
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
    node_foreach (tree, entry) {
        const char *key = node_text(entry->key, NULL, NULL);
        bool is_command = g_strcmp0(key, "exec") == 0 && node_is(entry->value, NODE_LIST);
        node_add(copy, node_ref(entry->key),
                 is_command ? anchor_command(entry->value)
                            : anchor(entry->value, key ? g_strv_contains(file_keys, key) : is_file));
    }
    return copy;
}

struct node *anchor_files(const struct node *tree)
{
    return anchor(tree, false);
}
