#include "conformance/import/envelope.h"

#include "base/json_text.h"
#include "conformance/import/plain_text.h"
#include "conformance/import/printed.h"
#include "conformance/import/series.h"
#include "conformance/import/values.h"
#include "sim/bus/subscription.h"
#include "sim/meta/meta.h"
#include "wire/avro.h"
#include "wire/entry.h"

#include <zlib.h>

enum { MOST_ENCODINGS = 8, SHORTEST_BASE64 = 24, GZIP_WINDOW = MAX_WBITS + 16, UNPACK_CHUNK = 1 << 16 };

/* What lies round the value that is being looked at. */
struct envelope {
    struct envelope_search *search;
    GError **damage; /* the file's first */
    struct capture_origin origin;
    unsigned encodings; /* how many strings it is inside of */
    bool is_payload;    /* it is the member of that name */
    bool in_journal;
};

/* Where clients and connectors keep facts about the payload that lies beside them. */
static const char *const side_keys[] = {"event", "attributes", "headers", "metadata", "properties", NULL};
static const char *const topic_keys[] = {
    "channel", "topic", "topicName", "channelName", "CamelSalesforceChannel", NULL};
static const char *const name_keys[] = {"EventApiName", "detail-type", "ObjectType", "eventName", NULL};
static const char *const replay_keys[] = {"replayId", "CamelSalesforceReplayId", NULL};

static void search_value(struct envelope context, json_t *value);

/* Grows whenever a message is taken or something is remarked on. */
static unsigned progress(const struct envelope *context)
{
    return context->search->captures->len + remarks_count(context->search->remarks);
}

static void pass_over(const struct envelope *context, const char *what)
{
    remarks_add(context->search->remarks, context->origin.place, "Passed over %s", what);
}

/* Many things have a "type", so there only a custom event's name counts. */
static bool names_event(const char *key, const char *text)
{
    if (strcmp(key, "type") == 0)
        return g_str_has_suffix(text, "__e");
    return values_key_in(key, name_keys) && meta_is_event_name(text);
}

/* Brokers have topics too, and logs have paths. */
static bool fits_topic(const char *text)
{
    enum event_kind kind;
    bool is_custom_channel = g_str_has_suffix(text, "__chn");
    if (g_str_has_prefix(text, "/data/"))
        return is_custom_channel || strstr(text, "ChangeEvent");
    return bus_channel_kind(text, &kind);
}

static void note_facts(struct capture_origin *origin, json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        const char *text = json_string_value(value);
        if (values_key_in(key, replay_keys) && !json_is_null(value))
            origin->replay_id = value;
        else if (text && values_key_is(key, "EventUuid"))
            origin->event_id = text;
        else if (text && values_key_in(key, topic_keys) && fits_topic(text))
            origin->channel = text;
        else if (text && names_event(key, text))
            origin->event_name = text;
    }
}

static void note_envelope(struct capture_origin *origin, json_t *object)
{
    const json_t *data = json_object_get(object, "data");
    /* The sender gives a managed subscription's name as the channel. A logger's "channel" is something else.
     */
    if (json_text(object, "channel") && json_object_get(data, "event") && json_object_get(data, "payload"))
        origin->channel = json_text(object, "channel");
    bool holds_event = json_object_get(object, "payload") || json_object_get(object, "ChangeEventHeader");
    if (json_text(object, "id") && holds_event)
        origin->event_id = json_text(object, "id");
    if (json_object_get(object, "event"))
        origin->event = json_object_get(object, "event");
    note_facts(origin, object);
    for (const char *const *key = side_keys; *key; key++)
        note_facts(origin, json_object_get(object, *key));
}

/* A platform event has no header to tell it by. It is flat, and unlike a record it has no Id. */
static bool is_platform_event(const struct envelope *context, json_t *object)
{
    const struct capture_origin *origin = &context->origin;
    bool has_custom_field = false;
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        bool is_nested = (json_is_object(value) && strcmp(key, "attributes") != 0) || json_is_array(value);
        if ((is_nested && !g_str_has_suffix(key, "__c")) || strcmp(key, "payload") == 0)
            return false;
        has_custom_field |= g_str_has_suffix(key, "__c");
    }
    bool is_announced = origin->replay_id || origin->event_id || origin->event_name ||
                        (origin->channel && g_str_has_prefix(origin->channel, "/event/"));
    bool is_dated = values_get(object, "CreatedDate") || values_get(object, "EventDate");
    if (context->is_payload && is_announced)
        return true;
    if (json_text(object, "Id") && !origin->replay_id)
        return false;
    if (has_custom_field)
        return is_announced || is_dated || context->is_payload || context->search->has_channel;
    return json_object_get(object, "CreatedDate") && (json_object_get(object, "CreatedById") || is_announced);
}

