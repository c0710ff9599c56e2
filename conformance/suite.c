#include "conformance/suite.h"

#include "base/printable.h"
#include "conformance/evidence.h"
#include "conformance/known_failures.h"
#include "conformance/pool.h"
#include "conformance/selection.h"
#include "conformance/steps/rehearse.h"
#include "reports/terminal.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

GOptionEntry *suite_option_entries(struct suite_options *options, const GOptionEntry *more)
{
    const GOptionEntry shared[] = {
        {"report", 0, 0, G_OPTION_ARG_FILENAME, &options->report_dir,
         "Write junit.xml, results.json, summary.md, index.html and journals/ there", "DIR"},
        {"filter", 0, 0, G_OPTION_ARG_STRING_ARRAY, &options->filters,
         "Only scenarios with this in their name or file, or with this tag or requirement; may be repeated",
         "TEXT"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &options->seed, "Seed of tokens, keys and IDs (default: 0)", "N"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &options->jobs,
         "Run this many at once (default: one per processor)", "N"},
        {"shard", 0, 0, G_OPTION_ARG_STRING, &options->shard, "Run only the Ith of N parts", "I/N"},
        {"known-failures", 0, 0, G_OPTION_ARG_FILENAME, &options->known_failures,
         "Scenarios that must fail, each with its reason", "FILE"},
        {"update-known-failures", 0, 0, G_OPTION_ARG_NONE, &options->updates_known,
         "After the run, make that file list what has failed"},
        {"slow", 0, 0, G_OPTION_ARG_NONE, &options->slow,
         "Let scenarios take minutes of real time, where they must"},
    };
    GArray *entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    for (; more && more->long_name; more++)
        g_array_append_vals(entries, more, 1);
    g_array_append_vals(entries, shared, G_N_ELEMENTS(shared));
    return (GOptionEntry *)g_array_free(entries, FALSE);
}

void suite_options_clear(struct suite_options *options)
{
    g_free(options->report_dir);
    g_strfreev(options->filters);
    g_free(options->shard);
    g_free(options->known_failures);
    *options = (struct suite_options){0};
}

/* One run of a suite. */
struct suite_run {
    const struct suite *suite;
    struct runner runner;
    GPtrArray *picked;
    guint *tasks;                 /* indexes into `picked`, in the order in which they are begun */
    struct known_failures *known; /* or NULL */
    json_t *results;              /* for each one picked; null until it has ended */
    size_t ended, shown;
    struct terminal terminal;
};

/* Why the scenario is not to be run, which the caller frees; or NULL. */
static char *reason_to_skip(const struct suite *suite, const struct scenario *scenario)
{
    const struct runner *runner = &suite->runner;
    return runner->subject->skip ? runner->subject->skip(runner->config, scenario) : NULL;
}

/* One shard may have nothing to run, but not all of them. */
static bool check_something_runs(const struct suite *suite, GError **error)
{
    g_autoptr(GPtrArray) chosen = selection_pick(suite->scenarios, suite->options->filters, NULL, NULL);
    g_autofree char *reason = NULL;
    for (guint i = chosen->len; i-- > 0;) {
        g_free(reason);
        if (!(reason = reason_to_skip(suite, chosen->pdata[i])))
            return true;
    }
    return fail(error, FAIL_INPUT,
                "nothing is left to run: every scenario would be skipped, the first because %s", reason);
}

/* A long scenario that is begun last would leave the other processors idle. */
static guint *order_tasks(const GPtrArray *picked)
{
    guint *tasks = g_new(guint, picked->len), count = 0;
    for (int is_long = 1; is_long >= 0; is_long--)
        for (guint i = 0; i < picked->len; i++)
            if (scenario_lists(picked->pdata[i], "tags", "long") == is_long)
                tasks[count++] = i;
    return tasks;
}

static bool prepare(struct suite_run *session, GError **error)
{
    const struct suite *suite = session->suite;
    const struct suite_options *options = suite->options;
    g_autoptr(json_t) warnings = json_object();

    session->picked = selection_pick(suite->scenarios, options->filters, options->shard, error);
    if (!session->picked)
        return false;
    session->tasks = order_tasks(session->picked);
    if (options->known_failures) {
        session->known =
            known_failures_load(options->known_failures, suite->scenarios, options->updates_known, error);
        if (!session->known)
            return false;
        if (!options->updates_known)
            known_failures_warn(session->known, warnings);
    }
    if (!check_something_runs(suite, error) ||
        !rehearse_scenarios(session->picked, suite->runner.subject, suite->runner.config, warnings, error))
        return false;
    for (guint i = 0; i < session->picked->len; i++)
        json_array_append_new(session->results, json_null());
    evidence_print_warnings(warnings);
    const char *folder = options->report_dir;
    return !folder || (g_mkdir_with_parents(folder, 0777) == 0 && access(folder, W_OK) == 0) ||
           fail(error, FAIL_HARNESS, "%s: cannot write the report there: %s", folder, g_strerror(errno));
}

