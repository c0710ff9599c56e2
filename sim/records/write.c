/* Create, update and upsert. Each builds the whole new record and checks it before a row is touched. */
#include "base/instant.h"
#include "sim/records/store.h"

/* Assumption: a date and time is stored to the second. */
static void overlay(struct record *record, const struct record *given)
{
    for (size_t i = 1, count = given->object->field_count; i < count; i++) {
        if (given->values[i].kind == VALUE_UNSET)
            continue;
        struct value value = given->values[i];
        const struct field *field = given->object->fields[i];
        if (field->type == FIELD_CHECKBOX && value.kind == VALUE_NULL)
            value = INTEGER_VALUE(0);
        else if (field->type == FIELD_DATE_TIME && value.kind == VALUE_INTEGER)
            value.integer -= (value.integer % SECONDS(1) + SECONDS(1)) % SECONDS(1);
        record_set(record, field, value);
    }
}

static void fill(struct record *record, const struct field *field, struct value value)
{
    if (field && value_is_empty(&record->values[field->index]))
        record_set(record, field, value);
}

static bool choose_id(const struct records *records, struct table *table, const struct record *given,
                      char id[RECORD_ID_SIZE], GError **error)
{
    const struct object *object = given->object;
    const char *wanted = record_id(given);
    if (!wanted) {
        record_id_make(id, object->prefix, table->last_serial + 1);
        return true;
    }
    if (!records->writer.system) {
        sf_fail(error, SF_INVALID_FIELD_FOR_INSERT_UPDATE, "cannot specify Id in an insert call");
        sf_blame(error, "Id");
        return false;
    }
    if (!g_str_has_prefix(wanted, object->prefix))
        return record_refuse_id(object->id, wanted, error);
    if (table_state(table, wanted) != ROW_MISSING)
        return sf_fail(error, SF_DUPLICATE_VALUE,
                       "duplicate value found: Id duplicates value on record with id: %.15s", wanted);
    g_strlcpy(id, wanted, RECORD_ID_SIZE);
    return true;
}

static struct record *build_new(const struct records *records, struct table *table,
                                const struct record *given, const char *id)
{
    const struct object *object = given->object;
    if (!table->blank)
        table->blank = derive_blank(table->object);
    struct record *built = record_copy(table->blank);
    record_set(built, object->id, TEXT_VALUE(id));
    overlay(built, given);
    if (table->has_auto_numbers)
        derive_numbers(built, table->last_serial + 1, records->time_ms);
    fill(built, object->owner, TEXT_VALUE(records->writer.user_id));
    fill(built, object->created_by, TEXT_VALUE(records->writer.user_id));
    fill(built, object->created_date, INTEGER_VALUE(records->time_ms));
    transaction_stamp(records, built, given);
    derive_fields(built, given, NULL, records->time_ms);
    return built;
}

bool records_create(struct records *records, const struct record *given, char id[RECORD_ID_SIZE],
                    GError **error)
{
    const struct object *object = given->object;
    if (object->flags & OBJECT_NO_CREATE && !records->writer.system)
        return sf_fail(error, SF_CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY, "entity type cannot be inserted: %s",
                       object->label);
    struct table *table = table_of(records, object);
    char chosen[RECORD_ID_SIZE];
    if (!choose_id(records, table, given, chosen, error) || !validate_writable(records, given, error))
        return false;
    g_autoptr(Record) created = build_new(records, table, given, chosen);
    if (!validate_record(records, created, NULL, error))
        return false;

    uint64_t serial = record_id(given) ? record_id_serial(chosen) : 0;
    table->last_serial = serial ? MAX(table->last_serial, serial) : table->last_serial + 1;
    table_insert(table, created);
    transaction_log(records, CHANGE_CREATE, NULL, g_steal_pointer(&created));
    if (id)
        memcpy(id, chosen, RECORD_ID_SIZE);
    return true;
}

/* Takes `stored`. */
static bool update_stored(struct records *records, struct record *stored, const struct record *given,
                          GError **error)
{
    g_autoptr(Record) before = stored;
    if (before->object != given->object)
        return record_refuse_id(given->object->id, record_id(before), error);
    if (record_is_deleted(before))
        return sf_refuse(error, SF_ENTITY_IS_DELETED);
    if (record_id(given) && !g_str_equal(record_id(given), record_id(before)))
        return record_refuse_write("Id", error);
    if (!validate_writable(records, given, error) ||
        !late_check(records, record_id(before), LOCK_NO_WRITE, error))
        return false;

    g_autoptr(Record) after = record_copy(before);
    overlay(after, given);
    transaction_stamp(records, after, given);
    derive_fields(after, given, before, records->time_ms);
    if (!validate_record(records, after, before, error))
        return false;
    table_update(table_of(records, after->object), after, before);
    transaction_log(records, CHANGE_UPDATE, g_steal_pointer(&before), g_steal_pointer(&after));
    return true;
}

bool records_update(struct records *records, const char *id, const struct record *given, GError **error)
{
    struct record *stored = table_load(records, id, error);
    return stored && update_stored(records, stored, given, error);
}

static bool refuse_key(const struct field *key, GError **error)
{
    if (!(key->flags & FIELD_ID_LOOKUP))
        return sf_fail(error, SF_INVALID_FIELD,
                       "Field name provided, %s is not an External ID or indexed field", key->name);
    return sf_fail(error, SF_MISSING_ARGUMENT, "%s not specified", key->name);
}

bool records_upsert(struct records *records, const struct field *key, const struct record *given,
                    char id[RECORD_ID_SIZE], bool *created, GError **error)
{
    const struct value *value = &given->values[key->index];
    bool by_id = key == given->object->id;
    if (!(key->flags & FIELD_ID_LOOKUP) || (value_is_empty(value) && !by_id))
        return refuse_key(key, error);

    g_autoptr(GPtrArray) matches = table_find(records, given->object, key, value, ROW_LIVE, 2);
    *created = by_id ? value_is_empty(value) : matches->len == 0;
    if (*created)
        return records_create(records, given, id, error);
    if (matches->len > 1) {
        sf_fail(error, SF_DUPLICATE_EXTERNAL_ID,
                "%s: more than one record found for external id field: [%s, %s]", key->label,
                record_id(matches->pdata[0]), record_id(matches->pdata[1]));
        sf_blame(error, key->name);
        return false;
    }
    struct record *stored =
        matches->len ? g_ptr_array_steal_index(matches, 0) : table_load(records, value->text, error);
    if (!stored)
        return false;
    if (id)
        memcpy(id, record_id(stored), RECORD_ID_SIZE);

    /* A key that cannot be written, such as an auto-number, only finds the record. */
    g_autoptr(Record) without_key = key->flags & FIELD_READ_ONLY ? record_copy(given) : NULL;
    if (without_key)
        record_set(without_key, key, (struct value){VALUE_UNSET});
    return update_stored(records, stored, without_key ? without_key : given, error);
}
