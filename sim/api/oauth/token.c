/* The token endpoint: a row for each grant. */
#include "base/jw.h"
#include "base/loop.h"
#include "base/node.h"
#include "sim/api/oauth/handlers.h"

#include <gnutls/crypto.h>

enum { SHA256_BYTES = 32 };

struct grant {
    const char *type;
    const struct session *(*log_in)(struct api_request *request, GError **error);
    bool shows_scope;
    bool is_signed;
};

static const struct session *refused(GError **error, enum sf_code code)
{
    sf_refuse(error, code);
    return NULL;
}

static const struct session *by_password(struct api_request *request, GError **error)
{
    struct auth *auth = request->org->auth;
    const struct auth_app *app = oauth_client(request, true, error);
    if (!app)
        return NULL;
    const struct auth_user *user = sessions_check_password(auth, api_form_field(request, "username"),
                                                           api_form_field(request, "password"));
    if (!user || !app->password_flow)
        return refused(error, SF_OAUTH_BAD_LOGIN);
    return sessions_log_in(auth, user, app, "password", false, error);
}

/* login.localhost and test.localhost stand for Salesforce's shared login hosts. */
static bool is_shared_host(const struct api_request *request)
{
    static const char *const hosts[] = {"login.salesforce.com", "test.salesforce.com", "login.localhost",
                                        "test.localhost"};
    const char *host = api_header(request, "Host");
    for (size_t i = 0; host && i < G_N_ELEMENTS(hosts); i++) {
        if (g_str_has_prefix(host, hosts[i]))
            return true;
    }
    return !node_boolean(request->org->definition, "myDomain", true);
}

static const struct session *by_client_credentials(struct api_request *request, GError **error)
{
    if (is_shared_host(request))
        return refused(error, SF_OAUTH_WRONG_DOMAIN);
    const struct auth_app *app = oauth_client(request, true, error);
    if (!app)
        return NULL;
    if (!app->run_as)
        return refused(error, SF_OAUTH_NO_RUN_AS);
    return sessions_log_in(request->org->auth, app->run_as, app, "client_credentials", false, error);
}

static const struct session *by_refresh_token(struct api_request *request, GError **error)
{
    const struct auth_app *app = oauth_client(request, false, error);
    return app ? sessions_refresh(request->org->auth, app, api_form_field(request, "refresh_token"), error)
               : NULL;
}

static const struct session *by_assertion(struct api_request *request, GError **error)
{
    const struct auth_app *app = NULL;
    const struct auth_user *user = oauth_check_assertion(request->org, api_form_field(request, "assertion"),
                                                         api_instance_url(request), &app, error);
    return user ? sessions_log_in(request->org->auth, user, app, "jwt-bearer", false, error) : NULL;
}

static bool meets_challenge(const char *verifier, const char *challenge)
{
    if (!verifier || !challenge)
        return !verifier && !challenge;
    uint8_t digest[SHA256_BYTES];
    gnutls_hash_fast(GNUTLS_DIG_SHA256, verifier, strlen(verifier), digest);
    g_autofree char *expected = g_base64_encode(digest, sizeof digest);
    g_strdelimit(g_strdelimit(expected, "+", '-'), "/", '_');
    expected[strcspn(expected, "=")] = '\0';
    return g_str_equal(expected, challenge);
}

static const struct session *by_code(struct api_request *request, GError **error)
{
    struct auth *auth = request->org->auth;
    const char *verifier = api_form_field(request, "code_verifier");
    /* Anybody can get a code, since there is no login page. */
    bool needs_secret = !verifier || request->org->env.private_secret;
    const struct auth_app *app = oauth_client(request, needs_secret, error);
    const struct authorization *granted =
        app ? sessions_redeem(auth, app, api_form_field(request, "code"), error) : NULL;
    if (!granted)
        return NULL;
    if (g_strcmp0(api_form_field(request, "redirect_uri"), granted->redirect_uri) != 0)
        return refused(error, SF_OAUTH_BAD_REDIRECT);
    if (!meets_challenge(verifier, granted->challenge))
        return refused(error, SF_OAUTH_BAD_VERIFIER);
    return sessions_log_in(auth, granted->user, app, "authorization_code", true, error);
}

static const struct grant grants[] = {
    {"password", by_password, .is_signed = true},
    {"client_credentials", by_client_credentials, .shows_scope = true, .is_signed = true},
    {"refresh_token", by_refresh_token, .shows_scope = true, .is_signed = true},
    {"authorization_code", by_code, .shows_scope = true, .is_signed = true},
    {"urn:ietf:params:oauth:grant-type:jwt-bearer", by_assertion, .shows_scope = true},
};

static char *sign(const char *identity, const char *issued_at, const char *secret)
{
    g_autofree char *message = g_strconcat(identity, issued_at, NULL);
    uint8_t digest[SHA256_BYTES];
    gnutls_hmac_fast(GNUTLS_MAC_SHA256, secret, strlen(secret), message, strlen(message), digest);
    return g_base64_encode(digest, sizeof digest);
}

/* A real org puts the signature before the scope, and last in a reply that has none. */
static void write_reply(GString *out, struct api_request *request, const struct grant *grant,
                        const struct session *session)
{
    const char *identity = oauth_identity_url(request, session->user);
    bool refreshable = *session->refresh_token != '\0';
    g_autofree char *issued_at =
        g_strdup_printf("%" G_GINT64_FORMAT, loop_calendar_ms(request->org->env.loop));
    g_autofree char *signature =
        grant->is_signed ? sign(identity, issued_at, session->app->client_secret) : NULL;
    jw_object(out);
    jw_put_string(out, "access_token", session->access_token);
    if (refreshable && (grant->log_in == by_code || session->app->rotate_refresh_tokens))
        jw_put_string(out, "refresh_token", session->refresh_token);
    if (grant->shows_scope) {
        jw_put_optional(out, "signature", signature);
        jw_put_string(out, "scope", refreshable ? OAUTH_REFRESH_SCOPE : OAUTH_SCOPE);
    }
    jw_put_string(out, "instance_url", api_instance_url(request));
    jw_put_string(out, "id", identity);
    jw_put_string(out, "token_type", "Bearer");
    if (grant->is_signed)
        jw_put_string(out, "issued_at", issued_at);
    if (!grant->shows_scope)
        jw_put_optional(out, "signature", signature);
    jw_object_end(out);
}

bool oauth_token(struct api_request *request, struct api_response *response, GError **error)
{
    const char *type = api_form_field(request, "grant_type");
    for (size_t i = 0; type && i < G_N_ELEMENTS(grants); i++) {
        if (!g_str_equal(type, grants[i].type))
            continue;
        const struct session *session = grants[i].log_in(request, error);
        if (session)
            write_reply(response->body, request, &grants[i], session);
        return session != NULL;
    }
    return sf_refuse(error, SF_OAUTH_BAD_GRANT_TYPE);
}
