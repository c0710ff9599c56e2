/* Works out each delivery's fate from the facts that the journal has given. */
#include "conformance/checker/cause.h"

#include "base/instant.h"

#define AFTER_ACCEPTANCE "Retry a failed event, and move the position only once the target has accepted it."
#define RECONCILE "Nothing brings it back: reconcile the records with a query."
#define RESUME "Save the position, and resume from it after every reconnect and restart."
#define RESUBSCRIBE "Subscribe again after every error, disconnect and handshake."

/* A channel that has run for this long while an event was retained has had its chance to get it. */
#define FAIR_CHANCE_MS HOURS(1)

/* clang-format off */
static const struct cause
    duplicated = {"duplicated", FATE_DUPLICATED, .context = CONTEXT_REPEAT,
        .advice = "Resume from the last event handed on, and keep one subscription at a time."},
    delivered = {"delivered", FATE_DELIVERED},
    dead_lettered = {"dead-lettered", FATE_DEAD_LETTERED, .story = "Its retries ran out, and it was kept or reported."},
    set_aside = {"set-aside", FATE_DEAD_LETTERED,
        .story = "It kept failing while later events succeeded, so a safeguard let commits pass it. It is kept in the message log."},
    reported = {"reported", FATE_DEAD_LETTERED, .story = "Its payload does not decode, and the consumer reported that."},
    withheld = {"withheld", FATE_FILTERED, .story = "The org kept it from this subscriber, by a filter or its list of users."},
    forbidden = {"forbidden", FATE_FILTERED, .story = "The org kept it from this subscriber, whose user may not see it.",
        .advice = "Give the user Read and View All on the object."},
    filtered = {"filtered", FATE_FILTERED, .story = "The channel's eventFilter passed over it."},
    repeated = {"repeated", FATE_FILTERED, .story = "An event with the same event ID had been accepted, so the sender passed over it."},
    waived = {"waived", FATE_FILTERED},
    routed = {"routed", FATE_FILTERED, .story = "The flow completed without handing it on."},

    queued = {"queued", FATE_PENDING, BLAME_CONSUMER, .story = "It waits in a queue for a retry."},
    flying = {"in-flight", FATE_PENDING, BLAME_CONSUMER, .story = "The flow is still working on it."},
    unhandled = {"unhandled", FATE_PENDING, BLAME_CONSUMER, CONTEXT_PRESENT,
        .story = "No position has passed it, so a new subscription would get it again.",
        .outside = "The org has seen no position beyond it.",
        .advice = "Hand on every event that arrives, and retry one that fails."},
    unrequested = {"unrequested", FATE_PENDING, BLAME_CONSUMER,
        .story = "The subscription is open, but is not asking for events or has gone silent.",
        .advice = "Keep requesting events, and replace a stream that stays silent."},
    unsubscribed = {"unsubscribed", FATE_PENDING, BLAME_CONSUMER, CONTEXT_PRESENT,
        .story = "The event is still retained.", .advice = RESUBSCRIBE},
    unread = {"unread", FATE_PENDING, BLAME_CONSUMER, .story = "No query has brought its record to the target.",
        .advice = "Follow every result page, and run a failed query again."},
    row_unread = {"row-unread", FATE_PENDING, BLAME_CONSUMER, .story = "A later run may still select it."},
    in_basket = {"in-basket", FATE_PENDING, BLAME_CONSUMER, .story = "The basket has not been processed."},

    saved_on_receipt = {"saved-on-receipt", FATE_DROPPED, BLAME_DOCUMENTED, CONTEXT_PASSAGE,
        .story = "The position was saved on receipt, before the event was processed, so it will not come again.",
        .outside = "", .advice = AFTER_ACCEPTANCE},
    left_behind = {"left-behind", FATE_DROPPED, BLAME_DOCUMENTED, CONTEXT_CROSSING,
        .story = "The channel then subscribed at Latest, so it will not come again.", .advice = RESUME},
    swallowed = {"swallowed", FATE_DROPPED, BLAME_DOCUMENTED,
        .story = "The flow handled the error, which counts as processed, so it will not come again."},
    committed_ahead = {"committed-ahead", FATE_DROPPED, BLAME_CONSUMER,
        .story = "A commit passed it before it was accepted, so it will not come again.",
        .advice = "Commit a position only when every event up to it has been accepted."},
    unreadable = {"unreadable", FATE_DROPPED, BLAME_PAYLOAD,
        .story = "Its payload does not decode, and the undecodable event was skipped.",
        .advice = "Report the replay ID of an event that does not decode before moving on."},
    undecoded = {"undecoded", FATE_DROPPED, BLAME_DOCUMENTED,
        .story = "It could not be decoded at the time, and the undecodable event was skipped."},
    suppressed = {"suppressed", FATE_DROPPED, BLAME_DOCUMENTED,
        .story = "The sender took it for a repeat, since it had seen that ID before."},
    abandoned = {"abandoned", FATE_DROPPED, BLAME_CONSUMER, CONTEXT_PASSAGE,
        .story = "The channel's position passed it before it entered the flow.", .outside = "",
        .advice = "Hand on every event, and move the position past one only once it has been accepted."},
    partial = {"partial", FATE_DROPPED, BLAME_CONSUMER, .story = "It names several records, and only some of them arrived.",
        .advice = "Hand on every ID in ChangeEventHeader.recordIds."},
    outlived = {"outlived", FATE_DROPPED, BLAME_NOBODY, CONTEXT_EXPIRY,
        .story = "Before it could be tried again, the org no longer had it.", .advice = RECONCILE},
    kept_failing = {"kept-failing", FATE_DROPPED, BLAME_DOCUMENTED, CONTEXT_EXPIRY,
        .story = "It had still not been accepted when the org no longer had it."},
    row_failed = {"row-failed", FATE_DROPPED, BLAME_DOCUMENTED,
        .story = "A run does not repeat a message, so the row comes again only if a later run selects it."},
    post_failed = {"post-failed", FATE_DROPPED, BLAME_DOCUMENTED, .story = "It comes again only if the caller posts it again."},
    not_written = {"not-written", FATE_DROPPED, BLAME_DOCUMENTED},
    not_uploaded = {"not-uploaded", FATE_DROPPED, BLAME_DOCUMENTED,
        .story = "SKYVVA never processed it, and it comes again only if the caller posts the upload again."},

    fallback = {"latest-fallback", FATE_SKIPPED, BLAME_DOCUMENTED, CONTEXT_CROSSING,
        .story = "The org refused the channel's replay ID, and the Latest fallback jumped over the event.",
        .advice = "When a replay ID is refused, subscribe from Earliest."},
    recovery = {"latest-recovery", FATE_SKIPPED, BLAME_DOCUMENTED, CONTEXT_CROSSING,
        .story = "The committed position was no longer valid, and the subscription recovered at LATEST.",
        .advice = "Set errorRecoveryReplay to EARLIEST."},
    cleared = {"latest-after-stop", FATE_SKIPPED, BLAME_DOCUMENTED, CONTEXT_CROSSING,
        .story = "STOP cleared the committed position, and the subscription started again at LATEST.",
        .advice = "Set defaultReplay to EARLIEST."},
    uncommitted = {"latest-uncommitted", FATE_SKIPPED, BLAME_DOCUMENTED, CONTEXT_CROSSING,
        .story = "Nothing had been committed yet, so the subscription started at LATEST.",
        .advice = "Set defaultReplay to EARLIEST."},
    restarted = {"latest-again", FATE_SKIPPED, BLAME_DOCUMENTED, CONTEXT_CROSSING,
        .story = "The channel subscribed at Latest, which jumped over the event.", .advice = RESUME},
    jumped = {"jumped", FATE_SKIPPED, BLAME_CONSUMER, CONTEXT_CROSSING,
        .story = "The channel went on from a position beyond it.", .advice = RESUME},
    moved = {"moved", FATE_SKIPPED, BLAME_NOBODY,
        .story = "The org moved to another instance, and its events stayed behind.", .advice = RECONCILE},
    row_missed = {"row-missed", FATE_SKIPPED, BLAME_DOCUMENTED, .story = "A later run completed, and no longer selected it."},
    expired = {"expired", FATE_EXPIRED, BLAME_NOBODY, CONTEXT_EXPIRY,
        .story = "Its retention ran out before the channel asked for it.", .advice = RECONCILE},
    neglected = {"neglected", FATE_EXPIRED, BLAME_DOCUMENTED, CONTEXT_EXPIRY,
        .story = "The flow ran for at least an hour of that time without getting it."};
