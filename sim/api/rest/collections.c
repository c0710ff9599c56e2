/* sObject collections: up to 200 records in one transaction, each with a result of its own. */
#include "sim/api/events/events.h"
#include "sim/api/rest/resources.h"

enum { MAX_TYPE_RUNS = 10, MAX_RETRIEVED = 2000 };

struct outcome {
    char id[RECORD_ID_SIZE]; /* empty if there is none */
    bool created;
    const struct object *event; /* a platform event, which is published once the records have been kept */
    GError *error;
};

struct collection {
    struct api_request *request;
    const json_t *items;
    bool all_or_none;
    const struct object *object; /* of an upsert, with its */
    const struct field *key;
    bool (*write)(const struct collection *collection, const json_t *item, struct outcome *outcome,
                  GError **error);
};

static struct record *read_item(const struct api_request *request, const json_t *item, unsigned access,
                                GError **error)
{
    const struct object *object = rest_need_type(request, item, error);
    return object && rest_check_access(request, object, access, error)
               ? rest_read_record(request, object, item, error)
               : NULL;
}

static bool create_item(const struct collection *collection, const json_t *item, struct outcome *outcome,
                        GError **error)
{
    const struct org *org = collection->request->org;
    const char *type = rest_attribute(item, "type");
    outcome->event = type ? meta_event(org->meta, type) : NULL;
    if (outcome->event)
        return true;
    g_autoptr(Record) given = read_item(collection->request, item, AUTH_CREATE, error);
    outcome->created = true;
    return given && records_create(org->records, given, outcome->id, error);
}

static bool update_item(const struct collection *collection, const json_t *item, struct outcome *outcome,
                        GError **error)
{
    g_autoptr(Record) given = read_item(collection->request, item, AUTH_EDIT, error);
    if (!given)
        return false;
    if (!record_id(given))
        return sf_refuse(error, SF_MISSING_ARGUMENT);
    g_strlcpy(outcome->id, record_id(given), sizeof outcome->id);
    return records_update(collection->request->org->records, outcome->id, given, error);
}

static bool upsert_item(const struct collection *collection, const json_t *item, struct outcome *outcome,
                        GError **error)
{
    g_autoptr(Record) given = read_item(collection->request, item, AUTH_CREATE | AUTH_EDIT, error);
    if (given && given->object != collection->object)
        return sf_fail(error, SF_INVALID_TYPE, "Every record must be of type %s", collection->object->name);
    return given && records_upsert(collection->request->org->records, collection->key, given, outcome->id,
                                   &outcome->created, error);
}

static bool delete_item(const struct collection *collection, const json_t *item, struct outcome *outcome,
                        GError **error)
{
    const struct org *org = collection->request->org;
    char id[RECORD_ID_SIZE];
    if (!record_id_parse(id, json_string_value(item)))
        return sf_fail(error, SF_MALFORMED_ID, "malformed id %s", json_string_value(item));
    memcpy(outcome->id, id, sizeof id);
    const struct object *object = meta_object_of_id(org->meta, id);
    return (!object || rest_check_access(collection->request, object, AUTH_DELETE, error)) &&
           records_delete(org->records, id, error);
}

static void write_outcome(GString *out, const struct collection *collection, const json_t *item,
                          struct outcome *outcome)
{
    if (!outcome->error && outcome->event &&
        events_publish_json(collection->request, outcome->event, item, out, &outcome->error))
        return;
    if (outcome->error)
        rest_open_failure(out, *outcome->id && !outcome->created ? outcome->id : NULL, outcome->error);
    else
        rest_open_success(out, outcome->id);
    if (collection->key)
        jw_put_boolean(out, "created", outcome->created && !outcome->error);
    jw_object_end(out);
}

/* Assumption: a body that cannot be read as records at all fails the request, not just its own record. */
static bool spoils_request(const GError *error)
{
    return g_error_matches(error, SF_ERROR, SF_JSON_PARSER_ERROR) ||
           (g_error_matches(error, SF_ERROR, SF_INVALID_FIELD) &&
            g_str_has_prefix(error->message, "No such column"));
}

static bool run(const struct collection *collection, struct api_response *response, GError **error)
{
    size_t count = json_array_size(collection->items);
    g_autofree struct outcome *outcomes = g_new0(struct outcome, count);
    bool failed = false;
    bool spoiled = false;
    rest_begin(collection->request);
    for (size_t i = 0; i < count && !spoiled; i++) {
        failed |= !collection->write(collection, json_array_get(collection->items, i), &outcomes[i],
                                     &outcomes[i].error);
        spoiled = spoils_request(outcomes[i].error);
        if (spoiled)
            g_propagate_error(error, g_steal_pointer(&outcomes[i].error));
    }
    bool kept =
        records_end(collection->request->org->records, !spoiled && !(failed && collection->all_or_none));

    jw_array(response->body);
    for (size_t i = 0; i < count; i++) {
        if (!kept && !outcomes[i].error)
            sf_refuse(&outcomes[i].error, SF_ALL_OR_NONE_OPERATION_ROLLED_BACK);
        write_outcome(response->body, collection, json_array_get(collection->items, i), &outcomes[i]);
        g_clear_error(&outcomes[i].error);
    }
    jw_array_end(response->body);
    return !spoiled;
}

