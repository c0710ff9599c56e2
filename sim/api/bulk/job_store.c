/* Keeps jobs in the data folder of `serve --data`: their texts in the spool's file, and the rest in tables.
 * Memory stays the one place that is read while the org runs. A text is written before the row that names it,
 * and released after that row has gone, so the process can be killed at any time. */
#include "sim/api/bulk/job.h"
#include "sim/auth/auth.h"
#include "sim/db/database.h"
#include "sim/warning.h"

#include <glib/gstdio.h>

#define SPOOL_FILE "bulk.dat"

/* The enums are kept as numbers, so a new member of one goes at its end or needs a new format. */
#define JOB_COLUMNS                                                                                          \
    "id, is_classic, state, message, user, version, origin, created_ms, modified_ms, operation, object, "    \
    "external_id, format, delimiter, uses_crlf, is_serial, chunk_records, header"
#define BATCH_COLUMNS                                                                                        \
    "job, place, id, state, message, created_ms, modified_ms, processed, failed, request_at, "               \
    "request_bytes, "                                                                                        \
    "results_at, results_bytes, failures_at, failures_bytes, header"

static struct database *database_of(const struct bulk *bulk)
{
    return bulk->org->env.db->folder ? bulk->org->env.db : NULL;
}

static void keep_batch(struct database *db, const struct job *job, guint place, const struct batch *batch)
{
    database_run(db,
                 "REPLACE INTO _bulk_batches VALUES (%Q, %u, %Q, %d, %Q, %lld, %lld, %lld, %lld, "
                 "%lld, %lld, %lld, %lld, %lld, %lld, %Q)",
                 job->id, place, batch->id, batch->state, batch->message, (long long)batch->created_ms,
                 (long long)batch->modified_ms, (long long)batch->processed, (long long)batch->failed,
                 (long long)batch->request.offset, (long long)batch->request.length,
                 (long long)batch->results.offset, (long long)batch->results.length,
                 (long long)batch->failures.offset, (long long)batch->failures.length, batch->header);
    for (guint i = 0; i < batch->blocks->len; i++) {
        const struct row_block *block = &g_array_index(batch->blocks, struct row_block, i);
        database_run(db, "REPLACE INTO _bulk_blocks VALUES (%Q, %u, %lld, %lld, %lld)", job->id, place,
                     (long long)block->text.offset, (long long)block->text.length, (long long)block->count);
    }
}

void job_store_begin(const struct bulk *bulk)
{
    if (database_of(bulk))
        database_run(database_of(bulk), "SAVEPOINT bulk");
}

void job_store_end(const struct bulk *bulk)
{
    if (database_of(bulk))
        database_run(database_of(bulk), "RELEASE bulk");
}

void job_store_keep(const struct job *job)
{
    struct database *db = database_of(job->bulk);
    if (!db)
        return;
    job_store_begin(job->bulk);
    database_run(db,
                 "INSERT INTO _bulk_jobs VALUES (%Q, %d, %d, %Q, %Q, %d, %Q, %lld, %lld, %d, %Q, %Q, %d, %d, "
                 "%d, %d, %lld, %Q) ON CONFLICT DO UPDATE SET state = excluded.state, "
                 "message = excluded.message, modified_ms = excluded.modified_ms, header = excluded.header",
                 job->id, job->is_classic, job->state, job->message, job->user->id, job->version, job->origin,
                 (long long)job->created_ms, (long long)job->modified_ms, job->operation, job->object,
                 job->key, job->format, job->delimiter, job->uses_crlf, job->is_serial,
                 (long long)job->chunk_records, job->header);
    for (guint i = 0; i < job->batches->len; i++) {
        struct batch *batch = job->batches->pdata[i];
        if (!batch->is_kept)
            keep_batch(db, job, i, batch);
        batch->is_kept = true;
    }
    job_store_end(job->bulk);
}

void job_store_drop(const struct job *job)
{
    struct database *db = database_of(job->bulk);
    if (!db)
        return;
    job_store_begin(job->bulk);
    database_run(db, "DELETE FROM _bulk_blocks WHERE job = %Q", job->id);
    database_run(db, "DELETE FROM _bulk_batches WHERE job = %Q", job->id);
    database_run(db, "DELETE FROM _bulk_jobs WHERE id = %Q", job->id);
    job_store_end(job->bulk);
}

/* The columns of a row, taken from left to right. */
struct columns {
    sqlite3_stmt *row;
    int next;
};

static int64_t take_number(struct columns *columns)
{
    return sqlite3_column_int64(columns->row, columns->next++);
}

