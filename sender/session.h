/* The side of a login that only the sender and its sources see: making one, and using its token on a stream.
 */
#pragma once

#include "base/http_client.h"
#include "sender/credentials.h"
#include "sender/login.h"

/* Texts are copied, and the rest is borrowed. */
struct login_options {
    struct loop *loop;
    struct http_client *http;
    const char *url;
    const char *pinned_url; /* if set, every request goes here; other addresses are only its Host header */
    const char *api_version;
    const struct credentials *credentials;
    const char *user_alias; /* NULL signs in with client credentials */
    const char *client_alias;

    /* A refusal is definite if trying again cannot cure it, as with a wrong password. */
    bool pauses_after_refusal; /* then whoever asks gets that refusal, without a request, for a long while */
    void (*on_first_refused)(const char *error, void *data); /* if no sign-in has ever succeeded; or NULL */
    void *data;
};

/* What a sign-in gave. */
struct login_session {
    unsigned number; /* tells one sign-in from the next */
    char *token;
    char *instance_url;
    char *org_id;
    int64_t clock_offset_ms; /* the org's time minus our calendar, erring low by the time the reply took */
};

struct login *login_new(const struct login_options *options);
void login_free(struct login *login); /* cancels its calls */

/* The current session, or NULL. Borrowed until control returns to the loop. */
const struct login_session *login_session(const struct login *login);

/* Gets a session, unless there is one already. It is there when `done` is given a reply without a code. */
struct login_call *login_sign_in(struct login *login, login_done_fn *done, void *user);

/* For how much longer a definite refusal stands, or 0. */
int64_t login_pause_ms(const struct login *login);

/* Whether `on_first_refused` has been called, so that the sender is about to end. */
bool login_has_given_up(const struct login *login);

/* Forgets the session with this number, which the org has rejected. A newer one stays. */
void login_reject(struct login *login, unsigned number);

/* Sends a request with the current session, and leaves its outcome to the caller. `url` is a path from the
 * root of the instance. */
struct http_call *login_send(struct login *login, const struct http_request *request, http_callback *callback,
                             void *data);

/* Our code for a reply that did not come, or whose body tells nothing. The caller frees it. */
char *login_failure_code(const struct http_reply *reply);
