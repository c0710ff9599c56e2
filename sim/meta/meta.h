/* The org's metadata: its objects and platform events, and their fields.
 *
 * Objects and fields are immutable and live as long as the org. A definition that changes an
 * object replaces it with a new `struct object`, so the pointer is a sound key for anything derived
 * from it (a schema, a statement), and a record or cursor that holds the old one stays whole.
 * Names are looked up without case; `name` is the canonical spelling. */
#pragma once

#include "sim/part.h"

#include <stdint.h>

#include <stddef.h>

struct meta;
struct shape;

enum field_type {
    FIELD_ID,
    FIELD_TEXT,
    FIELD_TEXT_AREA, /* up to 255 characters, such as a street */
    FIELD_LONG_TEXT,
    FIELD_RICH_TEXT,
    FIELD_NUMBER,
    FIELD_INTEGER,
    FIELD_CURRENCY,
    FIELD_PERCENT,
    FIELD_CHECKBOX,
    FIELD_DATE,
    FIELD_DATE_TIME,
    FIELD_TIME,
    FIELD_PICKLIST,
    FIELD_MULTI_PICKLIST,
    FIELD_EMAIL,
    FIELD_PHONE,
    FIELD_URL,
    FIELD_LOOKUP,
    FIELD_ADDRESS,     /* has no value of its own, only members */
    FIELD_GEOLOCATION, /* likewise */
    FIELD_PERSON_NAME, /* has members, and holds the full name as text */
    FIELD_BLOB,        /* a file's content, held as base64 */
    FIELD_TYPE_COUNT,
};

/* How a value is held, in a `struct value` and in SQLite alike. */
enum value_kind {
    VALUE_UNSET,   /* not given in a write; never in a stored record */
    VALUE_NULL,    /* also what addresses and geolocations hold themselves */
    VALUE_TEXT,    /* IDs have 18 characters; a multi-select picklist is "a;b" */
    VALUE_NUMBER,  /* number, currency, percent */
    VALUE_INTEGER, /* integer; checkbox 0 or 1; date and dateTime in epoch ms; time in ms of the day */
};

struct value {
    enum value_kind kind;
    union {
        const char *text; /* valid UTF-8, trimmed, never empty */
        double number;
        int64_t integer;
    };
};

struct field_type_info {
    const char *name;      /* in org files, such as "dateTime" */
    const char *describe;  /* in a describe, such as "datetime" */
    const char *soap_type; /* such as "xsd:dateTime" */
    const char *avro_doc;  /* such as "Data:DateTime" */
    enum value_kind kind;
    int length; /* the default and */
    int max_length;
};

/* Indexed by `enum field_type`. */
extern const struct field_type_info field_types[];

enum field_flag {
    FIELD_REQUIRED = 1 << 0,
    FIELD_READ_ONLY = 1 << 1,
    FIELD_EXTERNAL_ID = 1 << 2,
    FIELD_ID_LOOKUP = 1 << 3, /* can key an upsert; set for every external ID */
    FIELD_UNIQUE = 1 << 4,
    FIELD_CASE_SENSITIVE = 1 << 5,
    FIELD_RESTRICTED = 1 << 6,    /* a picklist that takes only its `values` */
    FIELD_CUSTOM = 1 << 7,        /* set for you, from the name */
    FIELD_NOT_IN_EVENTS = 1 << 8, /* Id, IsDeleted, SystemModstamp and derived fields */
    FIELD_SYSTEM = 1 << 9,        /* Id, IsDeleted and the audit fields */
    FIELD_CASCADE = 1 << 10,      /* deleting the parent deletes this record */
    FIELD_RESTRICT = 1 << 11,     /* the parent cannot be deleted */
    FIELD_NAME = 1 << 12,         /* names the record */
    FIELD_MANAGED = 1 << 13, /* belongs to an object of a package, whose code depends on its kind of value */
    FIELD_CREATE_ONLY = 1 << 14,      /* an update cannot set it */
    FIELD_BLANKS_AS_ZERO = 1 << 15,   /* its formula reads an empty number as 0 */
    FIELD_SEARCHED_AS_NAME = 1 << 16, /* a search IN NAME FIELDS looks here too */
};

