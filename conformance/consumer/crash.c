/* Crash points. A scenario with `kill: {atEveryWrite: true}` is run again and again. In run N the consumer is
 * killed just before the Nth write, send or rename that follows its receipt of the event of the step before.
 * The last run is the first in which it makes fewer. */
#include "base/instant.h"
#include "conformance/consumer/outsider.h"

/* Beyond that many, the writes are hardly the event's. */
enum { MOST_POINTS = 32 };

/* A consumer may save its position a little later than it hands the event on. */
#define AFTERMATH_MS SECONDS(40)

bool crash_is_step(const struct node *step)
{
    return node_boolean(node_get(step, "kill"), "atEveryWrite", false);
}

bool crash_is_in(const struct scenario *scenario)
{
    node_foreach (node_get(scenario->root, "steps"), step)
        if (crash_is_step(step->value))
            return true;
    return false;
}

static const struct node *step_after(const struct scenario *scenario, const struct node *step)
{
    const struct node *steps = node_get(scenario->root, "steps");
    for (unsigned i = 0; i < node_count(steps); i++)
        if (node_at(steps, i) == step)
            return node_at(steps, i + 1);
    return NULL;
}

void crash_prepare(struct outsider *outsider, const struct node *step)
{
    if (!outsider->process || !crash_is_step(step_after(outsider->scenario, step)))
        return;
    outsider->crash_point = outsider->subject.attempt + 1;
    process_set_crash_point(outsider->process, outsider->crash_point);
}

bool crash_has_struck(struct outsider *outsider)
{
    if (!outsider->crash_point || !*process_notes(outsider->process)->crashed_before)
        return false;
    g_free(outsider->crashed_before);
    outsider->crashed_before = g_strdup(process_notes(outsider->process)->crashed_before);
    return true;
}

static bool is_down_or_failed(void *data)
{
    struct outsider *outsider = data;
    return !consumer_subject.healthy(&outsider->subject, NULL) || outsider->phase == PHASE_DOWN;
}

bool crash_await(struct outsider *outsider, GError **error)
{
    if (!loop_wait_until(outsider->world->loop, AFTERMATH_MS, is_down_or_failed, outsider, error))
        return false;
    if (outsider->process) {
        /* The point may have been reached a moment ago. */
        process_set_crash_point(outsider->process, 0);
        crash_has_struck(outsider);
    }
    if (outsider->crash_point <= 1 && !outsider->crashed_before)
        outsider->missed = "the consumer was not seen to write or send anything after it got the event";
    return consumer_subject.healthy(&outsider->subject, error);
}

/* The tracer knows a peer by its port, and a user by what it is. The caller frees the text. */
static char *describe_point(const struct outsider *outsider)
{
    const char *port = strstr(outsider->crashed_before, "a send to port ");
    long number = port ? strtol(port + strlen("a send to port "), NULL, 10) : 0;
    for (enum world_port which = 0; port && which < WORLD_PORT_COUNT; which++)
        if (outsider->world->options.ports[which] == number)
            return g_strdup(which == WORLD_TARGET ? "a send to the target" : "a send to the org");
    return g_strdup(outsider->crashed_before);
}

void crash_judge(const struct outsider *outsider, struct result *result)
{
    if (!outsider->crash_point)
        return;
    unsigned struck = outsider->crash_point - !outsider->crashed_before;
    json_object_set_new(result->details, "crashPoints", json_integer(struck));
    if (!outsider->crashed_before)
        return;
    g_autofree char *point = describe_point(outsider);
    if (result->failure)
        g_prefix_error(&result->failure, "The consumer was killed at crash point %u, just before %s.\n",
                       struck, point);
    else
        result->try_again = result->status == RESULT_PASSED && struck < MOST_POINTS;
}
