#include "conformance/checker/model.h"
#include "conformance/checker/trail.h"

#include "conformance/checker/marker.h"

#include <inttypes.h>

int64_t entry_integer(const json_t *entry, const char *key)
{
    return json_integer_value(json_object_get(entry, key));
}

const char *checker_keep(struct checker *checker, const char *text)
{
    return text ? g_string_chunk_insert(checker->texts, text) : NULL;
}

void tally_add(struct tally *tally, int64_t seq, const struct delivery *delivery)
{
    if (tally->count++ == 0) {
        tally->seq = seq;
        tally->delivery = delivery;
    }
}

static void free_item(void *data)
{
    struct item *item = data;
    g_free((void *)item->record_ids);
    if (item->story)
        g_string_free(item->story->text, true);
    g_free(item->story);
    g_free(item);
}

static void free_delivery(void *data)
{
    struct delivery *delivery = data;
    g_free(delivery->shares);
    g_slist_free_full(delivery->lacking, g_free);
    g_free(delivery);
}

static void free_inbox(void *data)
{
    struct inbox *inbox = data;
    g_ptr_array_unref(inbox->deliveries);
    g_ptr_array_unref(inbox->subscriptions);
    g_ptr_array_unref(inbox->gaps);
    g_ptr_array_unref(inbox->watched);
    g_clear_pointer(&inbox->latest_of, g_hash_table_unref);
    g_free(inbox);
}

static void free_message(void *data)
{
    g_ptr_array_unref(((struct message_state *)data)->deliveries);
    g_free(data);
}

static void free_upload(void *data)
{
    g_ptr_array_unref(((struct upload_state *)data)->roots);
    g_free(data);
}

static void free_recipient(void *data)
{
    struct recipient *recipient = data;
    g_array_unref(recipient->uptimes);
    g_hash_table_unref(recipient->inboxes);
    g_hash_table_unref(recipient->sent);
    g_hash_table_unref(recipient->taken);
    g_hash_table_unref(recipient->flying);
    g_free(recipient);
}

static void free_topic(void *data)
{
    struct topic_state *topic = data;
    g_ptr_array_unref(topic->items);
    g_ptr_array_unref(topic->inboxes);
    g_free(topic);
}

struct checker *checker_new(void)
{
    struct checker *checker = g_new0(struct checker, 1);
    checker->texts = g_string_chunk_new(4096);
    checker->items = g_ptr_array_new_with_free_func(free_item);
    checker->inboxes = g_ptr_array_new_with_free_func(free_inbox);
    checker->recipients = g_ptr_array_new_with_free_func(free_recipient);
    checker->recipient_names = g_hash_table_new(g_str_hash, g_str_equal);
    checker->topics = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_topic);
    checker->subscriptions = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    checker->managed = g_hash_table_new(g_str_hash, g_str_equal);
    checker->messages = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_message);
    checker->uploads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_upload);
    checker->baskets = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    checker->arrivals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    checker->trail = trail_new();
    checker->markers = marker_index_new();
    traffic_init(&checker->traffic);
    return checker;
}

void checker_free(struct checker *checker)
{
    if (!checker)
        return;
    traffic_clear(&checker->traffic);
    trail_free(checker->trail);
    marker_index_free(checker->markers);
    g_hash_table_unref(checker->arrivals);
    g_hash_table_unref(checker->baskets);
    g_hash_table_unref(checker->uploads);
    g_hash_table_unref(checker->messages);
    g_hash_table_unref(checker->managed);
    g_hash_table_unref(checker->subscriptions);
    g_hash_table_unref(checker->topics);
    g_hash_table_unref(checker->recipient_names);
    g_ptr_array_unref(checker->recipients);
    g_ptr_array_unref(checker->inboxes);
    g_ptr_array_unref(checker->items);
    g_string_chunk_free(checker->texts);
    g_free(checker);
}

struct item *checker_add_item(struct checker *checker, enum item_kind kind, size_t records)
{
    struct item *item = g_new(struct item, 1);
    *item = (struct item){.kind = kind,
                          .serial = checker->items->len,
                          .seq = checker->seq,
                          .published_ms = checker->at_ms,
                          .published_timer_ms = checker->timer_ms,
                          .record_ids = g_new0(const char *, records + 1),
                          .moves = checker->moves,
                          .decodes = true};
    g_ptr_array_add(checker->items, item);
    return item;
}

struct recipient *checker_recipient(struct checker *checker, const char *name)
{
    name = name ? name : CHECKER_UNNAMED_CHANNEL;
    struct recipient *recipient = g_hash_table_lookup(checker->recipient_names, name);
    if (recipient)
        return recipient;
    recipient = g_new0(struct recipient, 1);
    recipient->checker = checker;
    recipient->name = checker_keep(checker, name);
    recipient->uptimes = g_array_new(false, false, sizeof(struct uptime));
    recipient->inboxes = g_hash_table_new(g_str_hash, g_str_equal);
    recipient->sent = g_hash_table_new(g_str_hash, g_str_equal);
    recipient->taken = g_hash_table_new(g_str_hash, g_str_equal);
    recipient->flying = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(checker->recipients, recipient);
    g_hash_table_insert(checker->recipient_names, (void *)recipient->name, recipient);
    return recipient;
}

