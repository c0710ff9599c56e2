/* Sessions idle out by the calendar. That is noticed when a token is next shown, so it needs no timer. */
#include "base/instant.h"
#include "base/journal.h"
#include "base/rng.h"
#include "sim/auth/internal.h"
#include "sim/errors.h"
#include "sim/usage_counter.h"
#include "sim/warning.h"
#include "wire/entry.h"
#include "wire/record_id.h"

#include <gnutls/crypto.h>

#define TOKEN_ALPHABET "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._"
#define REFRESH_TOKEN_PREFIX "5Aep861"
#define CODE_LIFE_MS MINUTES(15)

enum { MAX_REFRESH_TOKENS = 5 /* of one user for one app, as in Salesforce */, MAX_CODES = 1000 };

static void authorization_free(void *data)
{
    struct authorization *authorization = data;
    g_free(authorization->redirect_uri);
    g_free(authorization->challenge);
    g_free(authorization);
}

/* What the org remembers of one user's logins. */
struct logins {
    struct usage_counter admitted;
    int64_t invalid; /* wrong passwords in a row */
    int64_t locked_until_ms;
};

static void logins_free(void *logins)
{
    usage_counter_clear(&((struct logins *)logins)->admitted);
    g_free(logins);
}

static struct logins *logins_of(struct auth *auth, const struct auth_user *user)
{
    struct logins *logins = g_hash_table_lookup(auth->logins, user);
    if (!logins) {
        logins = g_new(struct logins, 1);
        *logins = (struct logins){.admitted.window_ms = HOURS(1), .locked_until_ms = INT64_MIN};
        g_hash_table_insert(auth->logins, (void *)user, logins);
    }
    return logins;
}

void sessions_init(struct auth *auth)
{
    auth->sessions = g_ptr_array_new_with_free_func(g_free);
    auth->by_token = g_hash_table_new(g_str_hash, g_str_equal);
    auth->logins = g_hash_table_new_full(NULL, NULL, NULL, logins_free);
}

void sessions_clear(struct auth *auth)
{
    g_queue_clear_full(&auth->codes, authorization_free);
    g_hash_table_unref(auth->logins);
    g_hash_table_unref(auth->by_token);
    g_ptr_array_unref(auth->sessions);
}

static int64_t now_ms(const struct auth *auth)
{
    return loop_calendar_ms(auth->env.loop);
}

static void make_token(struct auth *auth, char *token, size_t length, const char *prefix)
{
    size_t used = g_strlcpy(token, prefix, length + 1);
    /* The org's own sequence can be worked out from a sample, such as a code that anybody may ask for. */
    struct rng unguessable;
    bool exposed = auth->env.private_secret != NULL;
    if (exposed && gnutls_rnd(GNUTLS_RND_KEY, &unguessable, sizeof unguessable) != 0)
        g_error("the system gives no random numbers");
    rng_text(exposed ? &unguessable : auth->env.rng, TOKEN_ALPHABET, token + used, length - used);
}

static void drop_access_token(struct auth *auth, struct session *session)
{
    g_hash_table_remove(auth->by_token, session->access_token);
    session->access_token[0] = '\0';
    session->holds = 0;
}

static void drop_session(struct auth *auth, struct session *session)
{
    drop_access_token(auth, session);
    g_ptr_array_remove(auth->sessions, session);
}

static void announce_revocation(struct auth *auth)
{
    if (auth->on_revoked)
        auth->on_revoked(auth->on_revoked_data);
}

void sessions_on_revoked(struct auth *auth, void (*listener)(void *data), void *data)
{
    auth->on_revoked = listener;
    auth->on_revoked_data = data;
}

static bool is_live(struct auth *auth, struct session *session)
{
    if (!session->holds && now_ms(auth) - session->used_ms >= auth->env.timeouts->session_ms)
        drop_access_token(auth, session);
    return session->access_token[0] != '\0';
}

static struct session *find_live(struct auth *auth, const char *token)
{
    struct session *session = token ? g_hash_table_lookup(auth->by_token, token) : NULL;
    return session && is_live(auth, session) ? session : NULL;
}

