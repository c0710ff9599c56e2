/* Decides whether a scenario can judge a consumer. */
#include "conformance/consumer/adapt.h"
#include "conformance/consumer/outsider.h"
#include "conformance/step.h"

#define NEEDS_THE_TARGET                                                                                     \
    "it needs trouble that only the mock target can make, and this consumer is observed instead"

/* The keys of `expect` that read what only the built-in sender journals. */
static const char *const inside_keys[] = {"messages", "errors", "runs", "queues", "mail", "positions", NULL};

static bool is_any(const char *word, const char *const *words)
{
    return g_strv_contains(words, word);
}

#define IS_ANY(word, ...) is_any(word, (const char *const[]){__VA_ARGS__, NULL})

static bool has_own_channel(const struct consumer *consumer)
{
    return g_strcmp0(node_text(consumer->file, "channel", SUITE_CHANNEL), SUITE_CHANNEL) != 0;
}

static const char *reason_at_sink(const struct consumer *consumer, const struct node *fault)
{
    bool is_unreachable = node_get(fault, "cut") && strcmp(node_text(fault, "phase", ""), "after") != 0;
    if (!node_get(fault, "reply") && !node_get(fault, "silence") && !is_unreachable)
        return NEEDS_THE_TARGET;
    return node_count(node_get(consumer->file, "breakSink")) > 0
               ? NULL
               : "it needs a sink that fails; give `breakSink` and `mendSink` in the consumer file";
}

/* A sink shows a delete or a gap only by changing, so nothing else may be on its way then. Of any other
 * change without a marker, it need not show even that. */
static bool hides_a_change(const struct node *steps)
{
    bool is_settled = false;
    for (unsigned i = 0; i < node_count(steps); i++) {
        const struct node *step = node_at(steps, i), *transaction = node_get(step, "transaction");
        if (node_is(transaction, NODE_MAP) && node_boolean(transaction, "silent", false))
            continue;
        bool stands_alone = is_settled && node_get(node_at(steps, i + 1), "expect");
        bool is_unmarked = node_get(node_get(step, "emit"), "object") ||
                           (node_get(step, "update") && !adapt_name_field(node_get(step, "update")));
        if (adapt_is_delete_or_gap(step) ? !stands_alone : is_unmarked)
            return true;
        if (transaction && !adapt_is_delete_or_gap(step) && hides_a_change(transaction_steps(transaction)))
            return true;
        is_settled = node_get(step, "expect");
    }
    return false;
}

static const char *reason_in_expect(const struct consumer *consumer, const struct node *arguments)
{
    if (consumer->standard != STANDARD_SKYVVA)
        return NULL;
    for (const char *const *key = inside_keys; *key; key++)
        if (node_get(arguments, *key))
            return "it expects things that only the built-in sender shows";
    bool shapes = node_is(node_get(arguments, "target"), NODE_LIST);
    return shapes && has_own_channel(consumer) ? "it expects the fields of the suite's own events" : NULL;
}

static const char *reason_in_step(const struct consumer *consumer, const char *step,
                                  const struct node *arguments)
{
    const char *channel = consumer_channel(consumer);
    bool defines_events = strcmp(step, "define") == 0 && node_get(arguments, "events");
    bool emits_events = strcmp(step, "emit") == 0 && node_get(arguments, "channel");
    if (consumer->attached && IS_ANY(step, "stop", "kill", "restart"))
        return "it stops the consumer, which is attached";
    if (strcmp(step, "post") == 0 || (IS_ANY(step, "start", "restart") && node_count(arguments) > 0))
        return "it has a step that only the built-in sender takes";
    if (channel && !g_str_has_prefix(channel, "/event/") && (defines_events || emits_events))
        return "it needs platform events, and the consumer has a channel of another kind";
    if (channel && g_str_has_prefix(channel, "/u/") && node_get(arguments, "sample"))
        return "it needs events with fields, and the consumer has a generic channel";
    if (strcmp(step, "expect") == 0)
        return reason_in_expect(consumer, arguments);
    bool breaks_target = strcmp(step, "fault") == 0 && strcmp(node_text(arguments, "at", ""), "target") == 0;
    return breaks_target && consumer_is_observed(consumer) ? reason_at_sink(consumer, arguments) : NULL;
}

static const char *reason_in_steps(const struct consumer *consumer, const struct node *steps)
{
    const char *reason = NULL;
    for (unsigned i = 0; !reason && i < node_count(steps); i++) {
        const struct node_entry *step = node_begin(node_at(steps, i));
        if (strcmp(step->key->text, "transaction") != 0)
            reason = reason_in_step(consumer, step->key->text, step->value);
        else
            reason = reason_in_steps(consumer, transaction_steps(step->value));
    }
    return reason;
}

static bool standard_asks_for(const struct consumer *consumer, const struct scenario *scenario)
{
    const struct node *covers = node_get(scenario->root, "covers");
    node_foreach (covers, id)
        if (requirement_has_standard(requirements_find(consumer->requirements, id->value->text),
                                     standard_names[consumer->standard]))
            return true;
    return node_count(covers) == 0;
}

char *adapt_skip_reason(const struct consumer *consumer, const struct scenario *scenario)
{
    const struct node *sender = node_get(scenario->root, "sender");
    const char *channel = node_text(sender, "channelName", SUITE_CHANNEL);
    for (int feature = 0; consumer->features != 0 && feature < FEATURE_COUNT; feature++)
        if (scenario_lists(scenario, "features", feature_names[feature]) &&
            !(consumer->features & 1U << feature))
            return g_strdup_printf("it needs the feature %s", feature_names[feature]);
    if (!standard_asks_for(consumer, scenario))
        return g_strdup_printf("%s does not ask for it", standard_names[consumer->standard]);
    if (scenario_lists(scenario, "tags", "observed") && !consumer_is_observed(consumer))
        return g_strdup("it is for a consumer with `observe`");
    if (scenario_lists(scenario, "tags", "unobserved") && consumer_is_observed(consumer))
        return g_strdup(NEEDS_THE_TARGET);
    if (!node_is(sender, NODE_MAP))
        return g_strdup("it does not have exactly one channel");
    bool fits_any_channel = strcmp(channel, SUITE_CHANNEL) == 0 || adapt_takes_own_object(consumer, scenario);
    if (consumer_channel(consumer) && !fits_any_channel && strcmp(channel, consumer_channel(consumer)) != 0)
        return g_strdup_printf("it needs the channel %s", channel);
    if (consumer_is_observed(consumer) && hides_a_change(node_get(scenario->root, "steps")))
        return g_strdup("it has changes without a marker, which `observe` cannot show");
    const char *reason = reason_in_steps(consumer, node_get(scenario->root, "steps"));
    return g_strdup(reason ? reason : clock_skip_reason(consumer, scenario));
}