struct topic_state *checker_topic(struct checker *checker, const char *name)
{
    struct topic_state *topic = g_hash_table_lookup(checker->topics, name);
    if (topic)
        return topic;
    topic = g_new(struct topic_state, 1);
    *topic = (struct topic_state){g_ptr_array_new(), g_ptr_array_new()};
    g_hash_table_insert(checker->topics, (void *)checker_keep(checker, name), topic);
    return topic;
}

/* `key` keeps the inboxes of events apart from the others. */
static struct inbox *add_inbox(struct checker *checker, struct recipient *recipient, const char *key,
                               const char *topic)
{
    struct inbox *inbox = g_new0(struct inbox, 1);
    inbox->recipient = recipient;
    inbox->opened_seq = checker->seq;
    inbox->topic = checker_keep(checker, topic);
    inbox->deliveries = g_ptr_array_new_with_free_func(free_delivery);
    inbox->watched = g_ptr_array_new();
    inbox->gaps = g_ptr_array_new_with_free_func(g_free);
    inbox->subscriptions = g_ptr_array_new();
    inbox->managed_latest = PASSAGE_UNCOMMITTED;
    g_ptr_array_add(checker->inboxes, inbox);
    g_hash_table_insert(recipient->inboxes, (void *)checker_keep(checker, key), inbox);
    return inbox;
}

struct inbox *checker_inbox(struct checker *checker, struct recipient *recipient, const char *topic,
                            int64_t after)
{
    g_autofree char *key = g_strconcat("events ", topic, NULL);
    struct inbox *inbox = g_hash_table_lookup(recipient->inboxes, key);
    if (inbox)
        return inbox;
    inbox = add_inbox(checker, recipient, key, topic);
    inbox_open_gap(checker, inbox);
    checker->owes_events = true;
    checker->outsiders |= !recipient->built_in;

    struct topic_state *known = checker_topic(checker, topic);
    g_ptr_array_add(known->inboxes, inbox);
    for (unsigned i = 0; i < known->items->len; i++) {
        struct item *item = known->items->pdata[i];
        if (item_retained(item, checker->at_ms) && (item->number > after || recipient->built_in))
            inbox_owe(checker, inbox, item)->waived = item->number <= after;
    }
    inbox->passed = inbox_find(inbox, after);
    return inbox;
}

struct inbox *checker_record_inbox(struct checker *checker, struct recipient *recipient, const char *name)
{
    g_autofree char *key = g_strconcat("records ", name, NULL);
    struct inbox *inbox = g_hash_table_lookup(recipient->inboxes, key);
    if (inbox)
        return inbox;
    inbox = add_inbox(checker, recipient, key, name);
    inbox->latest_of = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return inbox;
}

struct delivery *inbox_owe(const struct checker *checker, struct inbox *inbox, struct item *item)
{
    struct delivery *delivery = g_new0(struct delivery, 1);
    delivery->item = item;
    delivery->inbox = inbox;
    delivery->index = inbox->deliveries->len;
    delivery->sibling = item->deliveries;
    item->deliveries = delivery;
    g_ptr_array_add(inbox->deliveries, delivery);
    g_ptr_array_add(inbox->watched, delivery);
    delivery->came_in_gap = inbox->subscriptions->len == 0 && item->seq == checker->seq;
    if (delivery->came_in_gap)
        story_note(checker, delivery, "had no subscription at that moment");
    return delivery;
}

struct gap *inbox_gap(const struct inbox *inbox)
{
    return inbox->gaps->len > 0 ? inbox->gaps->pdata[inbox->gaps->len - 1] : NULL;
}

bool inbox_never_subscribed(const struct inbox *inbox)
{
    return inbox->recipient->built_in && inbox->gaps->len == 1 && inbox_gap(inbox)->to_ms == GAP_OPEN;
}

void inbox_open_gap(const struct checker *checker, struct inbox *inbox)
{
    const struct gap *last = inbox_gap(inbox);
    if (inbox->latest_of || (last && last->to_ms == GAP_OPEN))
        return;
    struct gap *gap = g_new(struct gap, 1);
    *gap = (struct gap){
        .seq = checker->seq, .from_ms = checker->at_ms, .to_ms = GAP_OPEN, .error = inbox->recipient->error};
    g_ptr_array_add(inbox->gaps, gap);
}

