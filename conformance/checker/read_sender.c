#include "conformance/checker/readers.h"

#define ERROR_EVENT_HEADER "CamelSalesforceErrorEvent"

/* One run of the flow for a debt, with its retries. */
struct errand {
    struct debt *debt;
    unsigned try; /* how many tries have finished */
    bool flying, queued;
};

/* What one destination has had of one debt. */
struct arrival {
    unsigned times;
    const struct errand *errand; /* the last to arrive, and in which try */
    unsigned try;
};

void read_started(struct checker *checker, const json_t *entry)
{
    if (!json_is_true(json_object_get(entry, "outside"))) {
        books_party(checker, json_text(entry, "channel"))->built_in = true;
        checker->inside = true;
        return;
    }
    checker->observed = json_is_true(json_object_get(entry, "observed"));
    const char *topic = json_text(entry, "owes");
    if (topic)
        books_account(checker, books_party(checker, NULL), topic, 0)->queries = true;
}

static void land(struct errand *errand, enum ending ending)
{
    errand->debt->flying -= errand->flying;
    errand->flying = false;
    errand->debt->ending = ending;
}

void read_stopped(struct checker *checker, const json_t *entry)
{
    struct party *party = books_party(checker, json_text(entry, "channel"));
    GHashTableIter accounts, flying;
    void *account, *errand;
    g_hash_table_iter_init(&accounts, party->accounts);
    while (g_hash_table_iter_next(&accounts, NULL, &account))
        g_ptr_array_set_size(((struct account *)account)->feeds, 0);
    if (!json_is_true(json_object_get(entry, "killed")))
        return;
    g_hash_table_iter_init(&flying, party->flying);
    while (g_hash_table_iter_next(&flying, &errand, NULL)) {
        land(errand, ENDING_KILLED);
        story_note(checker, ((struct errand *)errand)->debt, "was killed before its flow had finished");
    }
    g_hash_table_remove_all(party->flying);
}

/* The next debt in its account, if it has the same replay ID. */
static struct debt *next_twin(const struct debt *debt)
{
    const GPtrArray *debts = debt->account->debts;
    struct debt *next = debt->index + 1 < debts->len ? debts->pdata[debt->index + 1] : NULL;
    bool twin = next && next->notice->moves == debt->notice->moves &&
                strcmp(next->notice->replay_id, debt->notice->replay_id) == 0;
    return twin ? next : NULL;
}

static struct debt *find_sent(struct checker *checker, const json_t *entry)
{
    const char *replay_id = json_text(entry, "replayId");
    const struct party *party = books_party(checker, json_text(entry, "channel"));
    return replay_id ? g_hash_table_lookup(party->sent, replay_id) : NULL;
}

/* The debt that the sender takes in with this entry: of those with its replay ID, the first still awaited. */
static struct debt *take_in(struct checker *checker, const json_t *entry)
{
    struct debt *debt = find_sent(checker, entry);
    while (debt && !debt->awaited && next_twin(debt))
        debt = next_twin(debt);
    if (debt)
        debt->awaited = false;
    return debt;
}

void read_received(struct checker *checker, const json_t *entry)
{
    const char *id = json_text(entry, "message");
    if (!id || json_object_get(json_object_get(entry, "headers"), ERROR_EVENT_HEADER) ||
        g_hash_table_contains(checker->messages, id))
        return;
    struct debt *debt = take_in(checker, entry);
    if (!debt)
        return;

    /* It is tried afresh, so whatever passed it unsent before is no longer why it might be lost. */
    debt->waived = false;
    if (!debt->crossing.sent)
        debt->crossing =
            debt->index < debt->account->passed ? debt->account->last_crossing : (struct crossing){0};
    struct errand *errand = g_new(struct errand, 1);
    *errand = (struct errand){debt, .flying = true};
    debt->flying++;
    if (debt->notice->event_id)
        g_hash_table_insert(debt->account->party->taken, (void *)debt->notice->event_id, debt);
    story_note(checker, debt, "took it into the flow as message %s", id);
    g_hash_table_insert(checker->messages, (void *)books_keep(checker, id), errand);
    g_hash_table_add(debt->account->party->flying, errand);
}

static void pass_repeat(struct debt *debt)
{
    if (debt->ending == ENDING_NONE)
        debt->ending = ENDING_SUPPRESSED;
    if (debt->notice->event_id)
        debt->original = g_hash_table_lookup(debt->account->party->taken, debt->notice->event_id);
}

/* The sender went back to the earliest event to make up for a start at Latest that it could not hold on to.
 */
