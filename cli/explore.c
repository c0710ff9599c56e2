/* orgsim explore: a scenario with seeded random trouble, judged by a standard. */
#include "conformance/explore/explore.h"
#include "cli/command.h"
#include "cli/consumer_setup.h"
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

static bool check_command(bool has_command, bool has_separator, const char *consumer_file, GError **error)
{
    if (has_command && !has_separator)
        return fail(error, FAIL_INPUT, "explore takes one FILE; a consumer's command goes after `--`");
    return !has_command || !consumer_file ||
           fail(error, FAIL_INPUT, "give either a command after `--` or --consumer FILE");
}

static bool explore_consumer(struct explore_options options, const char *file, char **command, int *status,
                             GError **error)
{
    g_autoptr(Consumer) consumer = consumer_new(file, command, false, error);
    if (!consumer)
        return false;
    g_autoptr(GString) words = g_string_new(NULL);
    append_option(words, "--consumer", file);
    append_command(words, command);
    struct listen listen = {0};
    struct outside outside = {.consumer = consumer, .words = words->str};
    consumer->standard = options.standard;
    consumer->virtual_only = "exploring a consumer";
    options.outside = &outside;
    options.jobs = consumer_setup_jobs(consumer, options.jobs);
    bool explored = consumer_choose_clock(consumer, NULL, error) &&
                    consumer_setup_worlds(consumer, &listen, &outside.world, error) &&
                    explore(&options, status, error);
    listen_clear(&listen);
    return explored;
}

int command_explore(int argc, char **argv)
{
    static const struct command_usage usage = {
        "FILE [-- COMMAND...]", "orgsim explore happy-path.yaml --runs 1000 --out found", 1, -1};
    g_autoptr(GPtrArray) scenarios = scenario_list_new();
    g_autoptr(GError) error = NULL;
    g_autofree char *out_dir = NULL, *standard = NULL, *remedies = NULL, *consumer_file = NULL;
    bool has_separator = g_strv_contains((const char *const *)argv, "--");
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
        {"allow-exec", 0, 0, G_OPTION_ARG_NONE, &allow_exec, "Let flows run commands and scripts"},
        {"remedies", 0, 0, G_OPTION_ARG_STRING, &remedies, REMEDIES_HELP, "WHEN"},
        {"consumer", 0, 0, G_OPTION_ARG_FILENAME, &consumer_file,
         "A file that describes a consumer to explore, in place of COMMAND", "FILE"},
        {0},
    };
    int status = 0;
    if (!command_parse(&usage, entries, &argc, &argv, &error) || !check_numbers(&options, &error) ||
        !check_command(argc > 2, has_separator, consumer_file, &error) ||
        !remedy_mode_parse(remedies, &options.remedies, &error) ||
        !standard_parse(standard, &options.standard, &error) || !scenario_load(scenarios, argv[1], &error))
        return command_fail(error);
    options.sender.allow_exec = allow_exec;
    options.out_dir = out_dir ? out_dir : "found";
    bool explored = argc > 2 || consumer_file
                        ? explore_consumer(options, consumer_file, argv + 2, &status, &error)
                        : explore(&options, &status, &error);
    return explored ? status : command_fail(error);
}
