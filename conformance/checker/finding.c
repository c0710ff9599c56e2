#include "conformance/checker/finding.h"

#include "conformance/checker/cause.h"

#include <inttypes.h>

/* How often in a row a refused replay ID may be offered before that is a habit. */
enum { STALE_OFFERS = 5 };

const char *const standard_names[STANDARD_COUNT + 1] = {"at-least-once", "at-most-once", "skyvva", NULL};

const char *const finding_names[FINDING_COUNT + 1] = {
    "lost",        "duplicated",          "reordered",       "commit-ahead", "stall", "retry-storm",
    "login-storm", "leaked-subscription", "stale-replay-id", "replay-storm", NULL,
};

enum weight { ALLOWED, WARNS, FAILS };

/* By standard: at-least-once, at-most-once, skyvva. A requirement can ask for more (`expect: {findings}`). */
static const enum weight weights[FINDING_COUNT][STANDARD_COUNT] = {
    [FINDING_DUPLICATED] = {ALLOWED, FAILS, ALLOWED},      [FINDING_REORDERED] = {ALLOWED, ALLOWED, ALLOWED},
    [FINDING_COMMIT_AHEAD] = {WARNS, ALLOWED, FAILS},      [FINDING_STALL] = {FAILS, FAILS, FAILS},
    [FINDING_RETRY_STORM] = {WARNS, WARNS, WARNS},         [FINDING_LOGIN_STORM] = {WARNS, WARNS, WARNS},
    [FINDING_LEAKED_SUBSCRIPTION] = {WARNS, WARNS, WARNS}, [FINDING_STALE_REPLAY_ID] = {FAILS, FAILS, FAILS},
    [FINDING_REPLAY_STORM] = {WARNS, WARNS, WARNS},
};

static const enum weight loss_weights[][STANDARD_COUNT] = {
    [BLAME_NOBODY] = {ALLOWED, ALLOWED, ALLOWED},
    [BLAME_PAYLOAD] = {WARNS, ALLOWED, ALLOWED},
    [BLAME_DOCUMENTED] = {FAILS, ALLOWED, ALLOWED},
    [BLAME_CONSUMER] = {FAILS, ALLOWED, FAILS},
};

bool standard_parse(const char *name, enum standard *standard, GError **error)
{
    for (*standard = 0; *standard < STANDARD_COUNT; ++*standard)
        if (!name || strcmp(name, standard_names[*standard]) == 0)
            return true;
    return fail(error, FAIL_INPUT, "unknown standard \"%s\"; did you mean \"%s\"?", name,
                fail_nearest(name, standard_names));
}

struct judging {
    enum standard standard;
    int64_t now_ms;
    GPtrArray *findings;
    bool advises; /* the built-in sender's remedies are found by experiment instead */
};

static void free_finding(void *data)
{
    g_free(((struct finding *)data)->text);
    g_free(data);
}

/* Takes `text`. */
static struct finding *add(struct judging *trial, enum finding_kind kind, const struct tally *tally,
                           char *text, const char *remedy)
{
    enum weight weight = weights[kind][trial->standard];
    struct finding *finding = g_new(struct finding, 1);
    *finding = (struct finding){.kind = kind,
                                .fails = weight == FAILS,
                                .warns = weight == WARNS,
                                .key = finding_names[kind],
                                .count = tally->count,
                                .seq = tally->seq,
                                .text = text,
                                .remedy = trial->advises ? remedy : NULL};
    g_ptr_array_add(trial->findings, finding);
    return finding;
}

/* "Event 4 (replay ID 17) and 2 more on consumer: ..." */
static char *tell_events(const struct tally *tally, const char *what)
{
    const struct delivery *delivery = tally->delivery;
    GString *text = g_string_new(NULL);
    item_append_name(delivery->item, delivery->inbox, text);
    if (tally->count > 1)
        g_string_append_printf(text, " and %" PRId64 " more", tally->count - 1);
    g_string_append_printf(text, " on %s: %s", delivery->inbox->recipient->name, what);
    return g_string_free(text, false);
}

struct finding_group {
    struct outcome first;
    enum weight weight;
    struct tally tally;
    char *cause;  /* of the first */
    bool differs; /* another's has other details */
};

static enum finding_kind kind_of(enum fate fate)
{
    if (fate_is_loss(fate))
        return FINDING_LOST;
    return fate == FATE_PENDING ? FINDING_STALL : FINDING_DUPLICATED;
}

static enum weight weigh(const struct outcome *outcome, enum standard standard)
{
    const struct delivery *delivery = outcome->delivery;
    if (inbox_never_subscribed(delivery->inbox))
        return FAILS;
    if (fate_is_loss(outcome->fate))
        return loss_weights[outcome->cause->blame][standard];
    /* A consumer that may lose events need not try one twice, nor go back for one. */
    bool given_up = delivery->tried || delivery->index < delivery->inbox->accepted_end;
    if (outcome->fate == FATE_PENDING && standard == STANDARD_AT_MOST_ONCE && given_up)
        return ALLOWED;
    return weights[kind_of(outcome->fate)][standard];
}

