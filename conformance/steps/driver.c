#include "conformance/steps/driver.h"

#include "base/instant.h"
#include "conformance/expect/expect.h"
#include "conformance/steps/kinds.h"
#include "conformance/steps/patience.h"
#include "sim/errors.h"
#include "wire/entry.h"

enum { POLL_MS = 5 }; /* how often a live step that waits looks again */

struct step_context *step_context_new(struct world *world)
{
    struct step_context *context = g_new0(struct step_context, 1);
    context->world = world;
    context->names = names_new(world->journal, NULL);
    context->expectations = expectations_new(world->journal);
    context->kept = g_ptr_array_new_with_free_func((GDestroyNotify)node_unref);
    return context;
}

void step_context_free(struct step_context *context)
{
    names_free(context->names);
    expectations_free(context->expectations);
    g_ptr_array_unref(context->kept);
    g_free(context);
}

void act_clear(struct act *act)
{
    g_clear_pointer(&act->args, node_unref);
    *act = (struct act){0};
}

/* A fault may match a password or a token, or answer with one, a caller has one, and so may a flow's
 * headers, so only the keys of those parts are shown. */
static void hide_exchange(json_t *arguments)
{
    json_t *parts[] = {json_object_get(arguments, "when"), json_object_get(arguments, "reply"),
                       json_object_get(arguments, "caller"), json_object_get(arguments, "flow")};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        for (void *at = json_object_iter(parts[i]); at; at = json_object_iter_next(parts[i], at))
            if (!g_str_equal(json_object_iter_key(at), "status"))
                json_object_iter_set_new(parts[i], at, json_string("***"));
}

static void journal_step(struct step_context *context, const struct node *node)
{
    const struct step *step = step_of(node);
    GString *entry = journal_begin(context->world->journal, ENTRY_STEP);
    jw_put_integer(entry, "index", context->step_count++);
    jw_put_string(entry, "step", step->key.name);
    if (!context->remote && node->place.line)
        jw_put_integer(entry, "line", node->place.line);
    if (!(step->flags & STEP_SECRET)) {
        g_autoptr(json_t) arguments = node_to_json(step_args(node));
        hide_exchange(arguments);
        jw_put_json(entry, "arguments", arguments);
    }
    journal_end(context->world->journal);
}

/* What the org refuses while a step is performed fails the scenario, and is told with the step's place. */
static bool blame_step(const struct node *step, const GError *cause, GError **error)
{
    bool placed = step->place.file && g_str_has_prefix(cause->message, step->place.file);
    bool harness = cause->domain == FAIL_DOMAIN && cause->code == FAIL_HARNESS;
    g_autoptr(GError) told = NULL;
    if (!placed)
        node_fail(step, &told, "%s: %s", step_of(step)->key.name, cause->message);
    return fail(error, harness ? FAIL_HARNESS : FAIL_CHECK, "%s", (placed ? cause : told)->message);
}

bool step_begin(struct step_context *context, const struct node *node, GString *results, struct act *act,
                GError **error)
{
    const struct step *step = step_of(node);
    g_autoptr(GError) cause = NULL;
    if (context->transaction == STEP_NO_TRANSACTION)
        journal_step(context, node);

    act->context = context;
    act->result = results;
    act->args = step_fill(node, context->names, &cause);
    if (results)
        jw_object(results);
    bool ok = act->args && step->run(act, &cause);
    if (results)
        jw_object_end(results);
    return ok || blame_step(node, cause, error);
}

static void start_wait(struct step_progress *progress)
{
    const struct step_context *context = progress->act.context;
    progress->patience = patience_begin(context->world->loop, context->patience_ms);
    progress->has_looked = false;
    progress->left_ms = progress->act.hold_ms;
    progress->pause_ms = 0;
}

bool step_start(struct step_context *context, const struct node *step, GString *results,
                struct step_progress *progress, GError **error)
{
    progress->step = step;
    if (!step_begin(context, step, results, &progress->act, error))
        return false;
    start_wait(progress);
    return true;
}

/* Looking can cost more than a turn of the loop, so a live step looks only now and then, and leaves the loop
 * at least as much real time as it takes itself. */
enum step_state step_look(struct step_progress *progress, GError **error)
{
    struct act *act = &progress->act;
    struct world *world = act->context->world;
    int64_t began_us = g_get_monotonic_time();
    bool is_met = act->ready && act->ready(act, NULL);
    int64_t waited_ms = loop_elapsed_ms(world->loop) - progress->patience.began_ms;
    if (act->ready && world->options.live) {
        act->hold_ms += waited_ms >= act->hold_ms ? patience_more_ms(&progress->patience, act->hold_ms) : 0;
        act->context->waited_ms = act->hold_ms;
    }
    progress->has_looked = true;
    progress->left_ms = act->hold_ms - waited_ms;
    progress->pause_ms =
        act->ready ? MAX(POLL_MS, (g_get_monotonic_time() - began_us) / 1000) : progress->left_ms;
    if (!is_met && progress->left_ms > 0)
        return STEP_WAITING;

