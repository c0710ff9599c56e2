/* Reads an object's `fields`. */
#include "sim/meta/definition.h"

#include <string.h>

static const struct {
    const char *key;
    unsigned flag;
} flag_keys[] = {
    {"required", FIELD_REQUIRED},
    {"readOnly", FIELD_READ_ONLY},
    {"createOnly", FIELD_CREATE_ONLY},
    {"unique", FIELD_UNIQUE},
    {"caseSensitive", FIELD_CASE_SENSITIVE},
    {"externalId", FIELD_EXTERNAL_ID},
    {"restricted", FIELD_RESTRICTED},
    {"blanksAsZero", FIELD_BLANKS_AS_ZERO},
};

#define ONLY(type) (1U << FIELD_##type)
#define NUMBERS (ONLY(NUMBER) | ONLY(CURRENCY) | ONLY(PERCENT))
#define PICKLISTS (ONLY(PICKLIST) | ONLY(MULTI_PICKLIST))
#define KEYS (ONLY(TEXT) | ONLY(EMAIL) | ONLY(NUMBER))
#define MOMENTS (ONLY(DATE) | ONLY(DATE_TIME))
#define SINGLE_VALUES (~(ONLY(GEOLOCATION) | ONLY(ADDRESS) | ONLY(PERSON_NAME) | ONLY(BLOB)))

/* The keys that only some types take. */
static const struct {
    const char *key;
    unsigned types;
} typed_keys[] = {
    {"length", ONLY(TEXT) | ONLY(TEXT_AREA) | ONLY(LONG_TEXT) | ONLY(RICH_TEXT) | ONLY(EMAIL) | ONLY(PHONE) |
                   ONLY(URL) | PICKLISTS},
    {"precision", NUMBERS},
    {"scale", NUMBERS | ONLY(GEOLOCATION)},
    {"unique", KEYS},
    {"externalId", KEYS},
    {"caseSensitive", KEYS},
    {"values", PICKLISTS},
    {"valueLabels", PICKLISTS},
    {"restricted", PICKLISTS},
    {"default", SINGLE_VALUES},
    {"defaultFormula", SINGLE_VALUES},
    {"formula", SINGLE_VALUES & ~ONLY(LOOKUP)},
    {"rollUp", NUMBERS | MOMENTS},
    {"autoNumber", ONLY(TEXT)},
    {"referenceTo", ONLY(LOOKUP)},
    {"relationshipName", ONLY(LOOKUP)},
    {"onDelete", ONLY(LOOKUP)},
};

static bool read_targets(const struct object_builders *reading, struct builder *builder, struct field *field,
                         const struct node *names, GError **error)
{
    size_t count = node_is(names, NODE_LIST) ? node_count(names) : 1;
    const char **targets = builder_keep(builder, g_new0(const char *, count + 1));
    for (unsigned i = 0; i < count; i++) {
        const struct node *name = node_is(names, NODE_LIST) ? node_at(names, i) : names;
        if (!node_is(name, NODE_SCALAR))
            return node_fail(name, error, "name an object here");
        const struct object *target = g_hash_table_lookup(reading->by_name, name->text);
        if (!target || target->flags & OBJECT_EVENT)
            return definition_fail_unknown_object(reading, name, error);
        targets[i] = builder_text(builder, target->name);
    }
    field->reference_to = count ? targets : NULL;
    return true;
}

static bool read_reference(const struct object_builders *reading, struct builder *builder,
                           struct field *field, const struct node *options, GError **error)
{
    static const char *const actions[] = {"clear", "cascade", "restrict", NULL};
    static const unsigned action_flags[] = {0, FIELD_CASCADE, FIELD_RESTRICT};
    if (given(options, "onDelete"))
        field->flags = (field->flags & ~(unsigned)(FIELD_CASCADE | FIELD_RESTRICT)) |
                       action_flags[node_word(options, "onDelete", actions, 0)];
    if (given(options, "referenceTo") &&
        !read_targets(reading, builder, field, node_get(options, "referenceTo"), error))
        return false;
    if (given(options, "relationshipName")) {
        const struct node *name = node_get(options, "relationshipName");
        if (!definition_check_name(name, error))
            return false;
        bool bare = name_has_suffix(field->name, "__c") && !name_has_suffix(name->text, "__r");
        field->child_relationship = builder_keep(builder, g_strconcat(name->text, bare ? "__r" : "", NULL));
    }
    return true;
}

static void read_values(struct builder *builder, struct field *field, const struct node *list)
{
    const char **values = builder_keep(builder, g_new0(const char *, node_count(list) + 1));
    field->values = values;
    node_foreach (list, entry)
        if (node_is(entry->value, NODE_SCALAR))
            *values++ = builder_text(builder, entry->value->text);
}

