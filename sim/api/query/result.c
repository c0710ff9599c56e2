#include "sim/api/query/result.h"

#include "base/jw.h"

#define APPEND(out, literal) jw_append(out, literal, sizeof(literal) - 1)

enum { MAX_AGGREGATE_ROWS = 2000, MAX_MEMBERS = 16 };

struct result_writer {
    GString *out;
    uint32_t record_count;
    const struct child_paging *paging;
    GError **error;
};

static int64_t write_all(struct result_writer *run, struct soql_cursor *cursor, const struct soql_plan *plan,
                         GArray *rows);

static void write_compound(GString *out, const struct soql_output *output, const struct soql_cursor *cursor)
{
    struct value members[MAX_MEMBERS];
    g_assert(output->field->member_count <= MAX_MEMBERS);
    for (size_t i = 0; i < output->field->member_count; i++)
        members[i] = soql_cursor_value(cursor, output->column + (int)i);
    compound_write_json(out, output->field, members);
}

static bool write_first_children(struct result_writer *run, struct soql_cursor *cursor,
                                 const struct soql_plan *plan)
{
    struct soql_result *children = soql_result_new();
    if (!soql_result_fill(children, cursor, plan, run->paging, run->error)) {
        soql_result_free(children);
        return false;
    }
    soql_write_page(run->out, children, 0, run->paging->most_rows, run->paging->keep(children, run->paging));
    return true;
}

static bool is_cut(const struct result_writer *run, int64_t child_count)
{
    return run->paging && child_count > (int64_t)run->paging->most_rows;
}

/* Most lists are short, so each is written in place, and read again if it turns out too long.
 * Assumption: a parent without children has null, not an empty result. */
static bool write_children(struct result_writer *run, const struct soql_cursor *parent,
                           const struct soql_plan *plan, const char *parent_id)
{
    GString *out = run->out;
    size_t start = out->len;
    struct soql_cursor cursor;
    if (!soql_cursor_open_children(&cursor, parent, plan, parent_id, run->error))
        return false;
    int64_t count = write_all(run, &cursor, plan, NULL);
    if (is_cut(run, count)) {
        g_string_truncate(out, start);
        run->record_count--;
        return soql_cursor_open_children(&cursor, parent, plan, parent_id, run->error) &&
               write_first_children(run, &cursor, plan);
    }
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

static bool write_record(struct result_writer *run, const struct soql_record *record,
                         const struct soql_cursor *cursor);

static bool write_typed_parent(struct result_writer *run, const struct soql_output *output,
                               const struct soql_cursor *cursor)
{
    const char *id = soql_cursor_id(cursor, output->parent);
    const struct soql_plan *branch = id ? output->branches : NULL;
    while (branch && !g_str_has_prefix(id, branch->object->prefix))
        branch = branch->next;
    if (!branch && output->has_else)
        return write_record(run, output->parent, cursor);
    struct soql_cursor parent;
    if (branch && !soql_cursor_open_children(&parent, cursor, branch, id, run->error))
        return false;
    bool is_found = branch && soql_cursor_next(&parent);
    if (!is_found)
        APPEND(run->out, "null");
    return !branch ||
           soql_cursor_close(&parent, !is_found || write_record(run, &branch->record, &parent), run->error);
}

static bool write_record(struct result_writer *run, const struct soql_record *record,
                         const struct soql_cursor *cursor)
{
    GString *out = run->out;
    const char *id = soql_cursor_id(cursor, record);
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
            write_compound(out, output, cursor);
        } else if (output->branches) {
            ok = write_typed_parent(run, output, cursor);
        } else if (output->type == SOQL_OUTPUT_PARENT) {
            ok = write_record(run, output->parent, cursor);
        } else if (output->type == SOQL_OUTPUT_CHILDREN) {
            ok = write_children(run, cursor, output->children, id);
        } else if (id && output->column == record->id_column) {
            APPEND(out, "\"");
            jw_append(out, id, RECORD_ID_LENGTH);
            APPEND(out, "\"");
        } else {
            struct value value = soql_cursor_value(cursor, output->column);
            value_write_json(out, output->value_type, &value);
        }
    }
    APPEND(out, "}");
    return ok;
}

static bool write_row(struct result_writer *run, const struct soql_plan *plan,
                      const struct soql_cursor *cursor, GArray *rows)
{
    uint32_t before = run->record_count++;
    APPEND(run->out, ",");
    if (!write_record(run, &plan->record, cursor))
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

/* Returns the total size, or -1 with an error. Without `rows` it is a child list, and stops once that is too
 * long. */
static int64_t write_all(struct result_writer *run, struct soql_cursor *cursor, const struct soql_plan *plan,
                         GArray *rows)
{
    int64_t total = 0;
    bool ok = true;
    while (ok && (rows || !is_cut(run, total)) && soql_cursor_next(cursor)) {
        total += plan->counts_only ? soql_cursor_value(cursor, 0).integer : 1;
        ok = plan->counts_only || write_row(run, plan, cursor, rows);
    }
    return soql_cursor_close(cursor, ok, run->error) ? total : -1;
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

bool soql_result_fill(struct soql_result *result, struct soql_cursor *cursor, const struct soql_plan *plan,
                      const struct child_paging *paging, GError **error)
{
    struct result_writer run = {g_string_truncate(result->json, 0), .paging = paging, .error = error};
    result->total_size = write_all(&run, cursor, plan, g_array_set_size(result->rows, 0));
    return result->total_size >= 0;
}

void soql_write_rows(GString *out, const struct soql_result *result, size_t first, size_t end)
{
    if (first < end) {
        const struct soql_row *rows = &g_array_index(result->rows, struct soql_row, 0);
        size_t start = (first > 0 ? rows[first - 1].end : 0) + 1;
        jw_raw(out, result->json->str + start, rows[end - 1].end - start);
    }
}

void soql_write_page(GString *out, const struct soql_result *result, size_t first, size_t end,
                     const char *next_url)
{
    jw_object(out);
    jw_put_integer(out, "totalSize", result->total_size);
    jw_put_boolean(out, "done", end == result->rows->len);
    jw_put_optional(out, "nextRecordsUrl", next_url);
    jw_put_array(out, "records");
    soql_write_rows(out, result, first, end);
    jw_array_end(out);
    jw_object_end(out);
}
