#include "sim/bus/channels.h"

#include "base/shape.h"
#include "sim/bus/filter.h"
#include "sim/bus/topic.h"

enum { DEVELOPER_NAME_MAX_LENGTH = 80 };

struct channels {
    struct node *definition; /* which the texts are borrowed from */
    GPtrArray *list;
    GHashTable *plans; /* by the name of an object or platform event */
};

static const struct shape member_shape = {
    SHAPE_RECORD, "channelMember",
    .keys = SHAPE_KEYS({"enrichedFields", &shape_text_list,
                        "Up to 10 fields that update and delete events carry even when unchanged."},
                       {"filterExpression", &shape_text,
                        "A SOQL condition that an event must meet, such as `Industry = 'Banking'`."})};

static const struct shape channel_shape = {
    SHAPE_RECORD, "channel",
    .keys =
        SHAPE_KEYS({"label", &shape_text, "Its name for people; by default its name without `__chn`."},
                   {"channelType", SHAPE_WORDS("data", "event"),
                    "Whether it carries change events or platform events; by default what its members are."},
                   {"members", SHAPE_MAP_OF(&member_shape),
                    "The objects or platform events that it carries, by name."})};

const struct shape bus_capture_shape = {SHAPE_LIST, .item = &shape_text};
const struct shape bus_channels_shape = {SHAPE_MAP, .item = &channel_shape};

bool is_developer_name(const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < length; i++)
        if (!g_ascii_isalnum(name[i]) && (name[i] != '_' || !g_ascii_isalnum(name[i + 1])))
            return false;
    return g_ascii_isalpha(name[0]) && length <= DEVELOPER_NAME_MAX_LENGTH;
}

static bool has_events(const struct object *object)
{
    return object && object->flags & (OBJECT_EVENT | OBJECT_CHANGE_EVENTS);
}

const struct object *channels_entity(const struct meta *meta, const char *name)
{
    const struct object *object = meta_event(meta, name);
    if (!object)
        object = meta_object(meta, name);
    if (!object)
        object = meta_object_of_change_event(meta, name);
    return has_events(object) ? object : NULL;
}

const struct object *channels_need_entity(const struct meta *meta, const struct node *name, GError **error)
{
    const struct object *object = channels_entity(meta, name->text);
    if (object)
        return object;
    object = g_str_has_suffix(name->text, "__e") ? meta_need_event(meta, name->text, name, error)
                                                 : meta_need_object(meta, name->text, name, error);
    if (object)
        node_fail(name, error, "%s has no change events", object->name);
    return NULL;
}

static void free_member(void *data)
{
    struct member *member = data;
    g_clear_pointer(&member->filter, filter_free);
    g_ptr_array_unref(member->enriched);
    g_free(member);
}

static void free_channel(void *data)
{
    struct event_channel *channel = data;
    g_ptr_array_unref(channel->members);
    g_free(channel);
}

static void free_plan(void *data)
{
    struct route_plan *plan = data;
    g_ptr_array_unref(plan->topics);
    g_ptr_array_unref(plan->tailored);
    g_free(plan);
}

void channels_free(struct channels *channels)
{
    g_hash_table_unref(channels->plans);
    g_ptr_array_unref(channels->list);
    node_unref(channels->definition);
    g_free(channels);
}

static bool read_enriched(struct member *member, const struct node *names, GError **error)
{
    if (node_count(names) && !member->channel->of_changes)
        return node_fail(names, error, "only change events can be enriched");
    if (node_count(names) > MEMBER_MAX_ENRICHED)
        return node_fail(names, error, "a member can have at most %d enriched fields", MEMBER_MAX_ENRICHED);
    node_foreach (names, entry) {
        const struct field *field =
            object_need_field(member->object, node_text(entry->value, NULL, ""), entry->value, error);
        if (!field)
            return false;
        if (field->compound)
            return node_fail(entry->value, error, "%s is part of %s, which can only be enriched whole",
                             field->name, field->compound->name);
        if (field->flags & FIELD_NOT_IN_EVENTS || field->type == FIELD_LONG_TEXT ||
            field->type == FIELD_RICH_TEXT)
            return node_fail(entry->value, error, "%s is of a kind that cannot be enriched", field->name);
        g_ptr_array_add(member->enriched, (void *)field);
    }
    return true;
}

