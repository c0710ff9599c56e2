/* The records are the truth. `channels` and the bus's topics follow them: at each commit, and after each
 * definition, whose own writes nobody hears. */
#include "sim/bus/bus.h"
#include "sim/streaming/internal.h"

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define OLDEST_API_VERSION 20.0

static void channel_clear(struct streaming_channel *channel)
{
    g_clear_pointer(&channel->name, g_free);
    g_clear_pointer(&channel->topic, push_topic_free);
    g_clear_error(&channel->fault);
}

static void channel_free(void *channel)
{
    channel_clear(channel);
    g_free(channel);
}

const struct streaming_channel *streaming_find(const struct streaming *streaming, const char *name)
{
    for (guint i = 0; i < streaming->channels->len; i++) {
        const struct streaming_channel *channel = streaming->channels->pdata[i];
        if (g_str_equal(channel->name, name))
            return channel;
    }
    return NULL;
}

static struct streaming_channel *find_by_id(const struct streaming *streaming, const char *id)
{
    for (guint i = 0; i < streaming->channels->len; i++) {
        struct streaming_channel *channel = streaming->channels->pdata[i];
        if (g_str_equal(channel->id, id))
            return channel;
    }
    return NULL;
}

static void remove_channel(struct streaming *streaming, struct streaming_channel *channel)
{
    if (channel) {
        bus_remove_topic(streaming->bus, channel->name);
        g_ptr_array_remove(streaming->channels, channel);
    }
}

static void follow_record(struct streaming *streaming, const struct record *record)
{
    bool is_topic = g_str_equal(record->object->name, PUSH_TOPIC);
    char *name = g_strconcat(is_topic ? "/topic/" : "", record_text(record, "Name"), NULL);
    struct streaming_channel *channel = find_by_id(streaming, record_id(record));
    if (!channel) {
        channel = g_new0(struct streaming_channel, 1);
        g_strlcpy(channel->id, record_id(record), sizeof channel->id);
        g_ptr_array_add(streaming->channels, channel);
        bus_add_topic(streaming->bus, name);
    } else if (!g_str_equal(channel->name, name)) {
        bus_rename_topic(streaming->bus, channel->name, name);
    }
    channel_clear(channel);
    channel->name = name;
    if (is_topic)
        channel->topic = push_topic_new(streaming->meta, record, &channel->fault);
}

static void on_commit(void *data, const struct commit *commit)
{
    struct streaming *streaming = data;
    /* As in Salesforce, a Bulk job notifies no PushTopic. */
    bool is_bulk = g_str_has_prefix(commit->origin, WRITER_ORIGIN_BULK);
    for (guint i = 0; !is_bulk && i < streaming->channels->len; i++) {
        const struct streaming_channel *channel = streaming->channels->pdata[i];
        if (channel->topic)
            push_topic_notify(streaming, channel, commit);
    }
    for (size_t i = 0; i < commit->change_count; i++) {
        const struct change *change = &commit->changes[i];
        const char *object = change->after->object->name;
        if (!g_str_equal(object, PUSH_TOPIC) && !g_str_equal(object, STREAMING_CHANNEL))
            continue;
        if (change->kind == CHANGE_DELETE)
            remove_channel(streaming, find_by_id(streaming, record_id(change->after)));
        else
            follow_record(streaming, change->after);
    }
}

static bool fail_field(GError **error, const char *field, const char *text)
{
    sf_fail(error, SF_FIELD_INTEGRITY_EXCEPTION, "%s", text);
    sf_blame(error, field);
    return false;
}

/* Assumption: the texts of the refusals here and in the next guard. */
static bool guard_push_topic(void *data, struct record *record, const struct record *before, GError **error)
{
    static const char *const operations[2][2] = {{"Extended", "Update"}, {"Create", "All"}};
    const struct streaming *streaming = data;
    const char *name = record_text(record, "Name");
    if (!name || !record_text(record, "Query") || value_is_empty(record_value(record, "ApiVersion")))
        return true; /* which leaves it to be refused as any record with a required field missing is */
    if (name[strspn(name, NAME_CHARACTERS "-.")])
        return fail_field(error, "Name", "A topic name can contain only letters, digits, _, - and .");
    if (record_number(record, "ApiVersion") <= OLDEST_API_VERSION)
        return fail_field(error, "ApiVersion", "The API version must be greater than 20.0");
    struct push_topic *topic = push_topic_new(streaming->meta, record, error);
    if (!topic)
        return false;
    push_topic_free(topic);
    bool creates = record_flag(record, "NotifyForOperationCreate");
    bool updates = record_flag(record, "NotifyForOperationUpdate");
    record_put(record, "NotifyForOperations", operations[creates][updates]);
    return true;
}

static bool guard_generic(void *data, struct record *record, const struct record *before, GError **error)
{
    const char *name = record_text(record, "Name");
    bool has_path = name && g_str_has_prefix(name, "/u/") && name[strlen("/u/")];
    if (!name || (has_path && !name[strspn(name, NAME_CHARACTERS "/")]))
        return true;
    return fail_field(
        error, "Name",
        "A streaming channel's name must start with /u/ and contain only letters, digits, _ and /");
}

struct streaming *streaming_new(const struct part_env *env, const struct meta *meta, struct records *records,
                                struct bus *bus)
{
    struct streaming *streaming = g_new0(struct streaming, 1);
    streaming->env = *env;
    streaming->meta = meta;
    streaming->records = records;
    streaming->bus = bus;
    streaming->channels = g_ptr_array_new_with_free_func(channel_free);
    records_listen(streaming->records, on_commit, streaming);
    records_set_guard(streaming->records, PUSH_TOPIC, guard_push_topic, streaming);
    records_set_guard(streaming->records, STREAMING_CHANNEL, guard_generic, streaming);
    return streaming;
}

static void streaming_free(void *self)
{
    struct streaming *streaming = self;
    node_unref(streaming->defined);
    g_ptr_array_unref(streaming->channels);
    g_free(streaming);
}

static void follow_all(struct streaming *streaming, const char *object)
{
    g_autoptr(GPtrArray) records = records_find(streaming->records, meta_object(streaming->meta, object),
                                                NULL, (struct value){VALUE_NULL});
    for (guint i = 0; i < records->len; i++)
        follow_record(streaming, records->pdata[i]);
}

static void follow_definition(void *self, const struct node *definition)
{
    struct streaming *streaming = self;
    node_unref(streaming->defined);
    streaming->defined = node_ref(definition);
    for (guint i = streaming->channels->len; i-- > 0;) {
        struct streaming_channel *channel = streaming->channels->pdata[i];
        g_autoptr(Record) stored = records_get(streaming->records, channel->id);
        if (!stored)
            remove_channel(streaming, channel);
    }
    follow_all(streaming, PUSH_TOPIC);
    follow_all(streaming, STREAMING_CHANNEL);
}

const struct part streaming_part = {
    .prepare = streaming_write_records, .commit = follow_definition, .free = streaming_free};
