/* One record at a time, by ID or by external ID. */
#include "sim/api/events/events.h"
#include "sim/api/rest/resources.h"
#include "sim/meta/lacking.h"

/* From this version on, an upsert always answers with a body that says whether it created. */
enum { UPSERT_SAYS_CREATED = 46 };

static struct record *read_body(const struct api_request *request, const struct object *object,
                                GError **error)
{
    g_autoptr(json_t) body = api_json_body(request, error);
    g_autoptr(Record) given = body ? rest_read_record(request, object, body, error) : NULL;
    if (given && record_id(given)) {
        sf_fail(error, SF_INVALID_FIELD, "The Id field should not be specified in the sobject data.");
        return NULL;
    }
    return g_steal_pointer(&given);
}

static bool answer_saved(const struct api_request *request, struct api_response *response,
                         const struct object *object, const char *id, bool created, bool upsert)
{
    bool says_created = upsert && request->version >= UPSERT_SAYS_CREATED;
    if (!created && !says_created) {
        response->status = 204;
        return true;
    }
    response->status = created ? 201 : 200;
    api_response_add_header(response, "Location", rest_record_path(request, object, id));
    rest_open_success(response->body, id);
    if (says_created)
        jw_put_boolean(response->body, "created", created);
    jw_object_end(response->body);
    return true;
}

static bool create(struct api_request *request, struct api_response *response, bool upsert, GError **error)
{
    struct records *records = request->org->records;
    const struct object *object = rest_need_object(request, request->args[0], error);
    if (!object || !rest_check_access(request, object, AUTH_CREATE, error))
        return false;
    g_autoptr(Record) given = read_body(request, object, error);
    if (!given)
        return false;
    char id[RECORD_ID_SIZE];
    rest_begin(request);
    return records_end(records, records_create(records, given, id, error)) &&
           answer_saved(request, response, object, id, true, upsert);
}

bool rest_create(struct api_request *request, struct api_response *response, GError **error)
{
    return create(request, response, false, error);
}

bool rest_publish(struct api_request *request, struct api_response *response, GError **error)
{
    const struct object *event = meta_event(request->org->meta, request->args[0]);
    g_autoptr(json_t) body = api_json_body(request, error);
    response->status = 201;
    return body && events_publish_json(request, event, body, response->body, error);
}

bool rest_create_by_id(struct api_request *request, struct api_response *response, GError **error)
{
    return create(request, response, true, error);
}

/* The object and the ID of a path that ends in one. */
static const struct object *read_address(const struct api_request *request, const char *text,
                                         char id[RECORD_ID_SIZE], GError **error)
{
    const struct object *object = rest_need_object(request, request->args[0], error);
    if (!object)
        return NULL;
    if (record_id_has_wrong_suffix(text))
        sf_fail(error, SF_MALFORMED_ID, "malformed id %s", text);
    else if (!record_id_parse(id, text))
        sf_fail(error, SF_NOT_FOUND, "Provided external ID field does not exist or is not accessible: %s",
                text);
    else if (!g_str_has_prefix(id, object->prefix))
        sf_refuse(error, SF_NOT_FOUND);
    else
        return object;
    return NULL;
}

static bool end_write(const struct api_request *request, struct api_response *response, bool ok)
{
    response->status = 204;
    return records_end(request->org->records, ok);
}

static bool check_conditions(struct api_request *request, struct api_response *response,
                             const struct record *record, GError **error)
{
    const struct field *modified = record ? record->object->modified_date : NULL;
    return !modified ||
           rest_check_conditions(request, response, record->values[modified->index].integer, error);
}

static bool check_unmodified(struct api_request *request, struct api_response *response, const char *id,
                             GError **error)
{
    g_autoptr(Record) stored =
        api_header(request, "If-Unmodified-Since") ? records_get(request->org->records, id) : NULL;
    return check_conditions(request, response, stored, error);
}

static GPtrArray *selected_fields(struct api_request *request, const struct object *object, GError **error)
{
    const char *list = api_param(request, "fields");
    g_auto(GStrv) names = list && *list ? g_strsplit(list, ",", -1) : NULL;
    return rest_select_fields(request, object, names, error);
}

