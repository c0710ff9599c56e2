#include "sender/flow/steps.h"

#include "base/json_text.h"

#include "sender/flow/customer_changes.h"
#include "sender/flow/exec.h"
#include "sender/flow/mail.h"
#include "sender/flow/queues.h"
#include "sender/flow/scope.h"
#include "sender/flow/script.h"
#include "sender/flow/simple.h"
#include "sender/flow/unsent.h"
#include "sender/flow/variables.h"

static void transform_take(struct flow_run *run, const struct node *arguments)
{
    const json_t *body = scope_body(run, &run->content);
    if (!body)
        return;
    GString *items = g_string_sized_new(256);
    g_autofree char *refusal = customer_changes(content_headers(&run->content), body, items);
    if (refusal) {
        run_raise(run, "TRANSFORM_REJECTED", "%s", refusal);
        g_string_free(items, true);
        return;
    }
    content_set_body(&run->content, "application/json", g_string_free_to_bytes(items));
}

static bool set_check(struct flow_plan *plan, const struct node *arguments, GError **error)
{
    return scope_check_templates(arguments, error);
}

/* Everything is filled in from the message as it was, before any of it is changed. */
static void set_take(struct flow_run *run, const struct node *arguments)
{
    g_autoptr(json_t) given = scope_json(run, arguments);
    if (given)
        variables_store(run, json_object_get(given, "variables"));
    if (run->failing)
        return;
    const json_t *body = json_object_get(given, "body");
    if (node_is(node_get(arguments, "body"), NODE_NULL))
        body = NULL;
    else if (!body)
        body = json_null(); /* an optional placeholder has found nothing */
    bool must_be_text = scope_is_expression(node_get(arguments, "body")) && !json_is_string(body);
    g_autofree char *text = must_be_text ? simple_text_of(body) : NULL;
    g_autoptr(json_t) as_text = text ? json_string_nocheck(text) : NULL;
    run_set_properties(run, json_object_get(given, "properties"));
    content_change(&run->content, json_text(given, "contentType"), as_text ? as_text : body,
                   json_object_get(given, "headers"));
}

static bool check_check(struct flow_plan *plan, const struct node *condition, GError **error)
{
    if (node_count(condition) == 0)
        return node_fail(condition, error, "`check` needs something to check, such as `status` or `body`");
    return scope_check_condition(condition, error);
}

static void check_take(struct flow_run *run, const struct node *condition)
{
    g_autoptr(GString) why = g_string_new(NULL);
    if (!scope_matches(run, condition, why) && !run->failing)
        run_raise(run, "CHECK_FAILED", "%s", g_strdelimit(g_strchomp(why->str), "\n", ' '));
}

static bool route_check(struct flow_plan *plan, const struct node *branches, GError **error)
{
    bool all_taken = false;
    node_foreach (branches, entry) {
        const struct node *when = node_get(entry->value, "when");
        if (all_taken)
            return node_fail(entry->value, error,
                             "this branch is never taken: the one before it has no `when`");
        all_taken = node_count(when) == 0;
        if (!all_taken && !scope_check_condition(when, error))
            return false;
        if (!plan_check_steps(plan, node_get(entry->value, "steps"), error))
            return false;
    }
    return true;
}

static void route_take(struct flow_run *run, const struct node *branches)
{
    node_foreach (branches, entry) {
        if (scope_matches(run, node_get(entry->value, "when"), NULL)) {
            run_enter_branch(run, node_get(entry->value, "steps"));
            break;
        }
        if (run->failing)
            return;
    }
    unsent_note_routed(run);
}

static void call_take(struct flow_run *run, const struct node *name)
{
    g_autofree char *process = scope_text(run, name);
    if (process)
        run_enter_process(run, process);
}

static void end_take(struct flow_run *run, const struct node *how)
{
    if (!g_str_equal(how->text, "error"))
        run_leave(run);
    else if (run_is_handling(run))
        run->failing = true;
    else
        run_raise(run, "ERROR_END", "the flow reached `end: error`");
}

