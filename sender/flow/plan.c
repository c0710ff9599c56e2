#include "sender/flow/plan.h"

#include "sender/credentials.h"
#include "sender/flow/mail.h"
#include "sender/flow/queues.h"
#include "sender/flow/scope.h"
#include "sender/flow/script.h"
#include "sender/flow/steps.h"
#include "sender/label.h"
#include "sender/url.h"

static const struct shape process_shape = {
    SHAPE_RECORD, "flow process",
    .keys = SHAPE_KEYS({"steps", &flow_steps_shape, "What the process does.", true},
                       {"onError", &flow_steps_shape,
                        "Runs when one of them fails. If it reaches its end, the caller goes on."},
                       {"ownProperties", &shape_boolean,
                        "Whether it starts without the caller's properties, and leaves it none."})};

const struct shape flow_shape = {
    SHAPE_RECORD, "flow",
    .keys = SHAPE_KEYS(
        {"extends", &shape_text,
         "A bundled name or a path, to start from. Mappings merge, and lists replace."},
        {"description", &shape_text, "What the flow is for."},
        {"iflow", SHAPE_EITHER_OF(&shape_text, &shape_text_list),
         "An exported iFlow to start from, as a zip file or a folder; or a list, with the iFlows and script "
         "collections that it uses."},
        {"parameters", SHAPE_MAP_OF(&shape_text), "With `iflow`: values for its externalised parameters."},
        {"stubs", SHAPE_MAP_OF(SHAPE_EITHER_OF(&flow_steps_shape, &set_shape)),
         "With `iflow`: for the name of a step or receiver, the steps that replace it, or its answer."},
        {"steps", &flow_steps_shape, "What happens to each message."},
        {"onError", &flow_steps_shape,
         "The exception subprocess. If it reaches its end, the message counts as processed."},
        {"processes", SHAPE_MAP_OF(SHAPE_EITHER_OF(&flow_steps_shape, &process_shape)),
         "Named lists of steps, for `call` and for queues."},
        {"queues", SHAPE_MAP_OF(&queue_shape), "Named retry queues, for `enqueue`."},
        {"namespaces", SHAPE_MAP_OF(&shape_text), "The prefixes that its XPath expressions use."},
        {"valueMappings", SHAPE_LIST_OF(SHAPE_MAP_OF(&shape_text)),
         "For scripts: groups of values that mean the same, each under `AGENCY:IDENTIFIER`."},
        {"jars", &shape_text_list, "Libraries that its scripts import."},
        {"smtp", &mail_server_shape, "The server that `mail` steps use under `orgsim send`."},
        {"trace", &shape_duration,
         "For how long after the start named steps journal their input. By default they always do."})};

const struct node *plan_process(const struct flow_plan *plan, const char *name)
{
    return node_get(node_get(plan->root, "processes"), name);
}

const struct node *process_steps(const struct node *process)
{
    return node_is(process, NODE_MAP) ? node_get(process, "steps") : process;
}

/* A bare `onError:` must not swallow errors; `onError: []` says so on purpose. */
const struct node *process_on_error(const struct node *process)
{
    const struct node *handler = node_is(process, NODE_MAP) ? node_get(process, "onError") : NULL;
    return node_is(handler, NODE_LIST) ? handler : NULL;
}

char *plan_folder_of(const struct node *node)
{
    return g_path_get_dirname(node->place.file ? node->place.file : ".");
}

static const char **names_of(const struct node *map)
{
    const char **names = g_new0(const char *, node_count(map) + 1);
    for (unsigned i = 0; i < node_count(map); i++)
        names[i] = map->entries[i].key->text;
    return names;
}

static bool check_defined(const char *const *names, const char *what, const struct node *name, GError **error)
{
    return g_strv_contains(names, name->text) || node_fail_unknown(name, error, what, name->text, names);
}

bool plan_check_call(struct flow_plan *plan, const struct node *name, GError **error)
{
    if (strstr(name->text, "${"))
        return scope_check_templates(name, error);
    return check_defined(plan->processes, "process", name, error);
}

bool plan_check_enqueue(struct flow_plan *plan, const struct node *name, GError **error)
{
    return check_defined(plan->queues, "queue", name, error);
}

void plan_note_alias(struct flow_plan *plan, const struct node *alias)
{
    if (node_is(alias, NODE_SCALAR))
        g_ptr_array_add(plan->aliases, (void *)alias);
}

