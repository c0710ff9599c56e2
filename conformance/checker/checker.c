#include "base/instant.h"
#include "conformance/checker/readers.h"
#include "conformance/checker/trail.h"
#include "wire/entry.h"

static void read_call(struct checker *checker, const json_t *entry)
{
    read_message_call(checker, entry);
    read_outsider_call(checker, entry);
}

static const struct entry_reader {
    const char *kind;
    entry_reader *read; /* NULL if it matters only as traffic */
} readers[] = {
    {ENTRY_PUBLISHED, read_published},
    {ENTRY_RECEIVED, read_received},
    {ENTRY_SAVED, read_saved},
    {ENTRY_CALL, read_call},
    {ENTRY_FINISHED, read_finished},
    {ENTRY_REQUEST, NULL},
    {ENTRY_DELIVERED, read_delivered},
    {ENTRY_COMMITTED, read_committed},
    {ENTRY_STEP, NULL},
    {ENTRY_LOGIN, NULL},
    {ENTRY_SUBSCRIBED, read_subscribed},
    {ENTRY_UNSUBSCRIBED, read_unsubscribed},
    {ENTRY_WITHHELD, read_withheld},
    {ENTRY_KEEPALIVE, read_keepalive},
    {ENTRY_MOVED, read_moved},
    {ENTRY_REFUSED, read_refused},
    {ENTRY_FAULT, read_fault},
    {ENTRY_STARTED, read_started},
    {ENTRY_OWED, read_owed},
    {ENTRY_ERROR, read_error},
    {ENTRY_RUN, read_run},
    {ENTRY_SELECTED, read_selected},
    {ENTRY_TIER, read_tier},
    {ENTRY_BASKET, read_basket},
    {ENTRY_UPLOADED, read_uploaded},
    {ENTRY_HANDLING, read_handling},
    {ENTRY_PARTS_LEFT, read_parts_left},
    {ENTRY_SENDS_LEFT, read_sends_left},
    {ENTRY_REJECTED, read_rejected},
    {ENTRY_STOPPED, read_stopped},
    {ENTRY_PASSED, read_passed},
    {ENTRY_ACCEPTED, read_accepted},
    {ENTRY_QUEUED, read_queued},
    {ENTRY_DEQUEUED, read_dequeued},
    {ENTRY_DEAD_LETTERED, read_dead_lettered},
    {ENTRY_SET_ASIDE, read_set_aside},
    {ENTRY_REMEDIES, read_remedies},
    {ENTRY_OBSERVED, read_observed},
};

static const struct entry_reader *find_reader(const char *kind)
{
    for (size_t i = 0; kind && i < G_N_ELEMENTS(readers); i++)
        if (strcmp(readers[i].kind, kind) == 0)
            return &readers[i];
    return NULL;
}

void checker_read(struct checker *checker, const json_t *entry)
{
    const struct entry_reader *reader = find_reader(json_text(entry, "kind"));
    checker->seq = entry_integer(entry, "seq");
    checker->timer_ms = entry_integer(entry, "ms");
    if (json_text(entry, "at"))
        instant_parse(json_text(entry, "at"), &checker->at_ms);
    if (!reader)
        return;
    traffic_read(&checker->traffic, reader->kind, entry);
    trail_read(checker, reader->kind, entry);
    if (reader->read)
        reader->read(checker, entry);
}

static bool is_about_events(const char *kind)
{
    return g_strcmp0(kind, ENTRY_PUBLISHED) == 0 || g_strcmp0(kind, ENTRY_MOVED) == 0;
}

static void read_put_off(struct checker *checker, const struct journal *journal)
{
    /* The step and the save that raised the first of them come just before it. */
    for (int64_t seq = MAX(checker->put_off_seq - 2, journal_first(journal)); seq < checker->read_seq;
         seq++) {
        g_autoptr(json_t) entry = seq >= checker->put_off_seq && is_about_events(journal_kind(journal, seq))
                                      ? journal_parse(journal, seq)
                                      : NULL;
        trail_pass(checker->trail, journal_kind(journal, seq), seq);
        if (entry)
            checker_read(checker, entry);
    }
    checker->put_off_seq = 0;
}

/* Until somebody is owed events they are not read, since a scenario without subscribers can make very many.
 */
void checker_catch_up(struct checker *checker, const struct journal *journal)
{
    checker->read_seq = MAX(checker->read_seq, journal_first(journal) - 1);
    while (checker->read_seq < journal_last(journal)) {
        const char *kind = journal_kind(journal, ++checker->read_seq);
        if (!checker->owes_events && is_about_events(kind)) {
            checker->put_off_seq = checker->put_off_seq ? checker->put_off_seq : checker->read_seq;
            continue;
        }
        g_autoptr(json_t) entry = find_reader(kind) ? journal_parse(journal, checker->read_seq) : NULL;
        bool owes =
            strcmp(kind, ENTRY_SUBSCRIBED) == 0 || strcmp(kind, ENTRY_OWED) == 0 || json_text(entry, "owes");
        if (checker->put_off_seq && owes)
            read_put_off(checker, journal);
        trail_pass(checker->trail, kind, checker->read_seq);
        if (entry)
            checker_read(checker, entry);
    }
}
