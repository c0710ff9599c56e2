/* Roll-up summaries. Their values are stored, and a write of a child saves the parent whose totals it
 * changes, so the parent's rules apply and it raises a change event. Most writes adjust a total without
 * reading the other children.
 */
#include "sim/records/store.h"

#include <math.h>

enum { MAX_CHAIN = 8 };

static double number_of(struct value value)
{
    return value.kind == VALUE_INTEGER  ? (double)value.integer
           : value.kind == VALUE_NUMBER ? value.number
                                        : 0;
}

static struct value value_for(const struct field *field, double number)
{
    if (field->type == FIELD_CHECKBOX)
        return INTEGER_VALUE(number != 0);
    return field_kind(field) == VALUE_NUMBER ? NUMBER_VALUE(number) : INTEGER_VALUE(llround(number));
}

static const char *parent_of(const struct summary *summary, const struct record *child)
{
    const struct value *id = child ? &child->values[summary->lookup->index] : NULL;
    return id && !value_is_empty(id) && g_str_has_prefix(id->text, summary->parent->prefix) ? id->text : NULL;
}

/* What a child, which may be NULL, adds to the total of the parent with this ID; null if nothing. */
static struct value share_of(struct records *records, const struct summary *summary,
                             const struct record *child, const char *parent)
{
    struct value counts = INTEGER_VALUE(g_strcmp0(parent_of(summary, child), parent) == 0),
                 share = INTEGER_VALUE(1);
    if (counts.integer && summary->where)
        compute(records, summary->where, child, NULL, &counts, records->formula_text);
    if (counts.integer && summary->value)
        compute(records, summary->value, child, NULL, &share, records->formula_text);
    return counts.integer ? share : NULL_VALUE;
}

static struct value include(const struct summary *summary, struct value total, struct value share)
{
    enum roll_up_function function = summary->roll_up->function;
    if (function <= ROLL_UP_SUM)
        return value_for(summary->field, formula_add(number_of(total), number_of(share)));
    if (value_is_empty(&total) || value_is_empty(&share))
        return value_is_empty(&total) ? share : total;
    return (number_of(share) < number_of(total)) == (function == ROLL_UP_MIN) ? share : total;
}

static struct value total_afresh(struct records *records, const struct summary *summary, const char *parent)
{
    g_autoptr(GPtrArray) children =
        table_find(records, summary->child, summary->lookup, &TEXT_VALUE(parent), ROW_LIVE, G_MAXUINT);
    struct value total = include(summary, NULL_VALUE, NULL_VALUE);
    for (guint i = 0; i < children->len; i++)
        total = include(summary, total, share_of(records, summary, children->pdata[i], parent));
    return total;
}

/* The parent's total once a child's share has changed from `lost` to `gained`. */
static struct value total_after(struct records *records, const struct summary *summary,
                                const struct record *parent, struct value lost, struct value gained)
{
    const struct field *field = summary->field;
    struct value total = parent->values[field->index];
    bool is_additive = field->roll_up->function <= ROLL_UP_SUM;
    bool may_be_typed_in = field->roll_up->once;
    bool loses_unknown =
        !value_is_empty(&lost) && (is_additive ? field->type == FIELD_CHECKBOX : value_equal(&lost, &total));
    if (may_be_typed_in || loses_unknown)
        return total_afresh(records, summary, record_id(parent));
    if (is_additive)
        total = include(summary, total, NUMBER_VALUE(-number_of(lost)));
    return include(summary, total, gained);
}

/* Changes all the totals of one parent in one save. */
static bool update_parent(struct records *records, const char *id, const struct record *before,
                          const struct record *after, GError **error)
{
    const GArray *summaries = automation_of(records, (after ? after : before)->object)->summaries;
    g_autoptr(Record) parent = table_load(records, id, NULL);
    if (!parent || record_is_deleted(parent))
        return true;
    g_autoptr(Record) given = record_new(parent->object);
    bool has_changed = false;
    for (guint i = 0; i < summaries->len; i++) {
        const struct summary *summary = &g_array_index(summaries, struct summary, i);
        struct value lost = share_of(records, summary, before, id),
                     gained = share_of(records, summary, after, id);
        if (summary->parent != parent->object || value_equal(&lost, &gained))
            continue;
        struct value total = total_after(records, summary, parent, lost, gained);
        has_changed |= !value_equal(&total, &parent->values[summary->field->index]);
        record_set(given, summary->field, total);
    }
    /* A loaded parent keeps the timestamps that its file gave it. */
    const struct field *stamps[] = {parent->object->modified_date, parent->object->modified_by,
                                    parent->object->modstamp};
    for (size_t i = 0; records->writer.quiet && i < G_N_ELEMENTS(stamps); i++)
        if (stamps[i])
            record_set(given, stamps[i], parent->values[stamps[i]->index]);
    return !has_changed || save_derived(records, g_steal_pointer(&parent), given, NULL, error);
}

