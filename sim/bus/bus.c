#include "sim/bus/bus.h"

#include "base/instant.h"
#include "base/journal.h"
#include "base/shape.h"
#include "sim/bus/archive.h"
#include "sim/bus/changes.h"
#include "sim/bus/channels.h"
#include "sim/bus/managed.h"
#include "sim/bus/steps.h"
#include "sim/bus/topic.h"
#include "wire/entry.h"

/* CometD clients in JavaScript need replay IDs to stay below 2^53. */
#define MAX_REPLAY_BASE INT64_C(9000000000000000)

enum { DEFAULT_REPLAY_BASE = 1000, MOVE_LEAP = 1000000 };

const char *const event_kind_names[] = {"platform-event", "change-data-capture", "push-topic", "generic"};

static const int64_t default_retention_ms[EVENT_KIND_COUNT] = {HOURS(72), HOURS(72), HOURS(24), HOURS(24)};

/* In the order of `enum event_kind`. */
const struct shape bus_retention_shape = {
    SHAPE_RECORD, "retention",
    .keys = SHAPE_KEYS(
        {"platformEvents", &shape_duration, "How long platform events can be replayed; by default 72h."},
        {"changeEvents", &shape_duration, "How long change events can be replayed; by default 72h."},
        {"pushTopics", &shape_duration, "How long PushTopic events can be replayed; by default 24h."},
        {"generic", &shape_duration, "How long generic events can be replayed; by default 24h."})};

const struct shape bus_replay_ids_shape = {
    SHAPE_RECORD, "replayIds",
    .keys =
        SHAPE_KEYS({"base", SHAPE_RANGE(0, MAX_REPLAY_BASE), "Replay IDs start above this; by default 1000."},
                   {"width", SHAPE_RANGE(REPLAY_ID_SHORT, REPLAY_ID_LONG),
                    "The bytes in the Pub/Sub replay ID of events from now on: 8, or by default 10."})};

const struct shape bus_move_shape = {
    SHAPE_RECORD, "move",
    .keys = SHAPE_KEYS({"base", SHAPE_RANGE(0, MAX_REPLAY_BASE),
                        "New replay IDs start above this, which may be lower than the old ones; by default a "
                        "million past them."},
                       {"instanceUrl", &shape_text, "The `instance_url` that logins give from now on."})};

static int compare_names(const void *a, const void *b, void *data)
{
    return strcmp(a, b);
}

struct bus *bus_new(const struct part_env *env, const struct meta *meta, struct records *records,
                    struct auth *auth, struct bus_numbering floor)
{
    struct bus *bus = g_new(struct bus, 1);
    *bus = (struct bus){
        .env = *env,
        .meta = meta,
        .records = records,
        .auth = auth,
        .last_event = floor.event,
        .replay_width = REPLAY_ID_LONG,
        .topics = g_tree_new_full(compare_names, NULL, NULL, topic_free),
        .schemas = schemas_new(),
        .managed = g_ptr_array_new_with_free_func(managed_free),
        /* After a reset the journal goes on, and must not meet a number twice. */
        .last_subscription = floor.replay_id ? journal_last(env->journal) : 0,
        .published.window_ms = HOURS(1),
        .payload = g_string_new(NULL),
        .frame = g_string_new(NULL),
    };
    positions_init(&bus->positions, floor.replay_id);
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        bus->retention_ms[kind] = INT64_MAX / 2; /* until a definition or the data folder gives one */
        bus->delivered[kind].window_ms = HOURS(24);
    }
    records_listen(records, changes_capture, bus);
    return bus;
}

static void bus_free(void *self)
{
    struct bus *bus = self;
    timer_stop(&bus->wake_timer);
    archive_close(bus);
    g_clear_pointer(&bus->channels, channels_free);
    g_ptr_array_unref(bus->managed);
    g_tree_unref(bus->topics);
    schemas_free(bus->schemas);
    positions_clear(&bus->positions);
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        store_trim(&bus->stores[kind], INT64_MAX);
        usage_counter_clear(&bus->delivered[kind]);
    }
    usage_counter_clear(&bus->published);
    g_string_free(bus->payload, true);
    g_string_free(bus->frame, true);
    g_free(bus);
}

static bool check_numbers(const struct node *definition, GError **error)
{
    const struct node *width = node_get(node_get(definition, "replayIds"), "width");
    int64_t bytes = node_integer(width, NULL, REPLAY_ID_LONG);
    if (bytes != REPLAY_ID_SHORT && bytes != REPLAY_ID_LONG)
        return node_fail(width, error, "a replay ID is 8 or 10 bytes wide");
    node_foreach (node_get(definition, "retention"), entry)
        if (node_duration_ms(entry->value, NULL, 1) <= 0)
            return node_fail(entry->value, error, "events must be kept for longer than no time at all");
    return true;
}

