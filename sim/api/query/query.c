#include "sim/api/query/query.h"

#include "base/jw.h"
#include "base/shape.h"
#include "sim/api/query/columns.h"
#include "sim/api/query/explain.h"
#include "sim/api/query/locators.h"
#include "sim/api/query/plans.h"
#include "sim/api/query/recent.h"
#include "sim/api/query/search.h"

enum { MIN_BATCH_SIZE = 200, MAX_BATCH_SIZE = 2000, MAX_CHILD_ROWS = 499, MAX_SPARE_BYTES = 4 << 20 };

struct query_api {
    struct api_org *org;
    struct plans *plans;
    struct soql_statements *statements;
    struct locators *locators;
    struct soql_result *spare; /* serves every query that needs no locator */
    size_t page_size;
    struct recent *recent;
};

static const struct soql_caller the_org_itself = {.version = API_NEWEST_VERSION};

const struct shape query_page_size_shape = {SHAPE_INTEGER, .min = 1, .max = MAX_BATCH_SIZE};

struct query_api *query_new(struct api_org *org)
{
    struct query_api *query = g_new(struct query_api, 1);
    *query = (struct query_api){.org = org,
                                .plans = plans_new(org),
                                .statements = soql_statements_new(org->env.db),
                                .locators = locators_new(org),
                                .spare = soql_result_new(),
                                .recent = recent_new()};
    return query;
}

void query_free(struct query_api *query)
{
    if (!query)
        return;
    soql_result_free(query->spare);
    recent_free(query->recent);
    locators_free(query->locators);
    soql_statements_free(query->statements);
    plans_free(query->plans);
    g_free(query);
}

bool query_define(struct query_api *query, const struct node *definition, GError **error)
{
    query->page_size = (size_t)node_integer(definition, "queryPageSize", MAX_BATCH_SIZE);
    plans_forget(query->plans);
    return true;
}

void query_expire_locators(struct query_api *query)
{
    locators_clear(query->locators);
}

static struct soql_result *take_spare(struct query_api *query)
{
    struct soql_result *result = query->spare;
    query->spare = soql_result_new();
    return result;
}

const struct soql_plan *query_plan(struct query_api *query, const char *soql,
                                   const struct soql_caller *caller, GError **error)
{
    return plans_get(query->plans, soql, caller, error);
}

bool query_open(struct query_api *query, const struct soql_plan *plan, struct soql_cursor *cursor,
                GError **error)
{
    return soql_cursor_open(cursor, query->org->records, query->statements, plan, error);
}

static bool fill_spare(struct query_api *query, const struct soql_plan *plan,
                       const struct child_paging *paging, GError **error)
{
    struct soql_cursor cursor;
    return query_open(query, plan, &cursor, error) &&
           soql_result_fill(query->spare, &cursor, plan, paging, error);
}

static void shrink_spare(struct query_api *query)
{
    if (query->spare->json->allocated_len > MAX_SPARE_BYTES)
        soql_result_free(take_spare(query));
}

/* Children count towards the size of a page, but a page always has one row and never splits one. */
static size_t page_end(const struct soql_result *result, size_t first, size_t page_size)
{
    size_t end = first;
    for (size_t count = 0; end < result->rows->len; end++) {
        count += g_array_index(result->rows, struct soql_row, end).count;
        if (count > page_size && end > first)
            break;
    }
    return end;
}

/* The org's page size is a ceiling on what a client asks for. Assumption: other values are clamped. */
static size_t page_size_for(const struct api_request *request, size_t fallback)
{
    const char *options = api_header(request, "Sforce-Query-Options");
    const char *option = options ? strcasestr(options, "batchSize") : NULL;
    const char *equals = option ? strchr(option, '=') : NULL;
    if (!equals)
        return fallback;
    int64_t wanted = g_ascii_strtoll(equals + 1, NULL, 10);
    return MIN((size_t)CLAMP(wanted, MIN_BATCH_SIZE, MAX_BATCH_SIZE), request->org->query->page_size);
}

static const char *url_of(struct api_request *request, const struct locator *locator, size_t first)
{
    return api_keep(
        request, g_strdup_printf("/services/data/v%d.0/query/%s-%zu", request->version, locator->id, first));
}

static const char *keep_children(struct soql_result *children, const struct child_paging *paging)
{
    struct api_request *request = paging->data;
    struct query_api *query = request->org->query;
    return url_of(
        request,
        locators_open(query->locators, children, request->user, page_size_for(request, query->page_size)),
        paging->most_rows);
}

static void serve_page(struct api_request *request, GString *out, struct locator *locator, size_t first)
{
    size_t end = page_end(locator->result, first, page_size_for(request, locator->page_size));
    bool done = end == locator->result->rows->len;
    const char *next_url = done ? NULL : url_of(request, locator, end);
    soql_write_page(out, locator->result, first, end, next_url);
    if (done)
        locators_finish(request->org->query->locators, locator);
}

