/* Functions of dates and times, all in GMT. A date is its midnight in milliseconds. */
#include "base/instant.h"
#include "sim/formula/term.h"

#include <math.h>
#include <string.h>

#define DAY_MS ((double)DAYS(1))

enum { LAST_YEAR = 9999, MONTHS = 12, LONGEST_MONTH = 31, WEEK = 7 };

static double midnight_of(double ms)
{
    return floor(ms / DAY_MS) * DAY_MS;
}

static double time_of_day(double ms)
{
    double rest = fmod(round(ms), DAY_MS);
    return rest < 0 ? rest + DAY_MS : rest;
}

/* Cuts an instant down to the type of the call's result. */
static struct datum fit(const struct function_call *call, double ms)
{
    enum term_type type = call->term->type;
    return NUMBER_DATUM(type == TYPE_DATE ? midnight_of(ms) : type == TYPE_TIME ? time_of_day(ms) : ms);
}

static struct datum run_now(const struct function_call *call)
{
    int64_t now_ms = call->evaluation->host->now_ms;
    return fit(call, (double)(now_ms - now_ms % SECONDS(1)));
}

static struct datum run_fit(const struct function_call *call)
{
    return fit(call, call->args[0].number);
}

/* A number counts whole days beside a date, days beside a date and time, and milliseconds beside a time. */
static struct datum run_shift(const struct function_call *call)
{
    bool number_first = call->term->args[0]->type == TYPE_NUMBER;
    double moment = call->args[number_first].number, amount = call->args[!number_first].number;
    amount = call->term->function->name[0] == '-' ? -amount : amount;
    if (call->term->type == TYPE_DATE)
        amount = trunc(number_tidy(amount)) * DAY_MS;
    else if (call->term->type == TYPE_DATE_TIME)
        amount = round(amount * (DAY_MS / SECONDS(1))) * SECONDS(1);
    return fit(call, moment + amount);
}

static struct datum run_difference(const struct function_call *call)
{
    double ms = call->args[0].number - call->args[1].number;
    return NUMBER_DATUM(call->term->args[0]->type == TYPE_TIME ? time_of_day(ms) : ms / DAY_MS);
}

/* Takes `day`, which may be NULL. */
static struct datum date_datum(const struct function_call *call, GDateTime *day)
{
    g_autoptr(GDateTime) taken = day;
    return day ? NUMBER_DATUM(SECONDS(g_date_time_to_unix(day))) : evaluation_fail(call->evaluation);
}

static struct datum run_date(const struct function_call *call)
{
    const struct datum *args = call->args;
    return date_datum(call, g_date_time_new_utc((int)CLAMP(args[0].number, 0, LAST_YEAR + 1),
                                                (int)CLAMP(args[1].number, 0, MONTHS + 1),
                                                (int)CLAMP(args[2].number, 0, LONGEST_MONTH + 1), 0, 0, 0));
}

static GDateTime *calendar_of(struct datum moment)
{
    return g_date_time_new_from_unix_utc((gint64)floor(moment.number / SECONDS(1)));
}

/* The last day of a month stays the last day. */
static struct datum run_add_months(const struct function_call *call)
{
    double months = call->args[1].number;
    g_autoptr(GDateTime) start = calendar_of(call->args[0]);
    g_autoptr(GDateTime) next = start ? g_date_time_add_days(start, 1) : NULL;
    if (!next || fabs(months) > LAST_YEAR * MONTHS)
        return evaluation_fail(call->evaluation);
    bool is_last_day = g_date_time_get_day_of_month(next) == 1;
    struct datum moved = date_datum(call, g_date_time_add_months(is_last_day ? next : start, (int)months));
    moved.number -= is_last_day ? DAY_MS : 0;
    return moved;
}

static int weekday_from_sunday(GDateTime *day)
{
    return g_date_time_get_day_of_week(day) % WEEK + 1;
}

static struct datum run_part(const struct function_call *call)
{
    static const struct {
        const char *name;
        int (*get)(GDateTime *moment);
    } parts[] = {
        {"YEAR", g_date_time_get_year},
        {"MONTH", g_date_time_get_month},
        {"DAY", g_date_time_get_day_of_month},
        {"WEEKDAY", weekday_from_sunday},
        {"DAYOFYEAR", g_date_time_get_day_of_year},
        {"ISOWEEK", g_date_time_get_week_of_year},
        {"ISOYEAR", g_date_time_get_week_numbering_year},
        {"HOUR", g_date_time_get_hour},
        {"MINUTE", g_date_time_get_minute},
        {"SECOND", g_date_time_get_second},
    };
    g_autoptr(GDateTime) moment = calendar_of(call->args[0]);
    for (size_t i = 0; moment && i < G_N_ELEMENTS(parts); i++)
        if (g_str_equal(parts[i].name, call->term->function->name))
            return NUMBER_DATUM(parts[i].get(moment));
    return evaluation_fail(call->evaluation);
}

static struct datum run_millisecond(const struct function_call *call)
{
    return NUMBER_DATUM(fmod(call->args[0].number, SECONDS(1)));
}

static struct datum run_unix_timestamp(const struct function_call *call)
{
    return NUMBER_DATUM(floor(call->args[0].number / SECONDS(1)));
}

static struct datum run_from_unix_time(const struct function_call *call)
{
    return NUMBER_DATUM(trunc(call->args[0].number) * SECONDS(1));
}

