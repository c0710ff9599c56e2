#include "sim/target/customer_master.h"
#include "tests/unit/unit.h"

static void apply(struct customer_master *master, const char *version, const char *operation,
                  const char *fields)
{
    g_autofree char *body = g_strdup_printf(
        "{\"items\":[{\"reference\":\"A\",\"sourceVersion\":\"%s\",\"operation\":\"%s\",\"fields\":%s}]}",
        version, operation, fields);
    customer_master_apply(master, body, strlen(body));
}

static void assert_holds(const struct customer_master *master, const char *fields)
{
    g_autofree char *held = jw_dump(customer_master_find(master, "A")->fields);
    assert_string_equal(held, fields);
}

static void test_a_null_clears_and_an_absent_field_stays(void **state)
{
    apply(*state, "1:1", "CREATE", "{\"Name\":\"Elbtal\",\"Phone\":\"1\"}");
    apply(*state, "2:1", "UPDATE", "{\"Phone\":null}");
    assert_holds(*state, "{\"Name\":\"Elbtal\",\"Phone\":null}");
}

static void test_versions_compare_as_two_numbers(void **state)
{
    apply(*state, "9:9", "UPDATE", "{\"Phone\":\"first\"}");
    apply(*state, "9:10", "UPDATE", "{\"Phone\":\"later in the transaction\"}");
    assert_holds(*state, "{\"Phone\":\"later in the transaction\"}");
    apply(*state, "10:1", "UPDATE", "{\"Phone\":\"newest\"}");
    apply(*state, "10:1", "UPDATE", "{\"Phone\":\"repeated\"}");
    apply(*state, "9:11", "UPDATE", "{\"Phone\":\"stale\"}");
    apply(*state, "eleven", "UPDATE", "{\"Phone\":\"no version\"}");
    assert_holds(*state, "{\"Phone\":\"newest\"}");
}

static void test_a_stale_item_does_not_undo_a_delete(void **state)
{
    apply(*state, "2:1", "DELETE", "{}");
    apply(*state, "1:1", "CREATE", "{\"Name\":\"Elbtal\"}");
    assert_true(customer_master_find(*state, "A")->deleted);
    apply(*state, "3:1", "UNDELETE", "{\"Name\":\"Elbtal\"}");
    assert_false(customer_master_find(*state, "A")->deleted);
}

static int set_up(void **state)
{
    *state = customer_master_new();
    return 0;
}

static int tear_down(void **state)
{
    customer_master_free(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_a_null_clears_and_an_absent_field_stays, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_versions_compare_as_two_numbers, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_stale_item_does_not_undo_a_delete, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
