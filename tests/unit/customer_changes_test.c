#include "sender/flow/customer_changes.h"
#include "tests/unit/unit.h"

/* The items, or the refusal, for an update whose header ends with `lists` and whose payload with `values`. */
static void assert_gives(const char *lists, const char *values, const char *expected)
{
    g_autofree char *text = g_strdup_printf(
        "{\"data\":{\"payload\":{\"ChangeEventHeader\":{\"recordIds\":[\"001000000000001AAA\"],"
        "\"changeType\":\"UPDATE\",\"transactionKey\":\"t-1\",\"commitNumber\":9007199254740993,"
        "\"sequenceNumber\":2,%s},%s}}}",
        lists, values);
    g_autoptr(json_t) body = json_loads(text, 0, NULL);
    g_autoptr(GString) items = g_string_new(NULL);
    g_autofree char *refusal = customer_changes(NULL, body, items);
    assert_string_equal(refusal ? refusal : items->str, expected);
}

static void test_a_clear_is_written_exactly(void **state)
{
    assert_gives("\"changedFields\":[\"Phone\"],\"nulledFields\":[\"Phone\"],\"diffFields\":[]",
                 "\"Phone\":null,\"Name\":\"unchanged\",\"Website\":null",
                 "{\"items\":[{\"reference\":\"001000000000001AAA\",\"sourceVersion\":\"9007199254740993:2\","
                 "\"operation\":\"UPDATE\",\"fields\":{\"Phone\":null},\"transactionKey\":\"t-1\","
                 "\"commitNumber\":\"9007199254740993\",\"sequenceNumber\":2}]}");
}

static void test_what_cannot_be_trusted_is_refused(void **state)
{
    assert_gives("\"changedFields\":[],\"nulledFields\":[\"4-0x08\"],\"diffFields\":[]", "\"Phone\":null",
                 "nulledFields is not a list of field names");
    assert_gives("\"changedFields\":[],\"nulledFields\":[]", "\"Phone\":null",
                 "diffFields is not a list of field names");
    assert_gives("\"changedFields\":[\"Name\"],\"nulledFields\":[],\"diffFields\":[]", "\"Phone\":null",
                 "Name is in changedFields, but not in the payload");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_clear_is_written_exactly),
        cmocka_unit_test(test_what_cannot_be_trusted_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
