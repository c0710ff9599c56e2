/* Both transports over loopback, in lockstep: each story is checked as the exact order of what the ends saw.
 */
#include "tests/unit/unit.h"

#include "base/http_client.h"
#include "base/http_server.h"
#include "base/instant.h"
#include "base/rpc_client.h"
#include "base/rpc_server.h"

#include <unistd.h>

struct rig {
    struct loop *loop;
    struct http_server *http;
    struct http_client *client;
    struct rpc_server *rpc;
    int http_port, rpc_port;
    struct http_exchange *exchange;
    struct rpc_stream *stream;
    GString *seen;
};

#define SEE(by, ...) g_string_append_printf(((struct rig *)(by))->seen, __VA_ARGS__)

static void on_gone(void *rig)
{
    SEE(rig, "gone;");
}

static void on_lost(const char *name, void *rig)
{
    SEE(rig, "lost %s;", name);
}

static void on_exchange(struct http_exchange *exchange, void *data)
{
    SEE(data, "%s %s %s;", exchange->method, exchange->path, exchange->body);
    ((struct rig *)data)->exchange = exchange;
    http_exchange_on_gone(exchange, on_gone, data);
}

static void on_reply(const struct http_reply *reply, void *rig)
{
    SEE(rig, "reply %d %u %s;", reply->failure, reply->status, reply->body);
}

static void on_request(const uint8_t *bytes, size_t length, void *rig)
{
    SEE(rig, "request %.*s;", (int)length, bytes);
}

static void on_half_close(void *rig)
{
    SEE(rig, "half-close;");
}

static void on_stream(struct rpc_stream *stream, void *data)
{
    static const struct rpc_stream_callbacks callbacks = {on_request, on_half_close, NULL, on_gone};
    SEE(data, "open %s %s;", stream->path, rpc_stream_metadata(stream, "who"));
    ((struct rig *)data)->stream = stream;
    rpc_stream_listen(stream, &callbacks, data);
}

static void on_response(const uint8_t *bytes, size_t length, void *rig)
{
    SEE(rig, "response %.*s (%zu);", (int)MIN(length, 5), bytes, length);
}

static void on_end(const struct rpc_status *status, void *rig)
{
    const char *trailer = rpc_status_trailer(status, "why");
    SEE(rig, "end %d %s;", status->code, trailer ? status->message : "-");
}

static int set_up(void **state)
{
    struct rig *rig = *state = g_new0(struct rig, 1);
    rig->seen = g_string_new(NULL);
    rig->loop = loop_new_virtual(0);
    loop_on_lost(rig->loop, on_lost, rig);
    rig->http = http_server_new(rig->loop, on_exchange, rig);
    rig->http_port = http_server_listen(rig->http, "127.0.0.1", 0, NULL, NULL);
    rig->client = http_client_new(rig->loop, NULL);
    rig->rpc = rpc_server_new(rig->loop, on_stream, rig);
    rig->rpc_port = rpc_server_listen(rig->rpc, "127.0.0.1", 0, NULL, NULL);
    return 0;
}

static int tear_down(void **state)
{
    struct rig *rig = *state;
    http_client_free(rig->client);
    http_server_free(rig->http);
    rpc_server_free(rig->rpc);
    loop_free(rig->loop);
    g_string_free(rig->seen, true);
    g_free(rig);
    return 0;
}

static void settle(struct rig *rig, const char *expected)
{
    assert_true(loop_settle(rig->loop, NULL));
    assert_string_equal(rig->seen->str, expected);
    g_string_truncate(rig->seen, 0);
}

static struct http_call *post(struct rig *rig, struct http_request request)
{
    g_autofree char *url = g_strdup_printf("http://127.0.0.1:%d/a", rig->http_port);
    request.url = request.url ? request.url : url;
    request.method = "POST";
    request.body = "b";
    request.body_length = 1;
    return http_client_call(rig->client, &request, on_reply, rig);
}

static struct http_call *post_and_hold(struct rig *rig, struct http_request request)
{
    struct http_call *call = post(rig, request);
    settle(rig, "POST /a b;");
    return call;
}

static void post_and_answer(struct rig *rig)
{
    post_and_hold(rig, (struct http_request){0});
    http_exchange_reply(rig->exchange, 201, "text/plain", g_string_new("ok"));
    settle(rig, "reply 0 201 ok;");
}

static struct rpc_call *open_at(struct rig *rig, struct rpc_endpoint endpoint, int port)
{
    static const struct rpc_call_callbacks callbacks = {on_response, on_end};
    g_autofree char *address = g_strdup_printf("localhost:%d", port);
    endpoint.address = address;
    return rpc_call_open(rig->loop, &endpoint, "/s/M", (const char *[]){"who", "me", NULL}, &callbacks, rig);
}

static struct rpc_call *open_call(struct rig *rig)
{
    struct rpc_call *call = open_at(rig, (struct rpc_endpoint){0}, rig->rpc_port);
    settle(rig, "open /s/M me;");
    return call;
}

static void test_a_post_is_not_repeated_when_its_reused_connection_dies(void **state)
{
    for (enum cut how = CUT_CLOSE; how <= CUT_GOAWAY; how++) {
        post_and_answer(*state);
        post_and_hold(*state, (struct http_request){0});
        http_exchange_cut(((struct rig *)*state)->exchange, how);
        settle(*state, "reply 2 0 ;");
    }
}

static void test_a_reply_behind_a_cancel_is_lost(void **state)
{
    struct rig *rig = *state;
    http_call_cancel(post_and_hold(rig, (struct http_request){0}));
    http_exchange_reply(rig->exchange, 200, NULL, NULL);
    settle(rig, "lost HTTP reply;");
}

