#include "base/node.h"

#include "base/instant.h"
#include "base/jw.h"

#include <math.h>

const struct node_entry *node_begin(const struct node *parent)
{
    return node_count(parent) ? parent->entries : NULL;
}

const struct node_entry *node_end(const struct node *parent)
{
    return node_count(parent) ? parent->entries + parent->count : NULL;
}

struct node *node_ref(const struct node *node)
{
    return node ? g_rc_box_acquire((struct node *)node) : NULL;
}

static void node_clear(void *data)
{
    struct node *node = data;
    node_foreach (node, entry) {
        node_unref(entry->key);
        node_unref(entry->value);
    }
    g_free(node->entries);
    g_free(node->text);
}

void node_unref(struct node *node)
{
    if (node)
        g_rc_box_release_full(node, node_clear);
}

struct node *node_new(enum node_kind kind, const struct node *at)
{
    struct node *node = g_rc_box_new0(struct node);
    node->kind = kind;
    if (at)
        node->place = at->place;
    return node;
}

struct node *node_new_scalar(const char *text, bool quoted, const struct node *at)
{
    struct node *node = node_new(NODE_SCALAR, at);
    node->text = g_strdup(text);
    node->quoted = quoted;
    return node;
}

void node_add(struct node *map, struct node *key, struct node *value)
{
    /* The array is full whenever its count is a power of two. */
    if ((map->count & (map->count - 1)) == 0)
        map->entries = g_renew(struct node_entry, map->entries, MAX(1, 2 * (size_t)map->count));
    map->entries[map->count++] = (struct node_entry){key, value};
}

void node_append(struct node *list, struct node *value)
{
    node_add(list, NULL, value);
}

static struct node_entry *find_entry(const struct node *map, const char *key)
{
    if (node_is(map, NODE_MAP))
        for (unsigned i = 0; i < map->count; i++)
            if (strcmp(map->entries[i].key->text, key) == 0)
                return &map->entries[i];
    return NULL;
}

void node_put(struct node *map, const char *key, struct node *value)
{
    struct node_entry *entry = find_entry(map, key);
    if (entry) {
        node_unref(entry->value);
        entry->value = value;
    } else {
        node_add(map, node_new_scalar(key, false, value), value);
    }
}

struct node *node_merge(const struct node *base, const struct node *over)
{
    if (!over)
        return node_ref(base);
    if (!node_is(over, NODE_MAP) || !node_is(base, NODE_MAP))
        return node_ref(over);

    struct node *merged = node_new(NODE_MAP, over);
    node_foreach (base, entry) {
        const struct node_entry *change = find_entry(over, entry->key->text);
        if (!change)
            node_add(merged, node_ref(entry->key), node_ref(entry->value));
        else if (!node_is(change->value, NODE_NULL))
            node_add(merged, node_ref(change->key), node_merge(entry->value, change->value));
    }
    node_foreach (over, entry)
        if (!find_entry(base, entry->key->text) && !node_is(entry->value, NODE_NULL))
            node_add(merged, node_ref(entry->key), node_ref(entry->value));
    return merged;
}

const struct node *node_get(const struct node *map, const char *key)
{
    if (!key)
        return map;
    const struct node_entry *entry = find_entry(map, key);
    return entry ? entry->value : NULL;
}

const struct node *node_key(const struct node *map, const char *key)
{
    const struct node_entry *entry = find_entry(map, key);
    return entry ? entry->key : NULL;
}

const struct node *node_at(const struct node *parent, unsigned index)
{
    return index < node_count(parent) ? parent->entries[index].value : NULL;
}

unsigned node_count(const struct node *parent)
{
    return parent ? parent->count : 0;
}

bool node_is(const struct node *node, enum node_kind kind)
{
    return (node ? node->kind : NODE_NULL) == kind;
}

const char *node_text(const struct node *map, const char *key, const char *fallback)
{
    const struct node *node = node_get(map, key);
    return node && node->text ? node->text : fallback;
}

int64_t node_integer(const struct node *map, const char *key, int64_t fallback)
{
    int64_t value;
    return node_as_integer(node_get(map, key), &value) ? value : fallback;
}

bool node_boolean(const struct node *map, const char *key, bool fallback)
{
    bool value;
    return node_as_boolean(node_get(map, key), &value) ? value : fallback;
}

int64_t node_duration_ms(const struct node *map, const char *key, int64_t fallback)
{
    int64_t value;
    return instant_parse_duration(node_text(map, key, ""), &value) ? value : fallback;
}

int64_t node_instant_ms(const struct node *map, const char *key, int64_t fallback)
{
    int64_t value;
    return instant_parse(node_text(map, key, ""), &value) ? value : fallback;
}

int node_word(const struct node *map, const char *key, const char *const *words, int fallback)
{
    const char *text = node_text(map, key, NULL);
    for (int i = 0; text && words[i]; i++)
        if (strcmp(words[i], text) == 0)
            return i;
    return fallback;
}

bool node_as_integer(const struct node *node, int64_t *value)
{
    return g_ascii_string_to_signed(node_text(node, NULL, ""), 10, INT64_MIN, INT64_MAX, value, NULL);
}

