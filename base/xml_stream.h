/* Reads XML a chunk at a time, building no tree. Names are local names, text is UTF-8, and attributes,
 * comments and processing instructions are passed over. A DOCTYPE is refused, so no entity is ever expanded
 * or fetched. */
#pragma once

#include "base/fail.h"

enum { XML_STREAM_MAX_DEPTH = 64 };

struct xml_stream;

/* Keeps libxml2 from printing the errors that belong to no parser, such as those of encodings and XPath. */
void xml_quiet(void);

/* `text` is not terminated, and one element's may come in several pieces. */
struct xml_stream_events {
    void (*open)(const char *name, void *data);
    void (*close)(const char *name, void *data);
    void (*text)(const char *text, size_t length, void *data);
};

/* Borrows all of its arguments. */
struct xml_stream *xml_stream_new(const char *document, size_t size, const struct xml_stream_events *events,
                                  void *data);
void xml_stream_free(struct xml_stream *stream);

/* Reads some more. Returns false at the end, or where the document is broken. */
bool xml_stream_read(struct xml_stream *stream);

/* Reads the rest, and frees the stream. A broken document is FAIL_INPUT, "line L, column C: ...". */
bool xml_stream_finish(struct xml_stream *stream, GError **error);
