/* The routes, and the small endpoints: authorize, revoke and introspect. */
#include "base/jw.h"
#include "sim/api/oauth/handlers.h"

const char *oauth_identity_url(struct api_request *request, const struct auth_user *user)
{
    return api_keep(request, g_strconcat(api_instance_url(request), "/id/", request->org->env.org_id, "/",
                                         user->id, NULL));
}

const char *oauth_full_name(struct api_request *request, const struct auth_user *user)
{
    return user->first_name ? api_keep(request, g_strconcat(user->first_name, " ", user->last_name, NULL))
                            : user->last_name;
}

static void read_basic(struct api_request *request, const char **id, const char **secret)
{
    static const char scheme[] = "Basic ";
    const char *header = api_header(request, "Authorization");
    if (!header || g_ascii_strncasecmp(header, scheme, strlen(scheme)) != 0)
        return;
    gsize length = 0;
    g_autofree guchar *bytes = g_base64_decode(header + strlen(scheme), &length);
    char *rest = api_keep(request, g_strndup((const char *)bytes, length));
    *id = strsep(&rest, ":");
    *secret = rest;
}

const struct auth_app *oauth_client(struct api_request *request, bool needs_secret, GError **error)
{
    const char *id = api_form_field(request, "client_id");
    const char *secret = api_form_field(request, "client_secret");
    if (!secret)
        read_basic(request, &id, &secret);
    const struct auth_app *app = id ? auth_find_app(request->org->auth, id) : NULL;
    if (!app)
        sf_refuse(error, SF_OAUTH_BAD_CLIENT_ID);
    else if (secret ? !g_str_equal(secret, app->client_secret) : needs_secret)
        sf_refuse(error, SF_OAUTH_BAD_SECRET);
    else
        return app;
    return NULL;
}

/* Endpoints that a browser may meet refuse with a form, not with JSON. */
static const char *write_form_error(const struct http_exchange *exchange, const GError *error, GString *body,
                                    int *status)
{
    if (sf_row_of(error)->family != SF_FAMILY_OAUTH)
        return sf_write_body(body, error);
    g_string_append_printf(body, "error=%s&error_description=", sf_row_of(error)->code);
    g_string_append_uri_escaped(body, error->message, NULL, false);
    return "application/x-www-form-urlencoded";
}

const struct api_family oauth_browser_family = {.write_error = write_form_error};

static void append_parameter(GString *url, const char *name, const char *value)
{
    if (!value)
        return;
    g_string_append_printf(url, "%c%s=", strchr(url->str, '?') ? '&' : '?', name);
    g_string_append_uri_escaped(url, value, NULL, false);
}

static bool is_callback(const struct auth_app *app, const char *uri)
{
    bool is_uri = uri && g_uri_is_valid(uri, G_URI_FLAGS_NONE, NULL) && !strpbrk(uri, "\r\n");
    return is_uri && (!app->callback_urls || g_strv_contains((const char *const *)app->callback_urls, uri));
}

/* There is no login page: the user that `login_hint` names, or else the first, approves at once. */
static bool authorize(struct api_request *request, struct api_response *response, GError **error)
{
    struct auth *auth = request->org->auth;
    const struct auth_app *app = oauth_client(request, false, NULL);
    const char *redirect_uri = api_form_field(request, "redirect_uri");
    if (!app)
        return sf_refuse(error, SF_OAUTH_BAD_CLIENT_ID);
    if (!is_callback(app, redirect_uri))
        return sf_refuse(error, SF_OAUTH_BAD_REDIRECT);
    if (g_strcmp0(api_form_field(request, "response_type"), "code") != 0)
        return sf_refuse(error, SF_OAUTH_BAD_RESPONSE_TYPE);

    const char *hint = api_form_field(request, "login_hint");
    const struct auth_user *user = hint ? auth_find_user(auth, hint) : auth_user_at(auth, 0);
    g_autoptr(GString) location = g_string_new(redirect_uri);
    if (user && user->active) {
        const char *challenge = api_form_field(request, "code_challenge");
        append_parameter(location, "code",
                         sessions_authorize(auth, user, app, redirect_uri, challenge)->code);
    } else {
        append_parameter(location, "error", "access_denied");
        append_parameter(location, "error_description", "end-user denied authorization");
    }
    append_parameter(location, "state", api_form_field(request, "state"));
    response->status = 302;
    api_response_add_header(response, "Location", location->str);
    return true;
}

static bool revoke_token(struct api_request *request, struct api_response *response, GError **error)
{
    return sessions_revoke(request->org->auth, api_form_field(request, "token")) ||
           sf_refuse(error, SF_OAUTH_BAD_TOKEN);
}

static bool introspect(struct api_request *request, struct api_response *response, GError **error)
{
    if (!oauth_client(request, true, error))
        return false;
    const char *token = api_form_field(request, "token");
    const struct session *session = sessions_find(request->org->auth, token);
    GString *out = response->body;
    jw_object(out);
    jw_put_boolean(out, "active", session != NULL);
    if (session) {
        bool access = g_str_equal(token, session->access_token);
        jw_put_string(out, "scope", *session->refresh_token ? OAUTH_REFRESH_SCOPE : OAUTH_SCOPE);
        jw_put_optional(out, "client_id", session->app ? session->app->client_id : NULL);
        jw_put_string(out, "username", session->user->username);
        jw_put_string(out, "sub", oauth_identity_url(request, session->user));
        jw_put_string(out, "token_type", access ? "access_token" : "refresh_token");
        if (access)
            jw_put_integer(out, "exp", (session->used_ms + request->org->env.timeouts->session_ms) / 1000);
        jw_put_integer(out, "iat", session->issued_ms / 1000);
        jw_put_integer(out, "nbf", session->issued_ms / 1000);
    }
    jw_object_end(out);
    return true;
}

static bool must_post(struct api_request *request, struct api_response *response, GError **error)
{
    return sf_refuse(error, SF_OAUTH_NOT_POST);
}

const struct route oauth_routes[] = {
    {"POST", "/services/oauth2/token", POINT_OAUTH_TOKEN, oauth_token},
    {"GET", "/services/oauth2/token", POINT_OAUTH_TOKEN, must_post},
    {"GET", "/services/oauth2/userinfo", POINT_OAUTH_USERINFO, oauth_userinfo},
    {"POST", "/services/oauth2/userinfo", POINT_OAUTH_USERINFO, oauth_userinfo},
    {"POST", "/services/oauth2/introspect", POINT_OAUTH_INTROSPECT, introspect},
    {"GET", "/id/*/*", POINT_OAUTH_IDENTITY, oauth_identity},
    {"POST", "/id/*/*", POINT_OAUTH_IDENTITY, oauth_identity},
    {0},
};

const struct route oauth_browser_routes[] = {
    {"GET", "/services/oauth2/authorize", POINT_OAUTH_AUTHORIZE, authorize},
    {"POST", "/services/oauth2/authorize", POINT_OAUTH_AUTHORIZE, authorize},
    {"GET", "/services/oauth2/revoke", POINT_OAUTH_REVOKE, revoke_token},
    {"POST", "/services/oauth2/revoke", POINT_OAUTH_REVOKE, revoke_token},
    {0},
};
