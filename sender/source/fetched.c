#include "sender/source/fetched.h"

#include "wire/event_json.h"

#include <stdalign.h>

enum { BLOCK_BYTES = 16 << 10 };

void fetched_init(struct fetched *fetched, const char *subscription, struct schema_cache *schemas)
{
    *fetched =
        (struct fetched){subscription, schemas, .json = g_string_new(NULL), .scratch = g_string_new(NULL)};
}

void fetched_clear(struct fetched *fetched)
{
    fetched_drop(fetched);
    g_string_free(fetched->json, true);
    g_string_free(fetched->scratch, true);
}

/* protobuf-c makes seven allocations an event, so a response gets its memory in a few blocks, which go
 * together. */
struct unpacked {
    fetch_response response;
    GSList *blocks;
    char *spare;
    size_t spare_size;
};

static void *allocate(void *data, size_t size)
{
    struct unpacked *unpacked = data;
    size = (size + alignof(max_align_t)) / alignof(max_align_t) * alignof(max_align_t);
    if (size > unpacked->spare_size) {
        unpacked->spare_size = MAX(size, BLOCK_BYTES);
        unpacked->spare = g_malloc(unpacked->spare_size);
        unpacked->blocks = g_slist_prepend(unpacked->blocks, unpacked->spare);
    }
    unpacked->spare += size;
    unpacked->spare_size -= size;
    return unpacked->spare - size;
}

static void keep(void *data, void *allocation)
{
}

fetch_response *fetched_unpack(const uint8_t *bytes, size_t length)
{
    struct unpacked *unpacked = g_new0(struct unpacked, 1);
    const fetch_response *response = eventbus__v1__managed_fetch_response__unpack(
        &(ProtobufCAllocator){allocate, keep, unpacked}, length, bytes);
    if (!response) {
        fetched_release(&unpacked->response);
        return NULL;
    }
    unpacked->response = *response;
    return &unpacked->response;
}

void fetched_release(fetch_response *response)
{
    struct unpacked *unpacked = (struct unpacked *)response;
    g_slist_free_full(unpacked->blocks, g_free);
    g_free(unpacked);
}

/* A keep-alive counts as one item. */
static size_t items_in(const fetch_response *response)
{
    return MAX(response->n_events, 1);
}

void fetched_add(struct fetched *fetched, fetch_response *response)
{
    const fetch_response *last = g_queue_peek_tail(&fetched->responses);
    if (response->n_events == 0 && response->commit_response) {
        fetched_release(response);
        return;
    }
    if (last && last->n_events == 0 &&
        fetched->responses.length > 1) /* whatever follows a keep-alive says more */
        fetched_release(g_queue_pop_tail(&fetched->responses));
    fetched->count += response->n_events;
    g_queue_push_tail(&fetched->responses, response);
}

void fetched_drop(struct fetched *fetched)
{
    while (fetched->responses.head)
        fetched_release(g_queue_pop_head(&fetched->responses));
    fetched->index = fetched->count = 0;
}

static bool write_message(struct fetched *fetched, const Eventbus__V1__ProducerEvent *produced,
                          const struct event_schema *schema, const struct received_event *event,
                          GError **error)
{
    GString *json = g_string_truncate(fetched->json, 0);
    jw_object(json);
    jw_put_string(json, "channel", fetched->subscription);
    jw_put_object(json, "data");
    jw_put_string(json, "schema", produced->schema_id);
    jw_key(json, "payload");
    if (!event_json_write(json, schema, produced->payload.data, produced->payload.len, EVENT_JSON_ADAPTER,
                          error))
        return false;
    g_string_append(json, ",\"event\":{\"replayId\":\"");
    event_write_replay(json, event->replay, event->replay_size);
    g_string_append(json, "\"}}}");
    return true;
}

static void decode(struct fetched *fetched, const Eventbus__V1__ProducerEvent *produced,
                   const struct schema_entry *entry, struct received_event *event)
{
    g_autoptr(GError) error = NULL;
    if (entry->schema && write_message(fetched, produced, entry->schema, event, &error)) {
        event->json = fetched->json;
        return;
    }
    event->kind = EVENT_UNDECODABLE;
    event->problem = error ? g_string_assign(fetched->scratch, error->message)->str : entry->problem;
}

static bool shares_position(const struct fetched *fetched, const ProtobufCBinaryData *replay)
{
    const GList *link = fetched->responses.head;
    size_t index = fetched->index;
    if (index == ((const fetch_response *)link->data)->n_events) {
        link = link->next;
        index = 0;
    }
    const fetch_response *response = link ? link->data : NULL;
    const ProtobufCBinaryData *next =
        response && response->n_events ? &response->events[index]->replay_id : NULL;
    return next && next->len == replay->len && replay->len &&
           memcmp(next->data, replay->data, replay->len) == 0;
}

bool fetched_next(struct fetched *fetched, struct received_event *event)
{
    static const Eventbus__V1__ProducerEvent blank = EVENTBUS__V1__PRODUCER_EVENT__INIT;
    const fetch_response *response = g_queue_peek_head(&fetched->responses);
    if (response && fetched->index == items_in(response)) {
        fetched_release(g_queue_pop_head(&fetched->responses));
        fetched->index = 0;
        response = g_queue_peek_head(&fetched->responses);
    }
    if (!response)
        return false;
    if (response->n_events == 0) {
        fetched->index++;
        *event = (struct received_event){EVENT_KEEPALIVE, response->latest_replay_id.data,
                                         response->latest_replay_id.len};
        return true;
    }
    const Eventbus__V1__ConsumerEvent *consumed = response->events[fetched->index];
    const Eventbus__V1__ProducerEvent *produced = consumed->event ? consumed->event : &blank;
    const struct schema_entry *entry = schema_cache_find(fetched->schemas, produced->schema_id);
    if (!entry)
        return false;
    fetched->index++;
    fetched->count--;
    *event = (struct received_event){
        .replay = consumed->replay_id.data,
        .replay_size = consumed->replay_id.len,
        .shares_position = shares_position(fetched, &consumed->replay_id),
        .id = *produced->id ? produced->id : NULL,
        .headers = {"CamelSalesforcePlatformEventSchema", produced->schema_id},
    };
    decode(fetched, produced, entry, event);
    return true;
}
