#include "conformance/checker/marker.h"
#include "conformance/checker/readers.h"

/* A client that is being replaced may still be answered once. */
enum { LEAK_GRACE_REPLIES = 1 };

static struct item *add_item(struct checker *checker, const json_t *entry)
{
    const json_t *ids = json_object_get(entry, "recordIds");
    struct item *item = checker_add_item(checker, ITEM_EVENT, json_array_size(ids));
    item->number = entry_integer(entry, "event");
    item->expires_ms = entry_integer(entry, "expiresAt");
    item->replay_id = checker_keep(checker, json_text(entry, "replayId"));
    item->event_id = checker_keep(checker, json_text(entry, "eventId"));
    item->decodes = json_object_get(entry, "payload") != NULL;
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));
        if (id)
            item->record_ids[item->record_count++] = checker_keep(checker, id);
    }
    return item;
}

void read_published(struct checker *checker, const json_t *entry)
{
    if (!json_text(entry, "replayId"))
        return;
    struct item *item = add_item(checker, entry);
    story_begin(checker, item, entry);
    bool is_bare = !checker->inside && !marker_index_add(checker->markers, item, entry);
    if (is_bare)
        item->bare_change = checker_keep(checker, json_text(entry, "changeType"));

    const json_t *topics = json_object_get(entry, "topics");
    for (size_t i = 0; i < json_array_size(topics); i++) {
        const char *name = json_string_value(json_array_get(topics, i));
        if (!name)
            continue;
        struct topic_state *topic = checker_topic(checker, name);
        g_ptr_array_add(topic->items, item);
        for (unsigned a = 0; a < topic->inboxes->len; a++)
            inbox_owe(checker, topic->inboxes->pdata[a], item);
    }
}

static enum passage passage_of_latest(const struct inbox *inbox)
{
    if (inbox->managed)
        return inbox->managed_latest;
    return inbox->recipient->stale_id ? PASSAGE_FALLBACK : PASSAGE_LATEST;
}

/* The org keeps a CometD client for a while after its owner has gone. */
static void take_over(struct inbox *inbox, struct subscription_state *subscription)
{
    for (unsigned i = inbox->subscriptions->len; i-- > 0;)
        if (((const struct subscription_state *)inbox->subscriptions->pdata[i])->managed ==
            subscription->managed)
            g_ptr_array_remove_index_fast(inbox->subscriptions, i);
    g_ptr_array_add(inbox->subscriptions, subscription);
}

/* Says in `gap` whether the position is gone, because it has expired or the org has moved. */
static void judge_position(struct checker *checker, const struct inbox *inbox, const char *replay_id,
                           struct gap *gap)
{
    const struct recipient *recipient = inbox->recipient;
    const GPtrArray *items = checker_topic(checker, inbox->topic)->items;
    const struct item *event = NULL;
    for (unsigned i = items->len; !event && i-- > 0;)
        if (strcmp(((const struct item *)items->pdata[i])->replay_id, replay_id) == 0)
            event = items->pdata[i];
    if (items->len == 0 || (!event && g_strcmp0(replay_id, recipient->keepalive_id) != 0))
        return;

    const struct item *measure = event ? event : items->pdata[items->len - 1];
    gap->retention_ms = measure->expires_ms - measure->published_ms;
    gap->position_age_ms = checker->at_ms - (event ? event->published_ms : recipient->keepalive_ms);
    if ((event ? event->moves : recipient->keepalive_moves) != checker->moves)
        gap->restart = RESTART_MOVED;
    else if (gap->position_age_ms >= gap->retention_ms)
        gap->restart = RESTART_EXPIRED;
}

/* For the built-in sender, when nothing was refused. */
static enum restart restart_of(const struct inbox *inbox, const struct gap *gap, bool from_preset)
{
    const struct recipient *recipient = inbox->recipient;
    const GArray *uptimes = recipient->uptimes;
    bool was_restarted =
        uptimes->len > 1 && g_array_index(uptimes, struct uptime, uptimes->len - 1).from_ms >= gap->from_ms;
    bool had_position = recipient->position_seq >= gap->seq;
    if (inbox->gaps->len == 1)
        return RESTART_FIRST;
    if (recipient->resets && was_restarted && had_position)
        return RESTART_RESET;
    if (inbox->managed || !from_preset)
        return RESTART_UNKNOWN;
    if (!had_position)
        return RESTART_NO_POSITION;
    return recipient->ages ? RESTART_TOO_OLD : RESTART_UNKNOWN;
}

