#include "conformance/owed.h"

#include "base/json_text.h"
#include "sender/receiver/interface_query.h"
#include "sender/settings_table.h"
#include "sender/source/page.h"
#include "sim/api/query/query.h"
#include "sim/bus/managed.h"
#include "sim/org.h"
#include "wire/entry.h"
#include "wire/replay_id.h"

#include <inttypes.h>

static GString *begin(const struct world *world, const struct settings *settings, const char *kind)
{
    GString *entry = journal_begin(world->journal, kind);
    jw_put_string(entry, "channel", settings->name);
    return entry;
}

/* A replay ID that is not one of the org's leaves nothing earlier to be owed, and a managed subscription that
 * the org lacks stands for its own topic. */
static void journal_events(const struct world *world, const struct settings *settings)
{
    const char *topic = settings->subscription;
    enum replay_preset from = settings->approach;
    int64_t position = 0;
    const struct managed *managed = settings_have(settings, TRAIT_MANAGED)
                                        ? managed_named(world->org->bus, settings->subscription)
                                        : NULL;
    if (managed) {
        topic = managed->topic;
        position = managed->committed;
        from = managed->default_replay == BUS_EARLIEST ? REPLAY_FROM_EARLIEST : REPLAY_FROM_LATEST;
    } else if (settings->replay_id) {
        replay_id_decode(g_bytes_get_data(settings->replay_id, NULL), g_bytes_get_size(settings->replay_id),
                         &position);
    }
    g_autofree char *replay_id = position > 0 ? g_strdup_printf("%" PRId64, position) : NULL;
    GString *entry = begin(world, settings, ENTRY_OWED);
    jw_put_string(entry, "topic", topic);
    jw_put_string(entry, "from", settings_replay_presets[replay_id ? REPLAY_FROM_CUSTOM : from]);
    jw_put_optional(entry, "replayId", replay_id);
    jw_put_optional(entry, "managed", managed ? settings->subscription : NULL);
    journal_end(world->journal);
}

/* The reply with all its rows, which the caller frees; empty if the org refuses the query. */
static GString *select_all(const struct world *world, const char *soql, bool with_deleted)
{
    GString *reply = g_string_new(NULL);
    query_run(world->org->api.query, &(struct soql_caller){.version = 62, .with_deleted = with_deleted}, soql,
              reply, NULL);
    return reply;
}

static char *find_saved_query(const struct world *world, const struct settings *settings)
{
    g_autofree char *soql =
        interface_query_soql(SKYVVA "Query__c", settings->integration, settings->interface);
    g_autoptr(GString) reply = select_all(world, soql, false);
    g_autoptr(json_t) result = json_loadb(reply->str, reply->len, 0, NULL);
    return g_strdup(json_text(json_array_get(json_object_get(result, "records"), 0), SKYVVA "Query__c"));
}

static void journal_rows(const struct world *world, const struct settings *settings, const char *known_soql,
                         const char *flag)
{
    g_autofree char *soql = known_soql ? g_strdup(known_soql) : find_saved_query(world, settings);
    if (!soql)
        return;
    g_autoptr(GString) reply = select_all(world, soql, settings->query_all);
    g_autoptr(GString) message = g_string_new(NULL);
    g_autoptr(GString) rows = g_string_new(NULL);
    struct page page;
    if (page_read(&page, reply->str, reply->len) && page.has_records) {
        page_write(&page, message, SIZE_MAX, false, rows);
        GString *entry = begin(world, settings, ENTRY_SELECTED);
        if (flag)
            jw_put_boolean(entry, flag, true);
        jw_raw(entry, rows->str, rows->len);
        journal_end(world->journal);
    }
    page_clear(&page);
}

void owed_journal(const struct settings *settings, const char *soql, void *world)
{
    if (settings_have(settings, TRAIT_QUERIES))
        journal_rows(world, settings, soql, NULL);
    else
        journal_events(world, settings);
}

void owed_journal_unread(const struct settings *settings, const char *soql, void *world)
{
    journal_rows(world, settings, soql, "underWay");
}

void owed_journal_missed(const struct settings *settings, const char *soql, void *world)
{
    journal_rows(world, settings, soql, "missed");
}
