/* The last word on a scenario that a consumer has run. It fails a consumer that handed on nothing, sets aside
 * a scenario whose trouble did not happen, turns a broken SHOULD into a warning, and says from the journal
 * what went wrong. */
#include "base/instant.h"
#include "base/json_text.h"
#include "conformance/checker/fate.h"
#include "conformance/consumer/outsider.h"
#include "conformance/consumer/recovery.h"
#include "wire/entry.h"

#define CONTENTS_PREFIX "expect contents: "

static bool handed_on_any(const struct checker *checker, int64_t now_ms)
{
    g_autoptr(GArray) outcomes = checker_outcomes(checker, now_ms);
    for (unsigned i = 0; i < outcomes->len; i++)
        if (g_array_index(outcomes, struct outcome, i).fate <= FATE_DELIVERED)
            return true;
    return false;
}

static bool covers_only_advice(const struct consumer *consumer, const struct scenario *scenario)
{
    const struct node *covers = node_get(scenario->root, "covers");
    node_foreach (covers, id)
        if (strcmp(json_text_or(requirements_find(consumer->requirements, id->value->text), "level", ""),
                   "SHOULD") != 0)
            return false;
    return node_count(covers) > 0;
}

static bool is_sign_of_consumer(const json_t *entry)
{
    static const char *const kinds[] = {ENTRY_REQUEST,    ENTRY_REFUSED,      ENTRY_FAULT, ENTRY_LOGIN,
                                        ENTRY_SUBSCRIBED, ENTRY_DELIVERED,    ENTRY_CALL,  ENTRY_OBSERVED,
                                        ENTRY_COMMITTED,  ENTRY_UNSUBSCRIBED, NULL};
    return g_strv_contains(kinds, json_text_or(entry, "kind", "")) || json_object_get(entry, "ending");
}

char *verdict_last_seen(const struct outsider *outsider)
{
    const struct world *world = outsider->world;
    for (int64_t seq = journal_last(world->journal); seq >= journal_first(world->journal); seq--) {
        g_autoptr(json_t) entry = journal_parse(world->journal, seq);
        if (!is_sign_of_consumer(entry))
            continue;
        int64_t ago_ms = loop_elapsed_ms(world->loop) - json_integer_value(json_object_get(entry, "ms"));
        g_autofree char *ago = instant_format_duration(MAX(1, (ago_ms + 500) / 1000) * 1000);
        g_autofree char *sentence = entry_sentence(entry);
        return g_strdup_printf("Last seen, about %s earlier: %s%s", ago, sentence,
                               g_str_has_suffix(sentence, ".") ? "" : ".");
    }
    return g_strdup("The consumer never reached the org.");
}

/* A consumer that polls without a subscription is seen long after the refusal that matters. */
static void append_last_refusal(GString *text, const struct outsider *outsider)
{
    const struct journal *journal = outsider->world->journal;
    for (int64_t seq = journal_last(journal); seq >= journal_first(journal); seq--) {
        const char *kind = journal_kind(journal, seq);
        if (g_str_equal(kind, ENTRY_SUBSCRIBED))
            return;
        g_autoptr(json_t) entry = g_str_equal(kind, ENTRY_REFUSED) ? journal_parse(journal, seq) : NULL;
        if (!g_str_has_suffix(json_text_or(entry, "point", ""), ".subscribe"))
            continue;
        g_autofree char *sentence = entry_sentence(entry);
        if (!strstr(outsider->last_seen, sentence))
            g_string_append_printf(text, "Its last try failed: %s%s\n", sentence,
                                   g_str_has_suffix(sentence, ".") ? "" : ".");
        return;
    }
}

/* A stall may only be slowness, so it gets no remedy. */
static void append_findings(GString *text, const GPtrArray *findings)
{
    for (unsigned i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (finding->fails)
            g_string_append_printf(text, "%s\n", finding->text);
        if (finding->fails && finding->remedy && finding->kind != FINDING_STALL)
            g_string_append_printf(text, "Remedy: %s\n", finding->remedy);
    }
}

static bool has_lasting_fault(const GPtrArray *findings)
{
    for (unsigned i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (finding->fails && finding->kind != FINDING_STALL)
            return true;
    }
    return false;
}

/* Whether the step allows fewer findings of this kind than the standard does. */
static bool is_limited(const struct node *expect, const struct finding *finding)
{
    return node_get(node_get(expect, "findings"), finding_names[finding->kind]) != NULL;
}

