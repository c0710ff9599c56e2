#include "sim/meta/builder.h"

#include "base/node.h"
#include "wire/record_id.h"

#include <string.h>

enum { SUFFIX_LENGTH = 3, DEFAULT_PRECISION = 18, INTEGER_DIGITS = 9 };

/* The members of each kind of compound, in Avro order. */
#define COORDINATE .type = FIELD_NUMBER, .precision = 18, .scale = 15

static const struct field address_members[] = {
    {"Street", FIELD_TEXT_AREA, .label = "Street"},
    {"City", FIELD_TEXT, .label = "City", .length = 40},
    {"State", FIELD_TEXT, .label = "State/Province", .length = 80},
    {"PostalCode", FIELD_TEXT, .label = "Zip/Postal Code", .length = 20},
    {"Country", FIELD_TEXT, .label = "Country", .length = 80},
    {"StateCode", FIELD_PICKLIST, .label = "State/Province Code", .length = 10},
    {"CountryCode", FIELD_PICKLIST, .label = "Country Code", .length = 10},
    {"Latitude", COORDINATE, .label = "Latitude"},
    {"Longitude", COORDINATE, .label = "Longitude"},
    {"GeocodeAccuracy", FIELD_PICKLIST, .label = "Geocode Accuracy", .length = 40},
    {0},
};

static const struct field location_members[] = {
    {"Latitude", COORDINATE, .label = "(Latitude)"},
    {"Longitude", COORDINATE, .label = "(Longitude)"},
    {0},
};

static const struct field name_members[] = {
    {"Salutation", FIELD_PICKLIST, .label = "Salutation", .length = 40,
     .values = (const char *const[]){"Mr.", "Ms.", "Mrs.", "Dr.", "Prof.", "Mx.", NULL}},
    {"FirstName", FIELD_TEXT, .label = "First Name", .length = 40},
    {"LastName", FIELD_TEXT, FIELD_REQUIRED, .label = "Last Name", .length = 80},
    {0},
};

static guint name_hash(gconstpointer key)
{
    guint hash = 5381;
    for (const char *c = key; *c; c++)
        hash = hash * 33 + (guint)(*c | ('a' - 'A'));
    return hash;
}

/* For tables, where it is several times faster. The first is part of schemas, and cannot change. */
static guint name_hash_by_words(gconstpointer key)
{
    const uint64_t lower_case = 0x2020202020202020;
    const char *name = key;
    size_t length = strlen(name);
    if (length < sizeof(uint64_t))
        return name_hash(key);
    uint64_t hash = length, word;
    for (size_t i = 0; i < length; i += sizeof word) {
        memcpy(&word, name + MIN(i, length - sizeof word), sizeof word);
        hash = (hash ^ hash >> 32 ^ (word | lower_case)) * 0x9E3779B97F4A7C15;
    }
    return (guint)(hash >> 32);
}

static gboolean name_equal(gconstpointer a, gconstpointer b)
{
    return strcmp(a, b) == 0 || g_ascii_strcasecmp(a, b) == 0;
}

GHashTable *name_table_new(void)
{
    return g_hash_table_new(name_hash_by_words, name_equal);
}

bool name_has_suffix(const char *name, const char *suffix)
{
    size_t length = strlen(name);
    return length >= strlen(suffix) && g_ascii_strcasecmp(name + length - strlen(suffix), suffix) == 0;
}

const char *builder_text(struct builder *builder, const char *text)
{
    return text ? g_string_chunk_insert(builder->texts, text) : NULL;
}

void *builder_keep(struct builder *builder, void *block)
{
    g_ptr_array_add(builder->blocks, block);
    return block;
}

struct origin builder_origin(struct builder *builder, const struct node *options, const char *key)
{
    if (!builder->nodes)
        builder->nodes = g_ptr_array_new_with_free_func((GDestroyNotify)node_unref);
    g_ptr_array_add(builder->nodes, node_ref(node_get(options, key)));
    return (struct origin){node_get(options, key),
                           node_boolean(options, "optional", false) ? STRICTNESS_WARNS : STRICTNESS_REFUSES};
}

/* `head` without its last `cut` characters, and then `tail`. */
static char *join(struct builder *builder, const char *head, size_t cut, const char *tail)
{
    size_t kept = strlen(head) - cut;
    size_t size = kept + strlen(tail) + 1;
    char *text = builder_keep(builder, g_malloc(size));
    g_strlcpy(text, head, kept + 1);
    g_strlcpy(text + kept, tail, size - kept);
    return text;
}

