/* XML uploads. The copies of the roots are UTF-8 and have no namespaces, so each stands by itself. */
#include "base/jw.h"
#include "base/xml_stream.h"
#include "sender/receiver/upload.h"

struct xml_roots {
    const char *object;
    unsigned depth; /* inside a root; 0 outside */
    struct upload_copy *copy;
};

static void copy_tag(const struct xml_roots *reader, bool closes, const char *name)
{
    struct large_text *text = &reader->copy->text;
    large_text_spill(text);
    g_string_append_c(text->end, '<');
    if (closes)
        g_string_append_c(text->end, '/');
    jw_append(text->end, name, strlen(name));
    g_string_append_c(text->end, '>');
}

static void on_open(const char *name, void *data)
{
    struct xml_roots *reader = data;
    if (reader->depth == 0 && g_ascii_strcasecmp(name, reader->object) != 0)
        return;
    reader->depth++;
    copy_tag(reader, false, name);
}

static void on_close(const char *name, void *data)
{
    struct xml_roots *reader = data;
    if (reader->depth == 0)
        return;
    copy_tag(reader, true, name);
    if (--reader->depth == 0)
        upload_copy_end_root(reader->copy);
}

static void on_text(const char *text, size_t length, void *data)
{
    static const char *const escapes[256] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['\r'] = "&#13;"};

    struct xml_roots *reader = data;
    if (reader->depth == 0)
        return;
    large_text_spill(&reader->copy->text);
    GString *out = reader->copy->text.end;
    const char *plain = text;
    for (const char *at = text; at < text + length; at++) {
        const char *escape = escapes[(unsigned char)*at];
        if (escape) {
            jw_append(out, plain, (size_t)(at - plain));
            g_string_append(out, escape);
            plain = at + 1;
        }
    }
    jw_append(out, plain, (size_t)(text + length - plain));
}

static bool copy_roots(const char *text, size_t size, const char *object, struct upload_copy *copy,
                       GError **error)
{
    static const struct xml_stream_events events = {.open = on_open, .close = on_close, .text = on_text};

    struct xml_roots reader = {.object = object, .copy = copy};
    if (xml_stream_read(text, size, &events, &reader, error))
        return true;
    g_prefix_error(error, "XML ");
    return false;
}

const struct upload_format upload_xml = {.name = "XML",
                                         .content_type = "application/xml",
                                         .opening = "<Records>",
                                         .separator = "",
                                         .closing = "</Records>",
                                         .copy_roots = copy_roots};
