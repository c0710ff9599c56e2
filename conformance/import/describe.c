/* The objects are first defined without their fields on a scratch org. That org then says which fields are
 * there already, and which objects a lookup can point to. */
#include "conformance/import/describe.h"

#include "base/journal.h"
#include "base/rng.h"
#include "sim/meta/meta.h"
#include "sim/org.h"
#include "sim/org_file.h"

#include <string.h>

struct describe_import {
    const struct node *describes;
    struct remarks *remarks;
    struct org *org;
    struct node *file;
};

/* NOLINTNEXTLINE(misc-no-recursion): a document's depth is bounded. */
unsigned describe_collect(struct node *describes, const struct node *document)
{
    const struct node *first_field = node_at(node_get(document, "fields"), 0);
    if (node_is(node_get(document, "name"), NODE_SCALAR) && node_get(first_field, "soapType")) {
        node_append(describes, node_ref(document));
        return 1;
    }
    unsigned count = 0;
    node_foreach (document, entry)
        count += describe_collect(describes, entry->value);
    return count;
}

/* No shape has checked a reply, so these take whatever they find. */
static const char *text_of(const struct node *map, const char *key)
{
    const struct node *value = node_get(map, key);
    return node_is(value, NODE_SCALAR) ? value->text : "";
}

static bool flag_of(const struct node *map, const char *key)
{
    return g_str_equal(text_of(map, key), "true");
}

static void put_word(struct node *map, const char *key, const char *word)
{
    node_put(map, key, node_new_scalar(word, false, NULL));
}

static void put_text(struct node *map, const char *key, const char *text)
{
    if (*text)
        node_put(map, key, node_new_scalar(text, true, NULL));
}

static void put_flag(struct node *map, const char *key, bool is_set)
{
    if (is_set)
        put_word(map, key, "true");
}

static void put_size(struct node *map, const char *key, const struct node *given, int most)
{
    int64_t size = 0;
    g_autofree char *text =
        node_as_integer(given, &size) && size > 0 ? g_strdup_printf("%d", (int)MIN(size, most)) : NULL;
    if (text)
        put_word(map, key, text);
}

static struct node *map_at(struct node *map, const char *key)
{
    if (!node_get(map, key))
        node_put(map, key, node_new(NODE_MAP, NULL));
    return (struct node *)node_get(map, key);
}

static struct node *entry_of(const struct describe_import *import, const char *name)
{
    return map_at(map_at(import->file, g_str_has_suffix(name, "__e") ? "events" : "objects"), name);
}

static const struct node *find(const struct node *list, const char *key, const char *text)
{
    node_foreach (list, entry)
        if (g_str_equal(text_of(entry->value, key), text))
            return entry->value;
    return NULL;
}

static void add_record_types(const struct describe_import *import, const struct node *describe)
{
    node_foreach (node_get(describe, "recordTypeInfos"), entry) {
        const struct node *info = entry->value;
        if (flag_of(info, "master") || !*text_of(info, "developerName"))
            continue;
        struct node *type = map_at(map_at(entry_of(import, text_of(describe, "name")), "recordTypes"),
                                   text_of(info, "developerName"));
        put_text(type, "label", text_of(info, "name"));
        put_text(type, "id", text_of(info, "recordTypeId"));
        put_flag(type, "default", flag_of(info, "defaultRecordTypeMapping"));
        if (g_str_equal(text_of(info, "active"), "false"))
            put_word(type, "active", "false");
    }
}

/* A custom object keeps its key prefix, so that exported records keep their IDs. */
static void add_object(const struct describe_import *import, const struct node *describe)
{
    const char *name = text_of(describe, "name"), *prefix = text_of(describe, "keyPrefix");
    bool is_event = g_str_has_suffix(name, "__e");
    bool is_custom = is_event || g_str_has_suffix(name, "__c") || g_str_has_suffix(name, "__mdt");
    if (!meta_find(import->org->meta, name)) {
        if (!is_custom && (!*prefix || strchr(name, '_'))) {
            remarks_add(import->remarks, describe->place,
                        "%s is left out, since it has no records of its own", name);
            return;
        }
        struct node *object = entry_of(import, name);
        put_text(object, "label", text_of(describe, "label"));
        put_text(object, "pluralLabel", text_of(describe, "labelPlural"));
        put_text(object, "keyPrefix", is_event ? "" : prefix);
        if (flag_of(describe, "customSetting"))
            put_word(object, "customSetting",
                     flag_of(find(node_get(describe, "fields"), "name", "Name"), "nillable") ? "hierarchy"
                                                                                             : "list");
    }
    if (!is_event)
        add_record_types(import, describe);
}

