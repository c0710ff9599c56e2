#include "sim/db/database.h"
#include "sim/load/loader.h"
#include "sim/warning.h"

#include <string.h>

static const struct shape_key file_keys[] = {
    {"file", &shape_text, "A CSV file, or a tree or plan file from `sf data export tree`.", true},
    {"object", &shape_text, "The object of a CSV file. The default is the file's name, as in Account.csv."},
    {"ignore", &shape_text_list, "Columns or fields to leave out."},
    {"encoding", SHAPE_WORDS("utf-8", "windows-1252", "utf-16"),
     "How a CSV file was saved. Default `utf-8`."},
    {"dateOrder", SHAPE_WORDS("day-first", "month-first"), "How a CSV file means a date such as 01/02/2026."},
    {"decimalMark", SHAPE_WORDS("point", "comma"), "How a CSV file means a number such as 1,234."},
    {0},
};

static const struct shape file_shape = {SHAPE_RECORD, "recordFile", .keys = file_keys};

const struct shape load_records_shape = {SHAPE_MAP, .item = SHAPE_LIST_OF(&shape_any_map)};
const struct shape load_files_shape = {SHAPE_LIST, .item = SHAPE_EITHER_OF(&shape_text, &file_shape)};

struct load {
    struct part_env env;
    const struct meta *meta;
    struct records *records;
    struct node *loaded; /* the definition last committed, or NULL */
};

struct pending_lookup {
    char id[RECORD_ID_SIZE];
    const struct field *field;
    char *parent; /* as the source names it */
    struct place place;
};

static void link_clear(void *link)
{
    g_free(((struct pending_lookup *)link)->parent);
}

bool loader_ignores(const struct loader *loader, const char *name)
{
    node_foreach (node_get(loader->options, "ignore"), entry)
        if (g_ascii_strcasecmp(node_text(entry->value, NULL, ""), name) == 0)
            return true;
    return false;
}

static bool is_a_slip(const struct object *object, const char *name)
{
    enum { MOST_EDITS = 2 };
    for (size_t i = 0; i < object->field_count; i++)
        if (fail_distance(name, object->fields[i]->name) <= MOST_EDITS)
            return true;
    return false;
}

bool loader_passes_over(struct loader *loader, const struct object *object, const struct node *name)
{
    g_autofree char *whole = g_strconcat(object->name, ".", name->text, NULL);
    if (g_hash_table_contains(loader->warned, whole))
        return true;
    g_autofree char *head = g_strndup(name->text, strcspn(name->text, ".:"));
    const struct field *lookup = NULL;
    const struct field *field = object_field(object, name->text);
    if (field ? field_is_stored(field)
              : strstr(head, "__") || records_parent(loader->records, object, head, &lookup) ||
                    is_a_slip(object, name->text))
        return false;
    warn_user(loader->env->journal, name, "%s is not loaded: %s", whole,
              field ? "only its parts can be" : "the org has no such field");
    return g_hash_table_add(loader->warned, g_steal_pointer(&whole));
}

bool loader_suggest_ignore(const char *name, GError **error)
{
    g_autoptr(GError) cause = error ? g_steal_pointer(error) : NULL;
    return cause && fail(error, FAIL_INPUT, "%s (`ignore: [%s]` under `recordFiles` leaves it out)",
                         cause->message, name);
}

/* The ID of the record that the source calls `name`, if it has been loaded. */
static const char *resolve(const struct loader *loader, const char *name)
{
    const char *id = g_hash_table_lookup(loader->ids, name);
    return id || !records_exists(loader->records, name) ? id : name;
}

static void pass_over_user(struct loader *loader, const struct field *field, const struct node *value)
{
    if (g_hash_table_add(loader->warned, g_strdup(field->name)))
        warn_user(loader->env->journal, value, "%s names users that this org lacks; %s", field->name,
                  field->flags & (FIELD_SYSTEM | FIELD_REQUIRED) ? "its first user stands in"
                                                                 : "it is left empty");
}

static bool needs_parent(const struct loader *loader, const struct field *lookup, const char *id)
{
    const struct object *named = meta_object_of_id(loader->meta, id);
    const struct object *usual =
        lookup->reference_to ? meta_object(loader->meta, lookup->reference_to[0]) : NULL;
    bool is_owner = usual && g_str_equal(usual->name, "User");
    const struct object *parent = named && !is_owner && field_refers_to(lookup, named) ? named : usual;
    return parent && !records_may_lack(parent);
}

