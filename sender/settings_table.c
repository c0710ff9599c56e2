#include "sender/settings_table.h"

#include "sender/label.h"
#include "sender/sender.h"

#include <string.h>

const char *const log_level_names[] = {"trace", "debug", "info", "warning", "error", NULL};
const char *const settings_event_types[] = {"push-topic", "generic", "platform-event", "change-data-capture",
                                            NULL};
const char *const settings_replay_presets[] = {"latest", "earliest", "custom", NULL};

static const struct shape event_type_shape = {SHAPE_WORD, .words = settings_event_types};
static const struct shape approach_shape = {SHAPE_WORD, .words = settings_replay_presets};
static const struct shape ms_shape = {SHAPE_EITHER, .parts = SHAPE_PARTS(&shape_positive, &shape_duration)};

struct setting {
    struct shape_key key;
    unsigned needs;     /* the traits of the channels to which it applies */
    const char *labels; /* those that do not fold to the key */
    bool essential;     /* needed wherever it applies */
};

/* A setting comes after those that decide whether it applies. */
static const struct setting table[] = {
    {{"name", &shape_text,
      "Letters, digits and hyphens, starting with a letter. Positions are saved under it. Default `main`."}},
    {{"description", &shape_text, "What the channel is for."}},
    {{"enabled", &shape_boolean,
      "If false, the channel starts only when a `start` step names it. Default true."}},
    {{"direction", SHAPE_WORDS("sender"), "Fixed."}},
    {{"adapterType", SHAPE_WORDS("skyvva-salesforce"), "Fixed."}},
    {{"safeguards", &shape_boolean,
      "Not on the adapter's screens. Turns on what this sender does beyond the adapter's guide to prevent "
      "loss. Default false in scenarios and the console, and true under `send`."}},
    {{"https", &shape_text,
      "Starts the flow by a POST to /http/ and this address, in place of reading from the org."}},
    {{"httpsPort", SHAPE_RANGE(0, 65535), "The loopback port for `https` under `send`. Default a free one."},
     TRAIT_HTTPS},
    {{"httpsCredential", &shape_text,
      "The alias of the one caller who may POST. Default anyone on this machine."},
     TRAIT_HTTPS},

    {{"authenticationType", SHAPE_WORDS("oauth2"), "Fixed."}},
    {{"oauth2Flow", SHAPE_WORDS("username-password", "client-credentials"),
      "How to sign in. Default `username-password`."}},
    {{"loginUrl", &shape_text,
      "The org's address, without /services/oauth2/token. Default https://login.salesforce.com. In a "
      "scenario it is only the name by which the simulated org is called."}},
    {{"userCredential", &shape_text, "The alias of the username and password. Default `SalesforceUser`."},
     TRAIT_PASSWORD},
    {{"clientCredential", &shape_text,
      "The alias of the consumer key and secret. Default `SalesforceClient`."}},

    {{"processingMode", SHAPE_WORDS("event", "schedule"),
      "Receive events, or run a saved query. Default `event`."},
     TRAIT_SOURCE},
    {{"operation", SHAPE_WORDS("subscribe", "polling", "query", "query-all"),
      "For events `subscribe` (default) or `polling`; on a schedule `query` (default), or `query-all` with "
      "deleted records."},
     TRAIT_SOURCE},
    {{"eventType", &event_type_shape, "The kind of event. Default the one that the channel name stands for."},
     TRAIT_EVENTS},
    {{"transport", SHAPE_WORDS("pubsub", "cometd"),
      "`cometd` takes platform and change events over the Streaming API. Default `pubsub` for those."},
     TRAIT_EVENTS},
    {{"subscriptionModel", SHAPE_WORDS("client-managed", "salesforce-managed"),
      "Who keeps the position. Default `client-managed`."},
     TRAIT_EVENTS | TRAIT_BUS},
    {{"managedSubscriptionName", &shape_text,
      "The subscription, which supplies the topic, the first position and the recovery."},
     TRAIT_EVENTS | TRAIT_MANAGED,
     .essential = true},
    {{"commitStrategy", SHAPE_WORDS("each-event", "each-batch"),
      "Commit whenever all events in flight have succeeded (default), or only after `requestBatchSize` of "
      "them."},
     TRAIT_EVENTS | TRAIT_MANAGED},
    {{"channelName", &shape_text,
      "The Salesforce channel, exactly: /topic/X, /u/X, /event/X__e or /data/XChangeEvent."},
     TRAIT_EVENTS | TRAIT_CLIENT_MANAGED,
     "Event Consumer",
     true},
    {{"replayIdApproach", &approach_shape, "Where to start when no position is saved. Default `latest`."},
     TRAIT_EVENTS | TRAIT_CLIENT_MANAGED},
    {{"replayId", &shape_text, "Start after this event: a decimal ID, or `base64:` and its bytes."},
     TRAIT_EVENTS | TRAIT_CLIENT_MANAGED | TRAIT_CUSTOM_REPLAY,
     .essential = true},
    {{"subscriptionBehaviourOnReset", SHAPE_WORDS("saved-position", "configured-value"),
      "`configured-value` forgets the saved position at each start. Default `saved-position`."},
     TRAIT_EVENTS | TRAIT_CLIENT_MANAGED,
     "Subscription Behavior On Reset|Behaviour On Reset"},
    {{"replayPresetForInvalidReplayId", SHAPE_WORDS("latest", "earliest"),
      "Where to go on when the org rejects the position. Default `latest`, which skips retained events."},
     TRAIT_EVENTS | TRAIT_CLIENT_MANAGED},
    {{"maxPositionAge", &shape_duration,
      "Go on from Latest when the event at the position is older than this. Default no limit."},
     TRAIT_EVENTS | TRAIT_CLIENT_MANAGED},
    {{"persistentDedupe", &shape_boolean,
      "Store every event's ID on receipt, so that none enters the flow twice. Default false."},
     TRAIT_EVENTS | TRAIT_CLIENT_MANAGED},
    {{"eventFilter", SHAPE_EITHER_OF(&shape_text, &shape_text_list),
      "Only changes to these objects, as a list or separated by commas. Default all."},
     TRAIT_EVENTS | TRAIT_CHANGES},
    {{"pollWaitTime", &ms_shape, "How long a poll listens, in ms. Default 30000."},
     TRAIT_EVENTS | TRAIT_POLLING},
    {{"requestBatchSize", SHAPE_RANGE(1, 100), "How many events to ask for at a time. Default 100."},
     TRAIT_EVENTS | TRAIT_PUBSUB},
    {{"pubsubEndpoint", &shape_text,
      "For `send`: HOST:PORT of the Pub/Sub API. Default api.pubsub.salesforce.com:7443."},
     TRAIT_EVENTS | TRAIT_PUBSUB},
    {{"maxSilence", &shape_duration,
      "Not on the adapter's screens. Subscribe again when a stream brings not even a keep-alive for this "
      "long. Default 5m with `safeguards`, and otherwise no limit."},
     TRAIT_EVENTS | TRAIT_PUBSUB},
    {{"maxBufferSize", &shape_positive, "The largest CometD response, in bytes. Default 10485760."},
     TRAIT_EVENTS | TRAIT_COMETD},
    {{"messageExpiration", &ms_shape,
      "How long a repeated event ID is suppressed, in ms. Default and minimum 300000."},
     TRAIT_EVENTS},
    {{"subscriptionMechanism", SHAPE_WORDS("single-node", "every-node"),
      "Both give one subscription, since the sender is one node."},
     TRAIT_EVENTS},
    {{"maxNetworkDelay", &ms_shape, "Accepted, and has no effect, as in the adapter."}, TRAIT_EVENTS},
    {{"processErrorsAsEvent", &shape_boolean,
      "Errors in receiving also enter the flow, with the header CamelSalesforceErrorEvent. Default false."},
     TRAIT_EVENTS,
     "Process Errors as an Event"},

    {{"integration", &shape_text, "The name of the SKYVVA Integration."}, TRAIT_QUERIES, .essential = true},
    {{"interface", &shape_text, "The name of its Interface, whose saved query is read once per start."},
     TRAIT_QUERIES,
     .essential = true},
    {{"processingPackageSize", SHAPE_WORDS("page", "custom"),
      "One message for each result page (default), or for each group of a page."},
     TRAIT_QUERIES},
    {{"customPackageSize", &shape_positive, "The most records in a message. Default 50."},
     TRAIT_QUERIES | TRAIT_CUSTOM_PACKAGE},
    {{"scheduler", &schedule_shape, "When to poll or query. Without it, only a `trigger` step does."},
     TRAIT_SCHEDULED},

    {{"concurrency", SHAPE_RANGE(1, 1000),
      "How many messages may be in the flow at once. Default 1, which keeps their order."},
     TRAIT_SOURCE},
    {{"payloadFormat", SHAPE_WORDS("json", "xml"), "The format of a message's body. Default `json`."},
     TRAIT_SOURCE},
    {{"prettyPrint", &shape_boolean, "Indent the body. Default false."}, TRAIT_SOURCE},
    {{"loggingOption", SHAPE_WORDS("default", "trace", "debug", "info", "warning", "error"),
      "What is logged. `default` is `info`; only `trace` shows bodies."},
     .labels = "Log Level"},
    {{"salesforceApiVersion", &shape_text, "The API version of requests, from 52.0. Default 62.0."},
     .labels = "API Version"},
    {{0}},
};

