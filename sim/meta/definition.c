#include "sim/meta/definition.h"

#include "wire/record_id.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_"

/* A name goes into SQL, Avro and URLs as it is, so it is kept to what Salesforce allows. */
bool definition_check_name(const struct node *name, GError **error)
{
    size_t length = strspn(name->text, NAME_CHARACTERS);
    if (name->text[length] || !g_ascii_isalpha(name->text[0]) || length > META_MAX_NAME_LENGTH)
        return node_fail(name, error,
                         "\"%s\" is not an API name: use at most %d letters, digits and underscores, "
                         "starting with a letter",
                         name->text, META_MAX_NAME_LENGTH);
    return true;
}

bool definition_is_reserved(const char *name, bool custom)
{
    static const char *const reserved[] = {"Id",    "IsDeleted",        "OwnerId", "SystemModstamp",
                                           "rowid", "ChangeEventHeader"};
    for (size_t i = 0; i < G_N_ELEMENTS(reserved); i++)
        if (g_ascii_strcasecmp(name, reserved[i]) == 0)
            return true;
    return custom ? g_ascii_strncasecmp(name, "sqlite_", strlen("sqlite_")) == 0
                  : strchr(name, '_') && !name_has_suffix(name, "__pc");
}

bool definition_check_first_mention(GHashTable *seen, const struct node *name, GError **error)
{
    if (!g_hash_table_add(seen, name->text))
        return node_fail(name, error, "\"%s\" is given twice; names ignore letter case", name->text);
    return definition_check_name(name, error);
}

static struct builder *enlist(struct object_builders *reading, struct builder *builder)
{
    guint place = 0;
    struct builder *earlier = g_hash_table_lookup(reading->by_name, builder->object.name);
    g_hash_table_replace(reading->by_name, (char *)builder->object.name, builder);
    if (earlier && g_ptr_array_find(reading->builders, earlier, &place)) {
        builder_free(earlier);
        reading->builders->pdata[place] = builder;
    } else {
        g_ptr_array_add(reading->builders, builder);
    }
    return builder;
}

/* The builder of that name, or NULL. A shared one first gives way to one of this org's own. */
static struct builder *find_writable(struct object_builders *reading, const char *name)
{
    struct builder *builder = g_hash_table_lookup(reading->by_name, name);
    if (!builder || !builder->is_shared)
        return builder;
    return enlist(reading, builder_new(standard_templates()->pdata[builder->object.slot], NULL));
}

bool definition_fail_unknown_object(const struct object_builders *reading, const struct node *name,
                                    GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, NULL, true);
    for (guint i = 0; i < reading->builders->len; i++)
        g_ptr_array_add(names, (char *)((struct object *)reading->builders->pdata[i])->name);
    return node_fail_unknown(name, error, "object", name->text, (const char *const *)names->pdata);
}

static void add_package(struct object_builders *reading, const struct package *package)
{
    for (size_t i = 0; i < package->object_count; i++) {
        const struct package_object *object = &package->objects[i];
        struct builder *builder = find_writable(reading, object->name);
        unsigned flags = builder ? 0 : FIELD_MANAGED;
        if (!builder) {
            builder = enlist(reading, builder_new(&custom_object_template, object->name));
            builder->object.label = object->label;
        }
        for (size_t k = 0; k < object->field_count; k++)
            builder_add(builder, &object->fields[k])->flags |= flags;
    }
}

static bool read_prefix(struct builder *builder, const struct node *prefix,
                        const struct object_builders *reading, GError **error)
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

static const struct object_template *template_of(const struct node_entry *entry)
{
    if (name_has_suffix(entry->key->text, "__mdt"))
        return &custom_metadata_template;
    if (!given(entry->value, "customSetting"))
        return &custom_object_template;
    bool is_list = g_str_equal(node_text(entry->value, "customSetting", ""), "list");
    return is_list ? &list_setting_template : &hierarchy_setting_template;
}

