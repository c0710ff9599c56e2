/* orgsim report: one report from those of several runs. Its exit status is that of one run of them all. */
#include "base/json_text.h"
#include "cli/command.h"
#include "reports/merge.h"
#include "reports/results.h"
#include "reports/terminal.h"

int command_report(int argc, char **argv)
{
    static const struct command_usage usage = {"DIR...", "orgsim report shard-1 shard-2 --report merged", 1,
                                               -1};
    g_autofree char *folder = NULL;
    const GOptionEntry entries[] = {
        {"report", 0, 0, G_OPTION_ARG_FILENAME, &folder, "Write the merged report there", "DIR"},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &folder, "The same as --report", "DIR"},
        {0},
    };
    g_autoptr(GError) error = NULL;
    g_autoptr(json_t) results =
        command_parse(&usage, entries, &argc, &argv, &error) ? merge_results(argv + 1, folder, &error) : NULL;
    if (!results || (folder && !results_write(results, folder, &error)))
        return command_fail(error);

    struct terminal terminal = terminal_open();
    const json_t *scenarios = json_object_get(results, "scenarios");
    terminal.digests = g_str_equal(json_text_or(results, "subject", ""), "consumer");
    for (size_t i = 0; i < json_array_size(scenarios); i++)
        terminal_scenario(&terminal, scenarios, i);
    terminal_summary(&terminal, results);
    return results_exit_status(results);
}
