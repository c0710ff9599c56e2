/* The org keys that describe objects, fields and platform events. */
#include "base/shape.h"
#include "sim/meta/meta.h"

static const struct shape type_shape = {
    SHAPE_WORD,
    .words =
        (const char *const[]){"text",          "textArea", "longText", "richText", "number", "currency",
                              "percent",       "checkbox", "date",     "dateTime", "time",   "picklist",
                              "multiPicklist", "email",    "phone",    "url",      "lookup", "geolocation",
                              "integer",       "base64",   NULL},
};

#define OPTIONAL_KEY                                                                                         \
    {                                                                                                        \
        "optional", &shape_boolean,                                                                          \
            "If it cannot be computed, warn and go on without it, as for an SFDX folder."                    \
    }

static const struct shape roll_up_shape = {
    SHAPE_RECORD, "rollUp",
    .keys = SHAPE_KEYS(
        {"object", &shape_text, "The children's object."},
        {"lookup", &shape_text, "Their field that points to this object."},
        {"function", SHAPE_WORDS("count", "sum", "min", "max"), "Default `count`."},
        {"field", &shape_text, "The children's field to sum up, unless it is a count."},
        {"where", &shape_text, "A formula over a child's own fields that says whether it counts."})};

static const struct shape rule_shape = {
    SHAPE_RECORD, "validationRule",
    .keys = SHAPE_KEYS({"formula", &shape_text, "A record for which this is true is refused."},
                       {"message", &shape_text, "The error's text. Default: the rule's name."},
                       {"field", &shape_text, "The field that the error names."},
                       {"active", &shape_boolean, "False switches it off."}, OPTIONAL_KEY)};

static const struct shape record_type_shape = {
    SHAPE_RECORD, "recordType",
    .keys = SHAPE_KEYS({"label", &shape_text, "Its `Name`. Default: its developer name."},
                       {"description", &shape_text, "None by default."},
                       {"id", &shape_text, "Its ID, so that files exported from your org can use it."},
                       {"active", &shape_boolean, "False refuses it in writes."},
                       {"default", &shape_boolean, "A new record that names no type gets this one."})};

static const struct shape_key field_keys[] = {
    {"type", &type_shape,
     "What the field holds. Leave it out to adjust a field that the object already has."},
    {"label", &shape_text, "The name shown to people, and in error messages."},
    {"length", &shape_positive, "The most characters. The default is the most that Salesforce allows."},
    {"precision", SHAPE_RANGE(1, 18), "A number's digits in all. The default is 18."},
    {"scale", SHAPE_RANGE(0, 17), "How many of those digits follow the point. The default is 0."},
    {"required", &shape_boolean, "Refuse a record without it."},
    {"readOnly", &shape_boolean, "Refuse it in API calls. Only `records` and `recordFiles` can set it."},
    {"createOnly", &shape_boolean, "Refuse an update of it, as for a master-detail field."},
    {"unique", &shape_boolean, "Refuse a value that another record has."},
    {"caseSensitive", &shape_boolean, "Tell values apart by letter case."},
    {"externalId", &shape_boolean, "It can key an upsert."},
    {"values", &shape_text_list, "A picklist's values."},
    {"valueLabels", SHAPE_MAP_OF(&shape_text), "The labels of its values, by value, where they differ."},
    {"restricted", &shape_boolean, "The picklist takes only its `values`."},
    {"default", &shape_text, "The value of a new record that does not give one."},
    {"defaultFormula", &shape_text, "The same as a formula, such as `TODAY() + 7`."},
    {"formula", &shape_text, "Compute the value whenever it is read. It is in no change event."},
    {"blanksAsZero", &shape_boolean, "The formula reads an empty number as 0."},
    {"rollUp", &roll_up_shape, "Sum up child records. The field then needs no `type`."},
    OPTIONAL_KEY,
    {"autoNumber", &shape_text, "Number each new record in this format, such as `INV-{0000}`."},
    {"referenceTo", SHAPE_EITHER_OF(&shape_text, &shape_text_list),
     "The object that a lookup points to, or several. Without it, any ID will do."},
    {"relationshipName", &shape_text,
     "What the parent calls these records in a sub-query, such as `Lines__r`."},
    {"onDelete", SHAPE_WORDS("clear", "cascade", "restrict"),
     "What deleting the parent does: empty this field (the default), delete this record, or fail."},
    {"standard", &shape_boolean, "It is a standard field that orgsim lacks, so its name has no `__c`."},
    {0},
};

static const struct shape field_shape = {SHAPE_RECORD, "field", .keys = field_keys};
static const struct shape fields_shape = {SHAPE_MAP, .item = SHAPE_EITHER_OF(&type_shape, &field_shape)};

static const struct shape rules_shape = {SHAPE_MAP, .item = &rule_shape};
static const struct shape record_types_shape = {SHAPE_MAP, .item = &record_type_shape};

#define FIELDS_DOC "Fields by name, in the order of their Avro schema. Each is a type, or a mapping."

static const struct shape_key object_keys[] = {
    {"fields", &fields_shape, FIELDS_DOC},
    {"label", &shape_text, "The name shown to people."},
    {"pluralLabel", &shape_text, "Its plural."},
    {"keyPrefix", &shape_text,
     "The first three characters of its IDs. Giving it adds a standard object that orgsim lacks, or replaces "
     "one of the less common ones."},
    {"validationRules", &rules_shape, "Validation rules by name."},
    {"recordTypes", &record_types_shape,
     "Record types by developer name. They give the object `RecordTypeId`."},
    {"customSetting", SHAPE_WORDS("hierarchy", "list"), "It is a custom setting of this kind."},
    {0},
};

static const struct shape_key event_keys[] = {
    {"fields", &fields_shape, FIELDS_DOC},
    {"label", &shape_text, "The name shown to people."},
    {"pluralLabel", &shape_text, "Its plural."},
    {0},
};

static const struct shape object_shape = {SHAPE_RECORD, "object", .keys = object_keys};
static const struct shape event_shape = {SHAPE_RECORD, "platformEvent", .keys = event_keys};

const struct shape meta_objects_shape = {SHAPE_MAP, .item = &object_shape};
const struct shape meta_events_shape = {SHAPE_MAP, .item = &event_shape};
const struct shape meta_codes_shape = {SHAPE_BOOLEAN};
