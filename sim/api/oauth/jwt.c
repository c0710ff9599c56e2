/* JWT bearer assertions, signed with RS256. Real clients send `exp` as a string or in milliseconds and `aud`
 * as a bare host, and Salesforce takes all of these. */
#include "base/jw.h"
#include "base/loop.h"
#include "sim/api/oauth/handlers.h"
#include "sim/auth/signature.h"

enum { PART_HEADER, PART_CLAIMS, PART_SIGNATURE, PART_COUNT };
enum { MAX_ASSERTION_BYTES = 65536 };

/* No time in seconds comes near this. */
#define SURELY_MILLISECONDS 1e11

static GBytes *decode_part(const char *part)
{
    g_autofree char *padded = g_strconcat(part, &"==="[3 - (4 - strlen(part) % 4) % 4], NULL);
    g_strdelimit(g_strdelimit(padded, "-", '+'), "_", '/');
    gsize length = 0;
    guchar *bytes = g_base64_decode(padded, &length);
    return g_bytes_new_take(bytes, length);
}

static json_t *parse_part(const char *part)
{
    g_autoptr(GBytes) bytes = decode_part(part);
    return json_loadb(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0, NULL);
}

static const char *claim(const json_t *claims, const char *name)
{
    const char *text = json_string_value(json_object_get(claims, name));
    return text ? text : "";
}

static const char *host_of(const char *url)
{
    const char *mark = strstr(url, "://");
    return mark ? mark + strlen("://") : url;
}

/* Whether the texts start with the same host name, whatever port or path follows. */
static bool same_host(const char *a, const char *b)
{
    size_t length = strcspn(a, ":/");
    return length == strcspn(b, ":/") && g_ascii_strncasecmp(a, b, length) == 0;
}

static bool is_audience(const char *audience, const char *instance_url)
{
    const char *host = host_of(audience);
    return same_host(host, "login.salesforce.com") || same_host(host, "test.salesforce.com") ||
           same_host(host, host_of(instance_url));
}

/* The client signs by its own clock, which knows nothing of how far the org's calendar has been moved, unless
 * it runs in virtual time with the org. */
static bool has_expired(const struct api_org *org, const json_t *claims)
{
    const json_t *given = json_object_get(claims, "exp");
    double expiry =
        json_is_string(given) ? g_ascii_strtod(json_string_value(given), NULL) : json_number_value(given);
    bool shares_calendar = loop_is_virtual(org->env.loop) || loop_skips_idle_time(org->env.loop);
    int64_t now_ms = shares_calendar ? loop_calendar_ms(org->env.loop) : g_get_real_time() / 1000;
    return !((expiry < SURELY_MILLISECONDS ? expiry * 1000 : expiry) > (double)now_ms);
}

static bool is_approved(struct auth *auth, const struct auth_app *app, const struct auth_user *user)
{
    for (char **name = app->approved; name && *name; name++) {
        if (auth_find_user(auth, *name) == user)
            return true;
    }
    return !app->approved;
}

static enum sf_code judge(struct api_org *org, const char *assertion, const char *instance_url,
                          const struct auth_app **app, const struct auth_user **user)
{
    if (strlen(assertion) > MAX_ASSERTION_BYTES)
        return SF_OAUTH_BAD_ASSERTION;
    g_auto(GStrv) parts = g_strsplit(assertion, ".", PART_COUNT + 1);
    if (g_strv_length(parts) != PART_COUNT)
        return SF_OAUTH_BAD_ASSERTION;
    g_autoptr(json_t) header = parse_part(parts[PART_HEADER]);
    g_autoptr(json_t) claims = parse_part(parts[PART_CLAIMS]);
    g_autoptr(GBytes) signature = decode_part(parts[PART_SIGNATURE]);
    if (!g_str_equal(claim(header, "alg"), "RS256") || !json_is_object(claims) ||
        !g_bytes_get_size(signature))
        return SF_OAUTH_BAD_ASSERTION;
    *app = auth_find_app(org->auth, claim(claims, "iss"));
    if (!*app)
        return SF_OAUTH_BAD_CLIENT_ID;
    size_t signed_length = (size_t)(strrchr(assertion, '.') - assertion);
    bool trusted = (*app)->certificate
                       ? signature_holds((*app)->certificate, assertion, signed_length, signature)
                       : !org->env.private_secret;
    if (!trusted)
        return SF_OAUTH_BAD_ASSERTION;
    if (!is_audience(claim(claims, "aud"), instance_url))
        return SF_OAUTH_BAD_AUDIENCE;
    if (has_expired(org, claims))
        return SF_OAUTH_EXPIRED_CODE;
    *user = auth_find_user(org->auth, claim(claims, "sub"));
    if (!*user || g_ascii_strcasecmp((*user)->username, claim(claims, "sub")) != 0)
        return SF_OAUTH_NOT_APPROVED;
    return is_approved(org->auth, *app, *user) ? SF_OK : SF_OAUTH_NOT_ADMITTED;
}

const struct auth_user *oauth_check_assertion(struct api_org *org, const char *assertion,
                                              const char *instance_url, const struct auth_app **app,
                                              GError **error)
{
    const struct auth_user *user = NULL;
    enum sf_code code = judge(org, assertion ? assertion : "", instance_url, app, &user);
    if (code == SF_OK)
        return user;
    sf_refuse(error, code);
    return NULL;
}
