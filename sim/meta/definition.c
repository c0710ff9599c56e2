#include "sim/meta/definition.h"

#include "base/node.h"
#include "wire/record_id.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

struct reading {
    GPtrArray *builders;
    GHashTable *by_name;
};

static const struct {
    const char *key;
    unsigned flag;
} flag_keys[] = {
    {"required", FIELD_REQUIRED},      {"readOnly", FIELD_READ_ONLY},
    {"unique", FIELD_UNIQUE},          {"caseSensitive", FIELD_CASE_SENSITIVE},
    {"externalId", FIELD_EXTERNAL_ID}, {"restricted", FIELD_RESTRICTED},
};

#define ONLY(type) (1U << FIELD_##type)
#define NUMBERS (ONLY(NUMBER) | ONLY(CURRENCY) | ONLY(PERCENT))
#define PICKLISTS (ONLY(PICKLIST) | ONLY(MULTI_PICKLIST))
#define KEYS (ONLY(TEXT) | ONLY(EMAIL) | ONLY(NUMBER))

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
    {"restricted", PICKLISTS},
    {"default", ~(ONLY(GEOLOCATION) | ONLY(ADDRESS) | ONLY(PERSON_NAME))},
    {"autoNumber", ONLY(TEXT)},
    {"referenceTo", ONLY(LOOKUP)},
    {"relationshipName", ONLY(LOOKUP)},
    {"onDelete", ONLY(LOOKUP)},
};

static bool given(const struct node *map, const char *key)
{
    return node_is(map, NODE_MAP) && !node_is(node_get(map, key), NODE_NULL);
}

/* A name goes into SQL, Avro and URLs as it is, so it is kept to what Salesforce allows. */
static bool check_name(const struct node *name, GError **error)
{
    size_t length = strspn(name->text, NAME_CHARACTERS);
    if (name->text[length] || !g_ascii_isalpha(name->text[0]) || length > META_MAX_NAME_LENGTH)
        return node_fail(name, error,
                         "\"%s\" is not an API name: use at most %d letters, digits and underscores, "
                         "starting with a letter",
                         name->text, META_MAX_NAME_LENGTH);
    return true;
}

/* Whether the store or a change event has a use of its own for a name that an object or field is about to
 * get. */
static bool is_reserved(const char *name, bool custom)
{
    static const char *const reserved[] = {"Id",    "IsDeleted",        "OwnerId", "SystemModstamp",
                                           "rowid", "ChangeEventHeader"};
    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
        if (g_ascii_strcasecmp(name, reserved[i]) == 0)
            return true;
    return custom ? g_ascii_strncasecmp(name, "sqlite_", strlen("sqlite_")) == 0 : strchr(name, '_') != NULL;
}

static bool check_first_mention(GHashTable *seen, const struct node *name, GError **error)
{
    if (!g_hash_table_add(seen, name->text))
        return node_fail(name, error, "\"%s\" is given twice; names ignore letter case", name->text);
    return check_name(name, error);
}

static struct builder *add_builder(struct reading *reading, const struct object_template *base,
                                   const char *name)
{
    struct builder *builder = builder_new(base, name);
    g_ptr_array_add(reading->builders, builder);
    g_hash_table_insert(reading->by_name, (char *)builder->object.name, builder);
    return builder;
}

static bool fail_unknown_object(const struct reading *reading, const struct node *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, true);
    for (guint i = 0; i < reading->builders->len; i++)
        g_ptr_array_add(names, (char *)((struct object *)reading->builders->pdata[i])->name);
    return node_fail_unknown(name, error, "object", name->text, (const char *const *)names->pdata);
}

static void add_package(struct reading *reading, const struct package *package)
{
    for (size_t i = 0; i < package->object_count; i++) {
        const struct package_object *object = &package->objects[i];
        struct builder *builder = g_hash_table_lookup(reading->by_name, object->name);
        unsigned flags = builder ? 0 : FIELD_MANAGED;
        if (!builder) {
            builder = add_builder(reading, &custom_object_template, object->name);
            builder->object.label = object->label;
        }
        for (size_t k = 0; k < object->field_count; k++)
            builder_add(builder, &object->fields[k])->flags |= flags;
    }
}

