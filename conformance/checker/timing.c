#include "conformance/checker/timing.h"

#include "base/instant.h"

#include <math.h>

/* A day with an optional time, fraction (1) and zone (2); or else a number that is long enough to count from
 * 1970 (3). */
#define STAMP_PATTERN                                                                                        \
    "\\d{4}-\\d\\d-\\d\\d(?:[T ]\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(Z|[+-]\\d\\d(?::?\\d\\d)?)?)?|"               \
    "(?<![\\da-zA-Z.])(-?\\d{8,16}(?:\\.\\d+)?(?:[eE]\\+?\\d+)?|-?\\d\\.\\d+[eE]\\+?\\d\\d?)(?![\\da-zA-Z])"

enum { GROUP_FRACTION = 1, GROUP_ZONE, GROUP_NUMBER };

#define LARGEST_OFFSET_MS HOURS(14)
#define OFFSET_STEP_MS MINUTES(15)
#define LAST_INSTANT_MS DAYS(3000000)

struct stamp {
    int64_t ms; /* as if in UTC, where it has no zone */
    bool is_day, has_fraction, has_zone;
};

static bool read_stamp(const char *text, struct stamp *stamp)
{
    stamp->is_day = text && instant_parse_date(text, &stamp->ms);
    return stamp->is_day || (text && instant_parse(text, &stamp->ms));
}

bool timing_applies(const json_t *value)
{
    return read_stamp(json_string_value(value), &(struct stamp){0});
}

static int64_t round_down(int64_t ms, int64_t unit_ms)
{
    return ms - (ms % unit_ms + unit_ms) % unit_ms;
}

static bool is_another_field(const struct arrival *arrival, const struct stamp *sent, const struct stamp *day)
{
    const char *path;
    json_t *value;
    struct stamp other;
    json_object_foreach (arrival->fields, path, value)
        if (read_stamp(json_string_value(value), &other) && other.ms != sent->ms &&
            round_down(other.ms, DAYS(1)) == day->ms)
            return true;
    return false;
}

/* The day of an instant depends on the zone. */
static enum timing compare_with_day(const struct arrival *arrival, const struct stamp *sent,
                                    const struct stamp *day)
{
    bool is_near = ABS(day->ms - round_down(sent->ms, DAYS(1))) <= DAYS(1);
    return is_near && !is_another_field(arrival, sent, day) ? TIMING_DAY : TIMING_ABSENT;
}

/* A day that is taken for its midnight in UTC, and shown in a zone to the west, becomes the day before. */
static enum timing compare_days(const struct arrival *arrival, const struct stamp *sent,
                                const struct stamp *found)
{
    if (found->ms == sent->ms)
        return TIMING_EXACT;
    bool is_day_before = found->is_day && found->ms == sent->ms - DAYS(1);
    return is_day_before && !is_another_field(arrival, sent, found) ? TIMING_SHIFTED : TIMING_ABSENT;
}

static enum timing compare(const struct arrival *arrival, const struct stamp *sent, const struct stamp *found)
{
    if (sent->is_day)
        return compare_days(arrival, sent, found);
    if (found->is_day)
        return compare_with_day(arrival, sent, found);
    int64_t offset_ms = round_down(found->ms, SECONDS(1)) - round_down(sent->ms, SECONDS(1));
    bool has_same_fraction = found->ms - offset_ms == sent->ms;
    if (ABS(offset_ms) > LARGEST_OFFSET_MS || offset_ms % OFFSET_STEP_MS != 0)
        return TIMING_ABSENT;
    if (offset_ms != 0 && found->has_zone)
        return TIMING_SHIFTED;
    if (found->has_fraction && !has_same_fraction)
        return TIMING_WRONG_FRACTION;
    if (offset_ms != 0)
        return TIMING_LOCAL;
    return has_same_fraction ? TIMING_EXACT : TIMING_SECONDS;
}

/* The number may count seconds, milliseconds or microseconds. */
static enum timing compare_number(const struct arrival *arrival, const struct stamp *sent, double number)
{
    static const double units_ms[] = {1000, 1, 0.001};
    enum timing best = TIMING_ABSENT;
    for (size_t i = 0; i < G_N_ELEMENTS(units_ms); i++) {
        double ms = number * units_ms[i];
        if (fabs(ms) > (double)LAST_INSTANT_MS)
            continue;
        struct stamp found = {
            .ms = llround(ms), .has_fraction = units_ms[i] <= 1 || number != trunc(number), .has_zone = true};
        enum timing timing = compare(arrival, sent, &found);
        best = MIN(best, timing);
    }
    return best;
}

static bool has_group(const GMatchInfo *match, int group)
{
    int start = -1;
    return g_match_info_fetch_pos(match, group, &start, NULL) && start >= 0;
}

static enum timing compare_match(const struct arrival *arrival, const struct stamp *sent,
                                 const GMatchInfo *match, const char *text)
{
    if (has_group(match, GROUP_NUMBER))
        return compare_number(arrival, sent, g_ascii_strtod(text, NULL));
    struct stamp found = {.has_fraction = has_group(match, GROUP_FRACTION),
                          .has_zone = has_group(match, GROUP_ZONE)};
    g_autofree char *day = g_strndup(text, INSTANT_DATE_LENGTH);
    struct stamp found_day;
    if (sent->is_day && read_stamp(day, &found_day) && found_day.ms == sent->ms)
        return TIMING_EXACT;
    return read_stamp(text, &found) ? compare(arrival, sent, &found) : TIMING_ABSENT;
}

enum timing timing_of(const struct arrival *arrival, const json_t *value, GString *written)
{
    g_autoptr(GRegex) stamps = g_regex_new(STAMP_PATTERN, G_REGEX_RAW, 0, NULL);
    enum timing best = TIMING_ABSENT;
    struct stamp sent;
    if (!read_stamp(json_string_value(value), &sent))
        return best;
    for (unsigned i = 0; best != TIMING_EXACT && i < arrival->plains->len; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        for (g_regex_match(stamps, arrival->plains->pdata[i], 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL)) {
            g_autofree char *text = g_match_info_fetch(match, 0);
            enum timing timing = compare_match(arrival, &sent, match, text);
            if (timing < best && written)
                g_string_assign(written, text);
            best = MIN(best, timing);
        }
    }
    return best;
}
