#include "conformance/import/import.h"

#include "base/instant.h"
#include "conformance/import/fields.h"
#include "conformance/world.h"
#include "sim/org.h"
#include "sim/org_file.h"
#include "wire/record_id.h"

#include <inttypes.h>

/* Names for what the messages do not name. */
#define UNNAMED "Imported"

static const struct {
    const char *event_type;
    const char *topic; /* where a message names none */
} kinds[] = {
    [CAPTURE_PLATFORM] = {"platform-event", "/event/" UNNAMED "__e"},
    [CAPTURE_CHANGE] = {"change-data-capture", "/data/ChangeEvents"},
    [CAPTURE_PUSH_TOPIC] = {"push-topic", "/topic/" UNNAMED},
    [CAPTURE_GENERIC] = {"generic", "/u/imported"},
};

struct draft {
    const struct import_options *options;
    const struct node *base; /* the definition of the org that it extends */
    const struct meta *meta;
    struct mask *mask;
    struct field_book *book;
    json_t *org, *steps;
    json_t *channels; /* the sender's, by the channel in their messages */
    json_t *seen;     /* a set of events and rows */
    int64_t first_ms, now_ms;
    unsigned events, row_messages;
};

/* The member under `key`, which `empty` becomes if there is none. Takes `empty`. */
static json_t *member(json_t *object, const char *key, json_t *empty)
{
    if (json_object_get(object, key))
        json_decref(empty);
    else
        json_object_set_new(object, key, empty);
    return json_object_get(object, key);
}

static json_t *section(json_t *object, const char *key)
{
    return member(object, key, json_object());
}

static void list_once(json_t *list, const char *text)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        if (g_strcmp0(json_string_value(json_array_get(list, i)), text) == 0)
            return;
    json_array_append_new(list, json_string(text));
}

/* A list replaces the base org's, so it starts as a copy. */
static void extend_list(struct draft *draft, const char *key, const char *text)
{
    const struct node *base = node_get(draft->base, key);
    list_once(member(draft->org, key, node_count(base) ? node_to_json(base) : json_array()), text);
}

/* Takes `key`. */
static bool is_new(struct draft *draft, char *key)
{
    bool known = json_object_get(draft->seen, key);
    json_object_set_new(draft->seen, key, json_true());
    g_free(key);
    return !known;
}

static bool is_managed(const struct capture *capture)
{
    return capture->channel && capture->channel[0] != '/';
}

static const char *topic_of(const struct draft *draft, const struct capture *capture)
{
    if (capture->channel && !is_managed(capture))
        return capture->channel;
    if (draft->options->channel)
        return draft->options->channel;
    const struct node *known =
        capture->channel ? node_get(node_get(draft->base, "managedSubscriptions"), capture->channel) : NULL;
    return node_text(known, "topicName", kinds[capture->kind].topic);
}

static const char *first_id(const struct capture *capture)
{
    const json_t *fields =
        capture->kind == CAPTURE_ROWS ? json_array_get(capture->values, 0) : capture->values;
    const json_t *id = json_array_get(json_object_get(capture->header, "recordIds"), 0);
    const char *text = json_string_value(id ? id : json_object_get(fields, "Id"));
    return text && strlen(text) >= RECORD_ID_SHORT_LENGTH ? text : NULL;
}

/* The name of the object or event that its fields belong to. */
static char *find_object(const struct draft *draft, const struct capture *capture)
{
    const char *topic = topic_of(draft, capture);
    if (capture->kind == CAPTURE_PLATFORM)
        return g_strdup(g_str_has_suffix(topic, "__e") ? strrchr(topic, '/') + 1 : UNNAMED "__e");
    const struct object *object =
        first_id(capture) ? meta_object_of_id(draft->meta, first_id(capture)) : NULL;
    return g_strdup(object ? object->name : UNNAMED "__c");
}

static void learn(struct draft *draft, struct capture *capture)
{
    size_t i;
    json_t *row;
    if (!capture->object)
        capture->object = find_object(draft, capture);
    json_array_foreach (capture->values, i, row)
        field_book_learn(draft->book, capture->object, row, capture->xml);
    field_book_learn(draft->book, capture->object, capture->values, capture->xml);
}

static void define_object(struct draft *draft, const struct capture *capture)
{
    bool is_event = capture->kind == CAPTURE_PLATFORM;
    bool known = meta_object(draft->meta, capture->object) || meta_event(draft->meta, capture->object);
    if (capture->kind == CAPTURE_GENERIC || !is_new(draft, g_strdup(capture->object)))
        return;
    g_autoptr(json_t) fields = field_book_define(draft->book, capture->object);
    if (known && json_object_size(fields) == 0)
        return;
    json_t *definition = section(section(draft->org, is_event ? "events" : "objects"), capture->object);
    if (!known && !is_event && first_id(capture))
        json_object_set_new(definition, "keyPrefix",
                            json_stringn(first_id(capture), RECORD_ID_PREFIX_LENGTH));
    json_object_set(definition, "fields", fields);
}

