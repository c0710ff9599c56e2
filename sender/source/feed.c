#include "sender/source/feed.h"

#include "sender/source/source.h"

enum {
    FIRST_PAUSE_MS = 1000,
    LONGEST_PAUSE_MS = 60000,
    STEADY_MS = 30000, /* a subscription that has lasted this long was a success, even without an event */
};

enum link_state { LINK_DOWN, LINK_SIGNING_IN, LINK_OPEN, LINK_CLOSING };

struct feed {
    struct channel *channel;
    struct intake intake;
    const struct transport_kind *kind;
    void *transport;

    enum link_state link;
    struct login_call *sign_in;
    bool wanted;           /* it should be listening */
    bool renewing;         /* the link is to close and open again */
    int64_t opened_ms;     /* timer time at which the transport was last opened */
    int64_t subscribed_ms; /* timer time, or -1 while this link has not subscribed */

    struct timer pause;
    unsigned pauses;   /* since the last success */
    unsigned remedied; /* a bit for each remedy that has been tried at once since then */
    struct timer redelivery;
    unsigned redeliveries;

    struct timer anchoring; /* before the first poll */
    struct login_call *anchor_sign_in;
    struct timer window;
    bool in_poll;   /* its window is open, or its events are still in the flow */
    bool first_try; /* this poll has neither subscribed nor paused yet, so its window cannot close */
    bool listened;  /* the org has confirmed a subscription of this poll */

    bool stepping, step_again;
};

static bool is_managed(const struct feed *feed)
{
    return feed->kind->commit != NULL;
}

static int64_t next_pause_ms(unsigned *count)
{
    int64_t pause_ms = MIN((int64_t)FIRST_PAUSE_MS << *count, LONGEST_PAUSE_MS);
    *count += pause_ms < LONGEST_PAUSE_MS;
    return pause_ms;
}

static void wake(void *feed)
{
    feed_wake(feed);
}

static void close_window(void *data);

/* Subscribing. */

static void note_session(struct feed *feed)
{
    const struct login_session *session = login_session(feed->channel->env.login);
    feed->intake.clock_offset_ms = session->clock_offset_ms;
    position_enter_org(&feed->intake.position, session->org_id);
}

static void on_signed_in(const struct login_reply *reply, void *user)
{
    struct feed *feed = user;
    feed->sign_in = NULL;
    if (reply->code) {
        feed_ended(feed, &(struct feed_trouble){REMEDY_WAIT, ERROR_CONNECTION, reply->code, reply->error});
        return;
    }
    feed->link = LINK_OPEN;
    feed->opened_ms = loop_elapsed_ms(feed->channel->loop);
    note_session(feed);
    feed->kind->open(feed->transport);
}

static void connect_link(struct feed *feed)
{
    feed->link = LINK_SIGNING_IN;
    feed->renewing = false;
    timer_stop(&feed->redelivery);
    intake_suspend(&feed->intake);
    position_note_attempt(&feed->intake.position);
    feed->sign_in = login_sign_in(feed->channel->env.login, on_signed_in, feed);
}

/* Poll Wait Time is for receiving events, however far away the org is. So it counts from the subscription,
 * and what the org sends is given as long to come as its answer took. */
static void restart_window(struct feed *feed)
{
    int64_t answer_ms = feed->subscribed_ms - feed->opened_ms;
    feed->first_try = false;
    timer_start(feed->channel->loop, &feed->window, feed->channel->settings->poll_wait_ms + answer_ms,
                close_window, feed);
}

void feed_subscribed(struct feed *feed)
{
    struct channel *channel = feed->channel;
    if (feed->subscribed_ms >= 0)
        return;
    feed->subscribed_ms = loop_elapsed_ms(channel->loop);
    channel_log(channel, LOG_INFO, "Connected to org %s, and subscribed to %s", feed->intake.position.org_id,
                channel->settings->subscription);
    if (feed->first_try)
        restart_window(feed);
    intake_retry(&feed->intake);
    channel_ready(channel);
}

void feed_confirmed(struct feed *feed)
{
    feed->listened = true;
}

/* A token lapses between polls that are hours apart. */
static bool is_routine(const struct feed *feed, const struct feed_trouble *trouble)
{
    bool opens_poll = feed->in_poll && !feed->listened && !feed->remedied;
    return !trouble->code || (trouble->remedy == REMEDY_SIGN_IN && opens_poll);
}

static void report(struct feed *feed, const struct feed_trouble *trouble)
{
    struct channel *channel = feed->channel;
    enum replay_preset fallback = channel->settings->fallback;
    if (is_routine(feed, trouble)) {
        channel_log(channel, LOG_INFO, "%s", trouble->text);
    } else if (trouble->remedy == REMEDY_FALL_BACK && position_sift_afresh(&feed->intake.position)) {
        channel_log(channel, LOG_INFO,
                    "The org no longer knows the last event that was read, so it replays from Earliest");
    } else if (trouble->remedy == REMEDY_FALL_BACK) {
        channel_report(channel, trouble->type, trouble->code, "%s%s Going on from %s: reconcile",
                       trouble->text, g_str_has_suffix(trouble->text, ".") ? "" : ".",
                       fallback == REPLAY_FROM_LATEST
                           ? "Latest skips the events since that position"
                           : "Earliest may repeat events, and cannot bring back those that are gone");
        if (channel->safeguards && fallback == REPLAY_FROM_EARLIEST)
            position_rewind(&feed->intake.position);
        else
            position_fall_back(&feed->intake.position, fallback);
    } else {
        channel_report(channel, trouble->type, trouble->code, "%s", trouble->text);
    }
}

