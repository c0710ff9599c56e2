/* What the sender's settings accept, and the words with which they refuse. */
#include "base/yaml.h"
#include "sender/sender.h"
#include "sender/settings.h"
#include "tests/unit/unit.h"

#define ORDERS "channelName: /event/Order__e, "
#define TOPIC "channelName: /topic/Account, "
#define MANAGED "subscriptionModel: salesforce-managed, managedSubscriptionName: Orders, "
#define QUERY "processingMode: schedule, integration: SAP, interface: Export, "

static struct node *parse(const char *text)
{
    struct node *node = yaml_parse("sender.yaml", text, strlen(text), NULL);
    assert_non_null(node);
    return node;
}

static struct settings *settings_of(const struct settings *base, const char *text)
{
    g_autoptr(Node) node = parse(text);
    g_autoptr(GError) error = NULL;
    struct settings *settings = settings_read(base, node, &error);
    if (!settings)
        fail_msg("%s", error->message);
    return settings;
}

static void test_mistakes_are_refused_with_the_reason(void **state)
{
    static const char *const cases[][2] = {
        {"{" ORDERS "replayIdAproach: latest}",
         "1:32: unknown key \"replayIdAproach\"; did you mean \"replayIdApproach\"?"},
        {"{" ORDERS "replayIdApproach: earlyest}", "did you mean \"earliest\"?"},
        {"{" ORDERS "Channel Name: /event/B__e}", "\"channelName\" is given twice"},
        {"{eventType: generic}", "this channel needs \"channelName\""},
        {"{channelName: Order__e}", "must start with /topic/, /u/, /event/ or /data/"},
        {"{" ORDERS "eventType: push-topic}", "is a channel for eventType: platform-event"},
        {"{" ORDERS "replayId: 9}", "1:32: \"replayId\" does not apply: it needs replayIdApproach: custom"},
        {"{" ORDERS "replayIdApproach: custom}", "this channel needs \"replayId\""},
        {"{" ORDERS "replayIdApproach: custom, replayId: nine}", "must be a decimal ID, or base64:"},
        {"{" ORDERS "pollWaitTime: 5000}", "it needs operation: polling"},
        {"{" ORDERS "scheduler: {every: 1m}}", "a subscription runs continuously"},
        {"{" ORDERS "maxBufferSize: 1000}", "it is for CometD, and this channel uses Pub/Sub"},
        {"{" ORDERS "requestBatchSize: 101}", "100"},
        {"{" QUERY "processingPackageSize: custom, customPackageSize: 0}", "from 1"},
        {"{" ORDERS "messageExpiration: 299999}", "must be at least 300000 ms"},
        {"{" ORDERS "commitStrategy: each-batch}", "it needs subscriptionModel: salesforce-managed"},
        {"{" ORDERS "eventFilter: Account}", "it is for change events"},
        {"{" ORDERS "operation: query}", "must be subscribe or polling"},
        {"{" ORDERS "integration: SAP}", "it needs processingMode: schedule"},
        {"{" ORDERS "salesforceApiVersion: 51.0}", "must be 52.0 or higher"},
        {"{" ORDERS "salesforceApiVersion: latest}", "must be a version such as 62.0"},
        {"{" ORDERS "oauth2Flow: client-credentials, userCredential: Me}",
         "client credentials sign in without a user"},
        {"{" ORDERS "loginUrl: 'http://org.example'}", "plain http:// is for this machine only"},
        {"{" ORDERS "loginUrl: 'http://localhost@org.example'}", "plain http:// is for this machine only"},
        {"{" ORDERS "loginUrl: 'https://org.example/services/oauth2/token'}",
         "the sender adds /services/oauth2/token"},
        {"{" ORDERS "pubsubEndpoint: 'http://org.example:7011'}", "is for this machine only"},
        {"{" ORDERS "name: 2nd}", "must start with a letter"},
        {"{" TOPIC "requestBatchSize: 10}", "it is for Pub/Sub, and this channel uses CometD"},
        {"{" TOPIC "transport: pubsub}", "Pub/Sub carries no PushTopic or generic events"},
        {"{" TOPIC "subscriptionModel: salesforce-managed}", "it is for platform and change events"},
        {"{" MANAGED ORDERS "}", "a managed subscription supplies its own topic, position and recovery"},
        {"{" MANAGED "replayPresetForInvalidReplayId: earliest}", "a managed subscription supplies"},
        {"{" MANAGED "transport: cometd}", "CometD has no managed subscriptions"},
        {"{" QUERY "salesforceApiVersion: 51.0}", "must be 52.0 or higher"},
        {"{" QUERY "processErrorsAsEvent: true}", "it needs processingMode: event"},
        {"{" QUERY "customPackageSize: 10}", "it needs processingPackageSize: custom"},
        {"{" QUERY "operation: polling}", "must be query or query-all"},
        {"{" QUERY "scheduler: {every: 1m, daily: '02:30'}}",
         "exactly one of \"every\", \"daily\" and \"at\""},
        {"{" QUERY "scheduler: {daily: '24:00'}}", "is no time of day"},
        {"{" QUERY "scheduler: {every: 0}}", "at least 1s"},
        {"{" QUERY "scheduler: {on: 2026-02-30, at: '02:30'}}", "is no date"},
        {"{" QUERY "scheduler: {every: 1h, from: '18:00', to: '08:00'}}", "\"to\" is before \"from\""},
        {"{" QUERY "scheduler: {daily: '02:30', timeZone: Europe/Berlim}}", "unknown time zone"},
        {"{https: /upload, payloadFormat: xml}", "an https channel reads nothing from the org"},
        {"[{" ORDERS "}, {" TOPIC "}]", "two channels are called \"main\""},
        {"[]", "at least one channel"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Node) node = parse(cases[i][0]);
        g_autoptr(GError) error = NULL;
        if (sender_check(node, &error))
            fail_msg("%s was accepted", cases[i][0]);
        assert_true(g_str_has_prefix(error->message, "sender.yaml:1:"));
        assert_contains(error->message, cases[i][1]);
    }
}