static void define_topic(struct draft *draft, const struct capture *capture, const char *topic)
{
    const char *name = strrchr(topic, '/') + 1;
    if (capture->kind == CAPTURE_GENERIC)
        extend_list(draft, "streamingChannels", topic);
    else if (capture->kind == CAPTURE_PUSH_TOPIC)
        json_object_set_new(section(draft->org, "pushTopics"), name,
                            json_sprintf("SELECT Id, CreatedDate FROM %s", capture->object));
    else if (g_str_has_suffix(name, "__chn"))
        section(section(section(section(draft->org, "channels"), name), "members"), capture->object);
    else if (capture->kind == CAPTURE_CHANGE)
        extend_list(draft, "changeDataCapture", capture->object);
    if (is_managed(capture))
        json_object_set_new(section(section(draft->org, "managedSubscriptions"), capture->channel),
                            "topicName", json_string(topic));
}

static void add_channel(struct draft *draft, const char *key, json_t *settings, bool xml)
{
    if (xml)
        json_object_set_new(settings, "payloadFormat", json_string("xml"));
    json_object_update_missing(section(draft->channels, key), settings);
    json_decref(settings);
}

static void subscribe(struct draft *draft, const struct capture *capture, const char *topic)
{
    json_t *settings = json_pack("{ss}", "eventType", kinds[capture->kind].event_type);
    if (is_managed(capture))
        json_object_update_new(settings, json_pack("{ssss}", "subscriptionModel", "salesforce-managed",
                                                   "managedSubscriptionName", capture->channel));
    else
        json_object_set_new(settings, "channelName", json_string(topic));
    if (capture->cometd && capture->kind <= CAPTURE_CHANGE)
        json_object_set_new(settings, "transport", json_string("cometd"));
    add_channel(draft, is_managed(capture) ? capture->channel : topic, settings, capture->xml);
}

static void pass_time(struct draft *draft, int64_t time_ms)
{
    if (draft->first_ms == 0)
        draft->first_ms = draft->now_ms = time_ms;
    if (time_ms <= draft->now_ms)
        return;
    g_autofree char *gap = instant_format_duration(time_ms - draft->now_ms);
    json_array_append_new(draft->steps, json_pack("{ss}", "advance", gap));
    draft->now_ms = time_ms;
}

static json_t *write_emit(struct draft *draft, const struct capture *capture, const char *topic)
{
    bool by_object = capture->kind <= CAPTURE_CHANGE;
    json_t *emit = json_pack("{sssI}", by_object ? "object" : "channel", by_object ? capture->object : topic,
                             "replayId", (json_int_t)capture->replay_id);
    const char *key;
    json_t *value;
    json_object_foreach (capture->header, key, value)
        json_object_set_new(emit, key, field_literal(value));
    if (capture->kind == CAPTURE_GENERIC)
        json_object_set_new(emit, "payload",
                            draft->mask ? mask_value(draft->mask, FIELD_TEXT, capture->values)
                                        : field_literal(capture->values));
    else if (json_object_size(capture->values) > 0)
        json_object_set_new(emit, "fields", field_book_write(draft->book, capture->object, capture->values));
    return json_pack("{so}", "emit", emit);
}

static void add_event(struct draft *draft, const struct capture *capture)
{
    const char *topic = topic_of(draft, capture);
    g_autofree char *ids = jw_dump(json_object_get(capture->header, "recordIds"));
    define_topic(draft, capture, topic);
    subscribe(draft, capture, topic);
    if (!is_new(draft, g_strdup_printf("%s %" PRId64 " %s",
                                       capture->kind <= CAPTURE_CHANGE ? capture->object : topic,
                                       capture->replay_id, ids)))
        return;
    pass_time(draft, capture->time_ms);
    json_array_append_new(draft->steps, write_emit(draft, capture, topic));
    draft->events++;
}

static char *write_query(const struct capture *capture)
{
    GString *query = g_string_new("SELECT");
    const char *name, *separator = "";
    json_t *value;
    json_object_foreach (json_array_get(capture->values, 0), name, value) {
        g_string_append_printf(query, "%s %s", separator, name);
        separator = ",";
    }
    g_string_append_printf(query, " FROM %s", capture->object);
    return g_string_free(query, false);
}

/* The query may not have selected what every record must have. */
static void complete_row(const struct draft *draft, const char *object_name, json_t *row)
{
    const struct object *object = meta_object(draft->meta, object_name);
    for (size_t i = 0; object && i < object->field_count; i++) {
        const struct field *field = object->fields[i];
        if ((field->flags & (FIELD_REQUIRED | FIELD_READ_ONLY)) == FIELD_REQUIRED &&
            field->type == FIELD_TEXT)
            member(row, field->name, json_string("not captured"));
    }
}

