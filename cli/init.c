/* orgsim init: starts a project, or a scenario from a bundled one. It never replaces a file. */
#include "base/jw.h"
#include "base/printable.h"
#include "base/text.h"
#include "base/yaml.h"
#include "cli/command.h"
#include "cli/iflow.h"
#include "cli/project.h"
#include "conformance/scenario.h"
#include "sender/iflow/iflow.h"

#include <stdio.h>
#include <string.h>

#define PROJECT "fixtures/project"

static const char *const project_files[] = {"org.yaml", "scenarios/phone-cleared.yaml",
                                            "scenarios/target-down.yaml", NULL};

/* `copies` holds a source and then its destination, for each file. */
static bool copy_all(const GPtrArray *copies, GError **error)
{
    for (unsigned i = 1; i < copies->len; i += 2)
        if (!project_check_free(copies->pdata[i], error))
            return false;
    for (unsigned i = 0; i < copies->len; i += 2) {
        size_t length;
        g_autofree char *text = text_load(copies->pdata[i], YAML_MAX_BYTES, &length, error);
        if (!text || !text_save(copies->pdata[i + 1], text, length, error))
            return false;
        printable_printf(stdout, "Wrote %s\n", (char *)copies->pdata[i + 1]);
    }
    return true;
}

static void add_copy(GPtrArray *copies, const char *from, const char *to, const char *name)
{
    g_ptr_array_add(copies, g_build_filename(from, name, NULL));
    g_ptr_array_add(copies, strcmp(to, ".") == 0 ? g_strdup(name) : g_build_filename(to, name, NULL));
}

static bool start_project(const char *folder, GError **error)
{
    g_autofree char *bundled = text_bundled_path(PROJECT);
    g_autoptr(json_t) files = json_object();
    for (const char *const *name = project_files; *name; name++) {
        g_autofree char *source = g_build_filename(bundled, *name, NULL);
        g_autofree char *text = text_load(source, YAML_MAX_BYTES, NULL, error);
        if (!text)
            return false;
        json_object_set_new(files, *name, json_string(text));
    }
    if (!project_write(&(struct project){.folder = folder, .files = files}, error))
        return false;
    printable_printf(stdout, "Run it with: orgsim run %s\n", folder);
    return true;
}

/* The files that a scenario names come with it, and so do those that they name. */
static void add_companions(GPtrArray *copies, const struct node *node, const char *from, const char *to)
{
    node_foreach (node, entry)
        add_companions(copies, entry->value, from, to);
    if (!node || node->kind != NODE_SCALAR || !strchr(node->text, '.') || strstr(node->text, ".."))
        return;
    g_autofree char *path = g_build_filename(from, node->text, NULL);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        g_ptr_array_find_with_equal_func(copies, path, g_str_equal, NULL))
        return;
    add_copy(copies, from, to, node->text);
    g_autoptr(Node) companion = g_str_has_suffix(path, ".yaml") ? yaml_load(path, NULL) : NULL;
    add_companions(copies, companion, from, to);
}

static char *stem_of(const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    return g_strndup(name, strcspn(name, "."));
}

/* `name` is a scenario's file, or the end of its path, with or without ".yaml". */
static const char *find_file(const GPtrArray *scenarios, const char *name, GError **error)
{
    g_autofree char *ending = g_strconcat("/", name, g_str_has_suffix(name, ".yaml") ? "" : ".yaml", NULL);
    g_autoptr(GPtrArray) stems = g_ptr_array_new_null_terminated(0, g_free, true);
    const char *found = NULL;
    for (unsigned i = 0; i < scenarios->len; i++) {
        const char *file = ((const struct scenario *)scenarios->pdata[i])->file;
        g_ptr_array_add(stems, stem_of(file));
        if (strcmp(file, ending + 1) != 0 && !g_str_has_suffix(file, ending))
            continue;
        if (found && strcmp(found, file) != 0) {
            fail(error, FAIL_INPUT, "\"%s\" could be %s or %s", name, found, file);
            return NULL;
        }
        found = file;
    }
    if (found)
        return found;
    g_autofree char *stem = stem_of(name);
    const char *likeliest = fail_likeliest(stem, (const char *const *)stems->pdata);
    if (likeliest)
        fail(error, FAIL_INPUT, "there is no bundled scenario \"%s\"; did you mean \"%s\"?", name, likeliest);
    else
        fail(error, FAIL_INPUT, "there is no bundled scenario \"%s\"; `orgsim find` names some", name);
    return NULL;
}

static bool start_scenario(const char *name, const char *place, GError **error)
{
    g_autoptr(GPtrArray) scenarios = scenario_list_new();
    const char *file =
        scenario_load_bundled(scenarios, "scenarios", error) ? find_file(scenarios, name, error) : NULL;
    if (!file)
        return false;
    g_autofree char *source = text_bundled_path(file);
    g_autofree char *from = g_path_get_dirname(source);
    g_autofree char *base = g_path_get_basename(source);
    bool names_file = g_str_has_suffix(place, ".yaml") || g_str_has_suffix(place, ".yml");
    g_autofree char *to = names_file ? g_path_get_dirname(place) : g_strdup(place);
    g_autoptr(Node) document = yaml_load(source, error);
    g_autoptr(GPtrArray) copies = g_ptr_array_new_with_free_func(g_free);
    if (names_file) {
        g_ptr_array_add(copies, g_strdup(source));
        g_ptr_array_add(copies, g_strdup(place));
    } else {
        add_copy(copies, from, to, base);
    }
    add_companions(copies, document, from, to);
    if (!document || !copy_all(copies, error))
        return false;
    printable_printf(stdout, "Run it with: orgsim run %s\n", (char *)copies->pdata[1]);
    return true;
}

int command_init(int argc, char **argv)
{
    static const struct command_usage usage = {"[FOLDER|FILE.yaml]",
                                               "orgsim init --from replay-id-expired ticket.yaml", 0, 1};
    g_autofree char *from = NULL;
    const GOptionEntry options[] = {
        {"from", 0, 0, G_OPTION_ARG_FILENAME, &from,
         "Copy this bundled scenario, as `orgsim find` names it, or write a suite for this exported iFlow",
         "SCENARIO|ZIP"},
        {0}};
    g_autoptr(GError) error = NULL;
    if (!command_parse(&usage, options, &argc, &argv, &error))
        return command_fail(error);
    const char *place = argc > 1 ? argv[1] : ".";
    if (from && iflow_is_export(from))
        return iflow_start_suite(from, place, &error) ? 0 : command_fail(error);
    return (from ? start_scenario(from, place, &error) : start_project(place, &error)) ? 0
                                                                                       : command_fail(error);
}
