/* Takes a consumer through a step. The built-in sender has finished its work when a step ends, and scenarios
 * rely on that, so a consumer is given the time to finish too. For one that is observed, this file also makes
 * the trouble that the mock target would make. */
#include "base/instant.h"
#include "conformance/checker/fate.h"
#include "conformance/consumer/adapt.h"
#include "conformance/consumer/outsider.h"
#include "conformance/expect/contents.h"
#include "conformance/steps/driver.h"
#include "wire/entry.h"

enum {
    GLANCE_MS = 5,
    CALM_GLANCES = 3,      /* in a row, for a consumer to be at rest */
    CALM_USE_US = 500,     /* of processor time between two glances; a runtime's housekeeping needs less */
    RESTLESS_US = 500000,  /* one that has used this much without resting is not waited for any longer */
    NOTABLE_DELAY_MS = 50, /* a shorter wait for a processor is not made up for */
    SINK_ERROR_MS = 300,   /* for a write to a broken sink to fail, or to get stuck */
    BURST_TRIES = 20,
    BURST_KILLS = 10, /* each finds a position that is saved too early about half the time */
    FEWEST_BURST_KILLS = 4,
    FIRST_WORK_US = 4000, /* of processor time before a kill; it doubles while that brings no event */
    LONGEST_GLANCE_MS = 100,
};

#define REST_TIMEOUT_MS SECONDS(30)

/* A consumer may save its position on a timer. So each further attempt at a scenario lets it run for longer
 * before it is stopped. */
static const int64_t lingering_ms[CONSUMER_ATTEMPTS] = {0, SECONDS(2), SECONDS(35)};

static bool has_failed(void *subject)
{
    return !consumer_subject.healthy(subject, NULL);
}

static bool pause_for(struct outsider *outsider, int64_t ms, GError **error)
{
    return loop_wait_until(outsider->world->loop, ms, has_failed, outsider, error) &&
           consumer_subject.healthy(&outsider->subject, error);
}

bool drive_rest(struct outsider *outsider, GError **error)
{
    const struct world *world = outsider->world;
    int64_t deadline_ms = loop_elapsed_ms(world->loop) + REST_TIMEOUT_MS;
    struct activity first = outsider_activity(outsider), last = first;
    for (unsigned calm = 0; calm < CALM_GLANCES;) {
        int64_t seq = journal_last(world->journal);
        if (!pause_for(outsider, GLANCE_MS, error))
            return false;
        struct activity now = outsider_activity(outsider);
        bool is_calm =
            !now.working && now.used_us - last.used_us < CALM_USE_US && journal_last(world->journal) == seq;
        bool is_restless =
            now.used_us - first.used_us > RESTLESS_US || loop_elapsed_ms(world->loop) > deadline_ms;
        if (is_restless)
            break;
        calm = is_calm ? calm + 1 : 0;
        last = now;
    }
    return true;
}

struct awaited_entry {
    struct outsider *outsider;
    const char *kind;
    int64_t read_seq;
    bool found;
};

static bool has_entry_or_failed(void *data)
{
    struct awaited_entry *awaited = data;
    const struct journal *journal = awaited->outsider->world->journal;
    while (!awaited->found && awaited->read_seq < journal_last(journal))
        awaited->found = strcmp(journal_kind(journal, ++awaited->read_seq), awaited->kind) == 0;
    return awaited->found || has_failed(awaited->outsider);
}

/* Waits for an entry of this kind above `seq`, and sets `found`. */
static bool await_entry(struct outsider *outsider, const char *kind, int64_t seq, bool *found, GError **error)
{
    struct awaited_entry awaited = {.outsider = outsider, .kind = kind, .read_seq = seq};
    bool ran = loop_wait_until(outsider->world->loop, outsider->consumer->within_ms, has_entry_or_failed,
                               &awaited, error);
    *found = awaited.found;
    return ran && consumer_subject.healthy(&outsider->subject, error);
}

