#include "conformance/steps/sender_names.h"

#include "sender/flow_file.h"
#include "sender/settings_table.h"
#include "sim/bus/channels.h"
#include "sim/bus/managed.h"
#include "sim/bus/topic.h"
#include "sim/org.h"

typedef bool name_check(const struct org *org, const char *name, const struct node *at, GError **error);

/* A name with a placeholder has no value yet. */
static bool is_known(struct org_stages orgs, name_check *check, const char *name, const struct node *at,
                     GError **error)
{
    return !name || strstr(name, "${") || check(orgs.first, name, at, NULL) ||
           check(orgs.last, name, at, error);
}

/* Settings. */

static void add_settings(GPtrArray *all, const struct node *given)
{
    struct node *spelt = node_is(given, NODE_MAP) ? settings_table_spell(given, NULL) : NULL;
    if (spelt)
        g_ptr_array_add(all, spelt);
    node_foreach (node_is(given, NODE_LIST) ? given : NULL, entry)
        add_settings(all, entry->value);
}

static const struct node *start_arguments(const struct node *step)
{
    return node_get(step, "start") ? node_get(step, "start") : node_get(step, "restart");
}

/* Each mapping of settings, with those that steps give, in our own spelling. */
static GPtrArray *settings_of(const struct scenario *scenario)
{
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)node_unref);
    add_settings(all, node_get(scenario->root, "sender"));
    node_foreach (node_get(scenario->root, "steps"), step) {
        const struct node *args = start_arguments(step->value);
        g_autoptr(Node) beside = node_is(args, NODE_MAP) ? node_without(args, "flow") : NULL;
        add_settings(all, node_get(args, "sender") ? node_get(args, "sender") : beside);
    }
    return all;
}

static bool check_object(const struct org *org, const char *name, const struct node *at, GError **error)
{
    return meta_need_object(org->meta, name, at, error) != NULL;
}

static bool check_filter(struct org_stages orgs, const struct node *filter, GError **error)
{
    node_foreach (filter, entry)
        if (!check_filter(orgs, entry->value, error))
            return false;
    g_auto(GStrv) names = g_strsplit(node_is(filter, NODE_SCALAR) ? filter->text : "", ",", 0);
    for (char **name = names; *name; name++)
        if (*g_strstrip(*name) && !is_known(orgs, check_object, *name, filter, error))
            return false;
    return true;
}

/* Flows. */

static bool check_field(const struct object *object, const char *name, const struct node *at, GError **error)
{
    return !name || strstr(name, "${") || g_str_equal(name, "attributes") ||
           object_relationship(object, name) || object_need_field(object, name, at, error);
}

/* `step` is the arguments of a `salesforce` step, which may also publish a platform event. */
static bool check_write(const struct org *org, const char *name, const struct node *step, GError **error)
{
    const struct node *at = node_get(step, "object");
    const struct object *object = meta_find(org->meta, name);
    if (!object)
        return (g_str_has_suffix(name, "__e") ? meta_need_event : meta_need_object)(org->meta, name, at,
                                                                                    error);
    node_foreach (node_get(step, "fields"), field)
        if (!check_field(object, field->key->text, field->key, error))
            return false;
    return check_field(object, node_text(step, "externalId", NULL), node_get(step, "externalId"), error);
}

static bool check_flow(struct org_stages orgs, const struct node *flow, json_t *warnings, GError **error)
{
    if (!flow)
        return true;
    struct flow_plan *plan = flow_file_load(flow, error);
    const GPtrArray *steps = plan ? flow_plan_steps(plan) : NULL;
    bool known = plan != NULL;
    for (unsigned i = 0; known && i < steps->len; i++) {
        const struct node *write = node_get(steps->pdata[i], "salesforce");
        known = is_known(orgs, check_write, node_text(write, "object", NULL), write, error);
    }
    if (plan)
        flow_file_warn(plan, warnings);
    flow_plan_free(plan);
    return known;
}

bool sender_names_check(const struct scenario *scenario, struct org_stages orgs, json_t *warnings,
                        GError **error)
{
    g_autoptr(GPtrArray) all = settings_of(scenario);
    for (unsigned i = 0; i < all->len; i++)
        if (!check_filter(orgs, node_get(all->pdata[i], "eventFilter"), error))
            return false;
    node_foreach (node_get(scenario->root, "steps"), step)
        if (!check_flow(orgs, node_get(start_arguments(step->value), "flow"), warnings, error))
            return false;
    return check_flow(orgs, node_get(scenario->root, "flow"), warnings, error);
}

/* Channels and managed subscriptions. */

static bool check_channel(const struct org *org, const char *name, const struct node *at, GError **error)
{
    g_autofree char *channel = g_strndup(name, strcspn(name, "?"));
    g_auto(GStrv) of_events = channels_topic_names(org->bus->channels, org->meta);
    g_autoptr(GPtrArray) topics = topic_list(org->bus);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)of_events);
    for (unsigned i = 0; i < topics->len; i++)
        g_strv_builder_add(builder, ((const struct topic *)topics->pdata[i])->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    return g_strv_contains((const char *const *)names, channel) ||
           node_fail_unknown(at, error, "channel", channel, (const char *const *)names);
}

static bool check_managed(const struct org *org, const char *name, const struct node *at, GError **error)
{
    if (managed_named(org->bus, name) || managed_with_id(org->bus, name))
        return true;
    const GPtrArray *all = managed_list(org->bus);
    g_autofree const char **names = g_new0(const char *, all->len + 1);
    for (unsigned i = 0; i < all->len; i++)
        names[i] = ((const struct managed *)all->pdata[i])->name;
    return node_fail_unknown(at, error, "managed subscription", name, names);
}

/* PushTopics and generic channels are records, and a rehearsal writes none. */
static bool may_create(const struct node *tree, const char *channel)
{
    const char *name = node_text(node_get(tree, "fields"), "Name", NULL);
    if (name && *name && g_str_has_suffix(channel, name))
        return true;
    node_foreach (tree, entry)
        if (may_create(entry->value, channel))
            return true;
    return false;
}

void sender_names_warn(const struct scenario *scenario, struct org_stages orgs, json_t *warnings)
{
    static const struct {
        const char *key;
        name_check *check;
    } sources[] = {{"channelName", check_channel}, {"managedSubscriptionName", check_managed}};

    g_autoptr(GPtrArray) all = settings_of(scenario);
    for (unsigned i = 0; i < all->len; i++) {
        for (size_t k = 0; k < G_N_ELEMENTS(sources); k++) {
            const struct node *at = node_get(all->pdata[i], sources[k].key);
            const char *name = node_text(at, NULL, NULL);
            g_autoptr(GError) unknown = NULL;
            if (!is_known(orgs, sources[k].check, name, at, &unknown) &&
                !may_create(node_get(scenario->root, "steps"), name))
                json_object_set_new(warnings, unknown->message, json_true());
        }
    }
}
