/* Describing objects and their fields, as the caller may see them. */
#include "sim/api/query/query.h"
#include "sim/api/rest/resources.h"
#include "sim/meta/lacking.h"
#include "sim/meta/picklist.h"

static bool may(const struct api_request *request, const struct object *object, unsigned access)
{
    return auth_can(request->user, object->name, access);
}

static void put_flags(GString *out, const char *const *names, bool value)
{
    for (; *names; names++)
        jw_put_boolean(out, *names, value);
}

#define PUT_FLAGS(out, value, ...) put_flags(out, (const char *const[]){__VA_ARGS__, NULL}, value)

static void put_empty_list(GString *out, const char *key)
{
    jw_put_array(out, key);
    jw_array_end(out);
}

static void put_summary(GString *out, const struct api_request *request, const struct object *object)
{
    bool stored = !(object->flags & OBJECT_EVENT);
    bool streamed = object->flags & OBJECT_CHANGE_EVENTS;
    jw_put_string(out, "name", object->name);
    jw_put_string(out, "label", object->label);
    jw_put_string(out, "labelPlural", object->plural_label);
    jw_put_string(out, "keyPrefix", object->prefix);
    jw_put_boolean(out, "custom", object->flags & OBJECT_CUSTOM);
    jw_put_boolean(out, "createable",
                   !(object->flags & OBJECT_NO_CREATE) && may(request, object, AUTH_CREATE));
    jw_put_boolean(out, "updateable",
                   stored && !(object->flags & OBJECT_NO_UPDATE) && may(request, object, AUTH_EDIT));
    bool deletable = stored && !(object->flags & OBJECT_NO_DELETE) && may(request, object, AUTH_DELETE);
    jw_put_boolean(out, "deletable", deletable);
    jw_put_boolean(out, "undeletable", deletable && object->is_deleted);
    jw_put_boolean(out, "customSetting", object->flags & (OBJECT_LIST_SETTING | OBJECT_HIERARCHY_SETTING));
    PUT_FLAGS(out, stored, "queryable", "retrieveable", "replicateable");
    PUT_FLAGS(out, streamed, "searchable", "layoutable", "mruEnabled");
    jw_put_boolean(out, "triggerable", streamed || !stored);
    jw_put_boolean(out, "mergeable", object_field(object, "MasterRecordId"));
    PUT_FLAGS(out, false, "activateable", "deprecatedAndHidden", "feedEnabled", "hasSubtypes", "isSubtype");
    jw_put_object(out, "urls");
    jw_put_string(out, "rowTemplate", rest_record_path(request, object, "{ID}"));
    jw_put_string(out, "describe", rest_record_path(request, object, "describe"));
    jw_put_optional(out, "eventSchema", stored ? NULL : rest_record_path(request, object, "eventSchema"));
    jw_put_string(out, "sobject", rest_path(request, "/sobjects/%s", object->name));
    jw_object_end(out);
}

static void put_picklist(GString *out, const struct field *field)
{
    jw_put_array(out, "picklistValues");
    for (const char *const *value = field->values; value && *value; value++) {
        jw_object(out);
        jw_put_boolean(out, "active", true);
        jw_put_boolean(out, "defaultValue", g_strcmp0(*value, field->default_text) == 0);
        jw_put_string(out, "label", picklist_label(field->value_labels, *value));
        jw_put_string(out, "validFor", NULL);
        jw_put_string(out, "value", *value);
        jw_object_end(out);
    }
    jw_array_end(out);
    jw_put_boolean(out, "restrictedPicklist", field->flags & FIELD_RESTRICTED);
}

static int compare_texts(const void *a, const void *b)
{
    return g_ascii_strcasecmp(*(const char *const *)a, *(const char *const *)b);
}

static void write_targets(GString *out, const struct meta *meta, const struct field *field)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (const char *const *name = field->reference_to; *name; name++)
        if (!g_str_equal(*name, META_ANY_CUSTOM_OBJECT))
            g_ptr_array_add(names, (char *)*name);
    bool takes_custom = g_strv_contains(field->reference_to, META_ANY_CUSTOM_OBJECT);
    for (size_t i = 0; takes_custom && i < meta_count(meta); i++)
        if (meta_at(meta, i)->flags & OBJECT_CUSTOM && field_refers_to(field, meta_at(meta, i)))
            g_ptr_array_add(names, (char *)meta_at(meta, i)->name);
    g_ptr_array_sort(names, compare_texts);
    for (guint i = 0; i < names->len; i++)
        jw_string(out, names->pdata[i]);
}

static void put_reference(GString *out, const struct meta *meta, const struct field *field)
{
    jw_put_array(out, "referenceTo");
    if (field->reference_to)
        write_targets(out, meta, field);
    jw_array_end(out);
    PUT_FLAGS(out, field_is_polymorphic(field), "namePointing", "polymorphicForeignKey");
    jw_put_string(out, "relationshipName", field->relationship);
    jw_put_boolean(out, "cascadeDelete", field->flags & FIELD_CASCADE);
    jw_put_boolean(out, "restrictedDelete", field->flags & FIELD_RESTRICT);
}

