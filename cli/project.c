#include "cli/project.h"

#include "base/jw.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/text.h"
#include "base/yaml.h"
#include "cli/schema.h"

/* `run` passes over a hidden folder. */
#define SCHEMAS ".orgsim"
#define WORKFLOWS ".github/workflows"
#define WORKFLOW WORKFLOWS "/orgsim.yml"
#define WORKFLOW_TEMPLATE "fixtures/project/workflow.yml.template"

static bool is_taken(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) || g_file_test(path, G_FILE_TEST_IS_SYMLINK);
}

bool project_check_free(const char *path, GError **error)
{
    return !is_taken(path) || fail(error, FAIL_INPUT, "%s is there already, so nothing was written", path);
}

static char *path_in(const struct project *project, const char *name)
{
    return g_build_filename(g_str_equal(project->folder, ".") ? "" : project->folder, name, NULL);
}

static bool write_or_keep(const struct project *project, const char *name, const char *text, GError **error)
{
    g_autofree char *path = path_in(project, name);
    bool is_kept = is_taken(path);
    if (!is_kept && !text_save(path, text, strlen(text), error))
        return false;
    printable_printf(stdout, is_kept ? "Kept %s, which was there already\n" : "Wrote %s\n", path);
    return true;
}

static const char *format_of(const char *name)
{
    if (g_str_has_prefix(name, "scenarios/"))
        return "scenario";
    return g_str_equal(name, "org.yaml") ? "org" : "flow";
}

static bool write_with_schema_lines(const struct project *project, json_t *formats, GError **error)
{
    const char *name;
    json_t *text;
    json_object_foreach (project->files, name, text) {
        g_autofree char *whole =
            g_strdup_printf("# yaml-language-server: $schema=%s" SCHEMAS "/%s.schema.json\n%s",
                            strchr(name, '/') ? "../" : "./", format_of(name), json_string_value(text));
        json_object_set_new(formats, format_of(name), json_true());
        if (!write_or_keep(project, name, whole, error))
            return false;
    }
    return true;
}

static bool write_schemas(const struct project *project, json_t *formats, GError **error)
{
    for (void *at = json_object_iter(formats); at; at = json_object_iter_next(formats, at)) {
        g_autofree char *name = g_strdup_printf(SCHEMAS "/%s.schema.json", json_object_iter_key(at));
        g_autofree char *text = schema_text(json_object_iter_key(at));
        if (!write_or_keep(project, name, text, error))
            return false;
    }
    return true;
}

/* The top of the Git repository that holds the folder, or else the folder itself. */
static char *find_top(const char *real_folder)
{
    for (char *folder = g_strdup(real_folder);;) {
        g_autofree char *git = g_build_filename(folder, ".git", NULL);
        if (g_file_test(git, G_FILE_TEST_EXISTS))
            return folder;
        g_autofree char *child = folder;
        if (g_str_equal(child, "/"))
            return g_strdup(real_folder);
        folder = g_path_get_dirname(child);
    }
}

static bool write_workflow(const struct project *project, GError **error)
{
    g_autofree char *source = text_bundled_path(WORKFLOW_TEMPLATE);
    g_autofree char *template = text_load(source, YAML_MAX_BYTES, NULL, error);
    if (!template)
        return false;
    g_autofree char *real = path_real(project->folder), *top = find_top(real);
    g_autofree char *inside = path_between(top, real), *shown = g_filename_display_name(inside);
    g_autoptr(GString) quoted = g_string_new(NULL), text = g_string_new(template);
    jw_string(quoted, shown);
    g_string_replace(text, "@PACKAGES@", project->runs_scripts ? " groovy libsaxonhe-java" : "", 0);
    g_string_replace(text, "@OPTIONS@", project->runs_scripts ? " --allow-exec" : "", 0);
    g_string_replace(text, "@FOLDER@", quoted->str, 0);
    if (!write_or_keep(project, WORKFLOW, text->str, error))
        return false;
    if (!g_str_equal(top, real))
        printable_printf(stdout, "For GitHub to run that workflow, move it to " WORKFLOWS
                                 " at the top of the repository.\n");
    return true;
}

bool project_write(const struct project *project, GError **error)
{
    for (void *at = json_object_iter(project->files); at; at = json_object_iter_next(project->files, at)) {
        g_autofree char *path = path_in(project, json_object_iter_key(at));
        if (!project_check_free(path, error))
            return false;
    }
    g_autoptr(json_t) formats = json_object();
    return write_with_schema_lines(project, formats, error) && write_schemas(project, formats, error) &&
           write_workflow(project, error);
}
