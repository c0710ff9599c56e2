/* Journals written by hand, for the orders of entries that a scenario cannot easily bring about. */
#include "unit.h"

#include "base/instant.h"
#include "conformance/checker/fate.h"
#include "conformance/checker/finding.h"

struct script {
    struct checker *checker;
    int64_t seq, now_ms;
};

static int set_up(void **state)
{
    struct script *script = *state = g_new0(struct script, 1);
    script->checker = checker_new();
    return 0;
}

static int tear_down(void **state)
{
    checker_free(((struct script *)*state)->checker);
    g_free(*state);
    return 0;
}

/* `fields` is JSON with single quotes and without its braces. */
G_GNUC_PRINTF(3, 4) static void say(struct script *script, const char *kind, const char *fields, ...)
{
    char at[INSTANT_SIZE];
    va_list arguments;
    va_start(arguments, fields);
    g_autofree char *own = g_strdup_vprintf(fields, arguments);
    va_end(arguments);
    g_autofree char *line =
        g_strdup_printf("{'seq':%d,'at':'%s','ms':%" G_GINT64_FORMAT ",'kind':'%s',%s}", (int)++script->seq,
                        instant_format(script->now_ms, at), script->now_ms, kind, own);
    g_autoptr(json_t) entry = json_loads(g_strdelimit(line, "'", '"'), 0, NULL);
    assert_non_null(entry);
    checker_read(script->checker, entry);
}

static void publish_as(struct script *script, int event, int replay_id)
{
    say(script, "published",
        "'event':%d,'replayId':'%d','topics':['/t'],'expiresAt':%" G_GINT64_FORMAT
        ",'payload':{'R':'mk1s1n%dx'}",
        event, replay_id, script->now_ms + HOURS(72), event);
}

static void publish(struct script *script, int first, int last)
{
    for (int event = first; event <= last; event++)
        publish_as(script, event, 100 + event);
}

static void subscribe(struct script *script, int number, const char *from, int after)
{
    say(script, "subscribed", "'subscription':%d,'topic':'/t','client':'c','from':'%s','after':%d", number,
        from, after);
}

static void start_sender(struct script *script)
{
    say(script, "started", "'channel':'c'");
    subscribe(script, 1, "latest", 0);
}

static void deliver(struct script *script, int number, int first, int last)
{
    say(script, "delivered", "'subscription':%d,'first':%d,'last':%d", number, first, last);
}

static void run_flow(struct script *script, const char *message, int replay_id, int status)
{
    say(script, "received", "'channel':'c','message':'%s','replayId':'%d'", message, replay_id);
    say(script, "saved", "'channel':'c','replayId':'%d'", replay_id);
    say(script, "call", "'message':'%s','path':'/a','status':%d", message, status);
    say(script, "finished", "'message':'%s','status':'%s'", message, status == 200 ? "completed" : "failed");
}

static void assert_fates(const struct script *script, const char *expected)
{
    g_autoptr(GArray) outcomes = checker_outcomes(script->checker, script->now_ms);
    g_autoptr(GString) fates = g_string_new(NULL);
    for (unsigned i = 0; i < outcomes->len; i++)
        g_string_append_printf(fates, "%s%s", i ? " " : "",
                               fate_names[g_array_index(outcomes, struct outcome, i).fate]);
    assert_string_equal(fates->str, expected);
}

/* Each finding as its key, with ! if it fails and ? if it warns. */
static void assert_findings(const struct script *script, enum standard standard, const char *expected)
{
    g_autoptr(GPtrArray) findings = checker_findings(script->checker, standard, script->now_ms);
    g_autoptr(GString) keys = g_string_new(NULL);
    for (unsigned i = 0; i < findings->len; i++) {
        const struct finding *finding = findings->pdata[i];
        g_string_append_printf(keys, "%s%s%s%s", i ? " " : "", finding->key, finding->fails ? "!" : "",
                               finding->warns ? "?" : "");
    }
    assert_string_equal(keys->str, expected);
}

static void test_events_before_the_first_start_are_not_owed(void **state)
{
    publish(*state, 1, 1);
    ((struct script *)*state)->now_ms += HOURS(73);
    publish(*state, 2, 2);
    subscribe(*state, 1, "earliest", 0);
    assert_fates(*state, "pending");
}