static bool read_filter(struct member *member, const struct node *expression, GError **error)
{
    const char *text = node_text(expression, NULL, "");
    if (!*text)
        return true;
    g_autoptr(GError) refusal = NULL;
    member->expression = text;
    member->filter = filter_new(member->object, text, &refusal);
    return member->filter || node_fail(expression, error, "the filter is not valid: %s", refusal->message);
}

const struct member *channel_member(const struct event_channel *channel, const struct object *object)
{
    for (guint i = 0; i < channel->members->len; i++)
        if (((const struct member *)channel->members->pdata[i])->object == object)
            return channel->members->pdata[i];
    return NULL;
}

static bool read_member(struct event_channel *channel, const struct meta *meta, const struct node *name,
                        const struct node *options, GError **error)
{
    const struct object *object = channels_need_entity(meta, name, error);
    if (!object)
        return false;
    if (channel->of_changes == !!(object->flags & OBJECT_EVENT))
        return node_fail(name, error, "%s carries %s events, so %s cannot be a member", channel->name,
                         channel->of_changes ? "change" : "platform", object->name);
    if (channel_member(channel, object))
        return !options ||
               node_fail(name, error, "%s is a member of %s already", object->name, channel->name);

    struct member *member = g_new(struct member, 1);
    *member = (struct member){channel, name->text, object, g_ptr_array_new()};
    g_ptr_array_add(channel->members, member);
    return read_enriched(member, node_get(options, "enrichedFields"), error) &&
           read_filter(member, node_get(options, "filterExpression"), error);
}

static bool read_channel(struct channels *channels, const struct meta *meta, const char *name,
                         const struct node *options, GError **error)
{
    const struct node *members = node_get(options, "members");
    bool starts_with_event = node_count(members) && g_str_has_suffix(members->entries[0].key->text, "__e");
    const char *type = node_text(options, "channelType", starts_with_event ? "event" : "data");

    struct event_channel *channel = g_new(struct event_channel, 1);
    *channel =
        (struct event_channel){.name = name,
                               .label = node_text(options, "label", NULL),
                               .of_changes = g_str_equal(type, "data") || g_str_equal(name, STANDARD_CHANNEL),
                               .members = g_ptr_array_new_with_free_func(free_member)};
    g_ptr_array_add(channels->list, channel);
    node_foreach (members, entry)
        if (!read_member(channel, meta, entry->key, entry->value, error))
            return false;
    return true;
}

static bool check_custom_name(const struct node *name, GError **error)
{
    if (g_str_has_suffix(name->text, CHANNEL_SUFFIX)) {
        g_autofree char *stem = g_strndup(name->text, strlen(name->text) - strlen(CHANNEL_SUFFIX));
        if (is_developer_name(stem))
            return true;
    }
    return node_fail(name, error,
                     "\"%s\" cannot name a channel: use letters, digits and single underscores, then __chn",
                     name->text);
}

static bool read_channels(struct channels *channels, const struct meta *meta, GError **error)
{
    const struct node *all = node_get(channels->definition, "channels");
    if (!read_channel(channels, meta, STANDARD_CHANNEL, node_get(all, STANDARD_CHANNEL), error))
        return false;
    node_foreach (node_get(channels->definition, "changeDataCapture"), entry)
        if (entry->value->text && !read_member(channels->list->pdata[0], meta, entry->value, NULL, error))
            return false;
    node_foreach (all, entry) {
        if (g_str_equal(entry->key->text, STANDARD_CHANNEL))
            continue;
        if (channels->list->len > CHANNEL_MAX_COUNT)
            return node_fail(entry->key, error, "an org can have at most %d custom channels",
                             CHANNEL_MAX_COUNT);
        if (!check_custom_name(entry->key, error) ||
            !read_channel(channels, meta, entry->key->text, entry->value, error))
            return false;
    }
    return true;
}

struct channels *channels_read(const struct meta *meta, const struct node *definition, GError **error)
{
    struct channels *channels = g_new(struct channels, 1);
    *channels = (struct channels){node_ref(definition), g_ptr_array_new_with_free_func(free_channel),
                                  g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_plan)};
    if (!read_channels(channels, meta, error))
        g_clear_pointer(&channels, channels_free);
    return channels;
}

static char *topic_name(bool of_changes, const char *name)
{
    return g_strconcat(of_changes ? "/data/" : "/event/", name, NULL);
}

static char *own_topic_name(const struct object *object)
{
    return topic_name(!(object->flags & OBJECT_EVENT), channels_event_name(object));
}

