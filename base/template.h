/* `${name}` placeholders. `$${` stands for a literal `${`. What is put in is never expanded again. */
#pragma once

#include "base/node.h"

/* Appends the value of `name` to `out` and returns true; or sets `error`, usually with node_fail(at, ...). */
typedef bool template_lookup(const char *name, const struct node *at, GString *out, void *data,
                             GError **error);

/* What placeholders have added to one text or tree. The largest piece is free, so that a message of any size
 * can be passed on; the rest may come to NODE_MAX_ADDED_BYTES. Start from zeros. */
struct template_growth {
    size_t bytes, largest;
};

/* Counts one more piece, and fails at `at` past the limit. */
bool template_charge(struct template_growth *growth, size_t bytes, const struct node *at, GError **error);

/* Appends the scalar's text with its placeholders filled. */
bool template_expand(const struct node *scalar, template_lookup *lookup, void *data, GString *out,
                     GError **error);

/* A new reference to the tree with the placeholders of every value filled, or NULL. A scalar that is one
 * placeholder alone becomes plain, so that "${n}" can be a number. */
struct node *template_expand_tree(const struct node *tree, template_lookup *lookup, void *data,
                                  GError **error);

/* The value at a path such as "data.payload.ids[0]"; NULL if there is none. Borrowed. */
json_t *template_path(const json_t *root, const char *path);
