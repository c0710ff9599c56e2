/* An org that other machines can reach lets nobody in by what is published. It listens on loopback here. */
#include "base/http_client.h"
#include "base/yaml.h"
#include "conformance/world.h"
#include "tests/unit/unit.h"

#define CLIENT "client_id=3MVG9orgsim"
#define PUBLISHED_SECRET "5EC2E7000000000000000000000000000000000000000000000000000000A11D"
#define PASSWORD_GRANT "grant_type=password&" CLIENT "&client_secret=sesame&username="
#define CALLBACK CLIENT "&redirect_uri=http://localhost/back"
/* The challenge is the SHA-256 of the verifier "v". */
#define AUTHORIZE CALLBACK "&response_type=code&code_challenge=TJRIXgwhrmxBzh3-e2v6zupato5AokdvUCCOUm9QYIA"

struct answer {
    unsigned status;
    char location[512];
};

static void on_reply(const struct http_reply *reply, void *data)
{
    struct answer *answer = data;
    const char *location = http_reply_header(reply, "Location", 0);
    answer->status = reply->status;
    g_strlcpy(answer->location, location ? location : "", sizeof answer->location);
}

static struct answer post(struct world *world, const char *endpoint, const char *form)
{
    struct answer answer = {0};
    struct http_client *client = http_client_new(world->loop, NULL);
    g_autofree char *base = world_url(world, "http", world->options.ports[WORLD_LOGIN]);
    g_autofree char *url = g_strconcat(base, "/services/oauth2/", endpoint, NULL);
    struct http_request request = {.method = "POST", .url = url, .body = form, .body_length = strlen(form)};
    http_client_call(client, &request, on_reply, &answer);
    assert_true(loop_settle(world->loop, NULL));
    http_client_free(client);
    return answer;
}

static struct world *open_world(const char *private_secret)
{
    static const char org[] = "users: {bo: {password: own}}";
    g_autoptr(Node) definition = yaml_parse("org", org, strlen(org), NULL);
    return world_new(&(struct world_options){.private_secret = private_secret}, definition, NULL);
}

static unsigned redeem_code(struct world *world, const char *more)
{
    struct answer granted = post(world, "authorize", AUTHORIZE);
    g_autofree char *form = g_strconcat("grant_type=authorization_code&code_verifier=v&" CALLBACK "&",
                                        strchr(granted.location, '?') + 1, more, NULL);
    return post(world, "token", form).status;
}

static unsigned offer_unsigned_assertion(struct world *world)
{
    static const char header[] = "{\"alg\":\"RS256\"}";
    static const char claims[] = "{\"iss\":\"3MVG9orgsim\",\"sub\":\"integration@orgsim.example\","
                                 "\"aud\":\"http://127.0.0.1\",\"exp\":9999999999}";
    g_autofree char *first = g_base64_encode((const guchar *)header, strlen(header));
    g_autofree char *second = g_base64_encode((const guchar *)claims, strlen(claims));
    g_autofree char *form = g_strdup_printf(
        "grant_type=urn:ietf:params:oauth:grant-type:jwt-bearer&assertion=%s.%s.AAAA", first, second);
    return post(world, "token", form).status;
}

static void test_only_a_loopback_org_takes_what_anybody_can_send(void **state)
{
    for (int private = 0; private <= 1; private ++) {
        struct world *world = open_world(private ? "sesame" : NULL);
        unsigned expected = private ? 400 : 200;
        const char *published = "grant_type=client_credentials&" CLIENT "&client_secret=" PUBLISHED_SECRET;
        assert_int_equal(post(world, "token", published).status, expected);
        assert_int_equal(redeem_code(world, ""), expected);
        assert_int_equal(offer_unsigned_assertion(world), expected);
        world_free(world);
    }
}

static void test_the_secret_replaces_only_the_defaults_and_survives_a_reset(void **state)
{
    struct world *world = open_world("sesame");
    assert_true(world_reset(world, world->definition, NULL));
    assert_int_equal(post(world, "token", PASSWORD_GRANT "integration@orgsim.example&password=sesame").status,
                     200);
    assert_int_equal(
        post(world, "token", PASSWORD_GRANT "integration@orgsim.example&password=Sim-Passw0rd").status, 400);
    assert_int_equal(post(world, "token", PASSWORD_GRANT "bo@orgsim.example&password=own").status, 200);
    assert_int_equal(post(world, "token", PASSWORD_GRANT "bo@orgsim.example&password=sesame").status, 400);
    assert_int_equal(redeem_code(world, "&client_secret=sesame"), 200);
    world_free(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_a_loopback_org_takes_what_anybody_can_send),
        cmocka_unit_test(test_the_secret_replaces_only_the_defaults_and_survives_a_reset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
