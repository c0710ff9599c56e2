#include "conformance/consumer/variables.h"

#include "base/template.h"
#include "base/text.h"
#include "base/tls.h"

#include <errno.h>

static const char *const names[] = {
    "loginUrl",
    "tlsLoginUrl",
    "pubsubEndpoint",
    "pubsubHost",
    "pubsubPort",
    "pubsubTlsEndpoint",
    "pubsubTlsHost",
    "pubsubTlsPort",
    "caFile",
    "trustStore",
    "trustStorePassword",
    "orgId",
    "username",
    "password",
    "clientId",
    "clientSecret",
    "channel",
    "managedSubscription",
    "query",
    "targetUrl",
    "stateDir",
    "settings",
    NULL,
};

static const char *const templated_keys[] = {"command",   "env",      "reset", "observe",
                                             "breakSink", "mendSink", NULL};

/* With no variables, only the name is checked. One that a scenario has no use for is empty. */
static bool look_up(const char *name, const struct node *at, GString *out, void *variables, GError **error)
{
    if (!g_strv_contains(names, name))
        return node_fail_unknown(at, error, "name", name, names);
    const char *value = json_string_value(json_object_get(variables, name));
    g_string_append(out, value ? value : "");
    return true;
}

static struct node *fill(const struct consumer *consumer, const json_t *variables, const char *key,
                         GError **error)
{
    const struct node *tree = node_get(consumer->file, key);
    if (!tree)
        return node_new(NODE_NULL, NULL);
    return consumer->templates ? template_expand_tree(tree, look_up, (void *)variables, error)
                               : node_ref(tree);
}

bool variables_check(const struct consumer *consumer, GError **error)
{
    node_foreach (node_get(consumer->file, "env"), entry)
        if (strchr(entry->key->text, '='))
            return node_fail(entry->key, error,
                             "the name of a variable cannot hold \"=\"; write NAME: VALUE");
    for (const char *const *key = templated_keys; *key; key++) {
        g_autoptr(Node) filled = fill(consumer, NULL, *key, error);
        if (!filled)
            return false;
    }
    return true;
}

static void put(json_t *variables, const char *name, const char *value)
{
    if (value)
        json_object_set_new(variables, name, json_string(value));
}

/* From "pubsubEndpoint" come "pubsubHost" and "pubsubPort". */
static void split_endpoint(json_t *variables, const char *stem)
{
    g_autofree char *endpoint_name = g_strconcat(stem, "Endpoint", NULL);
    g_autofree char *host_name = g_strconcat(stem, "Host", NULL);
    g_autofree char *port_name = g_strconcat(stem, "Port", NULL);
    const char *endpoint = json_string_value(json_object_get(variables, endpoint_name));
    const char *colon = strrchr(endpoint, ':');
    json_object_set_new(variables, host_name, json_stringn(endpoint, (size_t)(colon - endpoint)));
    put(variables, port_name, colon + 1);
}

static void put_source(json_t *variables, const struct scenario *scenario)
{
    const struct node *sender = node_get(scenario->root, "sender");
    const char *managed = node_text(sender, "managedSubscriptionName", NULL);
    const struct node *subscription =
        node_get(node_get(scenario->org, "managedSubscriptions"), managed ? managed : "");
    const struct node *integration =
        node_get(node_get(scenario->org, "skyvva"), node_text(sender, "integration", ""));
    const struct node *interface =
        node_get(node_get(integration, "interfaces"), node_text(sender, "interface", ""));
    put(variables, "channel", node_text(subscription, "topicName", node_text(sender, "channelName", NULL)));
    put(variables, "managedSubscription", managed);
    put(variables, "timeZone", node_text(node_get(sender, "scheduler"), "timeZone", NULL));
    put(variables, "query", node_text(interface, "query", NULL));
}

static bool save_settings(const json_t *variables, const struct scenario *scenario, const char *path,
                          GError **error)
{
    g_autoptr(json_t) settings = json_deep_copy(variables);
    static const char *const keys[] = {"sender", "flow", NULL};
    for (const char *const *key = keys; *key; key++)
        if (node_get(scenario->root, *key))
            json_object_set_new(settings, *key, node_to_json(node_get(scenario->root, *key)));
    g_autofree char *text = jw_dump(settings);
    return text_save(path, text, strlen(text), error);
}

