/* A flow may hand a message to several destinations. It has arrived once one has accepted it, and none that
 * turned it down still lacks it. What an `onError` hands on counts only if it makes up for the failure, since
 * an alert about a message is not the message. Nor has it arrived while its flow has more to send. */
#include "conformance/checker/readers.h"

#define deliveries_foreach(message, delivery)                                                                \
    for (struct delivery **each = (struct delivery **)(message)->deliveries->pdata, *delivery;               \
         each && each < (struct delivery **)(message)->deliveries->pdata + (message)->deliveries->len &&     \
         ((delivery) = *each);                                                                               \
         each++)

/* What one destination has had of one delivery. */
struct receipts {
    unsigned times;
    struct destination last;
};

struct message_state *checker_message(const struct checker *checker, const json_t *entry, const char *key)
{
    const char *id = json_text(entry, key);
    return id ? g_hash_table_lookup(checker->messages, id) : NULL;
}

void message_take(const struct checker *checker, struct message_state *message, struct delivery *delivery)
{
    g_ptr_array_add(message->deliveries, delivery);
    delivery_watch(delivery);
    delivery->flying += message->flying;
    delivery->queued += message->queued;
    story_note(checker, delivery, "took it into the flow as message %s", message->id);
}

void message_release(struct message_state *message)
{
    deliveries_foreach (message, delivery) {
        delivery->flying -= message->flying;
        delivery->queued -= message->queued;
    }
    g_ptr_array_set_size(message->deliveries, 0);
}

void message_land(struct message_state *message, enum ending ending)
{
    deliveries_foreach (message, delivery) {
        delivery->flying -= message->flying;
        delivery->ending = ending;
        delivery->whole |= delivery_arrived(delivery);
    }
    message->flying = message->handling = message->falls_back = false;
    message->try++;
}

static struct receipts *find_arrival(struct checker *checker, const struct delivery *delivery,
                                     const char *destination)
{
    char *key = g_strdup_printf("%p %s", (const void *)delivery, destination);
    struct receipts *arrival = g_hash_table_lookup(checker->arrivals, key);
    if (arrival) {
        g_free(key);
        return arrival;
    }
    arrival = g_new0(struct receipts, 1);
    g_hash_table_insert(checker->arrivals, key, arrival);
    return arrival;
}

static bool is_same_try(const struct destination *a, const struct destination *b)
{
    return a->message == b->message && a->try == b->try;
}

/* Whether an acceptance at `now` is a retry of what was turned down, or sends the same elsewhere instead. A
 * send that the flow would have made anyway, such as a copy for an audit, stands for no other. */
static bool makes_up_for(const struct destination *now, const struct destination *refused)
{
    bool is_same_place = strcmp(now->name, refused->name) == 0;
    if (now->message->handling || !is_same_try(now, refused))
        return is_same_place || now->content == refused->content;
    if (now->message->falls_back)
        return now->content == refused->content;
    return is_same_place && now->values == refused->values;
}

static void make_up(struct delivery *delivery, const struct destination *now)
{
    for (GSList **link = &delivery->lacking; *link;) {
        if (!makes_up_for(now, (*link)->data)) {
            link = &(*link)->next;
            continue;
        }
        g_free((*link)->data);
        *link = g_slist_delete_link(*link, *link);
    }
}

static bool has_had(const struct receipts *arrival, const struct destination *destination)
{
    return arrival->times > 0 && arrival->last.values == destination->values;
}

/* Whether what goes to this destination is the delivery, or a part of it. The records of an upload are
 * delivered by the org's word alone (read_records.c). */
static bool carries(struct checker *checker, struct delivery *delivery, const struct destination *now)
{
    if (delivery->item->kind == ITEM_RECORD)
        return false;
    if (!now->message->handling || now->content == now->message->content ||
        has_had(find_arrival(checker, delivery, now->name), now))
        return true;
    for (const GSList *link = delivery->lacking; link; link = link->next)
        if (makes_up_for(now, link->data))
            return true;
    story_note(checker, delivery, "sent something else to %s from its error handler", now->name);
    return false;
}

