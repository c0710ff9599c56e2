/* The kinds of journal entry, with their fields; `?` marks an optional one.
 *
 * `event` is the org's own number for an event: it rises by one, and is never reused. `replayId` is decimal
 * text. `topic` is a Salesforce channel such as /data/AccountChangeEvent, and `channel` is the name of one of
 * the sender's channels, which the org knows as `client`. `message` is the ID of one run of a flow. No entry
 * holds a secret, a port or a wall-clock time. */
#pragma once

/* The runner. */
#define ENTRY_STEP "step"         /* index, step (its name), line?, arguments? */
#define ENTRY_LOST "lost"         /* send: something was sent on a call that had ended */
#define ENTRY_OUTPUT "output"     /* text: a line that an outside consumer printed */
#define ENTRY_OBSERVED "observed" /* text: the lines that are new in what its `observe` command prints */

/* The org: calls. */
/* point, method?, path? (no query), client?; on arrival, before any fault */
#define ENTRY_REQUEST "request"
#define ENTRY_REFUSED "refused" /* point, status, code, text, client?, replayId? (the one offered) */
#define ENTRY_FAULT "fault"     /* fault (its number), point, effect, text? */
#define ENTRY_LOGIN "login"     /* grant, user */
/* transactionKey, records (how many), changes [{object, id, operation}] (first 200) */
#define ENTRY_WRITTEN "written"
#define ENTRY_BASKET "basket" /* basket, interface, mode, records, status */

/* The org: events. */
/* event, replayId, eventId?, type (push-topic, generic, platform-event, change-data-capture), topics [...],
 * expiresAt (ms since 1970), payload (as JSON; absent if it does not decode), and for a change or PushTopic
 * event recordIds [...], changeType, transactionKey? */
#define ENTRY_PUBLISHED "published"
/* subscription (a number), topic, transport (pubsub, cometd), from (latest, earliest, custom, committed),
 * after (it gets the topic's events numbered above this), replayId?, managed? (its name), client? */
#define ENTRY_SUBSCRIBED "subscribed"
/* subscription, first, last, count: every event of its topic numbered first to last, bar those withheld */
#define ENTRY_DELIVERED "delivered"
#define ENTRY_WITHHELD "withheld"         /* subscription, event, reason (filter, permission, audience) */
#define ENTRY_KEEPALIVE "keepalive"       /* subscription, replayId */
#define ENTRY_UNSUBSCRIBED "unsubscribed" /* subscription, reason */
/* managed, replayId, after (the last event that it covers), subscription?; STOP gives cleared: true instead
 */
#define ENTRY_COMMITTED "committed"
#define ENTRY_MOVED "moved" /* after: the events up to this one can no longer be replayed */

/* The target. */
/* method, path, status, body (text), contentType?, message?; a 2xx status means accepted, even if a fault
 * then loses the reply */
#define ENTRY_CALL "call"

/* The sender. */
#define ENTRY_STARTED "started" /* channel, settings? */
#define ENTRY_STOPPED "stopped" /* channel, killed */
/* channel, message, headers, body (text), and for an event replayId, eventId? */
#define ENTRY_RECEIVED "received"
/* channel, replayId, eventId?, reason (duplicate, filter, undecodable, before-start): it did not enter the
 * flow */
#define ENTRY_PASSED "passed"
#define ENTRY_SAVED "saved" /* channel, replayId (null when it is cleared): a client-managed position */
/* channel, type (subscription, connection, replay, decoding, polling), code, text */
#define ENTRY_ERROR "error"
/* channel, status (completed, failed, incomplete, skipped), records, messages, failedMessages, text? */
#define ENTRY_RUN "run"
#define ENTRY_LOG "log" /* channel?, level, text */

/* The sender's flow. */
#define ENTRY_STEPPED "stepped"   /* message, step (its name), headers, body: the input of a named step */
#define ENTRY_ACCEPTED "accepted" /* message, step: a salesforce or skyvva step wrote it */
/* message, status (completed, failed, retry), handled? (by onError), error? {code, text} */
#define ENTRY_FINISHED "finished"
#define ENTRY_QUEUED "queued"               /* message, queue, retries */
#define ENTRY_DEQUEUED "dequeued"           /* message, queue: a retry succeeded */
#define ENTRY_DEAD_LETTERED "dead-lettered" /* message, queue */
#define ENTRY_MAIL "mail"                   /* message, to, subject, body */
/* path, status, body (text): what an `https` flow answered to the `post` step */
#define ENTRY_POSTED "posted"
#define ENTRY_TIER "tier" /* message, interface, roots, tier (normal, batch, bulk), parts, partSize */

/* Every kind above, then NULL. */
extern const char *const entry_kinds[];
