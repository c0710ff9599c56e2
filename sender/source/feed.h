/* The life of an event channel on any transport: it signs in, subscribes, backs off, subscribes again, and
 * opens and closes the windows of a poll.
 *
 *   DOWN -> SIGNING_IN -> OPEN -> CLOSING -> DOWN, and from any of them to DOWN on trouble
 *
 * There is one link at a time, so two failures never make two subscriptions. */
#pragma once

#include "sender/source/intake.h"

struct feed;

/* What a transport does. `transport` is what `create` returned. */
struct transport_kind {
    void *(*create)(struct feed *feed, struct intake *intake);
    void (*destroy)(void *transport);
    /* Subscribes with the login's current session, and drops what is left of the last subscription. */
    void (*open)(void *transport);
    void (*close)(void *transport); /* in good order; feed_ended() follows, perhaps at once */
    bool (*next)(void *transport, struct received_event *event); /* false if none is ready */
    bool (*is_empty)(void *transport);                           /* never asked of a managed subscription */
    void (*commit)(void *transport); /* nothing is in flight: a managed subscription may commit; else NULL */
};

extern const struct transport_kind pubsub_transport, managed_transport, cometd_transport;

/* Any remedy but the first is tried at once, and after a pause if the same is needed again. */
enum remedy { REMEDY_WAIT, REMEDY_SUBSCRIBE, REMEDY_SIGN_IN, REMEDY_FALL_BACK };

struct feed_trouble {
    enum remedy remedy;
    enum error_type type;
    const char *code; /* NULL if it is routine, and only logged */
    const char *text;
};

/* What a transport tells its feed, on evidence from the org and never on its silence. */
void feed_subscribed(struct feed *feed); /* the org has been reached, and has not refused so far */
void feed_confirmed(struct feed *feed);  /* the org has shown that it accepted the subscription */

/* Each of these may call the transport back, so it comes last. */
void feed_wake(struct feed *feed);                                      /* events are ready */
void feed_ended(struct feed *feed, const struct feed_trouble *trouble); /* NULL if it ended as asked */
void feed_renew(struct feed *feed);                                     /* close, and subscribe again */
