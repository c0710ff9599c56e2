#include "sender/receiver/upload.h"

#include "base/jw.h"
#include "wire/upload_roots.h"

void upload_copy_end_root(struct upload_copy *copy)
{
    g_string_append_c(copy->text.end, '\0');
    large_text_spill(&copy->text);
    copy->roots++;
}

const struct upload_format *upload_format_of(const char *text, size_t size)
{
    return upload_is_json(text, size) ? &upload_json : &upload_xml;
}

bool upload_parts_open(struct upload_parts *parts, const struct upload_format *format, const char *text,
                       size_t size, const char *object, GError **error)
{
    struct upload_copy copy = {.text.end = g_string_new(NULL)};
    bool is_whole = format->copy_roots(text, size, object, &copy, error);
    GBytes *copied = is_whole ? large_text_finish(&copy.text, error) : NULL;
    large_text_clear(&copy.text);
    if (copied)
        *parts = (struct upload_parts){
            .format = format, .roots = copy.roots, .copied = copied, .next = g_bytes_get_data(copied, NULL)};
    return copied != NULL;
}

void upload_parts_clear(struct upload_parts *parts)
{
    g_clear_pointer(&parts->copied, g_bytes_unref);
}

/* A piece at a time, since one root can be most of an upload. */
static void take_root(struct upload_parts *parts, struct large_text *part)
{
    while (*parts->next) {
        size_t length = strnlen(parts->next, LARGE_TEXT_BYTES);
        jw_append(part->end, parts->next, length);
        large_text_spill(part);
        large_text_passed(parts->next, parts->next + length + 1);
        parts->next += length;
    }
    parts->next++;
}

GBytes *upload_parts_next(struct upload_parts *parts, size_t count, GError **error)
{
    struct large_text part = {.end = g_string_new(parts->format->opening)};
    for (size_t i = 0; i < count; i++) {
        g_string_append(part.end, i ? parts->format->separator : "");
        take_root(parts, &part);
    }
    g_string_append(part.end, parts->format->closing);
    return large_text_finish(&part, error);
}