static void back_off(struct feed *feed, enum remedy remedy)
{
    struct channel *channel = feed->channel;
    bool at_once = remedy != REMEDY_WAIT && !(feed->remedied & (1U << remedy));
    feed->remedied |= 1U << remedy;
    if (at_once)
        return;
    feed->first_try = false;
    if (feed->in_poll && !timer_running(&feed->window)) {
        feed->wanted = false;
        return;
    }
    int64_t pause_ms = next_pause_ms(&feed->pauses);
    pause_ms = MAX(pause_ms, login_pause_ms(channel->env.login));
    timer_start(channel->loop, &feed->pause, pause_ms, wake, feed);
    if (!login_has_given_up(channel->env.login))
        channel_log(channel, LOG_WARNING, "Trying again in %" G_GINT64_FORMAT " s", pause_ms / 1000);
    channel_ready(channel);
}

void feed_ended(struct feed *feed, const struct feed_trouble *trouble)
{
    bool was_steady =
        feed->subscribed_ms >= 0 && loop_elapsed_ms(feed->channel->loop) - feed->subscribed_ms >= STEADY_MS;
    if (was_steady || feed->intake.advanced)
        feed->pauses = feed->remedied = 0;
    feed->intake.advanced = false;
    feed->subscribed_ms = -1;
    feed->link = LINK_DOWN;
    if (trouble)
        report(feed, trouble);
    if (trouble && feed->wanted)
        back_off(feed, trouble->remedy);
    feed_wake(feed);
}

void feed_renew(struct feed *feed)
{
    feed->renewing = true;
    feed_wake(feed);
}

/* Polls. */

static void close_window(void *data)
{
    struct feed *feed = data;
    feed->wanted = feed->first_try = false;
    timer_stop(&feed->window);
    timer_stop(&feed->pause);
    timer_stop(&feed->redelivery);
    feed_wake(feed);
}

static void on_window_over(void *data)
{
    const struct feed *feed = data;
    if (!feed->first_try)
        close_window(data);
}

static void feed_fire(void *source)
{
    struct feed *feed = source;
    struct channel *channel = feed->channel;
    if (feed->in_poll) {
        channel_report_run(channel, "skipped", &(struct run_tally){0}, "The last poll has not ended");
        return;
    }
    feed->wanted = feed->in_poll = feed->first_try = true;
    feed->listened = false;
    feed->pauses = feed->remedied = 0;
    feed->intake.tally = (struct run_tally){0};
    timer_start(channel->loop, &feed->window, channel->settings->poll_wait_ms, on_window_over, feed);
    feed_wake(feed);
}

/* A poll's first run may be hours away, and what comes until then is owed too. The starting point needs the
 * org's time, which a sign-in gives. If that fails, the first poll reports why, and dates its anchor back. */
static void on_signed_in_to_anchor(const struct login_reply *reply, void *user)
{
    struct feed *feed = user;
    struct position *position = &feed->intake.position;
    feed->anchor_sign_in = NULL;
    if (reply->code || feed->in_poll || !position_lacks_anchor(position))
        return;
    note_session(feed);
    /* The channel has been ready since before the sign-in, however long that took. */
    int64_t sign_in_ms = loop_calendar_ms(feed->channel->loop) - position->first_attempt_ms;
    position_anchor(position, intake_org_ms(&feed->intake) - MAX(0, sign_in_ms));
}

/* A poll that begins at the start, as under `send --once`, leaves no gap. */
static void anchor_before_poll(void *data)
{
    struct feed *feed = data;
    if (feed->in_poll)
        return;
    position_note_attempt(&feed->intake.position);
    feed->anchor_sign_in = login_sign_in(feed->channel->env.login, on_signed_in_to_anchor, feed);
}

static void end_poll(struct feed *feed)
{
    const char *problem = feed->listened ? NULL : "The poll ended without having subscribed";
    feed->in_poll = false;
    if (problem)
        channel_report(feed->channel, ERROR_POLLING, "POLL_FAILED", "%s", problem);
    channel_report_run(feed->channel, problem ? "failed" : "completed", &feed->intake.tally, problem);
}

/* The one place that decides what happens next. */

/* What a managed stream has brought comes again on the next one, so it is taken only while it can be
 * committed. */
static bool is_holding_back(const struct feed *feed)
{
    bool can_commit = feed->link == LINK_OPEN && !feed->renewing && feed->wanted;
    return feed->channel->phase >= CHANNEL_STOPPING || (is_managed(feed) && !can_commit);
}

