/* sObject collections: up to 200 records in one transaction, each with a result of its own. */
#include "sim/api/events/events.h"
#include "sim/api/rest/resources.h"

enum { MAX_TYPE_RUNS = 10, MAX_RETRIEVED = 2000 };

struct collection {
    struct api_request *request;
    const json_t *items;
    bool all_or_none;
    unsigned access;             /* that its records need; 0 for a delete, whose items are IDs */
    const struct object *object; /* of an upsert, with its */
    const struct field *key;
    bool (*write)(const struct collection *collection, const json_t *item, struct save_result *result);
};

void save_result_clear(struct save_result *result)
{
    record_free(result->given);
    g_clear_error(&result->error);
}

void rest_refuse_repeated_keys(struct save_result *results, size_t count, const struct field *key)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_exact = key->flags & FIELD_CASE_SENSITIVE || key->type == FIELD_ID;
    for (struct save_result *result = results; result < results + count; result++) {
        if (result->error || value_is_empty(&result->given->values[key->index]))
            continue;
        value_write_text(g_string_truncate(text, 0), key->type, &result->given->values[key->index]);
        char *folded = is_exact ? g_strdup(text->str) : g_utf8_strdown(text->str, -1);
        struct save_result *pair[] = {g_hash_table_lookup(firsts, folded), result};
        g_hash_table_insert(firsts, folded, result);
        for (size_t i = 0; pair[0] && i < G_N_ELEMENTS(pair); i++) {
            if (pair[i]->error)
                continue;
            sf_fail(&pair[i]->error, SF_DUPLICATE_VALUE, "Duplicate external id specified: %s", text->str);
            sf_blame(&pair[i]->error, key->name);
        }
    }
}

/* A platform event is published once the records have been kept. */
static const struct object *event_of(const struct collection *collection, const json_t *item)
{
    const char *type = rest_attribute(item, "type");
    return type && collection->access == AUTH_CREATE ? meta_event(collection->request->org->meta, type)
                                                     : NULL;
}

static struct record *read_item(const struct collection *collection, const json_t *item, GError **error)
{
    const struct object *object = rest_need_type(collection->request, item, error);
    if (!object || !rest_check_access(collection->request, object, collection->access, error))
        return NULL;
    if (!collection->object || object == collection->object)
        return rest_read_record(collection->request, object, item, error);
    sf_fail(error, SF_INVALID_TYPE, "Every record must be of type %s", collection->object->name);
    return NULL;
}

static bool create_item(const struct collection *collection, const json_t *item, struct save_result *result)
{
    result->created = true;
    return !result->given ||
           records_create(collection->request->org->records, result->given, result->id, &result->error);
}

static bool update_item(const struct collection *collection, const json_t *item, struct save_result *result)
{
    g_assert(result->given);
    if (!record_id(result->given))
        return sf_refuse(&result->error, SF_MISSING_ARGUMENT);
    g_strlcpy(result->id, record_id(result->given), sizeof result->id);
    return records_update(collection->request->org->records, result->id, result->given, &result->error);
}

static bool upsert_item(const struct collection *collection, const json_t *item, struct save_result *result)
{
    return records_upsert(collection->request->org->records, collection->key, result->given, result->id,
                          &result->created, &result->error);
}

static bool delete_item(const struct collection *collection, const json_t *item, struct save_result *result)
{
    const struct api_org *org = collection->request->org;
    char id[RECORD_ID_SIZE];
    if (!record_id_parse(id, json_string_value(item)))
        return sf_fail(&result->error, SF_MALFORMED_ID, "malformed id %s", json_string_value(item));
    memcpy(result->id, id, sizeof id);
    const struct object *object = meta_object_of_id(org->meta, id);
    return (!object || rest_check_access(collection->request, object, AUTH_DELETE, &result->error)) &&
           records_delete(org->records, id, &result->error);
}

