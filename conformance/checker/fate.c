#include "conformance/checker/cause.h"

const char *const fate_names[FATE_COUNT + 1] = {
    "duplicated", "delivered", "dead-lettered", "filtered", "pending", "dropped", "skipped", "expired", NULL,
};

struct outcome cause_outcome(const struct debt *debt, int64_t now_ms)
{
    const struct cause *cause = cause_of(debt, now_ms);
    return (struct outcome){
        .fate = cause->fate,
        .channel = debt->account->party->name,
        .topic = debt->account->topic,
        .event = debt->notice->number,
        .seq = debt->notice->seq,
        .replay_id = debt->notice->replay_id,
        .record_ids = debt->notice->record_ids,
        .debt = debt,
        .cause = cause,
    };
}

GArray *checker_outcomes(const struct checker *checker, int64_t now_ms)
{
    GArray *outcomes = g_array_new(false, false, sizeof(struct outcome));
    for (unsigned a = 0; a < checker->accounts->len; a++) {
        const struct account *account = checker->accounts->pdata[a];
        for (unsigned i = 0; i < account->debts->len; i++) {
            struct outcome outcome = cause_outcome(account->debts->pdata[i], now_ms);
            if (!outcome.debt->waived)
                g_array_append_val(outcomes, outcome);
        }
    }
    return outcomes;
}

static void tell_last_try(const struct outcome *outcome, GString *out)
{
    const struct debt *debt = outcome->debt;
    if (outcome->fate == FATE_DUPLICATED)
        g_string_append_printf(out, "It was accepted %u times.", debt->accepted);
    else if (outcome->fate == FATE_DELIVERED)
        g_string_append(out, debt->accepted == 1 ? "It was accepted once." : "Its record arrived.");
    else if (outcome->fate == FATE_FILTERED || debt->flying > 0 || debt->accepted > 0)
        return;
    else if (outcome->fate > FATE_DROPPED || !debt->feed)
        g_string_append(out, debt->account->queries ? "" : "It was never sent.");
    else if (debt->ending == ENDING_KILLED)
        g_string_append(out, "The sender was killed while its flow was working on it.");
    else if (debt->refusal)
        g_string_append_printf(out, "The target answered %d.", debt->refusal);
    else if (debt->tried)
        g_string_append(out, "The call to the target ended without an answer.");
    else if (debt->error)
        g_string_append_printf(out, "The flow failed with \"%s\".", debt->error);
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
    return outcome->debt->account->party->built_in ? outcome->cause->setting : outcome->cause->advice;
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
