#include "sender/source/schema_cache.h"

struct schema_cache {
    const struct pubsub_caller *caller;
    schema_cache_done_fn *done;
    void *data;
    GHashTable *entries; /* by ID */

    struct rpc_call *call;
    char *id; /* of the last fetch */
    char *json;
    unsigned refusals;
    struct timer timeout;
};

static void free_entry(void *data)
{
    struct schema_entry *entry = data;
    g_clear_pointer(&entry->schema, event_schema_free);
    g_free(entry->problem);
    g_free(entry);
}

struct schema_cache *schema_cache_new(const struct pubsub_caller *caller, schema_cache_done_fn *done,
                                      void *data)
{
    struct schema_cache *cache = g_new(struct schema_cache, 1);
    *cache = (struct schema_cache){caller, done, data,
                                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_entry)};
    return cache;
}

void schema_cache_cancel(struct schema_cache *cache)
{
    g_clear_pointer(&cache->call, rpc_call_cancel);
    g_clear_pointer(&cache->json, g_free);
    timer_stop(&cache->timeout);
}

void schema_cache_free(struct schema_cache *cache)
{
    schema_cache_cancel(cache);
    g_hash_table_unref(cache->entries);
    g_free(cache->id);
    g_free(cache);
}

static void on_message(const uint8_t *bytes, size_t length, void *data)
{
    struct schema_cache *cache = data;
    Eventbus__V1__SchemaInfo *info = eventbus__v1__schema_info__unpack(NULL, length, bytes);
    if (!info)
        return;
    g_free(cache->json);
    cache->json = g_strdup(info->schema_json);
    eventbus__v1__schema_info__free_unpacked(info, NULL);
}

static void add_entry(struct schema_cache *cache, const char *json, const char *refusal)
{
    g_autoptr(GError) error = NULL;
    struct schema_entry *entry = g_new0(struct schema_entry, 1);
    entry->schema = json ? event_schema_parse(json, &error) : NULL;
    if (!entry->schema)
        entry->problem = g_strdup(error ? error->message : refusal);
    if (g_hash_table_size(cache->entries) >= SCHEMAS_MAX)
        g_hash_table_remove_all(cache->entries);
    g_hash_table_insert(cache->entries, g_strdup(cache->id), entry);
}

static void on_end(const struct rpc_status *status, void *data)
{
    struct schema_cache *cache = data;
    g_autofree char *json = g_steal_pointer(&cache->json);
    cache->call = NULL;
    timer_stop(&cache->timeout);
    struct feed_trouble trouble = pubsub_call_trouble(cache->caller, status);
    cache->refusals =
        strcmp(trouble.code, PUBSUB_ERROR_PREFIX "schema.api.unavailable") == 0 ? cache->refusals + 1 : 0;
    if (json || !*cache->id || cache->refusals >= SCHEMA_MAX_ATTEMPTS) {
        cache->refusals = 0;
        add_entry(cache, json, trouble.text);
        cache->done(NULL, cache->data);
        return;
    }
    if (trouble.type == ERROR_SUBSCRIPTION)
        trouble.type = ERROR_DECODING;
    cache->done(&trouble, cache->data);
}

static void on_timeout(void *data)
{
    struct schema_cache *cache = data;
    schema_cache_cancel(cache);
    cache->done(&(struct feed_trouble){REMEDY_WAIT, ERROR_CONNECTION, "TIMED_OUT",
                                       "The org did not send a schema in time"},
                cache->data);
}

const struct schema_entry *schema_cache_find(struct schema_cache *cache, const char *id)
{
    static const struct rpc_call_callbacks callbacks = {on_message, on_end};
    const struct schema_entry *entry = g_hash_table_lookup(cache->entries, id);
    if (entry || cache->call)
        return entry;
    g_free(cache->id);
    cache->id = g_strdup(id);
    Eventbus__V1__SchemaRequest request = EVENTBUS__V1__SCHEMA_REQUEST__INIT;
    request.schema_id = cache->id;
    cache->call = pubsub_call_unary(cache->caller, "GetSchema", &request.base, &callbacks, cache);
    timer_start(cache->caller->channel->loop, &cache->timeout, PUBSUB_ANSWER_MS, on_timeout, cache);
    return NULL;
}