static bool read_prefix(struct builder *builder, const struct node *prefix, const struct reading *reading,
                        GError **error)
{
    char id[RECORD_ID_SIZE];
    g_autofree char *sample = g_strconcat(prefix->text, "000000000000", NULL);
    if (strlen(prefix->text) != RECORD_ID_PREFIX_LENGTH || !record_id_parse(id, sample))
        return node_fail(prefix, error, "a key prefix is three letters or digits");
    for (guint i = 0; i < reading->builders->len; i++) {
        const struct object *other = reading->builders->pdata[i];
        if (other != &builder->object && g_str_equal(other->prefix, prefix->text))
            return node_fail(prefix, error, "the key prefix %s belongs to %s", other->prefix, other->name);
    }
    builder->object.prefix = builder_text(builder, prefix->text);
    return true;
}

bool meta_is_event_name(const char *name)
{
    static const char *const standard = "^[A-Z][A-Za-z]+((?<!Change)Event|EventStream|Status|Notification)$";
    return name_has_suffix(name, "__e") || g_regex_match_simple(standard, name, G_REGEX_RAW, 0);
}

static bool declare(struct reading *reading, const struct node_entry *entry, bool event, GError **error)
{
    const char *name = entry->key->text;
    if (event && !meta_is_event_name(name))
        return node_fail(entry->key, error, "a platform event's name ends in __e; did you mean \"%s__e\"?",
                         name);
    if (!event && name_has_suffix(name, "__e"))
        return node_fail(entry->key, error, "%s is a platform event, so it belongs under `events`", name);

    struct builder *builder = g_hash_table_lookup(reading->by_name, name);
    bool custom = event || name_has_suffix(name, "__c");
    if (!builder && !custom && !given(entry->value, "keyPrefix")) {
        fail_unknown_object(reading, entry->key, error);
        return false;
    }
    if (!builder && is_reserved(name, custom))
        return node_fail(entry->key, error, "the name %s is reserved", name);
    if (reading->builders->len >= META_MAX_OBJECTS)
        return node_fail(entry->key, error, "an org holds at most %d objects and events", META_MAX_OBJECTS);
    if (!builder)
        builder = add_builder(reading, event ? &platform_event_template : &custom_object_template, name);

    struct object *object = &builder->object;
    if (!custom)
        object->flags &= ~(unsigned)OBJECT_CUSTOM;
    object->label = builder_text(builder, node_text(entry->value, "label", object->label));
    object->plural_label =
        builder_text(builder, node_text(entry->value, "pluralLabel", object->plural_label));
    return !given(entry->value, "keyPrefix") ||
           read_prefix(builder, node_get(entry->value, "keyPrefix"), reading, error);
}

