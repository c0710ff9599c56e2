#include "sender/xml.h"

#include "base/jw.h"
#include "base/xml_text.h"

#define NIL " xmlns:xsi=\"http://www.w3.org/2001/XMLSchema-instance\" xsi:nil=\"true\"/>"

struct xml_writer {
    GString *out;
    GString *text; /* scratch */
    bool pretty;
};

static void write_name(struct xml_writer *writer, struct span key)
{
    GString *out = writer->out;
    size_t first = out->len;
    span_append(out, key);
    for (size_t i = first; i < out->len; i++)
        if (!g_ascii_isalnum(out->str[i]) && out->str[i] != '-' && out->str[i] != '.')
            out->str[i] = '_';
    if (!g_ascii_isalpha(out->str[first]) && out->str[first] != '_')
        g_string_insert_c(out, (gssize)first, '_');
}

static void write_text(struct xml_writer *writer, struct span value)
{
    span_append(g_string_truncate(writer->text, 0), value);
    xml_text_append(writer->out, writer->text->str);
}

static void write_indent(struct xml_writer *writer, int depth)
{
    if (writer->pretty)
        g_string_append_printf(writer->out, "\n%*s", 2 * depth, "");
}

static void write_member(struct xml_writer *writer, struct span key, struct span value, int depth);

static void write_element(struct xml_writer *writer, struct span key, struct span value, int depth)
{
    jw_append(writer->out, "<", 1);
    write_name(writer, key);
    if (span_kind(value) == 'n') {
        g_string_append(writer->out, NIL);
        return;
    }
    jw_append(writer->out, ">", 1);
    if (span_kind(value) == '{') {
        size_t empty = writer->out->len;
        for (struct span_walk member = span_walk(value); span_next(&member);)
            write_member(writer, member.key, member.value, depth + 1);
        if (writer->out->len > empty)
            write_indent(writer, depth);
    } else {
        write_text(writer, value);
    }
    jw_append(writer->out, "</", 2);
    write_name(writer, key);
    jw_append(writer->out, ">", 1);
}

static void write_member(struct xml_writer *writer, struct span key, struct span value, int depth)
{
    if (span_kind(value) != '[') {
        write_indent(writer, depth);
        write_element(writer, key, value, depth);
        return;
    }
    for (struct span_walk item = span_walk(value); span_next(&item);)
        write_member(writer, key, item.value, depth);
}

void xml_write(GString *out, const char *root, struct span value, bool pretty)
{
    g_autoptr(GString) text = g_string_new(NULL);
    struct xml_writer writer = {.out = out, .text = text, .pretty = pretty};
    write_element(&writer, (struct span){root, strlen(root)}, value, 0);
}
