/* The resources of Bulk API 1.0, under /services/async. A request that makes or changes a job is answered in
 * its own format; any other in JSON if the job's records are JSON, and else in XML. */
#include "base/json_text.h"
#include "base/xml_stream.h"
#include "base/xml_text.h"
#include "sim/api/bulk/job.h"
#include "sim/auth/auth.h"

#define XML_TYPE "application/xml"
#define JSON_TYPE "application/json"

enum {
    MAX_BATCH_BYTES = 10000000,
    MAX_JOB_INFO_BYTES = 65536,
    DEFAULT_CHUNK_RECORDS = 100000,
    MAX_CHUNK_RECORDS = 250000
};

static const char *const content_types[] = {
    [BULK_CSV] = BULK_CSV_TYPE, [BULK_JSON] = JSON_TYPE, [BULK_XML] = XML_TYPE};

static const char *const exception_codes[SF_CODE_COUNT] = {
    [SF_INVALID_SESSION_ID] = "InvalidSessionId",   [SF_INVALID_AUTH_HEADER] = "InvalidSessionId",
    [SF_API_DISABLED_FOR_ORG] = "InvalidUser",      [SF_REQUEST_LIMIT_EXCEEDED] = "ExceededQuota",
    [SF_EXCEEDEDQUOTA] = "ExceededQuota",           [SF_NOT_FOUND] = "InvalidUrl",
    [SF_XML_PARSER_ERROR] = "InvalidXml",           [SF_JSON_PARSER_ERROR] = "ClientInputError",
    [SF_CLIENTINPUTERROR] = "ClientInputError",     [SF_INVALIDJOB] = "InvalidJob",
    [SF_INVALIDJOBSTATE] = "InvalidJobState",       [SF_INVALIDBATCH] = "InvalidBatch",
    [SF_NOT_SIMULATED] = "FeatureNotEnabled",       [SF_QUERY_TIMEOUT] = "Timeout",
    [SF_UNABLE_TO_LOCK_ROW] = "TooManyLockFailure",
};

const char *bulk1_exception_code(const GError *error)
{
    const char *code = error->domain == SF_ERROR ? exception_codes[error->code] : NULL;
    return code ? code : "InternalServerError";
}

static bool speaks_json(const struct http_exchange *exchange)
{
    const char *type = http_exchange_header(exchange, "Content-Type");
    return type && strcasestr(type, "json");
}

/* Takes `value`, and returns the content type. */
static const char *write_document(GString *out, bool as_json, const char *name, json_t *value)
{
    g_autoptr(json_t) owned = value;
    if (as_json)
        jw_json(out, owned);
    else
        xml_append_json(g_string_append(out, BULK_XML_DECLARATION), name, BULK_XML_NAMESPACE, owned);
    return as_json ? JSON_TYPE : XML_TYPE;
}

static const char *write_exception(const struct http_exchange *exchange, const GError *error, GString *body,
                                   int *status)
{
    if (sf_row_of(error)->family == SF_FAMILY_PAGE)
        return sf_write_body(body, error);
    *status = *status >= 500 ? *status : 400;
    bool is_session = g_error_matches(error, SF_ERROR, SF_INVALID_SESSION_ID);
    return write_document(body, speaks_json(exchange), "error",
                          json_pack("{ss ss}", "exceptionCode", bulk1_exception_code(error),
                                    "exceptionMessage", is_session ? "Invalid session id" : error->message));
}

static const char *session_of(const struct api_request *request)
{
    return api_header(request, "X-SFDC-Session");
}

const struct api_family bulk1_family = {
    .token_of = session_of, .uses_quota = true, .write_error = write_exception};

/* The members of a jobInfo, as a new object. */
static json_t *read_job_info(const struct api_request *request, GError **error)
{
    if (request->body_length > MAX_JOB_INFO_BYTES) {
        sf_fail(error, SF_CLIENTINPUTERROR, "A jobInfo has at most %d bytes", MAX_JOB_INFO_BYTES);
        return NULL;
    }
    if (speaks_json(request->exchange))
        return api_json_body(request, error);
    size_t skipped = strspn(request->body, " \t\r\n");
    g_autoptr(GError) cause = NULL;
    g_autoptr(xmlDoc) document = xml_read_tree(request->body + skipped, request->body_length - skipped,
                                               (struct xml_options){0}, &cause);
    if (!document) {
        sf_fail(error, SF_XML_PARSER_ERROR, "Failed to parse XML. %s", cause->message);
        return NULL;
    }
    json_t *info = json_object();
    for (xmlNode *member = xmlFirstElementChild(xmlDocGetRootElement(document)); member;
         member = xmlNextElementSibling(member)) {
        g_autofree char *text = xml_element_text(member);
        json_object_set_new(info, (const char *)member->name, json_string(g_strstrip(text)));
    }
    return info;
}

