#include "conformance/checker/books.h"

#include "conformance/checker/marker.h"

int64_t books_integer(const json_t *entry, const char *key)
{
    return json_integer_value(json_object_get(entry, key));
}

const char *books_keep(struct checker *checker, const char *text)
{
    return text ? g_string_chunk_insert(checker->texts, text) : NULL;
}

void books_count(struct tally *tally, int64_t seq, const struct debt *debt)
{
    if (tally->count++ == 0) {
        tally->seq = seq;
        tally->debt = debt;
    }
}

static void free_notice(void *data)
{
    struct notice *notice = data;
    g_free((void *)notice->record_ids);
    if (notice->story)
        g_string_free(notice->story->text, true);
    g_free(notice->story);
    g_free(notice);
}

static void free_debt(void *data)
{
    struct debt *debt = data;
    g_free(debt->shares);
    g_free(debt);
}

static void free_account(void *data)
{
    struct account *account = data;
    g_ptr_array_unref(account->debts);
    g_ptr_array_unref(account->feeds);
    g_free(account);
}

static void free_party(void *data)
{
    struct party *party = data;
    g_hash_table_unref(party->accounts);
    g_hash_table_unref(party->sent);
    g_hash_table_unref(party->taken);
    g_hash_table_unref(party->flying);
    g_free(party);
}

static void free_topic(void *data)
{
    struct topic_books *topic = data;
    g_ptr_array_unref(topic->notices);
    g_ptr_array_unref(topic->accounts);
    g_free(topic);
}

struct checker *checker_new(void)
{
    struct checker *checker = g_new0(struct checker, 1);
    checker->texts = g_string_chunk_new(4096);
    checker->notices = g_ptr_array_new_with_free_func(free_notice);
    checker->accounts = g_ptr_array_new_with_free_func(free_account);
    checker->parties = g_ptr_array_new_with_free_func(free_party);
    checker->party_names = g_hash_table_new(g_str_hash, g_str_equal);
    checker->topics = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_topic);
    checker->feeds = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    checker->managed = g_hash_table_new(g_str_hash, g_str_equal);
    checker->messages = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    checker->arrivals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    checker->markers = marker_index_new();
    traffic_init(&checker->traffic);
    return checker;
}

void checker_free(struct checker *checker)
{
    if (!checker)
        return;
    traffic_clear(&checker->traffic);
    marker_index_free(checker->markers);
    g_hash_table_unref(checker->arrivals);
    g_hash_table_unref(checker->messages);
    g_hash_table_unref(checker->managed);
    g_hash_table_unref(checker->feeds);
    g_hash_table_unref(checker->topics);
    g_hash_table_unref(checker->party_names);
    g_ptr_array_unref(checker->parties);
    g_ptr_array_unref(checker->accounts);
    g_ptr_array_unref(checker->notices);
    g_string_chunk_free(checker->texts);
    g_free(checker);
}

struct party *books_party(struct checker *checker, const char *name)
{
    name = name ? name : CHECKER_UNNAMED_CHANNEL;
    struct party *party = g_hash_table_lookup(checker->party_names, name);
    if (party)
        return party;
    party = g_new0(struct party, 1);
    party->name = books_keep(checker, name);
    party->accounts = g_hash_table_new(g_str_hash, g_str_equal);
    party->sent = g_hash_table_new(g_str_hash, g_str_equal);
    party->taken = g_hash_table_new(g_str_hash, g_str_equal);
    party->flying = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(checker->parties, party);
    g_hash_table_insert(checker->party_names, (void *)party->name, party);
    return party;
}

struct topic_books *books_topic(struct checker *checker, const char *name)
{
    struct topic_books *topic = g_hash_table_lookup(checker->topics, name);
    if (topic)
        return topic;
    topic = g_new(struct topic_books, 1);
    *topic = (struct topic_books){g_ptr_array_new(), g_ptr_array_new()};
    g_hash_table_insert(checker->topics, (void *)books_keep(checker, name), topic);
    return topic;
}