const struct shape sender_shape = {SHAPE_RECORD, "sender", .keys = &table[0].key, .stride = sizeof table[0]};

/* The screens' labels for our words. */
static const struct {
    const char *word, *labels;
} word_labels[] = {
    {"username-password", "Username-Password Credential|Password"},
    {"client-credentials", "Client Credential"},
    {"event", "Event Processing"},
    {"schedule", "Schedule Processing"},
    {"subscribe", "Topic - Subscribe"},
    {"polling", "Topic - Polling"},
    {"push-topic", "PushTopic Events"},
    {"generic", "Generic Events"},
    {"platform-event", "Platform Events"},
    {"change-data-capture", "Change Data Capture Events"},
    {"each-event", "After each event"},
    {"each-batch", "After each batch"},
    {"latest", "Events from latest position|Event from latest position"},
    {"earliest", "Events from earliest position|Event from earliest position"},
    {"custom", "Events from a specific position|Custom Package Size"},
    {"saved-position", "Replay from last processed message"},
    {"configured-value", "Replay from UI configured value"},
    {"json", "Application/JSON"},
    {"xml", "Application/XML"},
    {"trace", "Trace level"},
    {"debug", "Debug level"},
    {"info", "Info level"},
    {"warning", "Warning level"},
    {"error", "Error level"},
};

