#include "reports/junit.h"

#include "base/json_text.h"
#include "reports/results.h"

/* XML 1.0 has no way to write most control characters, so they become U+FFFD. */
static void append_text(GString *out, const char *text)
{
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        bool is_control = c < ' ' && c != '\n' && c != '\t';
        if (c < 0x80 && strchr("<>&\"", (int)c))
            g_string_append_printf(out, "&#%u;", c);
        else if (is_control || c == 0xFFFE || c == 0xFFFF)
            g_string_append_unichar(out, 0xFFFD);
        else
            g_string_append_unichar(out, c);
    }
}

static void append_attribute(GString *out, const char *name, const char *value)
{
    g_string_append_printf(out, " %s=\"", name);
    append_text(out, value);
    g_string_append_c(out, '"');
}

static double seconds_of(const json_t *scenario)
{
    return json_number_value(json_object_get(scenario, "durationMs")) / 1000;
}

static void append_totals(GString *out, const char *name, const json_t *scenarios)
{
    size_t counts[RESULT_SKIPPED + 1] = {0}, i;
    double seconds = 0;
    json_t *scenario;
    json_array_foreach (scenarios, i, scenario) {
        counts[result_status_of(scenario)]++;
        seconds += seconds_of(scenario);
    }
    append_attribute(out, "name", name);
    g_string_append_printf(
        out, " tests=\"%zu\" failures=\"%zu\" errors=\"0\" skipped=\"%zu\" time=\"%.3f\">\n",
        json_array_size(scenarios), counts[RESULT_FAILED], counts[RESULT_SKIPPED], seconds);
}

static void append_failure(GString *out, const json_t *scenario)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool failed = result_status_of(scenario) == RESULT_FAILED;
    result_append_failure(text, scenario);
    g_string_append(out, failed ? "      <failure" : "      <system-out");
    if (failed)
        append_attribute(out, "message", json_text_or(json_object_get(scenario, "failure"), "message", ""));
    g_string_append_c(out, '>');
    append_text(out, text->str);
    g_string_append(out, failed ? "</failure>\n" : "</system-out>\n");
}

static void append_case(GString *out, const char *folder, const json_t *scenario)
{
    g_string_append(out, "    <testcase");
    append_attribute(out, "name", json_text_or(scenario, "name", ""));
    append_attribute(out, "classname", folder);
    append_attribute(out, "file", json_text_or(scenario, "file", ""));
    g_string_append_printf(out, " time=\"%.3f\">\n", seconds_of(scenario));
    if (result_status_of(scenario) == RESULT_SKIPPED) {
        g_string_append(out, "      <skipped");
        append_attribute(out, "message", json_text_or(scenario, "reason", ""));
        g_string_append(out, "/>\n");
    }
    if (json_object_get(scenario, "failure"))
        append_failure(out, scenario);
    g_string_append(out, "    </testcase>\n");
}

void junit_write(GString *out, const json_t *results)
{
    const json_t *scenarios = json_object_get(results, "scenarios");
    g_autoptr(json_t) by_folder = json_object();
    json_t *scenario, *members;
    const char *name;
    size_t i;
    json_array_foreach (scenarios, i, scenario) {
        g_autofree char *folder = g_path_get_dirname(json_text_or(scenario, "file", ""));
        if (!json_object_get(by_folder, folder))
            json_object_set_new(by_folder, folder, json_array());
        json_array_append(json_object_get(by_folder, folder), scenario);
    }

    g_string_append(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites");
    append_totals(out, "orgsim", scenarios);
    json_object_foreach (by_folder, name, members) {
        g_string_append(out, "  <testsuite");
        append_totals(out, name, members);
        json_array_foreach (members, i, scenario)
            append_case(out, name, scenario);
        g_string_append(out, "  </testsuite>\n");
    }
    g_string_append(out, "</testsuites>\n");
}
