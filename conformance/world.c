#include "conformance/world.h"

#include "base/http_server.h"
#include "base/rpc_server.h"
#include "sim/api/compression.h"
#include "sim/auth/auth.h"
#include "sim/bus/bus.h"
#include "sim/org.h"
#include "sim/target/target.h"
#include "wire/entry.h"

static void serve_org(struct http_exchange *exchange, void *data)
{
    org_serve_http(exchange, ((struct world *)data)->org);
}

static void serve_pubsub(struct rpc_stream *stream, void *data)
{
    org_serve_rpc(stream, ((struct world *)data)->org);
}

static void serve_target(struct http_exchange *exchange, void *data)
{
    struct world *world = data;
    GString *inflated =
        http_exchange_header(exchange, "Content-Encoding")
            ? compression_inflate(exchange->body, exchange->body_length, HTTP_MAX_BODY_BYTES, NULL)
            : NULL;
    if (inflated)
        http_exchange_replace_body(exchange, inflated);
    target_serve(world->target, world->org->faults, exchange);
}

static int64_t draw_latency_ms(void *data)
{
    struct world *world = data;
    if (!world->org)
        return 0;
    const struct org_latency *latency = &world->org->latency;
    uint64_t spread_ms = (uint64_t)(latency->max_ms - latency->min_ms);
    return latency->min_ms + (spread_ms ? (int64_t)rng_below(&world->latency_rng, spread_ms + 1) : 0);
}

static void make_distance(struct world *world)
{
    world->latency_rng.state = world->options.seed;
    world->distance.inbound = delay_line_new(world->loop, draw_latency_ms, world);
    world->distance.outbound = delay_line_new(world->loop, draw_latency_ms, world);
    http_server_set_distance(world->http, world->distance);
    rpc_server_set_distance(world->rpc, world->distance);
}

bool world_has_transit(const struct world *world)
{
    return !delay_line_is_empty(world->distance.inbound) || !delay_line_is_empty(world->distance.outbound);
}

static void journal_lost(const char *send_name, void *data)
{
    jw_put_string(journal_begin(data, ENTRY_LOST), "send", send_name);
    journal_end(data);
}

/* Returns the port, or 0. */
static int listen_on(struct world *world, enum world_port which, const char *address, GError **error)
{
    const struct world_options *options = &world->options;
    const struct tls_authority *tls =
        which == WORLD_LOGIN_TLS || which == WORLD_PUBSUB_TLS ? options->tls : NULL;
    if (which == WORLD_PUBSUB || which == WORLD_PUBSUB_TLS)
        return rpc_server_listen(world->rpc, address, options->ports[which], tls, error);
    return http_server_listen(which == WORLD_TARGET ? world->target_http : world->http, address,
                              options->ports[which], tls, error);
}

static bool open_port(struct world *world, enum world_port which, GError **error)
{
    struct world_options *options = &world->options;
    const char *address = options->bind ? options->bind : WORLD_LOOPBACK;
    if ((which == WORLD_LOGIN_TLS || which == WORLD_PUBSUB_TLS) && !options->tls)
        return true;
    options->ports[which] = listen_on(world, which, address, error);
    /* Some clients take `localhost` for ::1 and try nothing else. A machine without IPv6 has none of those.
     */
    if (options->ports[which] && options->live && !options->hostname && !strchr(address, ':'))
        listen_on(world, which, "::1", NULL);
    return options->ports[which] != 0;
}

static struct org_options org_options_of(struct world *world)
{
    struct bus_numbering floor = world->org ? bus_numbering(world->org->bus) : (struct bus_numbering){0};
    return (struct org_options){
        .loop = world->loop,
        .journal = world->journal,
        .rng = &world->rng,
        .data_dir = world->options.data_dir,
        .private_secret = world->options.private_secret,
        .fresh = world->org != NULL,
        .replay_floor = floor.replay_id,
        .event_floor = floor.event,
        .listeners = {.http = world->http, .rpc = world->rpc, .target = world->target_http},
    };
}

static void start_calendar(struct world *world)
{
    const struct world_options *options = &world->options;
    int64_t default_ms = options->live ? g_get_real_time() / 1000 : WORLD_DEFAULT_CLOCK_MS;
    loop_advance(world->loop,
                 (options->clock_ms ? options->clock_ms : default_ms) - loop_calendar_ms(world->loop));
}

