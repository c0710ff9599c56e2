/* Turns the metadata of one custom field into the words of an org file. */
#include "sim/load/sfdx_project.h"
#include "sim/meta/standard.h"
#include "sim/warning.h"

#include <string.h>

enum { SIZED = 1, NUMERIC = 2, KEYED = 4, LISTED = 8, LINKED = 16, COMPUTED = 32 };

static const struct metadata_type {
    const char *metadata, *type;
    unsigned traits;
    const char *caveat;
} kinds[] = {
    {"Text", "text", SIZED | KEYED},
    {"TextArea", "textArea"},
    {"LongTextArea", "longText", SIZED},
    {"Html", "richText", SIZED},
    {"EncryptedText", "text", SIZED, "is encrypted text, which is stored and shown unmasked"},
    {"AutoNumber", "text", KEYED},
    {"Number", "number", NUMERIC | KEYED},
    {"Currency", "currency", NUMERIC},
    {"Percent", "percent", NUMERIC},
    {"Summary", "number", COMPUTED},
    {"Checkbox", "checkbox"},
    {"Date", "date"},
    {"DateTime", "dateTime"},
    {"Time", "time"},
    {"Picklist", "picklist", LISTED},
    {"MultiselectPicklist", "multiPicklist", LISTED},
    {"Email", "email", KEYED},
    {"Phone", "phone"},
    {"Url", "url"},
    {"Lookup", "lookup", LINKED},
    {"MasterDetail", "lookup", LINKED},
    {"Hierarchy", "lookup", LINKED},
    {"MetadataRelationship", "lookup", LINKED},
    {"Location", "geolocation"},
    {0},
};

void sfdx_put(struct node *map, const char *key, const char *text, const struct node *at)
{
    node_put(map, key, node_new_scalar(text, false, at));
}

void sfdx_copy(struct node *map, const char *to, const struct node *xml, const char *from)
{
    if (metadata_text(xml, from, NULL))
        node_put(map, to, node_ref(metadata_child(xml, from)));
}

static void read_values(const struct sfdx *sfdx, const char *name, const struct node *set, struct node *field)
{
    const char *global = metadata_text(set, "valueSetName", NULL);
    const struct node *values = global
                                    ? node_get(g_hash_table_lookup(sfdx->value_sets, global), "customValue")
                                    : node_get(metadata_child(set, "valueSetDefinition"), "value");
    if (metadata_child(set, "controllingField"))
        warn_user(sfdx->journal, set, "%s depends on another picklist, which is not enforced", name);
    if (!values) {
        if (global)
            warn_user(sfdx->journal, set, "%s takes any value, since the value set %s is not in the folder",
                      name, global);
        return;
    }
    struct node *list = node_new(NODE_LIST, set);
    node_foreach (values, entry) {
        const struct node *value = entry->value;
        if (!metadata_text(value, "fullName", NULL) ||
            g_str_equal(metadata_text(value, "isActive", ""), "false"))
            continue;
        g_autofree char *text = g_uri_unescape_string(metadata_text(value, "fullName", NULL), NULL);
        const char *shown =
            text && g_utf8_validate(text, -1, NULL) ? text : metadata_text(value, "fullName", NULL);
        node_append(list, node_new_scalar(shown, true, value));
        if (!g_str_equal(metadata_text(value, "label", shown), shown))
            node_put(sfdx_map(field, "valueLabels", value), shown,
                     node_new_scalar(metadata_text(value, "label", shown), true, value));
        if (metadata_flag(value, "default"))
            sfdx_put(field, "default", shown, value);
    }
    node_put(field, "values", list);
    sfdx_copy(field, "restricted", set, "restricted");
}

static void read_link(const struct sfdx *sfdx, const char *name, const struct node *xml, struct node *field)
{
    const char *type = metadata_text(xml, "type", "");
    const char *target = metadata_text(xml, "referenceTo", "User");
    const char *constraint = metadata_text(xml, "deleteConstraint", "");
    bool is_master = g_str_equal(type, "MasterDetail");
    if (is_master)
        sfdx_put(field, "required", "true", xml);
    if (is_master && !metadata_flag(xml, "reparentableMasterDetail"))
        sfdx_put(field, "createOnly", "true", xml);
    if (!g_hash_table_contains(sfdx->objects, target)) {
        warn_user(sfdx->journal, xml, "%s takes any ID, since the org has no object %s", name, target);
        return;
    }
    sfdx_put(field, "referenceTo", target, xml);
    sfdx_copy(field, "relationshipName", xml, "relationshipName");
    if (is_master || g_str_equal(constraint, "Cascade"))
        sfdx_put(field, "onDelete", "cascade", xml);
    else if (g_str_equal(constraint, "Restrict"))
        sfdx_put(field, "onDelete", "restrict", xml);
    if (metadata_child(xml, "lookupFilter"))
        warn_user(sfdx->journal, xml, "%s has a lookup filter, which is not enforced", name);
}

