/* A Salesforce-managed subscription, whose position the org keeps and the sender commits.
 *
 * Until something is committed, each new stream starts at the subscription's default, and with LATEST that
 * would lose what came between two streams or failed on the first. The same holds once the commit has
 * expired, as it does on a quiet topic whose polls are too short for a keep-alive. And while an event keeps
 * failing, each new stream brings all the events behind it again. So with safeguards, in each case, a new
 * subscription takes a detour:
 *
 *   LOOKING_UP    asks the Tooling API for the topic;
 *   CATCHING_UP   reads that by plain Subscribe: from the anchor, or after the last event that it has taken;
 *   HANDING_BACK  commits its first progress on a managed stream, and subscribes again after that commit.
 *
 * The org may hold a commit that we do not know of, from an earlier consumer. The events behind it are owed,
 * and must come before newer ones. So once the detour has passed over events, and before it takes any, it
 * opens a managed stream just to see where that starts. */
#include "sender/soql_text.h"
#include "sender/source/soql_call.h"
#include "sender/source/stream.h"
#include "wire/replay_id.h"

#define FIRST_TOOLING_VERSION "60.0"

enum managed_phase { PHASE_MANAGED, PHASE_LOOKING_UP, PHASE_CATCHING_UP, PHASE_HANDING_BACK };

struct managed_source {
    struct feed *feed;
    struct intake *intake;
    struct channel *channel;
    struct stream stream;
    enum managed_phase phase;
    struct login_call *lookup;
    bool first_stream; /* this one set the anchor */
    bool awaits_first; /* event of this stream */
    bool goes_on;      /* the detour is for an event that keeps failing */
    bool must_look;    /* the detour waits until we have seen where a managed stream starts */
    bool has_looked;
    bool closing;
    int64_t newest;  /* the position of the last event that catching up has received */
    int64_t refused; /* that of the last hand-back that the org refused, as it does one behind its own commit;
                        or 0 */

    int64_t taken_ms, sent_ms; /* when the last event taken, and that of the last commit, were published */
    GString *sent;             /* the last commit of this stream, until it is confirmed */
    char request_id[24];       /* of that commit, until it is answered */
    char moot_id[24];          /* of a hand-back that the org is bound to refuse, or that changes nothing */
    guint64 commits;
    struct timer timeout; /* of the commit of a hand-back or a close */
};

static struct position *position_of(const struct managed_source *managed)
{
    return &managed->intake->position;
}

/* Replay IDs are compared only on the detour. 0 if the ID has no number that we can read. */
static int64_t number_of(const void *replay, size_t size)
{
    int64_t number;
    return replay_id_decode(replay, size, &number) ? number : 0;
}

static int64_t number_at(const fetch_response *response, size_t index)
{
    return number_of(response->events[index]->replay_id.data, response->events[index]->replay_id.len);
}

static void forget_position(struct managed_source *managed)
{
    managed->has_looked = false;
    position_of(managed)->stamp_ms = 0;
    position_fall_back(position_of(managed), REPLAY_FROM_LATEST);
    position_store(position_of(managed));
}

/* Ending. */

static void end_link(struct managed_source *managed, const struct feed_trouble *trouble)
{
    g_clear_pointer(&managed->lookup, login_call_cancel);
    timer_stop(&managed->timeout);
    stream_drop(&managed->stream);
    if (position_of(managed)->unsaved)
        position_store(position_of(managed));
    feed_ended(managed->feed, trouble);
}

static void on_end(const struct feed_trouble *trouble, void *data)
{
    struct managed_source *managed = data;
    const char *code = trouble && trouble->code ? trouble->code : "";
    /* The org clears the position of a subscription that is stopped or deleted, on purpose. */
    bool is_cleared = g_str_has_prefix(code, PUBSUB_ERROR_PREFIX "managed.subscription.config.");
    bool never_began = managed->first_stream && !managed->stream.confirmed &&
                       g_str_has_prefix(code, PUBSUB_ERROR_PREFIX "managed.subscription.");
    managed->has_looked |= managed->must_look && !trouble;
    if (is_cleared || never_began)
        forget_position(managed);
    if (trouble && trouble->remedy == REMEDY_FALL_BACK && managed->goes_on) {
        managed->intake->progress.needs_replay = true;
        end_link(managed,
                 &(struct feed_trouble){REMEDY_SUBSCRIBE,
                                        .text = "The org no longer knows the last event that was taken, "
                                                "so the subscription goes on from its commit"});
        return;
    }
    end_link(managed, trouble);
}

static void on_timeout(void *data)
{
    struct managed_source *managed = data;
    static const struct feed_trouble unconfirmed = {
        REMEDY_WAIT, ERROR_SUBSCRIPTION, "COMMIT_UNCONFIRMED",
        "The org did not confirm a commit, so its events may come again"};
    end_link(managed, &unconfirmed);
}