static void test_the_defaults_are_those_of_the_guide(void **state)
{
    struct settings *events = settings_of(NULL, "{" ORDERS "}");
    assert_int_equal(events->approach, REPLAY_FROM_LATEST);
    assert_int_equal(events->fallback, REPLAY_FROM_LATEST);
    assert_int_equal(events->batch_size, 100);
    assert_int_equal(events->poll_wait_ms, 30000);
    assert_int_equal(events->expiration_ms, 300000);
    assert_int_equal(events->max_buffer_bytes, 10485760);
    assert_false(events->resets_position || events->errors_as_events || events->xml || events->pretty);
    settings_unref(events);

    struct settings *query = settings_of(NULL, "{" QUERY "Processing Package Size: Custom Package Size}");
    assert_int_equal(query->package_size, 50);
    settings_unref(query);
}

static void test_a_change_hides_what_no_longer_applies(void **state)
{
    struct settings *before = settings_of(
        NULL, "{" ORDERS "name: orders, replayIdApproach: custom, replayId: 9, Pretty Print: Yes}");
    struct settings *after = settings_of(before, "{Replay Id Approach: Earliest, name: other}");
    assert_int_equal(after->approach, REPLAY_FROM_EARLIEST);
    assert_null(after->replay_id);
    assert_true(after->pretty);
    assert_string_equal(after->name, "orders");
    struct settings *restored = settings_of(after, "{prettyPrint: null}");
    assert_false(restored->pretty);
    settings_unref(restored);
    settings_unref(after);
    settings_unref(before);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_mistakes_are_refused_with_the_reason),
        cmocka_unit_test(test_the_defaults_are_those_of_the_guide),
        cmocka_unit_test(test_a_change_hides_what_no_longer_applies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
