/* Which writes a PushTopic tells of, and in what words. */
#include "base/instant.h"
#include "base/jw.h"
#include "base/loop.h"
#include "sim/bus/bus.h"
#include "sim/streaming/internal.h"

static const char *const type_names[] = {
    [CHANGE_CREATE] = "created",
    [CHANGE_UPDATE] = "updated",
    [CHANGE_DELETE] = "deleted",
    [CHANGE_UNDELETE] = "undeleted",
};

/* A transaction that commits late may hold records of an earlier version of the object. */
static const struct field *field_in(const struct record *record, const struct field *field)
{
    const struct object *object = record->object;
    if (field->index < object->field_count && object->fields[field->index] == field)
        return field;
    const struct field *namesake = object_field(object, field->name);
    return namesake && namesake->type == field->type ? namesake : NULL;
}

static const struct value *value_in(const struct record *record, const struct field *field)
{
    static const struct value none = {VALUE_NULL};
    const struct field *own = field_in(record, field);
    return own ? &record->values[own->index] : &none;
}

static struct soql_value fetch(const void *field, void *record)
{
    return soql_value_of(value_in(record, field));
}

static bool changes_watched_field(const struct push_topic *topic, const struct change *write)
{
    for (guint i = 0; i < topic->watched->len; i++) {
        const struct field *field = topic->watched->pdata[i];
        if (!value_equal(value_in(write->before, field), value_in(write->after, field)))
            return true;
    }
    return false;
}

/* Assumption: WHERE is applied to a deleted record's last values. */
static bool is_news(const struct streaming *streaming, const struct push_topic *topic,
                    const struct change *write)
{
    if (write->after->object->slot != topic->object->slot || !topic->notifies[write->kind])
        return false;
    if (write->kind == CHANGE_UPDATE && !changes_watched_field(topic, write))
        return false;
    return soql_predicate_matches(topic->predicate, fetch, (void *)write->after,
                                  loop_calendar_ms(streaming->env.loop));
}

static void write_field(GString *out, const struct record *record, const struct field *field)
{
    const struct field *own = field_in(record, field);
    jw_key(out, field->name);
    if (!own)
        jw_null(out);
    else if (own->type == FIELD_DATE_TIME && !value_is_empty(&record->values[own->index]))
        jw_instant(out, record->values[own->index].integer);
    else
        record_write_field(out, record, own);
}

static bool selects_formula(const struct push_topic *topic)
{
    for (guint i = 0; i < topic->selected->len; i++)
        if (((const struct field *)topic->selected->pdata[i])->formula)
            return true;
    return false;
}

static void publish(const struct streaming *streaming, const struct streaming_channel *channel,
                    const struct commit *commit, const struct change *write)
{
    /* A real org takes about a second over an event, and clients that write while they subscribe rely on
     * that. A step has no origin, and its events are there when it ends. */
    if (*commit->origin)
        bus_slow_down(streaming->bus, channel->name, SECONDS(1));
    const struct push_topic *topic = channel->topic;
    g_autoptr(Record) computed = selects_formula(topic) ? record_copy(write->after) : NULL;
    if (computed)
        records_compute(streaming->records, computed, "");
    g_autoptr(GString) body = g_string_sized_new(250);
    jw_object(body);
    for (guint i = 0; i < topic->selected->len; i++) {
        if (write->kind != CHANGE_DELETE || topic->selected->pdata[i] == topic->object->id)
            write_field(body, computed ? computed : write->after, topic->selected->pdata[i]);
    }
    jw_object_end(body);
    bus_notify(
        streaming->bus,
        &(struct new_json_event){channel->name, body->str, type_names[write->kind], record_id(write->after)},
        NULL);
}

/* Records come in the order they were first written, but several events for one record come last first. */
static void publish_grouped(const struct streaming *streaming, const struct streaming_channel *channel,
                            const struct commit *commit)
{
    g_autoptr(GHashTable) news = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < commit->write_count; i++) {
        const struct change *write = &commit->writes[i];
        void *id = (void *)record_id(write->after);
        if (is_news(streaming, channel->topic, write))
            g_hash_table_insert(news, id, g_slist_prepend(g_hash_table_lookup(news, id), (void *)write));
    }
    for (size_t i = 0; i < commit->write_count; i++) {
        g_autoptr(GSList) writes = NULL;
        g_hash_table_steal_extended(news, record_id(commit->writes[i].after), NULL, (void **)&writes);
        for (GSList *link = writes; link; link = link->next)
            publish(streaming, channel, commit, link->data);
    }
}

void push_topic_notify(const struct streaming *streaming, const struct streaming_channel *channel,
                       const struct commit *commit)
{
    if (commit->write_count != commit->change_count) {
        publish_grouped(streaming, channel, commit);
        return;
    }
    for (size_t i = 0; i < commit->write_count; i++) {
        if (is_news(streaming, channel->topic, &commit->writes[i]))
            publish(streaming, channel, commit, &commit->writes[i]);
    }
}
