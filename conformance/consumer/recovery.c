#include "conformance/consumer/recovery.h"

#include "base/json_text.h"
#include "wire/entry.h"

/* After a fault at one of these the subscription goes on, so only the target shows that the consumer does. */
static const char *const points_beside_the_stream[] = {"target", "pubsub.getSchema", "rest.query",
                                                       "rest.queryMore", NULL};

struct recovery_scan {
    json_t *recoveries;
    json_t *trouble; /* that the consumer is yet to get over; or NULL */
    int64_t began_ms, ended_ms;
    bool beside_the_stream;
};

static json_int_t number(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static void add(json_t *object, const char *key, json_int_t more)
{
    if (object)
        json_object_set_new(object, key, json_integer(number(object, key) + more));
}

static void note_trouble(struct recovery_scan *reading, const json_t *entry, const char *name)
{
    if (!reading->trouble) {
        reading->trouble = json_pack("{sisisi}", "tries", 0, "logins", 0, "deliveries", 0);
        reading->began_ms = number(entry, "ms");
        reading->beside_the_stream = g_strv_contains(points_beside_the_stream, name);
    }
    reading->ended_ms = number(entry, "ms");
    json_object_set_new(reading->trouble, "after", json_string(name));
}

static void note_return(struct recovery_scan *reading, const json_t *entry, const char *kind)
{
    json_object_set_new(reading->trouble, "by", json_string(kind));
    add(reading->trouble, "ms", number(entry, "ms") - reading->ended_ms);
    add(reading->trouble, "troubleMs", reading->ended_ms - reading->began_ms);
    json_array_append_new(reading->recoveries, g_steal_pointer(&reading->trouble));
}

static bool shows_return(const struct recovery_scan *reading, const json_t *entry, const char *kind)
{
    if (reading->beside_the_stream)
        return strcmp(kind, ENTRY_CALL) == 0 && number(entry, "status") / 100 == 2;
    return strcmp(kind, ENTRY_SUBSCRIBED) == 0 || strcmp(kind, ENTRY_DELIVERED) == 0;
}

static void read_entry(struct recovery_scan *reading, const json_t *entry, const char *kind)
{
    const char *step = strcmp(kind, ENTRY_STEP) == 0 ? json_text_or(entry, "step", "") : "";
    bool restarts_it = g_strv_contains((const char *const[]){"stop", "kill", "restart", NULL}, step);
    bool is_setback =
        strcmp(kind, ENTRY_FAULT) == 0 && strcmp(json_text_or(entry, "effect", ""), "delay") != 0;
    json_t *last = json_array_get(reading->recoveries, json_array_size(reading->recoveries) - 1);

    if (strcmp(kind, ENTRY_DELIVERED) == 0)
        add(reading->trouble ? reading->trouble : last, "deliveries", number(entry, "count"));
    if (is_setback) {
        note_trouble(reading, entry, json_text_or(entry, "point", ""));
        add(reading->trouble, "tries", 1);
    } else if (!reading->trouble) {
        return;
    } else if (strcmp(step, "heal") == 0) {
        note_trouble(reading, entry, step);
    } else if (restarts_it) {
        json_decref(g_steal_pointer(&reading->trouble));
    } else if (strcmp(kind, ENTRY_LOGIN) == 0) {
        add(reading->trouble, "logins", 1);
    } else if (shows_return(reading, entry, kind)) {
        note_return(reading, entry, kind);
    }
}

json_t *recovery_list(const struct journal *journal)
{
    static const char *const kinds[] = {ENTRY_STEP,       ENTRY_FAULT,     ENTRY_LOGIN, ENTRY_CALL,
                                        ENTRY_SUBSCRIBED, ENTRY_DELIVERED, NULL};
    struct recovery_scan reading = {.recoveries = json_array()};
    for (int64_t seq = journal_first(journal); seq <= journal_last(journal); seq++) {
        const char *kind = journal_kind(journal, seq);
        g_autoptr(json_t) entry = g_strv_contains(kinds, kind) ? journal_parse(journal, seq) : NULL;
        if (entry)
            read_entry(&reading, entry, kind);
    }
    json_decref(reading.trouble);
    return reading.recoveries;
}
