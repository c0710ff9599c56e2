#include "conformance/checker/trail.h"

#include "conformance/checker/readers.h"
#include "wire/entry.h"

enum {
    TOLD_CIRCUMSTANCES = 10, /* at each end of a story */
    TOLD_OUTAGES = 3,
    SHORTEST_OUTAGE_MS = 1000,
};

/* The notes of all deliveries share one array, in which each is linked to the one before it. */
struct note {
    int64_t seq;
    unsigned earlier; /* an index, or 0 for none */
};

struct channel_entry {
    int64_t seq;
    const char *channel; /* NULL if it concerns all */
};

struct trail {
    GArray *notes, *circumstances;
    int64_t step_seq, written_seq; /* what the next event would have come of, or 0 */
    int64_t call_seq;              /* of the latest call to the target */
    int64_t target_fault_seq;      /* what struck the latest request to the target, or 0 */
};

struct trail *trail_new(void)
{
    struct trail *trail = g_new(struct trail, 1);
    *trail = (struct trail){.notes = g_array_new(false, true, sizeof(struct note)),
                            .circumstances = g_array_new(false, false, sizeof(struct channel_entry))};
    g_array_set_size(trail->notes, 1);
    return trail;
}

void trail_free(struct trail *trail)
{
    g_array_unref(trail->notes);
    g_array_unref(trail->circumstances);
    g_free(trail);
}

/* A step's saves and their events follow it in the journal with nothing between. */
void trail_pass(struct trail *trail, const char *kind, int64_t seq)
{
    if (g_str_equal(kind, ENTRY_WRITTEN)) {
        trail->written_seq = seq;
    } else if (!g_str_equal(kind, ENTRY_PUBLISHED)) {
        trail->written_seq = 0;
        trail->step_seq = g_str_equal(kind, ENTRY_STEP) ? seq : 0;
    }
}

static bool is_circumstance(const char *kind, const json_t *entry)
{
    static const char *const kinds[] = {ENTRY_STARTED, ENTRY_STOPPED, ENTRY_SUBSCRIBED, ENTRY_UNSUBSCRIBED,
                                        ENTRY_REFUSED, ENTRY_ERROR,   ENTRY_FAULT,      ENTRY_MOVED,
                                        ENTRY_RUN,     NULL};
    static const char *const steps[] = {"advance", "wait", "expire", NULL};
    if (g_str_equal(kind, ENTRY_STEP))
        return json_text(entry, "step") && g_strv_contains(steps, json_text(entry, "step"));
    return g_strv_contains(kinds, kind);
}

void trail_read(const struct checker *checker, const char *kind, const json_t *entry)
{
    struct trail *trail = checker->trail;
    if (g_str_equal(kind, ENTRY_CALL))
        trail->call_seq = checker->seq;
    /* A fault at the target belongs to the story of one call, and to no other. */
    if (g_strcmp0(json_text(entry, "point"), "target") == 0) {
        trail->target_fault_seq = g_str_equal(kind, ENTRY_FAULT) ? checker->seq : 0;
        return;
    }
    if (!is_circumstance(kind, entry))
        return;
    const char *name = json_text(entry, json_text(entry, "channel") ? "channel" : "client");
    const struct recipient *recipient = name ? g_hash_table_lookup(checker->recipient_names, name) : NULL;
    const struct subscription_state *subscription = checker_subscription(checker, entry);
    if (subscription)
        recipient = subscription->inbox->recipient;
    struct channel_entry circumstance = {
        .seq = checker->seq, .channel = recipient && recipient->built_in ? recipient->name : NULL};
    g_array_append_val(trail->circumstances, circumstance);
}

void trail_note_origin(const struct checker *checker, struct item *item)
{
    item->step_seq = checker->trail->step_seq;
    item->written_seq = checker->trail->written_seq;
}

static void add_note(struct trail *trail, struct delivery *delivery, int64_t seq)
{
    struct note note = {.seq = seq, .earlier = delivery->last_note};
    delivery->last_note = trail->notes->len;
    g_array_append_val(trail->notes, note);
}

/* A call that only moved the position past the delivery would read as its own acceptance. */
void trail_note(const struct checker *checker, struct delivery *delivery)
{
    if (checker->seq != checker->trail->call_seq)
        add_note(checker->trail, delivery, checker->seq);
}

void trail_note_call(const struct checker *checker, struct delivery *delivery)
{
    add_note(checker->trail, delivery, checker->trail->target_fault_seq);
    add_note(checker->trail, delivery, checker->seq);
}