static void put_count(json_t *info, const char *key, int64_t count)
{
    json_object_set_new(info, key, json_integer(count));
}

/* For a `text` of NULL, JSON has null and XML nothing. */
static void put_optional(json_t *info, const char *key, const char *text, bool as_json)
{
    if (text || as_json)
        json_object_set_new(info, key, text ? json_string(text) : json_null());
}

static void put_times(json_t *info, const struct job *job, int64_t batch_count)
{
    put_count(info, "totalProcessingTime", batch_count * job->bulk->org->env.timeouts->bulk_batch_ms);
    put_count(info, "apiActiveProcessingTime", 0);
    put_count(info, "apexProcessingTime", 0);
}

static bool answer_job(struct api_response *response, const struct job *job, bool as_json)
{
    struct job_totals totals = job_totals(job);
    json_t *info = json_pack(
        "{ss ss ss ss so so ss}", "id", job->id, "operation", bulk_operations[job->operation], "object",
        job->object, "createdById", job->user->id, "createdDate", job_time(job->created_ms, !as_json),
        "systemModstamp", job_time(job->modified_ms, !as_json), "state", job_states[job->state]);
    put_optional(info, "externalIdFieldName", job->key, as_json);
    put_optional(info, "concurrencyMode", job->is_serial ? "Serial" : "Parallel", as_json);
    put_optional(info, "contentType", bulk_formats[job->format], as_json);
    put_count(info, "numberBatchesQueued", totals.batches[BATCH_QUEUED]);
    put_count(info, "numberBatchesInProgress", totals.batches[BATCH_IN_PROGRESS]);
    put_count(info, "numberBatchesCompleted", totals.batches[BATCH_COMPLETED]);
    put_count(info, "numberBatchesFailed", totals.batches[BATCH_FAILED]);
    put_count(info, "numberBatchesTotal", job->batches->len - totals.batches[BATCH_NOT_PROCESSED]);
    put_count(info, "numberRecordsProcessed", totals.processed);
    put_count(info, "numberRetries", 0);
    json_object_set_new(info, "apiVersion", json_real(job->version));
    put_count(info, "numberRecordsFailed", totals.failed);
    put_times(info, job, totals.batches[BATCH_COMPLETED]);
    response->content_type = write_document(response->body, as_json, "jobInfo", info);
    return true;
}

static json_t *describe_batch(const struct job *job, const struct batch *batch)
{
    bool as_json = job->format == BULK_JSON;
    json_t *info =
        json_pack("{ss ss ss}", "id", batch->id, "jobId", job->id, "state", batch_states[batch->state]);
    put_optional(info, "stateMessage", batch->message, as_json);
    json_object_set_new(info, "createdDate", job_time(batch->created_ms, !as_json));
    json_object_set_new(info, "systemModstamp", job_time(batch->modified_ms, !as_json));
    put_count(info, "numberRecordsProcessed", batch->processed);
    put_count(info, "numberRecordsFailed", batch->failed);
    put_times(info, job, batch->state == BATCH_COMPLETED);
    return info;
}

/* Takes `value`. */
static bool answer(struct api_response *response, const struct job *job, const char *name, json_t *value)
{
    response->content_type = write_document(response->body, job->format == BULK_JSON, name, value);
    return true;
}

/* From the header Sforce-Enable-PKChunking, which is "true", "false" or options such as "chunkSize=50000". */
static int64_t chunk_records_of(const struct api_request *request)
{
    static const char key[] = "chunkSize=";
    const char *options = api_header(request, "Sforce-Enable-PKChunking");
    if (!options || g_ascii_strcasecmp(options, "false") == 0)
        return 0;
    const char *size = strcasestr(options, key);
    int64_t wanted = size ? g_ascii_strtoll(size + strlen(key), NULL, 10) : DEFAULT_CHUNK_RECORDS;
    return CLAMP(wanted, 1, MAX_CHUNK_RECORDS);
}

