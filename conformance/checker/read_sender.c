#include "conformance/checker/readers.h"

#define ERROR_EVENT_HEADER "CamelSalesforceErrorEvent"

/* One run of the flow for a delivery, with its retries. */
struct message_state {
    struct delivery *delivery;
    unsigned try; /* how many tries have finished */
    bool flying, queued;
};

/* What one destination has had of one delivery. */
struct arrival {
    unsigned times;
    const struct message_state *message; /* the last to arrive, and in which try */
    unsigned try;
};

void read_started(struct checker *checker, const json_t *entry)
{
    if (!json_is_true(json_object_get(entry, "outside"))) {
        checker_recipient(checker, json_text(entry, "channel"))->built_in = true;
        checker->inside = true;
        return;
    }
    checker->observed = json_is_true(json_object_get(entry, "observed"));
    const char *topic = json_text(entry, "owes");
    if (topic)
        checker_inbox(checker, checker_recipient(checker, NULL), topic, 0)->queries = true;
}

static void land(struct message_state *message, enum ending ending)
{
    message->delivery->flying -= message->flying;
    message->flying = false;
    message->delivery->ending = ending;
}

void read_stopped(struct checker *checker, const json_t *entry)
{
    struct recipient *recipient = checker_recipient(checker, json_text(entry, "channel"));
    GHashTableIter inboxes, flying;
    void *inbox, *message;
    g_hash_table_iter_init(&inboxes, recipient->inboxes);
    while (g_hash_table_iter_next(&inboxes, NULL, &inbox))
        g_ptr_array_set_size(((struct inbox *)inbox)->subscriptions, 0);
    if (!json_is_true(json_object_get(entry, "killed")))
        return;
    g_hash_table_iter_init(&flying, recipient->flying);
    while (g_hash_table_iter_next(&flying, &message, NULL)) {
        land(message, ENDING_KILLED);
        story_note(checker, ((struct message_state *)message)->delivery,
                   "was killed before its flow had finished");
    }
    g_hash_table_remove_all(recipient->flying);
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

void read_received(struct checker *checker, const json_t *entry)
{
    const char *id = json_text(entry, "message");
    if (!id || json_object_get(json_object_get(entry, "headers"), ERROR_EVENT_HEADER) ||
        g_hash_table_contains(checker->messages, id))
        return;
    struct delivery *delivery = take_in(checker, entry);
    if (!delivery)
        return;

    /* It is tried afresh, so whatever passed it unsent before is no longer why it might be lost. */
    delivery->waived = false;
    if (!delivery->crossing.sent)
        delivery->crossing =
            delivery->index < delivery->inbox->passed ? delivery->inbox->last_crossing : (struct crossing){0};
    struct message_state *message = g_new(struct message_state, 1);
    *message = (struct message_state){delivery, .flying = true};
    delivery->flying++;
    if (delivery->item->event_id)
        g_hash_table_insert(delivery->inbox->recipient->taken, (void *)delivery->item->event_id, delivery);
    story_note(checker, delivery, "took it into the flow as message %s", id);
    g_hash_table_insert(checker->messages, (void *)checker_keep(checker, id), message);
    g_hash_table_add(delivery->inbox->recipient->flying, message);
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
    const struct recipient *recipient = checker_recipient(checker, json_text(entry, "channel"));
    const struct delivery *delivery = find_sent(checker, entry);
    if (recipient->keepalive_id && g_strcmp0(recipient->keepalive_id, json_text(entry, "replayId")) == 0)
        inbox_pass(checker, recipient->keepalive_inbox, recipient->keepalive_end, PASSAGE_SAVED);
    while (delivery && next_twin(delivery))
        delivery = next_twin(delivery);
    if (delivery)
        inbox_pass(checker, delivery->inbox, delivery->index + 1, PASSAGE_SAVED);
}

static struct message_state *find_message(const struct checker *checker, const json_t *entry)
{
    const char *id = json_text(entry, "message");
    return id ? g_hash_table_lookup(checker->messages, id) : NULL;
}

/* A flow may hand one event to several destinations; only a second arrival at one of them is a duplicate. */
static struct arrival *find_arrival(struct checker *checker, const struct delivery *delivery,
                                    const char *destination)
{
    char *key = g_strdup_printf("%p %s", (const void *)delivery, destination ? destination : "");
    struct arrival *arrival = g_hash_table_lookup(checker->arrivals, key);
    if (arrival) {
        g_free(key);
        return arrival;
    }
    arrival = g_new0(struct arrival, 1);
    g_hash_table_insert(checker->arrivals, key, arrival);
    return arrival;
}

void read_message_call(struct checker *checker, const json_t *entry)
{
    const struct message_state *message = find_message(checker, entry);
    if (message && delivery_answer(checker, message->delivery, (int)entry_integer(entry, "status")))
        delivery_accept(checker, message->delivery,
                        ++find_arrival(checker, message->delivery, json_text(entry, "path"))->times);
}

/* Steps without names cannot be told apart, so what they write in one try counts once. */
void read_accepted(struct checker *checker, const json_t *entry)
{
    const struct message_state *message = find_message(checker, entry);
    if (!message)
        return;
    struct arrival *arrival = find_arrival(checker, message->delivery, json_text(entry, "step"));
    if (arrival->message != message || arrival->try != message->try)
        *arrival = (struct arrival){arrival->times + 1, message, message->try};
    delivery_accept(checker, message->delivery, arrival->times);
    story_note(checker, message->delivery, "wrote it to Salesforce");
}

void read_finished(struct checker *checker, const json_t *entry)
{
    struct message_state *message = find_message(checker, entry);
    if (!message)
        return;
    const json_t *error = json_object_get(entry, "error");
    const char *why = json_text(error, "text") ? json_text(error, "text") : json_text(error, "code");
    enum ending ending = ENDING_FAILED;
    if (g_strcmp0(json_text(entry, "status"), "completed") == 0)
        ending = json_is_true(json_object_get(entry, "handled")) ? ENDING_HANDLED : ENDING_COMPLETED;
    if (why) {
        message->delivery->error = checker_keep(checker, why);
        story_note(checker, message->delivery, "met an error in its flow: %s", why);
    }
    message->try++;
    land(message, ending);
    g_hash_table_remove(message->delivery->inbox->recipient->flying, message);
}

static struct message_state *set_queued(struct checker *checker, const json_t *entry, bool queued)
{
    struct message_state *message = find_message(checker, entry);
    if (message) {
        message->delivery->queued = message->delivery->queued - message->queued + queued;
        message->queued = queued;
    }
    return message;
}

void read_queued(struct checker *checker, const json_t *entry)
{
    const struct message_state *message = set_queued(checker, entry, true);
    if (message)
        story_note(checker, message->delivery, "queued it for a retry");
}

void read_dequeued(struct checker *checker, const json_t *entry)
{
    set_queued(checker, entry, false);
}

void read_dead_lettered(struct checker *checker, const json_t *entry)
{
    struct message_state *message = set_queued(checker, entry, false);
    if (!message)
        return;
    message->delivery->dead_lettered = true;
    story_note(checker, message->delivery, "ran out of retries");
}
