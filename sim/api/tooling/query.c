/* Tooling queries: fields or COUNT() of one type, with WHERE, ORDER BY, LIMIT and OFFSET, in one page. */
#include "base/jw.h"
#include "base/loop.h"
#include "sim/api/router.h"
#include "sim/api/tooling/setup.h"
#include "sim/soql/predicate.h"

struct tooling_query {
    const struct soql_tree *tree;
    const struct setup_type *type;
};

static const char *find_field(const struct setup_type *type, const char *path)
{
    for (const char *const *field = type->fields; *field; field++)
        if (g_ascii_strcasecmp(*field, path) == 0)
            return *field;
    return NULL;
}

static bool describe(const char *path, struct soql_column *column, void *data, GError **error)
{
    const char *field = find_field(((const struct tooling_query *)data)->type, path);
    if (field && g_str_equal(field, "Metadata"))
        return sf_fail(error, SF_INVALID_FIELD, "field 'Metadata' can not be filtered in a query call");
    *column = (struct soql_column){field && g_str_has_suffix(field, "Id") ? SOQL_ID : SOQL_TEXT, field};
    return field;
}

static struct soql_value fetch(const void *field, void *row)
{
    const char *text = json_text(row, field);
    return (struct soql_value){.null = !text, .text = text};
}

static bool is_count(const struct soql_select *select)
{
    return select->items->term.function == SOQL_COUNT && !select->items->term.path && !select->items->next;
}

static bool check_items(const struct tooling_query *query, const struct soql_item *item, GError **error)
{
    for (; item; item = item->next) {
        if (item->subselect || item->term.function != SOQL_PLAIN)
            return sf_fail(error, SF_MALFORMED_QUERY, "A query of %s takes only fields, or COUNT()",
                           query->type->name);
        if (!find_field(query->type, item->term.path))
            return soql_fail_no_column(error, query->tree->text, item->term.at, item->term.path,
                                       query->type->name);
    }
    return true;
}

static bool check(const struct tooling_query *query, GError **error)
{
    const struct soql_select *select = query->tree->select;
    if (!query->type)
        return setup_refuse_type(select->object, error);
    if (select->group_by || select->is_mine)
        return sf_fail(error, SF_MALFORMED_QUERY, "A query of %s cannot have %s", query->type->name,
                       select->group_by ? "GROUP BY" : "USING SCOPE");
    return (is_count(select) || check_items(query, select->items, error)) &&
           check_items(query, select->order_by, error);
}

static int compare_rows(const void *a, const void *b, void *data)
{
    const struct tooling_query *query = data;
    for (const struct soql_item *item = query->tree->select->order_by; item; item = item->next) {
        const char *field = find_field(query->type, item->term.path);
        struct soql_value first = fetch(field, *(void *const *)a);
        struct soql_value second = fetch(field, *(void *const *)b);
        if (first.null != second.null)
            return first.null == item->nulls_last ? 1 : -1;
        int order = soql_compare(SOQL_TEXT, first, second);
        if (order)
            return item->descending ? -order : order;
    }
    return 0;
}

/* The rows are borrowed from `records`. */
static GPtrArray *select_rows(struct tooling_query *query, const json_t *records, int64_t now_ms,
                              GError **error)
{
    const struct soql_select *select = query->tree->select;
    struct soql_predicate *predicate =
        soql_predicate_new(query->tree, select->where, query->type->name, describe, query, error);
    if (!predicate)
        return NULL;
    GPtrArray *rows = g_ptr_array_new();
    for (size_t i = 0; i < json_array_size(records); i++)
        if (soql_predicate_matches(predicate, fetch, json_array_get(records, i), now_ms))
            g_ptr_array_add(rows, json_array_get(records, i));
    soql_predicate_free(predicate);

    g_ptr_array_sort_with_data(rows, compare_rows, query);
    if (select->offset > 0 && rows->len)
        g_ptr_array_remove_range(rows, 0, (guint)MIN(select->offset, rows->len));
    if (select->limit >= 0 && select->limit < rows->len)
        g_ptr_array_set_size(rows, (int)select->limit);
    return rows;
}

static bool write_rows(GString *out, const struct tooling_query *query, const GPtrArray *rows, int version,
                       GError **error)
{
    for (guint i = 0; i < rows->len; i++) {
        setup_open_record(out, query->type, rows->pdata[i], version);
        for (const struct soql_item *item = query->tree->select->items; item; item = item->next) {
            const char *field = find_field(query->type, item->term.path);
            if (rows->len > 1 && g_str_equal(field, "FullName"))
                return sf_fail(
                    error, SF_MALFORMED_QUERY,
                    "When retrieving results with Metadata or FullName fields, the query qualifications must "
                    "specify no more than one row for retrieval. Result size: %u",
                    rows->len);
            jw_put_json(out, field, json_object_get(rows->pdata[i], field));
        }
        jw_object_end(out);
    }
    return true;
}

bool setup_query(struct api_request *request, struct api_response *response, GError **error)
{
    const char *text = api_param(request, "q");
    g_autoptr(soql_tree) tree = soql_parse(text ? text : "", error);
    if (!tree)
        return false;
    struct tooling_query query = {tree, setup_type_named(tree->select->object)};
    if (!check(&query, error))
        return false;
    g_autoptr(json_t) records = setup_list(request->org, query.type);
    g_autoptr(GPtrArray) rows = select_rows(&query, records, loop_calendar_ms(request->org->env.loop), error);
    if (!rows)
        return false;

    GString *out = response->body;
    jw_object(out);
    jw_put_integer(out, "size", rows->len);
    jw_put_integer(out, "totalSize", rows->len);
    jw_put_boolean(out, "done", true);
    jw_put_string(out, "queryLocator", NULL);
    jw_put_string(out, "entityTypeName", query.type->name);
    jw_put_array(out, "records");
    if (!is_count(tree->select) && !write_rows(out, &query, rows, request->version, error))
        return false;
    jw_array_end(out);
    jw_object_end(out);
    return true;
}