static void serve_first_page(struct api_request *request, GString *out, const struct soql_plan *plan)
{
    struct query_api *query = request->org->query;
    size_t page_size = page_size_for(request, query->page_size);
    size_t count = query->spare->rows->len;
    if (!plan->record.object || page_end(query->spare, 0, page_size) == count)
        soql_write_page(out, query->spare, 0, count, NULL);
    else
        serve_page(request, out, locators_open(query->locators, take_spare(query), request->user, page_size),
                   0);
}

static bool serve(struct api_request *request, GString *out, bool with_deleted, GError **error)
{
    struct query_api *query = request->org->query;
    const char *text = api_param(request, "q");
    const char *explained = text ? NULL : api_param(request, "explain");
    if (explained)
        return explain_write(request, explained, out, error);
    if (!text || !*text)
        return sf_fail(error, SF_MALFORMED_QUERY, "A query string has to be specified");
    struct soql_caller caller = {request->user, request->version, with_deleted};
    const struct soql_plan *plan = plans_get(query->plans, text, &caller, error);
    if (!plan)
        return false;
    if (g_strcmp0(api_param(request, "columns"), "true") == 0) {
        columns_write(out, plan);
        return true;
    }
    size_t page_size = page_size_for(request, query->page_size);
    struct child_paging paging = {
        .most_rows = CLAMP(page_size - 1, 1, MAX_CHILD_ROWS), .keep = keep_children, .data = request};
    bool ok = fill_spare(query, plan, &paging, error) &&
              (!plan->is_viewing || recent_note_viewed(query->recent, request, plan, error));
    if (ok)
        serve_first_page(request, out, plan);
    shrink_spare(query);
    return ok;
}

bool query_serve(struct api_request *request, struct api_response *response, GError **error)
{
    return serve(request, response->body, false, error);
}

bool query_serve_all(struct api_request *request, struct api_response *response, GError **error)
{
    return serve(request, response->body, true, error);
}

/* The last segment is the locator, a hyphen, and the offset of the first row wanted. */
static bool serve_more(struct api_request *request, struct api_response *response, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(request->args[0], "-", 2);
    struct locator *locator = g_strv_length(parts) == 2
                                  ? locators_find(request->org->query->locators, parts[0], request->user)
                                  : NULL;
    guint64 first = 0;
    if (!locator || !g_ascii_string_to_unsigned(parts[1], 10, 0, locator->result->rows->len, &first, NULL))
        return sf_refuse(error, SF_INVALID_QUERY_LOCATOR);
    serve_page(request, response->body, locator, first);
    return true;
}

static bool run(struct query_api *query, const struct soql_caller *caller, const char *soql, size_t max_rows,
                GString *out, GError **error)
{
    const struct soql_plan *plan = plans_get(query->plans, soql, caller, error);
    bool ok = plan && fill_spare(query, plan, NULL, error);
    if (ok)
        soql_write_page(out, query->spare, 0, MIN(query->spare->rows->len, max_rows), NULL);
    shrink_spare(query);
    return ok;
}

bool query_run(struct query_api *query, const struct soql_caller *caller, const char *soql, GString *out,
               GError **error)
{
    return run(query, caller, soql, SIZE_MAX, out, error);
}

bool query_rows(struct api_org *org, const char *soql, size_t max_rows, GString *out, GError **error)
{
    return run(org->query, &the_org_itself, soql, max_rows, out, error);
}

bool query_check(struct api_org *org, const char *soql, GError **error)
{
    return plans_get(org->query->plans, soql, &the_org_itself, error) != NULL;
}

void query_write_recent(const struct api_request *request, const struct object *object, size_t most,
                        GString *out)
{
    recent_write(request->org->query->recent, request, object, most, out);
}

static bool serve_recent(struct api_request *request, struct api_response *response, GError **error)
{
    const char *limit = api_param(request, "limit");
    query_write_recent(request, NULL, limit ? g_ascii_strtoull(limit, NULL, 10) : SIZE_MAX, response->body);
    return true;
}

const struct route query_routes[] = {
    {"GET", "$V/recent", POINT_REST_READ, serve_recent},
    {"GET", "$V/search", POINT_REST_SEARCH, search_by_sosl},
    {"GET", "$V/parameterizedSearch", POINT_REST_SEARCH, search_by_parameters},
    {"POST", "$V/parameterizedSearch", POINT_REST_SEARCH, search_by_parameters},
    {"GET", "$V/query", POINT_REST_QUERY, query_serve},
    {"GET", "$V/queryAll", POINT_REST_QUERY, query_serve_all},
    {"GET", "$V/query/*", POINT_REST_QUERY_MORE, serve_more},
    {"GET", "$V/queryAll/*", POINT_REST_QUERY_MORE, serve_more},
    {0},
};