static bool answer_record(struct api_request *request, struct api_response *response,
                          const struct record *found, GError **error)
{
    if (!found || !rest_need_object(request, found->object->name, NULL))
        return sf_refuse(error, SF_NOT_FOUND);
    g_autoptr(GPtrArray) fields = selected_fields(request, found->object, error);
    if (!fields || !check_conditions(request, response, found, error))
        return false;
    if (response->status == 200)
        rest_write_record(response->body, request, found, fields);
    return true;
}

bool rest_get(struct api_request *request, struct api_response *response, GError **error)
{
    char id[RECORD_ID_SIZE];
    if (!read_address(request, request->args[1], id, error))
        return false;
    g_autoptr(Record) found = records_get_as(request->org->records, id, request->user->id);
    return answer_record(request, response, found, error);
}

bool rest_update(struct api_request *request, struct api_response *response, GError **error)
{
    char id[RECORD_ID_SIZE];
    const struct object *object = read_address(request, request->args[1], id, error);
    if (!object || !rest_check_access(request, object, AUTH_EDIT, error))
        return false;
    g_autoptr(Record) given = read_body(request, object, error);
    if (!given || !check_unmodified(request, response, id, error))
        return false;
    rest_begin(request);
    return end_write(request, response, records_update(request->org->records, id, given, error));
}

static bool delete_record(struct api_request *request, struct api_response *response,
                          const struct object *object, const char *id, GError **error)
{
    if (!rest_check_access(request, object, AUTH_DELETE, error) ||
        !check_unmodified(request, response, id, error))
        return false;
    rest_begin(request);
    return end_write(request, response, records_delete(request->org->records, id, error));
}

bool rest_delete(struct api_request *request, struct api_response *response, GError **error)
{
    char id[RECORD_ID_SIZE];
    const struct object *object = read_address(request, request->args[1], id, error);
    return object && delete_record(request, response, object, id, error);
}

/* What a path of the form OBJECT/FIELD/VALUE names. */
struct keyed_path {
    const struct field *key;
    struct record *sought; /* holds the value */
    GPtrArray *matches;
};

static void keyed_clear(struct keyed_path *keyed)
{
    record_free(keyed->sought);
    g_clear_pointer(&keyed->matches, g_ptr_array_unref);
}

typedef struct keyed_path Keyed;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Keyed, keyed_clear)

/* Salesforce takes these for the format of the reply, and then finds no such resource. */
static bool ends_in_format(const char *value)
{
    return g_str_has_suffix(value, ".json") || g_str_has_suffix(value, ".xml") ||
           g_str_has_suffix(value, ".inc");
}

static bool find_keyed(const struct api_request *request, struct keyed_path *keyed, GError **error)
{
    const struct object *object = rest_need_object(request, request->args[0], error);
    keyed->key = object ? rest_need_key(request, object, request->args[1], error) : NULL;
    if (!keyed->key)
        return false;
    keyed->sought = record_new(object);
    if (!record_parse(keyed->sought, keyed->key, request->args[2], error))
        return false;
    struct value value = keyed->sought->values[keyed->key->index];
    if (value_is_empty(&value) || ends_in_format(request->args[2])) {
        sf_refuse(error, SF_NOT_FOUND);
        return false;
    }
    keyed->matches = records_find_as(request->org->records, object, keyed->key, value, request->user->id);
    return true;
}

static bool answer_choices(const struct api_request *request, struct api_response *response,
                           const GPtrArray *matches)
{
    response->status = 300;
    jw_array(response->body);
    for (guint i = 0; i < matches->len; i++) {
        const struct record *match = matches->pdata[i];
        jw_string(response->body, rest_record_path(request, match->object, record_id(match)));
    }
    jw_array_end(response->body);
    return true;
}

static bool answer_children(struct api_request *request, struct api_response *response,
                            const struct record *parent, GError **error)
{
    const struct object *child = NULL;
    const struct field *lookup =
        meta_child_relationship(request->org->meta, parent->object, request->args[2], &child);
    const char *lacking =
        lookup ? NULL : lacking_child_feature(request->org->meta, parent->object, request->args[2]);
    if (lacking)
        return sf_not_simulated(error, lacking);
    if (!lookup || !rest_need_object(request, child->name, NULL) || !rest_can_read(request, child, lookup))
        return sf_refuse(error, SF_NOT_FOUND);
    g_autoptr(GPtrArray) fields = selected_fields(request, child, error);
    if (!fields)
        return false;
    g_autoptr(GPtrArray) children =
        records_find_as(request->org->records, child, lookup, parent->values[0], request->user->id);
    jw_object(response->body);
    jw_put_integer(response->body, "totalSize", children->len);
    jw_put_boolean(response->body, "done", true);
    jw_put_array(response->body, "records");
    for (guint i = 0; i < children->len; i++)
        rest_write_record(response->body, request, children->pdata[i], fields);
    jw_array_end(response->body);
    jw_object_end(response->body);
    return true;
}

