#include "sim/load/sfdx.h"

#include "sim/load/sfdx_project.h"
#include "sim/meta/standard.h"
#include "sim/warning.h"

#include <string.h>

#define METADATA_SUFFIX "-meta.xml"

enum { MAX_NAMES_SHOWN = 10 };

/* A file named NAME.KIND-meta.xml, or NAME.KIND in the older metadata format. */
struct source {
    char *path, *name, *kind;
    char *object;     /* for a part of an object, such as a field or a validation rule */
    struct node *xml; /* once it has been read */
};

struct sfdx_scan {
    struct sfdx sfdx;
    GPtrArray *sources;
};

static void source_free(void *data)
{
    struct source *source = data;
    g_free(source->path);
    g_free(source->name);
    g_free(source->kind);
    g_free(source->object);
    node_unref(source->xml);
    g_free(source);
}

static void add_source(GPtrArray *sources, const char *path)
{
    g_auto(GStrv) parts = g_strsplit(path, G_DIR_SEPARATOR_S, -1);
    guint count = g_strv_length(parts);
    char *file = parts[count - 1];
    if (g_str_has_suffix(file, METADATA_SUFFIX))
        file[strlen(file) - strlen(METADATA_SUFFIX)] = '\0';
    const char *dot = strrchr(file, '.');
    if (!dot)
        return;
    struct source *source = g_new(struct source, 1);
    *source = (struct source){g_strdup(path), g_strndup(file, (gsize)(dot - file)), g_strdup(dot + 1)};
    bool is_under_object = count >= 4 && g_str_equal(parts[count - 4], "objects");
    if (g_str_equal(source->kind, "object"))
        source->object = g_strdup(source->name);
    else if (is_under_object || (count >= 3 && g_str_equal(source->kind, "field")))
        source->object = g_strdup(parts[count - 3]);
    g_ptr_array_add(sources, source);
}

static bool is_metadata(const char *path)
{
    static const char *const older =
        "/(objects/[^/]+\\.object|customMetadata/[^/.]+\\.[^/.]+\\.md|"
        "(labels|globalValueSets|workflows|flows|duplicateRules|platformEventChannels|"
        "platformEventChannelMembers|managedEventSubscriptions)/[^/.]+\\.[^/.]*(?<!md))$";
    return g_utf8_validate(path, -1, NULL) &&
           (g_str_has_suffix(path, METADATA_SUFFIX) || g_regex_match_simple(older, path, 0, 0));
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp((*(const struct source *const *)a)->path, (*(const struct source *const *)b)->path);
}

static bool find_sources(struct sfdx_scan *project, const char *root, const struct node *at, GError **error)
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
            else if (is_metadata(path))
                add_source(project->sources, path);
        }
    }
    g_ptr_array_sort(project->sources, compare_paths);
    return project->sources->len || node_fail(at, error,
                                              "%s has no *-meta.xml or objects/*.object files; name the "
                                              "force-app or src folder of a project",
                                              root);
}

