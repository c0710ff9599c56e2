/* Logins. A user has one session for each app, and one more for each refresh token, and a repeated login gets
 * the same access token while that lives. So the sessions are bounded by the users and apps. */
#pragma once

#include "sim/auth/auth.h"

enum { ACCESS_TOKEN_LENGTH = 112, REFRESH_TOKEN_LENGTH = 87, AUTHORIZATION_CODE_LENGTH = 76 };

/* Borrowed until the next call of this header. */
struct session {
    const struct auth_user *user;
    const struct auth_app *app;                   /* NULL after a SOAP login */
    char access_token[ACCESS_TOKEN_LENGTH + 1];   /* "" when it has none that lives */
    char refresh_token[REFRESH_TOKEN_LENGTH + 1]; /* or "" */
    int64_t issued_ms;
    int64_t used_ms;
    unsigned holds;
};

/* What the authorize endpoint hands out. */
struct authorization {
    char code[AUTHORIZATION_CODE_LENGTH + 1];
    const struct auth_user *user;
    const struct auth_app *app;
    char *redirect_uri;
    char *challenge; /* PKCE's, or NULL */
    int64_t issued_ms;
    bool used;
};

/* The user with these credentials, or NULL. Either may be NULL. */
const struct auth_user *sessions_check_password(struct auth *auth, const char *username,
                                                const char *password);

/* Logs a user in whose credentials are good, and journals it under `grant`. Fails with an OAuth error if the
 * user is inactive or logs in too often. */
const struct session *sessions_log_in(struct auth *auth, const struct auth_user *user,
                                      const struct auth_app *app, const char *grant, bool refreshable,
                                      GError **error);
const struct session *sessions_refresh(struct auth *auth, const struct auth_app *app,
                                       const char *refresh_token, GError **error);

/* The session of a live access token or of a refresh token, which this does not count as a use; or NULL. */
const struct session *sessions_find(struct auth *auth, const char *token);

/* A refresh token takes its access token along. False if the token is neither kind. */
bool sessions_revoke(struct auth *auth, const char *token);
void sessions_expire(struct auth *auth, bool refresh_tokens_too);

/* While it is held, a token does not idle out. Neither call minds a token that is dead. */
void sessions_hold(struct auth *auth, const char *token);
void sessions_release(struct auth *auth, const char *token);

/* There is one listener. It is called after any tokens have been revoked. */
void sessions_on_revoked(struct auth *auth, void (*listener)(void *data), void *data);

/* Both results are borrowed. Only the latest thousand codes are remembered. */
const struct authorization *sessions_authorize(struct auth *auth, const struct auth_user *user,
                                               const struct auth_app *app, const char *redirect_uri,
                                               const char *challenge);
const struct authorization *sessions_redeem(struct auth *auth, const struct auth_app *app, const char *code,
                                            GError **error);
