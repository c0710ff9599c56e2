/* The life of a job. Each step of its work takes `timeouts.bulkBatch` by the calendar: first the wait in the
 * queue, and then each batch. Assumption: the texts of the refusals here. */
#include "sim/api/bulk/job.h"

#include "base/instant.h"
#include "base/journal.h"
#include "base/rng.h"
#include "sim/api/rest/resources.h"
#include "wire/entry.h"

enum { MAX_JOBS = 100000, MAX_BATCHES = 100000 /* of one job */, KEPT_DAYS = 7 };

const char *const bulk_operations[] = {"insert",     "update", "upsert",   "delete",
                                       "hardDelete", "query",  "queryAll", NULL};
const char *const bulk_formats[] = {"CSV", "JSON", "XML", NULL};
const char *const job_states[] = {"Open",        "Closed", "UploadComplete", "InProgress",
                                  "JobComplete", "Failed", "Aborted",        NULL};
const char *const batch_states[] = {"Queued", "InProgress", "Completed", "Failed", "NotProcessed", NULL};

static int64_t now_ms(const struct bulk *bulk)
{
    return loop_calendar_ms(bulk->org->env.loop);
}

struct bulk *bulk_new(struct api_org *org)
{
    struct bulk *bulk = g_new(struct bulk, 1);
    *bulk = (struct bulk){.org = org,
                          .by_id = g_hash_table_new(g_str_hash, g_str_equal),
                          .batches.window_ms = DAYS(1),
                          .query_jobs.window_ms = DAYS(1)};
    return bulk;
}

int64_t bulk_batches_used(struct bulk *bulk)
{
    return usage_counter_total(&bulk->batches, now_ms(bulk));
}

int64_t bulk_query_jobs_used(struct bulk *bulk)
{
    return usage_counter_total(&bulk->query_jobs, now_ms(bulk));
}

static void batch_free(struct batch *batch)
{
    g_array_unref(batch->blocks);
    g_free(batch->header);
    g_free(batch->message);
    g_free(batch);
}

static void job_free(struct job *job)
{
    g_queue_unlink(&job->bulk->jobs, &job->link);
    g_hash_table_remove(job->bulk->by_id, job->id);
    timer_stop(&job->timer);
    for (guint i = 0; i < job->batches->len; i++)
        batch_free(job->batches->pdata[i]);
    g_ptr_array_unref(job->batches);
    g_free(job->header);
    g_free(job->message);
    g_free(job->origin);
    g_free(job);
}

static void release_texts(struct spool *spool, const struct batch *batch)
{
    spool_release(spool, batch->request);
    spool_release(spool, batch->results);
    spool_release(spool, batch->failures);
    for (guint i = 0; i < batch->blocks->len; i++)
        spool_release(spool, g_array_index(batch->blocks, struct row_block, i).text);
}

void job_delete(struct job *job)
{
    job_store_drop(job);
    for (guint i = 0; i < job->batches->len; i++)
        release_texts(&job->bulk->spool, job->batches->pdata[i]);
    job_free(job);
}

static void bulk_commit(void *bulk, const struct node *definition)
{
    job_store_recall(bulk);
}

static void bulk_free(void *self)
{
    struct bulk *bulk = self;
    while (bulk->jobs.head)
        job_free(bulk->jobs.head->data);
    g_hash_table_unref(bulk->by_id);
    spool_close(&bulk->spool);
    usage_counter_clear(&bulk->batches);
    usage_counter_clear(&bulk->query_jobs);
    g_free(bulk);
}

const struct part bulk_part = {.commit = bulk_commit, .free = bulk_free};

/* A job that still has work to do is kept until it has none. */
static bool has_expired(const struct job *job)
{
    return now_ms(job->bulk) >= job->created_ms + DAYS(KEPT_DAYS) && !timer_running(&job->timer);
}

bool job_is_visible(const struct job *job, const struct api_request *request)
{
    return !has_expired(job) && (job->user == request->user || !request->user->restrictions);
}