static void refuse(struct checker *checker, struct delivery *delivery, const struct destination *destination)
{
    if (delivery->whole || has_had(find_arrival(checker, delivery, destination->name), destination))
        return;
    make_up(delivery, destination);
    delivery->lacking = g_slist_prepend(delivery->lacking, g_memdup2(destination, sizeof *destination));
}

static void note_repeat(struct delivery *delivery, const struct destination *first,
                        const struct destination *again)
{
    if (first->message != again->message)
        delivery->repeat = REPEAT_RESENT;
    else
        delivery->repeat = first->try == again->try ? REPEAT_IN_TRY : REPEAT_RETRIED;
    delivery->repeat_gap = delivery->subscription ? delivery->subscription->gap : NULL;
}

/* Different contents that one try hands to one destination are parts of the message, and count once. */
static void hand_over(struct checker *checker, struct delivery *delivery,
                      const struct destination *destination, bool has_parts)
{
    struct receipts *arrival = find_arrival(checker, delivery, destination->name);
    bool goes_on = is_same_try(&arrival->last, destination) ||
                   (arrival->last.message == destination->message && destination->message->is_divided);
    bool is_part = goes_on && (has_parts || !has_had(arrival, destination));
    make_up(delivery, destination);
    if (destination->message->handling && destination->content == destination->message->content)
        delivery->lacks_parts = false; /* The handler has sent the whole of it. */
    if (!is_part && arrival->times++ > 0)
        note_repeat(delivery, &arrival->last, destination);
    arrival->last = *destination;
    delivery_accept(checker, delivery, arrival->times);
}

static struct destination destination_of(struct checker *checker, const struct message_state *message,
                                         const char *name, const char *content)
{
    guint hash = g_str_hash(content ? content : "");
    return (struct destination){.name = g_string_chunk_insert_const(checker->texts, name ? name : ""),
                                .content = hash,
                                .values = hash,
                                .message = message,
                                .try = message->try};
}

void read_message_call(struct checker *checker, const json_t *entry)
{
    const struct message_state *message = checker_message(checker, entry, "message");
    bool only_reads =
        g_strcmp0(json_text(entry, "method"), "GET") == 0 && entry_integer(entry, "status") / 100 == 2;
    if (!message || only_reads)
        return;
    struct destination path =
        destination_of(checker, message, json_text(entry, "path"), json_text(entry, "body"));
    int status = (int)entry_integer(entry, "status");
    deliveries_foreach (message, delivery) {
        if (!carries(checker, delivery, &path))
            continue;
        if (delivery_answer(checker, delivery, status))
            hand_over(checker, delivery, &path, false);
        else
            refuse(checker, delivery, &path);
    }
}

/* Steps without names cannot be told apart, so what they write in one try counts once. */
static void read_write(struct checker *checker, const json_t *entry, bool accepted)
{
    const struct message_state *message = checker_message(checker, entry, "message");
    if (!message)
        return;
    struct destination step =
        destination_of(checker, message, json_text(entry, "step"), json_text(entry, "object"));
    step.values = (guint)entry_integer(entry, "hash");
    deliveries_foreach (message, delivery) {
        if (!carries(checker, delivery, &step))
            continue;
        story_note(checker, delivery,
                   accepted ? "wrote it to Salesforce" : "could not write it to Salesforce");
        if (accepted)
            hand_over(checker, delivery, &step, true);
        else
            refuse(checker, delivery, &step);
    }
}

void read_accepted(struct checker *checker, const json_t *entry)
{
    read_write(checker, entry, true);
}

void read_rejected(struct checker *checker, const json_t *entry)
{
    read_write(checker, entry, false);
}

