/* orgsim explore: a scenario with seeded random trouble, judged by a standard. */
#include "conformance/explore/explore.h"
#include "cli/command.h"
#include "conformance/remedy/remedy.h"

enum { DEFAULT_RUNS = 200 };

#define MAX_SEED (G_MAXINT64 / 2)

static bool check_numbers(const struct explore_options *options, GError **error)
{
    if (options->runs < 1 || options->runs > MAX_SEED)
        return fail(error, FAIL_INPUT, "--runs must be 1 or more");
    if (options->first_seed < 0 || options->first_seed > MAX_SEED)
        return fail(error, FAIL_INPUT, "--seed must be from 0 to %" G_GINT64_FORMAT, MAX_SEED);
    return options->jobs >= 0 || fail(error, FAIL_INPUT, "--jobs must be 1 or more");
}

int command_explore(int argc, char **argv)
{
    static const struct command_usage usage = {
        "FILE", "orgsim explore happy-path.yaml --runs 1000 --out found", 1, 1};
    g_autoptr(GPtrArray) scenarios = scenario_list_new();
    g_autoptr(GError) error = NULL;
    g_autofree char *out_dir = NULL, *standard = NULL, *remedies = NULL;
    gboolean allow_exec = FALSE;
    struct explore_options options = {scenarios, .runs = DEFAULT_RUNS};
    const GOptionEntry entries[] = {
        {"runs", 0, 0, G_OPTION_ARG_INT64, &options.runs, "How many variants to run (default: 200)", "N"},
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &out_dir, "Write each kind of failure there (default: found)",
         "DIR"},
        {"standard", 0, 0, G_OPTION_ARG_STRING, &standard,
         "at-least-once (the default), at-most-once or skyvva", "S"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &options.first_seed,
         "The first variant; the others follow on (default: 0)", "N"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &options.jobs,
         "Run this many at once (default: one per processor)", "N"},
        {"allow-exec", 0, 0, G_OPTION_ARG_NONE, &allow_exec, "Let flows run commands with `exec`"},
        {"remedies", 0, 0, G_OPTION_ARG_STRING, &remedies, REMEDIES_HELP, "WHEN"},
        {0},
    };
    int status = 0;
    if (!command_parse(&usage, entries, &argc, &argv, &error) || !check_numbers(&options, &error) ||
        !remedy_mode_parse(remedies, &options.remedies, &error) ||
        !standard_parse(standard, &options.standard, &error) || !scenario_load(scenarios, argv[1], &error))
        return command_fail(error);
    options.sender.allow_exec = allow_exec;
    options.out_dir = out_dir ? out_dir : "found";
    return explore(&options, &status, &error) ? status : command_fail(error);
}