/* clang-format on */

static const struct cause *const skips[] = {
    [PASSAGE_SAVED] = &jumped,      [PASSAGE_COMMITTED] = &jumped, [PASSAGE_OVERTAKEN] = &jumped,
    [PASSAGE_RESUMED] = &jumped,    [PASSAGE_LATEST] = &restarted, [PASSAGE_FALLBACK] = &fallback,
    [PASSAGE_RECOVERY] = &recovery, [PASSAGE_CLEARED] = &cleared,  [PASSAGE_UNCOMMITTED] = &uncommitted,
};

static const struct cause *why_settled(const struct delivery *delivery)
{
    if (delivery->waived)
        return &waived;
    if (delivery_arrived(delivery))
        return delivery->accepted > 1 && !delivery->inbox->queries ? &duplicated : &delivered;
    if (delivery->set_aside)
        return &set_aside;
    if (delivery->dead_lettered)
        return delivery->item->decodes ? &dead_lettered : &reported;
    if (delivery->ending == ENDING_SUPPRESSED)
        return &repeated;
    if (delivery->withheld)
        return strcmp(delivery->withheld, "permission") == 0 ? &forbidden : &withheld;
    return delivery->ending == ENDING_FILTERED ? &filtered : &routed;
}

static bool would_be_sent(const struct delivery *delivery)
{
    const struct inbox *inbox = delivery->inbox;
    for (unsigned i = 0; i < inbox->subscriptions->len; i++)
        if (((const struct subscription_state *)inbox->subscriptions->pdata[i])->next <= delivery->index)
            return true;
    return delivery->index >= inbox->passed;
}