static void join_group(GArray *groups, const struct outcome *outcome, enum weight weight)
{
    struct finding_group *group = (struct finding_group *)(void *)groups->data;
    unsigned i = 0;
    while (i < groups->len && (group[i].first.cause != outcome->cause || group[i].weight != weight))
        i++;
    if (i == groups->len)
        g_array_append_vals(
            groups,
            &(struct finding_group){.first = *outcome, .weight = weight, .cause = outcome_cause(outcome)}, 1);
    group = &g_array_index(groups, struct finding_group, i);
    g_autofree char *cause = group->differs ? NULL : outcome_cause(outcome);
    group->differs = g_strcmp0(cause, group->cause) != 0;
    tally_add(&group->tally, outcome->seq, outcome->delivery);
}

static void find_in_fates(struct judging *trial, struct inbox *inbox)
{
    g_autoptr(GArray) groups = g_array_new(false, false, sizeof(struct finding_group));
    g_autoptr(GArray) troubles = g_array_new(false, false, sizeof(struct outcome));
    inbox_append_troubles(inbox, trial->now_ms, troubles);
    for (unsigned i = 0; i < troubles->len; i++) {
        struct outcome outcome = g_array_index(troubles, struct outcome, i);
        if (outcome.fate == FATE_DUPLICATED || outcome.fate >= FATE_PENDING)
            join_group(groups, &outcome, weigh(&outcome, trial->standard));
    }
    for (unsigned i = 0; i < groups->len; i++) {
        const struct finding_group *group = &g_array_index(groups, struct finding_group, i);
        g_autofree char *cause = group->cause;
        g_autofree char *what = g_strdup_printf("%s. %s%s", fate_names[group->first.fate],
                                                group->differs ? "Of the first: " : "", cause);
        struct finding *finding = add(trial, kind_of(group->first.fate), &group->tally,
                                      tell_events(&group->tally, what), outcome_remedy(&group->first));
        finding->key = group->first.cause->key;
        finding->fails = group->weight == FAILS;
        finding->warns = group->weight == WARNS;
    }
}

static void find_in_tally(struct judging *trial, enum finding_kind kind, const struct tally *tally,
                          const char *what, const char *remedy)
{
    if (tally->count > 0)
        add(trial, kind, tally, tell_events(tally, what), remedy);
}

static void find_replay_storm(struct judging *trial, const struct inbox *inbox)
{
    if (inbox->replayed.count == 0)
        return;
    g_autofree char *what = g_strdup_printf("sent %d times or more. The org spent %" PRId64
                                            " deliveries of its daily allocation on events that had "
                                            "already been accepted.",
                                            REPLAY_STORM_SENDS, inbox->repeats);
    find_in_tally(trial, FINDING_REPLAY_STORM, &inbox->replayed, what,
                  "Set aside an event that keeps failing, and let the position pass it.");
}

static void add_failed_start(struct judging *trial, const struct recipient *recipient, int64_t seq,
                             const char *what, const char *why)
{
    char *text = g_strdup_printf("Channel %s has never read %s. %s", recipient->name, what, why);
    add(trial, FINDING_STALL, &(struct tally){.count = 1, .seq = seq}, text, NULL)->key = "never-read";
}

/* A channel that has only ever failed meets no standard, even if nothing is known to be owed to it. */
static void find_failed_subscriber(struct judging *trial, const struct inbox *inbox)
{
    const GPtrArray *deliveries = inbox->deliveries;
    bool is_owed_some =
        deliveries->len > 0 && !((struct delivery *)deliveries->pdata[deliveries->len - 1])->waived;
    if (is_owed_some || !inbox_never_subscribed(inbox) || !inbox_gap(inbox)->error)
        return;
    g_autoptr(GString) why = g_string_new(NULL);
    cause_tell_present(inbox, trial->now_ms, why);
    add_failed_start(trial, inbox->recipient, inbox->opened_seq, inbox->topic, why->str);
}

static void find_failed_query(struct judging *trial, const struct recipient *recipient)
{
    if (!recipient->run_error || g_hash_table_size(recipient->inboxes) > 0)
        return;
    g_autofree char *why = g_strdup_printf("Its last run ended with \"%s\".", recipient->run_error);
    add_failed_start(trial, recipient, recipient->checker->seq, "a row", why);
}

static void find_in_inbox(struct judging *trial, struct inbox *inbox)
{
    find_in_fates(trial, inbox);
    find_failed_subscriber(trial, inbox);
    find_in_tally(trial, FINDING_REORDERED, &inbox->reordered,
                  "accepted after an event that was published later.",
                  "Hand events on one at a time, in the order of the stream.");
    find_in_tally(trial, FINDING_COMMIT_AHEAD, &inbox->committed_ahead, "committed before it was accepted.",
                  "Commit a position only when every event up to it has been accepted.");
    find_in_tally(trial, FINDING_LEAKED_SUBSCRIPTION, &inbox->leaked,
                  "sent on two subscriptions that were open at once.",
                  "Run one recovery at a time, and close the subscription that it replaces.");
    find_replay_storm(trial, inbox);
}

