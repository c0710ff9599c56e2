#include "sender/label.h"

#include <glib.h>
#include <string.h>

/* The next character that counts, in lower case; NUL at `end`. */
static char next_letter(const char **at, const char *end)
{
    for (bool in_remark = false; *at < end;) {
        char c = *(*at)++;
        if (c == '(' || c == ')')
            in_remark = c == '(';
        else if (!in_remark && (g_ascii_isalnum(c) || (c & 0x80)))
            return g_ascii_tolower(c);
    }
    return '\0';
}

char *label_fold(const char *label)
{
    const char *end = label + strlen(label);
    char *folded = g_strdup(label);
    for (char *out = folded; (*out = next_letter(&label, end));)
        out++;
    return folded;
}

static bool is_same(const char *label, const char *choice, const char *choice_end)
{
    const char *label_end = label + strlen(label);
    for (char c; (c = next_letter(&label, label_end)) == next_letter(&choice, choice_end);)
        if (!c)
            return true;
    return false;
}

bool label_is(const char *label, const char *choices)
{
    while (choices && *choices) {
        const char *end = strchrnul(choices, '|');
        if (is_same(label, choices, end))
            return true;
        choices = *end ? end + 1 : end;
    }
    return false;
}

/* A regular expression, in the dialect of JSON Schema, for the labels that are one of `choices`. */
static char *label_pattern(const char *choices)
{
    g_auto(GStrv) each = g_strsplit(choices, "|", 0);
    GString *pattern = g_string_new("^(");
    for (char **choice = each; *choice; choice++) {
        g_autofree char *folded = label_fold(*choice);
        g_string_append(pattern, choice == each ? "" : "|");
        for (const char *letter = folded; *letter; letter++)
            g_string_append_printf(pattern, "[\\W_]*[%c%c]", *letter, g_ascii_toupper(*letter));
    }
    return g_string_free(g_string_append(pattern, ")\\W*(\\(.*\\)\\W*)?$"), FALSE);
}

/* How the screens label a checkbox. */
#define TICKED "Yes|On"
#define TICKED_OR_NOT TICKED "|No|Off"

static bool stands_for(const struct screen *screen, const char *label, const char *name)
{
    return label_is(label, name) || label_is(label, screen->labels_of(name));
}

struct label_spelling {
    const struct screen *screen;
    bool is_on_screen; /* inside the screen's record */
    GError **error;
};

static struct node *spell(struct label_spelling spelling, const struct shape *shape, const struct node *node);

static struct node *spell_scalar(const struct screen *screen, const struct shape *shape,
                                 const struct node *node)
{
    for (const char *const *word = shape->words; word && *word; word++)
        if (stands_for(screen, node->text, *word))
            return node_new_scalar(*word, false, node);
    if (shape->kind == SHAPE_BOOLEAN && label_is(node->text, TICKED_OR_NOT))
        return node_new_scalar(label_is(node->text, TICKED) ? "true" : "false", false, node);
    return node_ref(node);
}

static struct node *spell_items(struct label_spelling spelling, const struct shape *item,
                                const struct node *node)
{
    g_autoptr(Node) spelt = node_new(node->kind, node);
    node_foreach (node, entry) {
        struct node *value = spell(spelling, item, entry->value);
        if (!value)
            return NULL;
        node_add(spelt, entry->key ? node_ref(entry->key) : NULL, value);
    }
    return g_steal_pointer(&spelt);
}

static const struct shape_key *find_key(struct label_spelling spelling, const GPtrArray *keys,
                                        const char *text)
{
    for (unsigned i = 0; i < keys->len; i++) {
        const struct shape_key *key = keys->pdata[i];
        if (spelling.is_on_screen ? stands_for(spelling.screen, text, key->name)
                                  : strcmp(text, key->name) == 0)
            return key;
    }
    return NULL;
}