json_t *variables_prepare(const struct consumer *consumer, const struct scenario *scenario,
                          const struct world *world, GError **error)
{
    g_autofree char *folder = g_build_filename(consumer->scratch, "XXXXXX", NULL);
    g_autofree char *state = g_mkdtemp(folder) ? g_build_filename(folder, "state", NULL) : NULL;
    if (!state || g_mkdir_with_parents(state, 0700) != 0) {
        fail(error, FAIL_HARNESS, "cannot make a folder in %s: %s", consumer->scratch, g_strerror(errno));
        return NULL;
    }
    g_autofree char *settings = g_build_filename(folder, "settings.json", NULL);
    g_autoptr(json_t) variables = world_connection(world);
    split_endpoint(variables, "pubsub");
    split_endpoint(variables, "pubsubTls");
    put(variables, "trustStore", consumer->trust_store);
    put(variables, "trustStorePassword", TLS_TRUST_STORE_PASSWORD);
    put_source(variables, scenario);
    put(variables, "stateDir", state);
    put(variables, "settings", settings);
    return save_settings(variables, scenario, settings, error) ? g_steal_pointer(&variables) : NULL;
}

static char *variable_name(const char *name)
{
    GString *variable = g_string_new("ORGSIM_");
    for (; *name; name++) {
        if (g_ascii_isupper(*name))
            g_string_append_c(variable, '_');
        g_string_append_c(variable, g_ascii_toupper(*name));
    }
    return g_string_free(variable, false);
}

/* gRPC clients send even a call to localhost through a proxy that the environment names. */
static char **bypass_proxy(char **environment, const char *variable)
{
    g_autofree char *hosts =
        g_strjoin(",", "localhost,127.0.0.1", g_environ_getenv(environment, variable), NULL);
    return g_environ_setenv(environment, variable, hosts, true);
}

static char **make_environment(const json_t *variables, const struct node *own)
{
    char **environment = g_get_environ();
    for (const char *const *name = names; *name; name++) {
        g_autofree char *variable = variable_name(*name);
        const char *value = json_string_value(json_object_get(variables, *name));
        environment = value ? g_environ_setenv(environment, variable, value, true)
                            : g_environ_unsetenv(environment, variable);
    }
    environment = bypass_proxy(environment, "no_proxy");
    environment = bypass_proxy(environment, "NO_PROXY");
    if (json_object_get(variables, "timeZone"))
        environment = g_environ_setenv(environment, "TZ",
                                       json_string_value(json_object_get(variables, "timeZone")), true);
    node_foreach (own, entry)
        environment =
            g_environ_setenv(environment, entry->key->text, node_text(entry->value, NULL, ""), true);
    return environment;
}

struct process *variables_start(const struct consumer *consumer, const json_t *variables, const char *key,
                                struct loop *loop, struct process_plan plan, GError **error)
{
    g_autoptr(Node) words = fill(consumer, variables, key, error);
    g_autoptr(Node) own = words ? fill(consumer, variables, "env", error) : NULL;
    if (!own)
        return NULL;
    g_auto(GStrv) environment = make_environment(variables, own);
    g_autoptr(GPtrArray) argv = g_ptr_array_new();
    node_foreach (words, word)
        g_ptr_array_add(argv, (void *)node_text(word->value, NULL, ""));
    g_ptr_array_add(argv, NULL);
    if (plan.traced)
        environment = tracer_environment(environment);
    plan.argv = (char **)argv->pdata;
    plan.envp = environment;
    plan.folder = consumer->folder;
    return process_start(loop, &plan, error);
}

void variables_write(const json_t *variables, GString *out)
{
    for (const char *const *name = names; strcmp(*name, "stateDir") != 0; name++) {
        g_autofree char *variable = variable_name(*name);
        const char *value = json_string_value(json_object_get(variables, *name));
        if (value)
            g_string_append_printf(out, "  %s=%s\n", variable, value);
    }
}