/* How the org meets a formula that it cannot compute. A function that it lacks is never an error. */
enum strictness {
    STRICTNESS_SILENT, /* a standard object's own */
    STRICTNESS_WARNS,
    STRICTNESS_REFUSES,
};

/* Where an org file gave a formula or roll-up, for messages. Zeros for a standard one. */
struct origin {
    const struct node *at;
    enum strictness strictness;
};

enum roll_up_function { ROLL_UP_COUNT, ROLL_UP_SUM, ROLL_UP_MIN, ROLL_UP_MAX };

struct roll_up {
    enum roll_up_function function;
    const char *child, *lookup; /* the children's object, and their field that points here */
    const char *value;          /* the child's field to sum up; NULL for a count */
    const char *where;          /* a formula that says which children count, or NULL */
    const char *once; /* if not NULL, the field can be written until this checkbox of its record is set */
};

struct validation_rule {
    const char *name;
    const char *formula; /* true refuses the record */
    const char *message;
    const char *field; /* to blame, or NULL */
    bool is_standard;
    struct origin origin;
};

struct record_type {
    const char *id, *developer_name, *label, *description;
    bool is_active, is_default;
};

/* In `reference_to`, this stands for every custom object. */
#define META_ANY_CUSTOM_OBJECT "*"

/* The profile of the org file's users. */
#define META_ADMIN_PROFILE_ID "00e000000000001AAA"

struct field {
    /* What a package's table gives. All but the first two may be left zero. */
    const char *name;
    enum field_type type;
    unsigned flags;
    const char *label;
    int length; /* in characters */
    int precision, scale;
    const char *const *reference_to; /* a lookup's objects, the usual one first; the org may lack them */
    const char *child_relationship;  /* such as "Contacts", or NULL */
    const char *const *values;       /* a picklist's, NULL-terminated, or NULL */
    const char *const *value_labels; /* values and their labels in turn, where those differ; likewise */
    const char *default_text;
    const char *auto_number;     /* a format such as "INV-{0000}" */
    const char *avro_doc;        /* the whole `doc` of its Avro field, a custom field's ID included */
    const char *formula;         /* gives its value whenever it is read */
    const char *save_formula;    /* gives its value at each save */
    const char *default_formula; /* gives its value in a new record that has none */
    const struct roll_up *roll_up;
    struct origin origin; /* of those four */

    /* Roll-ups that give its value together whenever it is read, so they may use the clock and they save
     * nothing. A row of zeros ends them. The field's `formula` is its own name. */
    const struct roll_up *read_roll_ups;

    /* Worked out when the object is built. */
    size_t index;                 /* in the object's `fields` and a record's `values` */
    const char *relationship;     /* a lookup's, such as "Account" or "Parent__r" */
    const struct field *compound; /* the field that this one is a member of, or NULL */
    const char *member_name;      /* as a member, such as "Street" for BillingStreet */
    const struct field **members; /* a compound's, in Avro order */
    size_t member_count;
};

enum object_flag {
    OBJECT_CUSTOM = 1 << 0,
    OBJECT_EVENT = 1 << 1, /* a platform event: it has fields, but no Id and no table */
    OBJECT_CHANGE_EVENTS = 1 << 2,
    OBJECT_PUSH_TOPICS = 1 << 3,
    OBJECT_NO_CREATE = 1 << 4,
    OBJECT_NO_DELETE = 1 << 5,
    OBJECT_NO_UPDATE = 1 << 6,
    OBJECT_BUILT_IN = 1 << 7, /* made from our own table of a standard object */
    OBJECT_CORE = 1 << 8,     /* one of those that no org file can replace */
    OBJECT_CUSTOM_METADATA = 1 << 9,
    OBJECT_LIST_SETTING = 1 << 10,
    OBJECT_HIERARCHY_SETTING = 1 << 11,
    OBJECT_HAS_FORMULAS = 1 << 12, /* some field has a `formula` */
    OBJECT_HAS_ROLL_UPS = 1 << 13,
};

struct object {
    const char *name;
    const char *label, *plural_label;
    const char *prefix;            /* the first three characters of its IDs */
    const char *change_event_name; /* "AccountChangeEvent", "X__ChangeEvent", or NULL */
    unsigned flags;
    size_t slot; /* a small number that stays with the name: an index for arrays of your own */

    /* Every field, compounds and their members included. Id comes first, except in an event. */
    const struct field **fields;
    size_t field_count;

