#include "conformance/selection.h"

enum { MAX_SHARDS = 100000 };

static bool holds(const char *text, const char *folded_part)
{
    g_autofree char *folded = g_utf8_casefold(text, -1);
    return strstr(folded, folded_part) != NULL;
}

static bool fits(const struct scenario *scenario, const char *filter)
{
    g_autofree char *folded = g_utf8_casefold(filter, -1);
    g_autofree char *upper = g_utf8_strup(filter, -1);
    return holds(scenario->name, folded) || holds(scenario->id, folded) || holds(scenario->file, folded) ||
           scenario_lists(scenario, "tags", filter) || scenario_lists(scenario, "tags", folded) ||
           scenario_lists(scenario, "covers", upper);
}

static bool matches(const struct scenario *scenario, char **filters)
{
    for (char **filter = filters; filter && *filter; filter++)
        if (fits(scenario, *filter))
            return true;
    return !filters;
}

/* A mistyped filter beside a good one would leave its scenarios out in silence. */
static bool check_filters(const GPtrArray *scenarios, char **filters, GError **error)
{
    for (char **filter = filters; filter && *filter; filter++) {
        guint i = 0;
        while (i < scenarios->len && !fits(scenarios->pdata[i], *filter))
            i++;
        if (i == scenarios->len)
            return fail(error, FAIL_INPUT, "no scenario matches --filter \"%s\"", *filter);
    }
    return scenarios->len > 0 || fail(error, FAIL_INPUT, "there is no scenario to run");
}

static bool parse_shard(const char *shard, guint64 *index, guint64 *count, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(shard, "/", 2);
    bool has_count =
        g_strv_length(parts) == 2 && g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_SHARDS, count, NULL);
    return (has_count && g_ascii_string_to_unsigned(parts[0], 10, 1, *count, index, NULL)) ||
           fail(error, FAIL_INPUT, "--shard must be I/N with I from 1 to N, such as 2/4, not \"%s\"", shard);
}

GPtrArray *selection_pick(const GPtrArray *scenarios, char **filters, const char *shard, GError **error)
{
    g_autoptr(GPtrArray) picked = g_ptr_array_new();
    guint64 index = 1, count = 1, matched = 0;
    if ((shard && !parse_shard(shard, &index, &count, error)) || !check_filters(scenarios, filters, error))
        return NULL;
    for (guint i = 0; i < scenarios->len; i++)
        if (matches(scenarios->pdata[i], filters) && matched++ % count == index - 1)
            g_ptr_array_add(picked, scenarios->pdata[i]);
    return g_steal_pointer(&picked);
}