static bool read_reference(const struct reading *reading, struct builder *builder, struct field *field,
                           const struct node *options, GError **error)
{
    static const char *const actions[] = {"clear", "cascade", "restrict", NULL};
    static const unsigned action_flags[] = {0, FIELD_CASCADE, FIELD_RESTRICT};
    if (given(options, "onDelete"))
        field->flags = (field->flags & ~(unsigned)(FIELD_CASCADE | FIELD_RESTRICT)) |
                       action_flags[node_word(options, "onDelete", actions, 0)];
    if (given(options, "referenceTo")) {
        const struct node *name = node_get(options, "referenceTo");
        const struct object *target = g_hash_table_lookup(reading->by_name, name->text);
        if (!target || target->flags & OBJECT_EVENT)
            return fail_unknown_object(reading, name, error);
        field->reference_to = builder_text(builder, target->name);
    }
    if (given(options, "relationshipName")) {
        const struct node *name = node_get(options, "relationshipName");
        if (!check_name(name, error))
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

static bool read_options(const struct reading *reading, struct builder *builder, struct field *field,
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
    return read_sizes(field, options, error) && read_reference(reading, builder, field, options, error);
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

/* Finds the field that an entry adjusts, or adds the one that it defines. */
static struct field *place_field(struct builder *builder, const struct node_entry *entry, GError **error)
{
    const char *name = entry->key->text;
    bool options = node_is(entry->value, NODE_MAP);
    const char *type = node_text(entry->value, options ? "type" : NULL, NULL);
    bool custom = name_has_suffix(name, "__c");
    struct field *field = builder_find(builder, name);
    bool retyped = field && type && type_named(type) != field->type;

    if (field && (field->flags & FIELD_SYSTEM || (retyped && !custom)))
        node_fail(entry->key, error, "the standard field %s cannot be changed in this way", field->name);
    else if (retyped && field->flags & FIELD_MANAGED && !hold_same_values(field->type, type_named(type)))
        node_fail(entry->key, error, "%s belongs to a managed package, so it cannot change from %s to %s",
                  field->name, field_types[field->type].name, type);
    else if (!field && !custom && !(options && node_boolean(entry->value, "standard", false)))
        node_fail(entry->key, error, "a custom field's name ends in __c; did you mean \"%s__c\"?", name);
    else if (!field && !custom && is_reserved(name, false))
        node_fail(entry->key, error, "the name %s is reserved", name);
    else if (!field && !type)
        node_fail(entry->key, error, "the field %s needs a `type`", name);
    else if (!field && !custom && type_named(type) == FIELD_GEOLOCATION)
        node_fail(entry->key, error, "only a custom field can be a geolocation");
    else if (!field && builder->written->len >= META_MAX_FIELDS)
        node_fail(entry->key, error, "an object holds at most %d fields", META_MAX_FIELDS);
    else if (!field)
        return builder_add(builder, &(struct field){builder_text(builder, name), type_named(type)});
    else {
        if (retyped)
            *field = (struct field){
                .name = field->name, .type = type_named(type), .flags = field->flags & FIELD_MANAGED};
        return field;
    }
    return NULL;
}

static bool read_fields(const struct reading *reading, const struct node_entry *object, GError **error)
{
    struct builder *builder = g_hash_table_lookup(reading->by_name, object->key->text);
    g_autoptr(GHashTable) seen = name_table_new();
    node_foreach (node_get(object->value, "fields"), entry) {
        if (node_is(entry->value, NODE_NULL))
            continue;
        struct field *field =
            check_first_mention(seen, entry->key, error) ? place_field(builder, entry, error) : NULL;
        if (!field)
            return false;
        if (node_is(entry->value, NODE_MAP) && !read_options(reading, builder, field, entry->value, error))
            return false;
    }
    return true;
}

/* What can be judged only once the object is whole. */
static bool check_finished(const struct reading *reading, const struct node_entry *entry, GError **error)
{
    const struct object *object = g_hash_table_lookup(reading->by_name, entry->key->text);
    if (g_hash_table_size(object->by_name) != object->field_count)
        return node_fail(entry->key, error,
                         "a field of %s has the name of part of an address, name or location", object->name);
    return true;
}

typedef bool entry_reader(const struct reading *reading, const struct node_entry *entry, GError **error);

static const char *const sections[] = {"objects", "events"};

static bool read_each(const struct reading *reading, const struct node *definition, entry_reader *read,
                      GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        node_foreach (node_get(definition, sections[i]), entry)
            if (!node_is(entry->value, NODE_NULL) && !read(reading, entry, error))
                return false;
    return true;
}

static bool declare_all(struct reading *reading, const struct node *definition, GError **error)
{
    g_autoptr(GHashTable) seen = name_table_new();
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        node_foreach (node_get(definition, sections[i]), entry)
            if (!node_is(entry->value, NODE_NULL) &&
                !(check_first_mention(seen, entry->key, error) && declare(reading, entry, i == 1, error)))
                return false;
    return true;
}

GPtrArray *definition_build(const struct node *definition, const GPtrArray *packages, GError **error)
{
    g_autoptr(GPtrArray) builders = g_ptr_array_new_with_free_func((GDestroyNotify)builder_free);
    g_autoptr(GHashTable) by_name = name_table_new();
    struct reading reading = {builders, by_name};

    for (size_t i = 0; i < standard_object_count; i++)
        add_builder(&reading, &standard_objects[i], NULL);
    for (guint i = 0; i < packages->len; i++) {
        const struct package *package = packages->pdata[i];
        if (given(definition, package->key))
            add_package(&reading, package);
    }
    if (!declare_all(&reading, definition, error) || !read_each(&reading, definition, read_fields, error))
        return NULL;
    bool address_codes = node_boolean(definition, "stateAndCountryCodes", true);
    for (guint i = 0; i < builders->len; i++)
        builder_finish(builders->pdata[i], address_codes);
    return read_each(&reading, definition, check_finished, error) ? g_steal_pointer(&builders) : NULL;
}
