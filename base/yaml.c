/* Builds nodes from libfyaml's events. An alias shares its anchor's node, and is charged for the size and
 * depth of what it stands for, so that nothing that walks the tree can be made to run away. */
#include "base/yaml.h"

#include "base/text.h"

#include <libfyaml.h>
#include <string.h>

#define TOO_DEEP "nested more than"

enum { HASHED_KEYS_FROM = 16 };

struct anchor {
    struct node *node;
    size_t size;
    unsigned height;
};

struct reader {
    struct fy_parser *parser;
    struct fy_diag *diag;
    GHashTable *anchors; /* name -> struct anchor */
    size_t nodes;        /* so far, with aliases expanded */
    size_t aliased;
    unsigned deepest;
    struct place last; /* for an empty value, which has no place of its own */
    GError **error;
};

static struct place place_at(const struct reader *reader, int line, int column)
{
    struct place place = reader->last;
    place.line = (unsigned)line;
    place.column = (unsigned)column;
    return place;
}

static void anchor_free(void *data)
{
    node_unref(((struct anchor *)data)->node);
    g_free(data);
}

/* `within` is the innermost open collection: a missing bracket is reported where it was opened. */
static struct fy_event *next_event(struct reader *reader, const struct node *within)
{
    struct fy_event *event = fy_parser_parse(reader->parser);
    if (event)
        return event;

    void *iterator = NULL;
    const struct fy_diag_error *cause = fy_diag_errors_iterate(reader->diag, &iterator);
    struct node at = {.place = reader->last};
    if (cause && within && strstr(cause->msg, "without a closing"))
        at.place = within->place;
    else if (cause && cause->line > 0)
        at.place = place_at(reader, cause->line, cause->column);
    node_fail(&at, reader->error, "not valid YAML or JSON: %s",
              cause ? cause->msg : "cannot read on from here");
    return NULL;
}

static struct node *node_of(struct reader *reader, enum node_kind kind, struct fy_event *event)
{
    const struct fy_mark *mark = fy_event_start_mark(event);
    if (mark)
        reader->last = place_at(reader, mark->line + 1, mark->column + 1);
    reader->nodes++;
    return node_new(kind, &(struct node){.place = reader->last});
}

static char *token_text(struct fy_token *token, size_t *length)
{
    const char *text = fy_token_get_text(token, length);
    return g_strndup(text ? text : "", *length);
}

static struct node *read_scalar(struct reader *reader, struct fy_event *event)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    g_autoptr(Node) node = node_of(reader, NODE_SCALAR, event);
    enum fy_scalar_style style =
        event->scalar.value ? fy_token_scalar_style(event->scalar.value) : FYSS_PLAIN;
    size_t length = 0;

    node->text = token_text(event->scalar.value, &length);
    node->quoted = style != FYSS_PLAIN || event->scalar.tag;
    /* libfyaml marks a quoted scalar after its opening quote. */
    if ((style == FYSS_SINGLE_QUOTED || style == FYSS_DOUBLE_QUOTED) && node->place.column > 1)
        node->place.column--;
    if (!g_utf8_validate_len(node->text, length, NULL)) {
        node_fail(node, reader->error, "this text holds a NUL or a broken character");
        return NULL;
    }
    if (!node->quoted && g_strv_contains(nulls, node->text))
        return node_new(NODE_NULL, node);
    return g_steal_pointer(&node);
}

static struct node *read_alias(struct reader *reader, struct fy_event *event, unsigned depth)
{
    size_t length = 0;
    g_autofree char *name = token_text(event->alias.anchor, &length);
    g_autoptr(Node) at = node_of(reader, NODE_NULL, event);
    const struct anchor *anchor = g_hash_table_lookup(reader->anchors, name);

    if (!anchor) {
        /* The name is not quoted: it may be a password that begins with an asterisk. */
        node_fail(at, reader->error, "unknown anchor; if this is text that begins with *, put it in quotes");
        return NULL;
    }
    reader->nodes += anchor->size;
    reader->aliased += anchor->size;
    reader->deepest = MAX(reader->deepest, depth + anchor->height);
    if (reader->aliased > YAML_MAX_ALIASED_NODES || depth + anchor->height > YAML_MAX_DEPTH) {
        node_fail(at, reader->error, "aliases stand for more than %d values or %d levels",
                  YAML_MAX_ALIASED_NODES, YAML_MAX_DEPTH);
        return NULL;
    }
    return node_ref(anchor->node);
}