static json_t *work(size_t task, void *data)
{
    const struct suite_run *session = data;
    const struct scenario *scenario = session->picked->pdata[session->tasks[task]];
    g_autofree char *reason = reason_to_skip(session->suite, scenario);
    return reason ? runner_unfinished(scenario, RESULT_SKIPPED, reason)
                  : runner_run(&session->runner, scenario);
}

/* Results are shown in the order of the list, however they come in. */
static bool collect(size_t task, json_t *result, void *data)
{
    struct suite_run *session = data;
    guint index = session->tasks[task];
    const struct scenario *scenario = session->picked->pdata[index];
    result = result ? json_incref(result)
                    : runner_unfinished(scenario, RESULT_FAILED, "orgsim crashed while running it");
    if (session->known)
        known_failures_judge(session->known, scenario, result);
    json_array_set_new(session->results, index, result);
    while (json_is_object(json_array_get(session->results, session->shown)))
        terminal_scenario(&session->terminal, session->results, session->shown++);
    terminal_progress(&session->terminal, ++session->ended, session->picked->len);
    return true;
}

static json_t *gather(struct suite_run *session, int64_t duration_us)
{
    const struct suite *suite = session->suite;
    for (size_t i = session->shown; i < session->picked->len; i++)
        if (json_is_object(json_array_get(session->results, i)))
            terminal_scenario(&session->terminal, session->results, i);
        else
            json_array_set_new(
                session->results, i,
                runner_unfinished(session->picked->pdata[i], RESULT_SKIPPED, "the run was interrupted"));
    json_t *results =
        json_pack("{s{}sssIsIsOso}", "summary", "subject", session->runner.subject->name, "seed",
                  (json_int_t)suite->options->seed, "durationMs", (json_int_t)(duration_us / 1000),
                  "scenarios", session->results, "requirements",
                  suite->requirements ? json_deep_copy(suite->requirements) : json_array());
    json_object_update(results, suite->about);
    if (suite->options->shard)
        json_object_set_new(results, "shard", json_string(suite->options->shard));
    if (loop_interrupted())
        json_object_set_new(results, "interrupted", json_true());
    results_tally(results);
    return results;
}

static bool run_session(struct suite_run *session, int *status, GError **error)
{
    const struct suite_options *options = session->suite->options;
    int64_t began_us = g_get_monotonic_time();
    if (options->jobs < 0)
        return fail(error, FAIL_INPUT, "--jobs must be 1 or more");
    if (options->updates_known && !options->known_failures)
        return fail(error, FAIL_INPUT, "--update-known-failures needs --known-failures FILE");
    if (!prepare(session, error))
        return false;

    terminal_progress(&session->terminal, 0, session->picked->len);
    bool ran = pool_run(&(struct pool){.task_count = session->picked->len,
                                       .jobs = session->runner.shared_world ? 1 : options->jobs,
                                       .work = work,
                                       .collect = collect,
                                       .data = session},
                        error);
    g_autoptr(json_t) results = gather(session, g_get_monotonic_time() - began_us);
    terminal_summary(&session->terminal, results);
    *status = results_exit_status(results);
    if (!ran || (options->report_dir && !results_write(results, options->report_dir, error)))
        return false;
    if (!options->updates_known || loop_interrupted())
        return true;
    if (!known_failures_update(session->known, error))
        return false;
    printable_printf(stdout, "Wrote %s\n", options->known_failures);
    return true;
}

int suite_run(const struct suite *suite)
{
    g_autoptr(GError) error = NULL;
    struct suite_run session = {suite, suite->runner, .results = json_array(), .terminal = terminal_open()};
    int status = 0;
    session.terminal.digests = suite->rerun_head != NULL;
    session.terminal.rerun_head = suite->rerun_head;
    session.terminal.rerun_tail = suite->rerun_tail;
    session.runner.world.seed = (uint64_t)suite->options->seed;
    session.runner.gives_reasons = true;
    session.runner.report_dir = suite->options->report_dir;
    if (!run_session(&session, &status, &error)) {
        fflush(stdout);
        printable_printf(stderr, "%s\n", error->message);
        status = (int)fail_kind_of(error);
    }
    g_clear_pointer(&session.picked, g_ptr_array_unref);
    g_free(session.tasks);
    g_clear_pointer(&session.known, known_failures_free);
    json_decref(session.results);
    return status;
}