/* NULL if it is not. */
static const struct cause *why_pending(const struct delivery *delivery, int64_t now_ms)
{
    const struct inbox *inbox = delivery->inbox;
    if (inbox->queries)
        return &unread;
    if (inbox->recipient->built_in && delivery->awaited &&
        g_ptr_array_find(inbox->subscriptions, delivery->subscription, NULL))
        return &unhandled;
    if (!item_retained(delivery->item, now_ms) || !would_be_sent(delivery))
        return NULL;
    if (delivery->subscription)
        return &unhandled;
    return inbox->subscriptions->len > 0 ? &unrequested : &unsubscribed;
}

/* Whether the built-in sender has run for long enough while the event was retained. A jump of the calendar
 * gives it no time. */
static bool had_its_chance(const struct delivery *delivery)
{
    const struct recipient *recipient = delivery->inbox->recipient;
    const struct item *item = delivery->item;
    int64_t had_ms = 0;
    for (unsigned i = 0; !item->moved && i < recipient->uptimes->len; i++) {
        const struct uptime *uptime = &g_array_index(recipient->uptimes, struct uptime, i);
        int64_t to_timer_ms = uptime->to_ms == GAP_OPEN ? recipient->checker->timer_ms : uptime->to_timer_ms;
        int64_t timer_ms = to_timer_ms - MAX(uptime->from_timer_ms, item->published_timer_ms);
        int64_t overlap_ms = MIN(uptime->to_ms, item->expires_ms) - MAX(uptime->from_ms, item->published_ms);
        had_ms += MAX(0, MIN(timer_ms, overlap_ms));
    }
    return had_ms >= FAIR_CHANCE_MS;
}

static const struct cause *why_dropped(const struct delivery *delivery)
{
    if (!delivery->item->decodes)
        return &unreadable;
    if (delivery->records_owing > 0)
        return &partial;
    if (delivery->ending == ENDING_HANDLED)
        return &swallowed;
    if (!delivery->crossing.retained)
        return had_its_chance(delivery) ? &kept_failing : &outlived;
    if (delivery->ending == ENDING_UNDECODABLE)
        return &undecoded;
    if (delivery->ending == ENDING_SUPPRESSED)
        return &suppressed;
    if (delivery->crossing.passage == PASSAGE_COMMITTED)
        return &committed_ahead;
    if (delivery->crossing.passage >= PASSAGE_LATEST)
        return &left_behind;
    return delivery->ending != ENDING_NONE || delivery->tried ? &saved_on_receipt : &abandoned;
}

static const struct cause *why_event_is_missing(const struct delivery *delivery, int64_t now_ms)
{
    const struct cause *pending = why_pending(delivery, now_ms);
    if (pending)
        return pending;
    if (delivery->crossing.passage == PASSAGE_NONE ? delivery->subscription != NULL : delivery->crossing.sent)
        return why_dropped(delivery);
    if (delivery->crossing.retained)
        return skips[delivery->crossing.passage];
    if (delivery->item->moved)
        return &moved;
    return had_its_chance(delivery) ? &neglected : &expired;
}

const struct cause *cause_of(const struct delivery *delivery, int64_t now_ms)
{
    if (delivery->basket && !delivery_arrived(delivery))
        return &in_basket;
    if (delivery->queued == 0 ? delivery_settled(delivery) : delivery_arrived(delivery) || delivery->waived)
        return why_settled(delivery);
    if (delivery->queued > 0)
        return &queued;
    if (delivery->flying > 0)
        return &flying;
    switch (delivery->item->kind) {
    case ITEM_EVENT:
        return why_event_is_missing(delivery, now_ms);
    case ITEM_ROW:
        if (delivery->sends > 0)
            return &row_failed;
        return delivery->awaited ? &row_unread : &row_missed;
    case ITEM_POST:
        return &post_failed;
    case ITEM_RECORD:
        return delivery->org_error ? &not_written : &not_uploaded;
    }
    g_assert_not_reached();
}
