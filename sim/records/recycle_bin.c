/* The recycle bin. A deleted record keeps its row, and its SystemModstamp says when it went.
 *
 * `_bin_links` remembers what a delete did to each child, so that an undelete undoes just that: a child that
 * was deleted on its own stays deleted. Assumption: emptying or restoring a lookup raises no event. */
#include "base/instant.h"
#include "base/loop.h"
#include "sim/records/store.h"

void recycle_bin_need_tables(struct records *records)
{
    if (records->has_recycle_bin_tables)
        return;
    struct database *db = records->env.db;
    database_run(db,
                 "CREATE TABLE IF NOT EXISTS _bin_links (parent TEXT, child TEXT, field TEXT, deleted INT)");
    database_run(db, "CREATE INDEX IF NOT EXISTS _bin_links_by_parent ON _bin_links (parent)");
    database_run(db, "CREATE TABLE IF NOT EXISTS _last_ids (object TEXT PRIMARY KEY, id TEXT)");
    records->has_recycle_bin_tables = true;
    records->schema_changed = true;
}

/* The newest row may be among those that go, and its ID must not be given out again. */
static void prepare_removal(struct records *records, struct table *table)
{
    char last[RECORD_ID_SIZE];
    record_id_make(last, table->object->prefix, table->last_serial);
    table->known.id[0] = '\0';
    recycle_bin_need_tables(records);
    database_run(table->db, "REPLACE INTO _last_ids VALUES (%Q, %Q)", table->object->name, last);
}

void recycle_bin_purge(struct records *records, struct table *table)
{
    const char *name = table->object->name;
    long long limit_ms = loop_calendar_ms(records->env.loop) - DAYS(RECYCLE_BIN_DAYS);
    prepare_removal(records, table);
    database_run(table->db,
                 "DELETE FROM _bin_links WHERE parent IN (SELECT Id FROM \"%w\" WHERE IsDeleted AND "
                 "SystemModstamp <= %lld)",
                 name, limit_ms);
    database_run(table->db, "DELETE FROM \"%w\" WHERE IsDeleted AND SystemModstamp <= %lld", name, limit_ms);

    g_autoptr(sqlite3_stmt) oldest =
        database_prepare(table->db, "SELECT min(SystemModstamp) FROM \"%w\" WHERE IsDeleted", name);
    database_step(oldest);
    struct value since = value_of_column(oldest, 0);
    table->next_purge_ms =
        value_is_empty(&since) ? INT64_MAX : MAX(since.integer, limit_ms + HOURS(1)) + DAYS(RECYCLE_BIN_DAYS);
}

static void remember(struct records *records, const char *parent, const struct record *child,
                     const struct field *field)
{
    recycle_bin_need_tables(records);
    if (!records->remember)
        records->remember = database_prepare(records->env.db, "INSERT INTO _bin_links VALUES (?, ?, ?, ?)");
    const struct value values[] = {TEXT_VALUE(parent), TEXT_VALUE(record_id(child)), TEXT_VALUE(field->name),
                                   INTEGER_VALUE(field->flags & FIELD_CASCADE)};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        value_bind(records->remember, (int)i + 1, &values[i]);
    database_step(records->remember);
}

/* A parent that went while the record was in the bin did not empty the record's lookup then. */
static void part_from_deleted_parents(struct records *records, struct record *child)
{
    for (size_t i = 0; i < child->object->field_count; i++) {
        const struct field *field = child->object->fields[i];
        bool may_be_emptied =
            field->reference_to && !(field->flags & (FIELD_CASCADE | FIELD_REQUIRED | FIELD_SYSTEM));
        if (!may_be_emptied || value_is_empty(&child->values[i]) ||
            g_str_equal(child->values[i].text, record_id(child)))
            continue;
        g_autoptr(Record) parent = table_load(records, child->values[i].text, NULL);
        if (!parent || !record_is_deleted(parent))
            continue;
        remember(records, record_id(parent), child, field);
        record_set(child, field, NULL_VALUE);
    }
}

