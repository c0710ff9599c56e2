#include "conformance/checker/marker.h"
#include "conformance/checker/readers.h"

/* A client that is being replaced may still be answered once. */
enum { LEAK_GRACE_REPLIES = 1 };

static struct notice *add_notice(struct checker *checker, const json_t *entry)
{
    const json_t *ids = json_object_get(entry, "recordIds");
    struct notice *notice = g_new0(struct notice, 1);
    notice->number = books_integer(entry, "event");
    notice->seq = checker->seq;
    notice->moves = checker->moves;
    notice->expires_ms = books_integer(entry, "expiresAt");
    notice->replay_id = books_keep(checker, json_text(entry, "replayId"));
    notice->event_id = books_keep(checker, json_text(entry, "eventId"));
    notice->decodes = json_object_get(entry, "payload") != NULL;
    notice->record_ids = g_new0(const char *, json_array_size(ids) + 1);
    for (size_t i = 0; i < json_array_size(ids); i++) {
        const char *id = json_string_value(json_array_get(ids, i));
        if (id)
            notice->record_ids[notice->record_count++] = books_keep(checker, id);
    }
    g_ptr_array_add(checker->notices, notice);
    return notice;
}

void read_published(struct checker *checker, const json_t *entry)
{
    if (!json_text(entry, "replayId"))
        return;
    struct notice *notice = add_notice(checker, entry);
    story_begin(checker, notice, entry);
    if (!checker->inside)
        marker_index_add(checker->markers, notice, entry);

    const json_t *topics = json_object_get(entry, "topics");
    for (size_t i = 0; i < json_array_size(topics); i++) {
        const char *name = json_string_value(json_array_get(topics, i));
        if (!name)
            continue;
        struct topic_books *topic = books_topic(checker, name);
        g_ptr_array_add(topic->notices, notice);
        for (unsigned a = 0; a < topic->accounts->len; a++)
            account_owe(checker, topic->accounts->pdata[a], notice);
    }
}

static enum passage passage_of_latest(const struct account *account)
{
    if (account->managed)
        return account->managed_latest;
    return account->party->stale_id ? PASSAGE_FALLBACK : PASSAGE_LATEST;
}

/* The org keeps a CometD client for a while after its owner has gone. */
static void take_over(struct account *account, struct feed *feed)
{
    for (unsigned i = account->feeds->len; i-- > 0;)
        if (((const struct feed *)account->feeds->pdata[i])->managed == feed->managed)
            g_ptr_array_remove_index_fast(account->feeds, i);
    g_ptr_array_add(account->feeds, feed);
}

void read_subscribed(struct checker *checker, const json_t *entry)
{
    const char *topic = json_text(entry, "topic");
    const char *managed = json_text(entry, "managed");
    int64_t number = books_integer(entry, "subscription");
    int64_t after = books_integer(entry, "after");
    if (!topic || g_hash_table_contains(checker->feeds, &number))
        return;

    struct party *party = books_party(checker, json_text(entry, "client"));
    struct account *account = books_account(checker, party, topic, after);
    struct feed *feed = g_new(struct feed, 1);
    *feed = (struct feed){account, checker->seq, true, managed != NULL, account_find(account, after)};
    g_hash_table_insert(checker->feeds, g_memdup2(&number, sizeof number), feed);
    take_over(account, feed);
    if (managed) {
        account->managed = books_keep(checker, managed);
        g_hash_table_insert(checker->managed, (void *)account->managed, account);
    }

    bool at_latest = g_strcmp0(json_text(entry, "from"), "latest") == 0;
    account->latest = passage_of_latest(account);
    account_pass(checker, account, feed->next, at_latest ? account->latest : PASSAGE_RESUMED);
    account->passed = feed->next;
    party->stale_id = NULL;
    party->stale = (struct tally){0};
}

static struct feed *find_feed(const struct checker *checker, const json_t *entry)
{
    int64_t number = books_integer(entry, "subscription");
    return g_hash_table_lookup(checker->feeds, &number);
}

/* Events that share a replay ID are found through the first of them. */
static void remember_sent(struct party *party, struct debt *debt)
{
    const struct debt *known = g_hash_table_lookup(party->sent, debt->notice->replay_id);
    if (!known || known->account != debt->account || known->notice->moves != debt->notice->moves)
        g_hash_table_insert(party->sent, (void *)debt->notice->replay_id, debt);
}

