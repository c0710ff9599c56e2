#include "sim/bus/topic.h"

#include "sim/bus/archive.h"

#include <string.h>

bool bus_channel_kind(const char *channel, enum event_kind *kind)
{
    static const char *const prefixes[] = {[EVENT_PLATFORM] = "/event/",
                                           [EVENT_CHANGE] = "/data/",
                                           [EVENT_PUSH_TOPIC] = "/topic/",
                                           [EVENT_GENERIC] = "/u/"};
    for (enum event_kind candidate = 0; candidate < EVENT_KIND_COUNT; candidate++) {
        if (g_str_has_prefix(channel, prefixes[candidate]) && channel[strlen(prefixes[candidate])]) {
            *kind = candidate;
            return true;
        }
    }
    return false;
}

struct topic *topic_find(const struct bus *bus, const char *name)
{
    return g_tree_lookup(bus->topics, name);
}

struct topic *topic_ensure(struct bus *bus, const char *name)
{
    struct topic *topic = topic_find(bus, name);
    if (topic)
        return topic;
    topic = g_new(struct topic, 1);
    *topic = (struct topic){.name = g_strdup(name), .kind = EVENT_GENERIC, .events = g_ptr_array_new()};
    bus_channel_kind(name, &topic->kind);
    g_tree_insert(bus->topics, topic->name, topic);
    return topic;
}

struct topic *topic_open(struct bus *bus, const char *name, const char *entity)
{
    struct topic *topic = topic_ensure(bus, name);
    topic->open = true;
    if (!topic->entity)
        topic->entity = g_strdup(entity);
    return topic;
}

void topic_remove(struct bus *bus, struct topic *topic)
{
    topic_end_subscriptions(topic, BUS_UNKNOWN_CHANNEL);
    topic_trim(topic, INT64_MAX);
    archive_topic(bus, topic);
    g_tree_remove(bus->topics, topic->name);
}

void topic_free(void *topic)
{
    struct topic *doomed = topic;
    g_ptr_array_unref(doomed->events);
    g_free(doomed->entity);
    g_free(doomed->name);
    g_free(doomed);
}

GPtrArray *topic_list(const struct bus *bus)
{
    GPtrArray *topics = g_ptr_array_new();
    for (GTreeNode *node = g_tree_node_first(bus->topics); node; node = g_tree_node_next(node))
        g_ptr_array_add(topics, g_tree_node_value(node));
    return topics;
}

struct bus_numbering topic_before(const struct topic *topic, uint64_t place)
{
    if (place <= topic->first)
        return topic->gone;
    const struct event *event = topic_at(topic, place - 1);
    return (struct bus_numbering){event->number, event->replay_id};
}

/* The first place where the member at `offset` of struct event, which never falls, is above `limit`. */
static uint64_t search(const struct topic *topic, size_t offset, int64_t limit)
{
    uint64_t low = topic->first;
    for (uint64_t high = topic_end(topic); low < high;) {
        uint64_t middle = low + (high - low) / 2;
        if (G_STRUCT_MEMBER(const int64_t, topic_at(topic, middle), offset) <= limit)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint64_t topic_seek(const struct topic *topic, int64_t replay_id)
{
    return search(topic, offsetof(struct event, replay_id), replay_id);
}

bool topic_resumes_from(struct bus *bus, struct topic *topic, int64_t replay_id, bool exact)
{
    int64_t horizon_ms = bus_horizon_ms(bus, topic->kind);
    topic_trim(topic, horizon_ms);
    if (replay_id <= topic->gone.replay_id)
        return false;
    if (topic_before(topic, topic_seek(topic, replay_id)).replay_id == replay_id)
        return true;
    return !exact && positions_cover(&bus->positions, replay_id, horizon_ms);
}

void topic_trim(struct topic *topic, int64_t horizon_ms)
{
    if (topic->first == topic_end(topic) || topic_at(topic, topic->first)->time_ms > horizon_ms)
        return;
    uint64_t first = search(topic, offsetof(struct event, time_ms), horizon_ms);
    topic->gone = topic_before(topic, first);
    topic->first = first;

    guint dead = (guint)(first - topic->offset);
    if (dead >= topic->events->len / 2) {
        g_ptr_array_remove_range(topic->events, 0, dead);
        topic->offset = first;
    }
}

void topic_purge_kind(struct bus *bus, enum event_kind kind, int64_t horizon_ms)
{
    if (!store_has_expired(&bus->stores[kind], horizon_ms))
        return;
    bus_begin(bus);
    g_autoptr(GPtrArray) topics = topic_list(bus);
    for (guint i = 0; i < topics->len; i++) {
        struct topic *topic = topics->pdata[i];
        if (topic->kind == kind) {
            topic_trim(topic, horizon_ms);
            archive_topic(bus, topic);
        }
    }
    archive_purge(bus, kind, horizon_ms);
    bus_end(bus);
    store_trim(&bus->stores[kind], horizon_ms);
}

void bus_add_topic(struct bus *bus, const char *channel)
{
    topic_open(bus, channel, NULL);
}

void bus_remove_topic(struct bus *bus, const char *channel)
{
    struct topic *topic = topic_find(bus, channel);
    if (topic)
        topic_remove(bus, topic);
}

void bus_rename_topic(struct bus *bus, const char *channel, const char *new_channel)
{
    struct topic *topic = topic_find(bus, channel);
    if (!topic || g_str_equal(channel, new_channel))
        return;
    bus_remove_topic(bus, new_channel);
    archive_rename(bus, channel, new_channel);
    g_tree_steal(bus->topics, channel);
    g_free(topic->name);
    topic->name = g_strdup(new_channel);
    g_tree_insert(bus->topics, topic->name, topic);
    archive_topic(bus, topic);
}
