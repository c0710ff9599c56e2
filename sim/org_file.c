/* Finds org files, follows `extends`, and holds the table of their top-level keys. */
#include "sim/org_file.h"

#include "base/extends.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sim/api/query/query.h"
#include "sim/api/skyvva/skyvva.h"
#include "sim/api/unsimulated.h"
#include "sim/auth/auth.h"
#include "sim/bus/bus.h"
#include "sim/load/load.h"
#include "sim/meta/meta.h"
#include "sim/org_settings.h"
#include "sim/streaming/streaming.h"

#define BUNDLED_ORGS "fixtures/orgs"

const struct shape org_shape = {
    SHAPE_RECORD,
    "org",
    .keys = SHAPE_KEYS(
        {"extends", &shape_text,
         "A bundled org such as `default`, or the path of an org file, that this one is merged into."},
        {"objects", &meta_objects_shape, "Custom objects, and custom fields of standard ones."},
        {"events", &meta_events_shape, "Platform events."},
        {"stateAndCountryCodes", &meta_codes_shape,
         "Whether addresses have `StateCode` and `CountryCode`. Default true."},
        {"sfdx", &shape_text, "A project's folder to read objects, fields, rules, events and channels from."},
        {"labels", SHAPE_MAP_OF(&shape_text), "Custom labels by name, which formulas read as `$Label.NAME`."},
        {"records", &load_records_shape, "Records that are there from the start, by object."},
        {"recordFiles", &load_files_shape, "CSV and `sf data export tree` files with further records."},
        {"changeDataCapture", &bus_capture_shape, "The objects whose changes are published as events."},
        {"channels", &bus_channels_shape, "Custom channels, with their members, enrichment and filters."},
        {"managedSubscriptions", &bus_managed_shape, "Managed subscriptions, by developer name."},
        {"pushTopics", &streaming_push_topics_shape, "PushTopics by name: a query, or a query with rules."},
        {"streamingChannels", &shape_text_list, "Generic channels, such as `/u/notes`."},
        {"skyvva", &skyvva_shape, "SKYVVA integrations. This key also installs the package's objects."},
        {"users", &auth_users_shape,
         "Users by a short name. `integration` is always there, and makes the writes of steps."},
        {"apps", &auth_apps_shape, "Connected apps by a short name. `orgsim` is always there."},
        {"myDomain", &shape_boolean,
         "False makes the login URL act as a shared login host, which refuses client credentials."},
        {"limits", &org_limits_shape, "Allocations. There are none by default."},
        {"timeouts", &org_timeouts_shape, "Salesforce's timeouts, which a live test may want shorter."},
        {"latency", &org_latency_shape,
         "How long a request, a reply or an event takes between the org and a client, each way. Default "
         "none."},
        {"retention", &bus_retention_shape, "How long each kind of event can be replayed."},
        {"replayIds", &bus_replay_ids_shape, "Where replay IDs start, and their width on Pub/Sub."},
        {"stubs", &stubs_shape,
         "Canned replies for what is not simulated, by a name of your choice. The first that fits answers."},
        {"queryPageSize", &query_page_size_shape, "The most rows in a page of a query. Default 2000."}),
};

static bool is_bundled(const char *name)
{
    g_auto(GStrv) names = text_bundled_names(BUNDLED_ORGS);
    return g_strv_contains((const char *const *)names, name);
}

static bool fail_not_bundled(const struct node *reference, GError **error)
{
    g_auto(GStrv) names = text_bundled_names(BUNDLED_ORGS);
    return node_fail_unknown(reference, error, "org", reference->text, (const char *const *)names);
}

static char *locate(const struct node *reference, GError **error)
{
    if (is_bundled(reference->text)) {
        g_autofree char *relative = g_strconcat(BUNDLED_ORGS "/", reference->text, ".yaml", NULL);
        return text_bundled_path(relative);
    }
    bool looks_like_path = strpbrk(reference->text, "./");
    g_autofree char *path = node_path(reference, looks_like_path ? error : NULL);
    if (path && g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&path);
    if (!looks_like_path)
        fail_not_bundled(reference, error);
    else if (path)
        node_fail(reference, error, "there is no org file \"%s\"", path);
    return NULL;
}

static struct node *read_reference(const struct node *reference, GError **error)
{
    if (!node_is(reference, NODE_SCALAR))
        return node_ref(reference);
    g_autofree char *path = locate(reference, error);
    return path ? yaml_load(path, error) : NULL;
}

static struct node *read_checked(const struct node *reference, void *unused, GError **error)
{
    g_autoptr(Node) own = read_reference(reference, error);
    if (!own || !shape_check(&org_shape, own, error))
        return NULL;
    if (!node_is(own, NODE_NULL))
        return g_steal_pointer(&own);
    node_fail(reference, error,
              "the org file \"%s\" is empty; write {} for an org with only the standard objects",
              reference->text);
    return NULL;
}

static struct node *resolve(const struct node *reference, GError **error)
{
    static const struct extends_format orgs = {
        .files = "org files", .read = read_checked, .merge = node_merge};
    g_autoptr(Node) own = read_checked(reference, NULL, error);
    return own ? extends_resolve(&orgs, own, error) : NULL;
}

struct node *org_file_resolve(const struct node *reference, GError **error)
{
    return node_is(reference, NODE_NULL) ? org_file_load("default", error) : resolve(reference, error);
}

struct node *org_file_load(const char *name_or_path, GError **error)
{
    g_autoptr(Node) reference = node_new_scalar(name_or_path, true, NULL);
    return resolve(reference, error);
}