struct account *books_account(struct checker *checker, struct party *party, const char *topic, int64_t after)
{
    struct account *account = g_hash_table_lookup(party->accounts, topic);
    if (account)
        return account;
    account = g_new0(struct account, 1);
    account->party = party;
    account->opened_seq = checker->seq;
    account->topic = books_keep(checker, topic);
    account->debts = g_ptr_array_new_with_free_func(free_debt);
    account->feeds = g_ptr_array_new();
    account->managed_latest = PASSAGE_UNCOMMITTED;
    g_ptr_array_add(checker->accounts, account);
    g_hash_table_insert(party->accounts, (void *)account->topic, account);
    checker->outsiders |= !party->built_in;

    struct topic_books *books = books_topic(checker, topic);
    g_ptr_array_add(books->accounts, account);
    for (unsigned i = 0; i < books->notices->len; i++) {
        struct notice *notice = books->notices->pdata[i];
        if (notice->number > after && notice_retained(notice, checker->at_ms))
            account_owe(checker, account, notice);
    }
    return account;
}

void account_owe(const struct checker *checker, struct account *account, struct notice *notice)
{
    struct debt *debt = g_new0(struct debt, 1);
    debt->notice = notice;
    debt->account = account;
    debt->index = account->debts->len;
    debt->sibling = notice->debts;
    notice->debts = debt;
    g_ptr_array_add(account->debts, debt);
    if (account->feeds->len == 0 && notice->seq == checker->seq)
        story_note(checker, debt, "had no subscription at that moment");
}

unsigned account_find(const struct account *account, int64_t after)
{
    unsigned low = 0, high = account->debts->len;
    while (low < high) {
        unsigned middle = low + (high - low) / 2;
        const struct debt *debt = account->debts->pdata[middle];
        if (debt->notice->number > after)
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

void account_pass(struct checker *checker, struct account *account, unsigned end, enum passage passage)
{
    if (end <= account->passed)
        return;
    account->last_crossing = (struct crossing){passage, checker->seq, checker->at_ms, true, true};
    for (; account->passed < end; account->passed++) {
        struct debt *debt = account->debts->pdata[account->passed];
        if (passage != PASSAGE_OVERTAKEN || !debt_settled(debt))
            story_note(checker, debt, "%s", passage_stories[passage]);
        if (debt->crossing.passage != PASSAGE_NONE)
            continue;
        debt->crossing = account->last_crossing;
        debt->crossing.sent = debt->feed != NULL;
        debt->crossing.retained = notice_retained(debt->notice, checker->at_ms);
    }
}

bool debt_answer(const struct checker *checker, struct debt *debt, int status)
{
    debt->tried = true;
    if (status / 100 != 2)
        debt->refusal = status;
    if (status == 0)
        story_note(checker, debt, "called the target with it, and got no answer");
    else
        story_note(checker, debt, "called the target with it, which answered %d", status);
    return status / 100 == 2;
}

void debt_accept(struct checker *checker, struct debt *debt, unsigned times)
{
    struct account *account = debt->account;
    if (debt->accepted == 0 && debt->index < account->accepted_end && !account->queries && !checker->observed)
        books_count(&account->reordered, checker->seq, debt);
    account->accepted_end = MAX(account->accepted_end, debt->index + 1);
    debt->accepted = MAX(debt->accepted, times);
    debt->accepted_seq = checker->seq;
}

bool debt_settled(const struct debt *debt)
{
    if (debt->accepted > 0)
        return debt->records_owing == 0;
    return debt->waived || (debt->original && debt->original->accepted > 0) || debt->dead_lettered ||
           debt->withheld || debt->ending == ENDING_FILTERED || debt->ending == ENDING_COMPLETED;
}

bool notice_retained(const struct notice *notice, int64_t at_ms)
{
    return !notice->moved && at_ms < notice->expires_ms;
}
