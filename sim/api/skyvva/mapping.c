#include "sim/api/skyvva/mapping.h"

#include "sim/api/skyvva/package.h"
#include "sim/errors.h"

enum { MAX_LEVELS = 10 };

const struct field *mapping_key(const struct object *object, const char *name)
{
    const struct field *field = object_field(object, name);
    return field && field->flags & FIELD_ID_LOOKUP ? field : NULL;
}

const struct field *mapping_link(const struct object *child, const struct object *parent, const char *name)
{
    for (size_t i = 0; i < child->field_count; i++) {
        const struct field *field = child->fields[i];
        bool can_link = field_refers_to(field, parent) && !(field->flags & FIELD_READ_ONLY);
        if (can_link && (!name || g_ascii_strcasecmp(name, field->name) == 0))
            return field;
    }
    return NULL;
}

const struct mapping *mapping_child(const struct mapping *parent, const char *name)
{
    const struct mapping *child = parent->children;
    while (child && g_ascii_strcasecmp(child->object->name, name) != 0)
        child = child->next;
    return child;
}

/* Returns what is wrong with the interface, or NULL. */
static const char *read_level(struct api_org *org, const struct record *interface,
                              const struct object *parent, struct mapping *level)
{
    const char *object = record_text(interface, SKYVVA("Source_Name__c"));
    const char *key = record_text(interface, SKYVVA("External_Id_Field__c"));
    const char *operation = record_text(interface, SKYVVA("OperationType__c"));
    g_strlcpy(level->interface_id, record_id(interface), sizeof level->interface_id);
    level->object = object ? meta_object(org->meta, object) : NULL;
    if (!level->object)
        return "names no object of this org";
    if (g_strcmp0(operation, "Upsert") == 0) {
        level->key = key ? mapping_key(level->object, key) : NULL;
        if (!level->key)
            return "names no external ID field of its object";
    } else if (g_strcmp0(operation, "Insert") != 0) {
        return "has an operation type other than Upsert and Insert";
    }
    if (parent)
        level->link = mapping_link(level->object, parent, record_text(interface, SKYVVA("Parent_Field__c")));
    return parent && !level->link ? "has no lookup to its parent" : NULL;
}

static struct mapping *load(struct api_org *org, const struct record *interface, const struct object *parent,
                            int depth, GError **error)
{
    g_autoptr(Mapping) level = g_new0(struct mapping, 1);
    const char *problem =
        depth > MAX_LEVELS ? "is nested too deeply" : read_level(org, interface, parent, level);
    if (problem) {
        sf_fail(error, SF_INVALID_OPERATION, "Interface '%s' %s", record_text(interface, "Name"), problem);
        return NULL;
    }
    g_autoptr(GPtrArray) below =
        skyvva_find_all(org, SKYVVA_INTERFACE, SKYVVA("Parent_Interface__c"), level->interface_id);
    struct mapping **tail = &level->children;
    for (size_t i = 0; i < below->len; i++, tail = &(*tail)->next) {
        *tail = load(org, below->pdata[i], level->object, depth + 1, error);
        if (!*tail)
            return NULL;
    }
    return g_steal_pointer(&level);
}

struct mapping *mapping_load(struct api_org *org, const struct record *interface, GError **error)
{
    return load(org, interface, NULL, 1, error);
}

void mapping_free(struct mapping *level)
{
    while (level) {
        struct mapping *next = level->next;
        mapping_free(level->children);
        g_free(level);
        level = next;
    }
}
