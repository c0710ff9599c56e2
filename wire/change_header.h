/* The ChangeEventHeader that opens every change event, and the bitmaps in which it lists fields. */
#pragma once

#include "wire/avro.h"

enum header_field {
    HEADER_ENTITY_NAME,
    HEADER_RECORD_IDS,
    HEADER_CHANGE_TYPE,
    HEADER_CHANGE_ORIGIN,
    HEADER_TRANSACTION_KEY,
    HEADER_SEQUENCE_NUMBER,
    HEADER_COMMIT_TIMESTAMP,
    HEADER_COMMIT_NUMBER,
    HEADER_COMMIT_USER,
    HEADER_NULLED_FIELDS,
    HEADER_DIFF_FIELDS,
    HEADER_CHANGED_FIELDS,
    HEADER_FIELD_COUNT,
};

/* The header's three lists of fields, in its order. */
enum field_list { LIST_NULLED, LIST_DIFF, LIST_CHANGED, LIST_COUNT };

extern const char *const header_field_names[HEADER_FIELD_COUNT];

/* A list of fields is an array with one of these for each field of the schema, the header being the first:
 * MARK_FIELD for the field itself, and mark_member() for each listed member of a compound. */
typedef uint32_t field_marks;

enum { MARK_FIELD = 1, MARK_MAX_MEMBERS = 31 };

static inline field_marks mark_member(size_t member)
{
    return member < MARK_MAX_MEMBERS ? 2U << member : 0;
}

/* The first field from `from` on that has a mark, or `count`. Few have, so it looks at four at a time. */
static inline size_t field_marks_next(const field_marks *marks, size_t count, size_t from)
{
    while (from + 4 <= count && !(marks[from] | marks[from + 1] | marks[from + 2] | marks[from + 3]))
        from += 4;
    while (from < count && !marks[from])
        from++;
    return from;
}

/* Whether `type` is a record with the header's fields, in order. */
bool change_header_fits(const struct avro_type *type);

/* Appends a list as an array of bitmaps, such as ["0x400000","4-0x06"]. */
void field_marks_put(GString *out, const field_marks *marks, size_t count);

/* Reads such an array into `marks`, which has room for each field of `root`. A bitmap that names a field
 * which the schema lacks is a problem of the input. */
void field_marks_take(struct avro_input *in, const struct avro_type *root, field_marks *marks);
