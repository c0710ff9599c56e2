#include "conformance/control/live_fates.h"

#include "conformance/checker/fate.h"
#include "conformance/checker/finding.h"
#include "wire/entry.h"

struct live_fates {
    struct world *world;
    struct checker *checker;
    int64_t read_seq;
    bool missed_entries; /* the journal dropped some before they were read */
    bool sees_arrivals;  /* the built-in sender has run, or somebody has called the target */
};

struct live_fates *live_fates_new(struct world *world)
{
    struct live_fates *fates = g_new(struct live_fates, 1);
    *fates = (struct live_fates){
        .world = world, .checker = checker_new(), .read_seq = journal_first(world->journal) - 1};
    return fates;
}

void live_fates_free(struct live_fates *fates)
{
    checker_free(fates->checker);
    g_free(fates);
}

/* A checker that has missed an acceptance would report a loss, so after a gap a new one takes over. */
static void catch_up(struct live_fates *fates)
{
    const struct journal *journal = fates->world->journal;
    if (fates->read_seq < journal_first(journal) - 1) {
        checker_free(fates->checker);
        fates->checker = checker_new();
        fates->read_seq = journal_first(journal) - 1;
        fates->missed_entries = true;
    }
    while (fates->read_seq < journal_last(journal)) {
        const char *kind = journal_kind(journal, ++fates->read_seq);
        fates->sees_arrivals |= g_str_equal(kind, ENTRY_STARTED) || g_str_equal(kind, ENTRY_CALL);
    }
    checker_catch_up(fates->checker, journal);
}

static GArray *outcomes_now(struct live_fates *fates)
{
    catch_up(fates);
    return checker_outcomes(fates->checker, loop_calendar_ms(fates->world->loop));
}

static json_t *count(const GArray *outcomes)
{
    json_int_t counts[FATE_COUNT] = {0};
    json_t *named = json_object();
    for (guint i = 0; i < outcomes->len; i++)
        counts[g_array_index(outcomes, struct outcome, i).fate]++;
    for (enum fate fate = 0; fate < FATE_COUNT; fate++)
        if (counts[fate] > 0)
            json_object_set_new(named, fate_names[fate], json_integer(counts[fate]));
    return named;
}

json_t *live_fates_count(struct live_fates *fates)
{
    g_autoptr(GArray) outcomes = outcomes_now(fates);
    return fates->sees_arrivals && !fates->missed_entries ? count(outcomes) : NULL;
}

static void put_outcomes(GString *out, const GArray *outcomes, size_t room)
{
    static const enum fate worst_first[FATE_COUNT] = {FATE_DROPPED,  FATE_SKIPPED,       FATE_EXPIRED,
                                                      FATE_PENDING,  FATE_DEAD_LETTERED, FATE_DUPLICATED,
                                                      FATE_FILTERED, FATE_DELIVERED};
    jw_put_array(out, "outcomes");
    for (size_t rank = 0; rank < FATE_COUNT; rank++)
        for (guint i = outcomes->len; room > 0 && i-- > 0;) {
            const struct outcome *outcome = &g_array_index(outcomes, struct outcome, i);
            if (outcome->fate != worst_first[rank])
                continue;
            outcome_write_json(outcome, out);
            room--;
        }
    jw_array_end(out);
}

static void put_findings(GString *out, const struct live_fates *fates)
{
    g_autoptr(GPtrArray) findings =
        checker_findings(fates->checker, STANDARD_AT_LEAST_ONCE, loop_calendar_ms(fates->world->loop));
    jw_put_array(out, "findings");
    for (guint i = 0; fates->sees_arrivals && i < findings->len; i++)
        finding_write_json(findings->pdata[i], out);
    jw_array_end(out);
}

void live_fates_write(struct live_fates *fates, size_t limit, GString *out)
{
    g_autoptr(GArray) outcomes = outcomes_now(fates);
    const char *note = NULL;
    if (fates->missed_entries)
        note = "The journal dropped entries before they were read, so only later subscriptions are followed. "
               "`serve --journal-size` keeps more.";
    if (!fates->sees_arrivals && outcomes->len > 0) {
        note = "Your consumer has not called the mock target, so what it did with its events is not known.";
        g_array_set_size(outcomes, 0);
    }
    g_autoptr(json_t) counts = count(outcomes);
    jw_object(out);
    jw_put_json(out, "fates", counts);
    put_findings(out, fates);
    put_outcomes(out, outcomes, limit);
    jw_put_optional(out, "note", note);
    jw_object_end(out);
}
