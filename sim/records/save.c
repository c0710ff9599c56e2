/* The save pipeline. Every create and update, from any API, step or file, passes the same phases in
 * Salesforce's order:
 *
 *   parse      the caller turns its input into a record of given values (record.h)
 *   authorize  the writer may make this write, to these fields
 *   default    the whole record is built: defaults or stored values, the given ones, and what follows
 *   validate   required fields, lengths, lookups, unique values, validation rules and the object's guard
 *   write      the row is stored
 *   derive     other records follow: roll-up summaries, and the document of a new file
 *   publish    the write joins the transaction's log, which listeners hear at commit
 *
 * Nothing is touched before `write`, so only a save that has something to derive needs a savepoint. Formula
 * fields are no part of a save: they are computed when they are read. */
#include "base/instant.h"
#include "sim/records/store.h"

struct save {
    struct records *records;
    struct table *table;
    const struct record *given;
    struct record *before; /* NULL for a create */
    struct record *record; /* as it will be stored */
    char id[RECORD_ID_SIZE];
    bool is_derived; /* the org makes it itself */
    bool has_savepoint;
    guint log_length; /* before `derive`, whose writes come after this one in the log */
};

enum { MAX_SAVE_DEPTH = 16 };

static bool is_summed_up(const struct save *save, const struct field *field)
{
    const char *once = field->roll_up->once;
    return once ? save->before && record_flag(save->before, once) : roll_up_owns(save->records, field);
}

/* Assumption: a date and time is stored to the second. */
static void overlay(struct save *save)
{
    const struct record *given = save->given;
    for (size_t i = 1, count = given->object->field_count; i < count; i++) {
        if (given->values[i].kind == VALUE_UNSET)
            continue;
        struct value value = given->values[i];
        const struct field *field = given->object->fields[i];
        if (field->roll_up && !save->is_derived && is_summed_up(save, field))
            continue;
        if (field->type == FIELD_CHECKBOX && value.kind == VALUE_NULL)
            value = INTEGER_VALUE(0);
        else if (field->type == FIELD_DATE_TIME && value.kind == VALUE_INTEGER)
            value.integer -= (value.integer % SECONDS(1) + SECONDS(1)) % SECONDS(1);
        record_set(save->record, field, value);
    }
}

static void fill(struct record *record, const struct field *field, struct value value)
{
    if (field && value_is_empty(&record->values[field->index]))
        record_set(record, field, value);
}

static bool authorize_create(struct save *save, GError **error)
{
    const struct object *object = save->given->object;
    bool is_system = save->records->writer.system || save->is_derived;
    if (object->flags & OBJECT_NO_CREATE && !is_system)
        return sf_fail(error, SF_CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY, "entity type cannot be inserted: %s",
                       object->label);
    const char *wanted = record_id(save->given);
    if (!wanted) {
        record_id_make(save->id, object->prefix, save->table->last_serial + 1);
        return true;
    }
    if (!is_system) {
        sf_fail(error, SF_INVALID_FIELD_FOR_INSERT_UPDATE, "cannot specify Id in an insert call");
        sf_blame(error, "Id");
        return false;
    }
    if (!g_str_has_prefix(wanted, object->prefix))
        return record_refuse_id(object->id, wanted, error);
    if (table_state(save->table, wanted) != ROW_MISSING)
        return sf_fail(error, SF_DUPLICATE_VALUE,
                       "duplicate value found: Id duplicates value on record with id: %.15s", wanted);
    g_strlcpy(save->id, wanted, RECORD_ID_SIZE);
    return true;
}

static bool authorize_update(struct save *save, GError **error)
{
    const struct record *given = save->given;
    memcpy(save->id, record_id(save->before), RECORD_ID_SIZE);
    if (save->before->object != given->object)
        return record_refuse_id(given->object->id, save->id, error);
    if (record_is_deleted(save->before))
        return sf_refuse(error, SF_ENTITY_IS_DELETED);
    if (given->object->flags & OBJECT_NO_UPDATE && !save->records->writer.system)
        return sf_fail(error, SF_CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY, "entity type cannot be updated: %s",
                       given->object->label);
    bool names_another = record_id(given) && !g_str_equal(record_id(given), save->id);
    return !names_another || record_refuse_write("Id", error);
}

static bool authorize(struct save *save, GError **error)
{
    return (save->before ? authorize_update : authorize_create)(save, error) &&
           (save->is_derived || validate_writable(save->records, save->given, save->before, error)) &&
           (!save->before || late_check(save->records, save->id, LOCK_NO_WRITE, error));
}

