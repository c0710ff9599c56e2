#include "conformance/checker/marker.h"
#include "conformance/checker/readers.h"

static bool names_a_record(const struct marker_matches *matches, const struct item *item)
{
    for (unsigned i = 0; i < item->record_count; i++)
        if (marker_matches_record(matches, item->record_ids[i]))
            return true;
    return false;
}

/* A consumer may hand on the records of a merged event together or one by one. Text that names none of them
 * stands for them all. Returns the most that any has now been accepted. */
static unsigned share_out(struct delivery *delivery, const struct marker_matches *matches)
{
    const struct item *item = delivery->item;
    bool names_any = names_a_record(matches, item);
    unsigned most = 0;
    if (!delivery->shares) {
        delivery->shares = g_new0(unsigned, item->record_count);
        delivery->records_owing = item->record_count;
    }
    for (unsigned i = 0; i < item->record_count; i++) {
        if (names_any && !marker_matches_record(matches, item->record_ids[i]))
            continue;
        delivery->records_owing -= delivery->shares[i] == 0;
        delivery->shares[i]++;
        most = MAX(most, delivery->shares[i]);
    }
    return most;
}

static void credit(struct checker *checker, struct delivery *delivery, const struct marker_matches *matches)
{
    struct inbox *inbox = delivery->inbox;
    if (delivery->item->decodes)
        delivery_accept(checker, delivery,
                        delivery->item->record_count > 1 ? share_out(delivery, matches)
                                                         : delivery->accepted + 1);
    else
        delivery->dead_lettered = true;
    delivery->repeat = REPEAT_RESENT;
    delivery->repeat_gap = delivery->subscription ? delivery->subscription->gap : NULL;
    /* Its own position is out of sight, and this is the best sign of it. */
    if (!inbox->managed && !inbox->queries)
        inbox_pass(checker, inbox, delivery->index + 1, PASSAGE_OVERTAKEN);
}

static int compare_items(const void *a, const void *b)
{
    int64_t left = (*(struct item *const *)a)->number, right = (*(struct item *const *)b)->number;
    return (left > right) - (left < right);
}

/* A sink may hold a record's marker once more because of a later change, such as an undelete. */
static bool is_left_over(const struct delivery *delivery)
{
    const GPtrArray *deliveries = delivery->inbox->deliveries;
    for (unsigned i = delivery->index + 1; delivery->accepted > 0 && i < deliveries->len; i++) {
        const struct delivery *later = deliveries->pdata[i];
        if (later->item->bare_change && later->sends > 0)
            return true;
    }
    return false;
}

/* The events of one text arrive together, so their order in it says nothing. `call` is NULL for text that was
 * observed. */
static void read_text(struct checker *checker, const char *text, const json_t *call)
{
    if (!checker->outsiders || !text)
        return;
    struct marker_matches matches;
    marker_index_search(checker->markers, text, &matches);
    if (call && matches.items->len == 0)
        checker->unrecognised_seq = checker->seq;
    g_ptr_array_sort(matches.items, compare_items);
    for (unsigned i = 0; i < matches.items->len; i++) {
        const struct item *item = matches.items->pdata[i];
        if (i > 0 && item == matches.items->pdata[i - 1])
            continue;
        for (struct delivery *delivery = item->deliveries; delivery; delivery = delivery->sibling) {
            if (delivery->inbox->recipient->built_in || (!call && is_left_over(delivery)))
                continue;
            if (!call)
                story_note(checker, delivery, "had it in its sink");
            if (!call || delivery_answer(checker, delivery, (int)entry_integer(call, "status")))
                credit(checker, delivery, &matches);
        }
    }
    marker_matches_clear(&matches);
}

void read_outsider_call(struct checker *checker, const json_t *entry)
{
    read_text(checker, json_text(entry, "body"), entry);
}

/* A delete or a gap has no marker to look for, so a scenario sends it alone. It has arrived once the sink has
 * grown, or a line about its record has come, changed or gone. */
static void read_changed_lines(struct checker *checker, const json_t *entry)
{
    g_autofree char *text =
        g_strjoin("\n", json_text_or(entry, "lines", ""), json_text_or(entry, "gone", ""), NULL);
    struct marker_matches matches;
    marker_index_search(checker->markers, text, &matches);
    marker_index_add_marked_records(checker->markers, &matches);
    for (unsigned i = 0; i < checker->inboxes->len; i++) {
        const GPtrArray *deliveries = ((const struct inbox *)checker->inboxes->pdata[i])->deliveries;
        struct delivery *last = deliveries->len > 0 ? deliveries->pdata[deliveries->len - 1] : NULL;
        bool is_awaited = last && last->item->bare_change && last->sends > 0 && !delivery_arrived(last);
        if (is_awaited && (entry_integer(entry, "growth") > 0 || names_a_record(&matches, last->item))) {
            story_note(checker, last, "changed its sink");
            credit(checker, last, &matches);
        }
    }
    marker_matches_clear(&matches);
}

void read_observed(struct checker *checker, const json_t *entry)
{
    if (json_object_get(entry, "growth"))
        read_changed_lines(checker, entry);
    else
        read_text(checker, json_text(entry, "text"), NULL);
}
