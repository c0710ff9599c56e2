#include "conformance/control/control.h"

#include "base/address.h"
#include "base/yaml.h"
#include "conformance/control/batch.h"
#include "conformance/control/guard.h"
#include "conformance/control/live_fates.h"
#include "conformance/control/replay.h"
#include "conformance/control/state.h"
#include "conformance/steps/live_sender.h"
#include "conformance/steps/rehearse.h"
#include "reports/console.h"
#include "sim/api/query/query.h"
#include "sim/bus/bus.h"
#include "sim/org.h"
#include "sim/org_file.h"
#include "wire/entry.h"

#define JSON_TYPE "application/json"

enum { DEFAULT_LIMIT = 200 }; /* of rows, events or fates */

struct control {
    struct world *world;
    struct http_server *server;
    int port;
    struct guard guard;
    struct batches batches;
    struct live_fates *fates;
    struct org_session session;
};

/* Returns whether it has answered, or will. */
typedef bool control_handler(struct control *control, struct http_exchange *exchange, GError **error);

static bool reply_json(struct http_exchange *exchange, unsigned status, json_t *owned)
{
    GString *body = g_string_new(NULL);
    jw_json(body, owned);
    json_decref(owned);
    http_exchange_reply(exchange, status, JSON_TYPE, body);
    return true;
}

static void refuse(struct http_exchange *exchange, unsigned status, const char *why)
{
    g_autofree char *valid = g_utf8_make_valid(why, -1);
    reply_json(exchange, status, json_pack("{ss}", "error", valid));
}

static void open_context(struct control *control)
{
    struct step_context *context = control->batches.context = step_context_new(control->world);
    context->subject = live_sender_new(control->world);
    context->remote = true;
    control->batches.recorder = recorder_new(control->world);
    control->fates = live_fates_new(control->world);
    control->session = (struct org_session){.id = g_uuid_string_random(),
                                            .first_seq = journal_first(control->world->journal)};
}

static void close_context(struct control *control, const char *why)
{
    batches_abort(&control->batches, why);
    g_free(control->session.id);
    live_fates_free(control->fates);
    recorder_free(control->batches.recorder);
    control->batches.context->subject->type->close(control->batches.context->subject);
    step_context_free(control->batches.context);
}

static struct node *parse_body(const struct http_exchange *exchange, GError **error)
{
    return yaml_parse("request", exchange->body, exchange->body_length, error);
}

static bool post_steps(struct control *control, struct http_exchange *exchange, GError **error)
{
    g_autoptr(Node) steps = parse_body(exchange, error);
    if (!steps || !rehearse_remote(control->batches.context, steps, error))
        return false;
    batch_start(&control->batches, exchange, steps);
    return true;
}

static bool get_info(struct control *control, struct http_exchange *exchange, GError **error)
{
    return reply_json(exchange, 200, control_info(control));
}

static bool replace_org(struct control *control, struct http_exchange *exchange,
                        const struct node *definition, GError **error)
{
    close_context(control, "the org was reset");
    bool replaced = world_reset(control->world, definition, error);
    open_context(control);
    return replaced && get_info(control, exchange, error);
}

static bool post_reset(struct control *control, struct http_exchange *exchange, GError **error)
{
    return replace_org(control, exchange, control->world->definition, error);
}

static bool put_org(struct control *control, struct http_exchange *exchange, GError **error)
{
    g_autoptr(Node) reference = parse_body(exchange, error);
    if (reference && node_is(reference, NODE_NULL))
        return fail(error, FAIL_INPUT, "the body must be an org, or the name of a bundled one");
    g_autoptr(Node) definition = reference ? org_file_resolve(reference, error) : NULL;
    return definition && rehearse_org(definition, NULL, error) &&
           replace_org(control, exchange, definition, error);
}

static bool read_parameter(struct http_exchange *exchange, const char *name, gint64 *value, GError **error)
{
    const char *text = http_exchange_parameter(exchange, name);
    return !text || g_ascii_string_to_signed(text, 10, 0, G_MAXINT64 / 2, value, NULL) ||
           fail(error, FAIL_INPUT, "`%s` must be a whole number from 0", name);
}

