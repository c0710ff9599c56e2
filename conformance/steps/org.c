/* The steps that the org does by itself, and that only need to be pointed at it. */
#include "sim/org.h"
#include "conformance/expect/expect.h"
#include "conformance/steps/kinds.h"
#include "conformance/steps/rehearse.h"
#include "sim/api/query/query.h"
#include "sim/api/skyvva/skyvva.h"
#include "sim/faults/faults.h"

enum { QUERY_STEP_ROWS = 2000 };

const struct shape query_step_shape = {SHAPE_RECORD, "query",
                                       .keys = SHAPE_KEYS({"soql", &shape_text, "The query.", true})};

static struct org *org_of(const struct act *act)
{
    return act->context->world->org;
}

bool define_check(struct rehearsal *rehearsal, const struct node *args, GError **error)
{
    return rehearse_define(rehearsal, args, error);
}

bool define_run(struct act *act, GError **error)
{
    return org_define(org_of(act), act->args, error);
}

bool expire_run(struct act *act, GError **error)
{
    org_expire(org_of(act), act->args);
    return true;
}

bool move_check(struct rehearsal *rehearsal, const struct node *args, GError **error)
{
    return org_move_check(rehearsal->org, args, error);
}

bool move_run(struct act *act, GError **error)
{
    return org_move(org_of(act), act->args, error);
}

bool fault_step_check(struct rehearsal *rehearsal, const struct node *args, GError **error)
{
    return fault_check(args, error) && expect_check_fault(rehearsal, args, error);
}

bool fault_run(struct act *act, GError **error)
{
    return faults_arm(org_of(act)->faults, act->args, error);
}

bool heal_run(struct act *act, GError **error)
{
    faults_heal(org_of(act)->faults, act->args);
    return true;
}

bool reprocess_check(struct rehearsal *rehearsal, const struct node *args, GError **error)
{
    return skyvva_reprocess_check(&rehearsal->org->api, args, error);
}

bool reprocess_run(struct act *act, GError **error)
{
    return skyvva_reprocess(&org_of(act)->api, act->args, error);
}

bool query_step_check(struct rehearsal *rehearsal, const struct node *args, GError **error)
{
    return rehearse_soql(rehearsal, node_get(args, "soql"), error);
}

bool query_step_run(struct act *act, GError **error)
{
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(Node) soql = names_expand_soql(act->context->names, node_get(act->args, "soql"), NULL, error);
    if (!soql || !query_rows(&org_of(act)->api, soql->text, QUERY_STEP_ROWS, body, error))
        return false;
    if (act->result)
        jw_raw(act->result, body->str + 1, body->len - 2); /* its keys, without the braces */
    return true;
}
