#include "conformance/checker/readers.h"

#define ERROR_EVENT_HEADER "CamelSalesforceErrorEvent"

static void start_built_in(struct checker *checker, const json_t *entry)
{
    struct recipient *recipient = checker_recipient(checker, json_text(entry, "channel"));
    const json_t *settings = json_object_get(entry, "settings");
    recipient->built_in = checker->inside = true;
    recipient->safeguards = json_is_true(json_object_get(entry, "safeguards"));
    recipient->resets =
        g_strcmp0(json_text(settings, "subscriptionBehaviourOnReset"), "configured-value") == 0;
    recipient->polls = g_strcmp0(json_text(settings, "operation"), "polling") == 0;
    recipient->ages = json_object_get(settings, "maxPositionAge") != NULL;
    struct uptime uptime = {.from_ms = checker->at_ms, .to_ms = GAP_OPEN, .from_timer_ms = checker->timer_ms};
    g_array_append_val(recipient->uptimes, uptime);
}

void read_started(struct checker *checker, const json_t *entry)
{
    if (!json_is_true(json_object_get(entry, "outside"))) {
        start_built_in(checker, entry);
        return;
    }
    checker->observed = json_is_true(json_object_get(entry, "observed"));
    const char *topic = json_text(entry, "owes");
    if (topic)
        checker_inbox(checker, checker_recipient(checker, NULL), topic, 0)->queries = true;
}

/* The number of the topic's last event that a start after this replay ID leaves behind. */
static int64_t event_at(const struct topic_state *topic, const char *replay_id)
{
    int64_t position = g_ascii_strtoll(replay_id, NULL, 10);
    for (unsigned i = topic->items->len; i-- > 0;) {
        const struct item *item = topic->items->pdata[i];
        if (g_ascii_strtoll(item->replay_id, NULL, 10) <= position)
            return item->number;
    }
    return 0;
}

void read_owed(struct checker *checker, const json_t *entry)
{
    const char *topic = json_text(entry, "topic"), *replay_id = json_text(entry, "replayId");
    if (!topic)
        return;
    int64_t after = g_strcmp0(json_text(entry, "from"), "earliest") == 0 ? 0 : INT64_MAX;
    if (replay_id)
        after = event_at(checker_topic(checker, topic), replay_id);
    struct inbox *inbox =
        checker_inbox(checker, checker_recipient(checker, json_text(entry, "channel")), topic, after);
    inbox->recipient->topic = inbox->topic;
    /* A channel may leave a managed subscription for the same topic, and then keeps its own position. */
    const char *managed = json_text(entry, "managed");
    inbox->managed = managed ? checker_keep(checker, managed) : NULL;
}

static void end_uptime(const struct checker *checker, struct recipient *recipient, bool killed)
{
    if (recipient->uptimes->len == 0)
        return;
    struct uptime *uptime = &g_array_index(recipient->uptimes, struct uptime, recipient->uptimes->len - 1);
    uptime->to_ms = checker->at_ms;
    uptime->to_timer_ms = checker->timer_ms;
    uptime->killed = killed;
}

void read_stopped(struct checker *checker, const json_t *entry)
{
    struct recipient *recipient = checker_recipient(checker, json_text(entry, "channel"));
    bool killed = json_is_true(json_object_get(entry, "killed"));
    GHashTableIter inboxes, flying;
    void *inbox, *each;
    end_uptime(checker, recipient, killed);
    recipient->kills += killed && !recipient->built_in && !json_object_get(entry, "ending");
    g_hash_table_iter_init(&inboxes, recipient->inboxes);
    while (g_hash_table_iter_next(&inboxes, NULL, &inbox)) {
        g_ptr_array_set_size(((struct inbox *)inbox)->subscriptions, 0);
        inbox_open_gap(checker, inbox);
    }
    if (!killed)
        return;
    g_hash_table_iter_init(&flying, recipient->flying);
    while (g_hash_table_iter_next(&flying, &each, NULL)) {
        struct message_state *message = each;
        message_land(message, ENDING_KILLED);
        for (unsigned i = 0; i < message->deliveries->len; i++)
            story_note(checker, message->deliveries->pdata[i], "was killed before its flow had finished");
    }
    g_hash_table_remove_all(recipient->flying);
}

/* A refused replay ID and an event that does not decode have causes of their own. */
void read_error(struct checker *checker, const json_t *entry)
{
    const char *type = json_text(entry, "type");
    if (g_strcmp0(type, "replay") == 0 || g_strcmp0(type, "decoding") == 0)
        return;
    struct recipient *recipient = checker_recipient(checker, json_text(entry, "channel"));
    GHashTableIter inboxes;
    void *inbox;
    recipient->error = checker_keep(checker, json_text(entry, "text"));
    g_hash_table_iter_init(&inboxes, recipient->inboxes);
    while (g_hash_table_iter_next(&inboxes, NULL, &inbox)) {
        struct gap *gap = inbox_gap(inbox);
        if (gap && gap->to_ms == GAP_OPEN)
            gap->error = recipient->error;
    }
}

/* The next delivery in its inbox, if it has the same replay ID. */
static struct delivery *next_twin(const struct delivery *delivery)
{
    const GPtrArray *deliveries = delivery->inbox->deliveries;
    struct delivery *next =
        delivery->index + 1 < deliveries->len ? deliveries->pdata[delivery->index + 1] : NULL;
    bool twin = next && next->item->moves == delivery->item->moves &&
                strcmp(next->item->replay_id, delivery->item->replay_id) == 0;
    return twin ? next : NULL;
}