/* `seen` is filled only once the mapping is too large to search. */
static bool check_key(struct reader *reader, const struct node *map, const struct node *key,
                      GHashTable **seen)
{
    if (key->kind != NODE_SCALAR)
        return node_fail(key, reader->error,
                         "a key must be text; quote a value that holds braces, such as \"${name}\"");
    if (!*seen && map->count >= HASHED_KEYS_FROM) {
        *seen = g_hash_table_new(g_str_hash, g_str_equal);
        node_foreach (map, entry)
            g_hash_table_add(*seen, entry->key->text);
    }
    if (*seen ? !g_hash_table_add(*seen, key->text) : node_get(map, key->text) != NULL)
        return node_fail(key, reader->error, "duplicate key \"%s\"; it is already on line %u", key->text,
                         node_key(map, key->text)->place.line);
    return true;
}

static bool check_merge_sources(const struct node *key, const struct node *sources, GError **error)
{
    bool mappings = node_is(sources, NODE_MAP) || node_is(sources, NODE_LIST);
    node_foreach (node_is(sources, NODE_LIST) ? sources : NULL, entry)
        mappings &= node_is(entry->value, NODE_MAP);
    return mappings || node_fail(key, error, "<< needs a mapping or a list of them, as in `<<: *defaults`");
}

/* Resolves `<<: *anchor`, the merge key of YAML 1.1. Returns a new reference, or NULL. */
static struct node *resolve_merge_key(const struct node *map, GError **error)
{
    const struct node *key = node_key(map, "<<"), *sources = node_get(map, "<<");
    if (!key || key->quoted)
        return node_ref(map);
    if (!check_merge_sources(key, sources, error))
        return NULL;

    struct node *merged = node_new(NODE_MAP, map);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    node_foreach (map, entry)
        g_hash_table_add(taken, entry->key->text);
    bool several = node_is(sources, NODE_LIST);
    for (unsigned i = 0; i < (several ? sources->count : 1); i++)
        node_foreach (several ? node_at(sources, i) : sources, entry)
            if (g_hash_table_add(taken, entry->key->text))
                node_add(merged, node_ref(entry->key), node_ref(entry->value));
    node_foreach (map, entry)
        if (entry->key != key)
            node_add(merged, node_ref(entry->key), node_ref(entry->value));
    return merged;
}

static struct node *read_node(struct reader *reader, struct fy_event *event, unsigned depth);

static struct node *read_collection(struct reader *reader, struct fy_event *start, unsigned depth)
{
    g_autoptr(Node) parent = node_of(reader, start->type == FYET_MAPPING_START ? NODE_MAP : NODE_LIST, start);
    g_autoptr(GHashTable) seen = NULL;
    g_autoptr(Node) key = NULL;

    if (depth >= YAML_MAX_DEPTH) {
        node_fail(parent, reader->error, TOO_DEEP " %d levels deep", YAML_MAX_DEPTH);
        return NULL;
    }
    for (struct fy_event *event; (event = next_event(reader, parent));) {
        if (event->type == FYET_MAPPING_END || event->type == FYET_SEQUENCE_END) {
            fy_parser_event_free(reader->parser, event);
            return resolve_merge_key(parent, reader->error);
        }
        struct node *child = read_node(reader, event, depth + 1);
        if (!child)
            break;
        if (parent->kind == NODE_LIST || key) {
            node_add(parent, g_steal_pointer(&key), child);
            continue;
        }
        key = child;
        if (!check_key(reader, parent, key, &seen))
            break;
    }
    return NULL;
}

static struct fy_token *anchor_of(struct fy_event *event)
{
    if (event->type == FYET_SCALAR)
        return event->scalar.anchor;
    if (event->type == FYET_MAPPING_START)
        return event->mapping_start.anchor;
    return event->type == FYET_SEQUENCE_START ? event->sequence_start.anchor : NULL;
}

/* Takes `event`. */
static struct node *read_node(struct reader *reader, struct fy_event *event, unsigned depth)
{
    size_t nodes_before = reader->nodes, length = 0;
    unsigned deepest_before = reader->deepest;
    reader->deepest = depth;

    struct node *node = event->type == FYET_ALIAS    ? read_alias(reader, event, depth)
                        : event->type == FYET_SCALAR ? read_scalar(reader, event)
                                                     : read_collection(reader, event, depth);
    if (node && anchor_of(event)) {
        struct anchor anchor = {node_ref(node), reader->nodes - nodes_before, reader->deepest - depth};
        g_hash_table_insert(reader->anchors, token_text(anchor_of(event), &length),
                            g_memdup2(&anchor, sizeof anchor));
    }
    reader->deepest = MAX(reader->deepest, deepest_before);
    fy_parser_event_free(reader->parser, event);
    return node;
}