/* "ns__Ship_To__c" gives "Ship To". */
static const char *label_of(struct builder *builder, const char *name)
{
    bool suffixed = name_has_suffix(name, "__c") || name_has_suffix(name, "__e");
    size_t cut = suffixed ? SUFFIX_LENGTH : name_has_suffix(name, "__mdt") ? strlen("__mdt") : 0;
    char *label = join(builder, name, cut, "");
    char *namespace_end = strstr(label, "__");
    return g_strdelimit(namespace_end ? namespace_end + 2 : label, "_", ' ');
}

struct builder *builder_new(const struct object_template *base, const char *name)
{
    struct builder *builder = g_new0(struct builder, 1);
    builder->texts = g_string_chunk_new(256);
    builder->blocks = g_ptr_array_new_with_free_func(g_free);
    builder->written = g_array_sized_new(false, false, sizeof(struct field), (guint)base->field_count);
    g_array_append_vals(builder->written, base->fields, (guint)base->field_count);
    builder->object = (struct object){
        .name = name ? builder_text(builder, name) : base->name,
        .label = base->label,
        .plural_label = base->plural_label,
        .prefix = base->prefix,
        .flags = base->flags | (base->name ? OBJECT_BUILT_IN : 0),
        .rules = base->rules,
        .seeds = base->seeds,
    };
    return builder;
}

struct builder *builder_shared(size_t index, bool address_codes)
{
    static struct builder **shared[2];
    const GPtrArray *templates = standard_templates();
    if (!shared[address_codes])
        shared[address_codes] = g_new0(struct builder *, templates->len);
    struct builder **builder = &shared[address_codes][index];
    if (!*builder) {
        *builder = builder_new(templates->pdata[index], NULL);
        builder_finish(*builder, address_codes);
        (*builder)->object.slot = index;
        (*builder)->is_shared = true;
    }
    return *builder;
}

const struct object *meta_name_object(void)
{
    static struct builder *name;
    if (!name) {
        name = builder_new(&name_template, NULL);
        builder_finish(name, false);
    }
    return &name->object;
}

void builder_free(struct builder *builder)
{
    if (builder->is_shared)
        return;
    g_clear_pointer(&builder->nodes, g_ptr_array_unref);
    g_clear_pointer(&builder->written, g_array_unref);
    g_clear_pointer(&builder->object.by_name, g_hash_table_unref);
    g_ptr_array_unref(builder->blocks);
    g_string_chunk_free(builder->texts);
    g_free(builder);
}

struct field *builder_find(struct builder *builder, const char *name)
{
    for (guint i = 0; i < builder->written->len; i++) {
        struct field *field = &g_array_index(builder->written, struct field, i);
        if (g_ascii_strcasecmp(field->name, name) == 0)
            return field;
    }
    return NULL;
}

struct field *builder_add(struct builder *builder, const struct field *field)
{
    g_array_append_vals(builder->written, field, 1);
    return &g_array_index(builder->written, struct field, builder->written->len - 1);
}

static const char *custom_avro_doc(struct builder *builder, const struct field *field)
{
    char id[RECORD_ID_SIZE];
    record_id_make(id, "00N", (uint64_t)name_hash(builder->object.name) * 31 + name_hash(field->name));
    return builder_keep(
        builder, g_strdup_printf("%s:%.*s", field_types[field->type].avro_doc, RECORD_ID_SHORT_LENGTH, id));
}

static const char *relationship_of(struct builder *builder, const struct field *field)
{
    if (field->flags & FIELD_CUSTOM)
        return join(builder, field->name, SUFFIX_LENGTH, "__r");
    return g_str_has_suffix(field->name, "Id") ? join(builder, field->name, strlen("Id"), "") : NULL;
}

