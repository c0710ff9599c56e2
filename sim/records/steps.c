#include "sim/records/steps.h"

#include "base/node.h"
#include "sim/records/store.h"

static struct record *read_fields(struct records *records, const struct object *object,
                                  const struct node *step, bool checking, GError **error)
{
    g_autoptr(Record) given = record_new(object);
    node_foreach (node_get(step, "fields"), entry) {
        if (!records_read_entry(records, given, entry, checking, error))
            return NULL;
        const struct field *field = object_field(object, entry->key->text);
        if (field && field->flags & FIELD_READ_ONLY) {
            node_fail(entry->key, error, "%s.%s is read-only%s", object->name, field->name,
                      field->type == FIELD_PERSON_NAME ? "; set FirstName and LastName" : "");
            return NULL;
        }
    }
    return g_steal_pointer(&given);
}

static struct record *read_new(struct records *records, const struct node *step, bool checking,
                               GError **error)
{
    const struct node *name = node_get(step, "object");
    const struct object *object = meta_need_object(records->meta, name->text, name, error);
    return object ? read_fields(records, object, step, checking, error) : NULL;
}

bool record_step_check_create(struct records *records, const struct node *step, GError **error)
{
    g_autoptr(Record) given = read_new(records, step, true, error);
    return given;
}

bool record_step_create(struct records *records, const struct node *step, char id[RECORD_ID_SIZE],
                        GError **error)
{
    g_autoptr(Record) given = read_new(records, step, false, error);
    return given && (records_create(records, given, id, error) || records_blame(step, error));
}

bool record_step_check_update(const struct object *object, const struct node *step, GError **error)
{
    g_autoptr(Record) given = record_new(object);
    node_foreach (node_get(step, "fields"), entry) {
        bool names_parent = node_is(entry->value, NODE_MAP) &&
                            (strchr(entry->key->text, ':') || object_relationship(object, entry->key->text));
        if (!names_parent && !record_read_entry(given, entry, true, error))
            return false;
    }
    return true;
}

static const struct object *read_id(struct records *records, const struct node *step, char id[RECORD_ID_SIZE],
                                    GError **error)
{
    const char *text = node_text(step, "record", "");
    const struct object *object = record_id_parse(id, text) ? meta_object_of_id(records->meta, id) : NULL;
    if (!object)
        node_fail(step, error, "\"%s\" is not the ID of a record of this org", text);
    return object;
}

bool record_step_update(struct records *records, const struct node *step, char id[RECORD_ID_SIZE],
                        GError **error)
{
    const struct object *object = read_id(records, step, id, error);
    g_autoptr(Record) given = object ? read_fields(records, object, step, false, error) : NULL;
    return given && (records_update(records, id, given, error) || records_blame(step, error));
}

bool record_step_delete(struct records *records, const struct node *step, char id[RECORD_ID_SIZE],
                        GError **error)
{
    return read_id(records, step, id, error) &&
           (records_delete(records, id, error) || records_blame(step, error));
}

bool record_step_undelete(struct records *records, const struct node *step, char id[RECORD_ID_SIZE],
                          GError **error)
{
    return read_id(records, step, id, error) &&
           (records_undelete(records, id, error) || records_blame(step, error));
}
