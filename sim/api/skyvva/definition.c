/* Turns the org key `skyvva` into records.
 *
 * Only what a definition changes is written, so an edit made through the API stands until the org file speaks
 * of that very setting again. */
#include "sim/api/skyvva/skyvva.h"

#include "base/shape.h"
#include "sim/api/skyvva/mapping.h"
#include "sim/api/skyvva/package.h"
#include "sim/db/database.h"

struct skyvva {
    struct api_org *org;
    struct node *applied; /* the definition last committed, or NULL */
};

/* A key, and the field that it sets, if it simply sets one. */
struct field_key {
    struct shape_key key;
    const char *field;
};

#define SETTINGS(title, table)                                                                               \
    {                                                                                                        \
        SHAPE_RECORD, title, .keys = &(table)[0].key, .stride = sizeof(struct field_key)                     \
    }

static const struct shape child_shape;

static const struct field_key child_settings[] = {
    {{"externalId", &shape_text,
      "The field by which these records are upserted. Without it, each is inserted."},
     SKYVVA("External_Id_Field__c")},
    {{"lookup", &shape_text, "The field that points to the parent. By default, the first that can."},
     SKYVVA("Parent_Field__c")},
    {{"children", SHAPE_MAP_OF(&child_shape), "The records nested in these, by object."}},
    {{0}},
};
static const struct shape child_shape = SETTINGS("sub-interface", child_settings);

static const struct field_key interface_settings[] = {
    {{"direction", SHAPE_WORDS("outbound", "inbound"), "Which way records go. The default is outbound."},
     SKYVVA("Type__c")},
    {{"status", SHAPE_WORDS("deployed", "development"),
      "Only a deployed interface, the default, can be used."},
     SKYVVA("Status__c")},
    {{"query", &shape_text, "The saved SOQL of an outbound interface. It is checked only when it runs."},
     SKYVVA("Query__c")},
    {{"object", &shape_text, "The object of an inbound interface's root records."}, SKYVVA("Source_Name__c")},
    {{"externalId", &shape_text, "The field by which roots are upserted. Without it, each is inserted."},
     SKYVVA("External_Id_Field__c")},
    {{"children", SHAPE_MAP_OF(&child_shape), "The records nested in a root, by object."}},
    {{"processingMode", SHAPE_WORDS("asynchronous", "synchronous"),
      "Whether a reply only accepts the records (the default), or says what became of each."},
     SKYVVA("Interface_Mode__c")},
    {{"integrateMaxSize", &shape_count,
      "The most roots that Auto-Switch sends as Normal. The default is 200."},
     SKYVVA("Integrate_Max_Size__c")},
    {{"batchMaxSize", &shape_count, "The most roots that Auto-Switch sends as Batch. The default is 5000."},
     SKYVVA("Integrate_Batch_Max_Size__c")},
    {{"packageSize", &shape_positive, "Transfer Package Size: the roots in each Batch basket."},
     SKYVVA("Package_Size__c")},
    {{"recordsPerBatch", &shape_positive, "Processing Package Size: used where `packageSize` is not set."},
     SKYVVA("Number_of_Records_Per_Batch__c")},
    {{"batchPackageSize", &shape_positive,
      "Batch Package Size, which has no effect on the size of a basket."},
     SKYVVA("Batch_Package_Size__c")},
    {{"bulkPackageSize", &shape_positive, "The roots in each Bulk basket."}, SKYVVA("Bulk_Package_Size__c")},
    {{"useAutoSwitchMode", &shape_boolean,
      "Stored on the interface; it has no effect on the tier. Off by default."},
     SKYVVA("Use_Auto_Switch_Mode__c")},
    {{"bulkMode", &shape_boolean, "Stored on the interface; it has no effect on the tier. Off by default."},
     SKYVVA("Bulk_Mode__c")},
    {{"group", &shape_text, "The name of its group, among the integration's `groups`."}},
    {{0}},
};
static const struct shape interface_shape = SETTINGS("interface", interface_settings);

static const struct field_key group_settings[] = {
    {{"recordsPerBatch", &shape_positive, "The roots in each Batch basket, where an interface sets no size."},
     SKYVVA("Number_of_Records_Per_Batch__c")},
    {{0}},
};
static const struct shape group_shape = SETTINGS("interface group", group_settings);

static const struct field_key integration_settings[] = {
    {{"interfaces", SHAPE_MAP_OF(&interface_shape), "Its interfaces, by name."}},
    {{"groups", SHAPE_MAP_OF(&group_shape), "Its interface groups, by name."}},
    {{"packet", &shape_positive,
      "The roots in each Batch basket, where neither interface nor group sets a size."},
     SKYVVA("Packet__c")},
    {{0}},
};
static const struct shape integration_shape = SETTINGS("integration", integration_settings);

const struct shape skyvva_shape = {SHAPE_MAP, .item = &integration_shape};

