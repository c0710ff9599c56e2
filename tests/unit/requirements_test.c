#include "unit.h"

#include "base/json_text.h"
#include "conformance/requirements.h"
#include "conformance/scenario.h"
#include "reports/results.h"

static void test_every_requirement_has_a_scenario(void **state)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) scenarios = scenario_list_new();
    g_autoptr(GString) uncovered = g_string_new(NULL);
    g_autoptr(json_t) catalogue = requirements_load(&error);
    if (!catalogue || !scenario_load_bundled(scenarios, "scenarios", &error))
        fail_msg("%s", error->message);
    assert_true(json_array_size(catalogue) > 0);

    for (size_t r = 0; r < json_array_size(catalogue); r++) {
        const char *id = json_text_or(json_array_get(catalogue, r), "id", "");
        bool covered = false;
        for (unsigned s = 0; s < scenarios->len; s++)
            covered |= scenario_lists(scenarios->pdata[s], "covers", id);
        if (!covered)
            g_string_append_printf(uncovered, " %s", id);
    }
    assert_string_equal(uncovered->str, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_every_requirement_has_a_scenario)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