static bool create_job(struct api_request *request, struct api_response *response, GError **error)
{
    static const char *const modes[] = {"Parallel", "Serial", NULL};
    request->version = api_parse_version(request->args[0]);
    if (!request->version)
        return sf_fail(error, SF_NOT_FOUND, "unknown version: %s", request->args[0]);
    g_autoptr(json_t) info = read_job_info(request, error);
    const char *type = json_text(info, "contentType");
    if (type && g_str_has_prefix(type, "ZIP_"))
        return sf_not_simulated(error, "Bulk batches with binary attachments");
    int operation = -1, format = BULK_XML, mode = 0;
    /* Salesforce also takes a choice by its number, and simple-salesforce sends the mode that way. */
    const json_t *number = json_object_get(info, "concurrencyMode");
    if (json_is_integer(number) && (json_integer_value(number) == 0 || json_integer_value(number) == 1))
        json_object_set_new(info, "concurrencyMode", json_string(modes[json_integer_value(number)]));
    if (!info || !job_choose(info, "operation", bulk_operations, &operation, error) ||
        !job_choose(info, "contentType", bulk_formats, &format, error) ||
        !job_choose(info, "concurrencyMode", modes, &mode, error))
        return false;
    if (operation < 0)
        return sf_fail(error, SF_INVALIDJOB, "Operation is required");
    struct job draft = {.is_classic = true,
                        .operation = (enum bulk_operation)operation,
                        .format = (enum bulk_format)format,
                        .delimiter = ',',
                        .is_serial = mode};
    draft.chunk_records = job_reads(&draft) ? chunk_records_of(request) : 0;
    const struct job *job =
        job_open(request, &draft, json_text(info, "object"), json_text(info, "externalIdFieldName"), error);
    response->status = 201;
    return job && answer_job(response, job, speaks_json(request->exchange));
}

static struct job *need_job(const struct api_request *request, GError **error)
{
    struct job *job = job_find(request, request->args[1]);
    if (job && job->is_classic)
        return job;
    sf_fail(error, SF_INVALIDJOB, "Invalid job id: %s", request->args[1]);
    return NULL;
}

static const struct batch *need_batch(const struct api_request *request, const struct job *job,
                                      GError **error)
{
    char id[RECORD_ID_SIZE] = "";
    record_id_parse(id, request->args[2]);
    for (guint i = 0; job && i < job->batches->len; i++)
        if (g_str_equal(((const struct batch *)job->batches->pdata[i])->id, id))
            return job->batches->pdata[i];
    if (job)
        sf_fail(error, SF_INVALIDBATCH, "Unable to find batch for id: %s and jobId: %s", request->args[2],
                job->id);
    return NULL;
}

static bool get_job(struct api_request *request, struct api_response *response, GError **error)
{
    const struct job *job = need_job(request, error);
    return job && answer_job(response, job, job->format == BULK_JSON);
}

static bool change_job(struct api_request *request, struct api_response *response, GError **error)
{
    struct job *job = need_job(request, error);
    g_autoptr(json_t) info = job ? read_job_info(request, error) : NULL;
    int state = JOB_OPEN;
    if (!info || !job_choose(info, "state", job_states, &state, error))
        return false;
    bool is_allowed = (state == JOB_CLOSED || state == JOB_ABORTED) && state > (int)job->state;
    if (!is_allowed)
        return sf_fail(error, SF_INVALIDJOBSTATE, "Changing a job from %s to %s is not allowed",
                       job_states[job->state], job_states[state]);
    job_set_state(job, (enum job_state)state);
    return answer_job(response, job, speaks_json(request->exchange));
}

static bool add_batch(struct api_request *request, struct api_response *response, GError **error)
{
    struct job *job = need_job(request, error);
    if (!job || !job_check_allocation(job, 1, error))
        return false;
    if (job->state != JOB_OPEN)
        return sf_fail(error, SF_INVALIDJOBSTATE, "Job not open");
    if (request->body_length > MAX_BATCH_BYTES)
        return sf_fail(error, SF_CLIENTINPUTERROR, "Failed to read request. Exceeded max size limit of %d",
                       MAX_BATCH_BYTES);
    if (request->body_length == 0)
        return sf_fail(error, SF_CLIENTINPUTERROR, "Failed to read request. The batch is empty");
    g_autoptr(GString) text = g_string_new_len(request->body, (gssize)request->body_length);
    const struct batch *batch = job_add_batch(job, text, error);
    job_store_keep(job);
    response->status = 201;
    return batch && answer(response, job, "batchInfo", describe_batch(job, batch));
}

static bool list_batches(struct api_request *request, struct api_response *response, GError **error)
{
    const struct job *job = need_job(request, error);
    if (!job)
        return false;
    json_t *list = json_array();
    for (guint i = 0; i < job->batches->len; i++)
        json_array_append_new(list, describe_batch(job, job->batches->pdata[i]));
    return answer(response, job, "batchInfoList", json_pack("{so}", "batchInfo", list));
}

static bool get_batch(struct api_request *request, struct api_response *response, GError **error)
{
    const struct job *job = need_job(request, error);
    const struct batch *batch = need_batch(request, job, error);
    return batch && answer(response, job, "batchInfo", describe_batch(job, batch));
}

static bool get_request(struct api_request *request, struct api_response *response, GError **error)
{
    const struct job *job = need_job(request, error);
    const struct batch *batch = need_batch(request, job, error);
    if (!batch)
        return false;
    response->content_type = content_types[job->format];
    return spool_read(&job->bulk->spool, batch->request, response->body, error);
}

