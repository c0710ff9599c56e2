/* The org keys `pushTopics` and `streamingChannels`, written as records. Only what a definition changes is
 * written, so an edit made through the API stands until the definition itself says something new. */
#include "base/jw.h"
#include "base/yaml.h"
#include "sim/db/database.h"
#include "sim/streaming/internal.h"

/* A key of a PushTopic's long form, and the field that it sets. */
struct topic_key {
    struct shape_key key;
    const char *field;
    const char *fallback;
};

static const struct topic_key topic_keys[] = {
    {{"query", &shape_text, "The SOQL query.", true}, "Query"},
    {{"notifyForFields", SHAPE_WORDS("All", "Referenced", "Select", "Where"),
      "Which fields an update must change. Default `Referenced`."},
     "NotifyForFields",
     "Referenced"},
    {{"notifyForOperationCreate", &shape_boolean, "Default true."}, "NotifyForOperationCreate", "true"},
    {{"notifyForOperationUpdate", &shape_boolean, "Default true."}, "NotifyForOperationUpdate", "true"},
    {{"notifyForOperationDelete", &shape_boolean, "Default true."}, "NotifyForOperationDelete", "true"},
    {{"notifyForOperationUndelete", &shape_boolean, "Default true."}, "NotifyForOperationUndelete", "true"},
    {{"isActive", &shape_boolean, "False pauses the topic."}, "IsActive", "true"},
    {{"apiVersion", &shape_number, "Default 66.0."}, "ApiVersion", "66.0"},
    {{"description", &shape_text, "None by default."}, "Description"},
    {{0}},
};

static const struct shape topic_shape = {SHAPE_RECORD, "PushTopic", .keys = &topic_keys[0].key,
                                         .stride = sizeof topic_keys[0]};

const struct shape streaming_push_topics_shape = {SHAPE_MAP,
                                                  .item = SHAPE_EITHER_OF(&shape_text, &topic_shape)};

static bool is_same(const struct node *a, const struct node *b)
{
    g_autoptr(json_t) first = a ? node_to_json(a) : NULL;
    g_autoptr(json_t) second = b ? node_to_json(b) : NULL;
    return json_equal(first, second);
}

static bool lists(const struct node *list, const char *text)
{
    node_foreach (list, entry) {
        if (g_str_equal(node_text(entry->value, NULL, ""), text))
            return true;
    }
    return false;
}

static void delete_named(const struct streaming *streaming, const char *object_name, const char *name)
{
    const struct object *object = meta_object(streaming->meta, object_name);
    g_autoptr(GPtrArray) found = records_find(streaming->records, object, object->name_field,
                                              (struct value){VALUE_TEXT, .text = name});
    if (found->len > 0)
        records_delete(streaming->records, record_id(found->pdata[0]), NULL);
}

static bool fill_topic(struct record *row, const struct node *given, GError **error)
{
    for (const struct topic_key *key = topic_keys; key->key.name; key++) {
        bool short_form = key == topic_keys && node_is(given, NODE_SCALAR);
        const char *text = short_form ? given->text : node_text(given, key->key.name, key->fallback);
        if (!record_parse(row, object_field(row->object, key->field), text, error))
            return false;
    }
    return true;
}

/* Salesforce's refusal of an unknown object or field does not say what might have been meant; this does. */
static bool check_names(const struct streaming *streaming, const char *query, const char *field,
                        const struct node *at, GError **error)
{
    g_autoptr(soql_tree) tree = query ? soql_parse(query, NULL) : NULL;
    if (!tree)
        return true;
    const struct object *object = meta_need_object(streaming->meta, tree->select->object, at, error);
    return object && (!*field || object_need_field(object, field, at, error));
}

static bool explain(const struct streaming *streaming, const struct record *row, const char *name,
                    const struct node *at, const GError *refusal, GError **error)
{
    bool names_unknown = refusal->code == SF_INVALID_FIELD && g_str_equal(row->object->name, PUSH_TOPIC);
    if (names_unknown && !check_names(streaming, record_text(row, "Query"), sf_blamed(refusal), at, error))
        return false;
    return node_fail(at, error, "%s \"%s\": %s", row->object->name, name, refusal->message);
}