static void read_value_labels(struct builder *builder, struct field *field, const struct node *labels)
{
    const char **pairs = builder_keep(builder, g_new0(const char *, 2 * node_count(labels) + 1));
    field->value_labels = pairs;
    node_foreach (labels, entry) {
        if (!node_is(entry->value, NODE_SCALAR))
            continue;
        *pairs++ = builder_text(builder, entry->key->text);
        *pairs++ = builder_text(builder, entry->value->text);
    }
}

static bool read_sizes(struct field *field, const struct node *options, GError **error)
{
    int most = field_types[field->type].max_length;
    if (node_integer(options, "length", 0) > most)
        return node_fail(node_get(options, "length"), error, "a %s field holds at most %d characters",
                         field_types[field->type].name, most);
    field->length = (int)node_integer(options, "length", field->length);
    field->precision = (int)node_integer(options, "precision", field->precision);
    field->scale = (int)node_integer(options, "scale", field->scale);
    if (field->precision && field->scale > field->precision)
        return node_fail(options, error, "the scale of %s is above its precision", field->name);
    return true;
}

static const struct roll_up *read_roll_up(struct builder *builder, const struct node *options)
{
    static const char *const functions[] = {"count", "sum", "min", "max", NULL};
    struct roll_up *roll_up = builder_keep(builder, g_new(struct roll_up, 1));
    *roll_up = (struct roll_up){
        .function = node_word(options, "function", functions, ROLL_UP_COUNT),
        .child = builder_text(builder, node_text(options, "object", "")),
        .lookup = builder_text(builder, node_text(options, "lookup", "")),
        .value = builder_text(builder, node_text(options, "field", NULL)),
        .where = builder_text(builder, node_text(options, "where", NULL)),
    };
    return roll_up;
}

/* Formulas are compiled with the records, once every object is whole. */
static bool read_computation(struct builder *builder, struct field *field, const struct node *options,
                             GError **error)
{
    static const char *const keys[] = {"formula", "rollUp", "defaultFormula"};
    const char *key = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (key && given(options, keys[i]))
            return node_fail(node_key(options, keys[i]), error, "a field cannot have both `%s` and `%s`", key,
                             keys[i]);
        key = given(options, keys[i]) ? keys[i] : key;
    }
    if (!key)
        return true;
    bool is_default = given(options, "defaultFormula");
    bool is_own_custom = name_has_suffix(field->name, "__c") && !(field->flags & FIELD_MANAGED);
    if (!is_default && (builder->object.flags & OBJECT_EVENT || !is_own_custom))
        return node_fail(node_key(options, key), error, "only an object's own custom field can have a `%s`",
                         key);
    field->origin = builder_origin(builder, options, key);
    field->formula = builder_text(builder, node_text(options, "formula", NULL));
    field->default_formula = builder_text(builder, node_text(options, "defaultFormula", NULL));
    field->roll_up = given(options, "rollUp") ? read_roll_up(builder, node_get(options, "rollUp")) : NULL;
    if (!is_default)
        field->flags = (field->flags | FIELD_READ_ONLY) & ~(unsigned)(FIELD_REQUIRED | FIELD_UNIQUE);
    return true;
}

static bool read_options(const struct object_builders *reading, struct builder *builder, struct field *field,
                         const struct node *options, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(typed_keys); i++)
        if (given(options, typed_keys[i].key) && !(typed_keys[i].types & (1U << field->type)))
            return node_fail(node_key(options, typed_keys[i].key), error, "a %s field takes no `%s`",
                             field_types[field->type].name, typed_keys[i].key);
    for (size_t i = 0; i < G_N_ELEMENTS(flag_keys); i++) {
        bool on = node_boolean(options, flag_keys[i].key, field->flags & flag_keys[i].flag);
        field->flags = on ? field->flags | flag_keys[i].flag : field->flags & ~flag_keys[i].flag;
    }
    if (field->type != FIELD_ADDRESS)
        field->label = builder_text(builder, node_text(options, "label", field->label));
    field->default_text = builder_text(builder, node_text(options, "default", field->default_text));
    field->auto_number = builder_text(builder, node_text(options, "autoNumber", field->auto_number));
    if (given(options, "autoNumber") && !strstr(field->auto_number, "{0"))
        return node_fail(node_get(options, "autoNumber"), error,
                         "say where the number goes, as in INV-{0000}");
    if (given(options, "values"))
        read_values(builder, field, node_get(options, "values"));
    if (given(options, "valueLabels"))
        read_value_labels(builder, field, node_get(options, "valueLabels"));
    return read_sizes(field, options, error) && read_reference(reading, builder, field, options, error) &&
           read_computation(builder, field, options, error);
}

static enum field_type type_named(const char *name)
{
    enum field_type type = FIELD_ID;
    while (!g_str_equal(field_types[type].name, name))
        type++;
    return type;
}

#define PLAIN_TEXTS (ONLY(TEXT) | ONLY(TEXT_AREA) | ONLY(LONG_TEXT) | ONLY(RICH_TEXT) | PICKLISTS)

static bool hold_same_values(enum field_type a, enum field_type b)
{
    unsigned both = 1U << a | 1U << b;
    return (both & PLAIN_TEXTS) == both || (both & NUMBERS) == both;
}

