/* One Pub/Sub stream at a time, plain or managed, with its flow control and its watch for silence.
 *
 * It asks for Request Batch Size events whenever the org owes none and fewer than that are waiting, so at
 * most twice that many are ever held.
 *
 * Pub/Sub does not acknowledge a subscription, and silence shows nothing. So there are two kinds of evidence:
 * 1. A stream is open once the org has sent a response on it, or has answered a GetTopic that left after it.
 * 2. It is confirmed once the org has sent a response on it, or has ended it with OK when asked to. Only this
 *    rules out a refusal that is still on its way. */
#pragma once

#include "sender/source/fetched.h"

/* What a stream tells its owner. Only `on_end` is needed. */
struct stream_hooks {
    void (*on_end)(const struct feed_trouble *trouble, void *data);
    bool (*on_response)(const fetch_response *response, void *data); /* false throws its events away */
    void (*on_stall)(void *data); /* nothing has been asked for in so long that the org will soon end it */
};

struct stream {
    struct feed *feed;
    const struct stream_hooks *hooks;
    void *data;
    struct pubsub_caller caller;
    struct fetched fetched;

    struct rpc_call *call;   /* or NULL */
    struct rpc_call *lookup; /* the GetTopic, or NULL */
    char *topic;             /* that it asks for */
    bool may_subscribe;      /* as its answer says */
    bool managed, opened, confirmed, half_closed;
    bool may_fall_back; /* it was given a replay ID */
    size_t demand;
    struct timer answer, watch;
};

void stream_init(struct stream *stream, struct feed *feed, struct channel *channel,
                 const struct stream_hooks *hooks, void *data);
void stream_clear(struct stream *stream);

/* Both first drop the last stream. A managed one asks for `demand` events to begin with. */
void stream_subscribe(struct stream *stream, const char *topic, const struct start *start);
void stream_subscribe_managed(struct stream *stream, unsigned demand);

void stream_commit(struct stream *stream, const char *request_id, const GString *replay);
void stream_half_close(struct stream *stream);

/* Ends a plain stream, and keeps the events that have been received. `on_end` follows, perhaps at once. */
void stream_close(struct stream *stream);

/* Throws the stream and its events away, and calls no hook. */
void stream_drop(struct stream *stream);

bool stream_next(struct stream *stream, struct received_event *event);
