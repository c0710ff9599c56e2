#include "sender/schedule.h"

#include "base/instant.h"
#include "sender/label.h"

enum { LAST_SECOND = 24 * 3600 - 1, LONGEST_PAUSE_DAYS = 64 };

static const char *const weekday_names[] = {"monday", "tuesday",  "wednesday", "thursday",
                                            "friday", "saturday", "sunday",    NULL};
static const struct shape weekday_shape = {SHAPE_WORD, .words = weekday_names};

const struct shape schedule_shape = {
    SHAPE_RECORD, "scheduler",
    .keys = SHAPE_KEYS(
        {"every", &shape_duration,
         "Repeats at this interval, of at least 1s. Alone it counts from the start of the channel; with days "
         "or hours, from `from`."},
        {"daily", &shape_text, "Runs every day at this time, such as \"02:30\"."},
        {"on", &shape_text, "Schedule on Day: runs only on this date, such as 2026-03-01."},
        {"weekly", SHAPE_LIST_OF(&weekday_shape), "Runs only on these days of the week."},
        {"monthly", SHAPE_RANGE(1, 31), "Runs only on this day of the month, in the months that have it."},
        {"at", &shape_text, "The time of day for `on`, `weekly` or `monthly`."},
        {"from", &shape_text, "The time of the day's first run, for `every`. Default 00:00."},
        {"to", &shape_text, "The latest time of day for `every`. Default the end of the day."},
        {"timeZone", &shape_text, "The zone of these days and times, such as Europe/Berlin. Default UTC."})};

#define ON_DAY "Schedule on Day"
#define TO_RECUR "Schedule to Recur"

const char *schedule_labels_of(const char *name)
{
    static const char *const labels[][2] = {{"on", ON_DAY "|Date"}, {"every", TO_RECUR}, {"at", "Time"}};
    for (size_t i = 0; i < G_N_ELEMENTS(labels); i++)
        if (strcmp(name, labels[i][0]) == 0)
            return labels[i][1];
    return NULL;
}

void schedule_describe_labels(json_t *schema)
{
    const json_t *properties = json_object_get(schema, "properties");
    json_t *on = json_object_get(json_object_get(properties, "on"), "anyOf");
    json_t *every = json_object_get(json_object_get(properties, "every"), "anyOf");
    json_array_append_new(on, json_pack("{s:s}", "$ref", "#/definitions/scheduler"));
    json_array_append_new(every, json_pack("{s:s}", "$ref", "#/definitions/scheduler"));
    json_array_append_new(every, json_pack("{s:[ss]}", "enum", "Daily", "daily"));
    label_describe(&(struct screen){&schedule_shape, schedule_labels_of}, schema);
}

/* A time of day with no days beside it recurs daily, so that word adds nothing. A key that comes twice is
 * left in its group, where it is refused. */
struct node *schedule_ungroup(const struct node *node)
{
    if (!node_is(node, NODE_MAP))
        return node_ref(node);
    g_autoptr(Node) flat = node_new(NODE_MAP, node);
    node_foreach (node, entry) {
        bool is_group = label_is(entry->key->text, ON_DAY "|" TO_RECUR) && node_is(entry->value, NODE_MAP);
        bool says_daily = label_is(entry->key->text, TO_RECUR) && node_is(entry->value, NODE_SCALAR) &&
                          label_is(entry->value->text, "Daily");
        if (!is_group && !says_daily)
            node_add(flat, node_ref(entry->key), node_ref(entry->value));
        node_foreach (is_group ? entry->value : NULL, member) {
            if (node_get(node, member->key->text) || node_get(flat, member->key->text))
                return node_ref(node);
            node_add(flat, node_ref(member->key), node_ref(member->value));
        }
    }
    return g_steal_pointer(&flat);
}

static bool has(const struct node *node, const char *key)
{
    return !node_is(node_get(node, key), NODE_NULL);
}

static bool check_keys(const struct node *node, GError **error)
{
    if (has(node, "every") + has(node, "daily") + has(node, "at") != 1)
        return node_fail(node, error, "a scheduler needs exactly one of \"every\", \"daily\" and \"at\"");
    if (has(node, "daily") + has(node, "on") + has(node, "weekly") + has(node, "monthly") > 1)
        return node_fail(node, error,
                         "a scheduler takes only one of \"daily\", \"on\", \"weekly\" and \"monthly\"");
    if (!has(node, "every") && (has(node, "from") || has(node, "to")))
        return node_fail(node, error, "\"from\" and \"to\" apply only with \"every\"");
    if (has(node, "weekly") && node_count(node_get(node, "weekly")) == 0)
        return node_fail(node_get(node, "weekly"), error, "\"weekly\" needs at least one day");
    return true;
}

/* Leaves `seconds` alone if the key is missing. */
static bool read_time(const struct node *node, const char *key, int *seconds, GError **error)
{
    const char *text = node_text(node, key, NULL);
    if (!text)
        return true;
    if (!g_regex_match_simple("^([01]?[0-9]|2[0-3])(:[0-5][0-9]){1,2}\\z", text, 0, 0))
        return node_fail(node_get(node, key), error, "\"%s\" is no time of day; write it as \"02:30\"", text);
    g_auto(GStrv) parts = g_strsplit(text, ":", 0);
    *seconds = 0;
    for (int i = 0, unit = 3600; parts[i]; i++, unit /= 60)
        *seconds += unit * (int)g_ascii_strtoll(parts[i], NULL, 10);
    return true;
}

