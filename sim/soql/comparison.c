#include "sim/soql/comparison.h"

#include "sim/records/record.h"

#include <string.h>

static const struct {
    const char *name; /* in error messages */
    enum soql_literal_type literal;
} kinds[] = {
    [SOQL_TEXT] = {"string", SOQL_LITERAL_STRING},
    [SOQL_EXACT_TEXT] = {"string", SOQL_LITERAL_STRING},
    [SOQL_ID] = {"id", SOQL_LITERAL_STRING},
    [SOQL_MULTI_PICKLIST] = {"multipicklist", SOQL_LITERAL_STRING},
    [SOQL_NUMBER] = {"double", SOQL_LITERAL_NUMBER},
    [SOQL_BOOLEAN] = {"boolean", SOQL_LITERAL_BOOLEAN},
    [SOQL_DATE] = {"date", SOQL_LITERAL_DATE},
    [SOQL_DATETIME] = {"dateTime", SOQL_LITERAL_DATETIME},
    [SOQL_TIME] = {"time", SOQL_LITERAL_TIME},
};

static bool operator_suits(enum soql_operator op, enum soql_kind kind)
{
    if (op == SOQL_LIKE)
        return kind == SOQL_TEXT || kind == SOQL_EXACT_TEXT;
    if (op == SOQL_INCLUDES || op == SOQL_EXCLUDES)
        return kind == SOQL_MULTI_PICKLIST;
    return !soql_is_ordering(op) || (kind != SOQL_BOOLEAN && kind != SOQL_MULTI_PICKLIST);
}

static bool literal_suits(const struct soql_literal *literal, enum soql_operator op, enum soql_kind kind)
{
    if (literal->type == SOQL_LITERAL_NULL)
        return op == SOQL_EQUAL || op == SOQL_NOT_EQUAL || op == SOQL_IN || op == SOQL_NOT_IN;
    if (literal->type == SOQL_LITERAL_PERIOD)
        return kind == SOQL_DATE || kind == SOQL_DATETIME;
    return literal->type == kinds[kind].literal;
}

bool soql_comparison_check(const struct soql_condition *comparison, enum soql_kind kind, const char *text,
                           GError **error)
{
    const struct soql_term *term = &comparison->term;
    if (!operator_suits(comparison->op, kind))
        return soql_fail_at(error, SF_INVALID_QUERY_FILTER_OPERATOR, text, term->at,
                            "invalid operator on %s field", kinds[kind].name);
    for (const struct soql_literal *literal = comparison->literals; literal; literal = literal->next) {
        if (!literal_suits(literal, comparison->op, kind)) {
            const char *dot = strrchr(term->path, '.');
            return soql_fail_at(error, SF_INVALID_FIELD, text, term->at,
                                "value of filter criterion for field '%s' must be of type %s and should %s "
                                "enclosed in quotes",
                                dot ? dot + 1 : term->path, kinds[kind].name,
                                soql_is_textual(kind) ? "be" : "not be");
        }
        char id[RECORD_ID_SIZE];
        bool should_be_id = kind == SOQL_ID && literal->text && *literal->text;
        if (should_be_id && !record_id_parse(id, literal->text) && !record_id_has_wrong_suffix(literal->text))
            return soql_fail_at(error, SF_INVALID_QUERY_FILTER_OPERATOR, text, term->at,
                                "invalid ID field: %s", literal->text);
    }
    return true;
}

struct soql_range soql_range_of(const struct soql_literal *literal, enum soql_kind kind,
                                struct soql_clock clock, char id[RECORD_ID_SIZE])
{
    if (literal->type == SOQL_LITERAL_PERIOD) {
        const struct soql_period *period = &literal->period;
        return (struct soql_range){
            {.number = soql_period_start(period->unit, period->first, clock, kind == SOQL_DATE)},
            {.number = soql_period_start(period->unit, period->end, clock, kind == SOQL_DATE) - 1},
        };
    }
    struct soql_value value = {.text = literal->text, .number = literal->number};
    value.null =
        literal->text ? *literal->text == '\0' : literal->type == SOQL_LITERAL_NULL && kind != SOQL_BOOLEAN;
    if (kind == SOQL_ID && !value.null && record_id_parse(id, literal->text))
        value.text = id;
    return (struct soql_range){value, value};
}

int soql_compare(enum soql_kind kind, struct soql_value a, struct soql_value b)
{
    if (a.null || b.null)
        return b.null - a.null;
    if (!soql_is_textual(kind))
        return (a.number > b.number) - (a.number < b.number);
    if (kind == SOQL_ID || kind == SOQL_EXACT_TEXT)
        return strcmp(a.text, b.text);
    return text_compare(a.text, strlen(a.text), b.text, strlen(b.text));
}

static bool same_letter(const char *a, const char *b)
{
    if ((*a | *b) & 0x80)
        return text_compare(a, (size_t)(g_utf8_next_char(a) - a), b, (size_t)(g_utf8_next_char(b) - b)) == 0;
    return *a == *b || (g_ascii_isalpha(*a) && (*a ^ *b) == ('a' ^ 'A'));
}

/* On a mismatch it is enough to let the latest % take one more character. */
bool soql_like(const char *text, const char *pattern)
{
    const char *after_wildcard = NULL;
    const char *taken_until = NULL;
    while (*text) {
        const char *letter = pattern + (*pattern == '\\');
        if (*pattern == '%') {
            after_wildcard = ++pattern;
            taken_until = text;
        } else if (*pattern == '_' || (*pattern && same_letter(text, letter))) {
            text = g_utf8_next_char(text);
            pattern = g_utf8_next_char(letter);
        } else if (after_wildcard) {
            text = taken_until = g_utf8_next_char(taken_until);
            pattern = after_wildcard;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "%")] == '\0';
}

static bool has_value(const char *selection, const char *value, size_t value_length)
{
    for (size_t length = 0; *selection; selection += length + (selection[length] == ';')) {
        length = strcspn(selection, ";");
        if (text_compare(selection, length, value, value_length) == 0)
            return true;
    }
    return false;
}

bool soql_includes(const char *selection, const char *wanted)
{
    for (size_t length = 0; *wanted; wanted += length + (wanted[length] == ';')) {
        length = strcspn(wanted, ";");
        if (!has_value(selection, wanted, length))
            return false;
    }
    return true;
}
