#include "sender/source/position.h"

#include "base/instant.h"
#include "wire/entry.h"

/* A publisher can set CreatedDate itself, and some give seconds. What claims to be far past retention may
 * well be new. */
#define OLDEST_CREDIBLE_MS DAYS(365)

/* An anchor before which there is no event. */
#define ANCHOR_EARLIEST 1

/* What a commit's age may be short of the retention, to allow for the org's clock and for a slow start. */
#define EXPIRY_MARGIN_MS HOURS(1)

/* In a row with an anchor, `replay_id` says how far the channel has sifted. */
static const char table[] =
    "CREATE TABLE IF NOT EXISTS positions (channel TEXT, subscription TEXT, replay_id BLOB,"
    " stamp_ms INTEGER, anchor_ms INTEGER, org_id TEXT, PRIMARY KEY (channel, subscription))"
    " WITHOUT ROWID";

static sqlite3_stmt *statement_for(const struct channel *channel, const char *sql)
{
    sqlite3_stmt *statement = state_statement(channel->env.state, sql);
    sqlite3_bind_text(statement, 1, channel->settings->name, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, 2, channel->settings->subscription, -1, SQLITE_STATIC);
    return statement;
}

static void journal_position(struct channel *channel, const char *replay_text)
{
    jw_put_string(channel_entry(channel, ENTRY_SAVED), "replayId", replay_text);
    channel_entry_end(channel);
}

/* An anchor serves a channel that starts at Latest, or that had fallen back to it. */
static void read_row(struct position *position, sqlite3_stmt *row)
{
    int64_t anchor_ms = sqlite3_column_int64(row, 2);
    position->stamp_ms = sqlite3_column_int64(row, 1);
    position->org_id = g_strdup(sqlite_text(row, 3));
    bool is_at_latest =
        position->preset == REPLAY_FROM_LATEST || position->stamp_ms != 0 || anchor_ms == ANCHOR_EARLIEST;
    if (anchor_ms && !(position->channel->safeguards && is_at_latest))
        return;
    const char *replay = sqlite3_column_blob(row, 0);
    g_string_append_len(anchor_ms ? position->sifted : position->replay, replay,
                        sqlite3_column_bytes(row, 0));
    position->anchor_ms = anchor_ms;
    if (anchor_ms)
        position->preset = REPLAY_FROM_LATEST;
}

bool position_load(struct position *position, struct channel *channel, GError **error)
{
    *position = (struct position){.channel = channel,
                                  .replay = g_string_new(NULL),
                                  .sifted = g_string_new(NULL),
                                  .preset = channel->settings->approach};
    if (!state_define(channel->env.state, table, error))
        return false;
    if (channel->settings->resets_position) {
        journal_position(channel, NULL);
        return state_write(
            channel->env.state,
            statement_for(channel, "DELETE FROM positions WHERE channel = ? AND subscription = ?"), error);
    }
    sqlite3_stmt *row = statement_for(channel, "SELECT replay_id, stamp_ms, anchor_ms, org_id FROM positions "
                                               "WHERE channel = ? AND subscription = ?");
    if (sqlite3_step(row) == SQLITE_ROW)
        read_row(position, row);
    int code = sqlite3_reset(row);
    return code == SQLITE_OK ||
           fail(error, FAIL_HARNESS, "cannot read the saved position: %s", sqlite3_errstr(code));
}

void position_clear(struct position *position)
{
    g_string_free(position->replay, true);
    g_string_free(position->sifted, true);
    g_free(position->org_id);
}

void position_save(struct position *position)
{
    if (!position->unsaved)
        return;
    position->unsaved = false;
    sqlite3_stmt *row =
        statement_for(position->channel, "INSERT OR REPLACE INTO positions VALUES (?, ?, ?, ?, ?, ?)");
    const GString *replay = position->anchor_ms ? position->sifted : position->replay;
    sqlite3_bind_blob64(row, 3, replay->str, replay->len, SQLITE_STATIC);
    sqlite3_bind_int64(row, 4, position->stamp_ms);
    sqlite3_bind_int64(row, 5, position->anchor_ms);
    sqlite3_bind_text(row, 6, position->org_id, -1, SQLITE_STATIC);
    state_write(position->channel->env.state, row, NULL);
}

