/* Transactions that commit late: the cause of rows that a query by timestamp never sees.
 *
 * Such a transaction is run, rolled back, and at its time run again from its log with the same IDs and
 * timestamps. Locks keep other writers off what it depends on, but a `define`, an undelete or the
 * emptying of the recycle bin can still get in its way. Then none of it commits, and a warning says why. */
#include "base/loop.h"
#include "sim/records/store.h"
#include "sim/warning.h"

struct late_transaction {
    struct records *records;
    struct timer alarm;
    char *user_id, *origin;
    int64_t written_ms;
    GArray *writes;
};

void late_free(void *data)
{
    struct late_transaction *late = data;
    timer_stop(&late->alarm);
    g_array_unref(late->writes);
    g_free(late->user_id);
    g_free(late->origin);
    g_free(late);
}

static char *unique_key(const struct record *record, const struct field *field)
{
    g_autoptr(GString) key = g_string_new(NULL);
    g_string_printf(key, "%s.%s=", record->object->name, field->name);
    value_write_text(key, field->type, &record->values[field->index]);
    return field->flags & FIELD_CASE_SENSITIVE ? g_strdup(key->str) : g_utf8_casefold(key->str, -1);
}

static enum lock lock_of(const struct records *records, const char *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(records->locks, key));
}

static void hold(struct records *records, const char *key, enum lock lock)
{
    if (lock > lock_of(records, key))
        g_hash_table_insert(records->locks, g_strdup(key), GUINT_TO_POINTER(lock));
}

static void hold_write(struct records *records, const struct change *write)
{
    const struct record *after = write->after;
    hold(records, record_id(after), write->kind == CHANGE_DELETE ? LOCK_NO_REFERENCE : LOCK_NO_WRITE);
    for (size_t i = 0; i < after->object->field_count; i++) {
        const struct field *field = after->object->fields[i];
        if (value_is_empty(&after->values[i]))
            continue;
        if (field->type == FIELD_LOOKUP)
            hold(records, after->values[i].text, LOCK_NO_DELETE);
        if (field->flags & FIELD_UNIQUE) {
            g_autofree char *key = unique_key(after, field);
            hold(records, key, LOCK_NO_WRITE);
        }
    }
}

static void hold_writes(struct records *records, const GArray *writes)
{
    for (guint i = 0; i < writes->len; i++)
        hold_write(records, &g_array_index(writes, struct change, i));
}

static void hold_all(struct records *records)
{
    g_hash_table_remove_all(records->locks);
    for (guint i = 0; i < records->late->len; i++)
        hold_writes(records, ((struct late_transaction *)records->late->pdata[i])->writes);
}

static bool refuse(const char *id, GError **error)
{
    return sf_fail(error, SF_UNABLE_TO_LOCK_ROW, "%s: %s", sf_row(SF_UNABLE_TO_LOCK_ROW)->text, id);
}

bool late_check(const struct records *records, const char *id, enum lock lock, GError **error)
{
    return !records->late->len || lock_of(records, id) < lock || refuse(id, error);
}

bool late_check_unique(const struct records *records, const struct record *record, const struct field *field,
                       GError **error)
{
    g_autofree char *key = records->late->len ? unique_key(record, field) : NULL;
    return !key || lock_of(records, key) == LOCK_NONE || refuse(record_id(record), error);
}

/* A delete or undelete brings its children along, so their own entries find nothing left to do. */
static bool replay_delete_or_undelete(struct records *records, const struct change *write, GError **error)
{
    const char *id = record_id(write->after);
    enum row_state state = table_state(table_of(records, write->after->object), id);
    enum row_state gone = write->after->object->is_deleted ? ROW_DELETED : ROW_MISSING;
    if (write->kind == CHANGE_DELETE)
        return state == gone || records_delete(records, id, error);
    return state == ROW_LIVE || records_undelete(records, id, error);
}

