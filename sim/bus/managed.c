#include "sim/bus/managed.h"

#include "base/journal.h"
#include "base/shape.h"
#include "sim/bus/archive.h"
#include "sim/bus/channels.h"
#include "sim/bus/subscriber.h"
#include "wire/entry.h"

const char *const managed_presets[] = {[BUS_LATEST] = "LATEST", [BUS_EARLIEST] = "EARLIEST", NULL};
const char *const managed_states[] = {"RUN", "STOP", NULL};

static const struct shape preset_shape = {SHAPE_WORD, .words = managed_presets};
static const struct shape state_shape = {SHAPE_WORD, .words = managed_states};
static const struct shape subscription_shape = {
    SHAPE_RECORD, "managedSubscription",
    .keys = SHAPE_KEYS(
        {"topicName", &shape_text,
         "The topic, such as `/data/AccountChangeEvent`. It cannot change in a running org."},
        {"label", &shape_text, "Its name for people; by default its name."},
        {"defaultReplay", &preset_shape, "Where it starts while nothing is committed; by default LATEST."},
        {"errorRecoveryReplay", &preset_shape,
         "Where it starts when the committed replay ID is no longer valid; by default LATEST."},
        {"state", &state_shape,
         "STOP ends its stream, refuses new ones and erases the commit; by default RUN."})};

const struct shape bus_managed_shape = {SHAPE_MAP, .item = &subscription_shape};

void setup_id_make(char id[RECORD_ID_SIZE], const char *prefix, const char *name)
{
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    digest[12] = '\0';
    record_id_make(id, prefix, g_ascii_strtoull(digest, NULL, 16));
}

const GPtrArray *managed_list(const struct bus *bus)
{
    return bus->managed;
}

struct managed *managed_named(const struct bus *bus, const char *name)
{
    for (guint i = 0; i < bus->managed->len; i++) {
        struct managed *managed = bus->managed->pdata[i];
        if (g_ascii_strcasecmp(managed->name, name) == 0)
            return managed;
    }
    return NULL;
}

struct managed *managed_with_id(const struct bus *bus, const char *id)
{
    for (guint i = 0; i < bus->managed->len; i++) {
        struct managed *managed = bus->managed->pdata[i];
        if (strncmp(managed->id, id, RECORD_ID_SHORT_LENGTH) == 0)
            return managed;
    }
    return NULL;
}

static bool check_name(const struct node *all, const struct node *name, GError **error)
{
    if (!is_developer_name(name->text))
        return node_fail(
            name, error,
            "\"%s\" cannot name a managed subscription: use letters, digits and single underscores",
            name->text);
    for (const struct node_entry *other = node_begin(all); other->key != name; other++)
        if (g_ascii_strcasecmp(other->key->text, name->text) == 0)
            return node_fail(name, error, "%s differs from %s only in letter case", name->text,
                             other->key->text);
    return true;
}

static bool check_topic(struct bus *bus, const struct channels *channels, const struct node_entry *entry,
                        GError **error)
{
    const struct node *topic = node_get(entry->value, "topicName");
    if (!node_is(topic, NODE_SCALAR))
        return node_fail(entry->key, error, "the managed subscription %s needs a topicName",
                         entry->key->text);
    const struct managed *running = managed_named(bus, entry->key->text);
    if (running && !g_str_equal(running->topic, topic->text))
        return node_fail(topic, error, "the topicName of %s cannot change; remove it and define it again",
                         running->name);
    g_auto(GStrv) names = channels_topic_names(channels, bus->meta);
    return g_strv_contains((const char *const *)names, topic->text) ||
           node_fail_unknown(topic, error, "topic", topic->text, (const char *const *)names);
}

bool managed_check(struct bus *bus, const struct channels *channels, const struct node *all, GError **error)
{
    if (node_count(all) > MANAGED_MAX_COUNT)
        return node_fail(all, error, "an org can have at most %d managed subscriptions", MANAGED_MAX_COUNT);
    node_foreach (all, entry)
        if (!check_name(all, entry->key, error) || !check_topic(bus, channels, entry, error))
            return false;
    return true;
}

void managed_free(void *managed)
{
    struct managed *doomed = managed;
    g_free(doomed->name);
    g_free(doomed->label);
    g_free(doomed->topic);
    g_free(doomed);
}

