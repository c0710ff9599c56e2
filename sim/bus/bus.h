/* The event bus: one log of platform, change, PushTopic and generic events, which Pub/Sub and CometD both
 * read through sim/bus/subscription.h. It turns every commit of records into change events.
 *
 * All kinds share one sequence of replay IDs, so each topic sees gaps. */
#pragma once

#include "sim/bus/event.h"

#include <glib.h>
#include <stdbool.h>

struct bus;
struct node;
struct org;
struct record;
struct shape;

/* The org keys `changeDataCapture`, `channels`, `managedSubscriptions`, `retention` and `replayIds`. */
extern const struct shape bus_capture_shape, bus_channels_shape, bus_managed_shape, bus_retention_shape,
    bus_replay_ids_shape;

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

/* Call after records_new(), and before whoever else listens to records. Subscriptions must be closed
 * before bus_free(). */
struct bus *bus_new(struct org *org);
void bus_free(struct bus *bus);

/* Call after meta_define(). On the first call, also reads back what `serve --data` has kept. */
bool bus_define(struct bus *bus, const struct node *definition, GError **error);

struct bus_numbering bus_numbering(const struct bus *bus);

/* Events published between these reach the data folder together. Pairs nest, and a publish outside any is
 * a batch of its own. Subscribers are woken only after the current callback of the loop. */
void bus_begin(struct bus *bus);
void bus_end(struct bus *bus);

/* Publishes a platform event. CreatedDate and CreatedById are filled in unless given. `receipt` may be NULL.
 */
void bus_publish_record(struct bus *bus, const struct record *record, const char *user_id,
                        struct bus_receipt *receipt);

/* Makes, or removes, the topic of a PushTopic ("/topic/Name") or generic channel ("/u/path"). Adding one
 * that exists does nothing. Removal ends its subscriptions; a rename keeps them, and the events. */
void bus_add_topic(struct bus *bus, const char *channel);
void bus_rename_topic(struct bus *bus, const char *channel, const char *new_channel);
void bus_remove_topic(struct bus *bus, const char *channel);

/* A PushTopic or generic event. Everything is borrowed. */
struct notification {
    const char *channel;         /* one that has been added */
    const char *body;            /* JSON: a PushTopic's `sobject`, or a generic event's `payload` string */
    const char *type;            /* a PushTopic's "created", "updated", "deleted" or "undeleted" */
    const char *record_id;       /* a PushTopic's record */
    const char *const *user_ids; /* NULL-terminated, the only users that get it; NULL for all */
    int64_t replay_id;           /* 0 for the next one */
};

/* May be called from a records listener. `receipt` may be NULL. */
void bus_notify(struct bus *bus, const struct notification *notification, struct bus_receipt *receipt);

/* Deliveries of the last 24 hours that count against the allocation of `kind`, and platform events
 * published in the last hour. */
int64_t bus_deliveries(struct bus *bus, enum event_kind kind);
int64_t bus_publishes(struct bus *bus);

/* Appends a JSON array with each topic's retained events and subscribers, and their lag and commits. */
void bus_write_status(struct bus *bus, GString *out);
