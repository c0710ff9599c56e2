/* Any upload is refused, or comes apart into parts that each hold exactly their share of the roots. */
#include "sender/receiver/upload.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    const struct upload_format *format = upload_format_of(text, size);
    struct upload_parts parts;
    if (!upload_parts_open(&parts, format, text, size, "Account", NULL))
        return 0;
    for (size_t roots = parts.roots; roots > 0;) {
        size_t count = MIN(roots, 2);
        g_autoptr(GBytes) part = upload_parts_next(&parts, count, NULL);
        roots -= count;

        struct upload_parts again;
        if (upload_parts_open(&again, format, g_bytes_get_data(part, NULL), g_bytes_get_size(part), "Account",
                              NULL)) {
            g_assert(again.roots == count);
            upload_parts_clear(&again);
        }
    }
    upload_parts_clear(&parts);
    return 0;
}
