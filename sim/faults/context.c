/* What a fault's `when` sees of a request: `client`, and over HTTP `method`, `path`, `headers`, `params`,
 * `query` (the SOQL) and `body`. The members of a JSON or form body, of the parameters and of the context's
 * own fields also stand at the top, where those names leave room. */
#include "base/json_text.h"
#include "base/jw.h"
#include "base/match.h"
#include "sim/faults/internal.h"

enum { MAX_FORM_BYTES = 1 << 20 };

const char *const fault_http_keys[] = {"client", "method", "path", "headers",
                                       "params", "query",  "body", NULL};

static json_t *lenient_string(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

static void add_header(const char *name, const char *value, void *headers)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    json_object_set_new(headers, name, lenient_string(value));
    json_object_set_new(headers, lower, lenient_string(value));
}

static json_t *parse_form(const char *text)
{
    json_t *form = json_object();
    g_autoptr(GHashTable) pairs = g_uri_parse_params(text, -1, "&", G_URI_PARAMS_WWW_FORM, NULL);
    if (!pairs)
        return form;
    GHashTableIter iter;
    void *name = NULL;
    void *value = NULL;
    for (g_hash_table_iter_init(&iter, pairs); g_hash_table_iter_next(&iter, &name, &value);)
        json_object_set_new(form, name, lenient_string(value));
    return form;
}

/* NULL if it is neither JSON nor a form. */
static json_t *parse_body(const struct http_exchange *exchange)
{
    const char *type = http_exchange_header(exchange, "Content-Type");
    json_t *json = json_read(exchange->body, exchange->body_length, JSON_MAX_VALUES, 0, NULL);
    bool is_form = type && strstr(type, "form-urlencoded") && exchange->body_length <= MAX_FORM_BYTES;
    return !json && is_form ? parse_form(exchange->body) : json;
}

static bool wants_text(const struct node *pattern)
{
    const struct node *negated = node_get(pattern, "$not");
    const struct node *asked = negated ? negated : pattern;
    return node_is(asked, NODE_SCALAR) || node_get(asked, "$xpath") ||
           node_is(node_get(asked, "$contains"), NODE_SCALAR);
}

static void add_exchange(json_t *view, const struct http_exchange *exchange, const struct node *when)
{
    const char *query = strchr(exchange->target, '?');
    json_t *params = parse_form(query ? query + 1 : "");
    json_t *headers = json_object();
    http_exchange_each_header(exchange, add_header, headers);
    json_object_set_new(view, "method", lenient_string(exchange->method));
    json_object_set_new(view, "path", lenient_string(exchange->path));
    json_object_set_new(view, "headers", headers);
    json_object_set_new(view, "params", params);
    json_object_set(view, "query", json_object_get(params, "q"));

    g_autoptr(json_t) body = parse_body(exchange);
    bool as_text = !body || wants_text(node_get(when, "body"));
    json_object_set_new(view, "body", as_text ? lenient_string(exchange->body) : json_incref(body));
    json_object_update_missing(view, body);
    json_object_update_missing(view, params);
}

json_t *fault_context_describe(const struct fault_context *context, const struct node *when)
{
    json_t *view = json_object();
    if (context->client)
        json_object_set_new(view, "client", lenient_string(context->client));
    if (context->exchange)
        add_exchange(view, context->exchange, when);
    g_autoptr(json_t) fields = json_deep_copy(context->fields);
    json_object_update_missing(view, fields);
    return view;
}

bool fault_context_matches(const struct fault_context *context, const struct node *when)
{
    g_autoptr(json_t) view = fault_context_describe(context, when);
    return match(when, view, NULL);
}
