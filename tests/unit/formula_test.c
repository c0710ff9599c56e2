/* The formula language: what formulas give, and which are refused. */
#include "base/journal.h"
#include "base/rng.h"
#include "base/yaml.h"
#include "sim/formula/formula.h"
#include "sim/org.h"
#include "sim/records/record.h"
#include "tests/unit/unit.h"

#define NOW_MS INT64_C(1767607200000) /* Monday 2026-01-05T10:00:00Z */

static const char org_text[] =
    "labels: {Greeting: Hello}\n"
    "objects: {Thing__c: {fields: {Text__c: text, NoText__c: text, Number__c: number, NoNumber__c: number,"
    " Percent__c: percent, Date__c: date, NoDate__c: date, Flag__c: checkbox, Multi__c: multiPicklist,"
    " Double__c: {type: number, formula: 2 * NoNumber__c, blanksAsZero: true}}}}";

static const char record_text_yaml[] =
    "{Id: a00Sm0000000001, Text__c: Müller, Number__c: 12.5, Percent__c: 50,"
    " Date__c: 2024-01-31, Flag__c: true, Multi__c: 'a;b'}";

struct fixture {
    struct org_options options;
    struct rng rng;
    struct org *org;
    struct record *record;
};

static int set_up(void **state)
{
    struct fixture *f = *state = g_new0(struct fixture, 1);
    f->options = (struct org_options){.loop = loop_new_virtual(NOW_MS), .rng = &f->rng};
    f->options.journal = journal_new(f->options.loop, 0);
    g_autoptr(Node) definition = yaml_parse("org", org_text, strlen(org_text), NULL);
    g_autoptr(Node) fields = yaml_parse("record", record_text_yaml, strlen(record_text_yaml), NULL);
    f->org = org_new(&f->options, definition, NULL);
    f->record = record_new(meta_object(f->org->meta, "Thing__c"));
    return !record_read_node(f->record, fields, false, NULL);
}

static int tear_down(void **state)
{
    struct fixture *f = *state;
    record_free(f->record);
    org_free(f->org);
    journal_free(f->options.journal);
    loop_free(f->options.loop);
    g_free(f);
    return 0;
}

static struct value read_own(void *record, const struct formula_read *read)
{
    return read->record == FORMULA_OWN ? ((struct record *)record)->values[read->field->index]
                                       : (struct value){VALUE_NULL};
}

/* The value as JSON, "#Error!", or why the formula is refused. */
static char *outcome_of(const struct fixture *f, enum field_type type, const char *text)
{
    g_autoptr(GError) error = NULL;
    const struct formula_source source = {.meta = f->org->meta,
                                          .labels = node_get(f->org->definition, "labels"),
                                          .object = f->record->object,
                                          .text = text,
                                          .result = type};
    g_autoptr(Formula) formula = formula_compile(&source, &error);
    if (!formula)
        return g_strdup(error->message);
    struct value value;
    g_autoptr(GString) room = g_string_new(NULL);
    if (!formula_evaluate(
            formula,
            &(struct formula_host){
                .read = read_own, .data = f->record, .org_id = "00DSm0000000001MAA", .now_ms = NOW_MS},
            &value, room))
        return g_strdup("#Error!");
    GString *out = g_string_new(NULL);
    value_write_json(out, type, &value);
    return g_string_free(out, false);
}

static void check(const struct fixture *f, enum field_type type, const char *const (*cases)[2])
{
    for (; (*cases)[0]; cases++) {
        g_autofree char *outcome = outcome_of(f, type, (*cases)[0]);
        if (!g_str_equal(outcome, (*cases)[1]))
            fail_msg("%s gave %s, not %s", (*cases)[0], outcome, (*cases)[1]);
    }
}

#define CHECK(type, ...) check(*state, type, (const char *const[][2]){__VA_ARGS__, {NULL}})

