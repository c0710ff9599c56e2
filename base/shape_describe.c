#include "base/shape_describe.h"

#include <inttypes.h>
#include <string.h>

static bool is_record(const struct shape *shape)
{
    return shape->kind == SHAPE_RECORD || shape->kind == SHAPE_ONE_OF;
}

/* The name as a Markdown heading's anchor has it. */
static char *anchor_of(const struct shape *shape)
{
    return g_strcanon(g_ascii_strdown(shape->name, -1), G_CSET_a_2_z G_CSET_DIGITS "_", '-');
}

#define PLACEHOLDER "\\$\\{.+\\}"

struct describer {
    json_t *definitions; /* of the named shapes met so far */
    bool placeholders;
};

static json_t *schema_of(const struct shape *shape, const struct describer *describer);

/* What may stand where a value of this shape is wanted. */
static json_t *value_schema(const struct shape *shape, bool nullable, const struct describer *describer)
{
    json_t *choices = json_pack("[o]", schema_of(shape, describer));
    if (nullable)
        json_array_append_new(choices, json_pack("{s:s}", "type", "null"));
    if (describer->placeholders)
        json_array_append_new(choices, json_pack("{s:s}", "$ref", "#/definitions/placeholder"));
    return json_pack("{s:o}", "anyOf", choices);
}

static json_t *record_schema(const struct shape *shape, const struct describer *describer)
{
    g_autoptr(GPtrArray) keys = shape_all_keys(shape);
    json_t *properties = json_object(), *required = json_array(), *choices = json_array();

    for (unsigned i = 0; i < keys->len; i++) {
        const struct shape_key *key = keys->pdata[i];
        json_t *property = value_schema(key->shape, !key->required, describer);
        json_object_set_new(property, "description", json_string(key->doc ? key->doc : ""));
        json_object_set_new(properties, key->name, property);
        if (key->required)
            json_array_append_new(required, json_string(key->name));
        if (shape->kind == SHAPE_ONE_OF && shape_find(shape, key->name))
            json_array_append_new(choices, json_pack("{s:[s]}", "required", key->name));
    }
    json_t *patterns = describer->placeholders ? json_pack("{s:b}", PLACEHOLDER, true) : json_object();
    json_t *schema =
        json_pack("{s:s,s:o,s:o,s:o,s:b}", "type", "object", "properties", properties, "patternProperties",
                  patterns, "required", required, "additionalProperties", false);
    if (json_array_size(choices))
        json_object_set(schema, "oneOf", choices);
    json_decref(choices);
    return schema;
}

static json_t *unnamed_schema(const struct shape *shape, const struct describer *describer)
{
    json_t *list;
    switch (shape->kind) {
    case SHAPE_TEXT:
        return json_pack("{s:[s,s,s]}", "type", "string", "number", "boolean");
    case SHAPE_INTEGER:
        return json_pack("{s:s,s:o*,s:o*}", "type", "integer", "minimum",
                         shape->min == INT64_MIN ? NULL : json_integer(shape->min), "maximum",
                         shape->max ? json_integer(shape->max) : NULL);
    case SHAPE_NUMBER:
        return json_pack("{s:s}", "type", "number");
    case SHAPE_BOOLEAN:
        return json_pack("{s:s}", "type", "boolean");
    case SHAPE_DURATION:
        return json_pack("{s:[{s:s,s:s},{s:i}]}", "anyOf", "type", "string", "pattern",
                         "^(0|([0-9.]+ ?(ms|s|m|h|d) ?)+)$", "const", 0);
    case SHAPE_INSTANT:
        return json_pack("{s:s}", "type", "string");
    case SHAPE_WORD:
        list = json_array();
        for (const char *const *word = shape->words; *word; word++)
            json_array_append_new(list, json_string(*word));
        return json_pack("{s:o}", "enum", list);
    case SHAPE_LIST:
        return json_pack("{s:s,s:o}", "type", "array", "items", value_schema(shape->item, false, describer));
    case SHAPE_MAP:
        return json_pack("{s:s,s:o}", "type", "object", "additionalProperties",
                         value_schema(shape->item, true, describer));
    case SHAPE_EITHER:
        list = json_array();
        for (const struct shape *const *part = shape->parts; *part; part++)
            json_array_append_new(list, schema_of(*part, describer));
        return json_pack("{s:o}", "anyOf", list);
    default:
        return is_record(shape) ? record_schema(shape, describer) : json_object();
    }
}

