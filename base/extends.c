#include "base/extends.h"

#include <sys/stat.h>

enum { MAX_BASES = 16 };

/* A document, and the one that extends it. */
struct link {
    const struct node *document;
    const struct link *child; /* or NULL */
    unsigned depth;
};

/* Two spellings of a path, or a link and its target, are one file. */
static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static bool check_no_circle(const struct extends_format *format, const struct link *link, GError **error)
{
    const struct node *name = node_get(link->child->document, "extends");
    g_autoptr(GString) circle = g_string_new(NULL);
    for (const struct link *earlier = link->child; earlier; earlier = earlier->child) {
        const struct node *reference = node_get(earlier->document, "extends");
        g_string_prepend(g_string_prepend(circle, reference->text), ", then ");
        if (is_same_file(earlier->document->place.file, link->document->place.file))
            return node_fail(name, error, "%s extend one another in a circle: %s%s", format->files,
                             earlier->document->place.file, circle->str);
    }
    return true;
}

static struct node *resolve(const struct extends_format *format, const struct link *link, GError **error)
{
    const struct node *name = node_get(link->document, "extends");
    if (!node_is(name, NODE_SCALAR))
        return node_ref(link->document);
    if (link->depth == MAX_BASES) {
        node_fail(name, error, "%s extend one another more than %d deep", format->files, MAX_BASES);
        return NULL;
    }
    g_autoptr(Node) written = format->read(name, format->data, error);
    const struct link parent = {.document = written, .child = link, .depth = link->depth + 1};
    if (!written || !check_no_circle(format, &parent, error))
        return NULL;
    g_autoptr(Node) base = resolve(format, &parent, error);
    g_autoptr(Node) own = node_without(link->document, "extends");
    return base ? format->merge(base, own) : NULL;
}

struct node *extends_resolve(const struct extends_format *format, const struct node *own, GError **error)
{
    return resolve(format, &(struct link){.document = own}, error);
}
