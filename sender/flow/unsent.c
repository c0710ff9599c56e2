#include "sender/flow/unsent.h"

#include "sender/flow/steps.h"
#include "wire/entry.h"

/* A search for a step that is certain to send, if nothing fails. Running out of `budget` ends it. */
struct send_search {
    const struct flow_plan *plan;
    int budget;
    const struct node *found;
};

enum { SEARCH_BUDGET = 2000 };

/* Steps are certain to send; or they may `end` first; or they may reach their last; or they fail. */
enum prospect { SENDS, MAY_END, MAY_PASS, FAILS };

static enum prospect search_steps(struct send_search *search, const struct node *steps, unsigned first);

static enum prospect search_route(struct send_search *search, const struct node *branches)
{
    bool any_sends = false, any_passes = false, has_default = false;
    node_foreach (branches, entry) {
        enum prospect branch = search_steps(search, node_get(entry->value, "steps"), 0);
        if (branch == MAY_END)
            return MAY_END;
        any_sends |= branch == SENDS;
        any_passes |= branch == MAY_PASS;
        has_default = node_count(node_get(entry->value, "when")) == 0;
    }
    if (any_passes || !has_default)
        return MAY_PASS;
    return any_sends ? SENDS : FAILS;
}

static bool branches_send(struct send_search *search, struct branches branches)
{
    for (unsigned i = branches.first; i < node_count(branches.list); i++)
        if (search_steps(search, node_at(branches.list, i), 0) == SENDS)
            return true;
    return false;
}

/* The steps that a `call`, a `split` or a `repeat` takes, or NULL. */
static const struct node *inner_steps(const struct send_search *search, const struct node *step)
{
    const struct node *arguments = node_get(step, step_kind_of(step)->key.name);
    if (node_get(step, "call"))
        return process_steps(plan_process(search->plan, arguments->text));
    return node_is(arguments, NODE_MAP) ? node_get(arguments, "steps") : NULL;
}

static enum prospect search_step(struct send_search *search, const struct node *step)
{
    const struct step_kind *kind = step_kind_of(step);
    const struct node *arguments = node_get(step, kind->key.name);
    if (search->budget-- <= 0)
        return MAY_END;
    if (node_get(step, "end"))
        return g_str_equal(arguments->text, "error") ? FAILS : MAY_END;
    if (step_sends(step)) {
        search->found = step;
        return SENDS;
    }
    if (node_get(step, "route"))
        return search_route(search, arguments);
    /* An `end` inside any of these leaves only that. */
    const struct node *inner = inner_steps(search, step);
    struct branches branches = {node_get(node_get(step, "multicast"), "branches")};
    return search_steps(search, inner, 0) == SENDS || branches_send(search, branches) ? SENDS : MAY_PASS;
}

static enum prospect search_steps(struct send_search *search, const struct node *steps, unsigned first)
{
    enum prospect prospect = MAY_PASS;
    for (unsigned i = first; i < node_count(steps) && prospect == MAY_PASS; i++)
        prospect = search_step(search, node_at(steps, i));
    return prospect;
}

/* With `until_handler`, only among the steps that an error would jump over. */
static const struct node *next_send(const struct flow_run *run, bool until_handler)
{
    struct send_search search = {.plan = run->flow->plan, .budget = SEARCH_BUDGET};
    bool may_have_ended = false;
    for (unsigned i = run->frames->len; i-- > 0;) {
        const struct frame *frame = &g_array_index(run->frames, struct frame, i);
        enum prospect prospect = may_have_ended ? MAY_END : search_steps(&search, frame->steps, frame->next);
        if (prospect == SENDS ||
            (frame->enclosure && branches_send(&search, frame->enclosure->later_branches)))
            return search.found;
        if (until_handler && frame->on_error)
            break;
        may_have_ended = prospect != MAY_PASS && frame->kind == FRAME_BRANCH;
    }
    return NULL;
}

/* Looks for a send on any path, and tells whether the steps come to an `end` of their own. */
static bool seek_any_send(struct send_search *search, const struct node *steps, unsigned first)
{
    for (unsigned i = first; i < node_count(steps) && !search->found && search->budget-- > 0; i++) {
        const struct node *step = node_at(steps, i);
        if (node_get(step, "end"))
            return true;
        if (step_sends(step))
            search->found = step;
        node_foreach (node_get(step, "route"), entry)
            seek_any_send(search, node_get(entry->value, "steps"), 0);
        node_foreach (node_get(node_get(step, "multicast"), "branches"), entry)
            seek_any_send(search, entry->value, 0);
        seek_any_send(search, inner_steps(search, step), 0);
    }
    return false;
}

