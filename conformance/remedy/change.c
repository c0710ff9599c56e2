#include "conformance/remedy/change.h"

#include "base/jw.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sender/settings_table.h"

#define RETRY_FLOW "retry"
#define FROM_LATEST " latest-again left-behind latest-uncommitted latest-after-stop "
#define FAILED_IN_FLOW " saved-on-receipt left-behind abandoned undecoded "

/* The settings on the adapter's screens that bear on a loss or a duplicate. A row without a value removes a
 * setting, and is the only kind for one that the screens lack. `safeguards` has none. */
/* clang-format off */
static const struct setting_change {
    const char *key, *value;
    const char *label, *value_label;
    bool is_default;
    const char *helps;
    bool alone; /* it cures a channel that does not work at all */
} setting_changes[] = {
    {"replayPresetForInvalidReplayId", "earliest", "Replay Preset for Invalid Replay ID", "Earliest",
        .helps = " latest-fallback left-behind "},
    {"replayPresetForInvalidReplayId", "latest", "Replay Preset for Invalid Replay ID", "Latest", true, " duplicated "},
    {"subscriptionBehaviourOnReset", "saved-position", "Subscription Behaviour On Reset",
        "Replay from last processed message", true, " duplicated jumped" FROM_LATEST},
    {"replayIdApproach", "earliest", "Replay Id Approach", "Earliest", .helps = " latest-fallback" FROM_LATEST},
    {"replayIdApproach", "latest", "Replay Id Approach", "Latest", true, " duplicated "},
    {"subscriptionBehaviourOnReset", "configured-value", "Subscription Behaviour On Reset",
        "Replay from UI configured value"},
    {"commitStrategy", "each-event", "Commit Strategy", "After each event", true, " duplicated "},
    {"commitStrategy", "each-batch", "Commit Strategy", "After each batch"},
    {"operation", "subscribe", "Operation", "Topic - Subscribe", true, " neglected expired unsubscribed" FROM_LATEST},
    {"pollWaitTime", "600000", "Poll Wait Time (in ms)", .helps = " unsubscribed "},
    {"requestBatchSize", "1", "Request Batch Size", .helps = " duplicated "},
    {"requestBatchSize", "100", "Request Batch Size", .is_default = true},
    {"messageExpiration", "259200000", "Message Expiration (in ms)", .helps = " duplicated "},
    {"maxBufferSize", "104857600", "Max Buffer Size (in bytes)", .helps = " unhandled unsubscribed neglected "},
    {"payloadFormat", "json", "Payload Format", "JSON", true, FAILED_IN_FLOW, .alone = true},
    {"payloadFormat", "xml", "Payload Format", "XML", .helps = "", .alone = true},
    {"oauth2Flow", "client-credentials", "OAuth2 Flow", "Client Credential", .helps = " unsubscribed row-unread ",
        .alone = true},
    {"oauth2Flow", "username-password", "OAuth2 Flow", "Username-Password Credential", true,
        " unsubscribed row-unread ", .alone = true},
    {"maxPositionAge", .helps = FROM_LATEST},
    {"persistentDedupe", .helps = " suppressed "},
    {"concurrency", .helps = " duplicated saved-on-receipt "},
};
/* clang-format on */

static void free_change(void *data)
{
    struct setup_change *change = data;
    node_unref(change->values);
    g_free(change->text);
    g_free(change);
}

/* Takes the change's `values` and `text`. */
static void add(GPtrArray *changes, struct setup_change change)
{
    change.helps = change.helps ? change.helps : "";
    g_ptr_array_add(changes, g_memdup2(&change, sizeof change));
}

/* Takes `json`. */
static struct node *node_of(json_t *json)
{
    g_autoptr(json_t) owned = json;
    return node_from_json(owned, NULL);
}

static struct node *mapping_of(const char *key, const char *value)
{
    struct node *map = node_new(NODE_MAP, NULL);
    node_put(map, key, value ? node_new_scalar(value, false, NULL) : node_new(NODE_NULL, NULL));
    return map;
}

static const struct node *channel_at(const struct scenario *scenario, unsigned channel)
{
    const struct node *sender = node_get(scenario->root, "sender");
    return node_is(sender, NODE_LIST) ? node_at(sender, channel) : sender;
}

