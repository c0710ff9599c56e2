/* The inside of a subscription, for the files of the bus.
 *
 * A subscription rests in its topic's `waiting` queue. News moves it to the bus's `waking` queue, which a
 * timer works off, so a burst of events wakes each subscriber once. */
#pragma once

#include "sim/bus/topic.h"

struct managed;

struct subscription {
    struct bus *bus;
    struct topic *topic; /* NULL once it has been ended */
    struct managed *managed;
    int64_t number;
    struct subscription_request request; /* with its own copy of `client`, and no `channel` */
    enum bus_refusal failure;

    uint64_t place;                         /* of the next event */
    int64_t position;                       /* the replay ID that it has got to */
    int64_t first_taken, last_taken, taken; /* since the last flush: two event numbers and a count */
    int64_t delivered;
    GString *masked; /* an event with hidden fields taken out; NULL until one is needed */

    GList in_topic, in_queue;
    GQueue *queue; /* which holds `in_queue`, or NULL */
};

/* Starts from the managed subscription's commit or presets if `managed` is not NULL. */
struct subscription *subscription_start(struct bus *bus, const struct subscription_request *request,
                                        struct managed *managed, enum bus_refusal *refusal);

/* Detaches it from its topic and managed subscription, and wakes it to hear why. */
void subscription_end(struct subscription *subscription, enum bus_refusal why);

/* Appends the `data` member of an event's CometD message. */
void event_write_json(const struct bus *bus, enum event_kind kind, const struct event *event, GString *out);

/* In access.c. Why `event` is not for this subscriber, in the journal's words, or NULL. */
const char *access_withholds(const struct subscription *subscription, const struct event *event);

/* The event as the subscriber may see it: itself, or a copy in `masked`. */
const struct event *access_mask(struct subscription *subscription, const struct event *event);
