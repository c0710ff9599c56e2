#include "reports/markdown.h"

#include "base/json_text.h"
#include "reports/results.h"

/* No row begins past ROWS_END_BYTES, so that the whole fits a comment's 65,536 characters. */
enum { SHOWN_ROWS = 50, SHOWN_CHARACTERS = 300, ROWS_END_BYTES = 60000 };

static void append_cell(GString *out, const char *text)
{
    g_string_append_c(out, ' ');
    for (int shown = 0; *text && shown < SHOWN_CHARACTERS; shown++, text = g_utf8_next_char(text)) {
        gunichar c = g_utf8_get_char(text);
        if (c < 0x80 && strchr("\\`*_[]<>|&~$@#!", (int)c))
            g_string_append_c(out, '\\');
        g_string_append_unichar(out, g_unichar_iscntrl(c) ? ' ' : c);
    }
    g_string_append(out, *text ? "... |" : " |");
}

/* A table that appears with its first row. */
struct markdown_table {
    GString *out;
    const char *head;
    size_t rows, shown;
};

static void add_row(struct markdown_table *table, const char *const cells[3])
{
    if (table->rows++ == 0)
        g_string_append_printf(table->out, "\n%s\n|---|---|---|\n", table->head);
    if (table->shown == SHOWN_ROWS || table->out->len > ROWS_END_BYTES)
        return;
    table->shown++;
    g_string_append_c(table->out, '|');
    for (int i = 0; i < 3; i++)
        append_cell(table->out, cells[i]);
    g_string_append_c(table->out, '\n');
}

static void end_table(const struct markdown_table *table)
{
    if (table->rows > table->shown)
        g_string_append_printf(table->out, "\n%zu more are in `index.html`.\n", table->rows - table->shown);
}

static void append_scenarios(GString *out, const json_t *results)
{
    struct markdown_table table = {out, "| Scenario | Verdict | Why |"};
    json_t *scenario;
    size_t i;
    for (int failed = 1; failed >= 0; failed--)
        json_array_foreach (json_object_get(results, "scenarios"), i, scenario) {
            const char *why = json_text_or(json_object_get(scenario, "failure"), "message", NULL);
            const char *verdict = failed                   ? "failed"
                                  : result_warns(scenario) ? "warning"
                                                           : json_text_or(scenario, "reason", "");
            if (why && (result_status_of(scenario) == RESULT_FAILED) == failed)
                add_row(&table, (const char *[]){json_text_or(scenario, "name", ""), verdict, why});
        }
    end_table(&table);
}

static void append_requirements(GString *out, const json_t *results)
{
    struct markdown_table table = {out, "| Requirement not met | It says | Verdict |"};
    json_t *requirement;
    size_t i;
    json_array_foreach (json_object_get(results, "requirements"), i, requirement)
        if (g_strv_contains((const char *const[]){"fail", "warning", NULL},
                            json_text_or(requirement, "verdict", "")))
            add_row(&table, (const char *[]){json_text_or(requirement, "id", ""),
                                             json_text_or(requirement, "text", ""),
                                             json_text_or(requirement, "verdict", "")});
    end_table(&table);
}

void markdown_write(GString *out, const json_t *results)
{
    g_string_append_printf(out,
                           "## orgsim: %" JSON_INTEGER_FORMAT " passed, %" JSON_INTEGER_FORMAT
                           " failed, %" JSON_INTEGER_FORMAT " skipped\n",
                           results_count(results, RESULT_PASSED), results_count(results, RESULT_FAILED),
                           results_count(results, RESULT_SKIPPED));
    if (json_is_true(json_object_get(results, "interrupted")))
        g_string_append(out, "\nThe run was interrupted.\n");
    if (json_object_get(results, "missingShards"))
        g_string_append(out, "\nThis report is incomplete, since not every shard is in it.\n");
    append_scenarios(out, results);
    append_requirements(out, results);
}
