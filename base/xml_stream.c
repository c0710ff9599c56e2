#include "base/xml_stream.h"

#include "base/large_text.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>

#define SCHEMA_INSTANCE "http://www.w3.org/2001/XMLSchema-instance"

enum {
    CHUNK_BYTES = 16 << 10,
    MAX_NAMES = 100000, /* libxml2's table of names stops growing, and each new one then costs more */
};

struct xml_stream {
    xmlParserCtxt *parser;
    const char *unread;
    size_t unread_size;
    const struct xml_stream_events *events; /* NULL builds a tree */
    void *data;
    struct xml_options options;
    size_t values;
    unsigned depth;
    bool closed; /* the document element has ended */
    bool ended;
    GError *error;
};

static void ignore_error(void *data, const char *format, ...)
{
}

void xml_quiet(void)
{
    xmlSetGenericErrorFunc(NULL, ignore_error);
}

static void refuse(struct xml_stream *stream, int line, int column, const char *kind, const char *why)
{
    g_autofree char *text = g_utf8_make_valid(why, (gssize)strcspn(why, "\n"));
    const struct place *start = &stream->options.start;
    if (stream->error)
        return;
    if (start->file)
        fail(&stream->error, FAIL_INPUT, "%s:%d:%d: %s%s", start->file, (int)start->line + line - 1, column,
             kind, text);
    else
        fail(&stream->error, FAIL_INPUT, "line %d, column %d: %s", line, column, text);
}

static void stop(struct xml_stream *stream, const char *why)
{
    refuse(stream, stream->parser->input->line, stream->parser->input->col, "", why);
    xmlStopParser(stream->parser);
}

static void stop_at_limit(struct xml_stream *stream, const char *why)
{
    if (stream->options.is_past_limit)
        *stream->options.is_past_limit = true;
    stop(stream, why);
}

/* The push parser calls a document that stops short "extra content". */
static void on_error(void *data, const xmlError *error)
{
    struct xml_stream *stream = data;
    bool cut_short = error->code == XML_ERR_DOCUMENT_END && !stream->closed;
    if (error->level == XML_ERR_FATAL)
        refuse(stream, error->line, error->int2,
               "not well-formed XML: ", cut_short ? "the document ends too early" : error->message);
}

static void on_doctype(void *data, const xmlChar *name, const xmlChar *public_id, const xmlChar *system_id)
{
    struct xml_stream *stream = data;
    if (!stream->options.skips_doctype)
        stop(stream, "a DOCTYPE is not allowed");
}

static void on_start(void *data)
{
    const struct xml_stream *stream = data;
    if (!stream->events)
        xmlSAX2StartDocument(stream->parser);
}

static void on_open(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                    int namespace_count, const xmlChar **namespaces, int attribute_count, int defaulted_count,
                    const xmlChar **attributes)
{
    struct xml_stream *stream = data;
    stream->values += 1 + (size_t)namespace_count + (size_t)attribute_count;
    if (++stream->depth > XML_STREAM_MAX_DEPTH)
        stop_at_limit(stream, "elements are nested more than 64 deep");
    else if (stream->events)
        stream->events->open((const char *)name, stream->data);
    else if (stream->values > XML_MAX_TREE_VALUES)
        stop_at_limit(stream, "more than the limit of 1000000 elements and attributes");
    else
        xmlSAX2StartElementNs(stream->parser, name, prefix, uri, namespace_count, namespaces, attribute_count,
                              defaulted_count, attributes);
}

static void on_close(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    struct xml_stream *stream = data;
    stream->closed = --stream->depth == 0;
    if (stream->events)
        stream->events->close((const char *)name, stream->data);
    else
        xmlSAX2EndElementNs(stream->parser, name, prefix, uri);
}

static void on_text(void *data, const xmlChar *text, int length)
{
    const struct xml_stream *stream = data;
    if (stream->events)
        stream->events->text((const char *)text, (size_t)length, stream->data);
    else
        xmlSAX2Characters(stream->parser, text, length);
}