static struct session *find_refreshable(const struct auth *auth, const char *token)
{
    for (guint i = 0; token && *token && i < auth->sessions->len; i++) {
        struct session *session = auth->sessions->pdata[i];
        if (g_str_equal(session->refresh_token, token))
            return session;
    }
    return NULL;
}

const struct session *sessions_find(struct auth *auth, const char *token)
{
    const struct session *session = find_live(auth, token);
    return session ? session : find_refreshable(auth, token);
}

const struct auth_user *auth_check_token(struct auth *auth, const char *token)
{
    struct session *session = find_live(auth, token);
    if (!session)
        return NULL;
    session->used_ms = now_ms(auth);
    return session->user;
}

void sessions_hold(struct auth *auth, const char *token)
{
    struct session *session = find_live(auth, token);
    if (session)
        session->holds++;
}

void sessions_release(struct auth *auth, const char *token)
{
    struct session *session = find_live(auth, token);
    if (session && session->holds > 0) {
        session->holds--;
        session->used_ms = now_ms(auth);
    }
}

static void lock_out(struct auth *auth, const struct auth_user *user, struct logins *logins)
{
    g_autofree char *period = instant_format_duration(user->lockout_ms);
    warn_user(auth->env.journal, NULL,
              "%s is locked out for %s, after %" G_GINT64_FORMAT " wrong passwords in a row", user->username,
              period, logins->invalid);
    logins->invalid = 0;
    logins->locked_until_ms = now_ms(auth) + user->lockout_ms;
}

const struct auth_user *sessions_check_password(struct auth *auth, const char *username, const char *password)
{
    const struct auth_user *user = username && password ? auth_find_user(auth, username) : NULL;
    if (!user || g_ascii_strcasecmp(username, user->username) != 0)
        return NULL;
    struct logins *logins = logins_of(auth, user);
    if (user->max_invalid_logins > 0 && now_ms(auth) < logins->locked_until_ms)
        return NULL;
    bool is_right = g_str_has_prefix(password, user->password) &&
                    g_str_equal(password + strlen(user->password), user->security_token);
    logins->invalid = is_right ? 0 : logins->invalid + 1;
    if (user->max_invalid_logins > 0 && logins->invalid >= user->max_invalid_logins)
        lock_out(auth, user, logins);
    return is_right ? user : NULL;
}

static bool admit(struct auth *auth, const struct auth_user *user, GError **error)
{
    if (!user->active)
        return sf_refuse(error, SF_OAUTH_INACTIVE_USER);
    struct usage_counter *logins = &logins_of(auth, user)->admitted;
    if (usage_counter_total(logins, now_ms(auth)) >= auth->env.limits->hourly_logins)
        return sf_refuse(error, SF_OAUTH_LOGIN_RATE);
    usage_counter_add(logins, now_ms(auth), 1);
    return true;
}

static const struct session *issue(struct auth *auth, struct session *session, const char *grant)
{
    if (!is_live(auth, session)) {
        g_autofree char *prefix = g_strdup_printf("%.*s!", RECORD_ID_SHORT_LENGTH, auth->env.org_id);
        make_token(auth, session->access_token, ACCESS_TOKEN_LENGTH, prefix);
        g_hash_table_insert(auth->by_token, session->access_token, session);
        session->issued_ms = now_ms(auth);
    }
    session->used_ms = now_ms(auth);

    GString *entry = journal_begin(auth->env.journal, ENTRY_LOGIN);
    jw_put_string(entry, "grant", grant);
    jw_put_string(entry, "user", session->user->name);
    journal_end(auth->env.journal);
    return session;
}

/* The oldest such session, and how many there are. */
static struct session *find_alike(const struct auth *auth, const struct auth_user *user,
                                  const struct auth_app *app, bool refreshable, unsigned *count)
{
    struct session *oldest = NULL;
    for (guint i = auth->sessions->len; i-- > 0;) {
        struct session *session = auth->sessions->pdata[i];
        if (session->user == user && session->app == app &&
            (*session->refresh_token != '\0') == refreshable) {
            oldest = session;
            ++*count;
        }
    }
    return oldest;
}

