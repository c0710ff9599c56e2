/* A project's metadata other than objects and fields. */
#include "sim/load/sfdx_project.h"
#include "sim/meta/standard.h"

#include <string.h>

static struct node *add_part(const struct sfdx *sfdx, const char *key, const struct sfdx_item *item)
{
    return sfdx_map(sfdx_map(sfdx_object(sfdx, item->object, item->xml), key, item->xml), item->name,
                    item->xml);
}

void sfdx_add_validation_rule(struct sfdx *sfdx, const struct sfdx_item *item)
{
    if (g_str_has_suffix(item->object, "__e")) {
        sfdx_pass_over(sfdx, "validationRule", item->object, item->name);
        return;
    }
    struct node *rule = add_part(sfdx, "validationRules", item);
    sfdx_copy(rule, "formula", item->xml, "errorConditionFormula");
    sfdx_copy(rule, "message", item->xml, "errorMessage");
    sfdx_copy(rule, "field", item->xml, "errorDisplayField");
    sfdx_copy(rule, "active", item->xml, "active");
    sfdx_put(rule, "optional", "true", item->xml);
}

void sfdx_add_record_type(struct sfdx *sfdx, const struct sfdx_item *item)
{
    struct node *type = add_part(sfdx, "recordTypes", item);
    sfdx_copy(type, "label", item->xml, "label");
    sfdx_copy(type, "description", item->xml, "description");
    sfdx_copy(type, "active", item->xml, "active");
}

void sfdx_add_labels(struct sfdx *sfdx, const struct sfdx_item *item)
{
    struct node *labels = sfdx_map(sfdx->definition, "labels", item->xml);
    node_foreach (node_get(item->xml, "labels"), entry)
        sfdx_copy(labels, metadata_text(entry->value, "fullName", ""), entry->value, "value");
}

/* The file is named TYPE.RECORD. A relationship names the other record, which the loader finds by
 * `@TYPE.RECORD`. */
void sfdx_add_metadata_record(struct sfdx *sfdx, const struct sfdx_item *item)
{
    g_auto(GStrv) parts = g_strsplit(item->name, ".", 2);
    g_autofree char *type =
        parts[0] ? g_strconcat(parts[0], g_str_has_suffix(parts[0], "__mdt") ? "" : "__mdt", NULL) : NULL;
    const struct node *object = type ? node_get(node_get(sfdx->definition, "objects"), type) : NULL;
    if (!object || !parts[1]) {
        sfdx_pass_over(sfdx, "md", NULL, item->name);
        return;
    }
    struct node *record = node_new(NODE_MAP, item->xml);
    sfdx_put(record, "DeveloperName", parts[1], item->xml);
    sfdx_copy(record, "MasterLabel", item->xml, "label");
    node_foreach (node_get(item->xml, "values"), entry) {
        const char *name = metadata_text(entry->value, "field", ""),
                   *value = metadata_text(entry->value, "value", NULL);
        const struct node *field = node_get(node_get(object, "fields"), name);
        const char *target = node_text(field, "referenceTo", NULL);
        g_autofree char *reference = target && value ? g_strconcat("@", target, ".", value, NULL) : NULL;
        if (field && value)
            sfdx_put(record, name, reference ? reference : value, entry->value);
    }
    struct node *records = sfdx_map(sfdx->definition, "records", item->xml);
    if (!node_get(records, type))
        node_put(records, type, node_new(NODE_LIST, item->xml));
    node_append((struct node *)node_get(records, type), record);
}

static struct node *channel_named(const struct sfdx *sfdx, const char *name, const struct node *at)
{
    return sfdx_map(sfdx_map(sfdx->definition, "channels", at), name, at);
}

void sfdx_add_channel(struct sfdx *sfdx, const struct sfdx_item *item)
{
    struct node *channel = channel_named(sfdx, item->name, item->xml);
    sfdx_copy(channel, "label", item->xml, "label");
    sfdx_copy(channel, "channelType", item->xml, "channelType");
}

/* The object or platform event behind "AccountChangeEvent", "Trip__ChangeEvent" or "Order__e", if the org has
 * its events. The caller frees it. */
static char *entity_of(const struct sfdx *sfdx, const char *event)
{
    size_t cut = g_str_has_suffix(event, "ChangeEvent") ? strlen("ChangeEvent") : 0;
    g_autofree char *stem = g_strndup(event, strlen(event) - cut);
    g_autofree char *name = g_strconcat(stem, g_str_has_suffix(stem, "__") ? "c" : "", NULL);
    int standard = standard_index(name);
    const struct object_template *template = standard < 0 ? NULL : standard_templates()->pdata[standard];
    bool has_events =
        template ? (template->flags & OBJECT_CHANGE_EVENTS) != 0 : g_hash_table_contains(sfdx->objects, name);
    return has_events ? g_steal_pointer(&name) : NULL;
}

void sfdx_add_channel_member(struct sfdx *sfdx, const struct sfdx_item *item)
{
    const struct node *xml = item->xml;
    g_autofree char *entity = entity_of(sfdx, metadata_text(xml, "selectedEntity", ""));
    if (!entity) {
        sfdx_pass_over(sfdx, "platformEventChannelMember", NULL, item->name);
        return;
    }
    struct node *channel = channel_named(sfdx, metadata_text(xml, "eventChannel", "ChangeEvents"), xml);
    struct node *member = sfdx_map(sfdx_map(channel, "members", xml), entity, xml);
    sfdx_copy(member, "filterExpression", xml, "filterExpression");
    struct node *enriched = node_new(NODE_LIST, xml);
    node_foreach (node_get(xml, "enrichedFields"), entry)
        if (metadata_text(entry->value, "name", NULL))
            node_append(enriched, node_ref(metadata_child(entry->value, "name")));
    node_put(member, "enrichedFields", enriched);
}

void sfdx_add_managed_subscription(struct sfdx *sfdx, const struct sfdx_item *item)
{
    static const char *const keys[] = {"topicName", "label", "defaultReplay", "errorRecoveryReplay", "state"};
    const char *slash = strrchr(metadata_text(item->xml, "topicName", ""), '/');
    const char *event = slash ? slash + 1 : "";
    g_autofree char *entity = entity_of(sfdx, event);
    if (!entity && !g_str_equal(event, "ChangeEvents") &&
        !node_get(node_get(sfdx->definition, "channels"), event)) {
        sfdx_pass_over(sfdx, "managedEventSubscription", NULL, item->name);
        return;
    }
    struct node *managed =
        sfdx_map(sfdx_map(sfdx->definition, "managedSubscriptions", item->xml), item->name, item->xml);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        sfdx_copy(managed, keys[i], item->xml, keys[i]);
}
