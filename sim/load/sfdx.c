#include "sim/load/sfdx.h"

#include "base/shape.h"
#include "sim/load/metadata_xml.h"
#include "sim/load/sfdx_field.h"
#include "sim/meta/standard.h"
#include "sim/warning.h"

#include <string.h>

#define METADATA_SUFFIX "-meta.xml"

enum { MAX_NAMES_SHOWN = 10 };

/* A file named NAME.KIND-meta.xml. */
struct source {
    char *path, *name, *kind;
    char *object; /* for a part of an object, such as a field or a validation rule */
};

struct project {
    struct sfdx sfdx;
    GPtrArray *sources;
    struct node *definition;
    GTree *passed_over; /* kind -> array of names */
};

static void source_free(void *data)
{
    struct source *source = data;
    g_free(source->path);
    g_free(source->name);
    g_free(source->kind);
    g_free(source->object);
    g_free(source);
}

static void add_source(GPtrArray *sources, const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, G_DIR_SEPARATOR_S, -1);
    guint count = g_strv_length(parts);
    char *file = parts[count - 1];
    file[strlen(file) - strlen(METADATA_SUFFIX)] = '\0';
    const char *dot = strrchr(file, '.');
    if (!dot)
        return;
    struct source *source = g_new(struct source, 1);
    *source = (struct source){g_strdup(path), g_strndup(file, (gsize)(dot - file)), g_strdup(dot + 1)};
    if (g_str_equal(source->kind, "object"))
        source->object = g_strdup(source->name);
    else if (count >= 3 &&
             (g_str_equal(source->kind, "field") || (count >= 4 && g_str_equal(parts[count - 4], "objects"))))
        source->object = g_strdup(parts[count - 3]);
    g_ptr_array_add(sources, source);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp((*(const struct source *const *)a)->path, (*(const struct source *const *)b)->path);
}

static bool find_sources(struct project *project, const char *root, const struct node *at, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(root));
    for (guint i = 0; i < folders->len; i++) {
        g_autoptr(GDir) folder = g_dir_open(folders->pdata[i], 0, NULL);
        if (!folder)
            return node_fail(at, error, "%s is not a folder that can be read", (char *)folders->pdata[i]);
        for (const char *name = g_dir_read_name(folder); name; name = g_dir_read_name(folder)) {
            g_autofree char *path = g_build_filename(folders->pdata[i], name, NULL);
            bool is_folder = g_file_test(path, G_FILE_TEST_IS_DIR);
            if (name[0] == '.' || g_str_equal(name, "node_modules"))
                continue;
            if (is_folder && g_file_test(path, G_FILE_TEST_IS_SYMLINK))
                warn_user(project->sfdx.journal, at, "the link %s is not followed", path);
            else if (is_folder)
                g_ptr_array_add(folders, g_steal_pointer(&path));
            else if (g_str_has_suffix(name, METADATA_SUFFIX) && g_utf8_validate(path, -1, NULL))
                add_source(project->sources, path);
        }
    }
    g_ptr_array_sort(project->sources, compare_paths);
    return project->sources->len ||
           node_fail(at, error,
                     "%s has no *-meta.xml files; name the force-app folder of a project in source format",
                     root);
}

static void pass_over(struct project *project, const char *kind, const char *object, const char *name)
{
    GPtrArray *names = g_tree_lookup(project->passed_over, kind);
    if (!names) {
        names = g_ptr_array_new_with_free_func(g_free);
        g_tree_insert(project->passed_over, (char *)kind, names);
    }
    char *whole = object ? g_strconcat(object, ".", name, NULL) : g_strdup(name);
    if (names->len && g_str_equal(names->pdata[names->len - 1], whole))
        g_free(whole);
    else
        g_ptr_array_add(names, whole);
}

/* What changes records or events is named in full; of layouts and the like, a few names will do. */
static gboolean report(void *kind, void *data, void *journal)
{
    static const char *const behaviour[] = {"object",        "field",          "trigger",
                                            "flow",          "validationRule", "workflow",
                                            "duplicateRule", "recordType",     NULL};
    const GPtrArray *names = data;
    guint shown = g_strv_contains(behaviour, kind) ? names->len : MIN(names->len, MAX_NAMES_SHOWN);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < shown; i++)
        g_string_append_printf(list, "%s%s", i ? ", " : "", (char *)names->pdata[i]);
    if (shown < names->len)
        g_string_append_printf(list, " and %u more", names->len - shown);
    warn_user(journal, NULL, "not simulated (%s): %s", (char *)kind, list->str);
    return false;
}

static struct node *map_at(struct node *map, const char *key, const struct node *at)
{
    if (!node_get(map, key))
        node_add(map, node_new_scalar(key, false, at), node_new(NODE_MAP, at));
    return (struct node *)node_get(map, key);
}

