/* In memory, new rows wait and keys are found by maps; in a data folder, SQLite has every row at once. The
 * same random work must give the same answers in both. */
#include "base/instant.h"
#include "base/journal.h"
#include "base/rng.h"
#include "base/yaml.h"
#include "sim/errors.h"
#include "sim/org.h"
#include "sim/records/records.h"
#include "tests/unit/unit.h"

#include <glib/gstdio.h>

enum { SEEDS = 20, OPERATIONS = 700, KEYS = 150, MAX_DEPTH = 3 };

static const char definition[] =
    "objects:\n"
    "  Account: {fields: {Ext__c: {type: text, externalId: true, unique: true}}}\n"
    "  Contact: {fields: {Ext__c: {type: text, externalId: true}}}\n";

struct world {
    struct org *org;
    struct records *records;
    struct rng choices;
    GPtrArray *ids; /* all that were ever given out */
    GString *told;
    unsigned depth, definitions;
};

static const struct object *any_object(struct world *world)
{
    return meta_object(world->org->meta, rng_below(&world->choices, 2) ? "Account" : "Contact");
}

static const char *any_id(struct world *world)
{
    guint count = world->ids->len;
    if (!count)
        return "001000000000001AAA";
    bool is_recent = rng_below(&world->choices, 2);
    return world->ids->pdata[count - 1 - rng_below(&world->choices, is_recent ? MIN(count, 4) : count)];
}

static struct record *any_fields(struct world *world, const struct object *object)
{
    struct record *given = record_new(object);
    bool is_small = rng_below(&world->choices, 2);
    g_autofree char *key =
        g_strdup_printf("%s%d", is_small ? "kä" : "KÄ", (int)rng_below(&world->choices, KEYS));
    bool is_account = g_str_equal(object->name, "Account");
    record_put(given, "Ext__c", key);
    record_put(given, is_account ? "Name" : "LastName", key);
    if (!rng_below(&world->choices, 4))
        record_put(given, is_account ? "AnnualRevenue" : "HasOptedOutOfEmail", "1");
    if (!is_account && !rng_below(&world->choices, 8))
        record_put(given, "AccountId", any_id(world));
    return given;
}

static void tell_record(struct world *world, const struct record *record)
{
    g_string_append(world->told, "\n");
    for (size_t i = 0; record && i < record->object->field_count; i++)
        record_write_field(world->told, record, record->object->fields[i]);
}

static void tell_all(struct world *world, const struct object *object, const struct record *like)
{
    const struct field *key = like ? object_field(object, "Ext__c") : NULL;
    g_autoptr(GPtrArray) found =
        records_find(world->records, object, key, key ? like->values[key->index] : (struct value){0});
    for (guint i = 0; i < found->len; i++)
        tell_record(world, found->pdata[i]);
}

static void write_any(struct world *world)
{
    struct records *records = world->records;
    const char *target = any_id(world);
    uint64_t choice = rng_below(&world->choices, 20);
    const struct object *object =
        choice == 0 ? meta_object_of_id(world->org->meta, target) : any_object(world);
    g_autoptr(Record) given = any_fields(world, object);
    g_autoptr(GError) error = NULL;
    char id[RECORD_ID_SIZE] = "";
    bool created = false;
    records_begin(records, NULL);
    if (choice == 0)
        records_update(records, target, given, &error);
    else if (choice <= 3)
        (choice == 1   ? records_delete
         : choice == 2 ? records_undelete
                       : records_hard_delete)(records, target, &error);
    else if (choice <= 12)
        records_upsert(records, object_field(object, "Ext__c"), given, id, &created, &error);
    else
        records_create(records, given, id, &error);
    records_end(records, !error);
    g_string_append_printf(world->told, "\n%s %d %s", id, created, error ? error->message : "");
    if (*id)
        g_ptr_array_add(world->ids, g_strdup(id));
}

static void define_a_field(struct world *world, bool is_refused)
{
    g_autofree char *text =
        g_strdup_printf("{objects: {%s: {fields: {F%u__c: checkbox}}}, changeDataCapture: [%s]}",
                        any_object(world)->name, ++world->definitions, is_refused ? "No" : "Account");
    g_autoptr(Node) node = yaml_parse("test.yaml", text, strlen(text), NULL);
    assert_int_equal(org_define(world->org, node, NULL), !is_refused);
}

static void do_anything(struct world *world)
{
    uint64_t choice = rng_below(&world->choices, 100);
    if (choice < 8 && world->depth < MAX_DEPTH) {
        records_begin(world->records, NULL);
        world->depth++;
    } else if (choice < 18 && world->depth > 0) {
        records_end(world->records, choice % 2);
        world->depth--;
    } else if (choice == 18 && world->depth == 0) {
        define_a_field(world, rng_below(&world->choices, 2));
    } else if (choice >= 96) {
        g_autoptr(Record) found = records_get(world->records, any_id(world));
        tell_record(world, found);
    } else if (choice >= 90) {
        g_autoptr(Record) like = any_fields(world, any_object(world));
        tell_all(world, like->object, like);
    } else {
        write_any(world);
    }
}

static char *story_of(uint64_t seed, const char *folder)
{
    struct rng rng = {0};
    struct org_options options = {
        .loop = loop_new_virtual(DAYS(20000)), .rng = &rng, .data_dir = folder, .fresh = true};
    options.journal = journal_new(options.loop, 0);
    g_autoptr(Node) node = yaml_parse("test.yaml", definition, strlen(definition), NULL);
    g_autoptr(GPtrArray) ids = g_ptr_array_new_with_free_func(g_free);
    struct world world = {
        .org = org_new(&options, node, NULL), .choices = {seed}, .ids = ids, .told = g_string_new(NULL)};
    assert_non_null(world.org);
    world.records = world.org->records;
    for (int i = 0; i < OPERATIONS; i++)
        do_anything(&world);
    for (; world.depth > 0; world.depth--)
        records_rollback(world.records);
    tell_all(&world, meta_object(world.org->meta, "Account"), NULL);
    tell_all(&world, meta_object(world.org->meta, "Contact"), NULL);
    org_free(world.org);
    journal_free(options.journal);
    loop_free(options.loop);
    return g_string_free(world.told, false);
}

static void test_memory_and_a_data_folder_agree(void **state)
{
    g_autofree char *folder = g_dir_make_tmp("orgsim-rows-XXXXXX", NULL);
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        g_autofree char *in_memory = story_of(seed, NULL);
        g_autofree char *in_folder = story_of(seed, folder);
        size_t same = 0;
        while (in_memory[same] && in_memory[same] == in_folder[same])
            same++;
        if (in_memory[same] != in_folder[same])
            fail_msg("seed %d: \"%.200s\" in memory, but \"%.200s\" in a folder", (int)seed, in_memory + same,
                     in_folder + same);
    }
    g_autofree char *file = g_build_filename(folder, "org.db", NULL);
    assert_int_equal(g_remove(file), 0);
    assert_int_equal(g_rmdir(folder), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_memory_and_a_data_folder_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