struct world *world_new(const struct world_options *options, const struct node *definition, GError **error)
{
    struct world *world = g_new0(struct world, 1);
    world->options = *options;
    world->loop = options->live ? loop_new_real() : loop_new_virtual(0);
    start_calendar(world);
    world->journal = journal_new(world->loop, options->journal_bytes);
    world->rng.state = options->seed;
    world->target = target_new(world->journal);
    world->http = http_server_new(world->loop, serve_org, world);
    world->target_http = http_server_new(world->loop, serve_target, world);
    world->rpc = rpc_server_new(world->loop, serve_pubsub, world);
    make_distance(world);
    loop_on_lost(world->loop, journal_lost, world->journal);

    struct org_options for_org = org_options_of(world);
    bool ok = (world->org = org_new(&for_org, definition, error)) != NULL;
    if (ok)
        world->definition = node_ref(world->org->first_definition);
    for (enum world_port which = 0; ok && which < WORLD_PORT_COUNT; which++)
        ok = open_port(world, which, error);
    if (!ok)
        g_clear_pointer(&world, world_free);
    return world;
}

void world_free(struct world *world)
{
    g_clear_pointer(&world->org, org_free);
    rpc_server_free(world->rpc);
    http_server_free(world->http);
    http_server_free(world->target_http);
    delay_line_free(world->distance.inbound);
    delay_line_free(world->distance.outbound);
    target_free(world->target);
    node_unref(world->definition);
    journal_free(world->journal);
    loop_free(world->loop);
    g_free(world);
}

/* Only one org can hold a data folder, so one in memory stands in while the folder changes hands. */
static bool replace_org(struct world *world, const struct node *definition, GError **error)
{
    struct org_options options = org_options_of(world), in_memory = options;
    in_memory.data_dir = NULL;
    options.keeps_definition = definition != world->definition || world->org->options.keeps_definition;
    struct org *org = org_new(&in_memory, definition, error);
    if (!org)
        return false;
    org_free(world->org);
    world->org = org;
    if (!options.data_dir)
        return true;

    org = org_new(&options, definition, error);
    if (!org)
        return false;
    org_free(world->org);
    world->org = org;
    return true;
}

bool world_reset(struct world *world, const struct node *definition, GError **error)
{
    start_calendar(world);
    if (!replace_org(world, definition, error))
        return false;
    struct node *kept = node_ref(definition);
    node_unref(world->definition);
    world->definition = kept;
    target_reset(world->target);
    journal_clear(world->journal);
    return true;
}

static char *address_of(const struct world *world, const char *default_host, int port)
{
    const char *host = world->options.hostname ? world->options.hostname : default_host;
    return g_strdup_printf(strchr(host, ':') ? "[%s]:%d" : "%s:%d", host, port);
}

char *world_url(const struct world *world, const char *scheme, int port)
{
    g_autofree char *address = address_of(world, WORLD_LOOPBACK, port);
    return g_strconcat(scheme, "://", address, NULL);
}

/* Outside clients get a name, since some, such as aiohttp, keep no cookies for an address. */
static char *login_url(const struct world *world, const char *scheme, int port)
{
    g_autofree char *address = address_of(world, world->options.live ? "localhost" : WORLD_LOOPBACK, port);
    return g_strconcat(scheme, "://", address, NULL);
}

/* Takes `text`. */
static void put(json_t *object, const char *key, char *text)
{
    json_object_set_new(object, key, json_string(text));
    g_free(text);
}

json_t *world_connection(const struct world *world)
{
    const int *ports = world->options.ports;
    const struct auth_user *user = auth_user_at(world->org->auth, 0);
    const struct auth_app *app = auth_app_at(world->org->auth, 0);
    g_autofree char *target = world_url(world, "http", ports[WORLD_TARGET]);
    json_t *connection = json_object();

    put(connection, "loginUrl", login_url(world, "http", ports[WORLD_LOGIN]));
    put(connection, "pubsubEndpoint", address_of(world, "localhost", ports[WORLD_PUBSUB]));
    if (world->options.tls) {
        put(connection, "tlsLoginUrl", login_url(world, "https", ports[WORLD_LOGIN_TLS]));
        put(connection, "pubsubTlsEndpoint", address_of(world, "localhost", ports[WORLD_PUBSUB_TLS]));
        put(connection, "caFile", g_strdup(world->options.ca_file));
    }
    put(connection, "targetUrl", g_strconcat(target, TARGET_PATH, NULL));
    put(connection, "orgId", g_strdup(world->org->id));
    put(connection, "username", g_strdup(user ? user->username : ""));
    put(connection, "password",
        g_strconcat(user ? user->password : "", user ? user->security_token : "", NULL));
    put(connection, "clientId", g_strdup(app ? app->client_id : ""));
    put(connection, "clientSecret", g_strdup(app ? app->client_secret : ""));
    return connection;
}
