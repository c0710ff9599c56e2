#include "sim/bus/changes.h"

#include "base/instant.h"
#include "base/journal.h"
#include "sim/auth/auth.h"
#include "sim/bus/channels.h"
#include "sim/bus/state.h"
#include "sim/bus/text_diff.h"
#include "wire/entry.h"

enum {
    JOURNAL_MAX_CHANGES = 200,
    OVERFLOW_CHANGES = 100000,
    MERGE_MAX_RECORDS = 10000, /* Assumption: the most that one event names */
    HEADER_ALLOWANCE = 512,    /* of an event's bytes, apart from its record IDs */
};

struct change_link {
    const struct change *change;
    struct change_link *next;
};

/* One event in the making: records of one object with the very same change. */
struct change_group {
    const struct object *object;
    enum change_type type;
    struct avro_span body; /* the payload from the header's lists on */
    struct change_link *first, *last;
    size_t count; /* none for an overflow */
};

/* There is room for a group and a link for each change. */
struct change_capture {
    struct bus *bus;
    struct change_group *groups;
    size_t group_count;
    struct change_link *links;
    size_t link_count;
    GStringChunk *bodies;
    GHashTable *open; /* the groups that another record may join; NULL if there is no other */
    int64_t counted;
};

/* A word at a time, which g_string_hash is not. */
static guint hash_group(const void *group)
{
    struct avro_span body = ((const struct change_group *)group)->body;
    uint64_t hash = 0, word = 0;
    for (size_t i = 0; body.size >= sizeof word && i < body.size; i += sizeof word) {
        memcpy(&word, body.data + MIN(i, body.size - sizeof word), sizeof word);
        hash = (hash ^ hash >> 32 ^ word) * 0x9E3779B97F4A7C15;
    }
    return (guint)(hash >> 32);
}

static gboolean same_group(const void *first, const void *second)
{
    const struct change_group *a = first;
    const struct change_group *b = second;
    return a->object == b->object && a->type == b->type && a->body.size == b->body.size &&
           memcmp(a->body.data, b->body.data, a->body.size) == 0;
}

/* LastModifiedDate counts as changed even within the same second. */
static inline bool mark_if_changed(const struct change *change, const struct field *field,
                                   struct change_marks *marks, size_t index, field_marks mark)
{
    const struct value *after = &change->after->values[field->index];
    if (field != change->after->object->modified_date &&
        value_equal(&change->before->values[field->index], after))
        return false;
    marks->lists[LIST_CHANGED][index] |= mark;
    marks->shown[index] |= field->compound && field->compound->type == FIELD_GEOLOCATION ? MARK_FIELD : mark;
    if (value_is_empty(after))
        marks->lists[LIST_NULLED][index] |= mark;
    return true;
}

/* Returns how many changes it counts as, towards an overflow. */
static int64_t mark_change(const struct change *change, struct change_marks *marks)
{
    int64_t changed = 0;
    if (change->kind == CHANGE_CREATE || change->kind == CHANGE_UNDELETE)
        for (size_t i = 1, count = marks->count; i < count; i++)
            marks->shown[i] = MARK_FIELD;
    for (size_t i = 1; change->kind == CHANGE_UPDATE && i < marks->count; i++) {
        const struct field *field = change->after->object->event_fields[i - 1];
        if (!field->member_count)
            changed += mark_if_changed(change, field, marks, i, MARK_FIELD);
        else
            for (size_t member = 0; member < field->member_count; member++)
                changed += mark_if_changed(change, field->members[member], marks, i, mark_member(member));
    }
    return MAX(changed, 1);
}

/* A copy of the record with diffs in place of long texts, or NULL if none is worth it. */
static struct record *substitute_diffs(const struct change *change, struct change_marks *marks)
{
    struct record *copy = NULL;
    for (size_t i = 1; i < marks->count && change->kind == CHANGE_UPDATE; i++) {
        if (!marks->shown[i])
            continue;
        const struct field *field = change->after->object->event_fields[i - 1];
        const struct value *before = &change->before->values[field->index];
        const struct value *after = &change->after->values[field->index];
        bool is_long = field->type == FIELD_LONG_TEXT || field->type == FIELD_RICH_TEXT;
        if (!is_long || value_is_empty(before) || value_is_empty(after))
            continue;
        g_autofree char *diff = text_diff(before->text, after->text);
        if (!diff)
            continue;
        if (!copy)
            copy = record_copy(change->after);
        record_set(copy, field, (struct value){VALUE_TEXT, .text = diff});
        marks->lists[LIST_DIFF][i] = MARK_FIELD;
    }
    return copy;
}

