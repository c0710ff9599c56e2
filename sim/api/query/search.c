/* A search is one query for each object, over the live records. Parameters are first put into SOSL. */
#include "sim/api/query/search.h"

#include "base/json_text.h"
#include "base/jw.h"
#include "base/loop.h"
#include "sim/api/query/query.h"
#include "sim/api/query/result.h"
#include "sim/auth/auth.h"

enum { MAX_RECORDS = 2000, MAX_RECORDS_AMONG_OBJECTS = 250, FIRST_WRAPPED_VERSION = 37 };

static struct soql_select *select_every_object(const struct api_request *request, struct soql_tree *tree)
{
    const struct api_org *org = request->org;
    struct soql_select *first = NULL, **tail = &first;
    for (size_t i = 0; i < meta_count(org->meta); i++) {
        const struct object *object = meta_at(org->meta, i);
        if (!object->id || !auth_can(request->user, object->name, AUTH_READ) ||
            records_count(org->records, object) == 0)
            continue;
        *tail = sosl_select_ids(tree, object->name);
        tail = &(*tail)->next;
    }
    return first;
}

/* Appends the records that `tree->select` finds, and takes their number from `room`. */
static bool write_found(const struct api_request *request, struct soql_tree *tree, int64_t *room,
                        GString *out, GError **error)
{
    const struct soql_plan *plan =
        soql_compile(request->org->meta, request->org->auth, loop_calendar_ms(request->org->env.loop), tree,
                     &(struct soql_caller){request->user, request->version}, error);
    if (plan && !plan->record.object)
        return sf_fail(error, SF_MALFORMED_SEARCH, "A search cannot return aggregates");
    struct soql_cursor cursor;
    if (!plan || !query_open(request->org->query, plan, &cursor, error))
        return false;
    struct soql_result *result = soql_result_new();
    bool is_read = soql_result_fill(result, &cursor, plan, NULL, error);
    soql_write_rows(out, result, 0, result->rows->len);
    *room -= result->rows->len;
    soql_result_free(result);
    return is_read;
}

static bool search(const struct api_request *request, const char *sosl, GString *out, GError **error)
{
    g_autoptr(soql_tree) tree = sosl_parse(sosl, error);
    if (!tree)
        return false;
    struct soql_select *first =
        tree->search->returning ? tree->search->returning : select_every_object(request, tree);
    int64_t room = tree->search->limit < 0 ? MAX_RECORDS : MIN(tree->search->limit, MAX_RECORDS);
    int64_t most_each = first && first->next ? MAX_RECORDS_AMONG_OBJECTS : MAX_RECORDS;
    bool is_wrapped = request->version >= FIRST_WRAPPED_VERSION;
    g_string_append(out, is_wrapped ? "{\"searchRecords\":[" : "[");
    for (tree->select = first; tree->select; tree->select = tree->select->next) {
        tree->select->limit = MIN(room, tree->select->limit < 0 ? most_each : tree->select->limit);
        if (!write_found(request, tree, &room, out, error))
            return false;
    }
    g_string_append(out, is_wrapped ? "]}" : "]");
    return true;
}

bool search_by_sosl(struct api_request *request, struct api_response *response, GError **error)
{
    const char *sosl = api_param(request, "q");
    return search(request, sosl ? sosl : "", response->body, error);
}

/* The parameters of a GET in the form of a POST's body, as a new object. */
static json_t *read_parameters(const struct api_request *request)
{
    static const char *const clauses[] = {"fields", "where", "orderBy", "limit"};
    json_t *options = json_object(), *objects = json_array();
    GUriParamsIter iter;
    g_uri_params_iter_init(&iter, request->query, -1, "&", G_URI_PARAMS_WWW_FORM);
    for (char *name, *value; g_uri_params_iter_next(&iter, &name, &value, NULL);
         g_free(name), g_free(value)) {
        if (g_str_equal(name, "sobject"))
            json_array_append_new(objects, json_pack("{ss}", "name", value));
        else
            json_object_set_new(options, name, json_string(value));
    }
    for (size_t i = 0; i < json_array_size(objects); i++) {
        for (size_t j = 0; j < G_N_ELEMENTS(clauses); j++) {
            g_autofree char *name =
                g_strconcat(json_text(json_array_get(objects, i), "name"), ".", clauses[j], NULL);
            json_object_set(json_array_get(objects, i), clauses[j], json_object_get(options, name));
        }
    }
    json_object_set_new(options, "sobjects", objects);
    return options;
}

/* Appends `before` and a text, a number or a list of texts; nothing for a value that is missing or empty. */
static bool append_clause(GString *sosl, const char *before, const json_t *value)
{
    for (size_t i = 0; i < json_array_size(value); i++)
        g_string_append(g_string_append(sosl, i ? "," : before),
                        json_is_string(json_array_get(value, i)) ? json_string_value(json_array_get(value, i))
                                                                 : "");
    if (json_string_length(value) > 0)
        g_string_append(g_string_append(sosl, before), json_string_value(value));
    if (json_is_integer(value))
        jw_append_integer(g_string_append(sosl, before), json_integer_value(value));
    return json_array_size(value) > 0 || json_string_length(value) > 0 || json_is_integer(value);
}

static void append_returned(GString *sosl, const json_t *object, const json_t *options)
{
    if (!append_clause(sosl, "(", json_object_get(object, "fields")) &&
        !append_clause(sosl, "(", json_object_get(options, "fields")))
        g_string_append(sosl, "(Id");
    append_clause(sosl, " WHERE ", json_object_get(object, "where"));
    append_clause(sosl, " ORDER BY ", json_object_get(object, "orderBy"));
    if (!append_clause(sosl, " LIMIT ", json_object_get(object, "limit")))
        append_clause(sosl, " LIMIT ", json_object_get(options, "defaultLimit"));
    append_clause(sosl, " OFFSET ", json_object_get(options, "offset"));
    g_string_append_c(sosl, ')');
}

bool search_by_parameters(struct api_request *request, struct api_response *response, GError **error)
{
    enum { MAX_SOSL_BYTES = 400000 }; /* past what the parser takes */
    g_autoptr(json_t) options =
        g_str_equal(request->method, "GET") ? read_parameters(request) : api_json_body(request, error);
    if (!options)
        return false;
    g_autoptr(GString) sosl = g_string_new(json_text(options, "q"));
    g_string_replace(sosl, "\\", " ", 0);
    g_string_replace(sosl, "}", " ", 0);
    g_string_append_c(g_string_prepend(sosl, "FIND {"), '}');
    if (append_clause(sosl, " IN ", json_object_get(options, "in")))
        g_string_append(sosl, " FIELDS");
    const json_t *objects = json_object_get(options, "sobjects");
    for (size_t i = 0; i < json_array_size(objects) && sosl->len <= MAX_SOSL_BYTES; i++) {
        append_clause(sosl, i ? "," : " RETURNING ", json_object_get(json_array_get(objects, i), "name"));
        append_returned(sosl, json_array_get(objects, i), options);
    }
    append_clause(sosl, " LIMIT ", json_object_get(options, "overallLimit"));
    return search(request, sosl->str, response->body, error);
}