static void put_type(GString *out, const struct field *field)
{
    const struct field_type_info *type = &field_types[field->type];
    bool is_id = field->type == FIELD_ID || field->type == FIELD_LOOKUP;
    bool is_long =
        field->type == FIELD_LONG_TEXT || field->type == FIELD_RICH_TEXT || field->type == FIELD_BLOB;
    bool is_ordered = field_is_stored(field) && !is_long && field->type != FIELD_MULTI_PICKLIST;
    jw_put_string(out, "type", type->describe);
    jw_put_string(out, "soapType", type->soap_type);
    jw_put_integer(out, "length", field->length);
    jw_put_integer(out, "byteLength", is_id ? field->length : 3 * field->length);
    jw_put_integer(out, "precision", type->kind == VALUE_NUMBER ? field->precision : 0);
    jw_put_integer(out, "scale", field->scale);
    jw_put_integer(out, "digits", field->type == FIELD_INTEGER ? field->precision : 0);
    jw_put_boolean(out, "htmlFormatted", field->type == FIELD_RICH_TEXT);
    jw_put_boolean(out, "filterable", !is_long);
    jw_put_boolean(out, "sortable", is_ordered);
    jw_put_boolean(out, "aggregatable", is_ordered && field->type != FIELD_CHECKBOX);
    jw_put_boolean(out, "groupable", is_ordered && field_is_groupable(field));
    jw_put_string(out, "compoundFieldName", field->compound ? field->compound->name : NULL);
}

static void put_default(GString *out, const struct object *object, const struct field *field)
{
    jw_put_boolean(out, "defaultedOnCreate",
                   field->default_text || field->default_formula || field->auto_number ||
                       field->flags & FIELD_SYSTEM || field == object->owner ||
                       field->type == FIELD_CHECKBOX);
    jw_key(out, "defaultValue");
    if (field->type == FIELD_CHECKBOX)
        jw_boolean(out, g_strcmp0(field->default_text, "true") == 0);
    else
        jw_string(out, field_kind(field) == VALUE_TEXT ? field->default_text : NULL);
}

static void write_field(GString *out, const struct api_request *request, const struct object *object,
                        const struct field *field)
{
    unsigned flags = field->flags;
    bool writable =
        !(flags & FIELD_READ_ONLY) && auth_can_field(request->user, object->name, field->name, AUTH_EDIT);
    bool never_null = flags & (FIELD_REQUIRED | FIELD_SYSTEM) || field->type == FIELD_CHECKBOX ||
                      field->type == FIELD_PERSON_NAME || field->auto_number;
    jw_object(out);
    jw_put_string(out, "name", field->name);
    jw_put_string(out, "label", field->label);
    put_type(out, field);
    put_default(out, object, field);
    put_picklist(out, field);
    put_reference(out, request->org->meta, field);
    jw_put_boolean(out, "nillable", !never_null);
    jw_put_boolean(out, "permissionable", !never_null);
    jw_put_boolean(out, "createable",
                   writable && !(object->flags & OBJECT_NO_CREATE) && may(request, object, AUTH_CREATE));
    bool is_fixed = !object->id || object->flags & OBJECT_NO_UPDATE || flags & FIELD_CREATE_ONLY;
    jw_put_boolean(out, "updateable", writable && !is_fixed && may(request, object, AUTH_EDIT));
    jw_put_boolean(out, "custom", flags & FIELD_CUSTOM);
    jw_put_boolean(out, "externalId", flags & FIELD_EXTERNAL_ID);
    jw_put_boolean(out, "idLookup", flags & FIELD_ID_LOOKUP);
    jw_put_boolean(out, "unique", flags & FIELD_UNIQUE);
    jw_put_boolean(out, "caseSensitive", flags & FIELD_CASE_SENSITIVE);
    jw_put_boolean(out, "nameField", flags & FIELD_NAME);
    jw_put_boolean(out, "autoNumber", field->auto_number);
    PUT_FLAGS(out, false, "dependentPicklist", "deprecatedAndHidden", "encrypted");
    bool is_custom = flags & FIELD_CUSTOM;
    jw_put_boolean(out, "calculated", is_custom && (field->formula || field->roll_up));
    jw_put_string(out, "calculatedFormula", is_custom ? field->formula : NULL);
    jw_put_string(out, "defaultValueFormula", is_custom ? field->default_formula : NULL);
    jw_put_boolean(out, "formulaTreatNullNumberAsZero", flags & FIELD_BLANKS_AS_ZERO);
    jw_put_string(out, "controllerName", NULL);
    jw_put_string(out, "inlineHelpText", NULL);
    jw_object_end(out);
}

