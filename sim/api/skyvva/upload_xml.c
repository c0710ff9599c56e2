/* Reads an upload from XML as a stream, building no tree.
 *
 * The roots are the outermost elements named after the interface's object. In a record, an element named
 * after a mapped child is a record too, and any other that holds only text is a field. Namespaces are
 * ignored. */
#include "sim/api/skyvva/upload.h"

#include "base/jw.h"
#include "sim/errors.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>

enum { MAX_DEPTH = 64, CHUNK_BYTES = 64 * 1024 };

struct element {
    const struct mapping *level; /* of the record that it is, or is in; NULL outside all */
    bool is_record;
    bool has_elements;
    bool has_strays; /* it holds something that is no record */
};

struct reader {
    xmlParserCtxt *parser;
    struct upload *upload;
    const struct mapping *root;
    struct element open[MAX_DEPTH + 1]; /* the first stands for the document */
    int depth;
    GString *text;
    GError *error;
};

static void refuse(struct reader *reader, int line, int column, const char *problem)
{
    g_autofree char *text = g_strchomp(g_utf8_make_valid(problem, -1));
    if (!reader->error)
        sf_fail(&reader->error, SF_XML_PARSER_ERROR, "Invalid XML at line %d, column %d: %s", line, column,
                text);
}

static void stop(struct reader *reader, const char *problem)
{
    refuse(reader, xmlSAX2GetLineNumber(reader->parser), xmlSAX2GetColumnNumber(reader->parser), problem);
    xmlStopParser(reader->parser);
}

static void on_error(void *reader, xmlError *error)
{
    if (error->level == XML_ERR_FATAL)
        refuse(reader, error->line, error->int2, error->message);
}

static void on_doctype(void *reader, const xmlChar *name, const xmlChar *public_id, const xmlChar *system_id)
{
    stop(reader, "a DOCTYPE is not allowed");
}

static void on_start(void *data, const xmlChar *local_name, const xmlChar *prefix, const xmlChar *uri,
                     int namespace_count, const xmlChar **namespaces, int attribute_count,
                     int defaulted_count, const xmlChar **attributes)
{
    struct reader *reader = data;
    const char *name = (const char *)local_name;
    if (reader->depth == MAX_DEPTH) {
        stop(reader, "elements are nested more than 64 deep");
        return;
    }
    struct element *outer = &reader->open[reader->depth++];
    const struct mapping *level = outer->level ? mapping_child(outer->level, name) : NULL;
    if (!outer->level && g_ascii_strcasecmp(name, reader->root->object->name) == 0)
        level = reader->root;
    outer->has_elements = true;
    outer->has_strays |= !level;
    reader->open[reader->depth] = (struct element){level ? level : outer->level, .is_record = level != NULL};
    g_string_truncate(reader->text, 0);
    if (level)
        upload_open(reader->upload, level);
}

static void on_end(void *data, const xmlChar *local_name, const xmlChar *prefix, const xmlChar *uri)
{
    struct reader *reader = data;
    const struct element *element = &reader->open[reader->depth--];
    if (element->is_record)
        upload_mark(reader->upload, MARK_CLOSE, "", "");
    else if (reader->open[reader->depth].is_record && !element->has_elements)
        upload_mark(reader->upload, MARK_FIELD, (const char *)local_name, reader->text->str);
    else if (reader->open[reader->depth].is_record && element->has_strays)
        upload_mark(reader->upload, MARK_STRUCTURE, (const char *)local_name, "");
}

static void on_text(void *data, const xmlChar *text, int length)
{
    struct reader *reader = data;
    if (!reader->open[reader->depth].has_elements)
        jw_append(reader->text, text, (size_t)length);
}

static void finish(struct reader *reader)
{
    xmlParseChunk(reader->parser, NULL, 0, true);
    if (reader->depth == 0 && reader->open[0].has_elements)
        return;
    g_clear_error(&reader->error); /* libxml2 calls this "extra content" */
    stop(reader, "the document ends too early");
}

bool upload_read_xml(struct upload *upload, const struct mapping *root, const char *body, size_t length,
                     GError **error)
{
    xmlSAXHandler handler = {
        .initialized = XML_SAX2_MAGIC,
        .internalSubset = on_doctype,
        .startElementNs = on_start,
        .endElementNs = on_end,
        .characters = on_text,
        .ignorableWhitespace = on_text,
        .serror = (xmlStructuredErrorFunc)on_error,
    };
    g_autoptr(GString) text = g_string_new(NULL);
    struct reader reader = {.upload = upload, .root = root, .text = text};
    reader.parser = xmlCreatePushParserCtxt(&handler, &reader, NULL, 0, NULL);
    xmlCtxtUseOptions(reader.parser, XML_PARSE_NONET);
    for (size_t done = 0; done < length && !reader.error; done += CHUNK_BYTES)
        xmlParseChunk(reader.parser, body + done, (int)MIN(CHUNK_BYTES, length - done), false);
    if (!reader.error)
        finish(&reader);
    xmlFreeParserCtxt(reader.parser);
    if (reader.error)
        g_propagate_error(error, reader.error);
    return !reader.error;
}
