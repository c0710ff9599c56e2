/* The files of `sf data export tree`: records with their children nested, or a plan that lists such files. */
#include "base/yaml.h"
#include "sim/load/loader.h"

/* The record that a nested list hangs from. */
struct parent {
    const struct object *child;
    const struct field *lookup;
    const char *id;
};

static bool load_list(struct loader *loader, const struct node *holder, const struct parent *parent,
                      GError **error);

static const struct field *child_relationship(const struct loader *loader, const struct object *object,
                                              const struct node_entry *entry, const struct object **child)
{
    if (node_is(entry->value, NODE_SCALAR) || object_field(object, entry->key->text))
        return NULL;
    return meta_child_relationship(loader->meta, object, entry->key->text, child);
}

static bool read_fields(struct loader *loader, struct record *given, const struct node *source,
                        GError **error)
{
    node_foreach (source, entry) {
        const char *name = entry->key->text;
        const struct object *child = NULL;
        if (g_str_equal(name, "attributes") || loader_ignores(loader, name) ||
            child_relationship(loader, given->object, entry, &child))
            continue;
        const struct field *field = object_field(given->object, name);
        if (!(field && field_is_stored(field)) && loader_passes_over(loader, given->object, entry->key))
            continue;
        bool ok = field ? loader_set(loader, given, field, entry->value, error)
                        : records_read_entry(loader->records, given, entry, loader->env->is_rehearsal, error);
        if (!ok)
            return field && field_is_stored(field) ? false : loader_suggest_ignore(name, error);
    }
    return true;
}

static const struct object *object_of(const struct loader *loader, const struct node *source,
                                      const struct parent *parent, GError **error)
{
    const struct node *type = node_get(node_get(source, "attributes"), "type");
    if (!node_is(type, NODE_SCALAR)) {
        node_fail(source, error, "a record needs \"attributes\": {\"type\": OBJECT}");
        return NULL;
    }
    const struct object *object = meta_need_object(loader->meta, type->text, type, error);
    if (object && parent && object != parent->child) {
        node_fail(type, error, "this list holds records of %s", parent->child->name);
        return NULL;
    }
    return object;
}

/* NOLINTNEXTLINE(misc-no-recursion): a document's depth is bounded. */
static bool load_record(struct loader *loader, const struct node *source, const struct parent *parent,
                        GError **error)
{
    const struct object *object = object_of(loader, source, parent, error);
    g_autoptr(Record) given = object ? record_new(object) : NULL;
    if (!given || !read_fields(loader, given, source, error))
        return false;
    if (parent)
        record_set(given, parent->lookup, (struct value){VALUE_TEXT, .text = parent->id});
    char id[RECORD_ID_SIZE];
    if (!loader_store(loader, given, source, id, error))
        return false;
    const struct node *reference = node_get(node_get(source, "attributes"), "referenceId");
    if (node_is(reference, NODE_SCALAR))
        g_hash_table_insert(loader->ids, g_strconcat("@", reference->text, NULL), g_strdup(id));

    node_foreach (source, entry) {
        struct parent here = {.id = id};
        here.lookup = child_relationship(loader, object, entry, &here.child);
        if (here.lookup && !node_is(entry->value, NODE_NULL) && !loader_ignores(loader, entry->key->text) &&
            !load_list(loader, entry->value, &here, error))
            return false;
    }
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool load_list(struct loader *loader, const struct node *holder, const struct parent *parent,
                      GError **error)
{
    const struct node *list = node_get(holder, "records");
    if (!node_is(list, NODE_LIST))
        return node_fail(holder, error, "expected {\"records\": [...]}, as `sf data export tree` writes it");
    node_foreach (list, entry)
        if (!load_record(loader, entry->value, parent, error))
            return false;
    return true;
}

static struct node *read_document(const struct node *name, GError **error)
{
    if (!node_is(name, NODE_SCALAR)) {
        node_fail(name, error, "name a file here");
        return NULL;
    }
    g_autofree char *path = node_path(name, error);
    return path ? yaml_load(path, error) : NULL;
}

static bool load_plan(struct loader *loader, const struct node *plan, GError **error)
{
    node_foreach (plan, part) {
        const struct node *files = node_get(part->value, "files");
        if (!node_is(files, NODE_LIST))
            return node_fail(part->value, error, "each part of a plan needs a list of \"files\"");
        node_foreach (files, file) {
            g_autoptr(Node) document = read_document(file->value, error);
            if (!document || !load_list(loader, document, NULL, error))
                return false;
        }
    }
    return true;
}

bool load_tree(struct loader *loader, const struct node *name, GError **error)
{
    g_autoptr(Node) document = read_document(name, error);
    if (!document)
        return false;
    return node_is(document, NODE_LIST) ? load_plan(loader, document, error)
                                        : load_list(loader, document, NULL, error);
}