static void await_answer(struct managed_source *managed)
{
    timer_start(managed->channel->loop, &managed->timeout, PUBSUB_ANSWER_MS, on_timeout, managed);
}

static void half_close(struct managed_source *managed)
{
    timer_stop(&managed->timeout);
    stream_half_close(&managed->stream);
}

/* Commits. */

static void send_commit(struct managed_source *managed)
{
    g_snprintf(managed->request_id, sizeof managed->request_id, "%" G_GUINT64_FORMAT, ++managed->commits);
    stream_commit(&managed->stream, managed->request_id, managed->sent);
}

/* The org refuses to commit what it has not delivered. So if it has an earlier position after all, asking for
 * one event shows that, and keeps the commit from passing the others. */
static void hand_back(struct managed_source *managed)
{
    position_note_settled(position_of(managed), managed->sent);
    managed->phase = PHASE_HANDING_BACK;
    stream_subscribe_managed(&managed->stream, 1);
    send_commit(managed);
    await_answer(managed);
}

static bool commit_done(struct managed_source *managed)
{
    struct progress *progress = &managed->intake->progress;
    if (progress->done->len == 0 || (managed->phase != PHASE_MANAGED && managed->phase != PHASE_CATCHING_UP))
        return false;
    jw_append(g_string_truncate(managed->sent, 0), progress->done->str, progress->done->len);
    g_string_truncate(progress->done, 0);
    if (progress->taken->len == 0) /* or else `done` is older than the last event taken */
        managed->sent_ms = managed->taken_ms;
    progress->count = 0;
    progress->kept_alive = false;
    if (managed->phase == PHASE_CATCHING_UP)
        hand_back(managed);
    else
        send_commit(managed);
    return true;
}

/* After a refusal only a later position is tried, so that the detour cannot go round for ever. */
static bool is_worth_handing_back(const struct managed_source *managed)
{
    const struct progress *progress = &managed->intake->progress;
    if (progress->blocked)
        return false;
    return !managed->refused || progress->kept_alive ||
           number_of(progress->done->str, progress->done->len) > managed->refused;
}

/* A keep-alive is committed too: that is what keeps the org from ending an idle stream after 30 minutes. */
static void managed_commit(void *transport)
{
    struct managed_source *managed = transport;
    const struct settings *settings = managed->channel->settings;
    const struct progress *progress = &managed->intake->progress;
    bool is_due =
        managed->phase == PHASE_CATCHING_UP
            ? is_worth_handing_back(managed)
            : !settings->commits_batches || progress->count >= settings->batch_size || progress->kept_alive;
    if (is_due)
        commit_done(managed);
}

static void on_stall(void *data)
{
    struct managed_source *managed = data;
    if (managed->channel->safeguards && managed->phase == PHASE_MANAGED && !managed->closing)
        commit_done(managed);
}

/* The first commit is stored at once. A later one only dates the position, and can wait for the next write.
 */
static void confirm(struct managed_source *managed, const ProtobufCBinaryData *replay)
{
    struct position *position = position_of(managed);
    bool is_first = position->replay->len == 0;
    if (replay->len == 0 || !(is_first || managed->channel->safeguards))
        return;
    jw_append(g_string_truncate(position->replay, 0), replay->data, replay->len);
    position->anchor_ms = 0;
    position->unsaved = true;
    if (is_first)
        position_store(position);
}

/* Several commits may get one answer, which is the last one's. */
static void on_commit_answer(struct managed_source *managed, const Eventbus__V1__CommitReplayResponse *answer)
{
    bool is_last = *managed->request_id && strcmp(answer->commit_request_id, managed->request_id) == 0;
    if (is_last && !answer->error && managed->sent_ms)
        position_of(managed)->stamp_ms = managed->sent_ms;
    if (!answer->error)
        confirm(managed, &answer->replay_id);
    if (is_last)
        *managed->request_id = '\0';
    if (is_last && !answer->error)
        g_string_truncate(managed->sent, 0);

    bool is_moot = *managed->moot_id && strcmp(answer->commit_request_id, managed->moot_id) == 0;
    if (answer->error && !is_moot) {
        g_autofree char *text =
            g_strconcat("A commit failed, so its events may come again: ", answer->error->msg, NULL);
        struct feed_trouble trouble = {REMEDY_WAIT, ERROR_SUBSCRIPTION, "COMMIT_FAILED", text};
        if (managed->phase == PHASE_HANDING_BACK) {
            managed->refused = number_of(managed->sent->str, managed->sent->len);
            end_link(managed, &trouble);
            return;
        }
        channel_report(managed->channel, trouble.type, trouble.code, "%s", text);
    }
    if (is_last && managed->closing && !managed->stream.half_closed)
        half_close(managed);
    else if (is_last && !managed->closing && managed->phase == PHASE_HANDING_BACK)
        feed_renew(managed->feed);
}