/* A default is a formula. One that is a plain value is kept as that value. */
static void read_default(const struct node *xml, struct node *field)
{
    const char *formula = metadata_text(xml, "defaultValue", NULL);
    const struct node *at = metadata_child(xml, "defaultValue");
    double number = 0;
    bool flag = false;
    if (!formula)
        return;
    size_t length = strlen(formula);
    if (node_as_number(at, &number) && g_str_equal(node_text(field, "type", ""), "percent")) {
        char percent[G_ASCII_DTOSTR_BUF_SIZE];
        sfdx_put(field, "default", g_ascii_formatd(percent, sizeof percent, "%.15g", number * 100), at);
    } else if (node_as_number(at, &number) || node_as_boolean(at, &flag)) {
        node_put(field, "default", node_ref(at));
    } else if (strchr("\"'", formula[0]) && strchr(formula + 1, formula[0]) == formula + length - 1) {
        g_autofree char *text = g_strndup(formula + 1, length - 2);
        sfdx_put(field, "default", text, at);
    } else {
        node_put(field, "defaultFormula", node_ref(at));
        sfdx_put(field, "optional", "true", at);
    }
}

/* `name` is OBJECT.FIELD, for warnings. Returns a new mapping, or NULL if the field has to be left out. */
static struct node *read_field(const struct sfdx *sfdx, const char *name, const struct node *xml)
{
    /* A custom metadata type can point to an object or a field, and then holds its name. */
    bool names_schema = g_str_has_suffix(metadata_text(xml, "referenceTo", ""), "Definition") ||
                        g_str_equal(metadata_text(xml, "referenceTo", ""), "EntityParticle");
    const char *type = names_schema ? "Text" : metadata_text(xml, "type", "(none)");
    const struct metadata_type *kind = kinds;
    while (kind->metadata && !g_str_equal(kind->metadata, type))
        kind++;
    if (!kind->metadata) {
        warn_user(sfdx->journal, xml, "%s is left out: fields of type %s are not simulated", name, type);
        return NULL;
    }
    if (kind->caveat)
        warn_user(sfdx->journal, xml, "%s %s", name, kind->caveat);

    bool is_computed = metadata_text(xml, "formula", NULL) || kind->traits & COMPUTED;
    struct node *field = node_new(NODE_MAP, xml);
    if (!(kind->traits & COMPUTED))
        sfdx_put(field, "type", kind->type, xml);
    sfdx_copy(field, "label", xml, "label");
    if (!strstr(name, "__mdt."))
        sfdx_copy(field, "required", xml, "required");
    sfdx_copy(field, "formula", xml, "formula");
    if (is_computed)
        sfdx_put(field, "optional", "true", xml);
    if (g_str_equal(metadata_text(xml, "formulaTreatBlanksAs", ""), "BlankAsZero"))
        sfdx_put(field, "blanksAsZero", "true", xml);
    if (g_str_equal(type, "AutoNumber"))
        sfdx_put(field, "autoNumber", metadata_text(xml, "displayFormat", "{0}"), xml);
    if (kind->traits & SIZED)
        sfdx_copy(field, "length", xml, "length");
    if (kind->traits & NUMERIC) {
        sfdx_copy(field, "precision", xml, "precision");
        sfdx_copy(field, "scale", xml, "scale");
    }
    if (kind->traits & KEYED) {
        sfdx_copy(field, "unique", xml, "unique");
        sfdx_copy(field, "externalId", xml, "externalId");
        sfdx_copy(field, "caseSensitive", xml, "caseSensitive");
    }
    if (kind->traits & LISTED)
        read_values(sfdx, name, metadata_child(xml, "valueSet"), field);
    if (kind->traits & LINKED)
        read_link(sfdx, name, xml, field);
    if (!is_computed)
        read_default(xml, field);
    return field;
}

const char *sfdx_field_type(const struct sfdx *sfdx, const char *object, const char *name)
{
    const struct node *section =
        node_get(sfdx->definition, g_str_has_suffix(object, "__e") ? "events" : "objects");
    const struct node *own = node_get(node_get(node_get(section, object), "fields"), name);
    if (own)
        return node_text(own, "type", "number");
    int index = standard_index(object);
    const struct object_template *template =
        index < 0 ? &custom_object_template : standard_templates()->pdata[index];
    for (size_t i = 0; i < template->field_count; i++)
        if (g_str_equal(template->fields[i].name, name))
            return field_types[template->fields[i].type].name;
    return NULL;
}

void sfdx_add_field(struct sfdx *sfdx, const struct sfdx_item *item)
{
    if (!g_str_has_suffix(item->name, "__c")) {
        if (!sfdx_field_type(sfdx, item->object, item->name))
            sfdx_pass_over(sfdx, "field", item->object, item->name);
        return;
    }
    g_autofree char *whole = g_strconcat(item->object, ".", item->name, NULL);
    struct node *field = read_field(sfdx, whole, item->xml);
    if (field)
        node_put(sfdx_map(sfdx_object(sfdx, item->object, item->xml), "fields", item->xml), item->name,
                 field);
}
