/* The counts are real. Assumption: the costs, which only follow the documented rule that an index is worth
 * using for less than 30% of the records. */
#include "sim/api/query/explain.h"

#include "base/jw.h"
#include "sim/api/query/query.h"

#define SELECTIVE_SHARE 0.3

static bool is_indexed(const struct object *object, const struct field *field)
{
    return field->flags & (FIELD_ID_LOOKUP | FIELD_UNIQUE | FIELD_NAME) || field->type == FIELD_LOOKUP ||
           field == object->id || field == object->created_date || field == object->modstamp;
}

/* `field` is NULL for a scan of the table. */
static void write_plan(GString *out, const struct object *object, const struct field *field, int64_t rows,
                       int64_t total)
{
    double share = (double)rows / (double)MAX(total, 1);
    g_autoptr(json_t) plan =
        json_pack("{sI s[s*] ss s[] sf sI ss}", "cardinality", (json_int_t)rows, "fields",
                  field ? field->name : NULL, "leadingOperationType", field ? "Index" : "TableScan", "notes",
                  "relativeCost", field ? share / SELECTIVE_SHARE : 1 + share, "sobjectCardinality",
                  (json_int_t)total, "sobjectType", object->name);
    jw_json(out, plan);
}

bool explain_write(const struct api_request *request, const char *soql, GString *out, GError **error)
{
    struct api_org *org = request->org;
    char id[RECORD_ID_SIZE];
    if (record_id_parse(id, soql))
        return sf_not_simulated(error, "reports and list views");
    const struct soql_plan *plan =
        query_plan(org->query, soql, &(struct soql_caller){request->user, request->version}, error);
    struct soql_cursor cursor;
    if (!plan || !query_open(org->query, plan, &cursor, error))
        return false;
    int64_t rows = 0;
    while (soql_cursor_next(&cursor))
        rows += plan->counts_only ? soql_cursor_value(&cursor, 0).integer : 1;
    if (!soql_cursor_close(&cursor, true, error))
        return false;
    int64_t total = records_count(org->records, plan->object);
    const struct soql_need *need = plan->needs;
    while (need && !(need->object == plan->object && need->field && is_indexed(need->object, need->field)))
        need = need->next;
    jw_object(out);
    jw_put_array(out, "plans");
    if (need && (double)rows < SELECTIVE_SHARE * (double)total)
        write_plan(out, plan->object, need->field, rows, total);
    write_plan(out, plan->object, NULL, rows, total);
    jw_array_end(out);
    jw_put_string(out, "sourceQuery", soql);
    jw_object_end(out);
    return true;
}