/* FIELD_ID for a type that is not simulated. */
static enum field_type type_of(const struct node *field)
{
    enum { LONGEST_SHORT_TEXT = 255 };
    const char *type = text_of(field, "type");
    int64_t length = 0;
    bool is_long = node_as_integer(node_get(field, "length"), &length) && length > LONGEST_SHORT_TEXT;
    if (g_str_equal(type, "textarea"))
        return flag_of(field, "htmlFormatted") ? FIELD_RICH_TEXT
               : is_long                       ? FIELD_LONG_TEXT
                                               : FIELD_TEXT_AREA;
    if (g_str_equal(type, "encryptedstring") || g_str_equal(type, "combobox") || g_str_equal(type, "anyType"))
        return FIELD_TEXT;
    if (g_str_equal(type, "long"))
        return FIELD_NUMBER;
    for (enum field_type each = FIELD_TEXT; each < FIELD_TYPE_COUNT; each++)
        if (g_str_equal(field_types[each].describe, type))
            return each == FIELD_ADDRESS ? FIELD_ID : each;
    return FIELD_ID;
}

static void put_values(struct node *options, const struct node *field)
{
    struct node *values = node_new(NODE_LIST, NULL);
    g_autoptr(Node) labels = node_new(NODE_MAP, NULL);
    node_foreach (node_get(field, "picklistValues"), entry) {
        if (g_str_equal(text_of(entry->value, "active"), "false"))
            continue;
        const char *value = text_of(entry->value, "value"), *label = text_of(entry->value, "label");
        node_append(values, node_new_scalar(value, true, NULL));
        if (!g_str_equal(label, value))
            put_text(labels, value, label);
        if (flag_of(entry->value, "defaultValue"))
            put_text(options, "default", value);
    }
    node_put(options, "values", values);
    if (node_count(labels))
        node_put(options, "valueLabels", g_steal_pointer(&labels));
}

/* Only the parent's own reply says what it calls its children. */
static void put_relationship(const struct describe_import *import, struct node *options, const char *parent,
                             const char *child, const char *lookup)
{
    node_foreach (node_get(find(import->describes, "name", parent), "childRelationships"), entry)
        if (g_str_equal(text_of(entry->value, "childSObject"), child) &&
            g_str_equal(text_of(entry->value, "field"), lookup))
            put_text(options, "relationshipName", text_of(entry->value, "relationshipName"));
}

static void put_reference(const struct describe_import *import, struct node *options,
                          const struct object *object, const struct node *field)
{
    g_autoptr(Node) targets = node_new(NODE_LIST, NULL);
    node_foreach (node_get(field, "referenceTo"), entry) {
        const char *name = text_of(entry->value, NULL);
        if (meta_object(import->org->meta, name))
            node_append(targets, node_new_scalar(name, false, NULL));
    }
    if (!node_count(targets)) {
        remarks_add(import->remarks, field->place,
                    "a lookup takes any ID, since its object's reply is not among the files");
        return;
    }
    node_put(options, "referenceTo", node_ref(node_count(targets) == 1 ? node_at(targets, 0) : targets));
    put_relationship(import, options, node_at(targets, 0)->text, object->name, text_of(field, "name"));
    if (flag_of(field, "cascadeDelete") || flag_of(field, "restrictedDelete"))
        put_word(options, "onDelete", flag_of(field, "cascadeDelete") ? "cascade" : "restrict");
}

static void put_source(const struct describe_import *import, struct node *options, enum field_type type,
                       const struct node *field)
{
    const char *formula = text_of(field, "calculatedFormula"),
               *fallback = text_of(field, "defaultValueFormula");
    bool is_writable = flag_of(field, "createable") || flag_of(field, "updateable");
    if (*formula && g_str_has_suffix(text_of(field, "name"), "__c")) {
        put_text(options, "formula", formula);
        put_flag(options, "blanksAsZero", flag_of(field, "formulaTreatNullNumberAsZero"));
        put_flag(options, "optional", true);
    } else if (flag_of(field, "autoNumber")) {
        put_text(options, "autoNumber", "{0000000000}");
    } else if (!is_writable) {
        put_flag(options, "readOnly", true);
        if (flag_of(field, "calculated"))
            remarks_add(import->remarks, field->place,
                        "a roll-up summary is not computed, since a describe does not say what it sums up; "
                        "add `rollUp`");
    } else if (type == FIELD_CHECKBOX) {
        put_flag(options, "default", flag_of(field, "defaultValue"));
    } else if (*fallback) {
        put_text(options, "defaultFormula", fallback);
        put_flag(options, "optional", true);
    } else {
        put_flag(options, "required", !flag_of(field, "nillable") && !flag_of(field, "defaultedOnCreate"));
    }
}

