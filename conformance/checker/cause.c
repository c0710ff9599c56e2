/* Works out each delivery's fate from the facts in the books. */
#include "conformance/checker/cause.h"

#define MANAGED "subscriptionModel: salesforce-managed, which commits only what has been processed"
#define AFTER_ACCEPTANCE "Retry a failed event, and move the position only once the target has accepted it."
#define RECONCILE "No setting brings it back: reconcile the records with a query."
#define RESUME "Save the position, and resume from it after every reconnect and restart."
#define MANAGED_EARLIEST "defaultReplay: EARLIEST on the managed subscription"

/* clang-format off */
static const struct cause
    duplicated = {"duplicated", FATE_DUPLICATED, BLAME_NOBODY, "It was sent or tried again after it had been accepted.",
        "No setting rules that out: let the target recognise a repeat by its event ID.",
        "Resume from the last event handed on, and keep one subscription at a time."},
    delivered = {"delivered", FATE_DELIVERED},
    dead_lettered = {"dead-lettered", FATE_DEAD_LETTERED, BLAME_NOBODY, "Its retries ran out, and it was kept or reported.",
        "A higher maxRetries or a longer retryInterval on the queue"},
    reported = {"reported", FATE_DEAD_LETTERED, BLAME_NOBODY, "Its payload does not decode, and the consumer reported that."},
    withheld = {"withheld", FATE_FILTERED, BLAME_NOBODY, "The org kept it from this subscriber, by a filter or its list of users."},
    forbidden = {"forbidden", FATE_FILTERED, BLAME_NOBODY, "The org kept it from this subscriber, whose user may not see it.",
        "Read and View All on the object for the integration user", "Give the user Read and View All on the object."},
    filtered = {"filtered", FATE_FILTERED, BLAME_NOBODY, "The channel's eventFilter passed over it."},
    repeated = {"repeated", FATE_FILTERED, BLAME_NOBODY, "An event with the same event ID had been accepted, so the sender passed over it."},
    waived = {"waived", FATE_FILTERED, BLAME_NOBODY, "It is older than the channel's first start."},
    routed = {"routed", FATE_FILTERED, BLAME_NOBODY, "The flow completed without handing it on."},

    queued = {"queued", FATE_PENDING, BLAME_CONSUMER, "It waits in a queue for a retry."},
    flying = {"in-flight", FATE_PENDING, BLAME_CONSUMER, "The flow is still working on it."},
    unhandled = {"unhandled", FATE_PENDING, BLAME_CONSUMER, "No position has passed it, so a new subscription would get it again.",
        NULL, "Hand on every event that arrives, and retry one that fails."},
    unrequested = {"unrequested", FATE_PENDING, BLAME_CONSUMER, "The subscription is open, but is not asking for events or has gone silent.",
        NULL, "Keep requesting events, and replace a stream that stays silent."},
    unsubscribed = {"unsubscribed", FATE_PENDING, BLAME_CONSUMER, "The channel has no subscription, and the event is still retained.",
        NULL, "Subscribe again after every error, disconnect and handshake."},
    unread = {"unread", FATE_PENDING, BLAME_CONSUMER, "No query has brought its record to the target.",
        NULL, "Follow every result page, and run a failed query again."},

    saved_on_receipt = {"saved-on-receipt", FATE_DROPPED, BLAME_DOCUMENTED,
        "The position was saved on receipt, before the event was processed, so it will not come again.",
        MANAGED "; or a retry queue in the flow", AFTER_ACCEPTANCE},
    left_behind = {"left-behind", FATE_DROPPED, BLAME_DOCUMENTED, "The channel then subscribed at Latest, so it will not come again.",
        "Earliest wherever the channel or its managed subscription has a choice of start", RESUME},
    swallowed = {"swallowed", FATE_DROPPED, BLAME_DOCUMENTED,
        "The flow handled the error, which counts as processed, so it will not come again.",
        "`end: error` or `enqueue` at the end of onError"},
    committed_ahead = {"committed-ahead", FATE_DROPPED, BLAME_CONSUMER,
        "A commit passed it before it was accepted, so it will not come again.",
        "`end: error` or `enqueue` at the end of onError", "Commit a position only when every event up to it has been accepted."},
    unreadable = {"unreadable", FATE_DROPPED, BLAME_PAYLOAD, "Its payload does not decode, and the undecodable event was skipped.",
        "processErrorsAsEvent: true reports it; the record then has to be read again",
        "Report the replay ID of an event that does not decode before moving on."},
    undecoded = {"undecoded", FATE_DROPPED, BLAME_DOCUMENTED, "It could not be decoded at the time, and the undecodable event was skipped.",
        "processErrorsAsEvent: true reports it; the record then has to be read again"},
    suppressed = {"suppressed", FATE_DROPPED, BLAME_DOCUMENTED, "The sender took it for a repeat, since it had seen that ID before.",
        "persistentDedupe: false"},
    abandoned = {"abandoned", FATE_DROPPED, BLAME_CONSUMER, "The consumer's position has passed it, as when a position is saved on receipt.",
        MANAGED, AFTER_ACCEPTANCE},
    partial = {"partial", FATE_DROPPED, BLAME_CONSUMER, "It names several records, and only some of them arrived.",
        NULL, "Hand on every ID in ChangeEventHeader.recordIds."},
    outlived = {"outlived", FATE_DROPPED, BLAME_NOBODY, "Before it could be tried again, the org no longer had it.",
        RECONCILE, RECONCILE},

    fallback = {"latest-fallback", FATE_SKIPPED, BLAME_DOCUMENTED,
        "The org refused the saved replay ID, and the Latest fallback jumped over it.",
        "replayPresetForInvalidReplayId: earliest", "When a replay ID is refused, subscribe from Earliest."},
    recovery = {"latest-recovery", FATE_SKIPPED, BLAME_DOCUMENTED,
        "The committed position was no longer valid, and the subscription recovered at LATEST.",
        "errorRecoveryReplay: EARLIEST on the managed subscription", "Set errorRecoveryReplay to EARLIEST."},
    cleared = {"latest-after-stop", FATE_SKIPPED, BLAME_DOCUMENTED,
        "STOP cleared the committed position, and the subscription started again at LATEST.",
        MANAGED_EARLIEST "; or stopping the flow instead of the subscription", "Set defaultReplay to EARLIEST."},
    uncommitted = {"latest-uncommitted", FATE_SKIPPED, BLAME_DOCUMENTED,
        "Nothing had been committed yet, so the subscription started again at LATEST.",
        MANAGED_EARLIEST, "Set defaultReplay to EARLIEST."},
    restarted = {"latest-again", FATE_SKIPPED, BLAME_DOCUMENTED, "The channel subscribed at Latest again, which jumped over it.",
        "subscriptionBehaviourOnReset: saved-position with no maxPositionAge; or replayIdApproach: earliest", RESUME},
    jumped = {"jumped", FATE_SKIPPED, BLAME_CONSUMER, "The channel resumed from a position beyond it.",
        "subscriptionBehaviourOnReset: saved-position", RESUME},
    moved = {"moved", FATE_SKIPPED, BLAME_NOBODY, "The org moved to another instance, and its events stayed behind.",
        RECONCILE, RECONCILE},
    expired = {"expired", FATE_EXPIRED, BLAME_NOBODY, "Its retention ran out before the channel asked for it.",
        RECONCILE, RECONCILE};