static void fill_defaults(struct builder *builder, struct field *field)
{
    if (name_has_suffix(field->name, "__c"))
        field->flags |= FIELD_CUSTOM;
    if (field->flags & FIELD_EXTERNAL_ID)
        field->flags |= FIELD_ID_LOOKUP;
    if (field->formula || field->type == FIELD_BLOB)
        field->flags |= FIELD_NOT_IN_EVENTS;
    if (field->auto_number || field->formula)
        field->flags = (field->flags | FIELD_READ_ONLY) & ~(unsigned)FIELD_REQUIRED;
    if (!field->label)
        field->label = label_of(builder, field->name);
    if (!field->length)
        field->length = field_types[field->type].length;
    if (!field->precision && field_kind(field) == VALUE_NUMBER)
        field->precision = DEFAULT_PRECISION;
    if (!field->precision && field->type == FIELD_INTEGER)
        field->precision = INTEGER_DIGITS;
    if (!field->avro_doc)
        field->avro_doc =
            field->flags & FIELD_CUSTOM ? custom_avro_doc(builder, field) : field_types[field->type].avro_doc;
    if (field->type == FIELD_LOOKUP && field->reference_to)
        field->relationship = relationship_of(builder, field);
}

static void enlist(struct builder *builder, struct field *field)
{
    struct object *object = &builder->object;
    field->index = object->field_count;
    object->fields[object->field_count++] = field;
    g_hash_table_insert(object->by_name, (char *)field->name, field);
}

static const struct field *members_of(const struct field *field)
{
    switch (field->type) {
    case FIELD_ADDRESS:
        return address_members;
    case FIELD_GEOLOCATION:
        return location_members;
    case FIELD_PERSON_NAME:
        return name_members;
    default:
        return NULL;
    }
}

/* BillingAddress has BillingCity, Place__c has Place__Latitude__s, and Name has FirstName. */
static void name_member(struct builder *builder, const struct field *compound, struct field *member)
{
    member->member_name = member->name;
    member->compound = compound;
    if (compound->flags & FIELD_CUSTOM) {
        member->flags |= compound->flags & (FIELD_CUSTOM | FIELD_REQUIRED | FIELD_READ_ONLY);
        member->name = join(builder, join(builder, compound->name, 1, member->name), 0, "__s");
        member->label = join(builder, join(builder, compound->label, 0, " "), 0, member->label);
    } else if (compound->type == FIELD_ADDRESS) {
        member->name = join(builder, compound->name, strlen("Address"), member->name);
        member->label = join(builder, compound->label, strlen("Address"), member->label);
    }
}

static void expand(struct builder *builder, struct field *compound, bool address_codes)
{
    enum { MOST = G_N_ELEMENTS(address_members) };
    struct field *members = builder_keep(builder, g_new(struct field, MOST));
    compound->members = builder_keep(builder, g_new(const struct field *, MOST));
    for (const struct field *part = members_of(compound); part->name; part++) {
        if (!address_codes && part->type == FIELD_PICKLIST && g_str_has_suffix(part->name, "Code"))
            continue;
        struct field *member = &members[compound->member_count];
        *member = *part;
        name_member(builder, compound, member);
        fill_defaults(builder, member);
        enlist(builder, member);
        compound->members[compound->member_count++] = member;
    }
    compound->flags = (compound->flags | FIELD_READ_ONLY) & ~(unsigned)FIELD_REQUIRED;
}

static void find_system_fields(struct object *object)
{
    object->id = object_field(object, "Id");
    object->is_deleted = object_field(object, "IsDeleted");
    object->owner = object_field(object, "OwnerId");
    object->created_date = object_field(object, "CreatedDate");
    object->created_by = object_field(object, "CreatedById");
    object->modified_date = object_field(object, "LastModifiedDate");
    object->modified_by = object_field(object, "LastModifiedById");
    object->modstamp = object_field(object, "SystemModstamp");
}

static void list_required_fields(struct builder *builder)
{
    struct object *object = &builder->object;
    const struct field **next = object->required_fields =
        builder_keep(builder, g_new(const struct field *, object->field_count + 1));
    for (size_t i = 0; i < object->field_count; i++)
        if (object->fields[i]->flags & FIELD_REQUIRED)
            *next++ = object->fields[i];
    *next = NULL;
}

static void name_object(struct builder *builder)
{
    struct object *object = &builder->object;
    if (!object->label)
        object->label = label_of(builder, object->name);
    if (!object->plural_label)
        object->plural_label = join(builder, object->label, 0, "s");
    if (object->flags & OBJECT_CHANGE_EVENTS)
        object->change_event_name =
            join(builder, object->name, object->flags & OBJECT_CUSTOM ? 1 : 0, "ChangeEvent");
}

