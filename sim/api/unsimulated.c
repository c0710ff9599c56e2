#include "sim/api/unsimulated.h"

#include "base/jw.h"
#include "base/match.h"
#include "base/template.h"
#include "sim/meta/meta.h"

bool unsimulated_refuse(struct api_request *request, struct api_response *response, GError **error)
{
    return sf_not_simulated(error, request->route->feature);
}

static bool refuse_object(struct api_request *request, struct api_response *response, GError **error)
{
    return sf_not_simulated(error, sf_feature_of_object(request->args[0]));
}

static bool names_lacking_object(struct api_request *request)
{
    return !meta_object(request->org->meta, request->args[0]) && sf_feature_of_object(request->args[0]);
}

/* The two Apex resources of SKYVVA are simulated, and refuse a wrong method themselves. */
static bool is_users_apex(struct api_request *request)
{
    return !g_str_has_suffix(request->path, "/skyvvasolutions/V4/integrate") &&
           !g_str_has_suffix(request->path, "/skyvvasolutions/SearchService");
}

#define LACKS(pattern, what)                                                                                 \
    {                                                                                                        \
        "*", pattern, POINT_REST_OTHER, unsimulated_refuse, .feature = (what)                                \
    }

const struct route unsimulated_routes[] = {
    LACKS("$V/analytics/**", "reports and dashboards"),
    LACKS("$V/wave/**", "reports and dashboards"),
    LACKS("$V/folders/**", "reports and dashboards"),
    LACKS("$V/chatter/**", "Chatter"),
    LACKS("$V/connect/**", "the Connect API"),
    LACKS("$V/sobjects/*/describe/*/**", "layouts and the user interface"),
    LACKS("$V/compactLayouts", "layouts and the user interface"),
    LACKS("$V/ui-api/**", "layouts and the user interface"),
    LACKS("$V/tabs", "layouts and the user interface"),
    LACKS("$V/theme", "layouts and the user interface"),
    LACKS("$V/appMenu/**", "layouts and the user interface"),
    LACKS("$V/search/layout", "layouts and the user interface"),
    LACKS("$V/search/suggestions", "search suggestions and scopes"),
    LACKS("$V/search/scopeOrder", "search suggestions and scopes"),
    LACKS("$V/sobjects/User/*/password", "the management of passwords"),
    LACKS("$V/sobjects/*/listviews/**", "list views"),
    LACKS("$V/quickActions/**", "quick actions and invocable actions"),
    LACKS("$V/sobjects/*/quickActions/**", "quick actions and invocable actions"),
    LACKS("$V/actions/**", "quick actions and invocable actions"),
    LACKS("$V/process/**", "approval processes and workflow rules"),
    LACKS("$V/metadata/**", "the Metadata API"),
    LACKS("$V/graphql", "GraphQL and composite graphs"),
    LACKS("$V/composite/graph", "GraphQL and composite graphs"),
    LACKS("$V/jobs/query/*/resultPages", "parallel result pages of a Bulk query"),
    LACKS("$V/tooling/executeAnonymous/**", "Apex"),
    LACKS("$V/tooling/runTestsAsynchronous/**", "Apex"),
    LACKS("$V/tooling/runTestsSynchronous/**", "Apex"),
    LACKS("$V/tooling/completions/**", "Apex"),
    {"*", "/services/apexrest/**", POINT_REST_OTHER, unsimulated_refuse, .applies = is_users_apex,
     .feature = "Apex"},
    {"*", "$V/sobjects/*/**", POINT_REST_OTHER, refuse_object, .applies = names_lacking_object},
    {0},
};

static const struct shape stub_shape = {
    SHAPE_RECORD,
    "stub",
    .keys = SHAPE_KEYS({"when", &shape_any_map, "A matcher for the request, as a fault's `when`.", true},
                       {"status", SHAPE_RANGE(200, 599), "The HTTP status. Default 200."},
                       {"body", &shape_any, "Text is sent as it is, and a mapping or list as JSON."},
                       {"contentType", &shape_text, "By default it is told from the body."},
                       {"headers", SHAPE_MAP_OF(&shape_text), "Further headers."}),
};

const struct shape stubs_shape = {SHAPE_MAP, .item = &stub_shape};

static bool accept_name(const char *name, const struct node *at, GString *out, void *data, GError **error)
{
    return true;
}

/* A mistyped key would make a stub answer never, or under `$not` always. The keys of a body stand at the top
 * too, so only a near miss of the request's own keys is taken for a mistake. */
/* NOLINTNEXTLINE(misc-no-recursion): a file has at most 64 levels. */
static bool check_request_keys(const struct node *when, GError **error)
{
    node_foreach (when, entry) {
        const char *key = entry->key ? entry->key->text : "$";
        if (*key == '$') {
            if (!check_request_keys(entry->value, error))
                return false;
            continue;
        }
        const char *nearest = fail_nearest(key, fault_http_keys);
        if (!g_str_equal(key, nearest) && fail_distance(key, nearest) <= 1)
            return node_fail(entry->key, error,
                             "a request has no \"%s\"; did you mean \"%s\"? If it is a key of the body, put "
                             "it under `body`",
                             key, nearest);
    }
    return true;
}

