/* The table of what can be expected. An `expect` holds when all its keys hold at one moment; only then do the
 * keys that read "since the last such check" move on. */
#include "base/instant.h"
#include "base/match.h"
#include "conformance/expect/contents.h"
#include "wire/entry.h"

#define LIVE_DEFAULT_MS SECONDS(10)

enum { SHOWN_BYTES = 1000 };

static const struct shape list_pattern = {
    SHAPE_EITHER, .parts = SHAPE_PARTS(&shape_count, SHAPE_LIST_OF(&shape_any), &shape_any_map)};
static const struct shape count_pattern = {SHAPE_EITHER, .parts = SHAPE_PARTS(&shape_count, &shape_any_map)};

static const struct expectation {
    struct shape_key key;
    probe_test *test;
    const char *evidence; /* the kind of entry to show when it fails */
    bool since_last;
    probe_check *check;       /* or NULL */
    probe_remember *remember; /* once the whole `expect` has held; or NULL */
} expectations_table[] = {
    {{"target", &list_pattern,
      "The bodies that the target accepted since the last such check, in order, or their number. JSON is "
      "parsed."},
     test_target,
     ENTRY_CALL,
     true},
    {{"contents", &contents_shape,
      "Values and differences survive on the way to the target, whatever the mapping. Each event that it "
      "names "
      "must have arrived before the next was made."},
     test_contents,
     NULL,
     false,
     check_contents},
    {{"messages", &list_pattern,
      "The messages that entered the flow since the last such check, with `channel`, `headers`, `body`, "
      "`replayId`, `status`, `handled`, `error`, and under `steps` the input of each named step."},
     test_messages,
     ENTRY_RECEIVED,
     true,
     .remember = remember_failed_runs},
    {{"errors", &list_pattern,
      "The sender's errors in receiving since the last such check, with `channel`, `type`, `code` and "
      "`text`."},
     test_errors,
     ENTRY_ERROR,
     true},
    {{"runs", &list_pattern,
      "The scheduled runs that ended since the last such check, with `status`, `records`, `messages` and "
      "`text`."},
     test_runs,
     ENTRY_RUN,
     true,
     .remember = remember_failed_runs},
    {{"mail", &list_pattern, "The mail sent since the last such check, with `to`, `subject` and `body`."},
     test_mail,
     ENTRY_MAIL,
     true},
    {{"fates", &fates_shape,
      "What has become of all events, rows and uploaded records so far: for a fate, their number or all "
      "their names."},
     test_fates,
     ENTRY_PUBLISHED,
     false,
     check_fates,
     remember_fates},
    {{"standard", &standard_shape,
      "The checker finds no breach of this standard, now or at the end. Losses that it allows need not be "
      "listed."},
     test_standard,
     ENTRY_SUBSCRIBED},
    {{"findings", SHAPE_MAP_OF(&count_pattern),
      "For a kind of finding, how many events or requests it covers."},
     test_findings,
     ENTRY_SUBSCRIBED,
     false,
     check_findings},
    {{"positions", &positions_shape, "The replay positions now."},
     test_positions,
     ENTRY_COMMITTED,
     false,
     check_positions},
    {{"requests", &requests_shape,
      "For a fault point, all its requests so far: their number, or `count` and `gaps`."},
     test_requests,
     ENTRY_REQUEST,
     false,
     check_requests},
    {{"records", SHAPE_MAP_OF(&count_pattern), "For an object, the number of its records now."},
     test_records,
     ENTRY_WRITTEN,
     false,
     check_records},
    {{"missingRecords", SHAPE_MAP_OF(&count_pattern),
      "For an object, the number of its records whose present name has not reached the target."},
     test_missing_records,
     ENTRY_CALL,
     false,
     check_records},
    {{"rows", SHAPE_MAP_OF(&list_pattern), "For a SOQL query, its rows now."},
     test_rows,
     ENTRY_WRITTEN,
     false,
     check_rows},
    {{"reconciled", &reconciled_shape, "The customer master agrees with the org's records of this object."},
     test_reconciled,
     ENTRY_CALL,
     false,
     check_reconciled},
    {{"queues", &queues_shape,
      "For a queue of the flow, the messages that wait in it now, each with `retries`."},
     test_queues,
     ENTRY_QUEUED,
     .check = check_queues},
    {{"baskets", &list_pattern,
      "Every basket, oldest first, with `interface`, `mode`, `status` and `records`."},
     test_baskets,
     ENTRY_BASKET,
     .remember = remember_baskets},
    {{"journal", SHAPE_MAP_OF(&list_pattern), "For a kind of journal entry, all such entries so far."},
     test_journal,
     NULL,
     false,
     check_journal},
    {{0}},
};