struct job *job_find(const struct api_request *request, const char *id)
{
    char whole[RECORD_ID_SIZE];
    struct job *job =
        record_id_parse(whole, id) ? g_hash_table_lookup(request->org->bulk->by_id, whole) : NULL;
    return job && job_is_visible(job, request) ? job : NULL;
}

bool job_choose(const json_t *options, const char *key, const char *const *words, int *chosen, GError **error)
{
    const json_t *given = json_object_get(options, key);
    for (int i = 0; json_is_string(given) && words[i]; i++) {
        if (g_ascii_strcasecmp(words[i], json_string_value(given)) == 0) {
            *chosen = i;
            return true;
        }
    }
    g_autofree char *choices = g_strjoinv(", ", (char **)words);
    return !given || json_is_null(given) ||
           sf_fail(error, SF_INVALIDJOB, "Invalid value for %s. It must be one of: %s", key, choices);
}

struct job_totals job_totals(const struct job *job)
{
    struct job_totals totals = {0};
    for (guint i = 0; i < job->batches->len; i++) {
        const struct batch *batch = job->batches->pdata[i];
        totals.batches[batch->state]++;
        totals.processed += batch->processed;
        totals.failed += batch->failed;
    }
    return totals;
}

json_t *job_time(int64_t ms, bool for_xml)
{
    char text[INSTANT_SIZE];
    instant_format(ms - ms % SECONDS(1), text);
    return json_sprintf("%.*s%s", INSTANT_LOCAL_LENGTH, text, for_xml ? "Z" : "+0000");
}

/* `batch` is NULL for the job as a whole. */
static void journal_state(const struct job *job, const struct batch *batch)
{
    struct journal *journal = job->bulk->org->env.journal;
    GString *entry = journal_begin(journal, ENTRY_JOB);
    jw_put_string(entry, "job", job->id);
    jw_put_optional(entry, "batch", batch ? batch->id : NULL);
    jw_put_string(entry, "operation", bulk_operations[job->operation]);
    jw_put_string(entry, "object", job->object);
    jw_put_string(entry, "state", batch ? batch_states[batch->state] : job_states[job->state]);
    if (batch || job->state >= JOB_COMPLETE) {
        struct job_totals totals =
            batch ? (struct job_totals){.processed = batch->processed, .failed = batch->failed}
                  : job_totals(job);
        jw_put_integer(entry, "processed", totals.processed);
        jw_put_integer(entry, "failed", totals.failed);
    }
    jw_put_optional(entry, "text", batch ? batch->message : job->message);
    journal_end(journal);
}

static void set_batch_state(const struct job *job, struct batch *batch, enum batch_state state)
{
    g_assert(state > batch->state);
    batch->state = state;
    batch->is_kept = false;
    batch->modified_ms = now_ms(job->bulk);
}

static struct batch *batch_in_hand(struct job *job)
{
    for (; job->next_batch < job->batches->len; job->next_batch++) {
        struct batch *batch = job->batches->pdata[job->next_batch];
        if (batch->state <= BATCH_IN_PROGRESS)
            return batch;
    }
    return NULL;
}

static void work(void *data);

/* Counted from when the last step was due, so that an `advance` takes the job through all the steps it
 * covers. */
static void work_after(struct job *job, int64_t delay_ms)
{
    job->due_ms += delay_ms;
    timer_start_at(job->bulk->org->env.loop, &job->timer, job->due_ms, work, job);
}

static void wake(struct job *job)
{
    if (timer_running(&job->timer))
        return;
    job->due_ms = now_ms(job->bulk);
    work_after(job, job->bulk->org->env.timeouts->bulk_batch_ms);
}

void job_set_state(struct job *job, enum job_state state)
{
    g_assert(state > job->state);
    job->state = state;
    job->modified_ms = now_ms(job->bulk);
    journal_state(job, NULL);
    if (state == JOB_UPLOAD_COMPLETE)
        wake(job);
    if (state >= JOB_COMPLETE) {
        timer_stop(&job->timer);
        for (struct batch *batch; (batch = batch_in_hand(job));)
            set_batch_state(job, batch, BATCH_NOT_PROCESSED);
    }
    job_store_keep(job);
}

