/* Setup records. They have no store of their own: reading renders the org's definition, and writing changes
 * it just as a `define` step does. */
#pragma once

#include "base/json_text.h"
#include "sim/api/api_org.h"

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

struct api_request;
struct api_response;

/* A write. For a create `existing` is NULL, and for a delete `metadata` is. */
struct setup_write {
    struct api_org *org;
    const char *full_name;
    json_t *metadata;
    const json_t *existing;
};

struct setup_type {
    const char *name;
    const char *const *fields;        /* of its records; ends with NULL, as does the next */
    const char *const *metadata_keys; /* that a write may give */

    /* Appends every record to `records`. */
    void (*list)(struct api_org *org, json_t *records);

    /* The change to the org's definition, as a new reference; or NULL with a Salesforce error. NULL for a
     * type that can only be read. */
    json_t *(*change)(struct setup_write *write, GError **error);
};

/* By name, without case; or NULL. */
const struct setup_type *setup_type_named(const char *name);

/* Every record of a type, as a new reference. */
json_t *setup_list(struct api_org *org, const struct setup_type *type);

/* Borrows the first of `records` whose `field` is `text`, without case; or NULL. */
json_t *setup_find(const json_t *records, const char *field, const char *text);

/* Opens a record's JSON object, and writes its `attributes`. */
void setup_open_record(GString *out, const struct setup_type *type, const json_t *values, int version);

/* In query.c: GET tooling/query. */
bool setup_query(struct api_request *request, struct api_response *response, GError **error);

/* For a name that setup_type_named() does not know. A real org may have it. Returns false. */
bool setup_refuse_type(const char *name, GError **error);