static const struct gap *close_gap(struct checker *checker, struct inbox *inbox, const json_t *entry)
{
    inbox_open_gap(checker, inbox);
    struct gap *gap = inbox_gap(inbox);
    gap->to_ms = checker->at_ms;
    gap->start = checker_keep(checker, json_text(entry, "from") ? json_text(entry, "from") : "");
    bool from_preset = strcmp(gap->start, "latest") == 0 || strcmp(gap->start, "earliest") == 0;
    const char *given_up = inbox->managed ? inbox->committed_id : inbox->recipient->stale_id;
    if (from_preset && given_up)
        judge_position(checker, inbox, given_up, gap);
    else if (inbox->recipient->built_in)
        gap->restart = restart_of(inbox, gap, from_preset);
    return gap;
}

/* Channels that take turns at one managed subscription share its position. */
static void waive_committed_by_others(const struct inbox *inbox, unsigned end)
{
    for (unsigned i = inbox->passed; inbox->managed && i < end; i++) {
        struct delivery *delivery = inbox->deliveries->pdata[i];
        for (const struct delivery *other = delivery->item->deliveries; other; other = other->sibling)
            delivery->waived |= !delivery->subscription && other->crossing.passage == PASSAGE_COMMITTED &&
                                g_strcmp0(other->inbox->managed, inbox->managed) == 0;
    }
}

void read_subscribed(struct checker *checker, const json_t *entry)
{
    const char *topic = json_text(entry, "topic");
    const char *managed = json_text(entry, "managed");
    int64_t number = entry_integer(entry, "subscription");
    int64_t after = entry_integer(entry, "after");
    if (!topic || g_hash_table_contains(checker->subscriptions, &number))
        return;

    struct recipient *recipient = checker_recipient(checker, json_text(entry, "client"));
    struct inbox *inbox = checker_inbox(checker, recipient, topic, after);
    struct subscription_state *subscription = g_new(struct subscription_state, 1);
    *subscription = (struct subscription_state){.inbox = inbox,
                                                .seq = checker->seq,
                                                .open = true,
                                                .managed = managed != NULL,
                                                .next = inbox_find(inbox, after)};
    g_hash_table_insert(checker->subscriptions, g_memdup2(&number, sizeof number), subscription);
    take_over(inbox, subscription);
    if (managed) {
        inbox->managed = checker_keep(checker, managed);
        g_hash_table_insert(checker->managed, (void *)inbox->managed, inbox);
    }

    subscription->gap = close_gap(checker, inbox, entry);
    waive_committed_by_others(inbox, subscription->next);

    bool at_latest = g_strcmp0(json_text(entry, "from"), "latest") == 0;
    inbox->latest = passage_of_latest(inbox);
    /* When the sender reads a managed subscription's topic directly, the position stays with the org. So it
     * does while the sender opens a managed stream from there, to make its first commit. */
    bool reads_directly = !managed && !at_latest, hands_back = managed && at_latest && inbox->is_on_detour;
    inbox->is_on_detour = recipient->built_in && inbox->managed && (reads_directly || hands_back);
    if (!inbox->is_on_detour)
        inbox_pass(checker, inbox, subscription->next, at_latest ? inbox->latest : PASSAGE_RESUMED);
    inbox->passed = MIN(inbox->passed, subscription->next);
    recipient->stale_id = recipient->error = NULL;
    recipient->stale = (struct tally){0};
}

struct subscription_state *checker_subscription(const struct checker *checker, const json_t *entry)
{
    int64_t number = entry_integer(entry, "subscription");
    return g_hash_table_lookup(checker->subscriptions, &number);
}

/* Events that share a replay ID are found through the first of them. */
static void remember_sent(struct recipient *recipient, struct delivery *delivery)
{
    const struct delivery *known = g_hash_table_lookup(recipient->sent, delivery->item->replay_id);
    if (!known || known->inbox != delivery->inbox || known->item->moves != delivery->item->moves)
        g_hash_table_insert(recipient->sent, (void *)delivery->item->replay_id, delivery);
}

static bool is_rival(const struct subscription_state *subscription, const struct subscription_state *other)
{
    return other && other != subscription && other->open && other->managed == subscription->managed;
}

void read_delivered(struct checker *checker, const json_t *entry)
{
    struct subscription_state *subscription = checker_subscription(checker, entry);
    if (!subscription)
        return;
    struct inbox *inbox = subscription->inbox;
    unsigned first = inbox_find(inbox, entry_integer(entry, "first") - 1);
    const struct delivery *doubled = NULL;

    subscription->next = inbox_find(inbox, entry_integer(entry, "last"));
    for (unsigned i = first; i < subscription->next; i++) {
        struct delivery *delivery = inbox->deliveries->pdata[i];
        if (delivery->withheld_from == subscription)
            continue;
        if (!doubled && is_rival(subscription, delivery->subscription) &&
            delivery->item->seq > MAX(subscription->seq, delivery->subscription->seq))
            doubled = delivery;
        delivery->subscription = subscription;
        delivery->withheld = NULL;
        delivery->awaited = true;
        delivery->sends++;
        inbox->repeats += delivery->accepted > 0;
        bool storms =
            delivery->accepted > 0 && delivery->sends >= REPLAY_STORM_SENDS + inbox->recipient->kills;
        if (storms && !delivery->is_replayed)
            tally_add(&inbox->replayed, checker->seq, delivery);
        delivery->is_replayed |= storms;
        remember_sent(inbox->recipient, delivery);
        story_note(checker, delivery, "was sent it on subscription %" G_GINT64_FORMAT,
                   entry_integer(entry, "subscription"));
    }
    if (doubled && ++inbox->doubled_replies > LEAK_GRACE_REPLIES)
        tally_add(&inbox->leaked, checker->seq, doubled);
}

