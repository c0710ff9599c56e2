/* orgsim find: answers a ticket's words or error with the org's errors and the bundled scenarios that fit. */
#include "conformance/find/find.h"
#include "base/printable.h"
#include "base/text.h"
#include "cli/command.h"

#include <stdio.h>

enum { DEFAULT_LIMIT = 5, MAX_TICKET_BYTES = 128 << 10 };

static void print_line(const char *label, const char *text)
{
    if (text)
        printable_printf(stdout, "   %-8s%s\n", label, text);
}

static void print_error(const struct find_hit *error)
{
    g_autofree char *heading =
        error->code ? g_strjoin(": ", error->code, error->symptom, NULL) : g_strdup(error->symptom);
    printable_printf(stdout, "%s\n", heading);
    print_line("Means:", error->cause);
    print_line("Step:", error->fault);
}

static void print_scenario(unsigned rank, const struct find_hit *scenario)
{
    printable_printf(stdout, "%u. %s\n", rank, scenario->title);
    print_line("About:", scenario->cause ? NULL : scenario->about);
    print_line("Error:", scenario->symptom);
    print_line("Cause:", scenario->cause);
    print_line("Remedy:", scenario->remedy);
    printable_printf(stdout, "   %-8sorgsim init --from %s\n", "Copy:", scenario->file);
}

static void print_answer(const struct find_answer *answer, unsigned limit)
{
    if (answer->by_words)
        puts("These are the nearest in their words. Check that they fit the ticket.\n");
    for (unsigned i = 0; i < answer->errors->len; i++) {
        fputs(i > 0 ? "\n" : "", stdout);
        print_error(answer->errors->pdata[i]);
    }
    for (unsigned i = 0; i < MIN(answer->scenarios->len, limit); i++) {
        fputs(i + answer->errors->len > 0 ? "\n" : "", stdout);
        print_scenario(i + 1, answer->scenarios->pdata[i]);
    }
    if (answer->scenarios->len > limit)
        printf("\n--limit %u shows all that fit.\n", answer->scenarios->len);
}

static bool find(const char *text, int limit, GError **error)
{
    if (limit < 1)
        return fail(error, FAIL_INPUT, "--limit needs a number from 1");
    g_autofree char *path = text_built_path(FIND_INDEX_NAME);
    g_autoptr(sqlite3) index = find_index_open(path, error);
    if (!index)
        return false;
    g_autoptr(FindAnswer) answer = find_answer(index, text);
    bool is_empty = answer->errors->len + answer->scenarios->len == 0;
    if (is_empty && answer->unknown_code)
        return fail(error, FAIL_CHECK,
                    "No error of the org and no bundled scenario names %s. Try the ticket's other words "
                    "without it.",
                    answer->unknown_code);
    if (is_empty)
        return fail(error, FAIL_CHECK,
                    "No error of the org and no bundled scenario is like that. Try other words, or fewer.");
    print_answer(answer, (unsigned)limit);
    return true;
}

static char *read_ticket(char **operands, GError **error)
{
    if (!operands[1] && g_str_equal(operands[0], "-"))
        return text_read(stdin, "input", MAX_TICKET_BYTES, NULL, error);
    if (!operands[1] && g_file_test(operands[0], G_FILE_TEST_IS_REGULAR))
        return text_load(operands[0], MAX_TICKET_BYTES, NULL, error);
    return g_strjoinv(" ", operands);
}

int command_find(int argc, char **argv)
{
    static const struct command_usage usage = {"TEXT | FILE | -", "orgsim find \"we get every order twice\"",
                                               1, -1};
    int limit = DEFAULT_LIMIT;
    gboolean writes_index = FALSE;
    const GOptionEntry options[] = {
        {"limit", 0, 0, G_OPTION_ARG_INT, &limit, "How many scenarios to show (5)", "N"},
        {"write-index", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, &writes_index,
         "For the build: TEXT is a path"},
        {0}};
    g_autoptr(GError) error = NULL;
    if (!command_parse(&usage, options, &argc, &argv, &error))
        return command_fail(error);
    if (writes_index)
        return find_index_write(argv[1], &error) ? 0 : command_fail(error);
    g_autofree char *text = read_ticket(argv + 1, &error);
    return text && find(text, limit, &error) ? 0 : command_fail(error);
}
