/* How the sender reads JSON in place, and the messages that it makes of it. */
#include "base/json_text.h"
#include "sender/source/event.h"
#include "sender/source/page.h"
#include "sender/xml.h"
#include "tests/unit/unit.h"

static struct span parse(const char *text)
{
    return span_parse(text, strlen(text));
}

static void test_json_read_agrees_with_jansson(void **state)
{
    static const char *const texts[] = {
        " { \"a\" : [ 1 , -2 , 3.5 , true , null , { } ] , \"b\" : { \"c\" : \"ä\\n\" } } ",
        "[{\"a\":1,\"a\":2}]",
        "{\"\\u0000\":1}",
        "[\"\\ud800\"]",
        "{\"a\":1e999}",
        "[[1]] [2]",
        "[1,]",
        "[\"\xff\"]",
        "7",
        ""};
    static const size_t flag_sets[] = {0, JSON_DECODE_INT_AS_REAL,
                                       JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(flag_sets); k++) {
            json_error_t our_why, their_why;
            json_auto_t *ours =
                json_read(texts[i], strlen(texts[i]), JSON_MAX_VALUES, flag_sets[k], &our_why);
            json_auto_t *theirs = json_loadb(texts[i], strlen(texts[i]), flag_sets[k], &their_why);
            assert_true(ours == theirs || json_equal(ours, theirs));
            if (!ours || flag_sets[k] & JSON_DISABLE_EOF_CHECK)
                assert_int_equal(our_why.position, their_why.position);
        }
    }
}

static void test_only_json_is_a_span(void **state)
{
    static const char *const good[] = {" {} ", "[[],{}]", "-0.5e+3", "\"\\u00e4\\n\"",
                                       "{\"a\" : [ null , true ]}"};
    static const char *const bad[] = {"",       "{",        "[1,]",  "{\"a\"}", "{\"a\":1,}", "01",
                                      "1.",     "1e",       "-",     "nul",     "\"\\x\"",    "\"\\u12\"",
                                      "\"\n\"", "\"\xff\"", "[1] 2", "<html>"};
    for (size_t i = 0; i < G_N_ELEMENTS(good); i++)
        assert_true(parse(good[i]).size > 0);
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        assert_int_equal(parse(bad[i]).size, 0);

    for (size_t depth = SPAN_MAX_DEPTH; depth <= SPAN_MAX_DEPTH + 1; depth++) {
        g_autofree char *nested = g_strnfill(2 * depth, ']');
        memset(nested, '[', depth);
        assert_int_equal(parse(nested).size > 0, depth == SPAN_MAX_DEPTH);
    }
}

static void test_members_are_found_past_brackets_in_strings(void **state)
{
    struct span object = parse(
        "{\"a\":{\"b\":\"}\\\"]\\\\\"}, \"\\u006e\" : 9007199254740993,\"t\":\"\\ud83d\\ude00\\ud83d\\/\"}");
    int64_t number;
    assert_true(span_integer(span_get(object, "n"), &number));
    assert_int_equal(number, 9007199254740993);
    g_autofree char *text = span_text(span_get(object, "t"));
    assert_string_equal(text, "😀\xEF\xBF\xBD/");
    assert_int_equal(span_get(object, "b").size, 0);
}

static void assert_xml(const char *json, bool pretty, const char *expected)
{
    g_autoptr(GString) out = g_string_new(NULL);
    xml_write(out, "E", parse(json), pretty);
    assert_string_equal(out->str, expected);
}

static void test_xml_keeps_text_as_text(void **state)
{
    assert_xml("{\"a\":\"<b>&]]>\\r\\n\\u0001\\uffff\",\"n\":19.990}", false,
               "<E><a>&lt;b&gt;&amp;]]&gt;&#13;\n\xEF\xBF\xBD\xEF\xBF\xBD</a><n>19.990</n></E>");
    assert_xml("{\"1 <a>\":\"\",\"\":[1,[2]],\"none\":[]}", false,
               "<E><_1__a_></_1__a_><_>1</_><_>2</_></E>");
    assert_xml("{\"a\":{\"b\":\" x \"},\"c\":{}}", true,
               "<E>\n  <a>\n    <b> x </b>\n  </a>\n  <c></c>\n</E>");
}

#define ACCOUNT "{\"attributes\":{\"type\":\"Account\"},"

static void test_a_page_is_cut_into_groups_without_attributes(void **state)
{
    static const char body[] =
        "{\"totalSize\" : 7, \"done\" : true, \"records\" : [ " ACCOUNT
        "\"Name\" : \"attributes\", \"Parent\":" ACCOUNT "\"N\":1.50}}, " ACCOUNT "\"Name\":null} ]}";
    struct page page;
    g_autoptr(GString) out = g_string_new(NULL);
    assert_true(page_read(&page, body, strlen(body)));
    assert_int_equal(page_write(&page, out, 1, false, NULL), 1);
    assert_string_equal(out->str, "{\"QueryResult\":{\"totalSize\":7,\"done\":false,\"Account\":[{\"Name\":"
                                  "\"attributes\",\"Parent\":{\"N\":1.50}}]}}");
    assert_int_equal(page_write(&page, out, 5, true, NULL), 1);
    assert_string_equal(out->str,
                        "{\"totalSize\":7,\"done\":true,\"records\":{\"Account\":[{\"Name\":null}]}}");
    assert_false(page.has_records);
    page_clear(&page);
}

static void test_what_is_no_page_is_not_an_empty_one(void **state)
{
    static const char *const bodies[] = {"",
                                         "<html>",
                                         "{}",
                                         "[]",
                                         "{\"totalSize\":1,\"done\":false,\"records\":[]}",
                                         "{\"totalSize\":1,\"done\":true,\"records\":[{}]}"};
    for (size_t i = 0; i < G_N_ELEMENTS(bodies); i++) {
        struct page page;
        assert_false(page_read(&page, bodies[i], strlen(bodies[i])));
        page_clear(&page);
    }
}

static int64_t stamp_of(const char *data)
{
    g_autoptr(GString) json = g_string_new(NULL);
    g_string_printf(json, "{\"data\":%s}", data);
    return event_stamp_ms(&(struct received_event){.json = json});
}

static void test_an_event_is_never_stamped_too_early(void **state)
{
    assert_int_equal(stamp_of("{\"event\":{\"createdDate\":\"1970-01-01T00:00:01.234Z\"}}"), 1234);
    assert_int_equal(stamp_of("{\"payload\":{\"CreatedDate\":\"1970-01-01T00:00:01.234Z\"}}"), 1234);
    assert_int_equal(stamp_of("{\"payload\":{\"ChangeEventHeader\":{\"commitTimestamp\":1767607200000,"
                              "\"commitNumber\":1767607200250000001}}}"),
                     1767607200250);
    assert_int_equal(stamp_of("{\"payload\":{\"ChangeEventHeader\":{\"commitTimestamp\":1767607200000,"
                              "\"commitNumber\":1082990428293}}}"),
                     1767607200999);
    assert_int_equal(stamp_of("{\"payload\":\"text\"}"), INT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_json_read_agrees_with_jansson),
        cmocka_unit_test(test_only_json_is_a_span),
        cmocka_unit_test(test_members_are_found_past_brackets_in_strings),
        cmocka_unit_test(test_xml_keeps_text_as_text),
        cmocka_unit_test(test_a_page_is_cut_into_groups_without_attributes),
        cmocka_unit_test(test_what_is_no_page_is_not_an_empty_one),
        cmocka_unit_test(test_an_event_is_never_stamped_too_early),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