static bool has_limited_finding(const struct node *expect, const GPtrArray *findings)
{
    for (unsigned i = 0; i < findings->len; i++)
        if (is_limited(expect, findings->pdata[i]))
            return true;
    return false;
}

static void append_limited_findings(GString *text, const struct node *expect, const GPtrArray *findings)
{
    for (unsigned i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (is_limited(expect, finding))
            g_string_append_printf(text, "%s\n", finding->text);
        if (is_limited(expect, finding) && finding->remedy)
            g_string_append_printf(text, "Remedy: %s\n", finding->remedy);
    }
}

static bool forbids_refused_replay_ids(const struct node *expect)
{
    const struct node *forbidden = node_get(node_get(node_get(expect, "journal"), "refused"), "$not");
    return node_get(node_get(forbidden, "$contains"), "replayId") != NULL;
}

static void append_refused_replay_id(GString *text, const struct journal *journal)
{
    for (int64_t seq = journal_first(journal); text->len == 0 && seq <= journal_last(journal); seq++) {
        g_autoptr(json_t) entry =
            g_str_equal(journal_kind(journal, seq), ENTRY_REFUSED) ? journal_parse(journal, seq) : NULL;
        if (json_text(entry, "replayId"))
            g_string_printf(text, "The consumer offered the replay ID %s, which the org refused.",
                            json_text(entry, "replayId"));
    }
}

/* The words for a failure that the journal explains better than the step that met it. NULL for any other. */
static char *diagnose(const struct outsider *outsider, const struct result *result, const GPtrArray *findings)
{
    const struct node *expect = node_get(result->failed_step, "expect");
    const struct node *until = node_get(result->failed_step, "until");
    bool breaches = findings->len > 0 && ((const struct finding *)findings->pdata[0])->fails;
    bool awaited_events = node_get(expect, "standard") || node_get(expect, "fates");
    bool has_cause = has_lasting_fault(findings);
    g_autoptr(GString) text = g_string_new(NULL);

    if (outsider->failure) {
        g_string_append_printf(text, "%s\n", outsider->failure->message);
        append_findings(text, findings);
    } else if (has_cause && (until || awaited_events)) {
        append_findings(text, findings);
    } else if (until || (awaited_events && breaches)) {
        g_autofree char *within = instant_format_duration(outsider->waited_ms);
        g_string_printf(text, "Time ran out: after %s, %s.\n", within,
                        until ? "the consumer had no subscription" : "events had still not arrived");
        append_findings(text, findings);
        append_last_refusal(text, outsider);
        g_string_append_printf(text, "%s\n", outsider->last_seen);
        /* After the gate's whole patience, more time is hardly what is missing. */
        int64_t patience_ms = consumer_patience_ms(outsider->consumer);
        if (patience_ms == 0 || outsider->waited_ms < patience_ms)
            g_string_append(text,
                            "A consumer that is only slow, or pauses for longer, needs a longer --within.");
    } else if (has_limited_finding(expect, findings) && strstr(result->failure->message, "expect findings")) {
        append_limited_findings(text, expect, findings);
    } else if (forbids_refused_replay_ids(expect) &&
               strstr(result->failure->message, "expect journal: refused")) {
        append_refused_replay_id(text, outsider->world->journal);
    } else if (node_get(expect, "contents") && strstr(result->failure->message, CONTENTS_PREFIX)) {
        g_string_assign(text, strstr(result->failure->message, CONTENTS_PREFIX) + strlen(CONTENTS_PREFIX));
        if (outsider->observer)
            g_string_append_printf(text, "%sOf the sink, only what `observe` prints is seen.",
                                   g_str_has_suffix(text->str, "\n") ? "" : "\n");
    } else {
        return NULL;
    }
    return text->len > 0 ? g_strdup(g_strchomp(text->str)) : NULL;
}

static void warn(struct result *result)
{
    json_object_set_new(result->details, "warning", json_true());
}

static void set_aside(struct result *result, const char *why)
{
    result->status = RESULT_SKIPPED;
    result->reason = g_strconcat("not judged: ", why, NULL);
    json_object_set_new(result->details, "notJudged", json_true());
    g_clear_error(&result->failure);
}

static bool has_stop(const struct scenario *scenario)
{
    node_foreach (node_get(scenario->root, "steps"), step)
        if (node_get(step->value, "stop") || node_get(step->value, "restart"))
            return true;
    return false;
}

