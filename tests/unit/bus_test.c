/* The bus of a whole org, without sockets: what takes too many events, or a restart, for a scenario. */
#include "base/instant.h"
#include "base/journal.h"
#include "base/rng.h"
#include "base/yaml.h"
#include "sim/bus/managed.h"
#include "sim/bus/steps.h"
#include "sim/org.h"
#include "sim/records/records.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>

#define ORDERS "/event/Order__e"
#define ACCOUNTS "/data/AccountChangeEvent"

static const char definition[] =
    "{events: {Order__e: {fields: {Ref__c: text}}}, changeDataCapture: [Account],"
    " streamingChannels: [/u/notes], managedSubscriptions: {Orders:"
    " {topicName: " ORDERS ", errorRecoveryReplay: EARLIEST}}}";

struct fixture {
    struct rng rng;
    struct org_options options;
    struct org *org;
};

static struct node *parse(const char *text)
{
    return yaml_parse("test.yaml", text, strlen(text), NULL);
}

static void restart(struct fixture *f)
{
    g_clear_pointer(&f->org, org_free);
    g_autoptr(Node) node = parse(definition);
    g_autoptr(GError) error = NULL;
    f->org = org_new(&f->options, node, &error);
    g_assert_no_error(error);
}

static int set_up(void **state)
{
    struct fixture *f = *state = g_new0(struct fixture, 1);
    f->options.loop = loop_new_virtual(DAYS(20000));
    f->options.journal = journal_new(f->options.loop, 1 << 20);
    f->options.rng = &f->rng;
    restart(f);
    return 0;
}

static int set_up_with_folder(void **state)
{
    set_up(state);
    struct fixture *f = *state;
    f->options.data_dir = g_dir_make_tmp("orgsim-bus-XXXXXX", NULL);
    restart(f);
    return 0;
}

static int tear_down(void **state)
{
    g_autofree struct fixture *f = *state;
    org_free(f->org);
    journal_free(f->options.journal);
    loop_free(f->options.loop);
    g_autofree char *folder = (char *)f->options.data_dir;
    g_autoptr(GDir) dir = folder ? g_dir_open(folder, 0, NULL) : NULL;
    for (const char *name; dir && (name = g_dir_read_name(dir));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        g_remove(path);
    }
    return folder ? g_rmdir(folder) : 0;
}

static void define(struct fixture *f, const char *changes)
{
    g_autoptr(Node) node = parse(changes);
    g_autoptr(GError) error = NULL;
    org_define(f->org, node, &error);
    g_assert_no_error(error);
}

/* Returns the replay ID of the last one. */
static int64_t publish(struct fixture *f, int count)
{
    g_autoptr(Node) args = parse("{channel: " ORDERS "}");
    struct bus_receipt receipt = {0};
    bus_begin(f->org->bus);
    while (count-- > 0)
        assert_true(bus_publish_run(f->org->bus, args, &receipt, NULL));
    bus_end(f->org->bus);
    return receipt.replay_id;
}

static void ignore(void *data)
{
}

/* Takes it, and gives the CometD `data` of all that is due, as a new array. NULL for no subscription. */
static json_t *drain(struct subscription *subscription)
{
    if (!subscription)
        return NULL;
    g_autoptr(GString) text = g_string_new("[");
    for (const struct event *event; (event = subscription_next(subscription));)
        subscription_write_json(subscription, event, text);
    subscription_close(subscription, "done");
    return json_loads(g_string_append_c(text, ']')->str, 0, NULL);
}

static struct subscription *subscribe(struct fixture *f, const char *channel, int64_t after)
{
    enum bus_refusal refusal;
    struct subscription_request request = {channel, "pubsub", .start = after ? BUS_AFTER : BUS_EARLIEST,
                                           after, ignore};
    return subscription_open(f->org->bus, &request, &refusal);
}

static struct subscription *subscribe_managed(struct fixture *f)
{
    enum bus_refusal refusal;
    return managed_subscribe(f->org->bus, managed_named(f->org->bus, "Orders"),
                             (struct subscription_request){.transport = "pubsub", .wake = ignore}, &refusal);
}

/* -1 if it was refused. */
static int count_due(struct subscription *subscription)
{
    g_autoptr(json_t) events = drain(subscription);
    return events ? (int)json_array_size(events) : -1;
}

static const json_t *header_of(const json_t *events, size_t index, const char *key)
{
    return json_object_get(
        json_object_get(json_object_get(json_array_get(events, index), "payload"), "ChangeEventHeader"), key);
}

