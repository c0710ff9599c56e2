#include "conformance/checker/marker.h"
#include "conformance/checker/readers.h"

/* A consumer may hand on the records of a merged event together or one by one. Text that names none of them
 * stands for them all. Returns the most that any has now been accepted. */
static unsigned share_out(struct delivery *delivery, const struct marker_matches *matches)
{
    const struct item *item = delivery->item;
    bool names_any = false;
    unsigned most = 0;
    if (!delivery->shares) {
        delivery->shares = g_new0(unsigned, item->record_count);
        delivery->records_owing = item->record_count;
    }
    for (unsigned i = 0; i < item->record_count; i++)
        names_any |= marker_matches_record(matches, item->record_ids[i]);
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

/* The events of one text arrive together, so their order in it says nothing. `call` is NULL for text that was
 * observed. */
static void read_text(struct checker *checker, const char *text, const json_t *call)
{
    if (!checker->outsiders || !text)
        return;
    struct marker_matches matches;
    marker_index_search(checker->markers, text, &matches);
    g_ptr_array_sort(matches.items, compare_items);
    for (unsigned i = 0; i < matches.items->len; i++) {
        const struct item *item = matches.items->pdata[i];
        if (i > 0 && item == matches.items->pdata[i - 1])
            continue;
        for (struct delivery *delivery = item->deliveries; delivery; delivery = delivery->sibling) {
            if (delivery->inbox->recipient->built_in)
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

void read_observed(struct checker *checker, const json_t *entry)
{
    read_text(checker, json_text(entry, "text"), NULL);
}