static const char *take_text(struct columns *columns)
{
    return sqlite_text(columns->row, columns->next++);
}

static struct spool_piece take_piece(struct columns *columns)
{
    int64_t offset = take_number(columns);
    return (struct spool_piece){offset, (size_t)take_number(columns)};
}

static struct batch *read_batch(struct columns columns)
{
    struct batch *batch = g_new(struct batch, 1);
    *batch = (struct batch){.blocks = g_array_new(false, false, sizeof(struct row_block)), .is_kept = true};
    g_strlcpy(batch->id, take_text(&columns), sizeof batch->id);
    batch->state = (enum batch_state)take_number(&columns);
    batch->message = g_strdup(take_text(&columns));
    batch->created_ms = take_number(&columns);
    batch->modified_ms = take_number(&columns);
    batch->processed = take_number(&columns);
    batch->failed = take_number(&columns);
    batch->request = take_piece(&columns);
    batch->results = take_piece(&columns);
    batch->failures = take_piece(&columns);
    batch->header = g_strdup(take_text(&columns));
    return batch;
}

static void read_batches(struct database *db, struct job *job)
{
    g_autoptr(sqlite3_stmt) batches =
        database_prepare(db, "SELECT * FROM _bulk_batches WHERE job = %Q ORDER BY place", job->id);
    while (database_step(batches))
        g_ptr_array_add(job->batches, read_batch((struct columns){.row = batches, .next = 2}));
    g_autoptr(sqlite3_stmt) blocks =
        database_prepare(db, "SELECT * FROM _bulk_blocks WHERE job = %Q ORDER BY place, text_at", job->id);
    while (database_step(blocks)) {
        struct columns columns = {.row = blocks, .next = 1};
        struct batch *batch = job->batches->pdata[take_number(&columns)];
        struct row_block block = {.text = take_piece(&columns)};
        block.count = take_number(&columns);
        g_array_append_val(batch->blocks, block);
    }
}

/* A job whose user the org file no longer has stays in the tables, for a start with the right file. */
static void read_job(struct bulk *bulk, struct columns columns)
{
    struct job job = {.bulk = bulk};
    g_strlcpy(job.id, take_text(&columns), sizeof job.id);
    job.is_classic = take_number(&columns);
    job.state = (enum job_state)take_number(&columns);
    const char *message = take_text(&columns), *user_id = take_text(&columns);
    job.user = auth_find_user(bulk->org->auth, user_id);
    if (!job.user) {
        warn_user(bulk->org->env.journal, NULL, "the Bulk job %s is left out, since the org has no user %s",
                  job.id, user_id);
        return;
    }
    job.message = g_strdup(message);
    job.version = (int)take_number(&columns);
    job.origin = g_strdup(take_text(&columns));
    job.created_ms = take_number(&columns);
    job.modified_ms = take_number(&columns);
    job.operation = (enum bulk_operation)take_number(&columns);
    job.object = g_intern_string(take_text(&columns));
    job.key = g_intern_string(take_text(&columns));
    job.format = (enum bulk_format)take_number(&columns);
    job.delimiter = (char)take_number(&columns);
    job.uses_crlf = take_number(&columns);
    job.is_serial = take_number(&columns);
    job.chunk_records = take_number(&columns);
    job.header = g_strdup(take_text(&columns));
    struct job *held = job_hold(&job);
    read_batches(database_of(bulk), held);
    job_resume(held);
}

void job_store_recall(struct bulk *bulk)
{
    struct database *db = database_of(bulk);
    if (!db || bulk->spool.path)
        return;
    database_run(db, "CREATE TABLE IF NOT EXISTS _bulk_jobs (" JOB_COLUMNS ", UNIQUE (id))");
    database_run(db, "CREATE TABLE IF NOT EXISTS _bulk_batches (" BATCH_COLUMNS ", UNIQUE (job, place))");
    database_run(db, "CREATE TABLE IF NOT EXISTS _bulk_blocks (job, place, text_at, text_bytes, rows, "
                     "UNIQUE (job, place, text_at))");
    bulk->spool.path = g_build_filename(db->folder, SPOOL_FILE, NULL);
    bool has_jobs = false;
    g_autoptr(sqlite3_stmt) jobs = database_prepare(db, "SELECT * FROM _bulk_jobs ORDER BY rowid");
    for (; database_step(jobs); has_jobs = true)
        read_job(bulk, (struct columns){.row = jobs});
    if (!has_jobs)
        g_unlink(bulk->spool.path);
}