static bool is_rival(const struct feed *feed, const struct feed *other)
{
    return other && other != feed && other->open && other->managed == feed->managed;
}

void read_delivered(struct checker *checker, const json_t *entry)
{
    struct feed *feed = find_feed(checker, entry);
    if (!feed)
        return;
    struct account *account = feed->account;
    unsigned first = account_find(account, books_integer(entry, "first") - 1);
    const struct debt *doubled = NULL;

    feed->next = account_find(account, books_integer(entry, "last"));
    for (unsigned i = first; i < feed->next; i++) {
        struct debt *debt = account->debts->pdata[i];
        if (debt->withheld_from == feed)
            continue;
        if (!doubled && is_rival(feed, debt->feed) && debt->notice->seq > MAX(feed->seq, debt->feed->seq))
            doubled = debt;
        debt->feed = feed;
        debt->withheld = NULL;
        debt->awaited = true;
        remember_sent(account->party, debt);
        story_note(checker, debt, "was sent it on subscription %" G_GINT64_FORMAT,
                   books_integer(entry, "subscription"));
    }
    if (doubled && ++account->doubled_replies > LEAK_GRACE_REPLIES)
        books_count(&account->leaked, checker->seq, doubled);
}

void read_withheld(struct checker *checker, const json_t *entry)
{
    struct feed *feed = find_feed(checker, entry);
    int64_t number = books_integer(entry, "event");
    unsigned index = feed ? account_find(feed->account, number - 1) : 0;
    if (!feed || index == feed->account->debts->len)
        return;
    struct debt *debt = feed->account->debts->pdata[index];
    if (debt->notice->number != number)
        return;
    debt->withheld_from = feed;
    if (!debt->feed)
        debt->withheld = books_keep(checker, json_text(entry, "reason"));
}

void read_keepalive(struct checker *checker, const json_t *entry)
{
    const struct feed *feed = find_feed(checker, entry);
    if (!feed)
        return;
    struct party *party = feed->account->party;
    party->keepalive_id = books_keep(checker, json_text(entry, "replayId"));
    party->keepalive_account = feed->account;
    party->keepalive_end = feed->next;
}

void read_unsubscribed(struct checker *checker, const json_t *entry)
{
    struct feed *feed = find_feed(checker, entry);
    if (!feed)
        return;
    feed->open = false;
    g_ptr_array_remove_fast(feed->account->feeds, feed);
}

/* An event that the flow has queued, or whose error it has handled, counts as processed. */
static bool is_unprocessed(const struct debt *debt)
{
    return debt->feed && debt->notice->decodes && !debt_settled(debt) && debt->queued == 0 &&
           debt->ending != ENDING_HANDLED && debt->ending != ENDING_UNDECODABLE;
}

void read_committed(struct checker *checker, const json_t *entry)
{
    const char *name = json_text(entry, "managed");
    struct account *account = name ? g_hash_table_lookup(checker->managed, name) : NULL;
    if (!account)
        return;
    if (json_is_true(json_object_get(entry, "cleared"))) {
        account->managed_latest = PASSAGE_CLEARED;
        return;
    }
    unsigned end = account_find(account, books_integer(entry, "after"));
    for (unsigned i = account->passed; i < end; i++)
        if (!checker->observed && is_unprocessed(account->debts->pdata[i]))
            books_count(&account->committed_ahead, checker->seq, account->debts->pdata[i]);
    account_pass(checker, account, end, PASSAGE_COMMITTED);
    account->managed_latest = PASSAGE_RECOVERY;
}

void read_moved(struct checker *checker, const json_t *entry)
{
    checker->moves++;
    for (; checker->unmoved < checker->notices->len; checker->unmoved++) {
        struct notice *notice = checker->notices->pdata[checker->unmoved];
        notice->moved = notice_retained(notice, checker->at_ms);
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
    struct party *party = books_party(checker, json_text(entry, "client"));
    const char *offered = json_text(entry, "replayId") ? json_text(entry, "replayId") : "";
    if (g_strcmp0(party->stale_id, offered) != 0) {
        party->stale_id = books_keep(checker, offered);
        party->stale = (struct tally){0};
    }
    books_count(&party->stale, checker->seq, NULL);
}
