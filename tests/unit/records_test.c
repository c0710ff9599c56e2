/* The record store, through a whole org in virtual time. */
#include "base/instant.h"
#include "base/journal.h"
#include "base/rng.h"
#include "base/yaml.h"
#include "sim/errors.h"
#include "sim/org.h"
#include "sim/records/records.h"
#include "tests/unit/unit.h"

static const char definition[] =
    "objects:\n"
    "  Account: {fields: {Ext__c: {type: text, externalId: true, unique: true}, Grade__c: text}}\n"
    "  Invoice__c:\n"
    "    fields:\n"
    "      Name: {autoNumber: 'INV-{YYYY}-{000}'}\n"
    "      Account__c: {type: lookup, referenceTo: Account, onDelete: restrict}\n"
    "      Total__c: {type: currency, precision: 5, scale: 2}\n"
    "      State__c: {type: picklist, values: [Open, Paid], restricted: true, default: Open}\n";

struct world {
    struct org_options options;
    struct rng rng;
    struct org *org;
    struct records *records;
    GString *heard; /* a line for each commit: KIND:NAME of each net change */
    int64_t commit_ms;
};

static void hear(void *data, const struct commit *commit)
{
    static const char *const kinds[] = {"create", "update", "delete", "undelete"};
    struct world *world = data;
    for (size_t i = 0; i < commit->change_count; i++) {
        const struct change *change = &commit->changes[i];
        g_string_append_printf(world->heard, "%s%s:", i ? " " : "", kinds[change->kind]);
        if (change->kind == CHANGE_UPDATE)
            g_string_append_printf(world->heard, "%s>", record_text(change->before, "Name"));
        g_string_append(world->heard, record_text(change->after, change->after->object->name_field->name));
    }
    g_string_append_c(world->heard, '\n');
    world->commit_ms = commit->time_ms;
}

static struct node *parse(const char *yaml)
{
    struct node *node = yaml_parse("test.yaml", yaml, strlen(yaml), NULL);
    assert_non_null(node);
    return node;
}

static int set_up(void **state)
{
    struct world *world = *state = g_new0(struct world, 1);
    int64_t start_ms = 0;
    instant_parse("2026-01-05T10:00:00Z", &start_ms);
    world->options.loop = loop_new_virtual(start_ms);
    world->options.journal = journal_new(world->options.loop, 0);
    world->options.rng = &world->rng;
    g_autoptr(Node) node = parse(definition);
    world->org = org_new(&world->options, node, NULL);
    assert_non_null(world->org);
    world->records = world->org->records;
    world->heard = g_string_new(NULL);
    records_listen(world->records, hear, world);
    return 0;
}

static int tear_down(void **state)
{
    struct world *world = *state;
    org_free(world->org);
    journal_free(world->options.journal);
    loop_free(world->options.loop);
    g_string_free(world->heard, true);
    g_free(world);
    return 0;
}

struct id {
    char text[RECORD_ID_SIZE];
};

static struct record *fields_of(const struct world *world, const struct object *object, const char *yaml)
{
    g_autoptr(Node) node = parse(yaml);
    struct record *given = record_new(object);
    node_foreach (node, entry)
        assert_true(records_read_entry(world->records, given, entry, false, NULL));
    return given;
}

/* Ends the write's own transaction, and gives its error code or "". */
static const char *outcome(const struct world *world, GError *error)
{
    const char *code = error ? sf_row_of(error)->code : "";
    records_end(world->records, !error);
    g_clear_error(&error);
    return code;
}

static const char *try_create(const struct world *world, const char *object, const char *yaml, char *id)
{
    g_autoptr(Record) given = fields_of(world, meta_object(world->org->meta, object), yaml);
    GError *error = NULL;
    records_begin(world->records, NULL);
    records_create(world->records, given, id, &error);
    return outcome(world, error);
}

static struct id create(const struct world *world, const char *object, const char *yaml)
{
    struct id id;
    assert_string_equal(try_create(world, object, yaml, id.text), "");
    return id;
}

static const char *try_update(const struct world *world, struct id id, const char *yaml)
{
    g_autoptr(Record) given = fields_of(world, meta_object_of_id(world->org->meta, id.text), yaml);
    GError *error = NULL;
    records_begin(world->records, NULL);
    records_update(world->records, id.text, given, &error);
    return outcome(world, error);
}

static const char *try_move(const struct world *world,
                            bool (*move)(struct records *, const char *, GError **), struct id id)
{
    GError *error = NULL;
    records_begin(world->records, NULL);
    move(world->records, id.text, &error);
    return outcome(world, error);
}

