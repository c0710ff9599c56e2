/* The words in which the tables of standard objects are written. Only those tables include this.
 *
 * A formula or roll-up in them is as good as its objects: where an org file has replaced one of those, the
 * field stays empty. */
#pragma once

#include "sim/meta/standard.h"

#define SYSTEM (FIELD_READ_ONLY | FIELD_SYSTEM)
#define DERIVED (FIELD_READ_ONLY | FIELD_NOT_IN_EVENTS)
#define MASTER_DETAIL (FIELD_REQUIRED | FIELD_CASCADE | FIELD_CREATE_ONLY)
#define FIXED_LIST .avro_doc = "Data:StaticEnum"
#define EXTERNAL_KEY .length = 20, .avro_doc = "ExternalForeignKey:ExternalId"

/* clang-format off */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define F(name_, type_, label_, ...) {.name = (name_), .type = FIELD_##type_, .label = (label_), __VA_ARGS__}
#define TEXT(name, label, length_, ...) F(name, TEXT, label, .length = (length_), __VA_ARGS__)
#define FLAG(name, label, ...) F(name, CHECKBOX, label, __VA_ARGS__)
#define MONEY(name, label, ...) F(name, CURRENCY, label, .scale = 2, __VA_ARGS__)
#define PICKLIST(name, label, values_, ...) F(name, PICKLIST, label, .values = (values_), __VA_ARGS__)
#define LOOKUP(name, label, target, ...) F(name, LOOKUP, label, .reference_to = LIST(target), __VA_ARGS__)
#define POLYMORPHIC(name, label, targets, ...) F(name, LOOKUP, label, .reference_to = (targets), __VA_ARGS__)
#define CHILDREN(name) .child_relationship = (name)

/* Worked out when it is read, and so in no event. */
#define ON_READ(text) .formula = (text)
/* Worked out at each save, in the order of the fields, and stored. */
#define ON_SAVE(text) .save_formula = (text)
#define ROLL_UP(function_, child_, lookup_, ...) .roll_up = &(const struct roll_up){ \
    .function = ROLL_UP_##function_, .child = (child_), .lookup = (lookup_), __VA_ARGS__}

#define ID(label) F("Id", ID, label, .flags = SYSTEM | FIELD_NOT_IN_EVENTS | FIELD_ID_LOOKUP)
#define IS_DELETED FLAG("IsDeleted", "Deleted", .flags = SYSTEM | FIELD_NOT_IN_EVENTS)
#define MASTER(target) LOOKUP("MasterRecordId", "Master Record ID", target, .flags = DERIVED)
#define OWNER LOOKUP("OwnerId", "Owner ID", "User", .flags = FIELD_REQUIRED)
#define OWNER_OR_QUEUE POLYMORPHIC("OwnerId", "Owner ID", LIST("User", "Group"), .flags = FIELD_REQUIRED)
#define CREATED \
    F("CreatedDate", DATE_TIME, "Created Date", .flags = SYSTEM, .avro_doc = "CreatedDate:DateTime")
#define MODSTAMP F("SystemModstamp", DATE_TIME, "System Modstamp", .flags = SYSTEM | FIELD_NOT_IN_EVENTS)
#define MODIFIED \
    F("LastModifiedDate", DATE_TIME, "Last Modified Date", .flags = SYSTEM), \
    LOOKUP("LastModifiedById", "Last Modified By ID", "User", .flags = SYSTEM), \
    MODSTAMP
#define AUDIT CREATED, LOOKUP("CreatedById", "Created By ID", "User", .flags = SYSTEM), MODIFIED
#define FROM_CHILDREN(name, type, label, ...) \
    F(name, type, label, ON_READ(name), .read_roll_ups = (const struct roll_up[]){__VA_ARGS__, {0}})
#define LAST_ACTIVITY(lookup_) FROM_CHILDREN("LastActivityDate", DATE, "Last Activity", \
    {.function = ROLL_UP_MAX, .child = "Task", .lookup = (lookup_), .value = "ActivityDate", .where = "IsClosed"}, \
    {.function = ROLL_UP_MAX, .child = "Event", .lookup = (lookup_), .value = "ActivityDate"})
#define LAST_VIEWED \
    F("LastViewedDate", DATE_TIME, "Last Viewed Date", .flags = DERIVED), \
    F("LastReferencedDate", DATE_TIME, "Last Referenced Date", .flags = DERIVED)
#define NAME(label, length) TEXT("Name", label, length, .flags = FIELD_REQUIRED | FIELD_NAME | FIELD_ID_LOOKUP)
#define NUMBERED(name, label, format) \
    TEXT(name, label, 30, .flags = FIELD_NAME | FIELD_ID_LOOKUP, .auto_number = (format))
#define FULL_NAME F("Name", PERSON_NAME, "Full Name", .flags = FIELD_READ_ONLY | FIELD_NAME)
#define DESCRIPTION(label) F("Description", LONG_TEXT, label, .length = 32000)

#define FIELDS(table) .fields = (table), .field_count = G_N_ELEMENTS(table)
#define RULES(...) .rules = (const struct validation_rule[]){__VA_ARGS__, {0}}
#define RULE(formula_, field_, message_) {.name = "", .formula = (formula_), .field = (field_), .message = (message_), .is_standard = true}
#define SEEDS(...) .seeds = (const char *const *const[]){__VA_ARGS__, NULL}
#define STREAMED (OBJECT_CHANGE_EVENTS | OBJECT_PUSH_TOPICS)
#define READ_ONLY_OBJECT (OBJECT_NO_CREATE | OBJECT_NO_UPDATE | OBJECT_NO_DELETE)
/* clang-format on */

/* Each ends with a row of zeros. */
extern const struct object_template standard_crm_objects[], standard_setup_objects[],
    standard_sales_objects[], standard_activity_objects[];