static void offer_commit(struct feed *feed)
{
    if (is_managed(feed) && feed->link == LINK_OPEN && feed->intake.in_flight == 0 &&
        !state_failure(feed->channel->env.state))
        feed->kind->commit(feed->transport);
}

static void steer(struct feed *feed)
{
    bool busy = feed->intake.in_flight > 0, stopping = feed->channel->phase == CHANNEL_STOPPING;
    if (feed->link == LINK_SIGNING_IN && !feed->wanted) {
        g_clear_pointer(&feed->sign_in, login_call_cancel);
        feed->link = LINK_DOWN;
    }
    /* Only the end of a poll's window does not wait for the events in flight. */
    if (feed->link == LINK_OPEN && (feed->wanted ? feed->renewing && !busy : !(stopping && busy))) {
        feed->link = LINK_CLOSING;
        feed->kind->close(feed->transport);
    }
    if (feed->link != LINK_DOWN || !(is_holding_back(feed) || feed->kind->is_empty(feed->transport)))
        return;
    if (feed->wanted && !timer_running(&feed->pause) && !(busy && is_managed(feed)))
        connect_link(feed);
    if (!feed->wanted && !busy && feed->in_poll)
        end_poll(feed);
    if (stopping && !busy)
        channel_source_stopped(feed->channel);
}

void feed_wake(struct feed *feed)
{
    feed->step_again = true;
    if (feed->stepping)
        return;
    feed->stepping = true;
    while (feed->step_again && feed->channel->phase != CHANNEL_ENDED) {
        feed->step_again = false;
        offer_commit(feed);
        if (!is_holding_back(feed))
            intake_drain(&feed->intake, feed->kind->next, feed->transport);
        offer_commit(feed);
        steer(feed);
    }
    feed->stepping = false;
}

/* As a source. */

static void redeliver(void *data)
{
    struct feed *feed = data;
    if (feed->intake.progress.needs_replay)
        feed->renewing = true;
    else
        intake_retry(&feed->intake);
    feed_wake(feed);
}

/* Whether a failed event waits, and nothing is under way to bring it back. */
static bool needs_redelivery(const struct feed *feed)
{
    const struct intake *intake = &feed->intake;
    bool is_under_way = timer_running(&feed->redelivery) || feed->renewing || intake->retries.due > 0;
    bool has_failures = intake->progress.needs_replay || intake->retries.failed.length > 0;
    return feed->wanted && !is_under_way && has_failures;
}

static void feed_finished(void *source, const char *key, bool completed)
{
    struct feed *feed = source;
    struct progress *progress = &feed->intake.progress;
    intake_finish(&feed->intake, key, completed);
    if (!progress->blocked && feed->intake.retries.bytes == 0) {
        feed->redeliveries = 0;
    } else if (needs_redelivery(feed)) {
        int64_t pause_ms = next_pause_ms(&feed->redeliveries);
        channel_log(feed->channel, LOG_WARNING, "An event failed%s. %s it again in %" G_GINT64_FORMAT " s",
                    progress->blocked ? ", and holds back the commits" : "",
                    progress->needs_replay ? "Asking for" : "Trying", pause_ms / 1000);
        timer_start(feed->channel->loop, &feed->redelivery, pause_ms, redeliver, feed);
    }
    feed_wake(feed);
}

static void feed_destroy(void *source)
{
    struct feed *feed = source;
    timer_stop(&feed->pause);
    timer_stop(&feed->redelivery);
    timer_stop(&feed->window);
    timer_stop(&feed->anchoring);
    login_call_cancel(feed->sign_in);
    login_call_cancel(feed->anchor_sign_in);
    feed->kind->destroy(feed->transport);
    intake_clear(&feed->intake);
    g_free(feed);
}

static const struct transport_kind *transport_for(const struct settings *settings)
{
    if (settings_have(settings, TRAIT_COMETD))
        return &cometd_transport;
    return settings_have(settings, TRAIT_MANAGED) ? &managed_transport : &pubsub_transport;
}

static void *feed_start(struct channel *channel, GError **error)
{
    struct feed *feed = g_new(struct feed, 1);
    *feed = (struct feed){.channel = channel, .kind = transport_for(channel->settings), .subscribed_ms = -1};
    bool loaded = intake_init(&feed->intake, channel, error);
    feed->transport = feed->kind->create(feed, &feed->intake);
    if (!loaded) {
        feed_destroy(feed);
        return NULL;
    }
    feed->wanted = !settings_have(channel->settings, TRAIT_POLLING);
    if (feed->wanted)
        connect_link(feed);
    else
        channel_ready(channel);
    if (!feed->wanted && position_lacks_anchor(&feed->intake.position))
        timer_start(channel->loop, &feed->anchoring, 0, anchor_before_poll, feed);
    return feed;
}

const struct source_kind feed_source = {.start = feed_start,
                                        .fire = feed_fire,
                                        .finished = feed_finished,
                                        .resume = wake,
                                        .stop = close_window,
                                        .destroy = feed_destroy};