/* What has expired stays expired, even if the new retention is longer. */
static void apply_retention(struct bus *bus, const struct node *retention)
{
    g_autoptr(GPtrArray) topics = topic_list(bus);
    for (guint i = 0; i < topics->len; i++) {
        struct topic *topic = topics->pdata[i];
        topic_trim(topic, bus_horizon_ms(bus, topic->kind));
        archive_topic(bus, topic);
    }
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++) {
        bus->retention_ms[kind] =
            node_duration_ms(retention, bus_retention_shape.keys[kind].name, default_retention_ms[kind]);
        archive_retention(bus, kind);
    }
}

/* A base that is merely repeated must not undo a move to a lower one. */
static void apply_replay_ids(struct bus *bus, const struct node *replay_ids)
{
    int64_t base = node_integer(replay_ids, "base", DEFAULT_REPLAY_BASE);
    if (base != bus->replay_base)
        positions_raise(&bus->positions, base);
    bus->replay_base = base;
    bus->replay_width = (size_t)node_integer(replay_ids, "width", REPLAY_ID_LONG);
    archive_positions(bus);
}

/* The first definition also reads back what a data folder has kept. */
static bool prepare(void *self, const struct node *definition, GError **error)
{
    struct bus *bus = self;
    if (!check_numbers(definition, error))
        return false;
    bus->next_channels = channels_read(bus->meta, definition, error);
    bool has_unread_archive = bus->env.db->folder && !bus->archive;
    return bus->next_channels &&
           managed_check(bus, bus->next_channels, node_get(definition, "managedSubscriptions"), error) &&
           (!has_unread_archive || archive_open(bus, error));
}

static void commit(void *self, const struct node *definition)
{
    struct bus *bus = self;
    bus_begin(bus);
    apply_retention(bus, node_get(definition, "retention"));
    apply_replay_ids(bus, node_get(definition, "replayIds"));
    managed_apply(bus, node_get(definition, "managedSubscriptions"));
    channels_apply(bus, g_steal_pointer(&bus->next_channels));
    const GArray *losses = records_losses(bus->records);
    const struct value_loss *loss = (const struct value_loss *)losses->data;
    for (guint i = 0; i < losses->len; i++)
        if (i == 0 || loss[i].object != loss[i - 1].object)
            changes_announce_conversion(bus, loss[i].object);
    bus_end(bus);
}

static void abandon(void *self)
{
    g_clear_pointer(&((struct bus *)self)->next_channels, channels_free);
}

const struct part bus_part = {.prepare = prepare, .commit = commit, .abandon = abandon, .free = bus_free};

bool bus_move_run(struct bus *bus, const struct node *args, GError **error)
{
    bus_begin(bus);
    g_autoptr(GPtrArray) topics = topic_list(bus);
    for (guint i = 0; i < topics->len; i++) {
        struct topic *topic = topics->pdata[i];
        topic_end_subscriptions(topic, BUS_MOVED);
        topic_trim(topic, INT64_MAX);
        topic->gone = (struct bus_numbering){.event = bus->last_event};
        archive_topic(bus, topic);
    }
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        topic_purge_kind(bus, kind, INT64_MAX);
    for (guint i = 0; i < bus->managed->len; i++) {
        struct managed *managed = bus->managed->pdata[i];
        managed->committed = managed->committed ? MANAGED_LOST_POSITION : 0;
        archive_commit(bus, managed);
    }
    positions_restart(&bus->positions, node_integer(args, "base", bus->positions.highest + MOVE_LEAP));
    archive_purge_positions(bus, INT64_MAX);
    archive_positions(bus);
    bus_end(bus);

    jw_put_integer(journal_begin(bus->env.journal, ENTRY_MOVED), "after", bus->last_event);
    journal_end(bus->env.journal);
    return true;
}

void bus_save_positions(struct bus *bus)
{
    int64_t longest_ms = 0;
    for (enum event_kind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        longest_ms = MAX(longest_ms, bus->retention_ms[kind]);
    bus_begin(bus);
    if (positions_trim(&bus->positions, bus->clock_ms - longest_ms))
        archive_purge_positions(bus, bus->clock_ms - longest_ms);
    archive_positions(bus);
    bus_end(bus);
}

struct bus_numbering bus_numbering(const struct bus *bus)
{
    return (struct bus_numbering){bus->last_event, bus->positions.highest};
}

size_t bus_encode_replay_id(const struct bus *bus, int64_t replay_id, uint8_t bytes[REPLAY_ID_LONG])
{
    replay_id_encode(replay_id, bytes);
    return bus->replay_width;
}

void bus_put_replay_id(GString *out, const char *key, int64_t replay_id)
{
    jw_key(out, key);
    jw_append(out, "\"", 1);
    jw_append_integer(out, replay_id);
    jw_append(out, "\"", 1);
}

int64_t bus_deliveries(struct bus *bus, enum event_kind kind)
{
    return usage_counter_total(bus_delivered(bus, kind), bus_now_ms(bus));
}

int64_t bus_publishes(struct bus *bus)
{
    return usage_counter_total(&bus->published, bus_now_ms(bus));
}

bool bus_may_publish(struct bus *bus)
{
    int64_t limit = bus->env.limits->hourly_published_events;
    return limit == ORG_UNLIMITED || bus_publishes(bus) < limit;
}