static unsigned channel_count(const struct scenario *scenario)
{
    const struct node *sender = node_get(scenario->root, "sender");
    return node_is(sender, NODE_LIST) ? sender->count : 1;
}

/* The list. */

static void add_settings(GPtrArray *changes, const struct settings *settings, unsigned channel)
{
    for (const struct setting_change *row = setting_changes;
         row < setting_changes + G_N_ELEMENTS(setting_changes); row++) {
        const char *now = node_text(settings->node, row->key, NULL);
        if (now ? g_strcmp0(now, row->value) == 0 : row->is_default || !row->value)
            continue;
        char *text = row->value ? g_strdup_printf("set \"%s\" to %s (`%s: %s`)", row->label,
                                                  row->value_label ? row->value_label : row->value, row->key,
                                                  row->value)
                                : g_strdup_printf("remove `%s`", row->key);
        add(changes, (struct setup_change){.key = row->key,
                                           .helps = row->helps,
                                           .alone = row->alone,
                                           .channel = channel,
                                           .values = mapping_of(row->key, row->value),
                                           .text = text});
    }
}

static void add_managed_model(GPtrArray *changes, const char *name, unsigned channel)
{
    add(changes,
        (struct setup_change){
            .key = "subscriptionModel",
            .helps = " latest-fallback" FAILED_IN_FLOW,
            .channel = channel,
            .values = node_of(json_pack("{sssssn}", "subscriptionModel", "salesforce-managed",
                                        "managedSubscriptionName", name, "transport")),
            .text = g_strdup_printf(
                "set \"Subscription Model\" to Salesforce-managed and \"Managed Subscription "
                "Name\" to %s (`subscriptionModel: salesforce-managed`, `managedSubscriptionName: %s`)",
                name, name)});
}

static void add_client_model(GPtrArray *changes, const char *topic, unsigned channel)
{
    add(changes,
        (struct setup_change){
            .key = "subscriptionModel",
            .helps = " latest-recovery duplicated" FROM_LATEST,
            .channel = channel,
            .values =
                node_of(json_pack("{ssss}", "subscriptionModel", "client-managed", "channelName", topic)),
            .text = g_strdup_printf("set \"Subscription Model\" to Client-managed and \"Channel Name\" to %s "
                                    "(`subscriptionModel: client-managed`, `channelName: %s`)",
                                    topic, topic)});
}

static void add_managed_preset(GPtrArray *changes, const struct node_entry *managed, const char *key,
                               const char *helps)
{
    const char *name = managed->key->text;
    if (g_strcmp0(node_text(managed->value, key, NULL), "EARLIEST") != 0)
        add(changes,
            (struct setup_change){
                .place = CHANGE_ORG,
                .key = key,
                .helps = helps,
                .values = node_of(json_pack("{s{s{ss}}}", "managedSubscriptions", name, key, "EARLIEST")),
                .text = g_strdup_printf("set `%s: EARLIEST` on the managed subscription %s in Salesforce",
                                        key, name)});
}

static void add_models(GPtrArray *changes, const struct scenario *scenario, const struct settings *settings,
                       unsigned channel)
{
    node_foreach (settings_have(settings, TRAIT_BUS) ? node_get(scenario->org, "managedSubscriptions") : NULL,
                  managed) {
        const char *topic = node_text(managed->value, "topicName", "");
        if (!settings_have(settings, TRAIT_MANAGED)) {
            if (g_str_equal(topic, settings->subscription))
                add_managed_model(changes, managed->key->text, channel);
        } else if (g_ascii_strcasecmp(managed->key->text, settings->subscription) == 0) {
            add_client_model(changes, topic, channel);
            add_managed_preset(changes, managed, "defaultReplay", FROM_LATEST);
            add_managed_preset(changes, managed, "errorRecoveryReplay", " latest-recovery ");
        }
    }
}

