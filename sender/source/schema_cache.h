/* The Avro schemas of a channel's events, fetched one at a time by each event's own schema ID. */
#pragma once

#include "sender/source/pubsub_call.h"
#include "wire/event_schema.h"

enum {
    SCHEMAS_MAX = 1000, /* past this many, all are forgotten and fetched again as needed */
    /* The org says the same of an ID that it does not know and of an outage. After this many such answers in
     * a row, a quarter of an hour with the pauses between them, the ID counts as unknown. */
    SCHEMA_MAX_ATTEMPTS = 20,
};

struct schema_cache;

/* Either a schema, or why there will never be one. */
struct schema_entry {
    struct event_schema *schema;
    char *problem;
};

/* A fetch has ended: `trouble` is NULL if the entry is there now. */
typedef void schema_cache_done_fn(const struct feed_trouble *trouble, void *data);

/* Borrows `caller`. */
struct schema_cache *schema_cache_new(const struct pubsub_caller *caller, schema_cache_done_fn *done,
                                      void *data);
void schema_cache_free(struct schema_cache *cache);

/* The entry for `id`, borrowed until control returns to the loop; or NULL, and a fetch is under way. */
const struct schema_entry *schema_cache_find(struct schema_cache *cache, const char *id);

void schema_cache_cancel(struct schema_cache *cache);
