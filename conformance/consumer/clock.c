/* Which clock a consumer runs on, and what follows from that for a scenario. */
#include "base/instant.h"
#include "conformance/consumer/outsider.h"
#include "tracer/tracer.h"

#include <stdio.h>

/* How long a recovery is waited for in virtual time, unless the user has said. */
#define PATIENCE_MS HOURS(1)

/* For a consumer that runs once a day, of which one has 25 hours. */
#define NIGHTLY_MS HOURS(26)

/* A longer step is done in real time only with --slow, and a longer scenario never. */
#define LONG_STEP_MS MINUTES(2)
#define LONG_SCENARIO_MS MINUTES(30)

/* A long step gets this much of the loop's effort, and is given up early if it will need more. */
#define BUDGET_MS MINUTES(2)
#define STRIDE_MS SECONDS(12)
#define CHECK_EVERY_MS SECONDS(1)

const char *const clock_names[] = {
    [CONSUMER_CLOCK_VIRTUAL] = "virtual", [CONSUMER_CLOCK_REAL] = "real", NULL};

bool consumer_leave_virtual_time(struct consumer *consumer, const char *why, GError **error)
{
    consumer->clock = CONSUMER_CLOCK_REAL;
    if (consumer->virtual_only)
        return fail(error, FAIL_INPUT, "%s needs virtual time, but %s", consumer->virtual_only,
                    why ? why : "--clock is real");
    if (why)
        printf("Running in real time, since %s.\n", why);
    fflush(stdout);
    return true;
}

bool consumer_choose_clock(struct consumer *consumer, const char *name, GError **error)
{
    bool nightly = consumer->features & 1U << FEATURE_NIGHTLY;
    if (nightly)
        consumer->virtual_only = "the feature nightly";
    if (name && !g_strv_contains(clock_names, name))
        return fail(error, FAIL_INPUT, "--clock must be virtual or real, not \"%s\"", name);
    if (g_strcmp0(name, clock_names[CONSUMER_CLOCK_REAL]) == 0)
        return consumer_leave_virtual_time(consumer, NULL, error);
    const char *why_not = consumer->attached ? "the consumer is attached" : tracer_why_unavailable();
    if (why_not)
        return consumer_leave_virtual_time(consumer, why_not, error);
    consumer->clock = CONSUMER_CLOCK_VIRTUAL;
    if (nightly) {
        consumer->within_ms = MAX(consumer->within_ms, NIGHTLY_MS);
        consumer->start_timeout_ms = MAX(consumer->start_timeout_ms, NIGHTLY_MS);
    }
    return true;
}

int64_t consumer_patience_ms(const struct consumer *consumer)
{
    return consumer->clock == CONSUMER_CLOCK_VIRTUAL && !consumer->within_is_given ? PATIENCE_MS : 0;
}

/* How long a step may take, as far as it says. */
static int64_t length_of(const struct node *step)
{
    return node_get(step, "wait") ? node_duration_ms(step, "wait", 0)
                                  : node_duration_ms(node_at(step, 0), "within", 0);
}

const char *clock_skip_reason(const struct consumer *consumer, const struct scenario *scenario)
{
    int64_t waits_ms = 0;
    if (consumer->clock == CONSUMER_CLOCK_VIRTUAL)
        return NULL;
    node_foreach (node_get(scenario->root, "steps"), step)
        waits_ms += node_duration_ms(step->value, "wait", 0);
    if (crash_is_in(scenario) || waits_ms > LONG_SCENARIO_MS)
        return "it needs virtual time";
    return scenario_lists(scenario, "tags", "slow") && !consumer->slow
               ? "it takes minutes of real time; add --slow"
               : NULL;
}

/* Only a `wait` is sure to take all of its time, so only its end can be foreseen. A consumer may be busy at
 * first and then back off, so only the last stride is taken as the pace. */
static bool will_take_too_long(struct pace *pace, const struct loop *loop)
{
    int64_t effort_ms = patience_effort_ms(&pace->step), stride_ms = effort_ms - pace->effort_ms;
    int64_t passed_ms = loop_elapsed_ms(loop) - pace->step.began_ms;
    if (stride_ms < STRIDE_MS)
        return false;
    int64_t strides_left =
        pace->is_wait ? (pace->step.most_ms - passed_ms) / MAX(passed_ms - pace->passed_ms, 1) : 0;
    pace->effort_ms = effort_ms;
    pace->passed_ms = passed_ms;
    return effort_ms + strides_left * stride_ms > BUDGET_MS;
}

/* The pauses between restarts double, so a step has few of those, and its first ones say nothing of its pace.
 */
void clock_note_restart(struct outsider *outsider)
{
    struct pace *pace = &outsider->pace;
    if (!timer_running(&pace->timer))
        return;
    struct loop *loop = outsider->world->loop;
    int64_t left_ms = pace->step.most_ms - (loop_elapsed_ms(loop) - pace->step.began_ms);
    pace->step = patience_begin(loop, MAX(left_ms, 1));
    pace->passed_ms = pace->effort_ms = 0;
}

static void check_pace(void *data)
{
    struct outsider *outsider = data;
    struct loop *loop = outsider->world->loop;
    outsider->pace.too_slow = !outsider->failure && will_take_too_long(&outsider->pace, loop);
    if (outsider->pace.too_slow)
        fail(&outsider->failure, FAIL_CHECK, "%s", CLOCK_TOO_SLOW);
    else
        timer_start_real(loop, &outsider->pace.timer, CHECK_EVERY_MS, check_pace, outsider);
}

void clock_begin_step(struct outsider *outsider, const struct node *step)
{
    struct loop *loop = outsider->world->loop;
    int64_t length_ms = length_of(step);
    if (!loop_skips_idle_time(loop) || outsider->consumer->slow || length_ms <= LONG_STEP_MS)
        return;
    outsider->pace =
        (struct pace){.step = patience_begin(loop, length_ms), .is_wait = node_get(step, "wait") != NULL};
    timer_start_real(loop, &outsider->pace.timer, CHECK_EVERY_MS, check_pace, outsider);
}