static bool check_runs(const json_t *items, GError **error)
{
    size_t runs = 1;
    for (size_t i = 1; i < json_array_size(items); i++)
        runs += g_strcmp0(rest_attribute(json_array_get(items, i), "type"),
                          rest_attribute(json_array_get(items, i - 1), "type")) != 0;
    return runs <= MAX_TYPE_RUNS || sf_fail(error, SF_LIMIT_EXCEEDED,
                                            "Cannot have more than %d chunks in a single operation. Please "
                                            "rearrange the data to reduce chunking.",
                                            MAX_TYPE_RUNS);
}

static bool run_body(struct collection *collection, struct api_response *response, GError **error)
{
    g_autoptr(json_t) body = api_json_body(collection->request, error);
    collection->items = body ? rest_need_list(body, "records", REST_MAX_RECORDS, error) : NULL;
    collection->all_or_none = rest_flag(body, "allOrNone");
    return collection->items && check_runs(collection->items, error) && run(collection, response, error);
}

bool rest_create_many(struct api_request *request, struct api_response *response, GError **error)
{
    return run_body(&(struct collection){request, .write = create_item}, response, error);
}

bool rest_update_many(struct api_request *request, struct api_response *response, GError **error)
{
    return run_body(&(struct collection){request, .write = update_item}, response, error);
}

bool rest_upsert_many(struct api_request *request, struct api_response *response, GError **error)
{
    const struct object *object = rest_need_object(request, request->args[0], error);
    const struct field *key = object ? rest_need_key(request, object, request->args[1], error) : NULL;
    return key && run_body(&(struct collection){request, .object = object, .key = key, .write = upsert_item},
                           response, error);
}

/* Puts a comma-separated parameter into `body` as a list, where a POST would have it. */
static bool read_list_parameter(struct api_request *request, const char *name, json_t *body, GError **error)
{
    const char *text = api_param(request, name);
    if (!text || !*text)
        return sf_fail(error, SF_MISSING_ARGUMENT, "The '%s' parameter is required", name);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_auto(GStrv) parts = g_strsplit(valid, ",", -1);
    json_t *list = json_array();
    for (char **part = parts; *part; part++)
        json_array_append_new(list, json_string(g_strstrip(*part)));
    json_object_set_new(body, name, list);
    return true;
}

bool rest_delete_many(struct api_request *request, struct api_response *response, GError **error)
{
    g_autoptr(json_t) body = json_object();
    if (!read_list_parameter(request, "ids", body, error))
        return false;
    const struct collection collection = {request, rest_need_list(body, "ids", REST_MAX_RECORDS, error),
                                          rest_param_flag(request, "allOrNone"), .write = delete_item};
    return collection.items && run(&collection, response, error);
}

static GStrv need_texts(const json_t *body, const char *key, GError **error)
{
    const json_t *list = rest_need_list(body, key, MAX_RETRIEVED, error);
    if (!list)
        return NULL;
    g_auto(GStrv) texts = g_new0(char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++) {
        texts[i] = g_strdup(json_string_value(json_array_get(list, i)));
        if (!texts[i]) {
            sf_fail(error, SF_JSON_PARSER_ERROR, "Every element of %s must be a string", key);
            return NULL;
        }
    }
    return g_steal_pointer(&texts);
}

static bool retrieve(struct api_request *request, const json_t *body, struct api_response *response,
                     GError **error)
{
    const struct object *object = rest_need_object(request, request->args[0], error);
    g_auto(GStrv) ids = object ? need_texts(body, "ids", error) : NULL;
    g_auto(GStrv) names = ids ? need_texts(body, "fields", error) : NULL;
    g_autoptr(GPtrArray) fields = names ? rest_select_fields(request, object, names, error) : NULL;
    if (!fields)
        return false;
    jw_array(response->body);
    for (char **id = ids; *id; id++) {
        g_autoptr(Record) found = records_get(request->org->records, *id);
        if (found && found->object == object)
            rest_write_record(response->body, request, found, fields);
        else
            jw_null(response->body);
    }
    jw_array_end(response->body);
    return true;
}

bool rest_get_many(struct api_request *request, struct api_response *response, GError **error)
{
    g_autoptr(json_t) body = json_object();
    return read_list_parameter(request, "ids", body, error) &&
           read_list_parameter(request, "fields", body, error) && retrieve(request, body, response, error);
}

bool rest_post_get_many(struct api_request *request, struct api_response *response, GError **error)
{
    g_autoptr(json_t) body = api_json_body(request, error);
    return body && retrieve(request, body, response, error);
}