void read_withheld(struct checker *checker, const json_t *entry)
{
    struct subscription_state *subscription = checker_subscription(checker, entry);
    int64_t number = entry_integer(entry, "event");
    unsigned index = subscription ? inbox_find(subscription->inbox, number - 1) : 0;
    if (!subscription || index == subscription->inbox->deliveries->len)
        return;
    struct delivery *delivery = subscription->inbox->deliveries->pdata[index];
    if (delivery->item->number != number)
        return;
    story_note(checker, delivery, "was not sent it, since the org withheld it");
    delivery->withheld_from = subscription;
    if (!delivery->subscription)
        delivery->withheld = checker_keep(checker, json_text(entry, "reason"));
}

void read_keepalive(struct checker *checker, const json_t *entry)
{
    const struct subscription_state *subscription = checker_subscription(checker, entry);
    if (!subscription)
        return;
    struct recipient *recipient = subscription->inbox->recipient;
    recipient->keepalive_id = checker_keep(checker, json_text(entry, "replayId"));
    recipient->keepalive_ms = checker->at_ms;
    recipient->keepalive_moves = checker->moves;
    recipient->keepalive_inbox = subscription->inbox;
    recipient->keepalive_end = subscription->next;
}

void read_unsubscribed(struct checker *checker, const json_t *entry)
{
    struct subscription_state *subscription = checker_subscription(checker, entry);
    if (!subscription)
        return;
    subscription->open = false;
    g_ptr_array_remove_fast(subscription->inbox->subscriptions, subscription);
    if (subscription->inbox->subscriptions->len == 0)
        inbox_open_gap(checker, subscription->inbox);
}

/* An event that the flow has queued, or whose error it has handled, counts as processed. */
static bool is_unprocessed(const struct delivery *delivery)
{
    return delivery->subscription && delivery->item->decodes && !delivery_settled(delivery) &&
           delivery->queued == 0 && delivery->ending != ENDING_HANDLED &&
           delivery->ending != ENDING_UNDECODABLE;
}

void read_committed(struct checker *checker, const json_t *entry)
{
    const char *name = json_text(entry, "managed");
    struct inbox *inbox = name ? g_hash_table_lookup(checker->managed, name) : NULL;
    if (!inbox)
        return;
    inbox->committed_id = checker_keep(checker, json_text(entry, "replayId"));
    if (json_is_true(json_object_get(entry, "cleared"))) {
        inbox->managed_latest = PASSAGE_CLEARED;
        return;
    }
    unsigned end = inbox_find(inbox, entry_integer(entry, "after"));
    for (unsigned i = inbox->passed; i < end; i++)
        if (!checker->observed && is_unprocessed(inbox->deliveries->pdata[i]))
            tally_add(&inbox->committed_ahead, checker->seq, inbox->deliveries->pdata[i]);
    inbox_pass(checker, inbox, end, PASSAGE_COMMITTED);
    inbox->managed_latest = PASSAGE_RECOVERY;
}

void read_moved(struct checker *checker, const json_t *entry)
{
    checker->moves++;
    for (; checker->unmoved < checker->items->len; checker->unmoved++) {
        struct item *item = checker->items->pdata[checker->unmoved];
        item->moved = item_retained(item, checker->at_ms);
    }
}

static bool speaks_of_replay(const char *text)
{
    return text && (strcasestr(text, "replayid") || strcasestr(text, "replay id"));
}

void read_refused(struct checker *checker, const json_t *entry)
{
    if (!speaks_of_replay(json_text(entry, "code")) && !speaks_of_replay(json_text(entry, "text")))
        return;
    if (g_strcmp0(json_text(entry, "point"), "pubsub.commit") == 0)
        return;
    struct recipient *recipient = checker_recipient(checker, json_text(entry, "client"));
    const char *offered = json_text(entry, "replayId") ? json_text(entry, "replayId") : "";
    if (g_strcmp0(recipient->stale_id, offered) != 0) {
        recipient->stale_id = checker_keep(checker, offered);
        recipient->stale = (struct tally){0};
    }
    tally_add(&recipient->stale, checker->seq, NULL);
}

void read_fault(struct checker *checker, const json_t *entry)
{
    checker->silenced |= g_strcmp0(json_text(entry, "effect"), "silence") == 0;
}
