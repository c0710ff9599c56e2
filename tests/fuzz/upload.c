/* The input is the body of a call to V4/integrate, read as XML and as JSON. What is accepted must be
 * balanced. */
#include "sim/api/skyvva/upload.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct mapping child = {.object = &(struct object){"Contact"}, .link = &(struct field){"AccountId"}};
    struct mapping root = {.object = &(struct object){"Account", .plural_label = "Accounts"},
                           .children = &child};
    g_autoptr(GString) body = g_string_new_len(size ? (const char *)data : "", (gssize)size);
    for (int xml = 0; xml <= 1; xml++) {
        g_autoptr(GString) marks = g_string_new(NULL);
        struct upload upload = {marks};
        if (!(xml ? upload_read_xml : upload_read_json)(&upload, &root, body->str, body->len, NULL))
            continue;
        const char *place = marks->str;
        for (int64_t i = 0; i < upload.root_count; i++)
            place = upload_skip(upload_mark_at(place));
        g_assert(place == marks->str + marks->len);
    }
    return 0;
}
