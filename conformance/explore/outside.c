#include "conformance/explore/outside.h"

#include "base/json_text.h"
#include "conformance/consumer/adapt.h"
#include "conformance/runner.h"

/* A new list that holds the scenario as it is for the consumer, without faults at a target that it never
 * calls. */
static GPtrArray *adapt(struct consumer *consumer, const struct scenario *scenario, GError **error)
{
    g_autoptr(GPtrArray) list = scenario_list_new();
    g_autoptr(Node) root = node_without(scenario->root, "steps");
    struct node *steps = node_new(NODE_LIST, root);
    node_foreach (node_get(scenario->root, "steps"), step)
        if (!consumer_is_observed(consumer) || !adapt_is_target_fault(step->value))
            node_append(steps, node_ref(step->value));
    node_put(root, "steps", steps);
    g_hash_table_remove_all(consumer->skips);
    if (!scenario_add(list, scenario->file, root, error) ||
        !consumer_adapt(consumer, list->pdata[0], 1, error))
        return NULL;
    const char *reason = g_hash_table_lookup(consumer->skips, list->pdata[0]);
    if (!reason)
        return g_steal_pointer(&list);
    fail(error, FAIL_INPUT, "%s cannot judge this consumer: %s", scenario->file, reason);
    return NULL;
}

static bool use_cometd(struct scenario *scenario, GError **error)
{
    g_autoptr(Node) sender = node_without(node_get(scenario->root, "sender"), "transport");
    node_put(sender, "transport", node_new_scalar("cometd", false, sender));
    return scenario_replace(scenario, "sender", sender, error);
}

static bool prepare_one(const struct outside *outside, struct scenario *scenario, GError **error)
{
    struct consumer *consumer = outside->consumer;
    enum feature transport;
    g_autoptr(GPtrArray) adapted = adapt(consumer, scenario, error);
    const struct scenario *first = adapted ? adapted->pdata[0] : NULL;
    struct world *world = first ? world_new(&outside->world, first->org, error) : NULL;
    if (!world)
        return false;
    loop_quit_on_signals(world->loop);
    bool tried = consumer_try(consumer, first, world, &transport, error);
    world_free(world);
    if (tried && consumer->trial_failure)
        return fail(error, FAIL_CHECK, "%s%s%s", consumer->trial_failure,
                    *consumer->trial_output ? "\nThe consumer's output:\n" : "",
                    g_strchomp(consumer->trial_output));
    const char *other = tried && transport == FEATURE_COMETD ? "pubsub" : "cometd";
    if (tried && consumer->features == 0 && scenario_lists(scenario, "features", other))
        return fail(error, FAIL_INPUT, "%s cannot judge this consumer: it needs the feature %s",
                    scenario->file, other);
    return tried && (transport != FEATURE_COMETD || use_cometd(scenario, error));
}

bool outside_prepare(const struct outside *outside, const GPtrArray *scenarios, GError **error)
{
    for (unsigned i = 0; i < scenarios->len; i++)
        if (!prepare_one(outside, scenarios->pdata[i], error))
            return false;
    return true;
}

/* Events are pending wherever a run is cut short, so a stall counts only once they have been waited for. */
static json_t *first_breach(const json_t *element)
{
    const json_t *failure = json_object_get(element, "failure");
    const json_t *finding = json_array_get(json_object_get(element, "findings"), 0);
    const char *message = json_text_or(failure, "message", json_text_or(element, "reason", ""));
    const char *step = json_text_or(element, "failedStep", "expect"),
               *remedy = json_text_or(finding, "remedy", NULL);
    bool breaches = g_str_equal(json_text_or(finding, "verdict", ""), "fail");
    bool stalls = g_str_equal(json_text_or(finding, "kind", ""), finding_names[FINDING_STALL]);
    bool waited = failure && g_str_equal(step, "expect");

    if (json_integer_value(json_object_get(failure, "exit")) == FAIL_HARNESS)
        return json_pack("{ssss}", "key", "harness", "text", message);
    if (json_object_get(element, "crashLoop"))
        return json_pack("{ssss}", "key", "crash-loop", "text", message);
    if (breaches && (waited || !stalls))
        return json_pack("{ss ss ss* so}", "key", json_text_or(finding, "key", ""), "text",
                         json_text_or(finding, "text", ""), "remedy", stalls ? NULL : remedy, "remedies",
                         remedy && !stalls ? json_sprintf("Remedy: %s", remedy) : json_string(""));
    return breaches || !g_str_equal(step, "expect") ? json_pack("{ss}", "failedStep", message)
                                                    : json_object();
}

static json_t *run_once(const struct outside *outside, const struct scenario *scenario)
{
    const struct runner runner = {
        .subject = &consumer_subject, .config = outside->consumer, .world = outside->world};
    g_autoptr(json_t) element = runner_run(&runner, scenario);
    json_t *verdict = first_breach(element);
    json_object_set(verdict, "fates", json_object_get(element, "fates"));
    return verdict;
}

json_t *outside_run(const struct outside *outside, const struct scenario *variant)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) adapted = adapt(outside->consumer, variant, &error);
    if (!adapted)
        return json_pack("{ss}", "failedStep", error->message);
    g_autoptr(json_t) first = run_once(outside, adapted->pdata[0]);
    const char *key = json_text_or(first, "key", NULL);
    g_autoptr(json_t) second = key ? run_once(outside, adapted->pdata[0]) : NULL;
    if (g_strcmp0(key, json_text_or(second, "key", NULL)) == 0)
        return g_steal_pointer(&first);
    return json_pack("{sssO}", "unrepeated", json_text_or(first, "text", ""), "fates",
                     json_object_get(first, "fates"));
}