static bool set_lookup(struct loader *loader, struct record *record, const struct field *field,
                       const struct node *value, GError **error)
{
    bool is_reference = value->text[0] == '@';
    if (!is_reference && !record_parse_node(record, field, value, error))
        return false;
    const struct value *read = &record->values[field->index];
    if (!is_reference && value_is_empty(read))
        return true;
    g_autofree char *name = g_strdup(is_reference ? value->text : read->text);
    const char *id = resolve(loader, name);
    bool is_checked = is_reference || needs_parent(loader, field, name);
    if (!id && loader->env->is_rehearsal) {
        record_set(record, field, (struct value){VALUE_NULL});
        return true;
    }
    if (id || !is_checked) {
        record_set(record, field, (struct value){VALUE_TEXT, .text = id ? id : name});
        return true;
    }
    record_set(record, field, (struct value){VALUE_NULL});
    if (!is_reference && g_str_equal(field->reference_to[0], "User"))
        pass_over_user(loader, field, value);
    else if (field->flags & FIELD_REQUIRED)
        return node_fail(value, error, "%s needs the record %s, which has to be loaded before this one",
                         field->name, name);
    else
        g_array_append_vals(
            loader->links,
            &(struct pending_lookup){.field = field, .parent = g_steal_pointer(&name), .place = value->place},
            1);
    return true;
}

bool loader_set(struct loader *loader, struct record *record, const struct field *field,
                const struct node *value, GError **error)
{
    if (field->type == FIELD_LOOKUP && node_is(value, NODE_SCALAR) && !field->formula)
        return set_lookup(loader, record, field, value, error);
    if (!record_parse_node(record, field, value, error))
        return false;

    /* An ID is kept, unless its object had another key prefix in the org that it comes from. */
    const char *id = field == record->object->id ? record_id(record) : NULL;
    if (id && !g_str_has_prefix(id, record->object->prefix)) {
        g_free(loader->source_name);
        loader->source_name = g_strdup(id);
        record_set(record, field, (struct value){VALUE_UNSET});
    }
    return true;
}

/* As in a deployment, a custom metadata record replaces its namesake. An export of an org like this one holds
 * the records that every org has, such as the standard price book. */
static bool store(struct loader *loader, const struct record *record, char id[RECORD_ID_SIZE], GError **error)
{
    const struct object *object = record->object;
    bool created = false;
    if (object->flags & OBJECT_CUSTOM_METADATA && !record_id(record))
        return records_upsert(loader->records, object_field(object, "DeveloperName"), record, id, &created,
                              error);
    if (object->seeds && record_id(record) && records_exists(loader->records, record_id(record))) {
        memcpy(id, record_id(record), RECORD_ID_SIZE);
        return records_update(loader->records, id, record, error);
    }
    return records_create(loader->records, record, id, error);
}

bool loader_store(struct loader *loader, const struct record *record, const struct node *at,
                  char id[RECORD_ID_SIZE], GError **error)
{
    /* A rehearsal goes on past a refusal, which may be for want of a record that the real org has. */
    bool is_strict = !loader->env->is_rehearsal;
    char stored[RECORD_ID_SIZE];
    record_id_make(stored, record->object->prefix, 0);
    if (!store(loader, record, stored, is_strict ? error : NULL) && is_strict)
        return records_blame(at, error);
    for (; loader->first_link < loader->links->len; loader->first_link++)
        memcpy(g_array_index(loader->links, struct pending_lookup, loader->first_link).id, stored,
               sizeof stored);
    if (loader->source_name)
        g_hash_table_insert(loader->ids, g_steal_pointer(&loader->source_name), g_strdup(stored));
    if (id)
        memcpy(id, stored, sizeof stored);
    return true;
}

static bool settle(struct loader *loader, const struct pending_lookup *link, GError **error)
{
    const struct node at = {.place = link->place};
    const char *parent = resolve(loader, link->parent);
    if (!parent) {
        node_fail(&at, error, "%s points to %s, which is in none of the files", link->field->name,
                  link->parent);
        return loader_suggest_ignore(link->field->name, error);
    }
    /* The whole record is written again, so that it keeps its timestamps. */
    g_autoptr(Record) child = records_get(loader->records, link->id);
    if (!child)
        return true;
    record_set(child, link->field, (struct value){VALUE_TEXT, .text = parent});
    return records_update(loader->records, link->id, child, error) || records_blame(&at, error);
}

static bool read_entry(struct loader *loader, struct record *given, const struct node_entry *entry,
                       GError **error)
{
    const struct field *field = object_field(given->object, entry->key->text);
    bool is_reference = field && field->type == FIELD_LOOKUP && node_is(entry->value, NODE_SCALAR) &&
                        entry->value->text[0] == '@';
    return is_reference ? set_lookup(loader, given, field, entry->value, error)
                        : records_read_entry(loader->records, given, entry, loader->env->is_rehearsal, error);
}

