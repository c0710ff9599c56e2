/* The expectations that ask the checker, and the rule that no event ends badly unseen. */
#include "base/match.h"
#include "conformance/checker/finding.h"
#include "conformance/expect/probe.h"

enum { SHOWN_OUTCOMES = 5 };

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
        if (!names && !node_is(entry->value, NODE_SCALAR) &&
            (pattern_has_keys(entry->value) || node_count(entry->value) == 0))
            return node_fail(entry->key, error,
                             "expected a number, a list of names, or operators such as $gte");
        node_foreach (names, name)
            if (!names_pick(rehearsal->names, node_text(name->value, NULL, ""), name->value, &pick, error))
                return false;
    }
    return true;
}

static GArray *outcomes_now(const struct probe *probe)
{
    return checker_outcomes(expectations_checker(probe->stage->expectations),
                            loop_calendar_ms(probe->stage->world->loop));
}

static void append_outcome(GString *why, const struct outcome *outcome)
{
    g_autofree char *cause = outcome_cause(outcome);
    const char *remedy = outcome_remedy(outcome);
    g_string_append_printf(why, "  replay ID %s on %s: %s. %s\n", outcome->replay_id, outcome->topic,
                           fate_names[outcome->fate], cause);
    if (remedy)
        g_string_append_printf(why, "    Remedy: %s\n", remedy);
}

/* The count of every fate, then the first events that were not simply delivered. */
static void append_overview(GString *why, const GArray *outcomes)
{
    size_t counts[FATE_COUNT] = {0}, shown = 0;
    for (guint i = 0; i < outcomes->len; i++)
        counts[g_array_index(outcomes, struct outcome, i).fate]++;
    g_string_append(why, outcomes->len ? "  actual fates:" : "  no event is owed to any channel");
    for (enum fate fate = 0; fate < FATE_COUNT; fate++)
        if (counts[fate])
            g_string_append_printf(why, "%s %zu %s", g_str_has_suffix(why->str, ":") ? "" : ",", counts[fate],
                                   fate_names[fate]);
    g_string_append_c(why, '\n');
    for (guint i = 0; i < outcomes->len && shown < SHOWN_OUTCOMES; i++)
        if (g_array_index(outcomes, struct outcome, i).fate != FATE_DELIVERED) {
            append_outcome(why, &g_array_index(outcomes, struct outcome, i));
            shown++;
        }
}

/* Whether each thing of `name` has an event among `having`. Those events move to `named`. */
static bool claim_events(const struct probe *probe, const struct node *name, const char *fate,
                         GHashTable *having, GHashTable *named)
{
    struct pick pick = {0};
    bool known = names_pick(probe->stage->names, name->text, name, &pick, NULL);
    for (size_t i = pick.first; known && i < pick.first + pick.count; i++) {
        const GArray *links = names_links(probe->stage->names, pick.name, i);
        known = false;
        for (guint j = 0; links && j < links->len; j++) {
            int64_t *event = &g_array_index(links, struct link, j).event;
            if (g_hash_table_contains(having, event)) {
                g_hash_table_add(named, event);
                known = true;
            }
        }
    }
    if (!known && probe->why)
        g_string_append_printf(probe->why, "expected %s to be %s, but it is not\n", name->text, fate);
    return known;
}

static bool match_names(const struct probe *probe, const struct node *names, const char *fate,
                        GHashTable *having)
{
    g_autoptr(GHashTable) named = g_hash_table_new(g_int64_hash, g_int64_equal);
    node_foreach (names, name)
        if (!claim_events(probe, name->value, fate, having, named))
            return false;
    guint others = g_hash_table_size(having) - g_hash_table_size(named);
    if (others && probe->why)
        g_string_append_printf(probe->why, "expected only the named events to be %s, got %u more\n", fate,
                               others);
    return others == 0;
}

