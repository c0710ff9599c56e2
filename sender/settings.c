#include "sender/settings.h"

#include "base/instant.h"
#include "sender/credentials.h"
#include "sender/settings_table.h"
#include "sender/url.h"
#include "wire/replay_id.h"

#include <stdio.h>
#include <string.h>

enum { OLDEST_API_VERSION = 52, SHORTEST_EXPIRATION_MS = 300000 };

static bool refuse(const struct settings *settings, const char *key, const char *problem, GError **error)
{
    return node_fail(node_get(settings->node, key), error, "\"%s\" %s", key, problem);
}

/* The guide's settings are plain milliseconds, but a duration is welcome too. */
static int64_t read_ms(const struct settings *settings, const char *key, int64_t fallback)
{
    const struct node *value = node_get(settings->node, key);
    int64_t ms;
    if (!value || !node_as_integer(value, &ms))
        ms = node_duration_ms(settings->node, key, fallback);
    return MIN(ms, DAYS(36500));
}

static bool is_name(const char *text)
{
    return g_ascii_isalpha(*text) && !text[strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-")];
}

static bool read_general(struct settings *settings, GError **error)
{
    const struct node *node = settings->node;
    settings->name = node_text(node, "name", "main");
    settings->enabled = node_boolean(node, "enabled", true);
    settings->https_path = node_text(node, "https", NULL);
    settings->https_port = (int)node_integer(node, "httpsPort", 0);
    settings->https_alias = node_text(node, "httpsCredential", NULL);
    settings->concurrency = (unsigned)node_integer(node, "concurrency", 1);
    settings->xml = settings_say(settings->node, "payloadFormat", "xml");
    settings->pretty = node_boolean(node, "prettyPrint", false);
    settings->log_level = settings_say(settings->node, "loggingOption", "default")
                              ? LOG_INFO
                              : node_word(node, "loggingOption", log_level_names, LOG_INFO);
    if (!is_name(settings->name))
        return refuse(settings, "name", "must start with a letter, and have only letters, digits and hyphens",
                      error);
    if (node_get(node, "scheduler"))
        settings->schedule = schedule_read(node_get(node, "scheduler"), error);
    return settings->schedule || !node_get(node, "scheduler");
}

static bool read_api_version(struct settings *settings, GError **error)
{
    const char *text = node_text(settings->node, "salesforceApiVersion", "62.0");
    char *end;
    guint64 version = g_ascii_strtoull(text + (*text == 'v'), &end, 10);
    bool is_whole = !*end || g_str_equal(end, ".0");
    if (!is_whole || version == 0 || version > 999)
        return refuse(settings, "salesforceApiVersion", "must be a version such as 62.0", error);
    if (version < OLDEST_API_VERSION)
        return refuse(settings, "salesforceApiVersion", "must be 52.0 or higher", error);
    g_snprintf(settings->api_version, sizeof settings->api_version, "%u.0", (unsigned)version);
    return true;
}

static bool read_connection(struct settings *settings, GError **error)
{
    const struct node *node = settings->node;
    settings->login_url = node_text(node, "loginUrl", NULL);
    settings->pubsub_endpoint = node_text(node, "pubsubEndpoint", NULL);
    settings->client_alias = node_text(node, "clientCredential", CREDENTIALS_CLIENT);
    if (settings_have(settings, TRAIT_PASSWORD))
        settings->user_alias = node_text(node, "userCredential", CREDENTIALS_USER);
    if (settings->login_url && !url_is_private(settings->login_url))
        return refuse(settings, "loginUrl",
                      "must be an https:// address; plain http:// is for this machine only", error);
    if (settings->login_url && strstr(settings->login_url, "/services/oauth2"))
        return refuse(settings, "loginUrl", "is the base address; the sender adds /services/oauth2/token",
                      error);
    if (settings->pubsub_endpoint && !url_is_endpoint(settings->pubsub_endpoint))
        return refuse(settings, "pubsubEndpoint",
                      "must be HOST:PORT; http://HOST:PORT, without TLS, is for this machine only", error);
    return read_api_version(settings, error);
}

static bool read_query(struct settings *settings, GError **error)
{
    const struct node *node = settings->node;
    settings->integration = node_text(node, "integration", NULL);
    settings->interface = node_text(node, "interface", NULL);
    settings->query_all = settings_say(settings->node, "operation", "query-all");
    settings->package_size = settings_have(settings, TRAIT_CUSTOM_PACKAGE)
                                 ? (size_t)node_integer(node, "customPackageSize", 50)
                                 : SIZE_MAX;
    if (settings_say(settings->node, "operation", "subscribe") ||
        settings_say(settings->node, "operation", "polling"))
        return refuse(settings, "operation", "must be query or query-all with processingMode: schedule",
                      error);
    return true;
}

static bool check_subscription(const struct settings *settings, GError **error)
{
    if (settings_say(settings->node, "operation", "query") ||
        settings_say(settings->node, "operation", "query-all"))
        return refuse(settings, "operation", "must be subscribe or polling with processingMode: event",
                      error);
    if (settings_say(settings->node, "transport", "pubsub") && !settings_have(settings, TRAIT_PUBSUB))
        return refuse(settings, "transport", "must be cometd: Pub/Sub carries no PushTopic or generic events",
                      error);
    if (settings_have(settings, TRAIT_MANAGED))
        return settings_have(settings, TRAIT_PUBSUB) ||
               refuse(settings, "subscriptionModel",
                      "must be client-managed: CometD has no managed subscriptions", error);
    int type = settings_table_type_of(settings->subscription);
    if (type < 0)
        return refuse(settings, "channelName", "must start with /topic/, /u/, /event/ or /data/", error);
    if (node_word(settings->node, "eventType", settings_event_types, type) != type)
        return node_fail(node_get(settings->node, "channelName"), error,
                         "\"%s\" is a channel for eventType: %s", settings->subscription,
                         settings_event_types[type]);
    return true;
}

static bool read_replay(struct settings *settings, GError **error)
{
    const struct node *node = settings->node;
    settings->approach = node_word(node, "replayIdApproach", settings_replay_presets, REPLAY_FROM_LATEST);
    settings->fallback =
        node_word(node, "replayPresetForInvalidReplayId", settings_replay_presets, REPLAY_FROM_LATEST);
    settings->resets_position =
        settings_say(settings->node, "subscriptionBehaviourOnReset", "configured-value");
    settings->max_position_age_ms = node_duration_ms(node, "maxPositionAge", 0);
    const char *text = node_text(node, "replayId", NULL);
    if (!text || strstr(text, "${")) /* a scenario is checked before its names have values */
        return true;
    settings->replay_id = replay_id_parse(text);
    if (!settings->replay_id)
        return refuse(settings, "replayId", "must be a decimal ID, or base64: and its bytes", error);
    int64_t position;
    if (settings_have(settings, TRAIT_COMETD) &&
        !replay_id_decode(g_bytes_get_data(settings->replay_id, NULL), g_bytes_get_size(settings->replay_id),
                          &position))
        return refuse(settings, "replayId", "must be a decimal ID on CometD", error);
    return true;
}

static void add_entities(GPtrArray *entities, const char *text)
{
    g_auto(GStrv) names = g_strsplit(text, ",", 0);
    for (char **name = names; *name; name++)
        if (*g_strstrip(*name))
            g_ptr_array_add(entities, g_strdup(*name));
}

static char **read_entities(const struct node *filter)
{
    GPtrArray *entities = g_ptr_array_new();
    if (node_is(filter, NODE_SCALAR))
        add_entities(entities, filter->text);
    node_foreach (filter, entry)
        add_entities(entities, node_text(entry->value, NULL, ""));
    bool passes_all = entities->len == 0;
    g_ptr_array_add(entities, NULL);
    return (char **)g_ptr_array_free(entities, passes_all);
}

static bool read_events(struct settings *settings, GError **error)
{
    const struct node *node = settings->node;
    settings->subscription = node_text(node, "channelName", node_text(node, "managedSubscriptionName", NULL));
    settings->commits_batches = settings_say(settings->node, "commitStrategy", "each-batch");
    settings->batch_size = (unsigned)node_integer(node, "requestBatchSize", 100);
    settings->poll_wait_ms = read_ms(settings, "pollWaitTime", SECONDS(30));
    settings->expiration_ms = read_ms(settings, "messageExpiration", SHORTEST_EXPIRATION_MS);
    settings->max_silence_ms = read_ms(settings, "maxSilence", 0);
    settings->max_buffer_bytes = (size_t)node_integer(node, "maxBufferSize", 10 << 20);
    settings->entities = read_entities(node_get(node, "eventFilter"));
    settings->persistent_dedupe = node_boolean(node, "persistentDedupe", false);
    settings->errors_as_events = node_boolean(node, "processErrorsAsEvent", false);
    if (settings->expiration_ms < SHORTEST_EXPIRATION_MS)
        return refuse(settings, "messageExpiration", "must be at least 300000 ms", error);
    if (settings->poll_wait_ms < 1)
        return refuse(settings, "pollWaitTime", "must be above 0", error);
    if (node_get(node, "maxSilence") && settings->max_silence_ms < 1)
        return refuse(settings, "maxSilence", "must be above 0", error);
    return check_subscription(settings, error) && read_replay(settings, error);
}

/* A change that names another channel or subscription also changes what follows from that name. */
static void follow_source(struct node *merged, const struct node *changes)
{
    bool names_channel = !node_is(node_get(changes, "channelName"), NODE_NULL);
    bool names_managed = !node_is(node_get(changes, "managedSubscriptionName"), NODE_NULL);
    if (names_channel != names_managed && !node_get(changes, "subscriptionModel"))
        node_put(merged, "subscriptionModel",
                 node_new_scalar(names_managed ? "salesforce-managed" : "client-managed", false, changes));
    if (names_channel && !node_get(changes, "eventType"))
        node_put(merged, "eventType", node_new(NODE_NULL, changes));
}

struct settings *settings_read(const struct settings *base, const struct node *given, GError **error)
{
    g_autoptr(Node) spelt = settings_table_spell(given, error);
    if (!spelt)
        return NULL;
    g_autoptr(Node) merged = base ? node_merge(base->node, spelt) : node_ref(spelt);
    if (base && node_is(node_get(spelt, "scheduler"), NODE_MAP))
        node_put(merged, "scheduler", node_ref(node_get(spelt, "scheduler"))); /* two schedules do not mix */
    if (base && node_get(spelt, "name"))
        node_put(merged, "name", node_new_scalar(base->name, false, spelt));
    if (base)
        follow_source(merged, spelt);

    struct settings *settings = g_rc_box_new0(struct settings);
    settings->node = settings_table_apply(merged, spelt, &settings->traits, error);
    bool ok = settings->node && read_general(settings, error) && read_connection(settings, error);
    if (ok && settings_have(settings, TRAIT_QUERIES))
        ok = read_query(settings, error);
    if (ok && settings_have(settings, TRAIT_EVENTS))
        ok = read_events(settings, error);
    if (!ok)
        g_clear_pointer(&settings, settings_unref);
    return settings;
}

static void clear(void *data)
{
    struct settings *settings = data;
    g_clear_pointer(&settings->schedule, schedule_free);
    g_clear_pointer(&settings->replay_id, g_bytes_unref);
    g_clear_pointer(&settings->node, node_unref);
    g_strfreev(settings->entities);
}

struct settings *settings_ref(struct settings *settings)
{
    return g_rc_box_acquire(settings);
}

void settings_unref(struct settings *settings)
{
    g_rc_box_release_full(settings, clear);
}
