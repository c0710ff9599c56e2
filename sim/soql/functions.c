#include "sim/soql/functions.h"

#include "base/instant.h"
#include "sim/meta/picklist.h"
#include "sim/soql/comparison.h"
#include "sim/soql/search_terms.h"

#include <math.h>

/* The SQL functions that test a text against another. */
static const struct text_test {
    const char *name;
    bool (*holds)(const char *text, const char *operand);
} text_tests[] = {
    {"soql_like", soql_like}, {"soql_includes", soql_includes}, {"soql_finds", search_terms_match}};

struct sum {
    double total;
    double lost; /* to rounding so far: Neumaier's summation */
    int64_t count;
    bool has_reals;
};

static void test_text(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const struct text_test *test = sqlite3_user_data(context);
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    const char *operand = (const char *)sqlite3_value_text(arguments[1]);
    /* Without a text the result stays null, which is unknown. */
    if (text)
        sqlite3_result_int(context, operand && test->holds(text, operand));
}

static void add_to_sum(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    struct sum *sum = sqlite3_aggregate_context(context, sizeof *sum);
    int type = sqlite3_value_type(arguments[0]);
    if (!sum || type == SQLITE_NULL)
        return;
    double value = sqlite3_value_double(arguments[0]);
    double total = sum->total + value;
    sum->lost +=
        fabs(sum->total) >= fabs(value) ? (sum->total - total) + value : (value - total) + sum->total;
    sum->total = total;
    sum->count++;
    sum->has_reals |= type == SQLITE_FLOAT;
}

/* Salesforce adds in decimal, so 0.1 and 0.2 make 0.3. A double holds 15 such digits. */
static void finish_sum(sqlite3_context *context, bool average)
{
    const struct sum *sum = sqlite3_aggregate_context(context, 0);
    if (!sum || sum->count == 0)
        return;
    double total = sum->total + sum->lost;
    if (!average && !sum->has_reals) {
        sqlite3_result_int64(context, (int64_t)total);
        return;
    }
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, "%.15g", average ? total / (double)sum->count : total);
    sqlite3_result_double(context, g_ascii_strtod(digits, NULL));
}

static void finish_total(sqlite3_context *context)
{
    finish_sum(context, false);
}

static void finish_average(sqlite3_context *context)
{
    finish_sum(context, true);
}

/* soql_local(ms, zone): the time on a clock in that zone, as if it were UTC. */
static void convert_time_zone(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (sqlite3_value_type(arguments[0]) == SQLITE_NULL)
        return;
    GTimeZone *kept = sqlite3_get_auxdata(context, 1);
    GTimeZone *zone =
        kept ? kept : g_time_zone_new_identifier((const char *)sqlite3_value_text(arguments[1]));
    int64_t ms = sqlite3_value_int64(arguments[0]);
    int offset =
        zone ? g_time_zone_get_offset(zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, ms / 1000))
             : 0;
    sqlite3_result_int64(context, ms + SECONDS(offset));
    if (zone && !kept)
        sqlite3_set_auxdata(context, 1, zone, (GDestroyNotify)g_time_zone_unref);
}

/* soql_angle(latitude, longitude, latitude, longitude): the great circle between two places, in radians. */
static void measure_angle(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    double radians[4];
    for (int i = 0; i < 4; i++) {
        if (sqlite3_value_type(arguments[i]) == SQLITE_NULL)
            return;
        radians[i] = sqlite3_value_double(arguments[i]) * G_PI / 180;
    }
    double haversine = pow(sin((radians[2] - radians[0]) / 2), 2) +
                       cos(radians[0]) * cos(radians[2]) * pow(sin((radians[3] - radians[1]) / 2), 2);
    sqlite3_result_double(context, 2 * asin(sqrt(CLAMP(haversine, 0, 1))));
}

static char *format_moment(int64_t ms, enum field_type type)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(ms / 1000);
    const char *form = type == FIELD_DATE   ? "%-m/%-d/%Y"
                       : type == FIELD_TIME ? "%-I:%M %p"
                                            : "%-m/%-d/%Y, %-I:%M %p";
    return time ? g_date_time_format(time, form) : NULL;
}

static char *format_number(double number, enum field_type type, int scale)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%.*f", scale, fabs(number));
    for (gssize at = (gssize)strcspn(text->str, ".") - 3; at > 0; at -= 3)
        g_string_insert_c(text, at, ',');
    g_string_prepend(g_string_prepend(text, type == FIELD_CURRENCY ? "$" : ""), number < 0 ? "-" : "");
    return g_string_free(g_string_append(text, type == FIELD_PERCENT ? "%" : ""), false);
}

/* soql_format(value, field type, scale): as a user of the locale en_US sees it. */
static void format_value(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    enum field_type type = (enum field_type)sqlite3_value_int(arguments[1]);
    bool is_moment = type == FIELD_DATE || type == FIELD_DATE_TIME || type == FIELD_TIME;
    if (sqlite3_value_type(arguments[0]) != SQLITE_NULL)
        sqlite3_result_text(context,
                            is_moment ? format_moment(sqlite3_value_int64(arguments[0]), type)
                                      : format_number(sqlite3_value_double(arguments[0]), type,
                                                      sqlite3_value_int(arguments[2])),
                            -1, g_free);
}

/* soql_label(selection, is multiple, values and labels in turn with SOQL_LABEL_BREAK between them) */
static void label_selection(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    const char *selection = (const char *)sqlite3_value_text(arguments[0]);
    if (!selection)
        return;
    char **kept = sqlite3_get_auxdata(context, 2);
    char **pairs =
        kept ? kept : g_strsplit((const char *)sqlite3_value_text(arguments[2]), SOQL_LABEL_BREAK, -1);
    sqlite3_result_text(
        context, picklist_to_labels((const char *const *)pairs, selection, sqlite3_value_int(arguments[1])),
        -1, g_free);
    if (!kept)
        sqlite3_set_auxdata(context, 2, pairs, (GDestroyNotify)g_strfreev);
}

void soql_functions_install(sqlite3 *db)
{
    const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
    for (size_t i = 0; i < G_N_ELEMENTS(text_tests); i++)
        sqlite3_create_function(db, text_tests[i].name, 2, flags, (void *)&text_tests[i], test_text, NULL,
                                NULL);
    sqlite3_create_function(db, "soql_sum", 1, flags, NULL, NULL, add_to_sum, finish_total);
    sqlite3_create_function(db, "soql_avg", 1, flags, NULL, NULL, add_to_sum, finish_average);
    sqlite3_create_function(db, "soql_local", 2, flags, NULL, convert_time_zone, NULL, NULL);
    sqlite3_create_function(db, "soql_angle", 4, flags, NULL, measure_angle, NULL, NULL);
    sqlite3_create_function(db, "soql_label", 3, flags, NULL, label_selection, NULL, NULL);
    sqlite3_create_function(db, "soql_format", 3, flags, NULL, format_value, NULL, NULL);
}
