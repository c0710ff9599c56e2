#include "conformance/remedy/remedy.h"

#include "base/json_text.h"
#include "conformance/checker/fate.h"
#include "conformance/remedy/advice.h"
#include "conformance/remedy/change.h"
#include "wire/entry.h"

enum {
    WORK_TO_SET_UP = 100, /* what making a world costs, in entries */
    MOST_REMEDIES = 3,
};

/* What became of everything in one run. */
struct score {
    json_int_t fates[FATE_COUNT], owed, arrived, lost;
    bool reordered;
};

/* A change, or a pair of them. `second` may be NULL. */
struct attempt {
    const struct setup_change *first, *second;
    unsigned unlikely; /* how many of them are not known to help against these causes */
};

struct cure {
    json_t *remedy;
    json_int_t price;
};

struct search {
    const struct scenario *scenario;
    struct builtin_config config;
    uint64_t seed;
    int64_t work_left;
    struct score before;
    bool ran_to_end; /* the failed run did, so that it had all the events that a rerun has */
    unsigned tried;
    bool tried_pairs, cut_short;
    GArray *cures;
    char *org_cure; /* the first change in Salesforce that makes it pass */
    char *nearest;  /* the best change that loses nothing, although the scenario still fails */
    json_int_t nearest_arrived;
};

bool remedy_mode_parse(const char *text, enum remedy_mode *mode, GError **error)
{
    static const char *const words[] = {
        [REMEDIES_NONE] = "none", [REMEDIES_AUTO] = "auto", [REMEDIES_ALL] = "all", NULL};
    struct node given = {NODE_SCALAR, .text = (char *)(text ? text : "auto")};
    *mode = (enum remedy_mode)node_word(&given, NULL, words, REMEDIES_AUTO);
    return g_strv_contains(words, given.text) ||
           fail(error, FAIL_INPUT, "--remedies must be auto, all or none, not \"%s\"", text);
}

/* `element` is a scenario of results.json, or has its `fates` and `findings`. */
static struct score score_of(const json_t *element)
{
    struct score score = {0};
    const json_t *finding;
    size_t i;
    for (enum fate fate = 0; fate < FATE_COUNT; fate++) {
        score.fates[fate] =
            json_integer_value(json_object_get(json_object_get(element, "fates"), fate_names[fate]));
        score.owed += fate == FATE_FILTERED ? 0 : score.fates[fate];
        score.arrived += fate <= FATE_DELIVERED ? score.fates[fate] : 0;
        score.lost += fate_is_loss(fate) ? score.fates[fate] : 0;
    }
    json_array_foreach (json_object_get(element, "findings"), i, finding)
        score.reordered |= g_str_equal(json_text_or(finding, "kind", ""), "reordered");
    return score;
}

/* A change that passes because less is owed, or less arrives, cures nothing. */
static bool is_no_worse(const struct score *after, const struct score *before)
{
    return after->owed >= before->owed && after->arrived >= before->arrived;
}

static void append_count(GString *text, const char *before, json_int_t count, const char *one,
                         const char *many)
{
    if (count > 0)
        g_string_append_printf(text, "%s%" JSON_INTEGER_FORMAT " %s", before, count, count == 1 ? one : many);
}

/* Such as "2 of 2 then arrive, 1 of them more than once." */
static void tell_score(const struct search *search, const struct score *after, GString *text)
{
    const json_int_t *fates = after->fates;
    g_string_append_printf(text, "%" JSON_INTEGER_FORMAT " of %" JSON_INTEGER_FORMAT " then arrive%s",
                           after->arrived, after->owed, after->arrived == 1 ? "s" : "");
    append_count(text, ", ", fates[FATE_DUPLICATED], "of them more than once", "of them more than once");
    if (fates[FATE_DUPLICATED] == 0 && search->before.fates[FATE_DUPLICATED] > 0)
        g_string_append(text, after->arrived == 1 ? ", just once" : ", each once");
    if (after->reordered && !search->before.reordered)
        g_string_append(text, ", but no longer in order");
    append_count(text, "; ", fates[FATE_DEAD_LETTERED], "is kept as a dead letter",
                 "are kept as dead letters");
    append_count(text, "; ", fates[FATE_PENDING], "is still pending", "are still pending");
    append_count(text, "; ", after->lost, "is still lost", "are still lost");
    g_string_append_c(text, '.');
    if (search->ran_to_end)
        append_count(text, " That includes ", after->owed - search->before.owed, "that was not owed before.",
                     "that were not owed before.");
}

static char *tell(const struct search *search, const struct attempt *attempt, const json_t *made,
                  const struct score *after)
{
    GString *text = g_string_new(NULL);
    if (json_object_get(made, "channel"))
        g_string_printf(text, "On the channel %s, ", json_text_or(made, "channel", ""));
    const json_t *channels = json_object_get(made, "channels");
    for (size_t i = 0, count = json_array_size(channels); i < count; i++) {
        const char *after_name = i + 2 == count ? " and " : ", ";
        g_string_append_printf(text, "%s%s%s", i == 0 ? "On the channels " : "",
                               json_string_value(json_array_get(channels, i)), after_name);
    }
    g_string_append(text, attempt->first->text);
    if (attempt->second)
        g_string_append_printf(text, ", and %s", attempt->second->text);
    g_string_append(text, ": ");
    text->str[0] = g_ascii_toupper(text->str[0]);
    tell_score(search, after, text);
    return g_string_free(text, false);
}

