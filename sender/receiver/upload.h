/* An upload of root records with their children, in XML or JSON, cut into parts. It is parsed once, and
 * neither it nor a part has to fit in memory.
 *
 * The roots are the outermost elements named after the root object; wire/upload_roots.h has the rule for
 * JSON. */
#pragma once

#include "base/large_text.h"

/* The roots found so far. Each is followed by a NUL, which neither format allows inside one. */
struct upload_copy {
    struct large_text text;
    size_t roots;
};

struct upload_format {
    const char *name; /* as V4/integrate has it */
    const char *content_type;
    const char *opening, *separator, *closing; /* what makes a document of some roots */

    /* Appends each root and calls upload_copy_end_root(); or says where the text is broken. */
    bool (*copy_roots)(const char *text, size_t size, const char *object, struct upload_copy *copy,
                       GError **error);
};

extern const struct upload_format upload_xml, upload_json;

void upload_copy_end_root(struct upload_copy *copy);

/* Goes by the text itself, since a caller who attaches a file often sends no Content-Type or a wrong one. */
const struct upload_format *upload_format_of(const char *text, size_t size);

/* Start from zeros. */
struct upload_parts {
    const struct upload_format *format;
    size_t roots;
    GBytes *copied;
    const char *next; /* the first root that no part has taken */
};

/* Reads all of `text`. A broken one is FAIL_INPUT, and a temporary file that fails is FAIL_HARNESS. */
bool upload_parts_open(struct upload_parts *parts, const struct upload_format *format, const char *text,
                       size_t size, const char *object, GError **error);
void upload_parts_clear(struct upload_parts *parts);

/* A document of the next `count` roots, which must be there; or NULL if a temporary file fails. */
GBytes *upload_parts_next(struct upload_parts *parts, size_t count, GError **error);