bool stubs_check(const struct node *definition, GError **error)
{
    node_foreach (node_get(definition, "stubs"), stub) {
        g_autoptr(Node) reply = node_is(stub->value, NODE_MAP) ? node_without(stub->value, "when") : NULL;
        g_autoptr(Node) filled = reply ? template_expand_tree(reply, accept_name, NULL, error) : NULL;
        const struct node *when = node_get(stub->value, "when");
        if (reply && !(filled && match_check(when, error) && check_request_keys(when, error)))
            return false;
    }
    return true;
}

struct stub_filling {
    const json_t *request;
    bool is_xml; /* so that a client's text stays text */
};

static bool fill(const char *name, const struct node *at, GString *out, void *data, GError **error)
{
    const struct stub_filling *filling = data;
    const json_t *value = template_path(filling->request, name);
    if (!value)
        return node_fail(at, error, "the request has nothing at ${%s}", name);
    g_autofree char *text = json_is_string(value) ? g_strdup(json_string_value(value)) : jw_dump(value);
    g_autofree char *escaped = filling->is_xml ? g_markup_escape_text(text, -1) : NULL;
    g_string_append(out, escaped ? escaped : text);
    return true;
}

/* A value that is one placeholder alone keeps the type that it has in the request. Returns a new reference,
 * or NULL. */
static json_t *fill_json(const struct node *tree, struct stub_filling *filling,
                         struct template_growth *growth, GError **error)
{
    const char *text = node_text(tree, NULL, "");
    if (!strstr(text, "${") && node_count(tree) == 0)
        return node_to_json(tree);
    if (tree->kind == NODE_SCALAR) {
        g_autoptr(GString) filled = g_string_new(NULL);
        if (!template_expand(tree, fill, filling, filled, error) ||
            !template_charge(growth, filled->len, tree, error))
            return NULL;
        bool is_alone = g_str_has_prefix(text, "${") && strchr(text, '}')[1] == '\0';
        g_autofree char *name = is_alone ? g_strstrip(g_strndup(text + 2, strlen(text) - 3)) : NULL;
        return name ? json_incref(template_path(filling->request, name)) : json_string(filled->str);
    }
    g_autoptr(json_t) result = tree->kind == NODE_MAP ? json_object() : json_array();
    node_foreach (tree, entry) {
        json_t *value = fill_json(entry->value, filling, growth, error);
        if (!value)
            return NULL;
        if (entry->key)
            json_object_set_new(result, entry->key->text, value);
        else
            json_array_append_new(result, value);
    }
    return g_steal_pointer(&result);
}

static bool write_reply(const struct node *stub, const json_t *view, struct api_response *response,
                        GError **error)
{
    const struct node *body = node_get(stub, "body");
    bool is_tree = node_is(body, NODE_MAP) || node_is(body, NODE_LIST);
    const char *type = node_text(stub, "contentType",
                                 is_tree ? SF_JSON_TYPE : effect_content_type(node_text(stub, "body", "")));
    struct stub_filling filling = {view};
    response->status = (int)node_integer(stub, "status", 200);
    response->content_type = g_intern_string(type);
    node_foreach (node_get(stub, "headers"), header) {
        g_autoptr(GString) value = g_string_new(NULL);
        if (!template_expand(header->value, fill, &filling, value, error))
            return false;
        api_response_add_header(response, header->key->text, g_strdelimit(value->str, "\r\n", ' '));
    }
    g_string_truncate(response->body, 0);
    if (!is_tree) {
        filling.is_xml = strstr(type, "xml") || strstr(type, "html");
        return template_expand(body, fill, &filling, response->body, error);
    }
    g_autoptr(json_t) json = fill_json(body, &filling, &(struct template_growth){0}, error);
    jw_json(response->body, json);
    return json != NULL;
}

bool stubs_answer(struct api_request *request, struct api_response *response, GError **error)
{
    const struct fault_context context = {.client = request->client, .exchange = request->exchange};
    node_foreach (node_get(request->org->definition, "stubs"), stub) {
        const struct node *when = node_get(stub->value, "when");
        g_autoptr(json_t) view = when ? fault_context_describe(&context, when) : NULL;
        if (!when || !match(when, view, NULL))
            continue;
        g_clear_error(error);
        g_autoptr(GError) cause = NULL;
        if (write_reply(stub->value, view, response, &cause))
            return true;
        g_assert(cause);
        return sf_fail(error, SF_NOT_SIMULATED, "orgsim cannot fill in the stub \"%s\": %s", stub->key->text,
                       cause->message);
    }
    return false;
}

static bool names_only_xml(const struct api_request *request, const char *header)
{
    const char *types = api_header(request, header);
    return types && strcasestr(types, "/xml") && !strchr(types, ',');
}

bool unsimulated_check_headers(const struct api_request *request, GError **error)
{
    if (!g_str_has_prefix(request->path, "/services/data/"))
        return true;
    if (api_header(request, "If-Match"))
        return sf_not_simulated(error, "ETags");
    bool sends_xml = request->body_length > 0 && names_only_xml(request, "Content-Type");
    if (sends_xml || names_only_xml(request, "Accept"))
        return sf_not_simulated(error, "XML in the REST API");
    return true;
}