/* Most of a journal is not messages, which needs no remark. */
static bool is_journal(const json_t *value)
{
    const json_t *entries = json_object_get(value, "entries");
    const json_t *entry = entries ? json_array_get(entries, 0) : value;
    return json_text(entry, "kind") && json_object_get(entry, "seq");
}

static void read_item(const struct series_item *item, void *data)
{
    struct envelope context = *(const struct envelope *)data;
    bool is_outermost = context.encodings == 0;
    if (is_outermost)
        context.origin.place = item->place;
    if (item->topic && fits_topic(item->topic))
        context.origin.channel = item->topic;
    context.origin.xml = item->xml;
    context.origin.untyped = item->untyped;
    unsigned before = progress(&context);
    if (item->kind == SERIES_VALUE) {
        g_autoptr(json_t) value = values_unwrap(item->value);
        if (!(context.in_journal && json_object_get(value, "kind")))
            search_value(context, value);
        if (is_outermost && !item->fragment && progress(&context) == before && !is_journal(value))
            pass_over(&context, "a value with no message in it");
    } else if (item->kind == SERIES_DAMAGE && !context.in_journal) {
        if (!item->fragment)
            pass_over(&context, "a value that is cut short or damaged, except for whole payloads in it");
        if (is_outermost && !*context.damage)
            *context.damage = g_error_copy(item->damage);
    } else if (is_outermost) {
        pass_over(&context, "a line of other text");
    }
}

/* Gives NULL for damaged data, and for more than one import may unpack. */
static GBytes *gunzip(struct envelope_search *search, GBytes *packed)
{
    z_stream stream = {.next_in = (Bytef *)g_bytes_get_data(packed, NULL),
                       .avail_in = (uInt)g_bytes_get_size(packed)};
    g_autoptr(GString) text = g_string_new(NULL);
    int status = inflateInit2(&stream, GZIP_WINDOW);
    while (status == Z_OK && search->unpacked_bytes + text->len < SERIES_MAX_BYTES) {
        g_string_set_size(text, stream.total_out + UNPACK_CHUNK);
        stream.next_out = (Bytef *)text->str + stream.total_out;
        stream.avail_out = UNPACK_CHUNK;
        status = inflate(&stream, Z_NO_FLUSH);
    }
    g_string_truncate(text, stream.total_out);
    search->unpacked_bytes += text->len;
    inflateEnd(&stream);
    return status == Z_STREAM_END ? g_string_free_to_bytes(g_steal_pointer(&text)) : NULL;
}

/* The text that `text` stands for in base64, or NULL. */
static char *decode(struct envelope_search *search, const char *text)
{
    g_autoptr(GBytes) bytes = strlen(text) >= SHORTEST_BASE64 ? avro_bytes_from_base64(text) : NULL;
    if (bytes && g_str_has_prefix(text, "H4sI")) {
        g_autoptr(GBytes) packed = bytes;
        bytes = gunzip(search, packed);
    }
    size_t size = 0;
    const char *data = bytes ? g_bytes_get_data(bytes, &size) : NULL;
    return size > 0 && g_utf8_validate_len(data, size, NULL) ? g_strndup(data, size) : NULL;
}

static bool is_part_of_message(const char *text)
{
    return strstr(text, "ChangeEventHeader") || strstr(text, "CreatedById");
}

static void search_text(struct envelope context, const char *text)
{
    if (++context.encodings > MOST_ENCODINGS)
        return;
    unsigned before = progress(&context);
    g_autofree char *decoded = strpbrk(text, "{[<") ? NULL : decode(context.search, text);
    if (decoded)
        search_text(context, decoded);
    else if (strpbrk(text, "{[<%") || g_ascii_strncasecmp(text, "7b", 2) == 0)
        series_parse(text, context.origin.place, read_item, &context);
    if (progress(&context) == before && !context.in_journal && is_part_of_message(text))
        pass_over(&context, "a text with a part of a message");
}

static void search_payload_text(struct envelope context, json_t *text)
{
    const struct capture_origin *origin = &context.origin;
    bool is_generic = origin->channel ? g_str_has_prefix(origin->channel, "/u/")
                                      : json_object_get(origin->event, "createdDate") != NULL;
    unsigned before = progress(&context);
    if (strcmp(json_string_value(text), PRINTED_OMITTED) == 0)
        pass_over(&context, "a message whose payload the logger did not print");
    else if (is_generic)
        capture_add(context.search->captures, CAPTURE_GENERIC, text, origin, context.search->remarks);
    else
        search_text(context, json_string_value(text));
    if (progress(&context) == before && (origin->replay_id || origin->channel))
        pass_over(&context, "a payload that is not decoded, such as Avro's bytes");
}