static bool is_behind(struct step_context *context)
{
    g_autoptr(GArray) outcomes =
        checker_outcomes(expectations_checker(context->expectations), loop_calendar_ms(context->world->loop));
    return outcomes->len > 0 &&
           g_array_index(outcomes, struct outcome, outcomes->len - 1).fate > FATE_DELIVERED;
}

static bool publish_to_broken_sink(struct outsider *outsider, struct step_context *context,
                                   const struct node *step, GError **error)
{
    int64_t seq = journal_last(outsider->world->journal);
    bool sent;
    if (!step_perform(context, step, error) || !await_entry(outsider, ENTRY_DELIVERED, seq, &sent, error) ||
        !drive_rest(outsider, error) || !pause_for(outsider, SINK_ERROR_MS, error))
        return false;
    outsider->sink_tried = true;
    if (!sent)
        outsider->missed = "the consumer asked for no event while its sink was broken";
    else if (!is_behind(context))
        outsider->missed = "the sink still took an event after `breakSink`";
    return true;
}

static bool perform_bare(struct step_context *context, const char *name, const struct node *at,
                         GError **error)
{
    g_autoptr(Node) step = node_new(NODE_MAP, at);
    node_put(step, name, node_new(NODE_MAP, at));
    return step_perform(context, step, error);
}

static unsigned count_arrivals(struct step_context *context)
{
    g_autoptr(GArray) outcomes =
        checker_outcomes(expectations_checker(context->expectations), loop_calendar_ms(context->world->loop));
    unsigned count = 0;
    for (unsigned i = 0; i < outcomes->len; i++)
        count += g_array_index(outcomes, struct outcome, i).fate <= FATE_DELIVERED;
    return count;
}

/* Waits until the sink has grown or the consumer has used `work_us`, and sets `seen` to whether either came
 * about. The second is for a consumer that is quicker than its `observe` command, or that locks it out. */
static bool await_work(struct outsider *outsider, int64_t work_us, bool *seen, GError **error)
{
    struct loop *loop = outsider->world->loop;
    struct awaited_entry awaited = {
        .outsider = outsider, .kind = ENTRY_OBSERVED, .read_seq = journal_last(outsider->world->journal)};
    int64_t enough_us = outsider_activity(outsider).used_us + work_us;
    int64_t deadline_ms = loop_elapsed_ms(loop) + outsider->consumer->within_ms;
    *seen = false;
    for (int64_t glance_ms = 1; !*seen && loop_elapsed_ms(loop) < deadline_ms;) {
        if (!loop_wait_until(loop, glance_ms, has_entry_or_failed, &awaited, error) ||
            !consumer_subject.healthy(&outsider->subject, error))
            return false;
        struct activity activity = outsider_activity(outsider);
        *seen = awaited.found || activity.used_us >= enough_us;
        glance_ms = activity.working ? 1 : MIN(2 * glance_ms, LONGEST_GLANCE_MS);
    }
    return true;
}

/* Only a kill between the saving of a position and the write to the sink shows a wrong order of the two. So
 * the consumer is killed again and again while it is at work. It is left dead. */
static bool kill_in_burst(struct outsider *outsider, struct step_context *context, const struct node *step,
                          GError **error)
{
    int64_t work_us = FIRST_WORK_US;
    unsigned kills = 0;
    for (unsigned tries = 1;; tries++) {
        unsigned arrivals = count_arrivals(context);
        bool at_work;
        if (!await_work(outsider, work_us, &at_work, error) || !step_perform(context, step, error) ||
            !outsider_observe(outsider, error))
            return false;
        bool has_grown = count_arrivals(context) > arrivals, goes_on = is_behind(context);
        kills += has_grown && goes_on;
        work_us *= has_grown ? 1 : 2;
        if (!at_work || !goes_on || kills == BURST_KILLS || tries == BURST_TRIES)
            break;
        if (!perform_bare(context, "start", step, error))
            return false;
    }
    if (kills < FEWEST_BURST_KILLS)
        outsider->missed = "the consumer could not be killed four times in the middle of the burst";
    return true;
}

