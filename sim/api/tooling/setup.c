#include "sim/api/tooling/setup.h"

#include "base/jw.h"
#include "base/node.h"
#include "sim/bus/channels.h"
#include "sim/bus/managed.h"
#include "sim/errors.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define COMMON_FIELDS                                                                                        \
    "Id", "DeveloperName", "FullName", "MasterLabel", "Language", "ManageableState", "NamespacePrefix",      \
        "Metadata"

/* Takes `metadata`. */
static json_t *add_record(json_t *records, const char *id, const char *name, const char *full_name,
                          const char *label, json_t *metadata)
{
    json_t *added = json_pack("{ss ss ss ss ss ss sn so}", "Id", id, "DeveloperName", name, "FullName",
                              full_name, "MasterLabel", label, "Language", "en_US", "ManageableState",
                              "unmanaged", "NamespacePrefix", "Metadata", metadata);
    json_array_append_new(records, added);
    return added;
}

static json_t *refuse(GError **error, enum sf_code code, const char *text)
{
    sf_fail(error, code, "%s", text);
    return NULL;
}

/* The keys of `metadata` that are given, since a null in a definition would remove what is there. */
static json_t *given_keys(json_t *metadata)
{
    if (!metadata)
        return json_null();
    json_t *given = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (metadata, key, value)
        if (!json_is_null(value) && !g_str_equal(key, "version") && !g_str_equal(key, "urls"))
            json_object_set(given, key, value);
    return given;
}

static void list_managed(struct api_org *org, json_t *records)
{
    const GPtrArray *all = managed_list(org->bus);
    for (guint i = 0; i < all->len; i++) {
        const struct managed *managed = all->pdata[i];
        json_t *metadata = json_pack(
            "{ss ss ss ss ss sn sn}", "defaultReplay", managed_presets[managed->default_replay],
            "errorRecoveryReplay", managed_presets[managed->recovery_replay], "label", managed->label,
            "state", managed_states[managed->stopped], "topicName", managed->topic, "urls", "version");
        json_object_set_new(
            add_record(records, managed->id, managed->name, managed->name, managed->label, metadata),
            "Version", json_null());
    }
}

static json_t *change_managed(struct setup_write *write, GError **error)
{
    const char *topic = json_text(write->metadata, "topicName");
    if (g_strcmp0(json_text(write->metadata, "state"), "PAUSE") == 0)
        return refuse(error, SF_INVALID_INPUT,
                      "You can create a managed event subscription state field only to RUN or STOP");
    if (!write->existing && !(topic && bus_knows_topic(write->org->bus, topic)))
        return refuse(error, SF_INVALID_INPUT, "The topicName field is invalid");
    return json_pack("{s{so}}", "managedSubscriptions", write->full_name, given_keys(write->metadata));
}

static void list_channels(struct api_org *org, json_t *records)
{
    const GPtrArray *all = bus_channels(org->bus);
    for (guint i = 1; i < all->len; i++) {
        const struct event_channel *channel = all->pdata[i];
        const char *type = channel->of_changes ? "data" : "event";
        g_autofree char *name = g_strndup(channel->name, strlen(channel->name) - strlen(CHANNEL_SUFFIX));
        const char *label = channel->label ? channel->label : name;
        char id[RECORD_ID_SIZE];
        setup_id_make(id, "0YL", channel->name);
        json_t *metadata = json_pack("{ss ss sn}", "channelType", type, "label", label, "urls");
        json_object_set_new(add_record(records, id, name, channel->name, label, metadata), "ChannelType",
                            json_string(type));
    }
}

static json_t *change_channel(struct setup_write *write, GError **error)
{
    if (!g_str_has_suffix(write->full_name, CHANNEL_SUFFIX))
        return refuse(error, SF_INVALID_INPUT, "The full name of a channel must end in " CHANNEL_SUFFIX);
    if (!write->existing && !json_text(write->metadata, "channelType"))
        return refuse(error, SF_REQUIRED_FIELD_MISSING, "Required fields are missing: [channelType]");
    return json_pack("{s{so}}", "channels", write->full_name, given_keys(write->metadata));
}

/* Such as Sales_chn_AccountChangeEvent: a name cannot have two underscores in a row. */
static char *member_name(const char *channel, const struct object *object)
{
    GString *name = g_string_new(NULL);
    g_string_printf(name, "%s_%s", channel, channels_event_name(object));
    g_string_replace(name, "__", "_", 0);
    return g_string_free(name, false);
}

static void add_member(const struct member *member, json_t *records)
{
    const char *channel = member->channel->name;
    const char *entity = channels_event_name(member->object);
    json_t *enriched = json_array();
    for (guint i = 0; i < member->enriched->len; i++)
        json_array_append_new(
            enriched, json_pack("{ss}", "name", ((const struct field *)member->enriched->pdata[i])->name));
    json_t *metadata = json_pack("{so ss ss? ss sn}", "enrichedFields", enriched, "eventChannel", channel,
                                 "filterExpression", member->expression, "selectedEntity", entity, "urls");

    g_autofree char *name = member_name(channel, member->object);
    char id[RECORD_ID_SIZE];
    char channel_id[RECORD_ID_SIZE];
    setup_id_make(id, "0v8", name);
    setup_id_make(channel_id, "0YL", channel);
    json_object_update_new(add_record(records, id, name, name, entity, metadata),
                           json_pack("{ss ss ss?}", "EventChannel",
                                     g_str_equal(channel, STANDARD_CHANNEL) ? channel : channel_id,
                                     "SelectedEntity", entity, "FilterExpression", member->expression));
}

