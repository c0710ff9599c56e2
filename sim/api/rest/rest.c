#include "sim/api/rest/resources.h"

static bool names_event(struct api_request *request)
{
    return meta_event(request->org->meta, request->args[0]) != NULL;
}

/* A path that ends in the name of a key is an upsert's that has lost its value. */
static bool names_no_key(struct api_request *request)
{
    const struct object *object = meta_object(request->org->meta, request->args[0]);
    const struct field *field = object ? object_field(object, request->args[1]) : NULL;
    return !field || !(field->flags & FIELD_ID_LOOKUP);
}

const struct route rest_routes[] = {
    {"POST", "$V/sobjects/*", POINT_REST_PUBLISH, rest_publish, .applies = names_event},
    {"POST", "$V/sobjects/*", POINT_REST_WRITE, rest_create},
    {"GET", "$V/sobjects/*/describe", POINT_REST_DESCRIBE, rest_describe_object},
    {"GET", "$V/sobjects/*/updated", POINT_REST_READ, rest_updated},
    {"GET", "$V/sobjects/*/deleted", POINT_REST_READ, rest_deleted},
    {"POST", "$V/sobjects/*/Id", POINT_REST_WRITE, rest_create_by_id},
    {"GET", "$V/sobjects/*/*", POINT_REST_READ, rest_get},
    {"PATCH", "$V/sobjects/*/*", POINT_REST_WRITE, rest_update, .applies = names_no_key},
    {"DELETE", "$V/sobjects/*/*", POINT_REST_WRITE, rest_delete, .applies = names_no_key},
    {"GET", "$V/sobjects/*/*/*", POINT_REST_READ, rest_get_by_key},
    {"PATCH", "$V/sobjects/*/*/*", POINT_REST_WRITE, rest_upsert},
    {"DELETE", "$V/sobjects/*/*/*", POINT_REST_WRITE, rest_delete_by_key},
    {"GET", "$V/sobjects/*", POINT_REST_DESCRIBE, rest_describe_basic},
    {"GET", "$V/sobjects", POINT_REST_DESCRIBE, rest_describe_global},

    {"GET", "$V/composite", POINT_REST_OTHER, rest_composite_resources},
    {"POST", "$V/composite", POINT_REST_COMPOSITE, rest_composite, ROUTE_NO_NESTING},
    {"POST", "$V/composite/batch", POINT_REST_COMPOSITE, rest_batch, ROUTE_NO_NESTING},
    {"POST", "$V/composite/tree/*", POINT_REST_WRITE, rest_tree, ROUTE_NO_NESTING},
    {"POST", "$V/composite/sobjects", POINT_REST_WRITE, rest_create_many, ROUTE_SAVES_EACH},
    {"PATCH", "$V/composite/sobjects", POINT_REST_WRITE, rest_update_many, ROUTE_SAVES_EACH},
    {"DELETE", "$V/composite/sobjects", POINT_REST_WRITE, rest_delete_many, ROUTE_SAVES_EACH},
    {"GET", "$V/composite/sobjects/*", POINT_REST_READ, rest_get_many},
    {"POST", "$V/composite/sobjects/*", POINT_REST_READ, rest_post_get_many},
    {"PATCH", "$V/composite/sobjects/*/*", POINT_REST_WRITE, rest_upsert_many, ROUTE_SAVES_EACH},

    {"GET", "$V", POINT_REST_OTHER, rest_resources},
    {0},
};

const struct route rest_open_routes[] = {
    {"GET", "/services/data", POINT_REST_OTHER, rest_versions},
    {0},
};
