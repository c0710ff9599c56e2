/* Runs the query of a batch, and spools its rows in blocks as they come. */
#include "base/csv.h"
#include "base/xml_text.h"
#include "sim/api/bulk/job.h"
#include "sim/api/query/query.h"

#include <math.h>

enum { BLOCK_BYTES = 256 << 10 };

struct export
{
    struct job *job;
    struct soql_cursor cursor;
    GString *out;   /* the block in hand */
    int64_t count;  /* of its rows */
    GString *scrap; /* room for one value */
};

static bool check_outputs(const struct soql_record *record, GError **error)
{
    for (const struct soql_output *output = record->outputs; output; output = output->next) {
        if (output->type == SOQL_OUTPUT_COMPOUND)
            return sf_fail(error, SF_API_ERROR, "Selecting compound data not supported in Bulk Query");
        if (output->type == SOQL_OUTPUT_CHILDREN)
            return sf_fail(error, SF_API_ERROR, "Aggregate Relationships not supported in Bulk Query");
        if (output->branches)
            return sf_fail(error, SF_API_ERROR, "TYPEOF is not supported in Bulk Query");
        if (output->parent && !check_outputs(output->parent, error))
            return false;
    }
    return true;
}

static bool has_children(const struct soql_record *record)
{
    for (const struct soql_output *output = record->outputs; output; output = output->next)
        if (output->type == SOQL_OUTPUT_CHILDREN)
            return true;
    return false;
}

const struct soql_plan *export_plan(struct api_org *org, const struct job *job, const char *soql,
                                    GError **error)
{
    struct soql_caller caller = {
        .user = job->user, .version = job->version, .with_deleted = job->operation == BULK_QUERY_ALL};
    const struct soql_plan *plan = query_plan(org->query, soql, &caller, error);
    if (plan && !plan->record.object) {
        sf_fail(error, SF_API_ERROR, "Aggregate Relationships not supported in Bulk Query");
        return NULL;
    }
    if (plan && job->format != BULK_CSV && has_children(&plan->record)) {
        sf_fail(error, SF_NOT_SIMULATED, "orgsim does not simulate child sub-queries in a Bulk query");
        return NULL;
    }
    return plan && check_outputs(&plan->record, error) ? plan : NULL;
}

/* Salesforce prints a number as Java does: from ten million up and below a thousandth, as in 1.25E7. */
static bool needs_exponent(double number)
{
    return fabs(number) >= 1e7 || (number != 0 && fabs(number) < 1e-3);
}

static void write_with_exponent(GString *out, double number)
{
    static const char *const formats[] = {"%.14e", "%.15e", "%.16e"};
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(text, sizeof text, formats[i], number), NULL) == number)
            break;
    const char *exponent = strchr(text, 'e'), *end = exponent;
    while (end[-1] == '0' && end[-2] != '.')
        end--;
    g_string_append_printf(out, "%.*sE%d", (int)(end - text), text,
                           (int)g_ascii_strtoll(exponent + 1, NULL, 10));
}

/* As the REST API writes it, but for a dateTime, which ends in Z, and for exponents. Borrowed until the next
 * call. */
static const char *text_of(struct export *export, const struct soql_output *output)
{
    struct value value = soql_cursor_value(&export->cursor, output->column);
    if (value.kind == VALUE_TEXT)
        return value.text;
    GString *text = g_string_truncate(export->scrap, 0);
    bool is_decimal = value.kind == VALUE_NUMBER && field_types[output->value_type].kind == VALUE_NUMBER;
    if (is_decimal && isfinite(value.number) && needs_exponent(value.number))
        write_with_exponent(text, value.number);
    else
        value_write_text(text, output->value_type, &value);
    if (output->value_type == FIELD_DATE_TIME && text->len > 0)
        g_string_append_c(g_string_truncate(text, text->len - strlen("+0000")), 'Z');
    return text->str;
}

/* In CSV, each cell is followed by the delimiter until end_line() takes the last one back. */
static void end_line(GString *out, const struct job *job)
{
    g_string_append(g_string_truncate(out, out->len - 1), job_line_ending(job));
}

static void write_headings(GString *out, const struct job *job, const struct soql_record *record,
                           const char *path)
{
    for (const struct soql_output *output = record->outputs; output; output = output->next) {
        g_autofree char *name = g_strconcat(path, output->name, output->parent ? "." : "", NULL);
        if (output->parent)
            write_headings(out, job, output->parent, name);
        else
            g_string_append_printf(out, "\"%s\"%c", name, job->delimiter);
    }
}

static void write_cells(struct export *export, const struct soql_record *record, bool is_missing)
{
    for (const struct soql_output *output = record->outputs; output; output = output->next) {
        if (output->parent) {
            write_cells(export, output->parent, !soql_cursor_id(&export->cursor, output->parent));
        } else {
            csv_append_quoted(export->out, is_missing ? "" : text_of(export, output));
            g_string_append_c(export->out, export->job->delimiter);
        }
    }
}