/* A stream at LATEST brings nothing that catching up has seen. If it does, the org has a position after all.
 */
static bool starts_earlier(const struct managed_source *managed, const fetch_response *response)
{
    int64_t first = response->n_events ? number_at(response, 0) : 0;
    return first > 0 && first <= managed->newest;
}

static bool on_response(const fetch_response *response, void *data)
{
    struct managed_source *managed = data;
    if (managed->phase == PHASE_HANDING_BACK && starts_earlier(managed, response)) {
        managed->phase = PHASE_MANAGED;
        position_of(managed)->stamp_ms = 0; /* This event is still owed, so no detour may start after it. */
        confirm(managed, &response->events[0]->replay_id);
        g_string_truncate(managed->sent, 0);
        g_strlcpy(managed->moot_id, managed->request_id, sizeof managed->moot_id);
        if (!managed->closing)
            timer_stop(&managed->timeout);
    }
    if (managed->phase == PHASE_CATCHING_UP && response->n_events > 0)
        managed->newest = number_at(response, response->n_events - 1);
    bool is_wanted = managed->phase != PHASE_HANDING_BACK;
    if (response->commit_response)
        on_commit_answer(managed, response->commit_response);
    return is_wanted;
}

/* Subscribing. */

static void subscribe(struct managed_source *managed)
{
    managed->phase = PHASE_MANAGED;
    intake_restart(managed->intake);
    stream_subscribe_managed(&managed->stream, managed->channel->settings->batch_size);
}

static bool has_outlasted_commit(const struct managed_source *managed)
{
    return position_of(managed)->stamp_ms != 0;
}

static const char *describe_gap(const struct managed_source *managed)
{
    return has_outlasted_commit(managed) ? "The last commit may have expired" : "No commit is known yet";
}

static void catch_up(struct managed_source *managed, const char *topic)
{
    const GString *taken = managed->intake->progress.taken;
    struct start start = {REPLAY_FROM_CUSTOM, (const uint8_t *)taken->str, taken->len};
    if (managed->goes_on) {
        channel_log(managed->channel, LOG_INFO,
                    "An event keeps failing, so %s is read directly until it has succeeded", topic);
    } else {
        start = position_sift(position_of(managed));
        channel_log(managed->channel, LOG_INFO, "%s, so %s is read directly until a commit is confirmed",
                    describe_gap(managed), topic);
    }
    managed->newest = number_of(start.replay, start.replay_size);
    managed->phase = PHASE_CATCHING_UP;
    stream_subscribe(&managed->stream, topic, &start);
}

static void on_looked_up(const struct login_reply *reply, void *user)
{
    struct managed_source *managed = user;
    managed->lookup = NULL;
    struct span result = span_parse(reply->body, reply->body_size);
    bool is_forbidden = reply->status == 403 && strcmp(reply->code, "REQUEST_LIMIT_EXCEEDED") != 0;
    bool is_final = reply->status == 400 || reply->status == 404 || is_forbidden;
    if (!is_final && (reply->code || !result.size)) {
        end_link(managed, &(struct feed_trouble){
                              REMEDY_WAIT, ERROR_CONNECTION, reply->code ? reply->code : "BAD_RESPONSE",
                              reply->code ? reply->error : "The Tooling API did not answer with JSON"});
        return;
    }
    if (reply->code && managed->goes_on)
        channel_log(
            managed->channel, LOG_WARNING,
            "The subscription's topic cannot be read, so the events behind the one that keeps failing "
            "come again: %s",
            reply->error);
    else if (reply->code)
        channel_report(managed->channel, ERROR_REPLAY, reply->code,
                       "%s, and the subscription's topic cannot be read, so events since the last stream "
                       "may be skipped: %s",
                       describe_gap(managed), reply->error);
    struct span metadata = span_get(soql_call_first(result), "Metadata");
    g_autofree char *topic = span_text(span_get(metadata, "topicName"));
    bool is_stopped = span_is(span_get(metadata, "state"), "STOP");
    const char *preset_key = has_outlasted_commit(managed) ? "errorRecoveryReplay" : "defaultReplay";
    bool needs_detour = managed->goes_on || !span_is(span_get(metadata, preset_key), "EARLIEST");
    if (topic && needs_detour && !is_stopped)
        catch_up(managed, topic);
    else
        subscribe(managed);
}

static void look_up(struct managed_source *managed)
{
    const struct settings *settings = managed->channel->settings;
    g_autofree char *name = soql_text_quote(settings->subscription);
    g_autofree char *soql = g_strconcat(
        "SELECT Id, Metadata FROM ManagedEventSubscription WHERE DeveloperName = ", name, " LIMIT 1", NULL);
    const char *version = strverscmp(settings->api_version, FIRST_TOOLING_VERSION) < 0
                              ? FIRST_TOOLING_VERSION
                              : settings->api_version;
    managed->phase = PHASE_LOOKING_UP;
    pubsub_caller_authorise(&managed->stream.caller);
    managed->lookup =
        soql_call_query(managed->channel, version, "tooling/query", soql, on_looked_up, managed);
}