/* One entry of a mapping in the definition, and the record that stands for it. */
struct defined_entry {
    const struct node *key;
    const struct node *before, *after; /* `before` is NULL for a new entry */
    const struct defined_entry *owner; /* the entry whose mapping holds it, or NULL */
    const char *integration_id;
    const char *name;
    char id[RECORD_ID_SIZE];
};

/* What the entries of one mapping are. */
struct level {
    const char *key;
    const char *object;
    const struct field_key *settings;
    bool (*complete)(struct api_org *org, const struct defined_entry *entry, struct record *given,
                     GError **error);
    const struct level *below[2];
};

static bool has_changed(const struct defined_entry *entry, const char *key)
{
    return g_strcmp0(node_text(entry->before, key, NULL), node_text(entry->after, key, NULL)) != 0;
}

static bool put_settings(const struct defined_entry *entry, const struct field_key *settings,
                         struct record *given, GError **error)
{
    for (const struct field_key *setting = settings; setting->key.name; setting++) {
        if (!setting->field || !has_changed(entry, setting->key.name))
            continue;
        const struct field *field = object_field(given->object, setting->field);
        g_autofree char *text = g_strdup(node_text(entry->after, setting->key.name, field->default_text));
        if (setting->key.shape->kind == SHAPE_WORD)
            text[0] = g_ascii_toupper(text[0]);
        if (!record_parse(given, field, text, error))
            return records_blame(node_get(entry->after, setting->key.name), error);
    }
    return true;
}

static bool put_group(struct api_org *org, const struct defined_entry *entry, struct record *given,
                      GError **error)
{
    const char *name = node_text(entry->after, "group", NULL);
    const struct node *groups = node_get(entry->owner->after, "groups");
    if (name && !node_get(groups, name)) {
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        node_foreach (groups, group)
            g_ptr_array_add(names, group->key->text);
        g_ptr_array_add(names, NULL);
        return node_fail_unknown(node_get(entry->after, "group"), error, "group", name,
                                 (const char *const *)names->pdata);
    }
    if (has_changed(entry, "group")) {
        g_autoptr(Record) group = name ? skyvva_find(org, SKYVVA_GROUP, entry->integration_id, name) : NULL;
        record_put(given, SKYVVA_GROUP, group ? record_id(group) : NULL);
    }
    return true;
}

/* Checks the names in an inbound interface or a sub-interface, and in all below it. */
static bool check_mapping(struct api_org *org, const struct node *object_name, const struct node *settings,
                          const struct object *parent, GError **error)
{
    const struct object *object = meta_need_object(org->meta, object_name->text, object_name, error);
    if (!object)
        return false;
    const struct node *key = node_get(settings, "externalId");
    if (node_is(key, NODE_SCALAR) && !object_need_field(object, key->text, key, error))
        return false;
    if (node_is(key, NODE_SCALAR) && !mapping_key(object, key->text))
        return node_fail(key, error, "%s.%s is not an external ID", object->name, key->text);
    const struct node *lookup = node_get(settings, "lookup");
    if (node_is(lookup, NODE_SCALAR) && !object_need_field(object, lookup->text, lookup, error))
        return false;
    if (parent && !mapping_link(object, parent, node_text(settings, "lookup", NULL)))
        return node_fail(lookup ? lookup : object_name, error, "%s has no such lookup to %s", object->name,
                         parent->name);
    node_foreach (node_get(settings, "children"), child)
        if (!check_mapping(org, child->key, child->value, object, error))
            return false;
    return true;
}

static void put_operation(const struct defined_entry *entry, bool inbound, struct record *given)
{
    const char *write = node_text(entry->after, "externalId", NULL) ? "Upsert" : "Insert";
    if (!entry->before || has_changed(entry, "direction") || has_changed(entry, "externalId"))
        record_put(given, SKYVVA("OperationType__c"), inbound ? write : "Query");
    record_put(given, SKYVVA("Name__c"), entry->name);
}

static bool complete_interface(struct api_org *org, const struct defined_entry *entry, struct record *given,
                               GError **error)
{
    bool inbound = g_str_equal(node_text(entry->after, "direction", ""), "inbound");
    const struct node *object = node_get(entry->after, "object");
    if (inbound && !node_is(object, NODE_SCALAR))
        return node_fail(entry->key, error, "an inbound interface needs `object`");
    bool has_inbound_keys =
        node_text(entry->after, "externalId", NULL) || node_count(node_get(entry->after, "children"));
    if (!inbound && has_inbound_keys)
        return node_fail(entry->key, error, "`externalId` and `children` need `direction: inbound`");
    put_operation(entry, inbound, given);
    return (!node_is(object, NODE_SCALAR) || check_mapping(org, object, entry->after, NULL, error)) &&
           put_group(org, entry, given, error);
}