    g_autoptr(GError) cause = NULL;
    step_run *then = act->then;
    act->then = NULL;
    bool has_passed = is_met || !act->ready || act->ready(act, &cause);
    if (!has_passed || (then && !then(act, &cause))) {
        blame_step(progress->step, cause, error);
        return STEP_FAILED;
    }
    start_wait(progress);
    return then ? STEP_WAITING : STEP_PASSED;
}

struct waiting {
    struct subject *subject;
    bool (*done)(void *data);
    void *data;
    GError *failure;
};

static bool is_over(void *data)
{
    struct waiting *waiting = data;
    const struct subject_type *type = waiting->subject->type;
    if (!waiting->failure && type->healthy && !type->healthy(waiting->subject, &waiting->failure))
        return true;
    return waiting->failure || (waiting->done && waiting->done(waiting->data));
}

/* Runs the loop for `ms`, or until `done` (which may be NULL) holds. Fails as soon as the subject has. */
static bool step_wait(struct step_context *context, int64_t ms, bool (*done)(void *data), void *data,
                      GError **error)
{
    struct waiting waiting = {.subject = context->subject, .done = done, .data = data};
    bool ran = loop_wait_until(context->world->loop, ms, is_over, &waiting, error);
    if (ran && !waiting.failure)
        is_over(&waiting);
    if (!waiting.failure)
        return ran;
    g_propagate_error(ran ? error : NULL, waiting.failure);
    return false;
}

static bool has_arrived(void *world)
{
    return !world_has_transit(world);
}

/* A subject that never falls quiet is judged as it stands after an hour. */
bool step_await_transit(struct step_context *context, GError **error)
{
    struct world *world = context->world;
    return world->options.live || has_arrived(world) ||
           step_wait(context, HOURS(1), has_arrived, world, error);
}

static bool is_ready(void *data)
{
    struct act *act = data;
    return act->ready(act, NULL);
}

struct quiet_check {
    const struct world *world;
    int64_t seq; /* the journal's last entry when it was taken */
    struct timer pause;
};

/* Its only job is to wake the loop. */
static void on_pause_over(void *data)
{
}

static bool is_out_of_date(void *data)
{
    const struct quiet_check *look = data;
    bool has_news = journal_last(look->world->journal) != look->seq;
    return !timer_running(&look->pause) || (has_news && loop_is_about_to_skip(look->world->loop));
}

/* A live step also looks before time is skipped, if the journal has news. */
static bool pause_live(const struct step_progress *progress, GError **error)
{
    struct step_context *context = progress->act.context;
    struct quiet_check look = {context->world, journal_last(context->world->journal)};
    timer_start_real(context->world->loop, &look.pause, progress->pause_ms, on_pause_over, NULL);
    bool ran = step_wait(context, progress->left_ms, is_out_of_date, &look, error);
    timer_stop(&look.pause);
    return ran;
}

/* Runs the loop until the next look is due. */
static bool run_loop(struct step_progress *progress, GError **error)
{
    struct act *act = &progress->act;
    struct world *world = act->context->world;
    if (!progress->has_looked && !loop_settle(world->loop, error))
        return false;
    if (act->ready && world->options.live)
        return !progress->has_looked || pause_live(progress, error);
    if (act->ready && act->hold_ms == 0)
        return !world_has_transit(world) || is_ready(act) || step_await_transit(act->context, error);
    return step_wait(act->context, progress->left_ms, act->ready ? is_ready : NULL, act, error) &&
           loop_settle(world->loop, error);
}

bool step_perform(struct step_context *context, const struct node *step, GError **error)
{
    g_autoptr(GError) cause = NULL;
    bool is_wait = step_of(step)->run == wait_run, is_timed = is_wait || context->has_waited;
    context->has_waited = is_wait;
    if (!is_timed && !step_await_transit(context, &cause))
        return blame_step(step, cause, error);
    struct step_progress progress = {0};
    enum step_state state = step_start(context, step, NULL, &progress, error) ? STEP_WAITING : STEP_FAILED;
    while (state == STEP_WAITING && run_loop(&progress, &cause))
        state = step_look(&progress, error);
    act_clear(&progress.act);
    return cause ? blame_step(step, cause, error) : state == STEP_PASSED;
}
