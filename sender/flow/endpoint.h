/* The start of an `https` flow: a listener on loopback whose POSTs become messages. The caller gets the
 * flow's last body, or why it failed. */
#pragma once

#include "sender/flow/flow.h"

#define ENDPOINT_ADDRESS "127.0.0.1"

enum { ENDPOINT_MAX_BODY_BYTES = 512 << 20 };

struct endpoint;
struct tls_authority;

/* Everything is borrowed, and must outlive the endpoint. */
struct endpoint_options {
    const char *channel;
    const char *path;            /* the address, with or without the /http before it */
    int port;                    /* 0 picks a free one */
    const char *user, *password; /* the one caller who holds the role; NULL admits anyone on this machine */
    const struct tls_authority *certificate; /* NULL serves without TLS */
};

/* Borrows `flow`. */
struct endpoint *endpoint_new(struct flow *flow, struct loop *loop, const struct endpoint_options *options,
                              GError **error);

/* Cuts short the messages whose callers are still waiting. */
void endpoint_free(struct endpoint *endpoint);

/* The options as they took effect: `path` begins with /http/, and `port` is the one in use. Borrowed. */
const struct endpoint_options *endpoint_options(const struct endpoint *endpoint);

/* Whether `path`, with or without the /http before it, is this endpoint's. */
bool endpoint_serves(const struct endpoint *endpoint, const char *path);

/* Answers each new POST with 503 from now on. The messages under way go on. */
void endpoint_drain(struct endpoint *endpoint);

/* Whether a caller is waiting for a message to end. */
bool endpoint_is_busy(const struct endpoint *endpoint);
