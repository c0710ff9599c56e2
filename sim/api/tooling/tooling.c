#include "sim/api/tooling/tooling.h"

#include "base/jw.h"
#include "base/node.h"
#include "sim/api/tooling/setup.h"
#include "wire/record_id.h"

/* The record that the URL names, as a new reference. */
static json_t *load(struct api_request *request, const struct setup_type *type, GError **error)
{
    char id[RECORD_ID_SIZE];
    g_autoptr(json_t) records = type ? setup_list(request->org, type) : NULL;
    json_t *found = record_id_parse(id, request->args[1]) ? setup_find(records, "Id", id) : NULL;
    if (!type)
        setup_refuse_type(request->args[0], error);
    else if (!found)
        sf_refuse(error, SF_NOT_FOUND);
    return json_incref(found);
}

static bool apply(const struct setup_type *type, struct setup_write *write, GError **error)
{
    if (!type->change)
        return sf_fail(error, SF_INVALID_OPERATION, "%s can only be read", type->name);
    g_autoptr(json_t) change = type->change(write, error);
    if (!change)
        return false;
    g_autoptr(Node) changes = node_from_json(change, NULL);
    g_autoptr(GError) refusal = NULL;
    return write->org->define(write->org->owner, changes, &refusal) ||
           sf_fail(error, SF_INVALID_INPUT, "%s", refusal->message);
}

static bool read_metadata(const struct setup_type *type, json_t *body, struct setup_write *write,
                          GError **error)
{
    write->metadata = json_object_get(body, "Metadata");
    if (!json_is_object(write->metadata))
        return sf_fail(error, SF_REQUIRED_FIELD_MISSING, "You must provide a valid Metadata field for %s",
                       type->name);
    const char *key;
    json_t *value;
    json_object_foreach (write->metadata, key, value)
        if (type->metadata_keys && !g_strv_contains(type->metadata_keys, key))
            return sf_fail(error, SF_JSON_PARSER_ERROR, "Unrecognized field \"%s\" in the Metadata of %s",
                           key, type->name);
    return true;
}

/* A member's full name follows from its channel and entity, so the new record is found by elimination. */
static const char *find_new(const json_t *before, const json_t *after)
{
    for (size_t i = 0; i < json_array_size(after); i++) {
        const char *id = json_text(json_array_get(after, i), "Id");
        if (!setup_find(before, "Id", id))
            return id;
    }
    return NULL;
}

static bool create(struct api_request *request, struct api_response *response, GError **error)
{
    const struct setup_type *type = setup_type_named(request->args[0]);
    if (!type)
        return setup_refuse_type(request->args[0], error);
    g_autoptr(json_t) body = api_json_body(request, error);
    struct setup_write write = {request->org, json_text(body, "FullName")};
    if (!body || !read_metadata(type, body, &write, error))
        return false;
    if (!write.full_name)
        return sf_fail(error, SF_REQUIRED_FIELD_MISSING, "Required fields are missing: [FullName]");
    g_autoptr(json_t) before = setup_list(request->org, type);
    if (type->change && setup_find(before, "FullName", write.full_name))
        return sf_refuse(error, SF_DUPLICATE_DEVELOPER_NAME);
    if (!apply(type, &write, error))
        return false;

    g_autoptr(json_t) after = setup_list(request->org, type);
    g_autoptr(json_t) result = json_pack("{ss sb s[] s[] s[]}", "id", find_new(before, after), "success",
                                         true, "errors", "warnings", "infos");
    response->status = 201;
    jw_json(response->body, result);
    return true;
}

static bool retrieve(struct api_request *request, struct api_response *response, GError **error)
{
    const struct setup_type *type = setup_type_named(request->args[0]);
    g_autoptr(json_t) found = load(request, type, error);
    if (!found)
        return false;
    setup_open_record(response->body, type, found, request->version);
    for (const char *const *field = type->fields; *field; field++)
        jw_put_json(response->body, *field, json_object_get(found, *field));
    jw_object_end(response->body);
    return true;
}

static bool update_or_delete(struct api_request *request, struct api_response *response, GError **error)
{
    const struct setup_type *type = setup_type_named(request->args[0]);
    g_autoptr(json_t) found = load(request, type, error);
    if (!found)
        return false;
    struct setup_write write = {request->org, json_text(found, "FullName"), .existing = found};
    g_autoptr(json_t) body = NULL;
    if (g_str_equal(request->method, "PATCH")) {
        body = api_json_body(request, error);
        if (!body || !read_metadata(type, body, &write, error))
            return false;
    }
    response->status = 204;
    return apply(type, &write, error);
}

/* Only as much as clients need to expand `SELECT *`. */
static bool describe(struct api_request *request, struct api_response *response, GError **error)
{
    const struct setup_type *type = setup_type_named(request->args[0]);
    if (!type)
        return setup_refuse_type(request->args[0], error);
    json_t *fields = json_array();
    for (const char *const *field = type->fields; *field; field++)
        json_array_append_new(fields,
                              json_pack("{ss sn s[]}", "name", *field, "relationshipName", "referenceTo"));
    g_autoptr(json_t) result =
        json_pack("{ss sb sb so s[]}", "name", type->name, "queryable", true, "createable",
                  type->change != NULL, "fields", fields, "childRelationships");
    jw_json(response->body, result);
    return true;
}

static bool refuse_listing(struct api_request *request, struct api_response *response, GError **error)
{
    return sf_not_simulated(error, "the Tooling API's summaries of its types");
}

const struct route tooling_routes[] = {
    {"GET", "$V/tooling/query", POINT_REST_TOOLING, setup_query},
    {"POST", "$V/tooling/sobjects/*", POINT_REST_TOOLING, create, ROUTE_NO_NESTING},
    {"GET", "$V/tooling/sobjects/*/describe", POINT_REST_TOOLING, describe},
    {"GET", "$V/tooling/sobjects/*/*", POINT_REST_TOOLING, retrieve},
    {"PATCH", "$V/tooling/sobjects/*/*", POINT_REST_TOOLING, update_or_delete, ROUTE_NO_NESTING},
    {"DELETE", "$V/tooling/sobjects/*/*", POINT_REST_TOOLING, update_or_delete, ROUTE_NO_NESTING},
    {"GET", "$V/tooling/sobjects", POINT_REST_TOOLING, refuse_listing},
    {"GET", "$V/tooling/sobjects/*", POINT_REST_TOOLING, refuse_listing},
    {0},
};