static const struct batch *need_completed(const struct api_request *request, const struct job *job,
                                          GError **error)
{
    const struct batch *batch = need_batch(request, job, error);
    if (!batch || batch->state == BATCH_COMPLETED)
        return batch;
    sf_fail(error, SF_INVALIDBATCH,
            batch->state <= BATCH_IN_PROGRESS ? "Batch not completed" : "Records not processed");
    return NULL;
}

/* A query's result comes in files. Each has the blocks from one to that which this returns, and its ID is the
 * number of the first, counted from 1. */
static guint file_end(const struct batch *batch, guint first)
{
    guint end = first;
    for (size_t bytes = 0; end < batch->blocks->len && bytes < BULK_REPLY_BYTES; end++)
        bytes += g_array_index(batch->blocks, struct row_block, end).text.length;
    return end;
}

static json_t *list_files(const struct batch *batch)
{
    json_t *ids = json_array();
    guint first = 0;
    do {
        char id[RECORD_ID_SIZE];
        record_id_make(id, "752", first + 1);
        json_array_append_new(ids, json_stringn(id, RECORD_ID_SHORT_LENGTH));
        first = file_end(batch, first);
    } while (first < batch->blocks->len);
    return ids;
}

static bool get_results(struct api_request *request, struct api_response *response, GError **error)
{
    static const char *const wrappers[][2] = {
        [BULK_CSV] = {"\"Id\",\"Success\",\"Created\",\"Error\"\n", ""},
        [BULK_JSON] = {"[", "]"},
        [BULK_XML] = {BULK_XML_DECLARATION "<results" BULK_XML_NAMESPACE ">", "</results>"},
    };
    const struct job *job = need_job(request, error);
    const struct batch *batch = need_completed(request, job, error);
    if (!batch)
        return false;
    if (job_reads(job))
        return answer(response, job, "result-list",
                      job->format == BULK_JSON ? list_files(batch)
                                               : json_pack("{so}", "result", list_files(batch)));
    response->content_type = content_types[job->format];
    bool is_read = spool_read(&job->bulk->spool, batch->results,
                              g_string_append(response->body, wrappers[job->format][0]), error);
    g_string_append(response->body, wrappers[job->format][1]);
    return is_read;
}

static bool get_file(struct api_request *request, struct api_response *response, GError **error)
{
    const struct job *job = need_job(request, error);
    const struct batch *batch = need_completed(request, job, error);
    if (!batch)
        return false;
    char id[RECORD_ID_SIZE];
    uint64_t number = job_reads(job) && record_id_parse(id, request->args[3]) ? record_id_serial(id) : 0;
    if (number == 0 || number > MAX(batch->blocks->len, 1))
        return sf_fail(error, SF_INVALIDBATCH, "Unable to find result for id: %s", request->args[3]);
    GString *out = response->body;
    response->content_type = content_types[job->format];
    if (job->format == BULK_CSV)
        g_string_append(out, batch->processed ? batch->header : "Records not found for this query");
    else if (job->format == BULK_XML)
        g_string_append(out,
                        BULK_XML_DECLARATION "<queryResult" BULK_XML_NAMESPACE
                                             " xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\">");
    for (guint i = (guint)number - 1, end = file_end(batch, i); i < end; i++)
        if (!spool_read(&job->bulk->spool, g_array_index(batch->blocks, struct row_block, i).text, out,
                        error))
            return false;
    /* Each row of JSON has a comma before it. */
    if (job->format == BULK_JSON)
        g_string_append_c(g_string_overwrite(out, 0, "["), ']');
    else if (job->format == BULK_XML)
        g_string_append(out, "</queryResult>");
    return true;
}

#define JOBS "/services/async/*/job"

const struct route bulk1_routes[] = {
    {"POST", JOBS, POINT_BULK_JOB, create_job},
    {"GET", JOBS "/*", POINT_BULK_STATUS, get_job},
    {"POST", JOBS "/*", POINT_BULK_JOB, change_job},
    {"POST", JOBS "/*/batch", POINT_BULK_UPLOAD, add_batch},
    {"GET", JOBS "/*/batch", POINT_BULK_STATUS, list_batches},
    {"GET", JOBS "/*/batch/*", POINT_BULK_STATUS, get_batch},
    {"GET", JOBS "/*/batch/*/request", POINT_BULK_RESULTS, get_request},
    {"GET", JOBS "/*/batch/*/result", POINT_BULK_RESULTS, get_results},
    {"GET", JOBS "/*/batch/*/result/*", POINT_BULK_RESULTS, get_file},
    {0},
};
