#include "wire/event_schema.h"
#include "base/json_text.h"

#include "wire/change_header.h"

#include <jansson.h>
#include <string.h>

G_DEFINE_QUARK(event - error, event_error)

/* A type, with what it comes to when every reference to a named type is written out. */
struct measured_type {
    struct avro_type type;
    size_t depth, size;
};

struct parsed_schema {
    struct event_schema schema;
    GPtrArray *blocks;
};

struct schema_parser {
    GPtrArray *blocks;
    GHashTable *named; /* full name to type, once it is complete */
    GError **error;
};

/* Where a type is written. */
struct scope {
    const char *namespace;
    size_t depth;
};

static const struct {
    const char *name;
    struct measured_type measured;
} primitives[] = {
    [AVRO_KIND_NULL] = {"null", {{.kind = AVRO_KIND_NULL}, 1, 1}},
    [AVRO_KIND_BOOLEAN] = {"boolean", {{.kind = AVRO_KIND_BOOLEAN}, 1, 1}},
    [AVRO_KIND_INT] = {"int", {{.kind = AVRO_KIND_INT}, 1, 1}},
    [AVRO_KIND_LONG] = {"long", {{.kind = AVRO_KIND_LONG}, 1, 1}},
    [AVRO_KIND_FLOAT] = {"float", {{.kind = AVRO_KIND_FLOAT}, 1, 1}},
    [AVRO_KIND_DOUBLE] = {"double", {{.kind = AVRO_KIND_DOUBLE}, 1, 1}},
    [AVRO_KIND_BYTES] = {"bytes", {{.kind = AVRO_KIND_BYTES}, 1, 1}},
    [AVRO_KIND_STRING] = {"string", {{.kind = AVRO_KIND_STRING}, 1, 1}},
};

static const struct avro_type *parse_type(struct schema_parser *parser, const json_t *json,
                                          struct scope scope);

static void *keep(struct schema_parser *parser, void *block)
{
    g_ptr_array_add(parser->blocks, block);
    return block;
}

static const struct avro_type *refuse(struct schema_parser *parser, const char *what, const char *name)
{
    g_set_error(parser->error, EVENT_ERROR, EVENT_ERROR_SCHEMA, "the Avro schema has %s%s%.80s", what,
                name ? ": " : "", name ? name : "");
    return NULL;
}

/* Names then need no escaping in JSON or XML. */
static bool is_name(const char *name, bool dotted)
{
    if (!name || !*name || g_ascii_isdigit(*name))
        return false;
    for (; *name; name++)
        if (!g_ascii_isalnum(*name) && *name != '_' && !(dotted && *name == '.'))
            return false;
    return true;
}

static char *qualify(const char *name, const char *namespace)
{
    return strchr(name, '.') || !*namespace ? g_strdup(name) : g_strconcat(namespace, ".", name, NULL);
}

static enum avro_meaning meaning_of(const char *doc)
{
    static const char *const types[] = {[AVRO_MEANS_DATE_TIME] = ":DateTime",
                                        [AVRO_MEANS_DATE] = ":DateOnly",
                                        [AVRO_MEANS_TIME] = ":TimeOnly"};
    for (size_t i = AVRO_MEANS_DATE_TIME; doc && i < G_N_ELEMENTS(types); i++)
        if (strstr(doc, types[i]))
            return (enum avro_meaning)i;
    return AVRO_MEANS_ITSELF;
}

static bool name_member(struct schema_parser *parser, struct avro_member *member, const char *name)
{
    if (!is_name(name, false))
        return refuse(parser, "a field or symbol without a valid name", name);
    member->name = keep(parser, g_strdup(name));
    member->name_size = strlen(name);
    return true;
}

static bool parse_member(struct schema_parser *parser, enum avro_kind owner, struct avro_member *member,
                         const json_t *json, struct scope scope)
{
    if (owner == AVRO_KIND_ENUM)
        return name_member(parser, member, json_string_value(json));
    if (owner == AVRO_KIND_RECORD) {
        if (!name_member(parser, member, json_text(json, "name")))
            return false;
        member->meaning = meaning_of(json_text(json, "doc"));
        json = json_object_get(json, "type");
    }
    member->type = parse_type(parser, json, scope);
    if (member->type && member->type->kind == (owner == AVRO_KIND_UNION ? AVRO_KIND_UNION : AVRO_KIND_NULL))
        return refuse(parser, "a null outside a union, or a union directly inside one", member->name);
    return member->type;
}