static void weigh(struct search *search, const struct attempt *attempt, json_t *made, const json_t *element)
{
    struct score after = score_of(element);
    bool passed = result_status_of(element) == RESULT_PASSED;
    bool is_in_org =
        attempt->first->place == CHANGE_ORG || (attempt->second && attempt->second->place == CHANGE_ORG);
    if (!is_no_worse(&after, &search->before))
        return;
    g_autofree char *text = tell(search, attempt, made, &after);
    bool ends_losses = search->before.lost > 0 && after.lost == 0;
    bool is_nearest = !search->nearest || after.arrived > search->nearest_arrived;
    if (passed && !is_in_org) {
        json_t *remedy = json_pack("{ss}", "text", text);
        json_object_update(remedy, made);
        json_int_t missing = after.owed - after.arrived;
        g_array_append_vals(search->cures, &(struct cure){remedy, 2 * missing + after.fates[FATE_DUPLICATED]},
                            1);
    } else if (passed && !search->org_cure) {
        search->org_cure = g_steal_pointer(&text);
    } else if (!passed && ends_losses && is_nearest) {
        g_free(search->nearest);
        search->nearest_arrived = after.arrived;
        search->nearest = g_steal_pointer(&text);
    }
}

static void try(struct search *search, const struct attempt *attempt, int64_t expected_work)
{
    if (attempt->first->channel == EVERY_CHANNEL && search->cures->len > 0)
        return;
    struct scenario variant;
    g_autoptr(json_t) made = changes_make(search->scenario, attempt->first, attempt->second, &variant);
    if (!made)
        return;
    g_autoptr(Node) root = variant.root;
    g_autoptr(Node) org = variant.org;
    search->cut_short |= search->work_left < expected_work || loop_interrupted();
    if (search->cut_short || !builtin_subject.check(&search->config, &variant, NULL))
        return;

    /* A rerun that runs away is ended, and leaves work for the others. */
    int64_t allowed = MAX(search->work_left / 2, 2 * expected_work), work = allowed;
    search->config.work_left = &work;
    struct runner runner = {
        .subject = &builtin_subject, .config = &search->config, .world.seed = search->seed};
    g_autoptr(json_t) element = runner_run(&runner, &variant);
    search->config.work_left = NULL;
    search->work_left -= allowed - work + WORK_TO_SET_UP;
    if (work < 0)
        return;
    search->tried++;
    search->tried_pairs |= attempt->second != NULL;
    weigh(search, attempt, made, element);
}

static bool is_likely(const struct setup_change *change, const GPtrArray *causes)
{
    for (guint i = 0; i < causes->len; i++) {
        g_autofree char *word = g_strconcat(" ", causes->pdata[i], " ", NULL);
        if (strstr(change->helps, word))
            return true;
    }
    return false;
}

static int compare_attempts(const void *a, const void *b)
{
    return (int)((const struct attempt *)a)->unlikely - (int)((const struct attempt *)b)->unlikely;
}

/* Tries each change, or each pair, the likeliest first. */
static void try_all(struct search *search, const GPtrArray *changes, const GPtrArray *causes, bool pairs,
                    int64_t expected_work)
{
    g_autoptr(GArray) attempts = g_array_new(false, false, sizeof(struct attempt));
    for (guint i = 0; i < changes->len; i++) {
        struct attempt one = {.first = changes->pdata[i], .unlikely = !is_likely(changes->pdata[i], causes)};
        if (!pairs)
            g_array_append_val(attempts, one);
        for (guint j = i + 1; pairs && j < changes->len; j++) {
            struct attempt two = {one.first, changes->pdata[j],
                                  one.unlikely + !is_likely(changes->pdata[j], causes)};
            g_array_append_val(attempts, two);
        }
    }
    g_array_sort(attempts, compare_attempts);
    for (guint i = 0; i < attempts->len && search->cures->len < MOST_REMEDIES && !search->cut_short; i++)
        try(search, &g_array_index(attempts, struct attempt, i), expected_work);
}

static int compare_cures(const void *a, const void *b)
{
    json_int_t left = ((const struct cure *)a)->price, right = ((const struct cure *)b)->price;
    return (left > right) - (left < right);
}

