/* What the API says about itself: its versions and resources. */
#include "sim/api/oauth/oauth.h"
#include "sim/api/rest/resources.h"

/* Version 31.0 was Summer '14, and there are three a year. */
enum { OLDEST_VERSION = 31, OLDEST_YEAR = 14 };

bool rest_versions(struct api_request *request, struct api_response *response, GError **error)
{
    static const char *const seasons[] = {"Winter", "Spring", "Summer"};
    GString *out = response->body;
    jw_array(out);
    for (int version = OLDEST_VERSION; version <= API_NEWEST_VERSION; version++) {
        int release = version - OLDEST_VERSION + 2;
        jw_separate(out);
        g_string_append_printf(out,
                               "{\"label\":\"%s '%d\",\"url\":\"/services/data/v%d.0\",\"version\":\"%d.0\"}",
                               seasons[release % 3], OLDEST_YEAR + release / 3, version, version);
    }
    jw_array_end(out);
    return true;
}

static void put_paths(GString *out, const struct api_request *request, const char *parent,
                      const char *const *names)
{
    for (; *names; names++)
        jw_put_string(out, *names, rest_path(request, "%s/%s", parent, *names));
}

bool rest_resources(struct api_request *request, struct api_response *response, GError **error)
{
    static const char *const names[] = {
        "composite", "event",  "jobs",   "limits",   "query",   "parameterizedSearch",
        "queryAll",  "recent", "search", "sobjects", "tooling", NULL};
    jw_object(response->body);
    put_paths(response->body, request, "", names);
    jw_put_string(response->body, "identity", oauth_identity_url(request, request->user));
    jw_object_end(response->body);
    return true;
}

bool rest_composite_resources(struct api_request *request, struct api_response *response, GError **error)
{
    static const char *const names[] = {"batch", "sobjects", "tree", NULL};
    jw_object(response->body);
    put_paths(response->body, request, "/composite", names);
    jw_object_end(response->body);
    return true;
}
