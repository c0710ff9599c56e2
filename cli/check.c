/* orgsim check: everything that `run` checks before it starts, for each kind of file. */
#include "base/path.h"
#include "base/printable.h"
#include "base/yaml.h"
#include "cli/command.h"
#include "cli/iflow.h"
#include "cli/send_file.h"
#include "conformance/consumer/consumer.h"
#include "conformance/evidence.h"
#include "conformance/scenario_base.h"
#include "conformance/steps/rehearse.h"
#include "sender/flow_file.h"
#include "sender/iflow/iflow.h"
#include "sender/sender.h"
#include "sim/org_file.h"

#include <stdio.h>

/* Checking runs nothing, so a flow may name any command. */
static const struct builtin_config any_command = {.allow_exec = true};

static bool check_scenarios(const char *path, json_t *warnings, char **summary, GError **error)
{
    g_autoptr(GPtrArray) scenarios = scenario_list_new();
    if (!scenario_load(scenarios, path, error) ||
        !rehearse_for_check(scenarios, &any_command, warnings, error))
        return false;
    *summary = g_strdup_printf("%u %s", scenarios->len, scenarios->len == 1 ? "scenario" : "scenarios");
    return true;
}

static bool check_flow(const struct node *flow, GError **error)
{
    struct flow_plan *plan = flow_file_load(flow, error);
    if (plan)
        flow_plan_free(plan);
    return plan != NULL;
}

static bool check_send_file(const struct node *file, GError **error)
{
    return shape_check(&send_file_shape, file, error) && sender_check(node_get(file, "sender"), error) &&
           check_flow(node_get(file, "flow"), error);
}

/* One without a command is for `conform --attach`. */
static bool check_consumer(const char *path, const struct node *file, GError **error)
{
    g_autoptr(Consumer) consumer = consumer_new(path, NULL, !node_get(file, "command"), error);
    return consumer != NULL;
}

/* How many of the document's keys the shape has. */
static unsigned keys_known(const struct shape *shape, const struct node *document)
{
    unsigned known = 0;
    node_foreach (document, entry)
        known += shape_find(shape, entry->key->text) != NULL;
    return known;
}

/* The format that has the most of its keys, and of those the first here. A flow's `steps` are no scenario's.
 */
static const struct shape *format_of(const struct node *document)
{
    static const struct shape *const formats[] = {&org_shape, &flow_shape, &send_file_shape, &consumer_shape};
    if (!node_is(document, NODE_MAP) || scenario_base_is_named(document))
        return &scenario_shape;
    bool is_other = scenario_is_other_file(document);
    if (!is_other && node_get(document, "steps"))
        return &scenario_shape;
    const struct shape *best = is_other ? &org_shape : &scenario_shape;
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (keys_known(formats[i], document) > keys_known(best, document))
            best = formats[i];
    return best;
}

/* Whether one of `paths` is a scenario that extends the file. */
static bool is_extended(const char *path, char **paths)
{
    g_autoptr(GHashTable) bases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (; *paths; paths++) {
        g_autoptr(Node) document =
            g_file_test(*paths, G_FILE_TEST_IS_REGULAR) ? yaml_load(*paths, NULL) : NULL;
        node_unref(scenario_base_resolve(document, bases, NULL));
    }
    g_autofree char *real = path_real(path);
    return g_hash_table_contains(bases, real);
}

/* A base's values may be incomplete, or wait for variables, so they are checked with its scenarios. One with
 * only a sender and a flow looks like a send file, and one with a name like a scenario that lacks its steps.
 */
static bool is_base(const char *path, const struct node *document, const struct shape *format, char **paths)
{
    bool may_be_one = format == &scenario_shape || format == &send_file_shape;
    g_autoptr(Node) resolved = may_be_one ? scenario_base_resolve(document, NULL, NULL) : NULL;
    if (!resolved || scenario_has_steps(resolved))
        return false;
    return (format == &scenario_shape && !node_get(document, "name")) || is_extended(path, paths);
}

/* What a file is follows from its keys. `paths` are all that are being checked. */
static bool check_path(const char *path, char **paths, json_t *warnings, char **summary, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return check_scenarios(path, warnings, summary, error);
    g_autoptr(Node) document = yaml_load(path, error);
    if (!document)
        return false;
    const struct shape *format = format_of(document);
    if (is_base(path, document, format, paths)) {
        *summary = g_strdup("a base without steps; its values are checked with the scenarios that extend it");
        return true;
    }
    if (format == &scenario_shape)
        return check_scenarios(path, warnings, summary, error);
    if (format == &send_file_shape) {
        *summary = g_strdup("a sender");
        return check_send_file(document, error);
    }
    if (format == &consumer_shape) {
        *summary = g_strdup("a consumer");
        return check_consumer(path, document, error);
    }
    if (format == &flow_shape) {
        *summary = g_strdup("a flow");
        return check_flow(document, error);
    }
    *summary = g_strdup("an org");
    g_autoptr(Node) definition = org_file_resolve(document, error);
    return definition && rehearse_org(definition, warnings, error);
}

int command_check(int argc, char **argv)
{
    static const struct command_usage usage = {"PATH...", "orgsim check scenarios org.yaml", 1, -1};
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) warnings = json_object();
    int status = 0;
    gboolean as_json = false;
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Describe each exported iFlow as a line of JSON"}, {0}};
    if (!command_parse(&usage, options, &argc, &argv, &error))
        return command_fail(error);

    for (int i = 1; i < argc; i++) {
        g_autofree char *summary = NULL;
        int found = 0;
        if (as_json || iflow_is_export(argv[i]))
            found = iflow_describe(argv[i], as_json, &error) ? 0 : command_fail(error);

        else if (check_path(argv[i], argv + 1, warnings, &summary, &error))
            printable_printf(stdout, "%s: ok (%s)\n", argv[i], summary);
        else
            found = command_fail(error);
        status = MAX(status, found);
        g_clear_error(&error);
    }
    evidence_print_warnings(warnings);
    return status;
}
