#include "conformance/consumer/verdict.h"

#include "conformance/checker/fate.h"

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
        if (strcmp(result_text(requirements_find(consumer->requirements, id->value->text), "level", ""),
                   "SHOULD") != 0)
            return false;
    return node_count(covers) > 0;
}

/* A start or a wait that fails says little by itself. */
static void add_findings(GError *failure, const GPtrArray *findings)
{
    GString *message = g_string_new(failure->message);
    for (unsigned i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        if (finding->fails)
            g_string_append_printf(message, "\n%s", finding->text);
    }
    g_free(failure->message);
    failure->message = g_string_free(message, false);
}

static void warn(struct result *result)
{
    json_object_set_new(result->details, "warning", json_true());
}

void verdict_give(const struct consumer *consumer, struct result *result, int64_t now_ms)
{
    g_autoptr(GPtrArray) findings = checker_findings(result->checker, consumer->standard, now_ms);
    static const struct finding none;
    const struct finding *worst = findings->len > 0 ? findings->pdata[0] : &none;
    bool works = handed_on_any(result->checker, now_ms);

    if (result->status == RESULT_PASSED && !works) {
        result->status = RESULT_FAILED;
        fail(&result->failure, FAIL_CHECK, "%s: the consumer handed on no event", result->scenario->file);
    } else if (result->status == RESULT_PASSED && worst->warns) {
        warn(result);
    } else if (result->fault_unfired && works) {
        result->status = RESULT_SKIPPED;
        result->reason = g_strdup("the consumer never made the call that its fault is waiting for");
        g_clear_error(&result->failure);
    } else if (result->failure && fail_kind_of(result->failure) == FAIL_CHECK) {
        if (!node_get(node_get(result->failed_step, "expect"), "standard"))
            add_findings(result->failure, findings);
        if (works && !worst->fails && covers_only_advice(consumer, result->scenario)) {
            result->status = RESULT_PASSED;
            warn(result);
        }
    }
}
