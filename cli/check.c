/* orgsim check: everything that `run` checks before it starts, for scenario, org and flow files. */
#include "base/yaml.h"
#include "cli/command.h"
#include "conformance/evidence.h"
#include "conformance/steps/rehearse.h"
#include "sender/flow/flow.h"
#include "sender/sender.h"
#include "sim/org_file.h"

#include <stdio.h>

/* Checking runs nothing, so a flow may name any command. */
static const struct builtin_config any_command = {.allow_exec = true};

static bool check_scenarios(const char *path, json_t *warnings, char **summary, GError **error)
{
    g_autoptr(GPtrArray) scenarios = scenario_list_new();
    if (!scenario_load(scenarios, path, error) ||
        !rehearse_scenarios(scenarios, &builtin_subject, &any_command, warnings, error))
        return false;
    *summary = g_strdup_printf("%u %s", scenarios->len, scenarios->len == 1 ? "scenario" : "scenarios");
    return true;
}

static bool check_flow(const struct node *flow, GError **error)
{
    struct flow_plan *plan = flow_plan_load(flow, error);
    if (plan)
        flow_plan_free(plan);
    return plan != NULL;
}

/* What a file is follows from its keys. */
static bool check_path(const char *path, json_t *warnings, char **summary, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return check_scenarios(path, warnings, summary, error);
    g_autoptr(Node) document = yaml_load(path, error);
    if (!document)
        return false;
    if (!node_is(document, NODE_MAP) || !scenario_is_other_file(document))
        return check_scenarios(path, warnings, summary, error);
    if (node_get(document, "sender")) {
        *summary = g_strdup("a sender");
        return sender_check(node_get(document, "sender"), error) &&
               check_flow(node_get(document, "flow"), error);
    }
    if (shape_chosen(&flow_shape, document)) {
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
    if (!command_parse(&usage, NULL, &argc, &argv, &error))
        return command_fail(error);

    for (int i = 1; i < argc; i++) {
        g_autofree char *summary = NULL;
        int found = 0;
        if (check_path(argv[i], warnings, &summary, &error))
            printf("%s: ok (%s)\n", argv[i], summary);
        else
            found = command_fail(error);
        status = MAX(status, found);
        g_clear_error(&error);
    }
    evidence_print_warnings(warnings);
    return status;
}
