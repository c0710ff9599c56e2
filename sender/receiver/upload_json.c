/* JSON uploads. A part is made of the roots as they were written. */
#include "base/jw.h"
#include "sender/receiver/upload.h"
#include "wire/upload_roots.h"

static void copy_root(json_t *root, const char *text, size_t length, void *data)
{
    struct upload_copy *copy = data;
    jw_append(copy->text.end, text, length);
    upload_copy_end_root(copy);
}

static bool copy_roots(const char *text, size_t size, const char *object, struct upload_copy *copy,
                       GError **error)
{
    return upload_roots_each(text, size, object, copy_root, copy, error);
}

const struct upload_format upload_json = {.name = "JSON",
                                          .content_type = "application/json",
                                          .opening = "[",
                                          .separator = ",",
                                          .closing = "]",
                                          .copy_roots = copy_roots};