/* Takes the records of a create or update that succeeds. */
static bool replay(struct records *records, struct change *write, GError **error)
{
    if (write->kind == CHANGE_DELETE || write->kind == CHANGE_UNDELETE)
        return replay_delete_or_undelete(records, write, error);
    const struct object *object = write->after->object;
    for (size_t i = 0; i < object->field_count; i++)
        if (!validate_unique(records, write->after, object->fields[i], error))
            return false;
    struct table *table = table_of(records, object);
    if (write->before && table_state(table, record_id(write->after)) != ROW_LIVE)
        return sf_refuse(error, SF_ENTITY_IS_DELETED);
    if (write->before)
        table_update(table, write->after, NULL);
    else
        table_insert(table, write->after);
    transaction_log(records, write->kind, (struct record *)write->before, (struct record *)write->after);
    *write = (struct change){0};
    return true;
}

static bool replay_all(struct records *records, GArray *writes)
{
    static const char *const verbs[] = {[CHANGE_CREATE] = "create",
                                        [CHANGE_UPDATE] = "update",
                                        [CHANGE_DELETE] = "delete",
                                        [CHANGE_UNDELETE] = "undelete"};
    for (guint i = 0; i < writes->len; i++) {
        struct change *write = &g_array_index(writes, struct change, i);
        g_autoptr(GError) refusal = NULL;
        if (replay(records, write, &refusal))
            continue;
        warn_user(records->env.journal, NULL,
                  "a late transaction was rolled back, because its %s of %s failed: %s: %s",
                  verbs[write->kind], record_id(write->after), sf_row_of(refusal)->code, refusal->message);
        return false;
    }
    return true;
}

static void commit_now(void *data)
{
    struct late_transaction *late = data;
    struct records *records = late->records;
    g_hash_table_remove_all(records->locks);
    records_begin(records, &(struct writer){late->user_id, late->origin});
    int64_t now_ms = records->time_ms;
    records->time_ms = late->written_ms;
    bool replayed = replay_all(records, late->writes);
    records->time_ms = now_ms;
    records_end(records, replayed);
    g_ptr_array_remove(records->late, late);
    hold_all(records);
}

void records_commit_late(struct records *records, int64_t delay_ms)
{
    g_assert(records->savepoints->len == 1);
    struct loop *loop = records->env.loop;
    struct late_transaction *late = g_new0(struct late_transaction, 1);
    late->records = records;
    late->user_id = g_strdup(records->writer.user_id);
    late->origin = g_strdup(records->writer.origin);
    late->written_ms = records->time_ms;
    late->writes = records->writes;
    records->writes = transaction_new_log();
    records_rollback(records);
    g_ptr_array_add(records->late, late);
    hold_writes(records, late->writes);
    timer_start_at(loop, &late->alarm, loop_calendar_ms(loop) + delay_ms, commit_now, late);
}

int64_t records_settled_ms(const struct records *records)
{
    const struct late_transaction *oldest = records->late->len ? records->late->pdata[0] : NULL;
    return oldest ? oldest->written_ms : loop_calendar_ms(records->env.loop);
}

static void follow(const struct record **held, const struct object *object)
{
    const struct record *old = *held;
    if (!old || old->object == object)
        return;
    struct record *converted = record_new(object);
    for (size_t i = 0; i < object->field_count; i++) {
        const struct field *was = object_field(old->object, object->fields[i]->name);
        migrate_value(converted, object->fields[i], was ? was->type : FIELD_TEXT,
                      was ? &old->values[was->index] : &NULL_VALUE);
    }
    record_free((struct record *)old);
    *held = converted;
}

void late_follow_objects(struct records *records)
{
    for (guint i = 0; i < records->late->len; i++) {
        GArray *writes = ((struct late_transaction *)records->late->pdata[i])->writes;
        for (guint k = writes->len; k-- > 0;) {
            struct change *write = &g_array_index(writes, struct change, k);
            const struct object *object = meta_object(records->meta, write->after->object->name);
            if (!object) {
                g_array_remove_index(writes, k);
                continue;
            }
            follow(&write->before, object);
            follow(&write->after, object);
        }
    }
    hold_all(records);
}