static const struct shape checks_shape = {SHAPE_RECORD, .keys = &expectations_table[0].key,
                                          .stride = sizeof *expectations_table};

const struct shape expect_shape = {
    SHAPE_RECORD, "expect", .parts = SHAPE_PARTS(&checks_shape),
    .keys =
        SHAPE_KEYS({"within", &shape_duration,
                    "With a live client, how long the checks may take to hold. Default: 10s. In virtual time "
                    "an `expect` never waits."})};

/* NULL for `within`. */
static const struct expectation *expectation_of(const struct node_entry *entry)
{
    return (const struct expectation *)shape_find(&checks_shape, entry->key->text);
}

struct expectations *expectations_new(const struct journal *journal)
{
    struct expectations *expectations = g_new0(struct expectations, 1);
    expectations->journal = journal;
    expectations->began = journal_first(journal) - 1;
    expectations->checked = g_new0(int64_t, G_N_ELEMENTS(expectations_table));
    expectations->checker = checker_new();
    expectations->summaries = json_object();
    expectations->foreseen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return expectations;
}

void expectations_free(struct expectations *expectations)
{
    g_free(expectations->checked);
    checker_free(expectations->checker);
    json_decref(expectations->summaries);
    g_hash_table_unref(expectations->foreseen);
    g_free(expectations);
}

struct checker *expectations_checker(struct expectations *expectations)
{
    checker_catch_up(expectations->checker, expectations->journal);
    return expectations->checker;
}

const char *expectations_evidence(const struct expectations *expectations)
{
    return expectations->evidence;
}

json_t *probe_entries(const struct probe *probe, const char *kind)
{
    const struct journal *journal = probe->context->world->journal;
    json_t *entries = json_array();
    for (int64_t seq = MAX(probe->after + 1, journal_first(journal)); seq <= journal_last(journal); seq++)
        if (g_str_equal(journal_kind(journal, seq), kind))
            json_array_append_new(entries, journal_parse(journal, seq));
    return entries;
}

json_t *summary_part(json_t *summary, const char *key, json_t *(*make)(void))
{
    if (!json_object_get(summary, key))
        json_object_set_new(summary, key, make());
    return json_object_get(summary, key);
}

json_t *probe_summary(const struct probe *probe, const char *const *kinds, summarizer *add)
{
    const struct expectations *state = probe->context->expectations;
    g_autofree char *name = g_strdup_printf("%s %" G_GSIZE_FORMAT, kinds[0], (gsize)add);
    json_t *kept = summary_part(state->summaries, name, json_object);
    json_t *summary = summary_part(kept, "summary", json_object);
    int64_t seq = MAX(json_integer_value(json_object_get(kept, "seq")), journal_first(state->journal) - 1);
    while (seq < journal_last(state->journal)) {
        if (!g_strv_contains(kinds, journal_kind(state->journal, ++seq)))
            continue;
        g_autoptr(json_t) entry = journal_parse(state->journal, seq);
        add(summary, entry);
    }
    json_object_set_new(kept, "seq", json_integer(seq));
    return summary;
}

static void append_side(GString *why, const char *side, const json_t *value)
{
    g_autofree char *text = jw_dump(value);
    g_string_append_printf(why, "  %s ", side);
    if (strlen(text) <= SHOWN_BYTES)
        g_string_append(why, text);
    else
        g_string_append_printf(why, "%.*s...", (int)(g_utf8_find_prev_char(text, text + SHOWN_BYTES) - text),
                               text);
    g_string_append_c(why, '\n');
}

static void list_mismatches(GStrvBuilder *list, const char *label, const struct node *pattern,
                            const json_t *actual)
{
    g_autoptr(GString) why = g_string_new(NULL);
    match_list_mismatches(pattern, actual, why);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(why->str), "\n", 0);
    for (char **line = lines; *line; line++) {
        g_autofree char *text = g_strconcat(label ? label : "", label ? ": " : "", *line, NULL);
        g_strv_builder_add(list, text);
    }
}

