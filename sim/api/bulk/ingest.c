/* Writes the records of a batch. As in Salesforce, each 200 are one transaction, and a record that fails does
 * so alone. */
#include "base/xml_text.h"
#include "sim/api/bulk/rows.h"
#include "sim/api/rest/resources.h"

/* The records of one transaction. */
struct ingest_chunk {
    size_t count;
    struct save_result results[REST_MAX_RECORDS];
    GString *cells; /* under 2.0, the rows as a result repeats them */
    size_t cells_end[REST_MAX_RECORDS];
};

static bool save(const struct rows *rows, struct save_result *result)
{
    struct records *records = rows->caller.org->records;
    const struct record *given = result->given;
    enum bulk_operation operation = rows->job->operation;
    GError **error = &result->error;
    if (operation == BULK_INSERT) {
        result->created = true;
        return records_create(records, given, result->id, error);
    }
    if (operation == BULK_UPSERT)
        return records_upsert(records, object_field(rows->object, rows->job->key), given, result->id,
                              &result->created, error);
    if (!record_id(given))
        return sf_fail(error, SF_MISSING_ARGUMENT, "Id not specified in %s call",
                       operation == BULK_UPDATE ? "an update" : "a delete");
    g_strlcpy(result->id, record_id(given), sizeof result->id);
    if (operation == BULK_UPDATE)
        return records_update(records, result->id, given, error);
    if (!g_str_has_prefix(result->id, rows->object->prefix))
        return sf_fail(error, SF_INVALID_ID_FIELD, "Invalid Id for entity type '%s'", rows->object->name);
    return (operation == BULK_DELETE ? records_delete : records_hard_delete)(records, result->id, error);
}

static void read_chunk(struct rows *rows, struct ingest_chunk *chunk)
{
    chunk->count = MIN(REST_MAX_RECORDS, rows->count - rows->taken);
    g_string_truncate(chunk->cells, 0);
    for (size_t i = 0; i < chunk->count; i++) {
        chunk->results[i] = (struct save_result){0};
        chunk->results[i].given = rows_take(rows, &chunk->results[i].error);
        for (guint cell = 0; !rows->job->is_classic && cell < rows->columns->len; cell++) {
            g_string_append_c(chunk->cells, rows->job->delimiter);
            const char *text = cell < rows->csv.cells->len ? csv_cell(&rows->csv, cell)->text : "";
            csv_append_quoted(chunk->cells, g_str_equal(text, BULK_NULL) ? "" : text);
        }
        chunk->cells_end[i] = chunk->cells->len;
    }
}

static void save_chunk(struct rows *rows, struct ingest_chunk *chunk, const GError *scripted)
{
    const struct job *job = rows->job;
    struct records *records = rows->caller.org->records;
    records_begin(records, &(struct writer){.user_id = job->user->id, .origin = job->origin});
    read_chunk(rows, chunk);
    if (job->key)
        rest_refuse_repeated_keys(chunk->results, chunk->count, object_field(rows->object, job->key));
    for (struct save_result *result = chunk->results; result < chunk->results + chunk->count; result++) {
        if (!result->error && scripted)
            result->error = g_error_copy(scripted);
        if (!result->error)
            save(rows, result);
    }
    records_commit(records);
}

/* As in "REQUIRED_FIELD_MISSING:Required fields are missing: [Name]:Name --". */
static void append_csv_error(GString *out, const GError *error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (error) {
        g_string_printf(text, "%s:%s:", sf_row_of(error)->code, error->message);
        const GPtrArray *fields = sf_blamed_fields(error);
        for (guint i = 0; fields && i < fields->len; i++)
            g_string_append_c(g_string_append(text, fields->pdata[i]), ' ');
        g_string_append(text, "--");
    }
    csv_append_quoted(out, text->str);
}

static json_t *describe_errors(const GError *error)
{
    if (!error)
        return json_array();
    json_t *names = json_array();
    const GPtrArray *fields = sf_blamed_fields(error);
    for (guint i = 0; fields && i < fields->len; i++)
        json_array_append_new(names, json_string(fields->pdata[i]));
    return json_pack("[{so ss ss}]", "fields", names, "message", error->message, "statusCode",
                     sf_row_of(error)->code);
}

static void write_classic_result(GString *out, enum bulk_format format, const struct save_result *result)
{
    bool is_saved = !result->error, is_created = is_saved && result->created;
    const char *id = is_saved ? result->id : NULL;
    if (format == BULK_CSV) {
        g_string_append_printf(out, "\"%s\",\"%s\",\"%s\",", id ? id : "", is_saved ? "true" : "false",
                               is_created ? "true" : "false");
        append_csv_error(out, result->error);
        g_string_append_c(out, '\n');
        return;
    }
    g_autoptr(json_t) described =
        json_pack(format == BULK_JSON ? "{so ss? sb sb}" : "{so ss* sb sb}", "errors",
                  describe_errors(result->error), "id", id, "success", is_saved, "created", is_created);
    if (format == BULK_JSON)
        jw_json(out, described);
    else
        xml_append_json(out, "result", "", described);
}

static void write_result(GString *out, const struct job *job, const struct ingest_chunk *chunk, size_t index)
{
    const struct save_result *result = &chunk->results[index];
    csv_append_quoted(out, result->error && result->created ? "" : result->id);
    g_string_append_c(out, job->delimiter);
    if (result->error)
        append_csv_error(out, result->error);
    else
        csv_append_quoted(out, result->created ? "true" : "false");
    size_t start = index > 0 ? chunk->cells_end[index - 1] : 0;
    jw_append(out, chunk->cells->str + start, chunk->cells_end[index] - start);
    g_string_append(out, job_line_ending(job));
}

bool ingest_batch(struct job *job, struct batch *batch, const GString *request, const GError *scripted,
                  GError **error)
{
    g_auto(Rows) rows = {0};
    if (!rows_open(&rows, job, request, error))
        return false;
    g_autoptr(GString) results = g_string_new(NULL);
    g_autoptr(GString) failures = g_string_new(NULL);
    g_autoptr(GString) cells = g_string_new(NULL);
    struct ingest_chunk chunk = {.cells = cells};
    while (rows.taken < rows.count) {
        save_chunk(&rows, &chunk, scripted);
        for (size_t i = 0; i < chunk.count; i++) {
            struct save_result *result = &chunk.results[i];
            if (job->is_classic)
                write_classic_result(results, job->format, result);
            else
                write_result(result->error ? failures : results, job, &chunk, i);
            batch->processed++;
            batch->failed += result->error != NULL;
            save_result_clear(result);
        }
    }
    struct spool *spool = &job->bulk->spool;
    return spool_write(spool, results, &batch->results, error) &&
           spool_write(spool, failures, &batch->failures, error);
}
