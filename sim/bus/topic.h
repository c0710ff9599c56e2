/* A topic: an index of the events that can be read under one name, oldest first. Several topics may point at
 * one event. Places in it count from its first event ever, so they stay put when old events go. */
#pragma once

#include "sim/bus/state.h"
#include "sim/bus/subscription.h"

struct topic {
    char *name;
    enum event_kind kind;
    char *entity; /* the one object or platform event that it carries; NULL for channels and the rest */
    bool open;    /* false while it only holds events: not selected for capture, or not yet defined again */
    bool is_undefined; /* its events are from a data folder, and the org does not define it */

    GPtrArray *events; /* from place `offset` on; those before place `first` are gone */
    uint64_t offset, first;
    struct bus_numbering gone; /* the last event to go; a move zeroes its replay ID */

    /* Until that time by the calendar, the events from that place on are still on their way to the topic. */
    uint64_t on_the_way_from;
    int64_t on_the_way_until_ms;

    GQueue subscriptions;
    GQueue waiting; /* those of them that are not about to be woken */
};

struct topic *topic_find(const struct bus *bus, const char *name);

/* Finds it, or makes it closed and empty. `name` is well formed. */
struct topic *topic_ensure(struct bus *bus, const char *name);

/* The same, and opens it. */
struct topic *topic_open(struct bus *bus, const char *name, const char *entity);

/* Ends its subscriptions, and forgets it with its events. */
void topic_remove(struct bus *bus, struct topic *topic);
void topic_free(void *topic);

/* Every topic in order of name, borrowed. The caller unrefs the array. */
GPtrArray *topic_list(const struct bus *bus);

static inline uint64_t topic_end(const struct topic *topic)
{
    return topic->offset + topic->events->len;
}

static inline const struct event *topic_at(const struct topic *topic, uint64_t place)
{
    g_assert(place >= topic->first && place < topic_end(topic));
    return topic->events->pdata[place - topic->offset];
}

/* The event before `place`, whether it is still there or was the last to go. */
struct bus_numbering topic_before(const struct topic *topic, uint64_t place);

/* The place of the first event whose replay ID is above `replay_id`. */
uint64_t topic_seek(const struct topic *topic, int64_t replay_id);

/* Whether a subscriber may go on from `replay_id`. With `exact`, it must be one of the topic's own events. */
bool topic_resumes_from(struct bus *bus, struct topic *topic, int64_t replay_id, bool exact);

/* Lets go of the events that were published at or before `horizon_ms`. */
void topic_trim(struct topic *topic, int64_t horizon_ms);

/* Trims every topic of a kind, then frees the events. */
void topic_purge_kind(struct bus *bus, enum event_kind kind, int64_t horizon_ms);

/* In subscription.c: wakes the subscribers that wait, or ends all of them. */
void topic_wake(struct topic *topic);
void topic_end_subscriptions(struct topic *topic, enum bus_refusal why);
