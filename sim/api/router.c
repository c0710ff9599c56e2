/* One request, from the gate to its reply. */
#include "sim/api/router.h"

#include "base/instant.h"
#include "base/jw.h"
#include "sim/api/compression.h"
#include "sim/api/routes.h"
#include "sim/api/unsimulated.h"
#include "sim/auth/auth.h"
#include "sim/usage_counter.h"

enum { MAX_URI_BYTES = 16384, USUAL_SCRATCH_COUNT = 16 };

struct router {
    struct api_org *org;
    const struct route_table *tables;
    struct usage_counter calls;
    int64_t defined_ms;
    GString *usage; /* room for a header */
};

struct routed_request {
    struct api_request request;
    const struct api_family *family;
    struct http_gate_callbacks callbacks;
    struct effect rest_of_effect; /* of a fault whose error the handler gives */
};

static const char *bearer_token_of(const struct api_request *request)
{
    return api_bearer_token(api_header(request, "Authorization"));
}

const struct api_family api_rest_family = {.token_of = bearer_token_of, .uses_quota = true, .nests = true};
const struct api_family api_open_family = {0};

struct router *router_new(struct api_org *org, const struct route_table *tables)
{
    struct router *router = g_new(struct router, 1);
    *router = (struct router){
        .org = org, .tables = tables, .calls.window_ms = DAYS(1), .usage = g_string_new(NULL)};
    return router;
}

static void router_free(void *self)
{
    struct router *router = self;
    usage_counter_clear(&router->calls);
    g_string_free(router->usage, true);
    g_free(router);
}

static bool prepare(void *self, const struct node *definition, GError **error)
{
    return stubs_check(definition, error);
}

static void commit(void *self, const struct node *definition)
{
    struct router *router = self;
    int64_t now_ms = loop_calendar_ms(router->org->env.loop);
    router->defined_ms = MAX(now_ms - now_ms % SECONDS(1), router->defined_ms + SECONDS(1));
}

const struct part router_part = {.prepare = prepare, .commit = commit, .free = router_free};

int64_t router_defined_ms(const struct router *router)
{
    return router->defined_ms;
}

int64_t router_calls_used(struct router *router)
{
    return usage_counter_total(&router->calls, loop_calendar_ms(router->org->env.loop));
}

void router_count_calls(struct router *router, int64_t count)
{
    usage_counter_add(&router->calls, loop_calendar_ms(router->org->env.loop), count);
}

int64_t router_calls_allowed(struct router *router)
{
    enum { DEVELOPER_ORG_CALLS = 15000 };
    int64_t limit = router->org->env.limits->daily_api_requests;
    if (limit != ORG_UNLIMITED)
        return limit;
    return (router_calls_used(router) / DEVELOPER_ORG_CALLS + 1) * DEVELOPER_ORG_CALLS;
}

static void write_error(const struct api_request *request, const struct api_family *family,
                        struct api_response *response, GError **error)
{
    api_place_error(request, error);
    g_clear_pointer(&response->headers, g_ptr_array_unref);
    g_string_truncate(response->body, 0);
    response->status = sf_row_of(*error)->status;
    response->content_type = family->write_error ? family->write_error(request->exchange, *error,
                                                                       response->body, &response->status)
                                                 : sf_write_body(response->body, *error);
}

void router_dispatch(const struct api_request *parent, const char *method, const char *url, const char *body,
                     struct api_response *response)
{
    g_autoptr(GPtrArray) scratch = g_ptr_array_new_with_free_func(g_free);
    struct api_request request = *parent;
    request.scratch = scratch;
    request.method = method;
    request.body = body ? body : "";
    request.body_length = strlen(request.body);
    const struct api_family *family = routes_find(parent->org->router->tables, &request, url);
    g_autoptr(GError) error = NULL;
    if (!family->nests || request.route->flags & ROUTE_NO_NESTING)
        sf_refuse(&error, SF_NOT_FOUND);
    else if (request.route->handle(&request, response, &error))
        return;
    write_error(&request, &api_rest_family, response, &error);
}

static bool admit(struct api_request *request, const struct api_family *family, GError **error)
{
    struct api_org *org = request->org;
    if (!family->token_of)
        return true;
    const char *token = family->token_of(request);
    if (token && !*token)
        return sf_refuse(error, SF_INVALID_AUTH_HEADER);
    request->user = auth_check_token(org->auth, token);
    if (!request->user)
        return sf_refuse(error, SF_INVALID_SESSION_ID);
    if (!request->user->api_enabled)
        return sf_refuse(error, SF_API_DISABLED_FOR_ORG);
    if (!family->uses_quota)
        return true;
    if (router_calls_used(org->router) >= org->env.limits->daily_api_requests)
        return sf_refuse(error, SF_REQUEST_LIMIT_EXCEEDED);
    router_count_calls(org->router, 1);
    return true;
}

static bool decompress(struct api_request *request, GError **error)
{
    const char *coding = request->body_length ? api_header(request, "Content-Encoding") : NULL;
    if (!coding || g_ascii_strcasecmp(coding, "identity") == 0)
        return true;
    GString *text = compression_inflate(request->body, request->body_length, HTTP_MAX_BODY_BYTES, error);
    if (!text)
        return false;
    request->body_length = text->len;
    request->body = api_keep(request, g_string_free(text, false));
    return true;
}

static void count_header(const char *name, const char *value, void *bytes)
{
    *(size_t *)bytes += strlen(name) + strlen(value);
}

