#include "conformance/scenario.h"

#include "base/path.h"
#include "base/text.h"
#include "base/yaml.h"
#include "conformance/must_happen.h"
#include "conformance/requirements.h"
#include "conformance/scenario_base.h"
#include "conformance/step.h"
#include "conformance/upsert_keys.h"
#include "reports/results.h"
#include "sender/credentials.h"
#include "sender/flow_file.h"
#include "sim/org_file.h"

enum { MAX_FOLDER_DEPTH = 32, MAX_BROKEN_BYTES = 16 << 20, MAX_CASES = 10000 };

static const struct shape_key scenario_keys[] = {
    {"extends", &shape_text,
     "The path of a file to start from, which need not have steps. Mappings merge, and lists replace."},
    {"name", &shape_text, "What the scenario shows, in a sentence. Default: the file's name."},
    {"description", &shape_text, "More about it, for the reports."},
    {"tags", &shape_text_list,
     "Words for `--filter`. A scenario with `long` is begun before the others. Under `conform`, one with "
     "`slow` "
     "runs in real time only with `--slow`, and one with `observed` or `unobserved` runs only with or "
     "without "
     "`observe`."},
    {"covers", &shape_text_list, "The IDs of the requirements that it tests."},
    {"features", &feature_list_shape,
     "What a consumer must support for `conform` to judge it by this scenario."},
    {"complaints", &shape_text_list,
     "What a customer would write about it, by which `orgsim find` finds a bundled scenario."},
    {"mustHappen", SHAPE_MAP_OF(&shape_any_map),
     "The trouble without which it proves nothing. Each key says it in words, and its value is a kind of "
     "journal entry with a pattern. Its faults must fire in any case."},
    {"symptom", &shape_text,
     "An error text that must appear in its journal, by which `orgsim find` finds it."},
    {"cause", &shape_text, "Why the error or the loss happens, for `orgsim find`."},
    {"remedy", &shape_text, "What to do about it, for `orgsim find`."},
    {"clock", &shape_instant,
     "Where the calendar starts. Default: 2026-01-05T10:00:00Z; with a live client, now."},
    {"org", SHAPE_EITHER_OF(&shape_text, &org_shape),
     "A bundled org's name, a path, or the org itself. Default: `default`."},
    {"sender", &shape_any, "The settings of a channel, or a list of them. The connection is filled in."},
    {"credentials", &credentials_shape,
     "Aliases beside the default ones, which hold the org's first user and app."},
    {"flow", SHAPE_EITHER_OF(&shape_text, &flow_shape),
     "A bundled flow's name, a path, or the flow itself. Default: `forward`."},
    {"vars", &shape_any_map,
     "Values that replace `${NAME}` anywhere in the file, so that a case can change them."},
    {"cases", SHAPE_MAP_OF(&shape_any_map),
     "Runs the file once for each case, with the case's keys merged over its own."},
    {"steps", &step_list_shape, "What happens, in order. At least one must be `expect`.", true},
    {0},
};

const struct shape scenario_shape = {SHAPE_RECORD, "scenario", .keys = scenario_keys};

static void scenario_free(void *data)
{
    struct scenario *scenario = data;
    g_free(scenario->name);
    g_free(scenario->id);
    g_free(scenario->wanted_id);
    g_free(scenario->case_name);
    g_free(scenario->file);
    node_unref(scenario->root);
    node_unref(scenario->org);
    g_free(scenario);
}

GPtrArray *scenario_list_new(void)
{
    return g_ptr_array_new_with_free_func(scenario_free);
}

/* One growth counts for all the cases of a file. */
struct case_filling {
    const struct node *vars;
    struct node_growth *growth;
    GError **error;
};

static bool charge(const struct case_filling *filling, const struct node *added, const struct node *at)
{
    return node_charge(filling->growth, added, "variables", at, filling->error);
}

