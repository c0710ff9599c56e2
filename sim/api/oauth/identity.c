/* Who a token belongs to: OpenID's userinfo, and Salesforce's older identity URL. */
#include "base/jw.h"
#include "base/loop.h"
#include "sim/api/oauth/handlers.h"
#include "sim/records/records.h"

static const struct auth_user *find_caller(struct api_request *request, GError **error)
{
    const char *token = api_bearer_token(api_header(request, "Authorization"));
    if (!token)
        token = api_form_field(request, "oauth_token");
    if (!token)
        token = api_form_field(request, "access_token");
    const struct auth_user *user = auth_check_token(request->org->auth, token);
    if (!user)
        sf_refuse(error, token ? SF_BAD_OAUTH_TOKEN : SF_MISSING_OAUTH_TOKEN);
    return user;
}

static void write_urls(GString *out, struct api_request *request, const struct auth_user *user)
{
    g_autofree char *short_id = g_strndup(request->org->env.org_id, RECORD_ID_SHORT_LENGTH);
    const char *urls[][3] = {
        {"enterprise", "/services/Soap/c/{version}/", short_id},
        {"metadata", "/services/Soap/m/{version}/", short_id},
        {"partner", "/services/Soap/u/{version}/", short_id},
        {"rest", "/services/data/v{version}/"},
        {"sobjects", "/services/data/v{version}/sobjects/"},
        {"search", "/services/data/v{version}/search/"},
        {"query", "/services/data/v{version}/query/"},
        {"recent", "/services/data/v{version}/recent/"},
        {"profile", "/", user->id},
    };
    const char *instance_url = api_instance_url(request);
    jw_put_object(out, "urls");
    for (size_t i = 0; i < G_N_ELEMENTS(urls); i++) {
        g_autofree char *url = g_strconcat(instance_url, urls[i][1], urls[i][2], NULL);
        jw_put_string(out, urls[i][0], url);
    }
    jw_object_end(out);
}

static int64_t utc_offset_ms(const struct api_org *org, const struct auth_user *user)
{
    g_autoptr(GTimeZone) zone = g_time_zone_new_identifier(user->time_zone);
    if (!zone)
        return 0;
    int interval =
        g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, loop_calendar_ms(org->env.loop) / 1000);
    return (int64_t)g_time_zone_get_offset(zone, interval) * 1000;
}

/* What both resources have, and the end of the object. */
static void write_common(GString *out, struct api_request *request, const struct auth_user *user,
                         const char *modified_key)
{
    g_autoptr(Record) stored = records_get(request->org->records, user->id);
    jw_put_string(out, "user_id", user->id);
    jw_put_string(out, "organization_id", request->org->env.org_id);
    jw_put_string(out, "email", user->email);
    jw_put_boolean(out, "email_verified", true);
    write_urls(out, request, user);
    jw_put_boolean(out, "active", user->active);
    jw_put_string(out, "user_type", "STANDARD");
    jw_put_string(out, "language", "en_US");
    jw_put_string(out, "locale", "en_US");
    jw_put_integer(out, "utcOffset", utc_offset_ms(request->org, user));
    jw_put_instant(out, modified_key, stored ? record_value(stored, "LastModifiedDate")->integer : 0);
    jw_object_end(out);
}

bool oauth_userinfo(struct api_request *request, struct api_response *response, GError **error)
{
    const struct auth_user *user = find_caller(request, error);
    if (!user)
        return false;
    GString *out = response->body;
    jw_object(out);
    jw_put_string(out, "sub", oauth_identity_url(request, user));
    jw_put_string(out, "preferred_username", user->username);
    jw_put_string(out, "nickname", user->name);
    jw_put_string(out, "name", oauth_full_name(request, user));
    jw_put_string(out, "given_name", user->first_name);
    jw_put_string(out, "family_name", user->last_name);
    jw_put_string(out, "zoneinfo", user->time_zone);
    jw_put_object(out, "address");
    jw_object_end(out);
    write_common(out, request, user, "updated_at");
    return true;
}

bool oauth_identity(struct api_request *request, struct api_response *response, GError **error)
{
    const struct auth_user *caller = find_caller(request, error);
    if (!caller)
        return false;
    char id[RECORD_ID_SIZE];
    if (!record_id_parse(id, request->args[0]) || !g_str_equal(id, request->org->env.org_id))
        return sf_refuse(error, SF_WRONG_ORG);
    const struct auth_user *user =
        record_id_parse(id, request->args[1]) ? auth_find_user(request->org->auth, id) : NULL;
    if (!user)
        return sf_refuse(error, SF_BAD_IDENTITY);
    GString *out = response->body;
    jw_object(out);
    jw_put_string(out, "id", oauth_identity_url(request, user));
    jw_put_boolean(out, "asserted_user", user == caller);
    jw_put_string(out, "username", user->username);
    jw_put_string(out, "nick_name", user->name);
    jw_put_string(out, "display_name", oauth_full_name(request, user));
    jw_put_string(out, "first_name", user->first_name);
    jw_put_string(out, "last_name", user->last_name);
    jw_put_string(out, "timezone", user->time_zone);
    jw_put_object(out, "photos");
    jw_object_end(out);
    jw_put_object(out, "status");
    jw_object_end(out);
    write_common(out, request, user, "last_modified_date");
    return true;
}
