#include "base/xml_stream.h"
#include "sender/receiver/tier.h"
#include "sender/receiver/upload.h"
#include "tests/unit/unit.h"

#define PART(roots) "<Records>" roots "</Records>"

/* The parts of two roots each, joined by bars; or the refusal. */
static char *split(const char *text, size_t size)
{
    g_autoptr(GError) error = NULL;
    struct upload_parts upload;
    if (!upload_parts_open(&upload, upload_format_of(text, size), text, size, "Account", &error))
        return g_strdup(error->message);
    GString *parts = g_string_new(NULL);
    for (size_t taken = 0; taken < upload.roots; taken += 2) {
        g_autoptr(GBytes) part = upload_parts_next(&upload, MIN(2, upload.roots - taken), NULL);
        g_string_append_printf(parts, "%s%s", taken ? "|" : "", (const char *)g_bytes_get_data(part, NULL));
    }
    upload_parts_clear(&upload);
    return g_string_free(parts, false);
}

static void assert_splits(const char *text, const char *expected)
{
    g_autofree char *parts = split(text, strlen(text));
    assert_string_equal(parts, expected);
}

static void assert_refused(const char *text, const char *start)
{
    g_autofree char *refusal = split(text, strlen(text));
    refusal[MIN(strlen(refusal), strlen(start))] = '\0';
    assert_string_equal(refusal, start);
}

static void test_only_the_outermost_elements_are_roots(void **state)
{
    assert_splits(
        "<All><Head/><Account><Account>1</Account></Account><List><Account/><Account>3</Account></List></"
        "All>",
        PART("<Account><Account>1</Account></Account><Account></Account>") "|" PART("<Account>3</Account>"));
    assert_splits("<Account/>", PART("<Account></Account>"));
}

static void test_xml_parts_stand_alone(void **state)
{
    assert_splits(
        "<n:All xmlns:n='urn:n' xmlns:i='http://www.w3.org/2001/XMLSchema-instance'><n:Account><!-- x -->"
        "<n:Name>A&amp;<![CDATA[<B>]]>&#13;</n:Name><Phone i:nil='true'/></n:Account></n:All>",
        PART("<Account><Name>A&amp;&lt;B&gt;&#13;</Name><Phone></Phone></Account>"));
}

static void test_xml_encodings_become_utf8(void **state)
{
    const char *expected = PART("<Account>Müller</Account>");
    assert_splits("\xEF\xBB\xBF<Account>Müller</Account>\r\n", expected);
    assert_splits("<?xml version='1.0' encoding='ISO-8859-1'?><Account>M\xFCller</Account>", expected);

    size_t size;
    g_autofree char *wide =
        g_convert("\xEF\xBB\xBF<Account>Müller</Account>", -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);
    g_autofree char *parts = split(wide, size);
    assert_string_equal(parts, expected);
}

static void test_roots_are_whole_across_chunks(void **state)
{
    g_autoptr(GString) text = g_string_new("<All>");
    g_autoptr(GString) expected = g_string_new(NULL);
    for (int i = 0; i < 6000; i += 2) {
        g_string_append_printf(text, "<Account>ä%d</Account>\n<Account>ä%d</Account>", i, i + 1);
        g_string_append_printf(expected, "%s" PART("<Account>ä%d</Account><Account>ä%d</Account>"),
                               i ? "|" : "", i, i + 1);
    }
    assert_splits(g_string_append(text, "</All>")->str, expected->str);
}

static void test_broken_xml_is_refused_with_its_position(void **state)
{
    assert_refused("<All>\n<Account>\n</All>", "XML line 3, column 7: Opening and ending tag mismatch");
    assert_refused("<All>\n<Account/>", "XML line 2, column 11: the document ends too early");
    assert_refused("<Account>M\xFCller</Account>", "XML line 1, column ");
    assert_refused("<!DOCTYPE a [<!ENTITY x 'y'>]><Account>&x;</Account>",
                   "XML line 1, column 13: a DOCTYPE");

    g_autoptr(GString) deep = g_string_new(NULL);
    for (int i = 0; i <= XML_STREAM_MAX_DEPTH; i++)
        g_string_append(deep, "\n<a>");
    assert_refused(deep->str, "XML line 66, column 3: elements are nested");
}

static void test_json_roots_are_found_in_each_form(void **state)
{
    assert_splits("[{\"a\":1}, {\"a\": 2},{}]", "[{\"a\":1},{\"a\": 2}]|[{}]");
    assert_splits("\xEF\xBB\xBF {\"Account\":{\"Account\":[{},{}]}}\r\n", "[{\"Account\":[{},{}]}]");
    assert_splits("{\"n\":1,\"ids\":[2,\"ä\",null],\"All\":{\"Account\":[{\"a\":19.99}]},\"z\":true}",
                  "[{\"a\":19.99}]");
}

static void test_broken_json_is_refused_with_its_position(void **state)
{
    assert_refused("[{},\n {\"ä\":}]", "JSON line 2, column 7: ");
    assert_refused("[{} {}]", "JSON line 1, column 5: ',' or ']' expected");
    assert_refused("{\"Account\":[1]}", "JSON line 1, column 13: a record expected");
    assert_refused("[{}] []", "JSON line 1, column 6: the end of the text expected");
    assert_refused("[{}", "JSON line 1, column 4: ");
}

static void test_a_blank_interface_gets_the_default_tiers(void **state)
{
    assert_int_equal(tier_choose(TIER_AUTO_SWITCH, NULL, 200), TIER_NORMAL);
    assert_int_equal(tier_choose(TIER_AUTO_SWITCH, NULL, 201), TIER_BATCH);
    assert_int_equal(tier_choose(TIER_AUTO_SWITCH, NULL, 5000), TIER_BATCH);
    assert_int_equal(tier_choose(TIER_AUTO_SWITCH, NULL, 5001), TIER_BULK);
    assert_int_equal(tier_choose(TIER_BULK, NULL, 1), TIER_BULK);
    assert_int_equal(tier_part_size(TIER_BATCH, NULL), 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_the_outermost_elements_are_roots),
        cmocka_unit_test(test_xml_parts_stand_alone),
        cmocka_unit_test(test_xml_encodings_become_utf8),
        cmocka_unit_test(test_roots_are_whole_across_chunks),
        cmocka_unit_test(test_broken_xml_is_refused_with_its_position),
        cmocka_unit_test(test_json_roots_are_found_in_each_form),
        cmocka_unit_test(test_broken_json_is_refused_with_its_position),
        cmocka_unit_test(test_a_blank_interface_gets_the_default_tiers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