/* Why a setting does not apply to a channel without the trait, from the broadest reason on. */
static const struct {
    enum trait trait;
    const char *reason;
} reasons[] = {
    {TRAIT_HTTPS, "it needs \"https\""},
    {TRAIT_SOURCE, "an https channel reads nothing from the org"},
    {TRAIT_EVENTS, "it needs processingMode: event"},
    {TRAIT_QUERIES, "it needs processingMode: schedule"},
    {TRAIT_BUS, "it is for platform and change events"},
    {TRAIT_CHANGES, "it is for change events"},
    {TRAIT_PUBSUB, "it is for Pub/Sub, and this channel uses CometD"},
    {TRAIT_COMETD, "it is for CometD, and this channel uses Pub/Sub"},
    {TRAIT_MANAGED, "it needs subscriptionModel: salesforce-managed"},
    {TRAIT_CLIENT_MANAGED, "a managed subscription supplies its own topic, position and recovery"},
    {TRAIT_CUSTOM_REPLAY, "it needs replayIdApproach: custom"},
    {TRAIT_POLLING, "it needs operation: polling"},
    {TRAIT_SCHEDULED, "it is for polling and scheduled queries; a subscription runs continuously"},
    {TRAIT_CUSTOM_PACKAGE, "it needs processingPackageSize: custom"},
    {TRAIT_PASSWORD, "client credentials sign in without a user"},
};

static const struct setting *find_setting(const char *label)
{
    for (const struct setting *row = table; row->key.name; row++)
        if (label_is(label, row->key.name) || label_is(label, row->labels))
            return row;
    return NULL;
}

const char *settings_table_key(const char *label)
{
    const struct setting *row = find_setting(label);
    return row ? row->key.name : label;
}

static const char *labels_of(const char *name)
{
    const struct setting *row = (const struct setting *)shape_find(&sender_shape, name);
    if (row)
        return row->labels;
    for (size_t i = 0; i < G_N_ELEMENTS(word_labels); i++)
        if (strcmp(name, word_labels[i].word) == 0)
            return word_labels[i].labels;
    return schedule_labels_of(name);
}

static const struct screen screen = {&sender_shape, labels_of};

