#include "sim/soql/period.h"

#include <math.h>

/* The fiscal year is the calendar year, as in a new org. */
static const struct unit_name {
    const char *name;
    enum soql_unit unit;
} unit_names[] = {{"DAY", SOQL_DAYS},         {"WEEK", SOQL_WEEKS}, {"MONTH", SOQL_MONTHS},
                  {"QUARTER", SOQL_QUARTERS}, {"YEAR", SOQL_YEARS}, {"FISCAL_QUARTER", SOQL_QUARTERS},
                  {"FISCAL_YEAR", SOQL_YEARS}};

static const struct {
    const char *name;
    struct soql_period period;
} named_days[] = {
    {"YESTERDAY", {SOQL_DAYS, -1, 0}},    {"TODAY", {SOQL_DAYS, 0, 1}},
    {"TOMORROW", {SOQL_DAYS, 1, 2}},      {"LAST_90_DAYS", {SOQL_DAYS, -90, 1}},
    {"NEXT_90_DAYS", {SOQL_DAYS, 1, 91}},
};

/* The name is a unit between `before` and `after`. Each bound is a constant plus a multiple of n. */
static const struct period_form {
    const char *before, *after;
    int first, first_per_n;
    int end, end_per_n;
} forms[] = {
    {"LAST_", "", -1, 0, 0, 0},    {"THIS_", "", 0, 0, 1, 0},    {"NEXT_", "", 1, 0, 2, 0},
    {"LAST_N_", "S", 0, -1, 0, 0}, {"NEXT_N_", "S", 1, 0, 1, 1}, {"N_", "S_AGO", 0, -1, 1, -1},
};

static bool is_counted(const struct period_form *form)
{
    return form->after[0] != '\0';
}

static const struct period_form *find_form(struct soql_token word, enum soql_unit *unit)
{
    for (const struct period_form *form = forms; form < forms + G_N_ELEMENTS(forms); form++) {
        for (size_t i = is_counted(form) ? SOQL_DAYS : SOQL_WEEKS; i < G_N_ELEMENTS(unit_names); i++) {
            *unit = unit_names[i].unit;
            char name[32];
            g_stpcpy(g_stpcpy(g_stpcpy(name, form->before), unit_names[i].name), form->after);
            if (soql_token_is(word, name))
                return form;
        }
    }
    return NULL;
}

bool soql_period_is_counted(struct soql_token word)
{
    enum soql_unit unit = SOQL_DAYS;
    const struct period_form *form = find_form(word, &unit);
    return form && is_counted(form);
}

bool soql_period_read(struct soql_token word, int n, struct soql_period *period)
{
    for (size_t i = 0; i < G_N_ELEMENTS(named_days); i++) {
        if (soql_token_is(word, named_days[i].name)) {
            *period = named_days[i].period;
            return true;
        }
    }
    const struct period_form *form = find_form(word, &period->unit);
    if (!form)
        return false;
    period->first = form->first + form->first_per_n * n;
    period->end = form->end + form->end_per_n * n;
    if (soql_token_is(word, "LAST_N_DAYS"))
        period->end = 1; /* alone among its kind, it includes the current unit */
    return true;
}

/* Returns NULL beyond the years 1 to 9999. Assumption: weeks start on Sunday, as in the default locale. */
static GDateTime *first_day(GDateTime *today, enum soql_unit unit, int offset)
{
    static const int months_in[] = {[SOQL_MONTHS] = 1, [SOQL_QUARTERS] = 3, [SOQL_YEARS] = 12};
    if (unit == SOQL_DAYS)
        return g_date_time_add_days(today, offset);
    if (unit == SOQL_WEEKS)
        return g_date_time_add_days(today, 7 * offset - g_date_time_get_day_of_week(today) % 7);
    int months = months_in[unit];
    int month = g_date_time_get_year(today) * 12 + g_date_time_get_month(today) - 1;
    month += offset * months - month % months;
    return g_date_time_new_utc(month / 12, month % 12 + 1, 1, 0, 0, 0);
}

static GDateTime *midnight(GDateTime *day, GTimeZone *zone)
{
    return g_date_time_new(zone, g_date_time_get_year(day), g_date_time_get_month(day),
                           g_date_time_get_day_of_month(day), 0, 0, 0);
}

double soql_period_start(enum soql_unit unit, int offset, struct soql_clock clock, bool as_date)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GTimeZone) named = clock.time_zone ? g_time_zone_new_identifier(clock.time_zone) : NULL;
    GTimeZone *zone = named ? named : utc;
    g_autoptr(GDateTime) now = g_date_time_new_from_unix_utc(clock.now_ms / 1000);
    g_autoptr(GDateTime) local = now ? g_date_time_to_timezone(now, zone) : NULL;
    g_autoptr(GDateTime) today = local ? midnight(local, utc) : NULL;
    g_autoptr(GDateTime) day = today ? first_day(today, unit, offset) : NULL;
    g_autoptr(GDateTime) start = day ? midnight(day, as_date ? utc : zone) : NULL;
    if (!start)
        return offset < 0 ? -INFINITY : INFINITY;
    return (double)g_date_time_to_unix(start) * 1000;
}