bool probe_match(const struct probe *probe, const char *label, const struct node *pattern, json_t *actual)
{
    g_autoptr(json_t) owned = actual;
    if (probe->mismatches) {
        list_mismatches(probe->mismatches, label, pattern, owned);
        return true;
    }
    g_autoptr(GString) difference = probe->why ? g_string_new(NULL) : NULL;
    if (match(pattern, owned, difference))
        return true;
    if (!probe->why)
        return false;
    g_string_append_printf(probe->why, "%s%s%s", label ? label : "", label ? ": " : "", difference->str);
    if (!node_is(pattern, NODE_SCALAR) && (json_is_array(owned) || json_is_object(owned))) {
        g_autoptr(json_t) expected = node_to_json(pattern);
        append_side(probe->why, "expected", expected);
        append_side(probe->why, "actual  ", owned);
    }
    return false;
}

bool check_keys(const struct node *map, const char *what, const char *const *words, GError **error)
{
    node_foreach (map, entry)
        if (!g_strv_contains(words, entry->key->text))
            return node_fail_unknown(entry->key, error, what, entry->key->text, words);
    return true;
}

static bool is_blank(const struct node *pattern)
{
    return node_is(pattern, NODE_NULL) || (node_is(pattern, NODE_MAP) && pattern->count == 0);
}

static bool check_amounts(const struct shape *shape, const struct node *pattern, GError **error)
{
    if (shape == &list_pattern || shape == &count_pattern)
        return pattern_check_amount(pattern, shape == &list_pattern, error);
    node_foreach (shape->kind == SHAPE_MAP ? pattern : NULL, entry)
        if (!check_amounts(shape->item, entry->value, error))
            return false;
    return true;
}

static enum pattern_items items_of(const struct expectation *row)
{
    if (row->test == test_target)
        return ITEMS_BODIES;
    return row->test == test_rows ? ITEMS_ROWS : ITEMS_ENTRIES;
}

/* The keys of a mapping of lists are the row's own to check. */
static bool check_names(const struct rehearsal *rehearsal, const struct expectation *row,
                        const struct node *pattern, GError **error)
{
    if (row->key.shape == &list_pattern)
        return vocabulary_check(rehearsal, pattern, items_of(row), row->evidence, error);
    node_foreach (row->key.shape->item == &list_pattern || row->test == test_queues ? pattern : NULL, entry)
        if (!vocabulary_check(rehearsal, entry->value, items_of(row),
                              row->evidence ? row->evidence : entry->key->text, error))
            return false;
    return true;
}

/* A new reference to the tree with the placeholders of its keys filled, or NULL. The keys of `rows` are SOQL.
 */
static struct node *fill_keys(struct names *names, const struct node *tree, bool is_soql, GError **error)
{
    if (tree->count == 0)
        return node_ref(tree);
    g_autoptr(Node) copy = node_new(tree->kind, tree);
    node_foreach (tree, entry) {
        g_autoptr(Node) key = NULL;
        if (entry->key && !(key = is_soql ? names_expand_soql(names, entry->key, NULL, error)
                                          : names_expand(names, entry->key, 0, error)))
            return NULL;
        struct node *value = fill_keys(names, entry->value, false, error);
        if (!value)
            return NULL;
        node_add(copy, g_steal_pointer(&key), value);
    }
    return g_steal_pointer(&copy);
}

/* A new reference to the arguments as they are matched, or NULL. */
static struct node *prepare(struct names *names, const struct node *args, GError **error)
{
    g_autoptr(Node) prepared = node_new(NODE_MAP, args);
    node_foreach (args, entry) {
        const struct expectation *row = expectation_of(entry);
        enum pattern_items items = row ? items_of(row) : ITEMS_ENTRIES;
        g_autoptr(Node) filled = fill_keys(names, entry->value, items == ITEMS_ROWS, error);
        if (!filled)
            return NULL;
        node_add(prepared, node_ref(entry->key), pattern_unquote(filled, items != ITEMS_ENTRIES));
    }
    return g_steal_pointer(&prepared);
}

bool expect_check(struct rehearsal *rehearsal, const struct node *args, GError **error)
{
    g_autoptr(Node) prepared = prepare(rehearsal->names, args, error);
    bool checks = false;
    if (!prepared)
        return false;
    node_foreach (args, entry) {
        const struct expectation *row = expectation_of(entry);
        if (!row)
            continue;
        if (is_blank(entry->value))
            return node_fail(entry->key, error, "`%s` is empty, so it could not fail", row->key.name);
        if (!match_check(entry->value, error) || !check_amounts(row->key.shape, entry->value, error) ||
            !pattern_check_operands(entry->value, error) ||
            (row->check && !row->check(rehearsal, entry->value, error)) ||
            !check_names(rehearsal, row, entry->value, error))
            return false;
        checks = true;
    }
    return checks || node_fail(args, error, "this `expect` checks nothing; give it a key such as `target`");
}

