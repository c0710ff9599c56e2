/* A YAML or JSON document as a tree that remembers where each value was written.
 *
 * Scalars stay text until a reader says what they are, so NO, 01234 and +49-30 survive. Nodes are counted
 * references and never change once shared, so trees may have subtrees in common. Every reader takes NULL,
 * which stands for a missing key. */
#pragma once

#include "base/fail.h"

#include <jansson.h>
#include <stdint.h>

enum node_kind { NODE_NULL, NODE_SCALAR, NODE_LIST, NODE_MAP };

struct place {
    const char *file;     /* interned; NULL for a node that the program made */
    unsigned line;        /* from 1 */
    unsigned column : 31; /* from 1 */
    unsigned remote : 1;  /* the text is not from a local file, but from a request or the like */
};

struct node_entry {
    struct node *key; /* a scalar in a mapping; NULL in a list */
    struct node *value;
};

struct node {
    enum node_kind kind;
    bool quoted; /* a scalar that was written as a string, so is no number or boolean */
    char *text;  /* scalars only; valid UTF-8 */
    unsigned count;
    struct node_entry *entries; /* in the order written */
    struct place place;
};
typedef struct node Node; /* for g_autoptr(Node) */

/* Walks a list or a mapping, declaring `entry` as a `const struct node_entry *`. */
#define node_foreach(parent, entry)                                                                          \
    for (const struct node_entry *entry = node_begin(parent), *entry##_end = node_end(parent);               \
         (entry) != entry##_end; (entry)++)
const struct node_entry *node_begin(const struct node *parent);
const struct node_entry *node_end(const struct node *parent);

struct node *node_ref(const struct node *node);
void node_unref(struct node *node);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Node, node_unref)

/* Building. A new node takes its place from `at`, which may be NULL. `value` is taken. */
struct node *node_new(enum node_kind kind, const struct node *at);
struct node *node_new_scalar(const char *text, bool quoted, const struct node *at);
void node_append(struct node *list, struct node *value);
void node_put(struct node *map, const char *key, struct node *value);  /* replaces an existing key */
void node_add(struct node *map, struct node *key, struct node *value); /* takes `key`, which must be new */

/* A new tree: mappings merge key by key, a null in `over` removes its key, anything else replaces. */
struct node *node_merge(const struct node *base, const struct node *over);

/* A new mapping with every entry of `map` but the one with this key. */
struct node *node_without(const struct node *map, const char *key);

/* Reading. Results are borrowed from the tree. node_get gives NULL for a missing key and a NODE_NULL node
 * for an explicit null; the typed readers give `fallback` for both, and expect a tree that shape_check has
 * passed. With a NULL `key` they read `map` itself. */
const struct node *node_get(const struct node *map, const char *key);
const struct node *node_key(const struct node *map, const char *key); /* the key's own node, for errors */
const struct node *node_at(const struct node *parent, unsigned index);
unsigned node_count(const struct node *parent);
bool node_is(const struct node *node, enum node_kind kind); /* a missing node is NODE_NULL */
const char *node_text(const struct node *map, const char *key, const char *fallback);
int64_t node_integer(const struct node *map, const char *key, int64_t fallback);
bool node_boolean(const struct node *map, const char *key, bool fallback);
int64_t node_duration_ms(const struct node *map, const char *key, int64_t fallback);
int64_t node_instant_ms(const struct node *map, const char *key, int64_t fallback);
/* The index in `words` (which ends with NULL) of the key's text. */
int node_word(const struct node *map, const char *key, const char *const *words, int fallback);

/* Conversions that can fail, for values whose type no shape fixes. They ignore `quoted`. */
bool node_as_integer(const struct node *node, int64_t *value);
bool node_as_number(const struct node *node, double *value);
bool node_as_boolean(const struct node *node, bool *value); /* true or false, in any case */

/* What aliases or variables have added to a document so far. Sharing a node costs nothing, but whoever walks
 * or writes the tree pays for each use. Start from zeros. */
struct node_growth {
    size_t values, bytes;
};
enum { NODE_MAX_ADDED_VALUES = 1000000, NODE_MAX_ADDED_BYTES = 64 << 20 };

/* Counts one more use of `tree`, which may be NULL. Past a limit it fails at `at`, saying that `what` stand
 * for too much. */
bool node_charge(struct node_growth *growth, const struct node *tree, const char *what, const struct node *at,
                 GError **error);

/* To and from JSON, all as new references. A plain scalar that is a JSON number or boolean becomes one. */
json_t *node_to_json(const struct node *node);
struct node *node_from_json(const json_t *json, const struct node *at);

/* The file or folder that a scalar names, taken from the folder of the file that it is written in. The caller
 * frees it. Remote text gets NULL and an error, so every path in a document must come through here. */
char *node_path(const struct node *scalar, GError **error);

/* Set a FAIL_INPUT error "FILE:LINE:COLUMN: ..." and return false. The second says
 * `unknown WHAT "NAME"`, with the likeliest of `candidates` or else a short list of all. They end with NULL.
 */
bool node_fail(const struct node *at, GError **error, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool node_fail_unknown(const struct node *at, GError **error, const char *what, const char *name,
                       const char *const *candidates);
