/* sObject trees: records with their children nested, created all or none, level by level. */
#include "sim/api/rest/resources.h"

enum { MAX_LEVELS = 5, MAX_TYPES = 5 };

struct branch {
    const json_t *body;
    const struct object *object;
    const char *reference;
    int level;
    guint parent; /* with */
    const struct field *lookup;
    char id[RECORD_ID_SIZE]; /* empty until created */
};

struct record_tree {
    struct api_request *request;
    struct branch branches[REST_MAX_RECORDS];
    guint count;
    GHashTable *references, *types;
};

/* The lookup behind a member that holds children. */
static const struct field *children_of(const struct record_tree *tree, const struct branch *branch,
                                       const char *name, const json_t *json, const struct object **child)
{
    return json_is_object(json)
               ? meta_child_relationship(tree->request->org->meta, branch->object, name, child)
               : NULL;
}

/* `model` says what each record of the list must be, and where it hangs. */
static bool add_branches(struct record_tree *tree, const json_t *holder, struct branch model, GError **error)
{
    const json_t *list = rest_need_list(holder, "records", REST_MAX_RECORDS, error);
    for (size_t i = 0; i < json_array_size(list); i++) {
        model.body = json_array_get(list, i);
        model.reference = rest_attribute(model.body, "referenceId");
        const struct object *object = rest_need_type(tree->request, model.body, error);
        if (!object)
            return false;
        if (object != model.object)
            return sf_fail(error, SF_INVALID_INPUT, "Expected a record of type %s, not %s",
                           model.object->name, object->name);
        if (!model.reference)
            return sf_fail(error, SF_INVALID_INPUT, "Include a reference ID for each record in the request.");
        if (!g_hash_table_add(tree->references, (char *)model.reference))
            return sf_fail(error, SF_INVALID_INPUT, "Duplicate ReferenceId provided in the request: %s",
                           model.reference);
        g_hash_table_add(tree->types, (void *)object);
        if (tree->count == REST_MAX_RECORDS || model.level > MAX_LEVELS ||
            g_hash_table_size(tree->types) > MAX_TYPES)
            return sf_fail(error, SF_LIMIT_EXCEEDED,
                           "A tree holds at most %d records, of %d types, in %d levels", REST_MAX_RECORDS,
                           MAX_TYPES, MAX_LEVELS);
        tree->branches[tree->count++] = model;
    }
    return list;
}

static bool add_descendants(struct record_tree *tree, GError **error)
{
    for (guint i = 0; i < tree->count; i++) {
        const char *name = NULL;
        json_t *json = NULL;
        json_object_foreach ((json_t *)tree->branches[i].body, name, json) {
            struct branch model = {.level = tree->branches[i].level + 1, .parent = i};
            model.lookup = children_of(tree, &tree->branches[i], name, json, &model.object);
            if (model.lookup && !add_branches(tree, json, model, error))
                return false;
        }
    }
    return true;
}

static bool create_branch(struct record_tree *tree, struct branch *branch, GError **error)
{
    g_autoptr(Record) given = record_new(branch->object);
    const char *name = NULL;
    json_t *json = NULL;
    const struct object *child = NULL;
    json_object_foreach ((json_t *)branch->body, name, json)
        if (!children_of(tree, branch, name, json, &child) &&
            !rest_read_member(tree->request, given, name, json, error))
            return false;
    if (branch->lookup)
        record_put(given, branch->lookup->name, tree->branches[branch->parent].id);
    return rest_check_access(tree->request, branch->object, AUTH_CREATE, error) &&
           records_create(tree->request->org->records, given, branch->id, error);
}

/* Writes a result for each record that fails. The children of one that failed are not tried. */
static void create_branches(struct record_tree *tree, GString *failures)
{
    for (struct branch *branch = tree->branches; branch < tree->branches + tree->count; branch++) {
        g_autoptr(GError) refusal = NULL;
        if ((branch->lookup && !*tree->branches[branch->parent].id) || create_branch(tree, branch, &refusal))
            continue;
        jw_object(failures);
        jw_put_string(failures, "referenceId", branch->reference);
        jw_put_array(failures, "errors");
        sf_write_record_error(failures, refusal);
        jw_array_end(failures);
        jw_object_end(failures);
    }
}

bool rest_tree(struct api_request *request, struct api_response *response, GError **error)
{
    const struct object *root = rest_need_object(request, request->args[0], error);
    g_autoptr(json_t) body = root ? api_json_body(request, error) : NULL;
    g_autoptr(GHashTable) references = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    struct record_tree tree = {request, .references = references, .types = types};
    if (!body || !add_branches(&tree, body, (struct branch){.object = root, .level = 1}, error) ||
        !add_descendants(&tree, error))
        return false;

    g_autoptr(GString) failures = g_string_new(NULL);
    rest_begin(request);
    create_branches(&tree, failures);
    bool ok = records_end(request->org->records, !failures->len);

    GString *out = response->body;
    response->status = ok ? 201 : 400;
    jw_object(out);
    jw_put_boolean(out, "hasErrors", !ok);
    jw_put_array(out, "results");
    jw_append(out, failures->str, failures->len);
    for (guint i = 0; ok && i < tree.count; i++) {
        jw_object(out);
        jw_put_string(out, "referenceId", tree.branches[i].reference);
        jw_put_string(out, "id", tree.branches[i].id);
        jw_object_end(out);
    }
    jw_array_end(out);
    jw_object_end(out);
    return true;
}
