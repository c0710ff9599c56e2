#include "conformance/import/capture.h"

#include "base/json_text.h"
#include "conformance/import/field_lists.h"
#include "conformance/import/printed.h"
#include "conformance/import/values.h"

static const char *const header_numbers[] = {"sequenceNumber", "commitNumber", NULL};
static const char *const header_texts[] = {"changeType", "changeOrigin", "transactionKey", "commitUser",
                                           NULL};

/* What Apex and connectors put among the fields. The envelope's search has read what they say. */
static const char *const not_fields[] = {"ChangeEventHeader", "ReplayId",   "EventUuid",
                                         "schemaId",          "attributes", NULL};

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

static struct capture *new_capture(enum capture_kind kind, json_t *values,
                                   const struct capture_origin *origin)
{
    struct capture *capture = g_new(struct capture, 1);
    *capture = (struct capture){.kind = kind,
                                .place = origin->place,
                                .xml = origin->xml,
                                .untyped = origin->untyped,
                                .cometd = origin->cometd,
                                .header = json_object(),
                                .values = values};
    return capture;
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

/* "/data/Box__ChangeEvent" gives "Box__c". */
static char *object_of_channel(const char *channel)
{
    if (!channel || !g_str_has_prefix(channel, "/data/") || !g_str_has_suffix(channel, "ChangeEvent"))
        return NULL;
    const char *name = channel + strlen("/data/");
    g_autofree char *stem = g_strndup(name, strlen(name) - strlen("ChangeEvent"));
    return g_strconcat(stem, g_str_has_suffix(stem, "__") ? "c" : "", NULL);
}

static void read_header_numbers(struct capture *capture, json_t *header, struct remarks *remarks)
{
    int64_t number;
    for (const char *const *key = header_numbers; *key; key++)
        if (values_integer(values_get(header, *key), &number))
            json_object_set_new(capture->header, *key, json_integer(number));
        else if (values_get(header, *key))
            remarks_add(remarks, capture->place, "Made up a %s for one that is no whole number", *key);
    if (values_time(values_get(header, "commitTimestamp"), &capture->time_ms))
        json_object_set_new(capture->header, "commitTimestamp", json_integer(capture->time_ms));
    else if (values_get(header, "commitTimestamp"))
        remarks_add(remarks, capture->place, "Made up a commitTimestamp for one that is no time");
}

static bool read_change(struct capture *capture, json_t *payload, struct remarks *remarks)
{
    json_t *given = values_get(payload, "ChangeEventHeader");
    g_autoptr(json_t) header = json_is_string(given) ? values_parse(given) : json_incref(given);
    const char *entity = json_string_value(values_get(header, "entityName"));
    capture->object = entity ? g_strdup(entity) : object_of_channel(capture->channel);
    if (!json_is_object(header) || !capture->object) {
        remarks_add(remarks, capture->place, "Passed over a change event whose header %s",
                    json_is_object(header) ? "has no entityName" : "the logger did not print");
        return false;
    }
    for (const char *const *key = header_texts; *key; key++)
        if (json_is_string(values_get(header, *key)))
            json_object_set(capture->header, *key, values_get(header, *key));
    read_header_numbers(capture, header, remarks);
    /* CometD does not list the nulled fields, and XML does not show an empty list. */
    capture->cometd |= !values_get(header, "nulledFields") && (!capture->xml || has_null(capture->values));
    field_lists_read(capture, header, payload, remarks);
    if (json_array_size(json_object_get(capture->header, "recordIds")) > 0)
        return true;
    remarks_add(remarks, capture->place, "Passed over a change event that names no record");
    return false;
}

static json_t *copy_fields(json_t *payload, struct place place, struct remarks *remarks)
{
    json_t *fields = json_object(), *value;
    bool is_change = values_get(payload, "ChangeEventHeader");
    const char *name;
    json_object_foreach (payload, name, value) {
        bool is_added_by_client = name[0] == '_' || (is_change && strcmp(name, "id") == 0);
        if (values_key_in(name, not_fields) || is_added_by_client)
            continue;
        if (g_strcmp0(json_string_value(value), PRINTED_OMITTED) == 0)
            remarks_add(remarks, place, "Left out %s, which the logger did not print", name);
        else
            json_object_set_new(fields, name, json_deep_copy(value));
    }
    return fields;
}

void capture_add(GPtrArray *captures, enum capture_kind kind, json_t *payload,
                 const struct capture_origin *origin, struct remarks *remarks)
{
    json_t *values =
        kind == CAPTURE_GENERIC ? json_incref(payload) : copy_fields(payload, origin->place, remarks);
    struct capture *capture = new_capture(kind, values, origin);
    capture->channel = origin->channel ? g_strndup(origin->channel, strcspn(origin->channel, "?")) : NULL;
    if (kind == CAPTURE_CHANGE && !read_change(capture, payload, remarks)) {
        free_capture(capture);
        return;
    }
    if (!origin->replay_id || !values_replay_id(origin->replay_id, &capture->replay_id))
        capture->replay_id = 0;
    if (kind <= CAPTURE_CHANGE && origin->event_id)
        json_object_set_new(capture->header, "eventId", json_string(origin->event_id));
    if (kind == CAPTURE_PUSH_TOPIC && json_text(origin->event, "type"))
        json_object_set(capture->header, "type", json_object_get(origin->event, "type"));
    if (kind == CAPTURE_PLATFORM)
        capture->object = g_strdup(origin->event_name);
    const json_t *created = kind == CAPTURE_PLATFORM ? values_get(payload, "CreatedDate")
                                                     : json_object_get(origin->event, "createdDate");
    int64_t time_ms;
    if (kind != CAPTURE_CHANGE && values_time(created, &time_ms))
        capture->time_ms = time_ms;
    g_ptr_array_add(captures, capture);
}

void capture_add_rows(GPtrArray *captures, json_t *result, const struct capture_origin *origin)
{
    const char *name;
    json_t *rows;
    json_object_foreach (origin->xml ? json_object_get(result, "records") : result, name, rows) {
        if (!json_is_array(rows) && !json_is_object(rows))
            continue;
        /* In XML a list of one is a single element. */
        json_t *list = json_is_array(rows) ? json_incref(rows) : json_pack("[O]", rows);
        struct capture *capture = new_capture(CAPTURE_ROWS, list, origin);
        capture->object = g_strdup(name);
        g_ptr_array_add(captures, capture);
    }
}
