/* One Pub/Sub call with a live token. The first byte picks the method and the second the size of the DATA
 * frames; the rest is their content: length prefixes and protobuf messages. */
#include "base/journal.h"
#include "base/rng.h"
#include "base/rpc_connection.h"
#include "sim/auth/sessions.h"
#include "sim/org.h"
#include "sim/org_file.h"

#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void add_frame(GString *out, uint8_t type, uint8_t flags, const void *payload, size_t size)
{
    uint8_t head[] = {0, (uint8_t)(size >> 8), (uint8_t)size, type, flags, 0, 0, 0, type != NGHTTP2_SETTINGS};
    jw_append(out, head, sizeof head);
    jw_append(out, payload, size);
}

static void add_headers(GString *out, struct org *org, uint8_t choice)
{
    static const char *const methods[] = {"Subscribe",     "ManagedSubscribe", "Publish",
                                          "PublishStream", "GetTopic",         "GetSchema"};
    g_autofree char *path =
        g_strconcat("/eventbus.v1.PubSub/", methods[choice % G_N_ELEMENTS(methods)], NULL);
    const char *token =
        sessions_log_in(org->auth, auth_user_at(org->auth, 0), NULL, "soap", false, NULL)->access_token;
    const char *headers[][2] = {
        {":method", "POST"},    {":scheme", "http"},   {":authority", "localhost"},         {":path", path},
        {"accesstoken", token}, {"tenantid", org->id}, {"instanceurl", "http://localhost"},
    };
    g_autoptr(GString) block = g_string_new(NULL);

    /* HPACK literals, each shorter than 127 bytes. */
    for (size_t i = 0; i < G_N_ELEMENTS(headers); i++) {
        g_string_append_c(block, 0);
        g_string_append_printf(block, "%c%s%c%s", (int)strlen(headers[i][0]), headers[i][0],
                               (int)strlen(headers[i][1]), headers[i][1]);
    }
    add_frame(out, NGHTTP2_HEADERS, NGHTTP2_FLAG_END_HEADERS, block->str, block->len);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < 2 || size > 4096)
        return 0;
    struct loop *loop = loop_new_real();
    struct journal *journal = journal_new(loop, 0);
    g_autoptr(Node) definition = org_file_load("default", NULL);
    struct org *org = org_new(&(struct org_options){loop, journal, &(struct rng){0}}, definition, NULL);
    struct rpc_server *server = rpc_server_new(loop, org_serve_rpc, org);
    g_autoptr(GString) request = g_string_new(NGHTTP2_CLIENT_MAGIC);
    int ends[2];

    add_frame(request, NGHTTP2_SETTINGS, 0, "", 0);
    add_headers(request, org, data[0]);
    for (size_t done = 2, step = (size_t)data[1] + 1; done < size; done += step)
        add_frame(request, NGHTTP2_DATA, data[0] >> 7 && done + step >= size, data + done,
                  MIN(step, size - done));
    g_assert(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0);
    g_assert(write(ends[1], request->str, request->len) == (ssize_t)request->len);
    rpc_connection_new(server, ends[0], NULL);
    for (int turn = 0; turn < 4; turn++)
        loop_settle(loop, NULL);

    for (int64_t seq = 1; seq <= journal_last(journal); seq++) {
        g_autoptr(json_t) entry = journal_parse(journal, seq);
        g_assert(entry);
    }
    close(ends[1]);
    org_free(org);
    rpc_server_free(server);
    journal_free(journal);
    loop_free(loop);
    return 0;
}
