/* The steps that command the subject. */
#include "base/instant.h"
#include "conformance/steps/kinds.h"
#include "wire/entry.h"

const struct shape channel_choice_shape = {
    SHAPE_RECORD, "stop and trigger",
    .keys = SHAPE_KEYS({"name", &shape_text, "One of the sender's channels. Default: all of them."})};

const struct shape kill_shape = {
    SHAPE_RECORD, "kill", .parts = SHAPE_PARTS(&channel_choice_shape),
    .keys = SHAPE_KEYS({"atEveryWrite", &shape_boolean,
                        "For `conform` in virtual time: the scenario is run once for each write, send and "
                        "rename that the consumer makes on receiving the event of the step before, and it is "
                        "killed just before that one."})};

const struct shape start_shape = {SHAPE_MAP, .item = &shape_any};

static bool is_idle(struct act *act, GError **error)
{
    struct subject *subject = act->context->subject;
    if (!subject->type->busy(subject))
        return true;
    g_autofree char *patience = instant_format_duration(act->hold_ms);
    return node_fail(act->args, error, "the %s had not done this step after %s", subject->type->name,
                     patience);
}

static bool command(struct act *act, enum subject_command order, GError **error)
{
    struct subject *subject = act->context->subject;
    g_ptr_array_add(act->context->kept, node_ref(act->args));
    act->hold_ms = subject->type->patience_ms;
    act->ready = is_idle;
    return subject->type->command(subject, order, act->args, error);
}

/* A subscriber can tell the events from before its start only by their time. */
static bool leave_events_behind(struct world *world, GError **error)
{
    int64_t seq = journal_last(world->journal);
    while (seq >= journal_first(world->journal) &&
           g_strcmp0(journal_kind(world->journal, seq), ENTRY_PUBLISHED) != 0)
        seq--;
    g_autoptr(json_t) entry = journal_parse(world->journal, seq);
    char now[INSTANT_SIZE];
    instant_format(loop_calendar_ms(world->loop), now);
    if (g_strcmp0(json_string_value(json_object_get(entry, "at")), now) != 0)
        return true;
    /* Both clocks move where they can, so that a pause which spans a restart keeps its length. */
    if (loop_is_virtual(world->loop))
        return loop_wait(world->loop, 1, error);
    loop_advance(world->loop, 1);
    return true;
}

bool start_run(struct act *act, GError **error)
{
    return leave_events_behind(act->context->world, error) && command(act, SUBJECT_START, error);
}

bool stop_run(struct act *act, GError **error)
{
    return command(act, SUBJECT_STOP, error);
}

bool kill_run(struct act *act, GError **error)
{
    return command(act, SUBJECT_KILL, error);
}

bool restart_run(struct act *act, GError **error)
{
    act->then = start_run;
    return stop_run(act, error);
}

bool trigger_run(struct act *act, GError **error)
{
    return command(act, SUBJECT_TRIGGER, error);
}

bool post_step_run(struct act *act, GError **error)
{
    return command(act, SUBJECT_POST, error);
}
