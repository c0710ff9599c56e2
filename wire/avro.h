/* Avro's binary encoding. Reading never allocates and never leaves the input, and every value takes at least
 * a byte, so the time is linear in the size whatever the bytes claim.
 *
 * A problem is sticky: the input then looks empty and every read gives zero, so check once, at the end. */
#pragma once

#include "wire/event_schema.h"

#include <stdint.h>

struct avro_input {
    const uint8_t *at, *end;
    const char *problem; /* the first one, or NULL */
};

/* Borrowed from the input, and not terminated. */
struct avro_span {
    const char *data;
    size_t size;
};

static inline struct avro_input avro_input_of(const void *data, size_t size)
{
    return (struct avro_input){.at = data, .end = size ? (const uint8_t *)data + size : data};
}

void avro_input_fail(struct avro_input *in, const char *problem);

/* Whether all was read, without a problem. Otherwise sets EVENT_ERROR_PAYLOAD. */
bool avro_input_finish(struct avro_input *in, const struct event_schema *schema, GError **error);

/* An unsigned number in groups of seven bits, which protocol buffers use too. */
uint64_t avro_take_varint(struct avro_input *in);
struct avro_span avro_take_fixed(struct avro_input *in, uint64_t size);

static inline int64_t avro_take_long(struct avro_input *in)
{
    uint64_t zigzag = in->at < in->end && *in->at < 0x80 ? *in->at++ : avro_take_varint(in);
    return (int64_t)((zigzag >> 1) ^ (0 - (zigzag & 1)));
}

/* One of the branches of a union, or symbols of an enum. */
static inline const struct avro_member *avro_take_member(struct avro_input *in, const struct avro_type *type)
{
    uint64_t index = (uint64_t)avro_take_long(in);
    if (index < type->count)
        return &type->members[index];
    avro_input_fail(in, "a union branch or enum symbol is out of range");
    return type->members;
}

int32_t avro_take_int(struct avro_input *in);
bool avro_take_boolean(struct avro_input *in);
float avro_take_float(struct avro_input *in);
double avro_take_double(struct avro_input *in);
struct avro_span avro_take_bytes(struct avro_input *in);
struct avro_span avro_take_string(struct avro_input *in); /* valid UTF-8 */

/* Whether an array has another item. `*left` is zero before the first call. */
bool avro_take_item(struct avro_input *in, uint64_t *left);

/* Checks a value and moves past it. */
void avro_pass(struct avro_input *in, const struct avro_type *type);

/* Whether `payload` is exactly one record of the schema. */
bool avro_check(const struct event_schema *schema, const void *payload, size_t size, GError **error);

/* A union is its branch as a long and then the value; an array is its count, its items and a zero, or the
 * zero alone if it is empty. */
void avro_put_varint(GString *out, uint64_t value);

static inline void avro_put_long(GString *out, int64_t value)
{
    uint64_t zigzag = ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
    if (zigzag < 0x80)
        g_string_append_c(out, (char)zigzag);
    else
        avro_put_varint(out, zigzag);
}

void avro_put_boolean(GString *out, bool value);
void avro_put_double(GString *out, double value);
void avro_put_bytes(GString *out, const void *data, size_t size);
void avro_put_string(GString *out, const char *text);

/* Bytes as people pass them round. NULL unless `text` is standard base64 of at least one byte. */
GBytes *avro_bytes_from_base64(const char *text);
