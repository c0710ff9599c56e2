#include "conformance/checker/cause.h"

const char *const fate_names[FATE_COUNT + 1] = {
    "duplicated", "delivered", "dead-lettered", "filtered", "pending", "dropped", "skipped", "expired", NULL,
};

struct outcome cause_outcome(const struct delivery *delivery, int64_t now_ms)
{
    const struct cause *cause = cause_of(delivery, now_ms);
    return (struct outcome){
        .fate = cause->fate,
        .channel = delivery->inbox->recipient->name,
        .topic = delivery->inbox->topic,
        .event = delivery->item->number,
        .seq = delivery->item->seq,
        .replay_id = delivery->item->replay_id,
        .record_ids = delivery->item->record_ids,
        .delivery = delivery,
        .cause = cause,
    };
}

GArray *checker_outcomes(const struct checker *checker, int64_t now_ms)
{
    GArray *outcomes = g_array_new(false, false, sizeof(struct outcome));
    for (unsigned a = 0; a < checker->inboxes->len; a++) {
        const struct inbox *inbox = checker->inboxes->pdata[a];
        for (unsigned i = 0; i < inbox->deliveries->len; i++) {
            struct outcome outcome = cause_outcome(inbox->deliveries->pdata[i], now_ms);
            if (!outcome.delivery->waived)
                g_array_append_val(outcomes, outcome);
        }
    }
    return outcomes;
}

static void tell_last_try(const struct outcome *outcome, GString *out)
{
    const struct delivery *delivery = outcome->delivery;
    if (outcome->fate == FATE_DUPLICATED)
        g_string_append_printf(out, "It was accepted %u times.", delivery->accepted);
    else if (outcome->fate == FATE_DELIVERED)
        g_string_append(out, delivery->accepted == 1 ? "It was accepted once." : "Its record arrived.");
    else if (outcome->fate == FATE_FILTERED || delivery->flying > 0 || delivery->accepted > 0)
        return;
    else if (outcome->fate > FATE_DROPPED || !delivery->subscription)
        g_string_append(out, delivery->inbox->queries ? "" : "It was never sent.");
    else if (delivery->ending == ENDING_KILLED)
        g_string_append(out, "The sender was killed while its flow was working on it.");
    else if (delivery->refusal)
        g_string_append_printf(out, "The target answered %d.", delivery->refusal);
    else if (delivery->tried)
        g_string_append(out, "The call to the target ended without an answer.");
    else if (delivery->error)
        g_string_append_printf(out, "The flow failed with \"%s\".", delivery->error);
    else if (outcome->fate != FATE_DEAD_LETTERED)
        g_string_append(out, "It was sent, and never reached the target.");
}

char *outcome_cause(const struct outcome *outcome)
{
    GString *out = g_string_new(NULL);
    tell_last_try(outcome, out);
    if (outcome->cause->story)
        g_string_append_printf(out, "%s%s", out->len ? " " : "", outcome->cause->story);
    return g_string_free(out, false);
}

const char *outcome_remedy(const struct outcome *outcome)
{
    return outcome->delivery->inbox->recipient->built_in ? outcome->cause->setting : outcome->cause->advice;
}

void outcome_write_json(const struct outcome *outcome, GString *out)
{
    g_autofree char *cause = outcome_cause(outcome);
    jw_object(out);
    jw_put_string(out, "channel", outcome->channel);
    jw_put_string(out, "topic", outcome->topic);
    jw_put_integer(out, "event", outcome->event);
    jw_put_string(out, "replayId", outcome->replay_id);
    jw_put_string(out, "fate", fate_names[outcome->fate]);
    jw_put_string(out, "cause", cause);
    jw_put_optional(out, "remedy", outcome_remedy(outcome));
    jw_object_end(out);
}
