#include "sim/load/spelling.h"

#include "base/instant.h"
#include "sim/meta/picklist.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GROUP = 3, YEAR_DIGITS = 4, MONTHS = 12 };

static bool is_one_of(const char *text, const char *const *words)
{
    while (*words && g_ascii_strcasecmp(*words, text) != 0)
        words++;
    return *words;
}

static void respell_checkbox(GString *text)
{
    if (is_one_of(text->str, (const char *const[]){"yes", "y", NULL}))
        g_string_assign(text, "true");
    else if (is_one_of(text->str, (const char *const[]){"no", "n", NULL}))
        g_string_assign(text, "false");
}

/* Keeps the digits, signs and marks. Spaces and apostrophes between digits become "_", and a minus at the
 * end, as SAP writes it, moves to the front. */
static void strip_number(GString *out, const struct field *field, const char *text)
{
    bool bracketed = text[0] == '(' && g_str_has_suffix(text, ")");
    for (const char *c = text; *c; c = g_utf8_next_char(c)) {
        gunichar letter = g_utf8_get_char(c);
        const char *next = g_utf8_next_char(c);
        bool is_gap = g_unichar_isspace(letter) || letter == '\'' || letter == L'’';
        bool is_between_digits = c > text && g_ascii_isdigit(c[-1]) && g_ascii_isdigit(*next);
        bool is_unit = (letter == '%' && field->type == FIELD_PERCENT) ||
                       g_unichar_type(letter) == G_UNICODE_CURRENCY_SYMBOL;
        bool closes_bracket = bracketed && !*next;
        if (letter == '-' && !*next && c > text)
            g_string_prepend_c(out, '-');
        else if (letter == L'−' || (bracketed && c == text))
            g_string_append_c(out, '-');
        else if (is_gap && is_between_digits)
            g_string_append_c(out, '_');
        else if (!is_gap && !closes_bracket && !is_unit)
            g_string_append_unichar(out, letter);
    }
}

/* The decimal mark of a number, '?' if it could be either, or 0 if it has none. */
static char mark_of(const struct spelling *spelling, const struct field *field, const char *number)
{
    if (spelling->mark != MARK_UNKNOWN)
        return spelling->mark == MARK_POINT ? '.' : ',';
    const char *first = strpbrk(number, ".,");
    if (!first)
        return 0;
    const char *last = first;
    for (const char *c = first; *c; c++)
        last = *c == '.' || *c == ',' ? c : last;
    if (first != last && *first == *last)
        return 0;
    const char *digits = number + strspn(number, "+-");
    bool could_group = first == last && strlen(last + 1) == GROUP &&
                       strspn(last + 1, G_CSET_DIGITS) == GROUP && first - digits <= GROUP && *digits >= '1';
    bool is_decimal_point = *last == '.' && spelling->comma_separated && field->type != FIELD_INTEGER;
    if (!could_group || is_decimal_point)
        return *last;
    return field->type == FIELD_INTEGER && spelling->comma_separated && *last == ',' ? 0 : '?';
}

static bool respell_number(const struct spelling *spelling, const struct field *field,
                           const struct node *cell, GString *out, GError **error)
{
    g_autoptr(GString) number = g_string_new(NULL);
    strip_number(number, field, cell->text);
    char mark = mark_of(spelling, field, number->str);
    if (mark == '?')
        return node_fail(cell, error,
                         "%s: \"%s\" can be read two ways; say `decimalMark: point` or `comma` for this file "
                         "under `recordFiles`",
                         field->name, cell->text);
    g_string_truncate(out, 0);
    bool in_fraction = false;
    for (const char *c = number->str; *c; c++) {
        bool groups =
            *c != mark && strchr(".,_", *c) && !in_fraction && strspn(c + 1, G_CSET_DIGITS) == GROUP;
        in_fraction = in_fraction || *c == mark;
        if (*c == mark)
            g_string_append_c(out, '.');
        else if (!groups)
            g_string_append_c(out, *c == '.' ? '_' : *c);
    }
    if (!out->len || g_str_equal(out->str, "-"))
        g_string_assign(out, cell->text);
    return true;
}

/* Reads up to three numbers with the same separator between them, and returns how many there were. */
static int read_numbers(const char **text, const char *separators, long numbers[3], size_t digits[3],
                        char *separator)
{
    int count = 0;
    for (const char *c = *text; count < 3 && g_ascii_isdigit(*c); c++) {
        digits[count] = strspn(c, G_CSET_DIGITS);
        numbers[count] = strtol(c, NULL, 10);
        c += digits[count++];
        *text = c;
        if (count == 1 && *c && strchr(separators, *c))
            *separator = *c;
        if (!*c || *c != *separator)
            break;
    }
    return count;
}

/* "9:05 PM" gives "21:05:00". A fraction or zone after it is kept. */
static void append_time(GString *out, const char *text)
{
    long parts[3] = {0};
    size_t digits[3];
    char separator = 0;
    const char *rest = text;
    if (read_numbers(&rest, ":", parts, digits, &separator) < 2) {
        g_string_append(out, text);
        return;
    }
    rest += strspn(rest, " ");
    bool afternoon = g_ascii_strcasecmp(rest, "PM") == 0;
    if ((afternoon || g_ascii_strcasecmp(rest, "AM") == 0) && parts[0] <= 12) {
        parts[0] = parts[0] % 12 + (afternoon ? 12 : 0);
        rest = "";
    }
    g_string_append_printf(out, "%02ld:%02ld:%02ld%s", parts[0], parts[1], parts[2],
                           g_str_equal(rest, "UTC") ? "Z" : rest);
}