static struct xml_stream *xml_stream_new(const char *document, size_t size,
                                         const struct xml_stream_events *events, void *data)
{
    xmlSAXHandler handler = {
        .initialized = XML_SAX2_MAGIC,
        .startDocument = on_start,
        .internalSubset = on_doctype,
        .startElementNs = on_open,
        .endElementNs = on_close,
        .characters = on_text,
        .ignorableWhitespace = on_text,
        .serror = (xmlStructuredErrorFunc)on_error, /* its argument became const in libxml2 2.12 */
    };
    xml_quiet();
    struct xml_stream *stream = g_new(struct xml_stream, 1);
    *stream = (struct xml_stream){.parser = xmlCreatePushParserCtxt(&handler, stream, NULL, 0, NULL),
                                  .unread = document,
                                  .unread_size = size,
                                  .events = events,
                                  .data = data};
    xmlCtxtUseOptions(stream->parser, XML_PARSE_NONET);
    return stream;
}

static void xml_stream_free(struct xml_stream *stream)
{
    xmlFreeDoc(stream->parser->myDoc);
    xmlFreeParserCtxt(stream->parser);
    g_clear_error(&stream->error);
    g_free(stream);
}

/* Reads some more. Returns false at the end, or where the document is broken. */
static bool read_chunk(struct xml_stream *stream)
{
    if (stream->ended)
        return false;
    size_t size = MIN(CHUNK_BYTES, stream->unread_size);
    xmlParseChunk(stream->parser, stream->unread, (int)size, size == 0);
    large_text_passed(stream->unread, stream->unread + size);
    stream->unread += size;
    stream->unread_size -= size;
    const xmlParserInput *input = stream->parser->input;
    if (stream->parser->instate == XML_PARSER_START_TAG && input->end - input->cur > XML_MAX_TAG_BYTES)
        stop_at_limit(stream, "a tag is longer than the limit of 64 KiB");
    if (xmlDictSize(stream->parser->dict) > MAX_NAMES)
        stop_at_limit(stream, "more than the limit of 100000 different names");
    if (stream->parser->disableSAX || (size == 0 && !stream->closed))
        stop(stream, "the text is cut short, or not in the encoding that it declares");
    stream->ended = size == 0 || stream->error;
    return !stream->ended;
}

/* Reads the rest, and frees the stream. */
static bool xml_stream_finish(struct xml_stream *stream, GError **error)
{
    while (read_chunk(stream))
        continue;
    bool whole = !stream->error;
    if (!whole)
        g_propagate_error(error, g_steal_pointer(&stream->error));
    xml_stream_free(stream);
    return whole;
}

bool xml_stream_read(const char *document, size_t size, const struct xml_stream_events *events, void *data,
                     GError **error)
{
    return xml_stream_finish(xml_stream_new(document, size, events, data), error);
}

xmlDoc *xml_read_tree(const char *document, size_t size, struct xml_options options, GError **error)
{
    struct xml_stream *stream = xml_stream_new(document, size, NULL, NULL);
    stream->options = options;
    /* Short texts would otherwise count as names. */
    xmlCtxtUseOptions(stream->parser,
                      XML_PARSE_NONET | XML_PARSE_NODICT | (options.is_utf8 ? XML_PARSE_IGNORE_ENC : 0));
    while (read_chunk(stream))
        continue;
    g_autoptr(xmlDoc) tree = g_steal_pointer(&stream->parser->myDoc);
    return xml_stream_finish(stream, error) ? g_steal_pointer(&tree) : NULL;
}

char *xml_element_text(const xmlNode *element)
{
    xmlChar *content = xmlNodeGetContent(element);
    char *text = g_strdup((const char *)content);
    xmlFree(content);
    return text;
}

bool xml_is_nil(const xmlNode *element)
{
    xmlChar *value = xmlGetNsProp(element, BAD_CAST "nil", BAD_CAST SCHEMA_INSTANCE);
    bool nil = xmlStrEqual(value, BAD_CAST "true") || xmlStrEqual(value, BAD_CAST "1");
    xmlFree(value);
    return nil;
}
