#include "base/instant.h"

#include <inttypes.h>
#include <string.h>

#define FIRST_MS INT64_C(-62135596800000) /* 0001-01-01 */
#define LAST_MS INT64_C(253402300799999)  /* 9999-12-31 */

static const struct unit {
    const char *name;
    int64_t ms;
} units[] = {{"d", DAYS(1)}, {"h", HOURS(1)}, {"m", MINUTES(1)}, {"s", SECONDS(1)}, {"ms", 1}};

static inline char *put_pair(char *to, unsigned value, char after)
{
    to[0] = (char)('0' + value / 10);
    to[1] = (char)('0' + value % 10);
    to[2] = after;
    return to + 3;
}

/* GDate, unlike GDateTime, needs no allocation: this runs for every journal entry and every dated field. */
char *instant_format(int64_t epoch_ms, char text[INSTANT_SIZE])
{
    uint64_t since_first = (uint64_t)(CLAMP(epoch_ms, FIRST_MS, LAST_MS) - FIRST_MS);
    unsigned ms = (unsigned)(since_first % DAYS(1));
    GDate date = {.julian_days = (guint)(since_first / DAYS(1)) + 1, .julian = true};
    unsigned year = g_date_get_year(&date);

    put_pair(text, year / 100, '0');
    char *to = put_pair(text + 2, year % 100, '-');
    to = put_pair(to, date.month, '-');
    to = put_pair(to, date.day, 'T');
    to = put_pair(to, ms / 3600000, ':');
    to = put_pair(to, ms / 60000 % 60, ':');
    to = put_pair(to, ms / 1000 % 60, '.');
    to = put_pair(to, ms % 1000 / 10, (char)('0' + ms % 10));
    memcpy(to, "Z", sizeof "Z");
    return text;
}

bool instant_parse(const char *text, int64_t *epoch_ms)
{
    g_autoptr(GTimeZone) utc = g_time_zone_new_utc();
    g_autoptr(GDateTime) time = g_date_time_new_from_iso8601(text, utc);
    if (time)
        *epoch_ms = SECONDS(g_date_time_to_unix(time)) + (g_date_time_get_microsecond(time) + 1) / 1000;
    return time != NULL;
}

/* -1 unless all are digits. */
static int read_digits(const char *text, size_t count)
{
    int number = 0;
    for (size_t i = 0; i < count; i++) {
        if (!g_ascii_isdigit(text[i]))
            return -1;
        number = number * 10 + (text[i] - '0');
    }
    return number;
}

bool instant_parse_date(const char *text, int64_t *epoch_ms)
{
    if (strlen(text) != INSTANT_DATE_LENGTH || text[4] != '-' || text[7] != '-')
        return false;
    int year = read_digits(text, 4), month = read_digits(text + 5, 2), day = read_digits(text + 8, 2);
    if (year < 1 || month < 1 || day < 1 || !g_date_valid_dmy((GDateDay)day, month, (GDateYear)year))
        return false;
    GDate date = {0};
    g_date_set_dmy(&date, (GDateDay)day, month, (GDateYear)year);
    *epoch_ms = FIRST_MS + DAYS((int64_t)g_date_get_julian(&date) - 1);
    return true;
}

bool instant_parse_duration(const char *text, int64_t *ms)
{
    double total = 0;

    for (bool more = strcmp(text, "0") != 0; more; more = *text) {
        char *end;
        double amount = g_ascii_strtod(text, &end);
        if (!g_ascii_isdigit(*text) || end != text + strspn(text, ".0123456789"))
            return false;
        text = end + strspn(end, " ");
        size_t length = strspn(text, G_CSET_a_2_z), i = 0;
        while (i < G_N_ELEMENTS(units) &&
               (strlen(units[i].name) != length || strncmp(text, units[i].name, length) != 0))
            i++;
        if (i == G_N_ELEMENTS(units))
            return false;
        total += amount * (double)units[i].ms;
        text += length + strspn(text + length, " ");
    }
    if (total > (double)DAYS(36525))
        return false;
    *ms = (int64_t)(total + 0.5);
    return true;
}

char *instant_format_duration(int64_t ms)
{
    GString *text = g_string_new(ms > 0 ? "" : "0s");
    /* Retention is spoken of in hours, so days begin at a week. */
    for (size_t i = ms < DAYS(7); i < G_N_ELEMENTS(units); i++)
        if (ms >= units[i].ms) {
            g_string_append_printf(text, "%" PRId64 "%s", ms / units[i].ms, units[i].name);
            ms %= units[i].ms;
        }
    return g_string_free(text, false);
}

char *instant_spell_duration(int64_t ms)
{
    static const struct {
        const char *name;
        int64_t ms, from_ms;
    } words[] = {{"day", DAYS(1), DAYS(7)},
                 {"hour", HOURS(1), HOURS(1)},
                 {"minute", MINUTES(1), MINUTES(1)},
                 {"second", SECONDS(1), 0}};
    size_t first = 0, last = G_N_ELEMENTS(words) - 1;
    while (first < last && ms < words[first].from_ms)
        first++;
    last = MIN(first + 1, last);
    ms += words[last].ms / 2;
    GString *text = g_string_new(NULL);
    for (size_t i = first; i <= last; ms %= words[i++].ms) {
        int64_t count = ms / words[i].ms;
        if (i == first || count > 0)
            g_string_append_printf(text, "%s%" PRId64 " %s%s", i == first ? "" : " and ", count,
                                   words[i].name, count == 1 ? "" : "s");
    }
    return g_string_free(text, false);
}
