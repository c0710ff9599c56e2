#include "conformance/import/capture.h"

#include "base/instant.h"
#include "base/json_text.h"
#include "conformance/import/series.h"
#include "wire/entry.h"
#include "wire/replay_id.h"

static const char *const header_lists[] = {"recordIds", "changedFields", "nulledFields", "diffFields", NULL};
static const char *const header_numbers[] = {"sequenceNumber", "commitTimestamp", "commitNumber", NULL};
static const char *const header_texts[] = {"changeType", "changeOrigin", "transactionKey", "commitUser",
                                           NULL};

struct reading {
    GPtrArray *captures;
    const struct node *at;
    bool xml;
    bool in_reply; /* an element of an array that holds CometD's own messages too */
};

static void free_capture(void *data)
{
    struct capture *capture = data;
    g_free(capture->channel);
    g_free(capture->object);
    json_decref(capture->header);
    json_decref(capture->values);
    g_free(capture);
}

GPtrArray *capture_list_new(void)
{
    return g_ptr_array_new_with_free_func(free_capture);
}

static struct capture *add_capture(const struct reading *reading, enum capture_kind kind, json_t *values)
{
    struct capture *capture = g_new(struct capture, 1);
    *capture = (struct capture){
        kind, reading->at->place, reading->xml, reading->in_reply, .header = json_object(), .values = values};
    g_ptr_array_add(reading->captures, capture);
    return capture;
}

/* XML has numbers as text, and so has the npm client for those past 2^53. */
static bool read_integer(const json_t *value, int64_t *integer)
{
    gint64 parsed = json_integer_value(value);
    bool valid = json_is_integer(value) ||
                 (json_is_string(value) &&
                  g_ascii_string_to_signed(json_string_value(value), 10, 0, G_MAXINT64, &parsed, NULL));
    *integer = parsed;
    return valid;
}

static int64_t read_time(const json_t *value)
{
    int64_t ms;
    if (read_integer(value, &ms) || (json_is_string(value) && instant_parse(json_string_value(value), &ms)))
        return CLAMP(ms, 0, DAYS(365) * 8000);
    return 0;
}

static bool read_replay_id(const json_t *value, int64_t *position)
{
    if (read_integer(value, position))
        return *position > 0;
    g_autoptr(GBytes) bytes = json_is_string(value) ? replay_id_parse(json_string_value(value)) : NULL;
    return bytes && replay_id_decode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), position) &&
           *position > 0;
}

/* In XML a list of one is a single element, and an empty one is none. */
static json_t *as_list(json_t *value)
{
    if (json_is_array(value))
        return json_incref(value);
    return value ? json_pack("[O]", value) : json_array();
}

static void copy_member(json_t *to, const char *to_key, const json_t *from, const char *from_key)
{
    if (json_text(from, from_key))
        json_object_set(to, to_key, json_object_get(from, from_key));
}

static bool has_null(json_t *value)
{
    const char *name;
    json_t *member;
    json_object_foreach (value, name, member)
        if (has_null(member))
            return true;
    return json_is_null(value);
}

static void read_change_header(struct capture *capture, const json_t *header)
{
    int64_t number;
    for (const char *const *key = header_texts; *key; key++)
        copy_member(capture->header, *key, header, *key);
    for (const char *const *key = header_lists; *key; key++)
        if (json_object_get(header, *key) || (capture->xml && strcmp(*key, "changedFields") == 0))
            json_object_set_new(capture->header, *key, as_list(json_object_get(header, *key)));
    for (const char *const *key = header_numbers; *key; key++)
        if (read_integer(json_object_get(header, *key), &number))
            json_object_set_new(capture->header, *key, json_integer(number));
        else
            copy_member(capture->header, *key, header, *key); /* for the scenario's check to refuse */
    capture->object = g_strdup(json_text(header, "entityName"));
    capture->time_ms = read_time(json_object_get(header, "commitTimestamp"));
    /* CometD does not list the nulled fields, and XML does not show an empty list. */
    capture->cometd |=
        !json_object_get(header, "nulledFields") && (!capture->xml || has_null(capture->values));
}

static bool is_listed(const json_t *names, const char *path)
{
    for (size_t i = 0; i < json_array_size(names); i++)
        if (g_strcmp0(json_string_value(json_array_get(names, i)), path) == 0)
            return true;
    return false;
}

/* Avro has a null for each field that did not change, and the npm client shows them all. */
static void drop_untouched(json_t *fields, const json_t *nulled, const char *compound)
{
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe(fields, next, name, value)
    {
        g_autofree char *path = compound ? g_strjoin(".", compound, name, NULL) : g_strdup(name);
        if (!compound)
            drop_untouched(value, nulled, name);
        if (json_is_null(value) ? !is_listed(nulled, path)
                                : json_is_object(value) && json_object_size(value) == 0)
            json_object_del(fields, name);
    }
}