/* `topic` is NULL for a generic channel. */
static bool write_named(const struct streaming *streaming, const struct node *name, const struct node *topic,
                        GError **error)
{
    const struct object *object = meta_object(streaming->meta, topic ? PUSH_TOPIC : STREAMING_CHANNEL);
    const char *text = node_text(name, NULL, "");
    g_autoptr(Record) row = record_new(object);
    g_autoptr(GError) refusal = NULL;
    char id[RECORD_ID_SIZE];
    bool created = false;
    bool is_filled =
        record_parse(row, object->name_field, text, &refusal) && (!topic || fill_topic(row, topic, &refusal));
    if (is_filled && records_upsert(streaming->records, object->name_field, row, id, &created, &refusal))
        return true;
    return explain(streaming, row, text, topic ? topic : name, refusal, error);
}

static void delete_dropped(const struct streaming *streaming, const struct node *earlier,
                           const struct node *now)
{
    node_foreach (node_get(earlier, "pushTopics"), entry) {
        if (!node_get(node_get(now, "pushTopics"), entry->key->text))
            delete_named(streaming, PUSH_TOPIC, entry->key->text);
    }
    node_foreach (node_get(earlier, "streamingChannels"), entry) {
        if (!lists(node_get(now, "streamingChannels"), entry->value->text))
            delete_named(streaming, STREAMING_CHANNEL, entry->value->text);
    }
}

static bool write_changed(const struct streaming *streaming, const struct node *earlier,
                          const struct node *now, GError **error)
{
    node_foreach (node_get(now, "pushTopics"), entry) {
        if (!is_same(node_get(node_get(earlier, "pushTopics"), entry->key->text), entry->value) &&
            !write_named(streaming, entry->key, entry->value, error))
            return false;
    }
    node_foreach (node_get(now, "streamingChannels"), entry) {
        if (!lists(node_get(earlier, "streamingChannels"), node_text(entry->value, NULL, "")) &&
            !write_named(streaming, entry->value, NULL, error))
            return false;
    }
    return true;
}

/* A `define` cannot take away what the query of one of the definition's own topics needs. */
static bool check_all_fit(const struct streaming *streaming, const struct node *definition, GError **error)
{
    node_foreach (node_get(definition, "pushTopics"), entry) {
        g_autoptr(Record) row = record_new(meta_object(streaming->meta, PUSH_TOPIC));
        g_autoptr(GError) refusal = NULL;
        struct push_topic *topic =
            fill_topic(row, entry->value, &refusal) ? push_topic_new(streaming->meta, row, &refusal) : NULL;
        if (!topic)
            return explain(streaming, row, entry->key->text, entry->value, refusal, error);
        push_topic_free(topic);
    }
    return true;
}

/* The two keys as an earlier process last applied them to this data folder, as a new reference; or NULL. */
static struct node *recall_keys(const struct streaming *streaming)
{
    if (!streaming->env.db->folder)
        return NULL;
    database_run(streaming->env.db,
                 "CREATE TABLE IF NOT EXISTS _streaming (id INTEGER PRIMARY KEY, keys TEXT NOT NULL)");
    g_autoptr(sqlite3_stmt) row = database_prepare(streaming->env.db, "SELECT keys FROM _streaming");
    const char *text = database_step(row) ? sqlite_text(row, 0) : NULL;
    return text ? yaml_parse("the data folder", text, strlen(text), NULL) : NULL;
}

static void keep_keys(const struct streaming *streaming, const struct node *definition)
{
    if (!streaming->env.db->folder)
        return;
    g_autoptr(Node) keys = node_new(NODE_MAP, NULL);
    static const char *const names[] = {"pushTopics", "streamingChannels"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (node_get(definition, names[i]))
            node_put(keys, names[i], node_ref(node_get(definition, names[i])));
    }
    g_autoptr(GString) text = g_string_new(NULL);
    yaml_write(text, keys);
    database_run(streaming->env.db, "REPLACE INTO _streaming VALUES (1, %Q)", text->str);
}

/* What an org file has dropped between two processes stays, with its events. */
bool streaming_write_records(void *self, const struct node *definition, GError **error)
{
    const struct streaming *streaming = self;
    g_autoptr(Node) earlier = streaming->defined ? node_ref(streaming->defined) : recall_keys(streaming);
    delete_dropped(streaming, streaming->defined, definition);
    if (!write_changed(streaming, earlier, definition, error) ||
        (streaming->defined && !check_all_fit(streaming, definition, error)))
        return false;
    keep_keys(streaming, definition);
    return true;
}
