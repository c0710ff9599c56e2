#include "conformance/runner.h"

#include "base/text.h"
#include "conformance/checker/fate.h"
#include "conformance/evidence.h"
#include "conformance/expect/expect.h"
#include "conformance/must_happen.h"
#include "conformance/reason.h"
#include "conformance/steps/driver.h"
#include "sim/faults/faults.h"
#include "sim/org.h"

static bool check_trouble(const struct step_context *context, struct result *result, GError **error)
{
    const struct node *fault = faults_unfired(context->world->org->faults, 0);
    const struct node *missed =
        must_happen_missed(node_get(result->scenario->root, "mustHappen"), context->world->journal);
    result->missed_trouble = fault ? fault : missed;
    if (!fault && missed)
        return node_fail(missed, error, "it never happened that %s", missed->text);
    return !fault || node_fail(fault, error, "this fault never fired: no request that it fits came to %s",
                               node_text(fault, "at", ""));
}

/* Only the built-in sender is bound to provoke the very error that the scenario names. */
static bool check_symptom(const struct step_context *context, const struct scenario *scenario, GError **error)
{
    const char *symptom = node_text(scenario->root, "symptom", NULL);
    return !symptom || context->subject->type != &builtin_subject ||
           evidence_has_text(context->world->journal, symptom) ||
           node_fail(node_get(scenario->root, "symptom"), error,
                     "the symptom \"%s\" is nowhere in the journal", symptom);
}

/* What fails a scenario whose steps have all passed. */
static void conclude(struct step_context *context, struct result *result)
{
    const struct node *steps = node_get(result->scenario->root, "steps");
    if (expectations_conclude(context->expectations, loop_calendar_ms(context->world->loop),
                              node_at(steps, node_count(steps) - 1), &result->failure) &&
        check_trouble(context, result, &result->failure) &&
        check_symptom(context, result->scenario, &result->failure))
        return;
    result->failure->code = FAIL_CHECK;
}

static bool perform_step(struct step_context *context, const struct node *step, GError **error)
{
    struct subject *subject = context->subject;
    return subject->type->perform ? subject->type->perform(subject, context, step, error)
                                  : step_perform(context, step, error);
}

static void perform(struct step_context *context, struct result *result)
{
    const struct subject_type *type = context->subject->type;
    names_prefer_topic(context->names,
                       node_text(node_get(result->scenario->root, "sender"), "channelName", NULL));
    node_foreach (node_get(result->scenario->root, "steps"), entry)
        if (!perform_step(context, entry->value, &result->failure)) {
            result->failed_step = entry->value;
            break;
        }
    if (!result->failure)
        step_await_transit(context, &result->failure);
    if (type->finish)
        type->finish(context->subject, result->failure ? NULL : &result->failure);
    if (!result->failure)
        conclude(context, result);
}

static json_t *count_fates(const GArray *outcomes)
{
    json_int_t counts[FATE_COUNT] = {0};
    json_t *fates = json_object();
    for (guint i = 0; outcomes && i < outcomes->len; i++)
        counts[g_array_index(outcomes, struct outcome, i).fate]++;
    for (enum fate fate = 0; fate < FATE_COUNT; fate++)
        json_object_set_new(fates, fate_names[fate], json_integer(counts[fate]));
    return fates;
}

static json_t *list_findings(struct step_context *context)
{
    g_autoptr(GPtrArray) findings = checker_findings(expectations_checker(context->expectations),
                                                     expectations_standard(context->expectations),
                                                     loop_calendar_ms(context->world->loop));
    g_autoptr(GString) list = g_string_new("[");
    for (guint i = 0; i < findings->len; i++)
        finding_write_json(findings->pdata[i], list);
    jw_array_end(list);
    json_t *array = json_loadb(list->str, list->len, 0, NULL);
    for (guint i = 0; i < findings->len; i++)
        json_object_set_new(json_array_get(array, i), "key",
                            json_string(((struct finding *)findings->pdata[i])->key));
    return array;
}

/* Saves `text` as journals/ID`suffix`, and names that file under `key`. */
static void save(const struct runner *runner, struct result *result, const char *key, const char *suffix,
                 const GString *text)
{
    g_autofree char *name = g_strconcat("journals/", result->scenario->id, suffix, NULL);
    g_autofree char *path = g_build_filename(runner->report_dir, name, NULL);
    GError *error = NULL;
    if (text_save(path, text->str, text->len, &error)) {
        json_object_set_new(result->details, key, json_string(name));
        return;
    }
    g_clear_error(&result->failure);
    result->failure = error;
    result->status = RESULT_FAILED;
}

static void save_journal(const struct runner *runner, struct result *result, const struct journal *journal,
                         const GArray *outcomes)
{
    g_autoptr(GString) text = g_string_new(NULL);
    journal_dump(journal, text);
    save(runner, result, "journal", ".jsonl", text);
    g_string_assign(text, "[");
    for (guint i = 0; i < outcomes->len; i++)
        outcome_write_json(&g_array_index(outcomes, struct outcome, i), text);
    jw_array_end(text);
    save(runner, result, "events", ".fates.json", text);
}

static json_t *describe_failure(const struct result *result, struct step_context *context)
{
    g_auto(GStrv) parts = g_strsplit(result->failure->message, "\n", 2);
    g_autofree char *message = g_utf8_make_valid(parts[0] ? parts[0] : "", -1);
    g_autofree char *detail = parts[0] && parts[1] ? g_utf8_make_valid(parts[1], -1) : NULL;
    json_t *entries =
        context ? evidence_entries(context->world->journal, expectations_evidence(context->expectations))
                : json_array();
    json_t *failure = json_pack("{sssiss*so}", "message", message, "exit", (int)fail_kind_of(result->failure),
                                "detail", detail, "entries", entries);
    if (result->failed_step) {
        const char *written_in = result->failed_step->place.file;
        bool is_inherited = result->scenario->has_base && written_in && written_in != result->scenario->path;
        g_autofree char *base = is_inherited ? g_filename_display_name(written_in) : NULL;
        json_object_set_new(failure, "file", json_string(base ? base : result->scenario->file));
        json_object_set_new(failure, "line", json_integer(result->failed_step->place.line));
    }
    return failure;
}

