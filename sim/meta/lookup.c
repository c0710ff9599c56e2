/* Finding objects, fields and relationships by what people call them. */
#include "base/node.h"
#include "sim/meta/meta.h"
#include "wire/record_id.h"

#include <string.h>

static bool is_named(const char *candidate, const char *name)
{
    return candidate && g_ascii_strcasecmp(candidate, name) == 0;
}

const struct object *meta_object_of_id(const struct meta *meta, const char *id)
{
    for (size_t i = 0; i < meta_count(meta); i++) {
        const struct object *object = meta_at(meta, i);
        if (object->id && strncmp(object->prefix, id, RECORD_ID_PREFIX_LENGTH) == 0)
            return object;
    }
    return NULL;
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

bool meta_next_child(const struct meta *meta, const struct object *parent, struct meta_child *child)
{
    for (; child->next_object < meta_count(meta); child->next_object++, child->next_field = 0) {
        child->object = meta_at(meta, child->next_object);
        while (child->object->id && child->next_field < child->object->field_count) {
            child->field = child->object->fields[child->next_field++];
            if (field_refers_to(child->field, parent))
                return true;
        }
    }
    return false;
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
