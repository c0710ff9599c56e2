#include "conformance/steps/driver.h"

#include "base/instant.h"
#include "conformance/expect/expect.h"
#include "conformance/steps/kinds.h"
#include "conformance/steps/patience.h"
#include "sim/errors.h"
#include "wire/entry.h"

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

/* A fault may match a password or a token, or answer with one, and a caller has one, so only the keys of
 * those parts are shown. */
static void hide_exchange(json_t *arguments)
{
    json_t *parts[] = {json_object_get(arguments, "when"), json_object_get(arguments, "reply"),
                       json_object_get(arguments, "caller")};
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

bool act_continue(struct act *act, GError **error)
{
    step_run *then = act->then;
    act->then = NULL;
    return then(act, error);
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
    return waiting->failure || (type->healthy && !type->healthy(waiting->subject, &waiting->failure)) ||
           (waiting->done && waiting->done(waiting->data));
}

/* Runs the loop for `ms`, or until `done` (which may be NULL) holds. Fails as soon as the subject has. */
static bool step_wait(struct step_context *context, int64_t ms, bool (*done)(void *data), void *data,
                      GError **error)
{
    struct waiting waiting = {context->subject, done, data};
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

struct look {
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
    const struct look *look = data;
    bool has_news = journal_last(look->world->journal) != look->seq;
    return !timer_running(&look->pause) || (has_news && loop_is_about_to_skip(look->world->loop));
}

/* Looking can cost more than a turn of the loop, so a live step looks only now and then, and leaves the loop
 * at least as much real time as it takes itself. It also looks before time is skipped. */
static bool poll_live(struct act *act, bool *ready, GError **error)
{
    struct step_context *context = act->context;
    struct loop *loop = context->world->loop;
    struct patience patience = patience_begin(loop, context->patience_ms);
    for (;;) {
        int64_t began_us = g_get_monotonic_time();
        struct look look = {context->world, journal_last(context->world->journal)};
        *ready = is_ready(act);
        int64_t waited_ms = loop_elapsed_ms(loop) - patience.began_ms;
        if (waited_ms >= act->hold_ms)
            act->hold_ms += patience_more_ms(&patience, act->hold_ms);
        context->waited_ms = act->hold_ms;
        if (*ready || waited_ms >= act->hold_ms)
            return true;
        int64_t pause_ms = MAX(STEP_POLL_MS, (g_get_monotonic_time() - began_us) / 1000);
        timer_start_real(loop, &look.pause, pause_ms, on_pause_over, NULL);
        bool ran = step_wait(context, act->hold_ms - waited_ms, is_out_of_date, &look, error);
        timer_stop(&look.pause);
        if (!ran)
            return false;
    }
}

static bool hold(struct act *act, GError **error)
{
    struct world *world = act->context->world;
    bool ready = false;
    if (!act->ready)
        return step_wait(act->context, act->hold_ms, NULL, NULL, error) && loop_settle(world->loop, error);
    if (world->options.live) {
        if (!poll_live(act, &ready, error))
            return false;
    } else if (act->hold_ms > 0 && !(step_wait(act->context, act->hold_ms, is_ready, act, error) &&
                                     loop_settle(world->loop, error))) {
        return false;
    } else if (act->hold_ms == 0 && world_has_transit(world)) {
        ready = is_ready(act);
        if (!ready && !step_await_transit(act->context, error))
            return false;
    }
    return ready || act->ready(act, error);
}

bool step_perform(struct step_context *context, const struct node *step, GError **error)
{
    g_auto(Act) act = {0};
    g_autoptr(GError) cause = NULL;
    bool is_wait = step_of(step)->run == wait_run, is_timed = is_wait || context->has_waited;
    context->has_waited = is_wait;
    if (!is_timed && !step_await_transit(context, &cause))
        return blame_step(step, cause, error);
    if (!step_begin(context, step, NULL, &act, error))
        return false;
    while (loop_settle(context->world->loop, &cause) && hold(&act, &cause)) {
        if (!act.then)
            return true;
        if (!act_continue(&act, &cause))
            break;
    }
    return blame_step(step, cause, error);
}