static struct node *entry_of(const struct project *project, const char *object, const struct node *at)
{
    return map_at(map_at(project->definition, g_str_has_suffix(object, "__e") ? "events" : "objects", at),
                  object, at);
}

static bool has_standard_field(const char *object, const char *name)
{
    for (size_t i = 0; i < standard_object_count; i++)
        for (size_t k = 0;
             g_str_equal(standard_objects[i].name, object) && k < standard_objects[i].field_count; k++)
            if (g_str_equal(standard_objects[i].fields[k].name, name))
                return true;
    return false;
}

static void add_field(struct project *project, const char *object, const char *name, const struct node *xml)
{
    if (!g_str_has_suffix(name, "__c")) {
        if (!has_standard_field(object, name))
            pass_over(project, "field", object, name);
        return;
    }
    g_autofree char *whole = g_strconcat(object, ".", name, NULL);
    struct node *field = sfdx_read_field(&project->sfdx, whole, xml);
    if (field)
        node_put(map_at(entry_of(project, object, xml), "fields", xml), name, field);
}

static void add_object(struct project *project, const char *name, const struct node *xml)
{
    struct node *object = entry_of(project, name, xml);
    const struct node *name_field = metadata_child(xml, "nameField");
    sfdx_copy(object, "label", xml, "label");
    sfdx_copy(object, "pluralLabel", xml, "pluralLabel");
    if (name_field && g_str_has_suffix(name, "__c")) {
        struct node *field = map_at(map_at(object, "fields", xml), "Name", name_field);
        sfdx_copy(field, "label", name_field, "label");
        sfdx_copy(field, "autoNumber", name_field, "displayFormat");
    }
    node_foreach (node_get(xml, "fields"), entry)
        add_field(project, name, metadata_text(entry->value, "fullName", ""), entry->value);
}

/* The first pass: what a field may refer to. */
static bool survey(struct project *project, const struct source *source, GError **error)
{
    if (source->object &&
        (g_str_has_suffix(source->object, "__c") || g_str_has_suffix(source->object, "__e")))
        g_hash_table_add(project->sfdx.objects, source->object);
    if (!g_str_equal(source->kind, "globalValueSet"))
        return true;
    struct node *xml = metadata_xml_load(source->path, error);
    if (xml)
        g_hash_table_insert(project->sfdx.value_sets, source->name, xml);
    return xml;
}

static bool read_source(struct project *project, const struct source *source, GError **error)
{
    bool is_object = g_str_equal(source->kind, "object");
    if (source->object && !g_hash_table_contains(project->sfdx.objects, source->object)) {
        pass_over(project, "object", NULL, source->object);
    } else if (source->object && (is_object || g_str_equal(source->kind, "field"))) {
        g_autoptr(Node) xml = metadata_xml_load(source->path, error);
        if (!xml)
            return false;
        if (is_object)
            add_object(project, source->name, xml);
        else
            add_field(project, source->object, source->name, xml);
    } else if (!g_str_equal(source->kind, "globalValueSet")) {
        pass_over(project, source->kind, source->object, source->name);
    }
    return true;
}

static bool read_project(struct project *project, GError **error)
{
    for (size_t i = 0; i < standard_object_count; i++)
        g_hash_table_add(project->sfdx.objects, (char *)standard_objects[i].name);
    for (guint i = 0; i < project->sources->len; i++)
        if (!survey(project, project->sources->pdata[i], error))
            return false;
    for (guint i = 0; i < project->sources->len; i++)
        if (!read_source(project, project->sources->pdata[i], error))
            return false;
    g_tree_foreach(project->passed_over, report, project->sfdx.journal);
    return shape_check(&meta_objects_shape, map_at(project->definition, "objects", NULL), error) &&
           shape_check(&meta_events_shape, map_at(project->definition, "events", NULL), error);
}

static int compare_kinds(const void *a, const void *b, void *data)
{
    return strcmp(a, b);
}

static struct node *read_folder(struct journal *journal, const struct node *path, GError **error)
{
    g_autofree char *root = node_path(path, error);
    if (!root)
        return NULL;
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(source_free);
    g_autoptr(GHashTable) objects = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) value_sets =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)node_unref);
    g_autoptr(GTree) passed_over =
        g_tree_new_full(compare_kinds, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(Node) definition = node_new(NODE_MAP, path);
    struct project project = {{journal, objects, value_sets}, sources, definition, passed_over};
    return find_sources(&project, root, path, error) && read_project(&project, error)
               ? g_steal_pointer(&definition)
               : NULL;
}

struct node *sfdx_underlay(struct journal *journal, const struct node *definition, GError **error)
{
    const struct node *path = node_get(definition, "sfdx");
    g_autoptr(Node) own = node_without(definition, "sfdx");
    if (node_is(path, NODE_NULL))
        return g_steal_pointer(&own);
    g_autoptr(Node) folder = read_folder(journal, path, error);
    return folder ? node_merge(folder, own) : NULL;
}
