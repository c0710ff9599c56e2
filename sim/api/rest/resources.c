#include "sim/api/rest/resources.h"

const struct object *rest_need_object(const struct api_request *request, const char *name, GError **error)
{
    const struct object *object = meta_object(request->org->meta, name);
    if (object && auth_can(request->user, object->name, AUTH_READ))
        return object;
    sf_refuse(error, SF_NOT_FOUND);
    return NULL;
}

const char *rest_attribute(const json_t *body, const char *name)
{
    return json_string_value(json_object_get(json_object_get(body, "attributes"), name));
}

const struct object *rest_need_type(const struct api_request *request, const json_t *body, GError **error)
{
    const char *type = rest_attribute(body, "type");
    const struct object *object = type ? rest_need_object(request, type, NULL) : NULL;
    if (!type)
        sf_fail(error, SF_INVALID_TYPE, "Must send a concrete entity type.");
    else if (!object)
        sf_fail(error, SF_INVALID_TYPE, "sObject type '%s' is not supported.", type);
    return object;
}

bool rest_can_read(const struct api_request *request, const struct object *object, const struct field *field)
{
    return !request->user->restrictions ||
           auth_can_field(request->user, object->name, field->name, AUTH_READ);
}

const struct field *rest_need_key(const struct api_request *request, const struct object *object,
                                  const char *name, GError **error)
{
    const struct field *key = object_field(object, name);
    if (key && key->flags & FIELD_ID_LOOKUP && rest_can_read(request, object, key))
        return key;
    sf_fail(error, SF_NOT_FOUND, "Provided external ID field does not exist or is not accessible: %s", name);
    return NULL;
}

bool rest_check_access(const struct api_request *request, const struct object *object, unsigned access,
                       GError **error)
{
    if (auth_can(request->user, object->name, access))
        return true;
    if (access & AUTH_DELETE)
        return sf_refuse(error, SF_INSUFFICIENT_ACCESS_OR_READONLY);
    return sf_fail(error, SF_CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY, "entity type cannot be %s: %s",
                   access == AUTH_CREATE ? "inserted" : "updated", object->label);
}

static GString *versioned(const char *head, const struct api_request *request)
{
    GString *text = g_string_sized_new(100);
    jw_append(text, head, strlen(head));
    jw_append_integer(text, request->version);
    jw_append(text, ".0", strlen(".0"));
    return text;
}

static const char *keep(const struct api_request *request, GString *text)
{
    char *kept = g_string_free(text, false);
    g_ptr_array_add(request->scratch, kept);
    return kept;
}

void rest_begin(struct api_request *request)
{
    GString *origin = versioned("com/salesforce/api/rest/", request);
    if (request->client)
        g_string_append(g_string_append(origin, ";client="), request->client);
    records_begin(request->org->records, &(struct writer){request->user->id, keep(request, origin)});
}

const char *rest_path(const struct api_request *request, const char *format, ...)
{
    GString *path = versioned("/services/data/v", request);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(path, format, arguments);
    va_end(arguments);
    return keep(request, path);
}

const char *rest_record_path(const struct api_request *request, const struct object *object, const char *id)
{
    GString *path = g_string_append(versioned("/services/data/v", request), "/sobjects/");
    return keep(request, g_string_append(g_string_append_c(g_string_append(path, object->name), '/'), id));
}

static bool refuse_column(const struct object *object, const char *name, GError **error)
{
    return sf_fail(error, SF_INVALID_FIELD, "No such column '%s' on sobject of type %s", name, object->name);
}

bool rest_check_field(const struct api_request *request, const struct object *object,
                      const struct field *field, GError **error)
{
    return !request->user->restrictions || field == object->id ||
           auth_can_field(request->user, object->name, field->name, AUTH_EDIT) ||
           record_refuse_write(field->name, error);
}

