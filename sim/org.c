/* Puts the org's parts together, applies definitions to them in order, and runs the steps that concern
 * several. */
#include "sim/org.h"

#include "sim/api/bulk/bulk.h"
#include "sim/api/cometd/cometd.h"
#include "sim/api/pubsub/pubsub.h"
#include "sim/api/query/query.h"
#include "sim/api/skyvva/skyvva.h"
#include "sim/auth/sessions.h"
#include "sim/bus/steps.h"
#include "sim/db/database.h"
#include "sim/faults/faults.h"
#include "sim/load/load.h"
#include "sim/load/sfdx.h"
#include "sim/org_file.h"
#include "sim/org_routes.h"
#include "sim/org_store.h"
#include "sim/records/records.h"
#include "sim/streaming/streaming.h"

enum expiry { EXPIRE_SESSIONS, EXPIRE_REFRESH_TOKENS, EXPIRE_COMETD_CLIENTS, EXPIRE_QUERY_LOCATORS };

static const char *const expiry_words[] = {"sessions", "refresh-tokens", "cometd-clients", "query-locators",
                                           NULL};

const struct shape org_expire_shape = {SHAPE_WORD, .words = expiry_words};

struct placed_part {
    const struct part *part;
    void *self;
};

static void *add_part(struct org *org, const struct part *part, void *self)
{
    g_array_append_vals(org->parts, &(struct placed_part){part, self}, 1);
    return self;
}

static void commit_query(void *query, const struct node *definition)
{
    query_define(query, definition, NULL);
}

static const struct part faults_part = {.free = (GDestroyNotify)faults_free};
static const struct part query_part = {.commit = commit_query, .free = (GDestroyNotify)query_free};
static const struct part pubsub_part = {.free = (GDestroyNotify)pubsub_free};
static const struct part cometd_part = {.free = (GDestroyNotify)cometd_free};

static bool define_for_api(void *org, const struct node *changes, GError **error)
{
    return org_define(org, changes, error);
}

/* Parts take a definition in this order, and are freed in the opposite one. */
static void make_parts(struct org *org)
{
    const struct part_env env = {
        .loop = org->loop,
        .journal = org->journal,
        .rng = org->rng,
        .db = org->db,
        .limits = &org->limits,
        .timeouts = &org->timeouts,
        .org_id = org->id,
        .private_secret = org->options.private_secret,
        .is_rehearsal = org->options.is_rehearsal,
    };
    const struct bus_numbering floor = {org->options.event_floor, org->options.replay_floor};
    org->meta = add_part(org, &meta_part, meta_new(org->db));
    org->records = add_part(org, &records_part, records_new(&env, org->meta));
    org->auth = add_part(org, &auth_part, auth_new(&env, org->meta, org->records));
    org->faults = add_part(org, &faults_part, faults_new(&env, org->options.listeners));
    org->bus = add_part(org, &bus_part, bus_new(&env, org->meta, org->records, org->auth, floor));

    struct api_org *api = &org->api;
    *api = (struct api_org){.env = env,
                            .meta = org->meta,
                            .records = org->records,
                            .auth = org->auth,
                            .faults = org->faults,
                            .bus = org->bus,
                            .definition = org->definition,
                            .moved_to = api->moved_to,
                            .define = define_for_api,
                            .owner = org};
    add_part(org, &skyvva_part, skyvva_new(api));
    api->query = add_part(org, &query_part, query_new(api));
    add_part(org, &load_part, load_new(&env, org->meta, org->records));
    api->streaming = add_part(org, &streaming_part, streaming_new(&env, org->meta, org->records, org->bus));
    api->bulk = add_part(org, &bulk_part, bulk_new(api));
    api->pubsub = add_part(org, &pubsub_part, pubsub_new(api));
    api->cometd = add_part(org, &cometd_part, cometd_new(api));
    api->router = add_part(org, &router_part, router_new(api, org_routes));
}

/* Call inside a transaction, and roll that back if this fails. */
static bool apply(struct org *org, const struct node *definition, GError **error)
{
    const struct placed_part *first = (struct placed_part *)org->parts->data, *end = first;
    struct org_latency latency;
    bool accepted = org_latency_read(definition, &latency, error);
    for (; accepted && end < first + org->parts->len; end++)
        accepted = !end->part->prepare || end->part->prepare(end->self, definition, error);
    if (accepted) {
        org->timeouts = org_timeouts_read(definition);
        org->limits = org_limits_read(definition);
        org->latency = latency;
    }
    for (const struct placed_part *each = first; each < end; each++) {
        if (accepted && each->part->commit)
            each->part->commit(each->self, definition);
        else if (!accepted && each->part->abandon)
            each->part->abandon(each->self);
    }
    return accepted;
}

/* Takes `value`. */
static void replace(struct node **held, struct node *value)
{
    node_unref(*held);
    *held = value;
}

