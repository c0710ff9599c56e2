/* Each line of the input is one request to an org, `METHOD PATH BODY`, sent with a live token. A `"@"` in a
 * body stands for the latest Bayeux client ID. Every request must get an answer, and a JSON answer must
 * parse. */
#include "base/http_client.h"
#include "base/http_server.h"
#include "base/instant.h"
#include "base/journal.h"
#include "base/rng.h"
#include "sim/auth/sessions.h"
#include "sim/org.h"
#include "sim/org_file.h"

enum { MAX_LINES = 16 };

struct rig {
    struct org *org;
    char *client_id;
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void serve(struct http_exchange *exchange, void *rig)
{
    org_serve_http(exchange, ((struct rig *)rig)->org);
}

static void on_reply(const struct http_reply *reply, void *data)
{
    struct rig *rig = data;
    const char *type = http_reply_header(reply, "Content-Type", 0);
    g_assert(reply->failure == HTTP_ANSWERED || reply->failure == HTTP_INVALID);
    if (!type || !strstr(type, "json") || reply->body_length == 0)
        return;
    g_autoptr(json_t) json = json_loadb(reply->body, reply->body_length, JSON_ALLOW_NUL, NULL);
    g_assert(json);
    const json_t *id = json_object_get(json_array_get(json, 0), "clientId");
    if (id) {
        g_free(rig->client_id);
        rig->client_id = jw_dump(id);
    }
}

static void send_line(struct rig *rig, struct http_client *client, int port, const char *line)
{
    g_auto(GStrv) words = g_strsplit(line, " ", 3);
    static const char *const methods[] = {"GET", "POST", "PATCH", "DELETE", NULL};
    if (g_strv_length(words) < 2 || !g_strv_contains(methods, words[0]) || words[1][0] != '/')
        return;
    struct auth *auth = rig->org->auth;
    const struct session *session = sessions_log_in(auth, auth_user_at(auth, 0), NULL, "soap", false, NULL);
    g_autofree char *authorization = g_strconcat("Authorization: Bearer ", session->access_token, NULL);
    g_autofree char *path = g_uri_escape_string(words[1], "/?&=%+", false);
    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%d%s", port, path);
    g_autoptr(GString) body = g_string_new(words[2]);
    g_string_replace(body, "\"@\"", rig->client_id, 0);
    const char *headers[] = {authorization, "Cookie: BAYEUX_BROWSER=x", NULL};
    http_client_call(client, &(struct http_request){words[0], url, headers, body->str, body->len}, on_reply,
                     rig);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct loop *loop = loop_new_virtual(DAYS(20000));
    struct journal *journal = journal_new(loop, 0);
    g_autoptr(Node) definition = org_file_load("default", NULL);
    struct rig rig = {org_new(&(struct org_options){loop, journal, &(struct rng){0}}, definition, NULL),
                      g_strdup("null")};
    struct http_server *server = http_server_new(loop, serve, &rig);
    int port = http_server_listen(server, "127.0.0.1", 0, NULL, NULL);
    struct http_client *client = http_client_new(loop, NULL);

    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_auto(GStrv) lines = g_strsplit(text, "\n", MAX_LINES);
    for (char **line = lines; *line; line++) {
        send_line(&rig, client, port, *line);
        g_assert(loop_settle(loop, NULL));
    }
    g_assert(loop_wait(loop, MINUTES(3), NULL));

    http_client_free(client);
    org_free(rig.org);
    http_server_free(server);
    journal_free(journal);
    loop_free(loop);
    g_free(rig.client_id);
    return 0;
}
