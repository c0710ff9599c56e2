/* One Pub/Sub stream at a time, plain or managed, with its flow control and its watch for silence.
 *
 * It asks for Request Batch Size events whenever the org owes none and fewer than that are waiting, so at
 * most twice that many are ever held. */
#pragma once

#include "sender/source/fetched.h"

/* What a stream tells its owner. Only `on_end` is needed. */
struct stream_hooks {
    void (*on_end)(const struct trouble *trouble, void *data);
    void (*on_open)(void *data);                                     /* it has not been refused */
    bool (*on_response)(const fetch_response *response, void *data); /* false throws its events away */
    void (*on_stall)(void *data); /* nothing has been asked for in so long that the org will soon end it */
};

struct stream {
    struct feed *feed;
    const struct stream_hooks *hooks;
    void *data;
    struct pubsub_caller caller;
    struct fetched fetched;

    struct rpc_call *call; /* or NULL */
    bool managed, opened, half_closed;
    bool may_fall_back; /* it was given a replay ID */
    size_t demand;
    struct timer opening, watch;
};

void stream_init(struct stream *stream, struct feed *feed, struct channel *channel,
                 const struct stream_hooks *hooks, void *data);
void stream_clear(struct stream *stream);

/* Both first drop the last stream. */
void stream_subscribe(struct stream *stream, const char *topic, const struct start *start);
void stream_subscribe_managed(struct stream *stream);

void stream_commit(struct stream *stream, const char *request_id, const GString *replay);
void stream_half_close(struct stream *stream);

/* Neither calls a hook. The first keeps the events that have been received. */
void stream_cancel(struct stream *stream);
void stream_drop(struct stream *stream);

bool stream_next(struct stream *stream, struct event *event);
