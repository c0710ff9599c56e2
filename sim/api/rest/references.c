#include "sim/api/rest/references.h"

#include "base/jw.h"
#include "sim/errors.h"

#include <stdlib.h>

struct reference_filling {
    const json_t *replies;
    size_t added;
};

/* `path` is such as "found.records[0].Id". */
static const json_t *follow(const json_t *json, const char *path)
{
    while (json && *path) {
        size_t length = strcspn(path + 1, ".[") + 1;
        if (*path == '[')
            json = json_array_get(json, strtoul(path + 1, NULL, 10));
        else
            json = *path == '.' ? json_object_getn(json, path + 1, length - 1)
                                : json_object_getn(json, path, length);
        path += length;
    }
    return json;
}

static bool fill_one(struct reference_filling *filling, GString *out, const char *path, bool in_url,
                     GError **error)
{
    const json_t *value = follow(filling->replies, path);
    if (!value || json_is_object(value) || json_is_array(value))
        return sf_fail(
            error, SF_PROCESSING_HALTED,
            "Invalid reference specified. No value for %s found in %.*s. Provided referenceId ('%s') "
            "must start with a letter or a number, and it can contain only letters, numbers and underscores "
            "('_').",
            path, (int)strcspn(path, ".["), path, path);
    g_autofree char *dumped = json_is_string(value) || json_is_null(value) ? NULL : jw_dump(value);
    const char *text = json_is_string(value) ? json_string_value(value) : dumped;
    if (!text)
        return true;
    filling->added += strlen(text);
    if (filling->added > REFERENCES_MAX_BYTES)
        return sf_fail(error, SF_LIMIT_EXCEEDED, "References can't add more than %d bytes to a request",
                       REFERENCES_MAX_BYTES);
    if (in_url)
        g_string_append_uri_escaped(out, text, "/", false);
    else
        g_string_append(out, text);
    return true;
}

static bool fill_text(struct reference_filling *filling, GString *out, const char *text, bool in_url,
                      GError **error)
{
    for (;;) {
        const char *start = strstr(text, "@{");
        const char *end = start ? strchr(start, '}') : NULL;
        if (!end)
            break;
        g_string_append_len(out, text, start - text);
        g_autofree char *path = g_strndup(start + 2, (gsize)(end - start - 2));
        if (!fill_one(filling, out, path, in_url, error))
            return false;
        text = end + 1;
    }
    g_string_append(out, text);
    return true;
}

bool references_fill_url(GString *out, const char *url, const json_t *replies, GError **error)
{
    return fill_text(&(struct reference_filling){replies}, out, url, true, error);
}

/* NOLINTNEXTLINE(misc-no-recursion): jansson bounds the depth. */
static bool fill_json(struct reference_filling *filling, GString *out, const json_t *json, GError **error)
{
    const char *key = NULL;
    size_t index = 0;
    json_t *member = NULL;
    if (json_is_object(json)) {
        jw_object(out);
        json_object_foreach ((json_t *)json, key, member) {
            jw_key(out, key);
            if (!fill_json(filling, out, member, error))
                return false;
        }
        jw_object_end(out);
    } else if (json_is_array(json)) {
        jw_array(out);
        json_array_foreach (json, index, member)
            if (!fill_json(filling, out, member, error))
                return false;
        jw_array_end(out);
    } else if (json_is_string(json) && strstr(json_string_value(json), "@{")) {
        g_autoptr(GString) text = g_string_new(NULL);
        if (!fill_text(filling, text, json_string_value(json), false, error))
            return false;
        jw_string(out, text->str);
    } else {
        jw_json(out, json);
    }
    return true;
}

bool references_fill_body(GString *out, const json_t *body, const json_t *replies, GError **error)
{
    return fill_json(&(struct reference_filling){replies}, out, body, error);
}