static void write_child(GString *out, const char *object, const struct field *lookup)
{
    jw_object(out);
    jw_put_boolean(out, "cascadeDelete", lookup->flags & FIELD_CASCADE);
    jw_put_string(out, "childSObject", object);
    jw_put_boolean(out, "deprecatedAndHidden", false);
    jw_put_string(out, "field", lookup->name);
    put_empty_list(out, "junctionIdListNames");
    put_empty_list(out, "junctionReferenceTo");
    jw_put_string(out, "relationshipName", lookup->child_relationship);
    jw_put_boolean(out, "restrictedDelete", lookup->flags & FIELD_RESTRICT);
    jw_object_end(out);
}

static void put_children(GString *out, const struct api_request *request, const struct object *object)
{
    jw_put_array(out, "childRelationships");
    for (struct meta_child child = {0}; meta_next_child(request->org->meta, object, &child);) {
        if (child.field->flags & FIELD_NOT_IN_EVENTS || !may(request, child.object, AUTH_READ))
            continue;
        write_child(out, child.object->name, child.field);
        for (const struct lacking_child *lacking = lacking_children; lacking->relationship; lacking++) {
            if (!lacking->is_described || g_strcmp0(lacking->sibling, child.field->child_relationship) != 0)
                continue;
            struct field lookup = *child.field;
            lookup.child_relationship = lacking->relationship;
            write_child(out, lacking->object, &lookup);
        }
    }
    jw_array_end(out);
}

static void write_record_type(GString *out, const struct record_type *type, bool is_master)
{
    jw_object(out);
    PUT_FLAGS(out, type->is_active, "active", "available");
    jw_put_boolean(out, "defaultRecordTypeMapping", type->is_default);
    jw_put_boolean(out, "master", is_master);
    jw_put_string(out, "developerName", type->developer_name);
    jw_put_string(out, "name", type->label);
    jw_put_string(out, "recordTypeId", type->id);
    jw_object_end(out);
}

static void put_record_types(GString *out, const struct object *object)
{
    struct record_type master = {.id = "012000000000000AAA",
                                 .developer_name = "Master",
                                 .label = "Master",
                                 .is_active = true,
                                 .is_default = true};
    jw_put_array(out, "recordTypeInfos");
    for (const struct record_type *type = object->record_types; type && type->id; type++) {
        write_record_type(out, type, false);
        master.is_default &= !type->is_default;
    }
    write_record_type(out, &master, true);
    jw_array_end(out);
}

static const struct object *need_described(const struct api_request *request, GError **error)
{
    const struct object *event = meta_event(request->org->meta, request->args[0]);
    return event && may(request, event, AUTH_READ) ? event
                                                   : rest_need_object(request, request->args[0], error);
}

/* Any `define` counts as a change to every description. */
static bool check_definition(struct api_request *request, struct api_response *response, GError **error)
{
    return rest_check_conditions(request, response, router_defined_ms(request->org->router), error);
}

bool rest_describe_object(struct api_request *request, struct api_response *response, GError **error)
{
    const struct object *object = need_described(request, error);
    if (!object || !check_definition(request, response, error) || response->status != 200)
        return !*error;
    GString *out = response->body;
    jw_object(out);
    put_summary(out, request, object);
    jw_put_array(out, "fields");
    for (size_t i = 0; i < object->field_count; i++)
        if (rest_can_read(request, object, object->fields[i]))
            write_field(out, request, object, object->fields[i]);
    jw_array_end(out);
    put_children(out, request, object);
    put_record_types(out, object);
    put_empty_list(out, "actionOverrides");
    put_empty_list(out, "namedLayoutInfos");
    put_empty_list(out, "supportedScopes");
    jw_object_end(out);
    return true;
}

bool rest_describe_basic(struct api_request *request, struct api_response *response, GError **error)
{
    const struct object *object = need_described(request, error);
    if (!object)
        return false;
    GString *out = response->body;
    jw_object(out);
    jw_put_object(out, "objectDescribe");
    put_summary(out, request, object);
    jw_object_end(out);
    jw_key(out, "recentItems");
    query_write_recent(request, object, SIZE_MAX, out);
    jw_object_end(out);
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return g_ascii_strcasecmp((*(const struct object *const *)a)->name,
                              (*(const struct object *const *)b)->name);
}

bool rest_describe_global(struct api_request *request, struct api_response *response, GError **error)
{
    if (!check_definition(request, response, error) || response->status != 200)
        return !*error;
    const struct meta *meta = request->org->meta;
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    for (size_t i = 0; i < meta_count(meta); i++)
        if (may(request, meta_at(meta, i), AUTH_READ))
            g_ptr_array_add(objects, (void *)meta_at(meta, i));
    g_ptr_array_sort(objects, compare_names);

    GString *out = response->body;
    jw_object(out);
    jw_put_string(out, "encoding", "UTF-8");
    jw_put_integer(out, "maxBatchSize", REST_MAX_RECORDS);
    jw_put_array(out, "sobjects");
    for (guint i = 0; i < objects->len; i++) {
        jw_object(out);
        put_summary(out, request, objects->pdata[i]);
        jw_object_end(out);
    }
    jw_array_end(out);
    jw_object_end(out);
    return true;
}
