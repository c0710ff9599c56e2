#include "sim/bus/emit_change.h"

#include "base/instant.h"
#include "sim/auth/auth.h"
#include "sim/bus/changes.h"
#include "sim/bus/step_args.h"

struct change_draft {
    struct record *values;
    struct change_marks *marks;
    bool checking;
};

void emitted_header_clear(struct emitted_header *emitted)
{
    g_clear_pointer(&emitted->record_ids, g_ptr_array_unref);
}

static const struct field *need_field(const struct object *object, const char *path, const struct node *at,
                                      GError **error)
{
    const struct field *field = payload_field(object, path);
    if (!field)
        return object_need_field(object, path, at, error);
    if (!(field->flags & FIELD_NOT_IN_EVENTS))
        return field;
    node_fail(at, error, "change events do not have the field %s", field->name);
    return NULL;
}

/* Text is kept as it is, white space and all. */
static bool read_value(const struct change_draft *draft, const struct field *field, const struct node *value,
                       GError **error)
{
    if (node_is(value, NODE_NULL) || (draft->checking && step_is_template(value)))
        return true;
    if (!node_is(value, NODE_SCALAR) || field->member_count)
        return node_fail(value, error, "%s takes %s", field->name,
                         field->member_count ? "a mapping of its members" : "a single value");
    if (field_kind(field) == VALUE_TEXT) {
        record_set(draft->values, field, (struct value){VALUE_TEXT, .text = value->text});
        return true;
    }
    g_autoptr(GError) refusal = NULL;
    return record_parse(draft->values, field, value->text, &refusal) ||
           node_fail(value, error, "%s", refusal->message);
}

static bool read_fields(const struct change_draft *draft, const struct node *fields,
                        const struct field *compound, GError **error)
{
    const struct object *object = draft->values->object;
    node_foreach (fields, entry) {
        g_autofree char *path =
            compound ? g_strjoin(".", compound->name, entry->key->text, NULL) : g_strdup(entry->key->text);
        const struct field *field = need_field(object, path, entry->key, error);
        if (!field)
            return false;
        if (field->member_count && node_is(entry->value, NODE_MAP)) {
            if (!read_fields(draft, entry->value, field, error))
                return false;
            continue;
        }

        const struct node *diff = node_is(entry->value, NODE_MAP) ? node_get(entry->value, "diff") : NULL;
        if (!read_value(draft, field, diff ? diff : entry->value, error))
            return false;
        payload_mark(draft->marks->shown, object, field);
        payload_mark(draft->marks->lists[LIST_CHANGED], object, field);
        if (diff)
            payload_mark(draft->marks->lists[LIST_DIFF], object, field);
        if (node_is(entry->value, NODE_NULL))
            payload_mark(draft->marks->lists[LIST_NULLED], object, field);
    }
    return true;
}

/* Replaces what the fields imply, if the list is given or the event is no update. */
static bool read_list(const struct change_draft *draft, const struct node *names, bool is_update,
                      field_marks *marks, GError **error)
{
    if (!is_update || node_is(names, NODE_LIST))
        memset(marks, 0, draft->marks->count * sizeof *marks);
    node_foreach (names, entry) {
        const struct field *field =
            need_field(draft->values->object, node_text(entry->value, NULL, ""), entry->value, error);
        if (!field)
            return false;
        payload_mark(marks, draft->values->object, field);
    }
    return true;
}

static int64_t read_commit_time(struct bus *bus, const struct node *given)
{
    int64_t ms;
    if (node_is(given, NODE_SCALAR) && node_as_integer(given, &ms))
        return ms;
    return node_instant_ms(given, NULL, bus_now_ms(bus) / SECONDS(1) * SECONDS(1));
}

static bool read_header(struct bus *bus, const struct node *args, struct emitted_header *emitted,
                        GError **error)
{
    struct change_header *header = &emitted->header;
    header->type = (enum change_type)node_word(args, "changeType", change_type_names, TYPE_UPDATE);
    emitted->record_ids = g_ptr_array_new();
    node_foreach (node_get(args, "recordIds"), entry)
        g_ptr_array_add(emitted->record_ids, (void *)node_text(entry->value, NULL, ""));
    if (!node_is(node_get(args, "recordIds"), NODE_LIST)) {
        if (header->type == TYPE_GAP_OVERFLOW)
            g_ptr_array_add(emitted->record_ids, OVERFLOW_RECORD_ID);
        else if (!node_get(args, "bytes") && !node_get(args, "truncate"))
            return node_fail(args, error, "a change event needs `recordIds`");
    }

    header->record_ids = (const char *const *)emitted->record_ids->pdata;
    header->record_count = emitted->record_ids->len;
    header->origin = node_text(args, "changeOrigin", "");
    header->transaction_key = node_text(args, "transactionKey", emitted->transaction_key);
    header->sequence_number = (int32_t)node_integer(args, "sequenceNumber", 1);
    header->commit_ms = read_commit_time(bus, node_get(args, "commitTimestamp"));
    header->commit_user = node_text(args, "commitUser", auth_user_at(bus->auth, 0)->id);
    return true;
}

bool emit_change(struct bus *bus, const struct node *args, bool checking, struct emitted_header *emitted,
                 GString *payload, GError **error)
{
    struct change_header *header = &emitted->header;
    g_autoptr(Record) values = record_new(header->object);
    g_auto(ChangeMarks) marks = change_marks_new(header->object);
    struct change_draft draft = {.values = values, .marks = &marks, .checking = checking};
    if (!read_header(bus, args, emitted, error) ||
        !read_fields(&draft, node_get(args, "fields"), NULL, error))
        return false;
    for (size_t list = 0; list < LIST_COUNT; list++)
        if (!read_list(&draft, node_get(args, header_field_names[HEADER_NULLED_FIELDS + list]),
                       header->type == TYPE_UPDATE, marks.lists[list], error))
            return false;

    if (!checking) {
        changes_make_transaction_key(bus, emitted->transaction_key);
        header->commit_number = node_integer(args, "commitNumber", changes_next_commit_number(bus));
    }
    payload_put_header(payload, header);
    payload_put_change(payload, values, &marks);
    return true;
}
