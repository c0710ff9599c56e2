#include "sim/meta/meta.h"

#include "base/node.h"
#include "sim/db/database.h"
#include "sim/meta/definition.h"
#include "wire/record_id.h"

#include <string.h>

/* What stays with a name through every definition, so that its IDs go on meaning the same. */
struct identity {
    char *name;
    char prefix[RECORD_ID_PREFIX_LENGTH + 1];
    size_t slot;
};

struct meta {
    struct database *db;
    GPtrArray *packages;
    GPtrArray *built;      /* every builder ever accepted */
    GPtrArray *current;    /* of struct object */
    GHashTable *by_name;   /* the current objects */
    GHashTable *by_prefix; /* likewise, but no events */
    GHashTable *children;  /* object -> GArray of struct meta_child, once they have been asked for */
    GPtrArray *identities;
    GHashTable *identity_by_name;
    GHashTable *prefixes; /* those taken */
    GPtrArray *earlier;   /* the current objects before the definition last prepared */
    guint earlier_identities;
    unsigned generation;
};

static void identity_free(void *data)
{
    struct identity *identity = data;
    g_free(identity->name);
    g_free(identity);
}

static struct identity *add_identity(struct meta *meta, const char *name, const char *prefix)
{
    struct identity *identity = g_new0(struct identity, 1);
    identity->name = g_strdup(name);
    int standard = standard_index(name);
    identity->slot = standard >= 0 ? (size_t)standard : standard_templates()->len + meta->identities->len;
    g_strlcpy(identity->prefix, prefix, sizeof identity->prefix);
    g_ptr_array_add(meta->identities, identity);
    g_hash_table_insert(meta->identity_by_name, identity->name, identity);
    g_hash_table_add(meta->prefixes, identity->prefix);
    return identity;
}

static void restore_identities(struct meta *meta)
{
    database_run(meta->db, "CREATE TABLE IF NOT EXISTS _key_prefixes (object TEXT, prefix TEXT)");
    g_autoptr(sqlite3_stmt) rows = database_prepare(meta->db, "SELECT * FROM _key_prefixes");
    while (database_step(rows))
        add_identity(meta, sqlite_text(rows, 0), sqlite_text(rows, 1));
}

struct meta *meta_new(struct database *db)
{
    struct meta *meta = g_new0(struct meta, 1);
    meta->db = db;
    meta->packages = g_ptr_array_new();
    meta->built = g_ptr_array_new_with_free_func((GDestroyNotify)builder_free);
    meta->current = g_ptr_array_new();
    meta->earlier = g_ptr_array_new();
    meta->by_name = name_table_new();
    meta->by_prefix = g_hash_table_new(NULL, NULL);
    meta->children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    meta->identities = g_ptr_array_new_with_free_func(identity_free);
    meta->identity_by_name = name_table_new();
    meta->prefixes = g_hash_table_new(g_str_hash, g_str_equal);
    if (db->folder)
        restore_identities(meta);
    return meta;
}

static void meta_free(void *self)
{
    struct meta *meta = self;
    g_ptr_array_unref(meta->earlier);
    g_hash_table_unref(meta->prefixes);
    g_hash_table_unref(meta->identity_by_name);
    g_ptr_array_unref(meta->identities);
    g_hash_table_unref(meta->children);
    g_hash_table_unref(meta->by_prefix);
    g_hash_table_unref(meta->by_name);
    g_ptr_array_unref(meta->current);
    g_ptr_array_unref(meta->built);
    g_ptr_array_unref(meta->packages);
    g_free(meta);
}

void meta_add_package(struct meta *meta, const struct package *package)
{
    g_assert(meta->built->len == 0);
    g_ptr_array_add(meta->packages, (void *)package);
}

static bool has_whole_prefix(const struct object *object)
{
    return strlen(object->prefix) == RECORD_ID_PREFIX_LENGTH;
}

/* Custom objects count from a00, platform events from e00 and custom metadata types from m00. */
static void choose_prefix(const struct meta *meta, char letter, char prefix[RECORD_ID_PREFIX_LENGTH + 1])
{
    uint64_t serial = 0;
    do {
        char id[RECORD_ID_SIZE];
        record_id_make(id, "000", serial++);
        g_snprintf(prefix, RECORD_ID_PREFIX_LENGTH + 1, "%c%.2s", letter, id + RECORD_ID_SHORT_LENGTH - 2);
    } while (g_hash_table_contains(meta->prefixes, prefix));
}

/* A shared object has its prefix and slot already, and the same in every org. */
static void identify(struct meta *meta, struct builder *builder)
{
    struct object *object = &builder->object;
    if (builder->is_shared)
        return;
    const struct identity *identity = g_hash_table_lookup(meta->identity_by_name, object->name);
    if (!identity) {
        char prefix[RECORD_ID_PREFIX_LENGTH + 1];
        if (!has_whole_prefix(object))
            choose_prefix(meta, object->prefix[0], prefix);
        identity = add_identity(meta, object->name, has_whole_prefix(object) ? object->prefix : prefix);
        if (meta->db->folder)
            database_run(meta->db, "INSERT INTO _key_prefixes VALUES (%Q, %Q)", identity->name,
                         identity->prefix);
    }
    object->prefix = identity->prefix;
    object->slot = identity->slot;
}