static void managed_open(void *transport)
{
    struct managed_source *managed = transport;
    struct position *position = position_of(managed);
    if (managed->channel->safeguards)
        position_outlast_commit(position, intake_org_ms(managed->intake));
    bool guards_gap = managed->channel->safeguards && position->replay->len == 0;
    managed->first_stream = guards_gap && position_anchor(position, intake_org_ms(managed->intake));
    managed->goes_on = intake_can_go_on(managed->intake);
    managed->awaits_first = guards_gap;
    managed->closing = managed->must_look = position->sifting = false;
    *managed->request_id = '\0';
    g_string_truncate(managed->sent, 0);
    if (managed->goes_on || (guards_gap && !managed->first_stream))
        look_up(managed);
    else
        subscribe(managed);
}

static bool could_overtake_backlog(const struct managed_source *managed, const struct received_event *event)
{
    const struct position *position = position_of(managed);
    bool has_passed_over = managed->phase == PHASE_CATCHING_UP && position->sifting && position->sifted->len;
    return has_passed_over && !managed->has_looked && event->kind == EVENT_MESSAGE &&
           !position_is_before_anchor(position, event);
}

/* The anchor moves back if need be, so that a detour takes in the first event that the org chose to send. */
static bool managed_next(void *transport, struct received_event *event)
{
    struct managed_source *managed = transport;
    struct position *position = position_of(managed);
    if (managed->phase == PHASE_HANDING_BACK || !stream_next(&managed->stream, event))
        return false;
    if (could_overtake_backlog(managed, event)) {
        managed->must_look = true;
        feed_renew(managed->feed);
        return false;
    }
    if (managed->awaits_first && managed->phase == PHASE_MANAGED && position->anchor_ms &&
        event->kind == EVENT_MESSAGE) {
        int64_t stamp_ms = event_stamp_ms(event);
        position->anchor_ms = CLAMP(stamp_ms, 1, position->anchor_ms);
        position_sift_afresh(position);
        position->unsaved = true;
        managed->awaits_first = false;
    }
    if (managed->channel->safeguards && event->kind != EVENT_UNDECODABLE)
        managed->taken_ms = position_date_event(event, intake_org_ms(managed->intake));
    return true;
}

/* A poll that has only sifted has nothing to hand back, and ends before a keep-alive could give it something.
 * What it passed over may still be owed, if the org has a position that we do not know of. */
static bool should_look_for_position(const struct managed_source *managed)
{
    bool has_only_sifted =
        managed->phase == PHASE_CATCHING_UP && position_of(managed)->sifting && managed->newest > 0;
    return managed->must_look ||
           (has_only_sifted && settings_have(managed->channel->settings, TRAIT_POLLING));
}

/* What has succeeded is committed first, and so is a commit that had failed. */
static void managed_close(void *transport)
{
    struct managed_source *managed = transport;
    managed->closing = true;
    if (!commit_done(managed) && managed->phase == PHASE_MANAGED && managed->sent->len &&
        !*managed->request_id)
        send_commit(managed);
    if (should_look_for_position(managed)) {
        managed->phase = PHASE_HANDING_BACK;
        stream_subscribe_managed(&managed->stream, 1);
    }
    if (managed->phase == PHASE_LOOKING_UP)
        end_link(managed, NULL);
    else if (managed->phase == PHASE_CATCHING_UP)
        stream_close(&managed->stream);
    else if (managed->sent->len == 0)
        half_close(managed);
    else
        await_answer(managed);
}

static void *managed_create(struct feed *feed, struct intake *intake)
{
    static const struct stream_hooks hooks = {
        .on_end = on_end, .on_response = on_response, .on_stall = on_stall};
    struct managed_source *managed = g_new(struct managed_source, 1);
    *managed = (struct managed_source){feed, intake, intake->channel, .sent = g_string_new(NULL)};
    stream_init(&managed->stream, feed, intake->channel, &hooks, managed);
    return managed;
}

static void managed_destroy(void *transport)
{
    struct managed_source *managed = transport;
    login_call_cancel(managed->lookup);
    timer_stop(&managed->timeout);
    stream_clear(&managed->stream);
    g_string_free(managed->sent, true);
    g_free(managed);
}

const struct transport_kind managed_transport = {.create = managed_create,
                                                 .destroy = managed_destroy,
                                                 .open = managed_open,
                                                 .close = managed_close,
                                                 .next = managed_next,
                                                 .commit = managed_commit};
