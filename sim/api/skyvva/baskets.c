/* A basket's upload can be larger than any field, so it waits in a table of its own, written in the same
 * transaction as the basket's record and dropped with its completion. A second table says how far it has been
 * posted, so that a process that was killed half-way goes on from there. */
#include "sim/api/skyvva/baskets.h"

#include "base/journal.h"
#include "base/shape.h"
#include "sim/api/skyvva/package.h"
#include "sim/api/skyvva/skyvva.h"
#include "sim/db/database.h"
#include "wire/entry.h"

#define CONTENTS "\"basket contents\""
#define PROGRESS "\"basket progress\""

const struct shape skyvva_reprocess_shape = {
    SHAPE_RECORD,
    .keys =
        SHAPE_KEYS({"interface", &shape_text, "The interface whose waiting baskets are processed.", true},
                   {"integration", &shape_text, "Its integration. By default, any with such an interface."}),
};

static void need_tables(struct database *db)
{
    database_run(db, "CREATE TABLE IF NOT EXISTS " CONTENTS "(basket TEXT PRIMARY KEY, marks BLOB)");
    database_run(db, "CREATE TABLE IF NOT EXISTS " PROGRESS "(basket TEXT PRIMARY KEY, next_offset INT)");
}

static void put_basket(GString *out, const char *id, const struct record *basket,
                       const struct record *interface)
{
    jw_put_string(out, "basket", id);
    jw_put_string(out, "interface", interface ? record_text(interface, "Name") : NULL);
    jw_put_string(out, "mode", record_text(basket, SKYVVA("Mode__c")));
    jw_put_integer(out, "records", (int64_t)record_number(basket, SKYVVA("Root_Records__c")));
    jw_put_string(out, "status", record_text(basket, SKYVVA("Status__c")));
}

static void journal_basket(struct api_org *org, const char *id, const struct record *interface)
{
    g_autoptr(Record) basket = records_get(org->records, id);
    GString *entry = journal_begin(org->env.journal, ENTRY_BASKET);
    put_basket(entry, id, basket, interface);
    jw_put_optional(entry, "transferId", record_text(basket, SKYVVA("Transfer_Id__c")));
    journal_end(org->env.journal);
}

bool baskets_add(const struct posting *posting, const struct record *interface, const char *mode,
                 const struct upload *upload, char id[RECORD_ID_SIZE], GError **error)
{
    struct api_org *org = posting->org;
    g_autoptr(Record) basket = record_new(meta_object(org->meta, SKYVVA_BASKET));
    record_put(basket, SKYVVA("Interface__c"), record_id(interface));
    record_put(basket, SKYVVA("Mode__c"), mode);
    record_put(basket, SKYVVA("Transfer_Id__c"), posting->transfer_id);
    record_set(basket, object_field(basket->object, SKYVVA("Root_Records__c")),
               (struct value){VALUE_NUMBER, .number = (double)upload->root_count});
    need_tables(org->env.db);
    records_begin(org->records, &(struct writer){posting->user_id});
    if (!records_create(org->records, basket, id, error))
        return records_end(org->records, false);
    g_autoptr(sqlite3_stmt) insert =
        database_prepare(org->env.db, "INSERT INTO " CONTENTS " VALUES(%Q,?)", id);
    sqlite3_bind_blob64(insert, 1, upload->marks->str, upload->marks->len, SQLITE_STATIC);
    database_step(insert);
    records_commit(org->records);
    journal_basket(org, id, interface);
    return true;
}

/* Returns NULL for a basket that did not come from an upload. */
static GString *read_marks(struct database *db, const char *id)
{
    g_autoptr(sqlite3_stmt) select =
        database_prepare(db, "SELECT marks FROM " CONTENTS " WHERE basket=%Q", id);
    if (!database_step(select))
        return NULL;
    const char *marks = sqlite3_column_blob(select, 0);
    return g_string_new_len(marks, sqlite3_column_bytes(select, 0));
}

static size_t read_progress(struct database *db, const char *id)
{
    g_autoptr(sqlite3_stmt) select =
        database_prepare(db, "SELECT next_offset FROM " PROGRESS " WHERE basket=%Q", id);
    return database_step(select) ? (size_t)sqlite3_column_int64(select, 0) : 0;
}

static void write_progress(const struct posting *posting, size_t next_offset)
{
    database_run(posting->org->env.db, "REPLACE INTO " PROGRESS " VALUES(%Q,%lld)", posting->basket_id,
                 (long long)next_offset);
}

static bool close_basket(struct api_org *org, const struct record *basket, const char *status, GError **error)
{
    g_autoptr(Record) change = record_new(basket->object);
    record_put(change, SKYVVA("Status__c"), status);
    records_begin(org->records, NULL);
    database_run(org->env.db, "DELETE FROM " CONTENTS " WHERE basket=%Q", record_id(basket));
    database_run(org->env.db, "DELETE FROM " PROGRESS " WHERE basket=%Q", record_id(basket));
    return records_end(org->records, records_update(org->records, record_id(basket), change, error));
}

