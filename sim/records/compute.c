/* Runs formulas over the stored records: for a reader, for SQL, and during a save. */
#include "base/loop.h"
#include "sim/records/store.h"

struct field_reader {
    struct records *records;
    const char *user_id; /* who writes or reads */
    const struct record *record, *before;
    struct record *other; /* the last other record that was read */
};

static const struct record *read_by_id(struct field_reader *reader, const char *id)
{
    if (!*id)
        return NULL;
    if (reader->other && g_str_has_prefix(record_id(reader->other), id))
        return reader->other;
    record_free(reader->other);
    return reader->other = table_load(reader->records, id, NULL);
}

static const struct record *read_by_key(struct field_reader *reader, const struct object *object,
                                        const char *key, const char *text)
{
    g_autoptr(GPtrArray) found =
        table_find(reader->records, object, object_field(object, key), &TEXT_VALUE(text), ROW_LIVE, 1);
    record_free(reader->other);
    return reader->other = found->len ? g_ptr_array_steal_index(found, 0) : NULL;
}

static const struct record *read_setting(struct field_reader *reader, const struct formula_read *read)
{
    struct records *records = reader->records;
    g_autoptr(Record) user = table_load(records, reader->user_id, NULL);
    const char *levels[] = {user ? record_id(user) : NULL, user ? record_text(user, "ProfileId") : NULL,
                            records->env.org_id};
    for (size_t i = 0; i < G_N_ELEMENTS(levels); i++) {
        const struct record *level =
            levels[i] ? read_by_key(reader, read->object, "SetupOwnerId", levels[i]) : NULL;
        if (level && !value_is_empty(&level->values[read->field->index]))
            return level;
    }
    record_free(reader->other);
    reader->other = derive_blank(read->object);
    record_put(reader->other, "Id", records->env.org_id);
    return reader->other;
}

static const struct record *find_record(struct field_reader *reader, const struct formula_read *read)
{
    switch (read->record) {
    case FORMULA_OWN:
        return reader->record;
    case FORMULA_PRIOR:
        return reader->before ? reader->before : reader->record;
    case FORMULA_BY_ID:
        return read_by_id(reader, read->key);
    case FORMULA_METADATA:
        return read_by_key(reader, read->object, "DeveloperName", read->key);
    default:
        return read_setting(reader, read);
    }
}

static struct value read_value(void *data, const struct formula_read *read)
{
    struct field_reader *reader = data;
    const struct record *record = find_record(reader, read);
    if (!record || record->object != read->object)
        return NULL_VALUE;
    return read->field->read_roll_ups ? roll_up_read(reader->records, record, read->field)
                                      : record->values[read->field->index];
}

static bool evaluate(struct field_reader reader, const struct formula *formula, struct value *result,
                     GString *text)
{
    const struct formula_host host = {
        .read = read_value,
        .data = &reader,
        .user_id = reader.user_id,
        .org_id = reader.records->env.org_id,
        .now_ms = loop_calendar_ms(reader.records->env.loop),
        .is_new = !reader.before,
    };
    bool ok = formula_evaluate(formula, &host, result, text);
    record_free(reader.other);
    return ok;
}

bool compute(struct records *records, const struct formula *formula, const struct record *record,
             const struct record *before, struct value *result, GString *text)
{
    struct field_reader reader = {
        .records = records, .user_id = records->writer.user_id, .record = record, .before = before};
    return evaluate(reader, formula, result, text);
}

/* The API gives a formula's number rounded to the field's scale, and null for #Error!. */
static void compute_field(struct records *records, struct record *record, const struct field *field,
                          const char *reader_id)
{
    enum { MOST_CHARACTERS = 1300 };
    const struct formula *formula = automation_formula(records, record->object, field);
    if (!formula)
        return;
    struct value value;
    struct field_reader reader = {
        .records = records, .user_id = *reader_id ? reader_id : records->first_user, .record = record};
    evaluate(reader, formula, &value, records->formula_text);
    if (value.kind == VALUE_NUMBER)
        value.number = formula_round(value.number, field->scale);
    if (value.kind == VALUE_TEXT && field->flags & FIELD_CUSTOM)
        record_set_text(record, field, value.text, text_fitting_bytes(value.text, MOST_CHARACTERS));
    else
        record_set(record, field, value);
}

void records_compute(struct records *records, struct record *record, const char *reader_id)
{
    const struct object *object = record->object;
    for (size_t i = 0; object->flags & OBJECT_HAS_FORMULAS && i < object->field_count; i++)
        if (object->fields[i]->formula)
            compute_field(records, record, object->fields[i], reader_id);
}

