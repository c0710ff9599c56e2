#include "sender/flow/content.h"

#include "base/json_text.h"
#include "base/large_text.h"
#include "base/sqlite_file.h"

enum { MAX_JOURNALLED_BYTES = 256 << 10 };

void content_init(struct content *content, const char *type, const char *body, size_t size,
                  const char *const *headers)
{
    g_autoptr(GString) text = g_string_sized_new(512);
    jw_object(text);
    for (; headers && *headers; headers += 2)
        jw_put_string(text, headers[0], headers[1]);
    jw_object_end(text);
    *content = (struct content){large_text_keep(body, size), g_ref_string_new(type),
                                g_ref_string_new_len(text->str, (gssize)text->len)};
}

void content_copy(struct content *to, const struct content *from)
{
    *to = (struct content){
        .body = g_bytes_ref(from->body),
        .type = g_ref_string_acquire(from->type),
        .headers_text = from->headers_text ? g_ref_string_acquire(from->headers_text) : NULL,
        .headers = json_incref(from->headers),
        .parsed_body = json_incref(from->parsed_body),
    };
}

void content_clear(struct content *content)
{
    g_clear_pointer(&content->body, g_bytes_unref);
    g_clear_pointer(&content->type, g_ref_string_release);
    g_clear_pointer(&content->headers_text, g_ref_string_release);
    g_clear_pointer(&content->headers, json_decref);
    g_clear_pointer(&content->parsed_body, json_decref);
}

void content_set_body(struct content *content, const char *type, GBytes *body)
{
    GRefString *new_type = g_ref_string_new(type);
    g_ref_string_release(content->type);
    g_bytes_unref(content->body);
    g_clear_pointer(&content->parsed_body, json_decref);
    content->type = new_type;
    content->body = body;
}

void content_set_header(struct content *content, const char *name, json_t *value)
{
    g_autoptr(json_t) changes = json_pack("{s:o?}", name, value);
    content_set_headers(content, changes);
}

bool content_name_fits(const char *pattern, const char *name)
{
    if (!strchr(pattern, '*'))
        return g_ascii_strcasecmp(pattern, name) == 0;
    g_autofree char *small_pattern = g_ascii_strdown(pattern, -1);
    g_autofree char *small_name = g_ascii_strdown(name, -1);
    return g_pattern_match_simple(small_pattern, small_name);
}

static void remove_names(json_t *values, const char *pattern, bool is_pattern)
{
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe (values, next, name, value)
        if (is_pattern ? content_name_fits(pattern, name) : g_ascii_strcasecmp(pattern, name) == 0)
            json_object_del(values, name);
}

json_t *content_changed_names(json_t *values, json_t *changes, bool ignores_case)
{
    json_t *changed = values ? json_copy(values) : json_object(), *value;
    const char *name;
    json_object_foreach (changes, name, value) {
        bool is_pattern = json_is_null(value) && strchr(name, '*');
        if (is_pattern || (ignores_case && !json_object_get(changed, name)))
            remove_names(changed, name, is_pattern);
        if (json_is_null(value))
            json_object_del(changed, name);
        else
            json_object_set(changed, name, value);
    }
    return changed;
}

const json_t *content_header(struct content *content, const char *name)
{
    const char *key;
    json_t *value;
    json_object_foreach (content_headers(content), key, value)
        if (g_ascii_strcasecmp(key, name) == 0)
            return value;
    return NULL;
}

void content_set_headers(struct content *content, json_t *changes)
{
    json_t *headers = content_changed_names(content_headers(content), changes, true);
    json_decref(content->headers);
    content->headers = headers;
    g_clear_pointer(&content->headers_text, g_ref_string_release);
}

