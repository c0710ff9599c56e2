/* The expectations that are read straight from journal entries. */
#include "base/instant.h"
#include "base/json_text.h"
#include "conformance/expect/probe.h"
#include "sim/fault_points.h"
#include "wire/entry.h"

/* Replaces the text under `body` by what it holds, if that is JSON. */
static void parse_body(json_t *entry)
{
    const json_t *body = json_object_get(entry, "body");
    json_t *parsed = json_is_string(body) ? json_read(json_string_value(body), json_string_length(body),
                                                      JSON_MAX_VALUES, JSON_ALLOW_NUL, NULL)
                                          : NULL;
    if (parsed)
        json_object_set_new(entry, "body", parsed);
}

/* Leaves what the entry says, without where and when it was written. */
static json_t *strip(json_t *entry)
{
    static const char *const keys[] = {"seq", "at", "ms", "kind"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        json_object_del(entry, keys[i]);
    return entry;
}

static json_t *stripped_entries(const struct probe *probe, const char *kind)
{
    json_t *entries = probe_entries(probe, kind);
    for (size_t i = 0; i < json_array_size(entries); i++)
        strip(json_array_get(entries, i));
    return entries;
}

bool test_target(const struct probe *probe)
{
    g_autoptr(json_t) calls = probe_entries(probe, ENTRY_CALL);
    json_t *bodies = json_array(), *call;
    size_t i;
    json_array_foreach (calls, i, call) {
        if (json_integer_value(json_object_get(call, "status")) / 100 != 2)
            continue;
        if (!node_is(probe->pattern, NODE_SCALAR))
            parse_body(call);
        json_array_append(bodies, json_object_get(call, "body"));
    }
    return probe_match(probe, NULL, probe->pattern, bodies);
}

static void add_steps(const struct probe *probe, const json_t *by_id)
{
    g_autoptr(json_t) entries = stripped_entries(probe, ENTRY_STEPPED);
    json_t *entry;
    size_t i;
    json_array_foreach (entries, i, entry) {
        json_t *steps = json_object_get(json_object_get(by_id, json_text_or(entry, "message", "")), "steps");
        parse_body(entry);
        json_object_set(steps, json_text_or(entry, "step", ""), entry);
    }
}

/* The last ending of a message is the one that counts. */
static void add_endings(const struct probe *probe, const json_t *by_id)
{
    g_autoptr(json_t) entries = stripped_entries(probe, ENTRY_FINISHED);
    json_t *entry;
    size_t i;
    json_array_foreach (entries, i, entry) {
        json_t *message = json_object_get(by_id, json_text_or(entry, "message", ""));
        json_object_del(message, "error");
        json_object_set_new(message, "handled", json_false());
        json_object_update(message, entry);
    }
}

bool test_messages(const struct probe *probe)
{
    g_autoptr(json_t) by_id = json_object();
    json_t *messages = stripped_entries(probe, ENTRY_RECEIVED), *message;
    size_t i;
    json_array_foreach (messages, i, message) {
        parse_body(message);
        json_object_set_new(message, "status", json_string("processing"));
        json_object_set_new(message, "steps", json_object());
        json_object_set(by_id, json_text_or(message, "message", ""), message);
    }
    add_steps(probe, by_id);
    add_endings(probe, by_id);
    return probe_match(probe, NULL, probe->pattern, messages);
}

bool test_errors(const struct probe *probe)
{
    return probe_match(probe, NULL, probe->pattern, stripped_entries(probe, ENTRY_ERROR));
}

bool test_runs(const struct probe *probe)
{
    return probe_match(probe, NULL, probe->pattern, stripped_entries(probe, ENTRY_RUN));
}

bool test_mail(const struct probe *probe)
{
    return probe_match(probe, NULL, probe->pattern, stripped_entries(probe, ENTRY_MAIL));
}

bool check_journal(struct rehearsal *rehearsal, const struct node *pattern, GError **error)
{
    return check_keys(pattern, "kind of entry", entry_kinds, error);
}

static void list_entry(json_t *summary, json_t *entry)
{
    parse_body(entry);
    json_array_append(summary_part(summary, "entries", json_array), entry);
}

bool test_journal(const struct probe *probe)
{
    node_foreach (probe->pattern, entry) {
        json_t *summary = probe_summary(probe, (const char *const[]){entry->key->text, NULL}, list_entry);
        if (!probe_match(probe, entry->key->text, entry->value,
                         json_incref(summary_part(summary, "entries", json_array))))
            return false;
    }
    return true;
}

static const struct shape request_times_shape = {
    SHAPE_RECORD, "requests",
    .keys = SHAPE_KEYS(
        {"count", &shape_any, "Their number."},
        {"gaps", &shape_any,
         "The timer time from each to the next: a list such as `[1s, 2s]`, or bounds for all of them "
         "such as `{$gte: 1s}`."})};

const struct shape requests_shape = {
    SHAPE_MAP, .item = SHAPE_EITHER_OF(&shape_count, &request_times_shape, &shape_any_map)};

static bool is_bound(const struct node *key)
{
    return key && (g_str_equal(key->text, "$gte") || g_str_equal(key->text, "$lte"));
}

/* Beside a list, a bound would mean its length, so under `gaps` it must be a duration. */
static bool check_gaps(const struct node *gaps, GError **error)
{
    int64_t ms;
    node_foreach (gaps, entry)
        if (is_bound(entry->key) &&
            (node_as_integer(entry->value, &ms) || !instant_parse_duration(entry->value->text, &ms)))
            return node_fail(entry->value, error, "a bound on gaps is a duration with its unit, such as 1s");
    return !gaps || node_count(gaps) > 0 || node_is(gaps, NODE_LIST) ||
           node_fail(gaps, error, "expected a list of durations, or bounds such as {$gte: 1s}");
}

bool check_requests(struct rehearsal *rehearsal, const struct node *pattern, GError **error)
{
    if (!check_keys(pattern, "point", fault_point_names, error))
        return false;
    node_foreach (pattern, entry) {
        bool has_parts = pattern_has_keys(entry->value);
        const struct node *count = has_parts ? node_get(entry->value, "count") : entry->value;
        if (!node_is(entry->value, NODE_SCALAR) && node_count(entry->value) == 0)
            return node_fail(entry->key, error, "expected a number of requests, or `count` and `gaps`");
        if ((has_parts && !shape_check(&request_times_shape, entry->value, error)) ||
            (count && !pattern_check_amount(count, false, error)) ||
            !check_gaps(node_get(entry->value, "gaps"), error))
            return false;
    }
    return true;
}

static bool bounds_each_gap(const struct node *pattern)
{
    return node_get(pattern, "$gte") || node_get(pattern, "$lte");
}

/* Keeps for each point its `count`, the time of the `last`, the `gaps`, and the `shortest` and `longest` of
 * those. */
static void count_request(json_t *summary, json_t *request)
{
    json_t *point = summary_part(summary, json_text_or(request, "point", ""), json_object);
    json_int_t count = json_integer_value(json_object_get(point, "count"));
    json_int_t gap_ms = json_integer_value(json_object_get(request, "ms")) -
                        json_integer_value(json_object_get(point, "last"));
    json_object_set_new(point, "count", json_integer(count + 1));
    json_object_set(point, "last", json_object_get(request, "ms"));
    if (count == 0)
        return;
    json_array_append_new(summary_part(point, "gaps", json_array), json_integer(gap_ms));
    if (count == 1 || gap_ms < json_integer_value(json_object_get(point, "shortest")))
        json_object_set_new(point, "shortest", json_integer(gap_ms));
    if (count == 1 || gap_ms > json_integer_value(json_object_get(point, "longest")))
        json_object_set_new(point, "longest", json_integer(gap_ms));
}

static bool match_gaps(const struct probe *probe, const char *name, const struct node *pattern, json_t *point)
{
    g_autofree char *label = g_strconcat(name, " gaps in ms", NULL);
    if (!bounds_each_gap(pattern))
        return probe_match(probe, label, pattern, json_incref(summary_part(point, "gaps", json_array)));
    return probe_match(probe, label, pattern, json_incref(json_object_get(point, "shortest"))) &&
           probe_match(probe, label, pattern, json_incref(json_object_get(point, "longest")));
}

bool test_requests(const struct probe *probe)
{
    json_t *points = probe_summary(probe, (const char *const[]){ENTRY_REQUEST, NULL}, count_request);
    node_foreach (probe->pattern, wanted) {
        const char *name = wanted->key->text;
        json_t *point = summary_part(points, name, json_object);
        json_int_t count = json_integer_value(json_object_get(point, "count"));
        const struct node *number =
            pattern_has_keys(wanted->value) ? node_get(wanted->value, "count") : wanted->value;
        const struct node *spacing = node_get(wanted->value, "gaps");
        if (number && !probe_match(probe, name, number, json_integer(count)))
            return false;
        if (spacing && !match_gaps(probe, name, spacing, point))
            return false;
    }
    return true;
}

static const struct shape queue_parts_shape = {
    SHAPE_RECORD, "queues",
    .keys = SHAPE_KEYS({"waiting", &shape_any, "The messages that wait for a retry."},
                       {"deadLettered", &shape_any, "Those whose retries ran out."})};

const struct shape queues_shape = {
    SHAPE_MAP, .item = SHAPE_EITHER_OF(&shape_count, SHAPE_LIST_OF(&shape_any), &queue_parts_shape)};

bool check_queues(struct rehearsal *rehearsal, const struct node *pattern, GError **error)
{
    node_foreach (pattern, queue) {
        if (!pattern_has_keys(queue->value) && !pattern_check_amount(queue->value, true, error))
            return false;
        node_foreach (pattern_has_keys(queue->value) ? queue->value : NULL, part)
            if (!pattern_check_amount(part->value, true, error))
                return false;
    }
    return true;
}

/* Keeps for each queue those `waiting`, by message, and a list of those `deadLettered`. */
static void follow_queue(json_t *summary, json_t *entry)
{
    json_t *queue = summary_part(summary, json_text_or(entry, "queue", ""), json_object);
    json_t *waiting = summary_part(queue, "waiting", json_object);
    bool is_queued = g_str_equal(json_text_or(entry, "kind", ""), ENTRY_QUEUED);
    if (g_str_equal(json_text_or(entry, "kind", ""), ENTRY_DEAD_LETTERED))
        json_array_append(summary_part(queue, "deadLettered", json_array), strip(entry));
    if (is_queued)
        json_object_set(waiting, json_text_or(entry, "message", ""), strip(entry));
    else
        json_object_del(waiting, json_text_or(entry, "message", ""));
}

/* {waiting: [...], deadLettered: [...]}, each in the order first queued. */
static json_t *read_queue(const struct probe *probe, const char *name)
{
    static const char *const kinds[] = {ENTRY_QUEUED, ENTRY_DEQUEUED, ENTRY_DEAD_LETTERED, NULL};
    json_t *queue = summary_part(probe_summary(probe, kinds, follow_queue), name, json_object);
    json_t *list = json_array(), *entry;
    const char *message;
    json_object_foreach (json_object_get(queue, "waiting"), message, entry)
        json_array_append(list, entry);
    return json_pack("{sosO}", "waiting", list, "deadLettered",
                     summary_part(queue, "deadLettered", json_array));
}

bool test_queues(const struct probe *probe)
{
    node_foreach (probe->pattern, entry) {
        g_autoptr(json_t) queue = read_queue(probe, entry->key->text);
        json_t *actual = pattern_has_keys(entry->value) ? queue : json_object_get(queue, "waiting");
        if (!probe_match(probe, entry->key->text, entry->value, json_incref(actual)))
            return false;
    }
    return true;
}
