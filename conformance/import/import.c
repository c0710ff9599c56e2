#include "conformance/import/import.h"

#include "base/instant.h"
#include "base/json_text.h"
#include "conformance/import/draft.h"
#include "conformance/import/order.h"
#include "conformance/import/rows.h"
#include "conformance/world.h"
#include "sim/org.h"
#include "sim/org_file.h"
#include "wire/record_id.h"

static const struct {
    const char *event_type;
    const char *topic; /* where a message names none */
} kinds[] = {
    [CAPTURE_PLATFORM] = {"platform-event", NULL},
    [CAPTURE_CHANGE] = {"change-data-capture", "/data/ChangeEvents"},
    [CAPTURE_PUSH_TOPIC] = {"push-topic", "/topic/" UNNAMED},
    [CAPTURE_GENERIC] = {"generic", "/u/imported"},
};

static void list_once(json_t *list, const char *text)
{
    if (!json_lists(list, text))
        json_array_append_new(list, json_string(text));
}

/* A list replaces the base org's, so it starts as a copy. */
static void extend_list(struct draft *draft, const char *key, const char *text)
{
    const struct node *base = node_get(draft->base, key);
    list_once(draft_member(draft->org, key, node_count(base) ? node_to_json(base) : json_array()), text);
}

static bool is_managed(const struct capture *capture)
{
    return capture->channel && capture->channel[0] != '/';
}

static bool can_carry(const char *topic, const struct capture *capture)
{
    static const char *const prefixes[] = {[CAPTURE_PLATFORM] = "/event/",
                                           [CAPTURE_CHANGE] = "/data/",
                                           [CAPTURE_PUSH_TOPIC] = "/topic/",
                                           [CAPTURE_GENERIC] = "/u/"};
    if (!topic || !g_str_has_prefix(topic, prefixes[capture->kind]))
        return false;
    return capture->kind != CAPTURE_PLATFORM || g_str_has_suffix(topic, "__chn") ||
           meta_is_event_name(strrchr(topic, '/') + 1);
}

/* The topic that the message, the user or the org names; NULL if none does. */
static const char *named_topic(const struct draft *draft, const struct capture *capture)
{
    const struct node *managed =
        is_managed(capture) ? node_get(node_get(draft->base, "managedSubscriptions"), capture->channel)
                            : NULL;
    const char *const candidates[] = {capture->channel, draft->options->channel,
                                      node_text(managed, "topicName", NULL)};
    for (size_t i = 0; i < G_N_ELEMENTS(candidates); i++)
        if (can_carry(candidates[i], capture))
            return candidates[i];
    return NULL;
}

static char *topic_of(const struct draft *draft, const struct capture *capture)
{
    const char *named = named_topic(draft, capture);
    if (!named && capture->kind == CAPTURE_PLATFORM)
        return g_strconcat("/event/", capture->object, NULL);
    return g_strdup(named ? named : kinds[capture->kind].topic);
}

static const char *first_id(const struct capture *capture)
{
    const json_t *fields =
        capture->kind == CAPTURE_ROWS ? json_array_get(capture->values, 0) : capture->values;
    const json_t *id = json_array_get(json_object_get(capture->header, "recordIds"), 0);
    const char *text = json_string_value(id ? id : json_object_get(fields, "Id"));
    return text && strlen(text) >= RECORD_ID_SHORT_LENGTH ? text : NULL;
}

/* Settles the object or event that its fields belong to. */
static void find_object(const struct draft *draft, struct capture *capture)
{
    if (capture->kind == CAPTURE_PLATFORM) {
        const char *topic = named_topic(draft, capture);
        bool topic_names_it = topic && !g_str_has_suffix(topic, "__chn");
        if (topic_names_it) {
            g_free(capture->object);
            capture->object = g_strdup(strrchr(topic, '/') + 1);
        } else if (!capture->object) {
            remarks_add(draft->remarks, capture->place, "Took an event for " UNNAMED "__e, as %s",
                        capture->channel && !is_managed(capture) && !topic ? "the org cannot have its topic"
                                                                           : "nothing names it");
            capture->object = g_strdup(UNNAMED "__e");
        }
    } else if (!capture->object) {
        const struct object *object =
            first_id(capture) ? meta_object_of_id(draft->meta, first_id(capture)) : NULL;
        capture->object = g_strdup(object ? object->name : UNNAMED "__c");
    }
}

static void learn(struct draft *draft, struct capture *capture)
{
    size_t i;
    json_t *row;
    if (capture->kind == CAPTURE_ROWS)
        rows_flatten(draft, capture);
    else
        field_book_fit(draft->book, capture, draft->remarks);
    json_array_foreach (capture->values, i, row)
        field_book_learn(draft->book, capture->object, row, capture->untyped);
}