void content_change(struct content *content, const char *type, const json_t *body, json_t *headers)
{
    if (json_is_string(body)) {
        content_set_body(content, type ? type : content->type,
                         g_bytes_new(json_string_value(body), json_string_length(body)));
    } else if (body) {
        char *text = jw_dump(body);
        content_set_body(content, type ? type : "application/json", g_bytes_new_take(text, strlen(text)));
    } else if (type) {
        content_set_body(content, type, g_bytes_ref(content->body));
    }
    content_set_headers(content, headers);
}

const char *content_bytes(const struct content *content, size_t *size)
{
    const char *bytes = g_bytes_get_data(content->body, size);
    return bytes ? bytes : "";
}

const char *content_headers_text(struct content *content)
{
    if (!content->headers_text) {
        g_autofree char *text = jw_dump(content->headers);
        content->headers_text = g_ref_string_new(text);
    }
    return content->headers_text;
}

json_t *content_headers(struct content *content)
{
    if (!content->headers)
        content->headers =
            json_read(content->headers_text, strlen(content->headers_text), SIZE_MAX, JSON_ALLOW_NUL, NULL);
    return content->headers;
}

json_t *content_value(struct content *content)
{
    size_t size;
    const char *bytes = content_bytes(content, &size);
    json_error_t why;
    if (content->parsed_body)
        return content->parsed_body;
    content->parsed_body = json_read(bytes, size, JSON_MAX_VALUES, JSON_ALLOW_NUL, &why);
    if (!content->parsed_body && !json_was_too_large(&why))
        content->parsed_body = json_stringn_nocheck(bytes, size);
    return content->parsed_body;
}

void content_journal_body(const char *body, size_t size, GString *out)
{
    jw_key(out, "body");
    jw_string_len(out, body, MIN(size, MAX_JOURNALLED_BYTES));
    if (size > MAX_JOURNALLED_BYTES)
        jw_put_boolean(out, "truncated", true);
}

static bool has_secret_mark(const char *text)
{
    static const char *const marks[] = {"authoriz", "authentic", "-auth",   "cookie",    "token",
                                        "secret",   "passw",     "session", "signature", "credential",
                                        "apikey",   "accesskey", "-key",    "_key",      "jwt"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (strcasestr(text, marks[i]))
            return true;
    return false;
}

bool content_is_secret(const char *name)
{
    return has_secret_mark(name) && g_ascii_strcasecmp(name, "Idempotency-Key") != 0;
}

json_t *content_masked_headers(struct content *content)
{
    json_t *masked = json_object(), *value;
    const char *name;
    json_object_foreach (content_headers(content), name, value)
        json_object_set_new(masked, name, content_is_secret(name) ? json_string("***") : json_incref(value));
    return masked;
}

void content_journal(struct content *content, GString *out)
{
    /* Headers whose text has no such name anywhere need not be parsed. */
    const char *headers = content_headers_text(content);
    g_autoptr(json_t) masked = has_secret_mark(headers) ? content_masked_headers(content) : NULL;
    size_t size;
    const char *body = content_bytes(content, &size);
    if (masked)
        jw_put_json(out, "headers", masked);
    else
        jw_put_raw(out, "headers", headers, strlen(headers));
    content_journal_body(body, size, out);
}

void content_bind(struct content *content, sqlite3_stmt *statement, int first)
{
    size_t size;
    const char *body = content_bytes(content, &size);
    sqlite3_bind_text(statement, first, content->type, -1, SQLITE_STATIC);
    sqlite3_bind_text(statement, first + 1, content_headers_text(content), -1, SQLITE_STATIC);
    sqlite3_bind_blob64(statement, first + 2, body, size, SQLITE_STATIC);
}

void content_of_row(struct content *content, sqlite3_stmt *statement, int first)
{
    const void *body = sqlite3_column_blob(statement, first + 2);
    *content = (struct content){
        .body = g_bytes_new(body, (size_t)sqlite3_column_bytes(statement, first + 2)),
        .type = g_ref_string_new(sqlite_text(statement, first)),
        .headers_text = g_ref_string_new(sqlite_text(statement, first + 1)),
    };
}
