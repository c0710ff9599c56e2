#include "sim/bus/archive.h"

#include "sim/bus/managed.h"
#include "sim/bus/schemas.h"
#include "sim/bus/topic.h"
#include "sim/db/database.h"
#include "sim/records/records.h"

static const char *const tables[] = {
    "bus_state(id INTEGER PRIMARY KEY, event, head, highest, base, commit_number)",
    "bus_positions(first INTEGER PRIMARY KEY, time_ms)",
    "bus_schemas(id INTEGER PRIMARY KEY, entity, json)",
    "bus_topics(name TEXT PRIMARY KEY, gone_event, gone_replay_id)",
    "bus_retention(kind INTEGER PRIMARY KEY, retention_ms)",
    "bus_commits(name TEXT PRIMARY KEY, replay_id)",
    "bus_events(kind, number INTEGER PRIMARY KEY, replay_id, time_ms, schema, topics, bytes)",
};

struct archive {
    GHashTable *statements; /* by the address of their SQL */

    /* Publishing cannot be undone, but what is written inside a transaction of records goes if that is rolled
     * back. So it is written once more when the transaction is over, before anyone is answered. */
    bool nested;
    GQueue doubtful; /* of struct archived_event */
    uint32_t sure_schemas;
    bool unconfirmed;
};

struct archived_event {
    int64_t kind;
    char *topics;
    struct event *event;
};

/* Each letter of `types` stands for a parameter: i for an int64_t, t for text, and b for an event's bytes. */
static sqlite3_stmt *prepare(struct bus *bus, const char *sql, const char *types, va_list values)
{
    sqlite3_stmt *statement = g_hash_table_lookup(bus->archive->statements, sql);
    if (!statement) {
        statement = database_prepare(bus->env.db, "%s", sql);
        g_hash_table_insert(bus->archive->statements, (void *)sql, statement);
    }
    for (int i = 0; types[i]; i++) {
        if (types[i] == 'i') {
            sqlite3_bind_int64(statement, i + 1, va_arg(values, int64_t));
        } else if (types[i] == 't') {
            sqlite3_bind_text(statement, i + 1, va_arg(values, const char *), -1, SQLITE_STATIC);
        } else {
            const struct event *event = va_arg(values, const struct event *);
            sqlite3_bind_blob(statement, i + 1, event->bytes, (int)event->size, SQLITE_STATIC);
        }
    }
    return statement;
}

/* Returns the first column of the first row, or 0. */
static int64_t execute(struct bus *bus, const char *sql, const char *types, ...)
{
    if (!bus->archive)
        return 0;
    va_list values;
    va_start(values, types);
    sqlite3_stmt *statement = prepare(bus, sql, types, values);
    va_end(values);
    int64_t result = database_step(statement) ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement); /* they borrow from the caller */
    return result;
}

void bus_begin(struct bus *bus)
{
    if (bus->batch_depth++ || !bus->archive)
        return;
    bus->archive->nested = !sqlite3_get_autocommit(bus->env.db->sql);
    execute(bus, "SAVEPOINT bus", "");
}

void bus_end(struct bus *bus)
{
    g_assert(bus->batch_depth > 0);
    if (--bus->batch_depth == 0)
        execute(bus, "RELEASE bus", "");
}

static void write_schemas(struct bus *bus)
{
    for (uint32_t i = bus->archive->sure_schemas; i < schemas_count(bus->schemas); i++) {
        const struct bus_schema *schema = schemas_at(bus->schemas, i);
        execute(bus, "INSERT OR IGNORE INTO bus_schemas VALUES(?, ?, ?)", "itt", (int64_t)i, schema->entity,
                schema->avro->json);
    }
    if (!bus->archive->nested)
        bus->archive->sure_schemas = schemas_count(bus->schemas);
}

static void write_event(struct bus *bus, int64_t kind, const char *topics, const struct event *event)
{
    execute(bus, "INSERT OR IGNORE INTO bus_events VALUES(?, ?, ?, ?, ?, ?, ?)", "iiiiitb", kind,
            event->number, event->replay_id, event->time_ms, (int64_t)event->schema, topics, event);
}

