/* The resources of Bulk API 2.0, under jobs/ingest and jobs/query. */
#include "base/csv.h"
#include "base/json_text.h"
#include "sim/api/bulk/job.h"
#include "sim/auth/auth.h"

enum { JOBS_PER_PAGE = 1000, DEFAULT_PAGE_RECORDS = 50000, MAX_HEADER_BYTES = 100000 };

static const char *const delimiter_words[] = {"COMMA",     "BACKQUOTE", "CARET", "PIPE",
                                              "SEMICOLON", "TAB",       NULL};
static const char delimiters[] = ",`^|;\t";
static const char *const line_endings[] = {"LF", "CRLF", NULL};

static bool is_query_path(const struct api_request *request)
{
    return strcasestr(request->path, "/jobs/query") != NULL;
}

static const char *type_of(const struct job *job)
{
    return job->is_classic ? "Classic" : job_reads(job) ? "V2Query" : "V2Ingest";
}

/* Each level of detail adds to the one before. */
enum detail { DETAIL_CHANGED, DETAIL_CREATED, DETAIL_LISTED, DETAIL_PROGRESS };

static void put_time(GString *out, const char *key, int64_t ms)
{
    g_autoptr(json_t) time = job_time(ms, false);
    jw_put_json(out, key, time);
}

static void put_progress(GString *out, const struct job *job)
{
    struct job_totals totals = job_totals(job);
    bool is_waiting_query = job_reads(job) && job->state == JOB_UPLOAD_COMPLETE;
    if (!is_waiting_query)
        jw_put_integer(out, "numberRecordsProcessed", totals.processed);
    if (!job_reads(job))
        jw_put_integer(out, "numberRecordsFailed", totals.failed);
    jw_put_integer(out, "retries", 0);
    jw_put_integer(out, "totalProcessingTime",
                   totals.batches[BATCH_COMPLETED] * job->bulk->org->env.timeouts->bulk_batch_ms);
    if (!job_reads(job)) {
        jw_put_integer(out, "apiActiveProcessingTime", 0);
        jw_put_integer(out, "apexProcessingTime", 0);
    }
    jw_put_boolean(out, "isPkChunkingSupported", job_reads(job) && !is_waiting_query);
    jw_put_optional(out, "errorMessage", job->message);
}

static void write_job(GString *out, const struct job *job, enum detail detail)
{
    jw_object(out);
    jw_put_string(out, "id", job->id);
    jw_put_string(out, "operation", bulk_operations[job->operation]);
    jw_put_string(out, "object", job->object);
    jw_put_string(out, "createdById", job->user->id);
    put_time(out, "createdDate", job->created_ms);
    put_time(out, "systemModstamp", job->modified_ms);
    jw_put_string(out, "state", job_states[job->state]);
    jw_put_optional(out, "externalIdFieldName", job->key);
    jw_put_string(out, "concurrencyMode", job->is_serial ? "Serial" : "Parallel");
    jw_put_string(out, "contentType", bulk_formats[job->format]);
    jw_key(out, "apiVersion");
    jw_double(out, job->version);
    if (detail >= DETAIL_LISTED)
        jw_put_string(out, "jobType", type_of(job));
    if (job->state == JOB_OPEN && !job->is_classic) {
        g_autofree char *url =
            g_strdup_printf("services/data/v%d.0/jobs/ingest/%s/batches", job->version, job->id);
        jw_put_string(out, "contentUrl", url);
    }
    if (detail >= DETAIL_CREATED) {
        jw_put_string(out, "lineEnding", line_endings[job->uses_crlf]);
        jw_put_string(out, "columnDelimiter",
                      delimiter_words[strchr(delimiters, job->delimiter) - delimiters]);
    }
    if (detail == DETAIL_PROGRESS)
        put_progress(out, job);
    jw_object_end(out);
}

static bool read_options(const struct api_request *request, const json_t *options, struct job *draft,
                         GError **error)
{
    static const char *const only_csv[] = {"CSV", NULL};
    int operation = -1, delimiter = 0, line_ending = 0, format = 0;
    if (!job_choose(options, "operation", bulk_operations, &operation, error) ||
        !job_choose(options, "columnDelimiter", delimiter_words, &delimiter, error) ||
        !job_choose(options, "lineEnding", line_endings, &line_ending, error) ||
        !job_choose(options, "contentType", only_csv, &format, error))
        return false;
    *draft = (struct job){.operation = (enum bulk_operation)MAX(operation, 0),
                          .delimiter = delimiters[delimiter],
                          .uses_crlf = line_ending,
                          .user = request->user,
                          .version = request->version};
    return (operation >= 0 && job_reads(draft) == is_query_path(request)) ||
           sf_fail(error, SF_INVALIDJOB, "Invalid job operation : %s",
                   operation < 0 ? "null" : bulk_operations[operation]);
}

