#include "sim/meta/meta.h"

#include "base/node.h"
#include "sim/load/sfdx.h"
#include "sim/meta/definition.h"
#include "sim/org.h"
#include "sim/records/database.h"
#include "wire/record_id.h"

#include <string.h>

/* What stays with a name through every definition, so that its IDs go on meaning the same. */
struct identity {
    char *name;
    char prefix[RECORD_ID_PREFIX_LENGTH + 1];
    size_t slot;
};

struct meta {
    struct org *org;
    GPtrArray *packages;
    GPtrArray *built;      /* every builder ever accepted */
    GPtrArray *current;    /* of struct object */
    GHashTable *by_name;   /* the current objects */
    GPtrArray *identities; /* by slot */
    GHashTable *identity_by_name;
    GHashTable *prefixes; /* those taken */
    struct node *sfdx_path, *sfdx;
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
    identity->slot = meta->identities->len;
    g_strlcpy(identity->prefix, prefix, sizeof identity->prefix);
    g_ptr_array_add(meta->identities, identity);
    g_hash_table_insert(meta->identity_by_name, identity->name, identity);
    g_hash_table_add(meta->prefixes, identity->prefix);
    return identity;
}

static void restore_identities(struct meta *meta)
{
    database_run(meta->org->db, "CREATE TABLE IF NOT EXISTS _key_prefixes (object TEXT, prefix TEXT)");
    g_autoptr(sqlite3_stmt) rows = database_prepare(meta->org->db, "SELECT * FROM _key_prefixes");
    while (database_step(rows))
        add_identity(meta, database_text(rows, 0), database_text(rows, 1));
}

struct meta *meta_new(struct org *org)
{
    struct meta *meta = g_new0(struct meta, 1);
    meta->org = org;
    meta->packages = g_ptr_array_new();
    meta->built = g_ptr_array_new_with_free_func((GDestroyNotify)builder_free);
    meta->current = g_ptr_array_new();
    meta->by_name = name_table_new();
    meta->identities = g_ptr_array_new_with_free_func(identity_free);
    meta->identity_by_name = name_table_new();
    meta->prefixes = g_hash_table_new(g_str_hash, g_str_equal);
    if (org->persistent)
        restore_identities(meta);
    return meta;
}

void meta_free(struct meta *meta)
{
    if (!meta)
        return;
    g_clear_pointer(&meta->sfdx_path, node_unref);
    g_clear_pointer(&meta->sfdx, node_unref);
    g_hash_table_unref(meta->prefixes);
    g_hash_table_unref(meta->identity_by_name);
    g_ptr_array_unref(meta->identities);
    g_hash_table_unref(meta->by_name);
    g_ptr_array_unref(meta->current);
    g_ptr_array_unref(meta->built);
    g_ptr_array_unref(meta->packages);
    g_free(meta);
}

void meta_add_package(struct meta *meta, const struct package *package)
{
    g_ptr_array_add(meta->packages, (void *)package);
}

static bool has_whole_prefix(const struct object *object)
{
    return strlen(object->prefix) == RECORD_ID_PREFIX_LENGTH;
}

/* Custom objects count from a00 and platform events from e00. */
static void choose_prefix(const struct meta *meta, char letter, char prefix[RECORD_ID_PREFIX_LENGTH + 1])
{
    uint64_t serial = 0;
    do {
        char id[RECORD_ID_SIZE];
        record_id_make(id, "000", serial++);
        g_snprintf(prefix, RECORD_ID_PREFIX_LENGTH + 1, "%c%.2s", letter, id + RECORD_ID_SHORT_LENGTH - 2);
    } while (g_hash_table_contains(meta->prefixes, prefix));
}

static void identify(struct meta *meta, struct object *object)
{
    const struct identity *identity = g_hash_table_lookup(meta->identity_by_name, object->name);
    if (!identity) {
        char prefix[RECORD_ID_PREFIX_LENGTH + 1];
        if (!has_whole_prefix(object))
            choose_prefix(meta, object->prefix[0], prefix);
        identity = add_identity(meta, object->name, has_whole_prefix(object) ? object->prefix : prefix);
        if (meta->org->persistent)
            database_run(meta->org->db, "INSERT INTO _key_prefixes VALUES (%Q, %Q)", identity->name,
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
        if (identity && !g_str_equal(identity->prefix, object->prefix))
            return node_fail(at, error, "%s already has the key prefix %s", object->name, identity->prefix);
        if (!identity && g_hash_table_contains(meta->prefixes, object->prefix))
            return node_fail(at, error, "the key prefix %s has been given to another object", object->prefix);
    }
    return true;
}

/* Takes the builders, keeping the present object wherever the new one says the same. */
static void adopt(struct meta *meta, GPtrArray *builders)
{
    for (guint i = 0; i < builders->len; i++)
        if (has_whole_prefix(builders->pdata[i]))
            identify(meta, builders->pdata[i]);

    GHashTable *by_name = name_table_new();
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
            identify(meta, object);
            g_ptr_array_add(meta->built, builders->pdata[i]);
            changed = true;
        }
        g_ptr_array_add(meta->current, object);
        g_hash_table_insert(by_name, (char *)object->name, object);
    }
    g_hash_table_unref(meta->by_name);
    meta->by_name = by_name;
    meta->generation += changed;
}

/* The definition laid over what its SFDX folder says. A folder is read once. */
static struct node *with_sfdx(struct meta *meta, const struct node *definition, GError **error)
{
    const struct node *path = node_get(definition, "sfdx");
    if (node_is(path, NODE_NULL))
        return node_ref(definition);
    if (path != meta->sfdx_path) {
        struct node *sfdx = sfdx_load(meta->org, path, error);
        if (!sfdx)
            return NULL;
        g_clear_pointer(&meta->sfdx_path, node_unref);
        g_clear_pointer(&meta->sfdx, node_unref);
        meta->sfdx_path = node_ref(path);
        meta->sfdx = sfdx;
    }
    return node_merge(meta->sfdx, definition);
}

bool meta_define(struct meta *meta, const struct node *definition, GError **error)
{
    g_autoptr(Node) whole = with_sfdx(meta, definition, error);
    g_autoptr(GPtrArray) builders = whole ? definition_build(whole, meta->packages, error) : NULL;
    if (!builders || !check_prefixes(meta, builders, whole, error))
        return false;
    adopt(meta, builders);
    return true;
}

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

const struct object *meta_object(const struct meta *meta, const char *name)
{
    const struct object *object = g_hash_table_lookup(meta->by_name, name);
    return object && !(object->flags & OBJECT_EVENT) ? object : NULL;
}

const struct object *meta_event(const struct meta *meta, const char *name)
{
    const struct object *object = g_hash_table_lookup(meta->by_name, name);
    return object && object->flags & OBJECT_EVENT ? object : NULL;
}
