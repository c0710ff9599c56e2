#include "conformance/explore/explore.h"

#include "base/json_text.h"
#include "base/printable.h"
#include "base/text.h"
#include "conformance/explore/shrink.h"
#include "conformance/pool.h"
#include "conformance/steps/rehearse.h"
#include "reports/terminal.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { PROGRESS_EVERY = 20 };

#define CRASH "crash"

/* The runs of one scenario that failed in the same way. */
struct failure_group {
    int64_t seed; /* of the shortest variant, which tends to shrink furthest */
    int64_t runs;
    json_t *verdict;
    json_t *shrunk; /* {file (its text), steps, text, remedy}; NULL until then */
};

struct exploration {
    const struct explore_options *options;
    GPtrArray *troubles; /* for each scenario */
    GPtrArray *failures;
    int64_t ended, events, unfinished, unrepeated;
    char *failed_step, *fluke; /* the first of each of those two */
    struct terminal terminal;
};

static void failure_free(void *data)
{
    struct failure_group *failure = data;
    json_decref(failure->verdict);
    json_decref(failure->shrunk);
    g_free(failure);
}

static struct trial trial_of(const struct exploration *exploration, int64_t seed)
{
    const struct explore_options *options = exploration->options;
    uint64_t index = (uint64_t)seed % options->scenarios->len;
    return (struct trial){.scenario = options->scenarios->pdata[index],
                          .trouble = exploration->troubles->pdata[index],
                          .standard = options->standard,
                          .sender = &options->sender,
                          .outside = options->outside};
}

static json_t *try_seed(size_t task, void *data)
{
    const struct exploration *exploration = data;
    int64_t seed = exploration->options->first_seed + (int64_t)task;
    struct trial trial = trial_of(exploration, seed);
    g_autoptr(Node) steps = trouble_steps(trial.trouble, (uint64_t)seed);
    json_t *verdict = trial_run(&trial, steps);
    json_object_set_new(verdict, "steps", json_integer(steps->count));
    return verdict;
}

/* Orders failures by their number of steps, and then by seed. */
static bool comes_before(const json_t *verdict, int64_t seed, const json_t *other, int64_t other_seed)
{
    json_int_t longer = json_integer_value(json_object_get(verdict, "steps")) -
                        json_integer_value(json_object_get(other, "steps"));
    return longer ? longer < 0 : seed < other_seed;
}

static const char *key_of(const json_t *verdict)
{
    return json_text_or(verdict, "key", NULL);
}

static void note_failure(struct exploration *exploration, int64_t seed, json_t *verdict)
{
    struct failure_group *failure = NULL;
    for (guint i = 0; i < exploration->failures->len && !failure; i++) {
        struct failure_group *known = exploration->failures->pdata[i];
        if (g_str_equal(key_of(known->verdict), key_of(verdict)) &&
            trial_of(exploration, known->seed).scenario == trial_of(exploration, seed).scenario)
            failure = known;
    }
    if (!failure) {
        failure = g_new0(struct failure_group, 1);
        g_ptr_array_add(exploration->failures, failure);
    }
    if (failure->runs++ == 0 || comes_before(verdict, seed, failure->verdict, failure->seed)) {
        json_decref(failure->verdict);
        failure->verdict = json_incref(verdict);
        failure->seed = seed;
    }
}

static bool collect_verdict(size_t task, json_t *result, void *data)
{
    struct exploration *exploration = data;
    g_autoptr(json_t) verdict =
        result ? json_incref(result) : json_pack("{ssss}", "key", CRASH, "text", "orgsim crashed.");
    const char *failed_step = json_text_or(verdict, "failedStep", NULL);
    if (failed_step && exploration->unfinished++ == 0)
        exploration->failed_step = g_strdup(failed_step);
    if (json_object_get(verdict, "unrepeated") && exploration->unrepeated++ == 0)
        exploration->fluke = g_strdup(json_text_or(verdict, "unrepeated", ""));
    if (!failed_step)
        exploration->events += json_integer_value(json_object_get(verdict, "events"));
    if (key_of(verdict))
        note_failure(exploration, exploration->options->first_seed + (int64_t)task, verdict);
    if (++exploration->ended % PROGRESS_EVERY == 0)
        terminal_progress(&exploration->terminal, (size_t)exploration->ended,
                          (size_t)exploration->options->runs);
    return true;
}

struct shrink_goal {
    struct trial trial;
    json_t *verdict; /* of the smallest variant so far */
};

