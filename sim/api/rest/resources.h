/* The handlers behind rest_routes, and what they share with the APIs that are built on them. */
#pragma once

#include "base/jw.h"
#include "sim/api/rest/rest.h"
#include "sim/auth/auth.h"
#include "sim/records/records.h"

enum { REST_MAX_RECORDS = 200 };

api_handler rest_versions, rest_resources;
api_handler rest_describe_global, rest_describe_basic, rest_describe_object;
api_handler rest_publish, rest_create, rest_create_by_id, rest_get, rest_update, rest_delete;
api_handler rest_get_by_key, rest_upsert, rest_delete_by_key;
api_handler rest_updated, rest_deleted;
api_handler rest_composite_resources, rest_composite, rest_batch, rest_tree;
api_handler rest_create_many, rest_update_many, rest_upsert_many, rest_delete_many, rest_get_many,
    rest_post_get_many;

/* An object that the user may read, or NULL with NOT_FOUND. */
const struct object *rest_need_object(const struct api_request *request, const char *name, GError **error);

/* The object that a record's `attributes` name, or NULL with INVALID_TYPE. */
const struct object *rest_need_type(const struct api_request *request, const json_t *body, GError **error);
const char *rest_attribute(const json_t *body, const char *name);

/* A field that can key an upsert, or NULL with NOT_FOUND. */
const struct field *rest_need_key(const struct api_request *request, const struct object *object,
                                  const char *name, GError **error);

bool rest_can_read(const struct api_request *request, const struct object *object, const struct field *field);

/* Fails unless the user may create, edit or delete records of the object. */
bool rest_check_access(const struct api_request *request, const struct object *object, unsigned access,
                       GError **error);

/* Fails unless the user may write the field. */
bool rest_check_field(const struct api_request *request, const struct object *object,
                      const struct field *field, GError **error);

/* One record of several that are saved together, and how it fared. */
struct save_result {
    struct record *given;    /* NULL if it could not be read */
    char id[RECORD_ID_SIZE]; /* empty if there is none */
    bool created;
    GError *error;
};
void save_result_clear(struct save_result *result);

/* Gives DUPLICATE_VALUE to every record of an upsert whose `key` another of them has too. */
void rest_refuse_repeated_keys(struct save_result *results, size_t count, const struct field *key);

/* Answers If-Unmodified-Since with an error, and a GET's If-Modified-Since with status 304. Adds
 * Last-Modified to a GET's reply. */
bool rest_check_conditions(struct api_request *request, struct api_response *response, int64_t modified_ms,
                           GError **error);

/* Opens a transaction in the name of the caller. */
void rest_begin(struct api_request *request);

/* Sets one field, or all of a body, as far as the user may. The second returns a new record or NULL. */
bool rest_read_member(const struct api_request *request, struct record *record, const char *name,
                      const json_t *json, GError **error);
struct record *rest_read_record(const struct api_request *request, const struct object *object,
                                const json_t *body, GError **error);

/* The fields that `names` list, with Id added last if need be; all that the user may read if it is NULL. */
GPtrArray *rest_select_fields(const struct api_request *request, const struct object *object,
                              char *const *names, GError **error);
void rest_write_record(GString *out, const struct api_request *request, const struct record *record,
                       const GPtrArray *fields);

/* Open `{"id","success","errors"`, for the caller to add to and close. A failure need not have an ID. */
void rest_open_success(GString *out, const char *id);
void rest_open_failure(GString *out, const char *id, const GError *why);

/* Paths under the API version of the request. They live as long as the request. */
const char *rest_path(const struct api_request *request, const char *format, ...) G_GNUC_PRINTF(2, 3);
const char *rest_record_path(const struct api_request *request, const struct object *object, const char *id);

/* The list under `key` of a request body, or NULL if it is missing or has more than `most` elements. */
const json_t *rest_need_list(const json_t *body, const char *key, size_t most, GError **error);

/* A flag of a request body, which clients send as a boolean or as text. */
bool rest_flag(const json_t *body, const char *key);
bool rest_param_flag(struct api_request *request, const char *name);