static json_t *schema_of(const struct shape *shape, const struct describer *describer)
{
    if (!shape->name)
        return unnamed_schema(shape, describer);

    g_autofree char *anchor = anchor_of(shape);
    if (!json_object_get(describer->definitions, anchor)) {
        json_object_set_new(describer->definitions, anchor, json_true()); /* stops a shape that recurs */
        json_object_set_new(describer->definitions, anchor, unnamed_schema(shape, describer));
    }
    return json_pack("{s:s+}", "$ref", "#/definitions/", anchor);
}

json_t *shape_describe_schema(const struct shape *root, const char *title, bool placeholders)
{
    json_t *definitions = json_object();
    if (placeholders)
        json_object_set_new(definitions, "placeholder",
                            json_pack("{s:s,s:s}", "type", "string", "pattern", PLACEHOLDER));
    json_t *body =
        unnamed_schema(root, &(struct describer){.definitions = definitions, .placeholders = placeholders});
    json_t *schema =
        json_pack("{s:s,s:s}", "$schema", "http://json-schema.org/draft-07/schema#", "title", title);
    json_object_update_new(schema, body);
    json_object_set_new(schema, "definitions", definitions);
    return schema;
}

struct reference_page {
    GString *out;
    GPtrArray *sections; /* the named records met so far, in order */
};

static void write_type(struct reference_page *page, const struct shape *shape)
{
    static const char *const words[] = {
        [SHAPE_ANY] = "anything",  [SHAPE_TEXT] = "text",       [SHAPE_INTEGER] = "integer",
        [SHAPE_NUMBER] = "number", [SHAPE_BOOLEAN] = "boolean", [SHAPE_DURATION] = "duration",
        [SHAPE_INSTANT] = "time",  [SHAPE_WORD] = "",           [SHAPE_LIST] = "list of ",
        [SHAPE_MAP] = "names to ", [SHAPE_RECORD] = "mapping",  [SHAPE_ONE_OF] = "mapping",
        [SHAPE_EITHER] = "",
    };

    if (shape->name && is_record(shape)) {
        g_autofree char *anchor = anchor_of(shape);
        g_string_append_printf(page->out, "[%s](#%s)", shape->name, anchor);
        if (!g_ptr_array_find(page->sections, shape, NULL))
            g_ptr_array_add(page->sections, (void *)shape);
        return;
    }
    g_string_append(page->out, words[shape->kind]);
    if (shape->kind == SHAPE_INTEGER && shape->max)
        g_string_append_printf(page->out, ", %" PRId64 " to %" PRId64, shape->min, shape->max);
    for (size_t i = 0; shape->kind == SHAPE_WORD && shape->words[i]; i++)
        g_string_append_printf(page->out, "%s`%s`", i ? ", " : "", shape->words[i]);
    for (size_t i = 0; shape->kind == SHAPE_EITHER && shape->parts[i]; i++) {
        g_string_append(page->out, i ? " or " : "");
        write_type(page, shape->parts[i]);
    }
    if (shape->item)
        write_type(page, shape->item);
}

/* A row for each key, followed by those of the unnamed records inside it. */
static void write_rows(struct reference_page *page, const struct shape *shape, const char *prefix)
{
    g_autoptr(GPtrArray) keys = is_record(shape) ? shape_all_keys(shape) : g_ptr_array_new();

    for (unsigned i = 0; i < keys->len; i++) {
        const struct shape_key *key = keys->pdata[i];
        g_autofree char *path = g_strconcat(prefix, *prefix ? "." : "", key->name, NULL);
        g_autoptr(GString) doc = g_string_new(key->doc);
        g_string_replace(doc, "|", "\\|", 0);
        g_string_append_printf(page->out, "| `%s`%s | ", path, key->required ? " (required)" : "");
        write_type(page, key->shape);
        g_string_append_printf(page->out, " | %s |\n", doc->str);
        if (!key->shape->name)
            write_rows(page, key->shape, path);
    }
    if (shape->item && !shape->item->name) {
        g_autofree char *path = g_strconcat(prefix, shape->kind == SHAPE_LIST ? "[]" : ".NAME", NULL);
        write_rows(page, shape->item, path);
    }
    for (size_t i = 0; shape->kind == SHAPE_EITHER && shape->parts[i]; i++)
        if (!shape->parts[i]->name)
            write_rows(page, shape->parts[i], prefix);
}

void shape_describe_markdown(const struct shape *root, GString *out)
{
    g_autoptr(GPtrArray) sections = g_ptr_array_new();
    struct reference_page page = {out, sections};

    g_ptr_array_add(sections, (void *)root);
    for (unsigned i = 0; i < sections->len; i++) {
        const struct shape *shape = sections->pdata[i];
        g_string_append_printf(out, "\n## %s\n\n| Key | Value | Meaning |\n|---|---|---|\n",
                               shape->name ? shape->name : "Keys");
        write_rows(&page, shape, "");
    }
}