/* A send that some route may still lead to, or NULL. */
static const struct node *possible_send(const struct flow_run *run)
{
    struct send_search search = {.plan = run->flow->plan, .budget = SEARCH_BUDGET};
    bool has_ended = false;
    for (unsigned i = run->frames->len; i-- > 0;) {
        const struct frame *frame = &g_array_index(run->frames, struct frame, i);
        has_ended =
            (has_ended || seek_any_send(&search, frame->steps, frame->next)) && frame->kind == FRAME_BRANCH;
        struct branches later = frame->enclosure ? frame->enclosure->later_branches : (struct branches){0};
        for (unsigned j = later.first; j < node_count(later.list); j++)
            seek_any_send(&search, node_at(later.list, j), 0);
    }
    return search.found;
}

static bool has_more_parts(const struct flow_run *run)
{
    bool has_more = run->unsent.lost_part;
    for (unsigned i = 0; i < run->frames->len; i++) {
        const struct enclosure *enclosure = g_array_index(run->frames, struct frame, i).enclosure;
        has_more |= enclosure && enclosure->has_more_parts;
    }
    return has_more;
}

static void note_parts(struct flow_run *run)
{
    if (run->unsent.parts == has_more_parts(run))
        return;
    run->unsent.parts = !run->unsent.parts;
    jw_put_boolean(run_journal(run, ENTRY_PARTS_LEFT), "any", run->unsent.parts);
    run_journal_end(run);
}

/* Whether a route has chosen the next send since the last one that was turned down. */
static bool is_fallback(const struct flow_run *run)
{
    for (unsigned i = 0; run->unsent.refusals > 0 && i < run->frames->len; i++)
        if (g_array_index(run->frames, struct frame, i).refusals == run->unsent.refusals)
            return true;
    return false;
}

static void note_next(struct flow_run *run, const struct node *step, bool perhaps, bool fallback)
{
    const char *next = step ? node_text(step, "name", step_kind_of(step)->key.name) : NULL;
    perhaps = perhaps && step;
    if (next == run->unsent.step && perhaps == run->unsent.perhaps && fallback == run->unsent.fallback)
        return;
    run->unsent.step = next;
    run->unsent.perhaps = perhaps;
    run->unsent.fallback = fallback;
    GString *entry = run_journal(run, ENTRY_SENDS_LEFT);
    jw_put_optional(entry, "step", next);
    if (perhaps)
        jw_put_boolean(entry, "perhaps", true);
    if (fallback)
        jw_put_boolean(entry, "fallback", true);
    run_journal_end(run);
}

void unsent_note_send(struct flow_run *run)
{
    if (run_is_handling(run))
        return;
    note_parts(run);
    if (run->unsent.skipped == run->step_node && !run->unsent.skipped_in_part)
        run->unsent.skipped = NULL;
    note_next(run, run->unsent.skipped ? run->unsent.skipped : next_send(run, false), false,
              is_fallback(run));
    run->unsent.refusals++;
}

void unsent_note_accepted(struct flow_run *run)
{
    if (run_is_handling(run))
        return;
    run->unsent.refusals--;
    if (!run->unsent.step)
        note_next(run, possible_send(run), true, run->unsent.fallback);
}

void unsent_note_routed(struct flow_run *run)
{
    if (!run->unsent.perhaps || run->failing || run_is_handling(run))
        return;
    /* A route that leads to an error has not decided that the message needs no further send. */
    struct send_search search = {.plan = run->flow->plan, .budget = SEARCH_BUDGET};
    const struct frame *top = &g_array_index(run->frames, struct frame, run->frames->len - 1);
    if (search_steps(&search, top->steps, top->next) != FAILS)
        note_next(run, possible_send(run), true, run->unsent.fallback);
}

void unsent_note_error(struct flow_run *run)
{
    bool is_send = run->step_node && step_sends(run->step_node);
    bool was_turned_down = is_send && run->cancel;
    if (run_is_handling(run) || was_turned_down || run->unsent.skipped)
        return;
    run->unsent.skipped = is_send ? run->step_node : next_send(run, true);
    run->unsent.skipped_in_part = has_more_parts(run);
    run->unsent.refusals += run->unsent.skipped && !is_send;
}

void unsent_lose_part(struct flow_run *run)
{
    if (!run_is_handling(run))
        run->unsent.lost_part = true;
}

void unsent_note_parts_done(struct flow_run *run)
{
    if (run->unsent.parts && !run_is_handling(run))
        note_parts(run);
}
