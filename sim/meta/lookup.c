/* Finding objects, fields and relationships by what people call them. */
#include "base/node.h"
#include "sim/meta/meta.h"

#include <string.h>

static bool is_named(const char *candidate, const char *name)
{
    return candidate && g_ascii_strcasecmp(candidate, name) == 0;
}

const struct object *meta_object_of_change_event(const struct meta *meta, const char *name)
{
    for (size_t i = 0; i < meta_count(meta); i++)
        if (is_named(meta_at(meta, i)->change_event_name, name))
            return meta_at(meta, i);
    return NULL;
}

const struct field *object_field(const struct object *object, const char *name)
{
    return g_hash_table_lookup(object->by_name, name);
}

const struct field *object_relationship(const struct object *object, const char *name)
{
    for (size_t i = 0; i < object->field_count; i++)
        if (is_named(object->fields[i]->relationship, name))
            return object->fields[i];
    return NULL;
}

bool field_refers_to(const struct field *field, const struct object *object)
{
    const unsigned kinds = OBJECT_CUSTOM | OBJECT_EVENT | OBJECT_CUSTOM_METADATA | OBJECT_LIST_SETTING |
                           OBJECT_HIERARCHY_SETTING;
    bool is_custom_object = (object->flags & kinds) == OBJECT_CUSTOM;
    for (const char *const *name = field->reference_to; name && *name; name++)
        if (strcmp(*name, object->name) == 0 ||
            (is_custom_object && strcmp(*name, META_ANY_CUSTOM_OBJECT) == 0))
            return true;
    return false;
}

const struct object *meta_parent(const struct meta *meta, const struct field *lookup)
{
    if (field_is_polymorphic(lookup))
        return meta_name_object();
    return lookup->reference_to ? meta_object(meta, lookup->reference_to[0]) : NULL;
}

const struct field *meta_child_relationship(const struct meta *meta, const struct object *parent,
                                            const char *name, const struct object **child)
{
    for (struct meta_child next = {0}; meta_next_child(meta, parent, &next);) {
        if (is_named(next.field->child_relationship, name)) {
            *child = next.object;
            return next.field;
        }
    }
    return NULL;
}

static void fail_unknown(const struct meta *meta, bool event, const char *name, const struct node *at,
                         GError **error)
{
    g_autofree const char **names = g_new0(const char *, meta_count(meta) + 1);
    size_t count = 0;
    for (size_t i = 0; i < meta_count(meta); i++)
        if (event == !meta_at(meta, i)->id)
            names[count++] = meta_at(meta, i)->name;
    node_fail_unknown(at, error, event ? "platform event" : "object", name, names);
}

const struct object *meta_need_object(const struct meta *meta, const char *name, const struct node *at,
                                      GError **error)
{
    const struct object *object = meta_object(meta, name);
    if (!object)
        fail_unknown(meta, false, name, at, error);
    return object;
}

const struct object *meta_need_event(const struct meta *meta, const char *name, const struct node *at,
                                     GError **error)
{
    const struct object *event = meta_event(meta, name);
    if (!event)
        fail_unknown(meta, true, name, at, error);
    return event;
}

const struct field *object_need_field(const struct object *object, const char *name, const struct node *at,
                                      GError **error)
{
    const struct field *field = object_field(object, name);
    if (field)
        return field;
    g_autofree const char **names = g_new0(const char *, object->field_count + 1);
    for (size_t i = 0; i < object->field_count; i++)
        names[i] = object->fields[i]->name;
    g_autofree char *what = g_strdup_printf("%s field", object->name);
    node_fail_unknown(at, error, what, name, names);
    return NULL;
}

const struct field *compound_member(const struct field *compound, const char *name)
{
    for (size_t i = 0; compound && i < compound->member_count; i++)
        if (g_ascii_strcasecmp(compound->members[i]->member_name, name) == 0)
            return compound->members[i];
    return NULL;
}