static bool create_ingest(struct api_request *request, struct api_response *response, GError **error)
{
    const char *type = api_header(request, "Content-Type");
    if (type && strcasestr(type, "multipart/"))
        return sf_not_simulated(error, "creating a Bulk job and its data in one multipart request");
    struct job draft;
    g_autoptr(json_t) options = api_json_body(request, error);
    if (!options || !read_options(request, options, &draft, error))
        return false;
    const struct job *job = job_open(request, &draft, json_text(options, "object"),
                                     json_text(options, "externalIdFieldName"), error);
    if (job)
        write_job(response->body, job, DETAIL_CREATED);
    return job != NULL;
}

static bool create_query(struct api_request *request, struct api_response *response, GError **error)
{
    struct api_org *org = request->org;
    struct job draft;
    g_autoptr(json_t) options = api_json_body(request, error);
    if (!options || !read_options(request, options, &draft, error))
        return false;
    g_autoptr(GString) soql = g_string_new(json_text(options, "query"));
    g_autoptr(GError) cause = NULL;
    const struct soql_plan *plan = export_plan(org, &draft, soql->str, &cause);
    if (!plan)
        return sf_fail(error, SF_API_ERROR, "%s", cause->message);
    if (bulk_query_jobs_used(org->bulk) >= org->env.limits->daily_bulk_query_jobs)
        return sf_fail(error, SF_LIMIT_EXCEEDED,
                       "Max bulk v2 query jobs (%" G_GINT64_FORMAT ") per 24 hrs has been reached",
                       org->env.limits->daily_bulk_query_jobs);
    struct job *job = job_open(request, &draft, plan->object->name, NULL, error);
    if (!job || !job_add_batch(job, soql, error))
        return false;
    job_set_state(job, JOB_UPLOAD_COMPLETE);
    write_job(response->body, job, DETAIL_CREATED);
    return true;
}

static bool list_jobs(struct api_request *request, struct api_response *response, GError **error)
{
    const char *type = api_param(request, "jobType"), *locator = api_param(request, "queryLocator");
    struct job *first = locator ? job_find(request, locator) : g_queue_peek_head(&request->org->bulk->jobs);
    if (locator && !first)
        return sf_refuse(error, SF_INVALID_QUERY_LOCATOR);
    g_autoptr(GString) records = g_string_new("[");
    g_autofree char *next_url = NULL;
    int count = 0;
    for (const GList *link = first ? &first->link : NULL; link && !next_url; link = link->next) {
        const struct job *job = link->data;
        bool is_of_path = job->is_classic || job_reads(job) == is_query_path(request);
        if (!is_of_path || !job_is_visible(job, request) || (type && !g_str_equal(type, type_of(job))))
            continue;
        if (count++ < JOBS_PER_PAGE)
            write_job(records, job, DETAIL_LISTED);
        else
            next_url = g_strdup_printf("%s?queryLocator=%s%s%s", request->path, job->id,
                                       type ? "&jobType=" : "", type ? type : "");
    }
    jw_array_end(records);
    jw_object(response->body);
    jw_put_boolean(response->body, "done", !next_url);
    jw_put_raw(response->body, "records", records->str, records->len);
    jw_put_string(response->body, "nextRecordsUrl", next_url);
    jw_object_end(response->body);
    return true;
}

static struct job *need_job(const struct api_request *request, GError **error)
{
    struct job *job = job_find(request, request->args[0]);
    if (job && !job->is_classic && job_reads(job) == is_query_path(request))
        return job;
    sf_refuse(error, SF_NOT_FOUND);
    return NULL;
}

static bool get_job(struct api_request *request, struct api_response *response, GError **error)
{
    const struct job *job = need_job(request, error);
    if (job)
        write_job(response->body, job, DETAIL_PROGRESS);
    return job != NULL;
}

static bool change_job(struct api_request *request, struct api_response *response, GError **error)
{
    struct job *job = need_job(request, error);
    g_autoptr(json_t) body = job ? api_json_body(request, error) : NULL;
    int state = JOB_OPEN;
    if (!body || !job_choose(body, "state", job_states, &state, error))
        return false;
    bool is_allowed = state == JOB_ABORTED ? job->state < JOB_COMPLETE
                                           : state == JOB_UPLOAD_COMPLETE && job->state == JOB_OPEN;
    if (state == JOB_ABORTED && job->state == JOB_COMPLETE)
        return sf_fail(error, SF_INVALIDJOBSTATE, "Aborting already Completed Job not allowed");
    if (!is_allowed)
        return sf_fail(error, SF_INVALIDJOBSTATE, "Changing a job from %s to %s is not allowed",
                       job_states[job->state], job_states[state]);
    job_set_state(job, (enum job_state)state);
    write_job(response->body, job, DETAIL_CHANGED);
    return true;
}

