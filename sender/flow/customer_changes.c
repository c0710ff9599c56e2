#include "sender/flow/customer_changes.h"

#include "base/json_text.h"
#include "base/template.h"

static const char *const customer_fields[] = {"Name", "Phone", "Website", NULL};
static const char *const change_types[] = {"CREATE", "UPDATE", "DELETE", "UNDELETE", NULL};
static const char *const field_lists[] = {"changedFields", "nulledFields", "diffFields", NULL};
static const char *const cometd_field_lists[] = {"changedFields", NULL};

struct customer_change {
    const json_t *payload, *header;
    const char *type;
    bool over_cometd; /* its header has neither nulledFields nor diffFields, and its values tell instead */
};

/* A bitmap, such as 0x400 or 4-0x08, starts with a digit, and no field's name does. */
static bool is_list_of_names(const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = json_string_value(json_array_get(list, i));
        if (!name || !g_ascii_isalpha(*name))
            return false;
    }
    return json_is_array(list);
}

static bool lists(const struct customer_change *change, const char *list_name, const char *field)
{
    return json_lists(json_object_get(change->header, list_name), field);
}

static char *refuse_fields(const struct customer_change *change)
{
    for (const char *const *list = change->over_cometd ? cometd_field_lists : field_lists; *list; list++)
        if (!is_list_of_names(json_object_get(change->header, *list)))
            return g_strdup_printf("%s is not a list of field names", *list);
    for (const char *const *field = customer_fields; *field; field++) {
        if (lists(change, "diffFields", *field) ||
            json_object_get(json_object_get(change->payload, *field), "diff"))
            return g_strdup_printf("%s arrived as a diff, not as a value", *field);
        if (lists(change, "changedFields", *field) && !lists(change, "nulledFields", *field) &&
            !json_object_get(change->payload, *field))
            return g_strdup_printf("%s is in changedFields, but not in the payload", *field);
    }
    return NULL;
}

static char *refuse_change(const struct customer_change *change)
{
    const json_t *header = change->header;
    if (!change->type)
        return g_strdup("the body is not a change event in JSON: it has no data.payload.ChangeEventHeader");
    if (!g_strv_contains(change_types, change->type))
        return g_strdup_printf("a %s event carries no values; read the records again", change->type);
    if (!json_is_string(json_array_get(json_object_get(header, "recordIds"), 0)) ||
        !json_text(header, "transactionKey") || !json_is_integer(json_object_get(header, "commitNumber")) ||
        !json_is_integer(json_object_get(header, "sequenceNumber")))
        return g_strdup("the header needs recordIds, transactionKey, commitNumber and sequenceNumber");
    return refuse_fields(change);
}

/* NULL leaves the field out. */
static const json_t *field_value(const struct customer_change *change, const char *field)
{
    const json_t *value = json_object_get(change->payload, field);
    if (g_str_equal(change->type, "DELETE"))
        return NULL;
    if (lists(change, "nulledFields", field))
        return json_null();
    if (g_str_equal(change->type, "UPDATE"))
        return lists(change, "changedFields", field) ? value : NULL;
    return json_is_null(value) ? NULL : value;
}

static void write_item(const struct customer_change *change, const json_t *record_id, GString *out)
{
    json_int_t sequence = json_integer_value(json_object_get(change->header, "sequenceNumber"));
    g_autofree char *commit = jw_dump(json_object_get(change->header, "commitNumber"));
    g_autofree char *version = g_strdup_printf("%s:%" JSON_INTEGER_FORMAT, commit, sequence);

    jw_object(out);
    jw_put_json(out, "reference", record_id);
    jw_put_string(out, "sourceVersion", version);
    jw_put_string(out, "operation", change->type);
    jw_put_object(out, "fields");
    for (const char *const *field = customer_fields; *field; field++) {
        const json_t *value = field_value(change, *field);
        if (value)
            jw_put_json(out, *field, value);
    }
    jw_object_end(out);
    jw_put_string(out, "transactionKey", json_text(change->header, "transactionKey"));
    jw_put_string(out, "commitNumber", commit);
    jw_put_integer(out, "sequenceNumber", sequence);
    jw_object_end(out);
}

char *customer_changes(const json_t *headers, const json_t *body, GString *out)
{
    if (g_strcmp0(json_text(headers, "CamelSalesforceErrorEvent"), "true") == 0)
        return g_strdup("the message is a diagnostic of the sender, not a change");

    struct customer_change change = {template_path(body, "data.payload")};
    change.header = json_object_get(change.payload, "ChangeEventHeader");
    change.type = json_text(change.header, "changeType");
    change.over_cometd =
        !json_object_get(change.header, "nulledFields") && !json_object_get(change.header, "diffFields");
    char *refusal = refuse_change(&change);
    if (refusal)
        return refusal;

    const json_t *record_ids = json_object_get(change.header, "recordIds");
    jw_object(out);
    jw_put_array(out, "items");
    for (size_t i = 0; i < json_array_size(record_ids); i++)
        write_item(&change, json_array_get(record_ids, i), out);
    jw_array_end(out);
    jw_object_end(out);
    return NULL;
}