static void assert_field(const struct world *world, struct id id, const char *name, const char *json)
{
    g_autoptr(Record) found = records_get(world->records, id.text);
    g_autoptr(GString) text = g_string_new(NULL);
    assert_non_null(found);
    record_write_field(text, found, object_field(found->object, name));
    assert_string_equal(text->str, json);
}

static void assert_heard(const struct world *world, const char *lines)
{
    assert_string_equal(world->heard->str, lines);
    g_string_truncate(world->heard, 0);
}

static void define(const struct world *world, const char *yaml)
{
    g_autoptr(Node) node = parse(yaml);
    assert_true(org_define(world->org, node, NULL));
}

static void advance(const struct world *world, int64_t ms)
{
    loop_advance(world->options.loop, ms);
    assert_true(loop_settle(world->options.loop, NULL));
}

static void test_ids_have_the_suffix_of_real_ones(void **state)
{
    static const char *const real[] = {"001Pc00000LuBMUIA3", "00QOx00000aLVDoMAO", "750ak000009BWKLAA4"};
    char id[RECORD_ID_SIZE];
    for (size_t i = 0; i < G_N_ELEMENTS(real); i++) {
        g_autofree char *short_form = g_strndup(real[i], RECORD_ID_SHORT_LENGTH);
        g_autofree char *upper = g_ascii_strup(real[i], -1);
        assert_true(record_id_parse(id, short_form));
        assert_string_equal(id, real[i]);
        assert_true(record_id_parse(id, upper));
        assert_string_equal(id, real[i]);
    }
    assert_false(record_id_parse(id, "001Pc00000LuBM"));
    assert_false(record_id_parse(id, "001Pc00000LuBMU999"));
    assert_false(record_id_parse(id, "001Pc00000LuB-U"));
    record_id_make(id, "001", 1234567);
    assert_int_equal(record_id_serial(id), 1234567);
}

static void test_account_fields_are_where_bitmaps_expect_them(void **state)
{
    const struct object *account = meta_object(((struct world *)*state)->org->meta, "ACCOUNT");
    static const char *const at[] = {[1] = "Name",
                                     [4] = "BillingAddress",
                                     [6] = "Phone",
                                     [9] = "Website",
                                     [11] = "Industry",
                                     [16] = "Description",
                                     [22] = "LastModifiedDate",
                                     [35] = "OperatingHoursId",
                                     [36] = "Ext__c"};
    for (size_t i = 0; i < G_N_ELEMENTS(at); i++)
        if (at[i])
            assert_string_equal(account->event_fields[i - 1]->name, at[i]);
    assert_string_equal(object_field(account, "BillingAddress")->members[7]->name, "BillingLatitude");
    define(*state, "stateAndCountryCodes: false");
    account = meta_object(((struct world *)*state)->org->meta, "Account");
    assert_string_equal(object_field(account, "BillingAddress")->members[5]->name, "BillingLatitude");
}

