#include "conformance/checker/cause.h"
#include "conformance/checker/trail.h"

enum { SHOWN_RUNS = 5 };

const char *const fate_names[FATE_COUNT + 1] = {
    "duplicated", "delivered", "dead-lettered", "filtered", "pending", "dropped", "skipped", "expired", NULL,
};

struct outcome cause_outcome(const struct delivery *delivery, int64_t now_ms)
{
    const struct cause *cause = cause_of(delivery, now_ms);
    bool was_posted = delivery->item->kind >= ITEM_POST && !delivery->org_error && !delivery->basket;
    return (struct outcome){
        .is_known = was_posted && (delivery->ending == ENDING_FAILED || delivery->ending == ENDING_KILLED),
        .fate = cause->fate,
        .kind = delivery->item->kind,
        .item = delivery->item->serial,
        .now_ms = now_ms,
        .channel = delivery->inbox->recipient->name,
        .topic = delivery->inbox->topic,
        .event = delivery->item->kind == ITEM_EVENT ? delivery->item->number : 0,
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
            const struct delivery *delivery = inbox->deliveries->pdata[i];
            if (delivery->waived)
                continue;
            struct outcome outcome = cause_outcome(delivery, now_ms);
            g_array_append_val(outcomes, outcome);
        }
    }
    return outcomes;
}

static int compare_places(const void *a, const void *b)
{
    unsigned left = (*(struct delivery *const *)a)->index, right = (*(struct delivery *const *)b)->index;
    return (left > right) - (left < right);
}

void inbox_append_troubles(struct inbox *inbox, int64_t now_ms, GArray *outcomes)
{
    guint kept = 0;
    if (inbox->is_shuffled)
        g_ptr_array_sort(inbox->watched, compare_places);
    inbox->is_shuffled = false;
    for (guint i = 0; i < inbox->watched->len; i++) {
        struct delivery *delivery = inbox->watched->pdata[i];
        struct outcome outcome = cause_outcome(delivery, now_ms);
        delivery->is_put_away =
            outcome.fate == FATE_DELIVERED && delivery->flying == 0 && delivery->queued == 0;
        inbox->put_away += delivery->is_put_away;
        if (!delivery->is_put_away)
            inbox->watched->pdata[kept++] = delivery;
        if (!delivery->is_put_away && !delivery->waived)
            g_array_append_val(outcomes, outcome);
    }
    g_ptr_array_set_size(inbox->watched, (gint)kept);
}

GArray *checker_troubles(const struct checker *checker, int64_t now_ms, size_t *delivered)
{
    GArray *outcomes = g_array_new(false, false, sizeof(struct outcome));
    *delivered = 0;
    for (guint i = 0; i < checker->inboxes->len; i++) {
        inbox_append_troubles(checker->inboxes->pdata[i], now_ms, outcomes);
        *delivered += ((const struct inbox *)checker->inboxes->pdata[i])->put_away;
    }
    return outcomes;
}

const char *outcome_key(const struct outcome *outcome)
{
    return outcome->cause->key;
}

const char *outcome_remedy(const struct outcome *outcome)
{
    return outcome->delivery->inbox->recipient->built_in ? NULL : outcome->cause->advice;
}

const char *outcomes_noun(const GArray *outcomes)
{
    static const char *const nouns[] = {"event", "row", "POST", "record"};
    enum item_kind kind = outcomes->len > 0 ? g_array_index(outcomes, struct outcome, 0).kind : ITEM_EVENT;
    for (guint i = 1; i < outcomes->len; i++)
        if (g_array_index(outcomes, struct outcome, i).kind != kind)
            return "item";
    return nouns[kind];
}

static bool is_told_alike(const struct outcome *first, const char *cause, const struct outcome *other)
{
    if (other->cause != first->cause || other->delivery->inbox != first->delivery->inbox)
        return false;
    g_autofree char *other_cause = outcome_cause(other);
    return strcmp(cause, other_cause) == 0;
}

void outcomes_tell(const GArray *outcomes, GString *out)
{
    guint next = 0;
    for (unsigned runs = 0; runs < SHOWN_RUNS && next < outcomes->len; runs++) {
        const struct outcome *first = &g_array_index(outcomes, struct outcome, next);
        g_autofree char *cause = outcome_cause(first);
        guint from = next++;
        while (next < outcomes->len &&
               is_told_alike(first, cause, &g_array_index(outcomes, struct outcome, next)))
            next++;
        g_string_append(out, "  ");
        if (first->kind == ITEM_EVENT)
            g_string_append_printf(out, "replay ID %s on %s", first->replay_id, first->topic);
        else
            item_append_name(first->delivery->item, first->delivery->inbox, out);
        if (next - from > 1)
            g_string_append_printf(out, " and %u more", next - from - 1);
        g_string_append_printf(out, ": %s. %s\n", fate_names[first->fate], cause);
        if (outcome_remedy(first))
            g_string_append_printf(out, "    Remedy: %s\n", outcome_remedy(first));
    }
    if (next < outcomes->len)
        g_string_append_printf(out, "  %u more are not shown; --report lists them all\n",
                               outcomes->len - next);
}

void outcome_write_json(const struct outcome *outcome, GString *out)
{
    static const char *const kinds[] = {"event", "row", "post", "record"};
    g_autofree char *cause = outcome_cause(outcome);
    g_autoptr(GString) name = g_string_new(NULL);
    item_append_name(outcome->delivery->item, outcome->delivery->inbox, name);
    jw_object(out);
    jw_put_string(out, "channel", outcome->channel);
    jw_put_string(out, "topic", outcome->topic);
    jw_put_string(out, "kind", kinds[outcome->kind]);
    jw_put_string(out, "name", name->str);
    jw_put_integer(out, "seq", outcome->seq);
    if (outcome->kind == ITEM_EVENT)
        jw_put_integer(out, "event", outcome->event);
    jw_put_optional(out, "replayId", outcome->replay_id);
    jw_put_optional(out, "recordId", outcome->record_ids[0]);
    jw_put_string(out, "fate", fate_names[outcome->fate]);
    jw_put_string(out, "cause", cause);
    jw_put_optional(out, "remedy", outcome_remedy(outcome));
    trail_put(outcome, out);
    jw_object_end(out);
}