static bool complete_child(struct api_org *org, const struct defined_entry *entry, struct record *given,
                           GError **error)
{
    put_operation(entry, true, given);
    record_put(given, SKYVVA("Type__c"), "Inbound");
    record_put(given, SKYVVA("Source_Name__c"), entry->key->text);
    record_put(given, SKYVVA("Parent_Interface__c"), entry->owner->id);
    return true;
}

static const struct level children = {.key = "children",
                                      .object = SKYVVA_INTERFACE,
                                      .settings = child_settings,
                                      .complete = complete_child,
                                      .below = {&children}};
static const struct level interfaces = {.key = "interfaces",
                                        .object = SKYVVA_INTERFACE,
                                        .settings = interface_settings,
                                        .complete = complete_interface,
                                        .below = {&children}};
static const struct level groups = {.key = "groups", .object = SKYVVA_GROUP, .settings = group_settings};
static const struct level integrations = {.key = "skyvva",
                                          .object = SKYVVA_INTEGRATION,
                                          .settings = integration_settings,
                                          .complete = NULL,
                                          .below = {&groups, &interfaces}};

static bool apply_level(struct api_org *org, const struct level *level, const struct defined_entry *owner,
                        const struct node *before, const struct node *after, GError **error);

static bool differs(const struct record *given, const struct record *stored)
{
    for (size_t i = 0; i < given->object->field_count; i++)
        if (given->values[i].kind != VALUE_UNSET && !value_equal(&given->values[i], &stored->values[i]))
            return true;
    return false;
}

static bool write_entry(struct api_org *org, const struct level *level, struct defined_entry *entry,
                        const struct record *stored, GError **error)
{
    g_autoptr(Record) given = record_new(meta_object(org->meta, level->object));
    record_put(given, "Name", entry->name);
    if (entry->integration_id)
        record_put(given, SKYVVA_INTEGRATION, entry->integration_id);
    if (!put_settings(entry, level->settings, given, error) ||
        (level->complete && !level->complete(org, entry, given, error)))
        return false;
    if (!stored)
        return records_create(org->records, given, entry->id, error) || records_blame(entry->key, error);
    g_strlcpy(entry->id, record_id(stored), sizeof entry->id);
    return !differs(given, stored) || records_update(org->records, entry->id, given, error) ||
           records_blame(entry->key, error);
}

/* An entry with no `after` is removed. One whose record was deleted or renamed through the API stays so until
 * it changes. */
static bool apply_entry(struct api_org *org, const struct level *level, struct defined_entry entry,
                        GError **error)
{
    g_autofree char *name = level == &children ? g_strconcat(entry.owner->name, "_", entry.key->text, NULL)
                                               : g_strdup(entry.key->text);
    entry.name = name;
    if (entry.owner)
        entry.integration_id = entry.owner->integration_id ? entry.owner->integration_id : entry.owner->id;
    g_autoptr(Record) stored = skyvva_find(org, level->object, entry.integration_id, name);
    if (!entry.after)
        return !stored || records_delete(org->records, record_id(stored), error) ||
               records_blame(entry.key, error);
    if (!stored && entry.before == entry.after)
        return true;
    if (!stored)
        entry.before = NULL;
    if (!write_entry(org, level, &entry, stored, error))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(level->below) && level->below[i]; i++) {
        const struct level *below = level->below[i];
        if (!apply_level(org, below, &entry, node_get(entry.before, below->key),
                         node_get(entry.after, below->key), error))
            return false;
    }
    return true;
}

static bool apply_level(struct api_org *org, const struct level *level, const struct defined_entry *owner,
                        const struct node *before, const struct node *after, GError **error)
{
    node_foreach (before, old)
        if (!node_get(after, old->key->text) &&
            !apply_entry(org, level, (struct defined_entry){old->key, old->value, NULL, owner}, error))
            return false;
    node_foreach (after, now)
        if (!apply_entry(
                org, level,
                (struct defined_entry){now->key, node_get(before, now->key->text), now->value, owner}, error))
            return false;
    return true;
}

struct skyvva *skyvva_new(struct api_org *org)
{
    meta_add_package(org->meta, &skyvva_package);
    struct skyvva *skyvva = g_new0(struct skyvva, 1);
    skyvva->org = org;
    return skyvva;
}

static void skyvva_free(void *self)
{
    node_unref(((struct skyvva *)self)->applied);
    g_free(self);
}

static bool prepare(void *self, const struct node *definition, GError **error)
{
    const struct skyvva *skyvva = self;
    const struct node *before =
        !skyvva->applied && skyvva->org->env.db->restored ? definition : skyvva->applied;
    return apply_level(skyvva->org, &integrations, NULL, node_get(before, integrations.key),
                       node_get(definition, integrations.key), error);
}

static void commit(void *self, const struct node *definition)
{
    struct skyvva *skyvva = self;
    node_unref(skyvva->applied);
    skyvva->applied = node_ref(definition);
}

const struct part skyvva_part = {.prepare = prepare, .commit = commit, .free = skyvva_free};
