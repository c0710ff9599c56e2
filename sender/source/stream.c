#include "sender/source/stream.h"

enum {
    MAX_SILENCE_MS = 300000, /* the org promises a keep-alive within 270 s */
    STALL_MS = 45000,        /* the org allows 60 s without demand */
};

/* A managed subscription does not tell its topic, so its GetTopic names the one that every org has. */
#define STANDARD_TOPIC "/data/ChangeEvents"

static struct channel *channel_of(const struct stream *stream)
{
    return stream->caller.channel;
}

static void stop_lookup(struct stream *stream)
{
    g_clear_pointer(&stream->lookup, rpc_call_cancel);
    timer_stop(&stream->answer);
}

static void stream_cancel(struct stream *stream)
{
    g_clear_pointer(&stream->call, rpc_call_cancel);
    stop_lookup(stream);
    timer_stop(&stream->watch);
}

void stream_drop(struct stream *stream)
{
    stream_cancel(stream);
    schema_cache_cancel(stream->fetched.schemas);
    fetched_drop(&stream->fetched);
}

static void give_up(struct stream *stream, const char *code, const char *text)
{
    stream_cancel(stream);
    stream->hooks->on_end(&(struct feed_trouble){REMEDY_WAIT, ERROR_CONNECTION, code, text}, stream->data);
}

/* The events that wait for a schema come again from the position, which has not passed them. */
static void on_schema(const struct feed_trouble *trouble, void *data)
{
    struct stream *stream = data;
    if (!trouble) {
        feed_wake(stream->feed);
        return;
    }
    stream_drop(stream);
    stream->hooks->on_end(trouble, stream->data);
}

void stream_init(struct stream *stream, struct feed *feed, struct channel *channel,
                 const struct stream_hooks *hooks, void *data)
{
    *stream = (struct stream){.feed = feed, .hooks = hooks, .data = data, .caller.channel = channel};
    fetched_init(&stream->fetched, channel->settings->subscription,
                 schema_cache_new(&stream->caller, on_schema, stream));
}

void stream_clear(struct stream *stream)
{
    stream_cancel(stream);
    schema_cache_free(stream->fetched.schemas);
    fetched_clear(&stream->fetched);
    pubsub_caller_clear(&stream->caller);
    g_free(stream->topic);
}

/* Flow control. Keep-alives come only while there is demand. */

static void on_watch(void *data)
{
    struct stream *stream = data;
    if (stream->demand > 0)
        give_up(stream, "SILENT_STREAM", "The stream has gone silent: not even a keep-alive has come");
    else if (stream->hooks->on_stall)
        stream->hooks->on_stall(stream->data);
}

static void watch(struct stream *stream)
{
    struct channel *channel = channel_of(stream);
    int64_t max_silence_ms = channel->settings->max_silence_ms;
    if (!max_silence_ms)
        max_silence_ms = channel->safeguards ? MAX_SILENCE_MS : INT64_MAX;
    timer_start(channel->loop, &stream->watch, stream->demand > 0 ? max_silence_ms : STALL_MS, on_watch,
                stream);
}

static void ask_if_room(struct stream *stream)
{
    unsigned batch_size = channel_of(stream)->settings->batch_size;
    if (!stream->call || stream->half_closed || stream->demand > 0 || stream->fetched.count >= batch_size)
        return;
    Eventbus__V1__FetchRequest plain = EVENTBUS__V1__FETCH_REQUEST__INIT;
    Eventbus__V1__ManagedFetchRequest managed = EVENTBUS__V1__MANAGED_FETCH_REQUEST__INIT;
    plain.num_requested = managed.num_requested = (int32_t)batch_size;
    stream->demand = batch_size;
    pubsub_call_send(stream->call, stream->managed ? &managed.base : &plain.base);
    watch(stream);
}

bool stream_next(struct stream *stream, struct received_event *event)
{
    bool found = fetched_next(&stream->fetched, event);
    ask_if_room(stream);
    return found;
}

/* Evidence that the org has the subscription. */

static void note_open(struct stream *stream)
{
    if (stream->opened)
        return;
    stream->opened = true;
    if (!stream->half_closed)
        stop_lookup(stream);
    feed_subscribed(stream->feed);
}

static void note_confirmed(struct stream *stream)
{
    stream->confirmed = true;
    note_open(stream);
    feed_confirmed(stream->feed);
}

static void on_no_answer(void *data)
{
    struct stream *stream = data;
    if (!stream->confirmed) {
        give_up(stream, "TIMED_OUT", "The org did not answer the subscription in time");
        return;
    }
    stream_cancel(stream);
    stream->hooks->on_end(NULL, stream->data);
}

static void await_answer(struct stream *stream)
{
    timer_start(channel_of(stream)->loop, &stream->answer, PUBSUB_ANSWER_MS, on_no_answer, stream);
}

static void on_topic(const uint8_t *bytes, size_t length, void *data)
{
    struct stream *stream = data;
    Eventbus__V1__TopicInfo *info = eventbus__v1__topic_info__unpack(NULL, length, bytes);
    stream->may_subscribe = info && info->can_subscribe;
    if (info)
        eventbus__v1__topic_info__free_unpacked(info, NULL);
}

/* If the user may not subscribe, the stream's own refusal is awaited, since that gives the reason. */
static void on_looked_up(const struct rpc_status *status, void *data)
{
    struct stream *stream = data;
    stream->lookup = NULL;
    struct feed_trouble trouble = pubsub_call_trouble(&stream->caller, status);
    bool refuses_another_topic = stream->managed && trouble.type == ERROR_SUBSCRIPTION;
    if (status->code != RPC_OK && !refuses_another_topic) {
        stream_cancel(stream);
        stream->hooks->on_end(&trouble, stream->data);
    } else if (stream->managed || stream->may_subscribe) {
        note_open(stream);
        feed_wake(stream->feed);
    }
}

