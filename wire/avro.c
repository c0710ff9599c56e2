#include "wire/avro.h"

#include "base/jw.h"

void avro_input_fail(struct avro_input *in, const char *problem)
{
    if (!in->problem)
        in->problem = problem;
    in->at = in->end;
}

bool avro_input_finish(struct avro_input *in, const struct event_schema *schema, GError **error)
{
    if (in->at != in->end)
        avro_input_fail(in, "bytes are left over after the last field");
    if (in->problem)
        g_set_error(error, EVENT_ERROR, EVENT_ERROR_PAYLOAD, "the payload does not fit schema %s of %s: %s",
                    schema->id, schema->name, in->problem);
    return !in->problem;
}

uint64_t avro_take_varint(struct avro_input *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; in->at < in->end; shift += 7) {
        uint8_t byte = *in->at++;
        if (shift == 63 && byte > 1) {
            avro_input_fail(in, "a number has more than 64 bits");
            return 0;
        }
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    avro_input_fail(in, "it ends too soon");
    return 0;
}

struct avro_span avro_take_fixed(struct avro_input *in, uint64_t size)
{
    if (size == 0)
        return (struct avro_span){"", 0};
    if (size > (uint64_t)(in->end - in->at)) {
        avro_input_fail(in, "a value runs past the end");
        return (struct avro_span){"", 0};
    }
    struct avro_span span = {(const char *)in->at, size};
    in->at += size;
    return span;
}

int32_t avro_take_int(struct avro_input *in)
{
    int64_t value = avro_take_long(in);
    if (value >= INT32_MIN && value <= INT32_MAX)
        return (int32_t)value;
    avro_input_fail(in, "an int has more than 32 bits");
    return 0;
}

static uint64_t take_little_endian(struct avro_input *in, size_t size)
{
    struct avro_span span = avro_take_fixed(in, size);
    uint64_t bits = 0;
    memcpy(&bits, span.data, span.size);
    return GUINT64_FROM_LE(bits);
}

bool avro_take_boolean(struct avro_input *in)
{
    uint64_t byte = take_little_endian(in, 1);
    if (byte > 1)
        avro_input_fail(in, "a boolean is neither 0 nor 1");
    return byte == 1;
}

float avro_take_float(struct avro_input *in)
{
    uint32_t bits = (uint32_t)take_little_endian(in, sizeof bits);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

double avro_take_double(struct avro_input *in)
{
    uint64_t bits = take_little_endian(in, sizeof bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

struct avro_span avro_take_bytes(struct avro_input *in)
{
    return avro_take_fixed(in, (uint64_t)avro_take_long(in));
}

/* GLib stops at U+0000, which Avro allows. */
static bool is_utf8(struct avro_span span)
{
    const char *end = span.data + span.size;
    const char *at = span.data;
    while (!g_utf8_validate_len(at, (size_t)(end - at), &at))
        if (*at++ != '\0')
            return false;
    return true;
}

static bool is_ascii(struct avro_span span)
{
    uint64_t seen = 0;
    size_t i = 0;
    for (uint64_t word; i + sizeof word <= span.size; i += sizeof word) {
        memcpy(&word, span.data + i, sizeof word);
        seen |= word;
    }
    if (i && i < span.size) {
        uint64_t last;
        memcpy(&last, span.data + span.size - sizeof last, sizeof last);
        seen |= last;
    } else {
        for (; i < span.size; i++)
            seen |= (uint8_t)span.data[i];
    }
    return !(seen & 0x8080808080808080U);
}

struct avro_span avro_take_string(struct avro_input *in)
{
    struct avro_span span = avro_take_bytes(in);
    if (is_ascii(span) || is_utf8(span))
        return span;
    avro_input_fail(in, "a string is not UTF-8");
    return (struct avro_span){"", 0};
}

bool avro_take_item(struct avro_input *in, uint64_t *left)
{
    if (*left == 0) {
        int64_t count = avro_take_long(in);
        *left = count < 0 ? 0 - (uint64_t)count : (uint64_t)count;
        if (count < 0)
            avro_take_long(in); /* the block's size in bytes */
    }
    if (*left == 0 || in->problem)
        return false;
    --*left;
    return true;
}

void avro_pass(struct avro_input *in, const struct avro_type *type)
{
    switch (type->kind) {
    case AVRO_KIND_NULL:
        break;
    case AVRO_KIND_BOOLEAN:
        avro_take_boolean(in);
        break;
    case AVRO_KIND_INT:
        avro_take_int(in);
        break;
    case AVRO_KIND_LONG:
        avro_take_long(in);
        break;
    case AVRO_KIND_FLOAT:
        avro_take_float(in);
        break;
    case AVRO_KIND_DOUBLE:
        avro_take_double(in);
        break;
    case AVRO_KIND_BYTES:
        avro_take_bytes(in);
        break;
    case AVRO_KIND_STRING:
        avro_take_string(in);
        break;
    case AVRO_KIND_RECORD:
        for (size_t i = 0; i < type->count; i++)
            avro_pass(in, type->members[i].type);
        break;
    case AVRO_KIND_ENUM:
        avro_take_member(in, type);
        break;
    case AVRO_KIND_ARRAY:
        for (uint64_t left = 0; avro_take_item(in, &left);)
            avro_pass(in, type->members[0].type);
        break;
    case AVRO_KIND_UNION:
        avro_pass(in, avro_take_member(in, type)->type);
        break;
    }
}

bool avro_check(const struct event_schema *schema, const void *payload, size_t size, GError **error)
{
    struct avro_input in = avro_input_of(payload, size);
    avro_pass(&in, schema->root);
    return avro_input_finish(&in, schema, error);
}

void avro_put_varint(GString *out, uint64_t value)
{
    if (value < 0x80) {
        g_string_append_c(out, (char)value);
        return;
    }
    uint8_t bytes[10];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    jw_append(out, bytes, size);
}

void avro_put_boolean(GString *out, bool value)
{
    g_string_append_c(out, value ? 1 : 0);
}

void avro_put_double(GString *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits = GUINT64_TO_LE(bits);
    jw_append(out, &bits, sizeof bits);
}

void avro_put_bytes(GString *out, const void *data, size_t size)
{
    avro_put_long(out, (int64_t)size);
    jw_append(out, data, size);
}

void avro_put_string(GString *out, const char *text)
{
    avro_put_bytes(out, text, strlen(text));
}

GBytes *avro_bytes_from_base64(const char *text)
{
    gsize size;
    g_autofree guchar *data = g_base64_decode(text, &size);
    /* GLib passes over what is not base64, which shows when the bytes are encoded again. */
    g_autofree char *again = g_base64_encode(data, size);
    return size && g_str_equal(again, text) ? g_bytes_new_take(g_steal_pointer(&data), size) : NULL;
}
