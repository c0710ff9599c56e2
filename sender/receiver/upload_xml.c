/* XML uploads are read twice: once to count, and once more, as parts are needed, to copy. The copies are
 * UTF-8 and have no namespaces, so each stands by itself. */
#include "base/jw.h"
#include "base/xml_stream.h"
#include "sender/receiver/upload.h"

struct reader {
    const char *object;
    unsigned depth; /* inside a root; 0 outside */
    size_t roots;

    /* All are NULL while counting. */
    struct xml_stream *stream;
    GString *copied; /* the roots that have been read and not yet taken */
    GArray *ends;    /* where each whole one ends, as size_t */
};

static void copy_tag(struct reader *reader, const char *start, const char *name)
{
    if (!reader->copied)
        return;
    jw_append(reader->copied, start, strlen(start));
    jw_append(reader->copied, name, strlen(name));
    jw_append(reader->copied, ">", 1);
}

static void on_open(const char *name, void *data)
{
    struct reader *reader = data;
    if (reader->depth == 0 && g_ascii_strcasecmp(name, reader->object) != 0)
        return;
    reader->depth++;
    copy_tag(reader, "<", name);
}

static void on_close(const char *name, void *data)
{
    struct reader *reader = data;
    if (reader->depth == 0)
        return;
    copy_tag(reader, "</", name);
    if (--reader->depth > 0)
        return;
    reader->roots++;
    if (reader->copied)
        g_array_append_val(reader->ends, reader->copied->len);
}

static void on_text(const char *text, size_t length, void *data)
{
    static const char *const escapes[256] = {
        ['<'] = "&lt;", ['>'] = "&gt;", ['&'] = "&amp;", ['\r'] = "&#13;"};

    struct reader *reader = data;
    if (reader->depth == 0 || !reader->copied)
        return;
    const char *plain = text;
    for (const char *at = text; at < text + length; at++) {
        const char *escape = escapes[(unsigned char)*at];
        if (escape) {
            jw_append(reader->copied, plain, (size_t)(at - plain));
            g_string_append(reader->copied, escape);
            plain = at + 1;
        }
    }
    jw_append(reader->copied, plain, (size_t)(text + length - plain));
}

static void *xml_open(const char *text, size_t size, const char *object, size_t *roots, GError **error)
{
    static const struct xml_stream_events events = {on_open, on_close, on_text};

    struct reader counter = {object};
    if (!xml_stream_finish(xml_stream_new(text, size, &events, &counter), error)) {
        g_prefix_error(error, "XML ");
        return NULL;
    }
    *roots = counter.roots;

    struct reader *reader = g_new0(struct reader, 1);
    reader->object = object;
    reader->stream = xml_stream_new(text, size, &events, reader);
    reader->copied = g_string_new(NULL);
    reader->ends = g_array_new(false, false, sizeof(size_t));
    return reader;
}

static void xml_next(void *data, size_t count, GString *out)
{
    struct reader *reader = data;
    while (reader->ends->len < count && xml_stream_read(reader->stream))
        continue;
    g_assert(count > 0 && reader->ends->len >= count);
    size_t length = g_array_index(reader->ends, size_t, count - 1);
    g_string_append(out, "<Records>");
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
    xml_stream_free(reader->stream);
    g_string_free(reader->copied, true);
    g_array_unref(reader->ends);
    g_free(reader);
}

const struct upload_format upload_xml = {"XML", "application/xml", xml_open, xml_next, xml_close};
