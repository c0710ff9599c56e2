/* Reads an upload from XML as a stream, building no tree.
 *
 * The roots are the outermost elements named after the interface's object. In a record, an element named
 * after a mapped child is a record too, and any other that holds only text is a field. Namespaces are
 * ignored. */
#include "sim/api/skyvva/upload.h"

#include "base/jw.h"
#include "base/xml_stream.h"
#include "sim/errors.h"

struct open_element {
    const struct mapping *level; /* of the record that it is, or is in; NULL outside all */
    bool is_record;
    bool has_elements;
    bool has_strays; /* it holds something that is no record */
};

struct xml_upload {
    struct upload *upload;
    const struct mapping *root;
    struct open_element open[XML_STREAM_MAX_DEPTH + 1]; /* the first stands for the document */
    int depth;
    GString *text;
};

static void on_open(const char *name, void *data)
{
    struct xml_upload *reader = data;
    struct open_element *outer = &reader->open[reader->depth++];
    const struct mapping *level = outer->level ? mapping_child(outer->level, name) : NULL;
    if (!outer->level && g_ascii_strcasecmp(name, reader->root->object->name) == 0)
        level = reader->root;
    outer->has_elements = true;
    outer->has_strays |= !level;
    reader->open[reader->depth] =
        (struct open_element){level ? level : outer->level, .is_record = level != NULL};
    g_string_truncate(reader->text, 0);
    if (level)
        upload_open(reader->upload, level);
}

static void on_close(const char *name, void *data)
{
    struct xml_upload *reader = data;
    const struct open_element *element = &reader->open[reader->depth--];
    if (element->is_record)
        upload_mark(reader->upload, MARK_CLOSE, "", "");
    else if (reader->open[reader->depth].is_record && !element->has_elements)
        upload_mark(reader->upload, MARK_FIELD, name, reader->text->str);
    else if (reader->open[reader->depth].is_record && element->has_strays)
        upload_mark(reader->upload, MARK_STRUCTURE, name, "");
}

static void on_text(const char *text, size_t length, void *data)
{
    struct xml_upload *reader = data;
    if (!reader->open[reader->depth].has_elements)
        jw_append(reader->text, text, length);
}

bool upload_read_xml(struct upload *upload, const struct mapping *root, const char *body, size_t length,
                     GError **error)
{
    static const struct xml_stream_events events = {.open = on_open, .close = on_close, .text = on_text};
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GError) problem = NULL;
    struct xml_upload reader = {.upload = upload, .root = root, .text = text};
    return xml_stream_read(body, length, &events, &reader, &problem) ||
           sf_fail(error, SF_XML_PARSER_ERROR, "Invalid XML at %s", problem->message);
}