/* What the sender took in, or what anybody else handed on; the second need not be a message at all. */
static void search_journal_entry(struct envelope context, const json_t *entry)
{
    const char *kind = json_text(entry, "kind"), *body = json_text(entry, "body");
    bool is_outsiders_call = strcmp(kind, ENTRY_CALL) == 0 && !json_text(entry, "message");
    context.in_journal = true;
    if (body && (strcmp(kind, ENTRY_RECEIVED) == 0 || is_outsiders_call))
        search_text(context, body);
}

static bool is_cometd_meta(const json_t *message)
{
    return json_text(message, "channel") && g_str_has_prefix(json_text(message, "channel"), "/meta/");
}

static void search_members(struct envelope context, json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        context.is_payload = values_key_is(key, "payload");
        search_value(context, value);
    }
}

/* Node.js writes bytes as a list of numbers. */
static void search_buffer(struct envelope context, const json_t *buffer)
{
    g_autoptr(GBytes) bytes = values_bytes(buffer);
    size_t size;
    const char *data = g_bytes_get_data(bytes, &size);
    g_autoptr(json_t) text =
        size > 0 && g_utf8_validate_len(data, size, NULL) ? json_stringn(data, size) : json_string("");
    search_value(context, text);
}

static void search_object(struct envelope context, json_t *object)
{
    GPtrArray *captures = context.search->captures;
    struct remarks *remarks = context.search->remarks;
    json_t *sobject = json_object_get(object, "sobject");
    note_envelope(&context.origin, object);
    if (json_text(object, "kind") && is_journal(object))
        search_journal_entry(context, object);
    else if (g_strcmp0(json_text(object, "type"), "Buffer") == 0)
        search_buffer(context, object);
    else if (is_cometd_meta(object))
        pass_over(&context, "CometD's own /meta messages");
    else if (json_object_get(object, "QueryResult"))
        capture_add_rows(captures, json_object_get(object, "QueryResult"), &context.origin);
    else if (values_get(object, "ChangeEventHeader"))
        capture_add(captures, CAPTURE_CHANGE, object, &context.origin, remarks);
    else if (json_is_object(sobject))
        capture_add(captures, CAPTURE_PUSH_TOPIC, sobject, &context.origin, remarks);
    else if (is_platform_event(&context, object))
        capture_add(captures, CAPTURE_PLATFORM, object, &context.origin, remarks);
    else
        search_members(context, object);
}

/* An ID that stands outside a list is not that of each message in it. */
static void search_array(struct envelope context, json_t *array)
{
    size_t i, fruitless = 0;
    json_t *element;
    bool lists_messages = false;
    unsigned captured = context.search->captures->len;
    if (json_array_size(array) > 1) {
        context.origin.replay_id = NULL;
        context.origin.event_id = NULL;
    }
    json_array_foreach (array, i, element)
        context.origin.cometd |= is_cometd_meta(element);
    json_array_foreach (array, i, element) {
        unsigned before = progress(&context);
        search_value(context, element);
        bool is_fruitless = progress(&context) == before && !is_journal(element);
        fruitless += is_fruitless;
        lists_messages |= is_fruitless && !context.in_journal && values_get(element, "replayId");
    }
    if (fruitless > 0 && (lists_messages || context.search->captures->len > captured))
        remarks_add(context.search->remarks, context.origin.place,
                    "Passed over %zu of a list's %zu elements, with no message in them", fruitless,
                    json_array_size(array));
}

static void search_value(struct envelope context, json_t *value)
{
    if (json_is_object(value))
        search_object(context, value);
    else if (json_is_array(value))
        search_array(context, value);
    else if (json_is_string(value) && context.is_payload)
        search_payload_text(context, value);
    else if (json_is_string(value))
        search_text(context, json_string_value(value));
}

bool envelope_search_text(struct envelope_search *search, const char *name, const char *text, GError **error)
{
    g_autofree char *plain = plain_text_of_log(text);
    g_autoptr(GError) damage = NULL;
    struct place start = {.file = g_intern_string(name), .line = 1, .column = 1};
    unsigned before = search->captures->len;
    series_parse(plain, start, read_item, &(struct envelope){.search = search, .damage = &damage});
    if (search->captures->len > before)
        return true;
    if (damage)
        return fail(error, FAIL_INPUT, "%s", damage->message);
    return fail(error, FAIL_INPUT,
                "%s: there is no message here. Give an event's decoded payload, in any envelope. For a "
                "platform event that has only custom fields, name its topic with --channel.",
                name);
}
