/* Puts the org's parts together, applies definitions to them in order, and runs the steps that concern
 * several. */
#include "sim/org.h"

#include "base/journal.h"
#include "base/rng.h"
#include "sim/api/cometd/cometd.h"
#include "sim/api/pubsub/pubsub.h"
#include "sim/api/query/query.h"
#include "sim/api/skyvva/skyvva.h"
#include "sim/auth/sessions.h"
#include "sim/bus/steps.h"
#include "sim/faults/faults.h"
#include "sim/org_file.h"
#include "sim/org_settings.h"
#include "sim/org_store.h"
#include "sim/records/records.h"
#include "sim/streaming/streaming.h"

enum expiry { EXPIRE_SESSIONS, EXPIRE_REFRESH_TOKENS, EXPIRE_COMETD_CLIENTS, EXPIRE_QUERY_LOCATORS };

static const char *const expiry_words[] = {"sessions", "refresh-tokens", "cometd-clients", "query-locators",
                                           NULL};

const struct shape org_expire_shape = {SHAPE_WORD, .words = expiry_words};

/* Takes `definition`. */
static bool apply(struct org *org, struct node *definition, GError **error)
{
    g_autoptr(Node) earlier = (struct node *)org->definition;
    org->definition = definition;
    org_settings_define(org, definition);
    return meta_define(org->meta, definition, error) && records_define(org->records, definition, error) &&
           auth_define(org->auth, definition, error) && bus_define(org->bus, definition, error) &&
           skyvva_define(org->skyvva, definition, error) && query_define(org->query, definition, error) &&
           records_load(org->records, definition, error) &&
           streaming_define(org->streaming, definition, error);
}

static void make_parts(struct org *org)
{
    org->meta = meta_new(org);
    org->records = records_new(org);
    org->auth = auth_new(org);
    org->faults = faults_new(org);
    org->bus = bus_new(org);
    org->streaming = streaming_new(org);
    org->skyvva = skyvva_new(org);
    org->query = query_new(org);
    org->pubsub = pubsub_new(org);
    org->cometd = cometd_new(org);
    org->router = router_new(org);
}

static void free_parts(struct org *org)
{
    faults_cut_all(org->faults);
    router_free(org->router);
    cometd_free(org->cometd);
    pubsub_free(org->pubsub);
    query_free(org->query);
    skyvva_free(org->skyvva);
    streaming_free(org->streaming);
    bus_free(org->bus);
    faults_free(org->faults);
    auth_free(org->auth);
    records_free(org->records);
    meta_free(org->meta);
    node_unref((struct node *)org->definition);
}

struct org *org_new(const struct org_options *options, const struct node *definition, GError **error)
{
    struct org *org = g_new(struct org, 1);
    *org = (struct org){options->loop, options->journal, options->rng, .options = *options};
    record_id_make(org->id, "00D", 1);
    struct node *merged = org_store_open(org, error) ? org_store_recall(org, definition, error) : NULL;
    if (merged)
        make_parts(org);
    if (!merged || !apply(org, merged, error)) {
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
    if (org->meta)
        free_parts(org);
    sqlite3_close(org->db);
    g_free(org->moved_to);
    g_free(org);
}

/* Applying a definition can drop a column or end a session, which nothing undoes. So it is first tried on a
 * scratch org; without its records, since loading those is undone when it fails. */
static bool rehearse(const struct org *org, const struct node *definition, GError **error)
{
    g_autoptr(Node) removals = node_new(NODE_MAP, definition);
    node_put(removals, "records", node_new(NODE_NULL, NULL));
    node_put(removals, "recordFiles", node_new(NODE_NULL, NULL));
    g_autoptr(Node) bare = node_merge(definition, removals);
    struct loop *loop = loop_new_virtual(loop_calendar_ms(org->loop));
    struct journal *journal = journal_new(loop, 0);
    struct org *scratch = org_new(&(struct org_options){loop, journal, &(struct rng){0}}, bare, error);
    bool sound = scratch != NULL;
    org_free(scratch);
    journal_free(journal);
    loop_free(loop);
    return sound;
}

bool org_define(struct org *org, const struct node *changes, GError **error)
{
    if (node_get(changes, "extends"))
        return node_fail(node_key(changes, "extends"), error, "a running org cannot extend another");
    if (!shape_check(&org_shape, changes, error))
        return false;
    if (node_count(changes) == 0)
        return true;
    g_autoptr(Node) earlier = node_ref(org->definition);
    g_autoptr(Node) merged = node_merge(earlier, changes);
    if (!rehearse(org, merged, error))
        return false;
    if (apply(org, g_steal_pointer(&merged), error)) {
        org_store_keep(org, changes);
        return true;
    }
    apply(org, g_steal_pointer(&earlier), NULL);
    return false;
}

void org_serve_http(struct http_exchange *exchange, void *org)
{
    struct org *self = org;
    if (cometd_owns_path(exchange->path))
        cometd_serve(self->cometd, exchange);
    else
        router_serve(self->router, exchange);
}

void org_serve_rpc(struct rpc_stream *stream, void *org)
{
    pubsub_serve(((struct org *)org)->pubsub, stream);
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
        cometd_forget_clients(org->cometd);
        break;
    case EXPIRE_QUERY_LOCATORS:
        query_expire_locators(org->query);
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
    if (!org_move_check(org, args, error) || !bus_move_run(org, args, error))
        return false;
    cometd_cut_clients(org->cometd);
    query_expire_locators(org->query);
    const char *url = node_text(args, "instanceUrl", NULL);
    if (url) {
        g_free(org->moved_to);
        org->moved_to = g_strdup(strrchr(url, '/') + 1);
        sessions_expire(org->auth, false);
    }
    return true;
}
