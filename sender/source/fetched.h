/* The Pub/Sub responses that have been received, and the events in them that have not been taken yet. */
#pragma once

#include "sender/source/schema_cache.h"

/* A FetchResponse has the same fields but the last, so this reads both. */
typedef Eventbus__V1__ManagedFetchResponse fetch_response;

struct fetched {
    const char *subscription; /* the `channel` of each message */
    struct schema_cache *schemas;
    GQueue responses;
    size_t index; /* into the first, which stays until the next call: the event in hand points into it */
    size_t count; /* events not yet taken */
    GString *json, *scratch;
};

/* Borrows both arguments. */
void fetched_init(struct fetched *fetched, const char *subscription, struct schema_cache *schemas);
void fetched_clear(struct fetched *fetched);

/* NULL if the bytes are no response. Either add the result or release it. */
fetch_response *fetched_unpack(const uint8_t *bytes, size_t length);
void fetched_release(fetch_response *response);

/* Takes `response`. One with neither events nor a commit is a keep-alive. */
void fetched_add(struct fetched *fetched, fetch_response *response);
void fetched_drop(struct fetched *fetched);

/* Decodes the next event. False if there is none, or its schema is on its way. */
bool fetched_next(struct fetched *fetched, struct received_event *event);
