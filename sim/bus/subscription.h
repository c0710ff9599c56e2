/* A subscriber's place on one topic, for either transport. It checks the start position, the user's
 * permissions and the delivery allocation, and keeps the journal of what was sent and withheld.
 *
 * A transport pulls: subscription_next() until it has enough or gets NULL, then subscription_flush(). */
#pragma once

#include "sim/bus/bus.h"

struct auth_user;
struct subscription;

enum bus_start { BUS_LATEST, BUS_EARLIEST, BUS_AFTER };

/* Why a subscription is refused or ended. Each transport has its own words for these. */
enum bus_refusal {
    BUS_OK,
    BUS_MALFORMED_CHANNEL,
    BUS_UNKNOWN_CHANNEL, /* also when it is deleted under a subscriber */
    BUS_NOT_SELECTED,    /* an object's change events, which are not switched on */
    BUS_FORBIDDEN,
    BUS_INVALID_REPLAY_ID,
    BUS_OVER_ALLOCATION,
    BUS_MOVED, /* the org has moved: cut the connection */
    BUS_MANAGED_STOPPED,
    BUS_MANAGED_DELETED,
    BUS_MANAGED_ACTIVE,
};

struct subscription_request {
    const char *channel;
    const char *transport; /* "pubsub" or "cometd" */
    const char *client;    /* from Sforce-Call-Options, or NULL */
    const struct auth_user *user;
    enum bus_start start;
    int64_t replay_id; /* for BUS_AFTER */

    /* Called when there may be something new: events, or an end that subscription_failure() tells. It
     * may pull, and may close any subscription. Never called from inside a function of this header. */
    void (*wake)(void *data);

    /* Optional, for filtered PushTopic subscriptions: whether to send the event with this `data`. */
    bool (*accept)(void *data, const char *json);

    void *data;
};

/* Copies what it needs of `request`. Returns NULL and sets `refusal` if it is refused. */
struct subscription *subscription_open(struct bus *bus, const struct subscription_request *request,
                                       enum bus_refusal *refusal);

/* `reason` is for the journal, such as "disconnect". Frees it. */
void subscription_close(struct subscription *subscription, const char *reason);

/* Takes the next event for sending, or gives NULL. It is borrowed until the next call. */
const struct event *subscription_next(struct subscription *subscription);

/* Whether subscription_next() would give an event. */
bool subscription_has_next(struct subscription *subscription);

/* Journals the events taken since the last flush as delivered. */
void subscription_flush(struct subscription *subscription);

/* BUS_OK, or why nothing more will come: then tell the client, and close it. */
enum bus_refusal subscription_failure(const struct subscription *subscription);

/* Appends the `data` member of the CometD message for an event just taken. */
void subscription_write_json(struct subscription *subscription, const struct event *event, GString *out);

/* The replay ID to resume from. With nothing due it moves up to the present, past other topics' events. */
int64_t subscription_position(struct subscription *subscription);

/* The same, journalled as a keep-alive. */
int64_t subscription_keep_alive(struct subscription *subscription);

/* What a user may know of a topic before subscribing or publishing. */
struct topic_summary {
    enum event_kind kind;
    const char *entity; /* its one object or platform event, or NULL; borrowed until the next define */
    bool can_subscribe, can_publish;
};

enum bus_refusal bus_summarize(struct bus *bus, const char *channel, const struct auth_user *user,
                               struct topic_summary *summary);

/* The kind of event that a channel's name promises. False for a malformed name. */
bool bus_channel_kind(const char *channel, enum event_kind *kind);