static json_t *texts_of(const struct node *list)
{
    json_t *texts = json_array();
    node_foreach (list, entry)
        json_array_append_new(texts, json_string(entry->value->text));
    return texts;
}

/* `context` is NULL if there never was one. Leaves nothing of `result` to free. */
static json_t *describe(struct result *result, struct step_context *context)
{
    static const char *const prose[] = {"description", "symptom"};
    const struct scenario *scenario = result->scenario;
    json_t *element = json_pack(
        "{sssssssssosisososos s*}", "name", scenario->name, "id", scenario->id, "file", scenario->file,
        "status", result_status_names[result->status], "fates", count_fates(NULL), "durationMs", 0, "tags",
        texts_of(node_get(scenario->root, "tags")), "covers", texts_of(node_get(scenario->root, "covers")),
        "findings", json_array(), "reason", result->reason);
    for (size_t i = 0; i < G_N_ELEMENTS(prose); i++)
        if (node_text(scenario->root, prose[i], NULL))
            json_object_set_new(element, prose[i], json_string(node_text(scenario->root, prose[i], NULL)));
    if (result->failure)
        json_object_set_new(element, "failure", describe_failure(result, context));
    if (result->status == RESULT_FAILED)
        json_object_set_new(element, "remedies", json_array());
    json_object_update(element, result->details);
    g_clear_pointer(&result->reason, g_free);
    g_clear_error(&result->failure);
    json_decref(g_steal_pointer(&result->details));
    return element;
}

static json_t *judge(const struct runner *runner, struct step_context *context, struct result *result)
{
    result->status = result->failure ? RESULT_FAILED : RESULT_PASSED;
    result->checker = expectations_checker(context->expectations);
    g_autoptr(GArray) outcomes = checker_outcomes(result->checker, loop_calendar_ms(context->world->loop));
    json_object_set_new(result->details, "fates", count_fates(outcomes));
    json_object_set_new(result->details, "findings", list_findings(context));
    /* The subject may reword a failure for people, with times and IDs. */
    g_autofree char *as_met =
        result->failure && !result->missed_trouble ? g_strdup(result->failure->message) : NULL;
    if (runner->subject->judge)
        runner->subject->judge(context->subject, result);
    if (runner->report_dir)
        save_journal(runner, result, context->world->journal, outcomes);
    bool has_failed_check = result->status == RESULT_FAILED && fail_kind_of(result->failure) == FAIL_CHECK;
    g_autofree char *reason =
        runner->gives_reasons && has_failed_check
            ? reason_describe(result, as_met ? as_met : result->failure->message, context)
            : NULL;
    json_t *element = describe(result, context);
    if (reason)
        json_object_set_new(json_object_get(element, "failure"), "reason", json_string(reason));
    return element;
}

static json_t *run_in(const struct runner *runner, struct world *world, struct result *result)
{
    loop_quit_on_signals(world->loop);
    struct subject *subject =
        runner->subject->open(runner->config, result->scenario, world, &result->failure);
    if (!subject)
        return describe(result, NULL);
    struct step_context *context = step_context_new(world);
    context->subject = subject;
    subject->attempt = result->attempt;
    perform(context, result);
    json_t *element = judge(runner, context, result);
    runner->subject->close(subject);
    step_context_free(context);
    return element;
}

static struct world *open_world(const struct runner *runner, const struct scenario *scenario, GError **error)
{
    struct world_options options = runner->world;
    struct world *shared = runner->shared_world;
    options.clock_ms = node_instant_ms(scenario->root, "clock", options.clock_ms);
    if (!shared)
        return world_new(&options, scenario->org, error);
    shared->options.clock_ms = options.clock_ms;
    return world_reset(shared, scenario->org, error) ? shared : NULL;
}

/* Returns NULL if the subject asks for another attempt. */
static json_t *try_once(const struct runner *runner, const struct scenario *scenario, unsigned attempt)
{
    struct result result = {
        .scenario = scenario, .status = RESULT_FAILED, .attempt = attempt, .details = json_object()};
    struct world *world = open_world(runner, scenario, &result.failure);
    g_autoptr(json_t) element = world ? run_in(runner, world, &result) : describe(&result, NULL);
    if (world && world != runner->shared_world)
        world_free(world);
    return result.try_again ? NULL : g_steal_pointer(&element);
}

json_t *runner_run(const struct runner *runner, const struct scenario *scenario)
{
    int64_t began_us = g_get_monotonic_time();
    json_t *element = NULL;
    for (unsigned attempt = 0; !element; attempt++)
        element = try_once(runner, scenario, attempt);
    int64_t tenths_of_ms = (g_get_monotonic_time() - began_us + 50) / 100;
    json_object_set_new(element, "durationMs", json_real((double)tenths_of_ms / 10));
    return element;
}

json_t *runner_unfinished(const struct scenario *scenario, enum result_status status, const char *text)
{
    struct result result = {scenario, status, .details = json_object()};
    if (status == RESULT_SKIPPED)
        result.reason = g_strdup(text);
    else
        fail(&result.failure, FAIL_HARNESS, "%s: %s", scenario->file, text);
    return describe(&result, NULL);
}
