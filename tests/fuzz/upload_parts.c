/* Any upload is refused, or comes apart into parts that each hold exactly their share of the roots. */
#include "sender/receiver/upload.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    const struct upload_format *format = upload_format_of(text, size);
    size_t roots;
    void *reader = format->open(text, size, "Account", &roots, NULL);
    if (!reader)
        return 0;
    while (roots > 0) {
        size_t count = MIN(roots, 2);
        g_autoptr(GString) part = g_string_new(NULL);
        format->next(reader, count, part);
        roots -= count;

        size_t found;
        void *again = format->open(part->str, part->len, "Account", &found, NULL);
        if (again) {
            g_assert(found == count);
            format->close(again);
        }
    }
    format->close(reader);
    return 0;
}
