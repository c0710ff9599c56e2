#include "sim/soql/result.h"

#include "base/jw.h"
#include "sim/records/records.h"

#define APPEND(out, literal) jw_append(out, literal, sizeof(literal) - 1)

enum { MAX_AGGREGATE_ROWS = 2000, MAX_MEMBERS = 16 };

struct run {
    struct soql_statements *statements;
    GString *out;
    uint32_t record_count;
    GError **error;
};

static int64_t write_all(struct run *run, const struct soql_plan *plan, const char *parent_id, GArray *rows);

static void write_compound(GString *out, const struct soql_output *output, sqlite3_stmt *statement)
{
    struct value members[MAX_MEMBERS];
    g_assert(output->field->member_count <= MAX_MEMBERS);
    for (size_t i = 0; i < output->field->member_count; i++)
        members[i] = value_of_column(statement, output->column + (int)i);
    compound_write_json(out, output->field, members);
}

/* Assumption: a parent without children has null, not an empty result. */
static bool write_children(struct run *run, const struct soql_plan *plan, const char *parent_id)
{
    GString *out = run->out;
    size_t start = out->len;
    int64_t count = write_all(run, plan, parent_id, NULL);
    if (count <= 0) {
        APPEND(out, "null");
        return count == 0;
    }
    char opening[64];
    g_snprintf(opening, sizeof opening,
               "{\"totalSize\":%" G_GINT64_FORMAT ",\"done\":true,\"records\":", count);
    out->str[start] = '['; /* was the comma before the first child */
    g_string_insert(out, (gssize)start, opening);
    APPEND(out, "]}");
    return true;
}

static bool write_record(struct run *run, const struct soql_record *record, sqlite3_stmt *statement)
{
    GString *out = run->out;
    const char *id = record->object ? (const char *)sqlite3_column_text(statement, record->id_column) : NULL;
    if (record->object && !id) {
        APPEND(out, "null");
        return true;
    }
    jw_append(out, record->opening, record->opening_length);
    if (id) {
        jw_append(out, id, RECORD_ID_LENGTH);
        APPEND(out, "\"}");
    }
    bool ok = true;
    for (const struct soql_output *output = record->outputs; output && ok; output = output->next) {
        jw_append(out, output->key, output->key_length);
        if (output->type == SOQL_OUTPUT_COMPOUND) {
            write_compound(out, output, statement);
        } else if (output->type == SOQL_OUTPUT_PARENT) {
            ok = write_record(run, output->parent, statement);
        } else if (output->type == SOQL_OUTPUT_CHILDREN) {
            ok = write_children(run, output->children, id);
        } else if (id && output->column == record->id_column) {
            APPEND(out, "\"");
            jw_append(out, id, RECORD_ID_LENGTH);
            APPEND(out, "\"");
        } else {
            struct value value = value_of_column(statement, output->column);
            value_write_json(out, output->value_type, &value);
        }
    }
    APPEND(out, "}");
    return ok;
}

static bool write_row(struct run *run, const struct soql_plan *plan, sqlite3_stmt *statement, GArray *rows)
{
    uint32_t before = run->record_count++;
    APPEND(run->out, ",");
    if (!write_record(run, &plan->record, statement))
        return false;
    if (run->out->len > SOQL_MAX_RESULT_BYTES)
        return sf_fail(run->error, SF_OPERATION_TOO_LARGE,
                       "The result is over 1 GiB. Select fewer fields, or narrow the query.");
    if (!rows)
        return true;
    struct soql_row row = {(uint32_t)run->out->len, run->record_count - before};
    g_array_append_val(rows, row);
    return plan->record.object || rows->len <= MAX_AGGREGATE_ROWS ||
           sf_fail(
               run->error, SF_EXCEEDED_ID_LIMIT,
               "Aggregate query does not support queryMore(), use LIMIT to restrict the results to a single "
               "batch");
}

/* Returns the total size, or -1 with an error. */
static int64_t write_all(struct run *run, const struct soql_plan *plan, const char *parent_id, GArray *rows)
{
    sqlite3_stmt *statement = soql_statement(run->statements, plan->sql, run->error);
    if (!statement)
        return -1;
    for (size_t i = 0; i < plan->parameter_count; i++)
        value_bind(statement, (int)i + 1, &plan->parameters[i]);
    if (parent_id)
        value_bind(statement, 1, &(struct value){VALUE_TEXT, .text = parent_id});
    int64_t total = 0;
    bool ok = true;
    while (ok && sqlite3_step(statement) == SQLITE_ROW) {
        total += plan->counts_only ? sqlite3_column_int64(statement, 0) : 1;
        ok = plan->counts_only || write_row(run, plan, statement, rows);
    }
    if (sqlite3_reset(statement) != SQLITE_OK && ok)
        ok = sf_refuse(run->error, SF_UNKNOWN_EXCEPTION);
    return ok ? total : -1;
}

struct soql_result *soql_result_new(void)
{
    struct soql_result *result = g_new0(struct soql_result, 1);
    result->json = g_string_new(NULL);
    result->rows = g_array_new(FALSE, FALSE, sizeof(struct soql_row));
    return result;
}

void soql_result_free(struct soql_result *result)
{
    g_array_unref(result->rows);
    g_string_free(result->json, TRUE);
    g_free(result);
}

bool soql_execute(struct records *records, struct soql_statements *statements, const struct soql_plan *plan,
                  struct soql_result *result, GError **error)
{
    struct run run = {statements, g_string_truncate(result->json, 0), .error = error};
    for (const struct soql_need *need = plan->needs; need; need = need->next) {
        if (need->field)
            records_need_index(records, need->object, need->field);
        else
            records_need_table(records, need->object);
    }
    soql_statements_trim(statements);
    result->total_size = write_all(&run, plan, NULL, g_array_set_size(result->rows, 0));
    return result->total_size >= 0;
}

void soql_write_rows(GString *out, const struct soql_result *result, size_t first, size_t end)
{
    jw_array(out);
    if (first < end) {
        const struct soql_row *rows = &g_array_index(result->rows, struct soql_row, 0);
        size_t start = (first > 0 ? rows[first - 1].end : 0) + 1;
        jw_append(out, result->json->str + start, rows[end - 1].end - start);
    }
    jw_array_end(out);
}