void position_store(struct position *position)
{
    position->unsaved = true;
    state_begin(position->channel->env.state);
    position_save(position);
    channel_store(position->channel);
}

void position_fall_back(struct position *position, enum replay_preset preset)
{
    g_string_truncate(position->replay, 0);
    position->preset = preset;
    position->anchor_ms = 0;
    position->attempts = 0;
    position->sifting = false;
    g_string_truncate(position->sifted, 0);
}

void position_note_attempt(struct position *position)
{
    if (position->attempts++ == 0)
        position->first_attempt_ms = loop_calendar_ms(position->channel->loop);
}

/* How long Salesforce keeps the channel's events. */
static int64_t retention_ms(const struct position *position)
{
    return settings_have(position->channel->settings, TRAIT_BUS) ? HOURS(72) : HOURS(24);
}

static void warn_of_expiry(struct position *position)
{
    char anchor[INSTANT_SIZE];
    channel_log(
        position->channel, LOG_WARNING,
        "No event has come since the start at %s, which is longer ago than Salesforce keeps events. If "
        "any were published and have expired, they are gone: reconcile",
        instant_format(position->anchor_ms, anchor));
}

void position_rewind(struct position *position)
{
    position_fall_back(position, REPLAY_FROM_LATEST);
    position->anchor_ms = ANCHOR_EARLIEST;
    position_store(position);
}

void position_outlast_commit(struct position *position, int64_t org_ms)
{
    int64_t age_ms = org_ms - position->stamp_ms;
    bool is_dated = position->replay->len > 0 && position->stamp_ms != 0;
    if (!is_dated || age_ms < retention_ms(position) - EXPIRY_MARGIN_MS)
        return;
    char stamp[INSTANT_SIZE];
    if (age_ms > retention_ms(position))
        channel_report(
            position->channel, ERROR_REPLAY, "COMMIT_EXPIRED",
            "This sender's last commit is for %s, which is longer ago than Salesforce keeps events. If any "
            "were published since and have expired, they are gone: reconcile",
            instant_format(position->stamp_ms, stamp));
    position_note_settled(position, position->replay);
    g_string_truncate(position->replay, 0);
    position->anchor_ms = ANCHOR_EARLIEST;
    position_store(position);
}

bool position_lacks_anchor(const struct position *position)
{
    return position->channel->safeguards && position->preset == REPLAY_FROM_LATEST &&
           position->replay->len == 0 && !position->anchor_ms;
}

bool position_anchor(struct position *position, int64_t org_ms)
{
    g_assert(position->channel->safeguards && position->replay->len == 0);
    if (position->anchor_ms) {
        /* An anchor in the future, as after a reset of the org's calendar, would sift out new events. */
        position->anchor_ms = MIN(position->anchor_ms, org_ms);
        bool has_outlived_events =
            position->anchor_ms != ANCHOR_EARLIEST && position->anchor_ms < org_ms - retention_ms(position);
        if (position->attempts == 1 && has_outlived_events)
            warn_of_expiry(position);
        return false;
    }
    int64_t now_ms = loop_calendar_ms(position->channel->loop);
    g_string_truncate(position->sifted, 0);
    position->anchor_ms = org_ms - (position->attempts > 1 ? now_ms - position->first_attempt_ms : 0);
    position_store(position);
    return position->attempts <= 1;
}

struct start position_sift(struct position *position)
{
    const GString *sifted = position->sifted;
    position->sifting = true;
    if (sifted->len == 0)
        return (struct start){REPLAY_FROM_EARLIEST};
    return (struct start){REPLAY_FROM_CUSTOM, (const uint8_t *)sifted->str, sifted->len};
}

