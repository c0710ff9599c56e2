/* The expectations that ask the checker, and the rule that no event ends badly unseen. */
#include "conformance/checker/finding.h"
#include "conformance/expect/probe.h"

const struct shape fates_shape = {SHAPE_MAP,
                                  .item = SHAPE_EITHER_OF(&shape_text, &shape_text_list, &shape_any_map)};
const struct shape standard_shape = {SHAPE_WORD, .words = standard_names};

/* The names that a fate's pattern lists, as a new list; NULL if the pattern is a count. */
static struct node *listed_names(const struct node *pattern)
{
    int64_t count;
    if (node_is(pattern, NODE_LIST))
        return node_ref(pattern);
    if (!node_is(pattern, NODE_SCALAR) || node_as_integer(pattern, &count))
        return NULL;
    struct node *list = node_new(NODE_LIST, pattern);
    node_append(list, node_ref(pattern));
    return list;
}

bool check_fates(struct rehearsal *rehearsal, const struct node *pattern, GError **error)
{
    if (!check_keys(pattern, "fate", fate_names, error))
        return false;
    node_foreach (pattern, entry) {
        g_autoptr(Node) names = listed_names(entry->value);
        struct pick pick;
        bool has_only_operators = node_count(entry->value) > 0 && !pattern_has_keys(entry->value);
        if (!names && !node_is(entry->value, NODE_SCALAR) && !has_only_operators)
            return node_fail(entry->key, error,
                             "expected a number, a list of names, or operators such as $gte");
        if (!names && !pattern_check_amount(entry->value, false, error))
            return false;
        node_foreach (names, name)
            if (!names_pick(rehearsal->names, node_text(name->value, NULL, ""), name->value, &pick, error))
                return false;
    }
    return true;
}

static GArray *outcomes_now(const struct probe *probe)
{
    return checker_outcomes(expectations_checker(probe->context->expectations),
                            loop_calendar_ms(probe->context->world->loop));
}

/* `delivered` may be NULL. */
static GArray *troubles_now(const struct probe *probe, size_t *delivered)
{
    return checker_troubles(expectations_checker(probe->context->expectations),
                            loop_calendar_ms(probe->context->world->loop),
                            delivered ? delivered : &(size_t){0});
}

/* The count of every fate, then the first items that were not simply delivered. */
static void append_overview(GString *why, const GArray *outcomes)
{
    size_t counts[FATE_COUNT] = {0};
    g_autoptr(GArray) notable = g_array_new(false, false, sizeof(struct outcome));
    for (guint i = 0; i < outcomes->len; i++) {
        const struct outcome *outcome = &g_array_index(outcomes, struct outcome, i);
        counts[outcome->fate]++;
        if (outcome->fate != FATE_DELIVERED)
            g_array_append_vals(notable, outcome, 1);
    }
    g_string_append(why, outcomes->len ? "  actual fates:" : "  no event is owed to any channel");
    for (enum fate fate = 0; fate < FATE_COUNT; fate++)
        if (counts[fate])
            g_string_append_printf(why, "%s %zu %s", g_str_has_suffix(why->str, ":") ? "" : ",", counts[fate],
                                   fate_names[fate]);
    g_string_append_c(why, '\n');
    outcomes_tell(notable, why);
}

/* What a name can stand for: an event's number, or the ID of a row. The caller frees it. */
static char *claim_of(const struct outcome *outcome)
{
    if (outcome->kind == ITEM_EVENT)
        return g_strdup_printf("%" G_GINT64_FORMAT, outcome->event);
    return outcome->record_ids[0] ? g_strdup(outcome->record_ids[0])
                                  : g_strdup_printf("item %u", outcome->item);
}

static bool claim(const char *text, GHashTable *having, GHashTable *named)
{
    void *held;
    bool found = g_hash_table_lookup_extended(having, text, &held, NULL);
    if (found)
        g_hash_table_add(named, held);
    return found;
}

/* Whether each thing of `name` has an event or a row among `having`. Those join `named`. */
static bool claim_things(const struct probe *probe, const struct node *name, const char *fate,
                         GHashTable *having, GHashTable *named)
{
    struct pick pick = {0};
    bool known = names_pick(probe->context->names, name->text, name, &pick, NULL);
    for (size_t i = pick.first; known && i < pick.first + pick.count; i++) {
        const GArray *links = names_links(probe->context->names, pick.name, i);
        known = i < pick.name->things->len &&
                claim(g_array_index(pick.name->things, struct thing, i).id, having, named);
        for (guint j = 0; links && j < links->len; j++) {
            g_autofree char *event =
                g_strdup_printf("%" G_GINT64_FORMAT, g_array_index(links, struct event_link, j).event);
            known |= claim(event, having, named);
        }
    }
    if (!known && probe->why)
        g_string_append_printf(probe->why, "expected %s to be %s, but it is not\n", name->text, fate);
    return known;
}