/* Takes `stored`. A record without IsDeleted, such as a group's member, goes for good. */
static bool move(struct records *records, struct record *stored, bool deleted, GError **error)
{
    g_autoptr(Record) before = stored;
    if (!late_check(records, record_id(before), LOCK_NO_DELETE, error))
        return false;
    for (size_t i = 0; !deleted && i < before->object->field_count; i++)
        if (!validate_unique(records, before, before->object->fields[i], error))
            return false;
    struct table *table = table_of(records, before->object);
    if (!before->object->is_deleted) {
        prepare_removal(records, table);
        database_run(table->db, "DELETE FROM \"%w\" WHERE Id = %Q", table->object->name, record_id(before));
        struct record *last = record_copy(before);
        transaction_log(records, CHANGE_DELETE, g_steal_pointer(&before), last);
        return true;
    }
    struct record *after = record_copy(before);
    record_set(after, after->object->is_deleted, INTEGER_VALUE(deleted));
    if (!deleted)
        part_from_deleted_parents(records, after);
    transaction_stamp(records, after, NULL);
    table_update(table, after, before);
    table->next_purge_ms = MIN(table->next_purge_ms, records->time_ms + DAYS(RECYCLE_BIN_DAYS));
    transaction_log(records, deleted ? CHANGE_DELETE : CHANGE_UNDELETE,
                    deleted ? g_steal_pointer(&before) : NULL, after);
    return true;
}

static bool part_children(struct records *records, const char *id, const struct meta_child *link,
                          GQueue *pending, GError **error)
{
    const struct field *field = link->field;
    if (!table_most_rows(records, link->object))
        return true;
    g_autoptr(GPtrArray) children =
        table_find(records, link->object, field, &TEXT_VALUE(id), ROW_LIVE, G_MAXUINT);
    if (children->len && field->flags & FIELD_RESTRICT)
        return sf_fail(error, SF_DELETE_FAILED,
                       "Your attempt to delete %s could not be completed because it is associated with the "
                       "following %s: %s",
                       id, link->object->plural_label, record_id(children->pdata[0]));
    for (guint i = 0; i < children->len; i++) {
        struct record *child = children->pdata[i];
        remember(records, id, child, field);
        bool is_permanent = child->object->flags & OBJECT_NO_DELETE && !child->object->is_deleted;
        if (field->flags & FIELD_CASCADE && !is_permanent) {
            g_queue_push_tail(pending, g_strdup(record_id(child)));
            continue;
        }
        record_set(child, field, NULL_VALUE);
        table_update(table_of(records, child->object), child, NULL);
    }
    return true;
}

static bool delete_one(struct records *records, struct record *stored, GQueue *pending, GError **error)
{
    const struct object *object = stored->object;
    g_autofree char *id = g_strdup(record_id(stored));
    if (!move(records, stored, true, error))
        return false;
    for (struct meta_child link = {0}; meta_next_child(records->meta, object, &link);)
        if (!part_children(records, id, &link, pending, error))
            return false;
    return true;
}

static bool check_parents(struct records *records, const struct record *child, GError **error)
{
    for (size_t i = 0; i < child->object->field_count; i++) {
        if (!(child->object->fields[i]->flags & FIELD_CASCADE) || value_is_empty(&child->values[i]))
            continue;
        g_autoptr(Record) parent = table_load(records, child->values[i].text, NULL);
        const struct object *object = meta_object_of_id(records->meta, child->values[i].text);
        if (parent ? record_is_deleted(parent) : !object || !records_may_lack(object))
            return sf_fail(error, SF_UNDELETE_FAILED, "The parent record %s has to be undeleted first",
                           child->values[i].text);
    }
    return true;
}

static void relink(struct records *records, const char *child_id, const char *field_name, const char *parent)
{
    g_autoptr(Record) child = table_load(records, child_id, NULL);
    const struct field *field = child ? object_field(child->object, field_name) : NULL;
    if (!field || field->type != FIELD_LOOKUP || !value_is_empty(&child->values[field->index]))
        return;
    record_set(child, field, TEXT_VALUE(parent));
    table_update(table_of(records, child->object), child, NULL);
}