void read_handling(struct checker *checker, const json_t *entry)
{
    struct message_state *message = checker_message(checker, entry, "message");
    if (message)
        message->handling = json_is_true(json_object_get(entry, "inside"));
}

/* A repeat takes nothing back from what has arrived whole, and the org's word alone decides on a record. */
static bool can_be_cut_short(const struct delivery *delivery)
{
    return !delivery->whole && delivery->item->kind != ITEM_RECORD;
}

void read_parts_left(struct checker *checker, const json_t *entry)
{
    const struct message_state *message = checker_message(checker, entry, "message");
    if (!message)
        return;
    deliveries_foreach (message, delivery)
        delivery->lacks_parts = can_be_cut_short(delivery) && json_is_true(json_object_get(entry, "any"));
}

void read_sends_left(struct checker *checker, const json_t *entry)
{
    struct message_state *message = checker_message(checker, entry, "message");
    if (!message)
        return;
    message->falls_back = json_is_true(json_object_get(entry, "fallback"));
    const char *step = checker_keep(checker, json_text(entry, "step"));
    deliveries_foreach (message, delivery)
        delivery->unsent = can_be_cut_short(delivery) ? step : NULL;
}

static void note_awaited_parts(const struct message_state *message, struct delivery *delivery)
{
    if (message->is_divided)
        delivery->awaits_parts = can_be_cut_short(delivery) && (message->queued || message->has_lost_part);
}

void read_finished(struct checker *checker, const json_t *entry)
{
    struct message_state *message = checker_message(checker, entry, "message");
    if (!message)
        return;
    const json_t *error = json_object_get(entry, "error");
    const char *why =
        checker_keep(checker, json_text(error, "text") ? json_text(error, "text") : json_text(error, "code"));
    enum ending ending = ENDING_FAILED;
    if (g_strcmp0(json_text(entry, "status"), "completed") == 0)
        ending = json_is_true(json_object_get(entry, "handled")) ? ENDING_HANDLED : ENDING_COMPLETED;
    bool is_swallowed = json_is_true(json_object_get(entry, "undelivered"));
    bool is_done = ending != ENDING_FAILED && !message->queued && !is_swallowed;
    message->has_lost_part |= message->is_divided && is_swallowed;
    deliveries_foreach (message, delivery) {
        note_awaited_parts(message, delivery);
        delivery->unsent = is_done ? NULL : delivery->unsent;
        delivery->error = why ? why : delivery->error;
        if (why)
            story_note(checker, delivery, "met an error in its flow: %s", why);
    }
    message_land(message, ending);
    g_hash_table_remove(message->recipient->flying, message);
}

/* `change` is in the number of its places in queues. `note` may be NULL. */
static void set_queued(struct checker *checker, const json_t *entry, int change, bool dead, const char *note)
{
    struct message_state *message = checker_message(checker, entry, "message");
    if (!message)
        return;
    bool was_queued = message->queued;
    message->entries = (unsigned)MAX((int)message->entries + change, change >= 0);
    message->queued = message->entries > 0;
    message->is_divided |= message->entries > 1;
    message->has_lost_part |= message->is_divided && dead;
    deliveries_foreach (message, delivery) {
        message->is_divided |= change > 0 && delivery->lacks_parts && !message->handling;
        delivery->queued = delivery->queued - was_queued + message->queued;
        delivery->dead_lettered |= dead;
        note_awaited_parts(message, delivery);
        if (note)
            story_note(checker, delivery, "%s", note);
    }
}

void read_queued(struct checker *checker, const json_t *entry)
{
    /* A retry that fails keeps its place. */
    set_queued(checker, entry, entry_integer(entry, "retries") == 0, false, "queued it for a retry");
}

void read_dequeued(struct checker *checker, const json_t *entry)
{
    set_queued(checker, entry, -1, false, NULL);
}

void read_dead_lettered(struct checker *checker, const json_t *entry)
{
    set_queued(checker, entry, -1, true, "ran out of retries");
}