static void list_members(struct api_org *org, json_t *records)
{
    const GPtrArray *all = bus_channels(org->bus);
    for (guint i = 0; i < all->len; i++) {
        const struct event_channel *channel = all->pdata[i];
        for (guint j = 0; j < channel->members->len; j++)
            add_member(channel->members->pdata[j], records);
    }
}

/* A write replaces both options, so one that is left out is removed. */
static json_t *member_options(const json_t *metadata, GError **error)
{
    const json_t *given = json_object_get(metadata, "enrichedFields");
    g_autoptr(json_t) names = json_array();
    for (size_t i = 0; i < json_array_size(given); i++)
        json_array_append(names, json_object_get(json_array_get(given, i), "name"));
    bool all_have_names = json_is_array(given) && json_array_size(names) == json_array_size(given);
    if (given && !json_is_null(given) && !all_have_names)
        return refuse(error, SF_JSON_PARSER_ERROR,
                      "enrichedFields must be a list of objects that have a name");
    return json_pack("{sO sO?}", "enrichedFields", names, "filterExpression",
                     json_object_get(metadata, "filterExpression"));
}

/* The standard channel also has the members that `changeDataCapture` lists. */
static json_t *captured_without(const struct api_org *org, const struct object *object)
{
    json_t *rest = json_array();
    node_foreach (node_get(org->definition, "changeDataCapture"), entry)
        if (entry->value->text && channels_entity(org->meta, entry->value->text) != object)
            json_array_append_new(rest, json_string(entry->value->text));
    return rest;
}

static json_t *change_member(struct setup_write *write, GError **error)
{
    const json_t *identity = write->existing ? json_object_get(write->existing, "Metadata") : write->metadata;
    const char *entity = json_text(identity, "selectedEntity");
    const struct event_channel *channel = channels_find(write->org->bus, json_text(identity, "eventChannel"));
    const struct object *object = entity ? channels_entity(write->org->meta, entity) : NULL;
    if (!channel)
        return refuse(error, SF_INVALID_INPUT, "Unable to find the specified channel");
    if (!object || g_ascii_strcasecmp(entity, channels_event_name(object)) != 0)
        return refuse(error, SF_INVALID_INPUT, "The selectedEntity field is invalid");
    const struct member *member = channel_member(channel, object);
    if (member && !write->existing)
        return refuse(error, SF_DUPLICATE_VALUE, "This entity is already a member of the channel");

    json_t *options = write->metadata ? member_options(write->metadata, error) : json_null();
    if (!options)
        return NULL;
    json_t *change = json_pack("{s{s{s{so}}}}", "channels", channel->name, "members",
                               member ? member->key : object->name, options);
    if (!write->metadata && g_str_equal(channel->name, STANDARD_CHANNEL))
        json_object_set_new(change, "changeDataCapture", captured_without(write->org, object));
    return change;
}

static void list_enriched_fields(struct api_org *org, json_t *records)
{
    g_autoptr(json_t) members = json_array();
    list_members(org, members);
    for (size_t i = 0; i < json_array_size(members); i++) {
        const char *member_id = json_text(json_array_get(members, i), "Id");
        const json_t *fields =
            json_object_get(json_object_get(json_array_get(members, i), "Metadata"), "enrichedFields");
        for (size_t j = 0; j < json_array_size(fields); j++) {
            const char *field = json_text(json_array_get(fields, j), "name");
            g_autofree char *name = g_strconcat(member_id, field, NULL);
            char id[RECORD_ID_SIZE];
            setup_id_make(id, "0vA", name);
            json_array_append_new(
                records, json_pack("{ss ss ss}", "Id", id, "ChannelMemberId", member_id, "Field", field));
        }
    }
}

static const struct setup_type types[] = {
    {"ManagedEventSubscription", NAMES(COMMON_FIELDS, "Version"),
     NAMES("label", "topicName", "defaultReplay", "errorRecoveryReplay", "state", "version", "urls"),
     list_managed, change_managed},
    {"PlatformEventChannel", NAMES(COMMON_FIELDS, "ChannelType"), NAMES("label", "channelType", "urls"),
     list_channels, change_channel},
    {"PlatformEventChannelMember", NAMES(COMMON_FIELDS, "EventChannel", "SelectedEntity", "FilterExpression"),
     NAMES("eventChannel", "selectedEntity", "enrichedFields", "filterExpression", "urls"), list_members,
     change_member},
    {"EnrichedField", NAMES("Id", "ChannelMemberId", "Field"), NULL, list_enriched_fields},
};

const struct setup_type *setup_type_named(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_ascii_strcasecmp(types[i].name, name) == 0)
            return &types[i];
    return NULL;
}

json_t *setup_list(struct api_org *org, const struct setup_type *type)
{
    json_t *records = json_array();
    type->list(org, records);
    return records;
}

json_t *setup_find(const json_t *records, const char *field, const char *text)
{
    for (size_t i = 0; i < json_array_size(records); i++)
        if (g_ascii_strcasecmp(json_text(json_array_get(records, i), field), text) == 0)
            return json_array_get(records, i);
    return NULL;
}

void setup_open_record(GString *out, const struct setup_type *type, const json_t *values, int version)
{
    g_autofree char *url = g_strdup_printf("/services/data/v%d.0/tooling/sobjects/%s/%s", version, type->name,
                                           json_text(values, "Id"));
    jw_object(out);
    jw_put_object(out, "attributes");
    jw_put_string(out, "type", type->name);
    jw_put_string(out, "url", url);
    jw_object_end(out);
}

bool setup_refuse_type(const char *name, GError **error)
{
    g_autofree char *what = g_strdup_printf("a Tooling API type named %s", name);
    return sf_not_simulated(error, what);
}