static bool check_prefixes(const struct meta *meta, const GPtrArray *builders, const struct node *definition,
                           GError **error)
{
    for (guint i = 0; i < builders->len; i++) {
        const struct object *object = builders->pdata[i];
        const struct identity *identity = g_hash_table_lookup(meta->identity_by_name, object->name);
        if (!has_whole_prefix(object))
            continue;
        const struct node *at = node_key(node_get(definition, "objects"), object->name);
        const struct object *present = meta_find(meta, object->name);
        const char *own = identity ? identity->prefix : present ? present->prefix : NULL;
        if (own && !g_str_equal(own, object->prefix))
            return node_fail(at, error, "%s already has the key prefix %s", object->name, own);
        if (!own && (g_hash_table_contains(meta->prefixes, object->prefix) ||
                     meta_object_of_id(meta, object->prefix)))
            return node_fail(at, error, "the key prefix %s has been given to another object", object->prefix);
    }
    return true;
}

static void *prefix_key(const char *id)
{
    guint key = 0;
    for (size_t i = 0; i < RECORD_ID_PREFIX_LENGTH && id[i]; i++)
        key = key << CHAR_BIT | (unsigned char)id[i];
    return GUINT_TO_POINTER(key);
}

static void index_current(struct meta *meta)
{
    g_hash_table_remove_all(meta->by_name);
    g_hash_table_remove_all(meta->by_prefix);
    g_hash_table_remove_all(meta->children);
    for (guint i = 0; i < meta->current->len; i++) {
        struct object *object = meta->current->pdata[i];
        g_hash_table_insert(meta->by_name, (char *)object->name, object);
        if (object->id)
            g_hash_table_insert(meta->by_prefix, prefix_key(object->prefix), object);
    }
}

/* Takes the builders, keeping the present object wherever the new one says the same. */
static void adopt(struct meta *meta, GPtrArray *builders)
{
    for (guint i = 0; i < builders->len; i++)
        if (has_whole_prefix(builders->pdata[i]))
            identify(meta, builders->pdata[i]);

    bool changed = builders->len != meta->current->len;
    g_ptr_array_set_size(meta->current, 0);
    g_ptr_array_set_free_func(builders, NULL);
    for (guint i = 0; i < builders->len; i++) {
        struct object *object = builders->pdata[i];
        struct object *present = g_hash_table_lookup(meta->by_name, object->name);
        if (present && object_equal(present, object)) {
            builder_free(builders->pdata[i]);
            object = present;
        } else {
            identify(meta, builders->pdata[i]);
            g_ptr_array_add(meta->built, builders->pdata[i]);
            changed = true;
        }
        g_ptr_array_add(meta->current, object);
    }
    index_current(meta);
    meta->generation += changed;
}

static void copy_objects(GPtrArray *to, GPtrArray *from)
{
    g_ptr_array_set_size(to, 0);
    g_ptr_array_extend(to, from, NULL, NULL);
}

static bool prepare(void *self, const struct node *definition, GError **error)
{
    struct meta *meta = self;
    copy_objects(meta->earlier, meta->current);
    meta->earlier_identities = meta->identities->len;
    g_autoptr(GPtrArray) builders = definition_build(definition, meta->packages, error);
    if (!builders || !check_prefixes(meta, builders, definition, error))
        return false;
    adopt(meta, builders);
    return true;
}

static void abandon(void *self)
{
    struct meta *meta = self;
    copy_objects(meta->current, meta->earlier);
    index_current(meta);
    meta->generation++;
    for (guint i = meta->earlier_identities; i < meta->identities->len; i++) {
        const struct identity *identity = meta->identities->pdata[i];
        g_hash_table_remove(meta->identity_by_name, identity->name);
        g_hash_table_remove(meta->prefixes, identity->prefix);
    }
    g_ptr_array_set_size(meta->identities, (gint)meta->earlier_identities);
}

const struct part meta_part = {.prepare = prepare, .abandon = abandon, .free = meta_free};

unsigned meta_generation(const struct meta *meta)
{
    return meta->generation;
}

size_t meta_count(const struct meta *meta)
{
    return meta->current->len;
}

const struct object *meta_at(const struct meta *meta, size_t index)
{
    return meta->current->pdata[index];
}

const struct object *meta_find(const struct meta *meta, const char *name)
{
    return g_hash_table_lookup(meta->by_name, name);
}

const struct object *meta_object(const struct meta *meta, const char *name)
{
    const struct object *object = meta_find(meta, name);
    return object && !(object->flags & OBJECT_EVENT) ? object : NULL;
}

const struct object *meta_event(const struct meta *meta, const char *name)
{
    const struct object *object = meta_find(meta, name);
    return object && object->flags & OBJECT_EVENT ? object : NULL;
}

const struct object *meta_object_of_id(const struct meta *meta, const char *id)
{
    return g_hash_table_lookup(meta->by_prefix, prefix_key(id));
}

static GArray *find_children(const struct meta *meta, const struct object *parent)
{
    GArray *children = g_array_new(false, false, sizeof(struct meta_child));
    for (size_t i = 0; i < meta_count(meta); i++) {
        const struct object *object = meta_at(meta, i);
        for (size_t k = 0; object->id && k < object->field_count; k++) {
            const struct field *field = object->fields[k];
            if (field->reference_to && !field->formula && field_refers_to(field, parent))
                g_array_append_vals(children, &(struct meta_child){object, field, children->len + 1}, 1);
        }
    }
    return children;
}

bool meta_next_child(const struct meta *meta, const struct object *parent, struct meta_child *child)
{
    GArray *children = g_hash_table_lookup(meta->children, parent);
    if (!children)
        g_hash_table_insert(meta->children, (void *)parent, children = find_children(meta, parent));
    if (child->next >= children->len)
        return false;
    *child = g_array_index(children, struct meta_child, child->next);
    return true;
}
