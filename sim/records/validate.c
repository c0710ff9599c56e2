/* Salesforce's checks on a record. Only what a write changes is checked, so a record that an old definition
 * allowed can still be updated. Assumption: the order of the checks, which decides among several errors. */
#include "base/jw.h"
#include "sim/records/store.h"

#include <math.h>

static void list_name(GString **names, const char *name)
{
    *names = *names ? g_string_append(g_string_append(*names, ", "), name) : g_string_new(name);
}

/* Assumption: an update may repeat the value of a custom field that it cannot change, as an upsert of a child
 * repeats its master. */
static bool is_closed(const struct field *field, const struct value *value, const struct record *before)
{
    if (field->flags & FIELD_READ_ONLY)
        return true;
    if (!before || !(field->flags & FIELD_CREATE_ONLY))
        return false;
    return !(field->flags & FIELD_CUSTOM) || !value_equal(value, &before->values[field->index]);
}

bool validate_writable(const struct records *records, const struct record *given, const struct record *before,
                       GError **error)
{
    g_autoptr(GString) names = NULL;
    for (size_t i = 1, count = records->writer.system ? 0 : given->object->field_count; i < count; i++)
        if (given->values[i].kind != VALUE_UNSET &&
            is_closed(given->object->fields[i], &given->values[i], before))
            list_name(&names, given->object->fields[i]->name);
    return !names || record_refuse_write(names->str, error);
}

static bool check_required(const struct record *record, const struct record *before, GError **error)
{
    g_autoptr(GString) names = NULL;
    for (const struct field *const *field = record->object->required_fields; *field; field++) {
        bool was_missing = before && value_is_empty(&before->values[(*field)->index]);
        if (value_is_empty(&record->values[(*field)->index]) && !was_missing)
            list_name(&names, (*field)->name);
    }
    if (!names)
        return true;
    sf_fail(error, SF_REQUIRED_FIELD_MISSING, "Required fields are missing: [%s]", names->str);
    g_auto(GStrv) each = g_strsplit(names->str, ", ", -1);
    for (char **name = each; *name; name++)
        sf_blame(error, *name);
    return false;
}

static bool refuse(const struct field *field, enum sf_code code, const char *text, GError **error)
{
    sf_fail(error, code, "%s: %s: %s", field->label, sf_row(code)->text, text);
    sf_blame(error, field->name);
    return false;
}

static bool is_email(const char *text)
{
    const char *at = strchr(text, '@');
    if (!at || at == text || strchr(at + 1, '@') || strpbrk(text, " \t\r\n,;:<>()[]\\\""))
        return false;
    const char *dot = strrchr(at, '.');
    return dot && at[1] != '.' && dot[1] && !strstr(at, "..");
}

static bool check_picklist(const struct field *field, const char *text, GError **error)
{
    g_auto(GStrv) chosen = g_strsplit(text, ";", field->type == FIELD_MULTI_PICKLIST ? -1 : 1);
    for (char **value = chosen; *value; value++)
        if (!field->values || !g_strv_contains(field->values, *value))
            return refuse(field, SF_INVALID_OR_NULL_FOR_RESTRICTED_PICKLIST, *value, error);
    return true;
}

static bool check_text(const struct field *field, const char *text, GError **error)
{
    if (field->length && text[text_fitting_bytes(text, (size_t)field->length)]) {
        g_autofree char *shown = g_strdup_printf("%s (max length=%d)", text, field->length);
        return refuse(field, SF_STRING_TOO_LONG, shown, error);
    }
    if (field->type == FIELD_EMAIL && !is_email(text))
        return refuse(field, SF_INVALID_EMAIL_ADDRESS, text, error);
    return !(field->flags & FIELD_RESTRICTED) || check_picklist(field, text, error);
}

static bool is_in_range(const struct field *field, double number)
{
    if (field->compound)
        return fabs(number) <= (g_str_equal(field->member_name, "Latitude") ? 90 : 180);
    return fabs(number) < pow(10, field->precision - field->scale);
}

bool validate_value(const struct field *field, const struct value *value, GError **error)
{
    if (value->kind == VALUE_TEXT)
        return check_text(field, value->text, error);
    if (value_is_empty(value) || !field->precision ||
        is_in_range(field, value->kind == VALUE_NUMBER ? value->number : (double)value->integer))
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    value_write_text(text, field->type, value);
    return refuse(field, SF_NUMBER_OUTSIDE_VALID_RANGE, text->str, error);
}

static bool check_reference(struct records *records, const struct field *field, const char *id,
                            GError **error)
{
    if (!field->reference_to ||
        (strcmp(field->reference_to[0], "User") == 0 && strcmp(id, records->writer.user_id) == 0))
        return true;
    const struct object *target = meta_object_of_id(records->meta, id);
    if (!target || !field_refers_to(field, target))
        return !meta_object(records->meta, field->reference_to[0]) || record_refuse_id(field, id, error);
    if (records->writer.system && records_may_lack(target))
        return true;
    switch (table_state(table_named(records, target), id)) {
    case ROW_MISSING:
        return sf_fail(error, SF_INSUFFICIENT_ACCESS_ON_CROSS_REFERENCE_ENTITY,
                       "insufficient access rights on cross-reference id: %.15s", id);
    case ROW_DELETED:
        return sf_refuse(error, SF_ENTITY_IS_DELETED);
    default:
        return late_check(records, id, LOCK_NO_REFERENCE, error);
    }
}