/* `member` is the channel member to enrich it for, or NULL. Returns what mark_change() does. */
static int64_t put_body(GString *out, const struct change *change, const struct member *member)
{
    g_auto(ChangeMarks) marks = change_marks_new(change->after->object);
    int64_t count = mark_change(change, &marks);
    g_autoptr(Record) with_diffs = substitute_diffs(change, &marks);
    if (member)
        member_enrich(member, change->after->object, marks.shown);
    payload_put_change(out, with_diffs ? with_diffs : change->after, &marks);
    return count;
}

static void make_gap(struct change_group *group, enum change_type type, GString *body)
{
    g_auto(ChangeMarks) nothing = change_marks_new(group->object);
    payload_put_change(g_string_truncate(body, 0), NULL, &nothing);
    group->type = type;
    group->body = span_of_string(body);
}

static bool has_room(const struct change_group *group, size_t records)
{
    return records <= MERGE_MAX_RECORDS &&
           HEADER_ALLOWANCE + records * RECORD_ID_SIZE + group->body.size <= EVENT_MAX_BYTES;
}

static struct change_group *open_group(struct change_capture *capture, const struct change_group *draft)
{
    struct change_group *group = &capture->groups[capture->group_count++];
    *group = *draft;
    group->body.data = g_string_chunk_insert_len(capture->bodies, draft->body.data, (gssize)draft->body.size);
    if (capture->open)
        g_hash_table_add(capture->open, group);
    return group;
}

static void add_change(struct change_capture *capture, const struct change *change)
{
    GString *body = g_string_truncate(capture->bus->payload, 0);
    if (capture->counted <= OVERFLOW_CHANGES)
        capture->counted += put_body(body, change, NULL);
    struct change_group draft = {change->after->object, (enum change_type)change->kind, span_of_string(body)};
    if (capture->counted > OVERFLOW_CHANGES)
        make_gap(&draft, TYPE_GAP_OVERFLOW, body);
    else if (!has_room(&draft, 1))
        make_gap(&draft, TYPE_GAP + draft.type, body);

    struct change_group *group = capture->open ? g_hash_table_lookup(capture->open, &draft) : NULL;
    if (!group || !has_room(group, group->count + 1))
        group = open_group(capture, &draft);
    if (group->type == TYPE_GAP_OVERFLOW)
        return;
    struct change_link *link = &capture->links[capture->link_count++];
    *link = (struct change_link){change};
    *(group->count++ ? &group->last->next : &group->first) = link;
    group->last = link;
}

/* A channel that enriches gets an event for each record of the group, all with one replay ID. */
static void post_enriched(struct bus *bus, const struct change_group *group, const struct member *member,
                          struct new_event new_event)
{
    struct change_header header = *new_event.header;
    const char *const *record_ids = header.record_ids;
    g_autoptr(GPtrArray) topics = g_ptr_array_new();
    g_ptr_array_add(topics, member->channel->topic);
    header.record_count = 1;
    new_event.header = &header;
    for (const struct change_link *link = group->first; link; link = link->next) {
        header.record_ids = record_ids++;
        payload_put_header(g_string_truncate(bus->payload, 0), &header);
        put_body(bus->payload, link->change, member);
        new_event.payload = span_of_string(bus->payload);
        if (member_admits(member, &new_event))
            bus_post(bus, &new_event, topics, NULL);
    }
}

static void post_group(struct bus *bus, const struct change_group *group, struct change_header header)
{
    header.object = group->object;
    header.type = group->type;
    header.record_count = MAX(group->count, 1);
    g_autofree const char **record_ids = g_new(const char *, header.record_count);
    record_ids[0] = OVERFLOW_RECORD_ID;
    const char **next_id = record_ids;
    for (const struct change_link *link = group->first; link; link = link->next)
        *next_id++ = record_id(link->change->after);
    header.record_ids = record_ids;

    payload_put_header(g_string_truncate(bus->payload, 0), &header);
    jw_append(bus->payload, group->body.data, group->body.size);
    struct new_event new_event = {bus_schema_of(bus, group->object), span_of_string(bus->payload), &header};
    if (group->type != TYPE_UPDATE && group->type != TYPE_DELETE) {
        bus_route(bus, &new_event, NULL);
        return;
    }

    const struct route_plan *plan = channels_plan(bus, group->object->name);
    struct bus_receipt receipt;
    bus_post(bus, &new_event, plan->topics, &receipt);
    new_event.replay_id = receipt.replay_id;
    for (guint i = 0; i < plan->tailored->len; i++)
        post_enriched(bus, group, plan->tailored->pdata[i], new_event);
}

