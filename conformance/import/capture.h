/* Captured messages, brought from each client's form into one. */
#pragma once

#include "base/jw.h"
#include "conformance/import/remarks.h"

enum capture_kind { CAPTURE_PLATFORM, CAPTURE_CHANGE, CAPTURE_PUSH_TOPIC, CAPTURE_GENERIC, CAPTURE_ROWS };

/* It owns its members, any of which may be NULL. */
struct capture {
    enum capture_kind kind;
    struct place place;
    bool xml;
    bool untyped;      /* its numbers and booleans are text */
    bool cometd;       /* it came over the Streaming API */
    char *channel;     /* a topic, or a managed subscription's name */
    char *object;      /* the object or platform event that its fields belong to */
    int64_t replay_id; /* 0 if it does not say */
    int64_t time_ms;   /* 0 if it does not say */
    json_t *header;    /* keys of the `emit` step */
    json_t *values;    /* an object of fields; for rows an array of them; for a generic event its text */
};

/* What the envelopes round a payload have said. Everything is borrowed, and may be NULL. */
struct capture_origin {
    struct place place;
    bool xml, untyped, cometd;
    const char *channel, *event_name, *event_id;
    const json_t *replay_id;
    const json_t *event; /* CometD's member of that name */
};

/* An empty list that owns its `struct capture *`. */
GPtrArray *capture_list_new(void);

/* Appends an event, or remarks on why it cannot. */
void capture_add(GPtrArray *captures, enum capture_kind kind, json_t *payload,
                 const struct capture_origin *origin, struct remarks *remarks);

/* Appends the rows of each object in the sender's `QueryResult`. */
void capture_add_rows(GPtrArray *captures, json_t *result, const struct capture_origin *origin);
