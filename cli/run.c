/* orgsim run: scenarios against the built-in sender, in virtual time. */
#include "cli/command.h"
#include "conformance/remedy/remedy.h"
#include "conformance/requirements.h"
#include "conformance/suite.h"

#include <glob.h>
#include <stdio.h>

static bool load(GPtrArray *scenarios, char **paths, GError **error)
{
    if (!*paths)
        return scenario_load_bundled(scenarios, "scenarios", error);
    return scenario_load_all(scenarios, (const char *const *)paths, error);
}

/* In a project's folder, a pass of the bundled scenarios could be taken for a pass of its own. */
static void tell_of_own_files(void)
{
    glob_t found;
    fflush(stdout);
    if (glob("{,scenarios/}*.{yaml,yml}", GLOB_BRACE, NULL, &found) == 0)
        fputs("These were the bundled scenarios. To run those in this folder, use `orgsim run .`\n", stderr);
    globfree(&found);
}

int command_run(int argc, char **argv)
{
    static const struct command_usage usage = {"[PATH...]",
                                               "orgsim run scenarios --filter replay --report report", 0, -1};
    struct suite_options options = {0};
    gboolean allow_exec = FALSE;
    g_autofree char *remedies = NULL;
    struct builtin_config config = {0};
    const GOptionEntry own[] = {
        {"allow-exec", 0, 0, G_OPTION_ARG_NONE, &allow_exec, "Let flows run commands and scripts"},
        {"remedies", 0, 0, G_OPTION_ARG_STRING, &remedies, REMEDIES_HELP, "WHEN"},
        {0}};
    g_autofree GOptionEntry *entries = suite_option_entries(&options, own);
    g_autoptr(GPtrArray) scenarios = scenario_list_new();
    g_autoptr(json_t) requirements = NULL;
    g_autoptr(GError) error = NULL;

    bool ready = command_parse(&usage, entries, &argc, &argv, &error) &&
                 remedy_mode_parse(remedies, &config.remedies, &error) && load(scenarios, argv + 1, &error) &&
                 (requirements = requirements_load(&error));
    config.allow_exec = allow_exec;
    int status =
        ready ? suite_run(&(struct suite){&options, {&builtin_subject, &config}, scenarios, requirements})
              : command_fail(error);
    if (ready && argc == 1 && status != FAIL_INPUT)
        tell_of_own_files();
    suite_options_clear(&options);
    return status;
}