static void test_invalid_records_are_refused(void **state)
{
    create(*state, "Account", "{Name: First, Ext__c: Straße-Ä}");
    static const char *const rows[][3] = {
        {"Account", "{Phone: 1}", "REQUIRED_FIELD_MISSING"},
        {"Account", "{Name: '  '}", "REQUIRED_FIELD_MISSING"},
        {"Account", "{Name: A, YearStarted: '12345'}", "STRING_TOO_LONG"},
        {"Account", "{Name: A, YearStarted: äöüß}", ""},
        {"Account", "{Name: A, Ext__c: straße-ä}", "DUPLICATE_VALUE"},
        {"Account", "{Name: A, CreatedDate: '2026-01-01T00:00:00Z'}", "INVALID_FIELD_FOR_INSERT_UPDATE"},
        {"Account", "{Name: A, ParentId: 001000000000009}", "INSUFFICIENT_ACCESS_ON_CROSS_REFERENCE_ENTITY"},
        {"Account", "{Name: A, ParentId: 003000000000009}", "MALFORMED_ID"},
        {"Account", "{Name: A, BillingLatitude: 91}", "NUMBER_OUTSIDE_VALID_RANGE"},
        {"Contact", "{LastName: A, Email: nobody@}", "INVALID_EMAIL_ADDRESS"},
        {"Invoice__c", "{Total__c: 1000}", "NUMBER_OUTSIDE_VALID_RANGE"},
        {"Invoice__c", "{Total__c: 999.99}", ""},
        {"Invoice__c", "{State__c: Void}", "INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST"},
        {"Organization", "{Name: Second}", "CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        assert_string_equal(try_create(*state, rows[i][0], rows[i][1], NULL), rows[i][2]);
}

static void test_the_org_fills_in_what_follows(void **state)
{
    struct id invoice = create(*state, "Invoice__c", "{}");
    assert_field(*state, invoice, "Name", "\"INV-2026-001\"");
    assert_field(*state, invoice, "State__c", "\"Open\"");
    struct id contact = create(*state, "Contact", "{FirstName: Ada, LastName: Berg, Birthdate: 1960-02-29}");
    assert_string_equal(try_update(*state, contact, "{FirstName: null}"), "");
    assert_field(*state, contact, "Name", "\"Berg\"");
    assert_field(*state, contact, "Birthdate", "\"1960-02-29\"");
    struct id sale = create(*state, "Opportunity",
                            "{Name: S, StageName: Prospecting, CloseDate: 2026-02-01, Amount: 300}");
    assert_field(*state, sale, "ExpectedRevenue", "30.0");
    assert_string_equal(try_update(*state, sale, "{StageName: Closed Won}"), "");
    assert_field(*state, sale, "IsWon", "true");
}

static void test_listeners_hear_the_net_of_what_was_kept(void **state)
{
    struct world *world = *state;
    struct id old = create(world, "Account", "{Name: Old}");
    struct id doomed = create(world, "Account", "{Name: Doomed}");
    assert_heard(world, "create:Old\ncreate:Doomed\n");

    records_begin(world->records, NULL);
    try_update(world, old, "{Name: Middle}");
    try_update(world, create(world, "Account", "{Name: Draft}"), "{Name: Final}");
    try_move(world, records_delete, create(world, "Account", "{Name: Fleeting}"));
    try_update(world, doomed, "{Phone: 1}");
    try_move(world, records_delete, doomed);
    records_begin(world->records, NULL);
    struct id undone = create(world, "Lead", "{LastName: Undone, Company: X}");
    records_rollback(world->records);
    try_update(world, old, "{Name: New}");
    assert_heard(world, "");
    records_commit(world->records);

    assert_heard(world, "update:Old>New create:Final delete:Doomed\n");
    assert_false(records_exists(world->records, undone.text));
    assert_string_not_equal(create(world, "Lead", "{LastName: Next, Company: X}").text, undone.text);
}

static void test_undelete_brings_back_only_what_the_delete_took(void **state)
{
    struct id account = create(*state, "Account", "{Name: Parent, Ext__c: P}");
    struct id gone = create(*state, "Contact", "{LastName: Gone, Account: {Ext__c: P}}");
    struct id taken = create(*state, "Contact", "{LastName: Taken, Account: {Ext__c: P}}");
    struct id ticket = create(*state, "Case", "{Account: {Ext__c: P}}");
    g_autofree char *quoted = g_strdup_printf("\"%s\"", account.text);
    try_move(*state, records_delete, gone);
    assert_string_equal(try_move(*state, records_delete, account), "");
    assert_field(*state, ticket, "AccountId", "null");
    assert_false(records_exists(((struct world *)*state)->records, account.text));
    assert_string_equal(try_move(*state, records_delete, account), "ENTITY_IS_DELETED");
    assert_string_equal(try_move(*state, records_undelete, taken), "UNDELETE_FAILED");

    struct id rival = create(*state, "Account", "{Name: Rival, Ext__c: p}");
    assert_string_equal(try_move(*state, records_undelete, account), "DUPLICATE_VALUE");
    try_move(*state, records_delete, rival);
    g_string_truncate(((struct world *)*state)->heard, 0);
    assert_string_equal(try_move(*state, records_undelete, account), "");
    assert_heard(*state, "undelete:Parent undelete:Taken\n");
    assert_field(*state, ticket, "AccountId", quoted);
}

static void test_a_refused_delete_changes_nothing(void **state)
{
    struct id account = create(*state, "Account", "{Name: Parent}");
    struct id ticket = create(*state, "Case", "{Account: {Name: Parent}}");
    create(*state, "Invoice__c", "{Account__r: {Name: Parent}}");
    g_autofree char *quoted = g_strdup_printf("\"%s\"", account.text);
    struct records *records = ((struct world *)*state)->records;
    records_begin(records, NULL);
    assert_false(records_delete(records, account.text, NULL));
    records_commit(records);
    assert_field(*state, account, "IsDeleted", "false");
    assert_field(*state, ticket, "AccountId", quoted);
}

static void test_the_recycle_bin_keeps_fifteen_days(void **state)
{
    struct id early = create(*state, "Account", "{Name: Early}");
    struct id recent = create(*state, "Account", "{Name: Recent}");
    try_move(*state, records_delete, early);
    advance(*state, DAYS(1));
    try_move(*state, records_delete, recent);
    advance(*state, DAYS(14));
    assert_string_equal(try_move(*state, records_undelete, early), "UNDELETE_FAILED");
    assert_string_equal(try_move(*state, records_undelete, recent), "");
}

static void test_a_late_commit_is_unseen_and_holds_its_locks(void **state)
{
    struct world *world = *state;
    struct id account = create(world, "Account", "{Name: Before}");
    struct id parent = create(world, "Account", "{Name: Parent}");
    struct id doomed = create(world, "Account", "{Name: Doomed}");
    advance(world, MINUTES(1));
    g_string_truncate(world->heard, 0);
    records_begin(world->records, NULL);
    try_update(world, account, "{Name: After, Ext__c: K, Grade__c: '7'}");
    struct id child = create(world, "Contact", "{LastName: Child, Account: {Name: Parent}}");
    try_move(world, records_delete, doomed);
    records_commit_late(world->records, MINUTES(5));

    assert_field(world, account, "Name", "\"Before\"");
    assert_false(records_exists(world->records, child.text));
    assert_string_equal(try_update(world, account, "{Phone: 1}"), "UNABLE_TO_LOCK_ROW");
    assert_string_equal(try_move(world, records_delete, parent), "UNABLE_TO_LOCK_ROW");
    assert_string_equal(try_create(world, "Account", "{Name: X, Ext__c: k}", NULL), "UNABLE_TO_LOCK_ROW");
    assert_string_equal(try_create(world, "Contact", "{LastName: X, Account: {Name: Doomed}}", NULL),
                        "UNABLE_TO_LOCK_ROW");
    define(world, "objects: {Account: {fields: {Grade__c: number}}}");
    advance(world, MINUTES(4));
    assert_heard(world, "");

    advance(world, MINUTES(1));
    assert_heard(world, "update:Before>After create:Child delete:Doomed\n");
    assert_int_equal(world->commit_ms, loop_calendar_ms(world->options.loop));
    assert_field(world, account, "SystemModstamp", "\"2026-01-05T10:01:00.000+0000\"");
    assert_field(world, account, "Grade__c", "7.0");
    assert_string_equal(try_update(world, account, "{Phone: 1}"), "");
}

static void assert_journalled(const struct world *world, const char *text)
{
    g_autoptr(GString) journal = g_string_new(NULL);
    journal_dump(world->options.journal, journal);
    assert_non_null(strstr(journal->str, text));
}

static void test_a_late_commit_that_cannot_be_made_is_undone_and_reported(void **state)
{
    struct world *world = *state;
    struct id doomed = create(world, "Account", "{Name: Doomed}");
    struct id other = create(world, "Account", "{Name: Other}");
    create(world, "Case", "{Account: {Name: Doomed}}");
    records_begin(world->records, NULL);
    try_update(world, other, "{Phone: 1}");
    try_move(world, records_delete, doomed);
    records_commit_late(world->records, MINUTES(1));
    records_begin(world->records, NULL);
    struct id twin = create(world, "Contact", "{LastName: Late, Email: a@b.example}");
    records_commit_late(world->records, MINUTES(1));
    create(world, "Contact", "{LastName: Early, Email: a@b.example}");
    define(world, "objects: {Case: {fields: {AccountId: {onDelete: restrict}}}, Contact: {fields: {Email: "
                  "{unique: true}}}}");
    g_string_truncate(world->heard, 0);

    advance(world, MINUTES(1));
    assert_heard(world, "");
    assert_field(world, other, "Phone", "null");
    assert_false(records_exists(world->records, twin.text));
    assert_journalled(world, "rolled back, because its delete of 001Sm0000000001IAA failed: DELETE_FAILED");
    assert_journalled(world, "rolled back, because its create of 003Sm0000000001IAA failed: DUPLICATE_VALUE");
    assert_string_equal(try_update(world, other, "{Phone: 2}"), "");
}

static void test_define_changes_a_live_table(void **state)
{
    struct world *world = *state;
    struct id number = create(world, "Account", "{Name: A, Grade__c: '12.5', Ext__c: A}");
    struct id word = create(world, "Account", "{Name: B, Grade__c: gold}");
    define(world, "objects: {Account: {fields: {Grade__c: number, Vip__c: checkbox, Place__c: geolocation, "
                  "Ext__c: null}}}");
    assert_field(world, number, "Grade__c", "12.5");
    assert_field(world, word, "Grade__c", "null");
    assert_field(world, word, "Vip__c", "false");
    assert_journalled(world, "Account.Grade__c became number and lost 1 of its values");

    assert_string_equal(try_update(world, word, "{Place__Latitude__s: 52.5, Place__Longitude__s: 13.4}"), "");
    assert_field(world, word, "Place__c", "{\"latitude\":52.5,\"longitude\":13.4}");
    define(world, "objects: {Account: {fields: {Ext__c: text}}}");
    assert_field(world, number, "Ext__c", "null");
}

static void test_a_missing_standard_object_can_be_added(void **state)
{
    define(*state,
           "objects: {Product2: {keyPrefix: 01t, fields: {ProductCode: {type: text, standard: true}}}}");
    struct id product = create(*state, "Product2", "{Name: Brick, ProductCode: B-1}");
    assert_memory_equal(product.text, "01t", RECORD_ID_PREFIX_LENGTH);
    assert_field(*state, product, "ProductCode", "\"B-1\"");
    assert_string_equal(
        meta_object_of_change_event(((struct world *)*state)->org->meta, "Product2ChangeEvent")->name,
        "Product2");
}

static void test_a_refused_define_loses_no_value(void **state)
{
    struct world *world = *state;
    struct id word = create(world, "Account", "{Name: B, Grade__c: gold}");
    g_autoptr(Node) node =
        parse("{objects: {Account: {fields: {Grade__c: number}}}, changeDataCapture: [Acount]}");
    assert_false(org_define(world->org, node, NULL));
    assert_field(world, word, "Grade__c", "\"gold\"");
}

static void test_define_loads_a_list_of_records_once(void **state)
{
    struct world *world = *state;
    define(world, "records: {Account: [{Name: A}, {Name: B}]}");
    define(world, "records: {Contact: [{LastName: C, Account: {Name: B}}]}");
    define(world, "objects: {Account: {fields: {Vip__c: checkbox}}}");
    assert_int_equal(records_count(world->records, meta_object(world->org->meta, "Account")), 2);
    assert_int_equal(records_count(world->records, meta_object(world->org->meta, "Contact")), 1);
    assert_heard(world, "");
}

static guint count_with_email(const struct world *world, const char *email)
{
    const struct object *contact = meta_object(world->org->meta, "Contact");
    g_autoptr(GPtrArray) found = records_find(world->records, contact, object_field(contact, "Email"),
                                              (struct value){VALUE_TEXT, .text = email});
    return found->len;
}

static void test_a_key_first_searched_in_a_transaction_survives_its_rollback(void **state)
{
    struct world *world = *state;
    struct id first = create(world, "Contact", "{LastName: A, Email: old@example.com}");
    for (int i = 0; i < 40; i++)
        create(world, "Contact", "{LastName: B}");
    assert_field(world, first, "LastName", "\"A\"");
    records_begin(world->records, NULL);
    assert_string_equal(try_update(world, first, "{Email: new@example.com}"), "");
    assert_int_equal(count_with_email(world, "old@example.com"), 0);
    records_rollback(world->records);
    assert_int_equal(count_with_email(world, "OLD@example.com"), 1);
    assert_int_equal(count_with_email(world, "new@example.com"), 0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_ids_have_the_suffix_of_real_ones),
        TEST(test_account_fields_are_where_bitmaps_expect_them),
        TEST(test_invalid_records_are_refused),
        TEST(test_the_org_fills_in_what_follows),
        TEST(test_listeners_hear_the_net_of_what_was_kept),
        TEST(test_undelete_brings_back_only_what_the_delete_took),
        TEST(test_a_refused_delete_changes_nothing),
        TEST(test_the_recycle_bin_keeps_fifteen_days),
        TEST(test_a_late_commit_is_unseen_and_holds_its_locks),
        TEST(test_a_late_commit_that_cannot_be_made_is_undone_and_reported),
        TEST(test_a_key_first_searched_in_a_transaction_survives_its_rollback),
        TEST(test_define_changes_a_live_table),
        TEST(test_a_missing_standard_object_can_be_added),
        TEST(test_a_refused_define_loses_no_value),
        TEST(test_define_loads_a_list_of_records_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