/* A null counts as a missing key, so it may stand beside another spelling. */
static struct node *spell_record(struct label_spelling spelling, const struct shape *shape,
                                 const struct node *node)
{
    g_autoptr(GPtrArray) keys = shape_all_keys(shape);
    g_autoptr(Node) spelt = node_new(NODE_MAP, node);
    node_foreach (node, entry) {
        const struct shape_key *key = find_key(spelling, keys, entry->key->text);
        const char *name = key ? key->name : entry->key->text;
        const struct node *twin = node_get(spelt, name);
        if (twin && node_is(entry->value, NODE_NULL))
            continue;
        if (!node_is(twin, NODE_NULL)) {
            node_fail(entry->key, spelling.error, "\"%s\" is given twice", name);
            return NULL;
        }
        struct node *value = spell(spelling, key ? key->shape : &shape_any, entry->value);
        if (!value)
            return NULL;
        if (twin)
            node_put(spelt, name, value);
        else
            node_add(spelt, node_new_scalar(name, false, entry->key), value);
    }
    return g_steal_pointer(&spelt);
}

static bool holds(const struct shape *shape, const struct node *node)
{
    if (node->kind == NODE_LIST)
        return shape->kind == SHAPE_LIST;
    return node->kind == NODE_MAP &&
           (shape->kind == SHAPE_MAP || shape->kind == SHAPE_RECORD || shape->kind == SHAPE_ONE_OF);
}

static struct node *spell(struct label_spelling spelling, const struct shape *shape, const struct node *node)
{
    spelling.is_on_screen |= shape == spelling.screen->shape;
    if (node->kind == NODE_SCALAR && spelling.is_on_screen)
        return spell_scalar(spelling.screen, shape, node);
    for (const struct shape *const *part = shape->parts; shape->kind == SHAPE_EITHER && *part; part++)
        if (holds(*part, node))
            return spell(spelling, *part, node);
    if (!holds(shape, node))
        return node_ref(node);
    return shape->item ? spell_items(spelling, shape->item, node) : spell_record(spelling, shape, node);
}

struct node *label_spell(const struct screen *screen, const struct shape *shape, const struct node *node,
                         GError **error)
{
    return spell((struct label_spelling){.screen = screen, .error = error}, shape, node);
}

/* The labels of a value of this shape, separated by '|'. It is empty if there are none. */
static char *value_labels(const struct screen *screen, const struct shape *shape)
{
    GString *labels = g_string_new(shape->kind == SHAPE_BOOLEAN ? TICKED_OR_NOT : "");
    for (const char *const *word = shape->words; word && *word; word++) {
        g_autofree char *spellings = g_strjoin("|", *word, screen->labels_of(*word), NULL);
        g_string_append_printf(labels, "%s%s", labels->len ? "|" : "", spellings);
    }
    return g_string_free(labels, FALSE);
}

/* `schema` is that of a value of `shape`: a list of choices, of which the first is the shape's own. */
static void describe_value(const struct screen *screen, const struct shape *shape, json_t *schema)
{
    json_t *choices = json_object_get(schema, "anyOf");
    if (shape->kind == SHAPE_LIST) {
        describe_value(screen, shape->item, json_object_get(json_array_get(choices, 0), "items"));
        return;
    }
    g_autofree char *labels = value_labels(screen, shape), *pattern = label_pattern(labels);
    if (*labels)
        json_array_append_new(choices, json_pack("{s:s,s:s}", "type", "string", "pattern", pattern));
}

/* A required key may be there in another spelling, which a schema cannot say. */
void label_describe(const struct screen *screen, json_t *schema)
{
    g_autoptr(GPtrArray) keys = shape_all_keys(screen->shape);
    json_object_del(schema, "required");
    for (unsigned i = 0; i < keys->len; i++) {
        const struct shape_key *key = keys->pdata[i];
        json_t *property = json_object_get(json_object_get(schema, "properties"), key->name);
        describe_value(screen, key->shape, property);
        g_autofree char *labels = g_strjoin("|", key->name, screen->labels_of(key->name), NULL);
        g_autofree char *pattern = label_pattern(labels);
        json_object_set(json_object_get(schema, "patternProperties"), pattern, property);
    }
}
