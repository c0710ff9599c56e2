/* The hierarchical mapping of an inbound interface, as its records say now: which object each level of an
 * upload is, by what it is upserted, and how it is linked to the level above. Fields are matched by name. */
#pragma once

#include "sim/api/api_org.h"
#include "sim/records/records.h"

struct mapping {
    char interface_id[RECORD_ID_SIZE];
    const struct object *object;
    const struct field *key;  /* NULL inserts */
    const struct field *link; /* NULL at the root */
    struct mapping *children;
    struct mapping *next;
};

/* Returns NULL with an SF_ERROR if the interface or one below it names something that the org lacks. */
struct mapping *mapping_load(struct api_org *org, const struct record *interface, GError **error);
void mapping_free(struct mapping *level);

typedef struct mapping Mapping;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Mapping, mapping_free)

/* The level below `parent` for an element of that name, or NULL. */
const struct mapping *mapping_child(const struct mapping *parent, const char *name);

/* The field of that name if it can key an upsert, or NULL. */
const struct field *mapping_key(const struct object *object, const char *name);

/* The lookup of that name from `child` to `parent`, or the first if `name` is NULL. NULL if there is none. */
const struct field *mapping_link(const struct object *child, const struct object *parent, const char *name);
