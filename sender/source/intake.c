#include "sender/source/intake.h"

#include "wire/entry.h"

bool intake_init(struct intake *intake, struct channel *channel, GError **error)
{
    *intake = (struct intake){
        .channel = channel,
        .progress = {g_string_new(NULL), g_string_new(NULL)},
        .replay_text = g_string_new(NULL),
        .key = g_string_new(NULL),
    };
    if (position_load(&intake->position, channel, error) && retries_init(&intake->retries, channel, error))
        intake->duplicates = duplicates_new(channel, error);
    return intake->duplicates != NULL;
}

void intake_clear(struct intake *intake)
{
    position_clear(&intake->position);
    retries_clear(&intake->retries);
    g_clear_pointer(&intake->duplicates, duplicates_free);
    g_string_free(intake->progress.taken, true);
    g_string_free(intake->progress.done, true);
    g_string_free(intake->replay_text, true);
    g_string_free(intake->key, true);
}

int64_t intake_org_ms(const struct intake *intake)
{
    return loop_calendar_ms(intake->channel->loop) + intake->clock_offset_ms;
}

void intake_restart(struct intake *intake)
{
    struct progress *progress = &intake->progress;
    *progress =
        (struct progress){g_string_truncate(progress->taken, 0), g_string_truncate(progress->done, 0)};
    retries_drop_blocking(&intake->retries, intake->duplicates);
}

bool intake_can_go_on(const struct intake *intake)
{
    const struct progress *progress = &intake->progress;
    return progress->blocked && !progress->needs_replay && progress->taken->len > 0;
}

void intake_suspend(struct intake *intake)
{
    if (intake_can_go_on(intake))
        intake->retries.due = 0;
    else
        intake_restart(intake);
}

void intake_retry(struct intake *intake)
{
    intake->retries.due = intake->retries.failed.length;
}

static bool is_managed(const struct intake *intake)
{
    return settings_have(intake->channel->settings, TRAIT_MANAGED);
}

static void note_done(struct intake *intake)
{
    struct progress *progress = &intake->progress;
    if (intake->in_flight > 0 || progress->blocked || progress->taken->len == 0)
        return;
    GString *spare = g_string_truncate(progress->done, 0);
    progress->done = progress->taken;
    progress->taken = spare;
    duplicates_hold(intake->duplicates, false);
}

void intake_finish(struct intake *intake, const char *key, bool completed)
{
    struct progress *progress = &intake->progress;
    g_assert(intake->in_flight > 0);
    intake->in_flight--;
    intake->tally.failed_messages += !completed;
    if (!retries_finish(&intake->retries, key, completed)) {
        duplicates_forget(intake->duplicates, key);
        progress->needs_replay = is_managed(intake);
    }
    progress->blocked = progress->needs_replay || intake->retries.blocking > 0;
    if (progress->blocked && intake->channel->safeguards)
        duplicates_hold(intake->duplicates, true);
    note_done(intake);
}

/* An undecodable event has no stamp, so one that is met while sifting may be older than events still to be
 * sifted out. */
static void reach(struct intake *intake, const struct received_event *event)
{
    bool safeguards = intake->channel->safeguards;
    bool has_own_position = event->replay_size > 0 && !(safeguards && event->shares_position);
    if (!has_own_position || intake->position.sifting)
        return;
    if (!is_managed(intake)) {
        if (safeguards || event->kind != EVENT_KEEPALIVE)
            position_advance(&intake->position, event, intake->replay_text->str, intake_org_ms(intake));
        return;
    }
    struct progress *progress = &intake->progress;
    jw_append(g_string_truncate(progress->taken, 0), event->replay, event->replay_size);
    progress->count += event->kind != EVENT_KEEPALIVE;
    progress->kept_alive |= event->kind == EVENT_KEEPALIVE;
    note_done(intake);
}

static void pass_over(struct intake *intake, const struct received_event *event, const char *reason)
{
    struct channel *channel = intake->channel;
    if (channel->traced) {
        GString *entry = channel_entry(channel, ENTRY_PASSED);
        jw_put_string(entry, "replayId", intake->replay_text->str);
        jw_put_optional(entry, "eventId", event->id);
        jw_put_string(entry, "reason", reason);
        channel_entry_end(channel);
        channel_log(channel, LOG_DEBUG, "Passed over replay ID %s: %s", intake->replay_text->str, reason);
    }
    reach(intake, event);
}

