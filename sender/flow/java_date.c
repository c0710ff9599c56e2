#include "sender/flow/java_date.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

/* The first row that a run of a letter is long enough for applies. */
static const struct date_letter {
    char letter;
    int min_count;
    const char *format;
    bool is_number; /* padded with zeros to the length of the run */
} fields[] = {
    {'y', 3, "%Y", true},  {'y', 2, "%y"},        {'y', 1, "%Y"},        {'Y', 3, "%G"},
    {'M', 4, "%B"},        {'M', 3, "%b"},        {'M', 1, "%-m", true}, {'d', 1, "%-d", true},
    {'D', 1, "%-j", true}, {'H', 1, "%-H", true}, {'h', 1, "%-I", true}, {'m', 1, "%-M", true},
    {'s', 1, "%-S", true}, {'E', 4, "%A"},        {'E', 1, "%a"},        {'a', 1, "%p"},
    {'u', 1, "%u", true},  {'z', 1, "%Z"},        {'Z', 1, "%z"},        {'X', 3, "%:z"},
    {'X', 2, "%z"},        {'X', 1, "%:::z"},
};

static bool append_field(GString *out, GDateTime *time, char letter, int count)
{
    if (letter == 'S') {
        g_string_append_printf(out, "%0*d", count, g_date_time_get_microsecond(time) / 1000);
        return true;
    }
    if (letter == 'X' && g_date_time_get_utc_offset(time) == 0) {
        g_string_append_c(out, 'Z');
        return true;
    }
    for (const struct date_letter *field = fields; field < fields + G_N_ELEMENTS(fields); field++) {
        if (field->letter != letter || count < field->min_count)
            continue;
        g_autofree char *text = g_date_time_format(time, field->format);
        for (int length = (int)strlen(text); field->is_number && length < count; length++)
            g_string_append_c(out, '0');
        g_string_append(out, text);
        return true;
    }
    return false;
}

char *java_date_format(int64_t epoch_ms, const char *zone, const char *pattern)
{
    g_autoptr(GTimeZone) place = g_time_zone_new_identifier(zone);
    g_autoptr(GDateTime) second = g_date_time_new_from_unix_utc(epoch_ms / 1000);
    g_autoptr(GDateTime) exact = second ? g_date_time_add(second, epoch_ms % 1000 * 1000) : NULL;
    g_autoptr(GDateTime) time = place && exact ? g_date_time_to_timezone(exact, place) : NULL;
    GString *out = g_string_new(NULL);
    bool is_quoted = false, is_known = time != NULL;
    for (const char *at = pattern; is_known && *at;) {
        int count = 1;
        if (at[0] == '\'' && at[1] == '\'') {
            g_string_append_c(out, '\'');
            count = 2;
        } else if (*at == '\'') {
            is_quoted = !is_quoted;
        } else if (is_quoted || !g_ascii_isalpha(*at)) {
            g_string_append_c(out, *at);
        } else {
            count = (int)strspn(at, (char[]){*at, '\0'});
            is_known = append_field(out, time, *at, count);
        }
        at += count;
    }
    return g_string_free(out, !is_known);
}
