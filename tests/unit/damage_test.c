/* No check passes idly: each bundled scenario must fail once one of its expected values has been damaged.
 * ORGSIM_SEED chooses other values, and ORGSIM_RUNS damages each scenario more often. */
#include "unit.h"

#include "conformance/runner.h"
#include "conformance/steps/rehearse.h"

/* Counts down the values that it passes, and damages the one at which it reaches 0. */
struct damage {
    int64_t countdown;
    const struct node *victim;
};

static struct node *damaged_scalar(const struct node *value, const char *key)
{
    int64_t number;
    bool truth;
    g_autofree char *text = NULL;
    bool is_number = node_as_integer(value, &number);
    if (g_str_equal(key, "$gte") || g_str_equal(key, "$lte"))
        text =
            g_strdup(key[1] == 'g' ? (is_number ? "99999999999999" : "9999d") : (is_number ? "-1" : "0ms"));
    else if (g_str_equal(key, "$type"))
        text = g_strdup(g_strcmp0(value->text, "array") == 0 ? "object" : "array");
    else if (g_str_equal(key, "$xpath"))
        text = g_strdup_printf("not(%s)", value->text);
    else if (is_number)
        text = g_strdup_printf("%" G_GINT64_FORMAT, number + 1);
    else if (node_as_boolean(value, &truth))
        text = g_strdup(truth ? "false" : "true");
    else
        text = g_strconcat(value->text ? value->text : "", "~", NULL);
    return node_new_scalar(text, value->quoted, value);
}

/* What stands under `$not` is left alone, since damage there makes it easier to meet. */
static struct node *damaged(const struct node *tree, const char *key, struct damage *damage)
{
    bool is_spared =
        g_strv_contains((const char *const[]){"$not", "standard", "within", "ignore", NULL}, key);
    if (is_spared)
        return node_ref(tree);
    if (tree->kind == NODE_SCALAR || tree->kind == NODE_NULL) {
        damage->victim = --damage->countdown == 0 ? tree : damage->victim;
        return damage->countdown == 0 ? damaged_scalar(tree, key) : node_ref(tree);
    }
    struct node *copy = node_new(tree->kind, tree);
    node_foreach (tree, entry)
        node_add(copy, entry->key ? node_ref(entry->key) : NULL,
                 damaged(entry->value, entry->key ? entry->key->text : key, damage));
    return copy;
}

static struct node *damaged_steps(const struct node *steps, struct damage *damage)
{
    struct node *copy = node_new(NODE_LIST, steps);
    node_foreach (steps, step)
        node_append(copy, node_get(step->value, "expect") ? damaged(step->value, "", damage)
                                                          : node_ref(step->value));
    return copy;
}

static bool passes(struct scenario *scenario, const struct node *steps)
{
    static const struct builtin_config config = {0};
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_autoptr(GError) error = NULL;
    g_ptr_array_add(one, scenario);
    if (!scenario_replace(scenario, "steps", steps, &error) ||
        !rehearse_scenarios(one, &builtin_subject, &config, NULL, &error))
        return false;
    g_autoptr(json_t) result =
        runner_run(&(struct runner){.subject = &builtin_subject, .config = &config}, scenario);
    return result_status_of(result) == RESULT_PASSED;
}

static guint64 number_from(const char *variable, guint64 fallback)
{
    return g_getenv(variable) ? g_ascii_strtoull(g_getenv(variable), NULL, 10) : fallback;
}

static void test_a_damaged_expectation_fails(void **state)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) scenarios = scenario_list_new();
    g_autoptr(GString) idle = g_string_new(NULL);
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)number_from("ORGSIM_SEED", 1));
    unsigned tried = 0;
    if (!scenario_load_bundled(scenarios, "scenarios", &error))
        fail_msg("%s", error->message);
    assert_true(
        passes(scenarios->pdata[0], node_get(((struct scenario *)scenarios->pdata[0])->root, "steps")));

    for (guint i = 0; i < scenarios->len; i++) {
        struct scenario *scenario = scenarios->pdata[i];
        g_autoptr(Node) steps = node_ref(node_get(scenario->root, "steps"));
        struct damage count = {0};
        node_unref(damaged_steps(steps, &count));
        for (guint64 run = 0; count.countdown < 0 && run < number_from("ORGSIM_RUNS", 1); run++, tried++) {
            struct damage damage = {.countdown = g_rand_int_range(random, 1, (gint32)-count.countdown + 1)};
            g_autoptr(Node) broken = damaged_steps(steps, &damage);
            g_assert(damage.victim);
            if (passes(scenario, broken))
                g_string_append_printf(idle, "%s:%u:%u in %s\n", scenario->file, damage.victim->place.line,
                                       damage.victim->place.column, scenario->name);
        }
    }
    assert_true(tried > scenarios->len / 2);
    assert_string_equal(idle->str, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_a_damaged_expectation_fails)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