unsigned inbox_find(const struct inbox *inbox, int64_t after)
{
    unsigned low = 0, high = inbox->deliveries->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        const struct delivery *delivery = inbox->deliveries->pdata[middle];
        if (delivery->item->number > after)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static const char *const passage_stories[] = {
    [PASSAGE_SAVED] = "saved a position that covers it",
    [PASSAGE_COMMITTED] = "committed a position that covers it",
    [PASSAGE_OVERTAKEN] = "handed on a later event",
    [PASSAGE_RESUMED] = "subscribed from a position beyond it",
    [PASSAGE_LATEST] = "subscribed at Latest",
    [PASSAGE_FALLBACK] = "had its replay ID refused, and subscribed at Latest",
    [PASSAGE_RECOVERY] = "found its committed position gone, and subscribed at LATEST",
    [PASSAGE_CLEARED] = "found its committed position cleared, and subscribed at LATEST",
    [PASSAGE_UNCOMMITTED] = "had committed nothing yet, and subscribed at LATEST",
};

void inbox_pass(struct checker *checker, struct inbox *inbox, unsigned end, enum passage passage)
{
    if (end <= inbox->passed)
        return;
    inbox->last_crossing = (struct crossing){
        .passage = passage, .seq = checker->seq, .gap = inbox_gap(inbox), .sent = true, .retained = true};
    for (; inbox->passed < end; inbox->passed++) {
        struct delivery *delivery = inbox->deliveries->pdata[inbox->passed];
        if (passage != PASSAGE_OVERTAKEN || !delivery_settled(delivery))
            story_note(checker, delivery, "%s", passage_stories[passage]);
        if (delivery->crossing.passage != PASSAGE_NONE)
            continue;
        delivery->crossing = inbox->last_crossing;
        delivery->crossing.sent = delivery->subscription != NULL;
        delivery->crossing.retained = item_retained(delivery->item, checker->at_ms);
    }
}

void delivery_watch(struct delivery *delivery)
{
    if (!delivery->is_put_away)
        return;
    delivery->is_put_away = false;
    delivery->inbox->put_away--;
    delivery->inbox->is_shuffled = true;
    g_ptr_array_add(delivery->inbox->watched, delivery);
}

bool delivery_answer(const struct checker *checker, struct delivery *delivery, int status)
{
    trail_note_call(checker, delivery);
    delivery->tried = true;
    if (status / 100 != 2) {
        delivery->refusal = status;
        delivery->refusals++;
    }
    if (status == 0)
        story_note(checker, delivery, "called the target with it, and got no answer");
    else
        story_note(checker, delivery, "called the target with it, which answered %d", status);
    return status / 100 == 2;
}

void delivery_accept(struct checker *checker, struct delivery *delivery, unsigned times)
{
    struct inbox *inbox = delivery->inbox;
    bool has_order = delivery->item->kind == ITEM_EVENT && !inbox->queries && !checker->observed;
    if (has_order && delivery->accepted == 0 && delivery->index < inbox->accepted_end)
        tally_add(&inbox->reordered, checker->seq, delivery);
    inbox->accepted_end = MAX(inbox->accepted_end, delivery->index + 1);
    delivery_watch(delivery);
    delivery->accepted = MAX(delivery->accepted, times);
}

bool delivery_arrived(const struct delivery *delivery)
{
    bool is_cut_short = delivery->unsent || delivery->lacks_parts || delivery->awaits_parts;
    return delivery->accepted > 0 && delivery->records_owing == 0 && !delivery->lacking && !is_cut_short;
}

bool delivery_settled(const struct delivery *delivery)
{
    if (delivery_arrived(delivery) || delivery->waived || delivery->dead_lettered)
        return true;
    if (delivery->accepted > 0 || delivery->lacking)
        return false;
    bool repeats_another = delivery->original && delivery_arrived(delivery->original);
    bool routed_away = delivery->ending == ENDING_COMPLETED && delivery->item->kind != ITEM_RECORD;
    return repeats_another || routed_away || delivery->withheld || delivery->ending == ENDING_FILTERED;
}

bool item_retained(const struct item *item, int64_t at_ms)
{
    return !item->moved && at_ms < item->expires_ms;
}

void item_append_name(const struct item *item, const struct inbox *inbox, GString *out)
{
    if (item->kind == ITEM_EVENT)
        g_string_append_printf(out, "Event %" PRId64 " (replay ID %s)", item->number, item->replay_id);
    else if (item->kind == ITEM_POST)
        g_string_append_printf(out, "POST %" PRId64 " to %s", item->number, inbox->topic);
    else if (item->kind == ITEM_ROW)
        g_string_append_printf(out, "%s row%s%s", item->object, item->record_count ? " " : "",
                               item->record_count ? item->record_ids[0] : "");
    else if (item->external_id)
        g_string_append_printf(out, "%s record %s", item->object, item->external_id);
    else
        g_string_append_printf(out, "%s record %s %" PRId64 " of its upload", item->object,
                               item->is_child ? "below root" : "number", item->number);
}
