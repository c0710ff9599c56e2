#include "sender/source/duplicates.h"

#include "base/instant.h"

#define STORED_MS DAYS(4)

static const char table[] = "CREATE TABLE IF NOT EXISTS seen (channel TEXT, event TEXT, seen_ms INTEGER,"
                            " PRIMARY KEY (channel, event)) WITHOUT ROWID;"
                            "CREATE INDEX IF NOT EXISTS seen_by_time ON seen (seen_ms)";

struct seen_key {
    GList link;
    int64_t seen_ms;
    char key[];
};

struct duplicates {
    struct channel *channel;
    GHashTable *keys; /* a set of the keys inside sightings */
    GQueue sightings; /* oldest first */
    bool held;
    int64_t renewed_ms; /* no sighting counts as older than this */
};

struct duplicates *duplicates_new(struct channel *channel, GError **error)
{
    if (channel->settings->persistent_dedupe && !state_define(channel->env.state, table, error))
        return NULL;
    struct duplicates *duplicates = g_new(struct duplicates, 1);
    *duplicates = (struct duplicates){channel, g_hash_table_new(g_str_hash, g_str_equal)};
    return duplicates;
}

void duplicates_free(struct duplicates *duplicates)
{
    g_hash_table_unref(duplicates->keys);
    for (GList *link; (link = g_queue_pop_head_link(&duplicates->sightings));)
        g_free(link->data);
    g_free(duplicates);
}

static struct seen_key *find(const struct duplicates *duplicates, const char *key)
{
    char *held = g_hash_table_lookup(duplicates->keys, key);
    return held ? (struct seen_key *)(held - offsetof(struct seen_key, key)) : NULL;
}

static void drop(struct duplicates *duplicates, struct seen_key *sighting)
{
    g_hash_table_remove(duplicates->keys, sighting->key);
    g_queue_unlink(&duplicates->sightings, &sighting->link);
    g_free(sighting);
}

static void add(struct duplicates *duplicates, const char *key, int64_t now_ms)
{
    size_t size = strlen(key) + 1;
    struct seen_key *sighting = g_malloc(sizeof *sighting + size);
    *sighting = (struct seen_key){.link.data = sighting, .seen_ms = now_ms};
    memcpy(sighting->key, key, size);
    g_hash_table_add(duplicates->keys, sighting->key);
    g_queue_push_tail_link(&duplicates->sightings, &sighting->link);
}

void duplicates_hold(struct duplicates *duplicates, bool held)
{
    if (duplicates->held && !held)
        duplicates->renewed_ms = loop_calendar_ms(duplicates->channel->loop);
    duplicates->held = held;
}

static bool must_go(const struct duplicates *duplicates, const struct seen_key *oldest, int64_t now_ms)
{
    int64_t age_ms = now_ms - MAX(oldest->seen_ms, duplicates->renewed_ms);
    bool has_expired = !duplicates->held && age_ms >= duplicates->channel->settings->expiration_ms;
    return has_expired || duplicates->sightings.length > DUPLICATES_MAX;
}

/* A managed subscription repeats a run of events, so one repeat is a sign that the next will follow. */
static bool note_in_window(struct duplicates *duplicates, const char *key, int64_t now_ms)
{
    const struct settings *settings = duplicates->channel->settings;
    for (struct seen_key *oldest;
         (oldest = g_queue_peek_head(&duplicates->sightings)) && must_go(duplicates, oldest, now_ms);)
        drop(duplicates, oldest);
    struct seen_key *known = find(duplicates, key);
    if (!known)
        add(duplicates, key, now_ms);
    else if (duplicates->channel->safeguards && settings_have(settings, TRAIT_MANAGED))
        duplicates->renewed_ms = now_ms;
    return known != NULL;
}

static bool note_in_state(const struct channel *channel, const char *key, int64_t now_ms)
{
    struct state *state = channel->env.state;
    sqlite3_stmt *prune = state_statement(state, "DELETE FROM seen WHERE seen_ms < ?");
    sqlite3_bind_int64(prune, 1, now_ms - STORED_MS);
    state_write(state, prune, NULL);
    sqlite3_stmt *insert = state_statement(state, "INSERT OR IGNORE INTO seen VALUES (?, ?, ?)");
    sqlite3_bind_text(insert, 1, channel->settings->name, -1, SQLITE_STATIC);
    sqlite3_bind_text(insert, 2, key, -1, SQLITE_STATIC);
    sqlite3_bind_int64(insert, 3, now_ms);
    return state_write(state, insert, NULL) && sqlite3_changes(state_db(state)) == 0;
}

bool duplicates_note(struct duplicates *duplicates, const char *key)
{
    const struct channel *channel = duplicates->channel;
    int64_t now_ms = loop_calendar_ms(channel->loop);
    return note_in_window(duplicates, key, now_ms) ||
           (channel->settings->persistent_dedupe && note_in_state(channel, key, now_ms));
}

void duplicates_forget(struct duplicates *duplicates, const char *key)
{
    struct seen_key *sighting = find(duplicates, key);
    if (sighting)
        drop(duplicates, sighting);
}
