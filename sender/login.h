/* One sign-in to an org, and the REST calls made with it.
 *
 * Invariants:
 * 1. A token is reused until the org rejects it. Callers that need one at the same time share one token
 * request.
 * 2. A call that is answered with 401 signs in again and is repeated once. Nothing else is repeated here.
 * 3. A callback runs once, from the loop, and never after login_call_cancel() or login_free().
 * 4. No error holds a secret, an address or a library's text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct login;
struct login_call;

/* How a call ended. Valid during the callback. */
struct login_reply {
    int status; /* 0 if no reply came, or signing in failed */
    /* NULL on 2xx. Else Salesforce's errorCode or OAuth error, or one of ours such as HTTP_503. */
    const char *code;
    const char *error;        /* NULL on 2xx. Else one line that starts with `code` */
    const char *content_type; /* never NULL */
    const char *body;         /* never NULL, and terminated */
    size_t body_size;
};

typedef void login_done_fn(const struct login_reply *reply, void *user);

/* Everything is copied. */
struct login_request {
    const char *method;         /* NULL for GET */
    const char *path;           /* from the root of the instance, with any query */
    const char *const *headers; /* name, value, ..., NULL; or NULL */
    const char *body;
    size_t body_size;
    int64_t timeout_ms; /* 0 for the default, which outlasts the two minutes that a query may take */
};

/* Sends an authorised request. The result is valid until `done` runs. */
struct login_call *login_call(struct login *login, const struct login_request *request, login_done_fn *done,
                              void *user);
void login_call_cancel(struct login_call *call);

/* The configured API version, such as "62.0". */
const char *login_api_version(const struct login *login);