void builder_finish(struct builder *builder, bool address_codes)
{
    struct object *object = &builder->object;
    size_t count = builder->written->len;
    struct field *written = builder_keep(builder, g_array_free(g_steal_pointer(&builder->written), false));
    size_t most = count;
    for (size_t i = 0; i < count; i++)
        most += members_of(&written[i]) ? G_N_ELEMENTS(address_members) : 0;

    object->fields = builder_keep(builder, g_new(const struct field *, most));
    object->event_fields = builder_keep(builder, g_new(const struct field *, count));
    object->by_name = name_table_new();
    for (struct field *field = written; field < written + count; field++) {
        fill_defaults(builder, field);
        if (members_of(field))
            expand(builder, field, address_codes);
        enlist(builder, field);
        if (!(field->flags & FIELD_NOT_IN_EVENTS))
            object->event_fields[object->event_field_count++] = field;
        if (field->flags & FIELD_NAME)
            object->name_field = field;
        object->flags |=
            (field->formula ? OBJECT_HAS_FORMULAS : 0) | (field->roll_up ? OBJECT_HAS_ROLL_UPS : 0);
    }
    find_system_fields(object);
    list_required_fields(builder);
    name_object(builder);
}

static bool text_equal(const char *a, const char *b)
{
    return g_strcmp0(a, b) == 0;
}

static bool list_equal(const char *const *a, const char *const *b)
{
    return a && b ? g_strv_equal(a, b) : a == b;
}

static bool roll_up_equal(const struct roll_up *a, const struct roll_up *b)
{
    if (!a || !b)
        return a == b;
    return a->function == b->function && text_equal(a->child, b->child) && text_equal(a->lookup, b->lookup) &&
           text_equal(a->value, b->value) && text_equal(a->where, b->where);
}

static bool field_equal(const struct field *a, const struct field *b)
{
    bool same_type = a->type == b->type && a->flags == b->flags && a->length == b->length &&
                     a->precision == b->precision && a->scale == b->scale &&
                     list_equal(a->values, b->values) && list_equal(a->reference_to, b->reference_to);
    bool same_names = text_equal(a->name, b->name) && text_equal(a->label, b->label) &&
                      text_equal(a->child_relationship, b->child_relationship) &&
                      list_equal(a->value_labels, b->value_labels);
    bool same_source = text_equal(a->default_text, b->default_text) &&
                       text_equal(a->auto_number, b->auto_number) && text_equal(a->formula, b->formula) &&
                       text_equal(a->save_formula, b->save_formula) &&
                       text_equal(a->default_formula, b->default_formula) &&
                       roll_up_equal(a->roll_up, b->roll_up) && a->origin.strictness == b->origin.strictness;
    return same_type && same_names && same_source;
}

static bool rules_equal(const struct validation_rule *a, const struct validation_rule *b)
{
    for (; a && b && a->name && b->name; a++, b++) {
        bool same_test = text_equal(a->formula, b->formula) && a->origin.strictness == b->origin.strictness;
        bool same_refusal = text_equal(a->message, b->message) && text_equal(a->field, b->field);
        if (!text_equal(a->name, b->name) || !same_test || !same_refusal)
            return false;
    }
    return !(a && a->name) && !(b && b->name);
}

static bool record_types_equal(const struct record_type *a, const struct record_type *b)
{
    for (; a && b && a->id && b->id; a++, b++) {
        bool same_names = text_equal(a->id, b->id) && text_equal(a->developer_name, b->developer_name);
        bool same_texts = text_equal(a->label, b->label) && text_equal(a->description, b->description);
        bool same_use = a->is_active == b->is_active && a->is_default == b->is_default;
        if (!same_names || !same_texts || !same_use)
            return false;
    }
    return !(a && a->id) && !(b && b->id);
}

bool object_equal(const struct object *a, const struct object *b)
{
    if (a == b)
        return true;
    bool same_names = text_equal(a->name, b->name) && text_equal(a->label, b->label) &&
                      text_equal(a->plural_label, b->plural_label);
    bool same_lists = rules_equal(a->rules, b->rules) && record_types_equal(a->record_types, b->record_types);
    if (a->field_count != b->field_count || a->flags != b->flags || !same_names || !same_lists)
        return false;
    for (size_t i = 0; i < a->field_count; i++)
        if (!field_equal(a->fields[i], b->fields[i]))
            return false;
    return true;
}