static void confirm(void *data)
{
    struct bus *bus = data;
    if (!bus->archive->unconfirmed)
        return;
    bus->archive->unconfirmed = false;
    bus_begin(bus);
    write_schemas(bus);
    while (bus->archive->doubtful.head) {
        g_autofree struct archived_event *kept = g_queue_pop_head(&bus->archive->doubtful);
        write_event(bus, kept->kind, kept->topics, kept->event);
        g_free(kept->topics);
        g_free(kept->event);
    }
    archive_positions(bus);
    bus_end(bus);
}

void archive_schemas(struct bus *bus)
{
    if (!bus->archive)
        return;
    bus_begin(bus);
    write_schemas(bus);
    bus_end(bus);
    bus->archive->unconfirmed |= bus->archive->nested;
}

/* Change and PushTopic events come from a transaction that is sure to commit, and are not copied. */
void archive_event(struct bus *bus, const struct event *event, const GPtrArray *topics)
{
    struct archive *archive = bus->archive;
    if (!archive)
        return;
    enum event_kind kind = ((const struct topic *)topics->pdata[0])->kind;
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < topics->len; i++)
        g_string_append_printf(names, "%s%s", i ? "\n" : "", ((const struct topic *)topics->pdata[i])->name);
    write_schemas(bus);
    write_event(bus, kind, names->str, event);
    if (!archive->nested || kind == EVENT_CHANGE || kind == EVENT_PUSH_TOPIC)
        return;
    struct archived_event kept = {kind, g_strdup(names->str), g_memdup2(event, sizeof *event + event->size)};
    g_queue_push_tail(&archive->doubtful, g_memdup2(&kept, sizeof kept));
    archive->unconfirmed = true;
}

void archive_positions(struct bus *bus)
{
    const struct positions *positions = &bus->positions;
    execute(bus, "REPLACE INTO bus_state VALUES(1, ?, ?, ?, ?, ?)", "iiiii", bus->last_event, positions->head,
            positions->highest, bus->replay_base, bus->last_commit_number);
    if (positions->runs->len) {
        struct position_run run =
            g_array_index(positions->runs, struct position_run, positions->runs->len - 1);
        execute(bus, "REPLACE INTO bus_positions VALUES(?, ?)", "ii", run.first, run.time_ms);
    }
}

void archive_retention(struct bus *bus, enum event_kind kind)
{
    execute(bus, "REPLACE INTO bus_retention VALUES(?, ?)", "ii", (int64_t)kind, bus->retention_ms[kind]);
}

void archive_purge_positions(struct bus *bus, int64_t horizon_ms)
{
    execute(bus, "DELETE FROM bus_positions WHERE time_ms <= ?", "i", horizon_ms);
}

void archive_topic(struct bus *bus, const struct topic *topic)
{
    execute(bus, "REPLACE INTO bus_topics VALUES(?, ?, ?)", "tii", topic->name, topic->gone.event,
            topic->gone.replay_id);
}

void archive_rename(struct bus *bus, const char *name, const char *new_name)
{
    execute(bus, "DELETE FROM bus_events WHERE topics = ?", "t", new_name);
    execute(bus, "UPDATE bus_events SET topics = ? WHERE topics = ?", "tt", new_name, name);
}

void archive_purge(struct bus *bus, enum event_kind kind, int64_t horizon_ms)
{
    execute(bus, "DELETE FROM bus_events WHERE kind = ? AND time_ms <= ?", "ii", (int64_t)kind, horizon_ms);
}

void archive_commit(struct bus *bus, const struct managed *managed)
{
    execute(bus, "REPLACE INTO bus_commits VALUES(?, ?)", "ti", managed->name, managed->committed);
}

int64_t archive_read_commit(struct bus *bus, const char *name)
{
    return execute(bus, "SELECT replay_id FROM bus_commits WHERE name = ?", "t", name);
}

static const char *text_at(sqlite3_stmt *row, int column)
{
    const char *text = sqlite_text(row, column);
    return text ? text : "";
}

static bool restore_state(struct bus *bus, sqlite3_stmt *row)
{
    bus->last_event = MAX(bus->last_event, sqlite3_column_int64(row, 0));
    bus->positions.head = sqlite3_column_int64(row, 1);
    bus->positions.highest = sqlite3_column_int64(row, 2);
    bus->replay_base = sqlite3_column_int64(row, 3);
    bus->last_commit_number = sqlite3_column_int64(row, 4);
    return true;
}

