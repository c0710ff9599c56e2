/* An HTTP client that also delivers mail. It verifies TLS, follows no redirect, keeps no cookies, and never
 * sends a request twice: when a reused connection dies, the caller hears of it. */
#pragma once

#include "base/loop.h"

struct http_client;
struct http_call;

struct http_request {
    const char *method;         /* GET by default */
    const char *url;            /* http or https; with `mail_to`, smtp or smtps */
    const char *const *headers; /* "Name: value", ending with NULL; one with a line break fails the call */
    const char *body;
    size_t body_length;
    int64_t timeout_ms;              /* timer time; 0 waits for ever */
    size_t max_reply_bytes;          /* 0 is 256 MiB */
    const char *username, *password; /* Basic, or SMTP AUTH, which then needs TLS beyond loopback */
    const char *mail_from;
    const char *const *mail_to; /* ends with NULL; `body` is then the message with its headers */
};

enum http_failure {
    HTTP_ANSWERED,    /* with any status */
    HTTP_UNREACHABLE, /* refused or not resolved: nothing was sent */
    HTTP_BROKEN,      /* the connection ended before the whole reply: the request may have taken effect */
    HTTP_TIMED_OUT,
    HTTP_TOO_LARGE, /* the reply is over `max_reply_bytes` */
    HTTP_UNTRUSTED, /* TLS failed */
    HTTP_INVALID,   /* the URL or a header cannot be sent */
};

/* Valid during the callback. */
struct http_reply {
    enum http_failure failure;
    const char *failure_text; /* the same from run to run, with no address; NULL when answered */
    unsigned status;          /* 0 unless answered */
    const char *body;         /* decompressed; never NULL, and a NUL follows it */
    size_t body_length;
    const char *const *headers; /* "Name: value", ending with NULL */
};

typedef void http_callback(const struct http_reply *reply, void *data);

/* `ca_file` adds to the system's authorities; it may be NULL. */
struct http_client *http_client_new(struct loop *loop, const char *ca_file);
/* Cancels its calls. May be called from a callback. */
void http_client_free(struct http_client *client);

/* From now on, a 429 or 503 with Retry-After holds back every request to that server for so long, or for an
 * hour at most. A request's timeout begins when it leaves. `on_pause` hears of each such reply. */
typedef void http_pause_callback(unsigned status, int64_t pause_ms, void *data);
void http_client_honour_retry_after(struct http_client *client, http_pause_callback *on_pause, void *data);

/* Copies what it needs of `request`. `callback` runs once, later, unless the call is cancelled; the call is
 * gone when it does. */
struct http_call *http_client_call(struct http_client *client, const struct http_request *request,
                                   http_callback *callback, void *data);
void http_call_cancel(struct http_call *call); /* takes NULL */

/* The value of the `index`th header with this name, ignoring case; or NULL. */
const char *http_reply_header(const struct http_reply *reply, const char *name, unsigned index);