static void set_aside_for_trouble(const struct outsider *outsider, struct result *result)
{
    const struct node *missed = result->missed_trouble;
    bool is_fault = node_is(missed, NODE_MAP);
    g_autofree char *why =
        is_fault ? g_strdup_printf("the consumer made no call to %s %s", node_text(missed, "at", ""),
                                   node_get(missed, "when") ? "that fits the fault's `when`"
                                                            : "for the fault to strike")
                 : g_strdup_printf("it never happened that %s", missed->text);
    set_aside(result, why);
    result->try_again =
        !is_fault && has_stop(result->scenario) && outsider->subject.attempt + 1 < CONSUMER_ATTEMPTS;
}

static void add_details(struct outsider *outsider, struct result *result)
{
    if (outsider->observer && observer_failure(outsider->observer))
        g_string_append_printf(outsider->transcript.text, "The `observe` command %s.\n",
                               observer_failure(outsider->observer));
    if (outsider->transcript.text->len > 0)
        json_object_set_new(result->details, "output", json_string(outsider->transcript.text->str));
    g_autoptr(json_t) recoveries = recovery_list(outsider->world->journal);
    if (json_array_size(recoveries) > 0)
        json_object_set(result->details, "recoveries", recoveries);
    if (result->failed_step)
        json_object_set_new(result->details, "failedStep",
                            json_string(node_begin(result->failed_step)->key->text));
    if (outsider->supervisor.gave_up)
        json_object_set_new(result->details, "crashLoop", json_true());
    if (outsider->fields)
        json_object_set(result->details, "fields", outsider->fields);
    if (outsider->supervisor.restarts > 0)
        json_object_set_new(result->details, "restarts", json_integer(outsider->supervisor.restarts));
}

/* Somebody outside may have answered only in part when the clocks jumped. So a failure that says no more than
 * that time ran out counts only if it comes again while the tracer is wary. */
static bool may_have_been_hurried(const struct outsider *outsider, const GPtrArray *findings)
{
    return outsider->traced.outside_connections > 0 && outsider->subject.attempt == 0 &&
           !outsider->crash_point && !has_lasting_fault(findings);
}

void verdict_give(struct subject *subject, struct result *result)
{
    struct outsider *outsider = (struct outsider *)subject;
    const struct consumer *consumer = outsider->consumer;
    int64_t now_ms = loop_calendar_ms(outsider->world->loop);
    g_autoptr(GPtrArray) findings = checker_findings(result->checker, consumer->standard, now_ms);
    static const struct finding none;
    const struct finding *worst = findings->len > 0 ? findings->pdata[0] : &none;
    bool works = handed_on_any(result->checker, now_ms);
    bool held = result->status == RESULT_PASSED || result->missed_trouble;

    outsider_drop_process(outsider);
    add_details(outsider, result);
    if (outsider->pace.too_slow) {
        set_aside(result, CLOCK_TOO_SLOW);
    } else if (held && !works) {
        result->status = RESULT_FAILED;
        g_clear_error(&result->failure);
        fail(&result->failure, FAIL_CHECK, "The consumer handed on no event.");
        json_object_set_new(result->details, "nothingArrived", json_true());
    } else if (result->missed_trouble) {
        set_aside_for_trouble(outsider, result);
    } else if (held && outsider->missed) {
        set_aside(result, outsider->missed);
    } else if (held && outsider->fields && !outsider->judged_contents) {
        set_aside(result, "the consumer hands on none of the fields that it is about");
    } else if (held && outsider->losses->len > 0) {
        fail(&result->failure, FAIL_CHECK, "%s", g_strchomp(outsider->losses->str));
        warn(result);
    } else if (held && worst->warns) {
        warn(result);
    } else if (result->failure && fail_kind_of(result->failure) == FAIL_CHECK) {
        char *diagnosis = diagnose(outsider, result, findings);
        if (diagnosis) {
            g_free(result->failure->message);
            result->failure->message = diagnosis;
        }
        if (!works)
            json_object_set_new(result->details, "nothingArrived", json_true());
        bool only_advice =
            !worst->fails && !outsider->failure && covers_only_advice(consumer, result->scenario);
        if (works && only_advice) {
            result->status = RESULT_PASSED;
            warn(result);
        }
        result->try_again = may_have_been_hurried(outsider, findings);
    }
    crash_judge(outsider, result);
}