static struct capture *read_payload(const struct reading *reading, const json_t *data)
{
    json_t *payload = json_object_get(data, "payload"), *sobject = json_object_get(data, "sobject");
    const json_t *event = json_object_get(data, "event");
    const json_t *header = json_object_get(payload, "ChangeEventHeader");
    struct capture *capture;
    if (json_is_object(header)) {
        capture = add_capture(reading, CAPTURE_CHANGE, json_deep_copy(payload));
        json_object_del(capture->values, "ChangeEventHeader");
        read_change_header(capture, header);
        if (json_object_get(capture->header, "nulledFields"))
            drop_untouched(capture->values, json_object_get(capture->header, "nulledFields"), NULL);
    } else if (json_is_object(payload)) {
        capture = add_capture(reading, CAPTURE_PLATFORM, json_incref(payload));
        capture->time_ms = read_time(json_object_get(payload, "CreatedDate"));
    } else {
        capture = add_capture(reading, sobject ? CAPTURE_PUSH_TOPIC : CAPTURE_GENERIC,
                              json_incref(sobject ? sobject : payload));
        capture->time_ms = read_time(json_object_get(event, "createdDate"));
        copy_member(capture->header, "type", event, "type");
        return capture;
    }
    copy_member(capture->header, "eventId", data, "id");
    copy_member(capture->header, "eventId", event, "EventUuid");
    return capture;
}

/* `data` is CometD's or the sender's member of that name, or the npm client's event. */
static bool read_event(const struct reading *reading, const char *channel, const json_t *data, GError **error)
{
    const json_t *event = json_object_get(data, "event");
    const json_t *replay_id = json_object_get(event ? event : data, "replayId");
    const json_t *payload = json_object_get(data, "payload");
    if (!replay_id || !(json_is_object(payload) || json_is_string(payload) ||
                        json_is_object(json_object_get(data, "sobject"))))
        return true;
    struct capture *capture = read_payload(reading, data);
    capture->channel = channel ? g_strndup(channel, strcspn(channel, "?")) : NULL;
    if (capture->kind == CAPTURE_CHANGE && !capture->object)
        return node_fail(reading->at, error, "this change event's header has no entityName");
    return read_replay_id(replay_id, &capture->replay_id) ||
           node_fail(reading->at, error, "this message's replayId is not a replay ID");
}

static void read_rows(const struct reading *reading, json_t *result)
{
    const char *name;
    json_t *rows;
    json_object_foreach (reading->xml ? json_object_get(result, "records") : result, name, rows)
        if (json_is_array(rows) || json_is_object(rows))
            add_capture(reading, CAPTURE_ROWS, as_list(rows))->object = g_strdup(name);
}

static bool read_value(json_t *value, bool from_xml, const struct node *at, void *captures, GError **error);

static bool read_body(json_t *value, bool from_xml, const struct node *at, void *data, GError **error)
{
    const struct reading *entry = data;
    return json_object_get(value, "kind") || read_value(value, from_xml, entry->at, entry->captures, error);
}

/* What the sender took in, or what anybody else handed on; the second need not be a message at all. */
static void read_entry(const struct reading *reading, const json_t *entry)
{
    const char *kind = json_text(entry, "kind"), *body = json_text(entry, "body");
    if (body && (strcmp(kind, ENTRY_RECEIVED) == 0 ||
                 (strcmp(kind, ENTRY_CALL) == 0 && !json_text(entry, "message"))))
        series_parse("", body, read_body, (void *)reading, NULL);
}

static bool read_message(const struct reading *reading, json_t *message, GError **error)
{
    const json_t *data = json_object_get(message, "data");
    if (json_text(message, "kind") && json_object_get(message, "seq"))
        read_entry(reading, message);
    else if (json_object_get(message, "QueryResult"))
        read_rows(reading, json_object_get(message, "QueryResult"));
    else if (reading->xml && json_object_size(message) == 1 && !data)
        return read_message(reading, json_object_iter_value(json_object_iter(message)), error);
    else
        return read_event(reading, json_text(message, "channel"), data ? data : message, error);
    return true;
}

static bool read_value(json_t *value, bool from_xml, const struct node *at, void *captures, GError **error)
{
    struct reading reading = {captures, at, from_xml};
    g_autoptr(json_t) messages =
        as_list(json_object_get(value, "entries") ? json_object_get(value, "entries") : value);
    size_t i;
    json_t *message;
    json_array_foreach (messages, i, message)
        reading.in_reply |=
            json_text(message, "channel") && g_str_has_prefix(json_text(message, "channel"), "/meta/");
    json_array_foreach (messages, i, message)
        if (!read_message(&reading, message, error))
            return false;
    return true;
}

static bool found_any(const char *name, bool found, GError **error)
{
    return found ||
           fail(error, FAIL_INPUT,
                "%s: there is no message here. Give the sender's JSON or XML, CometD replies, or the npm "
                "client's events as JSON.",
                name);
}

bool capture_read(GPtrArray *captures, const char *path, GError **error)
{
    unsigned before = captures->len;
    return series_read(path, read_value, captures, error) && found_any(path, captures->len > before, error);
}

bool capture_parse(GPtrArray *captures, const char *name, const char *text, GError **error)
{
    unsigned before = captures->len;
    return series_parse(name, text, read_value, captures, error) &&
           found_any(name, captures->len > before, error);
}