static bool get_journal(struct control *control, struct http_exchange *exchange, GError **error)
{
    const struct journal *journal = control->world->journal;
    gint64 after = 0, limit = G_MAXINT64 / 2;
    if (!read_parameter(exchange, "after", &after, error) ||
        !read_parameter(exchange, "limit", &limit, error))
        return false;
    after = MAX(after, journal_first(journal) - 1);
    int64_t last = MIN(journal_last(journal), after + limit);

    GString *body = g_string_new("{\"entries\":[");
    for (int64_t seq = after + 1; seq <= last; seq++) {
        size_t length;
        const char *line = journal_line(journal, seq, &length);
        jw_raw(body, line, length);
    }
    jw_array_end(body);
    jw_put_integer(body, "first", journal_first(journal));
    jw_put_integer(body, "last", last);
    jw_put_integer(body, "newest", journal_last(journal));
    jw_object_end(body);
    http_exchange_reply(exchange, 200, JSON_TYPE, body);
    return true;
}

static bool get_health(struct control *control, struct http_exchange *exchange, GError **error)
{
    return reply_json(exchange, 200, json_pack("{ss}", "status", "ok"));
}

static bool get_ca(struct control *control, struct http_exchange *exchange, GError **error)
{
    http_exchange_reply(exchange, 200, "application/x-pem-file",
                        g_string_new(control->world->options.tls->ca_pem));
    return true;
}

static bool get_state(struct control *control, struct http_exchange *exchange, GError **error)
{
    GString *body = g_string_new(NULL);
    control_write_state(body, control->world->org, &control->session, control->batches.context->subject);
    http_exchange_reply(exchange, 200, JSON_TYPE, body);
    return true;
}

static bool get_fates(struct control *control, struct http_exchange *exchange, GError **error)
{
    gint64 limit = DEFAULT_LIMIT;
    if (!read_parameter(exchange, "limit", &limit, error))
        return false;
    GString *body = g_string_new(NULL);
    live_fates_write(control->fates, (size_t)limit, body);
    http_exchange_reply(exchange, 200, JSON_TYPE, body);
    return true;
}

static bool get_remedies(struct control *control, struct http_exchange *exchange, GError **error)
{
    g_autoptr(json_t) seen = live_fates_count(control->fates);
    return reply_json(exchange, 200, replay_find_remedies(control->batches.recorder, seen));
}

static bool get_events(struct control *control, struct http_exchange *exchange, GError **error)
{
    const char *channel = http_exchange_parameter(exchange, "channel");
    gint64 limit = DEFAULT_LIMIT;
    g_autoptr(GString) body = g_string_new(NULL);
    if (!read_parameter(exchange, "limit", &limit, error))
        return false;
    if (!channel || !bus_write_events(control->world->org->bus, channel, (uint64_t)limit, body))
        return fail(error, FAIL_INPUT, "`channel` must be one of the channels in /state");
    http_exchange_reply(exchange, 200, JSON_TYPE, g_steal_pointer(&body));
    return true;
}

/* Unlike the `query` step, this leaves no trace in the journal. */
static bool get_query(struct control *control, struct http_exchange *exchange, GError **error)
{
    static const struct soql_caller sees_deleted = {.version = API_NEWEST_VERSION, .with_deleted = true};
    struct org *org = control->world->org;
    const char *soql = http_exchange_parameter(exchange, "q");
    gint64 limit = DEFAULT_LIMIT;
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(GError) refusal = NULL;
    if (!soql || !g_utf8_validate(soql, -1, NULL))
        return fail(error, FAIL_INPUT, "`q` must be a SOQL query");
    if (!read_parameter(exchange, "limit", &limit, error))
        return false;
    bool answered = g_str_equal(exchange->path, "/queryAll")
                        ? query_run(org->api.query, &sees_deleted, soql, body, &refusal)
                        : query_rows(&org->api, soql, (size_t)limit, body, &refusal);
    if (!answered)
        return fail(error, FAIL_INPUT, "%s: %s", sf_row_of(refusal)->code, refusal->message);
    http_exchange_reply(exchange, 200, JSON_TYPE, g_steal_pointer(&body));
    return true;
}

static bool get_kinds(struct control *control, struct http_exchange *exchange, GError **error)
{
    return reply_json(exchange, 200, entry_describe_kinds());
}

static bool get_scenario(struct control *control, struct http_exchange *exchange, GError **error)
{
    g_autoptr(GString) body = g_string_new(NULL);
    g_autoptr(json_t) seen = live_fates_count(control->fates);
    if (!replay_write_scenario(control->batches.recorder, seen, body, error))
        return false;
    http_exchange_reply(exchange, 200, "application/yaml; charset=utf-8", g_steal_pointer(&body));
    return true;
}

static bool get_page(struct control *control, struct http_exchange *exchange, GError **error)
{
    const struct console_page *page = console_find(exchange->path);
    http_exchange_add_header(exchange, "Content-Security-Policy", "frame-ancestors 'none'");
    http_exchange_reply(exchange, 200, page->content_type,
                        g_string_new_len(page->bytes, (gssize)page->length));
    return true;
}