/* OBJECT/ID/RELATIONSHIP */
static bool answer_blob(struct api_request *request, struct api_response *response,
                        const struct record *record, const struct field *blob, GError **error)
{
    const char *text = rest_can_read(request, record->object, blob) ? record_text(record, blob->name) : NULL;
    if (!text)
        return sf_refuse(error, SF_NOT_FOUND);
    gsize size = 0;
    g_autofree guchar *bytes = g_base64_decode(text, &size);
    g_string_append_len(response->body, (const char *)bytes, (gssize)size);
    response->content_type = "application/octetstream";
    return true;
}

static bool answer_related(struct api_request *request, struct api_response *response, const char *id,
                           GError **error)
{
    g_autoptr(Record) start = records_get_as(request->org->records, id, request->user->id);
    if (!start)
        return sf_refuse(error, SF_NOT_FOUND);
    const struct field *blob = object_field(start->object, request->args[2]);
    if (blob && blob->type == FIELD_BLOB)
        return answer_blob(request, response, start, blob, error);
    const struct field *lookup = object_relationship(start->object, request->args[2]);
    if (!lookup)
        return answer_children(request, response, start, error);
    const char *parent_id =
        rest_can_read(request, start->object, lookup) ? record_text(start, lookup->name) : NULL;
    g_autoptr(Record) parent =
        parent_id ? records_get_as(request->org->records, parent_id, request->user->id) : NULL;
    return answer_record(request, response, parent, error);
}

bool rest_get_by_key(struct api_request *request, struct api_response *response, GError **error)
{
    char id[RECORD_ID_SIZE];
    if (read_address(request, request->args[1], id, NULL))
        return answer_related(request, response, id, error);
    g_auto(Keyed) keyed = {0};
    if (!find_keyed(request, &keyed, error))
        return false;
    if (keyed.matches->len > 1)
        return answer_choices(request, response, keyed.matches);
    return answer_record(request, response, keyed.matches->len ? keyed.matches->pdata[0] : NULL, error);
}

bool rest_delete_by_key(struct api_request *request, struct api_response *response, GError **error)
{
    g_auto(Keyed) keyed = {0};
    if (!find_keyed(request, &keyed, error))
        return false;
    if (keyed.matches->len > 1)
        return answer_choices(request, response, keyed.matches);
    if (!keyed.matches->len)
        return sf_refuse(error, SF_NOT_FOUND);
    return delete_record(request, response, keyed.sought->object, record_id(keyed.matches->pdata[0]), error);
}

static bool add_key(struct record *given, const struct keyed_path *keyed, GError **error)
{
    const struct value *repeated = &given->values[keyed->key->index];
    const struct value *value = &keyed->sought->values[keyed->key->index];
    if (repeated->kind != VALUE_UNSET)
        return sf_fail(error, SF_INVALID_FIELD, "The %s field should not be specified in the sobject data.",
                       keyed->key->name);
    record_set(given, keyed->key, *value);
    return true;
}

bool rest_upsert(struct api_request *request, struct api_response *response, GError **error)
{
    g_auto(Keyed) keyed = {0};
    if (!find_keyed(request, &keyed, error))
        return false;
    const struct object *object = keyed.sought->object;
    g_autoptr(Record) given = read_body(request, object, error);
    if (!given || !add_key(given, &keyed, error))
        return false;
    if (keyed.matches->len > 1)
        return answer_choices(request, response, keyed.matches);
    bool created = keyed.matches->len == 0;
    if (created && rest_param_flag(request, "updateOnly"))
        return sf_refuse(error, SF_NOT_FOUND);
    if (!rest_check_access(request, object, created ? AUTH_CREATE : AUTH_EDIT, error) ||
        !check_conditions(request, response, created ? NULL : keyed.matches->pdata[0], error))
        return false;

    char id[RECORD_ID_SIZE];
    rest_begin(request);
    bool ok = records_upsert(request->org->records, keyed.key, given, id, &created, error);
    return end_write(request, response, ok) && answer_saved(request, response, object, id, created, true);
}