/* `list` holds the members, or for an array is its one item. */
static const struct avro_type *parse_members(struct schema_parser *parser, struct avro_type type,
                                             const json_t *list, struct scope scope)
{
    type.count = type.kind == AVRO_KIND_ARRAY ? 1 : json_array_size(list);
    if (type.count == 0 || type.count > EVENT_SCHEMA_MAX_FIELDS)
        return refuse(parser, "a record, enum or union with no members, or with over 4096", type.full_name);

    struct avro_member *members = keep(parser, g_new0(struct avro_member, type.count));
    struct measured_type *measured = keep(parser, g_new(struct measured_type, 1));
    *measured = (struct measured_type){.type = type, .depth = 1, .size = 1};
    scope.depth++;
    for (size_t i = 0; i < type.count; i++) {
        const json_t *json = type.kind == AVRO_KIND_ARRAY ? list : json_array_get(list, i);
        if (!parse_member(parser, type.kind, &members[i], json, scope))
            return NULL;
        const struct measured_type *inner = (const struct measured_type *)members[i].type;
        measured->size += inner ? inner->size : 1;
        measured->depth = MAX(measured->depth, inner ? inner->depth + 1 : 1);
    }
    if (measured->size > EVENT_SCHEMA_MAX_TYPES || measured->depth > EVENT_SCHEMA_MAX_DEPTH)
        return refuse(parser, "too many types, or types nested too deeply", type.full_name);

    measured->type.members = members;
    measured->type.nullable = type.kind == AVRO_KIND_UNION && members[0].type->kind == AVRO_KIND_NULL;
    return &measured->type;
}

static const struct avro_type *parse_named(struct schema_parser *parser, enum avro_kind kind,
                                           const json_t *json, struct scope scope)
{
    const char *name = json_text(json, "name");
    const char *namespace = json_text(json, "namespace");
    char *full_name = name ? keep(parser, qualify(name, namespace ? namespace : scope.namespace)) : NULL;
    if (!is_name(full_name, true))
        return refuse(parser, "a record or enum without a valid name", full_name);

    const char *dot = strrchr(full_name, '.');
    scope.namespace = keep(parser, g_strndup(full_name, dot ? (size_t)(dot - full_name) : 0));
    const json_t *list = json_object_get(json, kind == AVRO_KIND_RECORD ? "fields" : "symbols");
    const struct avro_type *type =
        parse_members(parser, (struct avro_type){.kind = kind, .full_name = full_name}, list, scope);
    if (type && !g_hash_table_insert(parser->named, full_name, (void *)type))
        return refuse(parser, "two types of one name", full_name);
    return type;
}

static const struct avro_type *find_type(struct schema_parser *parser, const char *name, struct scope scope)
{
    for (size_t i = 0; i < G_N_ELEMENTS(primitives); i++)
        if (g_str_equal(name, primitives[i].name))
            return &primitives[i].measured.type;
    g_autofree char *full_name = qualify(name, scope.namespace);
    const struct avro_type *type = g_hash_table_lookup(parser->named, full_name);
    return type ? type : refuse(parser, "a type that is unknown, recursive or not supported", name);
}

static const struct avro_type *parse_type(struct schema_parser *parser, const json_t *json,
                                          struct scope scope)
{
    if (scope.depth > EVENT_SCHEMA_MAX_DEPTH)
        return refuse(parser, "types nested too deeply", NULL);
    if (json_is_array(json))
        return parse_members(parser, (struct avro_type){.kind = AVRO_KIND_UNION}, json, scope);

    const char *name = json_is_string(json) ? json_string_value(json) : json_text(json, "type");
    if (!name)
        return refuse(parser, "no type where one is needed", NULL);
    if (g_str_equal(name, "record"))
        return parse_named(parser, AVRO_KIND_RECORD, json, scope);
    if (g_str_equal(name, "enum"))
        return parse_named(parser, AVRO_KIND_ENUM, json, scope);
    if (g_str_equal(name, "array"))
        return parse_members(parser, (struct avro_type){.kind = AVRO_KIND_ARRAY},
                             json_object_get(json, "items"), scope);
    return find_type(parser, name, scope);
}