static bool delete_job(struct api_request *request, struct api_response *response, GError **error)
{
    struct job *job = need_job(request, error);
    if (!job)
        return false;
    bool is_deletable = job->state >= JOB_COMPLETE || (job->state == JOB_UPLOAD_COMPLETE && !job_reads(job));
    if (!is_deletable)
        return sf_fail(error, SF_API_ERROR,
                       "Error encountered when deleting the job because the job is not terminated");
    job_delete(job);
    response->status = 204;
    return true;
}

static const char *skip_rows(const char *text, const char *end, int64_t count)
{
    for (; count > 0 && text < end; count--)
        text = csv_row_end(text, end);
    return text;
}

static bool upload(struct api_request *request, struct api_response *response, GError **error)
{
    struct job *job = need_job(request, error);
    if (!job)
        return false;
    if (job->state != JOB_OPEN)
        return sf_fail(error, SF_INVALIDJOBSTATE, "Job is not open for uploading data");
    if (job->header)
        return sf_fail(error, SF_API_ERROR,
                       "Found multiple contents for job: %s, please 'Close' / 'Abort' / 'Delete' the current "
                       "Job then create a new Job and make sure you only do 'PUT' once on a given Job.",
                       job->id);
    const char *end = request->body + request->body_length, *rows = csv_row_end(request->body, end);
    int64_t batch_count = 0;
    for (const char *at = rows; at < end; at = skip_rows(at, end, BULK_BATCH_RECORDS))
        batch_count++;
    if (!job_check_allocation(job, batch_count, error))
        return false;
    /* Each batch repeats the header, so a long one would multiply the upload. */
    if (rows - request->body > MAX_HEADER_BYTES && batch_count > 0)
        return sf_fail(error, SF_INVALIDBATCH, "The header is longer than %d bytes", MAX_HEADER_BYTES);
    job->header = g_strndup(request->body, (size_t)(rows - request->body));
    g_autoptr(GString) text = g_string_new(NULL);
    for (const char *at = rows, *next; at < end; at = next) {
        next = skip_rows(at, end, BULK_BATCH_RECORDS);
        g_string_append_len(g_string_assign(text, job->header), at, next - at);
        if (!job_add_batch(job, text, error)) {
            job_set_state(job, JOB_FAILED);
            return false;
        }
    }
    job_store_keep(job);
    response->status = 201;
    return true;
}

/* `column` follows the ID, and tells the successes from the failures. */
static bool write_results(struct api_request *request, struct api_response *response, const char *column,
                          bool failures, GError **error)
{
    const struct job *job = need_job(request, error);
    if (!job)
        return false;
    GString *out = response->body;
    response->content_type = BULK_CSV_TYPE;
    g_autofree char *header = g_strchomp(g_strdup(job->header ? job->header : ""));
    g_string_append_printf(out, "\"sf__Id\"%c\"%s\"", job->delimiter, column);
    if (*header)
        g_string_append(g_string_append_c(out, job->delimiter), header);
    g_string_append(out, job_line_ending(job));
    for (guint i = 0; i < job->batches->len; i++) {
        const struct batch *batch = job->batches->pdata[i];
        if (!spool_read(&job->bulk->spool, failures ? batch->failures : batch->results, out, error))
            return false;
    }
    return true;
}

static bool get_successes(struct api_request *request, struct api_response *response, GError **error)
{
    return write_results(request, response, "sf__Created", false, error);
}

static bool get_failures(struct api_request *request, struct api_response *response, GError **error)
{
    return write_results(request, response, "sf__Error", true, error);
}

static bool get_unprocessed(struct api_request *request, struct api_response *response, GError **error)
{
    const struct job *job = need_job(request, error);
    if (!job)
        return false;
    response->content_type = BULK_CSV_TYPE;
    g_string_append(response->body, job->header && *job->header ? job->header : job_line_ending(job));
    for (guint i = 0; i < job->batches->len; i++) {
        const struct batch *batch = job->batches->pdata[i];
        g_assert(job->header);
        size_t skipped = strlen(job->header);
        struct spool_piece rows = {batch->request.offset + (int64_t)skipped, batch->request.length - skipped};
        if (batch->state != BATCH_COMPLETED && batch->processed == 0 &&
            !spool_read(&job->bulk->spool, rows, response->body, error))
            return false;
    }
    return true;
}

/* A locator is the number of its first row, in base64 without padding. */
static const char *write_locator(struct api_request *request, int64_t row)
{
    g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, row);
    return g_strdelimit(api_keep(request, g_base64_encode((guchar *)number, strlen(number))), "=", '\0');
}

