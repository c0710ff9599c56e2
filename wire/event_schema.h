/* The Avro schema of an event, parsed into a tree that is immutable and has no cycles. Salesforce's schemas
 * use records, unions, arrays, enums and primitives; maps, fixed, recursive types and types that take no
 * bytes are refused. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum {
    EVENT_SCHEMA_ID_SIZE = 23, /* 22 characters and the terminator */
    EVENT_SCHEMA_MAX_DEPTH = 16,
    EVENT_SCHEMA_MAX_FIELDS = 4096,  /* of one record */
    EVENT_SCHEMA_MAX_TYPES = 100000, /* with every reference to a named type written out */
};

#define EVENT_ERROR event_error_quark()
enum event_error { EVENT_ERROR_SCHEMA, EVENT_ERROR_PAYLOAD };
GQuark event_error_quark(void);

enum avro_kind {
    AVRO_KIND_NULL,
    AVRO_KIND_BOOLEAN,
    AVRO_KIND_INT,
    AVRO_KIND_LONG,
    AVRO_KIND_FLOAT,
    AVRO_KIND_DOUBLE,
    AVRO_KIND_BYTES,
    AVRO_KIND_STRING,
    AVRO_KIND_RECORD,
    AVRO_KIND_ENUM,
    AVRO_KIND_ARRAY,
    AVRO_KIND_UNION,
};

/* What a field's `doc` says that its long stands for. */
enum avro_meaning { AVRO_MEANS_ITSELF, AVRO_MEANS_DATE_TIME, AVRO_MEANS_DATE, AVRO_MEANS_TIME };

/* A record's field, an enum's symbol (no type), a union's branch or an array's item (no name). */
struct avro_member {
    const char *name;
    size_t name_size;
    const struct avro_type *type;
    enum avro_meaning meaning;
};

struct avro_type {
    enum avro_kind kind;
    const char *full_name; /* records and enums */
    size_t count;
    const struct avro_member *members;
    bool nullable; /* a union whose first branch is null */
};

struct event_schema {
    char id[EVENT_SCHEMA_ID_SIZE]; /* from the MD5 of the canonical form */
    const char *json;              /* as it was given */
    const char *name;              /* the root record's, without its namespace */
    const struct avro_type *root;  /* a record */
    bool is_change;                /* field 0 is a ChangeEventHeader of the usual layout */
};

/* The caller owns the result, which owns everything it points to. Fails with EVENT_ERROR_SCHEMA. */
struct event_schema *event_schema_parse(const char *json, GError **error);

/* Adds an owner. The schema goes when the last one frees it. */
struct event_schema *event_schema_ref(const struct event_schema *schema);
void event_schema_free(struct event_schema *schema);
typedef struct event_schema EventSchema;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(EventSchema, event_schema_free)

/* Appends Avro's Parsing Canonical Form. */
void event_schema_write_canonical(GString *out, const struct event_schema *schema);

/* The index of the field or symbol called `name`, or -1. */
int avro_type_find(const struct avro_type *type, const char *name);

/* `type` if it is a record, else its first branch that is one, else NULL. */
const struct avro_type *avro_type_record(const struct avro_type *type);