static bool match_names(const struct probe *probe, const struct node *names, const char *fate,
                        GHashTable *having)
{
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    node_foreach (names, name)
        if (!claim_things(probe, name->value, fate, having, named))
            return false;
    guint others = g_hash_table_size(having) - g_hash_table_size(named);
    if (others && probe->why)
        g_string_append_printf(probe->why, "expected only those named to be %s, got %u more\n", fate, others);
    return others == 0;
}

static bool match_fate(const struct probe *probe, const struct node_entry *wanted)
{
    const char *fate = wanted->key->text;
    g_autoptr(Node) names = listed_names(wanted->value);
    g_autoptr(GHashTable) having = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool is_delivered = g_str_equal(fate, fate_names[FATE_DELIVERED]);
    size_t count = 0;
    g_autoptr(GArray) outcomes =
        is_delivered && names ? outcomes_now(probe) : troubles_now(probe, is_delivered ? &count : NULL);
    for (guint i = 0; i < outcomes->len; i++) {
        struct outcome *outcome = &g_array_index(outcomes, struct outcome, i);
        if (!g_str_equal(fate_names[outcome->fate], fate))
            continue;
        count++;
        if (names)
            g_hash_table_add(having, claim_of(outcome));
    }
    return names ? match_names(probe, names, fate, having)
                 : probe_match(probe, fate, wanted->value, json_integer((json_int_t)count));
}

bool test_fates(const struct probe *probe)
{
    node_foreach (probe->pattern, entry) {
        if (match_fate(probe, entry))
            continue;
        g_autoptr(GArray) outcomes = probe->why ? outcomes_now(probe) : NULL;
        if (outcomes)
            append_overview(probe->why, outcomes);
        return false;
    }
    return true;
}

static bool ends_badly(const struct outcome *outcome)
{
    return outcome->fate == FATE_PENDING || fate_is_loss(outcome->fate);
}

static char *foresight_key(const struct outcome *outcome)
{
    return g_strdup_printf("%d %u %s", outcome->fate, outcome->item, outcome->channel);
}

static void foresee(const struct probe *probe,
                    bool (*is_seen)(const struct node *pattern, const struct outcome *outcome))
{
    g_autoptr(GArray) outcomes = troubles_now(probe, NULL);
    for (guint i = 0; i < outcomes->len; i++) {
        const struct outcome *outcome = &g_array_index(outcomes, struct outcome, i);
        if (ends_badly(outcome) && is_seen(probe->pattern, outcome))
            g_hash_table_add(probe->context->expectations->foreseen, foresight_key(outcome));
    }
}

static bool lists_fate(const struct node *pattern, const struct outcome *outcome)
{
    return node_get(pattern, fate_names[outcome->fate]) != NULL;
}

void remember_fates(const struct probe *probe)
{
    foresee(probe, lists_fate);
}

/* Whether a list of runs or messages expects one that did not go well. */
static bool expects_failure(const struct node *pattern)
{
    node_foreach (pattern, each)
        if (!g_str_equal(node_text(each->value, "status", "completed"), "completed") ||
            node_get(each->value, "error") ||
            !g_str_equal(node_text(each->value, "failedMessages", "0"), "0"))
            return true;
    return false;
}

static bool is_of_failed_run(const struct node *pattern, const struct outcome *outcome)
{
    return outcome->kind != ITEM_EVENT && !g_str_equal(outcome_key(outcome), "not-written") &&
           !g_str_equal(outcome_key(outcome), "in-basket");
}

void remember_failed_runs(const struct probe *probe)
{
    if (expects_failure(probe->pattern))
        foresee(probe, is_of_failed_run);
}

static bool is_in_basket(const struct node *pattern, const struct outcome *outcome)
{
    return g_str_equal(outcome_key(outcome), "in-basket");
}

void remember_baskets(const struct probe *probe)
{
    foresee(probe, is_in_basket);
}

static enum standard standard_of(const struct probe *probe)
{
    return (enum standard)node_word(probe->pattern, NULL, standard_names, 0);
}