static void test_a_timeout_counts_virtual_time(void **state)
{
    struct rig *rig = *state;
    post_and_hold(rig, (struct http_request){.timeout_ms = HOURS(1)});
    loop_advance(rig->loop, HOURS(2));
    assert_true(loop_wait(rig->loop, HOURS(1) - 1, NULL));
    settle(rig, "");
    assert_true(loop_wait(rig->loop, 1, NULL));
    settle(rig, "reply 3 0 ;gone;");
}

static void test_a_refusing_server_keeps_its_port(void **state)
{
    struct rig *rig = *state;
    post_and_answer(rig);
    http_server_refuse(rig->http, true);
    rpc_server_refuse(rig->rpc, true);
    post(rig, (struct http_request){0});
    open_at(rig, (struct rpc_endpoint){0}, rig->rpc_port);
    settle(rig, "reply 1 0 ;end 14 -;");

    http_server_refuse(rig->http, false);
    rpc_server_refuse(rig->rpc, false);
    post_and_answer(rig);
    rpc_call_cancel(open_call(rig));
    settle(rig, "gone;");
}

static void test_sizes_and_headers_are_guarded(void **state)
{
    struct rig *rig = *state;
    post_and_hold(rig, (struct http_request){.max_reply_bytes = 3});
    http_exchange_set_chunk(rig->exchange, 1);
    http_exchange_reply(rig->exchange, 200, NULL, g_string_new("four"));
    settle(rig, "reply 4 0 ;");

    post(rig, (struct http_request){.headers = (const char *[]){"A: b\r\nC: d", NULL}});
    post(rig, (struct http_request){.url = "file:///dev/null"});
    settle(rig, "reply 6 0 ;reply 6 0 ;");

    http_server_limit_body(rig->http, 0);
    post(rig, (struct http_request){0});
    settle(rig, "reply 0 413 The request is larger than the limit of 0 MiB.\n;");
}

static void test_the_status_follows_the_last_message(void **state)
{
    struct rig *rig = *state;
    struct rpc_call *call = open_call(rig);
    rpc_call_send(call, (const uint8_t *)"one", 3);
    rpc_call_half_close(call);
    rpc_stream_set_chunk(rig->stream, 1000);
    rpc_stream_send(rig->stream, g_string_new("two"));
    g_autofree char *large = g_strnfill(3 << 20, 'x');
    rpc_stream_send(rig->stream, g_string_new(large));
    settle(rig, "request one;half-close;response two (3);response xxxxx (3145728);");
    rpc_stream_send(rig->stream, g_string_new("last"));
    rpc_stream_finish(rig->stream, 3, "100% grün", (const char *[]){"why", "x", NULL});
    settle(rig, "response last (4);end 3 100% grün;");
}

static void test_a_request_behind_the_status_is_lost(void **state)
{
    struct rig *rig = *state;
    struct rpc_call *call = open_call(rig);
    rpc_stream_finish(rig->stream, 16, NULL, NULL);
    rpc_call_send(call, (const uint8_t *)"late", 4);
    settle(rig, "end 16 -;lost gRPC request;");
}

static void test_each_cut_ends_a_call(void **state)
{
    static const char *const ends[] = {"end 14 -;", "end 14 -;", "end 13 -;", "end 14 -;"};
    struct rig *rig = *state;
    for (enum cut how = CUT_CLOSE; how <= CUT_GOAWAY; how++) {
        open_call(rig);
        rpc_stream_cut(rig->stream, how);
        settle(rig, ends[how]);
    }
}

static void test_tls_is_verified(void **state)
{
    struct rig *rig = *state;
    struct tls_authority *authority = tls_authority_new(NULL, NULL, false, NULL);
    g_autofree char *ca_file = NULL;
    close(g_file_open_tmp(NULL, &ca_file, NULL));
    g_file_set_contents(ca_file, authority->ca_pem, -1, NULL);
    int port = rpc_server_listen(rig->rpc, "127.0.0.1", 0, authority, NULL);
    g_autofree char *url = g_strdup_printf("https://localhost:%d/a",
                                           http_server_listen(rig->http, "127.0.0.1", 0, authority, NULL));

    open_at(rig, (struct rpc_endpoint){.tls = true}, port);
    post(rig, (struct http_request){.url = url});
    settle(rig, "end 14 -;reply 5 0 ;");

    http_client_free(rig->client);
    rig->client = http_client_new(rig->loop, ca_file);
    post_and_hold(rig, (struct http_request){.url = url});
    rpc_call_cancel(open_at(rig, (struct rpc_endpoint){.tls = true, .ca_file = ca_file}, port));
    settle(rig, "open /s/M me;gone;");

    unlink(ca_file);
    g_clear_pointer(&rig->http, http_server_free);
    g_clear_pointer(&rig->rpc, rpc_server_free);
    tls_authority_free(authority);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_a_post_is_not_repeated_when_its_reused_connection_dies),
        TEST(test_a_reply_behind_a_cancel_is_lost),
        TEST(test_a_timeout_counts_virtual_time),
        TEST(test_a_refusing_server_keeps_its_port),
        TEST(test_sizes_and_headers_are_guarded),
        TEST(test_the_status_follows_the_last_message),
        TEST(test_a_request_behind_the_status_is_lost),
        TEST(test_each_cut_ends_a_call),
        TEST(test_tls_is_verified),
    };
    signal(SIGPIPE, SIG_IGN);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
