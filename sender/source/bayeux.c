#include "sender/source/bayeux.h"

struct bayeux_event {
    GString *json;               /* as it will enter the flow */
    struct span details, schema; /* in `json` */
    int64_t position;            /* negative if it has none */
};

static void add_event(struct bayeux_inbox *inbox, struct span channel, struct span data)
{
    struct bayeux_event *event = g_new0(struct bayeux_event, 1);
    GString *json = event->json =
        g_string_sized_new(channel.size + data.size + sizeof "{\"channel\":,\"data\":}");
    jw_object(json);
    jw_put_raw(json, "channel", channel.at, channel.size);
    jw_put_raw(json, "data", data.at, data.size);
    jw_object_end(json);
    data.at = json->str + json->len - 1 - data.size;
    for (struct span_walk member = span_walk(data); span_next(&member);) {
        if (span_is(member.key, "event"))
            event->details = member.value;
        else if (span_is(member.key, "schema"))
            event->schema = member.value;
    }
    if (!span_integer(span_get(event->details, "replayId"), &event->position))
        event->position = -1;
    g_queue_push_tail(&inbox->messages, event);
}

static void read_failure(struct bayeux_reply *reply, struct span message, struct span channel)
{
    reply->error = span_text(span_get(span_get(span_get(message, "ext"), "sfdc"), "failureReason"));
    char *error = span_text(span_get(message, "error"));
    if (reply->error)
        reply->outer_error = error;
    else
        reply->error = error ? error : g_strdup("The org refused without giving a reason");
    reply->failed_to_subscribe = span_is(channel, "/meta/subscribe");
    reply->advises_handshake = span_is(span_get(span_get(message, "advice"), "reconnect"), "handshake");
}

static void read_answer(struct bayeux_reply *reply, struct span message, struct span channel,
                        const char *asked)
{
    struct span advice = span_get(message, "advice");
    span_integer(span_get(advice, "timeout"), &reply->timeout_ms);
    span_integer(span_get(advice, "interval"), &reply->interval_ms);
    char successful = span_kind(span_get(message, "successful"));
    if (span_is(channel, "/meta/disconnect")) {
        reply->disconnected = true;
    } else if (successful == 'f' && !reply->error) {
        read_failure(reply, message, channel);
    } else if (successful == 't' && span_is(channel, asked) && !reply->succeeded) {
        reply->succeeded = true;
        reply->client_id = span_text(span_get(message, "clientId"));
    }
}

void bayeux_read(struct bayeux_reply *reply, const char *body, size_t size, const char *asked,
                 struct bayeux_inbox *inbox)
{
    *reply = (struct bayeux_reply){.timeout_ms = -1, .interval_ms = -1};
    for (struct span_walk message = span_walk(span_parse(body, size)); span_next(&message);) {
        struct span channel = {0}, data = {0};
        for (struct span_walk member = span_walk(message.value); span_next(&member);) {
            if (span_is(member.key, "channel"))
                channel = member.value;
            else if (span_is(member.key, "data"))
                data = member.value;
        }
        if (data.size && span_kind(channel) == '"') {
            add_event(inbox, channel, data);
            reply->events++;
        } else {
            read_answer(reply, message.value, channel, asked);
        }
    }
}

void bayeux_reply_clear(struct bayeux_reply *reply)
{
    g_free(reply->client_id);
    g_free(reply->error);
    g_free(reply->outer_error);
}

static void release_taken(struct bayeux_inbox *inbox)
{
    if (inbox->taken)
        g_string_free(inbox->taken->json, true);
    g_clear_pointer(&inbox->taken, g_free);
    g_clear_pointer(&inbox->id, g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(inbox->texts); i++)
        g_clear_pointer(&inbox->texts[i], g_free);
}

bool bayeux_inbox_next(struct bayeux_inbox *inbox, struct received_event *event)
{
    release_taken(inbox);
    const struct bayeux_event *taken = inbox->taken = g_queue_pop_head(&inbox->messages);
    const struct bayeux_event *next = g_queue_peek_head(&inbox->messages);
    if (!taken)
        return false;
    replay_id_encode(taken->position, inbox->replay);
    inbox->id = span_text(span_get(taken->details, "EventUuid"));
    inbox->texts[0] = span_text(taken->schema);
    inbox->texts[1] = span_text(span_get(taken->details, "type"));
    inbox->texts[2] = span_text(span_get(taken->details, "createdDate"));
    *event = (struct received_event){
        .replay = inbox->replay,
        .replay_size = taken->position < 0 ? 0 : sizeof inbox->replay,
        .shares_position = next && next->position == taken->position,
        .id = inbox->id,
        .json = taken->json,
        .headers = {"CamelSalesforcePlatformEventSchema", inbox->texts[0], "CamelSalesforceEventType",
                    inbox->texts[1], "CamelSalesforceCreatedDate", inbox->texts[2]},
    };
    return true;
}

void bayeux_inbox_clear(struct bayeux_inbox *inbox)
{
    do
        release_taken(inbox);
    while ((inbox->taken = g_queue_pop_head(&inbox->messages)));
}
