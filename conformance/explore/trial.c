#include "conformance/explore/trial.h"

#include "base/json_text.h"
#include "base/text.h"
#include "base/yaml.h"
#include "conformance/anchor.h"
#include "conformance/runner.h"
#include "conformance/steps/rehearse.h"
#include "sender/flow_file.h"

/* Every scenario's keys but those that speak of its own story. */
static struct node *setting_of(const struct scenario *scenario)
{
    static const char *const keys[] = {"clock", "org", "sender", "credentials", "flow"};
    struct node *root = node_new(NODE_MAP, scenario->root);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        if (node_get(scenario->root, keys[i]))
            node_put(root, keys[i], node_ref(node_get(scenario->root, keys[i])));
    return root;
}

static json_t *first_breach(const json_t *element)
{
    const json_t *failure = json_object_get(element, "failure");
    const json_t *finding = json_array_get(json_object_get(element, "findings"), 0);
    const char *message = json_text_or(failure, "message", "");
    if (json_integer_value(json_object_get(failure, "exit")) == FAIL_HARNESS)
        return json_pack("{ssss}", "key", "harness", "text", message);
    if (json_object_get(failure, "line") && !strstr(message, ": expect standard: "))
        return json_pack("{ss}", "failedStep", message);
    if (!g_str_equal(json_text_or(finding, "verdict", ""), "fail"))
        return json_object();
    g_autoptr(GString) remedies = g_string_new(NULL);
    result_append_remedies(remedies, element);
    const json_t *best = json_array_get(json_object_get(element, "remedies"), 0);
    return json_pack("{ssssssss*}", "key", json_text_or(finding, "key", ""), "text",
                     json_text_or(finding, "text", ""), "remedies", remedies->str, "remedy",
                     json_text_or(best, "text", json_text_or(finding, "remedy", NULL)));
}

/* Borrows all but its root from the trial's scenario. */
static struct scenario variant_of(const struct trial *trial, const struct node *steps)
{
    struct scenario variant = *trial->scenario;
    variant.root = setting_of(trial->scenario);
    node_put(variant.root, "steps", trouble_close(trial->trouble, steps, standard_names[trial->standard]));
    return variant;
}

bool trial_is_valid(const struct trial *trial, const struct node *steps)
{
    struct scenario variant = variant_of(trial, steps);
    g_autoptr(Node) root = variant.root;
    g_autoptr(GPtrArray) list = g_ptr_array_new();
    g_autoptr(GError) error = NULL;
    g_ptr_array_add(list, &variant);
    return shape_check(&scenario_shape, root, &error) &&
           rehearse_scenarios(list, &builtin_subject, trial->sender, NULL, &error);
}

static json_t *run_builtin(const struct trial *trial, const struct scenario *variant)
{
    g_autoptr(json_t) element = runner_run(&(struct runner){&builtin_subject, trial->sender}, variant);
    json_t *verdict = first_breach(element);
    json_object_set(verdict, "fates", json_object_get(element, "fates"));
    return verdict;
}

json_t *trial_run(const struct trial *trial, const struct node *steps)
{
    struct scenario variant = variant_of(trial, steps);
    json_t *verdict = trial->outside ? outside_run(trial->outside, &variant) : run_builtin(trial, &variant),
           *count;
    node_unref(variant.root);
    json_int_t events = 0;
    const char *fate;
    json_object_foreach (json_object_get(verdict, "fates"), fate, count)
        events += json_integer_value(count);
    json_object_set_new(verdict, "events", json_integer(events));
    return verdict;
}

static bool is_bundled(const struct node *reference, const char *folder)
{
    g_auto(GStrv) names = text_bundled_names(folder);
    return node_is(reference, NODE_NULL) ||
           (node_is(reference, NODE_SCALAR) && g_strv_contains((const char *const *)names, reference->text));
}

/* Replaces the path under `key` by what its file holds. */
static void write_out(struct node *root, const char *key, const char *bundled_folder)
{
    const struct node *reference = node_get(root, key);
    if (!node_is(reference, NODE_SCALAR) || is_bundled(reference, bundled_folder))
        return;
    g_autofree char *path = anchor_path(reference);
    struct node *loaded = yaml_load(path, NULL);
    node_put(root, key, loaded ? loaded : node_new_scalar(path, true, reference));
}

char *trial_write(const struct trial *trial, const struct node *steps, const json_t *verdict,
                  const char *origin)
{

    g_autofree char *name =
        g_strdup_printf("%s, with trouble: %s", trial->scenario->name, json_text_or(verdict, "key", ""));
    g_autoptr(json_t) story =
        json_pack("{ssss*ss*}", "name", name, "cause", json_text_or(verdict, "text", NULL), "remedy",
                  json_text_or(verdict, "remedy", NULL));
    g_autoptr(Node) root = node_from_json(story, NULL);
    g_autoptr(Node) setting = setting_of(trial->scenario);
    node_foreach (setting, entry)
        node_add(root, node_ref(entry->key), node_ref(entry->value));
    write_out(root, "flow", "fixtures/flows");
    write_out(root, "org", "fixtures/orgs");
    if (!is_bundled(node_get(node_get(root, "flow"), "extends"), "fixtures/flows"))
        node_put(root, "flow", flow_file_read(node_get(root, "flow"), NULL));
    if (!is_bundled(node_get(node_get(root, "org"), "extends"), "fixtures/orgs"))
        node_put(root, "org", node_ref(trial->scenario->org));
    node_put(root, "steps", trouble_close(trial->trouble, steps, standard_names[trial->standard]));

    g_autoptr(Node) anchored = anchor_files(root);
    g_autofree char *line = g_strdelimit(g_strdup(origin), "\r\n", ' ');
    GString *text = g_string_new(NULL);
    g_string_printf(text, "# %s\n", line);
    yaml_write(text, anchored);
    return g_string_free(text, FALSE);
}
