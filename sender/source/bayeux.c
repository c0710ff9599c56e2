#include "sender/source/bayeux.h"

#include "wire/replay_id.h"

static void add_event(struct bayeux_inbox *inbox, struct span channel, struct span data)
{
    GString *message = g_string_sized_new(channel.size + data.size + sizeof "{\"channel\":,\"data\":}");
    jw_object(message);
    jw_put_raw(message, "channel", channel.at, channel.size);
    jw_put_raw(message, "data", data.at, data.size);
    jw_object_end(message);
    g_queue_push_tail(&inbox->messages, message);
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
        g_string_free(g_steal_pointer(&inbox->taken), true);
    g_clear_pointer(&inbox->id, g_free);
    for (size_t i = 0; i < G_N_ELEMENTS(inbox->texts); i++)
        g_clear_pointer(&inbox->texts[i], g_free);
}

static struct span data_of(const GString *message)
{
    return message ? span_get((struct span){message->str, message->len}, "data") : (struct span){0};
}

static bool read_position(struct span details, int64_t *position)
{
    return span_integer(span_get(details, "replayId"), position) && *position >= 0;
}

bool bayeux_inbox_next(struct bayeux_inbox *inbox, struct event *event)
{
    release_taken(inbox);
    inbox->taken = g_queue_pop_head(&inbox->messages);
    if (!inbox->taken)
        return false;
    struct span data = data_of(inbox->taken), details = span_get(data, "event");
    inbox->id = span_text(span_get(details, "EventUuid"));
    inbox->texts[0] = span_text(span_get(data, "schema"));
    inbox->texts[1] = span_text(span_get(details, "type"));
    inbox->texts[2] = span_text(span_get(details, "createdDate"));
    *event = (struct event){
        .replay = inbox->replay,
        .id = inbox->id,
        .json = inbox->taken,
        .headers = {"CamelSalesforcePlatformEventSchema", inbox->texts[0], "CamelSalesforceEventType",
                    inbox->texts[1], "CamelSalesforceCreatedDate", inbox->texts[2]},
    };
    int64_t position, next;
    if (read_position(details, &position)) {
        replay_id_encode(position, inbox->replay);
        event->replay_size = REPLAY_ID_LONG;
        event->shares_position =
            read_position(span_get(data_of(g_queue_peek_head(&inbox->messages)), "event"), &next) &&
            next == position;
    }
    return true;
}

void bayeux_inbox_clear(struct bayeux_inbox *inbox)
{
    do
        release_taken(inbox);
    while ((inbox->taken = g_queue_pop_head(&inbox->messages)));
}
