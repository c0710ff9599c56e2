/* Diffs of long text: their form, when they are used, and that they rebuild the new value. */
#include "base/rng.h"
#include "sim/bus/text_diff.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

#include "tests/unit/unit.h"

/* Numbered lines, of which the first `reworded` differ. */
static char *lines(int count, int reworded, const char *ending)
{
    GString *text = g_string_new(NULL);
    for (int i = 1; i <= count; i++)
        g_string_append_printf(text, "%s%s clause %d of the supply agreement", i > 1 ? ending : "",
                               i <= reworded ? "New" : "Old", i);
    return g_string_free(text, false);
}

static void test_hash_is_of_the_value_and_lines_have_no_carriage_return(void **state)
{
    g_autofree char *before = lines(40, 0, "\r\n");
    g_autofree char *after = lines(40, 1, "\r\n");
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, after, -1);
    g_autofree char *expected =
        g_strconcat("--- \n+++ ", hash, "\n@@ -1,1 +1,1 @@\n-Old clause 1 of the supply agreement",
                    "\n+New clause 1 of the supply agreement", NULL);
    g_autofree char *diff = text_diff(before, after);
    assert_string_equal(diff, expected);
}

static bool is_diffed(int old_count, int new_count, int reworded)
{
    g_autofree char *before = lines(old_count, 0, "\n");
    g_autofree char *after = lines(new_count, reworded, "\n");
    g_autofree char *diff = text_diff(before, after);
    return diff;
}

static void test_short_or_much_changed_text_is_sent_whole(void **state)
{
    assert_false(is_diffed(20, 20, 1));
    assert_true(is_diffed(40, 40, 10));
    assert_false(is_diffed(40, 40, 11));
    assert_true(is_diffed(40, 59, 0));
    assert_false(is_diffed(40, 61, 0));
}

static char *patch(const char *before, const char *diff)
{
    g_auto(GStrv) old = g_strsplit(before, "\n", -1);
    g_auto(GStrv) hunks = g_strsplit(diff, "\n", -1);
    g_autoptr(GPtrArray) result = g_ptr_array_new();
    gint64 next = 0;
    for (char **line = hunks + 2; *line; line++) {
        if (**line == '@')
            while (next < g_ascii_strtoll(*line + strlen("@@ -"), NULL, 10) - 1)
                g_ptr_array_add(result, old[next++]);
        else if (**line == '+')
            g_ptr_array_add(result, *line + 1);
        else
            assert_string_equal(*line + 1, old[next++]);
    }
    do
        g_ptr_array_add(result, old[next]);
    while (old[next++]);
    return g_strjoinv("\n", (char **)result->pdata);
}

static void test_random_edits_are_rebuilt(void **state)
{
    static const char *const pool[] = {"delivery within ten days\n", "payment within thirty\n", "\n",
                                       "no returns\n"};
    int diffed = 0;
    for (uint64_t seed = 1; seed <= 500; seed++) {
        struct rng rng = {seed};
        g_autoptr(GString) before = g_string_new(NULL);
        g_autoptr(GString) after = g_string_new(NULL);
        for (int i = 0; i < 120; i++) {
            const char *line = pool[rng_below(&rng, G_N_ELEMENTS(pool))];
            uint64_t fate = rng_below(&rng, 25);
            g_string_append(before, fate == 0 ? "" : line);
            g_string_append(after, fate == 1 ? "" : line);
        }
        g_autofree char *diff = text_diff(before->str, after->str);
        g_autofree char *rebuilt = diff ? patch(before->str, diff) : g_strdup(after->str);
        assert_string_equal(rebuilt, after->str);
        diffed += diff != NULL;
    }
    assert_in_range(diffed, 450, 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_hash_is_of_the_value_and_lines_have_no_carriage_return),
        cmocka_unit_test(test_short_or_much_changed_text_is_sent_whole),
        cmocka_unit_test(test_random_edits_are_rebuilt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