/* Placeholders that are not variables, and `$${`, are left for whoever they belong to. */
static struct node *fill_scalar(const struct case_filling *filling, const struct node *scalar)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *rest = scalar->text, *open, *close;
    bool filled = false;
    while ((open = strstr(rest, "${")) && (close = strchr(open, '}'))) {
        g_autofree char *name = g_strndup(open + 2, (size_t)(close - open - 2));
        bool escaped = open > scalar->text && open[-1] == '$';
        const struct node *value = escaped ? NULL : node_get(filling->vars, name);
        if (value && !charge(filling, value, scalar))
            return NULL;
        if (value && open == scalar->text && !close[1])
            return node_ref(value);
        filled |= value && value->text;
        g_string_append_len(text, rest, (value && value->text ? open : close + 1) - rest);
        g_string_append(text, value && value->text ? value->text : "");
        rest = close + 1;
    }
    if (!filled)
        return node_ref(scalar);
    return charge(filling, scalar, scalar)
               ? node_new_scalar(g_string_append(text, rest)->str, scalar->quoted, scalar)
               : NULL;
}

/* What no variable touches is shared, not copied. */
static struct node *fill_vars(const struct case_filling *filling, const struct node *tree)
{
    if (!filling->vars || tree->kind == NODE_NULL)
        return node_ref(tree);
    if (tree->kind == NODE_SCALAR)
        return fill_scalar(filling, tree);
    g_autoptr(Node) copy = node_new(tree->kind, tree);
    bool changed = false;
    node_foreach (tree, entry) {
        g_autoptr(Node) key = entry->key ? fill_scalar(filling, entry->key) : NULL;
        struct node *value = key || !entry->key ? fill_vars(filling, entry->value) : NULL;
        if (!value)
            return NULL;
        bool unfit = key != entry->key && (key->kind != NODE_SCALAR || node_get(tree, key->text));
        changed |= key != entry->key || value != entry->value;
        node_add(copy, node_ref(unfit ? entry->key : key), value);
    }
    if (!changed)
        return node_ref(tree);
    filling->growth->values += tree->count;
    return charge(filling, NULL, tree) ? g_steal_pointer(&copy) : NULL;
}

/* A new reference to `root`, in whose flow the labels of the receiver's screen are replaced. */
static struct node *spell_flow(const struct node *root, GError **error)
{
    const struct node *flow = node_get(root, "flow");
    if (!node_is(flow, NODE_MAP))
        return node_ref(root);
    g_autoptr(Node) spelt = node_new(NODE_MAP, root);
    node_foreach (root, entry) {
        struct node *value = entry->value == flow ? flow_spell(flow, error) : node_ref(entry->value);
        if (!value)
            return NULL;
        node_add(spelt, node_ref(entry->key), value);
    }
    return g_steal_pointer(&spelt);
}

/* A new reference to `root`, with the settings of its iFlow's sender channel under its own. */
static struct node *add_iflow_sender(const struct node *root, GError **error)
{
    const struct node *own = node_get(root, "sender");
    g_autoptr(GError) why = NULL;
    g_autoptr(Node) sender =
        flow_file_merge_sender(node_get(root, "flow"), own, node_get(root, "credentials"), &why);
    if (why) {
        g_propagate_error(error, g_steal_pointer(&why));
        return NULL;
    }
    if (sender == own)
        return node_ref(root);
    struct node *with_sender = node_without(root, "sender");
    node_put(with_sender, "sender", g_steal_pointer(&sender));
    return with_sender;
}

/* Takes `written`. */
static bool set_root(struct scenario *scenario, struct node *written, GError **error)
{
    g_autoptr(Node) spelt = spell_flow(written, error);
    g_autoptr(Node) owned = spelt ? add_iflow_sender(spelt, error) : NULL;
    const struct node *root = owned;
    node_unref(written);
    bool is_sound = root && shape_check(&scenario_shape, root, error) &&
                    must_happen_check(node_get(root, "mustHappen"), error);
    g_autoptr(Node) org = is_sound ? org_file_resolve(node_get(root, "org"), error) : NULL;
    if (!org)
        return false;
    node_unref(scenario->root);
    node_unref(scenario->org);
    scenario->root = g_steal_pointer(&owned);
    scenario->org = upsert_keys_mark(org, node_get(root, "flow"));
    return true;
}

