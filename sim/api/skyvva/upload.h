/* The records of one call to V4/integrate, read from XML or JSON into one compact form. A body is thus parsed
 * once, and known to be sound before anything is written. Baskets store this form.
 *
 * It is a run of marks. Each is a letter, a name and a value, the last two ending in NUL:
 *
 *   (Account  =Name Elbtal  (Contact  =LastName Mueller  )  =Phone +49  )
 */
#pragma once

#include "sim/api/skyvva/mapping.h"

enum mark_type {
    MARK_OPEN = '(',
    MARK_FIELD = '=',     /* an empty value clears the field */
    MARK_STRUCTURE = '?', /* something nested that is not a mapped child */
    MARK_CLOSE = ')',
};

struct mark {
    enum mark_type type;
    const char *name;
    const char *value;
    const char *next;
};

struct upload {
    GString *marks;
    int64_t root_count;
    int64_t record_count;
    int64_t last_root_size, largest_root_size; /* in records, with the root itself */
};

/* Each appends to `upload`, or fails with an SF_ERROR that gives the line and column. */
bool upload_read_xml(struct upload *upload, const struct mapping *root, const char *body, size_t length,
                     GError **error);
bool upload_read_json(struct upload *upload, const struct mapping *root, const char *body, size_t length,
                      GError **error);

void upload_open(struct upload *upload, const struct mapping *level);
void upload_mark(struct upload *upload, enum mark_type type, const char *name, const char *value);

struct mark upload_mark_at(const char *place);

/* The place after a mark, and after the whole record if it opens one. */
const char *upload_skip(struct mark mark);
