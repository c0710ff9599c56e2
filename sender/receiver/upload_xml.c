/* XML uploads, through libxml2's push parser: once to count, and once more, as parts are needed, to copy. The
 * copies are UTF-8 and have no namespaces, so each stands by itself. */
#include "base/jw.h"
#include "sender/receiver/upload.h"

#include <libxml/parser.h>

enum { CHUNK_BYTES = 16 << 10 };

struct reader {
    xmlParserCtxt *parser;
    const char *text;
    size_t size, fed;
    const char *object;

    unsigned depth;
    unsigned root_depth; /* 0 outside a root */
    size_t roots;
    GError *error;

    /* Both are NULL while counting. */
    GString *copied; /* the roots that have been read and not yet taken */
    GArray *ends;    /* where each whole one ends, as size_t */
};

static void refuse(struct reader *reader, int line, int column, const char *why)
{
    if (!reader->error)
        fail(&reader->error, FAIL_INPUT, "XML line %d, column %d: %.*s", line, column,
             (int)strcspn(why, "\n"), why);
}

static void refuse_here(struct reader *reader, const char *why)
{
    refuse(reader, reader->parser->input->line, reader->parser->input->col, why);
    xmlStopParser(reader->parser);
}

static void on_error(void *data, const xmlError *error)
{
    if (error->level == XML_ERR_FATAL)
        refuse(data, error->line, error->int2, error->message);
}

static void on_doctype(void *data, const xmlChar *name, const xmlChar *public_id, const xmlChar *system_id)
{
    refuse_here(data, "a DOCTYPE is not accepted");
}

static void copy_tag(struct reader *reader, const char *before, const xmlChar *name, const char *after)
{
    jw_append(reader->copied, before, strlen(before));
    jw_append(reader->copied, name, strlen((const char *)name));
    jw_append(reader->copied, after, strlen(after));
}

/* Each attribute is five pointers: local name, prefix, namespace, start of the value, end of the value. */
static bool is_nil(int count, const xmlChar **attributes)
{
    for (; count > 0; count--, attributes += 5)
        if (xmlStrEqual(attributes[0], BAD_CAST "nil"))
            return *attributes[3] == 't' || *attributes[3] == '1';
    return false;
}

static void on_start(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes)
{
    struct reader *reader = data;
    if (++reader->depth > UPLOAD_MAX_DEPTH) {
        refuse_here(reader, "elements are nested more than 64 deep");
        return;
    }
    if (!reader->root_depth && g_ascii_strcasecmp((const char *)name, reader->object) == 0)
        reader->root_depth = reader->depth;
    if (reader->root_depth && reader->copied)
        copy_tag(reader, "<", name, is_nil(attribute_count, attributes) ? " xsi:nil=\"true\">" : ">");
}

static void on_end(void *data, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    struct reader *reader = data;
    if (reader->root_depth && reader->copied)
        copy_tag(reader, "</", name, ">");
    if (reader->depth-- != reader->root_depth)
        return;
    reader->root_depth = 0;
    reader->roots++;
    if (reader->copied)
        g_array_append_val(reader->ends, reader->copied->len);
}

static void on_text(void *data, const xmlChar *text, int length)
{
    static const char *const escapes[256] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['\r'] = "&#13;"};

    struct reader *reader = data;
    if (!reader->root_depth || !reader->copied)
        return;
    const xmlChar *plain = text;
    for (const xmlChar *at = text; at < text + length; at++) {
        if (escapes[*at]) {
            jw_append(reader->copied, plain, (size_t)(at - plain));
            g_string_append(reader->copied, escapes[*at]);
            plain = at + 1;
        }
    }
    jw_append(reader->copied, plain, (size_t)(text + length - plain));
}

static void start(struct reader *reader)
{
    xmlSAXHandler handler = {
        .initialized = XML_SAX2_MAGIC,
        .internalSubset = on_doctype,
        .startElementNs = on_start,
        .endElementNs = on_end,
        .characters = on_text,
        .cdataBlock = on_text,
        .ignorableWhitespace = on_text,
        .serror = (xmlStructuredErrorFunc)on_error, /* its argument became const in libxml2 2.12 */
    };
    reader->parser = xmlCreatePushParserCtxt(&handler, reader, NULL, 0, NULL);
    xmlCtxtUseOptions(reader->parser, XML_PARSE_NONET);
}

/* Returns whether there is more to read. */
static bool feed(struct reader *reader)
{
    size_t length = MIN(CHUNK_BYTES, reader->size - reader->fed);
    const char *chunk = reader->text + reader->fed;
    reader->fed += length;
    xmlParseChunk(reader->parser, chunk, (int)length, length == 0);
    if (reader->parser->disableSAX)
        refuse(reader, reader->parser->input->line, reader->parser->input->col,
               "the text is not in its encoding");
    return length > 0 && !reader->error;
}

static void *xml_open(const char *text, size_t size, const char *object, size_t *roots, GError **error)
{
    struct reader counter = {.text = text, .size = size, .object = object};
    start(&counter);
    while (feed(&counter))
        continue;
    xmlFreeParserCtxt(counter.parser);
    if (counter.error) {
        g_propagate_error(error, counter.error);
        return NULL;
    }
    *roots = counter.roots;

    struct reader *reader = g_new(struct reader, 1);
    *reader = (struct reader){.text = text,
                              .size = size,
                              .object = object,
                              .copied = g_string_new(NULL),
                              .ends = g_array_new(false, false, sizeof(size_t))};
    start(reader);
    return reader;
}

static void xml_next(void *data, size_t count, GString *out)
{
    struct reader *reader = data;
    while (reader->ends->len < count && feed(reader))
        continue;
    g_assert(count > 0 && reader->ends->len >= count);
    size_t length = g_array_index(reader->ends, size_t, count - 1);
    g_string_append(out, "<Records xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\">");
    jw_append(out, reader->copied->str, length);
    g_string_append(out, "</Records>");

    g_string_erase(reader->copied, 0, (gssize)length);
    g_array_remove_range(reader->ends, 0, (unsigned)count);
    for (unsigned i = 0; i < reader->ends->len; i++)
        g_array_index(reader->ends, size_t, i) -= length;
}

static void xml_close(void *data)
{
    struct reader *reader = data;
    xmlFreeParserCtxt(reader->parser);
    g_string_free(reader->copied, true);
    g_array_unref(reader->ends);
    g_free(reader);
}

const struct upload_format upload_xml = {"XML", "application/xml", xml_open, xml_next, xml_close};
