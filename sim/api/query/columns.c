#include "sim/api/query/columns.h"

#include "base/jw.h"

static const char *const apex_types[] = {
    [SOQL_TEXT] = "String",    [SOQL_EXACT_TEXT] = "String",
    [SOQL_ID] = "Id",          [SOQL_MULTI_PICKLIST] = "String",
    [SOQL_NUMBER] = "Decimal", [SOQL_BOOLEAN] = "Boolean",
    [SOQL_DATE] = "Date",      [SOQL_DATETIME] = "Datetime",
    [SOQL_TIME] = "Time",
};

static void write_columns(GString *out, const char *key, const struct soql_record *record);

static void write_column(GString *out, const struct soql_output *output)
{
    const struct field *field = output->field;
    bool is_value = output->type == SOQL_OUTPUT_VALUE;
    bool computed = soql_needs_groups(output->function);
    bool writable = is_value && !computed && !(field->flags & FIELD_READ_ONLY);
    enum soql_kind kind = soql_kind_of(&(struct field){.type = output->value_type});
    g_autofree char *call =
        computed ? g_strdup_printf("%s(%s)", soql_function_name(output->function), field->name) : NULL;
    jw_object(out);
    jw_put_boolean(out, "aggregate", computed || output->children);
    jw_put_string(out, "apexType", is_value ? apex_types[kind] : NULL);
    jw_put_boolean(out, "booleanType", is_value && kind == SOQL_BOOLEAN);
    jw_put_string(out, "columnName", output->name);
    jw_put_boolean(out, "custom", field->flags & FIELD_CUSTOM);
    jw_put_string(out, "displayName", call ? call : output->name);
    jw_put_string(out, "foreignKeyName", output->parent ? field->name : NULL);
    jw_put_boolean(out, "insertable", writable);
    write_columns(out, "joinColumns", output->children ? &output->children->record : output->parent);
    jw_put_boolean(out, "numberType", is_value && kind == SOQL_NUMBER);
    jw_put_boolean(out, "textType",
                   is_value && field_types[output->value_type].kind == VALUE_TEXT && kind != SOQL_ID);
    jw_put_boolean(out, "updatable", writable);
    jw_object_end(out);
}

static void write_columns(GString *out, const char *key, const struct soql_record *record)
{
    jw_put_array(out, key);
    for (const struct soql_output *output = record ? record->outputs : NULL; output; output = output->next)
        write_column(out, output);
    jw_array_end(out);
}

void columns_write(GString *out, const struct soql_plan *plan)
{
    jw_object(out);
    write_columns(out, "columnMetadata", &plan->record);
    jw_put_string(out, "entityName", plan->object->name);
    jw_put_boolean(out, "groupBy", !plan->record.object && !plan->counts_only);
    jw_put_string(out, "keyPrefix", plan->object->prefix);
    jw_object_end(out);
}
