#include "sim/org_store.h"

#include "base/loop.h"
#include "base/yaml.h"
#include "sim/db/database.h"
#include "sim/org.h"
#include "sim/warning.h"

static const char *const tables[] = {
    "_first_definition (definition TEXT NOT NULL)",
    "_defines (changes TEXT NOT NULL)",
    "_calendar (offset_ms INTEGER NOT NULL)",
    "_moved_to (host TEXT NOT NULL)",
};

static int64_t calendar_offset_ms(const struct org *org)
{
    return loop_calendar_ms(org->loop) - g_get_real_time() / 1000;
}

static bool read_documents(struct org *org, const char *table, struct node *list, GError **error)
{
    g_autoptr(sqlite3_stmt) rows = database_prepare(org->db, "SELECT * FROM %s ORDER BY rowid", table);
    while (database_step(rows)) {
        const char *text = sqlite_text(rows, 0);
        struct node *document = yaml_parse("a definition kept in the data folder", text, strlen(text), error);
        if (!document)
            return false;
        node_append(list, document);
    }
    return true;
}

static void write_document(struct org *org, const char *table, const struct node *document)
{
    g_autoptr(GString) text = g_string_new(NULL);
    yaml_write(text, document);
    database_run(org->db, "INSERT INTO %s VALUES (%Q)", table, text->str);
}

static void recall_place_and_time(struct org *org)
{
    g_autoptr(sqlite3_stmt) calendar = database_prepare(org->db, "SELECT offset_ms FROM _calendar");
    if (database_step(calendar))
        loop_advance(org->loop, sqlite3_column_int64(calendar, 0) - calendar_offset_ms(org));
    g_autoptr(sqlite3_stmt) move = database_prepare(org->db, "SELECT host FROM _moved_to");
    if (database_step(move))
        org->api.moved_to = g_strdup(sqlite_text(move, 0));
}

struct node *org_store_recall(struct org *org, const struct node *definition, GError **error)
{
    g_autoptr(Node) history = node_new(NODE_LIST, NULL);
    bool restored = org->db->restored;
    for (size_t i = 0; org->db->folder && i < G_N_ELEMENTS(tables); i++)
        database_run(org->db, "CREATE TABLE IF NOT EXISTS %s", tables[i]);
    if (restored) {
        recall_place_and_time(org);
        if (!read_documents(org, "_first_definition", history, error))
            return NULL;
    }
    if (node_count(history)) {
        org->options.keeps_definition = true;
        warn_user(org->journal, NULL,
                  "the org that `PUT /org` loaded is kept in %s, and is served in place of the org file",
                  org->db->folder);
    } else {
        node_append(history, node_ref(definition));
    }
    return !restored || read_documents(org, "_defines", history, error) ? g_steal_pointer(&history) : NULL;
}

void org_store_seal(struct org *org)
{
    if (!org->db->folder || org->db->restored)
        return;
    if (org->options.keeps_definition)
        write_document(org, "_first_definition", org->first_definition);
    org_keep_calendar(org);
    database_seal(org->db);
}

void org_store_keep_define(struct org *org, const struct node *changes)
{
    if (org->db->folder)
        write_document(org, "_defines", changes);
}

void org_store_keep_move(struct org *org)
{
    if (org->db->folder)
        database_run(org->db, "REPLACE INTO _moved_to (rowid, host) VALUES (1, %Q)", org->api.moved_to);
}

void org_keep_calendar(struct org *org)
{
    if (org->db->folder)
        database_run(org->db, "REPLACE INTO _calendar (rowid, offset_ms) VALUES (1, %lld)",
                     (long long)calendar_offset_ms(org));
}
