/* The life of Bayeux sessions, from the handshake to each way of ending. */
#include "base/rng.h"
#include "sim/api/cometd/internal.h"
#include "sim/api/router.h"

#define ID_ALPHABET "0123456789abcdefghijklmnopqrstuvwxyz"

enum { MAX_CLIENTS = 100000 };

/* Frees the client, whose poll must have ended. `reason` is for the journal. */
static void client_drop(struct client *client, const char *reason)
{
    struct cometd *cometd = client->cometd;
    while (client->feeds.head)
        feed_close(client->feeds.head->data, reason);
    timer_stop(&client->reconnect);
    timer_stop(&client->catch_up);
    sessions_release(cometd->org->auth, client->token);
    g_hash_table_remove(cometd->by_id, client->id);
    g_queue_unlink(&cometd->clients, &client->link);
    g_free(client);
}

void client_expel(struct client *client, const GError *error)
{
    poll_refuse(client, error);
    client_drop(client, sf_row_of(error)->name);
}

static void on_overdue(void *client)
{
    client_drop(client, "timeout");
}

void client_await_return(struct client *client)
{
    struct api_org *org = client->cometd->org;
    timer_start(org->env.loop, &client->reconnect, org->env.timeouts->reconnect_ms, on_overdue, client);
}

void client_use_token(struct client *client, const char *token)
{
    struct auth *auth = client->cometd->org->auth;
    if (g_str_equal(client->token, token))
        return;
    sessions_release(auth, client->token);
    g_strlcpy(client->token, token, sizeof client->token);
    sessions_hold(auth, client->token);
}

static struct client *client_new(struct cometd *cometd, const struct auth_user *user, const char *browser)
{
    struct client *client = g_new(struct client, 1);
    *client = (struct client){.cometd = cometd, .user = user, .link = {client}};
    rng_text(cometd->org->env.rng, ID_ALPHABET, client->id, BAYEUX_ID_LENGTH);
    if (browser && strlen(browser) == BAYEUX_ID_LENGTH && strspn(browser, ID_ALPHABET) == BAYEUX_ID_LENGTH)
        g_strlcpy(client->browser, browser, sizeof client->browser);
    else
        rng_text(cometd->org->env.rng, ID_ALPHABET, client->browser, BAYEUX_ID_LENGTH);
    g_hash_table_insert(cometd->by_id, client->id, client);
    g_queue_push_tail_link(&cometd->clients, &client->link);
    client_await_return(client);
    return client;
}

/* The path is /cometd/VERSION or /cometd/replay/VERSION, perhaps with a suffix that says nothing new. */
static bool check_version(const char *path, GError **error)
{
    g_auto(GStrv) segments = g_strsplit(path + 1, "/", 4);
    const char *version = g_strcmp0(segments[1], "replay") == 0 ? segments[2] : segments[1];
    if (!version || !g_ascii_isdigit(version[0]))
        return sf_refuse(error, SF_BAYEUX_NO_VERSION);
    return api_parse_version(version) != 0 || sf_refuse(error, SF_BAYEUX_BAD_VERSION);
}

bool meta_handshake(struct bayeux_request *request, const json_t *message, struct client *client,
                    GError **error)
{
    struct cometd *cometd = request->cometd;
    const char *token = NULL;
    const struct auth_user *user =
        check_version(request->exchange->path, error) ? request_user(request, &token, error) : NULL;
    if (!user)
        return false;
    if (cometd->clients.length >= cometd->org->env.limits->cometd_clients)
        return sf_refuse(error, SF_BAYEUX_CLIENT_LIMIT);
    if (cometd->clients.length >= MAX_CLIENTS)
        return sf_refuse(error, SF_BAYEUX_SERVER_LIMIT);

    client = client_new(cometd, user, http_exchange_cookie(request->exchange, BROWSER_COOKIE));
    client_use_token(client, token);
    if (message == request->messages[0].json) {
        reply_set_cookie(request, BROWSER_COOKIE, client->browser, "/cometd/");
        reply_set_affinity(request);
    }
    static const char terms[] =
        "\"ext\":{\"replay\":true,\"payload.format\":true},\"minimumVersion\":\"1.0\","
        "\"supportedConnectionTypes\":[\"long-polling\"],\"version\":\"1.0\"";
    reply_begin(request->out, message, client);
    jw_raw(request->out, terms, strlen(terms));
    reply_end(request->out, true);
    return true;
}

bool meta_disconnect(struct bayeux_request *request, const json_t *message, struct client *client,
                     GError **error)
{
    reply_begin(request->out, message, client);
    reply_end(request->out, true);
    poll_release(client, "none");
    client_drop(client, "disconnect");
    return true;
}

static void on_revoked(void *data)
{
    struct cometd *cometd = data;
    g_autoptr(GError) error = NULL;
    sf_refuse(&error, SF_BAYEUX_BAD_TOKEN);
    for (GList *link = cometd->clients.head, *next = NULL; link; link = next) {
        struct client *client = link->data;
        next = link->next;
        if (sessions_find(cometd->org->auth, client->token))
            continue;
        if (client->poll)
            reply_farewell(client->poll->out);
        client_expel(client, error);
    }
}

void cometd_forget_clients(struct cometd *cometd)
{
    g_autoptr(GError) error = NULL;
    sf_refuse(&error, SF_BAYEUX_UNKNOWN_CLIENT);
    while (cometd->clients.head)
        client_expel(cometd->clients.head->data, error);
}

static void cut_clients(struct cometd *cometd, const char *reason)
{
    while (cometd->clients.head) {
        struct client *client = cometd->clients.head->data;
        if (client->poll)
            http_gate_cut(client->poll->gate, CUT_RESET);
        client_drop(client, reason);
    }
}

void cometd_cut_clients(struct cometd *cometd)
{
    cut_clients(cometd, "moved");
}

struct cometd *cometd_new(struct api_org *org)
{
    struct cometd *cometd = g_new0(struct cometd, 1);
    cometd->org = org;
    cometd->by_id = g_hash_table_new(g_str_hash, g_str_equal);
    cometd->polling = g_hash_table_new(g_str_hash, g_str_equal);
    cometd->crowds = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    sessions_on_revoked(org->auth, on_revoked, cometd);
    return cometd;
}

void cometd_free(struct cometd *cometd)
{
    cut_clients(cometd, "shutdown");
    sessions_on_revoked(cometd->org->auth, NULL, NULL);
    g_hash_table_unref(cometd->crowds);
    g_hash_table_unref(cometd->polling);
    g_hash_table_unref(cometd->by_id);
    g_free(cometd);
}

unsigned cometd_client_count(const struct cometd *cometd)
{
    return cometd->clients.length;
}