/* Unlike in the REST API, a dateTime is a number of milliseconds. */
static void write_json(struct export *export, const struct soql_record *record)
{
    GString *out = export->out;
    const char *id = soql_cursor_id(&export->cursor, record);
    if (!id) {
        g_string_append(out, "null");
        return;
    }
    g_string_append(g_string_append(g_string_append(out, record->opening), id), "\"}");
    for (const struct soql_output *output = record->outputs; output; output = output->next) {
        jw_append(out, output->key, output->key_length);
        if (output->parent) {
            write_json(export, output->parent);
        } else {
            struct value value = soql_cursor_value(&export->cursor, output->column);
            value_write_json(out, output->value_type == FIELD_DATE_TIME ? FIELD_INTEGER : output->value_type,
                             &value);
        }
    }
    jw_object_end(out);
}

static void write_xml_element(GString *out, const char *name, const char *text)
{
    g_string_append_printf(out, *text ? "<%s>" : "<%s xsi:nil=\"true\"/>", name);
    xml_text_append(out, text);
    if (*text)
        g_string_append_printf(out, "</%s>", name);
}

/* As in the SOAP API, a record opens with its type and an ID, which is nil unless it was selected. */
static void write_xml(struct export *export, const char *name, const struct soql_record *record)
{
    GString *out = export->out;
    const char *id = soql_cursor_id(&export->cursor, record);
    if (!id) {
        write_xml_element(out, name, "");
        return;
    }
    bool selects_id = false;
    for (const struct soql_output *output = record->outputs; output; output = output->next)
        selects_id |= output->field == record->object->id;
    g_string_append_printf(out, "<%s xsi:type=\"sObject\"><type>%s</type>", name, record->object->name);
    write_xml_element(out, "Id", selects_id ? id : "");
    for (const struct soql_output *output = record->outputs; output; output = output->next) {
        if (output->parent)
            write_xml(export, output->name, output->parent);
        else
            write_xml_element(out, output->name, text_of(export, output));
    }
    g_string_append_printf(out, "</%s>", name);
}

static void write_row(struct export *export, const struct soql_record *record)
{
    export->count++;
    if (export->job->format == BULK_CSV) {
        write_cells(export, record, false);
        end_line(export->out, export->job);
    } else if (export->job->format == BULK_JSON) {
        g_string_append_c(export->out, ',');
        write_json(export, record);
    } else {
        write_xml(export, "records", record);
    }
}

static bool end_block(struct export *export, struct batch *batch, GError **error)
{
    struct row_block block = {.count = export->count};
    if (block.count == 0)
        return true;
    if (!spool_write(&export->job->bulk->spool, export->out, &block.text, error))
        return false;
    g_array_append_val(batch->blocks, block);
    batch->processed += block.count;
    export->count = 0;
    g_string_truncate(export->out, 0);
    return true;
}

static struct batch *add_chunk(struct job *job, const struct batch *earlier)
{
    struct batch *chunk = job_add_batch(job, NULL, NULL);
    chunk->header = g_strdup(earlier->header);
    return chunk;
}

/* With PK chunking, the rows go to new batches instead of the one that holds the query. */
static bool write_rows(struct export *export, struct batch *batch, const struct soql_record *record,
                       GError **error)
{
    struct job *job = export->job;
    if (job->chunk_records)
        batch = add_chunk(job, batch);
    while (soql_cursor_next(&export->cursor)) {
        bool is_chunk_full = job->chunk_records && batch->processed + export->count == job->chunk_records;
        if ((is_chunk_full || export->out->len >= BLOCK_BYTES) && !end_block(export, batch, error))
            return false;
        if (is_chunk_full && !job_check_allocation(job, 1, error))
            return false;
        if (is_chunk_full)
            batch = add_chunk(job, batch);
        write_row(export, record);
    }
    return end_block(export, batch, error);
}

bool export_batch(struct job *job, struct batch *batch, const char *soql, GError **error)
{
    struct api_org *org = job->bulk->org;
    g_autoptr(GError) cause = NULL;
    const struct soql_plan *plan = export_plan(org, job, soql, &cause);
    if (!plan)
        return sf_fail(error, SF_INVALIDBATCH, "Failed to process query: %s: %s",
                       g_error_matches(cause, SF_ERROR, SF_API_ERROR) ? "FUNCTIONALITY_NOT_ENABLED"
                                                                      : sf_row_of(cause)->code,
                       cause->message);
    if (!g_str_equal(plan->object->name, job->object))
        return sf_fail(error, SF_INVALIDBATCH, "The query reads %s, but the job is for %s",
                       plan->object->name, job->object);
    GString *header = g_string_new(NULL);
    write_headings(header, job, &plan->record, "");
    end_line(header, job);
    batch->header = g_string_free(header, false);

    g_autoptr(GString) out = g_string_new(NULL);
    g_autoptr(GString) scrap = g_string_new(NULL);
    struct export export = {.job = job, .out = out, .scrap = scrap};
    return query_open(org->query, plan, &export.cursor, error) &&
           soql_cursor_close(&export.cursor, write_rows(&export, batch, &plan->record, error), error);
}