static bool fails_alike(const struct node *steps, void *data)
{
    struct shrink_goal *shrinking = data;
    g_autoptr(json_t) verdict = loop_interrupted() || !trial_is_valid(&shrinking->trial, steps)
                                    ? NULL
                                    : trial_run(&shrinking->trial, steps);
    if (g_strcmp0(key_of(verdict), key_of(shrinking->verdict)) != 0)
        return false;
    json_decref(shrinking->verdict);
    shrinking->verdict = g_steal_pointer(&verdict);
    return true;
}

static const struct node *plainer(const struct node *step, void *data)
{
    return trouble_plainer(((struct shrink_goal *)data)->trial.trouble, step);
}

/* Only a breach of the standard is shrunk: the others take half a minute a try, or the process. */
static bool is_breach(const struct failure_group *failure)
{
    return !g_str_equal(key_of(failure->verdict), CRASH) && !g_str_equal(key_of(failure->verdict), "harness");
}

/* Runs the shrunk steps once more, this time with the search for remedies. */
static void find_remedies(const struct exploration *exploration, struct shrink_goal *shrinking,
                          const struct node *steps)
{
    const struct builtin_config *plain = shrinking->trial.sender;
    struct builtin_config searching = {.allow_exec = plain->allow_exec,
                                       .remedies = exploration->options->remedies};
    shrinking->trial.sender = &searching;
    fails_alike(steps, shrinking);
    shrinking->trial.sender = plain;
}

static json_t *write_failure(const struct exploration *exploration, const struct failure_group *failure,
                             bool shrink)
{
    struct shrink_goal shrinking = {trial_of(exploration, failure->seed), json_copy(failure->verdict)};
    const struct trial *trial = &shrinking.trial;
    g_autoptr(Node) found = trouble_steps(trial->trouble, (uint64_t)failure->seed);
    g_autoptr(Node) steps =
        shrink ? shrink_steps(&(struct shrinker){fails_alike, plainer, &shrinking}, found) : node_ref(found);
    if (shrink && !trial->outside)
        find_remedies(exploration, &shrinking, steps);
    g_autoptr(Node) closed = trouble_close(trial->trouble, steps, standard_names[trial->standard]);
    g_autofree char *origin = g_strdup_printf(
        "From: orgsim explore %s --standard %s --seed %" PRId64 " --runs 1%s", trial->scenario->file,
        standard_names[trial->standard], failure->seed, trial->outside ? trial->outside->words : "");
    g_autofree char *file = trial_write(trial, steps, shrinking.verdict, origin);
    json_object_set_new(shrinking.verdict, "file", json_string(file));
    json_object_set_new(shrinking.verdict, "steps", json_integer(closed->count));
    return shrinking.verdict;
}

static json_t *shrink_failure(size_t task, void *data)
{
    const struct exploration *exploration = data;
    const struct failure_group *failure = exploration->failures->pdata[task];
    return write_failure(exploration, failure, is_breach(failure));
}

static bool collect_shrunk(size_t task, json_t *result, void *data)
{
    struct exploration *exploration = data;
    ((struct failure_group *)exploration->failures->pdata[task])->shrunk = json_incref(result);
    return true;
}

static int compare_failures(const void *left, const void *right)
{
    const struct failure_group *a = *(struct failure_group *const *)left,
                               *b = *(struct failure_group *const *)right;
    return comes_before(a->shrunk, a->seed, b->shrunk, b->seed) ? -1 : 1;
}

/* The shortest comes first. What could not be shrunk, because of a crash or Ctrl-C, is saved as it was found.
 */
static bool save_failures(struct exploration *exploration, GError **error)
{
    for (guint i = 0; i < exploration->failures->len; i++) {
        struct failure_group *failure = exploration->failures->pdata[i];
        if (!failure->shrunk)
            failure->shrunk = write_failure(exploration, failure, false);
    }
    g_ptr_array_sort(exploration->failures, compare_failures);
    for (guint i = 0; i < exploration->failures->len; i++) {
        const struct failure_group *failure = exploration->failures->pdata[i];
        const char *text = json_text_or(failure->shrunk, "file", "");
        g_autofree char *name =
            g_strdup_printf("%02u-%s-seed-%" PRId64 ".yaml", i + 1, key_of(failure->verdict), failure->seed);
        g_autofree char *path = g_build_filename(exploration->options->out_dir, name, NULL);
        if (!text_save(path, text, strlen(text), error))
            return false;
        g_autoptr(GString) told = g_string_new(NULL);
        g_string_printf(told,
                        "FAIL  %s  (%" JSON_INTEGER_FORMAT " steps; in %" PRId64 " of the runs)\n%s\n%s",
                        path, json_integer_value(json_object_get(failure->shrunk, "steps")), failure->runs,
                        json_text_or(failure->shrunk, "text", ""),
                        is_breach(failure) ? json_text_or(failure->shrunk, "remedies", "")
                                           : "This is a fault in orgsim.");
        g_string_set_size(told, strlen(g_strchomp(told->str)));
        g_string_replace(told, "\n", "\n      ", 0);
        printable_printf(stdout, "%s\n\n", told->str);
    }
    return true;
}