static void test_a_position_saved_on_receipt_drops_only_what_has_failed(void **state)
{
    start_sender(*state);
    publish(*state, 1, 3);
    deliver(*state, 1, 1, 3);
    run_flow(*state, "a", 101, 500);
    say(*state, "received", "'channel':'c','message':'b','replayId':'102'");
    say(*state, "saved", "'channel':'c','replayId':'102'");
    assert_fates(*state, "dropped pending pending");
    say(*state, "stopped", "'channel':'c','killed':true");
    assert_fates(*state, "dropped dropped pending");
    assert_findings(*state, STANDARD_AT_LEAST_ONCE, "saved-on-receipt! unhandled!");
    assert_findings(*state, STANDARD_SKYVVA, "unhandled! saved-on-receipt");
}

static void test_a_loss_keeps_its_first_cause(void **state)
{
    struct script *script = *state;
    start_sender(script);
    say(script, "stopped", "'channel':'c'");
    publish(script, 1, 1);
    script->now_ms += HOURS(73);
    publish(script, 2, 2);
    say(script, "started", "'channel':'c'");
    say(script, "refused", "'client':'c','code':'fetch.replayid.corrupted','replayId':'100'");
    subscribe(script, 2, "latest", 2);
    assert_fates(script, "expired skipped");

    say(script, "unsubscribed", "'subscription':2");
    subscribe(script, 3, "earliest", 1);
    deliver(script, 3, 2, 2);
    say(script, "passed", "'channel':'c','replayId':'102','reason':'before-start'");
    script->now_ms += HOURS(73);
    assert_fates(script, "expired skipped");
    assert_findings(script, STANDARD_AT_LEAST_ONCE, "latest-fallback! expired");
}

static void test_an_event_passed_over_as_old_stays_skipped(void **state)
{
    start_sender(*state);
    say(*state, "unsubscribed", "'subscription':1");
    publish(*state, 1, 1);
    subscribe(*state, 2, "latest", 1);
    say(*state, "unsubscribed", "'subscription':2");
    subscribe(*state, 3, "earliest", 0);
    deliver(*state, 3, 1, 1);
    say(*state, "passed", "'channel':'c','replayId':'101','reason':'before-start'");
    assert_fates(*state, "skipped");
}

static void test_a_late_start_at_latest_skips_only_what_was_owed(void **state)
{
    publish(*state, 1, 1);
    say(*state, "started", "'channel':'c'");
    subscribe(*state, 1, "earliest", 0);
    deliver(*state, 1, 1, 1);
    say(*state, "passed", "'channel':'c','replayId':'101','reason':'before-start'");
    say(*state, "stopped", "'channel':'c','killed':true");
    publish(*state, 2, 2);
    subscribe(*state, 2, "earliest", 0);
    deliver(*state, 2, 1, 2);
    say(*state, "passed", "'channel':'c','replayId':'101','reason':'before-start'");
    say(*state, "passed", "'channel':'c','replayId':'102','reason':'before-start'");
    assert_fates(*state, "skipped");
    assert_findings(*state, STANDARD_SKYVVA, "latest-again");
}

static void test_a_replay_rescues_a_dropped_event(void **state)
{
    start_sender(*state);
    publish(*state, 1, 2);
    deliver(*state, 1, 1, 2);
    run_flow(*state, "a", 101, 500);
    run_flow(*state, "b", 102, 200);
    say(*state, "unsubscribed", "'subscription':1");
    subscribe(*state, 2, "earliest", 0);
    assert_fates(*state, "pending delivered");
    deliver(*state, 2, 1, 2);
    run_flow(*state, "c", 101, 200);
    run_flow(*state, "d", 102, 200);
    assert_fates(*state, "delivered duplicated");
    assert_findings(*state, STANDARD_AT_MOST_ONCE, "duplicated! reordered");
}

static void test_replay_ids_may_repeat(void **state)
{
    start_sender(*state);
    publish_as(*state, 1, 7);
    publish_as(*state, 2, 7);
    deliver(*state, 1, 1, 2);
    run_flow(*state, "a", 7, 200);
    run_flow(*state, "b", 7, 500);
    publish_as(*state, 3, 8);
    say(*state, "moved", "'after':3");
    say(*state, "unsubscribed", "'subscription':1");
    subscribe(*state, 2, "earliest", 3);
    publish_as(*state, 4, 7);
    deliver(*state, 2, 4, 4);
    run_flow(*state, "c", 7, 200);
    assert_fates(*state, "delivered dropped skipped delivered");
    assert_findings(*state, STANDARD_AT_LEAST_ONCE, "saved-on-receipt! moved");
}