/* clang-format off */
static void test_numbers(void **state)
{
    CHECK(FIELD_NUMBER,
          {"1 + 2 * 3 - 4 / 2", "5.0"}, {"2 * 3 ^ 2", "36.0"}, {"1 + 2 ^ 3 ^ 2", "65.0"}, {"LEN('a\\nb')", "4.0"}, {"10 - 2 - 3", "5.0"}, {"-(1 + /* two */ 2)", "-3.0"},
          {"0.1 + 0.2", "0.3"}, {"1000.1 - 1000", "0.1"}, {"Number__c * Percent__c", "6.25"},
          {"NoNumber__c + 1", "null"}, {"Double__c + 1", "1.0"}, {"BLANKVALUE(NoNumber__c, 7)", "7.0"},
          {"ROUND(1.005, 2)", "1.01"}, {"ROUND(-2.5, 0)", "-3.0"}, {"ROUND(1250, -2)", "1300.0"}, {"TRUNC(1.999, 2)", "1.99"},
          {"CEILING(-2.5)", "-3.0"}, {"FLOOR(-2.5)", "-2.0"}, {"MCEILING(-2.5)", "-2.0"}, {"MFLOOR(-2.5)", "-3.0"},
          {"FLOOR(1.15 * 100)", "115.0"}, {"MOD(7, 3)", "1.0"}, {"MOD(-7, 3)", "-1.0"}, {"MOD(0.3, 0.1)", "0.0"},
          {"MAX(1, 5, 3, 2, 4)", "5.0"}, {"min(1, NoNumber__c)", "null"}, {"VALUE('1.50')", "1.5"}, {"VALUE(NoText__c)", "null"},
          {"LEN(Text__c)", "6.0"}, {"LEN(NoText__c)", "0.0"}, {"FIND('l', Text__c)", "3.0"}, {"FIND('l', Text__c, 4)", "4.0"},
          {"FIND('L', Text__c)", "0.0"}, {"TODAY() - Date__c", "705.0"}, {"WEEKDAY(TODAY())", "2.0"}, {"YEAR(NoDate__c)", "null"},
          {"NOW() - DATETIMEVALUE('2026-01-04 22:00:00')", "0.5"}, {"HOUR(TIMENOW())", "10.0"},
          {"UNIXTIMESTAMP(NOW())", "1767607200.0"}, {"MILLISECOND(TIMEVALUE('10:00:01.250'))", "250.0"}, {"ASCII('A')", "65.0"},
          {"ROUND(ATAN2(1, 0) + ASIN(1) + ACOS(1) + ATAN(0), 4)", "3.1416"},
          {"1 / 0", "#Error!"}, {"SQRT(-1)", "#Error!"}, {"VALUE('x')", "#Error!"}, {"IF(TRUE, 1, 1 / 0)", "1.0"});
    CHECK(FIELD_PERCENT, {"Percent__c / 2", "25.0"}, {"0.07", "7.0"});
}

static void test_texts(void **state)
{
    CHECK(FIELD_TEXT,
          {"Text__c & NoText__c + '!'", "\"Müller!\""}, {"NoText__c & ' '", "null"}, {"'it\\'s' & \"\\\"\"", "\"it\\\\'s\\\"\""},
          {"LEFT(Text__c, 2) & RIGHT(Text__c, 2) & MID(Text__c, 2, 2)", "\"Müerül\""}, {"RIGHT(Text__c, 99) & LEFT('a', -1)", "\"Müller\""},
          {"UPPER(Text__c)", "\"MÜLLER\""}, {"SUBSTITUTE(Text__c, 'l', 'LL')", "\"MüLLLLer\""},
          {"LPAD('7', 4, '0')", "\"0007\""}, {"RPAD('a', 4, 'xy')", "\"axyx\""}, {"LPAD(Text__c, 2)", "\"Mü\""},
          {"TEXT(Number__c) & ' ' & TEXT(100) & ' ' & TEXT(Percent__c)", "\"12.5 100 .5\""}, {"'a' & TEXT(NoNumber__c)", "\"a\""},
          {"TEXT(Date__c) & ' ' & TEXT(NOW())", "\"2024-01-31 2026-01-05 10:00:00Z\""},
          {"Id & ' ' & CASESAFEID(Id)", "\"a00Sm0000000001 a00Sm0000000001IAA\""},
          {"CASE(Number__c, 1, 'one', 12.5, 'many', 'other')", "\"many\""}, {"CASE(NoText__c, 'a', 'b', NULL)", "null"},
          {"NULLVALUE(NoText__c, 'x')", "null"}, {"$Label.Greeting", "\"Hello\""}, {"Owner:User.LastName & '.'", "\".\""},
          {"INITCAP('éVA o-neil') & CHR(33) & CHR(-1)", "\"Éva O-Neil!\""}, {"TEXT(FROMUNIXTIME(86401))", "\"1970-01-02 00:00:01Z\""},
          {"$Api.Partner_Server_URL_260", "\"https://orgsim.example/services/Soap/u/26.0/00DSm0000000001\""},
          {"TEXT(0.5) & TEXT(1 / 4)", "\"0.5.25\""}, {"FORMATDURATION(NOW(), NOW() + 1.5)", "\"1:12:00:00\""},
          {"FORMATDURATION(1000000) & ' ' & FORMATDURATION(1000000, TRUE)", "\"277:46:40 11:13:46:40\""},
          {"HYPERLINK('/a?b&c', '<x>')", "\"<a href=\\\"/a?b&amp;c\\\" target=\\\"_blank\\\">&lt;x&gt;</a>\""});
}