bool scenario_replace(struct scenario *scenario, const char *key, const struct node *value, GError **error)
{
    struct node *root = node_without(scenario->root, value ? "" : key);
    if (value)
        node_put(root, key, node_ref(value));
    return set_root(scenario, root, error);
}

static bool has_id(const GPtrArray *list, const char *id)
{
    for (guint i = 0; i < list->len; i++)
        if (g_ascii_strcasecmp(((const struct scenario *)list->pdata[i])->id, id) == 0)
            return true;
    return false;
}

static char *make_id(const GPtrArray *list, const char *wanted)
{
    char *id = g_strdup(wanted);
    for (unsigned twin = 2; has_id(list, id); twin++) {
        g_free(id);
        id = g_strdup_printf("%s-%u", wanted, twin);
    }
    return id;
}

/* `twin` is an entry of `cases`, or NULL. */
static bool add_case(GPtrArray *list, const char *file, const struct node *base,
                     const struct node_entry *twin, struct node_growth *growth, GError **error)
{
    g_autoptr(Node) merged =
        twin && node_is(twin->value, NODE_MAP) ? node_merge(base, twin->value) : node_ref(base);
    const char *case_name = twin ? twin->key->text : NULL;
    if (node_get(merged, "cases"))
        return node_fail(node_key(merged, "cases"), error, "a case cannot have cases of its own");
    if (twin && node_get(twin->value, "extends"))
        return node_fail(node_key(twin->value, "extends"), error,
                         "a case cannot extend a file; put `extends` at the top");
    struct node *root = fill_vars(&(struct case_filling){node_get(merged, "vars"), growth, error}, merged);
    struct scenario *scenario = g_new0(struct scenario, 1);
    if (!root || !set_root(scenario, root, error)) {
        g_free(scenario);
        return false;
    }
    g_autofree char *stem = g_filename_display_basename(file);
    char *dot = strrchr(stem, '.');
    if (dot && dot != stem)
        *dot = '\0';
    const char *name = node_text(scenario->root, "name", stem);
    scenario->name = twin ? g_strdup_printf("%s [%s]", name, case_name) : g_strdup(name);
    g_autofree char *joined = g_strjoin(".", stem, case_name, NULL);
    scenario->wanted_id = result_safe_id(joined);
    scenario->id = make_id(list, scenario->wanted_id);
    scenario->case_name = g_strdup(case_name);
    scenario->file = g_filename_display_name(file);
    g_ptr_array_add(list, scenario);
    return true;
}

static bool add_cases(GPtrArray *list, const char *file, const struct node *document, GError **error)
{
    const struct node *cases = node_get(document, "cases");
    g_autoptr(Node) base = node_without(document, "cases");
    if (cases && !shape_check(shape_find(&scenario_shape, "cases")->shape, cases, error))
        return false;
    if (node_count(cases) > MAX_CASES)
        return node_fail(cases, error, "a file can have at most %d cases", MAX_CASES);
    struct node_growth growth = {0};
    node_foreach (cases, twin)
        if (!add_case(list, file, base, twin, &growth, error))
            return false;
    return node_count(cases) > 0 || add_case(list, file, base, NULL, &growth, error);
}

/* A mistake in a base may be one only for some of the scenarios that extend it. */
static bool blame(const char *path, GError **error)
{
    if (!error || !path || g_str_has_prefix((*error)->message, path))
        return false;
    g_autofree char *message = (*error)->message;
    (*error)->message = g_strdup_printf("%s\n  The scenario is %s.", message, path);
    return false;
}

bool scenario_blame(const struct scenario *scenario, GError **error)
{
    return scenario->has_base && blame(scenario->path, error);
}

/* `resolved` is `document` merged over its bases. */
static bool add_resolved(GPtrArray *list, const char *file, const struct node *document,
                         const struct node *resolved, GError **error)
{
    bool has_base = node_is(node_get(document, "extends"), NODE_SCALAR);
    guint first = list->len;
    if (!add_cases(list, file, resolved, error))
        return has_base && blame(document->place.file, error);
    for (guint i = first; i < list->len; i++) {
        struct scenario *scenario = list->pdata[i];
        scenario->has_base = has_base;
        scenario->path = document->place.file;
    }
    return true;
}

