#include "sim/api/rest/resources.h"

static bool names_event(struct api_request *request)
{
    return meta_event(request->org->meta, request->args[0]) != NULL;
}

const struct route rest_routes[] = {
    {"POST", "$V/sobjects/*", POINT_REST_PUBLISH, rest_publish, .applies = names_event},
    {"POST", "$V/sobjects/*", POINT_REST_WRITE, rest_create},
    {"GET", "$V/sobjects/*/describe", POINT_REST_DESCRIBE, rest_describe_object},
    {"GET", "$V/sobjects/*/updated", POINT_REST_READ, rest_updated},
    {"GET", "$V/sobjects/*/deleted", POINT_REST_READ, rest_deleted},
    {"POST", "$V/sobjects/*/Id", POINT_REST_WRITE, rest_create_by_id},
    {"GET", "$V/sobjects/*/*", POINT_REST_READ, rest_get},
    {"PATCH", "$V/sobjects/*/*", POINT_REST_WRITE, rest_update},
    {"DELETE", "$V/sobjects/*/*", POINT_REST_WRITE, rest_delete},
    {"GET", "$V/sobjects/*/*/*", POINT_REST_READ, rest_get_by_key},
    {"PATCH", "$V/sobjects/*/*/*", POINT_REST_WRITE, rest_upsert},
    {"DELETE", "$V/sobjects/*/*/*", POINT_REST_WRITE, rest_delete_by_key},
    {"GET", "$V/sobjects/*", POINT_REST_DESCRIBE, rest_describe_basic},
    {"GET", "$V/sobjects", POINT_REST_DESCRIBE, rest_describe_global},

    {"GET", "$V/composite", POINT_REST_OTHER, rest_composite_resources},
    {"POST", "$V/composite", POINT_REST_COMPOSITE, rest_composite, ROUTE_NO_NESTING},
    {"POST", "$V/composite/batch", POINT_REST_COMPOSITE, rest_batch, ROUTE_NO_NESTING},
    {"POST", "$V/composite/tree/*", POINT_REST_WRITE, rest_tree, ROUTE_NO_NESTING},
    {"POST", "$V/composite/sobjects", POINT_REST_WRITE, rest_create_many},
    {"PATCH", "$V/composite/sobjects", POINT_REST_WRITE, rest_update_many},
    {"DELETE", "$V/composite/sobjects", POINT_REST_WRITE, rest_delete_many},
    {"GET", "$V/composite/sobjects/*", POINT_REST_READ, rest_get_many},
    {"POST", "$V/composite/sobjects/*", POINT_REST_READ, rest_post_get_many},
    {"PATCH", "$V/composite/sobjects/*/*", POINT_REST_WRITE, rest_upsert_many},

    {"GET", "$V/limits", POINT_REST_OTHER, rest_limits},
    {"GET", "$V/limits/recordCount", POINT_REST_OTHER, rest_record_counts},
    {"GET", "$V", POINT_REST_OTHER, rest_resources},
    {0},
};

const struct route rest_open_routes[] = {
    {"GET", "/services/data", POINT_REST_OTHER, rest_versions},
    {0},
};
