/* Words a cause from the facts of its own run. Each sentence is written only where the journal shows it. */
#include "base/instant.h"
#include "conformance/checker/cause.h"

#include <inttypes.h>

#define SHORTEST_TOLD_MS SECONDS(1)
#define SHORTEST_TOLD_OUTSIDE_MS MINUTES(1) /* a live consumer's short gaps differ from run to run */

static void say(GString *out, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void say(GString *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(out, out->len > 0 ? " " : "");
    g_string_append_vprintf(out, format, arguments);
    va_end(arguments);
}

/* The last try. */

static void tell_acceptances(const struct delivery *delivery, GString *out)
{
    bool is_record = delivery->item->kind == ITEM_RECORD;
    if (delivery->inbox->queries && delivery->accepted > 1)
        say(out, "Its record arrived.");
    else if (delivery->accepted == 1)
        say(out, is_record ? "The org wrote it once." : "It was accepted once.");
    else
        say(out, is_record ? "The org wrote it %u times." : "It was accepted %u times.", delivery->accepted);
}

/* For an event that was sent, and that no call is known to have carried. */
static void tell_absence(const struct delivery *delivery, GString *out)
{
    const struct checker *checker = delivery->inbox->recipient->checker;
    const char *change = delivery->item->bare_change;
    g_autofree char *it = change ? g_strconcat("This ", change, NULL) : g_strdup("It");
    if (checker->observed && change)
        say(out,
            "%s was sent, and the output of `observe`, which has to show it, neither grew nor changed for "
            "its record.",
            it);
    else if (checker->observed)
        say(out, "It was sent, and never showed in the output of `observe`.");
    else if (checker->unrecognised_seq > delivery->item->seq && delivery->item->decodes)
        say(out,
            "%s was sent, and the target got a call in which no event could be recognised. This one is known "
            "by %s.",
            it, change ? "its transaction key and record ID" : "the marker in its text");
    else
        say(out, "%s was sent, and never reached the target.", it);
}

static void tell_failure(const struct delivery *delivery, GString *out)
{
    /* The journal does not show which rows of a message went into which call. */
    bool is_row = delivery->item->kind == ITEM_ROW;
    if (delivery->lacking && delivery->accepted > 0)
        say(out, "Part of %s was accepted, but not what went to %s.", is_row ? "its message" : "it",
            ((const struct destination *)delivery->lacking->data)->name);
    else if ((delivery->lacks_parts || delivery->awaits_parts) && delivery->accepted > 0)
        say(out, "%s was split, and only some of its parts were accepted.", is_row ? "Its message" : "It");
    else if (delivery->unsent && delivery->accepted > 0)
        say(out, "One call was accepted, but the flow never got through its step %s.", delivery->unsent);
    if (delivery->ending == ENDING_KILLED)
        say(out, "The sender was killed while its flow was working on it.");
    else if (delivery->refusal && delivery->refusals == 1)
        say(out, "The target answered %d.", delivery->refusal);
    else if (delivery->refusal)
        say(out, "The target did not accept it in %u calls, and last answered %d.", delivery->refusals,
            delivery->refusal);
    else if (delivery->refusals > 1 && !delivery->inbox->recipient->built_in)
        say(out, "The target did not accept it in %u calls, and the last ended without an answer.",
            delivery->refusals);
    else if (delivery->refusals > 0)
        say(out, "The call to the target ended without an answer.");
    else if (delivery->error)
        say(out, "The flow failed with \"%s\".", delivery->error);
    else if (delivery->item->kind == ITEM_EVENT && delivery->accepted == 0 && !delivery->dead_lettered)
        tell_absence(delivery, out);
}

static void tell_last_try(const struct outcome *outcome, GString *out)
{
    const struct delivery *delivery = outcome->delivery;
    bool is_unsent = outcome->fate > FATE_DROPPED || delivery->sends == 0;
    if (outcome->fate <= FATE_DELIVERED)
        tell_acceptances(delivery, out);
    else if (delivery->basket)
        say(out, "It waits in the basket %s.", delivery->basket);
    else if (outcome->fate == FATE_FILTERED || delivery->flying > 0 || delivery->inbox->queries)
        return;
    else if (delivery->org_error)
        say(out, "SKYVVA did not write it: %s.", delivery->org_error);
    else if (delivery->missed && is_unsent)
        say(out, "The flow was stopped when a run would have read it, and a missed run is not made up.");
    else if (delivery->item->kind == ITEM_ROW && is_unsent && !delivery->error)
        say(out, "A run is still under way, and has not got to it.");
    else if (delivery->item->kind == ITEM_ROW && is_unsent)
        say(out, "The run ended before it was read: \"%s\".", delivery->error);
    else if (delivery->item->kind == ITEM_EVENT && is_unsent)
        say(out, delivery->sends == 0 ? "It was never sent." : "It never entered the flow.");
    else
        tell_failure(delivery, out);
}

/* Gaps. */

/* What the built-in sender's channel did within a stretch of the calendar. */
struct downtime {
    int64_t running_ms;
    unsigned stops, kills;
    bool is_down; /* at its end */
};

static struct downtime measure(const struct recipient *recipient, int64_t from_ms, int64_t to_ms)
{
    struct downtime downtime = {.is_down = true};
    for (unsigned i = 0; i < recipient->uptimes->len; i++) {
        const struct uptime *uptime = &g_array_index(recipient->uptimes, struct uptime, i);
        bool ended_in_it = uptime->to_ms >= from_ms && uptime->to_ms <= to_ms;
        downtime.running_ms += MAX(0, MIN(uptime->to_ms, to_ms) - MAX(uptime->from_ms, from_ms));
        downtime.stops += ended_in_it && !uptime->killed;
        downtime.kills += ended_in_it && uptime->killed;
        downtime.is_down &= !(uptime->from_ms <= to_ms && uptime->to_ms > to_ms);
    }
    return downtime;
}

static void tell_downtime(const struct downtime *downtime, int64_t stopped_ms, GString *out)
{
    g_autofree char *length = instant_spell_duration(stopped_ms);
    unsigned ends = downtime->stops + downtime->kills;
    const char *verb = downtime->is_down ? "has been" : "was";
    if (ends == 0)
        return;
    if (stopped_ms < SHORTEST_TOLD_MS && downtime->is_down)
        say(out, "The flow is stopped.");
    else if (stopped_ms < SHORTEST_TOLD_MS)
        say(out, downtime->stops == 0 ? "The flow was killed and started again." : "The flow was restarted.");
    else if (downtime->stops == 0)
        say(out, "The flow was killed, and %s down for %s%s.", verb, length, ends > 1 ? " in all" : "");
    else
        say(out, "The flow %s stopped for %s%s.", verb, length, ends > 1 ? " in all" : "");
}

/* Returns how long the flow was stopped, if that is the last that was said; otherwise 0. */
static int64_t tell_gap(const struct inbox *inbox, const struct gap *gap, int64_t now_ms, GString *out)
{
    const struct recipient *recipient = inbox->recipient;
    bool is_open = gap->to_ms == GAP_OPEN;
    int64_t to_ms = MAX(gap->from_ms, is_open ? now_ms : gap->to_ms);
    struct downtime downtime = measure(recipient, gap->from_ms, to_ms);
    int64_t waited_ms = recipient->built_in ? downtime.running_ms : to_ms - gap->from_ms;
    int64_t stopped_ms = to_ms - gap->from_ms - waited_ms;
    g_autofree char *waited = instant_spell_duration(waited_ms);
    tell_downtime(&downtime, stopped_ms, out);

    size_t told = out->len;
    static const char *const lacks[2][2] = {{"had no subscription", "has had no subscription"},
                                            {"did not poll", "has not polled"}};
    if (is_open && recipient->topic && strcmp(recipient->topic, inbox->topic) != 0)
        say(out, "The channel is now set to read %s instead.", recipient->topic);
    else if (inbox_never_subscribed(inbox))
        say(out, recipient->polls && !gap->error ? "The channel has not polled yet."
                                                 : "The channel has never subscribed.");
    else if (waited_ms >= (recipient->built_in ? SHORTEST_TOLD_MS : SHORTEST_TOLD_OUTSIDE_MS))
        say(out, "%s %s for %s.", stopped_ms >= SHORTEST_TOLD_MS ? "While it ran, it" : "The channel",
            lacks[recipient->polls && !gap->error][is_open], waited);
    else if (is_open && !(recipient->built_in && downtime.is_down))
        say(out,
            recipient->polls ? "The channel waits for its next poll." : "The channel has no subscription.");
    if (gap->error)
        say(out, "Its last error was \"%s\".", gap->error);
    return out->len == told ? stopped_ms : 0;
}

void cause_tell_present(const struct inbox *inbox, int64_t now_ms, GString *out)
{
    const struct gap *gap = inbox_gap(inbox);
    if (gap && gap->to_ms == GAP_OPEN)
        tell_gap(inbox, gap, now_ms, out);
}

static void tell_expired_position(const struct inbox *inbox, const struct gap *gap, int64_t stopped_ms,
                                  GString *out)
{
    const char *kind = inbox->managed ? "committed" : "saved";
    g_autofree char *retention = instant_spell_duration(gap->retention_ms);
    g_autofree char *age = instant_spell_duration(gap->position_age_ms);
    g_autofree char *stopped = instant_spell_duration(stopped_ms);
    if (stopped_ms < gap->retention_ms) {
        say(out, "The %s position was %s old. Salesforce keeps events for %s, so it had expired.", kind, age,
            retention);
        return;
    }
    if (g_str_has_suffix(stopped, " hours") && g_str_has_suffix(retention, " hours"))
        *strchr(retention, ' ') = '\0';
    say(out, "Salesforce keeps events for %s, so the %s position had expired.", retention, kind);
}

static void tell_restart(const struct inbox *inbox, const struct gap *gap, int64_t stopped_ms, GString *out)
{
    static const char *const reasons[] = {
        [RESTART_FIRST] = "The event came before its first subscription.",
        [RESTART_RESET] = "The channel is set to forget its position at each start.",
        [RESTART_NO_POSITION] = "The channel had no saved position.",
        [RESTART_TOO_OLD] = "The channel's position was older than its maxPositionAge.",
        [RESTART_MOVED] = "The org had moved, which made the old replay IDs invalid.",
    };
    if (gap->restart == RESTART_EXPIRED)
        tell_expired_position(inbox, gap, stopped_ms, out);
    else if (reasons[gap->restart])
        say(out, "%s", reasons[gap->restart]);
}

/* The contexts. */

static void tell_resending(const struct delivery *delivery, GString *out)
{
    static const char *const repeats[] = {
        [ITEM_ROW] = "More than one run selected it unchanged.",
        [ITEM_POST] = "The same body was posted more than once.",
    };
    const struct gap *gap = delivery->repeat_gap;
    if (delivery->item->kind != ITEM_EVENT) {
        say(out, "%s", repeats[delivery->item->kind]);
    } else if (delivery->sends < 2 || !gap) {
        say(out, "The org sent it only once.");
    } else if (strcmp(gap->start, "earliest") == 0 || gap->restart == RESTART_RESET) {
        tell_restart(delivery->inbox, gap, 0, out);
        say(out, "It subscribed again from %s, so the org sent the event again.",
            strcmp(gap->start, "earliest") == 0 ? "Earliest" : "its configured replay ID");
    } else if (strcmp(gap->start, "latest") == 0) {
        say(out, "The org sent it on more than one subscription.");
    } else {
        say(out, "The channel subscribed again from a %sposition before it, so the org sent it again.",
            delivery->inbox->managed ? "committed " : "");
    }
}

static void tell_repeat(const struct delivery *delivery, GString *out)
{
    if (delivery->item->kind == ITEM_RECORD)
        say(out, "Its upload was sent more than once.");
    else if (delivery->repeat == REPEAT_RESENT)
        tell_resending(delivery, out);
    else if (delivery->repeat == REPEAT_RETRIED && delivery->error)
        say(out, "The flow failed with \"%s\" after it had been accepted, and tried it again.",
            delivery->error);
    else
        say(out, "The flow handed it to the same place again.");
}

static void tell_expiry(const struct outcome *outcome, GString *out)
{
    const struct inbox *inbox = outcome->delivery->inbox;
    const struct item *item = outcome->delivery->item;
    if (item->moved) {
        say(out, "The org moved to another instance.");
        return;
    }
    for (unsigned i = inbox->gaps->len; i-- > 0;) {
        const struct gap *gap = inbox->gaps->pdata[i];
        if (gap->from_ms > item->expires_ms)
            continue;
        if (gap->to_ms >= item->expires_ms)
            tell_gap(inbox, gap, outcome->now_ms, out);
        break;
    }
    g_autofree char *retention = instant_spell_duration(item->expires_ms - item->published_ms);
    say(out, "Salesforce keeps events for %s.", retention);
}

static void tell_context(const struct outcome *outcome, GString *out)
{
    const struct delivery *delivery = outcome->delivery;
    const struct crossing *crossing = &delivery->crossing;
    switch (outcome->cause->context) {
    case CONTEXT_REPEAT:
        tell_repeat(delivery, out);
        break;
    case CONTEXT_PRESENT:
        cause_tell_present(delivery->inbox, outcome->now_ms, out);
        break;
    case CONTEXT_CROSSING:
        if (crossing->gap && crossing->passage >= PASSAGE_RESUMED)
            tell_restart(delivery->inbox, crossing->gap,
                         tell_gap(delivery->inbox, crossing->gap, outcome->now_ms, out), out);
        break;
    case CONTEXT_PASSAGE:
        if (crossing->passage == PASSAGE_OVERTAKEN)
            say(out, "The consumer went on to hand on a later event.");
        else if (crossing->passage == PASSAGE_RESUMED && !delivery->inbox->recipient->built_in)
            say(out, "The consumer subscribed again from a position that had passed it.");
        break;
    case CONTEXT_EXPIRY:
        tell_expiry(outcome, out);
        break;
    case CONTEXT_NONE:
        break;
    }
}

/* What the outcome rests on that the adapter's guide leaves unsaid, or NULL. These are the cases in which the
 * sender's safeguards would have acted. */
static const char *assumption_behind(const struct outcome *outcome)
{
    const struct delivery *delivery = outcome->delivery;
    const struct recipient *recipient = delivery->inbox->recipient;
    const struct gap *gap = delivery->crossing.gap;
    enum passage passage =
        outcome->cause->context == CONTEXT_CROSSING && gap ? delivery->crossing.passage : PASSAGE_NONE;
    if (!recipient->built_in || recipient->safeguards)
        return NULL;
    bool had_no_position = gap && (gap->restart == RESTART_FIRST || gap->restart == RESTART_NO_POSITION);
    if (passage == PASSAGE_UNCOMMITTED || (passage == PASSAGE_LATEST && had_no_position))
        return "remembers where it started";
    if (passage == PASSAGE_FALLBACK && gap->restart == RESTART_EXPIRED && recipient->keepalive_id &&
        gap->to_ms - recipient->keepalive_ms < gap->retention_ms)
        return "moves its position on a keep-alive";
    if (strcmp(outcome->cause->key, "unrequested") == 0 && recipient->checker->silenced)
        return "notices a silent stream";
    return NULL;
}

char *outcome_cause(const struct outcome *outcome)
{
    const struct cause *cause = outcome->cause;
    const char *story =
        cause->outside && !outcome->delivery->inbox->recipient->built_in ? cause->outside : cause->story;
    const char *assumption = assumption_behind(outcome);
    GString *out = g_string_new(NULL);
    tell_last_try(outcome, out);
    tell_context(outcome, out);
    if (story && *story)
        say(out, "%s", story);
    if (assumption)
        say(out, "The adapter's guide does not say whether it %s, so orgsim assumes that it does not.",
            assumption);
    /* Only the built-in sender has channels of its own. */
    if (!outcome->delivery->inbox->recipient->built_in) {
        g_string_replace(out, "The channel", "The consumer", 0);
        g_string_replace(out, "the channel", "the consumer", 0);
    }
    return g_string_free(out, false);
}