static struct node *read_stream(struct reader *reader)
{
    g_autoptr(Node) root = node_new(NODE_NULL, &(struct node){.place = reader->last});

    for (struct fy_event *event; (event = next_event(reader, NULL));) {
        enum fy_event_type type = event->type;
        if (type == FYET_STREAM_START || type == FYET_DOCUMENT_START || type == FYET_DOCUMENT_END ||
            type == FYET_STREAM_END) {
            fy_parser_event_free(reader->parser, event);
            if (type == FYET_STREAM_END)
                return g_steal_pointer(&root);
            continue;
        }
        g_autoptr(Node) document = read_node(reader, event, 0);
        if (!document)
            break;
        if (document->kind == NODE_NULL)
            continue;
        if (root->kind != NODE_NULL) {
            node_fail(document, reader->error, "a second document begins here; keep one to a file");
            break;
        }
        node_unref(root);
        root = g_steal_pointer(&document);
    }
    return NULL;
}

static void ignore_diagnostic(struct fy_diag *diag, void *data, const char *text, size_t length)
{
}

/* JSON has rules of its own for tabs and escapes. */
static bool is_json(const char *text, size_t length)
{
    size_t start = 0;
    while (start < length && g_ascii_isspace(text[start]))
        start++;
    if (start == length || (text[start] != '{' && text[start] != '['))
        return false;
    json_t *json = json_loadb(text, length, 0, NULL);
    json_decref(json);
    return json != NULL;
}

static struct node *parse(struct place start, const char *text, size_t length, GError **error)
{
    struct fy_diag_cfg diag_options = {
        .output_fn = ignore_diagnostic, .level = FYET_ERROR, .module_mask = ~0U};
    struct reader reader = {.diag = fy_diag_create(&diag_options), .last = start, .error = error};
    fy_diag_set_collect_errors(reader.diag, true);
    enum fy_parse_cfg_flags dialect = is_json(text, length) ? FYPCF_JSON_FORCE : FYPCF_JSON_NONE;
    reader.parser = fy_parser_create(&(struct fy_parse_cfg){
        .flags = FYPCF_QUIET | FYPCF_SLOPPY_FLOW_INDENTATION | dialect, .diag = reader.diag});
    reader.anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, anchor_free);
    fy_parser_set_string(reader.parser, length ? text : "\n", length ? length : 1);

    struct node *root = read_stream(&reader);
    g_hash_table_unref(reader.anchors);
    fy_parser_destroy(reader.parser);
    fy_diag_destroy(reader.diag);
    return root;
}

/* libfyaml scans to the end of a bracketed value before it reports its start, so a flood of opening brackets
 * would fill the memory. Where brackets pile up, the text so far is tried first: they may be mere text. */
static bool check_brackets(struct place start, const char *text, size_t length, GError **error)
{
    size_t open = 0, suspicious = 1000;
    for (size_t i = 0; i < length; i++) {
        open += text[i] == '[' || text[i] == '{';
        open -= open > 0 && (text[i] == ']' || text[i] == '}');
        if (open < suspicious)
            continue;
        g_autoptr(GError) cause = NULL;
        node_unref(parse(start, text, i + 1, &cause));
        if (cause && strstr(cause->message, TOO_DEEP))
            return fail(error, FAIL_INPUT, "%s", cause->message);
        suspicious *= 2;
    }
    return true;
}

static struct node *read_document(const char *name, bool remote, const char *text, size_t length,
                                  GError **error)
{
    struct place start = {.file = g_intern_string(name), .line = 1, .column = 1, .remote = remote};
    if (!text_check(name, text, length, YAML_MAX_BYTES, error) || !check_brackets(start, text, length, error))
        return NULL;
    return parse(start, text, length, error);
}

struct node *yaml_parse(const char *name, const char *text, size_t length, GError **error)
{
    return read_document(name, true, text, length, error);
}

struct node *yaml_parse_file(const char *path, const char *text, size_t length, GError **error)
{
    return read_document(path, false, text, length, error);
}

struct node *yaml_load(const char *path, GError **error)
{
    size_t length;
    g_autofree char *text = text_load(path, YAML_MAX_BYTES, &length, error);
    return text ? yaml_parse_file(path, text, length, error) : NULL;
}