static bool restore_position(struct bus *bus, sqlite3_stmt *row)
{
    struct position_run run = {sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)};
    g_array_append_val(bus->positions.runs, run);
    bus->clock_ms = MAX(bus->clock_ms, run.time_ms);
    return true;
}

static bool restore_retention(struct bus *bus, sqlite3_stmt *row)
{
    int64_t kind = sqlite3_column_int64(row, 0);
    if (kind < 0 || kind >= EVENT_KIND_COUNT)
        return false;
    bus->retention_ms[kind] = sqlite3_column_int64(row, 1);
    return true;
}

static bool restore_schema(struct bus *bus, sqlite3_stmt *row)
{
    struct event_schema *avro = event_schema_parse(text_at(row, 2), NULL);
    return avro && schemas_add(bus->schemas, text_at(row, 1), avro)->index == sqlite3_column_int64(row, 0);
}

static bool restore_topic(struct bus *bus, sqlite3_stmt *row)
{
    topic_ensure(bus, text_at(row, 0))->gone =
        (struct bus_numbering){sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2)};
    return true;
}

static bool restore_event(struct bus *bus, sqlite3_stmt *row)
{
    int64_t kind = sqlite3_column_int64(row, 0);
    const void *bytes = sqlite3_column_blob(row, 6);
    struct event head = {.number = sqlite3_column_int64(row, 1),
                         .replay_id = sqlite3_column_int64(row, 2),
                         .time_ms = sqlite3_column_int64(row, 3),
                         .size = (uint32_t)sqlite3_column_bytes(row, 6),
                         .schema = (uint32_t)sqlite3_column_int64(row, 4)};
    bool lacks_schema = kind <= EVENT_CHANGE && head.schema >= schemas_count(bus->schemas);
    if (kind < 0 || kind >= EVENT_KIND_COUNT || !bytes || lacks_schema)
        return false;

    const struct event *event = store_add(&bus->stores[kind], &head, bytes);
    bus->clock_ms = MAX(bus->clock_ms, event->time_ms);
    g_auto(GStrv) names = g_strsplit(text_at(row, 5), "\n", -1);
    for (char **name = names; *name; name++) {
        struct topic *topic = topic_ensure(bus, *name);
        if (event->number > topic->gone.event)
            g_ptr_array_add(topic->events, (void *)event);
    }
    return true;
}

static bool restore_rows(struct bus *bus, const char *sql, bool (*restore)(struct bus *, sqlite3_stmt *))
{
    g_autoptr(sqlite3_stmt) row = database_prepare(bus->env.db, "%s", sql);
    while (database_step(row))
        if (!restore(bus, row))
            return false;
    return true;
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

bool archive_open(struct bus *bus, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        database_run(bus->env.db, "CREATE TABLE IF NOT EXISTS %s", tables[i]);
    database_run(bus->env.db, "CREATE INDEX IF NOT EXISTS bus_events_by_age ON bus_events(kind, time_ms)");
    bool is_restored =
        restore_rows(bus, "SELECT event, head, highest, base, commit_number FROM bus_state", restore_state) &&
        restore_rows(bus, "SELECT * FROM bus_positions ORDER BY first", restore_position) &&
        restore_rows(bus, "SELECT * FROM bus_retention", restore_retention) &&
        restore_rows(bus, "SELECT * FROM bus_schemas ORDER BY id", restore_schema) &&
        restore_rows(bus, "SELECT * FROM bus_topics", restore_topic) &&
        restore_rows(bus, "SELECT * FROM bus_events ORDER BY number", restore_event);
    if (!is_restored)
        return fail(error, FAIL_HARNESS, "the events kept in %s cannot be read back", bus->env.db->folder);
    bus->archive = g_new(struct archive, 1);
    *bus->archive = (struct archive){g_hash_table_new_full(NULL, NULL, NULL, finalize),
                                     .sure_schemas = schemas_count(bus->schemas)};
    records_on_end(bus->records, confirm, bus);
    return true;
}

void archive_close(struct bus *bus)
{
    if (!bus->archive)
        return;
    records_on_end(bus->records, NULL, NULL);
    g_hash_table_unref(bus->archive->statements);
    g_free(bus->archive);
}
