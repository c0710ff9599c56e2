/* The event bus: one log of platform, change, PushTopic and generic events, which Pub/Sub and CometD both
 * read through sim/bus/subscription.h. It turns every commit of records into change events.
 *
 * All kinds share one sequence of replay IDs, so each topic sees gaps. */
#pragma once

#include "sim/bus/event.h"
#include "sim/part.h"
#include "wire/replay_id.h"

struct auth;
struct bus;
struct bus_schema;
struct meta;
struct record;
struct records;
struct shape;

/* The org keys `changeDataCapture`, `channels`, `managedSubscriptions`, `retention` and `replayIds`. */
extern const struct shape bus_capture_shape, bus_channels_shape, bus_managed_shape, bus_retention_shape,
    bus_replay_ids_shape;

/* Assumption: the texts with which a publish is refused, by either API. */
#define BUS_OVER_PUBLISH_LIMIT "The org has exceeded its hourly limit of published platform events."
#define BUS_EVENT_TOO_LARGE "The event exceeds the maximum size of 1 MB."

/* The most that the payload of a generic event holds. */
enum { GENERIC_MAX_BYTES = 3000 };

/* Where the numbering stands. An org that replaces another is given these as its floors. */
struct bus_numbering {
    int64_t event;
    int64_t replay_id;
};

/* What a publisher is told. */
struct bus_receipt {
    int64_t event;
    int64_t replay_id;
    char uuid[37]; /* of a platform or change event */
};

/* Call it before whoever else listens to records. Subscriptions must be closed before the part is freed. */
extern const struct part bus_part;
struct bus *bus_new(const struct part_env *env, const struct meta *meta, struct records *records,
                    struct auth *auth, struct bus_numbering floor);

struct bus_numbering bus_numbering(const struct bus *bus);

/* Events published between these reach the data folder together. Pairs nest, and a publish outside any is
 * a batch of its own. Subscribers are woken only after the current callback of the loop. */
void bus_begin(struct bus *bus);
void bus_end(struct bus *bus);

/* Publishes a platform event, or refuses it as the REST API does: for a required field that is empty, a value
 * that does not fit, its size or the hourly allocation. CreatedDate and CreatedById are filled in unless
 * given. `receipt` may be NULL. */
bool bus_publish_record(struct bus *bus, const struct record *record, const char *user_id,
                        struct bus_receipt *receipt, GError **error);

/* The same for a payload that has been checked against `schema`, whose event the org still has. `id` may be
 * NULL. */
void bus_publish_payload(struct bus *bus, const struct bus_schema *schema, const char *id,
                         const void *payload, size_t size, struct bus_receipt *receipt);

/* Whether the hourly allocation has room for another platform event. */
bool bus_may_publish(struct bus *bus);

/* Writes a replay ID in the width that the org now gives out, and returns that width. */
size_t bus_encode_replay_id(const struct bus *bus, int64_t replay_id, uint8_t bytes[REPLAY_ID_LONG]);

/* Makes, or removes, the topic of a PushTopic ("/topic/Name") or generic channel ("/u/path"). Adding one
 * that exists does nothing. Removal ends its subscriptions; a rename keeps them, and the events. */
void bus_add_topic(struct bus *bus, const char *channel);
void bus_rename_topic(struct bus *bus, const char *channel, const char *new_channel);
void bus_remove_topic(struct bus *bus, const char *channel);

/* Makes the next events of a topic without subscribers count as new for one that comes within `delay_ms`.
 * That is all that anybody could see of their being that late, and it leaves nothing for a restart to lose.
 */
void bus_slow_down(struct bus *bus, const char *channel, int64_t delay_ms);

/* A PushTopic or generic event. Everything is borrowed. */
struct new_json_event {
    const char *channel;         /* one that has been added */
    const char *body;            /* JSON: a PushTopic's `sobject`, or a generic event's `payload` string */
    const char *type;            /* a PushTopic's "created", "updated", "deleted" or "undeleted" */
    const char *record_id;       /* a PushTopic's record */
    const char *const *user_ids; /* NULL-terminated, the only users that get it; NULL for all */
    int64_t replay_id;           /* 0 for the next one */
};

/* May be called from a records listener. `receipt` may be NULL. */
void bus_notify(struct bus *bus, const struct new_json_event *new_event, struct bus_receipt *receipt);

/* Deliveries of the last 24 hours that count against the allocation of `kind`, and platform events
 * published in the last hour. */
int64_t bus_deliveries(struct bus *bus, enum event_kind kind);
int64_t bus_publishes(struct bus *bus);

/* How many open subscriptions have `name` as their topic, managed subscription or client. */
size_t bus_subscribers(struct bus *bus, const char *name);

/* Appends a JSON array with each topic's retained events and subscribers, and their lag and commits. */
void bus_write_status(struct bus *bus, GString *out);

/* Appends {retained, events: [{event, replayId, at, data}]} with the newest `limit` events of a channel,
 * newest first. `data` is as CometD would send it. False if there is no such channel. */
bool bus_write_events(struct bus *bus, const char *channel, uint64_t limit, GString *out);
