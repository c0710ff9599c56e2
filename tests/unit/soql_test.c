/* SOQL without an org: its syntax errors, date literals, and the in-memory predicate. */
#include "base/instant.h"
#include "sim/soql/comparison.h"
#include "tests/unit/unit.h"

static int64_t at(const char *text)
{
    int64_t ms = 0;
    assert_true(instant_parse(text, &ms));
    return ms;
}

static void assert_refused(const GError *error, enum sf_code code, const char *ending)
{
    assert_non_null(error);
    if (!g_str_has_suffix(error->message, ending))
        fail_msg("\"%s\" does not end in \"%s\"", error->message, ending);
    assert_string_equal(sf_row_of(error)->code, sf_row(code)->code);
}

static void test_syntax_errors_name_the_token_and_its_column(void **state)
{
    static const char *const cases[][2] = {
        {"", "Column:1\nunexpected token: '<EOF>'"},
        {"SELECT * FROM A", "Column:8\nunexpected token: '*'"},
        {"SELECT Id, FROM A", "Column:12\nunexpected token: 'FROM'"},
        {"SELECT Id FROM A WHERE a=1 AND b=2 OR c=3", "Column:36\nunexpected token: 'OR'"},
        {"SELECT Id FROM A WHERE NOT a=1 AND b=2", "Column:32\nunexpected token: 'AND'"},
        {"SELECT Id FROM A WHERE a=\"x\"", "Column:26\nunexpected token: '\"'"},
        {"SELECT Id FROM A WHERE a='ü' b", "Column:30\nunexpected token: 'b'"},
        {"SELECT Id\r\nFROM A\r\nWHERE a==1", "Row:3:Column:9\nunexpected token: '='"},
        {"SELECT Id FROM A WHERE a=2026-02-30", "unexpected token: '2026-02-30'"},
        {"SELECT Id FROM A WHERE a=2026-02-03T10:00:00", "no viable alternative at character '<EOF>'"},
        {"SELECT Id FROM A WHERE a=LAST_N_DAYS", "unexpected token: '<EOF>'"},
        {"SELECT Id FROM A WHERE a IN ()", "unexpected token: ')'"},
        {"SELECT Id FROM A LIMIT -1", "unexpected token: '-1'"},
        {"SELECT Id FROM A; DROP TABLE A", "unexpected token: ';'"},
        {"SELECT Id FROM A WHERE a='x", "mismatched character '<EOF>' expecting '''"},
        {"SELECT Id FROM A WHERE a=:name", "Bind variables only allowed in Apex code"},
        {"SELECT Id FROM A WHERE a='\\%'", "Illegal character sequence '\\%' in string literal."},
        {"SELECT Id FROM A WHERE a='\\uD83D'", "Illegal character sequence '\\u' in string literal."},
        {"SELECT Id FROM A WHERE a='\\u0000'", "Illegal character sequence '\\u' in string literal."},
        {"SELECT Id FROM A WHERE a='\xff'", "must be valid UTF-8"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(soql_parse(cases[i][0], &error));
        assert_refused(error, SF_MALFORMED_QUERY, cases[i][1]);
    }
}

static void test_the_caret_stands_under_the_mistake_in_an_excerpt_of_whole_words(void **state)
{
    const char *text = "SELECT Id, Name, Date_Of_The_Latest_Order__c FROM Customer WHERE (Id = 'x') LIMIT 1";
    g_autoptr(GError) error = NULL;
    soql_fail_at(&error, SF_INVALID_FIELD, text, (size_t)(strstr(text, "Id =") - text), "wrong");
    assert_string_equal(error->message, "\nDate_Of_The_Latest_Order__c FROM Customer WHERE (Id = 'x') LIMIT 1"
                                        "\n                                                 ^"
                                        "\nERROR at Row:1:Column:67\nwrong");
}

static void test_size_and_nesting_have_limits(void **state)
{
    g_autofree char *long_text = g_strnfill(100001, ' ');
    g_autoptr(GError) too_long = NULL;
    assert_null(soql_parse(long_text, &too_long));
    assert_refused(too_long, SF_MALFORMED_QUERY, "longer than 100000 characters");

    g_autofree char *deep = g_strnfill(100000, '(');
    g_autoptr(GError) too_deep = NULL;
    assert_null(soql_parse_condition(deep, &too_deep));
    assert_refused(too_deep, SF_QUERY_TOO_COMPLICATED, "too complicated.");
}

static struct soql_range period_at(const char *literal, enum soql_kind kind, const char *now,
                                   const char *zone)
{
    g_autofree char *text = g_strconcat("d = ", literal, NULL);
    g_autoptr(soql_tree) tree = soql_parse_condition(text, NULL);
    assert_non_null(tree);
    return soql_range_of(tree->condition->literals, kind, (struct soql_clock){at(now), zone}, NULL);
}

static void test_date_literals_cover_whole_units(void **state)
{
    static const char *const cases[][3] = {
        {"YESTERDAY", "2026-05-12", "2026-05-13"},         {"today", "2026-05-13", "2026-05-14"},
        {"TOMORROW", "2026-05-14", "2026-05-15"},          {"LAST_WEEK", "2026-05-03", "2026-05-10"},
        {"THIS_WEEK", "2026-05-10", "2026-05-17"},         {"NEXT_MONTH", "2026-06-01", "2026-07-01"},
        {"LAST_QUARTER", "2026-01-01", "2026-04-01"},      {"THIS_YEAR", "2026-01-01", "2027-01-01"},
        {"LAST_90_DAYS", "2026-02-12", "2026-05-14"},      {"NEXT_90_DAYS", "2026-05-14", "2026-08-12"},
        {"LAST_N_DAYS:2", "2026-05-11", "2026-05-14"},     {"NEXT_N_DAYS:2", "2026-05-14", "2026-05-16"},
        {"LAST_N_MONTHS:6", "2025-11-01", "2026-05-01"},   {"N_WEEKS_AGO:2", "2026-04-26", "2026-05-03"},
        {"NEXT_N_QUARTERS:3", "2026-07-01", "2027-04-01"}, {"N_YEARS_AGO : 1", "2025-01-01", "2026-01-01"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct soql_range range = period_at(cases[i][0], SOQL_DATETIME, "2026-05-13T15:00:00Z", NULL);
        char text[INSTANT_SIZE];
        assert_memory_equal(instant_format((int64_t)range.low.number, text), cases[i][1],
                            INSTANT_DATE_LENGTH);
        assert_memory_equal(instant_format((int64_t)range.high.number + 1, text), cases[i][2],
                            INSTANT_DATE_LENGTH);
        assert_string_equal(text + INSTANT_DATE_LENGTH, "T00:00:00.000Z");
    }
}

static void test_a_day_is_that_of_the_time_zone_even_when_it_is_short(void **state)
{
    struct soql_range range = period_at("TODAY", SOQL_DATETIME, "2026-03-28T23:30:00Z", "Europe/Berlin");
    assert_int_equal(range.low.number, at("2026-03-28T23:00:00Z"));
    assert_int_equal(range.high.number + 1, at("2026-03-29T22:00:00Z"));
    range = period_at("TODAY", SOQL_DATE, "2026-03-28T23:30:00Z", "Europe/Berlin");
    assert_int_equal(range.low.number, at("2026-03-29T00:00:00Z"));
}

static const struct cell {
    const char *name;
    enum soql_kind kind;
    struct soql_value value;
} cells[] = {
    {"Name", SOQL_TEXT, {.text = "Müller 100% 😀"}},
    {"Code", SOQL_EXACT_TEXT, {.text = "Ab"}},
    {"Site", SOQL_TEXT, {.null = true}},
    {"Id", SOQL_ID, {.text = "001Pc00000LuBMUIA3"}},
    {"Tags", SOQL_MULTI_PICKLIST, {.text = "red;green"}},
    {"Size", SOQL_NUMBER, {.number = 19.99}},
    {"Flag", SOQL_BOOLEAN, {.null = true}},
    {"Seen", SOQL_DATETIME, {.number = 3600 * 1000}},
    {"Opens", SOQL_TIME, {.number = 3600 * 1000}},
};

static bool describe(const char *path, struct soql_column *column, void *data, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        *column = (struct soql_column){cells[i].kind, &cells[i]};
        if (g_str_equal(cells[i].name, path))
            return true;
    }
    return false;
}

static struct soql_value fetch(const void *handle, void *row)
{
    return ((const struct cell *)handle)->value;
}

static bool matches(const char *condition, GError **error)
{
    g_autoptr(soql_tree) tree = soql_parse_condition(condition, NULL);
    assert_non_null(tree);
    struct soql_predicate *predicate =
        soql_predicate_new(tree, tree->condition, "Row", describe, NULL, error);
    assert_true(predicate || error);
    bool result = predicate && soql_predicate_matches(predicate, fetch, NULL, 0);
    soql_predicate_free(predicate);
    return result;
}

static void test_each_condition_holds_and_its_twin_does_not(void **state)
{
    static const char *const cases[][2] = {
        {"Name = 'MÜLLER 100% \\uD83D\\uDE00'", "Name = 'Muller 100% 😀'"},
        {"Name LIKE 'm_LLER%\\% _'", "Name LIKE 'm\\_ller%'"},
        {"Name LIKE '%l%l%'", "Name LIKE '%l%l%l%'"},
        {"Name > 'MA'", "Name > 'mÿ'"},
        {"Code = 'Ab'", "Code = 'ab'"},
        {"Site != 'x'", "Site < 'x'"},
        {"Site NOT IN ('x')", "Site NOT IN ('x', null)"},
        {"Site = ''", "Site LIKE '%'"},
        {"NOT Site > 'x'", "NOT Site = null"},
        {"Id = '001Pc00000LuBMU'", "Id = '001Pc00000LuBMu'"},
        {"Tags INCLUDES ('blue', 'GREEN;red')", "Tags INCLUDES ('green;blue', 'gree')"},
        {"Tags EXCLUDES ('blue')", "Tags EXCLUDES ('blue', 'red')"},
        {"Size <= 19.99", "Size < 19.99"},
        {"Size >= -5", "Size IN (19, 20)"},
        {"Flag = false", "Flag != null"},
        {"Seen = TODAY", "Seen > TODAY"},
        {"Seen < TOMORROW", "Seen <= YESTERDAY"},
        {"Seen = 1970-01-01T02:00:00+01:00", "Seen = 1970-01-01T01:00:00.001+0000"},
        {"Opens = 01:00:00.000Z", "Opens > 01:00:00Z"},
        {"Size = 1 OR (Site = null AND (NOT Flag = true))", "Size > 1 AND (Site = 'x' OR Flag = true)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (!matches(cases[i][0], NULL) || matches(cases[i][1], NULL))
            fail_msg("wrong: %s, or %s", cases[i][0], cases[i][1]);
}

static void test_a_condition_must_suit_its_column(void **state)
{
    static const struct {
        const char *condition;
        enum sf_code code;
        const char *ending;
    } cases[] = {
        {"Size = 1 AND Nope = 1", SF_INVALID_FIELD, "the describe call for the appropriate names."},
        {"Seen > '2026-01-01'", SF_INVALID_FIELD,
         "must be of type dateTime and should not be enclosed in quotes"},
        {"Name = 5", SF_INVALID_FIELD, "must be of type string and should be enclosed in quotes"},
        {"Flag > true", SF_INVALID_QUERY_FILTER_OPERATOR, "invalid operator on boolean field"},
        {"Id LIKE '001%'", SF_INVALID_QUERY_FILTER_OPERATOR, "invalid operator on id field"},
        {"Id = 'x'", SF_INVALID_QUERY_FILTER_OPERATOR, "invalid ID field: x"},
        {"Id IN (SELECT Id FROM A)", SF_INVALID_FIELD, "semi/anti join sub-selects are not supported"},
        {"COUNT(Id) > 1", SF_INVALID_FIELD, "'count' is not supported"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        matches(cases[i].condition, &error);
        assert_refused(error, cases[i].code, cases[i].ending);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_syntax_errors_name_the_token_and_its_column),
        cmocka_unit_test(test_the_caret_stands_under_the_mistake_in_an_excerpt_of_whole_words),
        cmocka_unit_test(test_size_and_nesting_have_limits),
        cmocka_unit_test(test_date_literals_cover_whole_units),
        cmocka_unit_test(test_a_day_is_that_of_the_time_zone_even_when_it_is_short),
        cmocka_unit_test(test_each_condition_holds_and_its_twin_does_not),
        cmocka_unit_test(test_a_condition_must_suit_its_column),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