static void add_rows(struct draft *draft, const struct capture *capture)
{
    g_autofree char *query = write_query(capture);
    json_t *records = member(section(draft->org, "records"), capture->object, json_array());
    json_t *interfaces = section(section(section(draft->org, "skyvva"), UNNAMED), "interfaces");
    member(interfaces, capture->object, json_pack("{ss}", "query", query));
    add_channel(draft, capture->object,
                json_pack("{ss ss ss ss sI s{ss}}", "processingMode", "schedule", "integration", UNNAMED,
                          "interface", capture->object, "processingPackageSize", "custom",
                          "customPackageSize", (json_int_t)MAX(json_array_size(capture->values), 1),
                          "scheduler", "every", "24h"),
                capture->xml);
    size_t i;
    json_t *row;
    json_array_foreach (capture->values, i, row) {
        const char *id = json_string_value(json_object_get(row, "Id"));
        if (id && !is_new(draft, g_strconcat("row ", id, NULL)))
            continue;
        json_t *record = field_book_write(draft->book, capture->object, row);
        complete_row(draft, capture->object, record);
        json_array_append_new(records, record);
    }
    draft->row_messages++;
}

static int compare_replay_ids(const void *a, const void *b)
{
    const struct capture *left = *(struct capture *const *)a, *right = *(struct capture *const *)b;
    int by_channel = g_strcmp0(left->channel, right->channel);
    return by_channel ? by_channel
                      : (left->replay_id > right->replay_id) - (left->replay_id < right->replay_id);
}

static int compare_turns(const void *a, const void *b)
{
    const struct capture *left = *(struct capture *const *)a, *right = *(struct capture *const *)b;
    return (left->time_ms > right->time_ms) - (left->time_ms < right->time_ms);
}

/* By time, except that each channel keeps the order of its replay IDs. Both sorts are stable. */
static void put_in_order(GPtrArray *captures)
{
    g_ptr_array_sort(captures, compare_replay_ids);
    for (unsigned i = 1; i < captures->len; i++) {
        struct capture *before = captures->pdata[i - 1], *capture = captures->pdata[i];
        if (g_strcmp0(before->channel, capture->channel) == 0)
            capture->time_ms = MAX(capture->time_ms, before->time_ms);
    }
    g_ptr_array_sort(captures, compare_turns);
}

static json_t *write_sender(const struct draft *draft)
{
    if (json_object_size(draft->channels) == 1)
        return json_incref(json_object_iter_value(json_object_iter(draft->channels)));
    json_t *list = json_array(), *settings;
    const char *key;
    json_object_foreach (draft->channels, key, settings) {
        json_t *named = json_pack("{so}", "name", json_sprintf("channel-%zu", json_array_size(list) + 1));
        json_object_update(named, settings);
        json_array_append_new(list, named);
    }
    return list;
}

static json_t *write_scenario(struct draft *draft, GPtrArray *captures)
{
    int64_t lowest = INT64_MAX;
    for (unsigned i = 0; i < captures->len; i++)
        learn(draft, captures->pdata[i]);
    json_array_append_new(draft->steps, json_pack("{s{}}", "start"));
    for (unsigned i = 0; i < captures->len; i++) {
        const struct capture *capture = captures->pdata[i];
        define_object(draft, capture);
        if (capture->kind == CAPTURE_ROWS) {
            add_rows(draft, capture);
        } else {
            add_event(draft, capture);
            lowest = MIN(lowest, capture->replay_id);
        }
    }
    if (draft->events > 0)
        json_object_set_new(draft->org, "replayIds", json_pack("{sI}", "base", (json_int_t)lowest - 1));
    if (draft->row_messages > 0)
        json_array_append_new(draft->steps, json_pack("{s{}}", "trigger"));
    json_array_append_new(draft->steps, json_pack("{s{s{si}}}", "expect", "target", "$gte",
                                                  (int)draft->events + (draft->row_messages > 0)));

    char clock[INSTANT_SIZE];
    return json_pack("{ss ss* sO so sO}", "name",
                     draft->options->name ? draft->options->name : "Captured messages reach the target",
                     "clock", draft->first_ms ? instant_format(draft->first_ms, clock) : NULL, "org",
                     draft->org, "sender", write_sender(draft), "steps", draft->steps);
}

struct node *import_scenario(GPtrArray *captures, const struct import_options *options, GError **error)
{
    const char *base_name = options->org ? options->org : "default";
    g_autoptr(Node) base = org_file_load(base_name, error);
    struct world *world = base ? world_new(&(struct world_options){0}, base, error) : NULL;
    if (!world)
        return NULL;
    g_autoptr(json_t) org = json_pack("{ss}", "extends", base_name);
    g_autoptr(json_t) steps = json_array();
    g_autoptr(json_t) channels = json_object();
    g_autoptr(json_t) seen = json_object();
    struct mask *mask = options->masked ? mask_new() : NULL;
    struct draft draft = {options, base,  world->org->meta, mask, field_book_new(world->org->meta, mask),
                          org,     steps, channels,         seen};

    put_in_order(captures);
    g_autoptr(json_t) scenario = write_scenario(&draft, captures);
    field_book_free(draft.book);
    g_clear_pointer(&mask, mask_free);
    world_free(world);
    return node_from_json(scenario, NULL);
}
