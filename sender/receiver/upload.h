/* An upload of root records with their children, in XML or JSON, read a part at a time. No tree of the whole
 * is ever built.
 *
 * The roots are the outermost elements named after the root object; wire/upload_roots.h has the rule for
 * JSON. */
#pragma once

#include "base/fail.h"

struct upload_format {
    const char *name; /* as V4/integrate has it */
    const char *content_type;

    /* Reads all of `text`, counts its roots, and returns a reader at the first; or says where the text is
     * broken. */
    void *(*open)(const char *text, size_t size, const char *object, size_t *roots, GError **error);

    /* Appends a document of the next `count` roots, which must be there. */
    void (*next)(void *reader, size_t count, GString *out);

    void (*close)(void *reader);
};

/* Their readers borrow `text` and `object`. */
extern const struct upload_format upload_xml, upload_json;

/* Goes by the text itself, since a caller who attaches a file often sends no Content-Type or a wrong one. */
const struct upload_format *upload_format_of(const char *text, size_t size);