static const struct avro_type *parse_root(struct schema_parser *parser, const char *text)
{
    json_error_t why;
    json_auto_t *json = json_read(text, strlen(text), JSON_MAX_VALUES, JSON_DECODE_ANY, &why);
    if (!json)
        return refuse(parser, json_was_too_large(&why) ? why.text : "a syntax error in its JSON", NULL);
    const struct avro_type *root = parse_type(parser, json, (struct scope){.namespace = ""});
    return !root || root->kind == AVRO_KIND_RECORD ? root : refuse(parser, "no record at its root", NULL);
}

static void write_canonical(GString *out, const struct avro_type *type, GHashTable *written);

static void write_members(GString *out, const struct avro_type *type, GHashTable *written)
{
    g_string_append_c(out, '[');
    for (size_t i = 0; i < type->count; i++) {
        const struct avro_member *member = &type->members[i];
        if (i)
            g_string_append_c(out, ',');
        if (member->name)
            g_string_append_printf(out, member->type ? "{\"name\":\"%s\",\"type\":" : "\"%s\"", member->name);
        if (member->type)
            write_canonical(out, member->type, written);
        if (member->name && member->type)
            g_string_append_c(out, '}');
    }
    g_string_append_c(out, ']');
}

static void write_canonical(GString *out, const struct avro_type *type, GHashTable *written)
{
    if (type->kind == AVRO_KIND_UNION) {
        write_members(out, type, written);
    } else if (type->kind == AVRO_KIND_ARRAY) {
        g_string_append(out, "{\"type\":\"array\",\"items\":");
        write_canonical(out, type->members[0].type, written);
        g_string_append_c(out, '}');
    } else if (type->full_name && g_hash_table_add(written, (void *)type)) {
        g_string_append_printf(out, "{\"name\":\"%s\",\"type\":%s:", type->full_name,
                               type->kind == AVRO_KIND_RECORD ? "\"record\",\"fields\""
                                                              : "\"enum\",\"symbols\"");
        write_members(out, type, written);
        g_string_append_c(out, '}');
    } else {
        g_string_append_c(out, '"');
        g_string_append(out, type->full_name ? type->full_name : primitives[type->kind].name);
        g_string_append_c(out, '"');
    }
}

void event_schema_write_canonical(GString *out, const struct event_schema *schema)
{
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    write_canonical(out, schema->root, written);
}

static void compute_id(struct event_schema *schema)
{
    g_autoptr(GString) canonical = g_string_new(NULL);
    event_schema_write_canonical(canonical, schema);

    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);
    guint8 digest[16];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const guchar *)canonical->str, (gssize)canonical->len);
    g_checksum_get_digest(checksum, digest, &size);

    g_autofree char *encoded = g_base64_encode(digest, size);
    g_strlcpy(schema->id, g_strdelimit(g_strdelimit(encoded, "+", '-'), "/", '_'), sizeof schema->id);
}

struct event_schema *event_schema_parse(const char *json, GError **error)
{
    g_autoptr(GPtrArray) blocks = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    struct schema_parser parser = {.blocks = blocks, .named = named, .error = error};
    const struct avro_type *root = parse_root(&parser, json);
    if (!root)
        return NULL;

    const char *dot = strrchr(root->full_name, '.');
    struct parsed_schema *parsed = g_rc_box_new(struct parsed_schema);
    parsed->schema = (struct event_schema){
        .json = keep(&parser, g_strdup(json)),
        .name = dot ? dot + 1 : root->full_name,
        .root = root,
        .is_change = change_header_fits(root->members[0].type),
    };
    parsed->blocks = g_steal_pointer(&blocks);
    compute_id(&parsed->schema);
    return &parsed->schema;
}

struct event_schema *event_schema_ref(const struct event_schema *schema)
{
    return g_rc_box_acquire((struct event_schema *)schema);
}

static void clear_schema(void *parsed)
{
    g_ptr_array_unref(((struct parsed_schema *)parsed)->blocks);
}

void event_schema_free(struct event_schema *schema)
{
    if (schema)
        g_rc_box_release_full(schema, clear_schema);
}

int avro_type_find(const struct avro_type *type, const char *name)
{
    for (size_t i = 0; i < type->count; i++)
        if (g_strcmp0(type->members[i].name, name) == 0)
            return (int)i;
    return -1;
}

const struct avro_type *avro_type_record(const struct avro_type *type)
{
    for (size_t i = 0; type->kind == AVRO_KIND_UNION && i < type->count; i++)
        if (type->members[i].type->kind == AVRO_KIND_RECORD)
            return type->members[i].type;
    return type->kind == AVRO_KIND_RECORD ? type : NULL;
}