void sfdx_pass_over(struct sfdx *sfdx, const char *kind, const char *object, const char *name)
{
    GPtrArray *names = g_tree_lookup(sfdx->passed_over, kind);
    if (!names) {
        names = g_ptr_array_new_with_free_func(g_free);
        g_tree_insert(sfdx->passed_over, (char *)kind, names);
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
    static const char *const behaviour[] = {"object",
                                            "field",
                                            "trigger",
                                            "flow",
                                            "validationRule",
                                            "workflow",
                                            "duplicateRule",
                                            "platformEventChannelMember",
                                            "managedEventSubscription",
                                            NULL};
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

struct node *sfdx_map(struct node *map, const char *key, const struct node *at)
{
    if (!node_get(map, key))
        node_add(map, node_new_scalar(key, false, at), node_new(NODE_MAP, at));
    return (struct node *)node_get(map, key);
}

struct node *sfdx_object(const struct sfdx *sfdx, const char *name, const struct node *at)
{
    return sfdx_map(sfdx_map(sfdx->definition, g_str_has_suffix(name, "__e") ? "events" : "objects", at),
                    name, at);
}

static void add_object(struct sfdx *sfdx, const struct sfdx_item *item)
{
    const struct node *xml = item->xml, *name_field = metadata_child(xml, "nameField");
    const char *setting = metadata_text(xml, "customSettingsType", NULL);
    struct node *object = sfdx_object(sfdx, item->object, xml);
    sfdx_copy(object, "label", xml, "label");
    sfdx_copy(object, "pluralLabel", xml, "pluralLabel");
    if (setting)
        sfdx_put(object, "customSetting", g_str_equal(setting, "List") ? "list" : "hierarchy", xml);
    if (name_field && g_str_has_suffix(item->object, "__c")) {
        struct node *field = sfdx_map(sfdx_map(object, "fields", xml), "Name", name_field);
        sfdx_copy(field, "label", name_field, "label");
        sfdx_copy(field, "autoNumber", name_field, "displayFormat");
    }
}

static void add_value_set(struct sfdx *sfdx, const struct sfdx_item *item)
{
    g_hash_table_insert(sfdx->value_sets, (char *)item->name, (void *)item->xml);
}

/* In the order in which they are read, since each may need those before it. */
static const struct metadata_reader {
    const char *kind;
    void (*read)(struct sfdx *sfdx, const struct sfdx_item *item);
    const char *element; /* for a part of an object: what it is called inside an object's file */
} readers[] = {
    {"globalValueSet", add_value_set},
    {"object", add_object},
    {"field", sfdx_add_field, "fields"},
    {"field", sfdx_add_roll_up, "fields"},
    {"validationRule", sfdx_add_validation_rule, "validationRules"},
    {"recordType", sfdx_add_record_type, "recordTypes"},
    {"labels", sfdx_add_labels},
    {"md", sfdx_add_metadata_record},
    {"platformEventChannel", sfdx_add_channel},
    {"platformEventChannelMember", sfdx_add_channel_member},
    {"managedEventSubscription", sfdx_add_managed_subscription},
};

/* What a project says of Activity holds for both tasks and events. */
static void read_item(struct sfdx *sfdx, const struct metadata_reader *reader, struct sfdx_item item)
{
    if (g_strcmp0(item.object, "Activity") == 0) {
        item.object = "Task";
        reader->read(sfdx, &item);
        item.object = "Event";
    }
    reader->read(sfdx, &item);
}

static void read_source(struct sfdx *sfdx, const struct metadata_reader *reader, const struct source *source)
{
    if (g_str_equal(source->kind, reader->kind) && (source->object || !reader->element))
        read_item(sfdx, reader, (struct sfdx_item){source->object, source->name, source->xml});
    if (!reader->element || !g_str_equal(source->kind, "object"))
        return;
    node_foreach (node_get(source->xml, reader->element), entry)
        read_item(
            sfdx, reader,
            (struct sfdx_item){source->object, metadata_text(entry->value, "fullName", ""), entry->value});
}

static bool is_custom(const char *object)
{
    return g_str_has_suffix(object, "__c") || g_str_has_suffix(object, "__e") ||
           g_str_has_suffix(object, "__mdt");
}

/* Reads the file if it is of a kind that is simulated. */
static bool open_source(struct sfdx *sfdx, struct source *source, GError **error)
{
    if (source->object && is_custom(source->object))
        g_hash_table_add(sfdx->objects, source->object);
    if (source->object && !g_hash_table_contains(sfdx->objects, source->object) &&
        !g_str_equal(source->object, "Activity")) {
        sfdx_pass_over(sfdx, "object", NULL, source->object);
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(readers); i++)
        if (g_str_equal(readers[i].kind, source->kind))
            return (source->xml = metadata_xml_load(source->path, error)) != NULL;
    sfdx_pass_over(sfdx, source->kind, source->object, source->name);
    return true;
}

static bool read_project(struct sfdx_scan *project, GError **error)
{
    struct sfdx *sfdx = &project->sfdx;
    struct source **sources = (struct source **)project->sources->pdata;
    for (guint i = 0; i < standard_templates()->len; i++)
        g_hash_table_add(sfdx->objects,
                         (char *)((struct object_template *)standard_templates()->pdata[i])->name);
    for (guint i = 0; i < project->sources->len; i++)
        if (!open_source(sfdx, sources[i], error))
            return false;
    for (guint i = 0; i < project->sources->len; i++)
        if (sources[i]->xml && sources[i]->object && is_custom(sources[i]->object))
            sfdx_object(sfdx, sources[i]->object, sources[i]->xml);
    for (size_t k = 0; k < G_N_ELEMENTS(readers); k++)
        for (guint i = 0; i < project->sources->len; i++)
            if (sources[i]->xml)
                read_source(sfdx, &readers[k], sources[i]);
    g_tree_foreach(sfdx->passed_over, report, sfdx->journal);
    return true;
}

static int compare_kinds(const void *a, const void *b, void *data)
{
    return strcmp(a, b);
}

GTree *sfdx_passed_over_new(void)
{
    return g_tree_new_full(compare_kinds, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static struct node *read_folder(struct journal *journal, const struct node *path, GError **error)
{
    g_autofree char *root = node_path(path, error);
    if (!root)
        return NULL;
    g_autoptr(GPtrArray) sources = g_ptr_array_new_with_free_func(source_free);
    g_autoptr(GHashTable) objects = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) value_sets = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GTree) passed_over = sfdx_passed_over_new();
    g_autoptr(Node) definition = node_new(NODE_MAP, path);
    struct sfdx_scan project = {.sfdx = {.journal = journal,
                                         .objects = objects,
                                         .value_sets = value_sets,
                                         .definition = definition,
                                         .passed_over = passed_over},
                                .sources = sources};
    return find_sources(&project, root, path, error) && read_project(&project, error)
               ? g_steal_pointer(&definition)
               : NULL;
}

struct node *sfdx_underlay(struct journal *journal, const struct node *definition, const struct shape *shape,
                           GError **error)
{
    const struct node *path = node_get(definition, "sfdx");
    g_autoptr(Node) own = node_without(definition, "sfdx");
    if (node_is(path, NODE_NULL))
        return g_steal_pointer(&own);
    g_autoptr(Node) folder = read_folder(journal, path, error);
    return folder && shape_check(shape, folder, error) ? node_merge(folder, own) : NULL;
}