static void define_object(struct draft *draft, const struct capture *capture)
{
    bool is_event = capture->kind == CAPTURE_PLATFORM;
    bool known = meta_object(draft->meta, capture->object) || meta_event(draft->meta, capture->object);
    if (capture->kind == CAPTURE_GENERIC || !draft_is_new(draft, g_strdup(capture->object)))
        return;
    g_autoptr(json_t) fields = field_book_define(draft->book, capture->object);
    if (known && json_object_size(fields) == 0)
        return;
    json_t *definition =
        draft_section(draft_section(draft->org, is_event ? "events" : "objects"), capture->object);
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
        json_object_set_new(draft_section(draft->org, "pushTopics"), name,
                            json_sprintf("SELECT Id, CreatedDate FROM %s", capture->object));
    else if (g_str_has_suffix(name, "__chn"))
        draft_section(draft_section(draft_section(draft_section(draft->org, "channels"), name), "members"),
                      capture->object);
    else if (capture->kind == CAPTURE_CHANGE)
        extend_list(draft, "changeDataCapture", capture->object);
    if (is_managed(capture))
        json_object_set_new(
            draft_section(draft_section(draft->org, "managedSubscriptions"), capture->channel), "topicName",
            json_string(topic));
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
    draft_add_channel(draft, is_managed(capture) ? capture->channel : topic, settings, capture->xml);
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
    json_t *emit = json_pack("{ssso*}", by_object ? "object" : "channel", by_object ? capture->object : topic,
                             "replayId", capture->replay_id ? json_integer(capture->replay_id) : NULL);
    const char *key;
    json_t *value;
    json_object_foreach (capture->header, key, value)
        json_object_set_new(emit, key,
                            draft->mask ? mask_header(draft->mask, key, value) : field_literal(value));
    if (capture->kind == CAPTURE_GENERIC)
        json_object_set_new(emit, "payload",
                            draft->mask ? mask_value(draft->mask, FIELD_TEXT, "payload", capture->values)
                                        : field_literal(capture->values));
    else if (json_object_size(capture->values) > 0)
        json_object_set_new(emit, "fields", field_book_write(draft->book, capture->object, capture->values));
    return json_pack("{so}", "emit", emit);
}

static void add_event(struct draft *draft, const struct capture *capture)
{
    g_autofree char *topic = topic_of(draft, capture);
    define_topic(draft, capture, topic);
    subscribe(draft, capture, topic);
    pass_time(draft, capture->time_ms);
    json_array_append_new(draft->steps, write_emit(draft, capture, topic));
    draft->events++;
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

static json_t *describe(const struct draft *draft)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const char *name;
    json_t *ignored;
    json_object_foreach (draft->left_out, name, ignored)
        g_string_append_printf(
            text, "%s%s",
            text->len > 0 ? ", " : "These nested values of the captured rows are left out: ", name);
    return text->len > 0 ? json_string(text->str) : NULL;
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
            rows_add(draft, capture);
        } else {
            add_event(draft, capture);
            lowest = capture->replay_id ? MIN(lowest, capture->replay_id) : lowest;
        }
    }
    rows_add_parents(draft);
    if (lowest < INT64_MAX)
        json_object_set_new(draft->org, "replayIds", json_pack("{sI}", "base", (json_int_t)lowest - 1));
    if (draft->row_messages > 0)
        json_array_append_new(draft->steps, json_pack("{s{}}", "trigger"));
    else /* time to recover from the trouble that the user will add */
        json_array_append_new(draft->steps, json_pack("{ss}", "wait", "15m"));
    json_array_append_new(draft->steps, json_pack("{s{s{si}}}", "expect", "target", "$gte",
                                                  (int)draft->events + (draft->row_messages > 0)));

    char clock[INSTANT_SIZE];
    return json_pack("{ss so* ss* sO so sO}", "name",
                     draft->options->name ? draft->options->name : "Captured messages reach the target",
                     "description", describe(draft), "clock",
                     draft->first_ms ? instant_format(draft->first_ms, clock) : NULL, "org", draft->org,
                     "sender", write_sender(draft), "steps", draft->steps);
}

struct node *import_scenario(GPtrArray *captures, const struct import_options *options,
                             struct remarks *remarks, GError **error)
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
    g_autoptr(json_t) left_out = json_object();
    struct mask *mask = options->masked ? mask_new() : NULL;
    struct draft draft = {.options = options,
                          .base = base,
                          .base_org = world->org,
                          .meta = world->org->meta,
                          .mask = mask,
                          .book = field_book_new(world->org->meta, mask),
                          .remarks = remarks,
                          .org = org,
                          .steps = steps,
                          .channels = channels,
                          .seen = seen,
                          .left_out = left_out};

    for (unsigned i = 0; i < captures->len; i++)
        find_object(&draft, captures->pdata[i]);
    order_captures(captures, remarks);
    g_autoptr(json_t) scenario = write_scenario(&draft, captures);
    field_book_free(draft.book);
    g_clear_pointer(&mask, mask_free);
    world_free(world);
    return node_from_json(scenario, NULL);
}