static bool load_list(struct loader *loader, const struct node_entry *list, GError **error)
{
    const struct object *object = meta_need_object(loader->meta, list->key->text, list->key, error);
    if (!object)
        return false;
    node_foreach (list->value, item) {
        g_autoptr(Record) given = record_new(object);
        node_foreach (item->value, entry)
            if (!read_entry(loader, given, entry, error))
                return false;
        if (object->flags & OBJECT_CUSTOM_METADATA && record_text(given, "DeveloperName"))
            loader->source_name =
                g_strconcat("@", object->name, ".", record_text(given, "DeveloperName"), NULL);
        if (!loader_store(loader, given, item->value, NULL, error))
            return false;
    }
    return true;
}

static bool store_record_type(struct loader *loader, const struct object *object,
                              const struct record_type *type, GError **error)
{
    const struct object *types = meta_object(loader->meta, "RecordType");
    if (!types || !(types->flags & OBJECT_BUILT_IN))
        return true;
    g_autoptr(Record) given = record_new(types);
    record_put(given, "Id", type->id);
    record_put(given, "Name", type->label);
    record_put(given, "DeveloperName", type->developer_name);
    record_put(given, "Description", type->description);
    record_put(given, "SobjectType", object->name);
    record_put(given, "IsActive", type->is_active ? "true" : "false");
    return records_exists(loader->records, type->id) ? records_update(loader->records, type->id, given, error)
                                                     : records_create(loader->records, given, NULL, error);
}

static bool store_record_types(struct loader *loader, const struct node *objects, GError **error)
{
    node_foreach (objects, entry) {
        const struct object *object = meta_object(loader->meta, entry->key->text);
        for (const struct record_type *type = object ? object->record_types : NULL; type && type->id; type++)
            if (!store_record_type(loader, object, type, error))
                return records_blame(node_key(node_get(entry->value, "recordTypes"), type->developer_name),
                                     error);
    }
    return true;
}

static bool load_file(struct loader *loader, const struct node *entry, GError **error)
{
    loader->options = node_is(entry, NODE_MAP) ? entry : NULL;
    const struct node *name = loader->options ? node_get(entry, "file") : entry;
    if (!node_is(name, NODE_SCALAR))
        return node_fail(entry, error, "name a file here");
    g_autofree char *lower = g_ascii_strdown(node_text(name, NULL, ""), -1);
    return (g_str_has_suffix(lower, ".json") ? load_tree : load_csv)(loader, name, error);
}

static bool load_all(struct loader *loader, const struct node *lists, const struct node *files,
                     GError **error)
{
    node_foreach (lists, list)
        if (!load_list(loader, list, error))
            return false;
    node_foreach (files, file)
        if (!load_file(loader, file->value, error))
            return false;
    for (guint i = 0; i < loader->links->len; i++)
        if (!settle(loader, &g_array_index(loader->links, struct pending_lookup, i), error))
            return false;
    return true;
}

/* A definition shares the lists that a `define` left alone with the one before it. */
static bool prepare(void *self, const struct node *definition, GError **error)
{
    const struct load *load = self;
    bool is_there_already = !load->loaded && load->env.db->restored;
    g_autoptr(Node) lists = node_new(NODE_MAP, NULL);
    node_foreach (node_get(definition, "records"), entry)
        if (entry->value != node_get(node_get(load->loaded, "records"), entry->key->text))
            node_add(lists, node_ref(entry->key), node_ref(entry->value));
    const struct node *files = node_get(definition, "recordFiles");
    if (files == node_get(load->loaded, "recordFiles"))
        files = NULL;

    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(struct pending_lookup));
    g_array_set_clear_func(links, link_clear);
    struct loader loader = {.env = &load->env,
                            .meta = load->meta,
                            .records = load->records,
                            .ids = ids,
                            .links = links,
                            .warned = warned};
    bool ok = store_record_types(&loader, node_get(definition, "objects"), error) &&
              (is_there_already || load_all(&loader, lists, files, error));
    g_free(loader.source_name);
    return ok;
}

static void commit(void *self, const struct node *definition)
{
    struct load *load = self;
    node_unref(load->loaded);
    load->loaded = node_ref(definition);
}

static void load_free(void *self)
{
    node_unref(((struct load *)self)->loaded);
    g_free(self);
}

const struct part load_part = {.prepare = prepare, .commit = commit, .free = load_free};

struct load *load_new(const struct part_env *env, const struct meta *meta, struct records *records)
{
    struct load *load = g_new(struct load, 1);
    *load = (struct load){.env = *env, .meta = meta, .records = records};
    return load;
}
