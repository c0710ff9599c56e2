#include "conformance/requirements.h"

#include "base/text.h"
#include "base/yaml.h"
#include "conformance/checker/finding.h"

#define FOLDER "conformance/requirements"

const char *const feature_names[FEATURE_COUNT + 1] = {"pubsub", "cometd",  "cdc",        "managed",
                                                      "query",  "nightly", "reconciles", NULL};

const struct shape feature_list_shape = {SHAPE_LIST,
                                         .item = &(const struct shape){SHAPE_WORD, .words = feature_names}};

static const struct shape standard_shape = {SHAPE_WORD, .words = standard_names};

static const struct shape requirement_shape = {
    SHAPE_RECORD,
    "requirement",
    .keys = SHAPE_KEYS({"id", &shape_text, "A name that never changes, for a scenario's `covers`.", true},
                       {"text", &shape_text, "What is required, in one sentence.", true},
                       {"level", SHAPE_WORDS("MUST", "SHOULD"), "Breaking a SHOULD is a warning.", true},
                       {"standards", SHAPE_LIST_OF(&standard_shape), "The standards that ask for it.", true},
                       {"features", &feature_list_shape, "The features that it is about."},
                       {"why", &shape_text, "Why it matters.", true},
                       {"fix", &shape_text, "What to do about a failure.", true}),
};

static const struct shape requirement_file_shape = {SHAPE_LIST, .item = &requirement_shape};

static bool load_file(json_t *catalogue, const char *name, GError **error)
{
    g_autofree char *relative = g_strconcat(FOLDER "/", name, ".yaml", NULL);
    g_autofree char *path = text_bundled_path(relative);
    g_autoptr(Node) list = yaml_load(path, error);
    if (!list || !shape_check(&requirement_file_shape, list, error))
        return false;
    node_foreach (list, entry) {
        const struct node *id = node_get(entry->value, "id");
        if (requirements_find(catalogue, id->text))
            return node_fail(id, error, "there is already a requirement %s", id->text);
        json_array_append_new(catalogue, node_to_json(entry->value));
    }
    return true;
}

json_t *requirements_load(GError **error)
{
    g_auto(GStrv) names = text_bundled_names(FOLDER);
    g_autoptr(json_t) catalogue = json_array();
    for (char **name = names; *name; name++)
        if (!load_file(catalogue, *name, error))
            return NULL;
    return g_steal_pointer(&catalogue);
}

json_t *requirements_find(const json_t *catalogue, const char *id)
{
    size_t i;
    json_t *requirement;
    json_array_foreach (catalogue, i, requirement)
        if (g_strcmp0(json_string_value(json_object_get(requirement, "id")), id) == 0)
            return requirement;
    return NULL;
}

bool requirement_has_standard(const json_t *requirement, const char *standard)
{
    size_t i;
    json_t *name;
    json_array_foreach (json_object_get(requirement, "standards"), i, name)
        if (strcmp(json_string_value(name), standard) == 0)
            return true;
    return false;
}