static bool read_times(struct schedule *schedule, const struct node *node, GError **error)
{
    schedule->every_ms = node_duration_ms(node, "every", 0);
    if (has(node, "every") && schedule->every_ms < SECONDS(1))
        return node_fail(node_get(node, "every"), error, "\"every\" must be at least 1s");
    schedule->last_s = LAST_SECOND;
    if (!read_time(node, "daily", &schedule->first_s, error) ||
        !read_time(node, "at", &schedule->first_s, error) ||
        !read_time(node, "from", &schedule->first_s, error) ||
        !read_time(node, "to", &schedule->last_s, error))
        return false;
    if (schedule->last_s < schedule->first_s)
        return node_fail(node_get(node, "to"), error, "\"to\" is before \"from\"");
    return true;
}

static bool read_days(struct schedule *schedule, const struct node *node, GError **error)
{
    schedule->only_day_ms = -1;
    const char *date = node_text(node, "on", NULL);
    if (date && (!instant_parse_date(date, &schedule->only_day_ms) || schedule->only_day_ms < 0))
        return node_fail(node_get(node, "on"), error, "\"%s\" is no date; write it as 2026-03-01", date);
    node_foreach (node_get(node, "weekly"), day)
        schedule->weekdays |= 1U << node_word(day->value, NULL, weekday_names, 0);
    schedule->day_of_month = (int)node_integer(node, "monthly", 0);
    return true;
}

static bool read_zone(struct schedule *schedule, const struct node *node, GError **error)
{
    const char *name = node_text(node, "timeZone", NULL);
    if (!name)
        schedule->zone = g_time_zone_new_utc();
    else if (g_regex_match_simple("^[A-Za-z+-][A-Za-z0-9_/:+-]*\\z", name, 0,
                                  0)) /* GLib would open any path */
        schedule->zone = g_time_zone_new_identifier(name);
    return schedule->zone || node_fail(node_get(node, "timeZone"), error,
                                       "unknown time zone \"%s\"; write it as Europe/Berlin", name);
}

struct schedule *schedule_read(const struct node *node, GError **error)
{
    struct schedule *schedule = g_new0(struct schedule, 1);
    if (!check_keys(node, error) || !read_times(schedule, node, error) || !read_days(schedule, node, error) ||
        !read_zone(schedule, node, error)) {
        schedule_free(schedule);
        return NULL;
    }
    schedule->from_start = schedule->every_ms && !has(node, "on") && !has(node, "weekly") &&
                           !has(node, "monthly") && !has(node, "from") && !has(node, "to");
    return schedule;
}

void schedule_free(struct schedule *schedule)
{
    g_clear_pointer(&schedule->zone, g_time_zone_unref);
    g_free(schedule);
}

/* A day is given as the UTC midnight of its date. */
static bool runs_on(const struct schedule *schedule, int64_t day_ms)
{
    g_autoptr(GDateTime) day = g_date_time_new_from_unix_utc(day_ms / 1000);
    if (!day)
        return false;
    unsigned weekday = 1U << (g_date_time_get_day_of_week(day) - 1);
    bool fits_week = !schedule->weekdays || (schedule->weekdays & weekday);
    bool fits_month = !schedule->day_of_month || schedule->day_of_month == g_date_time_get_day_of_month(day);
    return fits_week && fits_month;
}

static int64_t instant_on(const struct schedule *schedule, int64_t day_ms, int seconds)
{
    gint64 local_s = day_ms / 1000 + seconds;
    int interval = g_time_zone_adjust_time(schedule->zone, G_TIME_TYPE_DAYLIGHT, &local_s);
    return SECONDS(local_s - g_time_zone_get_offset(schedule->zone, interval));
}

static int64_t next_step(int64_t origin_ms, int64_t every_ms, int64_t now_ms)
{
    return origin_ms + ((now_ms - origin_ms) / every_ms + 1) * every_ms;
}

static int64_t next_on(const struct schedule *schedule, int64_t day_ms, int64_t now_ms)
{
    if (!runs_on(schedule, day_ms))
        return SCHEDULE_NEVER;
    int64_t first_ms = instant_on(schedule, day_ms, schedule->first_s);
    if (first_ms > now_ms)
        return first_ms;
    if (!schedule->every_ms)
        return SCHEDULE_NEVER;
    int64_t next_ms = next_step(first_ms, schedule->every_ms, now_ms);
    return next_ms <= instant_on(schedule, day_ms, schedule->last_s) ? next_ms : SCHEDULE_NEVER;
}

int64_t schedule_next(const struct schedule *schedule, int64_t start_ms, int64_t now_ms)
{
    if (schedule->from_start)
        return next_step(start_ms, schedule->every_ms, MAX(start_ms, now_ms));
    if (schedule->only_day_ms >= 0)
        return next_on(schedule, schedule->only_day_ms, now_ms);
    int64_t yesterday_ms = (now_ms / DAYS(1) - 1) * DAYS(1); /* it may still be that day in the zone */
    int64_t next_ms = SCHEDULE_NEVER;
    for (int i = 0; i <= LONGEST_PAUSE_DAYS && next_ms == SCHEDULE_NEVER; i++)
        next_ms = next_on(schedule, yesterday_ms + DAYS(i), now_ms);
    return next_ms;
}