/* `standard: true` with a type describes a field afresh. Where the org has the field already, it loses what
 * the org would work out for it, and may change to a type with the same kind of value. */
static bool may_redescribe(const struct field *field, enum field_type type)
{
    const unsigned texts = PLAIN_TEXTS | ONLY(EMAIL) | ONLY(PHONE) | ONLY(URL);
    unsigned from = 1U << field->type, to = 1U << type;
    bool stays_text = from & (texts | ONLY(LOOKUP)) && to & texts && !(field->flags & FIELD_REQUIRED);
    bool stays_number = from & (NUMBERS | ONLY(INTEGER)) && to & NUMBERS;
    return from == to || stays_text || stays_number;
}

static struct field *add_field(struct builder *builder, const struct node_entry *entry, const char *type,
                               bool is_standard, GError **error)
{
    const char *name = entry->key->text;
    bool custom = name_has_suffix(name, "__c");
    if (!custom && !is_standard)
        node_fail(entry->key, error, "a custom field's name ends in __c; did you mean \"%s__c\"?", name);
    else if (!custom && definition_is_reserved(name, false))
        node_fail(entry->key, error, "the name %s is reserved", name);
    else if (!type)
        node_fail(entry->key, error, "the field %s needs a `type`", name);
    else if (!custom && type_named(type) == FIELD_GEOLOCATION)
        node_fail(entry->key, error, "only a custom field can be a geolocation");
    else if (builder->written->len >= META_MAX_FIELDS)
        node_fail(entry->key, error, "an object holds at most %d fields", META_MAX_FIELDS);
    else
        return builder_add(builder, &(struct field){builder_text(builder, name), type_named(type)});
    return NULL;
}

/* Finds the field that an entry adjusts, or adds the one that it defines. */
static struct field *place_field(struct builder *builder, const struct node_entry *entry, GError **error)
{
    bool has_options = node_is(entry->value, NODE_MAP);
    bool is_standard = has_options && node_boolean(entry->value, "standard", false);
    const char *type = node_text(entry->value, has_options ? "type" : NULL, NULL);
    struct field *field = builder_find(builder, entry->key->text);
    if (!field)
        return add_field(builder, entry, !type && given(entry->value, "rollUp") ? "number" : type,
                         is_standard, error);

    enum field_type wanted = type ? type_named(type) : field->type;
    bool is_retyped = wanted != field->type;
    bool is_redescribed = is_standard && type && may_redescribe(field, wanted);
    bool may_retype = name_has_suffix(field->name, "__c") || is_redescribed;
    if (field->flags & FIELD_SYSTEM || (is_retyped && !may_retype)) {
        node_fail(entry->key, error, "the standard field %s cannot be changed in this way", field->name);
        return NULL;
    }
    if (is_retyped && field->flags & FIELD_MANAGED && !hold_same_values(field->type, wanted)) {
        node_fail(entry->key, error, "%s belongs to a managed package, so it cannot change from %s to %s",
                  field->name, field_types[field->type].name, type);
        return NULL;
    }
    if (is_retyped || is_redescribed)
        *field = (struct field){
            .name = field->name,
            .type = wanted,
            .flags = field->flags & (FIELD_MANAGED | (is_redescribed ? FIELD_REQUIRED | FIELD_NAME : 0))};
    return field;
}

bool definition_read_fields(const struct object_builders *reading, const struct node_entry *object,
                            GError **error)
{
    struct builder *builder = g_hash_table_lookup(reading->by_name, object->key->text);
    g_autoptr(GHashTable) seen = name_table_new();
    node_foreach (node_get(object->value, "fields"), entry) {
        if (node_is(entry->value, NODE_NULL))
            continue;
        struct field *field = definition_check_first_mention(seen, entry->key, error)
                                  ? place_field(builder, entry, error)
                                  : NULL;
        if (!field)
            return false;
        if (node_is(entry->value, NODE_MAP) && !read_options(reading, builder, field, entry->value, error))
            return false;
    }
    return true;
}

/* A roll-up without a `type` takes that of the field which it sums up. */
bool definition_type_roll_ups(const struct object_builders *reading, const struct node_entry *object,
                              GError **error)
{
    node_foreach (node_get(object->value, "fields"), entry) {
        if (!given(entry->value, "rollUp") || given(entry->value, "type"))
            continue;
        struct field *field =
            builder_find(g_hash_table_lookup(reading->by_name, object->key->text), entry->key->text);
        struct builder *child = g_hash_table_lookup(reading->by_name, field->roll_up->child);
        const char *name = field->roll_up->value;
        const struct field *summed = !child || !name    ? NULL
                                     : child->is_shared ? object_field(&child->object, name)
                                                        : builder_find(child, name);
        if (summed && 1U << summed->type & (NUMBERS | MOMENTS)) {
            field->type = summed->type;
            field->scale = summed->scale;
        }
    }
    return true;
}