/* Findings are weighed by a standard from the moment that it is asked for, even if it is not met. Steps that
 * come over the network have no end, so there a standard must have something to judge at once. */
bool test_standard(const struct probe *probe)
{
    struct expectations *state = probe->context->expectations;
    const struct checker *checker = expectations_checker(state);
    int64_t now_ms = loop_calendar_ms(probe->context->world->loop);
    state->standard = standard_of(probe);
    state->standards |= 1U << state->standard;
    return checker_meets(checker, state->standard, now_ms, probe->why) &&
           (!probe->context->remote || checker_has_judged(checker, now_ms, probe->why));
}

bool check_findings(struct rehearsal *rehearsal, const struct node *pattern, GError **error)
{
    return check_keys(pattern, "finding", finding_names, error);
}

bool test_findings(const struct probe *probe)
{
    struct expectations *state = probe->context->expectations;
    g_autoptr(GPtrArray) findings =
        checker_findings(expectations_checker(state), expectations_standard(state),
                         loop_calendar_ms(probe->context->world->loop));
    node_foreach (probe->pattern, entry) {
        g_autoptr(GString) texts = g_string_new(NULL);
        json_int_t count = 0;
        for (guint i = 0; i < findings->len; i++) {
            const struct finding *finding = findings->pdata[i];
            if (g_str_equal(finding_names[finding->kind], entry->key->text)) {
                count += finding->count;
                g_string_append_printf(texts, "  %s\n", finding->text);
                if (finding->remedy)
                    g_string_append_printf(texts, "    %s\n", finding->remedy);
            }
        }
        if (probe_match(probe, entry->key->text, entry->value, json_integer(count)))
            continue;
        if (probe->why)
            g_string_append(probe->why, texts->str);
        return false;
    }
    return true;
}

enum standard expectations_standard(const struct expectations *expectations)
{
    return expectations->standard;
}

static bool hold_to_standards(const struct expectations *expectations, int64_t now_ms, const struct node *at,
                              GError **error)
{
    g_autoptr(GString) why = g_string_new(NULL);
    for (enum standard standard = 0; standard < STANDARD_COUNT; standard++)
        if ((expectations->standards & 1U << standard) &&
            !(checker_meets(expectations->checker, standard, now_ms, why) &&
              checker_has_judged(expectations->checker, now_ms, why)))
            return node_fail(at, error, "at the end, %s is not met: %s", standard_names[standard],
                             g_strchomp(why->str));
    return true;
}

/* A new array of what has ended badly without a check having seen it so. */
static GArray *find_unseen(struct expectations *expectations, int64_t now_ms)
{
    g_autoptr(GArray) outcomes = checker_troubles(expectations_checker(expectations), now_ms, &(size_t){0});
    GArray *unseen = g_array_new(false, false, sizeof(struct outcome));
    for (guint i = 0; i < outcomes->len; i++) {
        const struct outcome *outcome = &g_array_index(outcomes, struct outcome, i);
        g_autofree char *key = ends_badly(outcome) ? foresight_key(outcome) : NULL;
        if (key && !outcome->is_known && !g_hash_table_contains(expectations->foreseen, key))
            g_array_append_vals(unseen, outcome, 1);
    }
    return unseen;
}

void append_unseen_losses(const struct probe *probe)
{
    g_autoptr(GArray) unseen =
        find_unseen(probe->context->expectations, loop_calendar_ms(probe->context->world->loop));
    if (unseen->len == 0)
        return;
    g_string_append_printf(probe->why, "%s  Lost or pending at that moment:\n",
                           g_str_has_suffix(probe->why->str, "\n") ? "" : "\n");
    outcomes_tell(unseen, probe->why);
}

bool expectations_conclude(struct expectations *expectations, int64_t now_ms, const struct node *at,
                           GError **error)
{
    g_autoptr(GArray) unseen = find_unseen(expectations, now_ms);
    if (expectations->standards)
        return hold_to_standards(expectations, now_ms, at, error);
    if (unseen->len == 0)
        return true;
    g_autoptr(GString) why = g_string_new(NULL);
    outcomes_tell(unseen, why);
    return node_fail(at, error,
                     "%u %s%s ended lost or pending, which the scenario did not expect\n%s"
                     "  If that is the point, end with `expect: {fates: {%s: ...}}`.",
                     unseen->len, outcomes_noun(unseen), unseen->len == 1 ? "" : "s", why->str,
                     fate_names[g_array_index(unseen, struct outcome, 0).fate]);
}