    /* The top-level Avro fields in order: after the header of a change event, or the whole of a
     * platform event (CreatedDate, CreatedById, then its own). */
    const struct field **event_fields;
    size_t event_field_count;

    const struct field **required_fields; /* in order, and then NULL */

    /* Each is NULL where the object lacks it. */
    const struct field *id, *is_deleted, *owner, *name_field;
    const struct field *created_date, *created_by, *modified_date, *modified_by, *modstamp;

    /* Each list ends with a row of zeros, and is NULL if it would be empty. */
    const struct validation_rule *rules;
    const struct record_type *record_types;
    const char *const *const *seeds; /* the records that every org has, each as names and values in turn */

    GHashTable *by_name;
};

/* Custom fields for an object. An unknown name makes a custom object, with the usual Name, owner
 * and audit fields. */
struct package_object {
    const char *name;
    const char *label;
    const struct field *fields;
    size_t field_count;
};

/* Objects that are there whenever the definition has the top-level key `key`. */
struct package {
    const char *key;
    const struct package_object *objects;
    size_t object_count;
};

/* The org keys `objects`, `events` and `stateAndCountryCodes`. */
extern const struct shape meta_objects_shape, meta_events_shape, meta_codes_shape;

/* Once a definition has been prepared, every function here answers with its objects. */
extern const struct part meta_part;
struct meta *meta_new(struct database *db);

/* Borrows `package` for good. Call it before the first definition. */
void meta_add_package(struct meta *meta, const struct package *package);

/* Changes whenever a definition changes an object. */
unsigned meta_generation(const struct meta *meta);

/* The current objects and platform events, standard ones first. */
size_t meta_count(const struct meta *meta);
const struct object *meta_at(const struct meta *meta, size_t index);

/* Whether a platform event may have this name: a custom one's, or one like Salesforce's LoginEventStream. */
bool meta_is_event_name(const char *name);

/* Each returns NULL if there is none. meta_find() gives an object or an event, and meta_object() never an
 * event. */
const struct object *meta_find(const struct meta *meta, const char *name);
const struct object *meta_object(const struct meta *meta, const char *name);
const struct object *meta_event(const struct meta *meta, const char *name);
const struct object *meta_object_of_id(const struct meta *meta, const char *id);
const struct object *meta_object_of_change_event(const struct meta *meta, const char *name);
const struct field *object_field(const struct object *object, const char *name);
const struct field *compound_member(const struct field *compound, const char *name); /* takes NULL too */

/* The lookup behind a parent relationship such as "Account". */
const struct field *object_relationship(const struct object *object, const char *name);

/* The object that a path through `lookup` leads to, or NULL. For a polymorphic lookup it is
 * meta_name_object(). */
const struct object *meta_parent(const struct meta *meta, const struct field *lookup);

/* Salesforce's `Name`: the few fields that can be read through any polymorphic lookup. It has no records of
 * its own, and is not among the org's objects. */
const struct object *meta_name_object(void);

/* The lookup behind a child relationship such as "Contacts", and the object that has it. */
const struct field *meta_child_relationship(const struct meta *meta, const struct object *parent,
                                            const char *name, const struct object **child);

/* Walks the lookups that point to `parent`. Start with a zeroed `child`. */
struct meta_child {
    const struct object *object;
    const struct field *field;
    size_t next;
};
bool meta_next_child(const struct meta *meta, const struct object *parent, struct meta_child *child);

/* As above for names in a user's file: a miss is an error at `at` with the nearest valid name. */
const struct object *meta_need_object(const struct meta *meta, const char *name, const struct node *at,
                                      GError **error);
const struct object *meta_need_event(const struct meta *meta, const char *name, const struct node *at,
                                     GError **error);
const struct field *object_need_field(const struct object *object, const char *name, const struct node *at,
                                      GError **error);

static inline enum value_kind field_kind(const struct field *field)
{
    return field_types[field->type].kind;
}

/* Whether the field has a value, and a column, of its own. */
static inline bool field_is_stored(const struct field *field)
{
    return field_kind(field) != VALUE_NULL;
}

static inline bool field_is_polymorphic(const struct field *field)
{
    return field->reference_to && field->reference_to[1];
}

bool field_refers_to(const struct field *field, const struct object *object);
