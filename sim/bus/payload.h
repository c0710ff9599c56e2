/* Writes records as Avro payloads, in the layout of the schemas that schemas.c makes. */
#pragma once

#include "sim/records/record.h"
#include "wire/change_header.h"

enum { EVENT_MAX_BYTES = 1 << 20 };

#define OVERFLOW_RECORD_ID "000000000000000AAA"

/* The first four are those of `enum change_kind`, and the next four their gaps. */
enum change_type {
    TYPE_CREATE,
    TYPE_UPDATE,
    TYPE_DELETE,
    TYPE_UNDELETE,
    TYPE_GAP,
    TYPE_GAP_OVERFLOW = 2 * TYPE_GAP,
};

/* Ends with NULL. */
extern const char *const change_type_names[];

/* A ChangeEventHeader up to its lists of fields. Everything is borrowed. */
struct change_header {
    const struct object *object;
    const char *const *record_ids;
    size_t record_count;
    enum change_type type;
    const char *origin;
    const char *transaction_key;
    int32_t sequence_number;
    int64_t commit_ms;
    int64_t commit_number;
    const char *commit_user;
};

/* Which fields a change event lists, and which it carries. Each array has an element for every field of the
 * schema; in `shown`, MARK_FIELD on a compound stands for all its members. */
struct change_marks {
    size_t count;
    field_marks *lists[LIST_COUNT];
    field_marks *shown;
};
typedef struct change_marks ChangeMarks;

/* With nothing marked. */
struct change_marks change_marks_new(const struct object *object);
void change_marks_clear(struct change_marks *marks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ChangeMarks, change_marks_clear)

/* Marks a field, or a member of a compound. NULL, or one that change events lack, marks nothing. */
void payload_mark(field_marks *marks, const struct object *object, const struct field *field);

/* The field that "Phone", "BillingCity" or "BillingAddress.City" names, or NULL. */
const struct field *payload_field(const struct object *object, const char *path);

bool payload_is_nullable(const struct object *object, const struct field *field);

/* A change event is these two in turn. `record` may be NULL if nothing is shown. */
void payload_put_header(GString *out, const struct change_header *header);
void payload_put_change(GString *out, const struct record *record, const struct change_marks *marks);

/* A platform event. The last two arguments stand in for an empty CreatedDate and CreatedById. */
void payload_put_event(GString *out, const struct record *record, int64_t now_ms, const char *user_id);
