/* orgsim find: lists the bundled scenarios that produce an error like the given one. */
#include "cli/command.h"
#include "conformance/symptoms.h"

#include <stdio.h>

enum { DEFAULT_LIMIT = 5 };

static void print_scenario(unsigned rank, const struct scenario *scenario)
{
    static const char *const keys[][2] = {{"symptom", "Error:"}, {"cause", "Cause:"}, {"remedy", "Remedy:"}};
    printf("%s%u. %s\n", rank > 1 ? "\n" : "", rank, scenario->name);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        g_autofree char *text = g_strdup(node_text(scenario->root, keys[i][0], NULL));
        if (text)
            printf("   %-8s%s\n", keys[i][1], g_strchomp(text));
    }
    printf("   %-8sorgsim init --from %s\n", "Copy:", scenario->file);
}

static bool find(const char *text, int limit, GError **error)
{
    g_autoptr(GPtrArray) scenarios = scenario_list_new();
    if (limit < 1)
        return fail(error, FAIL_INPUT, "--limit needs a number from 1");
    if (!scenario_load_bundled(scenarios, "scenarios", error))
        return false;
    g_autoptr(GPtrArray) ranked = symptoms_rank(scenarios, text);
    if (ranked->len == 0)
        return fail(error, FAIL_CHECK,
                    "No bundled scenario produces an error like that. Try its code alone, or fewer words.");
    for (unsigned i = 0; i < MIN(ranked->len, (unsigned)limit); i++)
        print_scenario(i + 1, ranked->pdata[i]);
    if (ranked->len > (unsigned)limit)
        printf("\n--limit %u shows all that fit.\n", ranked->len);
    return true;
}

int command_find(int argc, char **argv)
{
    static const struct command_usage usage = {"ERROR-TEXT",
                                               "orgsim find \"The Replay ID validation failed\"", 1, -1};
    int limit = DEFAULT_LIMIT;
    const GOptionEntry options[] = {
        {"limit", 0, 0, G_OPTION_ARG_INT, &limit, "How many scenarios to show (5)", "N"}, {0}};
    g_autoptr(GError) error = NULL;
    if (!command_parse(&usage, options, &argc, &argv, &error))
        return command_fail(error);
    g_autofree char *text = g_strjoinv(" ", argv + 1);
    return find(text, limit, &error) ? 0 : command_fail(error);
}