/* Takes seconds and whether to count days apart, or two times, or two dates with times. */
static struct datum run_format_duration(const struct function_call *call)
{
    enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR };
    enum term_type type = call->term->args[0]->type;
    bool is_span = type == TYPE_TIME || type == TYPE_DATE_TIME;
    double second = call->term->arg_count > 1 ? call->args[1].number : 0;
    double total =
        floor(is_span ? fabs(call->args[0].number - second) / SECONDS(1) : fabs(call->args[0].number));
    bool has_days = is_span ? type == TYPE_DATE_TIME : second != 0;
    g_autofree char *days = has_days ? g_strdup_printf("%.0f:", floor(total / DAY)) : g_strdup("");
    return evaluation_keep(call->evaluation,
                           g_strdup_printf("%s%02.0f:%02.0f:%02.0f", days,
                                           floor((has_days ? fmod(total, DAY) : total) / HOUR),
                                           floor(fmod(total, HOUR) / MINUTE), fmod(total, MINUTE)));
}

/* Reads "2026-1-5", "2026-01-05 10:00:00" or "10:00:00.000". Formulas that build such a text from numbers
 * leave out the leading zeros. */
static struct datum run_parse(const struct function_call *call)
{
    enum { YEAR, MONTH, DAY, HOUR, MINUTE, SECOND, PARTS };
    const char *text = call->args[0].text;
    if (!*text)
        return NULL_DATUM;
    double parts[PARTS] = {1970, 1, 1};
    int at = call->term->type == TYPE_TIME ? HOUR : YEAR;
    for (char *end = NULL; at < PARTS && g_ascii_isdigit(*text);
         text = end + (*end && strchr("- T:Z", *end))) {
        double number = g_ascii_strtod(text, &end);
        parts[at++] = MIN(number, LAST_YEAR + 1);
    }
    bool is_whole = !*text && at > (call->term->type == TYPE_DATE ? DAY : MINUTE);
    if (!is_whole)
        return evaluation_fail(call->evaluation);
    struct datum moment =
        date_datum(call, g_date_time_new_utc((int)parts[YEAR], (int)parts[MONTH], (int)parts[DAY],
                                             (int)parts[HOUR], (int)parts[MINUTE], parts[SECOND]));
    return fit(call, moment.number + round(fmod(parts[SECOND], 1) * SECONDS(1)));
}

/* "2026-01-05", "2026-01-05 10:00:00Z" or "10:00:00.000". */
static struct datum run_text(const struct function_call *call)
{
    enum { TIME_START = INSTANT_DATE_LENGTH + 1 };
    char text[INSTANT_SIZE];
    instant_format((int64_t)call->args[0].number, text);
    enum term_type type = call->term->args[0]->type;
    return evaluation_keep(call->evaluation, type == TYPE_DATE ? g_strndup(text, INSTANT_DATE_LENGTH)
                                             : type == TYPE_TIME
                                                 ? g_strdup_printf("%.12s", text + TIME_START)
                                                 : g_strdup_printf("%.10s %.8sZ", text, text + TIME_START));
}

const struct function date_functions[] = {
    {"TODAY", ">d", run_now, FUNCTION_READS_CLOCK},
    {"NOW", ">D", run_now, FUNCTION_READS_CLOCK},
    {"TIMENOW", ">T", run_now, FUNCTION_READS_CLOCK},
    {"+", "dn>d", run_shift},
    {"+", "nd>d", run_shift},
    {"+", "Dn>D", run_shift},
    {"+", "nD>D", run_shift},
    {"+", "Tn>T", run_shift},
    {"-", "dn>d", run_shift},
    {"-", "Dn>D", run_shift},
    {"-", "Tn>T", run_shift},
    {"-", "dd>n", run_difference},
    {"-", "DD>n", run_difference},
    {"-", "TT>n", run_difference},
    {"DATE", "nnn>d", run_date},
    {"DATEVALUE", "D>d", run_fit},
    {"DATEVALUE", "d>d", run_fit},
    {"DATEVALUE", "t>d", run_parse},
    {"DATETIMEVALUE", "d>D", run_fit},
    {"DATETIMEVALUE", "D>D", run_fit},
    {"DATETIMEVALUE", "t>D", run_parse},
    {"TIMEVALUE", "D>T", run_fit},
    {"TIMEVALUE", "T>T", run_fit},
    {"TIMEVALUE", "t>T", run_parse},
    {"ADDMONTHS", "dn>d", run_add_months},
    {"ADDMONTHS", "Dn>D", run_add_months},
    {"YEAR", "d>n", run_part},
    {"MONTH", "d>n", run_part},
    {"DAY", "d>n", run_part},
    {"WEEKDAY", "d>n", run_part},
    {"DAYOFYEAR", "d>n", run_part},
    {"ISOWEEK", "d>n", run_part},
    {"ISOYEAR", "d>n", run_part},
    {"HOUR", "T>n", run_part},
    {"MINUTE", "T>n", run_part},
    {"SECOND", "T>n", run_part},
    {"MILLISECOND", "T>n", run_millisecond},
    {"UNIXTIMESTAMP", "d>n", run_unix_timestamp},
    {"UNIXTIMESTAMP", "D>n", run_unix_timestamp},
    {"UNIXTIMESTAMP", "T>n", run_unix_timestamp},
    {"FROMUNIXTIME", "n>D", run_from_unix_time},
    {"FORMATDURATION", "n?b>t", run_format_duration},
    {"FORMATDURATION", "TT>t", run_format_duration},
    {"FORMATDURATION", "DD>t", run_format_duration},
    {"TEXT", "d>t", run_text},
    {"TEXT", "D>t", run_text},
    {"TEXT", "T>t", run_text},
    {0},
};