static void find_stale_id(struct judging *trial, const struct recipient *recipient)
{
    if (recipient->stale.count < STALE_OFFERS)
        return;
    add(trial, FINDING_STALE_REPLAY_ID, &recipient->stale,
        g_strdup_printf(
            "The org has refused the replay ID %s%sof %s %" PRId64 " times in a row, and it has not "
            "subscribed since.",
            recipient->stale_id, *recipient->stale_id ? " " : "", recipient->name, recipient->stale.count),
        "When a replay ID is refused, report the gap and subscribe from Earliest.");
}

static void find_storms(struct judging *trial, const struct traffic *traffic)
{
    const struct storm *retries = &traffic->retry_storm, *logins = &traffic->login_storm;
    if (retries->count > 0)
        add(trial, FINDING_RETRY_STORM, &(struct tally){retries->count, retries->seq},
            g_strdup_printf("%s was tried %d times within %d s.", retries->point, RETRY_STORM_TRIES,
                            RETRY_STORM_MS / 1000),
            "Pause before each retry, and longer each time.");
    if (logins->count > 0)
        add(trial, FINDING_LOGIN_STORM, &(struct tally){logins->count, logins->seq},
            g_strdup_printf("The consumer logged in %d times within %d s.", LOGIN_STORM_LOGINS,
                            LOGIN_STORM_MS / 1000),
            "Keep one access token until the org rejects it.");
}

static int compare_weight(const void *a, const void *b)
{
    const struct finding *left = *(struct finding *const *)a, *right = *(struct finding *const *)b;
    return (2 * right->fails + right->warns) - (2 * left->fails + left->warns);
}

GPtrArray *checker_findings(const struct checker *checker, enum standard standard, int64_t now_ms)
{
    struct judging trial = {.standard = standard,
                            .now_ms = now_ms,
                            .findings = g_ptr_array_new_with_free_func(free_finding),
                            .advises = checker->outsiders || !checker->inside};
    for (unsigned i = 0; i < checker->recipients->len; i++) {
        find_stale_id(&trial, checker->recipients->pdata[i]);
        find_failed_query(&trial, checker->recipients->pdata[i]);
    }
    for (unsigned i = 0; i < checker->inboxes->len; i++)
        find_in_inbox(&trial, checker->inboxes->pdata[i]);
    find_storms(&trial, &checker->traffic);
    g_ptr_array_sort(trial.findings, compare_weight);
    return trial.findings;
}

bool checker_meets(const struct checker *checker, enum standard standard, int64_t now_ms, GString *why)
{
    g_autoptr(GPtrArray) findings = checker_findings(checker, standard, now_ms);
    unsigned failing = 0;
    for (; failing < findings->len; failing++) {
        const struct finding *finding = findings->pdata[failing];
        if (!finding->fails)
            break;
        if (why)
            g_string_append_printf(why, "%s\n", finding->text);
        if (why && finding->remedy)
            g_string_append_printf(why, "Remedy: %s\n", finding->remedy);
    }
    return failing == 0;
}

bool checker_has_judged(const struct checker *checker, int64_t now_ms, GString *why)
{
    size_t judged;
    g_autoptr(GArray) outcomes = checker_troubles(checker, now_ms, &judged);
    for (unsigned i = 0; i < outcomes->len; i++)
        judged += g_array_index(outcomes, struct outcome, i).fate != FATE_FILTERED;
    if (judged > 0 || !why)
        return judged > 0;
    g_string_append_printf(why, "it had nothing to judge, since %s\n",
                           outcomes->len ? "everything was filtered"
                                         : "no event, row or record was owed to any channel");
    outcomes_tell(outcomes, why);
    for (unsigned i = 0; outcomes->len == 0 && i < checker->inboxes->len; i++) {
        const struct inbox *inbox = checker->inboxes->pdata[i];
        if (!inbox->latest_of)
            g_string_append_printf(why, "  Nothing was published on %s after %s was set to read it.\n",
                                   inbox->topic, inbox->recipient->name);
    }
    return false;
}

void finding_write_json(const struct finding *finding, GString *out)
{
    static const char *const verdicts[] = {"allowed", "warning", "fail"};
    jw_object(out);
    jw_put_string(out, "kind", finding_names[finding->kind]);
    jw_put_string(out, "verdict", verdicts[finding->fails ? FAILS : finding->warns]);
    jw_put_integer(out, "count", finding->count);
    jw_put_integer(out, "seq", finding->seq);
    jw_put_string(out, "text", finding->text);
    jw_put_optional(out, "remedy", finding->remedy);
    jw_object_end(out);
}