bool node_as_number(const struct node *node, double *value)
{
    const char *text = node_text(node, NULL, "");
    char *end;
    if (text[strspn(text, "+-.0123456789eE")] != '\0')
        return false;
    *value = g_ascii_strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*value);
}

bool node_as_boolean(const struct node *node, bool *value)
{
    const char *text = node_text(node, NULL, "");
    *value = g_ascii_strcasecmp(text, "true") == 0;
    return *value || g_ascii_strcasecmp(text, "false") == 0;
}

static bool add_growth(struct node_growth *growth, const struct node *tree)
{
    growth->values++;
    growth->bytes += strlen(node_text(tree, NULL, ""));
    node_foreach (tree, entry) {
        growth->bytes += strlen(node_text(entry->key, NULL, ""));
        if (!add_growth(growth, entry->value))
            return false;
    }
    return growth->values <= NODE_MAX_ADDED_VALUES && growth->bytes <= NODE_MAX_ADDED_BYTES;
}

bool node_charge(struct node_growth *growth, const struct node *tree, const char *what, const struct node *at,
                 GError **error)
{
    return add_growth(growth, tree) || node_fail(at, error, "%s stand for more than %d values or %d MiB",
                                                 what, NODE_MAX_ADDED_VALUES, NODE_MAX_ADDED_BYTES >> 20);
}

static json_t *scalar_to_json(const struct node *node)
{
    bool truth;
    if (node->quoted)
        return json_string(node->text);
    if (node_as_boolean(node, &truth))
        return json_boolean(truth);
    bool numeric = node->text[0] == '-' || g_ascii_isdigit(node->text[0]);
    json_t *number = numeric ? json_loads(node->text, JSON_DECODE_ANY, NULL) : NULL;
    return number ? number : json_string(node->text);
}

json_t *node_to_json(const struct node *node)
{
    if (node_is(node, NODE_NULL))
        return json_null();
    if (node->kind == NODE_SCALAR)
        return scalar_to_json(node);

    json_t *json = node->kind == NODE_MAP ? json_object() : json_array();
    node_foreach (node, entry) {
        if (entry->key)
            json_object_set_new(json, entry->key->text, node_to_json(entry->value));
        else
            json_array_append_new(json, node_to_json(entry->value));
    }
    return json;
}

struct node *node_from_json(const json_t *json, const struct node *at)
{
    const char *key;
    size_t index;
    json_t *value;

    if (!json || json_is_null(json))
        return node_new(NODE_NULL, at);
    if (json_is_string(json))
        return node_new_scalar(json_string_value(json), true, at);
    if (!json_is_object(json) && !json_is_array(json)) {
        g_autofree char *text = jw_dump(json);
        return node_new_scalar(text, false, at);
    }
    struct node *node = node_new(json_is_object(json) ? NODE_MAP : NODE_LIST, at);
    json_object_foreach ((json_t *)json, key, value)
        node_add(node, node_new_scalar(key, false, at), node_from_json(value, at));
    json_array_foreach (json, index, value)
        node_append(node, node_from_json(value, at));
    return node;
}

char *node_path(const struct node *scalar, GError **error)
{
    if (scalar->place.remote) {
        node_fail(scalar, error, "a request cannot name a file of this machine, as \"%s\" does",
                  scalar->text);
        return NULL;
    }
    g_autofree char *folder = g_path_get_dirname(scalar->place.file ? scalar->place.file : "");
    if (g_path_is_absolute(scalar->text) || g_str_equal(folder, "."))
        return g_strdup(scalar->text);
    return g_build_filename(folder, scalar->text, NULL);
}

bool node_fail(const struct node *at, GError **error, const char *format, ...)
{
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    if (!at || !at->place.file)
        return fail(error, FAIL_INPUT, "%s", text);
    return fail(error, FAIL_INPUT, "%s:%u:%u: %s", at->place.file, at->place.line, at->place.column, text);
}

enum { LISTED_CHOICES = 30 };

bool node_fail_unknown(const struct node *at, GError **error, const char *what, const char *name,
                       const char *const *candidates)
{
    const char *likeliest = fail_likeliest(name, candidates);
    if (likeliest)
        return node_fail(at, error, "unknown %s \"%s\"; did you mean \"%s\"?", what, name, likeliest);
    if (!candidates || !*candidates)
        return node_fail(at, error, "unknown %s \"%s\"; there is none here", what, name);
    if (g_strv_length((char **)candidates) > LISTED_CHOICES)
        return node_fail(at, error, "unknown %s \"%s\"", what, name);
    g_autofree char *choices = g_strjoinv(", ", (char **)candidates);
    return node_fail(at, error, "unknown %s \"%s\"; the %s %s", what, name,
                     candidates[1] ? "choices are" : "only choice is", choices);
}

struct node *node_without(const struct node *map, const char *key)
{
    struct node *copy = node_new(NODE_MAP, map);
    node_foreach (map, entry)
        if (!g_str_equal(entry->key->text, key))
            node_add(copy, node_ref(entry->key), node_ref(entry->value));
    return copy;
}