bool rest_read_member(const struct api_request *request, struct record *record, const char *name,
                      const json_t *json, GError **error)
{
    const struct object *object = record->object;
    if (request->user->restrictions) {
        const struct field *field = object_field(object, name);
        field = field ? field : object_relationship(object, name);
        if (field && !rest_can_read(request, object, field))
            return refuse_column(object, name, error);
        if (field && !rest_check_field(request, object, field, error))
            return false;
    }
    return records_read_member(request->org->records, record, name, json, error);
}

struct record *rest_read_record(const struct api_request *request, const struct object *object,
                                const json_t *body, GError **error)
{
    g_autoptr(Record) given = record_new(object);
    const char *name = NULL;
    json_t *json = NULL;
    json_object_foreach ((json_t *)body, name, json)
        if (!rest_read_member(request, given, name, json, error))
            return NULL;
    return record_check_body(body, error) ? g_steal_pointer(&given) : NULL;
}

static void add_once(GPtrArray *fields, const struct field *field)
{
    if (!g_ptr_array_find(fields, field, NULL))
        g_ptr_array_add(fields, (void *)field);
}

GPtrArray *rest_select_fields(const struct api_request *request, const struct object *object,
                              char *const *names, GError **error)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_sized_new((guint)object->field_count);
    for (size_t i = 0; !names && i < object->field_count; i++)
        if (rest_can_read(request, object, object->fields[i]))
            g_ptr_array_add(fields, (void *)object->fields[i]);
    for (; names && *names; names++) {
        const struct field *field = object_field(object, g_strstrip(*names));
        if (!field || !rest_can_read(request, object, field)) {
            refuse_column(object, *names, error);
            return NULL;
        }
        add_once(fields, field);
    }
    add_once(fields, object->id);
    return g_steal_pointer(&fields);
}

void rest_write_record(GString *out, const struct api_request *request, const struct record *record,
                       const GPtrArray *fields)
{
    jw_object(out);
    jw_put_object(out, "attributes");
    jw_put_string(out, "type", record->object->name);
    jw_put_string(out, "url", rest_record_path(request, record->object, record_id(record)));
    jw_object_end(out);
    for (guint i = 0; i < fields->len; i++) {
        const struct field *field = fields->pdata[i];
        jw_key(out, field->name);
        record_write_field(out, record, field);
    }
    jw_object_end(out);
}

void rest_open_success(GString *out, const char *id)
{
    jw_object(out);
    jw_put_string(out, "id", id);
    jw_put_boolean(out, "success", true);
    jw_put_array(out, "errors");
    jw_array_end(out);
}

void rest_open_failure(GString *out, const char *id, const GError *why)
{
    jw_object(out);
    jw_put_optional(out, "id", id);
    jw_put_boolean(out, "success", false);
    jw_put_array(out, "errors");
    sf_write_record_error(out, why);
    jw_array_end(out);
}

const json_t *rest_need_list(const json_t *body, const char *key, size_t most, GError **error)
{
    const json_t *list = json_object_get(body, key);
    if (!json_is_array(list))
        sf_fail(error, SF_JSON_PARSER_ERROR, "The request needs a list named %s", key);
    else if (json_array_size(list) > most && most == REST_MAX_RECORDS)
        sf_fail(error, SF_EXCEEDED_ID_LIMIT,
                "record limit reached. cannot submit more than %zu records into this call", most);
    else if (json_array_size(list) > most)
        sf_fail(error, SF_LIMIT_EXCEEDED, "The request can't have more than %zu elements in %s", most, key);
    else
        return list;
    return NULL;
}

static bool says_true(const char *text)
{
    return text && g_ascii_strcasecmp(text, "true") == 0;
}

bool rest_flag(const json_t *body, const char *key)
{
    const json_t *flag = json_object_get(body, key);
    return json_is_true(flag) || says_true(json_string_value(flag));
}

bool rest_param_flag(struct api_request *request, const char *name)
{
    return says_true(api_param(request, name));
}