static void test_events_expire_in_order_and_stay_expired(void **state)
{
    struct fixture *f = *state;
    int64_t hours[10];
    for (size_t i = 0; i < G_N_ELEMENTS(hours); i++) {
        hours[i] = publish(f, 1000);
        loop_advance(f->options.loop, HOURS(10));
    }
    assert_int_equal(count_due(subscribe(f, ORDERS, 0)), 7000);
    assert_int_equal(count_due(subscribe(f, ORDERS, hours[2])), -1);
    assert_int_equal(count_due(subscribe(f, ORDERS, hours[2] + 1)), 6999);
    assert_int_equal(count_due(subscribe(f, ORDERS, hours[9])), 0);

    struct subscription *lagging = subscribe(f, ORDERS, 0);
    loop_advance(f->options.loop, HOURS(50));
    define(f, "{retention: {platformEvents: 30d}}");
    assert_int_equal(count_due(lagging), 2000);
}

static void test_a_position_on_another_topic_is_valid_until_it_expires(void **state)
{
    struct fixture *f = *state;
    int64_t position = publish(f, 1);
    loop_advance(f->options.loop, HOURS(72) - 1);
    assert_int_equal(count_due(subscribe(f, ACCOUNTS, position)), 0);
    loop_advance(f->options.loop, 1);
    assert_int_equal(count_due(subscribe(f, ACCOUNTS, position)), -1);
}

static void test_changes_past_100000_become_one_overflow_event(void **state)
{
    struct fixture *f = *state;
    define(f, "{objects: {Part__c: {}}, changeDataCapture: [Part__c]}");
    g_autoptr(Record) part = record_new(meta_object(f->org->meta, "Part__c"));
    record_put(part, "Name", "Bolt");
    records_begin(f->org->records, NULL);
    for (int i = 0; i < 100002; i++)
        assert_true(records_create(f->org->records, part, NULL, NULL));
    records_commit(f->org->records);

    g_autoptr(json_t) events = drain(subscribe(f, "/data/Part__ChangeEvent", 0));
    assert_int_equal(json_array_size(events), 11);
    assert_int_equal(json_array_size(header_of(events, 9, "recordIds")), 10000);
    assert_string_equal(json_string_value(header_of(events, 10, "changeType")), "GAP_OVERFLOW");
    assert_string_equal(json_string_value(json_array_get(header_of(events, 10, "recordIds"), 0)),
                        "000000000000000AAA");
}

static void test_a_change_over_1_mb_becomes_a_gap_event(void **state)
{
    struct fixture *f = *state;
    define(f, "{objects: {Account: {fields: {A__c: &long {type: longText, length: 131072}, B__c: *long, "
              "C__c: *long}}}}");
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 120000; i++)
        g_string_append(text, "€");
    g_autoptr(Record) account = record_new(meta_object(f->org->meta, "Account"));
    record_put(account, "Name", "Elbtal");
    for (const char *const *name = (const char *const[]){"A__c", "B__c", "C__c", NULL}; *name; name++)
        record_put(account, *name, text->str);
    char id[RECORD_ID_SIZE];
    records_begin(f->org->records, NULL);
    assert_true(records_end(f->org->records, records_create(f->org->records, account, id, NULL)));

    g_autoptr(json_t) events = drain(subscribe(f, ACCOUNTS, 0));
    assert_string_equal(json_string_value(header_of(events, 0, "changeType")), "GAP_CREATE");
    assert_string_equal(json_string_value(json_array_get(header_of(events, 0, "recordIds"), 0)), id);
}

static void test_a_data_folder_keeps_events_schemas_and_commits(void **state)
{
    struct fixture *f = *state;
    int64_t expired = publish(f, 2000);
    loop_advance(f->options.loop, HOURS(73));
    struct subscription *subscription = subscribe_managed(f);
    publish(f, 2);
    assert_null(managed_commit(subscription, subscription_next(subscription)->replay_id));
    subscription_close(subscription, "done");
    define(f, "{events: {Order__e: {fields: {Note__c: text}}}}");
    int64_t last = publish(f, 1);
    g_autoptr(json_t) before = drain(subscribe(f, ORDERS, 0));

    restart(f);
    g_autoptr(json_t) after = drain(subscribe(f, ORDERS, 0));
    assert_int_equal(json_array_size(after), 3);
    assert_true(json_equal(before, after));
    assert_int_equal(count_due(subscribe(f, ORDERS, expired)), -1);
    assert_int_equal(count_due(subscribe_managed(f)), 2);
    assert_int_equal(publish(f, 1), last + 1);
}