bool scenario_add(GPtrArray *list, const char *file, const struct node *document, GError **error)
{
    g_autoptr(Node) resolved = scenario_base_resolve(document, NULL, error);
    return resolved && add_resolved(list, file, document, resolved, error);
}

bool scenario_has_steps(const struct node *document)
{
    node_foreach (node_get(document, "cases"), twin)
        if (node_get(twin->value, "steps"))
            return true;
    return node_get(document, "steps") != NULL;
}

static bool has_key(const struct node *document, const char *const *keys)
{
    for (; *keys; keys++)
        if (node_get(document, *keys))
            return true;
    return false;
}

/* Whether it is a step that only a scenario takes, or looks like a mistyped `expect`. */
static bool is_scenario_step(const struct node *step)
{
    const struct shape *flow_step = shape_find(&flow_shape, "steps")->shape->item;
    node_foreach (node_is(step, NODE_MAP) ? step : NULL, entry) {
        const char *key = entry->key->text;
        bool has_its_form = step->count == 1 || node_is(entry->value, NODE_MAP);
        bool has_its_name = shape_find(&step_shape, key) || fail_distance(key, "expect") <= 2;
        if (has_its_form && has_its_name && !shape_find(flow_step, key))
            return true;
    }
    return false;
}

/* In any list at the top, however its key is spelled. */
static bool has_scenario_steps(const struct node *document)
{
    node_foreach (node_is(document, NODE_MAP) ? document : NULL, list)
        node_foreach (node_is(list->value, NODE_LIST) ? list->value : NULL, step)
            if (is_scenario_step(step->value))
                return true;
    return false;
}

bool scenario_is_other_file(const struct node *document)
{
    static const char *const consumer_or_workflow[] = {"command", "jobs", NULL};
    static const char *const only_send[] = {"state", "targetUrl", "credentialsFile", "caFile", NULL};
    static const char *const own[] = {"name", "cases", "org", "vars", "tags", NULL};
    const struct node *sender = node_get(document, "sender");
    if (has_scenario_steps(document))
        return false;
    node_foreach (node_get(document, "cases"), twin)
        if (has_scenario_steps(twin->value))
            return false;
    /* Beside a sender, any other list is a scenario's steps, however its key is spelled. */
    node_foreach (sender ? document : NULL, entry)
        if (entry->value != sender && node_is(entry->value, NODE_LIST))
            return false;
    return has_key(document, consumer_or_workflow) || has_key(document, only_send) || !has_key(document, own);
}

/* Where a walk through folders has got to. `hidden` is the length of the prefix that reports leave out. */
struct folder_walk {
    GPtrArray *list;
    size_t hidden;
    unsigned depth;
    GHashTable *bases;   /* the real paths of the files that were extended */
    GPtrArray *stepless; /* the documents that are wrong unless they turn out to be bases */
};

static bool is_found_scenario(const struct node *document)
{
    return !scenario_is_other_file(document) || scenario_base_is_named(document);
}

static bool load_document(struct folder_walk walk, const char *path, const struct node *document,
                          GError **error)
{
    g_autoptr(Node) resolved = scenario_base_resolve(document, walk.bases, error);
    if (!resolved)
        return false;
    if (scenario_has_steps(resolved))
        return add_resolved(walk.list, path + walk.hidden, document, resolved, error);
    bool is_meant_to_run = walk.depth == 0 || node_get(document, "name");
    if (is_meant_to_run)
        g_ptr_array_add(walk.stepless, node_ref(document));
    return true;
}