void compute_on_save(struct records *records, struct record *record, const struct record *given,
                     const struct record *before)
{
    const GArray *all = automation_of(records, record->object)->on_save;
    for (guint i = 0; i < all->len; i++) {
        const struct computation *each = &g_array_index(all, struct computation, i);
        const struct value *wanted = &given->values[each->field->index];
        bool needs_default = !before && wanted->kind == VALUE_UNSET;
        bool is_loaded = records->writer.system && !before && !value_is_empty(wanted);
        struct value value;
        if (each->field->save_formula ? is_loaded : !needs_default)
            continue;
        compute(records, each->formula, record, before, &value, records->formula_text);
        record_set(record, each->field, value);
    }
}

/* What the org held all along is older than its rules. Assumption: only the first rule that fails is told,
 * and the text for one that cannot be evaluated. */
bool compute_rules(struct records *records, const struct record *record, const struct record *before,
                   GError **error)
{
    const GArray *all = automation_of(records, record->object)->rules;
    for (guint i = 0; !records->writer.quiet && i < all->len; i++) {
        const struct computation *each = &g_array_index(all, struct computation, i);
        const struct validation_rule *rule = each->rule;
        struct value broken;
        if (!compute(records, each->formula, record, before, &broken, records->formula_text))
            return sf_fail(error, SF_FIELD_CUSTOM_VALIDATION_EXCEPTION, "Validation Formula \"%s\" Invalid",
                           rule->name);
        if (!broken.integer)
            continue;
        if (rule->is_standard && !rule->message)
            sf_fail(error, SF_REQUIRED_FIELD_MISSING, "Required fields are missing: [%s]", rule->field);
        else
            sf_fail(error,
                    rule->is_standard ? SF_FIELD_INTEGRITY_EXCEPTION : SF_FIELD_CUSTOM_VALIDATION_EXCEPTION,
                    "%s", rule->message);
        if (rule->field)
            sf_blame(error, rule->field);
        return false;
    }
    return true;
}

static void give(sqlite3_context *context, const struct value *value)
{
    if (value->kind == VALUE_TEXT)
        sqlite3_result_text(context, value->text, -1, SQLITE_TRANSIENT);
    else if (value->kind == VALUE_NUMBER)
        sqlite3_result_double(context, value->number);
    else if (value->kind == VALUE_INTEGER)
        sqlite3_result_int64(context, value->integer);
}

static void give_field(sqlite3_context *context, struct record *record, const struct field *field,
                       sqlite3_value *reader_id)
{
    if (!field)
        return;
    if (field->formula)
        compute_field(sqlite3_user_data(context), record, field, (const char *)sqlite3_value_text(reader_id));
    const struct value *value = &record->values[field->index];
    g_autofree char *path =
        field->type == FIELD_BLOB && !value_is_empty(value) ? record_blob_path(record, field) : NULL;
    give(context, path ? &TEXT_VALUE(path) : value);
}

static struct record *load_argument(sqlite3_context *context, sqlite3_value *id)
{
    const char *text = (const char *)sqlite3_value_text(id);
    return text ? table_load(sqlite3_user_data(context), text, NULL) : NULL;
}

static void sql_field_of(sqlite3_context *context, int count, sqlite3_value **args)
{
    g_autoptr(Record) record = load_argument(context, args[0]);
    if (record)
        give_field(context, record, object_field(record->object, (const char *)sqlite3_value_text(args[1])),
                   args[2]);
}

static void sql_name_field_of(sqlite3_context *context, int count, sqlite3_value **args)
{
    g_autoptr(Record) record = load_argument(context, args[0]);
    if (!record || record_is_deleted(record))
        return;
    const struct object *object = record->object;
    const char *name = (const char *)sqlite3_value_text(args[1]);
    const struct field *wanted = object_field(meta_name_object(), name), *own = object_field(object, name);
    if (g_str_equal(name, "Type")) {
        bool is_queue =
            own && g_str_equal(object->name, "Group") && g_strcmp0(record_text(record, name), "Queue") == 0;
        give(context, &TEXT_VALUE(is_queue ? "Queue" : object->name));
    } else if (g_str_equal(name, "Name") || g_str_equal(name, "NameOrAlias")) {
        const struct field *alias = g_str_equal(name, "Name") ? NULL : object_field(object, "Alias");
        give_field(context, record, alias ? alias : object->name_field, args[2]);
    } else if (own && wanted && field_kind(own) == field_kind(wanted)) {
        give_field(context, record, own, args[2]);
    }
}

void compute_add_sql_functions(struct records *records)
{
    sqlite3 *sql = records->env.db->sql;
    sqlite3_create_function(sql, RECORDS_FIELD_OF, 3, SQLITE_UTF8, records, sql_field_of, NULL, NULL);
    sqlite3_create_function(sql, RECORDS_NAME_FIELD_OF, 3, SQLITE_UTF8, records, sql_name_field_of, NULL,
                            NULL);
}
