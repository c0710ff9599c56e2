/* Several requests in one: `composite`, whose parts can use each other's replies and be rolled back together,
 * and `composite/batch`, whose parts stand alone. */
#include "base/json_text.h"
#include "sim/api/rest/references.h"
#include "sim/api/rest/resources.h"

enum { MAX_PARTS = 25, MAX_QUERIES_AND_COLLECTIONS = 5 };

static const json_t *need_parts(const json_t *body, const char *key, GError **error)
{
    const json_t *parts = rest_need_list(body, key, MAX_PARTS, error);
    for (size_t i = 0; i < json_array_size(parts); i++) {
        if (!json_text(json_array_get(parts, i), "method") || !json_text(json_array_get(parts, i), "url")) {
            sf_fail(error, SF_JSON_PARSER_ERROR, "Each element of %s needs a method and a url", key);
            return NULL;
        }
    }
    return parts;
}

static bool check_composite(const json_t *parts, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(parts); i++) {
        const char *name = json_text(json_array_get(parts, i), "referenceId");
        if (!name || !g_ascii_isalnum(*name) ||
            name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_")])
            return sf_fail(
                error, SF_JSON_PARSER_ERROR,
                "Provided referenceId ('%s') must start with a letter or a number, and it can contain only "
                "letters, numbers and underscores ('_').",
                name ? name : "");
        if (!g_hash_table_add(names, (char *)name))
            return sf_fail(error, SF_INVALID_INPUT, "Duplicate ReferenceId provided in the request: %s",
                           name);
    }
    return true;
}

static void refuse_part(struct api_response *reply, const GError *why)
{
    api_response_clear(reply);
    api_response_init(reply);
    reply->status = sf_row_of(why)->status;
    sf_write_body(reply->body, why);
}

static void halt_part(struct api_response *reply, enum sf_code code)
{
    g_autoptr(GError) why = NULL;
    sf_refuse(&why, code);
    refuse_part(reply, why);
}

static void put_reply(GString *out, const char *key, const struct api_response *reply)
{
    if (reply->body->len && strstr(reply->content_type, "json"))
        jw_put_raw(out, key, reply->body->str, reply->body->len);
    else
        jw_put_string(out, key, reply->body->len ? reply->body->str : NULL);
}

/* A collection answers 200 even when a record has failed. */
static bool has_failed_record(const json_t *reply)
{
    for (size_t i = 0; i < json_array_size(reply); i++)
        if (json_is_false(json_object_get(json_array_get(reply, i), "success")))
            return true;
    return false;
}

/* Returns whether all of the part succeeded. */
static bool run_part(const struct api_request *request, const json_t *part, json_t *replies, int *heavy_count,
                     struct api_response *reply)
{
    const json_t *body = json_object_get(part, "body");
    g_autoptr(GString) url = g_string_new(NULL);
    g_autoptr(GString) filled = g_string_new(NULL);
    g_autoptr(GError) refusal = NULL;
    bool is_heavy =
        strstr(json_text(part, "url"), ".0/query") || strstr(json_text(part, "url"), ".0/composite/sobjects");
    *heavy_count += is_heavy;
    if (is_heavy && *heavy_count > MAX_QUERIES_AND_COLLECTIONS)
        sf_fail(&refusal, SF_PROCESSING_HALTED,
                "Limit number of query or Collections in Rest Operations reached.");
    bool has_url = !refusal && references_fill_url(url, json_text(part, "url"), replies, &refusal);
    if (!has_url || (body && !references_fill_body(filled, body, replies, &refusal))) {
        refuse_part(reply, refusal);
        return false;
    }
    struct api_request parent = *request;
    parent.part_headers = json_object_get(part, "httpHeaders");
    router_dispatch(&parent, json_text(part, "method"), url->str, body ? filled->str : NULL, reply);
    if (reply->status >= 300 && reply->status != 304)
        return false;
    json_t *parsed = json_loadb(reply->body->str, reply->body->len, 0, NULL);
    if (parsed)
        json_object_set_new(replies, json_text(part, "referenceId"), parsed);
    return !has_failed_record(parsed);
}

static void write_part(GString *out, const json_t *part, const struct api_response *reply)
{
    jw_object(out);
    put_reply(out, "body", reply);
    jw_put_object(out, "httpHeaders");
    for (guint i = 0; reply->headers && i < reply->headers->len; i += 2)
        jw_put_string(out, reply->headers->pdata[i], reply->headers->pdata[i + 1]);
    jw_object_end(out);
    jw_put_integer(out, "httpStatusCode", reply->status);
    jw_put_string(out, "referenceId", json_text(part, "referenceId"));
    jw_object_end(out);
}

