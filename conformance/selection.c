#include "conformance/selection.h"

#include "base/text.h"
#include "reports/results.h"

enum { MAX_KNOWN_BYTES = 16 << 20, MAX_SHARDS = 100000 };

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

static bool mark_known(GHashTable *known, const GPtrArray *scenarios, const struct node *line, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    bool found = false;
    for (guint i = 0; i < scenarios->len; i++) {
        struct scenario *scenario = scenarios->pdata[i];
        if (g_strv_contains((const char *const[]){scenario->name, scenario->id, scenario->file, NULL},
                            line->text)) {
            g_hash_table_insert(known, scenario,
                                g_strdup_printf("%s:%u", line->place.file, line->place.line));
            found = true;
        }
        g_ptr_array_add(names, scenario->name);
        g_ptr_array_add(names, scenario->id);
    }
    g_ptr_array_add(names, NULL);
    return found || node_fail_unknown(line, error, "scenario", line->text, (const char *const *)names->pdata);
}

GHashTable *selection_load_known(const GPtrArray *scenarios, const char *path, GError **error)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autofree char *text = text_load(path, MAX_KNOWN_BYTES, NULL, error);
    if (!text)
        return NULL;
    g_auto(GStrv) lines = g_regex_split_simple("\\R", text, 0, 0);
    for (unsigned i = 0; lines[i]; i++) {
        struct node line = {NODE_SCALAR, .text = g_strstrip(lines[i]), .place = {path, i + 1, 1}};
        if (line.text[0] && line.text[0] != '#' && !mark_known(known, scenarios, &line, error))
            return NULL;
    }
    return g_steal_pointer(&known);
}

void selection_apply_known(json_t *result, const char *listed_at)
{
    enum result_status status = result_status_of(result);
    if (status == RESULT_PASSED) {
        json_object_set_new(result, "status", json_string(result_status_names[RESULT_FAILED]));
        json_object_set_new(result, "remedies", json_array());
        json_object_set_new(
            result, "failure",
            json_pack("{sosis[]}", "message",
                      json_sprintf("%s:1: this known failure passes now; remove it from the list", listed_at),
                      "exit", FAIL_CHECK, "entries"));
    } else if (status == RESULT_FAILED && json_integer_value(json_object_get(
                                              json_object_get(result, "failure"), "exit")) == FAIL_CHECK) {
        json_object_set_new(result, "status", json_string(result_status_names[RESULT_SKIPPED]));
        json_object_set_new(result, "known", json_true());
        json_object_set_new(result, "reason", json_string("a known failure"));
    }
}
