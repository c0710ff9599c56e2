#include "conformance/steps/rehearse.h"

#include "conformance/control/guest.h"
#include "conformance/evidence.h"
#include "sim/org.h"

/* An org that nobody can reach. */
struct scratch {
    struct loop *loop;
    struct journal *journal;
    struct rng rng;
    struct org *org;
};

static bool use_scratch(struct rehearsal *rehearsal, const struct node *definition, GError **error)
{
    struct scratch *scratch = rehearsal->scratch = g_new0(struct scratch, 1);
    scratch->loop = loop_new_virtual(WORLD_DEFAULT_CLOCK_MS);
    scratch->journal = journal_new(scratch->loop, 0);
    struct org_options options = {.loop = scratch->loop, .journal = scratch->journal, .rng = &scratch->rng};
    rehearsal->org = scratch->org = org_new(&options, definition, error);
    return scratch->org != NULL;
}

typedef struct rehearsal Rehearsal;

static void rehearsal_clear(struct rehearsal *rehearsal)
{
    struct scratch *scratch = rehearsal->scratch;
    g_clear_pointer(&rehearsal->names, names_free);
    node_unref(rehearsal->guest);
    if (!scratch)
        return;
    g_clear_pointer(&scratch->org, org_free);
    journal_free(scratch->journal);
    loop_free(scratch->loop);
    g_free(scratch);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rehearsal, rehearsal_clear)

bool rehearse_define(struct rehearsal *rehearsal, const struct node *changes, GError **error)
{
    return (rehearsal->scratch || use_scratch(rehearsal, rehearsal->org->definition, error)) &&
           org_define(rehearsal->org, changes, error);
}

bool rehearse_step(struct rehearsal *rehearsal, const struct node *node, GError **error)
{
    const struct step *step = step_of(node);
    g_autoptr(Node) filled = step_fill(node, rehearsal->names, error);
    if (!filled)
        return false;
    if (rehearsal->remote && (step->flags & STEP_SUBJECT))
        return guest_check(&rehearsal->guest, node, error);
    return !step->check || step->check(rehearsal, step_args(node), error);
}

static bool rehearse_steps(struct rehearsal *rehearsal, const struct node *steps, GError **error)
{
    node_foreach (steps, entry)
        if (!rehearse_step(rehearsal, entry->value, error))
            return false;
    return true;
}

static bool check_has_expect(const struct scenario *scenario, GError **error)
{
    node_foreach (node_get(scenario->root, "steps"), entry)
        if (node_get(entry->value, "expect"))
            return true;
    return node_fail(node_key(scenario->root, "steps"), error,
                     "this scenario has no `expect` step, so it could not fail");
}

bool rehearse_scenario(const struct scenario *scenario, const struct subject_type *subject,
                       const void *config, json_t *warnings, GError **error)
{
    g_auto(Rehearsal) rehearsal = {.names = names_new(NULL, NULL)};
    bool ok = use_scratch(&rehearsal, scenario->org, error) &&
              rehearse_steps(&rehearsal, node_get(scenario->root, "steps"), error);
    evidence_gather_warnings(rehearsal.scratch->journal, warnings);
    return ok && (!subject->check || subject->check(config, scenario, error)) &&
           check_has_expect(scenario, error);
}

bool rehearse_remote(struct stage *stage, const struct node *steps, GError **error)
{
    g_auto(Rehearsal) rehearsal = {stage->world->org, names_new(NULL, stage->names), .remote = true};
    if (guest_setup(stage->subject))
        rehearsal.guest = node_ref(guest_setup(stage->subject));
    if (!node_is(steps, NODE_LIST))
        return node_fail(steps, error, "expected a list of steps, such as [{\"advance\": \"1h\"}]");
    return shape_check(&step_list_shape, steps, error) && rehearse_steps(&rehearsal, steps, error);
}

bool rehearse_org(const struct node *definition, json_t *warnings, GError **error)
{
    g_auto(Rehearsal) rehearsal = {0};
    bool ok = use_scratch(&rehearsal, definition, error);
    evidence_gather_warnings(rehearsal.scratch->journal, warnings);
    return ok;
}