static void default_new(struct save *save)
{
    const struct records *records = save->records;
    struct table *table = save->table;
    const struct object *object = table->object;
    if (!table->blank)
        table->blank = derive_blank(object);
    struct record *record = save->record = record_copy(table->blank);
    record_set(record, object->id, TEXT_VALUE(save->id));
    overlay(save);
    if (table->has_auto_numbers)
        derive_numbers(record, table->last_serial + 1, records->time_ms);
    fill(record, object->owner, TEXT_VALUE(records->writer.user_id));
    fill(record, object->created_by, TEXT_VALUE(records->writer.user_id));
    fill(record, object->created_date, INTEGER_VALUE(records->time_ms));
}

static bool apply_defaults(struct save *save, GError **error)
{
    if (save->before) {
        save->record = record_copy(save->before);
        overlay(save);
    } else {
        default_new(save);
    }
    transaction_stamp(save->records, save->record, save->given);
    derive_fields(save->record, save->given, save->before, save->records->time_ms);
    compute_on_save(save->records, save->record, save->given, save->before);
    const struct field *blob = automation_of(save->records, save->record->object)->blob;
    return !blob || value_is_empty(&save->given->values[blob->index]) ||
           files_measure(save->record, blob, error);
}

static bool validate(struct save *save, GError **error)
{
    return validate_record(save->records, save->record, save->before, error);
}

static bool write_row(struct save *save, GError **error)
{
    struct records *records = save->records;
    struct table *table = save->table;
    save->log_length = records->writes->len;
    save->has_savepoint = roll_up_concerns(records, save->before) ||
                          roll_up_concerns(records, save->record) ||
                          files_is_version(save->record, save->before);
    if (save->has_savepoint)
        records_begin(records, NULL);
    if (save->before) {
        table_update(table, save->record, save->before);
        return true;
    }
    uint64_t serial = record_id(save->given) ? record_id_serial(save->id) : 0;
    table->last_serial = serial ? MAX(table->last_serial, serial) : table->last_serial + 1;
    table_insert(table, save->record);
    return true;
}

static bool derive(struct save *save, GError **error)
{
    struct records *records = save->records;
    /* A loaded record brings its own ID, by which children that were loaded earlier may point to it already.
     */
    if (!save->before && record_id(save->given) && save->record->object->flags & OBJECT_HAS_ROLL_UPS)
        roll_up_refresh(records, save->record);
    if (!save->has_savepoint)
        return true;
    if (records->save_depth == MAX_SAVE_DEPTH)
        return sf_fail(error, SF_CANNOT_INSERT_UPDATE_ACTIVATE_ENTITY,
                       "roll-up summaries lead more than %d records deep", MAX_SAVE_DEPTH);
    records->save_depth++;
    bool ok =
        (!files_is_version(save->record, save->before) || files_add_version(records, save->record, error)) &&
        roll_up_child(records, save->before, save->record, NULL, error);
    records->save_depth--;
    return ok;
}

static bool publish(struct save *save, GError **error)
{
    enum change_kind kind = save->before ? CHANGE_UPDATE : CHANGE_CREATE;
    transaction_log_at(save->records, save->log_length, kind, g_steal_pointer(&save->before),
                       g_steal_pointer(&save->record));
    return true;
}

static bool (*const phases[])(struct save *save, GError **error) = {
    authorize, apply_defaults, validate, write_row, derive, publish,
};

/* Takes `save.before`. `id` may be NULL. */
static bool run(struct save save, char id[RECORD_ID_SIZE], GError **error)
{
    struct records *records = save.records;
    const struct object *object = save.given->object;
    bool may_wait = !records->env.db->folder && !object->seeds;
    save.table = (may_wait ? table_named : table_of)(records, object);
    bool ok = true;
    for (size_t i = 0; ok && i < G_N_ELEMENTS(phases); i++)
        ok = phases[i](&save, error);
    if (save.has_savepoint)
        records_end(save.records, ok);
    if (ok && id)
        memcpy(id, save.id, RECORD_ID_SIZE);
    record_free(save.before);
    record_free(save.record);
    return ok;
}

bool records_create(struct records *records, const struct record *given, char id[RECORD_ID_SIZE],
                    GError **error)
{
    return run((struct save){.records = records, .given = given}, id, error);
}

bool records_update(struct records *records, const char *id, const struct record *given, GError **error)
{
    struct record *stored = table_load(records, id, error);
    return stored && run((struct save){.records = records, .given = given, .before = stored}, NULL, error);
}

bool save_derived(struct records *records, struct record *stored, const struct record *given,
                  char id[RECORD_ID_SIZE], GError **error)
{
    return run((struct save){.records = records, .given = given, .before = stored, .is_derived = true}, id,
               error);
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
    return run(
        (struct save){.records = records, .given = without_key ? without_key : given, .before = stored}, NULL,
        error);
}