static bool declare(struct object_builders *reading, const struct node_entry *entry, bool event,
                    GError **error)
{
    const char *name = entry->key->text;
    if (event && !meta_is_event_name(name))
        return node_fail(entry->key, error, "a platform event's name ends in __e; did you mean \"%s__e\"?",
                         name);
    if (!event && name_has_suffix(name, "__e"))
        return node_fail(entry->key, error, "%s is a platform event, so it belongs under `events`", name);

    struct builder *builder = find_writable(reading, name);
    bool custom = event || name_has_suffix(name, "__c") || name_has_suffix(name, "__mdt");
    if (given(entry->value, "customSetting") && (builder || !name_has_suffix(name, "__c")))
        return node_fail(entry->key, error, "only a custom object of your own can be a custom setting");
    if (!builder && !custom && !given(entry->value, "keyPrefix")) {
        definition_fail_unknown_object(reading, entry->key, error);
        return false;
    }
    if (!builder && definition_is_reserved(name, custom))
        return node_fail(entry->key, error, "the name %s is reserved", name);
    if (reading->builders->len >= META_MAX_OBJECTS)
        return node_fail(entry->key, error, "an org holds at most %d objects and events", META_MAX_OBJECTS);
    if (!builder)
        builder = enlist(reading, builder_new(event ? &platform_event_template : template_of(entry), name));

    struct object *object = &builder->object;
    if (!custom)
        object->flags &= ~(unsigned)OBJECT_CUSTOM;
    object->label = builder_text(builder, node_text(entry->value, "label", object->label));
    object->plural_label =
        builder_text(builder, node_text(entry->value, "pluralLabel", object->plural_label));
    return !given(entry->value, "keyPrefix") ||
           read_prefix(builder, node_get(entry->value, "keyPrefix"), reading, error);
}

static const char *copy(struct builder *builder, const struct node *map, const char *key,
                        const char *fallback)
{
    return builder_text(builder, node_text(map, key, fallback));
}

/* The org file's rules follow the object's own. */
static bool read_rules(const struct object_builders *reading, const struct node_entry *object, GError **error)
{
    struct builder *builder = g_hash_table_lookup(reading->by_name, object->key->text);
    const struct node *all = node_get(object->value, "validationRules");
    if (!node_count(all))
        return true;
    GArray *rules = g_array_new(true, true, sizeof(struct validation_rule));
    for (const struct validation_rule *own = builder->object.rules; own && own->name; own++)
        g_array_append_vals(rules, own, 1);
    node_foreach (all, entry) {
        if (node_is(entry->value, NODE_NULL) || !node_boolean(entry->value, "active", true))
            continue;
        const struct validation_rule rule = {
            .name = builder_text(builder, entry->key->text),
            .formula = copy(builder, entry->value, "formula", ""),
            .message = copy(builder, entry->value, "message", entry->key->text),
            .field = copy(builder, entry->value, "field", NULL),
            .origin =
                builder_origin(builder, entry->value, given(entry->value, "formula") ? "formula" : NULL),
        };
        g_array_append_val(rules, rule);
    }
    builder->object.rules = builder_keep(builder, g_array_free(rules, false));
    return true;
}

static bool read_record_type(struct builder *builder, const struct node_entry *entry,
                             struct record_type *type, GError **error)
{
    char id[RECORD_ID_SIZE];
    record_id_make(id, "012", (uint64_t)g_str_hash(builder->object.name) * 31 + g_str_hash(entry->key->text));
    const char *wanted = node_text(entry->value, "id", NULL);
    if (wanted && !(record_id_parse(id, wanted) && g_str_has_prefix(id, "012")))
        return node_fail(node_get(entry->value, "id"), error,
                         "expected a record type's ID, which starts with 012");
    *type = (struct record_type){
        .id = builder_text(builder, id),
        .developer_name = builder_text(builder, entry->key->text),
        .label = copy(builder, entry->value, "label", entry->key->text),
        .description = copy(builder, entry->value, "description", NULL),
        .is_active = node_boolean(entry->value, "active", true),
        .is_default = node_boolean(entry->value, "default", false),
    };
    return definition_check_name(entry->key, error);
}

