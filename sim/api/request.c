/* What handlers read from a request and add to a response. */
#include "base/http_server.h"
#include "base/json_text.h"
#include "sim/api/router.h"

#include <string.h>

enum { OLDEST_VERSION = 20, MAX_HOST_LENGTH = 260 };

char *api_keep(struct api_request *request, char *text)
{
    g_ptr_array_add(request->scratch, text);
    return text;
}

const char *api_header(const struct api_request *request, const char *name)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach (request->part_headers, key, value)
        if (g_ascii_strcasecmp(key, name) == 0)
            return json_string_value(value);
    return http_exchange_header(request->exchange, name);
}

/* As a servlet container does, this leaves a broken escape as it is. */
static char *decode_form_value(const char *text, size_t length)
{
    char *value = g_malloc(length + 1);
    char *out = value;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '%' && length - i > 2 && g_ascii_isxdigit(text[i + 1]) &&
            g_ascii_isxdigit(text[i + 2])) {
            *out++ = (char)(g_ascii_xdigit_value(text[i + 1]) << 4 | g_ascii_xdigit_value(text[i + 2]));
            i += 2;
        } else {
            *out++ = (char)(text[i] == '+' ? ' ' : text[i]);
        }
    }
    *out = '\0';
    if (g_utf8_validate_len(value, (size_t)(out - value), NULL))
        return value;
    g_autofree char *broken = value;
    return g_utf8_make_valid(broken, out - broken);
}

static const char *find_field(struct api_request *request, const char *form, const char *name)
{
    size_t name_length = strlen(name);
    for (const char *pair = form; *pair;) {
        const char *end = strchrnul(pair, '&');
        if (strncmp(pair, name, name_length) == 0 &&
            (pair[name_length] == '=' || pair + name_length == end)) {
            const char *value = MIN(pair + name_length + 1, end);
            return api_keep(request, decode_form_value(value, (size_t)(end - value)));
        }
        pair = *end ? end + 1 : end;
    }
    return NULL;
}

const char *api_param(struct api_request *request, const char *name)
{
    return find_field(request, request->query, name);
}

const char *api_form_field(struct api_request *request, const char *name)
{
    const char *value = find_field(request, request->body, name);
    return value ? value : api_param(request, name);
}

static bool is_host(const char *text)
{
    size_t length = text ? strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-_:[]") : 0;
    return length > 0 && length <= MAX_HOST_LENGTH && text[length] == '\0';
}

static const char *make_instance_url(struct api_request *request)
{
    const char *scheme = request->exchange->tls ? "https://" : "http://";
    const char *host = api_header(request, "Host");
    if (!is_host(host))
        host = api_keep(request, g_strdup_printf("localhost:%d", request->exchange->port));
    const char *moved_to = request->org->moved_to;
    if (!moved_to)
        return api_keep(request, g_strconcat(scheme, host, NULL));
    const char *port = strrchr(host, ':');
    return api_keep(request, g_strconcat(scheme, moved_to, port && !strchr(port, ']') ? port : "", NULL));
}

const char *api_instance_url(struct api_request *request)
{
    if (!request->instance_url)
        request->instance_url = make_instance_url(request);
    return request->instance_url;
}

const char *api_bearer_token(const char *authorization)
{
    const char *space = authorization ? strchr(authorization, ' ') : NULL;
    if (space && (g_ascii_strncasecmp(authorization, "Bearer ", strlen("Bearer ")) == 0 ||
                  g_ascii_strncasecmp(authorization, "OAuth ", strlen("OAuth ")) == 0))
        return space + strspn(space, " ");
    return authorization && g_ascii_strcasecmp(authorization, "Bearer") == 0 ? "" : authorization;
}

int api_parse_version(const char *text)
{
    if (!g_ascii_isdigit(text[0]) || !g_ascii_isdigit(text[1]) || strcmp(text + 2, ".0") != 0)
        return 0;
    int version = g_ascii_digit_value(text[0]) * 10 + g_ascii_digit_value(text[1]);
    return version >= OLDEST_VERSION && version <= API_NEWEST_VERSION ? version : 0;
}

json_t *api_json_body(const struct api_request *request, GError **error)
{
    static const char bom[] = "\xEF\xBB\xBF";
    size_t skipped = g_str_has_prefix(request->body, bom) ? strlen(bom) : 0;
    json_error_t why;
    json_t *json =
        json_read(request->body + skipped, request->body_length - skipped, JSON_MAX_VALUES, 0, &why);
    if (json)
        return json;
    if (request->body_length == 0) {
        sf_fail(error, SF_JSON_PARSER_ERROR,
                "The HTTP entity body is required, but this request has no entity body.");
    } else if (json_was_too_large(&why)) {
        sf_fail(error, SF_EXCEEDED_MAX_SIZE_REQUEST, "The request has %s", why.text);
    } else {
        /* What follows these words quotes the body, which may hold a secret, or names the parser's flags. */
        const char *end =
            strstr(why.text, json_error_code(&why) == json_error_null_character ? " without " : " near ");
        g_autofree char *text = g_utf8_make_valid(why.text, end ? end - why.text : -1);
        sf_fail(error, SF_JSON_PARSER_ERROR, "%s at [line:%d, column:%d]", text, why.line, why.column);
    }
    return NULL;
}

void api_place_error(const struct api_request *request, GError **error)
{
    if (!g_error_matches(*error, SF_ERROR, SF_JSON_PARSER_ERROR) || !*sf_blamed(*error))
        return;
    g_autoptr(GError) bare = g_steal_pointer(error);
    g_autofree char *name = g_strconcat("\"", sf_blamed(bare), "\"", NULL);
    const char *place = strcasestr(request->body, name);
    if (!place || strcasestr(place + 1, name)) {
        sf_fail(error, SF_JSON_PARSER_ERROR, "%s", bare->message);
        return;
    }
    int row = 1;
    const char *line = request->body;
    for (const char *end; (end = memchr(line, '\n', (size_t)(place - line))); line = end + 1)
        row++;
    sf_fail(error, SF_JSON_PARSER_ERROR, "%s at [line:%d, column:%ld]", bare->message, row,
            g_utf8_strlen(line, place - line) + 1);
}

void api_response_init(struct api_response *response)
{
    enum { USUAL_BODY_BYTES = 500 };
    *response = (struct api_response){200, SF_JSON_TYPE, g_string_sized_new(USUAL_BODY_BYTES)};
}

void api_response_clear(struct api_response *response)
{
    if (response->body)
        g_string_free(g_steal_pointer(&response->body), true);
    g_clear_pointer(&response->headers, g_ptr_array_unref);
}

void api_response_add_header(struct api_response *response, const char *name, const char *value)
{
    if (!response->headers)
        response->headers = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(response->headers, g_strdup(name));
    g_ptr_array_add(response->headers, g_strdup(value));
}