static enum date_order order_of(const struct spelling *spelling, const long parts[3], char separator)
{
    if (spelling->order != ORDER_UNKNOWN)
        return spelling->order;
    if (separator == '.' || parts[0] > MONTHS || parts[0] == parts[1])
        return ORDER_DAY_FIRST;
    return parts[1] > MONTHS ? ORDER_MONTH_FIRST : ORDER_UNKNOWN;
}

/* The month, from 1, whose English name the word is or abbreviates; or 0. */
static int month_named(const char *word, size_t length)
{
    static const char *const names[MONTHS] = {"january",   "february", "march",    "april",
                                              "may",       "june",     "july",     "august",
                                              "september", "october",  "november", "december"};
    for (int i = 0; length >= strlen("jan") && i < MONTHS; i++)
        if (g_ascii_strncasecmp(names[i], word, length) == 0)
            return i + 1;
    return 0;
}

/* "31 Jan 2026", "31-Jan-2026", "January 31st, 2026" and "Sat, 31 Jan 2026", each perhaps with a time. */
static bool respell_named_month(const char *text, GString *out)
{
    long day = 0, year = 0;
    int month = 0;
    for (int part = 0; !(day && month && year); part++) {
        size_t digits = strspn(text, G_CSET_DIGITS),
               length = strspn(text, G_CSET_DIGITS G_CSET_a_2_z G_CSET_A_2_Z);
        bool may_be_weekday = part == 0 && length && !digits;
        if (digits == YEAR_DIGITS && !year)
            year = strtol(text, NULL, 10);
        else if (digits && digits <= 2 && !day && part <= 3)
            day = strtol(text, NULL, 10);
        else if (!month && month_named(text, length))
            month = month_named(text, length);
        else if (!may_be_weekday)
            return false;
        text += length + strspn(text + length, " ,.-/");
    }
    g_string_printf(out, "%04ld-%02d-%02ld", year, month, day);
    if (*text)
        append_time(g_string_append_c(out, 'T'), text);
    return true;
}

/* A spreadsheet counts days from 30 December 1899. Five digits are the years 1927 to 2173, and eight are a
 * date without its dashes. */
static bool respell_serial(const char *text, GString *out)
{
    enum { SERIAL_DIGITS = 5, COMPACT_DIGITS = 8, DAYS_TO_1970 = 25569 };
    size_t digits = strspn(text, G_CSET_DIGITS);
    if (digits == COMPACT_DIGITS && !text[digits]) {
        g_string_printf(out, "%.4s-%.2s-%.2s", text, text + YEAR_DIGITS, text + YEAR_DIGITS + 2);
        return true;
    }
    const char *fraction = text + digits + (text[digits] == '.' || text[digits] == ',');
    if (digits != SERIAL_DIGITS || *text == '0' || fraction[strspn(fraction, G_CSET_DIGITS)])
        return false;
    g_autofree char *number = g_strdelimit(g_strdup(text), ",", '.');
    double seconds = round((g_ascii_strtod(number, NULL) - DAYS_TO_1970) * (double)DAYS(1) / SECONDS(1));
    char instant[INSTANT_SIZE];
    g_string_assign(out, instant_format(SECONDS((int64_t)seconds), instant));
    return true;
}

static bool respell_date(const struct spelling *spelling, const struct field *field, const struct node *cell,
                         GString *out, GError **error)
{
    long parts[3] = {0};
    size_t digits[3] = {0};
    char separator = 0;
    const char *rest = cell->text;
    if (respell_serial(rest, out) || respell_named_month(rest, out))
        return true;
    if (read_numbers(&rest, "-/.", parts, digits, &separator) < 3 ||
        (digits[0] == YEAR_DIGITS) == (digits[2] == YEAR_DIGITS))
        return true;
    enum date_order order = order_of(spelling, parts, separator);
    if (digits[0] == YEAR_DIGITS)
        g_string_printf(out, "%04ld-%02ld-%02ld", parts[0], parts[1], parts[2]);
    else if (order != ORDER_UNKNOWN)
        g_string_printf(out, "%04ld-%02ld-%02ld", parts[2], parts[order == ORDER_DAY_FIRST],
                        parts[order != ORDER_DAY_FIRST]);
    else
        return node_fail(cell, error,
                         "%s: \"%s\" can be read two ways; say `dateOrder: day-first` or `month-first` for "
                         "this file under `recordFiles`",
                         field->name, cell->text);
    if (*rest)
        append_time(g_string_append_c(out, 'T'), rest + strspn(rest, "T, "));
    return true;
}

bool spelling_read(const struct spelling *spelling, const struct field *field, const struct node *cell,
                   GString *out, GError **error)
{
    g_autofree char *selection = field->value_labels ? picklist_from_labels(field, cell->text) : NULL;
    g_string_assign(out, selection ? selection : cell->text);
    if (field->type == FIELD_CHECKBOX)
        respell_checkbox(out);
    else if (field->type == FIELD_TIME)
        append_time(g_string_truncate(out, 0), cell->text);
    else if (field->type == FIELD_DATE || field->type == FIELD_DATE_TIME)
        return respell_date(spelling, field, cell, out, error);
    else if (field->type == FIELD_INTEGER || field_kind(field) == VALUE_NUMBER)
        return respell_number(spelling, field, cell, out, error);
    return true;
}
