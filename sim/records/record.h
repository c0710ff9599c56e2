/* One record or platform event in memory: a typed value for each field of its object, and the ways
 * in and out of JSON, text and users' files. Nothing here touches the store. Errors are
 * Salesforce's (sim/errors.h), except where the input is a node. */
#pragma once

#include "sim/meta/meta.h"
#include "wire/record_id.h"

#include <jansson.h>
#include <stdint.h>
#include <string.h>

struct node_entry;

/* Owns its texts, the first of which lie in the record's own block. A field's value is
 * `values[field->index]`, for a field of this very `object`. */
struct record {
    const struct object *object;
    uint32_t room_used; /* of the room for texts, which follows the values */
    bool spilled;       /* a text has had a block of its own */
    struct value values[];
};

/* Enough for the IDs and short texts of a usual record. What a replaced text took up is not used again. */
enum { RECORD_ROOM_BYTES = 320 };

static inline char *record_room(const struct record *record)
{
    return (char *)&record->values[record->object->field_count];
}

/* Whether one of the record's values is a text that lies outside its room. */
static inline bool record_has_spilled(const struct record *record, const struct value *value)
{
    return value->kind == VALUE_TEXT &&
           (uintptr_t)value->text - (uintptr_t)record_room(record) >= RECORD_ROOM_BYTES;
}

/* A record in which every field is VALUE_UNSET. */
struct record *record_new(const struct object *object);
struct record *record_copy(const struct record *original);
void record_free(struct record *record);

typedef struct record Record; /* for g_autoptr(Record) */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Record, record_free)

/* Borrowed. NULL until the record has been stored. */
static inline const char *record_id(const struct record *record)
{
    return record->object->id && record->values[0].kind == VALUE_TEXT ? record->values[0].text : NULL;
}

/* By the name of a field that the object is known to have. Text is borrowed, and NULL if empty;
 * an empty number is 0. */
const struct value *record_value(const struct record *record, const char *name);
const char *record_text(const struct record *record, const char *name);
double record_number(const struct record *record, const char *name);
bool record_flag(const struct record *record, const char *name);

/* Copies `value`, which is null, unset or of the field's kind. */
void record_set(struct record *record, const struct field *field, struct value value);

/* The same for text that has no terminator. */
void record_set_text(struct record *record, const struct field *field, const char *text, size_t length);

/* Sets a field from text in the forms of the REST API: `2026-01-05`, `19.99`, `true`. NULL and blank
 * text are null. Length, picklist values and the like are checked when the record is written. */
bool record_parse(struct record *record, const struct field *field, const char *text, GError **error);

/* The same by name, for the program's own values: a refusal is a bug. */
void record_put(struct record *record, const char *name, const char *text);

bool record_parse_json(struct record *record, const struct field *field, const json_t *json, GError **error);

/* The same for a value in a user's file: the error has its place, and says what was expected. */
bool record_parse_node(struct record *record, const struct field *field, const struct node *value,
                       GError **error);

/* Sets every field of a JSON object, passing over `attributes`. */
bool record_read_json(struct record *record, const json_t *body, GError **error);

/* Sets every field of a mapping in a user's file. With `templates`, a value that holds `${` is passed
 * over, for checking a step ahead of its run. */
bool record_read_node(struct record *record, const struct node *fields, bool templates, GError **error);

/* The parts of those two: one key with its value, and the check that a body is a JSON object. */
bool record_read_member(struct record *record, const char *name, const json_t *json, GError **error);
bool record_read_entry(struct record *record, const struct node_entry *entry, bool templates, GError **error);
bool record_check_body(const json_t *body, GError **error);

/* Salesforce's refusals of fields that may not be written (joined by ", ") and of a wrong ID. They return
 * false. */
bool record_refuse_write(const char *field_names, GError **error);
bool record_refuse_id(const struct field *field, const char *text, GError **error);

/* Whether a value on its own suits its field. */
bool validate_value(const struct field *field, const struct value *value, GError **error);

static inline bool value_is_empty(const struct value *value)
{
    return value->kind == VALUE_UNSET || value->kind == VALUE_NULL;
}

static inline bool value_equal(const struct value *a, const struct value *b)
{
    if (value_is_empty(a) || value_is_empty(b))
        return value_is_empty(a) && value_is_empty(b);
    if (a->kind != b->kind)
        return false;
    if (a->kind == VALUE_TEXT)
        return strcmp(a->text, b->text) == 0;
    return a->kind == VALUE_NUMBER ? a->number == b->number : a->integer == b->integer;
}

/* Appends a value as the REST API writes it: `300.0`, `"2026-01-05T10:00:00.000+0000"`, `null`. */
void value_write_json(GString *out, enum field_type type, const struct value *value);

/* The same without quotes or escapes, and nothing for null. */
void value_write_text(GString *out, enum field_type type, const struct value *value);

/* Appends an address or geolocation as the REST API writes it. `members` has a value for each of
 * `field->members`. */
void compound_write_json(GString *out, const struct field *field, const struct value *members);

/* Where the REST API serves a blob. The caller frees it. */
char *record_blob_path(const struct record *record, const struct field *field);

/* Appends the value of any field, compound or not. */
void record_write_field(GString *out, const struct record *record, const struct field *field);

/* How many bytes of `text` fit a field of length `most`. Salesforce counts UTF-16 units, so a character
 * beyond the basic plane is two. */
size_t text_fitting_bytes(const char *text, size_t most);

/* Orders text as Salesforce does, without case (beyond ASCII too). */
int text_compare(const char *a, size_t a_length, const char *b, size_t b_length);

/* The same for all texts that text_compare() finds equal. */
uint64_t text_hash(const char *text);