/* In the reply of the collection that caused a rollback, the records that had succeeded were not kept either.
 */
static void withdraw_successes(struct api_response *reply)
{
    g_autoptr(json_t) results = json_loadb(reply->body->str, reply->body->len, 0, NULL);
    g_autoptr(GError) why = NULL;
    sf_refuse(&why, SF_ALL_OR_NONE_OPERATION_ROLLED_BACK);
    GString *out = g_string_truncate(reply->body, 0);
    jw_array(out);
    for (size_t i = 0; i < json_array_size(results); i++) {
        if (json_is_false(json_object_get(json_array_get(results, i), "success"))) {
            jw_json(out, json_array_get(results, i));
        } else {
            rest_open_failure(out, NULL, why);
            jw_object_end(out);
        }
    }
    jw_array_end(out);
}

bool rest_composite(struct api_request *request, struct api_response *response, GError **error)
{
    g_autoptr(json_t) body = api_json_body(request, error);
    const json_t *parts = body ? need_parts(body, "compositeRequest", error) : NULL;
    if (!parts || !check_composite(parts, error))
        return false;

    size_t count = json_array_size(parts);
    size_t culprit = count; /* the part that rolled the rest back */
    bool all_or_none = rest_flag(body, "allOrNone");
    g_autoptr(json_t) by_reference = json_object();
    int heavy_count = 0;
    struct api_response replies[MAX_PARTS];
    if (all_or_none)
        rest_begin(request);
    for (size_t i = 0; i < count; i++) {
        api_response_init(&replies[i]);
        if (culprit == count &&
            !run_part(request, json_array_get(parts, i), by_reference, &heavy_count, &replies[i]) &&
            all_or_none)
            culprit = i;
    }
    if (all_or_none)
        records_end(request->org->records, culprit == count);

    jw_object(response->body);
    jw_put_array(response->body, "compositeResponse");
    for (size_t i = 0; i < count; i++) {
        if (culprit < count && i != culprit)
            halt_part(&replies[i], SF_PROCESSING_HALTED);
        else if (i == culprit && replies[i].status < 300)
            withdraw_successes(&replies[i]);
        write_part(response->body, json_array_get(parts, i), &replies[i]);
        api_response_clear(&replies[i]);
    }
    jw_array_end(response->body);
    jw_object_end(response->body);
    return true;
}

/* Its URL starts at the version, as in "v66.0/limits". */
static void run_batch_part(const struct api_request *request, const json_t *part, struct api_response *reply)
{
    static const char root[] = "/services/data/";
    const char *url = json_text(part, "url");
    const json_t *input = json_object_get(part, "richInput");
    g_autofree char *whole =
        g_str_has_prefix(url, root) ? g_strdup(url) : g_strconcat(root, url + (*url == '/'), NULL);
    g_autofree char *body = input ? jw_dump(input) : NULL;
    router_dispatch(request, json_text(part, "method"), whole, body, reply);
}

bool rest_batch(struct api_request *request, struct api_response *response, GError **error)
{
    g_autoptr(json_t) body = api_json_body(request, error);
    const json_t *parts = body ? need_parts(body, "batchRequests", error) : NULL;
    if (!parts)
        return false;

    g_autoptr(GString) results = g_string_new("[");
    bool has_errors = false;
    for (size_t i = 0; i < json_array_size(parts); i++) {
        struct api_response reply;
        api_response_init(&reply);
        if (has_errors && rest_flag(body, "haltOnError")) {
            halt_part(&reply, SF_BATCH_PROCESSING_HALTED);
        } else {
            router_count_calls(request->org->router, i > 0);
            run_batch_part(request, json_array_get(parts, i), &reply);
        }
        has_errors |= reply.status >= 400;
        jw_object(results);
        jw_put_integer(results, "statusCode", reply.status);
        put_reply(results, "result", &reply);
        jw_object_end(results);
        api_response_clear(&reply);
    }
    jw_array_end(results);
    jw_object(response->body);
    jw_put_boolean(response->body, "hasErrors", has_errors);
    jw_put_raw(response->body, "results", results->str, results->len);
    jw_object_end(response->body);
    return true;
}