static bool read_locator(const char *locator, int64_t total, gint64 *row)
{
    g_autofree char *padded = g_strconcat(locator, "==", NULL);
    gsize length = 0;
    g_autofree guchar *bytes = g_base64_decode(padded, &length);
    g_autofree char *number = g_strndup(bytes ? (char *)bytes : "", length);
    return g_ascii_string_to_signed(number, 10, 0, total, row, NULL);
}

/* Appends the rows from `first`, up to `*end`, which it lowers if the reply grows too long. */
static bool append_rows(GString *out, const struct job *job, int64_t first, int64_t *end, GError **error)
{
    const GArray *blocks = ((const struct batch *)job->batches->pdata[0])->blocks;
    g_autoptr(GString) text = g_string_new(NULL);
    int64_t row = 0;
    for (guint i = 0; row < *end && out->len < BULK_REPLY_BYTES; i++) {
        const struct row_block *block = &g_array_index(blocks, struct row_block, i);
        if (row + block->count > first) {
            if (!spool_read(&job->bulk->spool, block->text, g_string_truncate(text, 0), error))
                return false;
            const char *last = text->str + text->len, *from = skip_rows(text->str, last, first - row);
            const char *to = row + block->count <= *end ? last : skip_rows(text->str, last, *end - row);
            g_string_append_len(out, from, to - from);
        }
        row += block->count;
    }
    *end = MIN(*end, row);
    return true;
}

static bool get_query_results(struct api_request *request, struct api_response *response, GError **error)
{
    const struct job *job = need_job(request, error);
    if (!job)
        return false;
    if (job->state != JOB_COMPLETE)
        return sf_fail(error, SF_API_ERROR, "The results of a job in the state %s cannot be retrieved",
                       job_states[job->state]);
    const struct batch *batch = job->batches->pdata[0];
    const char *locator = api_param(request, "locator"), *most = api_param(request, "maxRecords");
    gint64 first = 0, count = 0;
    if (locator && *locator && !read_locator(locator, batch->processed, &first))
        return sf_refuse(error, SF_INVALID_QUERY_LOCATOR);
    if (most && *most && !g_ascii_string_to_signed(most, 10, 0, G_MAXINT32, &count, NULL))
        return sf_fail(error, SF_API_ERROR, "maxRecords must be a positive number");
    int64_t end = MIN(batch->processed, first + (count ? count : DEFAULT_PAGE_RECORDS));
    response->content_type = BULK_CSV_TYPE;
    if (!append_rows(g_string_append(response->body, batch->header), job, first, &end, error))
        return false;
    api_response_add_header(response, "Sforce-NumberOfRecords",
                            api_keep(request, g_strdup_printf("%" G_GINT64_FORMAT, end - first)));
    api_response_add_header(response, "Sforce-Locator",
                            end < batch->processed ? write_locator(request, end) : "null");
    return true;
}

#define INGEST "$V/jobs/ingest"
#define QUERY "$V/jobs/query"

const struct route bulk2_routes[] = {
    {"POST", INGEST, POINT_BULK_JOB, create_ingest, ROUTE_NO_NESTING},
    {"GET", INGEST, POINT_BULK_STATUS, list_jobs, ROUTE_NO_NESTING},
    {"GET", INGEST "/*", POINT_BULK_STATUS, get_job, ROUTE_NO_NESTING},
    {"PATCH", INGEST "/*", POINT_BULK_JOB, change_job, ROUTE_NO_NESTING},
    {"DELETE", INGEST "/*", POINT_BULK_JOB, delete_job, ROUTE_NO_NESTING},
    {"PUT", INGEST "/*/batches", POINT_BULK_UPLOAD, upload, ROUTE_NO_NESTING},
    {"GET", INGEST "/*/successfulResults", POINT_BULK_RESULTS, get_successes, ROUTE_NO_NESTING},
    {"GET", INGEST "/*/failedResults", POINT_BULK_RESULTS, get_failures, ROUTE_NO_NESTING},
    {"GET", INGEST "/*/unprocessedrecords", POINT_BULK_RESULTS, get_unprocessed, ROUTE_NO_NESTING},
    {"POST", QUERY, POINT_BULK_JOB, create_query, ROUTE_NO_NESTING},
    {"GET", QUERY, POINT_BULK_STATUS, list_jobs, ROUTE_NO_NESTING},
    {"GET", QUERY "/*", POINT_BULK_STATUS, get_job, ROUTE_NO_NESTING},
    {"PATCH", QUERY "/*", POINT_BULK_JOB, change_job, ROUTE_NO_NESTING},
    {"DELETE", QUERY "/*", POINT_BULK_JOB, delete_job, ROUTE_NO_NESTING},
    {"GET", QUERY "/*/results", POINT_BULK_RESULTS, get_query_results, ROUTE_NO_NESTING},
    {0},
};
