/* Builds nodes from JSON text, or else from libfyaml's events. An alias shares its anchor's node, and is
 * charged for the size and depth of what it stands for, so that nothing that walks the tree can be made to
 * run away. */
#include "base/yaml.h"

#include "base/json_text.h"
#include "base/jw.h"
#include "base/text.h"

#include <libfyaml.h>
#include <string.h>

#define TOO_DEEP "nested more than"

enum { HASHED_KEYS_FROM = 16, MAX_MARKS_AHEAD = 500000 };

struct anchor {
    struct node *node;
    unsigned height;
};

struct yaml_reader {
    struct fy_parser *parser;
    struct fy_diag *diag;
    GHashTable *anchors; /* name -> struct anchor */
    const char *unread, *end;
    size_t values, max_values;
    size_t marks_ahead; /* in the text that libfyaml has taken since its last event */
    struct node_growth aliased;
    unsigned deepest;
    struct place last; /* for an empty value, which has no place of its own */
    GError **error;
};

static struct place place_at(const struct yaml_reader *reader, int line, int column)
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
static struct fy_event *next_event(struct yaml_reader *reader, const struct node *within)
{
    struct fy_event *event = fy_parser_parse(reader->parser);
    if (reader->marks_ahead <= MAX_MARKS_AHEAD)
        reader->marks_ahead = 0;
    if (event)
        return event;

    void *iterator = NULL;
    const struct fy_diag_error *cause = fy_diag_errors_iterate(reader->diag, &iterator);
    struct node at = {.place = reader->last};
    if (cause && within && strstr(cause->msg, "without a closing"))
        at.place = within->place;
    else if (cause && cause->line > 0)
        at.place = place_at(reader, cause->line, cause->column);
    bool lacks_comma = cause && strstr(cause->msg, "missing comma");
    node_fail(
        &at, reader->error, "not valid YAML or JSON: %s%s", cause ? cause->msg : "cannot read on from here",
        lacks_comma ? "; between brackets, quote a value that has a bracket of its own, as in \"${a}\"" : "");
    return NULL;
}

static struct node *node_of(struct yaml_reader *reader, enum node_kind kind, struct fy_event *event)
{
    const struct fy_mark *mark = fy_event_start_mark(event);
    if (mark)
        reader->last = place_at(reader, mark->line + 1, mark->column + 1);
    return node_new(kind, &(struct node){.place = reader->last});
}

static char *token_text(struct fy_token *token, size_t *length)
{
    const char *text = fy_token_get_text(token, length);
    return g_strndup(text ? text : "", *length);
}

static struct node *read_scalar(struct yaml_reader *reader, struct fy_event *event)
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

static struct node *read_alias(struct yaml_reader *reader, struct fy_event *event, unsigned depth)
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
    reader->deepest = MAX(reader->deepest, depth + anchor->height);
    if (depth + anchor->height > YAML_MAX_DEPTH) {
        node_fail(at, reader->error, "aliases stand for more than %d levels", YAML_MAX_DEPTH);
        return NULL;
    }
    if (!node_charge(&reader->aliased, anchor->node, "aliases", at, reader->error))
        return NULL;
    return node_ref(anchor->node);
}