bool validate_unique(struct records *records, const struct record *record, const struct field *field,
                     GError **error)
{
    const struct value *value = &record->values[field->index];
    if (!(field->flags & FIELD_UNIQUE) || value_is_empty(value))
        return true;
    g_autoptr(GPtrArray) holders = table_find(records, record->object, field, value, ROW_LIVE, 2);
    for (guint i = 0; i < holders->len; i++)
        if (!g_str_equal(record_id(holders->pdata[i]), record_id(record)))
            return sf_fail(error, SF_DUPLICATE_VALUE,
                           "duplicate value found: %s duplicates value on record with id: %.15s", field->name,
                           record_id(holders->pdata[i]));
    return late_check_unique(records, record, field, error);
}

/* Assumption: the error, and that a custom lookup may lead back to its record, if not directly. */
static bool check_hierarchy(struct records *records, const struct record *record, const struct field *field,
                            GError **error)
{
    enum { MAX_ANCESTORS = 2000 };
    if (field_is_polymorphic(field) || !field_refers_to(field, record->object) || field->save_formula)
        return true;
    g_autoptr(Record) ancestor = NULL;
    const struct value *parent = &record->values[field->index];
    for (int left = field->flags & FIELD_CUSTOM ? 1 : MAX_ANCESTORS; left && !value_is_empty(parent);
         left--) {
        if (g_str_equal(parent->text, record_id(record))) {
            sf_refuse(error, SF_CIRCULAR_DEPENDENCY);
            sf_blame(error, field->name);
            return false;
        }
        struct record *next = table_load(records, parent->text, NULL);
        if (!next)
            break;
        g_clear_pointer(&ancestor, record_free);
        ancestor = next;
        parent = &ancestor->values[field->index];
    }
    return true;
}

/* Standard objects that join two records, each pair of which they join only once. The lookups never change.
 */
static const struct unique_pair {
    const char *object, *lookup, *other;
    enum sf_code code;
    const char *message;
} unique_pairs[] = {
    {"PricebookEntry", "Product2Id", "Pricebook2Id", SF_FIELD_INTEGRITY_EXCEPTION,
     "This price definition already exists in this price book"},
    {"CampaignMember", "ContactId", "CampaignId", SF_DUPLICATE_VALUE, "Already a campaign member."},
    {"CampaignMember", "LeadId", "CampaignId", SF_DUPLICATE_VALUE, "Already a campaign member."},
};

static bool is_paired(struct records *records, const struct record *record, const struct unique_pair *pair)
{
    const struct field *lookup = object_field(record->object, pair->lookup);
    const struct value *id = &record->values[lookup->index];
    if (value_is_empty(id))
        return false;
    g_autoptr(GPtrArray) siblings = table_find(records, record->object, lookup, id, ROW_LIVE, G_MAXUINT);
    for (guint i = 0; i < siblings->len; i++)
        if (value_equal(record_value(siblings->pdata[i], pair->other), record_value(record, pair->other)))
            return true;
    return false;
}

/* Loaded records are spared, since an org with several currencies has a price in each. */
static bool check_pairs(struct records *records, const struct record *record, GError **error)
{
    bool may_join = (record->object->flags & (OBJECT_BUILT_IN | OBJECT_CORE)) == OBJECT_BUILT_IN;
    for (size_t i = 0; may_join && !records->writer.quiet && i < G_N_ELEMENTS(unique_pairs); i++) {
        const struct unique_pair *pair = &unique_pairs[i];
        if (g_str_equal(pair->object, record->object->name) && is_paired(records, record, pair))
            return sf_fail(error, pair->code, "%s", pair->message);
    }
    return true;
}

static bool pass_guard(const struct records *records, struct record *record, const struct record *before,
                       GError **error)
{
    for (guint i = 0; i < records->guards->len; i++) {
        const struct save_guard *guard = &g_array_index(records->guards, struct save_guard, i);
        if (strcmp(guard->object, record->object->name) == 0)
            return guard->call(guard->data, record, before, error);
    }
    return true;
}

static bool check_record_type(const struct record *record, const struct field *field, GError **error)
{
    const char *id = record->values[field->index].text;
    for (const struct record_type *type = record->object->record_types; type->id; type++)
        if (type->is_active && g_str_equal(type->id, id))
            return true;
    sf_fail(error, SF_INVALID_CROSS_REFERENCE_KEY,
            "Record Type ID: this ID value isn't valid for the user: %s", id);
    sf_blame(error, field->name);
    return false;
}

/* `is_new` says that nothing can refer to the record yet. */
static bool check_field(struct records *records, const struct record *record, const struct field *field,
                        bool is_new, GError **error)
{
    const struct value *value = &record->values[field->index];
    if (field->formula)
        return true;
    if (field->type == FIELD_LOOKUP && record->object->record_types &&
        g_str_equal(field->name, "RecordTypeId"))
        return records->writer.system || check_record_type(record, field, error);
    if (field->type == FIELD_LOOKUP)
        return check_reference(records, field, value->text, error) &&
               (is_new || check_hierarchy(records, record, field, error));
    return validate_value(field, value, error) &&
           (!(field->flags & FIELD_UNIQUE) || validate_unique(records, record, field, error));
}

bool validate_record(struct records *records, struct record *record, const struct record *before,
                     GError **error)
{
    if (!compute_rules(records, record, before, error) || !check_required(record, before, error))
        return false;
    for (size_t i = 1, count = record->object->field_count; i < count; i++) {
        const struct value *value = &record->values[i];
        if (!value_is_empty(value) && !(before && value_equal(value, &before->values[i])) &&
            !check_field(records, record, record->object->fields[i], !before, error))
            return false;
    }
    return (before || check_pairs(records, record, error)) && pass_guard(records, record, before, error);
}