static void pass_old(struct checker *checker, struct debt *debt)
{
    struct account *account = debt->account;
    bool crossed_before = debt->crossing.passage != PASSAGE_NONE && debt->crossing.seq <= debt->feed->seq;
    account_pass(checker, account, debt->index + 1, account->latest);
    if (crossed_before || debt->ending != ENDING_NONE)
        return;
    debt->waived = debt->notice->seq < account->opened_seq;
    debt->crossing.passage = account->latest;
    debt->crossing.sent = false;
}

void read_passed(struct checker *checker, const json_t *entry)
{
    struct debt *debt = take_in(checker, entry);
    const char *reason = json_text(entry, "reason");
    if (!debt || !reason)
        return;
    story_note(checker, debt, "passed over it (%s)", reason);
    if (strcmp(reason, "filter") == 0)
        debt->ending = ENDING_FILTERED;
    else if (strcmp(reason, "undecodable") == 0)
        debt->ending = ENDING_UNDECODABLE;
    else if (strcmp(reason, "duplicate") == 0)
        pass_repeat(debt);
    else if (strcmp(reason, "before-start") == 0)
        pass_old(checker, debt);
}

void read_saved(struct checker *checker, const json_t *entry)
{
    const struct party *party = books_party(checker, json_text(entry, "channel"));
    const struct debt *debt = find_sent(checker, entry);
    if (party->keepalive_id && g_strcmp0(party->keepalive_id, json_text(entry, "replayId")) == 0)
        account_pass(checker, party->keepalive_account, party->keepalive_end, PASSAGE_SAVED);
    while (debt && next_twin(debt))
        debt = next_twin(debt);
    if (debt)
        account_pass(checker, debt->account, debt->index + 1, PASSAGE_SAVED);
}

static struct errand *find_errand(const struct checker *checker, const json_t *entry)
{
    const char *id = json_text(entry, "message");
    return id ? g_hash_table_lookup(checker->messages, id) : NULL;
}

/* A flow may hand one event to several destinations; only a second arrival at one of them is a duplicate. */
static struct arrival *find_arrival(struct checker *checker, const struct debt *debt, const char *destination)
{
    char *key = g_strdup_printf("%p %s", (const void *)debt, destination ? destination : "");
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
    const struct errand *errand = find_errand(checker, entry);
    if (errand && debt_answer(checker, errand->debt, (int)books_integer(entry, "status")))
        debt_accept(checker, errand->debt,
                    ++find_arrival(checker, errand->debt, json_text(entry, "path"))->times);
}

/* Steps without names cannot be told apart, so what they write in one try counts once. */
void read_accepted(struct checker *checker, const json_t *entry)
{
    const struct errand *errand = find_errand(checker, entry);
    if (!errand)
        return;
    struct arrival *arrival = find_arrival(checker, errand->debt, json_text(entry, "step"));
    if (arrival->errand != errand || arrival->try != errand->try)
        *arrival = (struct arrival){arrival->times + 1, errand, errand->try};
    debt_accept(checker, errand->debt, arrival->times);
    story_note(checker, errand->debt, "wrote it to Salesforce");
}

void read_finished(struct checker *checker, const json_t *entry)
{
    struct errand *errand = find_errand(checker, entry);
    if (!errand)
        return;
    const json_t *error = json_object_get(entry, "error");
    const char *why = json_text(error, "text") ? json_text(error, "text") : json_text(error, "code");
    enum ending ending = ENDING_FAILED;
    if (g_strcmp0(json_text(entry, "status"), "completed") == 0)
        ending = json_is_true(json_object_get(entry, "handled")) ? ENDING_HANDLED : ENDING_COMPLETED;
    if (why) {
        errand->debt->error = books_keep(checker, why);
        story_note(checker, errand->debt, "met an error in its flow: %s", why);
    }
    errand->try++;
    land(errand, ending);
    g_hash_table_remove(errand->debt->account->party->flying, errand);
}

static struct errand *set_queued(struct checker *checker, const json_t *entry, bool queued)
{
    struct errand *errand = find_errand(checker, entry);
    if (errand) {
        errand->debt->queued = errand->debt->queued - errand->queued + queued;
        errand->queued = queued;
    }
    return errand;
}

void read_queued(struct checker *checker, const json_t *entry)
{
    const struct errand *errand = set_queued(checker, entry, true);
    if (errand)
        story_note(checker, errand->debt, "queued it for a retry");
}

void read_dequeued(struct checker *checker, const json_t *entry)
{
    set_queued(checker, entry, false);
}

void read_dead_lettered(struct checker *checker, const json_t *entry)
{
    struct errand *errand = set_queued(checker, entry, false);
    if (!errand)
        return;
    errand->debt->dead_lettered = true;
    story_note(checker, errand->debt, "ran out of retries");
}
