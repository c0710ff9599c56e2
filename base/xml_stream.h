/* The one reader of XML: as a stream of events, or as a small tree. Text is UTF-8, and comments and
 * processing instructions are passed over. No entity is ever expanded or fetched, and a DOCTYPE is refused.
 */
#pragma once

#include "base/node.h"

#include <libxml/tree.h>

enum {
    XML_STREAM_MAX_DEPTH = 64,
    XML_MAX_TAG_BYTES = 64 << 10,  /* libxml2 compares each attribute of a tag with each other */
    XML_MAX_TREE_VALUES = 1000000, /* elements and attributes */
};

/* Keeps libxml2 from printing the errors that belong to no parser, such as those of encodings and XPath. */
void xml_quiet(void);

/* Names are local names, and attributes are passed over. `text` is not terminated, and one element's may come
 * in several pieces. */
struct xml_stream_events {
    void (*open)(const char *name, void *data);
    void (*close)(const char *name, void *data);
    void (*text)(const char *text, size_t length, void *data);
};

/* A broken document is FAIL_INPUT, "line L, column C: ...". */
bool xml_stream_read(const char *document, size_t size, const struct xml_stream_events *events, void *data,
                     GError **error);

struct xml_options {
    struct place start;  /* if it has a file, errors begin "FILE:LINE:COLUMN:" */
    bool is_utf8;        /* whatever encoding it declares */
    bool skips_doctype;  /* instead of refusing it */
    bool *is_past_limit; /* NULL, or set if a limit and not a mistake stopped the reading */
};

/* The whole document as a new tree, or NULL. */
xmlDoc *xml_read_tree(const char *document, size_t size, struct xml_options options, GError **error);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

/* All the text inside an element, which the caller frees; NULL for a NULL element. */
char *xml_element_text(const xmlNode *element);

/* Whether it has `xsi:nil="true"`. */
bool xml_is_nil(const xmlNode *element);
