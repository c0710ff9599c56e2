/* Documents, shapes, the matcher and the JSON writer, as tables of input and expected output. */
#include "tests/unit/unit.h"

#include "base/instant.h"
#include "base/json_text.h"
#include "base/jw.h"
#include "base/match.h"
#include "base/rng.h"
#include "base/shape.h"
#include "base/yaml.h"

#include <math.h>

static struct node *parse(const char *text, GError **error)
{
    return yaml_parse("f", text, strlen(text), error);
}

/* The document as JSON, or its error. */
static char *outcome(const char *text, const struct shape *shape)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Node) node = parse(text, &error);
    if (!node || !shape_check(shape, node, &error) || !match_check(node, &error))
        return g_strdup(error->message);
    g_autoptr(json_t) json = node_to_json(node);
    return jw_dump(json);
}

static void test_documents_read_as_written(void **state)
{
    static const char *const rows[][2] = {
        {"{a: NO, b: 01234, c: +49-30, d: '5', e: 19.99, f: ~, g: }",
         "{\"a\":\"NO\",\"b\":\"01234\",\"c\":\"+49-30\",\"d\":\"5\",\"e\":19.99,\"f\":null,\"g\":null}"},
        {"{\n\t\"a\": [\"\\ud83d\\ude00\\/\", 1745500706683617281]\n}",
         "{\"a\":[\"😀/\",1745500706683617281]}"},
        {"a: &x {b: 1, c: 2}\r\nd: {<<: *x, c: 3}\r\n", "\"d\":{\"b\":1,\"c\":3}"},
        {"a: |\r\n  x\r\n  y\r\n", "{\"a\":\"x\\ny\\n\"}"},
        {"a: {b: 1,\n  c: [2,\n3]\n}\n", "{\"a\":{\"b\":1,\"c\":[2,3]}}"},
        {"", "null"},
        {"a: 1\nb: 2\na: 3", "f:3:1: duplicate key \"a\"; it is already on line 1"},
        {"a: 1\nb: [1\nc: 2", "f:2:4: not valid"},
        {"a: 1\n---\nb: 2", "f:3:1: a second document"},
        {"a: 1\n<<: defaults", "f:2:1: << needs a mapping"},
        {"a: &x {b: 1}\nc: {<<: [*x, y]}", "f:2:5: << needs a mapping"},
        {"a: *missing", "unknown anchor"},
        {"a: \"\\0\"", "f:1:4: this text holds a NUL"},
        {"a:\n  b: M\xFCller", "f:2:7: not UTF-8"},
        {"a: {$contain: x}", "f:1:5: unknown key \"$contain\"; did you mean \"$contains\"?"},
        {"a: {$xpath: '//['}", "is not an XPath"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *got = outcome(rows[i][0], &shape_any);
        assert_contains(got, rows[i][1]);
    }
}

static void test_depth_and_aliases_are_bounded(void **state)
{
    g_autofree char *deep = g_strnfill(100000, '[');
    g_autofree char *too_deep = outcome(deep, &shape_any);
    assert_contains(too_deep, "nested more than 64");

    g_autoptr(GString) bomb = g_string_new("a0: &a0 [x]\n");
    for (int i = 1; i < 40; i++)
        g_string_append_printf(bomb, "a%d: &a%d [*a%d, *a%d]\n", i, i, i - 1, i - 1);
    g_autofree char *too_many = outcome(bomb->str, &shape_any);
    assert_contains(too_many, "aliases stand for more than");
}

static const struct shape *const sample_shape = SHAPE_RECORD_OF(
    {"mode", SHAPE_WORDS("latest", "earliest"), .required = true}, {"size", SHAPE_RANGE(1, 100)},
    {"times", SHAPE_EITHER_OF(&shape_count, SHAPE_WORDS("always"))},
    {"waits", SHAPE_LIST_OF(&shape_duration)});

static void test_shapes_name_the_place_and_the_nearest_word(void **state)
{
    static const char *const rows[][2] = {
        {"mode: latest\nsiez: 1", "f:2:1: unknown key \"siez\"; did you mean \"size\"?"},
        {"mode: erliest",
         "f:1:7: mode must be one of latest, earliest, not \"erliest\"; did you mean \"earliest\"?"},
        {"mode: latest\nsize: 101", "f:2:7: size must be a whole number from 1 to 100, not \"101\""},
        {"mode: latest\nwaits: [1h30m, 5]", "f:2:16: an entry of waits must be a duration"},
        {"mode: latest\ntimes: -1",
         "f:2:8: times must be a whole number from 0, or one of always, not \"-1\""},
        {"size: 1", "f:1:1: this needs the key \"mode\""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *got = outcome(rows[i][0], sample_shape);
        assert_contains(got, rows[i][1]);
    }
}

static void test_matcher(void **state)
{
    /* Pattern, value, and the reason for the mismatch if there is one. */
    static const char *const rows[][3] = {
        {"{a: 1}", "{\"a\":1.0,\"b\":2}", ""},
        {"{a: '1'}", "{\"a\":1}", "a: expected \"1\", got 1\n"},
        {"{a: 01234}", "{\"a\":\"01234\"}", ""},
        {"{a: null}", "{}", "a: expected null, got nothing\n"},
        {"{a: {$absent: true}}", "{\"a\":null}", "a: expected nothing, got null\n"},
        {"{$exact: {a: {b: 1}}}", "{\"a\":{\"b\":1,\"c\":2}}",
         "a: expected exactly {\"b\":1}, got {\"b\":1,\"c\":2}\n"},
        {"[1]", "[1,2]", "expected a list of 1: [1], got a list of 2: [1,2]\n"},
        {"2", "[1,2]", ""},
        {"1745500706683617280", "1745500706683617281",
         "expected 1745500706683617280, got 1745500706683617281\n"},
        {"{$contains: [2, {a: 1}]}", "[{\"a\":1},2]", ""},
        {"{$contains: x}", "\"abc\"", "expected text that contains \"x\", got \"abc\"\n"},
        {"{$gte: 1s, $lte: 2s}", "2001", "expected at most \"2s\", got 2001\n"},
        {"{$not: {$type: string}}", "1", ""},
        {"{$xpath: {/a/b: 1, count(//b): 2}}", "\"<a><b>1</b><b/></a>\"", ""},
        {"{$xpath: /b}", "\"<a/>\"", "expected XML with \"/b\", got \"<a/>\"\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(Node) pattern = parse(rows[i][0], NULL);
        g_autoptr(json_t) value = json_loads(rows[i][1], JSON_DECODE_ANY, NULL);
        g_autoptr(GString) why = g_string_new(NULL);
        bool matched = match(pattern, value, why);
        assert_string_equal(why->str, rows[i][2]);
        assert_int_equal(matched, !*rows[i][2]);
    }
}

static json_t *random_json(struct rng *rng, int depth)
{
    static const char *const pieces[] = {
        "a",           " ", ": ", "#",    "\n", "\"", "\\", "-", "1",  "null",
        "true",        "ü", "\t", "\x01", "{",  ",",  "'",  "*", "e5", "long text that fills the line",
        "\xE2\x80\xA8"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint64_t n = rng_below(rng, 4); n > 0; n--)
        g_string_append(text, pieces[rng_below(rng, G_N_ELEMENTS(pieces))]);

    uint64_t kind = rng_below(rng, depth ? 7 : 4);
    if (kind == 0)
        return json_real(ldexp((double)rng_below(rng, 1000000) / 100, (int)rng_below(rng, 3) * 40 - 40));
    if (kind < 4)
        return kind == 1 ? json_integer((json_int_t)rng_next(rng)) : json_string(text->str);
    json_t *parent = kind == 4 ? json_array() : json_object();
    for (uint64_t n = rng_below(rng, 5); n > 0; n--) {
        g_string_append(text, pieces[n]);
        if (kind == 4)
            json_array_append_new(parent, random_json(rng, depth - 1));
        else
            json_object_set_new(parent, text->str, random_json(rng, depth - 1));
    }
    return parent;
}

static void test_what_is_written_reads_back_the_same(void **state)
{
    for (uint64_t seed = 0; seed < 1000; seed++) {
        g_autoptr(json_t) value = random_json(&(struct rng){seed}, 4);
        g_autofree char *json = jw_dump(value);
        g_autoptr(GString) pretty = g_string_new(NULL), yaml = g_string_new(NULL);
        jw_pretty(pretty, json, strlen(json), ": ");
        g_autoptr(json_t) read = json_loads(pretty->str, JSON_DECODE_ANY, NULL);
        g_autoptr(Node) node = node_from_json(value, NULL);
        yaml_write(yaml, node);
        g_autofree char *from_yaml = outcome(yaml->str, &shape_any);

        if (!json_equal(value, read) || strcmp(from_yaml, json) != 0)
            fail_msg("seed %d: %s\n%s\n%s", (int)seed, json, yaml->str, from_yaml);
    }
}

static void test_instants_and_durations(void **state)
{
    char text[INSTANT_SIZE];
    int64_t ms;

    assert_true(instant_parse("2024-03-01T00:30:00.129+0100", &ms));
    assert_string_equal(instant_format(ms, text), "2024-02-29T23:30:00.129Z");
    assert_string_equal(instant_format(-1, text), "1969-12-31T23:59:59.999Z");
    assert_false(instant_parse_date("2023-02-29", &ms));
    assert_false(instant_parse_date("0000-01-01", &ms));
    assert_false(instant_parse_date("2024-+1-01", &ms));
    assert_true(instant_parse_date("2024-02-29", &ms));
    assert_int_equal(ms, INT64_C(1709164800000));
    assert_true(instant_parse_duration("3d 1.5h", &ms));
    g_autofree char *duration = instant_format_duration(ms);
    assert_string_equal(duration, "73h30m");
    assert_false(instant_parse_duration("5", &ms));
}

static void test_json_is_read_as_jansson_reads_it(void **state)
{
    static const char *const texts[] = {
        "{\"a\": [1, -0, 1.50, 1e3, true, null], \"a\\n\": \"\\\"\\\\u\", \"b\": 1, \"b\": {}} ",
        "[\"\\u0000\"]",
        "[\"\\ud800\"]",
        "[\"\xc3\xa4\"]",
        "[\"\xc3\"]",
        "[123456789012345678, 9223372036854775807]",
        "{\"a\": [9223372036854775808]}",
        "[1e999]",
        "[01]",
        "[1,]",
        "[] []",
        "\"text\"",
        "",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        json_error_t ours = {0}, theirs = {0};
        g_autoptr(json_t) read = json_read(texts[i], strlen(texts[i]), JSON_MAX_VALUES, 0, &ours);
        g_autoptr(json_t) expected = json_loads(texts[i], 0, &theirs);
        assert_true(expected ? json_equal(read, expected) : !read);
        assert_string_equal(ours.text, theirs.text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_documents_read_as_written),
        cmocka_unit_test(test_depth_and_aliases_are_bounded),
        cmocka_unit_test(test_shapes_name_the_place_and_the_nearest_word),
        cmocka_unit_test(test_matcher),
        cmocka_unit_test(test_what_is_written_reads_back_the_same),
        cmocka_unit_test(test_instants_and_durations),
        cmocka_unit_test(test_json_is_read_as_jansson_reads_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