static struct delivery *find_sent(struct checker *checker, const json_t *entry)
{
    const char *replay_id = json_text(entry, "replayId");
    const struct recipient *recipient = checker_recipient(checker, json_text(entry, "channel"));
    return replay_id ? g_hash_table_lookup(recipient->sent, replay_id) : NULL;
}

/* The delivery that the sender takes in with this entry: of those with its replay ID, the first still
 * awaited. */
static struct delivery *take_in(struct checker *checker, const json_t *entry)
{
    struct delivery *delivery = find_sent(checker, entry);
    while (delivery && !delivery->awaited && next_twin(delivery))
        delivery = next_twin(delivery);
    if (delivery)
        delivery->awaited = false;
    return delivery;
}

static void take_event(struct checker *checker, struct message_state *message, struct delivery *delivery)
{
    /* It is tried afresh, so whatever passed it unsent before is no longer why it might be lost. */
    delivery->waived = false;
    message->recipient->error = NULL;
    if (!delivery->crossing.sent)
        delivery->crossing =
            delivery->index < delivery->inbox->passed ? delivery->inbox->last_crossing : (struct crossing){0};
    if (delivery->item->event_id)
        g_hash_table_insert(message->recipient->taken, (void *)delivery->item->event_id, delivery);
    message_take(checker, message, delivery);
}

void read_received(struct checker *checker, const json_t *entry)
{
    const char *id = json_text(entry, "message"), *body = json_text(entry, "body");
    if (!id || json_object_get(json_object_get(entry, "headers"), ERROR_EVENT_HEADER) ||
        g_hash_table_contains(checker->messages, id))
        return;
    struct message_state *message = g_new(struct message_state, 1);
    *message = (struct message_state){.id = checker_keep(checker, id),
                                      .recipient = checker_recipient(checker, json_text(entry, "channel")),
                                      .deliveries = g_ptr_array_new(),
                                      .content = g_str_hash(body ? body : ""),
                                      .flying = true};
    g_hash_table_insert(checker->messages, (void *)message->id, message);
    g_hash_table_add(message->recipient->flying, message);

    struct delivery *event = take_in(checker, entry);
    if (event)
        take_event(checker, message, event);
    else if (json_text(entry, "digest"))
        read_post(checker, message, entry);
}

static void pass_repeat(struct delivery *delivery)
{
    if (delivery->ending == ENDING_NONE)
        delivery->ending = ENDING_SUPPRESSED;
    if (delivery->item->event_id)
        delivery->original = g_hash_table_lookup(delivery->inbox->recipient->taken, delivery->item->event_id);
}

/* The sender went back to the earliest event to make up for a start at Latest that it could not hold on to.
 */
static void pass_old(struct checker *checker, struct delivery *delivery)
{
    struct inbox *inbox = delivery->inbox;
    bool crossed_before =
        delivery->crossing.passage != PASSAGE_NONE && delivery->crossing.seq <= delivery->subscription->seq;
    inbox_pass(checker, inbox, delivery->index + 1, inbox->latest);
    if (crossed_before || delivery->ending != ENDING_NONE)
        return;
    delivery->waived = delivery->item->seq < inbox->opened_seq;
    delivery->crossing.passage = inbox->latest;
    delivery->crossing.sent = false;
}

void read_passed(struct checker *checker, const json_t *entry)
{
    struct delivery *delivery = take_in(checker, entry);
    const char *reason = json_text(entry, "reason");
    if (!delivery || !reason)
        return;
    story_note(checker, delivery, "passed over it (%s)", reason);
    if (strcmp(reason, "filter") == 0)
        delivery->ending = ENDING_FILTERED;
    else if (strcmp(reason, "undecodable") == 0)
        delivery->ending = ENDING_UNDECODABLE;
    else if (strcmp(reason, "duplicate") == 0)
        pass_repeat(delivery);
    else if (strcmp(reason, "before-start") == 0)
        pass_old(checker, delivery);
}

void read_saved(struct checker *checker, const json_t *entry)
{
    struct recipient *recipient = checker_recipient(checker, json_text(entry, "channel"));
    const struct delivery *delivery = find_sent(checker, entry);
    if (json_text(entry, "replayId"))
        recipient->position_seq = INT64_MAX;
    else
        recipient->position_seq = MIN(recipient->position_seq, checker->seq);
    if (recipient->keepalive_id && g_strcmp0(recipient->keepalive_id, json_text(entry, "replayId")) == 0)
        inbox_pass(checker, recipient->keepalive_inbox, recipient->keepalive_end, PASSAGE_SAVED);
    while (delivery && next_twin(delivery))
        delivery = next_twin(delivery);
    if (delivery)
        inbox_pass(checker, delivery->inbox, delivery->index + 1, PASSAGE_SAVED);
}

void read_set_aside(struct checker *checker, const json_t *entry)
{
    struct delivery *delivery = find_sent(checker, entry);
    if (!delivery)
        return;
    delivery->dead_lettered = delivery->set_aside = true;
    story_note(checker, delivery, "set it aside, so that commits may pass it");
}