/* As in Salesforce, an object has RecordTypeId only if it has record types. */
static bool read_record_types(const struct object_builders *reading, const struct node_entry *object,
                              GError **error)
{
    static const char *const target[] = {"RecordType", NULL};
    struct builder *builder = g_hash_table_lookup(reading->by_name, object->key->text);
    const struct node *all = node_get(object->value, "recordTypes");
    if (!node_count(all))
        return true;
    struct record_type *type = builder_keep(builder, g_new0(struct record_type, node_count(all) + 1));
    builder->object.record_types = type;
    struct field *field =
        builder_add(builder, &(struct field){"RecordTypeId", FIELD_LOOKUP, .label = "Record Type ID",
                                             .reference_to = target});
    node_foreach (all, entry) {
        if (!read_record_type(builder, entry, type, error))
            return false;
        field->default_text = type->is_default ? type->id : field->default_text;
        type++;
    }
    return true;
}

/* What can be judged only once the object is whole. */
static bool check_finished(const struct object_builders *reading, const struct node_entry *entry,
                           GError **error)
{
    const struct object *object = g_hash_table_lookup(reading->by_name, entry->key->text);
    if (g_hash_table_size(object->by_name) != object->field_count)
        return node_fail(entry->key, error,
                         "a field of %s has the name of part of an address, name or location", object->name);
    return true;
}

typedef bool entry_reader(const struct object_builders *reading, const struct node_entry *entry,
                          GError **error);

static const char *const sections[] = {"objects", "events"};

static bool read_each(const struct object_builders *reading, const struct node *definition,
                      entry_reader *read, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        node_foreach (node_get(definition, sections[i]), entry)
            if (!node_is(entry->value, NODE_NULL) && !read(reading, entry, error))
                return false;
    return true;
}

static bool declare_all(struct object_builders *reading, const struct node *definition, GError **error)
{
    g_autoptr(GHashTable) seen = name_table_new();
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        node_foreach (node_get(definition, sections[i]), entry)
            if (!node_is(entry->value, NODE_NULL) &&
                !(definition_check_first_mention(seen, entry->key, error) &&
                  declare(reading, entry, i == 1, error)))
                return false;
    return true;
}

/* An org file that gives the name or the key prefix of a standard object with `keyPrefix` describes that
 * object itself. */
static bool is_replaced(const struct object_template *standard, const struct node *objects)
{
    node_foreach (objects, entry) {
        const char *prefix = node_text(entry->value, "keyPrefix", NULL);
        if (prefix && (g_str_equal(prefix, standard->prefix) ||
                       g_ascii_strcasecmp(entry->key->text, standard->name) == 0))
            return !(standard->flags & OBJECT_CORE);
    }
    return false;
}

GPtrArray *definition_build(const struct node *definition, const GPtrArray *packages, GError **error)
{
    static entry_reader *const passes[] = {read_record_types, definition_read_fields,
                                           definition_type_roll_ups, read_rules};
    g_autoptr(GPtrArray) builders = g_ptr_array_new_with_free_func((GDestroyNotify)builder_free);
    g_autoptr(GHashTable) by_name = name_table_new();
    struct object_builders reading = {builders, by_name};
    bool address_codes = node_boolean(definition, "stateAndCountryCodes", true);

    for (guint i = 0; i < standard_templates()->len; i++)
        if (!is_replaced(standard_templates()->pdata[i], node_get(definition, "objects")))
            enlist(&reading, builder_shared(i, address_codes));
    for (guint i = 0; i < packages->len; i++) {
        const struct package *package = packages->pdata[i];
        if (given(definition, package->key))
            add_package(&reading, package);
    }
    if (!declare_all(&reading, definition, error))
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++)
        if (!read_each(&reading, definition, passes[i], error))
            return NULL;
    for (guint i = 0; i < builders->len; i++)
        if (!((struct builder *)builders->pdata[i])->is_shared)
            builder_finish(builders->pdata[i], address_codes);
    return read_each(&reading, definition, check_finished, error) ? g_steal_pointer(&builders) : NULL;
}