/* The scenario's own flow, with the handler and the queue of the bundled one. */
static struct node *with_retries(const struct node *own)
{
    g_autofree char *path = text_bundled_path("fixtures/flows/" RETRY_FLOW ".yaml");
    g_autoptr(Node) retry = yaml_load(path, NULL);
    struct node *flow = node_is(own, NODE_MAP) ? node_without(own, "onError") : node_new(NODE_MAP, own);
    struct node *handler = node_new(NODE_LIST, own);
    if (node_is(own, NODE_SCALAR))
        node_put(flow, "extends", node_ref(own));
    node_foreach (node_get(retry, "onError"), step)
        node_append(handler, node_ref(step->value));
    node_foreach (node_get(own, "onError"), step)
        node_append(handler, node_ref(step->value));
    node_put(flow, "onError", handler);
    node_put(flow, "queues", node_ref(node_get(retry, "queues")));
    return flow;
}

static void add_retries(GPtrArray *changes, const struct node *own, bool has_queues)
{
    bool forwards = node_is(own, NODE_NULL) || g_strcmp0(own->text, "forward") == 0;
    if (has_queues)
        return;
    add(changes,
        (struct setup_change){
            .place = CHANGE_FLOW,
            .key = "flow",
            .helps = " swallowed row-failed post-failed not-uploaded kept-failing" FAILED_IN_FLOW,
            .values = forwards ? node_new_scalar(RETRY_FLOW, false, NULL) : with_retries(own),
            .text = g_strdup(forwards ? "retry failed messages from a JMS queue (`flow: " RETRY_FLOW "`)"
                                      : "retry failed messages from a JMS queue (begin `onError` with "
                                        "`enqueue: retry`, as the bundled flow `" RETRY_FLOW "` does)")});
}

/* Channels that are set up alike lose alike, and then all need the same change. */
static void add_for_every_channel(GPtrArray *changes)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0, end = changes->len; i < end; i++) {
        struct setup_change change = *(struct setup_change *)changes->pdata[i];
        unsigned count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, change.text)) + 1;
        g_hash_table_insert(counts, change.text, GUINT_TO_POINTER(count));
        bool is_one_setting = change.place == CHANGE_SENDER && change.values->count == 1;
        if (count != 2 || !is_one_setting)
            continue;
        change.channel = EVERY_CHANNEL;
        change.values = node_ref(change.values);
        change.text = g_strdup(change.text);
        add(changes, change);
    }
}

GPtrArray *changes_list(const struct scenario *scenario, bool has_queues)
{
    GPtrArray *changes = g_ptr_array_new_with_free_func(free_change);
    for (unsigned i = 0; i < channel_count(scenario); i++) {
        struct settings *settings = settings_read(NULL, channel_at(scenario, i), NULL);
        add_settings(changes, settings, i);
        add_models(changes, scenario, settings, i);
        settings_unref(settings);
    }
    add_for_every_channel(changes);
    add_retries(changes, node_get(scenario->root, "flow"), has_queues);
    return changes;
}

/* The variant. */

/* What to lay over `own`, whose keys may be the screens' labels, to get from `before` to `after`. */
static json_t *layer_between(const struct node *own, const struct node *before, const struct node *after)
{
    g_autoptr(json_t) old = node_to_json(before);
    g_autoptr(json_t) new = node_to_json(after);
    json_t *layer = json_object(), *value;
    const char *key;
    json_object_foreach (new, key, value)
        if (!json_equal(value, json_object_get(old, key)))
            json_object_set(layer, key, value);
    json_object_foreach (old, key, value)
        if (!json_object_get(new, key))
            json_object_set_new(layer, key, json_null());
    node_foreach (own, entry) {
        const char *name = settings_table_key(entry->key->text);
        if (!g_str_equal(name, entry->key->text) && json_object_get(layer, name))
            json_object_set_new(layer, entry->key->text, json_null());
    }
    return layer;
}

/* NULL if a setting does not apply. */
static json_t *layer_for(const struct node *own, const struct node *values)
{
    struct settings *before = settings_read(NULL, own, NULL);
    struct settings *after = settings_read(before, values, NULL);
    json_t *layer = after ? layer_between(own, before->node, after->node) : NULL;
    settings_unref(before);
    g_clear_pointer(&after, settings_unref);
    return layer;
}