struct node *settings_table_spell(const struct node *given, GError **error)
{
    if (!node_is(given, NODE_MAP))
        return shape_check(&sender_shape, given, error) ? node_new(NODE_MAP, given) : NULL;
    g_autoptr(Node) flat = node_new(NODE_MAP, given);
    node_foreach (given, entry) {
        bool is_scheduler = label_is(entry->key->text, "scheduler");
        node_add(flat, node_ref(entry->key),
                 is_scheduler ? schedule_ungroup(entry->value) : node_ref(entry->value));
    }
    g_autoptr(Node) spelt = label_spell(&screen, &sender_shape, flat, error);
    return spelt && shape_check(&sender_shape, spelt, error) ? g_steal_pointer(&spelt) : NULL;
}

void settings_table_describe_labels(json_t *definitions)
{
    json_t *sender = json_object_get(definitions, sender_shape.name);
    if (!sender)
        return;
    label_describe(&screen, sender);
    schedule_describe_labels(json_object_get(definitions, schedule_shape.name));
}

int settings_table_type_of(const char *channel_name)
{
    static const char *const prefixes[] = {"/topic/", "/u/", "/event/", "/data/"};
    for (int type = 0; type < (int)G_N_ELEMENTS(prefixes); type++)
        if (g_str_has_prefix(channel_name, prefixes[type]))
            return type;
    return -1;
}

bool settings_say(const struct node *settings, const char *key, const char *word)
{
    return strcmp(node_text(settings, key, ""), word) == 0;
}

static unsigned event_traits(const struct node *kept, int implied_type)
{
    int type = node_word(kept, "eventType", settings_event_types, implied_type);
    bool on_bus = type != EVENT_TYPE_PUSH_TOPIC && type != EVENT_TYPE_GENERIC;
    return TRAIT_EVENTS | (on_bus ? TRAIT_BUS : 0) | (type == EVENT_TYPE_CHANGE ? TRAIT_CHANGES : 0) |
           (on_bus && !settings_say(kept, "transport", "cometd") ? TRAIT_PUBSUB : TRAIT_COMETD) |
           (settings_say(kept, "subscriptionModel", "salesforce-managed") ? TRAIT_MANAGED
                                                                          : TRAIT_CLIENT_MANAGED) |
           (settings_say(kept, "replayIdApproach", "custom") ? TRAIT_CUSTOM_REPLAY : 0) |
           (settings_say(kept, "operation", "polling") ? TRAIT_POLLING | TRAIT_SCHEDULED : 0);
}

static unsigned traits_of(const struct node *kept, int implied_type)
{
    unsigned traits = settings_say(kept, "oauth2Flow", "client-credentials") ? 0 : TRAIT_PASSWORD;
    if (node_get(kept, "https"))
        return traits | TRAIT_HTTPS;
    if (!settings_say(kept, "processingMode", "schedule"))
        return traits | TRAIT_SOURCE | event_traits(kept, implied_type);
    return traits | TRAIT_SOURCE | TRAIT_QUERIES | TRAIT_SCHEDULED |
           (settings_say(kept, "processingPackageSize", "custom") ? TRAIT_CUSTOM_PACKAGE : 0);
}

static const char *reason_against(const struct setting *row, unsigned traits)
{
    unsigned lacking = row->needs & ~traits;
    if ((lacking & ~TRAIT_HTTPS) && (traits & TRAIT_HTTPS))
        lacking = TRAIT_SOURCE;
    for (size_t i = 0; i < G_N_ELEMENTS(reasons); i++)
        if (lacking & reasons[i].trait)
            return reasons[i].reason;
    return NULL;
}

struct node *settings_table_apply(const struct node *merged, const struct node *given, unsigned *traits,
                                  GError **error)
{
    int implied_type = settings_table_type_of(node_text(merged, "channelName", ""));
    g_autoptr(Node) kept = node_new(NODE_MAP, given);
    const char *missing = NULL;
    *traits = traits_of(kept, implied_type);
    for (const struct setting *row = table; row->key.name; row++) {
        const char *name = row->key.name, *reason = reason_against(row, *traits);
        if (node_is(node_get(merged, name), NODE_NULL)) {
            if (!reason && row->essential && !missing)
                missing = name;
        } else if (!reason) {
            node_add(kept, node_ref(node_key(merged, name)), node_ref(node_get(merged, name)));
            *traits = traits_of(kept, implied_type);
        } else if (node_get(given, name)) {
            node_fail(node_key(given, name), error, "\"%s\" does not apply: %s", name, reason);
            return NULL;
        }
    }
    if (missing) {
        node_fail(given, error, "this channel needs \"%s\"", missing);
        return NULL;
    }
    return g_steal_pointer(&kept);
}
