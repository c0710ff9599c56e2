/* A client-managed Pub/Sub subscription: a plain stream from the sender's own position. */
#include "sender/source/stream.h"

struct pubsub_source {
    struct stream stream;
    struct intake *intake;
};

static void on_end(const struct feed_trouble *trouble, void *feed)
{
    feed_ended(feed, trouble);
}

static void *pubsub_create(struct feed *feed, struct intake *intake)
{
    static const struct stream_hooks hooks = {on_end};
    struct pubsub_source *pubsub = g_new(struct pubsub_source, 1);
    pubsub->intake = intake;
    stream_init(&pubsub->stream, feed, intake->channel, &hooks, feed);
    return pubsub;
}

static void pubsub_destroy(void *transport)
{
    struct pubsub_source *pubsub = transport;
    stream_clear(&pubsub->stream);
    g_free(pubsub);
}

static void pubsub_open(void *transport)
{
    struct pubsub_source *pubsub = transport;
    struct intake *intake = pubsub->intake;
    struct start start = position_start(&intake->position, intake_org_ms(intake));
    stream_subscribe(&pubsub->stream, intake->channel->settings->subscription, &start);
}

static void pubsub_close(void *transport)
{
    stream_close(&((struct pubsub_source *)transport)->stream);
}

static bool pubsub_next(void *transport, struct received_event *event)
{
    return stream_next(&((struct pubsub_source *)transport)->stream, event);
}

static bool pubsub_is_empty(void *transport)
{
    return ((struct pubsub_source *)transport)->stream.fetched.count == 0;
}

const struct transport_kind pubsub_transport = {.create = pubsub_create,
                                                .destroy = pubsub_destroy,
                                                .open = pubsub_open,
                                                .close = pubsub_close,
                                                .next = pubsub_next,
                                                .is_empty = pubsub_is_empty};