bool roll_up_concerns(struct records *records, const struct record *child)
{
    const GArray *summaries = child ? automation_of(records, child->object)->summaries : NULL;
    for (guint i = 0; summaries && i < summaries->len; i++)
        if (parent_of(&g_array_index(summaries, struct summary, i), child))
            return true;
    return false;
}

bool roll_up_child(struct records *records, const struct record *before, const struct record *after,
                   GHashTable *spared, GError **error)
{
    const GArray *summaries = automation_of(records, (after ? after : before)->object)->summaries;
    g_autoptr(GPtrArray) done = g_ptr_array_new();
    for (guint i = 0; i < 2 * summaries->len; i++) {
        const char *id = parent_of(&g_array_index(summaries, struct summary, i / 2), i % 2 ? after : before);
        bool is_spared = id && spared && g_hash_table_contains(spared, id);
        if (!id || is_spared || g_ptr_array_find_with_equal_func(done, id, g_str_equal, NULL))
            continue;
        g_ptr_array_add(done, (char *)id);
        if (!update_parent(records, id, before, after, error))
            return false;
    }
    return true;
}

static const struct summary *summary_of(struct records *records, const struct field *field)
{
    const struct object *child = field->roll_up ? meta_object(records->meta, field->roll_up->child) : NULL;
    const GArray *summaries = child ? automation_of(records, child)->summaries : NULL;
    for (guint i = 0; summaries && i < summaries->len; i++)
        if (g_array_index(summaries, struct summary, i).field == field)
            return &g_array_index(summaries, struct summary, i);
    return NULL;
}

/* A date that was loaded with the record counts too, since its children may have been left behind. */
struct value roll_up_read(struct records *records, const struct record *parent, const struct field *field)
{
    struct value total = field->type == FIELD_CHECKBOX ? INTEGER_VALUE(0) : parent->values[field->index];
    for (const struct roll_up *each = field->read_roll_ups; each->child; each++) {
        const struct object *child = meta_object(records->meta, each->child);
        if (!child || !table_most_rows(records, child))
            continue;
        const GArray *summaries = automation_read_summaries(records, child);
        for (guint i = 0; i < summaries->len; i++) {
            const struct summary *summary = &g_array_index(summaries, struct summary, i);
            if (summary->field == field && summary->roll_up == each)
                total = include(summary, total, total_afresh(records, summary, record_id(parent)));
        }
    }
    return total;
}

bool roll_up_owns(struct records *records, const struct field *field)
{
    return !field->roll_up->once && summary_of(records, field);
}

bool roll_up_refresh(struct records *records, struct record *parent)
{
    bool has_changed = false;
    for (size_t i = 0; i < parent->object->field_count; i++) {
        const struct field *field = parent->object->fields[i];
        if (!field->roll_up || !roll_up_owns(records, field))
            continue;
        struct value total = total_afresh(records, summary_of(records, field), record_id(parent));
        has_changed |= !value_equal(&total, &parent->values[i]);
        record_set(parent, field, total);
    }
    if (has_changed)
        table_update(table_of(records, parent->object), parent, NULL);
    return has_changed;
}

static bool has_own_roll_ups(const struct object *object)
{
    for (size_t i = 0; object->flags & OBJECT_HAS_ROLL_UPS && i < object->field_count; i++)
        if (object->fields[i]->roll_up && object->fields[i]->origin.at)
            return true;
    return false;
}

/* A roll-up may sum up another, so this goes round until nothing changes. */
void roll_up_refresh_all(struct records *records)
{
    bool has_changed = true;
    for (int round = 0; has_changed && round < MAX_CHAIN; round++) {
        has_changed = false;
        for (size_t i = 0; i < meta_count(records->meta); i++) {
            const struct object *object = meta_at(records->meta, i);
            g_autoptr(GPtrArray) parents = has_own_roll_ups(object)
                                               ? table_find(records, object, NULL, NULL, ROW_LIVE, G_MAXUINT)
                                               : NULL;
            for (guint k = 0; parents && k < parents->len; k++)
                has_changed |= roll_up_refresh(records, parents->pdata[k]);
        }
    }
}
