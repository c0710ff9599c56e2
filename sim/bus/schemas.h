/* The Avro schemas of the org's events, made from its metadata when first needed. None is ever forgotten, so
 * the ID of an old event still resolves after its object has changed. */
#pragma once

#include "sim/meta/meta.h"
#include "wire/event_schema.h"

#include <stdint.h>

struct bus;

struct bus_schema {
    uint32_t index;
    char *entity; /* "Account" or "Order__e" */
    struct event_schema *avro;
};

struct schemas *schemas_new(void);
void schemas_free(struct schemas *schemas);

/* Takes `avro`, and gives it the next index. */
const struct bus_schema *schemas_add(struct schemas *schemas, const char *entity, struct event_schema *avro);

uint32_t schemas_count(const struct schemas *schemas);
const struct bus_schema *schemas_at(const struct schemas *schemas, uint32_t index);

/* The schema of a platform event, or of an object's change events. Schemas live as long as the org. */
const struct bus_schema *bus_schema_of(struct bus *bus, const struct object *object);

/* NULL if the org has never had such a schema. */
const struct bus_schema *bus_schema_by_id(struct bus *bus, const char *id);