/* One layer for the channels that `values` change, whose numbers join `chosen`. */
static json_t *layer_for_channels(const struct scenario *scenario, unsigned channel,
                                  const struct node *values, GArray *chosen)
{
    json_t *layer = json_object();
    for (unsigned i = 0; i < channel_count(scenario); i++) {
        bool is_meant = channel == EVERY_CHANNEL || channel == i;
        g_autoptr(json_t) own = is_meant ? layer_for(channel_at(scenario, i), values) : NULL;
        if (!own || (channel == EVERY_CHANNEL && json_object_size(own) == 0))
            continue;
        json_object_update(layer, own);
        g_array_append_val(chosen, i);
    }
    return layer;
}

static void name_channels(json_t *made, const struct node *sender, const GArray *chosen)
{
    g_autoptr(json_t) names = json_array();
    for (guint i = 0; i < chosen->len; i++) {
        const struct node *own = node_at(sender, g_array_index(chosen, unsigned, i));
        json_array_append_new(names, json_string(node_text(own, "name", "main")));
    }
    if (chosen->len == 1)
        json_object_set(made, "channel", json_array_get(names, 0));
    else
        json_object_set(made, "channels", names);
}

static struct node *sender_with(const struct node *sender, const GArray *chosen, const json_t *layer)
{
    g_autoptr(Node) over = node_from_json(layer, NULL);
    if (!node_is(sender, NODE_LIST))
        return node_merge(sender, over);
    struct node *list = node_new(NODE_LIST, sender);
    for (unsigned i = 0, next = 0; i < sender->count; i++) {
        bool is_chosen = next < chosen->len && g_array_index(chosen, unsigned, next) == i;
        next += is_chosen;
        node_append(list, is_chosen ? node_merge(node_at(sender, i), over) : node_ref(node_at(sender, i)));
    }
    return list;
}

/* The values of those changes that are made in this place, together. */
static struct node *values_for(enum change_place place, const struct setup_change *first,
                               const struct setup_change *second)
{
    struct node *values = node_new(NODE_MAP, NULL);
    const struct setup_change *both[] = {first, second};
    for (size_t i = 0; i < G_N_ELEMENTS(both); i++) {
        if (!both[i] || both[i]->place != place)
            continue;
        if (place == CHANGE_ORG) {
            g_autoptr(Node) earlier = values;
            values = node_merge(earlier, both[i]->values);
            continue;
        }
        node_foreach (both[i]->values, entry)
            node_put(values, entry->key->text, node_ref(entry->value));
    }
    return values;
}

json_t *changes_make(const struct scenario *scenario, const struct setup_change *first,
                     const struct setup_change *second, struct scenario *variant)
{
    const struct setup_change *last = second ? second : first;
    bool both_set = first->place == CHANGE_SENDER && last->place == CHANGE_SENDER;
    bool one_goes_alone = first->alone || last->alone;
    bool clash = g_str_equal(first->key, last->key) || (both_set && first->channel != last->channel);
    if (second && (one_goes_alone || clash))
        return NULL;
    unsigned channel = (first->place == CHANGE_SENDER ? first : last)->channel;
    g_autoptr(Node) settings = values_for(CHANGE_SENDER, first, second);
    g_autoptr(Node) org = values_for(CHANGE_ORG, first, second);
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(unsigned));
    g_autoptr(json_t) layer = layer_for_channels(scenario, channel, settings, chosen);
    if (chosen->len < (channel == EVERY_CHANNEL ? 2 : 1))
        return NULL;

    const struct node *sender = node_get(scenario->root, "sender");
    const struct setup_change *flow = first->place == CHANGE_FLOW ? first : last;
    json_t *made = json_pack("{sO}", "sender", layer);
    *variant = *scenario;
    variant->org = node_merge(scenario->org, org);
    variant->root = node_without(scenario->root, "sender");
    node_put(variant->root, "sender", sender_with(sender, chosen, layer));
    if (flow->place == CHANGE_FLOW) {
        node_put(variant->root, "flow", node_ref(flow->values));
        json_object_set_new(made, "flow", node_to_json(flow->values));
    }
    if (node_is(sender, NODE_LIST) && settings->count > 0)
        name_channels(made, sender, chosen);
    return made;
}
