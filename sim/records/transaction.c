/* Transactions: an SQLite savepoint for the rows, and a log of writes for the listeners. The two are cut back
 * together, so a listener hears of exactly what was stored. */
#include "base/instant.h"
#include "base/loop.h"
#include "sim/records/store.h"

enum { TRANSACTIONS_A_GROUP = 256 };

static void change_clear(void *data)
{
    struct change *change = data;
    record_free((struct record *)change->before);
    record_free((struct record *)change->after);
}

GArray *transaction_new_log(void)
{
    GArray *log = g_array_new(false, false, sizeof(struct change));
    g_array_set_clear_func(log, change_clear);
    return log;
}

void transaction_log_at(struct records *records, guint place, enum change_kind kind, struct record *before,
                        struct record *after)
{
    g_assert(records->savepoints->len);
    struct change change = {.kind = kind, .before = before, .after = after};
    if (records->writer.quiet)
        change_clear(&change);
    else
        g_array_insert_val(records->writes, place, change);
}

void transaction_log(struct records *records, enum change_kind kind, struct record *before,
                     struct record *after)
{
    transaction_log_at(records, records->writes->len, kind, before, after);
}

static void stamp(struct record *record, const struct record *given, const struct field *field,
                  struct value value)
{
    if (field && (!given || value_is_empty(&given->values[field->index])))
        record_set(record, field, value);
}

void transaction_stamp(const struct records *records, struct record *record, const struct record *given)
{
    const struct object *object = record->object;
    stamp(record, given, object->modified_date, INTEGER_VALUE(records->time_ms));
    stamp(record, given, object->modified_by, TEXT_VALUE(records->writer.user_id));
    stamp(record, given, object->modstamp,
          object->modified_date ? record->values[object->modified_date->index]
                                : INTEGER_VALUE(records->time_ms));
}

static int64_t whole_seconds_now(const struct records *records)
{
    return loop_calendar_ms(records->env.loop) / SECONDS(1) * SECONDS(1);
}

/* It cannot be done once the transaction is open. */
static void purge_recycle_bins(struct records *records)
{
    for (guint i = 0; i < records->tables->len; i++) {
        const struct table *table = records->tables->pdata[i];
        if (table && table->object && table->next_purge_ms <= records->time_ms)
            table_of(records, table->object);
    }
}

/* In memory nothing depends on SQLite's own commit, and one that follows a split of an index page walks every
 * page of the database. So a run of our transactions shares one. A change of schema ends the run, since until
 * it is committed every rollback reads the whole schema again. */
static void group_commits(struct records *records)
{
    struct database *db = records->env.db;
    bool due = ++records->transaction_count % TRANSACTIONS_A_GROUP == 0;
    if (records->env.db->folder || !(due || records->schema_changed))
        return;
    if (!sqlite3_get_autocommit(db->sql))
        database_run(db, "COMMIT");
    if (due)
        database_run(db, "BEGIN");
}

void records_begin(struct records *records, const struct writer *writer)
{
    if (!records->savepoints->len) {
        records->writer = writer ? *writer : (struct writer){0};
        if (!records->writer.user_id)
            records->writer.user_id = records->first_user;
        records->time_ms = whole_seconds_now(records);
        purge_recycle_bins(records);
        group_commits(records);
        records->schema_changed = false;
    }
    struct savepoint savepoint = {.number = ++records->savepoint_count,
                                  .writes_before = records->writes->len};
    g_array_append_val(records->savepoints, savepoint);
    database_step(records->begin);
}

/* Folds a later write of the same record into `net`. */
static void fold(struct change *net, const struct change *write)
{
    net->after = write->after;
    if (net->before)
        net->kind = write->kind == CHANGE_DELETE ? CHANGE_DELETE : CHANGE_UPDATE;
}

/* Assumption: a record that is updated and then deleted gives a delete, and one that is created and then
 * deleted gives nothing. */
static GArray *net_changes(const GArray *writes)
{
    GArray *changes = g_array_sized_new(false, false, sizeof(struct change), writes->len);
    struct change *net = (struct change *)changes->data;
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < writes->len; i++) {
        const struct change *write = &g_array_index(writes, struct change, i);
        struct change *earlier = g_hash_table_lookup(by_id, record_id(write->after));
        if (earlier) {
            fold(earlier, write);
            continue;
        }
        g_hash_table_insert(by_id, (char *)record_id(write->after), &net[changes->len]);
        g_array_append_vals(changes, write, 1);
    }
    guint kept = 0;
    for (guint i = 0; i < changes->len; i++)
        if (net[i].before || !record_is_deleted(net[i].after))
            net[kept++] = net[i];
    return g_array_set_size(changes, kept);
}

/* Otherwise one record may have been written twice. */
static bool only_creates(const GArray *writes)
{
    for (guint i = 0; i < writes->len; i++)
        if (g_array_index(writes, struct change, i).kind != CHANGE_CREATE)
            return false;
    return true;
}

static void announce(struct records *records)
{
    const GArray *writes = records->writes;
    g_autoptr(GArray) net = writes->len > 1 && !only_creates(writes) ? net_changes(writes) : NULL;
    const GArray *changes = net ? net : writes;
    const struct commit commit = {
        .user_id = records->writer.user_id,
        .origin = records->writer.origin ? records->writer.origin : "",
        .time_ms = records->time_ms,
        .changes = (const struct change *)changes->data,
        .change_count = changes->len,
        .writes = (const struct change *)writes->data,
        .write_count = writes->len,
    };
    for (guint i = 0; i < records->listeners->len; i++) {
        const struct commit_listener *listener =
            &g_array_index(records->listeners, struct commit_listener, i);
        listener->call(listener->data, &commit);
        g_assert(writes->len == commit.write_count); /* a listener must not write records */
    }
}

static void release(struct records *records)
{
    database_step(records->release);
    g_array_set_size(records->savepoints, records->savepoints->len - 1);
    if (records->savepoints->len)
        return;
    for (guint i = 0; records->keeps_stored_rows && i < records->tables->len; i++)
        if (records->tables->pdata[i])
            waiting_forget_stored(records->tables->pdata[i]);
    records->keeps_stored_rows = false;
    if (records->on_end)
        records->on_end(records->on_end_data);
}

void records_commit(struct records *records)
{
    g_assert(records->savepoints->len);
    if (records->savepoints->len == 1 && records->writes->len) {
        announce(records);
        g_array_set_size(records->writes, 0);
    }
    release(records);
}

void records_rollback(struct records *records)
{
    g_assert(records->savepoints->len);
    database_step(records->undo);
    struct savepoint last =
        g_array_index(records->savepoints, struct savepoint, records->savepoints->len - 1);
    g_array_set_size(records->writes, last.writes_before);
    table_forget(records, last.number);
    release(records);
}

bool records_end(struct records *records, bool ok)
{
    if (ok)
        records_commit(records);
    else
        records_rollback(records);
    return ok;
}
