/* The org keys that describe objects, fields and platform events. */
#include "base/shape.h"
#include "sim/meta/meta.h"

static const struct shape type_shape = {
    SHAPE_WORD,
    .words = (const char *const[]){"text", "textArea", "longText", "richText", "number", "currency",
                                   "percent", "checkbox", "date", "dateTime", "time", "picklist",
                                   "multiPicklist", "email", "phone", "url", "lookup", "geolocation", NULL},
};

static const struct shape_key field_keys[] = {
    {"type", &type_shape,
     "What the field holds. Leave it out to adjust a field that the object already has."},
    {"label", &shape_text, "The name shown to people, and in error messages."},
    {"length", &shape_positive, "The most characters. The default is the most that Salesforce allows."},
    {"precision", SHAPE_RANGE(1, 18), "A number's digits in all. The default is 18."},
    {"scale", SHAPE_RANGE(0, 17), "How many of those digits follow the point. The default is 0."},
    {"required", &shape_boolean, "Refuse a record without it."},
    {"readOnly", &shape_boolean, "Refuse it in API calls. Only `records` and `recordFiles` can set it."},
    {"unique", &shape_boolean, "Refuse a value that another record has."},
    {"caseSensitive", &shape_boolean, "Tell values apart by letter case."},
    {"externalId", &shape_boolean, "It can key an upsert."},
    {"values", &shape_text_list, "A picklist's values."},
    {"restricted", &shape_boolean, "The picklist takes only its `values`."},
    {"default", &shape_text, "The value of a new record that does not give one."},
    {"autoNumber", &shape_text, "Number each new record in this format, such as `INV-{0000}`."},
    {"referenceTo", &shape_text, "The object that a lookup points to. Without it, any ID will do."},
    {"relationshipName", &shape_text,
     "What the parent calls these records in a sub-query, such as `Lines__r`."},
    {"onDelete", SHAPE_WORDS("clear", "cascade", "restrict"),
     "What deleting the parent does: empty this field (the default), delete this record, or fail."},
    {"standard", &shape_boolean, "It is a standard field that orgsim lacks, so its name has no `__c`."},
    {0},
};

static const struct shape field_shape = {SHAPE_RECORD, "field", .keys = field_keys};
static const struct shape fields_shape = {SHAPE_MAP, .item = SHAPE_EITHER_OF(&type_shape, &field_shape)};

#define FIELDS_DOC "Fields by name, in the order of their Avro schema. Each is a type, or a mapping."

static const struct shape_key object_keys[] = {
    {"fields", &fields_shape, FIELDS_DOC},
    {"label", &shape_text, "The name shown to people."},
    {"pluralLabel", &shape_text, "Its plural."},
    {"keyPrefix", &shape_text,
     "The first three characters of its IDs. Giving it adds a standard object that orgsim lacks."},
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