/* `seen` is filled only once the mapping is too large to search. */
static bool check_key(struct yaml_reader *reader, const struct node *map, const struct node *key,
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

static bool check_depth(struct yaml_reader *reader, const struct node *collection, unsigned depth)
{
    return depth < YAML_MAX_DEPTH ||
           node_fail(collection, reader->error, TOO_DEEP " %d levels deep", YAML_MAX_DEPTH);
}

static bool refuse_values(struct yaml_reader *reader)
{
    return node_fail(&(struct node){.place = reader->last}, reader->error,
                     "more than the limit of %zu values", reader->max_values);
}

static struct node *read_node(struct yaml_reader *reader, struct fy_event *event, unsigned depth);

static struct node *read_collection(struct yaml_reader *reader, struct fy_event *start, unsigned depth)
{
    g_autoptr(Node) parent = node_of(reader, start->type == FYET_MAPPING_START ? NODE_MAP : NODE_LIST, start);
    g_autoptr(GHashTable) seen = NULL;
    g_autoptr(Node) key = NULL;

    if (!check_depth(reader, parent, depth))
        return NULL;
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
            if (++reader->values < reader->max_values)
                continue;
            refuse_values(reader);
            break;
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
static struct node *read_node(struct yaml_reader *reader, struct fy_event *event, unsigned depth)
{
    size_t length = 0;
    unsigned deepest_before = reader->deepest;
    reader->deepest = depth;

    struct node *node = event->type == FYET_ALIAS    ? read_alias(reader, event, depth)
                        : event->type == FYET_SCALAR ? read_scalar(reader, event)
                                                     : read_collection(reader, event, depth);
    if (node && anchor_of(event)) {
        struct anchor anchor = {node_ref(node), reader->deepest - depth};
        g_hash_table_insert(reader->anchors, token_text(anchor_of(event), &length),
                            g_memdup2(&anchor, sizeof anchor));
    }
    reader->deepest = MAX(reader->deepest, deepest_before);
    fy_parser_event_free(reader->parser, event);
    return node;
}

static struct node *read_stream(struct yaml_reader *reader)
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

/* libfyaml scans to the end of a bracketed value before it reports its start, at some 200 bytes for each mark
 * of punctuation. So it gets the text in pieces, and no more once it has run too far ahead. */
static ssize_t feed(void *data, void *buffer, size_t room)
{
    static const bool is_mark[256] = {
        [','] = 1, ['['] = 1, [']'] = 1, ['{'] = 1, ['}'] = 1,  [':'] = 1, ['?'] = 1,
        ['&'] = 1, ['*'] = 1, ['!'] = 1, ['"'] = 1, ['\''] = 1, ['-'] = 1};
    struct yaml_reader *reader = data;
    size_t length =
        reader->marks_ahead > MAX_MARKS_AHEAD ? 0 : MIN(room, (size_t)(reader->end - reader->unread));
    for (size_t i = 0; i < length; i++)
        reader->marks_ahead += is_mark[(unsigned char)reader->unread[i]];
    memcpy(buffer, reader->unread, length);
    reader->unread += length;
    return (ssize_t)length;
}

static struct node *read_yaml(struct yaml_reader reader, GError **error)
{
    struct fy_diag_cfg diag_options = {
        .output_fn = ignore_diagnostic, .level = FYET_ERROR, .module_mask = ~0U};
    g_autoptr(GError) cause = NULL;
    reader.error = &cause;
    reader.diag = fy_diag_create(&diag_options);
    fy_diag_set_collect_errors(reader.diag, true);
    reader.parser = fy_parser_create(&(struct fy_parse_cfg){
        .flags = FYPCF_QUIET | FYPCF_SLOPPY_FLOW_INDENTATION | FYPCF_JSON_NONE, .diag = reader.diag});
    reader.anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, anchor_free);
    size_t length = (size_t)(reader.end - reader.unread);
    if (length > MAX_MARKS_AHEAD)
        fy_parser_set_input_callback(reader.parser, &reader, feed);
    else
        fy_parser_set_string(reader.parser, length ? reader.unread : "\n", length ? length : 1);

    g_autoptr(Node) root = read_stream(&reader);
    g_hash_table_unref(reader.anchors);
    fy_parser_destroy(reader.parser);
    fy_diag_destroy(reader.diag);
    if (reader.marks_ahead > MAX_MARKS_AHEAD && !(cause && strstr(cause->message, TOO_DEEP)))
        node_fail(&(struct node){.place = reader.last}, error,
                  "a YAML value near here has more than the limit of %d marks of punctuation; write the file "
                  "as JSON, or without brackets",
                  MAX_MARKS_AHEAD);
    else if (cause)
        g_propagate_error(error, g_steal_pointer(&cause));
    else
        return g_steal_pointer(&root);
    return NULL;
}

/* JSON has rules of its own for tabs and escapes, and is read here in a tenth of the memory that libfyaml
 * would take. These functions give NULL without an error where the text is not JSON after all. */

static void move_on(struct yaml_reader *reader, size_t length)
{
    for (; length > 0; length--, reader->unread++) {
        bool breaks = *reader->unread == '\n';
        reader->last.line += breaks;
        reader->last.column = breaks ? 1 : reader->last.column + ((*reader->unread & 0xC0) != 0x80);
    }
}

/* Passes over white space. NUL stands for the end. */
static char peek(struct yaml_reader *reader)
{
    while (reader->unread < reader->end && g_ascii_isspace(*reader->unread))
        move_on(reader, 1);
    return reader->unread < reader->end ? *reader->unread : (char)0;
}

static bool take(struct yaml_reader *reader, char wanted)
{
    bool found = peek(reader) == wanted;
    move_on(reader, found);
    return found;
}

static struct node *read_json_scalar(struct yaml_reader *reader)
{
    json_error_t outcome;
    g_autoptr(json_t) json = json_loadb(reader->unread, (size_t)(reader->end - reader->unread),
                                        JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &outcome);
    if (!json)
        return NULL;
    struct node *node =
        node_new(json_is_null(json) ? NODE_NULL : NODE_SCALAR, &(struct node){.place = reader->last});
    node->quoted = json_is_string(json);
    if (node->kind == NODE_SCALAR)
        node->text = node->quoted ? g_strdup(json_string_value(json))
                                  : g_strndup(reader->unread, (size_t)outcome.position);
    move_on(reader, (size_t)outcome.position);
    return node;
}

static struct node *read_json(struct yaml_reader *reader, unsigned depth)
{
    char opener = peek(reader), closer = opener == '{' ? '}' : ']';
    if (opener != '{' && opener != '[')
        return read_json_scalar(reader);
    g_autoptr(Node) parent =
        node_new(opener == '{' ? NODE_MAP : NODE_LIST, &(struct node){.place = reader->last});
    g_autoptr(GHashTable) seen = NULL;
    if (!check_depth(reader, parent, depth))
        return NULL;
    move_on(reader, 1);
    while (!take(reader, closer)) {
        if (parent->count > 0 && !take(reader, ','))
            return NULL;
        g_autoptr(Node) key = opener == '{' && peek(reader) == '"' ? read_json_scalar(reader) : NULL;
        if (opener == '{' && !(key && take(reader, ':') && check_key(reader, parent, key, &seen)))
            return NULL;
        struct node *value = read_json(reader, depth + 1);
        if (!value)
            return NULL;
        node_add(parent, g_steal_pointer(&key), value);
    }
    return g_steal_pointer(&parent);
}

static struct node *read_document(const char *name, bool remote, const char *text, size_t length,
                                  GError **error)
{
    const struct yaml_reader start = {
        .unread = text,
        .end = text + length,
        .max_values = remote ? JSON_MAX_VALUES : YAML_MAX_FILE_VALUES,
        .last = {.file = g_intern_string(name), .line = 1, .column = 1, .remote = remote},
    };
    if (!text_check(name, text, length, YAML_MAX_BYTES, error))
        return NULL;
    g_autoptr(GError) cause = NULL;
    struct yaml_reader reader = start;
    reader.error = &cause;
    if (peek(&reader) == '{' || peek(&reader) == '[') {
        bool fits = !json_exceeds(text, length, reader.max_values) || refuse_values(&reader);
        g_autoptr(Node) root = fits ? read_json(&reader, 0) : NULL;
        if (root && !peek(&reader))
            return g_steal_pointer(&root);
    }
    if (!cause)
        return read_yaml(start, error);
    g_propagate_error(error, g_steal_pointer(&cause));
    return NULL;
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
