#include "conformance/checker/marker.h"
#include "conformance/checker/readers.h"

/* A consumer may hand on the records of a merged event together or one by one. Text that names none of them
 * stands for them all. Returns the most that any has now been accepted. */
static unsigned share_out(struct debt *debt, const struct marker_matches *matches)
{
    const struct notice *notice = debt->notice;
    bool names_any = false;
    unsigned most = 0;
    if (!debt->shares) {
        debt->shares = g_new0(unsigned, notice->record_count);
        debt->records_owing = notice->record_count;
    }
    for (unsigned i = 0; i < notice->record_count; i++)
        names_any |= marker_matches_record(matches, notice->record_ids[i]);
    for (unsigned i = 0; i < notice->record_count; i++) {
        if (names_any && !marker_matches_record(matches, notice->record_ids[i]))
            continue;
        debt->records_owing -= debt->shares[i] == 0;
        debt->shares[i]++;
        most = MAX(most, debt->shares[i]);
    }
    return most;
}

static void credit(struct checker *checker, struct debt *debt, const struct marker_matches *matches)
{
    struct account *account = debt->account;
    if (debt->notice->decodes)
        debt_accept(checker, debt,
                    debt->notice->record_count > 1 ? share_out(debt, matches) : debt->accepted + 1);
    else
        debt->dead_lettered = true;
    /* Its own position is out of sight, and this is the best sign of it. */
    if (!account->managed && !account->queries)
        account_pass(checker, account, debt->index + 1, PASSAGE_OVERTAKEN);
}

static int compare_notices(const void *a, const void *b)
{
    int64_t left = (*(struct notice *const *)a)->number, right = (*(struct notice *const *)b)->number;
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
    g_ptr_array_sort(matches.notices, compare_notices);
    for (unsigned i = 0; i < matches.notices->len; i++) {
        const struct notice *notice = matches.notices->pdata[i];
        if (i > 0 && notice == matches.notices->pdata[i - 1])
            continue;
        for (struct debt *debt = notice->debts; debt; debt = debt->sibling) {
            if (debt->account->party->built_in)
                continue;
            if (!call || debt_answer(checker, debt, (int)books_integer(call, "status")))
                credit(checker, debt, &matches);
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