const struct session *sessions_log_in(struct auth *auth, const struct auth_user *user,
                                      const struct auth_app *app, const char *grant, bool refreshable,
                                      GError **error)
{
    if (!admit(auth, user, error))
        return NULL;
    unsigned count = 0;
    struct session *session = find_alike(auth, user, app, refreshable, &count);
    if (session && !refreshable)
        return issue(auth, session, grant);
    if (count >= MAX_REFRESH_TOKENS) {
        drop_session(auth, session);
        announce_revocation(auth);
    }
    session = g_new(struct session, 1);
    *session = (struct session){user, app};
    g_ptr_array_add(auth->sessions, session);
    if (refreshable)
        make_token(auth, session->refresh_token, REFRESH_TOKEN_LENGTH, REFRESH_TOKEN_PREFIX);
    return issue(auth, session, grant);
}

const struct session *sessions_refresh(struct auth *auth, const struct auth_app *app,
                                       const char *refresh_token, GError **error)
{
    struct session *session = find_refreshable(auth, refresh_token);
    if (!session || session->app != app) {
        sf_refuse(error, SF_OAUTH_DEAD_REFRESH_TOKEN);
        return NULL;
    }
    if (!admit(auth, session->user, error))
        return NULL;
    if (app->rotate_refresh_tokens)
        make_token(auth, session->refresh_token, REFRESH_TOKEN_LENGTH, REFRESH_TOKEN_PREFIX);
    return issue(auth, session, "refresh_token");
}

bool sessions_revoke(struct auth *auth, const char *token)
{
    struct session *live = find_live(auth, token);
    struct session *refreshable = find_refreshable(auth, token);
    if (live)
        drop_access_token(auth, live);
    else if (refreshable)
        drop_session(auth, refreshable);
    else
        return false;
    announce_revocation(auth);
    return true;
}

void sessions_expire(struct auth *auth, bool refresh_tokens_too)
{
    for (guint i = 0; i < auth->sessions->len; i++)
        drop_access_token(auth, auth->sessions->pdata[i]);
    if (refresh_tokens_too)
        g_ptr_array_set_size(auth->sessions, 0);
    announce_revocation(auth);
}

void sessions_review(struct auth *auth)
{
    for (guint i = auth->sessions->len; i-- > 0;) {
        struct session *session = auth->sessions->pdata[i];
        if (!session->user->active || (session->app && !session->app->active))
            drop_session(auth, session);
    }
    announce_revocation(auth);
}

const struct authorization *sessions_authorize(struct auth *auth, const struct auth_user *user,
                                               const struct auth_app *app, const char *redirect_uri,
                                               const char *challenge)
{
    if (auth->codes.length == MAX_CODES)
        authorization_free(g_queue_pop_tail(&auth->codes));
    struct authorization *authorization = g_new(struct authorization, 1);
    *authorization = (struct authorization){.code = "",
                                            .user = user,
                                            .app = app,
                                            .redirect_uri = g_strdup(redirect_uri),
                                            .challenge = g_strdup(challenge),
                                            .issued_ms = now_ms(auth)};
    make_token(auth, authorization->code, AUTHORIZATION_CODE_LENGTH - 2, "aPrx");
    g_strlcat(authorization->code, "==", sizeof authorization->code);
    g_queue_push_head(&auth->codes, authorization);
    return authorization;
}

const struct authorization *sessions_redeem(struct auth *auth, const struct auth_app *app, const char *code,
                                            GError **error)
{
    for (GList *link = auth->codes.head; code && link; link = link->next) {
        struct authorization *authorization = link->data;
        if (authorization->app != app || !g_str_equal(authorization->code, code))
            continue;
        if (authorization->used || now_ms(auth) - authorization->issued_ms >= CODE_LIFE_MS) {
            sf_refuse(error, SF_OAUTH_EXPIRED_CODE);
            return NULL;
        }
        authorization->used = true;
        return authorization;
    }
    sf_refuse(error, SF_OAUTH_BAD_CODE);
    return NULL;
}
