/* Paths are matched segment by segment, after decoding, so that an escaped slash stays inside its segment. */
#include "sim/api/routes.h"

#include <string.h>

enum { MAX_SEGMENTS = 12, VERSION_SEGMENTS = 3 /* services, data, vNN.0 */ };

struct segments {
    const char *texts[MAX_SEGMENTS];
    size_t count;
    int version; /* of a path under /services/data/vNN.0, else 0 */
};

/* False for a path that no route can have. */
static bool split(struct api_request *request, struct segments *segments)
{
    char *rest = api_keep(request, g_strdup(request->path));
    for (char *text = strsep(&rest, "/"); text; text = strsep(&rest, "/")) {
        if (!*text)
            continue;
        if (strchr(text, '%'))
            text = api_keep(request, g_uri_unescape_string(text, NULL));
        if (!text || !g_utf8_validate(text, -1, NULL) || segments->count == MAX_SEGMENTS)
            return false;
        segments->texts[segments->count++] = text;
    }
    const char **texts = segments->texts;
    if (segments->count >= VERSION_SEGMENTS && strcmp(texts[0], "services") == 0 &&
        strcmp(texts[1], "data") == 0 && texts[2][0] == 'v')
        segments->version = api_parse_version(texts[2] + 1);
    return true;
}

/* Inline, unlike g_ascii_tolower: most routes are passed over at their first letter. */
static char lower(char c)
{
    return (char)(g_ascii_isupper(c) ? c - 'A' + 'a' : c);
}

/* Most routes of the API differ from a path in the first letter after the version. */
static bool may_fit(const char *pattern, const struct segments *segments)
{
    if (pattern[0] != '$' || !pattern[strlen("$V")] || segments->count <= VERSION_SEGMENTS)
        return true;
    char letter = pattern[strlen("$V/")];
    return letter == '*' || !letter || lower(letter) == lower(segments->texts[VERSION_SEGMENTS][0]);
}

static bool fits(const char *pattern, const struct segments *segments, const char **args)
{
    size_t next = 0;
    if (pattern[0] == '$') {
        if (!segments->version)
            return false;
        pattern += strlen("$V");
        next = VERSION_SEGMENTS;
    }
    for (; pattern[0] && pattern[1]; next++) {
        if (pattern[1] == '*' && pattern[2] == '*')
            return true;
        if (next == segments->count)
            return false;
        const char *text = segments->texts[next];
        if (*++pattern == '*') {
            *args++ = text;
            pattern++;
            continue;
        }
        for (; *text && *pattern != '/' && (*pattern == *text || lower(*pattern) == lower(*text)); text++)
            pattern++;
        if (*text || (*pattern && *pattern != '/'))
            return false;
    }
    return next == segments->count;
}

static bool not_found(struct api_request *request, struct api_response *response, GError **error)
{
    return sf_refuse(error, SF_NOT_FOUND);
}

static bool not_allowed(struct api_request *request, struct api_response *response, GError **error)
{
    return sf_fail(error, SF_METHOD_NOT_ALLOWED, "HTTP Method '%s' not allowed. Allowed are %s",
                   request->method, request->args[0]);
}

/* `allowed` lists the methods that the path does have, or is NULL. Only a path of the API asks for a session.
 */
static const struct api_family *miss(struct api_request *request, const char *allowed)
{
    static const struct route misses[] = {{"", "", POINT_REST_OTHER, not_found},
                                          {"", "", POINT_REST_OTHER, not_allowed}};
    memset((void *)request->args, 0, sizeof request->args);
    request->args[0] = allowed;
    request->route = &misses[allowed != NULL];
    return request->version ? &api_rest_family : &api_open_family;
}

static const struct api_family *find_route(const struct route_table *tables, struct api_request *request,
                                           const char *method, const struct segments *segments)
{
    for (const struct route_table *table = tables; table->routes; table++) {
        for (const struct route *route = table->routes; route->method; route++) {
            bool takes_any = route->method[0] == '*';
            if ((route->method[0] != method[0] && !takes_any) || !may_fit(route->pattern, segments))
                continue;
            const char *args[G_N_ELEMENTS(request->args)] = {0};
            if (!fits(route->pattern, segments, args) || (!takes_any && strcmp(route->method, method) != 0))
                continue;
            memcpy((void *)request->args, (const void *)args, sizeof args);
            request->route = route;
            if (!route->applies || route->applies(request))
                return table->family;
        }
    }
    return NULL;
}

/* The methods that a path has, or NULL. */
static const char *list_methods(const struct route_table *tables, struct api_request *request,
                                const struct segments *segments)
{
    static const char *const methods[][2] = {
        {"GET", ",GET,HEAD"}, {"POST", ",POST"}, {"PUT", ",PUT"}, {"PATCH", ",PATCH"}, {"DELETE", ",DELETE"}};
    GString *list = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++) {
        if (find_route(tables, request, methods[i][0], segments))
            g_string_append(list, methods[i][1]);
    }
    const char *text = api_keep(request, g_string_free(list, false));
    return *text ? text + 1 : NULL;
}

const struct api_family *routes_find(const struct route_table *tables, struct api_request *request,
                                     const char *url)
{
    const char *mark = strchrnul(url, '?');
    request->path = api_keep(request, g_strndup(url, (size_t)(mark - url)));
    request->query = *mark ? mark + 1 : mark;
    struct segments segments = {0};
    if (!split(request, &segments))
        return miss(request, NULL);
    request->version = segments.version;
    const struct api_family *family = find_route(tables, request, request->method, &segments);
    return family ? family : miss(request, list_methods(tables, request, &segments));
}

bool routes_is_unknown(const struct route *route)
{
    return route->handle == not_found;
}