void job_resume(struct job *job)
{
    bool is_under_way = job->state == JOB_UPLOAD_COMPLETE || job->state == JOB_IN_PROGRESS;
    if (is_under_way || (job->is_classic && batch_in_hand(job)))
        wake(job);
}

static bool process(struct job *job, struct batch *batch, const GError *scripted, GError **error)
{
    bool is_for_records = scripted && sf_is_about_record(scripted) && !job_reads(job);
    if (scripted && !is_for_records) {
        g_propagate_error(error, g_error_copy(scripted));
        return false;
    }
    g_autoptr(GString) request = g_string_new(NULL);
    if (!spool_read(&job->bulk->spool, batch->request, request, error))
        return false;
    return job_reads(job) ? export_batch(job, batch, request->str, error)
                          : ingest_batch(job, batch, request, scripted, error);
}

static void finish_batch(struct job *job, struct batch *batch, const GError *scripted)
{
    g_autoptr(GError) error = NULL;
    bool is_done = process(job, batch, scripted, &error);
    if (!is_done)
        batch->message = g_strdup_printf("%s : %s", bulk1_exception_code(error), error->message);
    set_batch_state(job, batch,
                    !is_done             ? BATCH_FAILED
                    : job->chunk_records ? BATCH_NOT_PROCESSED
                                         : BATCH_COMPLETED);
    if (job->is_classic) {
        journal_state(job, batch);
    } else if (!is_done) {
        job->message = g_strdup(batch->message);
        job_set_state(job, JOB_FAILED);
    }
}

static void note_effect(const struct effect *effect, void *place)
{
    *(const struct effect **)place = effect;
}

/* No request is involved, so this is a watch that lasts for an instant. */
static const struct effect *meet_fault(const struct job *job)
{
    g_autoptr(json_t) fields =
        json_pack("{ssss}", "object", job->object, "operation", bulk_operations[job->operation]);
    const struct effect *effect = NULL;
    struct fault_watch watch = {.context = {.point = POINT_BULK_BATCH, .fields = fields},
                                .strike = note_effect,
                                .data = (void *)&effect};
    faults_watch(job->bulk->org->faults, &watch);
    faults_count_last_response(job->bulk->org->faults, &watch);
    return effect;
}

static void take_step(struct job *job)
{
    struct batch *batch = batch_in_hand(job);
    if (job->state == JOB_UPLOAD_COMPLETE)
        job_set_state(job, JOB_IN_PROGRESS);
    if (batch && batch->state == BATCH_IN_PROGRESS) {
        const struct effect *delayed = g_steal_pointer(&job->fault),
                            *fault = delayed ? delayed : meet_fault(job);
        if (fault && fault->delay_ms && !delayed) {
            job->fault = fault;
            work_after(job, fault->delay_ms);
            return;
        }
        finish_batch(job, batch, fault ? fault->error : NULL);
        batch = batch_in_hand(job);
    }
    if (batch) {
        set_batch_state(job, batch, BATCH_IN_PROGRESS);
        work_after(job, job->bulk->org->env.timeouts->bulk_batch_ms);
    } else if (job->state == JOB_IN_PROGRESS) {
        job_set_state(job, JOB_COMPLETE);
    }
}

/* A batch's records are stored with its results, so that no restart can write them twice. */
static void work(void *data)
{
    struct job *job = data;
    job_store_begin(job->bulk);
    take_step(job);
    job_store_keep(job);
    job_store_end(job->bulk);
}

/* Random, so that an ID from before a reset or a restart does not name another job. */
static void make_id(const struct bulk *bulk, char id[RECORD_ID_SIZE], const char *prefix)
{
    do
        record_id_make(id, prefix, 1 + rng_below(bulk->org->env.rng, UINT64_C(1) << 50));
    while (g_hash_table_contains(bulk->by_id, id));
}

bool job_check_allocation(const struct job *job, int64_t count, GError **error)
{
    if (job->batches->len + count > MAX_BATCHES)
        return sf_fail(error, SF_EXCEEDEDQUOTA, "A job can have at most %d batches", MAX_BATCHES);
    return bulk_batches_used(job->bulk) + count <= job->bulk->org->env.limits->daily_bulk_batches ||
           sf_refuse(error, SF_EXCEEDEDQUOTA);
}