static struct probe probe_for(struct step_context *context, const struct node_entry *entry, GString *why)
{
    const struct expectations *state = context->expectations;
    int64_t checked = state->checked[expectation_of(entry) - expectations_table];
    return (struct probe){
        .context = context, .pattern = entry->value, .after = MAX(checked, state->began), .why = why};
}

/* Under `serve` the journal is bounded, and what has left it cannot be counted. */
static bool is_held(const struct probe *probe, const struct expectation *row)
{
    bool reads_org = row->check == check_records || row->check == check_rows ||
                     row->check == check_reconciled || row->test == test_baskets;
    if (reads_org || probe->after + 1 >= journal_first(probe->context->world->journal))
        return true;
    if (probe->why)
        g_string_append(probe->why,
                        "the journal has outgrown its limit and lost entries that this check needs; "
                        "reset the org, or raise --journal-size\n");
    return false;
}

/* `entry` is one key of an `expect`, other than `within`. */
static bool holds(struct step_context *context, const struct node_entry *entry, GError **error)
{
    const struct expectation *row = expectation_of(entry);
    g_autoptr(GString) why = error ? g_string_new(NULL) : NULL;
    struct probe probe = probe_for(context, entry, why);
    if (is_held(&probe, row) && row->test(&probe))
        return true;
    bool tells_of_fates = row->test == test_fates || row->test == test_standard || row->test == test_findings;
    if (why && !tells_of_fates)
        append_unseen_losses(&probe);
    return why && node_fail(entry->key, error, "expect %s: %s", row->key.name, g_strchomp(why->str));
}

/* A check stops at the first value that differs, which must not hide the others. */
static void add_each_mismatch(GStrvBuilder *messages, struct step_context *context,
                              const struct node_entry *entry)
{
    g_autoptr(GStrvBuilder) found = g_strv_builder_new();
    struct probe probe = probe_for(context, entry, NULL);
    probe.mismatches = found;
    expectation_of(entry)->test(&probe);
    g_auto(GStrv) lines = g_strv_builder_end(found);
    for (char **line = lines; *line; line++) {
        g_autoptr(GError) mismatch = NULL;
        node_fail(entry->key, &mismatch, "expect %s: %s", expectation_of(entry)->key.name, *line);
        g_strv_builder_add(messages, mismatch->message);
    }
}

char **expect_list_mismatches(struct step_context *context, const struct node *step)
{
    g_autoptr(GStrvBuilder) messages = g_strv_builder_new();
    g_autoptr(Node) filled = step_fill(step, context->names, NULL);
    g_autoptr(Node) args = filled ? prepare(context->names, filled, NULL) : NULL;
    node_foreach (args, entry) {
        g_autoptr(GError) mismatch = NULL;
        if (expectation_of(entry))
            holds(context, entry, &mismatch);
        if (!mismatch)
            continue;
        g_strv_builder_add(messages, mismatch->message);
        add_each_mismatch(messages, context, entry);
    }
    return g_strv_builder_end(messages);
}

static bool all_hold(struct act *act, GError **error)
{
    struct expectations *state = act->context->expectations;
    node_foreach (act->args, entry) {
        const struct expectation *row = expectation_of(entry);
        if (row && !holds(act->context, entry, error)) {
            state->evidence = row->evidence;
            return false;
        }
    }

    state->evidence = NULL;
    node_foreach (act->args, entry) {
        const struct expectation *row = expectation_of(entry);
        if (row && row->remember) {
            struct probe probe = probe_for(act->context, entry, NULL);
            row->remember(&probe);
        }
        if (row && row->since_last)
            state->checked[row - expectations_table] = journal_last(state->journal);
    }
    return true;
}

bool expect_run(struct act *act, GError **error)
{
    g_autoptr(Node) given = act->args;
    if (!(act->args = prepare(act->context->names, given, error)))
        return false;
    if (act->context->world->options.live)
        act->hold_ms = node_duration_ms(act->args, "within", LIVE_DEFAULT_MS);
    act->ready = all_hold;
    return true;
}
