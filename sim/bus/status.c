/* The state of the bus, for the console and for steps that wait on it. */
#include "base/jw.h"
#include "sim/bus/managed.h"
#include "sim/bus/subscriber.h"

static void write_subscriber(GString *out, const struct subscription *subscription)
{
    const struct topic *topic = subscription->topic;
    jw_object(out);
    jw_put_integer(out, "subscription", subscription->number);
    jw_put_string(out, "transport", subscription->request.transport);
    jw_put_optional(out, "client", subscription->request.client);
    jw_put_optional(out, "managed", subscription->managed ? subscription->managed->name : NULL);
    jw_put_integer(out, "delivered", subscription->delivered);
    jw_put_integer(out, "lag", (int64_t)(topic_end(topic) - MAX(subscription->place, topic->first)));
    jw_object_end(out);
}

static void write_managed(GString *out, const struct managed *managed, const struct topic *topic)
{
    jw_object(out);
    jw_put_string(out, "name", managed->name);
    jw_put_string(out, "state", managed_states[managed->stopped]);
    if (managed->committed > 0) {
        bus_put_replay_id(out, "committed", managed->committed);
        jw_put_integer(out, "uncommitted",
                       (int64_t)(topic_end(topic) - topic_seek(topic, managed->committed)));
    }
    jw_object_end(out);
}

static void write_topic(GString *out, struct bus *bus, struct topic *topic)
{
    topic_trim(topic, bus_horizon_ms(bus, topic->kind));
    jw_object(out);
    jw_put_string(out, "topic", topic->name);
    jw_put_string(out, "type", event_kind_names[topic->kind]);
    jw_put_integer(out, "retained", (int64_t)(topic_end(topic) - topic->first));
    if (topic->first < topic_end(topic)) {
        bus_put_replay_id(out, "firstReplayId", topic_at(topic, topic->first)->replay_id);
        bus_put_replay_id(out, "lastReplayId", topic_at(topic, topic_end(topic) - 1)->replay_id);
    }
    jw_put_array(out, "subscribers");
    for (const GList *link = topic->subscriptions.head; link; link = link->next)
        write_subscriber(out, link->data);
    jw_array_end(out);
    jw_put_array(out, "managed");
    for (guint i = 0; i < bus->managed->len; i++) {
        const struct managed *managed = bus->managed->pdata[i];
        if (g_str_equal(managed->topic, topic->name))
            write_managed(out, managed, topic);
    }
    jw_array_end(out);
    jw_object_end(out);
}

void bus_write_status(struct bus *bus, GString *out)
{
    g_autoptr(GPtrArray) topics = topic_list(bus);
    jw_array(out);
    for (guint i = 0; i < topics->len; i++)
        if (((const struct topic *)topics->pdata[i])->open)
            write_topic(out, bus, topics->pdata[i]);
    jw_array_end(out);
}

bool bus_write_events(struct bus *bus, const char *channel, uint64_t limit, GString *out)
{
    struct topic *topic = topic_find(bus, channel);
    if (!topic || !topic->open)
        return false;
    topic_trim(topic, bus_horizon_ms(bus, topic->kind));
    uint64_t retained = topic_end(topic) - topic->first;
    jw_object(out);
    jw_put_integer(out, "retained", (int64_t)retained);
    jw_put_array(out, "events");
    for (uint64_t age = 1; age <= MIN(limit, retained); age++) {
        const struct event *event = topic_at(topic, topic_end(topic) - age);
        jw_object(out);
        jw_put_integer(out, "event", event->number);
        bus_put_replay_id(out, "replayId", event->replay_id);
        jw_put_instant(out, "at", event->time_ms);
        jw_key(out, "data");
        event_write_json(bus, topic->kind, event, out);
        jw_object_end(out);
    }
    jw_array_end(out);
    jw_object_end(out);
    return true;
}

static bool is_named(const struct subscription *subscription, const char *name)
{
    return g_str_equal(subscription->topic->name, name) ||
           g_strcmp0(subscription->request.client, name) == 0 ||
           (subscription->managed && g_str_equal(subscription->managed->name, name));
}

size_t bus_subscribers(struct bus *bus, const char *name)
{
    g_autoptr(GPtrArray) topics = topic_list(bus);
    size_t count = 0;
    for (guint i = 0; i < topics->len; i++) {
        const struct topic *topic = topics->pdata[i];
        for (const GList *link = topic->subscriptions.head; link; link = link->next)
            count += is_named(link->data, name);
    }
    return count;
}