struct batch *job_add_batch(struct job *job, const GString *request, GError **error)
{
    struct bulk *bulk = job->bulk;
    struct spool_piece piece = {0};
    if (request && !spool_write(&bulk->spool, request, &piece, error))
        return NULL;
    struct batch *batch = g_new(struct batch, 1);
    *batch = (struct batch){
        .state = request ? BATCH_QUEUED : BATCH_COMPLETED,
        .created_ms = now_ms(bulk),
        .modified_ms = now_ms(bulk),
        .request = piece,
        .blocks = g_array_new(false, false, sizeof(struct row_block)),
    };
    make_id(bulk, batch->id, "751");
    g_ptr_array_add(job->batches, batch);
    usage_counter_add(job_reads(job) && !job->is_classic ? &bulk->query_jobs : &bulk->batches, now_ms(bulk),
                      1);
    if (job->is_classic && request)
        wake(job);
    return batch;
}

static bool read_target(const struct api_request *request, struct job *job, const char *name,
                        const char *key_name, GError **error)
{
    static const unsigned needs[] = {
        [BULK_INSERT] = AUTH_CREATE,
        [BULK_UPDATE] = AUTH_EDIT,
        [BULK_UPSERT] = AUTH_CREATE | AUTH_EDIT,
        [BULK_DELETE] = AUTH_DELETE,
        [BULK_HARD_DELETE] = AUTH_DELETE,
        [BULK_QUERY] = AUTH_READ,
        [BULK_QUERY_ALL] = AUTH_READ,
    };
    const struct object *object = name ? rest_need_object(request, name, NULL) : NULL;
    if (name && meta_event(request->org->meta, name))
        return sf_not_simulated(error, "publishing platform events by the Bulk API");
    if (!object)
        return sf_fail(error, SF_INVALIDJOB, "Unable to find object: %s", name ? name : "null");
    if (!auth_can(request->user, object->name, needs[job->operation]))
        return sf_fail(error, SF_INVALIDJOB, "No %s access for object: %s", bulk_operations[job->operation],
                       object->name);
    job->object = object->name;
    if (job->operation != BULK_UPSERT)
        return true;
    if (!key_name || !*key_name)
        return sf_fail(error, SF_INVALIDJOB,
                       "External ID was blank for %s. An External ID must be specified for upsert.",
                       object->name);
    const struct field *key = rest_need_key(request, object, key_name, NULL);
    job->key = key ? key->name : NULL;
    return key ||
           sf_fail(error, SF_INVALIDJOB, "Field name provided, %s does not match an External ID for %s",
                   key_name, object->name);
}

struct job *job_hold(const struct job *job)
{
    struct job *held = g_memdup2(job, sizeof *job);
    held->batches = g_ptr_array_new();
    held->link.data = held;
    g_queue_push_tail_link(&held->bulk->jobs, &held->link);
    g_hash_table_insert(held->bulk->by_id, held->id, held);
    return held;
}

struct job *job_open(struct api_request *request, const struct job *draft, const char *object,
                     const char *key, GError **error)
{
    struct bulk *bulk = request->org->bulk;
    while (bulk->jobs.head && has_expired(bulk->jobs.head->data))
        job_delete(bulk->jobs.head->data);
    if (bulk->jobs.length == MAX_JOBS) {
        sf_fail(error, SF_EXCEEDEDQUOTA, "The org holds %d jobs. Delete some, or wait until they expire.",
                MAX_JOBS);
        return NULL;
    }
    struct job job = *draft;
    if (!read_target(request, &job, object, key, error))
        return NULL;
    job.bulk = bulk;
    job.user = request->user;
    job.version = request->version;
    job.origin = g_strdup_printf(WRITER_ORIGIN_BULK "%d.0%s%s", job.version,
                                 request->client ? ";client=" : "", request->client ? request->client : "");
    job.created_ms = job.modified_ms = now_ms(bulk);
    make_id(bulk, job.id, "750");
    struct job *held = job_hold(&job);
    journal_state(held, NULL);
    job_store_keep(held);
    return held;
}