static GString *begin_commit_entry(struct bus *bus, struct managed *managed, int64_t replay_id)
{
    managed->committed = replay_id;
    archive_commit(bus, managed);
    GString *entry = journal_begin(bus->env.journal, ENTRY_COMMITTED);
    jw_put_string(entry, "managed", managed->name);
    return entry;
}

static void halt(struct bus *bus, struct managed *managed, enum bus_refusal why)
{
    if (managed->subscriber)
        subscription_end(managed->subscriber, why);
    jw_put_boolean(begin_commit_entry(bus, managed, 0), "cleared", true);
    journal_end(bus->env.journal);
}

static struct managed *create(struct bus *bus, const char *name, const struct node *options)
{
    struct managed *managed = g_new(struct managed, 1);
    *managed = (struct managed){.name = g_strdup(name),
                                .topic = g_strdup(node_text(options, "topicName", NULL)),
                                .stopped = true,
                                .committed = archive_read_commit(bus, name)};
    setup_id_make(managed->id, "18x", name);
    g_ptr_array_add(bus->managed, managed);
    return managed;
}

static void configure(struct bus *bus, struct managed *managed, const struct node *options)
{
    bool stopped = node_word(options, "state", managed_states, 0);
    if (stopped && (!managed->stopped || managed->committed))
        halt(bus, managed, BUS_MANAGED_STOPPED);
    managed->stopped = stopped;
    managed->default_replay =
        (enum bus_start)node_word(options, "defaultReplay", managed_presets, BUS_LATEST);
    managed->recovery_replay =
        (enum bus_start)node_word(options, "errorRecoveryReplay", managed_presets, BUS_LATEST);
    g_free(managed->label);
    managed->label = g_strdup(node_text(options, "label", managed->name));
}

void managed_apply(struct bus *bus, const struct node *all)
{
    for (guint i = bus->managed->len; i-- > 0;) {
        struct managed *managed = bus->managed->pdata[i];
        if (!node_get(all, managed->name)) {
            halt(bus, managed, BUS_MANAGED_DELETED);
            g_ptr_array_remove_index(bus->managed, i);
        }
    }
    node_foreach (all, entry) {
        struct managed *managed = managed_named(bus, entry->key->text);
        configure(bus, managed ? managed : create(bus, entry->key->text, entry->value), entry->value);
    }
}

struct subscription *managed_subscribe(struct bus *bus, struct managed *managed,
                                       struct subscription_request request, enum bus_refusal *refusal)
{
    if (managed->stopped || managed->subscriber) {
        *refusal = managed->stopped ? BUS_MANAGED_STOPPED : BUS_MANAGED_ACTIVE;
        return NULL;
    }
    request.channel = managed->topic;
    request.start = managed->committed ? BUS_AFTER : managed->default_replay;
    request.replay_id = managed->committed;
    managed->subscriber = subscription_start(bus, &request, managed, refusal);
    return managed->subscriber;
}

/* Assumption: the texts. The causes are documented. */
static const char *commit_problem(const struct subscription *subscription, int64_t replay_id)
{
    if (!subscription->managed)
        return "The replay ID could not be committed.";
    if (!topic_resumes_from(subscription->bus, subscription->topic, replay_id, false))
        return "The replay ID is invalid or has expired.";
    /* A keep-alive's ID of an earlier stream may be beyond this stream's position, and yet pass no event. */
    if (topic_before(subscription->topic, topic_seek(subscription->topic, replay_id)).replay_id >
        subscription->position)
        return "The replay ID is of an event that has not been delivered yet.";
    if (replay_id < subscription->managed->committed)
        return "The replay ID is older than the one that is committed.";
    return NULL;
}

const char *managed_commit(struct subscription *subscription, int64_t replay_id)
{
    const char *problem = commit_problem(subscription, replay_id);
    if (problem)
        return problem;
    struct bus *bus = subscription->bus;
    GString *entry = begin_commit_entry(bus, subscription->managed, replay_id);
    bus_put_replay_id(entry, "replayId", replay_id);
    jw_put_integer(entry, "after",
                   topic_before(subscription->topic, topic_seek(subscription->topic, replay_id)).event);
    jw_put_integer(entry, "subscription", subscription->number);
    journal_end(bus->env.journal);
    return NULL;
}