static void test_two_destinations_are_not_a_duplicate(void **state)
{
    start_sender(*state);
    publish(*state, 1, 1);
    deliver(*state, 1, 1, 1);
    say(*state, "received", "'channel':'c','message':'a','replayId':'101'");
    say(*state, "accepted", "'message':'a','step':'salesforce'");
    say(*state, "accepted", "'message':'a','step':'salesforce'");
    say(*state, "call", "'message':'a','path':'/a','status':200");
    assert_fates(*state, "delivered");
    say(*state, "finished", "'message':'a','status':'retry'");
    say(*state, "accepted", "'message':'a','step':'salesforce'");
    assert_fates(*state, "duplicated");
}

static void test_an_open_bridge_keeps_its_events_pending(void **state)
{
    start_sender(*state);
    publish(*state, 1, 1);
    say(*state, "subscribed",
        "'subscription':2,'topic':'/t','client':'c','from':'latest','after':1,'managed':'M'");
    assert_fates(*state, "pending");
    say(*state, "unsubscribed", "'subscription':1");
    assert_findings(*state, STANDARD_AT_LEAST_ONCE, "latest-uncommitted!");
}

static void test_markers_are_found_in_any_format(void **state)
{
    subscribe(*state, 1, "latest", 0);
    publish(*state, 1, 12);
    deliver(*state, 1, 1, 12);
    say(*state, "call", "'status':200,'body':'ref=mk1s1n1x&b=xMK1S1N2Xmk1s1n3x,mk1s1n3x'");
    say(*state, "call", "'status':500,'body':'<a>mk1s1n4x</a>'");
    say(*state, "call", "'status':200,'body':'mk1s1n5 mk1s1n1x'");
    g_autoptr(GArray) outcomes = checker_outcomes(((struct script *)*state)->checker, 0);
    const enum fate expected[] = {FATE_DUPLICATED, FATE_DELIVERED, FATE_DELIVERED, FATE_PENDING,
                                  FATE_PENDING};
    for (unsigned i = 0; i < outcomes->len; i++)
        assert_int_equal(g_array_index(outcomes, struct outcome, i).fate, expected[MIN(i, 4)]);
}

static void test_a_merged_change_needs_each_of_its_records(void **state)
{
    subscribe(*state, 1, "latest", 0);
    say(*state, "published",
        "'event':1,'replayId':'1','topics':['/t'],'expiresAt':9,'payload':{},'transactionKey':'0-a',"
        "'recordIds':['001000000000001AAA','001000000000002AAA']");
    deliver(*state, 1, 1, 1);
    say(*state, "call", "'status':200,'body':'001000000000002AAA of another transaction'");
    say(*state, "call", "'status':200,'body':'0-a,001000000000001AAA'");
    assert_findings(*state, STANDARD_AT_LEAST_ONCE, "partial!");
    say(*state, "call", "'status':200,'body':'0-a,001000000000002'");
    assert_fates(*state, "delivered");
}

static void test_a_storm_needs_speed_and_no_step_between(void **state)
{
    struct script *script = *state;
    for (int i = 0; i < 100; i++, script->now_ms += 100)
        say(script, "request", "'point':'pubsub.subscribe'");
    for (int i = 0; i < 100; i++) {
        say(script, "step", "'step':'restart'");
        say(script, "request", "'point':'pubsub.subscribe'");
        say(script, "login", "'grant':'password'");
    }
    assert_findings(script, STANDARD_AT_LEAST_ONCE, "");
    for (int i = 0; i < 30; i++, script->now_ms += 10) {
        say(script, "request", "'point':'pubsub.subscribe'");
        say(script, "login", "'grant':'password'");
    }
    assert_findings(script, STANDARD_AT_LEAST_ONCE, "retry-storm? login-storm?");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_events_before_the_first_start_are_not_owed),
        TEST(test_a_position_saved_on_receipt_drops_only_what_has_failed),
        TEST(test_a_loss_keeps_its_first_cause),
        TEST(test_an_event_passed_over_as_old_stays_skipped),
        TEST(test_a_late_start_at_latest_skips_only_what_was_owed),
        TEST(test_a_replay_rescues_a_dropped_event),
        TEST(test_replay_ids_may_repeat),
        TEST(test_two_destinations_are_not_a_duplicate),
        TEST(test_an_open_bridge_keeps_its_events_pending),
        TEST(test_markers_are_found_in_any_format),
        TEST(test_a_merged_change_needs_each_of_its_records),
        TEST(test_a_storm_needs_speed_and_no_step_between),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
