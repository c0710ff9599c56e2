/* Every step there is. Validation, the JSON Schema and the reference page come from here. */
#include "conformance/expect/expect.h"
#include "conformance/steps/kinds.h"
#include "sender/flow/post.h"
#include "sim/api/skyvva/skyvva.h"
#include "sim/bus/steps.h"
#include "sim/faults/faults.h"
#include "sim/org.h"
#include "sim/org_file.h"

static const struct step steps[] = {
    {{"create", &create_shape, "Creates records. Result: `ids`."}, create_check, create_run, STEP_WRITES},
    {{"update", &update_shape, "Changes fields of records. Result: `ids`."},
     update_check,
     update_run,
     STEP_WRITES},
    {{"delete", &delete_shape, "Moves records to the recycle bin."}, delete_check, delete_run, STEP_WRITES},
    {{"undelete", &delete_shape, "Restores deleted records."}, delete_check, undelete_run, STEP_WRITES},
    {{"transaction", &transaction_shape,
      "Makes several writes in one commit, so that their changes can merge."},
     transaction_check,
     transaction_run,
     STEP_VERBATIM},
    {{"publish", &publish_shape,
      "Publishes platform or generic events. Result: `replayIds`, as decimal text."},
     publish_check,
     publish_run,
     STEP_WRITES},
    {{"emit", &emit_shape, "Publishes an event exactly as given: a gap, an overflow, or broken bytes."},
     emit_check,
     emit_run,
     STEP_WRITES},
    {{"query", &query_step_shape,
      "Runs SOQL as the org itself. Result: `totalSize`, and the first 2,000 `records`."},
     query_step_check,
     query_step_run,
     STEP_VERBATIM},
    {{"define", &org_shape,
      "Changes the running org in the words of an org file. Mappings merge; null removes."},
     define_check,
     define_run,
     STEP_SECRET | STEP_VERBATIM},
    {{"advance", &shape_duration, "Moves the calendar, but no timer. Result: `calendar`."},
     NULL,
     advance_run},
    {{"wait", &wait_shape,
      "Lets time pass: the calendar and the timers. With a live client it is real time."},
     NULL,
     wait_run},
    {{"until", &until_shape, "Waits for a subscriber."}, NULL, until_run},
    {{"expire", &org_expire_shape, "Ends every session, CometD client or query locator."}, NULL, expire_run},
    {{"move", &bus_move_shape, "Migrates the org: connections are cut and old replay IDs become invalid."},
     move_check,
     move_run},
    {{"fault", &fault_shape, "Arms a fault. One that never fires fails the scenario."},
     fault_step_check,
     fault_run},
    {{"heal", &heal_shape, "Disarms faults."}, NULL, heal_run},
    {{"start", &start_shape,
      "Starts the subject, or the channel with this `name`, and returns once it has subscribed or failed to. "
      "`flow` ends the running flow and puts another in its place; positions are kept. "
      "Any other key changes that sender setting."},
     NULL,
     start_run,
     STEP_SUBJECT},
    {{"stop", &channel_choice_shape, "Stops the subject in good order."}, NULL, stop_run, STEP_SUBJECT},
    {{"kill", &kill_shape, "Stops the subject at once. It keeps its saved state and says no goodbye."},
     NULL,
     kill_run,
     STEP_SUBJECT},
    {{"restart", &start_shape, "A `stop` and then a `start`."}, NULL, restart_run, STEP_SUBJECT},
    {{"trigger", &channel_choice_shape, "Fires the scheduler now."}, NULL, trigger_run, STEP_SUBJECT},
    {{"post", &post_shape, "Calls a flow that has `https`."},
     NULL,
     post_step_run,
     STEP_SUBJECT | STEP_VERBATIM},
    {{"reprocess", &skyvva_reprocess_shape, "Works off an interface's waiting baskets."},
     reprocess_check,
     reprocess_run},
    {{"expect", &expect_shape, "Checks what has happened."}, expect_check, expect_run},
    {{0}},
};

const struct shape step_shape = {SHAPE_ONE_OF, "step", .keys = &steps[0].key, .stride = sizeof *steps};
const struct shape step_list_shape = {SHAPE_LIST, .item = &step_shape};

const struct step *step_of(const struct node *step)
{
    return (const struct step *)shape_chosen(&step_shape, step);
}

const struct node *step_args(const struct node *step)
{
    return node_at(step, 0);
}

/* The placeholders of a flow are its own. */
struct node *step_fill(const struct node *step, struct names *names, GError **error)
{
    const struct node *args = step_args(step), *flow = node_get(args, "flow");
    if (step_of(step)->flags & (STEP_WRITES | STEP_VERBATIM))
        return node_ref(args);
    g_autoptr(Node) rest = flow ? node_without(args, "flow") : node_ref(args);
    struct node *filled = names_expand(names, rest, 0, error);
    if (filled && flow)
        node_put(filled, "flow", node_ref(flow));
    return filled;
}
