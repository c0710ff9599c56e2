/* A storm is too many of one thing inside a window of timer time. A step starts every count afresh, since a
 * script that restarts a consumer many times is not the consumer's fault. */
#include "conformance/checker/model.h"
#include "wire/entry.h"

/* The requests that a healthy consumer makes only now and then. */
static const char *const opening_points[] = {"oauth.token",      "soap.login",       "pubsub.subscribe",
                                             "cometd.handshake", "cometd.subscribe", NULL};

static GArray *new_times(void)
{
    return g_array_new(false, false, sizeof(int64_t));
}

void traffic_init(struct traffic *traffic)
{
    traffic->tries = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    traffic->logins = new_times();
}

void traffic_clear(struct traffic *traffic)
{
    g_hash_table_unref(traffic->tries);
    g_array_unref(traffic->logins);
    g_free(traffic->retry_storm.point);
    g_free(traffic->login_storm.point);
}

static void note(struct storm *storm, GArray *times, unsigned most, int64_t window_ms, const char *point,
                 const json_t *entry)
{
    int64_t now_ms = entry_integer(entry, "ms");
    if (times->len == most)
        g_array_remove_index(times, 0);
    g_array_append_val(times, now_ms);
    if (times->len < most || now_ms - g_array_index(times, int64_t, 0) > window_ms)
        return;
    if (storm->count == 0)
        *storm = (struct storm){most - 1, entry_integer(entry, "seq"), g_strdup(point)};
    storm->count++;
}

/* `key` tells one thing that is tried from another. */
static void note_try(struct traffic *traffic, const char *point, const char *key, const json_t *entry)
{
    char *name = g_strconcat(point, " ", key, NULL);
    GArray *times = g_hash_table_lookup(traffic->tries, name);
    if (times)
        g_free(name);
    else
        g_hash_table_insert(traffic->tries, name, times = new_times());
    note(&traffic->retry_storm, times, RETRY_STORM_TRIES, RETRY_STORM_MS, point, entry);
}

void traffic_read(struct traffic *traffic, const char *kind, const json_t *entry)
{
    const char *point = json_text(entry, "point");
    if (strcmp(kind, ENTRY_STEP) == 0) {
        g_hash_table_remove_all(traffic->tries);
        g_array_set_size(traffic->logins, 0);
    } else if (strcmp(kind, ENTRY_LOGIN) == 0) {
        note(&traffic->login_storm, traffic->logins, LOGIN_STORM_LOGINS, LOGIN_STORM_MS, "login", entry);
    } else if (strcmp(kind, ENTRY_REQUEST) == 0 && point && g_strv_contains(opening_points, point)) {
        note_try(traffic, point, json_text(entry, "client"), entry);
    } else if (strcmp(kind, ENTRY_CALL) == 0 && entry_integer(entry, "status") / 100 != 2) {
        note_try(traffic, "target", json_text(entry, "body"), entry);
    }
}