static bool handle(struct routed_request *call, struct api_response *response, GError **error)
{
    struct api_request *request = &call->request;
    size_t bytes = strlen(request->exchange->target);
    if (bytes > MAX_URI_BYTES)
        return sf_refuse(error, SF_URI_TOO_LONG);
    http_exchange_each_header(request->exchange, count_header, &bytes);
    if (bytes > MAX_URI_BYTES)
        return sf_refuse(error, SF_HEADERS_TOO_LARGE);
    if (!admit(request, call->family, error) || !decompress(request, error))
        return false;
    if (unsimulated_check_headers(request, error) && request->route->handle(request, response, error))
        return true;
    bool is_lacking =
        g_error_matches(*error, SF_ERROR, SF_NOT_SIMULATED) || routes_is_unknown(request->route);
    return is_lacking && stubs_answer(request, response, error);
}

static void replace_body(struct api_response *response, GString *body)
{
    g_string_free(response->body, true);
    response->body = body;
}

static void add_usage(const struct api_request *request)
{
    struct router *router = request->org->router;
    GString *usage = g_string_assign(router->usage, "api-usage=");
    jw_append_integer(usage, router_calls_used(router));
    g_string_append_c(usage, '/');
    jw_append_integer(usage, router_calls_allowed(router));
    http_exchange_add_header(request->exchange, "Sforce-Limit-Info", usage->str);
}

static bool accepts_gzip(const char *codings)
{
    const char *weighted = strstr(codings, "gzip;q=");
    return weighted ? g_ascii_strtod(weighted + strlen("gzip;q="), NULL) > 0
                    : strstr(codings, "gzip") != NULL;
}

static void encode(const struct api_request *request, struct api_response *response)
{
    if (g_strcmp0(api_header(request, "X-PrettyPrint"), "1") == 0 &&
        g_str_equal(response->content_type, SF_JSON_TYPE)) {
        GString *pretty = g_string_new(NULL);
        jw_pretty(pretty, response->body->str, response->body->len, " : ");
        replace_body(response, pretty);
    }
    const char *codings = api_header(request, "Accept-Encoding");
    if (request->user && codings && accepts_gzip(codings)) {
        replace_body(response, compression_gzip(response->body));
        http_exchange_add_header(request->exchange, "Content-Encoding", "gzip");
    }
}

static void call_free(struct routed_request *call)
{
    g_ptr_array_unref(call->request.scratch);
    g_free(call);
}

static void serve(struct http_gate *gate, struct http_exchange *exchange, void *data)
{
    struct routed_request *call = data;
    struct api_request *request = &call->request;
    struct api_response response;
    api_response_init(&response);
    g_autoptr(GError) error = NULL;
    if (!handle(call, &response, &error)) {
        write_error(request, call->family, &response, &error);
        faults_journal_status(request->org->faults,
                              &(struct fault_context){call->request.route->point, request->client},
                              response.status, sf_row_of(error)->code, error->message, NULL);
    }
    /* A fault may yet put a reply of its own in this one's place. */
    bool reaches_client = !http_gate_replaces_reply(gate);
    for (guint i = 0; reaches_client && response.headers && i < response.headers->len; i += 2)
        http_exchange_add_header(exchange, response.headers->pdata[i], response.headers->pdata[i + 1]);
    if (request->user)
        add_usage(request);
    bool empty = response.body->len == 0;
    if (!empty && reaches_client)
        encode(request, &response);
    http_gate_reply(gate, (unsigned)response.status, empty ? NULL : response.content_type,
                    g_steal_pointer(&response.body));
    api_response_clear(&response);
    call_free(call);
}

static void on_ended(struct http_exchange *exchange, unsigned status, void *call)
{
    call_free(call);
}

/* Where each record has its own result, that is where an error about a record belongs. Returns what is left
 * for the gate. */
static const struct effect *hand_over_error(struct routed_request *call, const struct effect *effect)
{
    bool is_about_records = effect && effect->error && !effect->late && sf_is_about_record(effect->error);
    if (!is_about_records || !(call->request.route->flags & ROUTE_SAVES_EACH))
        return effect;
    call->request.scripted = effect->error;
    call->rest_of_effect = *effect;
    call->rest_of_effect.kind = EFFECT_PASS;
    return &call->rest_of_effect;
}

void router_serve(struct router *router, struct http_exchange *exchange)
{
    struct routed_request *call = g_new(struct routed_request, 1);
    struct api_request *request = &call->request;
    *request = (struct api_request){
        .org = router->org,
        .exchange = exchange,
        .method = strcmp(exchange->method, "HEAD") == 0 ? "GET" : exchange->method,
        .body = exchange->body,
        .body_length = exchange->body_length,
        .scratch = g_ptr_array_new_full(USUAL_SCRATCH_COUNT, g_free),
    };
    request->client = api_keep(request, call_options_client(api_header(request, "Sforce-Call-Options")));
    const char *override = strcmp(exchange->method, "POST") == 0 && strstr(exchange->target, "_HttpMethod=")
                               ? http_exchange_parameter(exchange, "_HttpMethod")
                               : NULL;
    if (override)
        request->method = api_keep(request, g_utf8_make_valid(override, -1));
    call->family = routes_find(router->tables, request, exchange->target);
    call->callbacks = (struct http_gate_callbacks){
        .serve = serve, .on_ended = on_ended, .write_error = call->family->write_error};
    struct fault_context context = {
        .point = call->request.route->point, .client = request->client, .exchange = exchange};
    http_gate_apply(router->org->faults, exchange, context.point,
                    hand_over_error(call, faults_at(router->org->faults, &context)), &call->callbacks, call);
}