static void test_a_data_folder_keeps_what_was_published_before_a_rollback(void **state)
{
    struct fixture *f = *state;
    records_begin(f->org->records, NULL);
    int64_t last = publish(f, 2);
    records_rollback(f->org->records);
    restart(f);
    assert_int_equal(publish(f, 1), last + 1);
    assert_int_equal(count_due(subscribe(f, ORDERS, 0)), 3);
}

static void test_a_data_folder_remembers_a_move(void **state)
{
    struct fixture *f = *state;
    struct subscription *subscription = subscribe_managed(f);
    int64_t old = publish(f, 1);
    assert_null(managed_commit(subscription, subscription_next(subscription)->replay_id));
    g_autoptr(Node) args = parse("{base: 5}");
    assert_true(org_move(f->org, args, NULL));
    assert_int_equal(subscription_failure(subscription), BUS_MOVED);
    subscription_close(subscription, "moved");

    restart(f);
    assert_int_equal(publish(f, 1), 6);
    assert_int_equal(count_due(subscribe(f, ORDERS, old)), -1);
    assert_int_equal(count_due(subscribe_managed(f)), 1);
}

static void test_mistakes_name_their_place_and_cause(void **state)
{
    static const struct {
        bool (*check)(struct bus *bus, const struct node *args, GError **error); /* NULL for a define */
        const char *args, *complaint;
    } cases[] = {
        {NULL, "{changeDataCapture: [Acount]}", "1:22: unknown object \"Acount\"; did you mean \"Account\"?"},
        {NULL, "{managedSubscriptions: {X: {topicName: /event/Orders__e}}}",
         "did you mean \"/event/Order__e\"?"},
        {NULL, "{managedSubscriptions: {Orders: {topicName: /data/ChangeEvents}}}", "cannot change"},
        {NULL, "{managedSubscriptions: {X: {state: RUN}}}", "needs a topicName"},
        {NULL, "{channels: {Sales: {}}}", "then __chn"},
        {NULL, "{channels: {S__chn: {members: {Account: {enrichedFields: [BillingCity]}}}}}",
         "enriched whole"},
        {NULL, "{replayIds: {width: 9}}", "8 or 10"},
        {NULL, "{retention: {generic: 0}}", "longer than no time"},
        {bus_publish_check, "{channel: /event/Order}",
         "1:11: unknown channel \"/event/Order\"; did you mean"},
        {bus_publish_check, "{channel: " ORDERS ", fields: {Ref: a}}", "did you mean \"Ref__c\"?"},
        {bus_publish_check, "{channel: " ORDERS ", payload: a}", "`payload` does not apply"},
        {bus_publish_check, "{channel: " ACCOUNTS "}", "write a record or use `emit`"},
        {bus_publish_check, "{channel: /u/notes}", "needs a `payload`"},
        {bus_emit_check, "{channel: /data/ChangeEvents}", "needs an `object`"},
        {bus_emit_check, "{object: Account}", "needs `recordIds`"},
        {bus_emit_check, "{object: Lead, recordIds: [x]}", "until it is listed under `changeDataCapture`"},
        {bus_emit_check, "{object: Account, recordIds: [x], changedFields: [Fone]}",
         "did you mean \"Phone\"?"},
        {bus_emit_check, "{channel: " ORDERS ", changeType: CREATE}", "does not apply to a platform event"},
        {bus_emit_check, "{channel: " ORDERS ", replayId: 7}", "already at replay ID 1001"},
        {bus_emit_check, "{channel: " ORDERS ", bytes: '?'}", "not base64"},
    };
    struct fixture *f = *state;
    publish(f, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Node) args = parse(cases[i].args);
        g_autoptr(GError) error = NULL;
        if (cases[i].check ? cases[i].check(f->org->bus, args, &error) : org_define(f->org, args, &error))
            fail_msg("%s was accepted", cases[i].args);
        assert_contains(error->message, cases[i].complaint);
    }
    assert_int_equal(count_due(subscribe(f, ORDERS, 0)), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_events_expire_in_order_and_stay_expired, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_position_on_another_topic_is_valid_until_it_expires, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(test_changes_past_100000_become_one_overflow_event, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(test_a_change_over_1_mb_becomes_a_gap_event, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_a_data_folder_keeps_events_schemas_and_commits,
                                        set_up_with_folder, tear_down),
        cmocka_unit_test_setup_teardown(test_a_data_folder_keeps_what_was_published_before_a_rollback,
                                        set_up_with_folder, tear_down),
        cmocka_unit_test_setup_teardown(test_a_data_folder_remembers_a_move, set_up_with_folder, tear_down),
        cmocka_unit_test_setup_teardown(test_mistakes_name_their_place_and_cause, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