bool plan_check_steps(struct flow_plan *plan, const struct node *steps, GError **error)
{
    node_foreach (steps, entry) {
        const struct step_kind *kind = step_kind_of(entry->value);
        const struct node *arguments = node_get(entry->value, kind->key.name);
        if (kind->key.shape->kind != SHAPE_RECORD && node_is(arguments, NODE_NULL))
            return node_fail(entry->value, error, "`%s` needs a value", kind->key.name);
        if (node_get(entry->value, "function") && !node_get(entry->value, "groovy"))
            return node_fail(node_key(entry->value, "function"), error,
                             "`function` belongs to a `groovy` step");
        plan->acts |= kind->acts;
        g_ptr_array_add(plan->all_steps, entry->value);
        if (kind->check && !kind->check(plan, arguments, error))
            return false;
    }
    return true;
}

static bool check_process(struct flow_plan *plan, const struct node *process, GError **error)
{
    return plan_check_steps(plan, process_steps(process), error) &&
           plan_check_steps(plan, process_on_error(process), error);
}

static bool check(struct flow_plan *plan, GError **error)
{
    const struct node *root = plan->root;
    if (!shape_check(&flow_shape, root, error))
        return false;
    plan->processes = names_of(node_get(root, "processes"));
    plan->queues = names_of(node_get(root, "queues"));
    plan->steps = process_steps(root);
    plan->on_error = process_on_error(root);
    if (!node_is(plan->steps, NODE_LIST))
        return node_fail(root, error, "a flow needs `steps`; write `steps: []` for one that does nothing");
    if (!check_process(plan, root, error))
        return false;
    node_foreach (node_get(root, "processes"), entry)
        if (!check_process(plan, entry->value, error))
            return false;
    node_foreach (node_get(root, "queues"), entry)
        if (!queue_check(plan, entry->value, error))
            return false;
    return mail_check_server(node_get(root, "smtp"), error);
}

struct node *flow_spell(const struct node *value, GError **error)
{
    return label_spell(&flow_receiver_screen, &flow_shape, value, error);
}

struct flow_plan *flow_plan_new(const struct node *root, GError **error)
{
    struct flow_plan *plan = g_new0(struct flow_plan, 1);
    plan->aliases = g_ptr_array_new();
    plan->all_steps = g_ptr_array_new();
    plan->scripts = g_ptr_array_new();
    plan->programs = json_array();
    plan->root = node_ref(root);
    if (check(plan, error))
        return plan;
    flow_plan_free(plan);
    return NULL;
}

void flow_plan_free(struct flow_plan *plan)
{
    if (!plan)
        return;
    g_ptr_array_unref(plan->aliases);
    g_ptr_array_unref(plan->all_steps);
    g_ptr_array_unref(plan->scripts);
    json_decref(plan->programs);
    json_decref(plan->iflow_report);
    g_free(plan->processes);
    g_free(plan->queues);
    node_unref(plan->root);
    g_free(plan);
}

const char *const *flow_plan_queues(const struct flow_plan *plan)
{
    return plan->queues;
}

const GPtrArray *flow_plan_steps(const struct flow_plan *plan)
{
    return plan->all_steps;
}

bool flow_plan_confine(const struct flow_plan *plan, bool allow_exec, GError **error)
{
    if (plan->own_url)
        return node_fail(
            plan->own_url, error,
            "a scenario reaches only the simulated target: leave `url` out, or give just a path");
    if (plan->exec && !allow_exec)
        return node_fail(plan->exec, error, "this flow runs a %s; pass --allow-exec if you trust it",
                         node_is(plan->exec, NODE_LIST) ? "command" : "script");
    return true;
}

static bool check_alias(const struct node *alias, const struct flow_env *env, GError **error)
{
    return !node_is(alias, NODE_SCALAR) || credentials_find(env->credentials, alias->text) ||
           node_fail(alias, error, "no credential is deployed under the alias \"%s\"", alias->text);
}

bool plan_check_env(const struct flow_plan *plan, const struct flow_env *env, GError **error)
{
    if (plan->iflow_report && !env->simulated)
        return node_fail(node_get(plan->root, "iflow"), error,
                         "an iFlow runs only in a scenario, where the mock target stands for its receivers");
    if (plan->needs_target && !env->target_url)
        return node_fail(
            plan->needs_target, error,
            "this step posts to the target, and there is none: set `targetUrl`, or give a whole `url`");
    if (plan->signs_target && !url_is_confidential(env->target_url))
        return node_fail(
            plan->signs_target, error,
            "a credential is sent only over https, or to this machine, and `targetUrl` is neither");
    for (unsigned i = 0; i < plan->aliases->len; i++)
        if (!check_alias(plan->aliases->pdata[i], env, error))
            return false;
    if (!script_check_machine(plan, error))
        return false;
    if (env->simulated)
        return flow_plan_confine(plan, true, error);

    const struct node *smtp = node_get(plan->root, "smtp");
    if (plan->mail && node_is(smtp, NODE_NULL))
        return node_fail(plan->mail, error, "mail needs a server: add `smtp: {url, from}` to the flow");
    return check_alias(node_get(smtp, "credential"), env, error);
}
