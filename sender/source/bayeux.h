/* Reads the replies of the Streaming API: what they say about the session, and the events in them. Any bytes
 * are safe. */
#pragma once

#include "sender/source/feed.h"
#include "wire/replay_id.h"

/* The events that have been received and not yet taken. */
struct bayeux_inbox {
    GQueue messages;
    struct bayeux_event *taken;
    uint8_t replay[REPLAY_ID_LONG];
    char *id, *texts[EVENT_MAX_HEADERS]; /* of the event in hand */
};

struct bayeux_reply {
    bool succeeded;    /* it has a successful answer on the channel that was asked */
    bool disconnected; /* the org has ended the session unasked */
    unsigned events;
    char *client_id;
    int64_t timeout_ms, interval_ms; /* the advice, or -1 */
    char *error; /* of the first failed answer; the nested reason comes before the outer one */
    char *outer_error;
    bool failed_to_subscribe, advises_handshake;
};

/* Reads the reply to a request on the meta channel `asked`, and adds its events to `inbox`. */
void bayeux_read(struct bayeux_reply *reply, const char *body, size_t size, const char *asked,
                 struct bayeux_inbox *inbox);
void bayeux_reply_clear(struct bayeux_reply *reply);

bool bayeux_inbox_next(struct bayeux_inbox *inbox, struct received_event *event);
void bayeux_inbox_clear(struct bayeux_inbox *inbox); /* it can then be used again */