static int print_summary(const struct exploration *exploration, int64_t duration_us)
{
    int64_t failed = 0;
    int status = 0;
    for (guint i = 0; i < exploration->failures->len; i++) {
        const struct failure_group *failure = exploration->failures->pdata[i];
        failed += failure->runs;
        status = MAX(status, is_breach(failure) ? FAIL_CHECK : FAIL_HARNESS);
    }
    if (exploration->unfinished)
        printable_printf(stdout, "%" PRId64 " runs showed nothing, since a step could not be done: %s\n",
                         exploration->unfinished, exploration->failed_step);
    if (exploration->unrepeated)
        printable_printf(
            stdout, "%" PRId64 " of the runs failed once but not again, and were not kept. The first: %s\n",
            exploration->unrepeated, exploration->fluke);
    printable_printf(stdout, "%s%" PRId64 " runs with %" PRId64 " events in %.1f s: %" PRId64 " failed %s\n",
                     loop_interrupted() ? "Interrupted after " : "", exploration->ended, exploration->events,
                     (double)duration_us / G_USEC_PER_SEC, failed,
                     standard_names[exploration->options->standard]);
    return loop_interrupted() ? FAIL_HARNESS : status;
}

static bool prepare(struct exploration *exploration, GError **error)
{
    const struct explore_options *options = exploration->options;
    if (!rehearse_scenarios(options->scenarios, &builtin_subject, &options->sender, NULL, error))
        return false;
    if (options->outside && !outside_prepare(options->outside, options->scenarios, error))
        return false;
    for (guint i = 0; i < options->scenarios->len; i++) {
        struct trouble *trouble = trouble_new(options->scenarios->pdata[i], error);
        if (!trouble)
            return false;
        g_ptr_array_add(exploration->troubles, trouble);
    }
    return (g_mkdir_with_parents(options->out_dir, 0777) == 0 && access(options->out_dir, W_OK) == 0) ||
           fail(error, FAIL_HARNESS, "%s: cannot write there: %s", options->out_dir, g_strerror(errno));
}

static bool run(struct exploration *exploration, int *status, GError **error)
{
    const struct explore_options *options = exploration->options;
    int64_t began_us = g_get_monotonic_time();
    if (!pool_run(&(struct pool){.task_count = (size_t)options->runs,
                                 .jobs = options->jobs,
                                 .work = try_seed,
                                 .collect = collect_verdict,
                                 .data = exploration},
                  error))
        return false;
    int64_t duration_us = g_get_monotonic_time() - began_us;
    terminal_progress_end(&exploration->terminal);
    if (!pool_run(&(struct pool){.task_count = exploration->failures->len,
                                 .jobs = options->jobs,
                                 .work = shrink_failure,
                                 .collect = collect_shrunk,
                                 .data = exploration},
                  error) ||
        !save_failures(exploration, error))
        return false;
    *status = print_summary(exploration, duration_us);
    return *status != 0 || exploration->events > 0 ||
           fail(error, FAIL_INPUT, "%s: no run gave the %s an event, so nothing was judged",
                trial_of(exploration, options->first_seed).scenario->file,
                options->outside ? "consumer" : "sender");
}

bool explore(const struct explore_options *options, int *status, GError **error)
{
    g_autoptr(GPtrArray) troubles = g_ptr_array_new_with_free_func((GDestroyNotify)trouble_free);
    g_autoptr(GPtrArray) failures = g_ptr_array_new_with_free_func(failure_free);
    struct exploration exploration = {options, troubles, failures, .terminal = terminal_open()};
    bool ok = prepare(&exploration, error) && run(&exploration, status, error);
    g_free(exploration.failed_step);
    g_free(exploration.fluke);
    return ok;
}
