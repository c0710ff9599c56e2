/* A channel member's filter: a SOQL condition, evaluated on an event's Avro payload. Change events are
 * enriched with the filter's fields first, so the payload always has them. */
#pragma once

#include "sim/meta/meta.h"
#include "wire/avro.h"

enum { FILTER_MAX_FIELDS = 10, FILTER_MAX_LENGTH = 131072 };

struct filter;

/* `object` is a platform event, or an object with change events. Fails with a Salesforce error. */
struct filter *filter_new(const struct object *object, const char *expression, GError **error);
void filter_free(struct filter *filter);

/* The `const struct field *` that it reads, with a compound in place of its members. Borrowed. */
const GPtrArray *filter_fields(const struct filter *filter);

bool filter_matches(const struct filter *filter, const struct event_schema *schema, struct avro_span payload);