int64_t changes_next_commit_number(struct bus *bus)
{
    const int64_t ns_per_ms = 1000000;
    int64_t now_ns = CLAMP(bus_now_ms(bus), 0, INT64_MAX / ns_per_ms - 1000) * ns_per_ms;
    bus->last_commit_number = MAX(now_ns, bus->last_commit_number) + 1;
    return bus->last_commit_number;
}

/* Every real key that has been seen starts with three zeros. */
void changes_make_transaction_key(struct bus *bus, char key[RNG_UUID_SIZE])
{
    rng_uuid(bus->env.rng, key);
    key[0] = key[1] = key[2] = '0';
}

static void journal_commit(struct bus *bus, const struct commit *commit, const char *key)
{
    GString *entry = journal_begin(bus->env.journal, ENTRY_WRITTEN);
    jw_put_string(entry, "transactionKey", key);
    jw_put_integer(entry, "records", (int64_t)commit->change_count);
    jw_put_array(entry, "changes");
    for (size_t i = 0; i < MIN(commit->change_count, JOURNAL_MAX_CHANGES); i++) {
        const struct change *change = &commit->changes[i];
        jw_object(entry);
        jw_put_string(entry, "object", change->after->object->name);
        jw_put_string(entry, "id", record_id(change->after));
        jw_put_string(entry, "operation", change_type_names[change->kind]);
        jw_object_end(entry);
    }
    jw_array_end(entry);
    journal_end(bus->env.journal);
}

void changes_capture(void *bus, const struct commit *commit)
{
    if (!commit->change_count)
        return;
    char key[RNG_UUID_SIZE];
    changes_make_transaction_key(bus, key);
    journal_commit(bus, commit, key);

    g_autofree struct change_group *groups = g_new(struct change_group, commit->change_count);
    g_autofree struct change_link *links = g_new(struct change_link, commit->change_count);
    g_autoptr(GStringChunk) bodies = g_string_chunk_new(commit->change_count > 1 ? 16384 : 512);
    g_autoptr(GHashTable) open = commit->change_count > 1 ? g_hash_table_new(hash_group, same_group) : NULL;
    struct change_capture capture = {bus, groups, .links = links, .bodies = bodies, .open = open};
    const struct object *latest[2] = {0}; /* of the objects that are not captured, and of those that are */
    for (size_t i = 0; i < commit->change_count; i++) {
        const struct object *object = commit->changes[i].after->object;
        if (object != latest[false] && object != latest[true])
            latest[channels_plan(bus, object->name) != NULL] = object;
        if (object == latest[true])
            add_change(&capture, &commit->changes[i]);
    }
    if (!capture.group_count)
        return;

    struct change_header header = {.origin = commit->origin,
                                   .transaction_key = key,
                                   .commit_ms = commit->time_ms,
                                   .commit_number = changes_next_commit_number(bus),
                                   .commit_user = commit->user_id};
    for (size_t i = 0; i < capture.group_count; i++) {
        header.sequence_number++;
        post_group(bus, &groups[i], header);
    }
}

void changes_announce_conversion(struct bus *bus, const struct object *object)
{
    if (!channels_plan(bus, object->name))
        return;
    char key[RNG_UUID_SIZE];
    changes_make_transaction_key(bus, key);
    g_autofree char *wildcard = g_strconcat(object->prefix, "*", NULL);
    struct change_header header = {.object = object,
                                   .record_ids = (const char *const[]){wildcard},
                                   .record_count = 1,
                                   .type = TYPE_UPDATE,
                                   .origin = "",
                                   .transaction_key = key,
                                   .sequence_number = 1,
                                   .commit_ms = bus_now_ms(bus) / SECONDS(1) * SECONDS(1),
                                   .commit_number = changes_next_commit_number(bus),
                                   .commit_user = auth_user_at(bus->auth, 0)->id};
    g_auto(ChangeMarks) nothing = change_marks_new(object);
    payload_put_header(g_string_truncate(bus->payload, 0), &header);
    payload_put_change(bus->payload, NULL, &nothing);
    bus_route(bus,
              &(struct new_event){bus_schema_of(bus, object), span_of_string(bus->payload), &header,
                                  .unfiltered = true},
              NULL);
}
