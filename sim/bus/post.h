/* The one way into the log. An event is numbered, stored, put on its topics, archived and journalled here. */
#pragma once

#include "sim/bus/payload.h"
#include "sim/bus/schemas.h"

#include <string.h>

struct bus_receipt;

/* A platform or change event. Everything is borrowed. */
struct new_event {
    const struct bus_schema *schema;
    struct avro_span payload;
    const struct change_header *header; /* a change event's, for the journal */
    const char *id;                     /* NULL for a new UUID */
    const char *schema_id;              /* NULL for the schema's own */
    int64_t replay_id;                  /* 0 for the next one */
    bool unfiltered;                    /* passes every channel's filter, as gap events do anyway */
};

/* `receipt` may be NULL. */
void bus_post(struct bus *bus, const struct new_event *new_event, GPtrArray *topics,
              struct bus_receipt *receipt);

/* Posts it on its own topic, and on each channel whose filter lets it by. */
void bus_route(struct bus *bus, const struct new_event *new_event, struct bus_receipt *receipt);

static inline struct avro_span span_of_string(const GString *string)
{
    return (struct avro_span){string->str, string->len};
}

static inline struct avro_span span_of_text(const char *text)
{
    return (struct avro_span){text, strlen(text)};
}
