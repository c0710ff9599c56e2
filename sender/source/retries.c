#include "sender/source/retries.h"

#include "base/instant.h"
#include "wire/entry.h"

#include <string.h>

/* Longer than the org keeps events. */
#define STORED_MS DAYS(4)

/* When an event first failed is stored, so that short runs add up. */
static const char table[] = "CREATE TABLE IF NOT EXISTS failures (channel TEXT, event TEXT, first_ms INTEGER,"
                            " PRIMARY KEY (channel, event)) WITHOUT ROWID;"
                            "CREATE INDEX IF NOT EXISTS failures_by_time ON failures (first_ms)";

bool retries_init(struct retries *retries, struct channel *channel, GError **error)
{
    *retries = (struct retries){.channel = channel};
    bool is_used = channel->safeguards && settings_have(channel->settings, TRAIT_MANAGED);
    return !is_used || state_define(channel->env.state, table, error);
}

static sqlite3_stmt *statement_for(const struct channel *channel, const char *key, const char *sql)
{
    sqlite3_stmt *statement = state_statement(channel->env.state, sql);
    sqlite3_bind_text(statement, 1, channel->settings->name, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, key, -1, SQLITE_STATIC);
    return statement;
}

/* Stores now as the time of the event's first failure, unless one is stored. Returns that time. */
static int64_t note_first_failure(const struct channel *channel, const char *key)
{
    struct state *state = channel->env.state;
    int64_t now_ms = loop_calendar_ms(channel->loop);
    state_begin(state);
    sqlite3_stmt *prune = state_statement(state, "DELETE FROM failures WHERE first_ms < ?");
    sqlite3_bind_int64(prune, 1, now_ms - STORED_MS);
    state_write(state, prune, NULL);
    sqlite3_stmt *insert = statement_for(channel, key, "INSERT OR IGNORE INTO failures VALUES (?, ?, ?)");
    sqlite3_bind_int64(insert, 3, now_ms);
    state_write(state, insert, NULL);
    sqlite3_stmt *row =
        statement_for(channel, key, "SELECT first_ms FROM failures WHERE channel = ? AND event = ?");
    int64_t first_ms = state_next_row(state, row) ? sqlite3_column_int64(row, 0) : now_ms;
    sqlite3_reset(row);
    state_commit(state, NULL);
    return first_ms;
}

static const char *keep(struct retry *retry, const char *text)
{
    return text ? g_string_chunk_insert(retry->texts, text) : NULL;
}

void retries_follow(struct retries *retries, const struct received_event *event, const char *key)
{
    struct retry *retry = g_new(struct retry, 1);
    *retry = (struct retry){.event = *event, .texts = g_string_chunk_new(256), .number = ++retries->followed};
    retry->key = keep(retry, key);
    retry->event.id = keep(retry, event->id);
    retry->event.json = g_string_new_len(event->json->str, (gssize)event->json->len);
    if (event->replay_size > 0)
        retry->event.replay = (const uint8_t *)g_string_chunk_insert_len(
            retry->texts, (const char *)event->replay, (gssize)event->replay_size);
    for (size_t i = 0; i < G_N_ELEMENTS(event->headers); i++)
        retry->event.headers[i] = keep(retry, event->headers[i]);
    g_queue_push_tail(&retries->flying, retry);
}

static void retry_free(void *data)
{
    struct retry *retry = data;
    g_string_free((GString *)retry->event.json, true);
    g_string_chunk_free(retry->texts);
    g_free(retry);
}

static struct retry *take_flying(struct retries *retries, const char *key)
{
    for (GList *link = retries->flying.head; link; link = link->next) {
        struct retry *retry = link->data;
        if (strcmp(retry->key, key) == 0) {
            g_queue_delete_link(&retries->flying, link);
            return retry;
        }
    }
    return NULL;
}

static void drop(struct retries *retries, struct retry *retry)
{
    if (retry->has_failed) {
        retries->blocking -= !retry->is_set_aside;
        retries->bytes -= retry->event.json->len;
    }
    retry_free(retry);
}

/* If nothing later has succeeded, the fault may be the target's, and there is nothing to send again either.
 */
static bool should_set_aside(const struct retries *retries, const struct retry *retry)
{
    int64_t failing_ms = loop_calendar_ms(retries->channel->loop) - retry->failing_since_ms;
    return !retry->is_set_aside && retries->last_success > retry->number &&
           failing_ms >= MINUTES(RETRIES_SET_ASIDE_MINUTES);
}

static void set_aside(struct retries *retries, struct retry *retry)
{
    struct channel *channel = retries->channel;
    retry->is_set_aside = true;
    retries->blocking--;
    g_autoptr(GString) replay = g_string_new(NULL);
    event_write_replay(replay, retry->event.replay, retry->event.replay_size);
    GString *entry = channel_entry(channel, ENTRY_SET_ASIDE);
    jw_put_string(entry, "replayId", replay->str);
    jw_put_optional(entry, "eventId", retry->event.id);
    channel_entry_end(channel);
    channel_log(
        channel, LOG_WARNING,
        "The event with replay ID %s has failed for %d minutes while later ones succeeded, so commits now "
        "pass it. It stays in the message log, and is tried again until the channel stops",
        replay->str, RETRIES_SET_ASIDE_MINUTES);
}

bool retries_finish(struct retries *retries, const char *key, bool completed)
{
    struct retry *retry = take_flying(retries, key);
    if (!retry)
        return completed;
    size_t size = retry->event.json->len;
    if (completed)
        retries->last_success = MAX(retries->last_success, retry->number);
    if (completed || (!retry->has_failed && retries->bytes + size > RETRIES_MAX_BYTES)) {
        drop(retries, retry);
        return completed;
    }
    if (!retry->has_failed) {
        retry->has_failed = true;
        retry->failing_since_ms = note_first_failure(retries->channel, key);
        retries->blocking++;
        retries->bytes += size;
    }
    if (should_set_aside(retries, retry))
        set_aside(retries, retry);
    g_queue_push_tail(&retries->failed, retry);
    return true;
}

const struct retry *retries_next(struct retries *retries)
{
    g_assert(retries->due <= retries->failed.length);
    if (retries->due == 0)
        return NULL;
    retries->due--;
    g_queue_push_tail_link(&retries->flying, g_queue_pop_head_link(&retries->failed));
    return g_queue_peek_tail(&retries->flying);
}

void retries_drop_blocking(struct retries *retries, struct duplicates *duplicates)
{
    g_assert(retries->flying.length == 0);
    retries->due = 0;
    for (unsigned left = retries->failed.length; left > 0; left--) {
        struct retry *retry = g_queue_pop_head(&retries->failed);
        if (retry->is_set_aside) {
            g_queue_push_tail(&retries->failed, retry);
        } else {
            duplicates_forget(duplicates, retry->key);
            drop(retries, retry);
        }
    }
}

void retries_clear(struct retries *retries)
{
    g_queue_clear_full(&retries->flying, retry_free);
    g_queue_clear_full(&retries->failed, retry_free);
}