static void look_up(void *data)
{
    static const struct rpc_call_callbacks callbacks = {on_topic, on_looked_up};
    struct stream *stream = data;
    Eventbus__V1__TopicRequest request = EVENTBUS__V1__TOPIC_REQUEST__INIT;
    request.topic_name = stream->topic;
    stream->may_subscribe = false;
    stream->lookup = pubsub_call_unary(&stream->caller, "GetTopic", &request.base, &callbacks, stream);
    await_answer(stream);
}

/* What the org sends. */

static void on_message(const uint8_t *bytes, size_t length, void *data)
{
    struct stream *stream = data;
    fetch_response *response = fetched_unpack(bytes, length);
    if (!response || response->n_events > stream->demand) {
        g_clear_pointer(&response, fetched_release);
        give_up(stream, "BAD_RESPONSE",
                "The org sent something that is no response, or more events than were asked for");
        return;
    }
    stream->demand -= response->n_events;
    if (stream->demand > 0 || response->n_events > 0)
        watch(stream);
    note_confirmed(stream);
    if ((!stream->hooks->on_response || stream->hooks->on_response(response, stream->data)) && stream->call)
        fetched_add(&stream->fetched, response);
    else
        fetched_release(response);
    feed_wake(stream->feed);
}

static void on_end(const struct rpc_status *status, void *data)
{
    struct stream *stream = data;
    stream->call = NULL;
    stream_cancel(stream);
    if (stream->half_closed && status->code == RPC_OK)
        note_confirmed(stream);
    struct feed_trouble trouble = pubsub_call_trouble(&stream->caller, status);
    if (trouble.type == ERROR_REPLAY && stream->may_fall_back)
        trouble.remedy = REMEDY_FALL_BACK;
    if (status->code == RPC_DEADLINE_EXCEEDED && stream->demand == 0)
        trouble = (struct feed_trouble){REMEDY_SUBSCRIBE,
                                        .text = "The org ended the stream while the flow was catching up"};
    stream->hooks->on_end(stream->half_closed && stream->confirmed ? NULL : &trouble, stream->data);
}

/* What we send. */

/* `topic` is NULL for a managed stream. */
static void open_call(struct stream *stream, const char *topic, unsigned demand,
                      const ProtobufCMessage *request)
{
    static const struct rpc_call_callbacks callbacks = {on_message, on_end};
    struct channel *channel = channel_of(stream);
    stream_drop(stream);
    pubsub_caller_authorise(&stream->caller);
    g_free(stream->topic);
    stream->topic = g_strdup(topic ? topic : STANDARD_TOPIC);
    stream->managed = !topic;
    stream->opened = stream->confirmed = stream->half_closed = false;
    stream->demand = demand;
    stream->call = pubsub_call_open(&stream->caller, stream->managed ? "ManagedSubscribe" : "Subscribe",
                                    request, &callbacks, stream);
    timer_start(channel->loop, &stream->answer, 0, look_up, stream);
    watch(stream);
}

void stream_subscribe(struct stream *stream, const char *topic, const struct start *start)
{
    static const Eventbus__V1__ReplayPreset presets[] = {
        [REPLAY_FROM_LATEST] = EVENTBUS__V1__REPLAY_PRESET__LATEST,
        [REPLAY_FROM_EARLIEST] = EVENTBUS__V1__REPLAY_PRESET__EARLIEST,
        [REPLAY_FROM_CUSTOM] = EVENTBUS__V1__REPLAY_PRESET__CUSTOM,
    };
    Eventbus__V1__FetchRequest request = EVENTBUS__V1__FETCH_REQUEST__INIT;
    request.topic_name = (char *)topic;
    request.replay_preset = presets[start->preset];
    request.replay_id = (ProtobufCBinaryData){start->replay_size, (uint8_t *)start->replay};
    request.num_requested = (int32_t)channel_of(stream)->settings->batch_size;
    stream->may_fall_back = start->preset == REPLAY_FROM_CUSTOM;
    open_call(stream, topic, (unsigned)request.num_requested, &request.base);
}

void stream_subscribe_managed(struct stream *stream, unsigned demand)
{
    const struct settings *settings = channel_of(stream)->settings;
    Eventbus__V1__ManagedFetchRequest request = EVENTBUS__V1__MANAGED_FETCH_REQUEST__INIT;
    request.developer_name = (char *)settings->subscription;
    request.num_requested = (int32_t)demand;
    stream->may_fall_back = false;
    open_call(stream, NULL, demand, &request.base);
}

void stream_commit(struct stream *stream, const char *request_id, const GString *replay)
{
    Eventbus__V1__CommitReplayRequest commit = EVENTBUS__V1__COMMIT_REPLAY_REQUEST__INIT;
    commit.commit_request_id = (char *)request_id;
    commit.replay_id = (ProtobufCBinaryData){replay->len, (uint8_t *)replay->str};
    Eventbus__V1__ManagedFetchRequest request = EVENTBUS__V1__MANAGED_FETCH_REQUEST__INIT;
    request.commit_replay_id_request = &commit;
    pubsub_call_send(stream->call, &request.base);
}

void stream_half_close(struct stream *stream)
{
    stream->half_closed = true;
    stop_lookup(stream);
    rpc_call_half_close(stream->call);
    await_answer(stream);
}

/* Only a poll has a result, which needs the stream to be confirmed. */
void stream_close(struct stream *stream)
{
    if (!stream->confirmed && settings_have(channel_of(stream)->settings, TRAIT_POLLING)) {
        stream_half_close(stream);
        return;
    }
    stream_cancel(stream);
    stream->hooks->on_end(NULL, stream->data);
}