static bool undelete_one(struct records *records, struct record *stored, GQueue *pending, GError **error)
{
    g_autofree char *id = g_strdup(record_id(stored));
    if (!move(records, stored, false, error))
        return false;
    recycle_bin_need_tables(records);
    g_autoptr(sqlite3_stmt) links = database_prepare(
        records->env.db, "DELETE FROM _bin_links WHERE parent = %Q RETURNING child, field, deleted", id);
    while (database_step(links)) {
        if (sqlite3_column_int(links, 2))
            g_queue_push_tail(pending, g_strdup(sqlite_text(links, 0)));
        else
            relink(records, sqlite_text(links, 0), sqlite_text(links, 1), id);
    }
    return true;
}

/* The records that one delete or undelete has moved. */
struct moved_records {
    GHashTable *ids;   /* of those that have roll-up summaries */
    GPtrArray *summed; /* copies of those that a roll-up summary counts, or that have one */
};

static bool move_member(struct records *records, struct record *member, bool deleted,
                        struct moved_records *family, GQueue *pending, GError **error)
{
    bool has_roll_ups = member->object->flags & OBJECT_HAS_ROLL_UPS;
    if (has_roll_ups)
        g_hash_table_add(family->ids, g_strdup(record_id(member)));
    if (roll_up_concerns(records, member) || (has_roll_ups && !deleted))
        g_ptr_array_add(family->summed, record_copy(member));
    return (deleted ? delete_one : undelete_one)(records, member, pending, error);
}

/* A parent that moves with its children keeps its totals, though they are checked when it returns. */
static bool roll_up_family(struct records *records, const struct moved_records *family, bool deleted,
                           GError **error)
{
    for (guint i = family->summed->len; i-- > 0;) {
        struct record *member = family->summed->pdata[i];
        if (!deleted) {
            struct record *restored = table_load(records, record_id(member), NULL);
            record_free(member);
            family->summed->pdata[i] = member = restored;
            roll_up_refresh(records, member);
        }
        if (!roll_up_child(records, deleted ? member : NULL, deleted ? NULL : member, family->ids, error))
            return false;
    }
    return true;
}

/* Moves a record and then its descendants, all or none. Takes `root`. */
static bool move_family(struct records *records, struct record *root, bool deleted, GError **error)
{
    GQueue pending = G_QUEUE_INIT;
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) summed = g_ptr_array_new_with_free_func((GDestroyNotify)record_free);
    struct moved_records family = {ids, summed};
    records_begin(records, NULL);
    bool ok = move_member(records, root, deleted, &family, &pending, error);
    while (ok && pending.length) {
        g_autofree char *id = g_queue_pop_head(&pending);
        g_autoptr(Record) next = table_load(records, id, NULL);
        bool is_unmoved = next && record_is_deleted(next) != deleted;
        if (is_unmoved && (deleted || check_parents(records, next, NULL)))
            ok = move_member(records, g_steal_pointer(&next), deleted, &family, &pending, error);
    }
    g_queue_clear_full(&pending, g_free);
    return records_end(records, ok && roll_up_family(records, &family, deleted, error));
}

bool records_delete(struct records *records, const char *id, GError **error)
{
    g_autoptr(Record) stored = table_load(records, id, error);
    if (!stored)
        return false;
    if (stored->object->flags & OBJECT_NO_DELETE)
        return sf_fail(error, SF_INSUFFICIENT_ACCESS_OR_READONLY, "entity type cannot be deleted: %s",
                       stored->object->label);
    if (record_is_deleted(stored))
        return sf_refuse(error, SF_ENTITY_IS_DELETED);
    return move_family(records, g_steal_pointer(&stored), true, error);
}

bool records_hard_delete(struct records *records, const char *id, GError **error)
{
    if (!records_delete(records, id, error))
        return false;
    const struct object *object = meta_object_of_id(records->meta, id);
    struct table *table = table_of(records, object);
    prepare_removal(records, table);
    records_need_index(records, object, object->id);
    database_run(table->db, "DELETE FROM _bin_links WHERE parent = %Q", id);
    database_run(table->db, "DELETE FROM \"%w\" WHERE Id = %Q", object->name, id);
    return true;
}

bool records_undelete(struct records *records, const char *id, GError **error)
{
    g_autoptr(Record) stored = table_load(records, id, NULL);
    if (!stored || !record_is_deleted(stored))
        return sf_refuse(error, SF_UNDELETE_FAILED);
    return check_parents(records, stored, error) &&
           move_family(records, g_steal_pointer(&stored), false, error);
}