static void test_dates(void **state)
{
    CHECK(FIELD_DATE,
          {"Date__c + 1.9", "\"2024-02-01\""}, {"ADDMONTHS(Date__c, 1)", "\"2024-02-29\""}, {"NoDate__c + 1", "null"},
          {"ADDMONTHS(DATE(2023, 2, 28), 1)", "\"2023-03-31\""}, {"ADDMONTHS(DATE(2023, 1, 30), 1)", "\"2023-02-28\""},
          {"DATEVALUE(NOW())", "\"2026-01-05\""}, {"DATEVALUE('2026-1-5')", "\"2026-01-05\""},
          {"DATE(2026, 2, 30)", "#Error!"}, {"DATEVALUE('soon')", "#Error!"}, {"TODAY() + 10 ^ 30", "#Error!"});
    CHECK(FIELD_DATE_TIME, {"NOW() + 1 / 24", "\"2026-01-05T11:00:00.000+0000\""});
    CHECK(FIELD_TIME, {"TIMEVALUE('23:30:00.000') + 3600000", "\"00:30:00.000Z\""});
}

static void test_conditions(void **state)
{
    CHECK(FIELD_CHECKBOX,
          {"Flag__c && !FALSE || FALSE && FALSE", "true"}, {"0.1 + 0.2 = 0.3", "true"}, {"Text__c == 'müller'", "false"},
          {"NoText__c = ''", "true"}, {"NoText__c != 'a'", "true"}, {"NoNumber__c <> 5", "false"}, {"NOT(NoNumber__c > 5)", "false"},
          {"OR(NoNumber__c > 5, TRUE)", "true"}, {"NoDate__c = NULL", "true"}, {"Date__c <= TODAY()", "true"},
          {"ISBLANK(NoText__c)", "true"}, {"ISNULL(NoText__c)", "false"}, {"ISNULL(NoNumber__c)", "true"},
          {"INCLUDES(Multi__c, 'b')", "true"}, {"ISPICKVAL(NoText__c, '')", "true"}, {"ISNUMBER('1e')", "false"},
          {"INCLUDES(Multi__c, 'B') && ISPICKVAL(Text__c, 'MÜLLER')", "true"}, {"NOT(BEGINS(NoText__c, 'a'))", "false"},
          {"BEGINS(Text__c, 'Mü') && CONTAINS(Text__c, 'll')", "true"},
          {"REGEX('12345', '\\\\d{5}|x')", "true"}, {"REGEX('123456', '\\\\d{5}|x')", "false"}, {"REGEX('a', '(')", "#Error!"});
}

static void test_mistakes_are_named(void **state)
{
    CHECK(FIELD_NUMBER,
          {"1 +", "expected a value at the end"}, {"(1 2)", "expected \")\" before \"2)\""}, {"1 1", "expected an operator before \"1\""},
          {"'a", "expected a closing quote at the end"}, {"Nope__c", "Thing__c has no field Nope__c"},
          {"Nope__r.Name", "Thing__c has no relationship Nope__r"}, {"Text__c", "it gives a text where a number is wanted"},
          {"1 + 'a'", "+ cannot take (number, text)"}, {"IF(TRUE, 1, 'a')", "IF cannot take (checkbox, number, text)"},
          {"ROUND(1)", "ROUND cannot take (number)"}, {"CASE(1, 2, 3)", "CASE cannot take (number, number, number)"},
          {"VLOOKUP(1, 2, 3)", "the function VLOOKUP is not simulated"}, {"$Api.Session_ID", "the variable $Api.Session_ID is not simulated"},
          {"PRIORVALUE(Number__c)", "PRIORVALUE works only in validation rules and defaults"});
}
/* clang-format on */

static char *repeat(const char *before, const char *middle, const char *after, int times)
{
    GString *text = g_string_new(middle);
    for (int i = 0; i < times; i++)
        g_string_append(g_string_prepend(text, before), after);
    return g_string_free(text, false);
}

static void test_work_is_bounded(void **state)
{
    g_autofree char *deep = repeat("(", "'a'", ")", FORMULA_MAX_DEPTH);
    g_autofree char *wide = repeat("", "'a'", "&'a'", 2000);
    g_autofree char *growing = repeat("SUBSTITUTE(", "'a'", ", 'a', 'aaaaaaaaaa')", 12);
    CHECK(FIELD_TEXT, {deep, "it is nested more than 200 deep"},
          {wide, "it is too large, with the formulas that it names"}, {growing, "#Error!"},
          {"LPAD('a', 10 ^ 12)", "#Error!"}, {"IF(REGEX(LPAD('!', 60, 'a'), '(a+)+'), 'a', 'b')", "#Error!"});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_numbers),
        cmocka_unit_test(test_texts),
        cmocka_unit_test(test_dates),
        cmocka_unit_test(test_conditions),
        cmocka_unit_test(test_mistakes_are_named),
        cmocka_unit_test(test_work_is_bounded),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
