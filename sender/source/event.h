/* An event as either transport presents it. */
#pragma once

#include "base/span.h"

enum received_kind {
    EVENT_MESSAGE,
    EVENT_UNDECODABLE,
    EVENT_KEEPALIVE, /* no event, but a position up to which there is none */
};

enum { EVENT_MAX_HEADERS = 3 };

/* Everything is borrowed from the transport, until it is next called. */
struct received_event {
    enum received_kind kind;
    const uint8_t *replay; /* opaque */
    size_t replay_size;    /* 0 if the org gave none */
    bool shares_position; /* the next event has the same replay ID, so resuming after this one would skip that
                           */
    const char *id;       /* or NULL */
    const GString *json;  /* of a message: {"channel":...,"data":...} */
    const char *problem;  /* of an undecodable event */
    const char *headers[2 * EVENT_MAX_HEADERS]; /* the transport's own: name, value, ...; a NULL value leaves
                                                   one out */
};

/* Appends a replay ID as the sender reports it and takes it back: decimal, or base64 for a form with more in
 * it. */
void event_write_replay(GString *out, const uint8_t *replay, size_t size);

/* The latest time, on the org's clock, at which a message's event can have been published; INT64_MAX if it
 * does not say. */
int64_t event_stamp_ms(const struct received_event *event);

/* Whether a message is a change to one of these objects, in any case. */
bool event_is_about(const struct received_event *event, char *const *entities);
