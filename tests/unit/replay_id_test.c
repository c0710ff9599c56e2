#include "wire/replay_id.h"

#include "tests/unit/unit.h"

static int64_t decoded(const char *bytes, size_t size)
{
    int64_t position;
    return replay_id_decode((const uint8_t *)bytes, size, &position) ? position : -1;
}

static void test_short_long_and_partitioned_forms_give_one_position(void **state)
{
    assert_int_equal(decoded("\0\0\0\0\0\x07\x6f\x5b", 8), 487259);
    assert_int_equal(decoded("\0\0\0\0\0\x07\x6f\x5b\0\0", 10), 487259);
    assert_int_equal(decoded("\0\0\0\0\0\x07\x6f\x5b\0\x03pod", 13), 487259);
}

static void test_other_bytes_are_refused(void **state)
{
    assert_int_equal(decoded("487259", 6), -1);
    assert_int_equal(decoded("1234567890", 10), -1);
    assert_int_equal(decoded("\0\0\0\0\0\x07\x6f\x5b\0", 9), -1);
    assert_int_equal(decoded("\xff\xff\xff\xff\xff\xff\xff\xff", 8), -1);
}

static void test_text_forms_agree(void **state)
{
    g_autoptr(GBytes) decimal = replay_id_parse("487259");
    g_autoptr(GString) text = g_string_new(NULL);
    replay_id_format(text, g_bytes_get_data(decimal, NULL), g_bytes_get_size(decimal));
    assert_string_equal(text->str, "base64:AAAAAAAHb1sAAA==");
    g_autoptr(GBytes) again = replay_id_parse(text->str);
    assert_true(g_bytes_equal(decimal, again));

    assert_null(replay_id_parse("-2"));
    assert_null(replay_id_parse("base64:"));
    assert_null(replay_id_parse("base64:not base64"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_short_long_and_partitioned_forms_give_one_position),
        cmocka_unit_test(test_other_bytes_are_refused),
        cmocka_unit_test(test_text_forms_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
