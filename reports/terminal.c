#include "reports/terminal.h"

#include "base/instant.h"
#include "base/json_text.h"
#include "base/printable.h"
#include "reports/digest.h"
#include "reports/results.h"

#include <stdio.h>
#include <unistd.h>

enum colour { DIM = 2, RED = 31, GREEN = 32, YELLOW = 33 };

enum { REPEAT_FAILURES_ABOVE = 10 }; /* scenarios: with fewer, the failures are still on the screen */

struct terminal terminal_open(void)
{
    const char *no_colour = g_getenv("NO_COLOR");
    bool interactive = isatty(STDOUT_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    return (struct terminal){interactive, interactive && !(no_colour && *no_colour)};
}

static void print_text(const char *text, const char *after_newline)
{
    g_autoptr(GString) indented = g_string_new(NULL);
    for (; *text; text++) {
        g_string_append_c(indented, *text);
        if (*text == '\n' && text[1])
            g_string_append(indented, after_newline);
    }
    printable_printf(stdout, "%s", indented->str);
}

static void print_coloured(const struct terminal *terminal, enum colour colour, const char *text)
{
    if (terminal->coloured)
        printf("\033[%dm", colour);
    print_text(text, "");
    if (terminal->coloured)
        fputs("\033[0m", stdout);
}

void terminal_progress_end(struct terminal *terminal)
{
    if (terminal->progress_shown)
        fputs("\r\033[K", stdout);
    terminal->progress_shown = false;
}

void terminal_progress(struct terminal *terminal, size_t ended, size_t total)
{
    terminal_progress_end(terminal);
    if (terminal->interactive)
        printf("%zu of %zu done ", ended, total);
    terminal->progress_shown = terminal->interactive;
    fflush(stdout);
}

/* Such as "2 delivered, 1 dropped", or why it was skipped. */
static json_int_t number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static void append_count(GString *remark, const char *before, json_int_t count, const char *one,
                         const char *many)
{
    g_string_append_printf(remark, "%s%" JSON_INTEGER_FORMAT " %s", before, count, count == 1 ? one : many);
}

/* The longest of a consumer's recoveries, and for lasting trouble what that cost. */
static void append_recovery(GString *remark, const json_t *scenario)
{
    const json_t *longest = NULL, *recovery;
    size_t index;
    if (number(scenario, "crashPoints") > 0)
        append_count(remark, remark->len ? "; " : "", number(scenario, "crashPoints"), "crash point",
                     "crash points");
    json_array_foreach (json_object_get(scenario, "recoveries"), index, recovery)
        if (!longest || number(recovery, "ms") > number(longest, "ms"))
            longest = recovery;
    if (!longest)
        return;
    int64_t ms = number(longest, "ms"), unit_ms = ms < 1000 ? 1 : 1000;
    g_autofree char *time = instant_format_duration((MAX(ms, 1) + unit_ms / 2) / unit_ms * unit_ms);
    g_string_append_printf(remark, "%sback after %s", remark->len ? "; " : "", time);
    if (number(longest, "troubleMs") < MINUTES(10))
        return;
    append_count(remark, "; the outage cost ", number(longest, "tries"), "failed try", "failed tries");
    append_count(remark, ", ", number(longest, "logins"), "login", "logins");
    append_count(remark, " and ", number(longest, "deliveries"), "delivery", "deliveries");
}

static GString *remark_on(const json_t *scenario)
{
    GString *remark = g_string_new(json_text_or(scenario, "reason", ""));
    const char *fate;
    json_t *count;
    json_object_foreach (json_object_get(scenario, "fates"), fate, count)
        if (json_integer_value(count) > 0)
            g_string_append_printf(remark, "%s%" JSON_INTEGER_FORMAT " %s", remark->len ? ", " : "",
                                   json_integer_value(count), fate);
    json_int_t restarts = json_integer_value(json_object_get(scenario, "restarts"));
    if (restarts > 0)
        g_string_append_printf(remark, "%s%" JSON_INTEGER_FORMAT " %s", remark->len ? "; " : "", restarts,
                               restarts == 1 ? "restart after it had exited"
                                             : "restarts after it had exited");
    if (result_status_of(scenario) == RESULT_PASSED)
        append_recovery(remark, scenario);
    return remark->len ? g_string_append_c(g_string_prepend(remark, "  ("), ')') : remark;
}

static void print_failure(const struct terminal *terminal, const json_t *scenario)
{
    g_autoptr(GString) failure = g_string_new("      ");
    g_autoptr(json_t) shortened = digest_shorten_output(scenario);
    result_append_failure(failure, shortened);
    if (terminal->rerun_head)
        g_string_append_printf(failure, "To run it again: %s --filter %s%s\n", terminal->rerun_head,
                               json_text_or(scenario, "id", ""), terminal->rerun_tail);
    print_text(failure->str, "      ");
    putchar('\n');
}

static void print_warnings(const json_t *scenario)
{
    json_t *finding;
    size_t i;
    json_array_foreach (json_object_get(scenario, "findings"), i, finding) {
        g_autofree char *line = g_strdup_printf("      %s\n", json_text_or(finding, "text", ""));
        if (g_str_equal(json_text_or(finding, "verdict", ""), "warning"))
            print_text(line, "");
    }
}

void terminal_scenario(struct terminal *terminal, const json_t *scenarios, size_t index)
{
    const json_t *scenario = json_array_get(scenarios, index);
    if (terminal->digests && digest_folds(scenarios, index))
        return;
    static const struct {
        const char *word;
        enum colour colour;
    } marks[] = {{"PASS  ", GREEN}, {"FAIL  ", RED}, {"SKIP  ", DIM}, {"WARN  ", YELLOW}};
    size_t mark = result_warns(scenario) ? G_N_ELEMENTS(marks) - 1 : result_status_of(scenario);
    g_autoptr(GString) remark = remark_on(scenario);

    terminal_progress_end(terminal);
    print_coloured(terminal, marks[mark].colour, marks[mark].word);
    print_text(json_text_or(scenario, "name", ""), "      ");
    print_coloured(terminal, DIM, remark->str);
    putchar('\n');
    if (json_object_get(scenario, "failure") && result_status_of(scenario) != RESULT_SKIPPED)
        print_failure(terminal, scenario);
    else if (result_warns(scenario))
        print_warnings(scenario);
}

static void print_digest(const json_t *results)
{
    g_autoptr(GString) digest = g_string_new(NULL);
    digest_write(digest, results);
    print_text(digest->str, "");
}

static void list_failures(const struct terminal *terminal, const json_t *results)
{
    const json_t *scenarios = json_object_get(results, "scenarios");
    json_t *each;
    size_t i;
    json_array_foreach (json_array_size(scenarios) > REPEAT_FAILURES_ABOVE ? scenarios : NULL, i, each) {
        g_autofree char *line =
            g_strdup_printf("%s: %s\n", json_text_or(each, "file", ""), json_text_or(each, "name", ""));
        if (result_status_of(each) != RESULT_FAILED)
            continue;
        print_coloured(terminal, RED, "Failed: ");
        print_text(line, "");
    }
    json_array_foreach (json_object_get(results, "requirements"), i, each) {
        if (!g_str_equal(json_text_or(each, "verdict", ""), "fail"))
            continue;
        g_autofree char *lines =
            g_strdup_printf("%s: %s\n%s\n", json_text_or(each, "id", ""), json_text_or(each, "text", ""),
                            json_text_or(each, "fix", ""));
        print_coloured(terminal, RED, "Not met: ");
        print_text(lines, "         ");
    }
}

void terminal_summary(struct terminal *terminal, const json_t *results)
{
    g_autoptr(GString) counts = g_string_new(NULL);
    terminal_progress_end(terminal);
    putchar('\n');
    if (terminal->digests)
        print_digest(results);
    else
        list_failures(terminal, results);
    if (json_is_true(json_object_get(results, "interrupted")))
        puts("Interrupted.");
    for (enum result_status status = RESULT_PASSED; status <= RESULT_SKIPPED; status++)
        if (status != RESULT_SKIPPED || results_count(results, status) > 0)
            g_string_append_printf(counts, "%s%" JSON_INTEGER_FORMAT " %s", counts->len ? ", " : "",
                                   results_count(results, status), result_status_names[status]);
    print_coloured(terminal, results_exit_status(results) ? RED : GREEN, counts->str);
    putchar('\n');
}
