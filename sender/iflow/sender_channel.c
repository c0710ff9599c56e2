/* From an iFlow's sender channel to the settings of ours. No export with the present adapter is public, so a
 * property is known by our keys and the screen's labels, or by the keys of an older adapter. */
#include "sender/iflow/translation.h"
#include "sender/label.h"
#include "sender/settings_table.h"

/* What the designer writes about every channel. */
#define BOOKKEEPING                                                                                          \
    "Name|Description|system|direction|Vendor|cmdVariantUri|ComponentType|ComponentNS|componentVersion|"     \
    "ComponentSWCVId|ComponentSWCVName|TransportProtocol|TransportProtocolVersion|MessageProtocol|"          \
    "MessageProtocolVersion"

static const struct {
    const char *older, *key;
} older_keys[] = {
    {"topic", "channelName"},
    {"salesforceIntegration", "integration"},
    {"salesforceInterface", "interface"},
    {"responseFormat", "payloadFormat"},
    {"apiVersion", "salesforceApiVersion"},
};

/* A scenario's sender reaches its own org and nothing else. */
static const char *const addresses[] = {"loginUrl", "pubsubEndpoint", NULL};
static const char *const aliases[] = {"userCredential", "clientCredential", NULL};

bool channel_is_salesforce(const struct element *channel)
{
    const char *type = element_get(channel, "ComponentType");
    return strcasestr(type, "skyvva") || strcasestr(type, "salesforce");
}

static void take_property(struct translation *translation, const struct element *channel, const char *label,
                          const char *value)
{
    const char *key = settings_table_key(label);
    for (size_t i = 0; i < G_N_ELEMENTS(older_keys); i++)
        key = label_is(label, older_keys[i].older) ? older_keys[i].key : key;
    if (g_strv_contains(addresses, key))
        return;
    g_autoptr(Node) one = node_new(NODE_MAP, channel->at);
    node_put(one, key, node_new_scalar(value, false, channel->at));
    g_autoptr(Node) spelt = g_str_has_prefix(key, "https") ? NULL : settings_table_spell(one, NULL);
    if (spelt)
        node_put(translation->result->sender, key, node_ref(node_at(spelt, 0)));
    else
        translation_tell(translation, "notUnderstood", "%s", label);
}

static void take_adapter(struct translation *translation, const struct element *channel)
{
    struct node *sender = translation->result->sender;
    const char *label;
    json_t *value;
    json_object_foreach (channel->values, label, value)
        if (*label != '@' && !label_is(label, BOOKKEEPING) && json_string_length(value) > 0)
            take_property(translation, channel, label, json_string_value(value));
    /* The older adapter has no processing mode. */
    if (!node_get(sender, "processingMode") && node_get(sender, "interface") &&
        !node_get(sender, "channelName"))
        node_put(sender, "processingMode", node_new_scalar("schedule", false, channel->at));
    translation->result->has_adapter = true;
}

void translate_sender(struct translation *translation, const struct element *start)
{
    const struct element *channel = element_channel(start);
    translation->result->sender = node_new(NODE_MAP, start->at);
    if (channel_is_salesforce(channel)) {
        take_adapter(translation, channel);
        return;
    }
    const char *given = element_get(channel, *element_get(channel, "urlPath") ? "urlPath" : "address");
    g_autofree char *path = g_strconcat(*given == '/' ? "" : "/",
                                        *given    ? given
                                        : channel ? "start"
                                                  : "timer",
                                        NULL);
    g_strcanon(path, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/-_.", '_');
    node_put(translation->result->sender, "https", node_new_scalar(path, true, start->at));
    if (!element_says(channel, "ComponentType", "HTTPS"))
        translation_tell(translation, "notes", "A `post` step to %s stands in for its %s%s.", path,
                         channel ? element_get(channel, "ComponentType") : "timer", channel ? " sender" : "");
}

struct node *iflow_merge_sender(const struct iflow *iflow, const struct node *own,
                                const struct node *credentials, GError **error)
{
    if (node_is(own, NODE_NULL))
        own = NULL;
    if (own && (!iflow->has_adapter || own->kind != NODE_MAP))
        return node_ref(own);
    g_autoptr(Node) given = own ? settings_table_spell(own, error) : node_new(NODE_MAP, iflow->sender);
    if (!given)
        return NULL;
    g_autoptr(Node) exported = node_new(NODE_MAP, iflow->sender);
    bool has_own_topic = node_get(given, "channelName") && !node_get(given, "managedSubscriptionName");
    node_foreach (iflow->sender, entry) {
        const char *key = entry->key->text;
        bool lacks_alias = g_strv_contains(aliases, key) && !node_get(credentials, entry->value->text);
        bool is_other_source =
            has_own_topic && (g_str_equal(key, "subscriptionModel") || g_str_equal(key, "eventType"));
        if (!lacks_alias && !is_other_source)
            node_put(exported, key, node_ref(entry->value));
    }
    /* An export also keeps the values of fields that its screen hides, and this drops them. */
    g_autoptr(Node) merged = node_merge(exported, given);
    unsigned traits;
    return settings_table_apply(merged, given, &traits, error);
}
