/* What the files of this folder share: jobs and their batches, which are the same in both versions of the
 * API.
 *
 * A client of 1.0 adds the batches itself, and each is worked off as it comes. Under 2.0 the org cuts one
 * upload into batches, and starts once that is complete. A job works on one batch at a time. Uploads and
 * results lie in the spool, so memory holds no more than the batch or the reply in hand. */
#pragma once

#include "base/jw.h"
#include "base/loop.h"
#include "base/spool.h"
#include "sim/api/bulk/bulk.h"
#include "sim/soql/cursor.h"
#include "sim/usage_counter.h"

enum { BULK_BATCH_RECORDS = 10000, BULK_REPLY_BYTES = 32 << 20 /* after which a query's result is cut */ };

#define BULK_NULL "#N/A" /* a cell that clears its field */
#define BULK_CSV_TYPE "text/csv"
#define BULK_XML_DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
#define BULK_XML_NAMESPACE " xmlns=\"http://www.force.com/2009/06/asyncapi/dataload\""

enum bulk_operation {
    BULK_INSERT,
    BULK_UPDATE,
    BULK_UPSERT,
    BULK_DELETE,
    BULK_HARD_DELETE,
    BULK_QUERY,
    BULK_QUERY_ALL
};
enum bulk_format { BULK_CSV, BULK_JSON, BULK_XML };
enum job_state {
    JOB_OPEN,
    JOB_CLOSED,
    JOB_UPLOAD_COMPLETE,
    JOB_IN_PROGRESS,
    JOB_COMPLETE,
    JOB_FAILED,
    JOB_ABORTED
};
enum batch_state {
    BATCH_QUEUED,
    BATCH_IN_PROGRESS,
    BATCH_COMPLETED,
    BATCH_FAILED,
    BATCH_NOT_PROCESSED,
    BATCH_STATE_COUNT
};

/* Salesforce's words for each, and then NULL. */
extern const char *const bulk_operations[], *const bulk_formats[], *const job_states[], *const batch_states[];

struct bulk {
    struct api_org *org;
    GQueue jobs; /* oldest first */
    GHashTable *by_id;
    struct spool spool;
    struct usage_counter batches, query_jobs;
};

/* Some whole rows of a query's result. */
struct row_block {
    struct spool_piece text;
    int64_t count;
};

struct batch {
    char id[RECORD_ID_SIZE];
    enum batch_state state;
    char *message; /* why it failed, or NULL */
    int64_t created_ms, modified_ms;
    int64_t processed, failed;  /* records; the first includes the second */
    struct spool_piece request; /* records, with a header if they are CSV; or SOQL */
    struct spool_piece results; /* under 2.0, only those of the records that were saved */
    struct spool_piece failures;
    GArray *blocks; /* of struct row_block: a query's rows */
    char *header;   /* and the first line of their CSV */
    bool is_kept;   /* a data folder has it in this state */
};

struct job {
    struct bulk *bulk;
    char id[RECORD_ID_SIZE];
    bool is_classic; /* of Bulk API 1.0 */
    enum job_state state;
    char *message; /* why it failed, or NULL */
    const struct auth_user *user;
    int version;
    char *origin; /* of its change events */
    int64_t created_ms, modified_ms;

    enum bulk_operation operation;
    const char *object, *key; /* names, since a definition may replace what they name; `key` is an upsert's */
    enum bulk_format format;
    char delimiter;
    bool uses_crlf, is_serial;
    int64_t chunk_records; /* with PK chunking; else 0 */
    char *header;          /* the first line of a 2.0 upload, once there is one */

    GPtrArray *batches;
    guint next_batch; /* all before it have ended */
    int64_t due_ms;
    struct timer timer;
    const struct effect *fault; /* that has struck the batch in hand, and is waiting out its delay */
    GList link;
};

static inline bool job_reads(const struct job *job)
{
    return job->operation >= BULK_QUERY;
}

static inline const char *job_line_ending(const struct job *job)
{
    return job->uses_crlf ? "\r\n" : "\n";
}

/* job.c */

/* Sets `chosen` to the index of the word under `key` in a job's options, if there is one. */
bool job_choose(const json_t *options, const char *key, const char *const *words, int *chosen,
                GError **error);

/* Makes an open job of `draft`, once the user may do its operation to `object`. `key` may be NULL. */
struct job *job_open(struct api_request *request, const struct job *draft, const char *object,
                     const char *key, GError **error);

/* The job that `id` names, if the user may see it; else NULL. */
struct job *job_find(const struct api_request *request, const char *id);
bool job_is_visible(const struct job *job, const struct api_request *request);
void job_delete(struct job *job);

/* Journals the change, and starts or ends the work as the state requires. */
void job_set_state(struct job *job, enum job_state state);

/* Adds a batch that waits its turn. `request` is NULL for a chunk of a query's result, which is complete. */
struct batch *job_add_batch(struct job *job, const GString *request, GError **error);

/* Fails unless the daily allocation has room for that many more batches. */
bool job_check_allocation(const struct job *job, int64_t count, GError **error);

struct job_totals {
    int64_t batches[BATCH_STATE_COUNT];
    int64_t processed, failed;
};
struct job_totals job_totals(const struct job *job);

/* A new JSON string: a time as the REST API writes it, or as XML does. */
json_t *job_time(int64_t ms, bool for_xml);

/* For job_store.c: add a copy of `job` as it is, without batches; and go on with what is left to do. */
struct job *job_hold(const struct job *job);
void job_resume(struct job *job);

/* job_store.c, which does nothing without a data folder */

/* Reads back the jobs of an earlier process, the first time that it is called. */
void job_store_recall(struct bulk *bulk);

/* Call once a change to a job or its batches is whole. job_open() and job_set_state() do. */
void job_store_keep(const struct job *job);
void job_store_drop(const struct job *job);

/* Whatever is written between these, records and events too, reaches the folder together. Pairs nest. */
void job_store_begin(const struct bulk *bulk);
void job_store_end(const struct bulk *bulk);

/* ingest.c and export.c: the work on one batch. A failure is that of the whole batch.
 * `scripted` is NULL, or the error that a fault gives each record. */

bool ingest_batch(struct job *job, struct batch *batch, const GString *request, const GError *scripted,
                  GError **error);
bool export_batch(struct job *job, struct batch *batch, const char *soql, GError **error);

/* The plan of a query that a job can run, borrowed until the next query; or NULL. */
const struct soql_plan *export_plan(struct api_org *org, const struct job *job, const char *soql,
                                    GError **error);

/* bulk1.c: the word for an error in Bulk API 1.0, which also opens the message of a failed job in 2.0. */
const char *bulk1_exception_code(const GError *error);