static struct node *describe_field(const struct describe_import *import, const struct object *object,
                                   enum field_type type, const struct node *field)
{
    enum { MOST_DIGITS = 18 };
    struct node *options = node_new(NODE_MAP, NULL);
    bool is_picklist = type == FIELD_PICKLIST || type == FIELD_MULTI_PICKLIST;
    put_word(options, "type", field_types[type].name);
    put_flag(options, "standard", !g_str_has_suffix(text_of(field, "name"), "__c"));
    put_text(options, "label", text_of(field, "label"));
    if (field_types[type].max_length && type != FIELD_LOOKUP && !is_picklist)
        put_size(options, "length", node_get(field, "length"), field_types[type].max_length);
    if (field_types[type].kind == VALUE_NUMBER) {
        put_size(options, "precision", node_get(field, "precision"), MOST_DIGITS);
        put_size(options, "scale", node_get(field, "scale"), MOST_DIGITS - 1);
    }
    for (const char *const *key = (const char *const[]){"externalId", "unique", "caseSensitive", NULL}; *key;
         key++)
        put_flag(options, *key,
                 flag_of(field, *key) && (type == FIELD_TEXT || type == FIELD_EMAIL || type == FIELD_NUMBER));
    if (is_picklist) {
        put_values(options, field);
        put_flag(options, "restricted", flag_of(field, "restrictedPicklist"));
    }
    if (type == FIELD_LOOKUP)
        put_reference(import, options, object, field);
    if (type != FIELD_GEOLOCATION)
        put_source(import, options, type, field);
    bool is_fixed = flag_of(field, "createable") && g_str_equal(text_of(field, "updateable"), "false");
    put_flag(options, "createOnly", is_fixed && object->id);
    return options;
}

/* What an org changes in a field that is there already: a standard picklist's values, and the name of a
 * custom record. */
static struct node *adjust_field(const struct object *object, const struct field *known,
                                 const struct node *field)
{
    g_autoptr(Node) options = node_new(NODE_MAP, NULL);
    if (known->type == FIELD_PICKLIST && known->values && !known->compound &&
        !(known->flags & FIELD_READ_ONLY))
        put_values(options, field);
    if (known == object->name_field && object->flags & OBJECT_CUSTOM) {
        put_text(options, "label", text_of(field, "label"));
        put_text(options, "autoNumber", flag_of(field, "autoNumber") ? "{0000000000}" : "");
    }
    return node_count(options) ? g_steal_pointer(&options) : NULL;
}

static struct node *read_field(const struct describe_import *import, const struct object *object,
                               const struct node *describe, const struct node *field)
{
    const char *name = text_of(field, "name");
    const struct field *known = object_field(object, name);
    if (known)
        return adjust_field(object, known, field);
    const struct node *compound =
        find(node_get(describe, "fields"), "name", text_of(field, "compoundFieldName"));
    bool is_custom = g_str_has_suffix(name, "__c");
    bool comes_by_itself =
        (compound && g_str_has_suffix(name, "__s") && type_of(compound) == FIELD_GEOLOCATION) ||
        (!object->id && !is_custom);
    enum field_type type = type_of(field);
    bool has_usable_name = is_custom || g_str_has_suffix(name, "__pc") || !strchr(name, '_');
    bool has_usable_type = type != FIELD_ID && (is_custom || type != FIELD_GEOLOCATION);
    if (comes_by_itself)
        return NULL;
    if (has_usable_name && has_usable_type)
        return describe_field(import, object, type, field);
    remarks_add(import->remarks, field->place, "%s.%s is left out, since such a field is not simulated",
                object->name, name);
    return NULL;
}

static void add_fields(const struct describe_import *import, const struct node *describe)
{
    const struct object *object = meta_find(import->org->meta, text_of(describe, "name"));
    node_foreach (object ? node_get(describe, "fields") : NULL, entry) {
        struct node *options = read_field(import, object, describe, entry->value);
        if (options)
            node_put(map_at(entry_of(import, object->name), "fields"), text_of(entry->value, "name"),
                     options);
    }
}

static bool lacks_address_codes(const struct node *describes)
{
    const struct node *fields = node_get(find(describes, "name", "Account"), "fields");
    return find(fields, "name", "BillingState") && !find(fields, "name", "BillingStateCode");
}

/* The scratch org is made twice, since a running one has given out key prefixes that the file may want. */
static bool remake_org(struct describe_import *import, const struct org_options *options, GError **error)
{
    g_autoptr(Node) definition = org_file_resolve(import->file, error);
    org_free(import->org);
    import->org = definition ? org_new(options, definition, error) : NULL;
    return import->org;
}

static bool build(struct describe_import *import, const struct org_options *options, GError **error)
{
    if (lacks_address_codes(import->describes))
        put_word(import->file, "stateAndCountryCodes", "false");
    if (!remake_org(import, options, error))
        return false;
    node_foreach (import->describes, entry)
        add_object(import, entry->value);
    if (!remake_org(import, options, error))
        return false;
    node_foreach (import->describes, entry)
        add_fields(import, entry->value);
    return true;
}

struct node *describe_import(const struct node *describes, const char *base, struct remarks *remarks,
                             GError **error)
{
    g_autoptr(Node) file = node_new(NODE_MAP, NULL);
    put_word(file, "extends", base);
    struct describe_import import = {.describes = describes, .remarks = remarks, .file = file};
    struct loop *loop = loop_new_virtual(0);
    struct journal *journal = journal_new(loop, 0);
    bool ok = build(&import, &(struct org_options){.loop = loop, .journal = journal, .rng = &(struct rng){0}},
                    error);
    org_free(import.org);
    journal_free(journal);
    loop_free(loop);
    return ok ? g_steal_pointer(&file) : NULL;
}