static bool load_path(struct folder_walk walk, const char *path, GError **error);

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool load_folder(struct folder_walk walk, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GDir) folder = g_dir_open(path, 0, &cause);
    g_autoptr(GPtrArray) children = g_ptr_array_new_with_free_func(g_free);
    if (!folder)
        return fail(error, FAIL_INPUT, "%s", cause->message);
    if (++walk.depth > MAX_FOLDER_DEPTH)
        return fail(error, FAIL_INPUT, "%s: folders nest more than %d deep", path, MAX_FOLDER_DEPTH);

    for (const char *name; (name = g_dir_read_name(folder));)
        if (name[0] != '.' && !g_str_equal(name, "node_modules"))
            g_ptr_array_add(children, g_build_filename(path, name, NULL));
    g_ptr_array_sort(children, compare_paths);
    for (guint i = 0; i < children->len; i++)
        if (!load_path(walk, children->pdata[i], error))
            return false;
    return true;
}

/* Most JSON beside scenarios is data, some of it broken on purpose, so only what has steps is taken. */
static bool load_found_json(struct folder_walk walk, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(Node) document = yaml_load(path, &cause);
    g_autofree char *text = document ? NULL : text_load(path, MAX_BROKEN_BYTES, NULL, NULL);
    if (text && strstr(text, "\"steps\"") && strstr(text, "\"expect\""))
        return fail(error, FAIL_INPUT, "%s", cause->message);
    bool has_steps = node_get(document, "steps") || has_scenario_steps(document);
    bool is_scenario = (has_steps && !scenario_is_other_file(document)) || scenario_base_is_named(document);
    return !is_scenario || load_document(walk, path, document, error);
}

static bool load_path(struct folder_walk walk, const char *path, GError **error)
{
    bool found = walk.depth > 0; /* and not asked for by name */
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return load_folder(walk, path, error);
    if (found && g_str_has_suffix(path, ".json"))
        return load_found_json(walk, path, error);
    if (found && !g_regex_match_simple("\\.ya?ml$", path, G_REGEX_CASELESS | G_REGEX_RAW, 0))
        return true;
    g_autoptr(Node) document = yaml_load(path, error);
    return document &&
           ((found && !is_found_scenario(document)) || load_document(walk, path, document, error));
}

static bool check_stepless(struct folder_walk walk, GError **error)
{
    for (guint i = 0; i < walk.stepless->len; i++) {
        const struct node *document = walk.stepless->pdata[i];
        g_autofree char *real = path_real(document->place.file);
        if (!g_hash_table_contains(walk.bases, real))
            return node_fail(document, error,
                             "scenario needs the key \"steps\"; only a base may do without, and no scenario "
                             "here extends this file");
    }
    return true;
}

static bool load_paths(GPtrArray *list, const char *const *paths, size_t hidden, GError **error)
{
    g_autoptr(GHashTable) bases = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) stepless = g_ptr_array_new_with_free_func((GDestroyNotify)node_unref);
    struct folder_walk walk = {.list = list, .hidden = hidden, .bases = bases, .stepless = stepless};
    const char *empty = NULL;
    for (; *paths; paths++) {
        guint before = list->len;
        if (!load_path(walk, *paths, error))
            return false;
        if (!empty && list->len == before && g_file_test(*paths, G_FILE_TEST_IS_DIR))
            empty = *paths;
    }
    return check_stepless(walk, error) &&
           (!empty || fail(error, FAIL_INPUT, "%s: there is no scenario file in this folder", empty));
}

bool scenario_load_all(GPtrArray *list, const char *const *paths, GError **error)
{
    return load_paths(list, paths, 0, error);
}

bool scenario_load(GPtrArray *list, const char *path, GError **error)
{
    return load_paths(list, (const char *const[]){path, NULL}, 0, error);
}

bool scenario_load_bundled(GPtrArray *list, const char *folder, GError **error)
{
    g_autofree char *path = text_bundled_path(folder);
    return load_paths(list, (const char *const[]){path, NULL}, strlen(path) - strlen(folder), error);
}

bool scenario_lists(const struct scenario *scenario, const char *key, const char *word)
{
    node_foreach (node_get(scenario->root, key), entry)
        if (g_strcmp0(entry->value->text, word) == 0)
            return true;
    return false;
}