static bool match_fate(const struct probe *probe, GArray *outcomes, const struct node_entry *wanted)
{
    const char *fate = wanted->key->text;
    g_autoptr(Node) names = listed_names(wanted->value);
    g_autoptr(GHashTable) having = g_hash_table_new(g_int64_hash, g_int64_equal);
    json_int_t count = 0;
    for (guint i = 0; i < outcomes->len; i++) {
        struct outcome *outcome = &g_array_index(outcomes, struct outcome, i);
        if (!g_str_equal(fate_names[outcome->fate], fate))
            continue;
        count++;
        if (names)
            g_hash_table_add(having, &outcome->event);
    }
    return names ? match_names(probe, names, fate, having)
                 : probe_match(probe, fate, wanted->value, json_integer(count));
}

bool test_fates(const struct probe *probe)
{
    g_autoptr(GArray) outcomes = outcomes_now(probe);
    node_foreach (probe->pattern, entry)
        if (!match_fate(probe, outcomes, entry)) {
            if (probe->why)
                append_overview(probe->why, outcomes);
            return false;
        }
    return true;
}

static bool ends_badly(const struct outcome *outcome)
{
    return outcome->fate == FATE_PENDING || fate_is_loss(outcome->fate);
}

static char *outcome_key(const struct outcome *outcome)
{
    return g_strdup_printf("%d %" G_GINT64_FORMAT " %s", outcome->fate, outcome->event, outcome->channel);
}

void remember_fates(const struct probe *probe)
{
    g_autoptr(GArray) outcomes = outcomes_now(probe);
    for (guint i = 0; i < outcomes->len; i++) {
        const struct outcome *outcome = &g_array_index(outcomes, struct outcome, i);
        if (ends_badly(outcome) && node_get(probe->pattern, fate_names[outcome->fate]))
            g_hash_table_add(probe->stage->expectations->foreseen, outcome_key(outcome));
    }
}

static enum standard standard_of(const struct probe *probe)
{
    return (enum standard)node_word(probe->pattern, NULL, standard_names, 0);
}

/* Findings are weighed by a standard from the moment that it is asked for, even if it is not met. */
bool test_standard(const struct probe *probe)
{
    probe->stage->expectations->standard = (int)standard_of(probe);
    return checker_meets(expectations_checker(probe->stage->expectations), standard_of(probe),
                         loop_calendar_ms(probe->stage->world->loop), probe->why);
}

bool check_findings(struct rehearsal *rehearsal, const struct node *pattern, GError **error)
{
    return check_keys(pattern, "finding", finding_names, error);
}

bool test_findings(const struct probe *probe)
{
    struct expectations *state = probe->stage->expectations;
    g_autoptr(GPtrArray) findings =
        checker_findings(expectations_checker(state), expectations_standard(state),
                         loop_calendar_ms(probe->stage->world->loop));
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
    return expectations->standard < 0 ? STANDARD_AT_LEAST_ONCE : (enum standard)expectations->standard;
}

bool expectations_conclude(struct expectations *expectations, int64_t now_ms, const struct node *at,
                           GError **error)
{
    const struct checker *checker = expectations_checker(expectations);
    g_autoptr(GString) why = g_string_new(NULL);
    if (expectations->standard >= 0)
        return checker_meets(checker, expectations_standard(expectations), now_ms, why) ||
               node_fail(at, error, "at the end, %s is not met: %s", standard_names[expectations->standard],
                         g_strchomp(why->str));

    g_autoptr(GArray) outcomes = checker_outcomes(checker, now_ms);
    size_t unseen = 0;
    const char *fate = NULL;
    for (guint i = 0; i < outcomes->len; i++) {
        const struct outcome *outcome = &g_array_index(outcomes, struct outcome, i);
        g_autofree char *key = ends_badly(outcome) ? outcome_key(outcome) : NULL;
        if (!key || g_hash_table_contains(expectations->foreseen, key))
            continue;
        fate = fate ? fate : fate_names[outcome->fate];
        if (unseen++ < SHOWN_OUTCOMES)
            append_outcome(why, outcome);
    }
    return unseen == 0 || node_fail(at, error,
                                    "%zu %s lost or pending, which the scenario did not expect\n%s"
                                    "  If that is the point, end with `expect: {fates: {%s: ...}}`.",
                                    unseen, unseen == 1 ? "event ended" : "events ended", why->str, fate);
}