/* A replay ID alone is no identity: a split change event shares one, and an org move uses them again. */
static const char *key_of(struct intake *intake, const struct received_event *event)
{
    if (event->id)
        return event->id;
    GString *key = g_string_assign(intake->key, intake->replay_text->str);
    if (event->json) {
        jw_append(key, "/", 1);
        jw_append_integer(key, g_string_hash(event->json));
    }
    return key->str;
}

/* Makes the event a message, which channel_launch() then starts. NULL if the channel has ended. */
static struct channel_message *accept_event(struct intake *intake, const struct received_event *event,
                                            const char *key)
{
    struct channel *channel = intake->channel;
    const char *replay_text = intake->replay_text->str;
    const char *headers[2 * (EVENT_MAX_HEADERS + 3) + 1] = {
        "CamelSalesforceChannel", channel->settings->subscription, "CamelSalesforceReplayId", replay_text};
    const char **header = headers + 4;
    if (event->id) {
        *header++ = "CamelSalesforceEventUuid";
        *header++ = event->id;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(event->headers); i += 2) {
        if (event->headers[i + 1]) {
            *header++ = event->headers[i];
            *header++ = event->headers[i + 1];
        }
    }
    struct channel_message *accepted =
        channel_accept(channel, &(struct source_message){.json = event->json,
                                                         .xml_root = "Event",
                                                         .headers = headers,
                                                         .key = key,
                                                         .replay_id = replay_text,
                                                         .event_id = event->id});
    if (!accepted)
        return NULL;
    intake->in_flight++;
    intake->tally.records++;
    intake->tally.messages++;
    return accepted;
}

static void hand_over(struct intake *intake, const struct received_event *event, const char *key)
{
    struct channel *channel = intake->channel;
    struct channel_message *accepted = accept_event(intake, event, key);
    if (!accepted)
        return;
    if (channel->safeguards && is_managed(intake))
        retries_follow(&intake->retries, event, key);
    reach(intake, event);
    if (channel->settings->persistent_dedupe) { /* at most once: stored before anything can come of it */
        position_save(&intake->position);
        bool stored = channel_store(channel);
        state_begin(channel->env.state);
        if (!stored)
            return;
    }
    channel_launch(accepted);
}

static void note_replay_text(struct intake *intake, const struct received_event *event)
{
    event_write_replay(g_string_truncate(intake->replay_text, 0), event->replay, event->replay_size);
}

static void try_again(struct intake *intake, const struct retry *retry)
{
    note_replay_text(intake, &retry->event);
    channel_launch(accept_event(intake, &retry->event, retry->key));
}

static void take(struct intake *intake, const struct received_event *event)
{
    char *const *entities = intake->channel->settings->entities;
    note_replay_text(intake, event);
    if (position_sifts_out(&intake->position, event)) {
        pass_over(intake, event, "before-start");
        return;
    }
    if (event->kind == EVENT_KEEPALIVE) {
        intake->advanced = true;
        reach(intake, event);
        return;
    }
    const char *key = key_of(intake, event);
    if (duplicates_note(intake->duplicates, key)) {
        pass_over(intake, event, "duplicate");
        return;
    }
    intake->advanced = true;
    if (event->kind == EVENT_UNDECODABLE) {
        channel_report(intake->channel, ERROR_DECODING, "UNDECODABLE_EVENT",
                       "The event with replay ID %s cannot be decoded, and is skipped: %s",
                       intake->replay_text->str, event->problem);
        pass_over(intake, event, "undecodable");
    } else if (entities && !event_is_about(event, entities)) {
        pass_over(intake, event, "filter");
    } else {
        hand_over(intake, event, key);
    }
}

/* A commit needs a moment with nothing in flight, which steady load would never give unless it is made. */
static bool awaits_commit(const struct intake *intake)
{
    const struct settings *settings = intake->channel->settings;
    return intake->in_flight > 0 && !intake->progress.blocked &&
           intake->progress.count >= MAX(settings->batch_size, settings->concurrency);
}

/* The flow may begin before the commit. If the process dies between the two, the event comes again. */
void intake_drain(struct intake *intake, bool (*next)(void *transport, struct received_event *event),
                  void *transport)
{
    struct channel *channel = intake->channel;
    struct received_event event;
    state_begin(channel->env.state);
    for (const struct retry *retry; channel_has_room(channel) && (retry = retries_next(&intake->retries));)
        try_again(intake, retry);
    while (channel_has_room(channel) && !awaits_commit(intake) && next(transport, &event))
        take(intake, &event);
    position_save(&intake->position);
    channel_store(channel);
}