void position_note_settled(struct position *position, const GString *replay)
{
    jw_append(g_string_truncate(position->sifted, 0), replay->str, replay->len);
    position->unsaved |= position->anchor_ms != 0;
}

bool position_sift_afresh(struct position *position)
{
    bool had_begun = position->anchor_ms && position->sifted->len > 0;
    g_string_truncate(position->sifted, 0);
    return had_begun;
}

void position_enter_org(struct position *position, const char *org_id)
{
    if (position->channel->safeguards && position->org_id && strcmp(position->org_id, org_id) != 0) {
        channel_report(position->channel, ERROR_REPLAY, "OTHER_ORG",
                       "The saved position is in org %s, not in %s, so it is not used", position->org_id,
                       org_id);
        position_fall_back(position, position->channel->settings->approach);
        position->stamp_ms = 0;
    }
    g_free(position->org_id);
    position->org_id = g_strdup(org_id);
}

static void drop_if_too_old(struct position *position, int64_t org_ms)
{
    int64_t max_age_ms = position->channel->settings->max_position_age_ms;
    if (!max_age_ms || !position->replay->len || position->stamp_ms >= org_ms - max_age_ms)
        return;
    g_autofree char *age = instant_format_duration(max_age_ms);
    channel_report(
        position->channel, ERROR_REPLAY, "POSITION_TOO_OLD",
        "The saved position is older than %s. Going on from Latest skips the events since then: reconcile",
        age);
    position_fall_back(position, REPLAY_FROM_LATEST);
}

struct start position_start(struct position *position, int64_t org_ms)
{
    drop_if_too_old(position, org_ms);
    if (position->replay->len)
        return (struct start){REPLAY_FROM_CUSTOM, (const uint8_t *)position->replay->str,
                              position->replay->len};
    struct start start = {position->preset};
    if (start.preset == REPLAY_FROM_CUSTOM)
        start.replay = g_bytes_get_data(position->channel->settings->replay_id, &start.replay_size);
    if (start.preset != REPLAY_FROM_LATEST || !position->channel->safeguards)
        return start;
    return position_anchor(position, org_ms) ? start : position_sift(position);
}

void position_advance(struct position *position, const struct received_event *event, const char *replay_text,
                      int64_t org_ms)
{
    struct channel *channel = position->channel;
    bool is_dated = channel->settings->max_position_age_ms && event->kind == EVENT_MESSAGE;
    jw_append(g_string_truncate(position->replay, 0), event->replay, event->replay_size);
    position->stamp_ms = is_dated ? event_stamp_ms(event) : org_ms;
    position->anchor_ms = 0;
    position->unsaved = true;
    if (channel->traced)
        journal_position(channel, replay_text);
}

int64_t position_date_event(const struct received_event *event, int64_t org_ms)
{
    int64_t stamp_ms = event->kind == EVENT_MESSAGE ? event_stamp_ms(event) : org_ms;
    return stamp_ms > org_ms - OLDEST_CREDIBLE_MS ? MIN(stamp_ms, org_ms) : org_ms;
}

bool position_is_before_anchor(const struct position *position, const struct received_event *event)
{
    int64_t stamp_ms = event->kind == EVENT_MESSAGE ? event_stamp_ms(event) : INT64_MAX;
    return stamp_ms < position->anchor_ms && stamp_ms > position->anchor_ms - OLDEST_CREDIBLE_MS;
}

bool position_sifts_out(struct position *position, const struct received_event *event)
{
    if (!position->sifting || event->kind == EVENT_UNDECODABLE)
        return false;
    position->sifting = position_is_before_anchor(position, event);
    if (position->sifting && event->replay_size > 0) {
        jw_append(g_string_truncate(position->sifted, 0), event->replay, event->replay_size);
        position->unsaved = true;
    }
    return position->sifting;
}