static char *advise(const struct search *search, const GPtrArray *causes, bool was_allowed)
{
    GString *advice = g_string_new(NULL);
    bool is_cured = search->cures->len > 0;
    if (!was_allowed)
        g_string_append(advice, "The flow runs commands or scripts, so no other settings were tried; "
                                "`--remedies all` tries them.\n");
    else if (search->tried == 0 && !search->cut_short)
        g_string_append(advice, "No remedy was found: none of the adapter's settings bears on this.\n");
    else if (search->tried == 0)
        g_string_append(
            advice,
            "The run is too long for other settings to be tried unasked; `--remedies all` tries them.\n");
    else if (!is_cured && search->tried == 1)
        g_string_append(advice,
                        "No remedy was found: 1 change was tried, and it does not make the scenario pass.\n");
    else if (!is_cured)
        g_string_append_printf(advice,
                               "No remedy was found: %u changes to the adapter's settings or the flow were "
                               "tried%s, and none makes the scenario pass.\n",
                               search->tried, search->tried_pairs ? ", singly and in pairs" : "");
    if (!is_cured && search->tried > 0 && search->cut_short)
        g_string_append(advice, "The search reached its limit; `--remedies all` tries the rest.\n");
    if (search->org_cure)
        g_string_append_printf(advice, "A change in the org makes it pass. %s\n", search->org_cure);
    else if (!is_cured && search->nearest)
        g_string_append_printf(
            advice, "With this, nothing is lost by the end of the run, though the scenario still fails. %s\n",
            search->nearest);
    else if (!is_cured)
        advice_append(causes, advice);
    return g_strchomp(g_string_free(advice, false));
}

/* The distinct keys of the causes of whatever went wrong. They are static. */
static GPtrArray *causes_in(const struct checker *checker, int64_t now_ms)
{
    g_autoptr(GArray) outcomes = checker_outcomes(checker, now_ms);
    GPtrArray *causes = g_ptr_array_new();
    for (guint i = 0; i < outcomes->len; i++) {
        const struct outcome *outcome = &g_array_index(outcomes, struct outcome, i);
        bool went_wrong = outcome->fate == FATE_DUPLICATED || outcome->fate >= FATE_PENDING;
        if (went_wrong && !g_ptr_array_find(causes, outcome_key(outcome), NULL))
            g_ptr_array_add(causes, (void *)outcome_key(outcome));
    }
    return causes;
}

static void report(struct search *search, const char *advice, struct journal *journal, json_t *details)
{
    json_t *remedies = json_array();
    g_array_sort(search->cures, compare_cures);
    for (guint i = 0; i < search->cures->len; i++)
        json_array_append_new(remedies, g_array_index(search->cures, struct cure, i).remedy);
    json_object_set_new(details, "remedies", remedies);
    if (*advice)
        json_object_set_new(details, "advice", json_string(advice));
    GString *entry = journal_begin(journal, ENTRY_REMEDIES);
    jw_put_json(entry, "remedies", remedies);
    jw_put_optional(entry, "advice", *advice ? advice : NULL);
    journal_end(journal);
}

/* A check on what has arrived can fail although nothing went wrong, because nothing was owed. */
static void advise_idle(const struct journal *journal, struct result *result)
{
    const struct node *checks = node_get(result->failed_step, "expect");
    struct score score = score_of(result->details);
    if (score.owed + score.fates[FATE_FILTERED] > 0 ||
        !(node_get(checks, "target") || node_get(checks, "fates")))
        return;
    const char *advice = NULL;
    if (!journal_has(journal, ENTRY_STARTED, 0))
        advice = "The sender had not been started. The step `start: {}` starts it.";
    else if (journal_has(journal, ENTRY_SUBSCRIBED, 0) && journal_has(journal, ENTRY_PUBLISHED, 0))
        advice = "The sender was owed none of the events. Each is on a topic that it does not read, or came "
                 "before the place at which it was set to begin.";
    if (advice)
        json_object_set_new(result->details, "advice", json_string(advice));
}

void remedy_search(const struct builtin_config *config, struct remedy_flow flow, struct world *world,
                   struct result *result)
{
    if (config->remedies == REMEDIES_NONE || !result->failure || fail_kind_of(result->failure) != FAIL_CHECK)
        return;
    g_autoptr(GPtrArray) causes = causes_in(result->checker, loop_calendar_ms(world->loop));
    if (causes->len == 0) {
        advise_idle(world->journal, result);
        return;
    }

    const struct node *steps = node_get(result->scenario->root, "steps");
    g_autoptr(GArray) cures = g_array_new(false, false, sizeof(struct cure));
    g_autoptr(GPtrArray) changes = changes_list(result->scenario, flow.has_queues);
    struct search search = {
        .scenario = result->scenario,
        .config = {.allow_exec = config->allow_exec, .remedies = REMEDIES_NONE},
        .seed = world->options.seed,
        .work_left = config->remedies == REMEDIES_ALL ? INT64_MAX / 2 : REMEDY_WORK,
        .before = score_of(result->details),
        .ran_to_end = !result->failed_step || result->failed_step == node_at(steps, steps->count - 1),
        .cures = cures,
    };
    bool is_allowed = !flow.runs_commands || config->remedies == REMEDIES_ALL;
    for (int pairs = 0; is_allowed && pairs <= 1 && cures->len == 0; pairs++)
        try_all(&search, changes, causes, pairs, journal_last(world->journal));
    g_autofree char *advice = advise(&search, causes, is_allowed);
    report(&search, advice, world->journal, result->details);
    g_free(search.org_cure);
    g_free(search.nearest);
}
