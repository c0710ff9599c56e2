/* What the files of this folder share.
 *
 * A client either has a poll held, or its reconnect timer runs. A request that is held is a poll; every other
 * is answered and freed before the loop turns. */
#pragma once

#include "base/json_text.h"
#include "base/jw.h"
#include "base/loop.h"
#include "sim/api/cometd/cometd.h"
#include "sim/auth/sessions.h"
#include "sim/faults/http_gate.h"

#define BROWSER_COOKIE "BAYEUX_BROWSER"

enum { BAYEUX_ID_LENGTH = 28 };

struct cometd {
    struct api_org *org;
    GQueue clients; /* oldest first */
    GHashTable *by_id;
    GHashTable *polling; /* browser cookie -> the one client that may hold a poll with it */
    GHashTable *crowds;  /* channel -> how many subscriptions it has */
};

/* A Bayeux session. */
struct client {
    struct cometd *cometd;
    char id[BAYEUX_ID_LENGTH + 1];
    char browser[BAYEUX_ID_LENGTH + 1];
    char token[ACCESS_TOKEN_LENGTH + 1]; /* held, so that it does not idle out */
    const struct auth_user *user;
    GQueue feeds; /* the next to be read comes first */
    bool has_connected;
    struct bayeux_request *poll;
    struct timer reconnect;
    struct timer catch_up; /* hands a new subscription's backlog to the poll */
    GList link;
};

/* A client's subscription. */
struct client_feed {
    struct client *client;
    char *name;    /* as the client wrote it, filter and all */
    char *channel; /* without the filter */
    GString *tail; /* what follows `data` in each of its messages */
    struct topic_view *view;
    struct subscription *subscription;
};

struct message {
    json_t *json;
    const struct bayeux_operation *operation;
    const struct effect *fault; /* a Bayeux error to answer with, or NULL */
};

/* One HTTP request. */
struct bayeux_request {
    struct cometd *cometd;
    struct http_exchange *exchange;
    struct http_gate *gate;
    char *caller; /* from Sforce-Call-Options, or NULL */
    json_t *batch;
    struct effect pause; /* what the gate sees of a Bayeux error: its delay and chunks */
    GString *out;        /* the reply's array, still open */

    struct client *client; /* while it is a poll, as are the next three */
    struct timer hold;
    struct fault_watch watch;
    const GError *verdict; /* a fault's, to be answered when `hold` fires */

    size_t count;
    struct message messages[];
};

/* Appends the reply to `message`, or fails with a Bayeux error. `client` is NULL for a handshake. */
typedef bool operation_handler(struct bayeux_request *request, const json_t *message, struct client *client,
                               GError **error);

struct bayeux_operation {
    const char *channel;
    enum fault_point point;
    operation_handler *handle;
};

operation_handler meta_handshake, meta_connect, meta_subscribe, meta_unsubscribe, meta_disconnect;

/* cometd.c */
void request_finish(struct bayeux_request *request); /* sends the reply, and frees the request */

/* The user and token of the request's Authorization header. */
const struct auth_user *request_user(const struct bayeux_request *request, const char **token,
                                     GError **error);

/* clients.c */
void client_use_token(struct client *client, const char *token);
void client_await_return(struct client *client);

/* Ends the session and frees the client. Its poll, if it has one, is answered with `error`. */
void client_expel(struct client *client, const GError *error);

/* feeds.c */
void feed_close(struct client_feed *feed, const char *reason);

/* Appends the messages of the events that are due, and says whether there were any. */
bool feeds_write_events(struct client *client, GString *out);

/* Fails if one of the client's subscriptions has been ended. */
bool feeds_check(const struct client *client, GError **error);

/* poll.c. Each of the first three ends the client's poll, if it has one. */
void poll_release(struct client *client, const char *advice);
void poll_refuse(struct client *client, const GError *error);
void poll_forget(struct client *client); /* without a reply: the caller sees to the request */
void poll_wake(struct client *client);

/* reply.c */
void reply_begin(GString *out, const json_t *message, const struct client *client);
void reply_advise(GString *out, const char *reconnect);
void reply_end(GString *out, bool successful);
void reply_farewell(GString *out); /* the disconnect that the server sends unasked */
void reply_refuse(struct bayeux_request *request, const struct message *message, const GError *reason);
void reply_set_cookie(const struct bayeux_request *request, const char *name, const char *value,
                      const char *path);
void reply_set_affinity(const struct bayeux_request *request);
