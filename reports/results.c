#include "reports/results.h"

#include "base/instant.h"
#include "base/json_text.h"
#include "base/text.h"
#include "reports/command_line.h"
#include "reports/html.h"
#include "reports/junit.h"
#include "reports/markdown.h"

const char *const result_status_names[] = {"passed", "failed", "skipped", NULL};

enum result_status result_status_of(const json_t *scenario)
{
    const char *status = json_text_or(scenario, "status", "");
    return g_str_equal(status, "passed")    ? RESULT_PASSED
           : g_str_equal(status, "skipped") ? RESULT_SKIPPED
                                            : RESULT_FAILED;
}

char *result_safe_id(const char *text)
{
    enum { MAX_ID_BYTES = 180 };
    return g_strcanon(g_strndup(text, MAX_ID_BYTES), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_.", '-');
}

bool result_warns(const json_t *scenario)
{
    return result_status_of(scenario) == RESULT_PASSED && json_is_true(json_object_get(scenario, "warning"));
}

/* From the weakest to the one that prevails. */
enum verdict { VERDICT_SKIPPED, VERDICT_PASS, VERDICT_WARNING, VERDICT_FAIL };

static enum verdict verdict_of(const json_t *scenario)
{
    if (result_warns(scenario))
        return VERDICT_WARNING;
    if (result_status_of(scenario) == RESULT_PASSED)
        return VERDICT_PASS;
    bool known = json_is_true(json_object_get(scenario, "known"));
    return known || result_status_of(scenario) == RESULT_FAILED ? VERDICT_FAIL : VERDICT_SKIPPED;
}

static bool covers(const json_t *scenario, const json_t *id)
{
    const json_t *ids = json_object_get(scenario, "covers");
    for (size_t i = 0; i < json_array_size(ids); i++)
        if (json_equal(json_array_get(ids, i), id))
            return true;
    return false;
}

static bool is_incomplete(const json_t *results)
{
    return json_is_true(json_object_get(results, "interrupted")) || json_object_get(results, "missingShards");
}

/* In an incomplete run, a scenario that has no result might have broken what the others passed. */
static void judge_requirement(json_t *requirement, const json_t *results)
{
    static const char *const words[] = {"skipped", "pass", "warning", "fail"};
    const json_t *scenarios = json_object_get(results, "scenarios");
    enum verdict verdict = VERDICT_SKIPPED;
    json_t *ids = json_array(), *scenario;
    size_t i;
    json_array_foreach (scenarios, i, scenario)
        if (covers(scenario, json_object_get(requirement, "id"))) {
            json_array_append(ids, json_object_get(scenario, "id"));
            verdict = MAX(verdict, verdict_of(scenario));
        }
    bool is_unproved = verdict == VERDICT_PASS && is_incomplete(results);
    json_object_set_new(requirement, "verdict", json_string(is_unproved ? "incomplete" : words[verdict]));
    json_object_set_new(requirement, "scenarios", ids);
}

void results_tally(json_t *results)
{
    const json_t *scenarios = json_object_get(results, "scenarios");
    int counts[RESULT_SKIPPED + 1] = {0};
    json_t *each;
    size_t i;
    json_array_foreach (scenarios, i, each)
        counts[result_status_of(each)]++;
    json_object_set_new(results, "summary",
                        json_pack("{sisisi}", "passed", counts[RESULT_PASSED], "failed",
                                  counts[RESULT_FAILED], "skipped", counts[RESULT_SKIPPED]));
    json_array_foreach (json_object_get(results, "requirements"), i, each)
        judge_requirement(each, results);
}

json_int_t results_count(const json_t *results, enum result_status status)
{
    return json_integer_value(
        json_object_get(json_object_get(results, "summary"), result_status_names[status]));
}

int results_exit_status(const json_t *results)
{
    json_int_t status = is_incomplete(results) ? FAIL_HARNESS : 0;
    json_t *scenario;
    size_t i;
    json_array_foreach (json_object_get(results, "scenarios"), i, scenario) {
        json_int_t exit = json_integer_value(json_object_get(json_object_get(scenario, "failure"), "exit"));
        if (result_status_of(scenario) == RESULT_FAILED)
            status = MAX(status, CLAMP(exit, FAIL_CHECK, FAIL_HARNESS));
    }
    return (int)status;
}

void result_append_remedies(GString *out, const json_t *holder)
{
    const json_t *remedy;
    size_t i;
    json_array_foreach (json_object_get(holder, "remedies"), i, remedy)
        g_string_append_printf(out, "%s: %s\n", i == 0 ? "Remedy" : "Or", json_text_or(remedy, "text", ""));
    if (json_object_get(holder, "advice"))
        g_string_append_printf(out, "%s\n", json_text_or(holder, "advice", ""));
}

void result_append_failure(GString *out, const json_t *scenario)
{
    const json_t *failure = json_object_get(scenario, "failure"),
                 *entries = json_object_get(failure, "entries");
    const char *detail = json_text_or(failure, "detail", NULL),
               *output = json_text_or(scenario, "output", "");
    json_t *entry;
    size_t i;

    g_string_append_printf(out, "%s\n%s%s", json_text_or(failure, "message", ""), detail ? detail : "",
                           detail ? "\n" : "");
    result_append_remedies(out, scenario);
    if (json_array_size(entries) > 0)
        g_string_append(out, "From the journal:\n");
    json_array_foreach (entries, i, entry)
        g_string_append_printf(out, "  #%" JSON_INTEGER_FORMAT " %s\n",
                               json_integer_value(json_object_get(entry, "seq")),
                               json_text_or(entry, "text", ""));
    if (*output)
        g_string_append_printf(out, "The consumer's output:\n%s%s", output,
                               g_str_has_suffix(output, "\n") ? "" : "\n");
}

static void write_json(GString *out, const json_t *results)
{
    g_autofree char *compact = jw_dump(results);
    jw_pretty(out, compact, strlen(compact), ": ");
    g_string_append_c(out, '\n');
}

/* A merge keeps the date of its first run. */
static void stamp(json_t *results)
{
    char started[INSTANT_SIZE];
    instant_format(g_get_real_time() / 1000 - json_integer_value(json_object_get(results, "durationMs")),
                   started);
    bool has_consumer = g_str_equal(json_text_or(results, "subject", ""), "consumer");
    json_object_set_new(results, "command", command_line_describe(has_consumer));
    if (!json_object_get(results, "startedAt"))
        json_object_set_new(results, "startedAt", json_string(started));
}

bool results_write(json_t *results, const char *folder, GError **error)
{
    static const struct {
        const char *name;
        void (*write)(GString *out, const json_t *results);
    } files[] = {{"results.json", write_json}, {"junit.xml", junit_write}, {"summary.md", markdown_write}};

    stamp(results);
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autofree char *path = g_build_filename(folder, files[i].name, NULL);
        files[i].write(text, results);
        if (!text_save(path, text->str, text->len, error))
            return false;
    }
    return html_report_write(folder, error);
}