char **channels_topic_names(const struct channels *channels, const struct meta *meta)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < channels->list->len; i++) {
        const struct event_channel *channel = channels->list->pdata[i];
        g_ptr_array_add(names, topic_name(channel->of_changes, channel->name));
    }
    for (size_t i = 0; i < meta_count(meta); i++)
        if (has_events(meta_at(meta, i)))
            g_ptr_array_add(names, own_topic_name(meta_at(meta, i)));
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}

static struct route_plan *plan_for(struct bus *bus, const struct object *object)
{
    struct route_plan *plan = g_hash_table_lookup(bus->channels->plans, object->name);
    if (!plan) {
        plan = g_new(struct route_plan, 1);
        *plan = (struct route_plan){g_ptr_array_new(), g_ptr_array_new()};
        g_autofree char *name = own_topic_name(object);
        g_ptr_array_add(plan->topics, topic_open(bus, name, object->name));
        g_hash_table_insert(bus->channels->plans, (void *)object->name, plan);
    }
    return plan;
}

static void open_channel(struct bus *bus, struct event_channel *channel)
{
    g_autofree char *name = topic_name(channel->of_changes, channel->name);
    channel->topic = topic_open(bus, name, NULL);
    for (guint i = 0; i < channel->members->len; i++) {
        struct member *member = channel->members->pdata[i];
        struct route_plan *plan = plan_for(bus, member->object);
        if (member->filter || member->enriched->len)
            g_ptr_array_add(plan->tailored, member);
        else
            g_ptr_array_add(plan->topics, channel->topic);
    }
}

/* The topic of an object that is no longer captured stays, closed, with its events and subscribers. So does
 * one that a data folder has kept, since a start with the wrong org file must not destroy its events. */
static void close_topics(struct bus *bus, bool is_start)
{
    g_auto(GStrv) known = channels_topic_names(bus->channels, bus->meta);
    g_autoptr(GPtrArray) topics = topic_list(bus);
    for (guint i = 0; i < topics->len; i++) {
        struct topic *topic = topics->pdata[i];
        if (topic->kind != EVENT_PLATFORM && topic->kind != EVENT_CHANGE)
            continue;
        topic->open = false;
        bool is_known = g_strv_contains((const char *const *)known, topic->name);
        topic->is_undefined = !is_known && topic->events->len > 0 && (is_start || topic->is_undefined);
        if (!is_known && !topic->is_undefined)
            topic_remove(bus, topic);
    }
}

void channels_apply(struct bus *bus, struct channels *channels)
{
    bool is_start = !bus->channels;
    g_clear_pointer(&bus->channels, channels_free);
    bus->channels = channels;
    close_topics(bus, is_start);
    const struct meta *meta = bus->meta;
    for (size_t i = 0; i < meta_count(meta); i++)
        if (meta_at(meta, i)->flags & OBJECT_EVENT)
            plan_for(bus, meta_at(meta, i));
    for (guint i = 0; i < channels->list->len; i++)
        open_channel(bus, channels->list->pdata[i]);
}

const GPtrArray *bus_channels(const struct bus *bus)
{
    return bus->channels->list;
}

const struct event_channel *channels_find(const struct bus *bus, const char *name)
{
    for (guint i = 0; i < bus->channels->list->len; i++)
        if (g_strcmp0(((const struct event_channel *)bus->channels->list->pdata[i])->name, name) == 0)
            return bus->channels->list->pdata[i];
    return NULL;
}

bool bus_knows_topic(const struct bus *bus, const char *topic)
{
    g_auto(GStrv) names = channels_topic_names(bus->channels, bus->meta);
    return g_strv_contains((const char *const *)names, topic);
}

const struct route_plan *channels_plan(const struct bus *bus, const char *entity)
{
    return bus->channels ? g_hash_table_lookup(bus->channels->plans, entity) : NULL;
}

bool member_admits(const struct member *member, const struct new_event *new_event)
{
    return !member->filter || filter_matches(member->filter, new_event->schema->avro, new_event->payload);
}

/* By name: within a definition, records may be written before the members are read again. */
static void show_all(field_marks *shown, const struct object *object, const GPtrArray *fields)
{
    for (guint i = 0; i < fields->len; i++)
        payload_mark(shown, object, object_field(object, ((const struct field *)fields->pdata[i])->name));
}

void member_enrich(const struct member *member, const struct object *object, field_marks *shown)
{
    show_all(shown, object, member->enriched);
    if (member->filter)
        show_all(shown, object, filter_fields(member->filter));
}
