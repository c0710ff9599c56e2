/* The key `extends`, by which an org, a flow or a scenario starts from another file of its kind. */
#pragma once

#include "base/node.h"

struct extends_format {
    const char *files; /* what they are called in messages, such as "org files" */
    /* A new reference to the document that a scalar names. It finds a path through node_path(). */
    struct node *(*read)(const struct node *name, void *data, GError **error);
    struct node *(*merge)(const struct node *base, const struct node *own); /* such as node_merge */
    void *data;
};

/* A new reference to `own` merged over all that it extends, without the key. Each value keeps its place, so
 * errors name the file that it is written in, and paths start there. An `extends` that is not text is left
 * for the format's shape to refuse. */
struct node *extends_resolve(const struct extends_format *format, const struct node *own, GError **error);