/* Merges `changes` into both forms of a definition. An SFDX folder is read only when it is named anew. */
static bool merge(struct org *org, struct node **written, struct node **whole, const struct node *changes,
                  GError **error)
{
    replace(written, node_merge(*written, changes));
    replace(whole, node_get(changes, "sfdx") ? sfdx_underlay(org->journal, *written, &org_shape, error)
                                             : node_merge(*whole, changes));
    return *whole != NULL;
}

static const struct writer setup_writer = {.system = true, .quiet = true};

static bool start(struct org *org, const struct node *definition, GError **error)
{
    g_autoptr(Node) history = org_store_recall(org, definition, error);
    if (!history)
        return false;
    org->first_definition = node_ref(node_at(history, 0));
    node_foreach (history, entry)
        if (!merge(org, &org->written, &org->definition, entry->value, error))
            return false;
    make_parts(org);
    records_begin(org->records, &setup_writer);
    database_upgrade(org->db);
    return records_end(org->records, apply(org, org->definition, error));
}

struct org *org_new(const struct org_options *options, const struct node *definition, GError **error)
{
    struct database *db = database_open(options->data_dir, options->fresh, error);
    if (!db)
        return NULL;
    struct org *org = g_new(struct org, 1);
    *org = (struct org){.loop = options->loop,
                        .journal = options->journal,
                        .rng = options->rng,
                        .db = db,
                        .options = *options,
                        .parts = g_array_new(false, false, sizeof(struct placed_part))};
    record_id_make(org->id, "00D", 1);
    if (!start(org, definition, error)) {
        org_free(org);
        return NULL;
    }
    org_store_seal(org);
    return org;
}

void org_free(struct org *org)
{
    if (!org)
        return;
    if (org->faults)
        faults_cut_all(org->faults);
    for (guint i = org->parts->len; i-- > 0;) {
        const struct placed_part *each = &g_array_index(org->parts, struct placed_part, i);
        each->part->free(each->self);
    }
    g_array_unref(org->parts);
    node_unref(org->definition);
    node_unref(org->written);
    node_unref(org->first_definition);
    database_close(org->db);
    g_free(org->api.moved_to);
    g_free(org);
}

bool org_define(struct org *org, const struct node *changes, GError **error)
{
    if (node_get(changes, "extends"))
        return node_fail(node_key(changes, "extends"), error, "a running org cannot extend another");
    if (!shape_check(&org_shape, changes, error))
        return false;
    if (node_count(changes) == 0)
        return true;
    g_autoptr(Node) written = node_ref(org->written);
    g_autoptr(Node) whole = node_ref(org->definition);
    if (!merge(org, &written, &whole, changes, error))
        return false;
    records_begin(org->records, &setup_writer);
    bool accepted = apply(org, whole, error);
    if (accepted) {
        replace(&org->written, g_steal_pointer(&written));
        replace(&org->definition, g_steal_pointer(&whole));
        org->api.definition = org->definition;
        org_store_keep_define(org, changes);
    }
    return records_end(org->records, accepted);
}

void org_serve_http(struct http_exchange *exchange, void *org)
{
    struct org *self = org;
    if (cometd_owns_path(exchange->path))
        cometd_serve(self->api.cometd, exchange);
    else
        router_serve(self->api.router, exchange);
}

void org_serve_rpc(struct rpc_stream *stream, void *org)
{
    pubsub_serve(((struct org *)org)->api.pubsub, stream);
}

void org_expire(struct org *org, const struct node *args)
{
    switch ((enum expiry)node_word(args, NULL, expiry_words, EXPIRE_SESSIONS)) {
    case EXPIRE_SESSIONS:
        sessions_expire(org->auth, false);
        break;
    case EXPIRE_REFRESH_TOKENS:
        sessions_expire(org->auth, true);
        break;
    case EXPIRE_COMETD_CLIENTS:
        cometd_forget_clients(org->api.cometd);
        break;
    case EXPIRE_QUERY_LOCATORS:
        query_expire_locators(org->api.query);
        break;
    }
}

bool org_move_check(struct org *org, const struct node *args, GError **error)
{
    const char *url = node_text(args, "instanceUrl", NULL);
    return !url ||
           g_regex_match_simple("^https?://([a-z0-9-]+\\.)*localhost$", url, G_REGEX_DOLLAR_ENDONLY, 0) ||
           node_fail(node_get(args, "instanceUrl"), error,
                     "clients must still reach the simulated org, so instanceUrl is a name under localhost "
                     "with no port, such as http://eu2.localhost");
}

bool org_move(struct org *org, const struct node *args, GError **error)
{
    if (!org_move_check(org, args, error) || !bus_move_run(org->bus, args, error))
        return false;
    cometd_cut_clients(org->api.cometd);
    query_expire_locators(org->api.query);
    const char *url = node_text(args, "instanceUrl", NULL);
    if (url) {
        g_free(org->api.moved_to);
        org->api.moved_to = g_strdup(strrchr(url, '/') + 1);
        org_store_keep_move(org);
        sessions_expire(org->auth, false);
    }
    return true;
}
