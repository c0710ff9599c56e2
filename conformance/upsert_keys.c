#include "conformance/upsert_keys.h"

#include "sender/flow_file.h"

/* Takes `value`. */
static struct node *mapping_of(const char *key, struct node *value)
{
    struct node *map = node_new(NODE_MAP, value);
    node_put(map, key, value);
    return map;
}

static void mark_field(struct node **org, const char *object, const char *name)
{
    const struct node *field =
        node_get(node_get(node_get(node_get(*org, "objects"), object), "fields"), name);
    if (node_is(field, NODE_NULL) || node_get(field, "externalId"))
        return;

    struct node *marked = mapping_of("externalId", node_new_scalar("true", false, field));
    if (field->kind == NODE_SCALAR)
        node_put(marked, "type", node_ref(field));
    g_autoptr(Node) change =
        mapping_of("objects", mapping_of(object, mapping_of("fields", mapping_of(name, marked))));
    g_autoptr(Node) unmarked = *org;
    *org = node_merge(unmarked, change);
}

static void mark_all(struct node **org, const struct node *tree)
{
    const struct node *step = node_get(tree, "salesforce");
    if (node_text(step, "object", NULL) && node_text(step, "externalId", NULL))
        mark_field(org, node_text(step, "object", NULL), node_text(step, "externalId", NULL));
    node_foreach (tree, entry)
        mark_all(org, entry->value);
}

struct node *upsert_keys_mark(const struct node *org, const struct node *flow)
{
    /* A flow file that cannot be read is reported when the flow is loaded. */
    bool names_files = node_get(flow, "extends") || strpbrk(node_text(flow, NULL, ""), "./");
    g_autoptr(Node) written = names_files ? flow_file_read(flow, NULL) : node_ref(flow);
    struct node *marked = node_ref(org);
    mark_all(&marked, written);
    return marked;
}
