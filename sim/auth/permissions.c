/* What a user may not do. Names are stored as the metadata spells them, and must be asked for that way. */
#include "sim/auth/internal.h"
#include "sim/meta/meta.h"

#define ALL_ACCESS (AUTH_READ | AUTH_CREATE | AUTH_EDIT | AUTH_DELETE | AUTH_VIEW_ALL)

struct restriction {
    unsigned denied;
    GHashTable *fields; /* name -> the access denied */
};

/* A key that, when false, denies something. */
struct switch_key {
    struct shape_key key;
    unsigned denies;
};

static const struct switch_key object_keys[] = {
    {{"read", &shape_boolean, "False hides the object altogether."}, ALL_ACCESS},
    {{"create", &shape_boolean, "False forbids creating records."}, AUTH_CREATE},
    {{"edit", &shape_boolean, "False forbids updating records."}, AUTH_EDIT},
    {{"delete", &shape_boolean, "False forbids deleting records."}, AUTH_DELETE},
    {{"viewAll", &shape_boolean, "False withholds the object's change events."}, AUTH_VIEW_ALL},
    {{"hiddenFields", &shape_text_list, "Fields that the user can neither read nor write."}},
    {{"readOnlyFields", &shape_text_list, "Fields that the user cannot write."}},
    {{0}},
};

static const struct switch_key channel_keys[] = {
    {{"subscribe", &shape_boolean, "False forbids subscribing."}, AUTH_READ},
    {{"publish", &shape_boolean, "False forbids publishing."}, AUTH_CREATE},
    {{0}},
};

static const struct shape object_access_shape = {SHAPE_RECORD, "object access", .keys = &object_keys[0].key,
                                                 .stride = sizeof object_keys[0]};
static const struct shape channel_access_shape = {
    SHAPE_RECORD, "channel access", .keys = &channel_keys[0].key, .stride = sizeof channel_keys[0]};

const struct shape permissions_shape = {
    SHAPE_RECORD,
    .keys = SHAPE_KEYS(
        {"objects", SHAPE_MAP_OF(&object_access_shape), "What the user may not do, by object."},
        {"events", SHAPE_MAP_OF(&channel_access_shape), "The same by platform event."},
        {"streamingChannels", SHAPE_MAP_OF(&channel_access_shape), "The same by generic channel."}),
};

static void restriction_free(void *data)
{
    struct restriction *restriction = data;
    g_hash_table_unref(restriction->fields);
    g_free(restriction);
}

static struct restriction *add_restriction(GHashTable *all, const char *entity, const struct switch_key *keys,
                                           const struct node *given)
{
    struct restriction *restriction = g_new0(struct restriction, 1);
    restriction->fields = g_hash_table_new(g_str_hash, g_str_equal);
    for (const struct switch_key *row = keys; row->key.name; row++) {
        if (row->denies && !node_boolean(given, row->key.name, true))
            restriction->denied |= row->denies;
    }
    g_hash_table_insert(all, g_strdup(entity), restriction);
    return restriction;
}

static bool deny_fields(struct restriction *restriction, const struct object *object,
                        const struct node *names, unsigned denied, GError **error)
{
    node_foreach (names, name) {
        const struct field *field =
            object_need_field(object, node_text(name->value, NULL, ""), name->value, error);
        if (!field)
            return false;
        g_hash_table_insert(restriction->fields, (void *)field->name, GUINT_TO_POINTER(denied));
        for (size_t i = 0; i < field->member_count; i++)
            g_hash_table_insert(restriction->fields, (void *)field->members[i]->name,
                                GUINT_TO_POINTER(denied));
    }
    return true;
}

static bool restrict_object(const struct meta *meta, GHashTable *all, const struct node_entry *entry,
                            GError **error)
{
    const struct object *object = meta_need_object(meta, entry->key->text, entry->key, error);
    if (!object)
        return false;
    struct restriction *restriction = add_restriction(all, object->name, object_keys, entry->value);
    return deny_fields(restriction, object, node_get(entry->value, "readOnlyFields"), AUTH_CREATE | AUTH_EDIT,
                       error) &&
           deny_fields(restriction, object, node_get(entry->value, "hiddenFields"), ALL_ACCESS, error);
}

bool permissions_read(const struct meta *meta, const struct node *user, GHashTable **restrictions,
                      GError **error)
{
    g_autoptr(GHashTable) all = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, restriction_free);
    node_foreach (node_get(user, "objects"), entry) {
        if (!restrict_object(meta, all, entry, error))
            return false;
    }
    node_foreach (node_get(user, "events"), entry) {
        const struct object *event = meta_need_event(meta, entry->key->text, entry->key, error);
        if (!event)
            return false;
        add_restriction(all, event->name, channel_keys, entry->value);
    }
    node_foreach (node_get(user, "streamingChannels"), entry)
        add_restriction(all, entry->key->text, channel_keys, entry->value);
    *restrictions = g_hash_table_size(all) > 0 ? g_steal_pointer(&all) : NULL;
    return true;
}

static const struct restriction *restriction_on(const struct auth_user *user, const char *entity)
{
    return user && user->restrictions ? g_hash_table_lookup(user->restrictions, entity) : NULL;
}

bool auth_can(const struct auth_user *user, const char *entity, unsigned access)
{
    const struct restriction *restriction = restriction_on(user, entity);
    return !restriction || !(restriction->denied & access);
}

bool auth_can_field(const struct auth_user *user, const char *entity, const char *field, unsigned access)
{
    const struct restriction *restriction = restriction_on(user, entity);
    return !restriction || !(GPOINTER_TO_UINT(g_hash_table_lookup(restriction->fields, field)) & access);
}