/* Assumption: a basket is Completed even if some of its messages failed. */
static bool process(struct api_org *org, const struct record *basket, const struct record *interface,
                    const struct mapping *root, GError **error)
{
    g_autoptr(GString) marks = read_marks(org->env.db, record_id(basket));
    if (marks && !g_str_equal(upload_mark_at(marks->str).name, root->object->name))
        return sf_fail(error, SF_INVALID_OPERATION,
                       "basket %s holds %s records, but its interface now writes %s", record_id(basket),
                       upload_mark_at(marks->str).name, root->object->name);
    struct posting posting = {.org = org,
                              .user_id = record_text(basket, "CreatedById"),
                              .basket_id = record_id(basket),
                              .transfer_id = record_text(basket, SKYVVA("Transfer_Id__c")),
                              .on_progress = org->env.db->folder ? write_progress : NULL};
    if (marks)
        posting_run(&posting, root, marks, read_progress(org->env.db, record_id(basket)));
    if (!close_basket(org, basket, marks ? "Completed" : "Failed", error))
        return false;
    journal_basket(org, record_id(basket), interface);
    return true;
}

static bool process_all(struct api_org *org, const struct record *interface, GError **error)
{
    g_autoptr(GPtrArray) baskets =
        skyvva_find_all(org, SKYVVA_BASKET, SKYVVA("Interface__c"), record_id(interface));
    g_autoptr(Mapping) root = NULL;
    for (size_t i = 0; i < baskets->len; i++) {
        if (g_strcmp0(record_text(baskets->pdata[i], SKYVVA("Status__c")), "Init") != 0)
            continue;
        root = root ? root : mapping_load(org, interface, error);
        if (!root || !process(org, baskets->pdata[i], interface, root, error))
            return false;
    }
    return true;
}

/* The records of `object` that the step's `key` names, or NULL with an error. */
static GPtrArray *need_named(struct api_org *org, const char *object, const struct node *step,
                             const char *key, GError **error)
{
    const char *name = node_text(step, key, NULL);
    g_autoptr(GPtrArray) named = skyvva_find_all(org, object, name ? "Name" : NULL, name);
    if (named->len > 0 || !name)
        return g_steal_pointer(&named);
    g_autoptr(GPtrArray) all = skyvva_find_all(org, object, NULL, NULL);
    g_autofree const char **names = g_new0(const char *, all->len + 1);
    for (size_t i = 0; i < all->len; i++)
        names[i] = record_text(all->pdata[i], "Name");
    node_fail_unknown(node_get(step, key), error, key, name, names);
    return NULL;
}

static bool belongs_to(const struct record *interface, const GPtrArray *integrations)
{
    for (size_t i = 0; i < integrations->len; i++)
        if (g_strcmp0(record_text(interface, SKYVVA_INTEGRATION), record_id(integrations->pdata[i])) == 0)
            return true;
    return false;
}

static GPtrArray *need_interfaces(struct api_org *org, const struct node *step, GError **error)
{
    g_autoptr(GPtrArray) integrations = need_named(org, SKYVVA_INTEGRATION, step, "integration", error);
    g_autoptr(GPtrArray) interfaces =
        integrations ? need_named(org, SKYVVA_INTERFACE, step, "interface", error) : NULL;
    if (!interfaces)
        return NULL;
    for (guint i = interfaces->len; i-- > 0;)
        if (!belongs_to(interfaces->pdata[i], integrations))
            g_ptr_array_remove_index(interfaces, i);
    if (interfaces->len > 0)
        return g_steal_pointer(&interfaces);
    node_fail(node_get(step, "interface"), error, "that interface belongs to another integration");
    return NULL;
}

bool skyvva_reprocess_check(struct api_org *org, const struct node *step, GError **error)
{
    g_autoptr(GPtrArray) interfaces = need_interfaces(org, step, error);
    return interfaces != NULL;
}

bool skyvva_reprocess(struct api_org *org, const struct node *step, GError **error)
{
    g_autoptr(GPtrArray) interfaces = need_interfaces(org, step, error);
    if (!interfaces)
        return false;
    need_tables(org->env.db);
    for (size_t i = 0; i < interfaces->len; i++)
        if (!process_all(org, interfaces->pdata[i], error))
            return records_blame(step, error);
    return true;
}

void skyvva_write_baskets(struct api_org *org, GString *out)
{
    g_autoptr(GPtrArray) baskets = skyvva_find_all(org, SKYVVA_BASKET, NULL, NULL);
    jw_array(out);
    for (size_t i = 0; i < baskets->len; i++) {
        const char *interface_id = record_text(baskets->pdata[i], SKYVVA("Interface__c"));
        g_autoptr(Record) interface = interface_id ? records_get(org->records, interface_id) : NULL;
        jw_object(out);
        put_basket(out, record_id(baskets->pdata[i]), baskets->pdata[i], interface);
        jw_object_end(out);
    }
    jw_array_end(out);
}
