#include "conformance/control/replay.h"

#include "base/json_text.h"
#include "base/yaml.h"
#include "conformance/checker/fate.h"
#include "conformance/runner.h"
#include "conformance/steps/rehearse.h"

/* The scenario's element of results.json; if it is not valid, just a `failure`. */
static json_t *run(const json_t *scenario, enum remedy_mode remedies)
{
    const struct builtin_config no_commands = {.allow_exec = false, .remedies = remedies};
    g_autoptr(Node) document = node_from_json(scenario, NULL);
    g_autoptr(GPtrArray) list = scenario_list_new();
    g_autoptr(GError) error = NULL;
    if (!scenario_add(list, "scenario.yaml", document, &error) ||
        !rehearse_scenarios(list, &builtin_subject, &no_commands, NULL, &error))
        return json_pack("{s{ss}}", "failure", "message", error->message);
    return runner_run(&(struct runner){.subject = &builtin_subject, .config = &no_commands}, list->pdata[0]);
}

static json_t *last_expectation(const json_t *scenario)
{
    const json_t *steps = json_object_get(scenario, "steps");
    return json_object_get(json_array_get(steps, json_array_size(steps) - 1), "expect");
}

/* A new object without the zeros of `counts`, which may be NULL, but never an empty one. */
static json_t *fates_to_expect(const json_t *counts)
{
    json_t *fates = json_object(), *count;
    const char *fate;
    json_object_foreach ((json_t *)counts, fate, count)
        if (json_integer_value(count) > 0)
            json_object_set(fates, fate, count);
    if (json_object_size(fates) == 0)
        json_object_set_new(fates, "delivered", json_integer(0));
    return fates;
}

/* Makes the scenario expect those fates, and gives the result of running it. */
static json_t *run_expecting(json_t *scenario, const json_t *counts)
{
    json_object_set_new(last_expectation(scenario), "fates", fates_to_expect(counts));
    return run(scenario, REMEDIES_NONE);
}

static bool has_passed(const json_t *result)
{
    return result_status_of(result) == RESULT_PASSED;
}

/* Why the file is not all that was asked for, as a new string; NULL if it is. */
static json_t *describe_difference(const json_t *result, const json_t *seen)
{
    g_autoptr(json_t) wanted = fates_to_expect(seen);
    g_autoptr(json_t) got = fates_to_expect(json_object_get(result, "fates"));
    g_autofree char *text = jw_dump(wanted);
    if (!has_passed(result))
        return json_sprintf("These steps did not pass when they were run again: %s",
                            json_text_or(json_object_get(result, "failure"), "message", ""));
    if (!seen || json_equal(wanted, got))
        return NULL;
    return json_sprintf(
        "The session ended with the fates %s. This file expects those of its steps alone, without "
        "what clients did through the API, and with every step given time to finish.",
        text);
}

/* A new reference to the most exact scenario that passes. */
static json_t *prove(struct recorder *recorder, json_t *exact, const json_t *seen)
{
    g_autoptr(json_t) first = run_expecting(exact, seen);
    if (has_passed(first))
        return json_incref(exact);
    const json_t *replayed = json_object_get(first, "fates");
    json_t *scenario = json_incref(exact);
    g_autoptr(json_t) result = run_expecting(scenario, replayed);
    if (!has_passed(result)) {
        json_decref(scenario);
        json_decref(result);
        scenario = recorder_describe(recorder, RECORDING_LOOSE, NULL);
        result = run_expecting(scenario, replayed);
    }
    json_object_set_new(scenario, "description", describe_difference(result, seen));
    return scenario;
}

bool replay_write_scenario(struct recorder *recorder, const json_t *seen, GString *out, GError **error)
{
    bool affordable = recorder_entry_count(recorder) <= REPLAY_MAX_ENTRIES;
    g_autoptr(json_t) draft =
        recorder_describe(recorder, affordable ? RECORDING_EXACT : RECORDING_LOOSE, error);
    if (!draft)
        return false;
    if (!affordable)
        json_object_set_new(last_expectation(draft), seen ? "fates" : "standard",
                            seen ? fates_to_expect(seen) : json_string("at-least-once"));
    g_autoptr(json_t) scenario = affordable ? prove(recorder, draft, seen) : json_incref(draft);
    g_autoptr(Node) document = node_from_json(scenario, NULL);
    yaml_write(out, document);
    return true;
}

static json_int_t count_losses(const json_t *fates)
{
    json_int_t losses = 0;
    for (enum fate fate = 0; fate < FATE_COUNT; fate++)
        losses += fate_is_loss(fate) ? json_integer_value(json_object_get(fates, fate_names[fate])) : 0;
    return losses;
}

static json_t *without_remedy(const char *why)
{
    return json_pack("{s[]ss*}", "remedies", "advice", why);
}

/* Ends the trouble, gives the sender time to catch up, and expects that nothing is missing then. */
static void expect_recovery(json_t *scenario)
{
    json_t *steps = json_object_get(scenario, "steps");
    g_autoptr(json_t) ending =
        json_pack("[{s{sb}}{s{}}{ss}{s{s{sisisisi}}}]", "heal", "release", true, "start", "wait", "30m",
                  "expect", "fates", "dropped", 0, "skipped", 0, "expired", 0, "pending", 0);
    json_array_remove(steps, json_array_size(steps) - 1);
    json_array_extend(steps, ending);
}

json_t *replay_find_remedies(struct recorder *recorder, const json_t *seen)
{
    if (count_losses(seen) == 0 || !recorder_has_sender(recorder))
        return without_remedy(NULL);
    g_autoptr(json_t) scenario = recorder_describe(recorder, RECORDING_LATEST_SOURCE, NULL);
    if (!scenario || recorder_entry_count(recorder) > REPLAY_MAX_ENTRIES)
        return without_remedy("This session is too long to be run again with other settings.");
    expect_recovery(scenario);
    g_autoptr(json_t) result = run(scenario, REMEDIES_AUTO);
    bool repeats_loss =
        count_losses(json_object_get(result, "fates")) > 0 && json_object_get(result, "remedies");
    if (!repeats_loss)
        return without_remedy(
            "No remedy could be tried, since the steps alone lose nothing on the sender's latest channel. "
            "What clients write through the API is not a step.");
    g_autoptr(GString) advice = g_string_new(json_text(result, "advice"));
    if (count_losses(json_object_get(result, "fates")) < count_losses(seen))
        g_string_append_printf(advice,
                               "%sThis does not cover every loss. Only the steps were run again, and only on "
                               "the sender's latest channel or subscription.",
                               advice->len > 0 ? "\n" : "");
    return json_pack("{sOss*}", "remedies", json_object_get(result, "remedies"), "advice",
                     advice->len > 0 ? advice->str : NULL);
}