/* The index of the first circumstance after `seq`. */
static unsigned find_circumstance(const GArray *circumstances, int64_t seq)
{
    unsigned low = 0, high = circumstances->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (g_array_index(circumstances, struct channel_entry, middle).seq <= seq)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The entries that a story spans, both included. */
struct extent {
    int64_t first_seq, last_seq;
};

/* Of very many, only those near the two ends are told. Returns whether that left any out. */
static bool add_circumstances(const struct recipient *recipient, struct extent extent, GArray *seqs)
{
    const GArray *all = recipient->checker->trail->circumstances;
    unsigned first = find_circumstance(all, extent.first_seq - 1),
             end = find_circumstance(all, extent.last_seq);
    for (unsigned i = first; i < end; i++) {
        if (i == first + TOLD_CIRCUMSTANCES)
            i = MAX(i, end - TOLD_CIRCUMSTANCES);
        const struct channel_entry *circumstance = &g_array_index(all, struct channel_entry, i);
        if (!circumstance->channel || circumstance->channel == recipient->name)
            g_array_append_val(seqs, circumstance->seq);
    }
    return end - first > 2 * TOLD_CIRCUMSTANCES;
}

/* How many of the inbox's gaps began before `seq`. */
static unsigned count_gaps_before(const struct inbox *inbox, int64_t seq)
{
    unsigned low = 0, high = inbox->gaps->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        if (((const struct gap *)inbox->gaps->pdata[middle])->seq < seq)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The index of the gap in which the item came, or else of the next one. */
static unsigned first_gap_of(const struct delivery *delivery)
{
    unsigned before = count_gaps_before(delivery->inbox, delivery->item->seq);
    return before > 0 && delivery->came_in_gap ? before - 1 : before;
}

static struct extent extent_of(const struct outcome *outcome)
{
    const struct delivery *delivery = outcome->delivery;
    const GPtrArray *gaps = delivery->inbox->gaps;
    const GArray *notes = delivery->inbox->recipient->checker->trail->notes;
    struct extent extent = {
        .first_seq = outcome->seq,
        .last_seq = MAX(outcome->seq, g_array_index(notes, struct note, delivery->last_note).seq)};
    if (first_gap_of(delivery) < gaps->len)
        extent.first_seq =
            MIN(extent.first_seq, ((const struct gap *)gaps->pdata[first_gap_of(delivery)])->seq);
    bool is_open = outcome->fate == FATE_PENDING ||
                   (fate_is_loss(outcome->fate) && delivery->crossing.passage == PASSAGE_NONE);
    if (is_open)
        extent.last_seq = INT64_MAX;
    else if (fate_is_loss(outcome->fate))
        extent.last_seq = MAX(extent.last_seq, delivery->crossing.seq);
    return extent;
}

static int compare_seqs(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static void put_entries(const struct delivery *delivery, struct extent extent, GString *out)
{
    const struct item *item = delivery->item;
    const GArray *notes = delivery->inbox->recipient->checker->trail->notes;
    g_autoptr(GArray) seqs = g_array_sized_new(false, false, sizeof(int64_t), 16);
    g_array_append_vals(seqs, ((int64_t[]){item->step_seq, item->written_seq, item->seq}), 3);
    for (unsigned at = delivery->last_note; at; at = g_array_index(notes, struct note, at).earlier)
        g_array_append_val(seqs, g_array_index(notes, struct note, at).seq);
    if (add_circumstances(delivery->inbox->recipient, extent, seqs))
        jw_put_boolean(out, "abridged", true);
    g_array_sort(seqs, compare_seqs);

    jw_put_array(out, "entries");
    int64_t written = 0;
    for (unsigned i = 0; i < seqs->len; i++)
        if (g_array_index(seqs, int64_t, i) > written)
            jw_integer(out, written = g_array_index(seqs, int64_t, i));
    jw_array_end(out);
}

static void write_span(GString *out, const char *kind, const char *text, int64_t from_ms, int64_t to_ms)
{
    jw_object(out);
    jw_put_string(out, "kind", kind);
    jw_put_string(out, "text", text);
    jw_put_instant(out, "from", from_ms);
    jw_put_instant(out, "to", to_ms);
    jw_object_end(out);
}

static void put_spans(const struct outcome *outcome, struct extent extent, GString *out)
{
    const struct delivery *delivery = outcome->delivery;
    unsigned end = count_gaps_before(delivery->inbox, extent.last_seq), told = 0;
    size_t without_spans = out->len;
    jw_put_array(out, "spans");
    for (unsigned i = first_gap_of(delivery); i < end && told < TOLD_OUTAGES; i++) {
        const struct gap *gap = delivery->inbox->gaps->pdata[i];
        int64_t to_ms = MIN(gap->to_ms, outcome->now_ms), position_ms = to_ms - gap->position_age_ms;
        if (to_ms - gap->from_ms < SHORTEST_OUTAGE_MS)
            continue;
        told++;
        write_span(out, "outage", "The channel has no subscription", gap->from_ms, to_ms);
        if (gap->restart == RESTART_EXPIRED)
            write_span(out, "position", "Its position is valid", position_ms,
                       position_ms + gap->retention_ms);
    }
    write_span(out, "retention", "Salesforce keeps this event", delivery->item->published_ms,
               delivery->item->expires_ms);
    jw_array_end(out);
    if (told == 0 && outcome->fate != FATE_EXPIRED)
        g_string_truncate(out, without_spans);
}

void trail_put(const struct outcome *outcome, GString *out)
{
    struct extent extent = extent_of(outcome);
    put_entries(outcome->delivery, extent, out);
    if (outcome->kind == ITEM_EVENT)
        put_spans(outcome, extent, out);
}