/* Even an upsert that has failed says whether it was to create its record. */
static bool would_create(const struct collection *collection, const json_t *item)
{
    const struct field *key = collection->key;
    g_autoptr(Record) sought = record_new(collection->object);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)item, name, value)
        if (g_ascii_strcasecmp(name, key->name) == 0)
            record_parse_json(sought, key, value, NULL);
    bool has_key = !value_is_empty(&sought->values[key->index]);
    if (!has_key || key == collection->object->id)
        return !has_key && key == collection->object->id;
    g_autoptr(GPtrArray) matches =
        records_find(collection->request->org->records, collection->object, key, sought->values[key->index]);
    return matches->len == 0;
}

static void write_result(GString *out, const struct collection *collection, const json_t *item,
                         struct save_result *result)
{
    const struct object *event = result->error ? NULL : event_of(collection, item);
    if (event && events_publish_json(collection->request, event, item, out, &result->error))
        return;
    bool has_existed = *result->id && !result->created &&
                       !g_error_matches(result->error, SF_ERROR, SF_INVALID_CROSS_REFERENCE_KEY);
    if (result->error)
        rest_open_failure(out, has_existed ? result->id : NULL, result->error);
    else
        rest_open_success(out, result->id);
    if (collection->key)
        jw_put_boolean(out, "created", result->error ? would_create(collection, item) : result->created);
    jw_object_end(out);
}

/* Assumption: a value that cannot be read fails the request, not just its own record. */
static bool read_items(const struct collection *collection, struct save_result *results, GError **error)
{
    size_t count = json_array_size(collection->items);
    for (size_t i = 0; collection->access && i < count; i++) {
        const json_t *item = json_array_get(collection->items, i);
        results[i].given = event_of(collection, item) ? NULL : read_item(collection, item, &results[i].error);
        if (g_error_matches(results[i].error, SF_ERROR, SF_JSON_PARSER_ERROR)) {
            g_propagate_error(error, g_steal_pointer(&results[i].error));
            return false;
        }
    }
    if (collection->key)
        rest_refuse_repeated_keys(results, count, collection->key);
    return true;
}

static bool run(const struct collection *collection, struct api_response *response, GError **error)
{
    size_t count = json_array_size(collection->items);
    g_autofree struct save_result *results = g_new0(struct save_result, count);
    const GError *scripted = collection->request->scripted;
    bool has_failure = false;
    rest_begin(collection->request);
    bool is_read = read_items(collection, results, error);
    for (size_t i = 0; is_read && i < count; i++) {
        if (!results[i].error && scripted)
            results[i].error = g_error_copy(scripted);
        has_failure |= results[i].error ||
                       !collection->write(collection, json_array_get(collection->items, i), &results[i]);
    }
    bool is_kept =
        records_end(collection->request->org->records, is_read && !(has_failure && collection->all_or_none));

    jw_array(response->body);
    for (size_t i = 0; i < count; i++) {
        if (!is_kept && !results[i].error)
            sf_refuse(&results[i].error, SF_ALL_OR_NONE_OPERATION_ROLLED_BACK);
        write_result(response->body, collection, json_array_get(collection->items, i), &results[i]);
        save_result_clear(&results[i]);
    }
    jw_array_end(response->body);
    return is_read;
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
    return run_body(&(struct collection){request, .access = AUTH_CREATE, .write = create_item}, response,
                    error);
}

bool rest_update_many(struct api_request *request, struct api_response *response, GError **error)
{
    return run_body(&(struct collection){request, .access = AUTH_EDIT, .write = update_item}, response,
                    error);
}

bool rest_upsert_many(struct api_request *request, struct api_response *response, GError **error)
{
    const struct object *object = rest_need_object(request, request->args[0], error);
    const struct field *key = object ? rest_need_key(request, object, request->args[1], error) : NULL;
    return key && run_body(&(struct collection){request, .object = object, .key = key,
                                                .access = AUTH_CREATE | AUTH_EDIT, .write = upsert_item},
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
        g_autoptr(Record) found = records_get_as(request->org->records, *id, request->user->id);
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
