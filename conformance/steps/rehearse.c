#include "conformance/steps/rehearse.h"

#include "base/yaml.h"
#include "conformance/evidence.h"
#include "conformance/expect/expect.h"
#include "conformance/steps/live_sender.h"
#include "conformance/steps/sender_names.h"
#include "sim/org.h"
#include "sim/records/records.h"

enum { SHARED_ORGS = 16 }; /* kept at one time */

/* An org that nobody can reach. */
struct scratch_org {
    struct loop *loop;
    struct journal *journal;
    struct rng rng;
    struct org *org;
};

static void scratch_free(void *data)
{
    struct scratch_org *scratch = data;
    org_free(scratch->org);
    journal_free(scratch->journal);
    loop_free(scratch->loop);
    g_free(scratch);
}

static struct scratch_org *scratch_new(const struct node *definition, bool is_rehearsal, json_t *warnings,
                                       GError **error)
{
    struct scratch_org *scratch = g_new0(struct scratch_org, 1);
    scratch->loop = loop_new_virtual(WORLD_DEFAULT_CLOCK_MS);
    scratch->journal = journal_new(scratch->loop, 0);
    struct org_options options = {.loop = scratch->loop,
                                  .journal = scratch->journal,
                                  .rng = &scratch->rng,
                                  .is_rehearsal = is_rehearsal};
    scratch->org = org_new(&options, definition, error);
    evidence_gather_warnings(scratch->journal, warnings);
    if (!scratch->org)
        g_clear_pointer(&scratch, scratch_free);
    return scratch;
}

typedef struct rehearsal Rehearsal;

static void rehearsal_clear(struct rehearsal *rehearsal)
{
    names_free(rehearsal->names);
    node_unref(rehearsal->live_sender);
    g_clear_pointer(&rehearsal->scratch, scratch_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rehearsal, rehearsal_clear)

bool rehearse_define(struct rehearsal *rehearsal, const struct node *changes, GError **error)
{
    if (!rehearsal->scratch)
        rehearsal->scratch = scratch_new(rehearsal->org->definition, true, NULL, error);
    if (!rehearsal->scratch)
        return false;
    rehearsal->org = rehearsal->scratch->org;
    return org_define(rehearsal->org, changes, error);
}

bool rehearse_step(struct rehearsal *rehearsal, const struct node *node, GError **error)
{
    const struct step *step = step_of(node);
    g_autoptr(Node) filled = step_fill(node, rehearsal->names, error);
    if (!filled)
        return false;
    if (rehearsal->remote && (step->flags & STEP_SUBJECT))
        return live_sender_check(&rehearsal->live_sender, node, error);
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

/* Equal definitions are one org, unless they name files, which are relative to where they were written. */
static char *identify_org(const struct scenario *scenario)
{
    const struct node *definition = scenario->org;
    bool names_files = node_get(definition, "sfdx") || node_get(definition, "recordFiles");
    GString *identity = g_string_new(names_files ? scenario->file : NULL);
    yaml_write(identity, definition);
    return g_string_free(identity, FALSE);
}

/* `orgs` holds scratch orgs that nothing has changed, by identity. */
static struct org *find_org(GHashTable *orgs, const struct scenario *scenario, json_t *warnings,
                            GError **error)
{
    g_autofree char *identity = identify_org(scenario);
    struct scratch_org *scratch = g_hash_table_lookup(orgs, identity);
    if (scratch)
        return scratch->org;
    if (!(scratch = scratch_new(scenario->org, false, warnings, error)))
        return NULL;
    if (g_hash_table_size(orgs) == SHARED_ORGS)
        g_hash_table_remove_all(orgs);
    g_hash_table_insert(orgs, g_steal_pointer(&identity), scratch);
    return scratch->org;
}

static bool rehearse_all(const GPtrArray *scenarios, const struct subject_type *subject, const void *config,
                         json_t *warnings, bool warns_of_sources, GError **error)
{
    g_autoptr(GHashTable) orgs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, scratch_free);
    for (guint i = 0; i < scenarios->len; i++) {
        const struct scenario *scenario = scenarios->pdata[i];
        g_autofree char *skipped = subject->skip ? subject->skip(config, scenario) : NULL;
        if (skipped)
            continue;
        g_auto(Rehearsal) rehearsal = {find_org(orgs, scenario, warnings, error), names_new(NULL, NULL),
                                       .scenario = scenario, .is_built_in = subject == &builtin_subject};
        const struct org *first = rehearsal.org;
        bool can_run = first && rehearse_steps(&rehearsal, node_get(scenario->root, "steps"), error) &&
                       (!subject->check || subject->check(config, scenario, error));
        if (!can_run || !expect_check_flow(&rehearsal, node_get(scenario->root, "flow"), error) ||
            !check_has_expect(scenario, error))
            return scenario_blame(scenario, error);
        struct org_stages stages = {first, rehearsal.org};
        if (!sender_names_check(scenario, stages, warnings, error))
            return scenario_blame(scenario, error);
        if (warns_of_sources)
            sender_names_warn(scenario, stages, warnings);
    }
    return true;
}

bool rehearse_scenarios(const GPtrArray *scenarios, const struct subject_type *subject, const void *config,
                        json_t *warnings, GError **error)
{
    return rehearse_all(scenarios, subject, config, warnings, false, error);
}

bool rehearse_for_check(const GPtrArray *scenarios, const struct builtin_config *config, json_t *warnings,
                        GError **error)
{
    return rehearse_all(scenarios, &builtin_subject, config, warnings, true, error);
}

bool rehearse_remote(struct step_context *context, const struct node *steps, GError **error)
{
    g_auto(Rehearsal) rehearsal = {context->world->org, names_new(NULL, context->names), .remote = true};
    if (live_sender_setup(context->subject))
        rehearsal.live_sender = node_ref(live_sender_setup(context->subject));
    if (!node_is(steps, NODE_LIST))
        return node_fail(steps, error, "expected a list of steps, such as [{\"advance\": \"1h\"}]");
    return shape_check(&step_list_shape, steps, error) && rehearse_steps(&rehearsal, steps, error);
}

bool rehearse_org(const struct node *definition, json_t *warnings, GError **error)
{
    struct scratch_org *scratch = scratch_new(definition, false, warnings, error);
    if (!scratch)
        return false;
    scratch_free(scratch);
    return true;
}