/* The time that the consumer has spent waiting for a processor does not count against it. */
static bool perform_check(struct outsider *outsider, struct step_context *context,
                          const struct node *original, GError **error)
{
    g_autoptr(Node) step = node_ref(original);
    context->patience_ms = consumer_patience_ms(outsider->consumer);
    outsider->waited_ms = 0;
    for (;;) {
        g_autoptr(GError) failure = NULL;
        int64_t earlier_ms = outsider_delay_ms(outsider);
        if (step_perform(context, step, &failure))
            return true;
        outsider->waited_ms = MAX(outsider->waited_ms, context->waited_ms);
        context->patience_ms = 0;
        int64_t delay_ms = outsider_delay_ms(outsider) - earlier_ms;
        if (delay_ms < NOTABLE_DELAY_MS || outsider->failure || fail_kind_of(failure) != FAIL_CHECK) {
            g_propagate_error(error, g_steal_pointer(&failure));
            return false;
        }
        g_autoptr(json_t) longer = json_pack("{s{so}}", node_begin(original)->key->text, "within",
                                             json_sprintf("%" G_GINT64_FORMAT "ms", delay_ms));
        g_autoptr(Node) change = node_from_json(longer, original);
        node_unref(step);
        step = node_merge(original, change);
    }
}

static bool makes_events(const struct node *step)
{
    return node_get(step, "publish") || node_get(step, "create");
}

static const struct node *contents_of(const struct node *step)
{
    return node_get(node_get(step, "expect"), "contents");
}

static bool prepare(struct outsider *outsider, const struct node *step, GError **error)
{
    const struct node *last = outsider->last_step;
    bool follows_a_wait = adapt_is_check_step(last) || node_get(last, "wait") || node_get(last, "start") ||
                          node_get(last, "restart");
    bool stops = node_get(step, "stop") || node_get(step, "restart");
    bool needs_broken_sink = !outsider->sink_tried || node_get(step, "wait") || node_get(step, "kill");
    if (!needs_broken_sink && !outsider_set_sink(outsider, false, error))
        return false;
    if (stops &&
        !pause_for(outsider, lingering_ms[MIN(outsider->subject.attempt, CONSUMER_ATTEMPTS - 1)], error))
        return false;
    bool only_waits = adapt_is_check_step(step) && !contents_of(step);
    if (!follows_a_wait || only_waits)
        return true;
    return drive_rest(outsider, error) &&
           (!adapt_reads_lines(outsider->scenario) || outsider_observe(outsider, error));
}

static bool perform(struct outsider *outsider, struct step_context *context, const struct node *step,
                    GError **error)
{
    clock_begin_step(outsider, step);
    crash_prepare(outsider, step);
    if (crash_is_step(step))
        return crash_await(outsider, error) && step_perform(context, step, error);
    if (contents_of(step)) {
        outsider->fields = outsider->fields ? outsider->fields : json_object();
        outsider->judged_contents |=
            contents_survey(context, contents_of(step), outsider->fields, outsider->losses);
    }
    if (adapt_is_check_step(step))
        return perform_check(outsider, context, step, error);
    if (outsider->observer && adapt_is_target_fault(step))
        return outsider_set_sink(outsider, true, error);
    if (outsider->sink_broken && makes_events(step))
        return publish_to_broken_sink(outsider, context, step, error);
    bool in_burst = makes_events(outsider->last_step) && !outsider->sink_broken;
    if (outsider->observer && node_get(step, "kill") && in_burst)
        return kill_in_burst(outsider, context, step, error);
    return step_perform(context, step, error);
}

bool drive_step(struct subject *subject, struct step_context *context, const struct node *step,
                GError **error)
{
    struct outsider *outsider = (struct outsider *)subject;
    bool done = prepare(outsider, step, error) && perform(outsider, context, step, error);
    timer_stop(&outsider->pace.timer);
    outsider->last_step = step;
    if (!done)
        outsider->last_seen = verdict_last_seen(outsider);
    return done;
}