static const struct control_route {
    const char *method, *path;
    control_handler *handle;
    bool open; /* needs no token */
} routes[] = {
    {"POST", "/steps", post_steps},     {"POST", "/reset", post_reset},
    {"PUT", "/org", put_org},           {"GET", "/journal", get_journal},
    {"GET", "/info", get_info},         {"GET", "/state", get_state},
    {"GET", "/scenario", get_scenario}, {"GET", "/health", get_health, true},
    {"GET", "/ca.pem", get_ca, true},   {"GET", "/fates", get_fates},
    {"GET", "/remedies", get_remedies}, {"GET", "/events", get_events},
    {"GET", "/query", get_query},       {"GET", "/queryAll", get_query},
    {"GET", "/kinds", get_kinds},
};

static const struct control_route *find_route(const char *path)
{
    static const struct control_route page = {"GET", .handle = get_page};
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
        if (g_str_equal(routes[i].path, path))
            return &routes[i];
    return console_find(path) ? &page : NULL;
}

static void refuse_path(struct http_exchange *exchange)
{
    g_autoptr(GString) why = g_string_new("there is no such resource; there are");
    for (size_t i = 0; i < G_N_ELEMENTS(routes); i++)
        g_string_append_printf(why, "%s %s %s", i ? "," : "", routes[i].method, routes[i].path);
    refuse(exchange, 404, why->str);
}

/* A record ID means another record after a reset, so a client can say which session it has in mind. */
static bool is_stale(const struct control *control, const struct http_exchange *exchange)
{
    const char *meant = http_exchange_header(exchange, "Orgsim-Session");
    return meant && !g_str_equal(meant, control->session.id);
}

static void serve(struct http_exchange *exchange, void *data)
{
    static const unsigned statuses[] = {[FAIL_CHECK] = 409, [FAIL_INPUT] = 400, [FAIL_HARNESS] = 500};
    struct control *control = data;
    const struct control_route *route = find_route(exchange->path);
    const char *foreign = guard_check_origin(&control->guard, exchange);
    const char *method = g_str_equal(exchange->method, "HEAD") ? "GET" : exchange->method;
    g_autoptr(GError) error = NULL;

    http_exchange_add_header(exchange, "Cache-Control", "no-store");
    http_exchange_add_header(exchange, "X-Content-Type-Options", "nosniff");
    if (foreign) {
        refuse(exchange, 403, foreign);
    } else if (!(route && route->open) && !guard_check_token(&control->guard, exchange)) {
        http_exchange_add_header(exchange, "WWW-Authenticate", "Basic realm=\"orgsim\"");
        refuse(exchange, 401,
               "send the token as `Authorization: Bearer TOKEN`, or as the password of any user");
    } else if (!route) {
        refuse_path(exchange);
    } else if (!g_str_equal(method, route->method)) {
        http_exchange_add_header(exchange, "Allow", route->method);
        refuse(exchange, 405, "this resource takes another method; see the Allow header");
    } else if (is_stale(control, exchange)) {
        refuse(exchange, 412, "the org has been reset or restarted since, so nothing was done");
    } else if (!route->handle(control, exchange, &error)) {
        refuse(exchange, statuses[fail_kind_of(error)], error->message);
    }
}

struct control *control_new(struct world *world, int port, const char *token, GError **error)
{
    struct control *control = g_new0(struct control, 1);
    control->world = world;
    control->guard = (struct guard){.hostname = world->options.hostname,
                                    .token = token,
                                    .beyond_loopback = !address_is_loopback(world->options.bind)};
    g_assert(token || !control->guard.beyond_loopback);
    open_context(control);
    control->server = http_server_new(world->loop, serve, control);
    http_server_limit_body(control->server, CONTROL_MAX_BODY_BYTES);
    control->port = http_server_listen(control->server, world->options.bind, port, NULL, error);
    if (!control->port)
        g_clear_pointer(&control, control_free);
    return control;
}

void control_free(struct control *control)
{
    close_context(control, "the server is stopping");
    http_server_free(control->server);
    g_free(control);
}

json_t *control_info(const struct control *control)
{
    json_t *info = world_connection(control->world);
    g_autofree char *url = world_url(control->world, "http", control->port);
    json_object_set_new(info, "controlUrl", json_string(url));
    if (control->guard.token)
        json_object_set_new(info, "controlToken", json_string(control->guard.token));
    return info;
}