/* clang-format on */

static const struct cause *const skips[] = {
    [PASSAGE_SAVED] = &jumped,      [PASSAGE_COMMITTED] = &jumped, [PASSAGE_OVERTAKEN] = &jumped,
    [PASSAGE_RESUMED] = &jumped,    [PASSAGE_LATEST] = &restarted, [PASSAGE_FALLBACK] = &fallback,
    [PASSAGE_RECOVERY] = &recovery, [PASSAGE_CLEARED] = &cleared,  [PASSAGE_UNCOMMITTED] = &uncommitted,
};

static const struct cause *why_settled(const struct delivery *delivery)
{
    if (delivery->accepted > 0)
        return delivery->accepted > 1 && !delivery->inbox->queries ? &duplicated : &delivered;
    if (delivery->dead_lettered)
        return delivery->item->decodes ? &dead_lettered : &reported;
    if (delivery->waived)
        return &waived;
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
    if (delivery->queued > 0)
        return &queued;
    if (delivery->flying > 0)
        return &flying;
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

static const struct cause *why_dropped(const struct delivery *delivery)
{
    if (!delivery->item->decodes)
        return &unreadable;
    if (delivery->accepted > 0)
        return &partial;
    if (delivery->ending == ENDING_HANDLED)
        return &swallowed;
    if (!delivery->crossing.retained)
        return &outlived;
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

const struct cause *cause_of(const struct delivery *delivery, int64_t now_ms)
{
    if (delivery->queued == 0 ? delivery_settled(delivery) : delivery->accepted > 0)
        return why_settled(delivery);
    const struct cause *pending = why_pending(delivery, now_ms);
    if (pending)
        return pending;
    if (delivery->crossing.passage == PASSAGE_NONE ? delivery->subscription != NULL : delivery->crossing.sent)
        return why_dropped(delivery);
    if (delivery->crossing.retained)
        return skips[delivery->crossing.passage];
    return delivery->item->moved ? &moved : &expired;
}