const struct shape set_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS(
        {"headers", &shape_any_map, "Headers to set. Null removes one, or all that fit a name with `*`."},
        {"properties", SHAPE_EITHER_OF(&shape_any_map, &shape_text),
         "The same for exchange properties; or a placeholder that holds them."},
        {"variables", &shape_any_map,
         "Values for later messages, which the sender's state keeps. Null removes one."},
        {"body", &shape_any, "The new body: text as it is, a mapping or list as JSON."},
        {"contentType", &shape_text, "The body's media type."})};

static const struct shape branch_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS({"name", &shape_text, "What the branch is for."},
                       {"when", &scope_condition_shape, "Without it the branch is always taken."},
                       {"steps", &flow_steps_shape, "What the branch does."})};

static const struct step_kind step_kinds[] = {
    {{"transform", SHAPE_WORDS("customer-changes"), "Turns an Account change event into customer items."},
     NULL,
     transform_take},
    {{"exec", &shape_text_list, "Passes the message through your own command, a line of JSON each way."},
     exec_check,
     exec_take,
     true},
    {{"groovy", &script_shape, "Runs a script file that is written for SAP Cloud Integration."},
     groovy_check,
     script_take,
     true},
    {{"xslt", &script_shape, "Transforms the body with a stylesheet file, in XSLT 1, 2 or 3."},
     xslt_check,
     script_take,
     true},
    {{"set", &set_shape, "Changes headers, properties or the body."}, set_check, set_take},
    {{"filter", &shape_text, "Keeps only what this XPath finds in the body."}, filter_check, filter_take},
    {{"xmlToJson", &xml_to_json_shape, "Converts the body."}, NULL, xml_to_json_take},
    {{"jsonToXml", &json_to_xml_shape, "Converts the body."}, NULL, json_to_xml_take},
    {{"base64", SHAPE_WORDS("encode", "decode"), "Converts the body."}, NULL, base64_take},
    {{"split", &split_shape, "Cuts the body into parts, and takes steps with each."},
     split_check,
     split_take},
    {{"multicast", &multicast_shape, "Gives the message to several lists of steps in turn."},
     multicast_check,
     multicast_take},
    {{"repeat", &repeat_shape, "Takes steps again while a condition holds."}, repeat_check, repeat_take},
    {{"http", &http_step_shape, "Sends the body, which the reply then replaces."},
     http_step_check,
     http_step_take,
     true},
    {{"check", &scope_condition_shape, "Fails with CHECK_FAILED unless the message matches."},
     check_check,
     check_take},
    {{"salesforce", &salesforce_step_shape,
      "Writes one record. The body stays, and the header SalesforceId is set."},
     salesforce_step_check,
     salesforce_step_take,
     true},
    {{"skyvva", &skyvva_step_shape, "Sends the body to an inbound interface. The last reply replaces it."},
     NULL,
     skyvva_step_take,
     true},
    {{"route", SHAPE_LIST_OF(&branch_shape),
      "Takes the first branch that matches, if any, and then goes on."},
     route_check,
     route_take},
    {{"call", &shape_text, "Runs a process."}, plan_check_call, call_take},
    {{"enqueue", &shape_text, "Stores the message in a queue, to be tried again."},
     plan_check_enqueue,
     queue_enqueue,
     true},
    {{"mail", &mail_shape, "Sends a mail. A scenario only records it."}, mail_check, mail_take, true},
    {{"end", SHAPE_WORDS("completed", "error"),
      "Leaves the flow, process, part or `onError` that it is in. `error` does so with the error still "
      "standing."},
     NULL,
     end_take},
    {{0}},
};

static const struct shape step_shape = {
    SHAPE_ONE_OF, "flow step", .keys = &step_kinds[0].key, .stride = sizeof step_kinds[0],
    .parts = SHAPE_PARTS(
        SHAPE_RECORD_OF({"name", &shape_text, "A step with a name journals its input."},
                        {"function", &shape_text, "Beside `groovy`: what to call. Default `processData`."}))};

const struct shape flow_steps_shape = {SHAPE_LIST, .item = &step_shape};

const struct step_kind *step_kind_of(const struct node *step)
{
    return (const struct step_kind *)shape_chosen(&step_shape, step);
}

bool step_sends(const struct node *step)
{
    const struct node *http = node_get(step, "http");
    if (http)
        return http_step_sends(http);
    return node_get(step, "salesforce") || node_get(step, "skyvva") || node_get(step, "enqueue");
}
