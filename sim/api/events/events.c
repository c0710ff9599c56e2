#include "sim/api/events/events.h"

#include "base/jw.h"
#include "sim/auth/auth.h"
#include "sim/bus/bus.h"
#include "sim/bus/channels.h"

static bool check_given(const struct api_request *request, const struct record *values, GError **error)
{
    const struct object *event = values->object;
    if (!auth_can(request->user, event->name, AUTH_CREATE))
        return sf_fail(error, SF_INSUFFICIENT_ACCESS_OR_READONLY, "insufficient access rights on entity: %s",
                       event->name);
    for (size_t i = 0; i < event->field_count; i++) {
        const struct field *field = event->fields[i];
        if (!(field->flags & FIELD_CUSTOM) && values->values[i].kind != VALUE_UNSET) {
            sf_fail(error, SF_INVALID_FIELD_FOR_INSERT_UPDATE, "Unable to create/update fields: %s.",
                    field->name);
            sf_blame(error, field->name);
            return false;
        }
    }
    return true;
}

/* The ID is the same for every event of a kind, and `errors` is where a success tells the event's UUID. */
bool events_publish_json(struct api_request *request, const struct object *event, const json_t *body,
                         GString *out, GError **error)
{
    g_autoptr(Record) values = record_new(event);
    struct bus_receipt receipt;
    if (!record_read_json(values, body, error) || !check_given(request, values, error) ||
        !bus_publish_record(request->org->bus, values, request->user->id, &receipt, error))
        return false;

    char id[RECORD_ID_SIZE];
    record_id_make(id, event->prefix, 1);
    jw_object(out);
    jw_put_string(out, "id", id);
    jw_put_boolean(out, "success", true);
    jw_put_array(out, "errors");
    jw_object(out);
    jw_put_string(out, "statusCode", "OPERATION_ENQUEUED");
    jw_put_string(out, "message", receipt.uuid);
    jw_put_raw(out, "fields", "[]", 2);
    jw_object_end(out);
    jw_array_end(out);
    jw_object_end(out);
    return true;
}

/* On CometD, dates and times are text. */
static json_t *expand_fields(json_t *fields, const struct avro_type *root)
{
    for (size_t i = 0; i < root->count; i++)
        if (root->members[i].meaning != AVRO_MEANS_ITSELF)
            json_object_set_new(json_array_get(fields, i), "type",
                                root->members[i].type->nullable ? json_pack("[ss]", "null", "string")
                                                                : json_string("string"));
    return fields;
}

static json_t *record_field(const char *name, const char *record_name, json_t *fields)
{
    return json_pack("{ss s{ss ss ss so}}", "name", name, "type", "type", "record", "name", record_name,
                     "namespace", "", "fields", fields);
}

static json_t *plain_field(const char *name, const char *type)
{
    return json_pack("{ss ss}", "name", name, "type", type);
}

/* Describes the CometD message round a payload with `fields`, which it takes. */
static json_t *message_fields(json_t *fields)
{
    json_t *event = record_field("event", "Event", json_pack("[o]", plain_field("replayId", "long")));
    json_t *data = json_pack("[ooo]", plain_field("schema", "string"),
                             record_field("payload", "Payload", fields), event);
    return json_pack("[oo]", record_field("data", "Data", data), plain_field("channel", "string"));
}

static bool write_schema(struct api_request *request, struct api_response *response,
                         const struct bus_schema *schema, GError **error)
{
    if (!schema || !auth_can(request->user, schema->entity, AUTH_READ))
        return sf_refuse(error, SF_NOT_FOUND);
    const char *format = api_param(request, "payloadFormat");
    bool compact = format && g_str_equal(format, "COMPACT");
    if (format && !compact && !g_str_equal(format, "EXPANDED"))
        return sf_fail(error, SF_INVALID_API_INPUT, "payloadFormat must be EXPANDED or COMPACT");

    g_autoptr(json_t) parsed = json_loads(schema->avro->json, 0, NULL);
    json_t *fields = json_incref(json_object_get(parsed, "fields"));
    g_autoptr(json_t) reply =
        json_pack("{ss sO ss so ss}", "name", schema->avro->name, "namespace",
                  json_object_get(parsed, "namespace"), "type", compact ? "record" : "expanded-record",
                  "fields", compact ? fields : message_fields(expand_fields(fields, schema->avro->root)),
                  "uuid", schema->avro->id);
    jw_json(response->body, reply);
    return true;
}

static bool schema_by_name(struct api_request *request, struct api_response *response, GError **error)
{
    const struct object *object = channels_entity(request->org->meta, request->args[0]);
    bool is_event = object && g_ascii_strcasecmp(channels_event_name(object), request->args[0]) == 0;
    return write_schema(request, response, is_event ? bus_schema_of(request->org->bus, object) : NULL, error);
}

static bool schema_by_id(struct api_request *request, struct api_response *response, GError **error)
{
    return write_schema(request, response, bus_schema_by_id(request->org->bus, request->args[0]), error);
}

const struct route event_routes[] = {
    {"GET", "$V/sobjects/*/eventSchema", POINT_REST_DESCRIBE, schema_by_name},
    {"GET", "$V/event/eventSchema/*", POINT_REST_DESCRIBE, schema_by_id},
    {0},
};
